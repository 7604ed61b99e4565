//! The part of `clGetDeviceInfo` that follows from a device's optional features. The queries of an extension that it
//! lacks are unknown to it.

use super::Device;
use crate::boundary::*;
use crate::{command_buffer, device_queue, platform, semaphore};
use cranecl_runtime::compiler::ir::{Feature, SUB_GROUP_SIZES};
use cranecl_runtime::{ApiExtension, DeviceQueue, ImageType, Pipe, Sharing};
use opencl_sys::*;

/// The version of OpenCL C that brought optional features.
const FEATURES_VERSION: cl_version = make_version(3, 0, 0);

// These are missing from `opencl-sys`.
const CL_DEVICE_DOUBLE_FP_CONFIG: cl_device_info = 0x1032;
const CL_DEVICE_HALF_FP_CONFIG: cl_device_info = 0x1033;
const CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT: cl_device_info = 0x4231;
const CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT: cl_device_info = 0x4232;
const CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT: cl_device_info = 0x4233;
const GLOBAL_LOAD_STORE: cl_bitfield = 1 << 0;
const GLOBAL_ADD: cl_bitfield = 1 << 1;
const GLOBAL_MIN_MAX: cl_bitfield = 1 << 2;
const LOCAL_LOAD_STORE: cl_bitfield = 1 << 16;
const LOCAL_ADD: cl_bitfield = 1 << 17;
const LOCAL_MIN_MAX: cl_bitfield = 1 << 18;

const FLOAT_CONFIG: cl_device_fp_config =
    CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;
const ALL_UNIFIED_ACCESS: cl_bitfield = CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL
    | CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL
    | CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL
    | CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL;
/// Vector code is never narrower.
const LEAST_LANES: cl_uint = 4;

/// The bits of a query's answer, each with the feature that sets it.
type Bits = &'static [(Feature, cl_bitfield)];

const ATOMICS: Bits = &[
    (Feature::AtomicOrderAcqRel, CL_DEVICE_ATOMIC_ORDER_ACQ_REL),
    (Feature::AtomicOrderSeqCst, CL_DEVICE_ATOMIC_ORDER_SEQ_CST),
    (Feature::AtomicScopeDevice, CL_DEVICE_ATOMIC_SCOPE_DEVICE),
    (Feature::AtomicScopeAllDevices, CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES),
];
const IMAGE_FENCES: Bits = &[(Feature::ReadWriteImages, CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM)];
const HALF_ATOMICS: Bits = &[
    (Feature::Fp16GlobalAtomicLoadStore, GLOBAL_LOAD_STORE),
    (Feature::Fp16GlobalAtomicAdd, GLOBAL_ADD),
    (Feature::Fp16GlobalAtomicMinMax, GLOBAL_MIN_MAX),
    (Feature::Fp16LocalAtomicLoadStore, LOCAL_LOAD_STORE),
    (Feature::Fp16LocalAtomicAdd, LOCAL_ADD),
    (Feature::Fp16LocalAtomicMinMax, LOCAL_MIN_MAX),
];
const FLOAT_ATOMICS: Bits = &[
    (Feature::Fp32GlobalAtomicAdd, GLOBAL_ADD),
    (Feature::Fp32GlobalAtomicMinMax, GLOBAL_MIN_MAX),
    (Feature::Fp32LocalAtomicAdd, LOCAL_ADD),
    (Feature::Fp32LocalAtomicMinMax, LOCAL_MIN_MAX),
];
const DOUBLE_ATOMICS: Bits = &[
    (Feature::Fp64GlobalAtomicAdd, GLOBAL_ADD),
    (Feature::Fp64GlobalAtomicMinMax, GLOBAL_MIN_MAX),
    (Feature::Fp64LocalAtomicAdd, LOCAL_ADD),
    (Feature::Fp64LocalAtomicMinMax, LOCAL_MIN_MAX),
];
const DOT_PRODUCTS: Bits = &[
    (Feature::DotProduct4x8, CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT),
    (Feature::DotProduct4x8Packed, CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED),
];
const CLOCKS: Bits = &[
    (Feature::ClockScopeDevice, CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR),
    (Feature::ClockScopeWorkGroup, CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR),
    (Feature::ClockScopeSubGroup, CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR),
];

#[expect(non_upper_case_globals, reason = "the names are the specification's")]
pub(super) fn info(device: &Device, query: cl_uint, reply: Reply) -> Result<()> {
    let (profile, description) = (device.profile(), device.core.description());
    let has = |feature| device.supports(feature);
    let bits = |table: Bits| table.iter().filter(|(feature, _)| has(*feature)).fold(0, |all, (_, bit)| all | bit);
    let atomics = || bits(ATOMICS) | CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP;
    let lanes = |bytes: cl_uint| (profile.vector_bytes / bytes).max(LEAST_LANES);
    let image_limit = |image_type, axis: usize| only_if(has(Feature::Images), profile.images.of(image_type)[axis]);
    let (has_uuid, is_unified) =
        (profile.has(ApiExtension::DeviceUuid), profile.has(ApiExtension::UnifiedSharedMemory));
    let enqueues = has(Feature::DeviceEnqueue);
    let unified_access = |needed| only_if(profile.sharing >= needed, ALL_UNIFIED_ACCESS);
    match query {
        CL_DEVICE_EXTENSIONS => reply.names(&extensions(device)),
        CL_DEVICE_EXTENSIONS_WITH_VERSION => reply.names_with_versions(&extensions(device)),
        CL_DEVICE_OPENCL_C_FEATURES => {
            let features = description.language_features().map(|feature| (feature.name(), FEATURES_VERSION));
            reply.names_with_versions(&features.collect::<Vec<_>>())
        }

        // Kernels are vectorised across work-items, so their authors gain nothing from vector types.
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR..=CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT => reply.uint(1),
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF => reply.uint(only_if(has(Feature::Fp16), 1)),
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE => reply.uint(only_if(has(Feature::Fp64), 1)),
        CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR => reply.uint(lanes(1)),
        CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT => reply.uint(lanes(2)),
        CL_DEVICE_NATIVE_VECTOR_WIDTH_INT | CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT => reply.uint(lanes(4)),
        CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG => reply.uint(lanes(8)),
        CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF => reply.uint(only_if(has(Feature::Fp16), lanes(2))),
        CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE => reply.uint(only_if(has(Feature::Fp64), lanes(8))),
        CL_DEVICE_SINGLE_FP_CONFIG => {
            let exact = only_if(description.has_exact_division, CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
            reply.ulong(FLOAT_CONFIG & !only_if(!description.has_denormals, CL_FP_DENORM) | exact)
        }
        CL_DEVICE_HALF_FP_CONFIG => reply.ulong(only_if(has(Feature::Fp16), FLOAT_CONFIG)),
        CL_DEVICE_DOUBLE_FP_CONFIG => reply.ulong(only_if(has(Feature::Fp64), FLOAT_CONFIG)),
        CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES if has(Feature::IntegerDotProduct) => {
            reply.ulong(bits(DOT_PRODUCTS))
        }
        // None of the six forms is faster than the same sum written out.
        CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT
        | CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED
            if has(Feature::IntegerDotProduct) =>
        {
            reply.list(&[CL_FALSE; 6])
        }
        CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR if has(Feature::KernelClock) => reply.ulong(bits(CLOCKS)),

        CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES => reply.ulong(atomics()),
        CL_DEVICE_ATOMIC_FENCE_CAPABILITIES => {
            reply.ulong(atomics() | CL_DEVICE_ATOMIC_ORDER_ACQ_REL | bits(IMAGE_FENCES))
        }
        CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT if has(Feature::FloatAtomics) => reply.ulong(bits(HALF_ATOMICS)),
        CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT if has(Feature::FloatAtomics) => reply.ulong(bits(FLOAT_ATOMICS)),
        CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT if has(Feature::FloatAtomics) => reply.ulong(bits(DOUBLE_ATOMICS)),

        CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT => reply.flag(has(Feature::GenericAddressSpace)),
        CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE | CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE => {
            let bytes = profile.variable_bytes.min(device.core.max_allocation_bytes());
            reply.size(only_if(has(Feature::ProgramScopeVariables), bytes as usize))
        }
        CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT => reply.flag(description.has_non_uniform_groups),
        CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT => reply.flag(has(Feature::WorkGroupCollectives)),
        CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS => reply.flag(has(Feature::KhrSubGroups)),
        CL_DEVICE_MAX_NUM_SUB_GROUPS => {
            let least =
                if has(Feature::RequiredSubGroupSize) { SUB_GROUP_SIZES[0] } else { description.sub_group_size };
            reply.uint(only_if(has(Feature::SubGroups), description.max_group_size.div_ceil(least.into()) as cl_uint))
        }
        CL_DEVICE_SUB_GROUP_SIZES_INTEL if has(Feature::RequiredSubGroupSize) => {
            reply.list(&SUB_GROUP_SIZES.map(usize::from))
        }

        CL_DEVICE_PIPE_SUPPORT => reply.flag(has(Feature::Pipes)),
        CL_DEVICE_MAX_PIPE_ARGS => reply.uint(only_if(has(Feature::Pipes), Pipe::MAX_ARGUMENTS)),
        CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS => reply.uint(only_if(has(Feature::Pipes), Pipe::MAX_RESERVATIONS)),
        CL_DEVICE_PIPE_MAX_PACKET_SIZE => reply.uint(only_if(has(Feature::Pipes), Pipe::MAX_PACKET_BYTES)),

        CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES => {
            reply.ulong(only_if(enqueues, CL_DEVICE_QUEUE_SUPPORTED | CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT))
        }
        CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES => reply.ulong(only_if(enqueues, device_queue::MODES)),
        CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE => reply.uint(only_if(enqueues, DeviceQueue::PREFERRED_BYTES)),
        CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE => reply.uint(only_if(enqueues, DeviceQueue::MAX_BYTES)),
        CL_DEVICE_MAX_ON_DEVICE_QUEUES => reply.uint(only_if(enqueues, DeviceQueue::MAX_QUEUES)),
        CL_DEVICE_MAX_ON_DEVICE_EVENTS => reply.uint(only_if(enqueues, DeviceQueue::MAX_EVENTS)),

        CL_DEVICE_SVM_CAPABILITIES => reply.ulong(device.sharing_capabilities()),
        CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL if is_unified => reply.ulong(ALL_UNIFIED_ACCESS),
        CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL
        | CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL
        | CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL
            if is_unified =>
        {
            reply.ulong(unified_access(Sharing::Fine))
        }
        CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL if is_unified => reply.ulong(unified_access(Sharing::System)),

        CL_DEVICE_IMAGE_SUPPORT => reply.flag(has(Feature::Images)),
        CL_DEVICE_MAX_READ_IMAGE_ARGS => reply.uint(only_if(has(Feature::Images), profile.arguments.read_images)),
        CL_DEVICE_MAX_WRITE_IMAGE_ARGS => reply.uint(only_if(has(Feature::Images), profile.arguments.write_images)),
        CL_DEVICE_MAX_SAMPLERS => reply.uint(only_if(has(Feature::Images), profile.arguments.samplers)),
        CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS => {
            reply.uint(only_if(has(Feature::ReadWriteImages), profile.arguments.read_write_images))
        }
        CL_DEVICE_IMAGE2D_MAX_WIDTH => reply.size(image_limit(ImageType::Plane, 0)),
        CL_DEVICE_IMAGE2D_MAX_HEIGHT => reply.size(image_limit(ImageType::Plane, 1)),
        CL_DEVICE_IMAGE3D_MAX_WIDTH => reply.size(image_limit(ImageType::Volume, 0)),
        CL_DEVICE_IMAGE3D_MAX_HEIGHT => reply.size(image_limit(ImageType::Volume, 1)),
        CL_DEVICE_IMAGE3D_MAX_DEPTH => reply.size(image_limit(ImageType::Volume, 2)),
        CL_DEVICE_IMAGE_MAX_BUFFER_SIZE => reply.size(image_limit(ImageType::LineOfBuffer, 0)),
        CL_DEVICE_IMAGE_MAX_ARRAY_SIZE => reply.size(image_limit(ImageType::PlaneArray, 2)),
        CL_DEVICE_IMAGE_PITCH_ALIGNMENT => {
            reply.uint(only_if(has(Feature::Image2dFromBuffer), profile.image_pitch_alignment as cl_uint))
        }
        CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT => reply.uint(only_if(has(Feature::Image2dFromBuffer), 1)),

        CL_DEVICE_UUID_KHR if has_uuid => reply.value(match device.core.number() {
            0 => uuid(&profile.name),
            number => uuid(&format!("{}\n{number}", profile.name)),
        }),
        CL_DRIVER_UUID_KHR if has_uuid => reply.value(uuid(platform::RELEASE)),
        CL_DEVICE_LUID_VALID_KHR if has_uuid => reply.flag(false),
        CL_DEVICE_LUID_KHR if has_uuid => reply.value([0_u8; CL_LUID_SIZE_KHR]),
        CL_DEVICE_NODE_MASK_KHR if has_uuid => reply.uint(0),
        CL_DEVICE_SEMAPHORE_TYPES_KHR if profile.has(ApiExtension::Semaphore) => reply.list(&semaphore::TYPES),
        _ => command_buffer::device_info(device, query, reply),
    }
}

/// Whether it has all that OpenCL C 2.0 demands, and 3.0 made optional.
pub(super) fn has_opencl_c_2_0(device: &Device) -> bool {
    use Feature::*;
    let atomics = [AtomicOrderAcqRel, AtomicOrderSeqCst, AtomicScopeDevice, AtomicScopeAllDevices];
    let others = [Pipes, DeviceEnqueue, GenericAddressSpace, ProgramScopeVariables, WorkGroupCollectives];
    let images = [ReadWriteImages, Image3dWrites, DepthImages].into_iter().filter(|_| device.supports(Images));
    atomics.into_iter().chain(others).chain(images).all(|feature| device.supports(feature))
        && device.core.description().has_non_uniform_groups
}

fn only_if<T: Default>(condition: bool, value: T) -> T {
    if condition { value } else { T::default() }
}

/// It depends on the name alone, so it is the same in every process.
fn uuid(name: &str) -> [u8; CL_UUID_SIZE_KHR] {
    use sha2::{Digest, Sha256};
    let digest = Sha256::digest(name);
    std::array::from_fn(|index| digest[index])
}

impl Device {
    pub fn sharing_capabilities(&self) -> cl_device_svm_capabilities {
        let from = |level, bit| only_if(self.profile().sharing >= level, bit);
        from(Sharing::Coarse, CL_DEVICE_SVM_COARSE_GRAIN_BUFFER)
            | from(Sharing::Fine, CL_DEVICE_SVM_FINE_GRAIN_BUFFER)
            | from(Sharing::System, CL_DEVICE_SVM_FINE_GRAIN_SYSTEM)
            | only_if(self.supports(Feature::AtomicScopeAllDevices), from(Sharing::Fine, CL_DEVICE_SVM_ATOMICS))
    }
}

/// Each with the revision of its specification that is implemented.
pub fn extensions(device: &Device) -> Vec<NameVersion> {
    const FIRST: cl_version = make_version(1, 0, 0);
    let of_language = device.core.description().extensions().map(|extension| match extension {
        Feature::IntegerDotProduct => (extension.name(), make_version(2, 0, 0)),
        _ => (extension.name(), FIRST),
    });
    let of_api = device.profile().extensions.iter().map(|extension| match extension {
        ApiExtension::BufferDeviceAddress => (extension.name(), make_version(1, 0, 2)),
        ApiExtension::CommandBuffer => (extension.name(), make_version(0, 9, 8)),
        ApiExtension::MutableDispatch => (extension.name(), make_version(0, 9, 5)),
        ApiExtension::MultiDeviceBuffer => (extension.name(), make_version(0, 9, 2)),
        ApiExtension::Semaphore => (extension.name(), make_version(1, 0, 1)),
        ApiExtension::ImageRequirementsInfo => (extension.name(), make_version(0, 5, 0)),
        ApiExtension::UnifiedSharedMemory => (extension.name(), make_version(1, 2, 0)),
        _ => (extension.name(), FIRST),
    });
    of_language.chain(of_api).collect()
}
