//! Division by a constant as multiplication, after Granlund and Montgomery.

use super::is_non_negative;
use crate::emitter::Emitter;
use cranecl_ir::BinaryOp::*;
use cranecl_ir::*;

pub fn by_constant(out: &mut Emitter, op: BinaryOp, ty: Type, a: Value, bits: u64) -> Option<Value> {
    let signed_divisor = eval::signed(ty.scalar, bits);
    let non_negative = is_non_negative(&out.body, a);
    let is_signed = matches!(op, SDiv | SRem) && !(non_negative && signed_divisor > 0);
    let wants_remainder = matches!(op, SRem | URem);
    if bits <= 1 {
        return Some(if wants_remainder { out.constant(ty, 0) } else { a });
    }
    if !is_signed && bits.is_power_of_two() {
        let (op, operand) = if wants_remainder { (And, bits - 1) } else { (LShr, bits.trailing_zeros().into()) };
        return Some(out.binary_constant(op, a, operand));
    }
    if signed_divisor < 0 || ty.scalar.bits() < 32 {
        return None;
    }
    let quotient = if is_signed { signed(out, ty, a, bits) } else { unsigned(out, ty, a, bits, non_negative) };
    if !wants_remainder {
        return Some(quotient);
    }
    let product = out.binary_constant(Mul, quotient, bits);
    Some(out.binary(Sub, a, product))
}

/// The ceiling of the divisor's logarithm.
fn magnitude(divisor: u64) -> u32 {
    (divisor - 1).ilog2() + 1
}

/// `2^exponent / divisor`, rounded up for a divisor that is no power of two.
fn reciprocal(exponent: u32, divisor: u64) -> u128 {
    (1u128 << exponent) / u128::from(divisor) + 1
}

fn unsigned(out: &mut Emitter, ty: Type, a: Value, divisor: u64, top_bit_clear: bool) -> Value {
    let (width, magnitude) = (ty.scalar.bits(), magnitude(divisor));
    let short = reciprocal(width + magnitude - 1, divisor);
    let excess = short * u128::from(divisor) - (1 << (width + magnitude - 1));
    let scaled = if top_bit_clear || excess <= 1 << (magnitude - 1) {
        out.binary_constant(UMulHi, a, short as u64)
    } else {
        // The multiplier needs one more bit than the type has; the operand is added in for it, without overflow.
        let high = out.binary_constant(UMulHi, a, reciprocal(width + magnitude, divisor) as u64);
        let rest = out.binary(Sub, a, high);
        let half = out.binary_constant(LShr, rest, 1);
        out.binary(Add, half, high)
    };
    out.binary_constant(LShr, scaled, u64::from(magnitude - 1))
}

fn signed(out: &mut Emitter, ty: Type, a: Value, divisor: u64) -> Value {
    let (width, magnitude) = (ty.scalar.bits(), magnitude(divisor));
    let sign = out.binary_constant(AShr, a, u64::from(width - 1));
    if divisor.is_power_of_two() {
        let bias = out.binary_constant(And, sign, divisor - 1);
        let biased = out.binary(Add, a, bias);
        return out.binary_constant(AShr, biased, magnitude.into());
    }
    let high = out.binary_constant(SMulHi, a, reciprocal(width + magnitude - 1, divisor) as u64);
    let scaled = out.binary(Add, high, a);
    let floor = out.binary_constant(AShr, scaled, u64::from(magnitude - 1));
    out.binary(Sub, floor, sign)
}
