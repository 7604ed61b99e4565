//! What `table` says of each instruction: how it is encoded, and what its operands are.

use bitflags::bitflags;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scheme {
    /// Its size is that of its integers.
    Legacy,
    /// On integers or masks, and never EVEX.
    Vex,
    /// Its size is that of its vectors. It is EVEX with AVX-512, and otherwise VEX.
    Simd,
}

/// The mandatory prefix, numbered as in VEX.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prefix {
    Np,
    P66,
    F3,
    F2,
}

/// The opcode's escape bytes, numbered as in VEX.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Map {
    Plain,
    X0F,
    X38,
    X3A,
}

/// When the W bit is set.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wide {
    W0,
    W1,
    InEvex,
    ForEightBytes,
}

/// Where an operand is encoded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Reg,
    /// VEX's `vvvv`.
    Extra,
    /// A register or memory.
    Rm,
    /// The top of the immediate byte.
    Top,
    /// The bottom of the opcode.
    Opcode,
}

/// What an instruction writes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Nothing,
    /// Its first operand, which it doesn't read.
    Integer,
    Vector,
    /// A vector register, or with AVX-512 a mask register.
    Mask,
    /// This operand, which it also reads.
    Updates(usize),
}

/// The operand that is smaller than the instruction's size.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Narrow {
    None,
    RmBytes(u8),
    /// By this factor.
    RmShare(u8),
    RegHalf,
}

bitflags! {
    #[derive(Clone, Copy)]
    pub struct Traits: u16 {
        const BYTE_IMMEDIATE = 1;
        /// As large as the size, but at most 4 bytes.
        const IMMEDIATE = 1 << 1;
        /// With bit 1 of the opcode set, it takes a signed byte instead.
        const SHORT_IMMEDIATE = 1 << 2;
        const LONG_IMMEDIATE = 1 << 3;
        /// Its test is added to the opcode and the name.
        const READS_FLAGS = 1 << 4;
        const NO_MEMORY = 1 << 5;
        const LOCKED = 1 << 6;
        /// With bit 0 of the opcode clear, it works on bytes.
        const HAS_BYTE_FORM = 1 << 7;
    }
}

#[derive(Clone, Copy)]
pub struct Form {
    pub name: &'static str,
    pub evex_name: &'static str,
    pub scheme: Scheme,
    pub prefix: Prefix,
    pub map: Map,
    pub opcode: u8,
    /// What stands in the `Reg` field in place of an operand.
    pub digit: Option<u8>,
    pub wide: Wide,
    /// In Intel's order.
    pub fields: &'static [Field],
    pub outcome: Outcome,
    pub narrow: Narrow,
    pub traits: Traits,
}

impl Form {
    /// `first = first OP second`.
    pub const fn legacy(name: &'static str, map: Map, opcode: u8) -> Self {
        Self {
            name,
            evex_name: name,
            scheme: Scheme::Legacy,
            prefix: Prefix::Np,
            map,
            opcode,
            digit: None,
            wide: Wide::ForEightBytes,
            fields: &[Field::Reg, Field::Rm],
            outcome: Outcome::Updates(0),
            narrow: Narrow::None,
            traits: Traits::empty(),
        }
    }

    /// `first = second OP third`.
    pub const fn simd(name: &'static str, prefix: Prefix, map: Map, opcode: u8, wide: Wide) -> Self {
        let fields = &[Field::Reg, Field::Extra, Field::Rm];
        Self { scheme: Scheme::Simd, prefix, wide, fields, outcome: Outcome::Vector, ..Self::legacy(name, map, opcode) }
    }

    pub const fn vex(self) -> Self {
        Self { scheme: Scheme::Vex, ..self }
    }

    pub const fn in_evex(self, evex_name: &'static str) -> Self {
        Self { evex_name, ..self }
    }

    pub const fn prefixed(self, prefix: Prefix) -> Self {
        Self { prefix, ..self }
    }

    pub const fn never_wide(self) -> Self {
        Self { wide: Wide::W0, ..self }
    }

    pub const fn digit(self, digit: u8) -> Self {
        let fields: &[Field] =
            if matches!(self.scheme, Scheme::Legacy) { &[Field::Rm] } else { &[Field::Extra, Field::Rm] };
        Self { digit: Some(digit), fields, ..self }
    }

    pub const fn fields(self, fields: &'static [Field]) -> Self {
        Self { fields, ..self }
    }

    pub const fn unary(self) -> Self {
        self.fields(&[Field::Reg, Field::Rm])
    }

    /// Its first operand is the one that may be memory.
    pub const fn reversed(self) -> Self {
        self.fields(&[Field::Rm, Field::Reg])
    }

    pub const fn gives(self, outcome: Outcome) -> Self {
        Self { outcome, ..self }
    }

    pub const fn narrow(self, narrow: Narrow) -> Self {
        Self { narrow, ..self }
    }

    pub const fn rm_bytes(self, bytes: u8) -> Self {
        self.narrow(Narrow::RmBytes(bytes))
    }

    pub const fn with(self, traits: Traits) -> Self {
        Self { traits: self.traits.union(traits), ..self }
    }

    pub const fn immediate(self) -> Self {
        self.with(Traits::BYTE_IMMEDIATE)
    }

    /// The bytes of an operand, in an instruction of this size.
    pub fn bytes_of(&self, field: Field, size: u8) -> u8 {
        match (field, self.narrow) {
            (Field::Rm, Narrow::RmBytes(bytes)) => bytes,
            (Field::Rm, Narrow::RmShare(factor)) => size / factor,
            (Field::Reg, Narrow::RegHalf) => size / 2,
            _ => size,
        }
    }
}

/// A condition on the flags, by its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Test(pub u8);

impl Test {
    pub const BELOW: Self = Self(2);
    pub const ABOVE_OR_EQUAL: Self = Self(3);
    pub const EQUAL: Self = Self(4);
    pub const NOT_EQUAL: Self = Self(5);
    pub const BELOW_OR_EQUAL: Self = Self(6);
    pub const ABOVE: Self = Self(7);
    pub const LESS: Self = Self(12);
    pub const GREATER_OR_EQUAL: Self = Self(13);
    pub const LESS_OR_EQUAL: Self = Self(14);
    pub const GREATER: Self = Self(15);

    pub fn opposite(self) -> Self {
        Self(self.0 ^ 1)
    }

    pub fn name(self) -> &'static str {
        ["o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"][usize::from(self.0)]
    }
}
