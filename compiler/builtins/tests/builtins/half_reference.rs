//! What the bits of a half mean, straight from the definition.

/// The size that a half's bits stand for, with infinity as the next power of two.
pub fn half_size(bits: u64) -> f64 {
    let (exponent, mantissa) = ((bits >> 10 & 31) as i32, (bits & 1023) as f64);
    if exponent == 0 { mantissa * 2f64.powi(-24) } else { (1024.0 + mantissa) * 2f64.powi(exponent - 25) }
}

pub fn from_half(bits: u64) -> f64 {
    let size = match bits & 0x7fff {
        0x7c00 => f64::INFINITY,
        0x7c01.. => f64::NAN,
        _ => half_size(bits),
    };
    if bits & 0x8000 == 0 { size } else { -size }
}

pub fn to_half(x: f64, mode: &str) -> u64 {
    let sign = u64::from(x.is_sign_negative()) << 15;
    if !x.is_finite() {
        return sign | if x.is_nan() { 0x7e00 } else { 0x7c00 };
    }
    let fits = |bits: u64| bits < 0x7c00 && half_size(bits) <= x.abs();
    let below = (0..15).rev().fold(0, |bits, bit| if fits(bits | 1 << bit) { bits | 1 << bit } else { bits });
    let (under, over) = (x.abs() - half_size(below), half_size(below + 1) - x.abs());
    let outwards = match mode {
        "_rtz" => false,
        "_rtp" => under > 0.0 && x > 0.0,
        "_rtn" => under > 0.0 && x < 0.0,
        _ => over < under || (over == under && below % 2 == 1),
    };
    sign | (below + u64::from(outwards))
}
