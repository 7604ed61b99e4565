//! The formats and sizes of image arguments. An image's name starts with the type that its pixels are used as.

use crate::types::{CHAR, FLOAT, HALF, INT, Type, UCHAR, UINT};
use cranecl_compiler::ir::{ImageAccess, ImageDescriptor, ImageKind, NdRange, SamplerBits};
use fastrand::Rng;
use opencl_sys::*;

/// With their numbers of channels.
const ORDERS: [(cl_channel_order, usize); 4] = [(CL_R, 1), (CL_RG, 2), (CL_RGBA, 4), (CL_RGBA, 4)];

/// With the type that they are used as, and the one that they are stored as.
const CHANNEL_TYPES: [(cl_channel_type, Type, Type); 8] = [
    (CL_UNORM_INT8, FLOAT, UCHAR),
    (CL_SNORM_INT8, FLOAT, CHAR),
    (CL_HALF_FLOAT, FLOAT, HALF),
    (CL_FLOAT, FLOAT, FLOAT),
    (CL_SIGNED_INT8, INT, CHAR),
    (CL_SIGNED_INT32, INT, INT),
    (CL_UNSIGNED_INT8, UINT, UCHAR),
    (CL_UNSIGNED_INT32, UINT, UINT),
];

/// An image with no pixels yet, and the type of its channels. One that is written has a pixel for each work-item.
pub fn choose(
    random: &mut Rng,
    name: &str,
    kind: ImageKind,
    access: ImageAccess,
    range: &NdRange,
) -> (ImageDescriptor, Type) {
    let suitable = Vec::from_iter(CHANNEL_TYPES.into_iter().filter(|(_, used, _)| name.starts_with(&used.to_string())));
    let (channel_type, _, channel) = random.choice(suitable).expect("the name starts with a type");
    let (order, channels) = ORDERS[random.usize(..ORDERS.len())];
    let width = random.u32(1..40);
    let [height, layers] = match kind {
        _ if access != ImageAccess::ReadOnly => [(range.global.iter().product::<u64>() as u32).div_ceil(width), 1],
        ImageKind::Image1d => [1, 1],
        ImageKind::Image2d => [random.u32(1..9), 1],
        _ => [random.u32(1..9), random.u32(1..4)],
    };
    let row_pitch = u64::from(width + random.u32(..2)) * (channels * channel.bytes()) as u64;
    let (format, layer_pitch) = (order << 16 | channel_type, row_pitch * u64::from(height));
    (ImageDescriptor { format, width, height, layers, row_pitch, layer_pitch, pixels: 0 }, channel)
}

/// One that takes any coordinates, as floats, in an image of floats.
pub fn sampler(choice: u8) -> SamplerBits {
    let addressing = [
        SamplerBits::ADDRESS_CLAMP,
        SamplerBits::ADDRESS_CLAMP_TO_EDGE,
        SamplerBits::ADDRESS_REPEAT | SamplerBits::NORMALIZED_COORDS,
        SamplerBits::ADDRESS_MIRRORED_REPEAT | SamplerBits::NORMALIZED_COORDS,
    ];
    let filters = [SamplerBits::FILTER_NEAREST, SamplerBits::FILTER_LINEAR];
    SamplerBits(addressing[usize::from(choice) % 4] | filters[usize::from(choice) / 4 % 2])
}
