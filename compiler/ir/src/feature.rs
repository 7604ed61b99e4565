//! The optional parts of the language: extensions, and OpenCL C 3.0's features. Each name is also a macro.

macro_rules! features {
    ($($variant:ident $name:literal)*) => {
        /// One that cranecl knows by name, whether or not a device has it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Feature {
            $($variant,)*
        }

        impl Feature {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

features! {
    ByteAddressableStore "cl_khr_byte_addressable_store"
    Fp64 "cl_khr_fp64"
    GlobalInt32BaseAtomics "cl_khr_global_int32_base_atomics"
    GlobalInt32ExtendedAtomics "cl_khr_global_int32_extended_atomics"
    LocalInt32BaseAtomics "cl_khr_local_int32_base_atomics"
    LocalInt32ExtendedAtomics "cl_khr_local_int32_extended_atomics"
    Int64BaseAtomics "cl_khr_int64_base_atomics"
    Int64ExtendedAtomics "cl_khr_int64_extended_atomics"
    Image3dWrites "cl_khr_3d_image_writes"
    DepthImages "cl_khr_depth_images"
    Image2dFromBuffer "cl_khr_image2d_from_buffer"
    AmdMediaOps "cl_amd_media_ops"
    AmdMediaOps2 "cl_amd_media_ops2"
    AmdPopcnt "cl_amd_popcnt"
    AmdPrintf "cl_amd_printf"
    AmdVec3 "cl_amd_vec3"
    AmdFp64 "cl_amd_fp64"
    Fp16 "cl_khr_fp16"
    KhrSubGroups "cl_khr_subgroups"
    SubGroupExtendedTypes "cl_khr_subgroup_extended_types"
    SubGroupShuffle "cl_khr_subgroup_shuffle"
    SubGroupShuffleRelative "cl_khr_subgroup_shuffle_relative"
    SubGroupRotate "cl_khr_subgroup_rotate"
    SubGroupBallot "cl_khr_subgroup_ballot"
    SubGroupNonUniformVote "cl_khr_subgroup_non_uniform_vote"
    SubGroupNonUniformArithmetic "cl_khr_subgroup_non_uniform_arithmetic"
    SubGroupClusteredReduce "cl_khr_subgroup_clustered_reduce"
    IntelSubGroups "cl_intel_subgroups"
    IntelSubGroupsChar "cl_intel_subgroups_char"
    IntelSubGroupsShort "cl_intel_subgroups_short"
    IntelSubGroupsLong "cl_intel_subgroups_long"
    RequiredSubGroupSize "cl_intel_required_subgroup_size"
    WorkGroupUniformArithmetic "cl_khr_work_group_uniform_arithmetic"
    FloatAtomics "cl_ext_float_atomics"
    IntegerDotProduct "cl_khr_integer_dot_product"
    ExtendedBitOps "cl_khr_extended_bit_ops"
    ExpectAssume "cl_khr_expect_assume"
    KernelClock "cl_khr_kernel_clock"
    ExtendedAsyncCopies "cl_khr_extended_async_copies"
    AsyncCopyFence "cl_khr_async_work_group_copy_fence"
    MipmapImage "cl_khr_mipmap_image"
    MipmapImageWrites "cl_khr_mipmap_image_writes"
    SrgbImageWrites "cl_khr_srgb_image_writes"
    GlMsaaSharing "cl_khr_gl_msaa_sharing"
    DoubleType "__opencl_c_fp64"
    Int64 "__opencl_c_int64"
    AtomicOrderAcqRel "__opencl_c_atomic_order_acq_rel"
    AtomicOrderSeqCst "__opencl_c_atomic_order_seq_cst"
    AtomicScopeDevice "__opencl_c_atomic_scope_device"
    Images "__opencl_c_images"
    WritableImage3d "__opencl_c_3d_image_writes"
    ReadWriteImages "__opencl_c_read_write_images"
    AtomicScopeAllDevices "__opencl_c_atomic_scope_all_devices"
    GenericAddressSpace "__opencl_c_generic_address_space"
    ProgramScopeVariables "__opencl_c_program_scope_global_variables"
    SubGroups "__opencl_c_subgroups"
    WorkGroupCollectives "__opencl_c_work_group_collective_functions"
    Pipes "__opencl_c_pipes"
    DeviceEnqueue "__opencl_c_device_enqueue"
    DotProduct4x8 "__opencl_c_integer_dot_product_input_4x8bit"
    DotProduct4x8Packed "__opencl_c_integer_dot_product_input_4x8bit_packed"
    ClockScopeDevice "__opencl_c_kernel_clock_scope_device"
    ClockScopeWorkGroup "__opencl_c_kernel_clock_scope_work_group"
    ClockScopeSubGroup "__opencl_c_kernel_clock_scope_sub_group"
    Fp16GlobalAtomicLoadStore "__opencl_c_ext_fp16_global_atomic_load_store"
    Fp16GlobalAtomicAdd "__opencl_c_ext_fp16_global_atomic_add"
    Fp16GlobalAtomicMinMax "__opencl_c_ext_fp16_global_atomic_min_max"
    Fp16LocalAtomicLoadStore "__opencl_c_ext_fp16_local_atomic_load_store"
    Fp16LocalAtomicAdd "__opencl_c_ext_fp16_local_atomic_add"
    Fp16LocalAtomicMinMax "__opencl_c_ext_fp16_local_atomic_min_max"
    Fp32GlobalAtomicAdd "__opencl_c_ext_fp32_global_atomic_add"
    Fp32GlobalAtomicMinMax "__opencl_c_ext_fp32_global_atomic_min_max"
    Fp32LocalAtomicAdd "__opencl_c_ext_fp32_local_atomic_add"
    Fp32LocalAtomicMinMax "__opencl_c_ext_fp32_local_atomic_min_max"
    Fp64GlobalAtomicAdd "__opencl_c_ext_fp64_global_atomic_add"
    Fp64GlobalAtomicMinMax "__opencl_c_ext_fp64_global_atomic_min_max"
    Fp64LocalAtomicAdd "__opencl_c_ext_fp64_local_atomic_add"
    Fp64LocalAtomicMinMax "__opencl_c_ext_fp64_local_atomic_min_max"
}

impl Feature {
    pub fn is_extension(self) -> bool {
        self.name().starts_with("cl_")
    }
}
