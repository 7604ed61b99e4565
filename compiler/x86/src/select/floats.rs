//! Arithmetic on floats, single or in vectors.

use super::emit::{Source, emit};
use super::inputs::Input;
use super::{Parts, Selector};
use crate::form::Field;
use crate::table::*;
use cranecl_ir::*;

/// In a rounding instruction's immediate: not to raise the inexact exception.
const QUIETLY: i64 = 8;

/// A type's place in a table by precision.
pub(super) fn by_precision(ty: Type) -> usize {
    usize::from(ty.scalar == Scalar::F64) + 2 * usize::from(!ty.is_vector())
}

impl Selector<'_> {
    pub(super) fn float_arithmetic(&mut self, value: Value) -> Parts {
        let Instruction { op, ty, ref args, .. } = self.body[value];
        let (forms, commutes) = match op {
            Op::Unary(op) => return self.float_unary(op, ty, args[0]),
            Op::Binary(BinaryOp::FAdd) => (&VADD, true),
            Op::Binary(BinaryOp::FMul) => (&VMUL, true),
            Op::Binary(BinaryOp::FSub) => (&VSUB, false),
            Op::Binary(_) => (&VDIV, false),
            _ => return self.fused(ty, [args[0], args[1], args[2]]),
        };
        self.by_parts(&forms[by_precision(ty)], ty, [args[0], args[1]], commutes, &[])
    }

    fn float_unary(&mut self, op: UnaryOp, ty: Type, a: Value) -> Parts {
        let (size, sign) = (self.part_size(ty), 1 << (ty.scalar.bits() - 1));
        let rounding = match op {
            UnaryOp::FNeg | UnaryOp::FAbs => {
                let (form, bits) = if op == UnaryOp::FNeg { (&VPXOR, sign) } else { (&VPAND, !sign) };
                let bits = self.constant_lanes(size, ty.scalar.bytes() as usize, |_| bits);
                return self.lowered(a).parts.into_iter().map(|part| emit!(self, *form, size, part, bits)).collect();
            }
            UnaryOp::Sqrt if ty.is_vector() => return self.on_parts(&VSQRT[by_precision(ty)], ty, a, &[]),
            UnaryOp::Sqrt => {
                let a = self.register(a);
                return Parts::from_elem(emit!(self, VSQRT[by_precision(ty)], size, a, a), 1);
            }
            UnaryOp::Rint => 0,
            UnaryOp::Floor => 1,
            UnaryOp::Ceil => 2,
            _ => 3,
        };
        self.on_parts(&VROUND[by_precision(ty) % 2], ty, a, &[Source::Immediate(QUIETLY | rounding)])
    }

    /// A value without its negation, and whether it had one.
    fn unnegated(&self, value: Value) -> (Value, bool) {
        match self.look_into(value) {
            Some(Instruction { op: Op::Unary(UnaryOp::FNeg), args, .. }) => (args[0], true),
            _ => (value, false),
        }
    }

    /// Whether its register is likely to be free once the current instruction has read it.
    fn is_spent(&self, value: Value) -> bool {
        let usage = self.usage[value];
        let is_near =
            usage.home.is_some_and(|home| self.flow.innermost_loop(home) == self.flow.innermost_loop(self.block));
        is_near && (usage.uses == 1 || self.body[value].op == Op::Param)
    }

    /// The instruction overwrites one operand, and may take another from memory.
    fn fused(&mut self, ty: Type, args: [Value; 3]) -> Parts {
        let [(a, negates_a), (b, negates_b), (c, negates_c)] = args.map(|arg| self.unnegated(arg));
        let form = |order: &'static Fused| {
            &order[usize::from(negates_a != negates_b)][usize::from(negates_c)][by_precision(ty)]
        };
        let size = self.part_size(ty);
        let piece = form(&VFMA231).bytes_of(Field::Rm, size);
        let mut inputs = [a, b, c].map(|arg| (self.shared_input(arg, piece), self.is_spent(arg)));
        let rank = |(input, is_spent): &(Input, bool)| (input.is_in_registers(), *is_spent);
        if rank(&inputs[0]) < rank(&inputs[1]) {
            inputs.swap(0, 1);
        }
        let [(a, _), (b, _), (c, _)] = &inputs;
        let (form, order) = match inputs.each_ref().map(rank) {
            [_, _, (true, true)] => (form(&VFMA231), [c, a, b]),
            [(true, true), (false, _), (true, _)] => (form(&VFMA132), [a, c, b]),
            [(true, true), (true, _), _] => (form(&VFMA213), [a, b, c]),
            [_, (false, _), (true, _)] => (form(&VFMA213), [b, a, c]),
            _ => (form(&VFMA231), [c, a, b]),
        };
        let count = self.part_count(ty);
        let part = |index: usize| {
            let [first, second] = [order[0], order[1]].map(|input| self.loaded(input, index, piece));
            emit!(self, *form, size, first, second, self.source(order[2], index, piece))
        };
        (0..count).map(part).collect()
    }

    /// `a < b ? a : b` and `b < a ? a : b` are one instruction each, whatever is NaN.
    pub(super) fn lesser_or_greater(&mut self, args: &[Value], ty: Type) -> Option<Parts> {
        let Instruction { op: Op::Compare(Condition::FLt), args: compared, .. } = &self.body[args[0]] else {
            return None;
        };
        let is_same = |a: Value, b: Value| {
            let both_constant = self.body.constant(a).is_some() && self.body[a].ty == self.body[b].ty;
            a == b || both_constant && self.body.constant(a) == self.body.constant(b)
        };
        let forms = [(&VMIN, [0, 1]), (&VMAX, [1, 0])].into_iter().find_map(|(forms, [first, second])| {
            (is_same(compared[first], args[1]) && is_same(compared[second], args[2])).then_some(forms)
        })?;
        Some(self.by_parts(&forms[by_precision(ty)], ty, [args[1], args[2]], false, &[]))
    }
}
