//! Checks of results: signed overflow, conversions out of range, and NaNs and infinities.

use super::function::Copier;
use super::tracked::Tracked;
use super::writer::Writer;
use crate::Kind;
use crate::protocol::Hook;
use BinaryOp::*;
use cranecl_ir::*;

impl Writer {
    /// These faults may be in every work-item of a correct program, so they go through the journal.
    fn journal_if_written(
        &mut self,
        test: Value,
        culprit: Tracked,
        hook: Hook,
        operands: impl FnOnce(&mut Self) -> Values,
    ) {
        let is_fault = self.in_any_written_lane(test, culprit);
        self.when(is_fault, true, |out| {
            let operands = operands(out);
            out.journal(hook, &operands);
        });
    }

    fn is_finite(&mut self, number: Value) -> Value {
        let magnitude = self.unary(UnaryOp::FAbs, number);
        let infinity = self.float_constant(self.type_of(number), f64::INFINITY);
        self.compare(Condition::FLt, magnitude, infinity)
    }

    fn float_constant(&mut self, ty: Type, number: f64) -> Value {
        let bits = match ty.scalar {
            Scalar::F64 => number.to_bits(),
            narrow => eval::cast(CastOp::FloatResize, Scalar::F64, narrow, number.to_bits()),
        };
        self.constant(ty, bits)
    }
}

impl Copier<'_> {
    /// For a pure operation of the program's.
    pub fn check_result(&mut self, value: Value, result: Tracked, operands: &[Tracked]) {
        let Instruction { op, ty, .. } = self.source[value];
        match (op, operands) {
            (Op::Binary(op), &[a, b]) if self.notes().is_some_and(|notes| notes.signed.contains(&value)) => {
                self.check_overflow(op, [a.value, b.value], result);
            }
            (Op::Cast(op @ (CastOp::FloatToSigned | CastOp::FloatToUnsigned)), &[number]) => {
                self.check_conversion(number, ty, op == CastOp::FloatToSigned);
            }
            (Op::Binary(_) | Op::Fma | Op::Unary(UnaryOp::Sqrt), _) => self.check_finite(result, operands, true),
            (Op::Cast(CastOp::FloatResize | CastOp::SignedToFloat | CastOp::UnsignedToFloat), &[number]) => {
                let from = self.out.type_of(number.value).scalar;
                if ty.scalar == Scalar::F16 || (from, ty.scalar) == (Scalar::F64, Scalar::F32) {
                    self.check_finite(result, operands, true);
                }
            }
            _ => {}
        }
    }

    fn check_overflow(&mut self, op: BinaryOp, [a, b]: [Value; 2], result: Tracked) {
        if !self.checks(Kind::Portable) {
            return;
        }
        let out = &mut self.out;
        let report =
            |out: &mut Writer, test| out.journal_if_written(test, result, Hook::SignedOverflow, |_| Values::new());
        if out.type_of(a) == Type::I32 {
            let [a, b] = [a, b].map(|operand| out.resize(operand, Scalar::I64, CastOp::SignExtend));
            let exact = out.binary(op, a, b);
            let biased = out.binary_constant(Add, exact, 1 << 31);
            return out.unless_below(biased, 1 << 32, |out| {
                let excess = out.binary_constant(LShr, biased, 32);
                let overflows = out.nonzero_lanes(excess);
                report(out, overflows);
            });
        }
        let overflows = if op == Mul {
            let (high, sign) = (out.binary(SMulHi, a, b), out.binary_constant(AShr, result.value, 63));
            out.compare(Condition::Ne, high, sign)
        } else {
            let changes =
                [(a, result.value), (b, if op == Add { result.value } else { a })].map(|(x, y)| out.binary(Xor, x, y));
            let both = out.binary(And, changes[0], changes[1]);
            out.compare_constant(Condition::SLt, both, 0)
        };
        report(out, overflows);
    }

    /// Whatever the rounding, what is out of range once truncated stays so.
    pub fn check_conversion(&mut self, number: Tracked, to: Type, is_signed: bool) {
        let from = self.out.type_of(number.value);
        if !self.checks(Kind::Portable) || !self.is_users() || !from.scalar.is_float() {
            return;
        }
        let (out, wide) =
            (&mut self.out, if from.scalar == Scalar::F16 { from.with_scalar(Scalar::F32) } else { from });
        let widened = out.resize(number.value, wide.scalar, CastOp::FloatResize);
        let (whole, end) =
            (out.unary(UnaryOp::Trunc, widened), 2f64.powi(to.scalar.bits() as i32 - i32::from(is_signed)));
        let [least, end] = [if is_signed { -end } else { 0.0 }, end].map(|bound| out.float_constant(wide, bound));
        let tests = [out.compare(Condition::FLe, least, whole), out.compare(Condition::FLt, whole, end)];
        let fits = out.binary(And, tests[0], tests[1]);
        let is_wild = out.not(fits);
        out.journal_if_written(is_wild, number, Hook::WildConversion, |_| Values::new());
    }

    /// A function may mix lanes, so all of its operands' must be finite. One that takes no float means what it gives.
    pub fn check_finite(&mut self, result: Tracked, operands: &[Tracked], is_by_lane: bool) {
        let ty = self.out.type_of(result.value);
        let floats = Values::from_iter(
            operands.iter().map(|operand| operand.value).filter(|&value| self.out.type_of(value).scalar.is_float()),
        );
        if !self.checks(Kind::Float) || !self.is_users() || !ty.scalar.is_float() || (floats.is_empty() && !is_by_lane)
        {
            return;
        }
        let out = &mut self.out;
        let is_finite = out.is_finite(result.value);
        let mut is_first = out.not(is_finite);
        for operand in floats {
            let mut was_finite = out.is_finite(operand);
            if !is_by_lane {
                let was_not = out.not(was_finite);
                let any_was_not = out.any(was_not);
                let all_were = out.not(any_was_not);
                was_finite = out.splat(all_were, ty.lanes);
            }
            is_first = out.binary(And, is_first, was_finite);
        }
        out.journal_if_written(is_first, result, Hook::NotFinite, |out| {
            let is_nan = out.compare(Condition::FNe, result.value, result.value);
            let is_new_nan = out.binary(And, is_nan, is_first);
            Values::from_slice(&[out.any(is_new_nan)])
        });
    }
}
