//! Division by a constant as multiplication, after Granlund and Montgomery.
//!
//! It comes after the vectoriser, which knows what a quotient of rising ids is like.

use crate::copier;
use crate::emitter::Emitter;
use crate::fold::is_non_negative;
use cranecl_ir::BinaryOp::*;
use cranecl_ir::*;

pub fn expand_divisions(module: &Module, body: Body) -> Body {
    let divides = |value: Value| {
        matches!(body[value].op, Op::Binary(SDiv | UDiv | SRem | URem)) && body.constant(body[value].args[1]).is_some()
    };
    if !body.instructions().any(divides) {
        return body;
    }
    copier::rewrite(
        module,
        &body,
        &Flow::new(&body),
        &mut |out: &mut Emitter, source: &Body, value: Value, args: &[Value]| {
            by_constant(out, source[value].op, args).unwrap_or_else(|| copier::unchanged(out, source, value, args))
        },
    )
}

fn by_constant(out: &mut Emitter, op: Op, args: &[Value]) -> Option<Value> {
    let Op::Binary(op @ (SDiv | UDiv | SRem | URem)) = op else { return None };
    let (a, ty, divisor) = (args[0], out.type_of(args[0]), out.body.constant(args[1])?);
    let non_negative = is_non_negative(&out.body, a);
    let is_signed = matches!(op, SDiv | SRem) && !non_negative;
    if eval::signed(ty.scalar, divisor) <= 1 || ty.scalar.bits() < 32 || (!is_signed && divisor.is_power_of_two()) {
        return None;
    }
    let quotient = if is_signed { signed(out, ty, a, divisor) } else { unsigned(out, ty, a, divisor, non_negative) };
    if matches!(op, SDiv | UDiv) {
        return Some(quotient);
    }
    let product = out.binary_constant(Mul, quotient, divisor);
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
