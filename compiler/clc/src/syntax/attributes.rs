//! The names of attributes.

use cranecl_ir::AddressSpace;

/// The attributes that have an effect.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AttributeKind {
    Aligned,
    Packed,
    RequiredGroupSize,
    RequiredSubGroupSize,
    GroupSizeHint,
    VectorTypeHint,
    Overloadable,
    Lanewise,
    AlwaysInline,
    NoInline,
    VectorLanes,
    VectorBytes,
    Mode,
    Cleanup,
    Space(AddressSpace),
}

impl AttributeKind {
    pub fn named(name: &[u8]) -> Option<Self> {
        Some(match name.strip_prefix(b"__").and_then(|name| name.strip_suffix(b"__")).unwrap_or(name) {
            b"aligned" => Self::Aligned,
            b"packed" => Self::Packed,
            b"reqd_work_group_size" => Self::RequiredGroupSize,
            b"intel_reqd_sub_group_size" => Self::RequiredSubGroupSize,
            b"work_group_size_hint" => Self::GroupSizeHint,
            b"vec_type_hint" => Self::VectorTypeHint,
            b"overloadable" => Self::Overloadable,
            b"lanewise" => Self::Lanewise,
            b"always_inline" => Self::AlwaysInline,
            b"noinline" => Self::NoInline,
            b"ext_vector_type" => Self::VectorLanes,
            b"vector_size" => Self::VectorBytes,
            b"cleanup" => Self::Cleanup,
            b"mode" => Self::Mode,
            b"opencl_global" => Self::Space(AddressSpace::Global),
            b"opencl_local" => Self::Space(AddressSpace::Local),
            b"opencl_constant" => Self::Space(AddressSpace::Constant),
            b"opencl_private" => Self::Space(AddressSpace::Private),
            b"opencl_generic" => Self::Space(AddressSpace::Generic),
            _ => return None,
        })
    }
}
