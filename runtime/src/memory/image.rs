//! The shapes of images. Pixels are stored row by row, as the host gives them.

use crate::{Extent, ImageFormat, ImageLimits, Pitches};
use cranecl_compiler::ir::{ImageDescriptor, ImageKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageType {
    Line,
    LineOfBuffer,
    LineArray,
    Plane,
    PlaneArray,
    Volume,
}

impl ImageType {
    pub fn has_height(self) -> bool {
        matches!(self, Self::Plane | Self::PlaneArray | Self::Volume)
    }

    pub fn is_array(self) -> bool {
        matches!(self, Self::LineArray | Self::PlaneArray)
    }

    pub fn has_layers(self) -> bool {
        self.is_array() || self == Self::Volume
    }

    /// The greatest width, height and number of layers that any device allows.
    pub fn limits(self) -> [usize; 3] {
        ImageLimits::GREATEST.of(self)
    }

    /// Whether an image of this type can be given for such a parameter.
    pub fn suits(self, parameter: ImageKind) -> bool {
        self == match parameter {
            ImageKind::Image1d => Self::Line,
            ImageKind::Image1dBuffer => Self::LineOfBuffer,
            ImageKind::Image1dArray => Self::LineArray,
            ImageKind::Image2d | ImageKind::Image2dDepth => Self::Plane,
            ImageKind::Image2dArray | ImageKind::Image2dArrayDepth => Self::PlaneArray,
            ImageKind::Image3d => Self::Volume,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image {
    pub image_type: ImageType,
    pub format: ImageFormat,
    /// Width, height, and depth or array length, within [`ImageType::limits`]. Those that it lacks are 1.
    pub size: [usize; 3],
    pub pitches: Pitches,
}

impl Image {
    /// Of all the pixels.
    pub fn extent(format: ImageFormat, [width, rows, layers]: [usize; 3]) -> Extent {
        Extent { bytes: width * format.pixel_bytes(), rows, layers }
    }

    pub fn bytes(&self) -> Option<usize> {
        self.pitches.layer.checked_mul(self.size[2])
    }

    /// The sizes and pitches along the three coordinates that commands use. For them, the second coordinate of a 1D
    /// array is its layer.
    pub(super) fn grid(&self) -> ([usize; 3], Pitches) {
        match (self.image_type, self.size) {
            (ImageType::LineArray, [width, _, layers]) => {
                let row = self.pitches.layer;
                ([width, layers, 1], Pitches { row, layer: row * layers })
            }
            _ => (self.size, self.pitches),
        }
    }

    /// The next level of a mipmap. Only a 3D image loses layers.
    fn halved(&self) -> Option<Self> {
        let [width, height, depth] = self.size.map(|size| (size / 2).max(1));
        let size = [width, height, if self.image_type == ImageType::Volume { depth } else { self.size[2] }];
        Some(Self { size, pitches: Self::extent(self.format, size).packed()?, ..*self })
    }
}

/// An image with its smaller levels, if any. Each follows the one before it in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mipmap {
    first: Image,
    /// As the application gave it: zero stands for one.
    count: u32,
}

impl From<Image> for Mipmap {
    fn from(first: Image) -> Self {
        Self { first, count: 0 }
    }
}

impl Mipmap {
    /// `None` beyond 16 levels, which is one more than the largest image needs to come down to a pixel.
    pub fn new(first: Image, count: u32) -> Option<Self> {
        (count <= ImageDescriptor::LEVELS_MASK + 1).then_some(Self { first, count })
    }

    pub fn first(&self) -> &Image {
        &self.first
    }

    pub fn stated_levels(&self) -> u32 {
        self.count
    }

    pub fn has_several_levels(&self) -> bool {
        self.count > 1
    }

    fn levels(&self) -> impl Iterator<Item = Image> {
        std::iter::successors(Some(self.first), Image::halved).take(self.count.max(1) as usize)
    }

    fn bytes_before(&self, level: usize) -> Option<usize> {
        self.levels().take(level).try_fold(0_usize, |sum, image| sum.checked_add(image.bytes()?))
    }

    pub fn bytes(&self) -> Option<usize> {
        self.bytes_before(usize::MAX)
    }

    /// With the offset of its first pixel.
    pub fn level(&self, number: usize) -> Option<(Image, usize)> {
        self.levels().nth(number).zip(self.bytes_before(number))
    }

    pub(crate) fn descriptor(&self, address: usize) -> ImageDescriptor {
        let Image { format, size, pitches, .. } = self.first;
        let [width, height, layers] = size.map(|size| size as u32);
        let levels = self.count.saturating_sub(1) << ImageDescriptor::LEVELS_SHIFT;
        ImageDescriptor {
            format: levels | (format.order as u32) << 16 | format.channel_type as u32,
            width,
            height,
            layers,
            row_pitch: pitches.row as u64,
            layer_pitch: pitches.layer as u64,
            pixels: address as u64,
        }
    }
}
