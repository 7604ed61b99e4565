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

    pub(crate) fn descriptor(&self, address: usize) -> ImageDescriptor {
        let [width, height, layers] = self.size.map(|size| size as u32);
        ImageDescriptor {
            format: (self.format.order as u32) << 16 | self.format.channel_type as u32,
            width,
            height,
            layers,
            row_pitch: self.pitches.row as u64,
            layer_pitch: self.pitches.layer as u64,
            pixels: address as u64,
        }
    }
}
