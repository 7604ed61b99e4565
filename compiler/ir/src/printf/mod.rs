//! The arguments of [`crate::Op::Printf`] and the text that they make.
//!
//! Packed arguments are a 64-bit length, which counts itself, and then the arguments. Each is a 64-bit [`Tag`] and
//! its lanes, padded to a multiple of 8 bytes. All is little-endian. As arguments carry their types, a format that
//! doesn't fit them never reads anything else.

mod conversion;
mod float;

use crate::{Scalar, eval};
use conversion::Conversion;

/// The size of the length and of a tag, and the alignment of packed arguments.
pub const WORD_BYTES: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Signed,
    Unsigned,
    Float,
    Pointer,
    /// A pointer to characters.
    String,
}

/// The type of an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tag {
    pub kind: Kind,
    pub lane_bytes: u8,
    pub lanes: u8,
}

impl Tag {
    pub fn bits(self) -> u64 {
        self.kind as u64 | u64::from(self.lane_bytes) << 8 | u64::from(self.lanes) << 16
    }

    /// The bytes that the argument takes, with its tag and padding.
    pub fn packed_bytes(self) -> u32 {
        WORD_BYTES + (u32::from(self.lane_bytes) * u32::from(self.lanes)).next_multiple_of(WORD_BYTES)
    }

    fn read(bytes: &[u8]) -> Option<Self> {
        let &[kind, lane_bytes, lanes] = bytes.first_chunk()?;
        let kind = *[Kind::Signed, Kind::Unsigned, Kind::Float, Kind::Pointer, Kind::String].get(usize::from(kind))?;
        let sizes: &[u8] = if kind == Kind::Float { &[2, 4, 8] } else { &[1, 2, 4, 8] };
        (sizes.contains(&lane_bytes) && lanes > 0).then_some(Self { kind, lane_bytes, lanes })
    }
}

/// The length of the packed arguments that start with these bytes.
pub fn packed_len(start: [u8; 8]) -> usize {
    u64::from_le_bytes(start) as usize
}

/// One lane of an argument.
#[derive(Clone, Copy)]
struct Lane {
    tag: Tag,
    bits: u64,
}

impl Lane {
    fn integer(self) -> u64 {
        match self.tag.kind {
            Kind::Signed => eval::signed(Scalar::integer(u32::from(self.tag.lane_bytes) * 8), self.bits) as u64,
            Kind::Float => self.float() as i64 as u64,
            Kind::Unsigned | Kind::Pointer | Kind::String => self.bits,
        }
    }

    fn float(self) -> f64 {
        match self.tag.kind {
            Kind::Float => eval::float(Scalar::float(u32::from(self.tag.lane_bytes) * 8), self.bits),
            Kind::Signed => self.integer() as i64 as f64,
            Kind::Unsigned | Kind::Pointer | Kind::String => self.bits as f64,
        }
    }
}

struct Arguments<'a>(&'a [u8]);

impl<'a> Arguments<'a> {
    fn next(&mut self) -> Option<impl ExactSizeIterator<Item = Lane> + use<'a>> {
        let tag = Tag::read(self.0)?;
        let (argument, rest) = self.0.split_at_checked(tag.packed_bytes() as usize)?;
        self.0 = rest;
        let lanes = argument[WORD_BYTES as usize..].chunks(tag.lane_bytes.into()).take(tag.lanes.into());
        Some(lanes.map(move |bytes| Lane {
            tag,
            bits: bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)),
        }))
    }
}

/// Appends the text of one call to `out`. `string_at` gives the C string at an address, without its terminator.
/// If the format is invalid or lacks an argument, the text stops there and the result is false.
pub fn format(format: &[u8], packed: &[u8], string_at: &mut dyn FnMut(u64) -> Vec<u8>, out: &mut Vec<u8>) -> bool {
    let mut arguments = Arguments(packed.get(WORD_BYTES as usize..).unwrap_or_default());
    let mut rest = format;
    while let Some(percent) = rest.iter().position(|&byte| byte == b'%') {
        out.extend_from_slice(&rest[..percent]);
        rest = &rest[percent + 1..];
        if convert(&mut rest, &mut arguments, string_at, out).is_none() {
            return false;
        }
    }
    out.extend_from_slice(rest);
    true
}

/// An argument that a format asks for. That for a `*` has the specifier `d`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wanted {
    pub specifier: u8,
    pub lanes: usize,
}

/// Absent if the format is invalid.
pub fn wanted_arguments(mut format: &[u8]) -> Option<Vec<Wanted>> {
    let mut wanted = Vec::new();
    while let Some(percent) = format.iter().position(|&byte| byte == b'%') {
        format = &format[percent + 1..];
        let Conversion { specifier, lanes, .. } = Conversion::parse(&mut format, &mut || {
            wanted.push(Wanted { specifier: b'd', lanes: 1 });
            Some(0)
        })?;
        match specifier {
            b'%' => {}
            _ if b"diouxXcpsaAeEfFgG".contains(&specifier) => wanted.push(Wanted { specifier, lanes }),
            _ => return None,
        }
    }
    Some(wanted)
}

fn convert(
    format: &mut &[u8],
    arguments: &mut Arguments,
    string_at: &mut dyn FnMut(u64) -> Vec<u8>,
    out: &mut Vec<u8>,
) -> Option<()> {
    let conversion = Conversion::parse(format, &mut || Some(arguments.next()?.next()?.integer() as i32))?;
    if conversion.specifier == b'%' {
        out.push(b'%');
        return Some(());
    }
    let lanes = arguments.next().filter(|lanes| lanes.len() == conversion.lanes)?;
    for (index, lane) in lanes.enumerate() {
        if index > 0 {
            out.push(b',');
        }
        match conversion.specifier {
            b'd' | b'i' | b'o' | b'u' | b'x' | b'X' => conversion.write_integer(lane.integer(), out),
            b'c' => conversion.write_text(&[lane.integer() as u8], out),
            b'p' => conversion.write_text(format!("{:#x}", lane.bits).as_bytes(), out),
            b's' if lane.bits == 0 => conversion.write_text(b"(null)", out),
            b's' if lane.tag.kind == Kind::String => {
                let mut text = string_at(lane.bits);
                text.truncate(conversion.precision.unwrap_or(usize::MAX));
                conversion.write_text(&text, out);
            }
            b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G' => float::write(&conversion, lane.float(), out),
            _ => return None,
        }
    }
    Some(())
}

#[cfg(test)]
mod tests;
