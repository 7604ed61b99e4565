//! `clGetDeviceInfo`: who a device is, its limits and its partitions. [`features`] answers the rest.

use super::partition::{self, Api};
use super::{Device, features};
use crate::boundary::*;
use crate::platform::{self, PLATFORM};
use crate::program::spirv;
use crate::queue;
use cranecl_runtime::{DeviceKind, Machine, Memory, MemoryPlace};
use opencl_sys::*;

const LANGUAGE_VERSIONS: [(u32, u32); 6] = [(1, 0), (1, 1), (1, 2), (2, 0), (3, 0), (3, 1)];

pub fn info(device: Handle<Device>, query: cl_uint, reply: Reply) -> Result<()> {
    let device = device.get()?;
    let (profile, description) = (device.profile(), device.core.description());
    let units = || device.core.compute_units() as cl_uint;
    let parentage = |api| device.parentage.as_ref().filter(|parentage| parentage.api == api);
    let can_be_parted = || profile.has_partitions && units() > 1;
    match query {
        CL_DEVICE_TYPE => reply.ulong(device.type_bit()),
        CL_DEVICE_PLATFORM => reply.value(PLATFORM.handle()),
        CL_DEVICE_NAME => reply.text(&profile.name),
        CL_DEVICE_VENDOR => reply.text(&profile.vendor),
        CL_DEVICE_VENDOR_ID => reply.uint(profile.vendor_id),
        CL_DRIVER_VERSION => reply.text(env!("CARGO_PKG_VERSION")),
        CL_DEVICE_PROFILE => reply.text(platform::PROFILE),
        CL_DEVICE_VERSION => reply.text(platform::version_text(description.version)),
        CL_DEVICE_NUMERIC_VERSION => reply.uint(platform::numeric_version(description.version)),
        CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED => reply.text("v0000-01-01-00"),
        CL_DEVICE_OPENCL_C_VERSION => reply.text(format!("OpenCL C 1.2 {}", platform::NAME)),
        CL_DEVICE_OPENCL_C_ALL_VERSIONS => {
            let versions = LANGUAGE_VERSIONS.into_iter().filter(|&numbers| numbers <= description.version.numbers());
            let versions = versions.filter(|&numbers| numbers != (2, 0) || features::has_opencl_c_2_0(&device));
            let named = versions.map(|(major, minor)| ("OpenCL C", make_version(major, minor, 0)));
            reply.names_with_versions(&Vec::from_iter(named))
        }
        CL_DEVICE_AVAILABLE
        | CL_DEVICE_COMPILER_AVAILABLE
        | CL_DEVICE_LINKER_AVAILABLE
        | CL_DEVICE_ENDIAN_LITTLE
        | CL_DEVICE_PREFERRED_INTEROP_USER_SYNC => reply.flag(true),

        CL_DEVICE_MAX_COMPUTE_UNITS => reply.uint(units()),
        CL_DEVICE_MAX_CLOCK_FREQUENCY => reply.uint(Machine::clock_megahertz().unwrap_or(0)),
        CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS => reply.uint(3),
        CL_DEVICE_MAX_WORK_ITEM_SIZES => reply.list(&description.max_item_sizes.map(|size| size as usize)),
        CL_DEVICE_MAX_WORK_GROUP_SIZE => reply.size(description.max_group_size as usize),
        CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => reply.size(profile.preferred_group_multiple),
        CL_DEVICE_EXECUTION_CAPABILITIES => {
            reply.ulong(CL_EXEC_KERNEL | if profile.has_native_kernels { CL_EXEC_NATIVE_KERNEL } else { 0 })
        }
        CL_DEVICE_QUEUE_ON_HOST_PROPERTIES => reply.ulong(queue::QueueFlags::of(&device).bits()),
        CL_DEVICE_PROFILING_TIMER_RESOLUTION => reply.size(platform::TIMER_RESOLUTION_NANOSECONDS as usize),
        CL_DEVICE_MAX_PARAMETER_SIZE => reply.size(description.parameter_bytes as usize),
        CL_DEVICE_PRINTF_BUFFER_SIZE => reply.size(description.printf_buffer_bytes as usize),

        CL_DEVICE_ADDRESS_BITS => reply.uint(usize::BITS),
        CL_DEVICE_HOST_UNIFIED_MEMORY => reply.flag(profile.memory_place == MemoryPlace::Host),
        CL_DEVICE_GLOBAL_MEM_SIZE => reply.ulong(device.core.memory_bytes()),
        CL_DEVICE_MAX_MEM_ALLOC_SIZE => reply.ulong(device.core.max_allocation_bytes()),
        CL_DEVICE_MEM_BASE_ADDR_ALIGN => reply.uint(8 * profile.sub_buffer_alignment as cl_uint),
        CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE => reply.uint(Memory::ALIGNMENT as cl_uint),
        CL_DEVICE_GLOBAL_MEM_CACHE_TYPE => reply.uint(CL_READ_WRITE_CACHE),
        CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE => reply.uint(profile.cache_line_bytes),
        CL_DEVICE_GLOBAL_MEM_CACHE_SIZE => reply.ulong(Machine::cache_bytes().unwrap_or(0)),
        CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE => {
            reply.ulong(profile.constant_buffer_bytes.min(device.core.max_allocation_bytes()))
        }
        CL_DEVICE_MAX_CONSTANT_ARGS => reply.uint(profile.arguments.constants),
        CL_DEVICE_LOCAL_MEM_TYPE => reply.uint(if profile.kind == DeviceKind::Cpu { CL_GLOBAL } else { CL_LOCAL }),
        CL_DEVICE_LOCAL_MEM_SIZE => reply.ulong(description.local_memory_bytes),
        // Zero stands for the natural alignment.
        CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT => reply.uint(0),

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

        CL_DEVICE_IL_VERSION
        | CL_DEVICE_ILS_WITH_VERSION
        | CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS..=CL_DEVICE_SPIRV_CAPABILITIES => {
            spirv::device_info(&device, query, reply)
        }

        // The optional features that no device has.
        CL_DEVICE_BUILT_IN_KERNELS => reply.text(""),
        CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION | CL_DEVICE_AFFINITY_DOMAINS_EXT => reply.list::<u8>(&[]),
        CL_DEVICE_ERROR_CORRECTION_SUPPORT => reply.flag(false),
        CL_DEVICE_PARTITION_AFFINITY_DOMAIN => reply.ulong(0),
        _ => features::info(&device, query, reply),
    }
}
