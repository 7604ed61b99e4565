//! The values of numbers, characters and strings. Errors are messages for the log.

use crate::types::Basic;
use std::cmp::Ordering;

pub enum Number {
    Integer(Basic, u64),
    /// A floating type, and its bits.
    Float(Basic, u64),
}

/// `unsuffixed` is the type of a floating constant without a suffix.
pub fn number(text: &[u8], unsuffixed: Basic) -> Result<Number, String> {
    let (radix, body) = match text {
        [b'0', b'x' | b'X', body @ ..] => (16, body),
        [b'0', b'b' | b'B', body @ ..] => (2, body),
        _ => (10, text),
    };
    let (digits, rest) = split_digits(body, radix);
    match (radix, rest) {
        (10, [b'.' | b'e' | b'E', ..]) | (16, [b'.' | b'p' | b'P', ..]) => float(body, radix, unsuffixed),
        _ if digits.is_empty() => Err("this number has no digits".into()),
        _ => integer(digits, if radix == 10 && digits[0] == b'0' { 8 } else { radix }, rest),
    }
}

fn split_digits(text: &[u8], radix: u32) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|&&byte| char::from(byte).is_digit(radix)).count())
}

fn integer(digits: &[u8], radix: u32, suffix: &[u8]) -> Result<Number, String> {
    let mut value = 0u64;
    for digit in digits.iter().map(|&byte| char::from(byte)) {
        let digit = digit.to_digit(radix).ok_or_else(|| format!("invalid digit '{digit}' in octal constant"))?;
        let next = value.checked_mul(radix.into()).and_then(|value| value.checked_add(digit.into()));
        value = next.ok_or("integer constant is too large for any integer type")?;
    }
    let (unsigned, length) = match suffix {
        [b'u' | b'U', length @ ..] | [length @ .., b'u' | b'U'] => (true, length),
        _ => (false, suffix),
    };
    let long = match length {
        b"" => false,
        b"l" | b"L" | b"ll" | b"LL" => true,
        _ => return Err(format!("invalid suffix '{}' on integer constant", suffix.escape_ascii())),
    };
    let ty = if !long && !unsigned && value <= i32::MAX as u64 {
        Basic::Int
    } else if !long && (unsigned || radix != 10) && value <= u32::MAX.into() {
        Basic::UInt
    } else if !unsigned && value <= i64::MAX as u64 {
        Basic::Long
    } else {
        Basic::ULong
    };
    Ok(Number::Integer(ty, value))
}

fn float(text: &[u8], radix: u32, unsuffixed: Basic) -> Result<Number, String> {
    let (whole, rest) = split_digits(text, radix);
    let (fraction, rest) = rest.strip_prefix(b".").map_or((&[][..], rest), |rest| split_digits(rest, radix));
    let (exponent, suffix) = match (radix, rest) {
        (10, [b'e' | b'E', rest @ ..]) | (16, [b'p' | b'P', rest @ ..]) => exponent(rest)?,
        (16, _) => return Err("hexadecimal floating constant needs an exponent".into()),
        _ => (0, rest),
    };
    let ty = match suffix {
        b"" | b"l" | b"L" => unsuffixed,
        b"f" | b"F" => Basic::Float,
        b"h" | b"H" | b"f16" | b"F16" => Basic::Half,
        _ => return Err(format!("invalid suffix '{}' on floating constant", suffix.escape_ascii())),
    };
    let decimal = || std::str::from_utf8(&text[..text.len() - suffix.len()]).ok();
    let bits = match (radix, ty) {
        _ if whole.is_empty() && fraction.is_empty() => None,
        (16, _) => Some(hexadecimal_float(whole, fraction, exponent, ty)),
        (_, Basic::Half) => {
            decimal().and_then(|text| text.parse().ok()).map(|near| decimal_half(whole, fraction, near))
        }
        (_, Basic::Float) => decimal().and_then(|text| text.parse().ok()).map(|value: f32| value.to_bits().into()),
        _ => decimal().and_then(|text| text.parse().ok()).map(f64::to_bits),
    };
    Ok(Number::Float(ty, bits.ok_or("this number has no digits")?))
}

/// Rounds once: if the nearest `double` is a tie between two halves, the digits that it lost decide.
fn decimal_half(whole: &[u8], fraction: &[u8], nearest: f64) -> u64 {
    let significant = |digits: &[u8]| String::from_utf8_lossy(digits).replace('.', "").trim_matches('0').to_owned();
    // No tie has more digits than this.
    let printed = format!("{nearest:.40e}");
    let kept = printed.split('e').next().unwrap_or_default();
    let nudged = match significant(&[whole, fraction].concat()).cmp(&significant(kept.as_bytes())) {
        Ordering::Less if nearest > 0.0 && nearest.to_bits() & 1 == 0 => nearest.next_down(),
        Ordering::Greater if nearest.to_bits() & 1 == 0 => nearest.next_up(),
        _ => nearest,
    };
    Basic::Double.convert(nudged.to_bits(), Basic::Half)
}

fn exponent(text: &[u8]) -> Result<(i64, &[u8]), &'static str> {
    let (digits, rest) = split_digits(text.strip_prefix(b"-").or(text.strip_prefix(b"+")).unwrap_or(text), 10);
    if digits.is_empty() {
        return Err("exponent has no digits");
    }
    let size = digits.iter().fold(0, |size, digit| (size * 10 + i64::from(digit - b'0')).min(1 << 40));
    Ok((if text[0] == b'-' { -size } else { size }, rest))
}

/// Rounds once, to nearest even.
fn hexadecimal_float(whole: &[u8], fraction: &[u8], exponent: i64, ty: Basic) -> u64 {
    let (fraction_bits, bias) = match ty {
        Basic::Half => (10, 15),
        Basic::Float => (23, 127),
        _ => (52, 1023),
    };
    let mut exponent = exponent - 4 * fraction.len() as i64;
    let mut significand = 0u128;
    for digit in whole.iter().chain(fraction).filter_map(|&byte| char::from(byte).to_digit(16)) {
        if significand >> 64 == 0 {
            significand = significand << 4 | u128::from(digit);
        } else {
            significand |= u128::from(digit != 0);
            exponent += 4;
        }
    }
    let Some(top_bit) = significand.checked_ilog2() else { return 0 };
    let leading = (exponent + i64::from(top_bit)).max(1 - bias);
    let infinity = ((2 * bias + 1) as u64) << fraction_bits;
    if leading > bias {
        return infinity;
    }
    let rounded = match (leading - fraction_bits - exponent).min(100) {
        dropped @ ..=0 => significand << -dropped,
        dropped => (significand + (1 << (dropped - 1)) - 1 + (significand >> dropped & 1)) >> dropped,
    };
    // The leading bit, and a carry out of it, add to the exponent.
    (((leading + bias - 1) as u64) << fraction_bits) + rounded as u64
}

/// Whether a string or a character constant starts with `L`.
pub fn is_wide(text: &[u8]) -> bool {
    text.starts_with(b"L")
}

/// The `int` that a character constant stands for.
pub fn character(text: &[u8]) -> Result<i32, String> {
    match units(text, is_wide(text))?[..] {
        [] => Err("empty character constant".into()),
        [wide] if is_wide(text) => Ok(wide as i32),
        _ if is_wide(text) => Err("a wide character constant must be one character".into()),
        [byte] => Ok((byte as i8).into()),
        ref bytes => Ok(bytes.iter().fold(0, |value, &byte| value << 8 | byte as i32)),
    }
}

/// Appends the bytes between the quotes of a string.
pub fn unquote(text: &[u8], out: &mut Vec<u8>) -> Result<(), String> {
    units(text, false).map(|bytes| out.extend(bytes.into_iter().map(|byte| byte as u8)))
}

/// What is between the quotes of a string or character constant, as bytes or as wide characters.
pub fn units(text: &[u8], as_wide: bool) -> Result<Vec<u32>, String> {
    let mut units = Vec::new();
    let append = |units: &mut Vec<u32>, plain: &[u8]| match as_wide {
        true => units.extend(String::from_utf8_lossy(plain).chars().map(u32::from)),
        false => units.extend(plain.iter().copied().map(u32::from)),
    };
    let mut rest = &text[1 + usize::from(is_wide(text))..text.len() - 1];
    while let Some(backslash) = rest.windows(2).position(|pair| pair[0] == b'\\') {
        append(&mut units, &rest[..backslash]);
        let escaped;
        (escaped, rest) = escape(&rest[backslash + 1..]);
        match escaped.ok_or("escape sequence is empty or out of range")? {
            Escaped::Character(character) => append(&mut units, character.encode_utf8(&mut [0; 4]).as_bytes()),
            Escaped::Unit(unit) if as_wide || unit <= u8::MAX.into() => units.push(unit),
            Escaped::Unit(_) => return Err("escape sequence is too large for a byte".into()),
        }
    }
    append(&mut units, rest);
    Ok(units)
}

enum Escaped {
    Unit(u32),
    Character(char),
}

/// Takes what follows a backslash, and also gives what follows the escape.
fn escape<'a>(text: &'a [u8]) -> (Option<Escaped>, &'a [u8]) {
    let code = |text: &'a [u8], radix, most: usize| {
        let (digits, rest) = text.split_at(split_digits(&text[..text.len().min(most)], radix).0.len());
        (std::str::from_utf8(digits).ok().and_then(|digits| u32::from_str_radix(digits, radix).ok()), rest)
    };
    let (value, rest) = match text[0] {
        b'0'..=b'7' => code(text, 8, 3),
        b'x' => code(&text[1..], 16, usize::MAX),
        b'u' | b'U' => {
            let (value, rest) = code(&text[1..], 16, if text[0] == b'u' { 4 } else { 8 });
            return (value.and_then(char::from_u32).map(Escaped::Character), rest);
        }
        letter => {
            let known = b"abefnrtv".iter().position(|&known| known == letter);
            (Some(known.map_or(letter, |index| b"\x07\x08\x1b\x0c\n\r\t\x0b"[index]).into()), &text[1..])
        }
    };
    (value.map(Escaped::Unit), rest)
}
