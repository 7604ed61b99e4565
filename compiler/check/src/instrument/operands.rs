//! Checks of the operands of divisions and 24-bit products.

use super::function::Copier;
use super::tracked::Tracked;
use super::writer::Writer;
use crate::Kind;
use crate::protocol::Hook;
use BinaryOp::*;
use cranecl_ir::*;

impl Writer {
    /// Whether a test holds in some lane where the operand has no poison. The other lanes may well be unused.
    pub fn in_any_written_lane(&mut self, test: Value, operand: Tracked) -> Value {
        let poisoned = self.nonzero_lanes(operand.poison);
        let written = self.not(poisoned);
        let both = self.binary(And, test, written);
        self.any(both)
    }
}

impl Copier<'_> {
    pub fn check_division(&mut self, op: Op, operands: &[Tracked]) {
        let (Op::Binary(op @ (SDiv | UDiv | SRem | URem)), &[dividend, divisor]) = (op, operands) else { return };
        if !self.checks(Kind::Arithmetic) || !self.is_users() {
            return;
        }
        let out = &mut self.out;
        let is_zero = out.compare_constant(Condition::Eq, divisor.value, 0);
        let by_zero = out.in_any_written_lane(is_zero, divisor);
        out.report_if(by_zero, Hook::DivisionByZero, &[]);
        if matches!(op, SDiv | SRem) {
            let least = 1 << (out.type_of(dividend.value).scalar.bits() - 1);
            let [is_least, is_minus_one] = [(dividend, least), (divisor, u64::MAX)]
                .map(|(operand, bits)| out.compare_constant(Condition::Eq, operand.value, bits));
            let both = out.binary(And, is_least, is_minus_one);
            let overflows = out.in_any_written_lane(both, divisor);
            out.report_if(overflows, Hook::DivisionOverflow, &[]);
        }
    }

    pub fn check_24_bits(&mut self, is_signed: bool, factors: &[Tracked]) {
        for &factor in factors.iter().filter(|_| self.program.checks(Kind::Arithmetic)) {
            let out = &mut self.out;
            let biased = out.binary_constant(Add, factor.value, u64::from(is_signed) << 23);
            let excess = out.binary_constant(LShr, biased, 24);
            let is_wide = out.nonzero_lanes(excess);
            let is_fault = out.in_any_written_lane(is_wide, factor);
            out.when(is_fault, true, |out| {
                let first = out.extract(factor.value, 0);
                let culprit = (1..out.type_of(is_wide).lanes).fold(first, |earlier, lane| {
                    let [is_wide, own] = [is_wide, factor.value].map(|vector| out.extract(vector, lane));
                    out.select(is_wide, own, earlier)
                });
                let culprit =
                    out.resize(culprit, Scalar::I64, if is_signed { CastOp::SignExtend } else { CastOp::ZeroExtend });
                out.call_host(Hook::WideOperand, 0, &[culprit]);
            });
        }
    }
}
