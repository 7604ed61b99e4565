//! What the host may ask about a kernel, and how its arguments are passed.

use crate::{AddressSpace, Global, GlobalId, Initialiser, Linkage, Module};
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
    /// Present if kernels enqueue it, and the host does not know it.
    pub block: Option<BlockInfo>,
}

/// The first operand of an [`crate::Op::Host`] that serves device-side enqueue, and not the checks.
pub const ENQUEUE_CALL: u64 = u64::MAX;

/// A block as a kernel. Its first parameters are what it captures, and the rest are pointers to local memory.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BlockInfo {
    /// Code names the block by this constant's address.
    pub tag: GlobalId,
    /// Where each capture is, in the bytes that the enqueuing kernel hands over.
    pub offsets: Vec<u32>,
}

impl Module {
    /// For [`BlockInfo::tag`].
    pub fn add_tag(&mut self, name: &str) -> GlobalId {
        self.globals.push(Global {
            name: name.into(),
            linkage: Linkage::Internal,
            space: AddressSpace::Constant,
            bytes: 1,
            align: 1,
            initialiser: Some(Initialiser::default()),
        })
    }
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
    /// What the host gives for it, if not what its kind says.
    pub handle: Option<HandleKind>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum HandleKind {
    /// The function gets a global pointer to the pipe's memory.
    Pipe(ImageAccess),
    /// The function gets an `I64`.
    Queue,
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
