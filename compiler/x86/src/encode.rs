//! One instruction's bytes, after Intel's manual, volume 2, chapter 2.

use crate::code::{Address, Base, Masking, Place, Plain};
use crate::convention::RSP;
use crate::form::{Field, Map, Scheme, Traits, Wide};
use regalloc2::PReg;

const PREFIX_BYTES: [&[u8]; 4] = [&[], &[0x66], &[0xf3], &[0xf2]];
const ESCAPE_BYTES: [&[u8]; 4] = [&[], &[0x0f], &[0x0f, 0x38], &[0x0f, 0x3a]];
/// In the `rm` field these mean that an index byte follows, and with no displacement that the address is relative.
const HAS_INDEX_BYTE: u8 = 4;
const RELATIVE: u8 = 5;

/// The register numbers that prefixes have bits of.
#[derive(Default)]
struct Numbers {
    reg: u8,
    extra: u8,
    base: u8,
    index: u8,
    is_direct: bool,
}

fn number(register: PReg) -> u8 {
    register.hw_enc() as u8
}

fn bit(number: u8, position: u8) -> u8 {
    number >> position & 1
}

impl Plain<PReg> {
    pub fn is_wide(&self, is_evex: bool) -> bool {
        match self.form.wide {
            Wide::W0 => false,
            Wide::W1 => true,
            Wide::InEvex => is_evex,
            Wide::ForEightBytes => self.size == 8,
        }
    }

    fn place(&self, field: Field) -> Option<Place<PReg>> {
        self.form.fields.iter().position(|&each| each == field).map(|index| self.places[index])
    }

    fn register(&self, field: Field) -> Option<u8> {
        if let Place::Register(register) = self.place(field)? { Some(number(register)) } else { None }
    }

    pub fn immediate_bytes(&self) -> usize {
        match self.form.traits {
            traits if traits.contains(Traits::LONG_IMMEDIATE) => 8,
            traits if traits.contains(Traits::SHORT_IMMEDIATE) && i8::try_from(self.immediate).is_ok() => 1,
            traits if traits.contains(Traits::IMMEDIATE) => self.size.min(4).into(),
            traits => traits.contains(Traits::BYTE_IMMEDIATE).into(),
        }
    }

    /// If it reads a constant, gives the position of a displacement to which the distance to the constants, from the
    /// instruction's end, must be added.
    pub fn encode(&self, out: &mut Vec<u8>, has_avx512: bool) -> Option<usize> {
        let (form, rm) = (self.form, self.place(Field::Rm));
        let mut numbers = Numbers {
            reg: form.digit.or(self.register(Field::Reg)).unwrap_or(0),
            extra: self.register(Field::Extra).unwrap_or(0),
            base: self.register(Field::Rm).or(self.register(Field::Opcode)).unwrap_or(0),
            is_direct: matches!(rm, Some(Place::Register(_))),
            index: 0,
        };
        if let Some(Place::Memory(address)) = rm {
            numbers.index = address.index.map_or(0, |(index, _)| number(index));
            numbers.base = if let Base::Register(base) = address.base { number(base) } else { 0 };
        }
        let is_evex = form.scheme == Scheme::Simd && has_avx512;
        match form.scheme {
            Scheme::Legacy => self.legacy_prefixes(out, &numbers),
            _ if is_evex => self.evex_prefix(out, &numbers),
            _ => self.vex_prefix(out, &numbers),
        }

        let is_short = form.traits.contains(Traits::SHORT_IMMEDIATE) && self.immediate_bytes() == 1;
        let is_for_bytes = form.traits.contains(Traits::HAS_BYTE_FORM) && self.size == 1;
        let added = self.test.map(|test| test.0).or(self.register(Field::Opcode).map(|number| number & 7));
        out.push(form.opcode + added.unwrap_or(0) + 2 * u8::from(is_short) - u8::from(is_for_bytes));

        let reg = (numbers.reg & 7) << 3;
        let mut constant = None;
        match rm {
            Some(Place::Memory(address)) => {
                let unit = match (is_evex, self.broadcasts) {
                    (false, _) => 1,
                    (true, false) => form.bytes_of(Field::Rm, self.size),
                    (true, true) => 4 << u8::from(self.is_wide(true)),
                };
                constant = encode_address(out, reg, address, unit.into());
            }
            None if form.digit.is_none() => {}
            _ => out.push(0xc0 | reg | numbers.base & 7),
        }
        out.extend(self.register(Field::Top).map(|number| number << 4));
        out.extend(&self.immediate.to_le_bytes()[..self.immediate_bytes()]);
        constant
    }

    fn legacy_prefixes(&self, out: &mut Vec<u8>, Numbers { reg, base, index, .. }: &Numbers) {
        out.extend(self.form.traits.contains(Traits::LOCKED).then_some(0xf0));
        out.extend((self.size == 2).then_some(0x66));
        out.extend(PREFIX_BYTES[self.form.prefix as usize]);
        let rex = u8::from(self.is_wide(false)) << 3 | bit(*reg, 3) << 2 | bit(*index, 3) << 1 | bit(*base, 3);
        // Without this prefix, registers 4 to 7 would be the second bytes of the first four.
        let has_bytes = self.form.bytes_of(Field::Rm, self.size) == 1;
        out.extend((rex != 0 || has_bytes).then_some(0x40 | rex));
        out.extend(ESCAPE_BYTES[self.form.map as usize]);
    }

    fn vex_prefix(&self, out: &mut Vec<u8>, Numbers { reg, extra, base, index, .. }: &Numbers) {
        let high_bits = bit(*reg, 3) << 2 | bit(*index, 3) << 1 | bit(*base, 3);
        let last = (!extra & 15) << 3 | u8::from(self.size == 32) << 2 | self.form.prefix as u8;
        if high_bits & 3 == 0 && self.form.map == Map::X0F && !self.is_wide(false) {
            out.extend([0xc5, (!high_bits & 4) << 5 | last]);
        } else {
            out.extend([0xc4, !high_bits << 5 | self.form.map as u8, u8::from(self.is_wide(false)) << 7 | last]);
        }
    }

    fn evex_prefix(&self, out: &mut Vec<u8>, &Numbers { reg, extra, base, index, is_direct }: &Numbers) {
        let x = if is_direct { bit(base, 4) } else { bit(index, 3) };
        let high_bits = bit(reg, 3) << 3 | x << 2 | bit(base, 3) << 1 | bit(reg, 4);
        let (mask, zeroes) = self.mask.map_or((0, false), |(mask, how)| (number(mask), how == Masking::Zeroes));
        out.extend([
            0x62,
            !high_bits << 4 | self.form.map as u8,
            u8::from(self.is_wide(true)) << 7 | (!extra & 15) << 3 | 4 | self.form.prefix as u8,
            u8::from(zeroes) << 7
                | (self.size / 32) << 5
                | u8::from(self.broadcasts) << 4
                | (bit(extra, 4) ^ 1) << 3
                | mask,
        ]);
    }
}

/// A displacement of one byte counts in units.
fn encode_address(
    out: &mut Vec<u8>,
    reg: u8,
    Address { base, index, displacement }: Address<PReg>,
    unit: i32,
) -> Option<usize> {
    let base = match base {
        Base::Register(base) => number(base) & 7,
        Base::Frame => number(RSP),
        Base::Constants => {
            out.push(reg | RELATIVE);
            out.extend(displacement.to_le_bytes());
            return Some(out.len() - 4);
        }
    };
    let short = i8::try_from(displacement / unit).ok().filter(|_| displacement % unit == 0);
    let (mode, bytes, displacement) = match short {
        Some(0) if base != RELATIVE => (0, 0, 0),
        Some(short) => (0x40, 1, short.into()),
        None => (0x80, 4, displacement),
    };
    if index.is_some() || base == HAS_INDEX_BYTE {
        let (index, scale) = index.unwrap_or((RSP, 1));
        out.extend([mode | reg | HAS_INDEX_BYTE, (scale.ilog2() as u8) << 6 | (number(index) & 7) << 3 | base]);
    } else {
        out.push(mode | reg | base);
    }
    out.extend(&displacement.to_le_bytes()[..bytes]);
    None
}
