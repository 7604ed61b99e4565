//! The conversions `a`, `e`, `f` and `g`, exactly rounded and free of any locale.

use super::Conversion;

/// No `f64` has a digit other than zero this far after the point, or after its first digit.
const EXACT_DIGITS: usize = 1100;

/// A number without its sign.
struct Digits {
    significand: String,
    exponent: String,
}

pub(super) fn write(conversion: &Conversion, value: f64, out: &mut Vec<u8>) {
    let mut prefix = conversion.sign(value.is_sign_negative() && !value.is_nan()).to_owned();
    let mut body = if value.is_finite() {
        let precision = conversion.precision.unwrap_or(6);
        let Digits { mut significand, exponent } = match conversion.specifier.to_ascii_lowercase() {
            b'f' => fixed(value.abs(), precision),
            b'e' => scientific(value.abs(), precision).0,
            b'g' => general(value.abs(), precision.max(1), conversion.alternative),
            _ => {
                prefix += "0x";
                hexadecimal(value.abs(), conversion.precision)
            }
        };
        if conversion.alternative && !significand.contains('.') {
            significand.push('.');
        }
        significand + &exponent
    } else {
        String::from(if value.is_nan() { "nan" } else { "inf" })
    };
    if conversion.specifier.is_ascii_uppercase() {
        prefix.make_ascii_uppercase();
        body.make_ascii_uppercase();
    }
    conversion.write_padded(&prefix, body.as_bytes(), value.is_finite(), out);
}

fn fixed(value: f64, precision: usize) -> Digits {
    let exact = precision.min(EXACT_DIGITS);
    Digits { significand: format!("{value:.exact$}") + &"0".repeat(precision - exact), exponent: String::new() }
}

fn scientific(value: f64, precision: usize) -> (Digits, i32) {
    let exact = precision.min(EXACT_DIGITS);
    let text = format!("{value:.exact$e}");
    let (significand, exponent) = text.split_once('e').expect("the format has an exponent");
    let exponent: i32 = exponent.parse().expect("an exponent is a number");
    let significand = significand.to_owned() + &"0".repeat(precision - exact);
    (Digits { significand, exponent: format!("e{exponent:+03}") }, exponent)
}

fn general(value: f64, significant: usize, keep_zeros: bool) -> Digits {
    let (mut digits, exponent) = scientific(value, significant - 1);
    if (-4..significant as i32).contains(&exponent) {
        digits = fixed(value, (significant as i32 - 1 - exponent) as usize);
    }
    if !keep_zeros && digits.significand.contains('.') {
        let kept = digits.significand.trim_end_matches('0').trim_end_matches('.').len();
        digits.significand.truncate(kept);
    }
    digits
}

fn hexadecimal(value: f64, precision: Option<usize>) -> Digits {
    const FRACTION_DIGITS: usize = 13;
    let (biased, fraction) = (value.to_bits() >> 52, value.to_bits() & ((1 << 52) - 1));
    let exponent = if value == 0.0 { 0 } else { biased.max(1) as i32 - 1023 };
    let significand = u64::from(biased != 0) << 52 | fraction;
    let precision = precision.unwrap_or(FRACTION_DIGITS - fraction.trailing_zeros().min(52) as usize / 4);
    let kept = precision.min(FRACTION_DIGITS);
    let dropped = 4 * (FRACTION_DIGITS - kept);
    let to_nearest_even = if dropped == 0 { 0 } else { (1 << (dropped - 1)) - 1 + (significand >> dropped & 1) };
    let mut text = format!("{:01$x}", (significand + to_nearest_even) >> dropped, kept + 1);
    if precision > 0 {
        text.insert(1, '.');
    }
    Digits { significand: text + &"0".repeat(precision - kept), exponent: format!("p{exponent:+}") }
}
