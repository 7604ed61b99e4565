//! The one description of what kernels may use. Device queries, predefined macros and build checks all read it.

use crate::{ApiVersion, Feature};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceDescription {
    pub version: ApiVersion,
    pub features: Vec<Feature>,
    /// For a kernel that requires none.
    pub sub_group_size: u8,
    /// Whether a launch's last groups may be smaller, for a kernel that allows it.
    pub has_non_uniform_groups: bool,
    /// Whether `float` has them. The other types always do.
    pub has_denormals: bool,
    /// Whether a build may ask for correctly rounded division and square roots.
    pub has_exact_division: bool,
    /// Whether what Clang refuses is always an error.
    pub is_pedantic: bool,
    /// Work-items in a group.
    pub max_group_size: u64,
    /// Work-items along each dimension of a group.
    pub max_item_sizes: [u64; 3],
    /// Absent if only the front ends limit them.
    pub objects: Option<ObjectLimits>,
    pub local_memory_bytes: u64,
    /// For each work-item.
    pub private_memory_bytes: u64,
    /// Of all of a kernel's arguments together.
    pub parameter_bytes: u64,
    pub printf_buffer_bytes: u64,
}

/// The size of one object at program scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ObjectLimits {
    pub constant_bytes: u64,
    pub variable_bytes: u64,
}

impl DeviceDescription {
    /// The host's CPU as a device. It is the same on every host.
    pub fn cpu() -> Self {
        Self {
            version: ApiVersion::default(),
            features: vec![
                Feature::ByteAddressableStore,
                Feature::Fp64,
                Feature::GlobalInt32BaseAtomics,
                Feature::GlobalInt32ExtendedAtomics,
                Feature::LocalInt32BaseAtomics,
                Feature::LocalInt32ExtendedAtomics,
                Feature::Int64BaseAtomics,
                Feature::Int64ExtendedAtomics,
                Feature::Image3dWrites,
                Feature::DepthImages,
                Feature::Image2dFromBuffer,
                Feature::MipmapImage,
                Feature::MipmapImageWrites,
                Feature::SrgbImageWrites,
                Feature::AmdMediaOps,
                Feature::AmdMediaOps2,
                Feature::AmdPopcnt,
                Feature::AmdPrintf,
                Feature::AmdVec3,
                Feature::AmdFp64,
                Feature::DoubleType,
                Feature::Int64,
                Feature::AtomicOrderAcqRel,
                Feature::AtomicOrderSeqCst,
                Feature::AtomicScopeDevice,
                Feature::Images,
                Feature::WritableImage3d,
                Feature::ReadWriteImages,
                Feature::GenericAddressSpace,
                Feature::ProgramScopeVariables,
                Feature::WorkGroupCollectives,
                Feature::Pipes,
                Feature::DeviceEnqueue,
                Feature::SubGroups,
                Feature::SubGroupExtendedTypes,
                Feature::SubGroupShuffle,
                Feature::SubGroupShuffleRelative,
                Feature::SubGroupRotate,
                Feature::SubGroupBallot,
                Feature::SubGroupNonUniformVote,
                Feature::SubGroupNonUniformArithmetic,
                Feature::SubGroupClusteredReduce,
                Feature::IntelSubGroups,
                Feature::IntelSubGroupsChar,
                Feature::IntelSubGroupsShort,
                Feature::IntelSubGroupsLong,
                Feature::RequiredSubGroupSize,
                Feature::Fp16,
                Feature::AtomicScopeAllDevices,
                Feature::IntegerDotProduct,
                Feature::DotProduct4x8,
                Feature::DotProduct4x8Packed,
                Feature::ExtendedBitOps,
                Feature::ExpectAssume,
                Feature::KernelClock,
                Feature::ClockScopeDevice,
                Feature::ClockScopeWorkGroup,
                Feature::ClockScopeSubGroup,
                Feature::ExtendedAsyncCopies,
                // Not `AsyncCopyFence`: it works, but the CTS lacks its name and fails any device that lists it.
                Feature::FloatAtomics,
                Feature::Fp16GlobalAtomicLoadStore,
                Feature::Fp16GlobalAtomicAdd,
                Feature::Fp16GlobalAtomicMinMax,
                Feature::Fp16LocalAtomicLoadStore,
                Feature::Fp16LocalAtomicAdd,
                Feature::Fp16LocalAtomicMinMax,
                Feature::Fp32GlobalAtomicAdd,
                Feature::Fp32GlobalAtomicMinMax,
                Feature::Fp32LocalAtomicAdd,
                Feature::Fp32LocalAtomicMinMax,
                Feature::Fp64GlobalAtomicAdd,
                Feature::Fp64GlobalAtomicMinMax,
                Feature::Fp64LocalAtomicAdd,
                Feature::Fp64LocalAtomicMinMax,
            ],
            sub_group_size: 16,
            has_non_uniform_groups: true,
            has_denormals: true,
            has_exact_division: true,
            is_pedantic: false,
            max_group_size: 4096,
            max_item_sizes: [4096; 3],
            objects: None,
            local_memory_bytes: 256 << 10,
            private_memory_bytes: 16 << 20,
            parameter_bytes: 4096,
            printf_buffer_bytes: 16 << 20,
        }
    }

    pub fn supports(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    /// Whether the extension or feature of this name is present.
    pub fn has(&self, name: &str) -> bool {
        Feature::named(name).is_some_and(|feature| self.supports(feature))
    }

    pub fn extensions(&self) -> impl Iterator<Item = Feature> + '_ {
        self.features.iter().copied().filter(|feature| feature.is_extension())
    }

    /// OpenCL C 3.0's `__opencl_c_*`.
    pub fn language_features(&self) -> impl Iterator<Item = Feature> + '_ {
        self.features.iter().copied().filter(|feature| !feature.is_extension())
    }
}
