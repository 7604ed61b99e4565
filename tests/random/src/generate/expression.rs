//! Expressions. Each has exactly the type asked for, and binds as tightly as a cast.

use super::{Audience, Feature, Generator, Spread};
use crate::tree::Node;
use crate::types::{Class, INT, LONG, Type, UINT};

/// What is asked of an expression.
#[derive(Clone, Copy)]
pub(super) struct Want {
    pub ty: Type,
    pub spread: Spread,
    pub depth: u32,
}

impl Want {
    pub fn of(self, ty: Type) -> Self {
        Self { ty, ..self }
    }
}

type Maker = fn(&mut Generator, Want) -> Option<Node>;

const LEAVES: [(u32, Maker); 4] =
    [(3, Generator::literal), (10, Generator::read), (3, Generator::input_read), (1, Generator::query)];

const OPERATIONS: [(u32, Maker); 17] = [
    (12, Generator::arithmetic),
    (2, Generator::division),
    (2, Generator::unary),
    (2, Generator::comparison),
    (3, Generator::conditional),
    (4, Generator::conversion),
    (1, Generator::reinterpretation),
    (2, Generator::vector_literal),
    (4, Generator::built_in),
    (2, Generator::call_in_expression),
    (2, Generator::shared_read),
    (1, Generator::bit_field),
    (1, Generator::dot_product),
    (3, Generator::address_arithmetic),
    (1, Generator::space_test),
    (4, Generator::active_lanes_function),
    (3, Generator::pixel_read),
];

const RELATIONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];

impl Generator {
    pub(super) fn value(&mut self, ty: Type, spread: Spread) -> Node {
        let depth = self.random.u32(..4);
        self.expression(Want { ty, spread, depth })
    }

    pub(super) fn expression(&mut self, want: Want) -> Node {
        if want.depth == 0
            && self.has_long_rows()
            && self.chance(40)
            && let Some(read) = self.input_read(want)
        {
            return read;
        }
        let makers = if want.depth == 0 { &LEAVES[..] } else { &OPERATIONS };
        self.one_of(makers, |generator, make| make(generator, want))
    }

    pub(super) fn operand(&mut self, want: Want) -> Node {
        let depth = self.random.u32(..want.depth.max(1));
        self.expression(Want { depth, ..want })
    }

    /// A scalar to branch on.
    pub(super) fn condition(&mut self, spread: Spread) -> Node {
        let want = Want { ty: self.any_type().lane(), spread, depth: 2 };
        let relation = self.pick(&RELATIONS);
        match self.random.u8(..10) {
            0 => {
                let operator = self.pick(&["&&", "||"]);
                Node::expression(INT, format!("($ {operator} $)"), self.several(2, |this| this.condition(spread)))
            }
            1..4 if spread == Spread::Varying => {
                let id = self.pick(&[
                    "gi",
                    "gu",
                    "gs",
                    "lid",
                    "(int)lid",
                    "(int)get_global_id(0)",
                    "get_local_id(0)",
                    "gi + 3",
                ]);
                let bound = self.value(UINT, Spread::Uniform);
                let (limit, ty) = (self.pick(&["count", "size", "5"]), self.pick(&["int", "uint"]));
                Node::expression(INT, format!("({id} {relation} ({ty})($ % {limit}))"), [bound])
            }
            1..7 => Node::expression(
                INT,
                format!("(($ & {}) != 0)", self.pick(&[1, 2, 3, 8])),
                [self.operand(want.of(UINT))],
            ),
            _ => Node::expression(INT, format!("($ {relation} $)"), self.several(2, |this| this.operand(want))),
        }
    }

    /// The value as another type, by any means.
    pub(super) fn convert(&mut self, value: Node, from: Type, to: Type) -> Node {
        if from.lanes != to.lanes && from.is_vector() {
            let lanes: String = (0..to.lanes).map(|_| format!("{:x}", self.random.usize(..from.lanes))).collect();
            let swizzled = from.with_lanes(to.lanes);
            return self.convert(Node::expression(swizzled, format!("($).s{lanes}"), [value]), swizzled, to);
        }
        let text = if from == to {
            return value;
        } else if self.audience == Audience::Any && from.is_float() && !to.is_float() {
            format!("({to})convert_{}_sat($)", to.with_lanes(from.lanes))
        } else if from.lanes != to.lanes {
            format!("({to})(({})$)", to.lane())
        } else if self.has(Feature::BuiltIns) && self.chance(15) {
            let saturation = if !to.is_float() && self.chance(50) { "_sat" } else { "" };
            format!("convert_{to}{saturation}{}($)", self.pick(&["", "_rte", "_rtz", "_rtp", "_rtn"]))
        } else if to.is_vector() {
            format!("convert_{to}($)")
        } else {
            format!("({to})$")
        };
        Node::expression(to, text, [value])
    }

    pub(super) fn literal(&mut self, Want { ty, .. }: Want) -> Option<Node> {
        let bits = 8 * ty.lane_bytes as u32;
        let text = match (ty.is_float(), self.random.u8(..10)) {
            (true, 0) => self.pick(&["-0.0f", "0.0f", "INFINITY", "NAN", "1e-42f", "FLT_MAX", "2147483648.0f"]).into(),
            (true, 1..4) => self.pick(&["1.0f", "-1.0f", "2.0f", "0.5f"]).into(),
            (true, _) => format!("{:?}f", self.random.i32(-900..900) as f32 / 9.0),
            (false, 0) => format!("{:#x}ul", self.random.u64(..) >> (64 - bits)),
            (false, 1) => format!("{:#x}ul", (1u64 << self.random.u32(..bits)) - self.random.u64(..2)),
            (false, 2) => format!("{:#x}ul", (1u64 << (bits - 1)) - self.random.u64(..2)),
            (false, 3..6) => self.random.i32(-1..3).to_string(),
            (false, _) => self.random.i32(-9..70).to_string(),
        };
        let scalar = format!("({}){text}", ty.lane());
        Some(Node::expression(ty, if ty.is_vector() { format!("({ty})({scalar})") } else { scalar }, []))
    }

    fn query(&mut self, want: Want) -> Option<Node> {
        let names = [
            "get_group_id",
            "get_local_size",
            "get_enqueued_local_size",
            "get_global_size",
            "get_num_groups",
            "get_global_offset",
        ];
        let is_id = want.spread == Spread::Varying && self.chance(80);
        let name = if is_id { self.pick(&["get_global_id", "get_local_id"]) } else { self.pick(&names) };
        let id = Node::expression(LONG, format!("(long){name}({})", self.pick(&[0, 0, 0, 1, 2])), []);
        Some(self.convert(id, LONG, want.ty))
    }

    /// Operators give an `int` for narrower scalars.
    pub(super) fn operation(&mut self, want: Want, text: &str) -> Option<Node> {
        let operands = self.several(text.matches('$').count(), |this| this.operand(want));
        let cast =
            if want.ty.lane_bytes < 4 && !want.ty.is_vector() { format!("({})", want.ty) } else { String::new() };
        Some(Node::expression(want.ty, format!("{cast}({text})"), operands))
    }

    fn arithmetic(&mut self, want: Want) -> Option<Node> {
        let all = ["$ + $", "$ + $", "$ - $", "$ * $", "$ * $ + $", "$ & $", "$ | $", "$ ^ $", "$ << $", "$ >> $"];
        let text = self.pick(if want.ty.is_float() { &all[..5] } else { &all });
        self.operation(want, text)
    }

    fn division(&mut self, want: Want) -> Option<Node> {
        self.has(Feature::Division).then_some(())?;
        let text = if want.ty.is_float() || self.chance(50) { "$ / $" } else { "$ % $" };
        let mut division = self.operation(want, text)?;
        if self.chance(50) {
            division.children[1] = self.literal(want)?;
        }
        Some(division)
    }

    fn unary(&mut self, want: Want) -> Option<Node> {
        let text = if want.ty.is_float() || self.chance(50) { "-$" } else { "~$" };
        self.operation(want, text)
    }

    /// A vector of the truth of each lane, as wide as the wanted type.
    fn mask(&mut self, want: Want) -> Node {
        let class = if want.ty.lane_bytes >= 4 && self.chance(30) { Class::Float } else { want.ty.class };
        let text = format!(
            "($ {} $)",
            self.pick(&[&RELATIONS[..], if class == Class::Float { &[] } else { &["&&", "||"] }].concat())
        );
        let operands = self.several(2, |this| this.operand(want.of(want.ty.with_class(class))));
        Node::expression(want.ty.with_class(Class::Signed), text, operands)
    }

    fn comparison(&mut self, want: Want) -> Option<Node> {
        let other = self.any_type();
        let (truth, ty) = if want.ty.is_vector() {
            (self.mask(want), want.ty.with_class(Class::Signed))
        } else if other.is_vector() {
            (Node::expression(INT, self.pick(&["any($)", "all($)"]), [self.mask(want.of(other))]), INT)
        } else {
            (self.condition(want.spread), INT)
        };
        Some(self.convert(truth, ty, want.ty))
    }

    fn conditional(&mut self, want: Want) -> Option<Node> {
        let condition =
            if want.ty.is_vector() && self.chance(60) { self.mask(want) } else { self.condition(want.spread) };
        let mut conditional = self.operation(want, "$ ? $ : $")?;
        conditional.children[0] = condition;
        Some(conditional)
    }

    fn conversion(&mut self, want: Want) -> Option<Node> {
        let from = if self.chance(80) { self.any_type() } else { self.any_scalar() };
        let value = self.operand(want.of(from));
        Some(self.convert(value, from, want.ty))
    }

    /// Never from floats, whose NaNs would show their bits, nor from or to the padding of three lanes.
    fn reinterpretation(&mut self, want: Want) -> Option<Node> {
        let has_vectors = self.has(Feature::Vectors);
        let fits = |from: &Type| {
            let is_unpadded = from.lanes != 3 && want.ty.lanes != 3;
            from.bytes() == want.ty.bytes()
                && !from.is_float()
                && (from.lanes == want.ty.lanes || has_vectors && is_unpadded)
        };
        let from = self.pick(&Vec::from_iter(Type::all().filter(fits)));
        Some(Node::expression(want.ty, format!("as_{}($)", want.ty), [self.operand(want.of(from))]))
    }

    fn vector_literal(&mut self, want: Want) -> Option<Node> {
        let parts = match want.ty.lanes {
            1 => return None,
            3 => 3,
            lanes => self.pick(&[2, lanes.min(4)]),
        };
        let parts = self.several(parts, |this| this.operand(want.of(want.ty.with_lanes(want.ty.lanes / parts))));
        Some(Node::expression(want.ty, format!("(({})($))", want.ty), [Node::joined(", ", parts)]))
    }
}
