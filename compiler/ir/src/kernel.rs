//! What the host may ask about a kernel, and how its arguments are passed.

use crate::AddressSpace;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct KernelInfo {
    /// One for each parameter of the function.
    pub params: Vec<KernelParam>,
    pub required_group_size: Option<[u64; 3]>,
    /// One of [`crate::SUB_GROUP_SIZES`].
    pub required_sub_group_size: Option<u8>,
    /// Whether the local size need not divide the global size.
    pub allows_non_uniform_groups: bool,
    /// As `CL_KERNEL_ATTRIBUTES` gives them.
    pub attributes: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KernelParam {
    pub name: String,
    /// As `CL_KERNEL_ARG_TYPE_NAME` gives it.
    pub type_name: String,
    pub kind: ParamKind,
    /// The qualifiers of `CL_KERNEL_ARG_TYPE_QUALIFIER`.
    pub is_const: bool,
    pub is_restrict: bool,
    pub is_volatile: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ParamKind {
    /// A scalar or vector of this `sizeof`.
    Value { bytes: u32 },
    /// A struct or union. The function gets a constant pointer to bytes that all work-items share, and copies them
    /// if it may change them.
    Aggregate { bytes: u32, align: u32 },
    /// A global, constant or local pointer.
    Pointer(AddressSpace),
    /// The function gets a constant pointer to a [`crate::ImageDescriptor`].
    Image(ImageKind, ImageAccess),
    /// The function gets an `I32` of `CLK_*` sampler bits; see [`crate::SamplerBits`].
    Sampler,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ImageKind {
    Image1d,
    Image1dBuffer,
    Image1dArray,
    Image2d,
    Image2dArray,
    Image2dDepth,
    Image2dArrayDepth,
    Image3d,
}

impl ImageKind {
    /// Each with its type's name in OpenCL C.
    pub const NAMED: [(&str, Self); 8] = [
        ("image1d_t", Self::Image1d),
        ("image1d_buffer_t", Self::Image1dBuffer),
        ("image1d_array_t", Self::Image1dArray),
        ("image2d_t", Self::Image2d),
        ("image2d_array_t", Self::Image2dArray),
        ("image2d_depth_t", Self::Image2dDepth),
        ("image2d_array_depth_t", Self::Image2dArrayDepth),
        ("image3d_t", Self::Image3d),
    ];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ImageAccess {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}
