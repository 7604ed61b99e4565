//! What a module may declare. The device queries and the reader use the same tables.

use cranecl_ir::{DeviceDescription, Feature};
use spirv::Capability::{self, *};
use std::ffi::CStr;

/// Major and minor.
pub const VERSIONS: [(u8, u8); 7] = [(1, 0), (1, 1), (1, 2), (1, 3), (1, 4), (1, 5), (1, 6)];

pub const INSTRUCTION_SETS: [&CStr; 3] = [c"OpenCL.std", c"OpenCL.DebugInfo.100", c"NonSemantic.Shader.DebugInfo.100"];

/// With the feature that it stands for, if any.
type Row = (Option<Feature>, &'static [Capability], &'static [&'static CStr]);

const SUPPORTED: &[Row] = &[
    (
        None,
        &[Addresses, Kernel, Linkage, Int8, Int16, Int64, Vector16, Float16Buffer, UniformDecoration],
        &[c"SPV_KHR_linkonce_odr", c"SPV_KHR_no_integer_wrap_decoration", c"SPV_KHR_non_semantic_info"],
    ),
    (Some(Feature::Fp16), &[Float16], &[]),
    (Some(Feature::Fp64), &[Float64], &[]),
    (Some(Feature::Int64BaseAtomics), &[Int64Atomics], &[]),
    (Some(Feature::GenericAddressSpace), &[GenericPointer], &[]),
    (Some(Feature::Pipes), &[Pipes], &[]),
    (Some(Feature::DeviceEnqueue), &[DeviceEnqueue], &[]),
    (Some(Feature::Images), &[ImageBasic, LiteralSampler, Sampled1D, Image1D, SampledBuffer, ImageBuffer], &[]),
    (Some(Feature::ReadWriteImages), &[ImageReadWrite], &[]),
    (Some(Feature::MipmapImageWrites), &[ImageMipmap], &[]),
    (Some(Feature::SubGroups), &[Groups, SubgroupDispatch, GroupNonUniform], &[]),
    (Some(Feature::SubGroupNonUniformVote), &[GroupNonUniformVote], &[]),
    (Some(Feature::SubGroupBallot), &[GroupNonUniformBallot], &[]),
    (Some(Feature::SubGroupNonUniformArithmetic), &[GroupNonUniformArithmetic], &[]),
    (Some(Feature::SubGroupClusteredReduce), &[GroupNonUniformClustered], &[]),
    (Some(Feature::SubGroupShuffle), &[GroupNonUniformShuffle], &[]),
    (Some(Feature::SubGroupShuffleRelative), &[GroupNonUniformShuffleRelative], &[]),
    (Some(Feature::SubGroupRotate), &[GroupNonUniformRotateKHR], &[c"SPV_KHR_subgroup_rotate"]),
    (
        Some(Feature::IntelSubGroups),
        &[SubgroupShuffleINTEL, SubgroupBufferBlockIOINTEL, SubgroupImageBlockIOINTEL],
        &[c"SPV_INTEL_subgroups"],
    ),
    (Some(Feature::ExpectAssume), &[ExpectAssumeKHR], &[c"SPV_KHR_expect_assume"]),
    (Some(Feature::ExtendedBitOps), &[BitInstructions], &[c"SPV_KHR_bit_instructions"]),
    (Some(Feature::KernelClock), &[ShaderClockKHR], &[c"SPV_KHR_shader_clock"]),
    (
        Some(Feature::IntegerDotProduct),
        &[DotProduct, DotProductInput4x8Bit, DotProductInput4x8BitPacked],
        &[c"SPV_KHR_integer_dot_product"],
    ),
    (
        Some(Feature::FloatAtomics),
        &[
            AtomicFloat16AddEXT,
            AtomicFloat32AddEXT,
            AtomicFloat64AddEXT,
            AtomicFloat16MinMaxEXT,
            AtomicFloat32MinMaxEXT,
            AtomicFloat64MinMaxEXT,
        ],
        &[
            c"SPV_EXT_shader_atomic_float_add",
            c"SPV_EXT_shader_atomic_float16_add",
            c"SPV_EXT_shader_atomic_float_min_max",
        ],
    ),
];

/// Accepted but not reported: hints, and extensions of which only a part is supported. Using the rest is an error.
const TOLERATED: Row = (
    None,
    &[
        ArbitraryPrecisionIntegersALTERA,
        ArithmeticFenceEXT,
        CacheControlsINTEL,
        DebugInfoModuleINTEL,
        DenormPreserve,
        FPFastMathModeINTEL,
        FloatControls2,
        KernelAttributesINTEL,
        MemoryAccessAliasingINTEL,
        OptNoneEXT,
        RoundingModeRTE,
        RuntimeAlignedAttributeALTERA,
        SignedZeroInfNanPreserve,
        USMStorageClassesALTERA,
        UnstructuredLoopControlsINTEL,
    ],
    &[
        c"SPV_ALTERA_arbitrary_precision_integers",
        c"SPV_EXT_arithmetic_fence",
        c"SPV_EXT_optnone",
        c"SPV_EXT_relaxed_printf_string_address_space",
        c"SPV_INTEL_arbitrary_precision_integers",
        c"SPV_INTEL_arithmetic_fence",
        c"SPV_INTEL_cache_controls",
        c"SPV_INTEL_debug_module",
        c"SPV_INTEL_fp_fast_math_mode",
        c"SPV_INTEL_kernel_attributes",
        c"SPV_INTEL_memory_access_aliasing",
        c"SPV_INTEL_optnone",
        c"SPV_INTEL_runtime_aligned",
        c"SPV_INTEL_unstructured_loop_controls",
        c"SPV_INTEL_usm_storage_classes",
        c"SPV_KHR_float_controls",
        c"SPV_KHR_float_controls2",
        c"SPV_KHR_relaxed_extended_instruction",
    ],
);

fn rows(device: &DeviceDescription) -> impl Iterator<Item = &'static Row> {
    SUPPORTED.iter().filter(|(feature, ..)| feature.is_none_or(|feature| device.supports(feature)))
}

/// By their numbers.
pub fn capabilities(device: &DeviceDescription) -> Vec<u32> {
    rows(device).flat_map(|row| row.1).map(|&capability| capability as u32).collect()
}

pub fn extensions(device: &DeviceDescription) -> Vec<&'static CStr> {
    rows(device).flat_map(|row| row.2).copied().collect()
}

pub(crate) fn accepts_capability(device: &DeviceDescription, capability: Capability) -> bool {
    rows(device).chain([&TOLERATED]).any(|row| row.1.contains(&capability))
}

pub(crate) fn accepts_extension(device: &DeviceDescription, name: &str) -> bool {
    rows(device).chain([&TOLERATED]).flat_map(|row| row.2).any(|known| known.to_bytes() == name.as_bytes())
}
