//! The formats of pixels, and how a colour is stored in each. The numbers are the specification's, since kernels
//! can ask for them.

use cranecl_compiler::host::DefaultFloatMode;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChannelOrder {
    R = 0x10b0,
    A = 0x10b1,
    Rg = 0x10b2,
    Ra = 0x10b3,
    Rgba = 0x10b5,
    Bgra = 0x10b6,
    Argb = 0x10b7,
    Intensity = 0x10b8,
    Luminance = 0x10b9,
    Depth = 0x10bd,
    Srgba = 0x10c1,
    Sbgra = 0x10c2,
    Abgr = 0x10c3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChannelType {
    Snorm8 = 0x10d0,
    Snorm16 = 0x10d1,
    Unorm8 = 0x10d2,
    Unorm16 = 0x10d3,
    Signed8 = 0x10d7,
    Signed16 = 0x10d8,
    Signed32 = 0x10d9,
    Unsigned8 = 0x10da,
    Unsigned16 = 0x10db,
    Unsigned32 = 0x10dc,
    Half = 0x10dd,
    Float = 0x10de,
}

use {ChannelOrder::*, ChannelType::*};

const ORDERS: [ChannelOrder; 13] = [Rgba, Bgra, Argb, Abgr, R, Rg, A, Ra, Intensity, Luminance, Depth, Srgba, Sbgra];
const TYPES: [ChannelType; 12] =
    [Unorm8, Unorm16, Snorm8, Snorm16, Signed8, Signed16, Signed32, Unsigned8, Unsigned16, Unsigned32, Half, Float];
const ALPHA: usize = 3;

impl ChannelOrder {
    /// For each stored channel, its place among red, green, blue and alpha.
    fn components(self) -> &'static [usize] {
        match self {
            R | Intensity | Luminance | Depth => &[0],
            A => &[ALPHA],
            Rg => &[0, 1],
            Ra => &[0, ALPHA],
            Rgba | Srgba => &[0, 1, 2, ALPHA],
            Bgra | Sbgra => &[2, 1, 0, ALPHA],
            Argb => &[ALPHA, 0, 1, 2],
            Abgr => &[ALPHA, 2, 1, 0],
        }
    }

    pub fn is_srgb(self) -> bool {
        matches!(self, Srgba | Sbgra)
    }

    pub fn channels(self) -> usize {
        self.components().len()
    }
}

impl ChannelType {
    fn bytes(self) -> usize {
        match self {
            Snorm8 | Unorm8 | Signed8 | Unsigned8 => 1,
            Snorm16 | Unorm16 | Signed16 | Unsigned16 | Half => 2,
            Signed32 | Unsigned32 | Float => 4,
        }
    }

    /// Takes the bits of a `float`, `int` or `uint`, whichever suits this type, and gives the stored ones.
    fn store(self, bits: u32) -> u32 {
        let value = f32::from_bits(bits);
        // Casts saturate, and make NaN zero.
        match self {
            Snorm8 => (value * 127.0).round_ties_even() as i8 as u32,
            Snorm16 => (value * 32767.0).round_ties_even() as i16 as u32,
            Unorm8 => ((value * 255.0).round_ties_even() as u8).into(),
            Unorm16 => ((value * 65535.0).round_ties_even() as u16).into(),
            Signed8 => (bits as i32).clamp(i8::MIN.into(), i8::MAX.into()) as u32,
            Signed16 => (bits as i32).clamp(i16::MIN.into(), i16::MAX.into()) as u32,
            Unsigned8 => bits.min(u8::MAX.into()),
            Unsigned16 => bits.min(u16::MAX.into()),
            Half => half::f16::from_f32(value).to_bits().into(),
            Signed32 | Unsigned32 | Float => bits,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageFormat {
    pub order: ChannelOrder,
    pub channel_type: ChannelType,
}

impl ImageFormat {
    /// Those that kernels can read and write.
    pub fn all() -> impl Iterator<Item = Self> {
        let pairs = ORDERS.into_iter().flat_map(|order| TYPES.map(|channel_type| Self { order, channel_type }));
        pairs.filter(|&Self { order, channel_type }| match order {
            R | A | Rg | Ra | Rgba => true,
            Bgra | Argb | Abgr => channel_type.bytes() == 1,
            Intensity | Luminance => matches!(channel_type, Unorm8 | Unorm16 | Snorm8 | Snorm16 | Half | Float),
            Depth => matches!(channel_type, Unorm16 | Float),
            Srgba | Sbgra => channel_type == Unorm8,
        })
    }

    pub fn pixel_bytes(self) -> usize {
        self.order.channels() * self.channel_type.bytes()
    }

    /// The bytes of a pixel whose red, green, blue and alpha have these bits.
    pub fn encode(self, colour: [u32; 4]) -> Vec<u8> {
        let _mode = DefaultFloatMode::enter();
        let channel = |&component: &usize| {
            let bits = std::hint::black_box(colour[component]);
            let is_curved = self.order.is_srgb() && component != ALPHA;
            let bits = if is_curved { to_srgb(f32::from_bits(bits)).to_bits() } else { bits };
            self.channel_type.store(bits).to_le_bytes().into_iter().take(self.channel_type.bytes())
        };
        self.order.components().iter().flat_map(channel).collect()
    }
}

fn to_srgb(linear: f32) -> f32 {
    if linear < 0.003_130_8 { 12.92 * linear } else { (1.055 * libm::pow(linear.into(), 1.0 / 2.4) - 0.055) as f32 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_are_ordered_rounded_and_saturated() {
        let floats = [0.5, -2.0, f32::NAN, 1.5].map(f32::to_bits);
        let integers = [300, -300, 7, -1].map(|value: i32| value as u32);
        let cases: [(_, _, _, &[u8]); 7] = [
            (Rgba, Unorm8, floats, &[128, 0, 0, 255]),
            (Argb, Snorm8, floats, &[127, 64, 128, 0]),
            (Sbgra, Unorm8, floats, &[0, 0, 188, 255]),
            (Ra, Half, floats, &[0, 0x38, 0, 0x3e]),
            (Depth, Unorm16, floats, &[0, 0x80]),
            (Bgra, Signed8, integers, &[7, 128, 127, 255]),
            (Rg, Unsigned16, integers, &[44, 1, 255, 255]),
        ];
        for (order, channel_type, colour, bytes) in cases {
            assert_eq!(ImageFormat { order, channel_type }.encode(colour), bytes, "{order:?} {channel_type:?}");
        }
    }
}
