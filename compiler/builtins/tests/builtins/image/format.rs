//! The formats and kinds of images.

use crate::half_reference::{from_half, to_half};
use crate::lanes::Ty::{self, *};

/// A channel order: its code, and the colours that each channel in memory stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Order(pub u32, pub &'static [&'static str]);

pub const R: Order = Order(0x10B0, &["r"]);
pub const RGBA: Order = Order(0x10B5, &["r", "g", "b", "a"]);
pub const DEPTH: Order = Order(0x10BD, &["r"]);
pub const SRGB: [Order; 2] = [Order(0x10C1, &["r", "g", "b", "a"]), Order(0x10C2, &["b", "g", "r", "a"])];
pub const ORDERS: [Order; 10] = [
    R,
    RGBA,
    Order(0x10B1, &["a"]),
    Order(0x10B2, &["r", "g"]),
    Order(0x10B3, &["r", "a"]),
    Order(0x10B6, &["b", "g", "r", "a"]),
    Order(0x10B7, &["a", "r", "g", "b"]),
    Order(0x10B8, &["rgba"]),
    Order(0x10B9, &["rgb"]),
    Order(0x10C3, &["a", "b", "g", "r"]),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meaning {
    Normalised,
    Whole,
    Half,
    Real,
}

/// A channel type: its code, how it is stored, and what that means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Channel(pub u32, pub Ty, pub Meaning);

pub const UNORM_INT8: Channel = Channel(0x10D2, Uchar, Meaning::Normalised);
pub const UNORM_INT16: Channel = Channel(0x10D3, Ushort, Meaning::Normalised);
pub const SIGNED_INT16: Channel = Channel(0x10D8, Short, Meaning::Whole);
pub const UNSIGNED_INT8: Channel = Channel(0x10DA, Uchar, Meaning::Whole);
pub const CHANNELS: [Channel; 12] = [
    Channel(0x10D0, Char, Meaning::Normalised),
    Channel(0x10D1, Short, Meaning::Normalised),
    UNORM_INT8,
    UNORM_INT16,
    Channel(0x10D7, Char, Meaning::Whole),
    SIGNED_INT16,
    Channel(0x10D9, Int, Meaning::Whole),
    UNSIGNED_INT8,
    Channel(0x10DB, Ushort, Meaning::Whole),
    Channel(0x10DC, Uint, Meaning::Whole),
    Channel(0x10DD, Ushort, Meaning::Half),
    Channel(0x10DE, Float, Meaning::Real),
];

impl Channel {
    /// The type of a colour's lanes, and the suffix of the functions for it.
    pub fn colour(self) -> (Ty, &'static str) {
        match self {
            Channel(_, stored, Meaning::Whole) if stored.is_signed() => (Int, "i"),
            Channel(_, _, Meaning::Whole) => (Uint, "ui"),
            _ => (Float, "f"),
        }
    }

    pub fn greatest(self) -> f64 {
        self.1.saturate(i128::MAX) as f64
    }

    pub fn decode(self, lane: u64) -> f64 {
        match self.2 {
            Meaning::Normalised => (self.1.number(lane) / self.greatest()).max(-1.0),
            Meaning::Half => from_half(lane),
            Meaning::Whole | Meaning::Real => self.1.number(lane),
        }
    }

    pub fn encode(self, lane: u64) -> u64 {
        let value = self.colour().0.number(lane);
        match self.2 {
            Meaning::Normalised => self.1.saturate(((value * self.greatest()) as f32).round_ties_even() as i128),
            Meaning::Whole => self.1.saturate(value as i128),
            Meaning::Half => to_half(value, "_rte"),
            Meaning::Real => lane,
        }
    }
}

/// A kind of image: its type, how many axes are addressed, and whether a layer follows them.
#[derive(Clone, Copy, Debug)]
pub struct Kind(pub &'static str, pub usize, pub bool);

pub const PLANE: Kind = Kind("image2d_t", 2, false);
pub const BUFFER: Kind = Kind("image1d_buffer_t", 1, false);
pub const KINDS: [Kind; 7] = [
    Kind("image1d_t", 1, false),
    Kind("image1d_array_t", 1, true),
    PLANE,
    Kind("image2d_array_t", 2, true),
    Kind("image3d_t", 3, false),
    Kind("image2d_depth_t", 2, false),
    Kind("image2d_array_depth_t", 2, true),
];

impl Kind {
    pub fn is_depth(self) -> bool {
        self.0.contains("depth")
    }

    /// The swizzle that makes its coordinate from a column, a row and a layer.
    pub fn coordinate(self) -> &'static str {
        match (self.1, self.2) {
            (1, false) => "x",
            (1, true) => "xz",
            (2, false) => "xy",
            _ => "xyzw",
        }
    }
}
