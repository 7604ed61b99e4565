//! Built-in functions that involve no other work-item.

use super::expression::Want;
use super::{Feature, Generator, Spread};
use crate::tree::Node;
use crate::types::{Class, FLOAT, INT, UINT};

impl Generator {
    pub(super) fn built_in(&mut self, want: Want) -> Option<Node> {
        const ON_INTEGERS: [&str; 15] = [
            "min($, $)",
            "max($, $)",
            "clamp($, $, $)",
            "rotate($, $)",
            "mul_hi($, $)",
            "popcount($)",
            "clz($)",
            "ctz($)",
            "bit_reverse($)",
            "add_sat($, $)",
            "sub_sat($, $)",
            "hadd($, $)",
            "rhadd($, $)",
            "bitselect($, $, $)",
            "mad_sat($, $, $)",
        ];
        const ON_FLOATS: [&str; 12] = [
            "fabs($)",
            "sqrt($)",
            "floor($)",
            "ceil($)",
            "rint($)",
            "trunc($)",
            "round($)",
            "fmin($, $)",
            "fmax($, $)",
            "fma($, $, $)",
            "mad($, $, $)",
            "mix($, $, $)",
        ];
        const MATHS: [&str; 7] = ["sin($)", "cos($)", "exp($)", "log($)", "pow($, $)", "tanh($)", "fmod($, $)"];
        let text = match want.ty.is_float() {
            true if self.has(Feature::Maths) && want.ty.lanes <= 4 && (want.ty.lane() == FLOAT || self.chance(30)) => {
                self.pick(&MATHS)
            }
            _ if !self.has(Feature::BuiltIns) => return None,
            true => self.pick(&ON_FLOATS),
            false => self.pick(&ON_INTEGERS),
        };
        self.operation(want, text)
    }

    pub(super) fn bit_field(&mut self, want: Want) -> Option<Node> {
        (self.has(Feature::BuiltIns) && !want.ty.is_float()).then_some(())?;
        let (text, operands) = match want.ty.class {
            _ if self.chance(40) => ("bitfield_insert($, $, $, $)", 2),
            Class::Signed => ("bitfield_extract_signed($, $, $)", 1),
            _ => ("bitfield_extract_unsigned($, $, $)", 1),
        };
        let mut operands = self.several(operands, |this| this.operand(want));
        // The offset and the count together stay within the lane.
        operands.extend(self.several(2, |this| this.index(4 * want.ty.lane_bytes + 1, want.spread)));
        Some(Node::expression(want.ty, text, operands))
    }

    pub(super) fn dot_product(&mut self, want: Want) -> Option<Node> {
        self.has(Feature::BuiltIns).then_some(())?;
        let (ty, text) = self.pick(&[
            (UINT, "dot(as_uchar4($), as_uchar4($))"),
            (INT, "dot(as_char4($), as_uchar4($))"),
            (INT, "dot_acc_sat(as_char4($), as_char4($), (int)$)"),
            (UINT, "dot_acc_sat(as_uchar4($), as_uchar4($), $)"),
            (INT, "dot_4x8packed_us_int($, $)"),
            (INT, "dot_4x8packed_ss_int($, $)"),
            (INT, "dot_acc_sat_4x8packed_su_int($, $, (int)$)"),
        ]);
        let operands = self.several(text.matches('$').count(), |this| this.operand(want.of(UINT)));
        Some(self.convert(Node::expression(ty, text, operands), ty, want.ty))
    }

    pub(super) fn print(&mut self) -> Option<Node> {
        self.has(Feature::Printf).then_some(())?;
        let ty = self.any_type();
        let lanes = if ty.is_vector() { format!("v{}", ty.lanes) } else { String::new() };
        let length = match ty.lane_bytes {
            8 if ty.is_vector() || !ty.is_float() => "l",
            _ if !ty.is_vector() => "",
            1 => "hh",
            2 => "h",
            _ => "hl",
        };
        let conversion = match ty.class {
            Class::Signed => "d",
            Class::Unsigned => self.pick(&["u", "x"]),
            Class::Float => self.pick(&["a", "e", "g"]),
        };
        // Few work-items, so that the buffer never fills.
        let text =
            format!(r#"if (gi < 40) printf("%d %s %{lanes}{length}{conversion}\n", gi, "{}", $);"#, self.fresh("line"));
        Some(Node::line(text, [self.value(ty, Spread::Varying)]))
    }
}
