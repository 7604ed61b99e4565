//! What the maths functions should give, from the `libm` crate, and how far from that the specification lets them be.

use crate::lanes::Ty;
use std::f64::consts::PI;

pub struct Unary {
    pub name: &'static str,
    pub ulps: f64,
    pub reference: fn(f64) -> f64,
}

const fn unary(name: &'static str, ulps: f64, reference: fn(f64) -> f64) -> Unary {
    Unary { name, ulps, reference }
}

pub const UNARY: &[Unary] = &[
    unary("acos", 4.0, libm::acos),
    unary("acosh", 4.0, |x| if x < 1.0 { f64::NAN } else { libm::acosh(x) }),
    unary("acospi", 5.0, |x| libm::acos(x) / PI),
    unary("asin", 4.0, libm::asin),
    unary("asinh", 4.0, libm::asinh),
    unary("asinpi", 5.0, |x| libm::asin(x) / PI),
    unary("atan", 5.0, libm::atan),
    unary("atanh", 5.0, libm::atanh),
    unary("atanpi", 5.0, |x| libm::atan(x) / PI),
    unary("cbrt", 2.0, libm::cbrt),
    unary("ceil", 0.0, libm::ceil),
    unary("cos", 4.0, libm::cos),
    unary("cosh", 4.0, libm::cosh),
    unary("cospi", 4.0, cospi),
    unary("degrees", 2.0, f64::to_degrees),
    unary("erf", 16.0, libm::erf),
    unary("erfc", 16.0, libm::erfc),
    unary("exp", 3.0, libm::exp),
    unary("exp10", 3.0, |x| libm::pow(10.0, x)),
    unary("exp2", 3.0, libm::exp2),
    unary("expm1", 3.0, libm::expm1),
    unary("fabs", 0.0, f64::abs),
    unary("floor", 0.0, libm::floor),
    unary("log", 3.0, libm::log),
    unary("log10", 3.0, libm::log10),
    unary("log1p", 2.0, libm::log1p),
    unary("log2", 3.0, libm::log2),
    unary("logb", 0.0, |x| if x.is_finite() && x != 0.0 { libm::ilogb(x).into() } else { libm::log(x.abs()) }),
    unary("radians", 2.0, f64::to_radians),
    unary("rint", 0.0, f64::round_ties_even),
    unary("round", 0.0, libm::round),
    unary("rsqrt", 2.0, |x| 1.0 / x.sqrt()),
    unary("sign", 0.0, sign),
    unary("sin", 4.0, libm::sin),
    unary("sinh", 4.0, libm::sinh),
    unary("sinpi", 4.0, sinpi),
    unary("sqrt", 0.5, f64::sqrt),
    unary("tan", 5.0, libm::tan),
    unary("tanh", 5.0, libm::tanh),
    unary("tanpi", 6.0, |x| sinpi(x) / cospi(x)),
    unary("tgamma", 16.0, libm::tgamma),
    unary("trunc", 0.0, libm::trunc),
];

pub struct Binary {
    pub name: &'static str,
    pub ulps: f64,
    /// Whether the second operand is an `int`.
    pub takes_int: bool,
    pub reference: fn(f64, f64) -> f64,
}

const fn binary(name: &'static str, ulps: f64, reference: fn(f64, f64) -> f64) -> Binary {
    Binary { name, ulps, takes_int: false, reference }
}

pub const BINARY: &[Binary] = &[
    binary("atan2", 6.0, libm::atan2),
    binary("atan2pi", 6.0, |y, x| libm::atan2(y, x) / PI),
    binary("fdim", 0.5, libm::fdim),
    binary("fmod", 0.0, libm::fmod),
    binary("hypot", 4.0, libm::hypot),
    binary("pow", 16.0, libm::pow),
    binary("powr", 16.0, powr),
    binary("remainder", 0.0, libm::remainder),
    binary("step", 0.0, |edge, x| if x < edge { 0.0 } else { 1.0 }),
    Binary { takes_int: true, ..binary("ldexp", 0.5, |x, n| libm::scalbn(x, n as i32)) },
    Binary { takes_int: true, ..binary("pown", 16.0, libm::pow) },
    Binary { takes_int: true, ..binary("rootn", 16.0, rootn) },
];

fn sign(x: f64) -> f64 {
    match x {
        _ if x.is_nan() => 0.0,
        0.0 => x,
        _ => x.signum(),
    }
}

fn sinpi(x: f64) -> f64 {
    let whole = x.round();
    let sine = libm::sin(PI * (x - whole));
    match sine {
        0.0 => 0f64.copysign(x),
        _ if whole % 2.0 == 0.0 => sine,
        _ => -sine,
    }
}

fn cospi(x: f64) -> f64 {
    libm::sin(PI * (0.5 - libm::remainder(x, 2.0).abs()))
}

pub fn powr(x: f64, y: f64) -> f64 {
    if (y * libm::log(x)).is_nan() { f64::NAN } else { libm::pow(x.abs(), y) }
}

fn rootn(x: f64, n: f64) -> f64 {
    let odd = n % 2.0 != 0.0;
    if n == 0.0 || (x < 0.0 && !odd) {
        return f64::NAN;
    }
    let mut root = libm::pow(x.abs(), 1.0 / n);
    if root.is_normal() {
        // What was lost in rounding 1 / n.
        root += root * (libm::log(x.abs()) * libm::fma(-n, 1.0 / n, 1.0) / n);
    }
    if odd { root.copysign(x) } else { root }
}

/// The bound for a type, given that of floats. Halves are promised to be all but correctly rounded.
pub fn bound(ty: Ty, ulps: f64) -> f64 {
    if ty == Ty::Half { ulps.min(0.51) } else { ulps }
}

/// The distance of a result from the true value, in units of the last place of the type. It is infinite for a wrong
/// NaN, and for a zero or an infinity with the wrong sign.
pub fn ulp_error(ty: Ty, found: f64, wanted: f64) -> f64 {
    if found.is_nan()
        || wanted.is_nan()
        || wanted.is_infinite()
        || found.is_sign_negative() != wanted.is_sign_negative()
    {
        return if ty.same(ty.lane(found), ty.lane(wanted)) { 0.0 } else { f64::INFINITY };
    }
    if found.is_infinite() && ty.lane(found) == ty.lane(wanted) {
        return 0.0;
    }
    let beyond = match ty {
        Ty::Half => 2f64.powi(16),
        Ty::Float => 2f64.powi(128),
        _ => f64::MAX,
    };
    let binade = f64::from_bits(wanted.to_bits() & f64::INFINITY.to_bits()).max(ty.least_normal());
    let epsilon = 0.5f64.powi(ty.mantissa_bits() as i32);
    (found.clamp(-beyond, beyond) - wanted).abs() / (binade * epsilon)
}
