//! What each arithmetic operation gives for one lane. A lane is its bits, zero-extended to 64.
//!
//! The interpreter, constant folding and front ends' constant expressions all call this, in the default
//! floating-point mode.

use crate::{BinaryOp, CastOp, Condition, Scalar, UnaryOp};
use half::f16;

/// A lane as a signed number.
pub fn signed(ty: Scalar, bits: u64) -> i64 {
    let unused = 64 - ty.bits();
    (bits << unused) as i64 >> unused
}

/// A float lane as an `f64`, exactly.
pub fn float(ty: Scalar, bits: u64) -> f64 {
    match ty {
        Scalar::F16 => f16::from_bits(bits as u16).to_f64_const(),
        Scalar::F32 => f32::from_bits(bits as u32).into(),
        Scalar::F64 => f64::from_bits(bits),
        _ => unreachable!("{ty:?} is no float"),
    }
}

/// The nearest float lane.
pub fn float_bits(ty: Scalar, value: f64) -> u64 {
    match ty {
        Scalar::F16 => f16::from_f32_const(rounded_to_odd(value)).to_bits().into(),
        Scalar::F32 => (value as f32).to_bits().into(),
        Scalar::F64 => value.to_bits(),
        _ => unreachable!("{ty:?} is no float"),
    }
}

/// An inexact result gets its last bit set, so that rounding it again gives what rounding once would.
fn rounded_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    let towards_zero = nearest.to_bits() - u32::from(f64::from(nearest).abs() > value.abs());
    f32::from_bits(towards_zero | u32::from(f64::from(nearest) != value))
}

// Computing these in `f64` and rounding again is exact for `f32` and `f16`, as 53 > 2 * 24 + 2.
pub fn unary(op: UnaryOp, ty: Scalar, a: u64) -> u64 {
    let sign = 1 << (ty.bits() - 1);
    let apply = |function: fn(f64) -> f64| float_bits(ty, function(float(ty, a)));
    match op {
        UnaryOp::FNeg => a ^ sign,
        UnaryOp::FAbs => a & !sign,
        UnaryOp::Sqrt => apply(f64::sqrt),
        UnaryOp::Floor => apply(libm::floor),
        UnaryOp::Ceil => apply(libm::ceil),
        UnaryOp::Trunc => apply(libm::trunc),
        UnaryOp::Rint => apply(libm::roundeven),
        UnaryOp::Clz => (a.leading_zeros() - (64 - ty.bits())).into(),
        UnaryOp::Ctz => a.trailing_zeros().min(ty.bits()).into(),
        UnaryOp::Popcount => a.count_ones().into(),
    }
}

pub fn binary(op: BinaryOp, ty: Scalar, a: u64, b: u64) -> u64 {
    let width = ty.bits();
    let (signed_a, signed_b) = (signed(ty, a), signed(ty, b));
    let count = (b % u64::from(width)) as u32;
    let apply = |function: fn(f64, f64) -> f64| float_bits(ty, function(float(ty, a), float(ty, b)));
    let result = match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::SMulHi => ((i128::from(signed_a) * i128::from(signed_b)) >> width) as u64,
        BinaryOp::UMulHi => ((u128::from(a) * u128::from(b)) >> width) as u64,
        BinaryOp::SDiv => signed_a.checked_div(signed_b).unwrap_or(signed_a) as u64,
        BinaryOp::UDiv => a.checked_div(b).unwrap_or(a),
        BinaryOp::SRem => signed_a.checked_rem(signed_b).unwrap_or(0) as u64,
        BinaryOp::URem => a.checked_rem(b).unwrap_or(0),
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::Shl => a << count,
        BinaryOp::LShr => a >> count,
        BinaryOp::AShr => (signed_a >> count) as u64,
        BinaryOp::Rotl => a << count | a >> ((width - count) % width),
        BinaryOp::SMin => signed_a.min(signed_b) as u64,
        BinaryOp::SMax => signed_a.max(signed_b) as u64,
        BinaryOp::UMin => a.min(b),
        BinaryOp::UMax => a.max(b),
        BinaryOp::FAdd => apply(|a, b| a + b),
        BinaryOp::FSub => apply(|a, b| a - b),
        BinaryOp::FMul => apply(|a, b| a * b),
        BinaryOp::FDiv => apply(|a, b| a / b),
    };
    result & ty.ones()
}

/// `ty` is the operands' type.
pub fn compare(condition: Condition, ty: Scalar, a: u64, b: u64) -> bool {
    match condition {
        Condition::Eq => a == b,
        Condition::Ne => a != b,
        Condition::SLt => signed(ty, a) < signed(ty, b),
        Condition::SLe => signed(ty, a) <= signed(ty, b),
        Condition::ULt => a < b,
        Condition::ULe => a <= b,
        Condition::FEq => float(ty, a) == float(ty, b),
        Condition::FNe => float(ty, a) != float(ty, b),
        Condition::FLt => float(ty, a) < float(ty, b),
        Condition::FLe => float(ty, a) <= float(ty, b),
    }
}

/// A bitcast here keeps the number of lanes.
pub fn cast(op: CastOp, from: Scalar, to: Scalar, a: u64) -> u64 {
    let result = match op {
        CastOp::Truncate | CastOp::ZeroExtend | CastOp::Bitcast => a,
        CastOp::SignExtend => signed(from, a) as u64,
        CastOp::FloatResize => float_bits(to, float(from, a)),
        CastOp::FloatToSigned => {
            let greatest = (to.ones() >> 1) as i64;
            (float(from, a) as i64).clamp(-greatest - 1, greatest) as u64
        }
        CastOp::FloatToUnsigned => (float(from, a) as u64).min(to.ones()),
        CastOp::SignedToFloat if to == Scalar::F32 => (signed(from, a) as f32).to_bits().into(),
        CastOp::SignedToFloat => float_bits(to, signed(from, a) as f64),
        CastOp::UnsignedToFloat if to == Scalar::F32 => (a as f32).to_bits().into(),
        CastOp::UnsignedToFloat => float_bits(to, a as f64),
    };
    result & to.ones()
}

pub fn fma(ty: Scalar, a: u64, b: u64, c: u64) -> u64 {
    if ty == Scalar::F32 {
        let [a, b, c] = [a, b, c].map(|bits| f32::from_bits(bits as u32));
        libm::fmaf(a, b, c).to_bits().into()
    } else {
        // Wherever a finite `f16` result could be a tie, the `f64` is exact.
        float_bits(ty, libm::fma(float(ty, a), float(ty, b), float(ty, c)))
    }
}

pub fn within(align: u16, offset: u64, limit: u64) -> bool {
    offset < limit && offset.is_multiple_of(align.into())
}
