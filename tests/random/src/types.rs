//! OpenCL C's scalar and vector types.

use std::fmt::{self, Display, Formatter};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Signed,
    Unsigned,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Type {
    pub lanes: usize,
    pub class: Class,
    pub lane_bytes: usize,
}

pub const CHAR: Type = Type::scalar(Class::Signed, 1);
pub const UCHAR: Type = Type::scalar(Class::Unsigned, 1);
pub const INT: Type = Type::scalar(Class::Signed, 4);
pub const UINT: Type = Type::scalar(Class::Unsigned, 4);
pub const LONG: Type = Type::scalar(Class::Signed, 8);
pub const ULONG: Type = Type::scalar(Class::Unsigned, 8);
pub const HALF: Type = Type::scalar(Class::Float, 2);
pub const FLOAT: Type = Type::scalar(Class::Float, 4);

pub const SCALARS: [(Type, &str); 11] = [
    (CHAR, "char"),
    (UCHAR, "uchar"),
    (Type::scalar(Class::Signed, 2), "short"),
    (Type::scalar(Class::Unsigned, 2), "ushort"),
    (INT, "int"),
    (UINT, "uint"),
    (LONG, "long"),
    (ULONG, "ulong"),
    (HALF, "half"),
    (FLOAT, "float"),
    (Type::scalar(Class::Float, 8), "double"),
];

impl Type {
    const fn scalar(class: Class, lane_bytes: usize) -> Self {
        Self { lanes: 1, class, lane_bytes }
    }

    /// Scalars first, and each vector after its halves.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> {
        [1, 2, 3, 4, 8, 16].into_iter().flat_map(|lanes| SCALARS.map(|(scalar, _)| scalar.with_lanes(lanes)))
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|ty| ty.to_string() == name)
    }

    pub fn with_lanes(self, lanes: usize) -> Self {
        Self { lanes, ..self }
    }

    pub fn with_class(self, class: Class) -> Self {
        Self { class, ..self }
    }

    pub fn lane(self) -> Self {
        self.with_lanes(1)
    }

    pub fn is_float(self) -> bool {
        self.class == Class::Float
    }

    pub fn is_vector(self) -> bool {
        self.lanes > 1
    }

    pub fn bytes(self) -> usize {
        self.lane_bytes * self.lanes.next_power_of_two()
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let (_, name) = SCALARS.iter().find(|(scalar, _)| *scalar == self.lane()).ok_or(fmt::Error)?;
        if self.is_vector() { write!(f, "{name}{}", self.lanes) } else { f.write_str(name) }
    }
}
