//! An instruction in Intel's syntax, for listings.

use crate::code::{Address, Base, Masking, Place, Plain};
use crate::convention::{INTEGER, MASK, RSP, VECTOR};
use crate::form::{Field, Scheme, Traits};
use regalloc2::PReg;

impl Plain<PReg> {
    pub fn text(&self, has_avx512: bool) -> String {
        let form = self.form;
        let is_evex = has_avx512 && form.scheme == Scheme::Simd;
        let operand = |(&field, &place): (&Field, &Place<PReg>)| match place {
            Place::Register(register) if register.class() == INTEGER && form.scheme != Scheme::Legacy => {
                name(register, if self.is_wide(is_evex) { 8 } else { 4 })
            }
            Place::Register(register) => name(register, form.bytes_of(field, self.size)),
            Place::Memory(address) => {
                format!("[{}]{}", address_text(address), if self.broadcasts { "{bcst}" } else { "" })
            }
        };
        let mut operands: Vec<String> = form.fields.iter().zip(&self.places).map(operand).collect();
        if let Some((mask, how)) = self.mask {
            operands[0] += &format!("{{{}}}{}", name(mask, 8), if how == Masking::Zeroes { "{z}" } else { "" });
        }
        operands.extend((self.immediate_bytes() > 0).then(|| self.immediate.to_string()));
        let lock = if form.traits.contains(Traits::LOCKED) { "lock " } else { "" };
        let (name, test) = (if is_evex { form.evex_name } else { form.name }, self.test.map_or("", |test| test.name()));
        format!("{lock}{name}{test} {}", operands.join(", ")).trim_end().into()
    }
}

fn name(register: PReg, bytes: u8) -> String {
    const WORDS: [&str; 8] = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"];
    let (number, by_size) = (register.hw_enc(), bytes.ilog2() as usize);
    match (register.class(), WORDS.get(number)) {
        (MASK, _) => format!("k{number}"),
        (VECTOR, _) => format!("{}mm{number}", ["x", "y", "z"][usize::from(bytes / 32)]),
        (_, Some(word)) if bytes == 1 => format!("{}l", word.trim_end_matches('x')),
        (_, Some(word)) => format!("{}{word}", ["", "", "e", "r"][by_size]),
        (_, None) => format!("r{number}{}", ["l", "w", "d", ""][by_size]),
    }
}

fn address_text(Address { base, index, displacement }: Address<PReg>) -> String {
    let base = match base {
        Base::Register(base) => name(base, 8),
        Base::Frame => name(RSP, 8),
        Base::Constants => "constants".into(),
    };
    let index = index.map_or_else(String::new, |(index, scale)| format!("+{}*{scale}", name(index, 8)));
    if displacement == 0 { format!("{base}{index}") } else { format!("{base}{index}{displacement:+}") }
}
