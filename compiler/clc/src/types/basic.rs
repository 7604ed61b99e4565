//! The arithmetic types, and C's rules for mixing and converting them.

use cranecl_ir::{CastOp, Condition, Scalar, eval};

/// In order of rank, with each unsigned type above its signed one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Basic {
    Bool,
    Char,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    Half,
    Float,
    Double,
}

impl Basic {
    pub fn is_float(self) -> bool {
        self >= Self::Half
    }

    pub fn is_integer(self) -> bool {
        !self.is_float()
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::Char | Self::Short | Self::Int | Self::Long)
    }

    pub fn lowered(self) -> Scalar {
        match self {
            Self::Bool => Scalar::Bool,
            Self::Char | Self::UChar => Scalar::I8,
            Self::Short | Self::UShort => Scalar::I16,
            Self::Int | Self::UInt => Scalar::I32,
            Self::Long | Self::ULong => Scalar::I64,
            Self::Half => Scalar::F16,
            Self::Float => Scalar::F32,
            Self::Double => Scalar::F64,
        }
    }

    pub fn bytes(self) -> u32 {
        self.lowered().bytes().max(1)
    }

    pub fn promoted(self) -> Self {
        self.max(Self::Int)
    }

    /// The result of the usual arithmetic conversions.
    pub fn common(self, other: Self) -> Self {
        self.max(other).promoted()
    }

    /// The signed integer type of the same size, which a comparison of vectors gives.
    pub fn mask(self) -> Self {
        match self.bytes() {
            1 => Self::Char,
            2 => Self::Short,
            4 => Self::Int,
            _ => Self::Long,
        }
    }

    /// The one of three things that applies to this type.
    pub fn choose<T>(self, signed: T, unsigned: T, float: T) -> T {
        match self {
            _ if self.is_float() => float,
            _ if self.is_signed() => signed,
            _ => unsigned,
        }
    }

    /// The comparison with zero that makes a `bool`.
    pub fn not_equal(self) -> Condition {
        self.choose(Condition::Ne, Condition::Ne, Condition::FNe)
    }

    /// The cast to a type other than `bool`, if the bits change at all.
    pub fn cast_to(self, to: Self) -> Option<CastOp> {
        Some(match (self.is_float(), to.is_float()) {
            _ if self.lowered() == to.lowered() => return None,
            (true, _) => to.choose(CastOp::FloatToSigned, CastOp::FloatToUnsigned, CastOp::FloatResize),
            (false, true) if self.is_signed() => CastOp::SignedToFloat,
            (false, true) => CastOp::UnsignedToFloat,
            _ if to < self => CastOp::Truncate,
            _ if self.is_signed() => CastOp::SignExtend,
            _ => CastOp::ZeroExtend,
        })
    }

    pub fn convert(self, bits: u64, to: Self) -> u64 {
        if to == Self::Bool {
            return eval::compare(self.not_equal(), self.lowered(), bits, 0).into();
        }
        self.cast_to(to).map_or(bits, |op| eval::cast(op, self.lowered(), to.lowered(), bits))
    }

    /// The value of an integer with these bits.
    pub fn integer(self, bits: u64) -> i128 {
        if self.is_signed() { eval::signed(self.lowered(), bits).into() } else { bits.into() }
    }

    pub fn can_hold(self, value: i128) -> bool {
        self.integer(value as u64 & self.lowered().ones()) == value
    }
}
