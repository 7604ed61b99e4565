//! Conversions between floats and integers.

use super::Legaliser;
use cranecl_ir::BinaryOp::*;
use cranecl_ir::CastOp::*;
use cranecl_ir::Scalar::{I32, I64};
use cranecl_ir::*;

impl Legaliser {
    pub(super) fn conversion(&mut self, op: CastOp, to: Type, a: Value) -> Option<Value> {
        let from = self.type_of(a).scalar;
        let (integer, has_all) = (if from.is_float() { to.scalar } else { from }, to.is_vector() && self.has_avx512);
        Some(match op {
            Truncate | ZeroExtend | SignExtend | FloatResize | Bitcast => return None,
            _ if integer == I64 && to.is_vector() && !has_all => self.by_lanes(Op::Cast(op), to, &[a]),
            SignedToFloat | UnsignedToFloat if integer.bits() < 32 => {
                let wide = self.extended(a, I32, op == SignedToFloat);
                self.cast(SignedToFloat, to, wide)
            }
            SignedToFloat => return None,
            UnsignedToFloat if has_all => return None,
            UnsignedToFloat => self.unsigned_to_float(to, a),
            _ if integer.bits() < 32 => self.float_to_narrow(op, to, a),
            FloatToSigned => self.float_to_signed(to, a),
            FloatToUnsigned => self.float_to_unsigned(to, a, has_all),
        })
    }

    fn float_constant(&mut self, ty: Type, number: f64) -> Value {
        self.constant(ty, eval::float_bits(ty.scalar, number))
    }

    fn unsigned_to_float(&mut self, to: Type, a: Value) -> Value {
        if to.is_vector() {
            let halves = [self.binary_constant(LShr, a, 16), self.binary_constant(And, a, 0xffff)];
            let ([high, low], scale) =
                (halves.map(|half| self.cast(SignedToFloat, to, half)), self.float_constant(to, 65536.0));
            return self.emit(Op::Fma, to, &[high, scale, low]);
        }
        if self.type_of(a) == Type::I32 {
            let wide = self.extended(a, I64, false);
            return self.cast(SignedToFloat, to, wide);
        }
        // Halved with its last bit kept, a great number rounds as it would whole.
        let (half, last) = (self.binary_constant(LShr, a, 1), self.binary_constant(And, a, 1));
        let half = self.binary(Or, half, last);
        let [small, half] = [a, half].map(|each| self.cast(SignedToFloat, to, each));
        let (is_great, great) = (self.compare_constant(Condition::SLt, a, 0), self.binary(FAdd, half, half));
        self.select(is_great, great, small)
    }

    fn is_at_least(&mut self, float: Value, exponent: u32) -> Value {
        let bound = self.float_constant(self.type_of(float), 2f64.powi(exponent as i32));
        self.compare(Condition::FLe, bound, float)
    }

    fn float_to_signed(&mut self, to: Type, a: Value) -> Value {
        let whole = self.raw(Op::Cast(FloatToSigned), to, &[a]);
        let (is_great, greatest) =
            (self.is_at_least(a, to.scalar.bits() - 1), self.constant(to, to.scalar.ones() >> 1));
        let clamped = self.select(is_great, greatest, whole);
        let (is_number, zero) = (self.compare(Condition::FLe, a, a), self.constant(to, 0));
        self.select(is_number, clamped, zero)
    }

    /// A NaN gives zero.
    fn at_least_zero(&mut self, a: Value) -> Value {
        let zero = self.constant(self.type_of(a), 0);
        let is_positive = self.compare(Condition::FLt, zero, a);
        self.select(is_positive, a, zero)
    }

    fn float_to_unsigned(&mut self, to: Type, a: Value, has_instruction: bool) -> Value {
        let (a, width) = (self.at_least_zero(a), to.scalar.bits());
        if has_instruction {
            return self.raw(Op::Cast(FloatToUnsigned), to, &[a]);
        }
        let top = self.float_constant(self.type_of(a), 2f64.powi(width as i32 - 1));
        let excess = self.binary(FSub, a, top);
        let [small, excess] = [a, excess].map(|each| self.raw(Op::Cast(FloatToSigned), to, &[each]));
        let (great, greatest) = (self.binary_constant(Xor, excess, 1 << (width - 1)), self.constant(to, u64::MAX));
        [(width - 1, great), (width, greatest)].into_iter().fold(small, |result, (exponent, other)| {
            let is_beyond = self.is_at_least(a, exponent);
            self.select(is_beyond, other, result)
        })
    }

    fn float_to_narrow(&mut self, op: CastOp, to: Type, a: Value) -> Value {
        let (from, wide) = (self.type_of(a), to.with_scalar(I32));
        let whole = if op == FloatToUnsigned {
            let (a, greatest) = (self.at_least_zero(a), self.float_constant(from, to.scalar.ones() as f64));
            let fits = self.compare(Condition::FLt, a, greatest);
            let clamped = self.select(fits, a, greatest);
            self.raw(Op::Cast(FloatToSigned), wide, &[clamped])
        } else {
            let (whole, greatest) = (self.cast(FloatToSigned, wide, a), to.scalar.ones() >> 1);
            let whole = self.binary_constant(SMin, whole, greatest);
            self.binary_constant(SMax, whole, !greatest)
        };
        self.truncated(whole, to.scalar)
    }
}
