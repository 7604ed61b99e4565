//! What the host hands to a running kernel.

/// The index space of a launch. Unused dimensions have sizes of 1 and an offset of 0. Where a local size does not
/// divide its global size, the last groups are smaller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NdRange {
    pub dimensions: u32,
    pub offset: [u64; 3],
    pub global: [u64; 3],
    pub local: [u64; 3],
}

impl NdRange {
    #[inline]
    pub fn group_counts(&self) -> [u64; 3] {
        std::array::from_fn(|dimension| self.global[dimension].div_ceil(self.local[dimension]))
    }

    /// The local size of this group.
    #[inline]
    pub fn group_size(&self, group: [u64; 3]) -> [u64; 3] {
        [0, 1, 2].map(|each| self.local[each].min(self.global[each] - group[each] * self.local[each]))
    }

    /// Whether all groups have the enqueued size.
    #[inline]
    pub fn is_uniform(&self) -> bool {
        (0..3).all(|dimension| self.global[dimension].is_multiple_of(self.local[dimension]))
    }
}

/// An image as the built-in library sees it. Sizes that an image lacks are 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct ImageDescriptor {
    /// `cl_channel_order << 16 | cl_channel_type`. Four bits that no order uses count the levels after the first, so
    /// code is specialised on those too.
    pub format: u32,
    pub width: u32,
    pub height: u32,
    /// The depth of a 3D image, or the length of an array.
    pub layers: u32,
    pub row_pitch: u64,
    /// The bytes from one layer to the next.
    pub layer_pitch: u64,
    /// The address of the first pixel.
    pub pixels: u64,
}

impl ImageDescriptor {
    pub const LEVELS_SHIFT: u32 = 24;
    pub const LEVELS_MASK: u32 = 15;

    /// Its sizes and pitches are the first level's. Where there are more, each has no gaps and follows the one before.
    pub fn levels(&self) -> u32 {
        (self.format >> Self::LEVELS_SHIFT & Self::LEVELS_MASK) + 1
    }
}

/// A `sampler_t`: the values of the `CLK_*` constants, or-ed together. The API can also say how it chooses levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SamplerBits(pub u32);

impl SamplerBits {
    pub const NORMALIZED_COORDS: u32 = 1;
    pub const ADDRESS_NONE: u32 = 0;
    pub const ADDRESS_CLAMP_TO_EDGE: u32 = 2;
    pub const ADDRESS_CLAMP: u32 = 4;
    pub const ADDRESS_REPEAT: u32 = 6;
    pub const ADDRESS_MIRRORED_REPEAT: u32 = 8;
    pub const FILTER_NEAREST: u32 = 0x10;
    pub const FILTER_LINEAR: u32 = 0x20;
    pub const MIP_FILTER_LINEAR: u32 = 0x40;

    /// Limits the level of detail. Each limit takes 12 bits, in 256ths of a level, that are zero if it limits nothing.
    pub fn with_levels_between(self, least: f32, most: f32) -> Self {
        let [least, most] = [least, most].map(|level| ((level * 256.0).round() as u32).min(0xfff));
        Self(self.0 | least << 8 | (0xfff - most) << 20)
    }
}
