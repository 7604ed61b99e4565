//! `clGetDeviceInfo`. What kernels may use comes from the compiler's description of the device.

use super::Device;
use super::partition::{self, Api};
use crate::boundary::*;
use crate::platform::{self, EXTENSION_VERSION, PLATFORM};
use crate::{kernel, memory, queue};
use cranecl_runtime::{ImageType, Machine, Memory};
use opencl_sys::*;

/// The headers reserve these for `cl_khr_fp64` and `cl_khr_fp16`.
const CL_DEVICE_DOUBLE_FP_CONFIG: cl_device_info = 0x1032;
const CL_DEVICE_HALF_FP_CONFIG: cl_device_info = 0x1033;

/// The extensions that concern the API alone.
const API_EXTENSIONS: [&str; 2] = ["cl_khr_create_command_queue", "cl_ext_device_fission"];
const LANGUAGE_VERSIONS: [(u32, u32); 4] = [(1, 0), (1, 1), (1, 2), (3, 0)];
const FLOAT_CONFIG: cl_device_fp_config =
    CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;
const VECTOR_BYTES: cl_uint = 16;
/// Vector code is never narrower.
const LEAST_LANES: cl_uint = 4;
const CACHE_LINE_BYTES: cl_uint = 64;
/// Of each kind, for one kernel. Nothing enforces it but the size of all parameters together.
const ARGUMENTS: cl_uint = 128;
const CONSTANT_BUFFER_BYTES: u64 = 64 << 20;

pub fn info(device: Handle<Device>, query: cl_uint, reply: Reply) -> Result<()> {
    let device = device.get()?;
    let description = device.core.description();
    let units = || device.core.compute_units() as cl_uint;
    let parentage = |api| device.parentage.as_ref().filter(|parentage| parentage.api == api);
    let if_images = |value: usize| if device.has_images() { value } else { 0 };
    let image_limit = |image_type: ImageType, axis: usize| if_images(image_type.limits()[axis]);
    let if_has = |name, value: cl_uint| if description.has(name) { value } else { 0 };
    let lanes = |bytes: cl_uint| (VECTOR_BYTES / bytes).max(LEAST_LANES);
    let can_be_parted = || units() > 1;
    match query {
        CL_DEVICE_TYPE => reply.ulong(CL_DEVICE_TYPE_CPU),
        CL_DEVICE_PLATFORM => reply.value(PLATFORM.handle()),
        CL_DEVICE_NAME => reply.text(format!("{} CPU ({})", platform::NAME, std::env::consts::ARCH)),
        CL_DEVICE_VENDOR => reply.text(platform::NAME),
        // Applications that know a vendor's id use that vendor's extensions. We have none of our own.
        CL_DEVICE_VENDOR_ID => reply.uint(0),
        CL_DRIVER_VERSION => reply.text(env!("CARGO_PKG_VERSION")),
        CL_DEVICE_PROFILE => reply.text(platform::PROFILE),
        CL_DEVICE_VERSION => reply.text(platform::VERSION),
        CL_DEVICE_NUMERIC_VERSION => reply.uint(platform::NUMERIC_VERSION),
        CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED => reply.text("v0000-01-01-00"),
        CL_DEVICE_EXTENSIONS => reply.names(&extensions(&device)),
        CL_DEVICE_EXTENSIONS_WITH_VERSION => reply.names_with_versions(&extensions(&device)),
        CL_DEVICE_OPENCL_C_VERSION => reply.text(format!("OpenCL C 1.2 {}", platform::NAME)),
        CL_DEVICE_OPENCL_C_ALL_VERSIONS => reply
            .names_with_versions(&LANGUAGE_VERSIONS.map(|(major, minor)| ("OpenCL C", make_version(major, minor, 0)))),
        CL_DEVICE_OPENCL_C_FEATURES => {
            let features = description.language_features().map(|feature| (feature.name(), platform::NUMERIC_VERSION));
            reply.names_with_versions(&features.collect::<Vec<_>>())
        }
        CL_DEVICE_AVAILABLE
        | CL_DEVICE_COMPILER_AVAILABLE
        | CL_DEVICE_LINKER_AVAILABLE
        | CL_DEVICE_ENDIAN_LITTLE
        | CL_DEVICE_HOST_UNIFIED_MEMORY
        | CL_DEVICE_PREFERRED_INTEROP_USER_SYNC => reply.flag(true),

        CL_DEVICE_MAX_COMPUTE_UNITS => reply.uint(units()),
        CL_DEVICE_MAX_CLOCK_FREQUENCY => reply.uint(Machine::clock_megahertz().unwrap_or(0)),
        CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS => reply.uint(3),
        CL_DEVICE_MAX_WORK_ITEM_SIZES => reply.list(&[description.max_group_size as usize; 3]),
        CL_DEVICE_MAX_WORK_GROUP_SIZE => reply.size(description.max_group_size as usize),
        CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => reply.size(kernel::PREFERRED_GROUP_MULTIPLE),
        CL_DEVICE_EXECUTION_CAPABILITIES => reply.ulong(CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL),
        CL_DEVICE_QUEUE_ON_HOST_PROPERTIES => reply.ulong(queue::QueueFlags::all().bits()),
        CL_DEVICE_PROFILING_TIMER_RESOLUTION => reply.size(platform::TIMER_RESOLUTION_NANOSECONDS as usize),
        CL_DEVICE_MAX_PARAMETER_SIZE => reply.size(description.parameter_bytes as usize),
        CL_DEVICE_PRINTF_BUFFER_SIZE => reply.size(description.printf_buffer_bytes as usize),

        // Kernels are vectorised across work-items, so their authors gain nothing from vector types.
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR..=CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE => reply.uint(1),
        CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR => reply.uint(lanes(1)),
        CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT => reply.uint(lanes(2)),
        CL_DEVICE_NATIVE_VECTOR_WIDTH_INT | CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT => reply.uint(lanes(4)),
        CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG | CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE => reply.uint(lanes(8)),
        CL_DEVICE_SINGLE_FP_CONFIG => reply.ulong(FLOAT_CONFIG | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),
        CL_DEVICE_DOUBLE_FP_CONFIG => reply.ulong(FLOAT_CONFIG),
        CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES => reply.ulong(atomic_capabilities(&device)),
        CL_DEVICE_ATOMIC_FENCE_CAPABILITIES => {
            reply.ulong(atomic_capabilities(&device) | CL_DEVICE_ATOMIC_ORDER_ACQ_REL)
        }

        CL_DEVICE_ADDRESS_BITS => reply.uint(usize::BITS),
        CL_DEVICE_GLOBAL_MEM_SIZE => reply.ulong(Machine::memory_bytes()),
        CL_DEVICE_MAX_MEM_ALLOC_SIZE => reply.ulong(Machine::max_allocation_bytes()),
        CL_DEVICE_MEM_BASE_ADDR_ALIGN => reply.uint(8 * Memory::ALIGNMENT as cl_uint),
        CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE => reply.uint(Memory::ALIGNMENT as cl_uint),
        CL_DEVICE_GLOBAL_MEM_CACHE_TYPE => reply.uint(CL_READ_WRITE_CACHE),
        CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE => reply.uint(CACHE_LINE_BYTES),
        CL_DEVICE_GLOBAL_MEM_CACHE_SIZE => reply.ulong(Machine::cache_bytes().unwrap_or(0)),
        CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE => reply.ulong(CONSTANT_BUFFER_BYTES.min(Machine::max_allocation_bytes())),
        CL_DEVICE_MAX_CONSTANT_ARGS => reply.uint(ARGUMENTS),
        CL_DEVICE_LOCAL_MEM_TYPE => reply.uint(CL_GLOBAL),
        CL_DEVICE_LOCAL_MEM_SIZE => reply.ulong(description.local_memory_bytes),

        CL_DEVICE_IMAGE_SUPPORT => reply.flag(device.has_images()),
        CL_DEVICE_MAX_READ_IMAGE_ARGS | CL_DEVICE_MAX_WRITE_IMAGE_ARGS | CL_DEVICE_MAX_SAMPLERS => {
            reply.uint(if_has("__opencl_c_images", ARGUMENTS))
        }
        CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS => reply.uint(if_has("__opencl_c_read_write_images", ARGUMENTS)),
        CL_DEVICE_IMAGE2D_MAX_WIDTH => reply.size(image_limit(ImageType::Plane, 0)),
        CL_DEVICE_IMAGE2D_MAX_HEIGHT => reply.size(image_limit(ImageType::Plane, 1)),
        CL_DEVICE_IMAGE3D_MAX_WIDTH => reply.size(image_limit(ImageType::Volume, 0)),
        CL_DEVICE_IMAGE3D_MAX_HEIGHT => reply.size(image_limit(ImageType::Volume, 1)),
        CL_DEVICE_IMAGE3D_MAX_DEPTH => reply.size(image_limit(ImageType::Volume, 2)),
        CL_DEVICE_IMAGE_MAX_BUFFER_SIZE => reply.size(image_limit(ImageType::LineOfBuffer, 0)),
        CL_DEVICE_IMAGE_MAX_ARRAY_SIZE => reply.size(image_limit(ImageType::PlaneArray, 2)),
        CL_DEVICE_IMAGE_PITCH_ALIGNMENT | CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT => {
            reply.uint(if_has(memory::image::FROM_BUFFER_EXTENSION, 1))
        }

        CL_DEVICE_PARENT_DEVICE | CL_DEVICE_PARENT_DEVICE_EXT => {
            reply.value(device.parentage.as_ref().map_or(RawHandle::NULL, |parentage| parentage.parent.handle()))
        }
        CL_DEVICE_REFERENCE_COUNT | CL_DEVICE_REFERENCE_COUNT_EXT => reply.uint(device.references()),
        CL_DEVICE_PARTITION_MAX_SUB_DEVICES => reply.uint(if can_be_parted() { units() } else { 0 }),
        CL_DEVICE_PARTITION_PROPERTIES => reply.list(if can_be_parted() { &partition::SCHEMES[..] } else { &[0] }),
        CL_DEVICE_PARTITION_TYPES_EXT => {
            reply.list(if can_be_parted() { &partition::FISSION_SCHEMES[..] } else { &[] })
        }
        CL_DEVICE_PARTITION_TYPE => reply.list(parentage(Api::Core).map_or(&[0][..], |made| &made.properties)),
        CL_DEVICE_PARTITION_STYLE_EXT => reply.list(parentage(Api::Fission).map_or(&[0][..], |made| &made.properties)),

        // The optional features that the device lacks.
        CL_DEVICE_IL_VERSION | CL_DEVICE_BUILT_IN_KERNELS => reply.text(""),
        CL_DEVICE_ILS_WITH_VERSION | CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION | CL_DEVICE_AFFINITY_DOMAINS_EXT => {
            reply.list::<u8>(&[])
        }
        CL_DEVICE_ERROR_CORRECTION_SUPPORT
        | CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS
        | CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT
        | CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT
        | CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT
        | CL_DEVICE_PIPE_SUPPORT => reply.flag(false),
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF
        | CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF
        | CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE
        | CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE
        | CL_DEVICE_MAX_ON_DEVICE_QUEUES
        | CL_DEVICE_MAX_ON_DEVICE_EVENTS
        | CL_DEVICE_MAX_PIPE_ARGS
        | CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS
        | CL_DEVICE_PIPE_MAX_PACKET_SIZE
        | CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT
        | CL_DEVICE_MAX_NUM_SUB_GROUPS => reply.uint(0),
        CL_DEVICE_HALF_FP_CONFIG
        | CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES
        | CL_DEVICE_SVM_CAPABILITIES
        | CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES
        | CL_DEVICE_PARTITION_AFFINITY_DOMAIN => reply.ulong(0),
        CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE | CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE => reply.size(0),
        _ => Err(Error(CL_INVALID_VALUE)),
    }
}

pub fn extensions(device: &Device) -> Vec<NameVersion> {
    let own = device.core.description().extensions().map(|extension| extension.name()).chain(API_EXTENSIONS);
    own.chain(["cl_khr_icd"]).map(|name| (name, EXTENSION_VERSION)).collect()
}

fn atomic_capabilities(device: &Device) -> cl_device_atomic_capabilities {
    let optional = [
        ("__opencl_c_atomic_order_acq_rel", CL_DEVICE_ATOMIC_ORDER_ACQ_REL),
        ("__opencl_c_atomic_order_seq_cst", CL_DEVICE_ATOMIC_ORDER_SEQ_CST),
        ("__opencl_c_atomic_scope_device", CL_DEVICE_ATOMIC_SCOPE_DEVICE),
        ("__opencl_c_atomic_scope_all_devices", CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES),
    ];
    let present = optional.into_iter().filter(|(feature, _)| device.core.description().has(feature));
    present.fold(CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP, |all, (_, bit)| all | bit)
}
