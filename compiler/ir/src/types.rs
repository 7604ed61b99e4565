//! The types of values. Aggregates are not values: they live in memory.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum AddressSpace {
    Private,
    Global,
    Constant,
    Local,
    /// Private, global or local. A pointer has the same address here as in its own space.
    Generic,
}

/// The type of one lane. Signedness belongs to operations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Scalar {
    /// The type of an instruction that gives no value.
    Void,
    /// One bit. It is never loaded or stored.
    Bool,
    I8,
    I16,
    I32,
    I64,
    F16,
    F32,
    F64,
    /// A 64-bit host address, in every address space.
    Pointer(AddressSpace),
}

impl Scalar {
    pub const fn bits(self) -> u32 {
        match self {
            Self::Void => 0,
            Self::Bool => 1,
            Self::I8 => 8,
            Self::I16 | Self::F16 => 16,
            Self::I32 | Self::F32 => 32,
            Self::I64 | Self::F64 | Self::Pointer(_) => 64,
        }
    }

    pub const fn bytes(self) -> u32 {
        self.bits() / 8
    }

    /// The value with every bit set.
    pub const fn ones(self) -> u64 {
        if self.bits() == 64 { u64::MAX } else { (1 << self.bits()) - 1 }
    }

    pub const fn is_integer(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    pub const fn is_pointer(self) -> bool {
        matches!(self, Self::Pointer(_))
    }

    /// The integer type of 8, 16, 32 or 64 bits.
    pub const fn integer(bits: u32) -> Self {
        match bits {
            8 => Self::I8,
            16 => Self::I16,
            32 => Self::I32,
            64 => Self::I64,
            _ => panic!("no integer type has this width"),
        }
    }

    /// The float type of 16, 32 or 64 bits.
    pub const fn float(bits: u32) -> Self {
        match bits {
            16 => Self::F16,
            32 => Self::F32,
            64 => Self::F64,
            _ => panic!("no float type has this width"),
        }
    }
}

/// A scalar (one lane) or a vector. Front ends make 2, 3, 4, 8 or 16 lanes; the vectoriser makes up to 64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Type {
    pub scalar: Scalar,
    pub lanes: u8,
}

impl Type {
    pub const VOID: Self = Self::of(Scalar::Void);
    pub const BOOL: Self = Self::of(Scalar::Bool);
    pub const I8: Self = Self::of(Scalar::I8);
    pub const I16: Self = Self::of(Scalar::I16);
    pub const I32: Self = Self::of(Scalar::I32);
    pub const I64: Self = Self::of(Scalar::I64);
    pub const F16: Self = Self::of(Scalar::F16);
    pub const F32: Self = Self::of(Scalar::F32);
    pub const F64: Self = Self::of(Scalar::F64);

    pub const fn of(scalar: Scalar) -> Self {
        Self { scalar, lanes: 1 }
    }

    pub const fn pointer(space: AddressSpace) -> Self {
        Self::of(Scalar::Pointer(space))
    }

    pub const fn with_lanes(self, lanes: u8) -> Self {
        Self { lanes, ..self }
    }

    pub const fn with_scalar(self, scalar: Scalar) -> Self {
        Self { scalar, ..self }
    }

    /// The type of one lane.
    pub const fn lane(self) -> Self {
        self.with_lanes(1)
    }

    pub const fn is_vector(self) -> bool {
        self.lanes > 1
    }

    /// The bytes that a load or store touches. Three lanes have no padding here.
    pub const fn bytes(self) -> u32 {
        self.scalar.bytes() * self.lanes as u32
    }
}
