//! Integer arithmetic. Single integers are worked on in 32 or 64 bits, where a narrower one's upper bits are garbage.

use super::Legaliser;
use cranecl_ir::BinaryOp::*;
use cranecl_ir::Scalar::{F32, F64, I8, I16, I32, I64};
use cranecl_ir::*;

fn is_signed(op: BinaryOp) -> bool {
    matches!(op, SMulHi | SDiv | SRem | AShr | SMin | SMax)
}

impl Legaliser {
    pub(super) fn integer_binary(&mut self, op: BinaryOp, ty: Type, a: Value, b: Value) -> Option<Value> {
        let (is_vector, is_narrow) = (ty.is_vector(), ty.scalar.bits() < 32);
        Some(match (op, ty.scalar) {
            (Shl | LShr | AShr | Rotl, _) => self.shift(op, ty, a, b)?,
            (SDiv | UDiv | SRem | URem, I64) | (SMulHi | UMulHi, I64) if is_vector => {
                self.by_lanes(Op::Binary(op), ty, &[a, b])
            }
            (SDiv | UDiv | SRem | URem, _) if is_vector => self.divide_as_floats(op, ty, a, b),
            (SDiv | UDiv | SRem | URem, _) if is_narrow => self.in_wider(op, I32, a, b),
            (SDiv | UDiv | SRem | URem, _) => {
                let divisor = self.safe_divisor(op, a, b);
                self.raw(Op::Binary(op), ty, &[a, divisor])
            }
            (Mul, _) if is_vector && let Some(product) = self.multiply_by_shifting(ty, a, b) => product,
            (Mul, I8) if is_vector => self.in_wider(op, I16, a, b),
            (SMulHi | UMulHi, I8 | I16 | I32) if !is_vector || ty.scalar == I8 => {
                let [a, b] = [a, b].map(|each| self.extended(each, if is_vector { I16 } else { I64 }, is_signed(op)));
                let product = self.binary(Mul, a, b);
                let high = self.binary_constant(LShr, product, ty.scalar.bits().into());
                self.truncated(high, ty.scalar)
            }
            (SMin | SMax | UMin | UMax, scalar) if !is_vector || scalar == I64 && !self.has_avx512 => {
                let is_less = self.compare(if is_signed(op) { Condition::SLt } else { Condition::ULt }, a, b);
                if matches!(op, SMin | UMin) { self.select(is_less, a, b) } else { self.select(is_less, b, a) }
            }
            _ => return None,
        })
    }

    /// For a factor next to a power of two. On Intel's processors a multiplication of vectors takes ten cycles.
    fn multiply_by_shifting(&mut self, ty: Type, a: Value, b: Value) -> Option<Value> {
        let factor = self.out.body.constant(b).filter(|_| ty.scalar.bits() >= 32)?;
        let nearby = [(Add, factor.wrapping_sub(1)), (Sub, factor.wrapping_add(1))];
        let (op, power) = nearby.into_iter().find(|(_, near)| (near & ty.scalar.ones()).is_power_of_two())?;
        let shifted = self.binary_constant(Shl, a, power.trailing_zeros().into());
        Some(self.binary(op, shifted, a))
    }

    fn in_wider(&mut self, op: BinaryOp, wider: Scalar, a: Value, b: Value) -> Value {
        let narrow = self.type_of(a).scalar;
        let [a, b] = [a, b].map(|each| self.extended(each, wider, is_signed(op)));
        let result = self.binary(op, a, b);
        self.truncated(result, narrow)
    }

    fn shift(&mut self, op: BinaryOp, ty: Type, a: Value, b: Value) -> Option<Value> {
        let (last_bit, is_narrow) = (u64::from(ty.scalar.bits() - 1), ty.scalar.bits() < 32);
        let known = self.out.body.constant(b).map(|count| count & last_bit);
        let has_instruction = match (op, ty.is_vector(), ty.scalar) {
            (Rotl, false, _) => !is_narrow && known.is_some(),
            (Rotl, true, _) => self.has_avx512 && !is_narrow || known.is_some_and(|count| count % 8 == 0),
            (Shl, false, _) | (Shl | LShr, _, I32 | I64) | (AShr, false, I32 | I64) | (AShr, true, I32) => true,
            (_, true, I16) => self.has_avx512 || known.is_some(),
            (_, true, I64) => self.has_avx512,
            _ => false,
        };
        // Only these take their count modulo the width by themselves.
        let wraps = op == Rotl || !ty.is_vector() && !is_narrow;
        if has_instruction && (wraps || known.is_some()) {
            return None;
        }
        let count = match known {
            Some(count) => self.constant(ty, count),
            None if wraps => b,
            None => self.binary_constant(And, b, last_bit),
        };
        Some(match op {
            _ if has_instruction => self.raw(Op::Binary(op), ty, &[a, count]),
            Rotl => {
                let zero = self.constant(ty, known.map_or(0, u64::wrapping_neg));
                let rest = if known.is_some() { zero } else { self.binary(Sub, zero, count) };
                let (up, down) = (self.binary(Shl, a, count), self.binary(LShr, a, rest));
                self.binary(Or, up, down)
            }
            _ if is_narrow => {
                let fits_words = ty.is_vector() && ty.scalar == I8 && (self.has_avx512 || known.is_some());
                self.in_wider(op, if fits_words { I16 } else { I32 }, a, count)
            }
            _ => {
                let is_negative = self.compare_constant(Condition::SLt, a, 0);
                let signs = self.extended(is_negative, I64, true);
                let positive = self.binary(Xor, a, signs);
                let shifted = self.raw(Op::Binary(LShr), ty, &[positive, count]);
                self.binary(Xor, shifted, signs)
            }
        })
    }

    fn safe_divisor(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        let ty = self.type_of(a);
        let mut faults = self.compare_constant(Condition::Eq, b, 0);
        if is_signed(op) {
            let is_least = self.compare_constant(Condition::Eq, a, 1 << (ty.scalar.bits() - 1));
            let is_minus_one = self.compare_constant(Condition::Eq, b, u64::MAX);
            let overflows = self.binary(And, is_least, is_minus_one);
            faults = self.binary(Or, faults, overflows);
        }
        let one = self.constant(ty, 1);
        self.select(faults, one, b)
    }

    /// The float has so many digits to spare that its quotient never rounds up to a whole number.
    fn divide_as_floats(&mut self, op: BinaryOp, ty: Type, a: Value, b: Value) -> Value {
        let (float, divisor) = (ty.with_scalar(if ty.scalar == I32 { F64 } else { F32 }), self.safe_divisor(op, a, b));
        let to_float = if is_signed(op) { CastOp::SignedToFloat } else { CastOp::UnsignedToFloat };
        let [numerator, denominator] = [a, divisor].map(|each| self.cast(to_float, float, each));
        let exact = self.binary(FDiv, numerator, denominator);
        let quotient = match ty.scalar == I32 && !is_signed(op) {
            true => self.cast(CastOp::FloatToUnsigned, ty, exact),
            false => self.raw(Op::Cast(CastOp::FloatToSigned), ty.with_scalar(I32), &[exact]),
        };
        let quotient = self.truncated(quotient, ty.scalar);
        if matches!(op, SDiv | UDiv) {
            return quotient;
        }
        let product = self.binary(Mul, quotient, divisor);
        self.binary(Sub, a, product)
    }

    pub(super) fn count_bits(&mut self, op: UnaryOp, ty: Type, a: Value) -> Option<Value> {
        let (width, has_leading_zeros) = (ty.scalar.bits(), !ty.is_vector() || self.has_avx512);
        Some(match op {
            UnaryOp::Ctz if ty.is_vector() || width < 32 => {
                let (below, clear) = (self.binary_constant(Sub, a, 1), self.not(a));
                let trailing = self.binary(And, below, clear);
                self.unary(UnaryOp::Popcount, trailing)
            }
            UnaryOp::Clz if !has_leading_zeros => {
                let smeared = (0..width.ilog2()).fold(a, |smeared, step| {
                    let lower = self.binary_constant(LShr, smeared, 1 << step);
                    self.binary(Or, smeared, lower)
                });
                let leading = self.not(smeared);
                self.unary(UnaryOp::Popcount, leading)
            }
            UnaryOp::Popcount if ty.is_vector() => return None,
            _ if width < 32 => {
                let wide = self.extended(a, I32, false);
                let count = self.unary(op, wide);
                let count = self.binary_constant(Sub, count, if op == UnaryOp::Clz { 32 - width } else { 0 }.into());
                self.truncated(count, ty.scalar)
            }
            _ => return None,
        })
    }

    pub(super) fn integer_compare(&mut self, condition: Condition, a: Value, b: Value) -> Option<Value> {
        use Condition::*;
        let ty = self.type_of(a);
        if !ty.is_vector() {
            let [a, b] = (ty.scalar.bits() < 32)
                .then(|| [a, b].map(|each| self.extended(each, I32, matches!(condition, SLt | SLe))))?;
            return Some(self.compare(condition, a, b));
        }
        let opposite = match condition {
            _ if self.has_avx512 => return None,
            Eq | SLt => return None,
            Ne => self.compare(Eq, a, b),
            SLe => self.compare(SLt, b, a),
            ULe => self.compare(ULt, b, a),
            _ => {
                let (integers, top) = (ty.with_scalar(Scalar::integer(ty.scalar.bits())), 1 << (ty.scalar.bits() - 1));
                let [a, b] = [a, b].map(|each| match self.out.body.constant(each) {
                    Some(bits) => self.constant(integers, bits ^ top),
                    None => {
                        let bits = self.cast(CastOp::Bitcast, integers, each);
                        self.binary_constant(Xor, bits, top)
                    }
                });
                return Some(self.compare(SLt, a, b));
            }
        };
        Some(self.not(opposite))
    }
}
