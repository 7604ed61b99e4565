//! How never-written bits pass through arithmetic.
//!
//! Moving, masking and choosing bits is followed exactly. Other operations pass on the poison of their operands
//! without spreading it, so a fault may be missed, but none is made up.

use super::tracked::{Tracked, bits_type};
use super::writer::Writer;
use crate::protocol::Hook;
use BinaryOp::*;
use cranecl_ir::*;

impl Writer {
    /// Does a pure operation.
    pub fn compute(&mut self, op: Op, ty: Type, operands: &[Tracked]) -> Tracked {
        let value = self.emit(op, ty, &Values::from_iter(operands.iter().map(|operand| operand.value)));
        let mut result = self.clean(value);
        if operands.iter().any(|operand| !self.is_zero(operand.poison)) {
            result.poison = self.poison_of(op, ty, operands);
            result.origin = match (op, operands) {
                (Op::Select, [condition, a, b]) if !self.type_of(condition.value).is_vector() => {
                    let chosen = self.select(condition.value, a.origin, b.origin);
                    self.binary(UMax, chosen, condition.origin)
                }
                _ => self.any_origin(operands),
            };
        }
        result
    }

    /// The result of a function that is not looked into. Each lane depends on that lane of the operands, or on all.
    pub fn approximate(&mut self, value: Value, operands: &[Tracked]) -> Tracked {
        let (mut result, ty) = (self.clean(value), self.type_of(value));
        for operand in operands {
            let is_poisoned = match self.type_of(operand.value).lanes == ty.lanes {
                true => self.nonzero_lanes(operand.poison),
                false => self.any(operand.poison),
            };
            result.poison = self.smother(result.poison, is_poisoned);
        }
        Tracked { origin: self.any_origin(operands), ..result }
    }

    /// The poison of `bitselect`.
    pub fn blend_poison(&mut self, [a, b, mask]: [Tracked; 3]) -> Value {
        let chosen = self.bits(mask.value);
        let others = self.not(chosen);
        let [from_a, from_b] = [(a, others), (b, chosen)].map(|(side, bits)| self.binary(And, side.poison, bits));
        self.union([from_a, from_b, mask.poison])
    }

    pub fn report_poison(&mut self, hook: Hook, tracked: Tracked) {
        let is_poisoned = self.any(tracked.poison);
        self.report_if(is_poisoned, hook, &[tracked.origin]);
    }

    /// A clean value's origin is 0, as a rule, so the greatest is that of some poison.
    pub fn any_origin(&mut self, operands: &[Tracked]) -> Value {
        let none = self.constant(Type::I32, 0);
        operands.iter().fold(none, |origin, operand| self.binary(UMax, origin, operand.origin))
    }

    fn union(&mut self, poisons: impl IntoIterator<Item = Value>) -> Value {
        poisons.into_iter().reduce(|a, b| self.binary(Or, a, b)).expect("there is an operand")
    }

    /// Poisons every bit where the condition, which is one `Bool` or one for each lane, holds.
    pub fn smother(&mut self, poison: Value, condition: Value) -> Value {
        if self.is_zero(condition) {
            return poison;
        }
        let ones = self.constant(self.type_of(poison), u64::MAX);
        self.select(condition, ones, poison)
    }

    fn poison_of(&mut self, op: Op, ty: Type, operands: &[Tracked]) -> Value {
        let poisons = Values::from_iter(operands.iter().map(|operand| operand.poison));
        match (op, operands) {
            (Op::Binary(op @ (And | Or)), [a, b]) => {
                // A written bit decides the result if it is 0 for `And`, and 1 for `Or`.
                let [open_a, open_b] = [a, b].map(|side| {
                    let bits = if op == And { side.value } else { self.not(side.value) };
                    self.binary(Or, bits, side.poison)
                });
                let terms = [self.binary(And, a.poison, open_b), self.binary(And, b.poison, open_a)];
                self.union(terms)
            }
            (Op::Binary(Mul), [a, b]) => {
                let terms = [(a, b), (b, a)].map(|(side, other)| {
                    let bits = self.binary(Or, other.value, other.poison);
                    let (is_open, none) = (self.nonzero_lanes(bits), self.constant(ty, 0));
                    self.select(is_open, side.poison, none)
                });
                self.union(terms)
            }
            (Op::Binary(op @ (Shl | LShr | AShr | Rotl)), [a, count]) => {
                let (moved, is_wild) = (self.binary(op, a.poison, count.value), self.nonzero_lanes(count.poison));
                self.smother(moved, is_wild)
            }
            (Op::Compare(Condition::Eq | Condition::Ne), [a, b]) if self.type_of(a.value).scalar.is_integer() => {
                // One written bit that differs settles it.
                let (poison, difference) = (self.union(poisons), self.binary(Xor, a.value, b.value));
                let written = self.not(poison);
                let sure = self.binary(And, difference, written);
                let both = [self.nonzero_lanes(poison), self.compare_constant(Condition::Eq, sure, 0)];
                self.binary(And, both[0], both[1])
            }
            (Op::Compare(_) | Op::InSpace(_), _) => {
                let poison = self.union(poisons);
                self.nonzero_lanes(poison)
            }
            (Op::Select, [condition, a, b]) => {
                let chosen = self.select(condition.value, a.poison, b.poison);
                self.smother(chosen, condition.poison)
            }
            (Op::Cast(CastOp::Truncate | CastOp::ZeroExtend | CastOp::SignExtend | CastOp::Bitcast), _)
            | (Op::Splat | Op::Build | Op::Extract(_) | Op::Insert(_) | Op::Weave(_) | Op::MaskBits, _) => {
                self.emit(op, bits_type(ty), &poisons)
            }
            (Op::Cast(_), [a]) => {
                let (none, is_poisoned) = (self.constant(bits_type(ty), 0), self.nonzero_lanes(a.poison));
                self.smother(none, is_poisoned)
            }
            _ => self.union(poisons),
        }
    }
}
