//! The encoding: a header, and instructions whose operands are read in turn. The `spirv` crate names the numbers.

use crate::error::{Error, Result};
use crate::support::VERSIONS;
use std::fmt::{self, Display, Formatter};

pub use spirv::Op as Opcode;

const HEADER_WORDS: usize = 5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Id(pub u32);

impl Display for Id {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "%{}", self.0)
    }
}

/// Whether these bytes are whole words that start as a module does, in either byte order.
pub fn has_header(bytes: &[u8]) -> bool {
    let magic = [spirv::MAGIC_NUMBER.to_le_bytes(), spirv::MAGIC_NUMBER.to_be_bytes()];
    matches!(bytes.as_chunks(), (words, []) if words.len() >= HEADER_WORDS && magic.contains(&words[0]))
}

pub fn decode(bytes: &[u8]) -> Result<Vec<u32>> {
    ensure!(has_header(bytes), "this is no SPIR-V module");
    let mut words = Vec::from_iter(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes));
    if words[0] != spirv::MAGIC_NUMBER {
        words.iter_mut().for_each(|word| *word = word.swap_bytes());
    }
    let [_, major, minor, _] = words[1].to_be_bytes();
    ensure!(VERSIONS.contains(&(major, minor)), "SPIR-V {major}.{minor} is not supported");
    Ok(words)
}

/// A position among a module's instructions.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    words: &'a [u32],
    at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(words: &'a [u32]) -> Self {
        Self { words, at: HEADER_WORDS }
    }

    pub fn is_at_end(&self) -> bool {
        self.at == self.words.len()
    }

    pub fn read(&mut self) -> Result<Instruction<'a>> {
        let at = self.at;
        let Some(&first) = self.words.get(at) else { bail!("the module ends inside a function") };
        let (length, number) = (first as usize >> 16, first & 0xffff);
        let Some(op) = Opcode::from_u32(number) else { bail!("word {at}: no instruction has the opcode {number}") };
        let Some(operands) = self.words.get(at + 1..at + length) else {
            bail!("Op{op:?} at word {at}: its length of {length} words does not fit the module")
        };
        self.at += length;
        Ok(Instruction { op, at, operands })
    }
}

/// Each method that gives an operand moves on to the next.
#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    pub op: Opcode,
    at: usize,
    operands: &'a [u32],
}

impl<'a> Instruction<'a> {
    pub fn blame(&self, error: Error) -> Error {
        error.within(format_args!("Op{:?} at word {}", self.op, self.at))
    }

    pub fn has_more(&self) -> bool {
        !self.operands.is_empty()
    }

    pub fn optional_word(&mut self) -> Option<u32> {
        self.operands.split_off_first().copied()
    }

    pub fn word(&mut self) -> Result<u32> {
        self.optional_word().ok_or_else(|| error!("it has too few operands"))
    }

    pub fn id(&mut self) -> Result<Id> {
        self.word().map(Id)
    }

    /// A number of a type with this many bits.
    pub fn literal(&mut self, bits: u8) -> Result<u64> {
        let (low, high) = (self.word()?, if bits > 32 { self.word()? } else { 0 });
        Ok((u64::from(high) << 32 | u64::from(low)) & u64::MAX >> (64 - bits))
    }

    pub fn enumerant<T>(&mut self, named: fn(u32) -> Option<T>) -> Result<T> {
        let number = self.word()?;
        let kind = || std::any::type_name::<T>().rsplit("::").next().unwrap_or_default();
        named(number).ok_or_else(|| error!("no {} has the number {number}", kind()))
    }

    pub fn string(&mut self) -> Result<String> {
        let bytes =
            Vec::from_iter(self.operands.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0));
        ensure!(self.operands.split_off(..bytes.len() / 4 + 1).is_some(), "a string has no end");
        Ok(String::from_utf8_lossy(&bytes).into())
    }

    pub fn rest(&mut self) -> &'a [u32] {
        std::mem::take(&mut self.operands)
    }
}
