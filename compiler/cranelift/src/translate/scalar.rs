//! Arithmetic on scalars, and the operations that are one instruction for scalars and vectors alike.

use super::{Parts, Translator, held_type, lane_type, vector_type};
use cranecl_ir::*;
use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::{self as clif, InstBuilder, InstructionData, types};

impl Translator<'_> {
    pub(super) fn scalar_arithmetic(&mut self, value: Value) -> clif::Value {
        let Instruction { op, ty, ref args, .. } = self.body[value];
        if op == Op::Select && held_type(ty).scalar.is_float() && matches!(self.body[args[0]].op, Op::Compare(_)) {
            let compared = &self.body[args[0]].args;
            if self.body[compared[0]].ty == ty && compared.iter().all(|&operand| !self.is_deferred[operand]) {
                return self.select_float(args[0], args[1], args[2]);
            }
        }
        let operands: Parts = args.iter().map(|&arg| self.scalar(arg)).collect();
        self.on_scalars(op, self.body[args[0]].ty.scalar, ty.scalar, &operands)
    }

    pub(super) fn within(&mut self, align: u16, offset: Value, limit: Value) -> clif::Value {
        // Rotating puts a misaligned offset's low bits on top, so one comparison tests both.
        let (offset, limit, shift) = (self.scalar(offset), self.scalar(limit), u64::from(align.trailing_zeros()));
        let [count, excess] = [shift, u64::from(align) - 1].map(|bits| self.constant(types::I64, bits));
        let rounded = self.out.ins().iadd(limit, excess);
        let operands = match shift {
            0 => [offset, limit],
            _ => [self.out.ins().rotr(offset, count), self.out.ins().ushr(rounded, count)],
        };
        self.on_scalars(Op::Compare(Condition::ULt), Scalar::I64, Scalar::Bool, &operands)
    }

    pub(super) fn opposite(&mut self, condition: Value) -> clif::Value {
        let Instruction { op, ref args, .. } = self.body[condition];
        if op == Op::Binary(BinaryOp::Xor) && self.body.constant(args[1]) == Some(1) {
            return self.scalar(args[0]);
        }
        let holds = self.scalar(condition);
        let definition = self.out.func.dfg.value_def(holds).inst().map(|inst| self.out.func.dfg.insts[inst]);
        match definition {
            Some(InstructionData::IntCompare { cond, args, .. }) => {
                self.out.ins().icmp(cond.complement(), args[0], args[1])
            }
            Some(InstructionData::FloatCompare { cond, args, .. }) if cfg!(target_arch = "x86_64") => {
                self.out.ins().fcmp(cond.complement(), args[0], args[1])
            }
            _ => self.out.ins().icmp_imm_u(IntCC::Equal, holds, 0),
        }
    }

    /// Done in a vector's first lane, as Cranelift would branch, and such data is seldom predictable.
    fn select_float(&mut self, condition: Value, if_true: Value, if_false: Value) -> clif::Value {
        let (compare, ty) = (&self.body[condition], vector_type(self.body[if_true].ty.scalar));
        let mut made: Vec<(Value, clif::Value)> = Vec::new();
        let [a, b, if_true, if_false] = [compare.args[0], compare.args[1], if_true, if_false].map(|value| {
            if let Some(&(_, vector)) = made.iter().find(|&&(known, _)| known == value) {
                return vector;
            }
            let vector = match self.body.constant(value) {
                Some(bits) => self.constant(ty, bits),
                None => {
                    let scalar = self.scalar(value);
                    self.out.ins().scalar_to_vector(ty, scalar)
                }
            };
            made.push((value, vector));
            vector
        });
        let mask = self.plain(compare.op, &[a, b]);
        let mask = self.bitcast(ty, mask);
        let chosen = self.out.ins().bitselect(mask, if_true, if_false);
        self.out.ins().extractlane(chosen, 0)
    }

    pub(super) fn on_scalars(&mut self, op: Op, from: Scalar, to: Scalar, args: &[clif::Value]) -> clif::Value {
        use BinaryOp::*;
        match op {
            Op::Binary(op @ (SDiv | UDiv | SRem | URem)) => self.divide(op, to, args[0], args[1]),
            Op::Binary(op @ (SMulHi | UMulHi)) if to.bits() < 32 => {
                let extension = if op == SMulHi { CastOp::SignExtend } else { CastOp::ZeroExtend };
                let [a, b] = [args[0], args[1]].map(|arg| self.cast_scalar(extension, to, Scalar::I32, arg));
                let product = self.out.ins().imul(a, b);
                let high = self.out.ins().ushr_imm_u(product, i64::from(to.bits()));
                self.out.ins().ireduce(lane_type(to), high)
            }
            Op::Cast(op) => self.cast_scalar(op, from, to, args[0]),
            _ => self.plain(op, args),
        }
    }

    pub(super) fn plain(&mut self, op: Op, args: &[clif::Value]) -> clif::Value {
        use BinaryOp::*;
        let ins = self.out.ins();
        match (op, args) {
            (Op::Unary(op), &[a]) => match op {
                UnaryOp::FNeg => ins.fneg(a),
                UnaryOp::FAbs => ins.fabs(a),
                UnaryOp::Sqrt => ins.sqrt(a),
                UnaryOp::Floor => ins.floor(a),
                UnaryOp::Ceil => ins.ceil(a),
                UnaryOp::Trunc => ins.trunc(a),
                UnaryOp::Rint => ins.nearest(a),
                UnaryOp::Clz => ins.clz(a),
                UnaryOp::Ctz => ins.ctz(a),
                UnaryOp::Popcount => ins.popcnt(a),
            },
            (Op::Binary(op), &[a, b]) => match op {
                Add => ins.iadd(a, b),
                Sub => ins.isub(a, b),
                Mul => ins.imul(a, b),
                SMulHi => ins.smulhi(a, b),
                UMulHi => ins.umulhi(a, b),
                SDiv => ins.sdiv(a, b),
                UDiv => ins.udiv(a, b),
                SRem => ins.srem(a, b),
                URem => ins.urem(a, b),
                And => ins.band(a, b),
                Or => ins.bor(a, b),
                Xor => ins.bxor(a, b),
                Shl => ins.ishl(a, b),
                LShr => ins.ushr(a, b),
                AShr => ins.sshr(a, b),
                Rotl => ins.rotl(a, b),
                SMin => ins.smin(a, b),
                SMax => ins.smax(a, b),
                UMin => ins.umin(a, b),
                UMax => ins.umax(a, b),
                FAdd => ins.fadd(a, b),
                FSub => ins.fsub(a, b),
                FMul => ins.fmul(a, b),
                FDiv => ins.fdiv(a, b),
            },
            (Op::Compare(condition), &[a, b]) => match condition {
                Condition::Eq => ins.icmp(IntCC::Equal, a, b),
                Condition::Ne => ins.icmp(IntCC::NotEqual, a, b),
                Condition::SLt => ins.icmp(IntCC::SignedLessThan, a, b),
                Condition::SLe => ins.icmp(IntCC::SignedLessThanOrEqual, a, b),
                Condition::ULt => ins.icmp(IntCC::UnsignedLessThan, a, b),
                Condition::ULe => ins.icmp(IntCC::UnsignedLessThanOrEqual, a, b),
                Condition::FEq => ins.fcmp(FloatCC::Equal, a, b),
                Condition::FNe => ins.fcmp(FloatCC::NotEqual, a, b),
                Condition::FLt => ins.fcmp(FloatCC::LessThan, a, b),
                Condition::FLe => ins.fcmp(FloatCC::LessThanOrEqual, a, b),
            },
            (Op::PointerAdd, &[a, b]) => ins.iadd(a, b),
            (Op::Fma, &[a, b, c]) => ins.fma(a, b, c),
            (Op::Select, &[condition, a, b]) => ins.select(condition, a, b),
            _ => unreachable!("{op:?} is no plain operation"),
        }
    }

    /// The instruction traps where the IR's division takes the divisor as 1.
    fn divide(&mut self, op: BinaryOp, scalar: Scalar, a: clif::Value, b: clif::Value) -> clif::Value {
        let ty = lane_type(scalar);
        let mut traps = self.out.ins().icmp_imm_u(IntCC::Equal, b, 0);
        if matches!(op, BinaryOp::SDiv | BinaryOp::SRem) {
            let [least, minus_one] = [1 << (scalar.bits() - 1), u64::MAX].map(|bits| self.constant(ty, bits));
            let is_least = self.out.ins().icmp(IntCC::Equal, a, least);
            let negates = self.out.ins().icmp(IntCC::Equal, b, minus_one);
            let overflows = self.out.ins().band(is_least, negates);
            traps = self.out.ins().bor(traps, overflows);
        }
        let one = self.constant(ty, 1);
        let divisor = self.out.ins().select(traps, one, b);
        self.plain(Op::Binary(op), &[a, divisor])
    }

    pub(super) fn cast_scalar(&mut self, op: CastOp, from: Scalar, to: Scalar, a: clif::Value) -> clif::Value {
        let ty = lane_type(to);
        match op {
            CastOp::SignExtend if from == Scalar::Bool => {
                let bit = self.cast_scalar(CastOp::ZeroExtend, from, to, a);
                self.out.ins().ineg(bit)
            }
            _ if lane_type(from) == ty => a,
            CastOp::Bitcast => self.bitcast(ty, a),
            CastOp::Truncate => self.out.ins().ireduce(ty, a),
            CastOp::ZeroExtend => self.out.ins().uextend(ty, a),
            CastOp::SignExtend => self.out.ins().sextend(ty, a),
            CastOp::FloatResize if to == Scalar::F64 => self.out.ins().fpromote(ty, a),
            CastOp::FloatResize => self.out.ins().fdemote(ty, a),
            CastOp::FloatToSigned | CastOp::FloatToUnsigned if to.bits() < 32 => {
                let wide = self.out.ins().fcvt_to_sint_sat(types::I32, a);
                let clamped = self.clamp_to(op, to, wide);
                self.out.ins().ireduce(ty, clamped)
            }
            CastOp::FloatToSigned => self.out.ins().fcvt_to_sint_sat(ty, a),
            CastOp::FloatToUnsigned => self.out.ins().fcvt_to_uint_sat(ty, a),
            CastOp::SignedToFloat if from.bits() < 32 => {
                let wide = self.out.ins().sextend(types::I32, a);
                self.out.ins().fcvt_from_sint(ty, wide)
            }
            CastOp::SignedToFloat => self.out.ins().fcvt_from_sint(ty, a),
            CastOp::UnsignedToFloat if from.bits() < 64 => {
                let wide = self.out.ins().uextend(types::I64, a);
                self.out.ins().fcvt_from_sint(ty, wide)
            }
            CastOp::UnsignedToFloat => self.out.ins().fcvt_from_uint(ty, a),
        }
    }

    /// Brings 32-bit lanes into the range of a conversion's narrower result.
    pub(super) fn clamp_to(&mut self, conversion: CastOp, to: Scalar, wide: clif::Value) -> clif::Value {
        let ty = self.out.func.dfg.value_type(wide);
        let [least, greatest] = integer_range(conversion, to).map(|bound| self.constant(ty, bound as u64));
        let raised = self.out.ins().smax(wide, least);
        self.out.ins().smin(raised, greatest)
    }
}

/// The least and greatest results of a conversion to an integer of at most 32 bits.
pub fn integer_range(conversion: CastOp, to: Scalar) -> [i64; 2] {
    let ones = to.ones() as i64;
    if conversion == CastOp::FloatToSigned { [!(ones >> 1), ones >> 1] } else { [0, ones] }
}
