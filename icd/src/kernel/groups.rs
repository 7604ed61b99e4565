//! Asking about a kernel's work-groups and sub-groups.

use super::Kernel;
use crate::boundary::*;
use crate::device::Device;
use cranecl_runtime::compiler::ir::Feature;
use cranecl_runtime::{self as runtime, compiler};
use opencl_sys::*;

/// The most work-items in a group.
fn most_items(kernel: &compiler::Kernel, device: &Device) -> usize {
    let required = kernel.info.required_group_size.unwrap_or([u64::MAX; 3]);
    required.into_iter().fold(1, u64::saturating_mul).min(device.core.description().max_group_size) as usize
}

pub fn work_group_info(kernel: Handle<Kernel>, device: Handle<Device>, query: cl_uint, reply: Reply) -> Result<()> {
    let kernel = kernel.get()?;
    let device = kernel.device(device)?;
    let compiled = kernel.core.compiled_for(&device.core).map_err(|_| CL_INVALID_DEVICE)?;
    match query {
        CL_KERNEL_WORK_GROUP_SIZE => reply.size(most_items(compiled, device)),
        CL_KERNEL_COMPILE_WORK_GROUP_SIZE => {
            reply.list(&compiled.info.required_group_size.unwrap_or_default().map(|size| size as usize))
        }
        CL_KERNEL_LOCAL_MEM_SIZE => reply.ulong(kernel.core.local_bytes(&device.core)?),
        CL_KERNEL_PRIVATE_MEM_SIZE => reply.ulong(compiled.private_bytes),
        CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => {
            let required = compiled.info.required_sub_group_size.map_or(1, usize::from);
            reply.size(device.profile().preferred_group_multiple.max(required))
        }
        CL_KERNEL_SPILL_MEM_SIZE_INTEL if device.supports(Feature::RequiredSubGroupSize) => {
            reply.ulong(compiled.stack_bytes().map_err(runtime::Error::from)? as cl_ulong)
        }
        _ => Err(Error(CL_INVALID_VALUE)),
    }
}

pub fn sub_group_info(
    kernel: Handle<Kernel>,
    device: Handle<Device>,
    query: cl_uint,
    input: Bytes,
    reply: Reply,
) -> Result<()> {
    let kernel = kernel.get()?;
    let device = kernel.device(device)?;
    ensure(device.has_sub_groups(), CL_INVALID_OPERATION)?;
    let compiled = kernel.core.compiled_for(&device.core).map_err(|_| CL_INVALID_DEVICE)?;
    let (size, most) = (usize::from(compiled.sub_group_size()), most_items(compiled, device));
    let product_of_input = |most_words: usize| {
        let words = input.words().filter(|words| (1..=most_words).contains(&words.len())).ok_or(CL_INVALID_VALUE)?;
        Ok::<_, Error>(words.fold(1, usize::saturating_mul))
    };
    match query {
        CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE => product_of_input(3).and_then(|_| reply.size(size)),
        CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE => reply.size(product_of_input(3)?.div_ceil(size)),
        CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT => {
            let (items, dimensions) = (product_of_input(1)?.saturating_mul(size), reply.room() / size_of::<usize>());
            let dimensions = if dimensions == 0 { 3 } else { dimensions.min(3) };
            let local =
                compiled.info.required_group_size.map_or([items, 1, 1], |local| local.map(|size| size as usize));
            let is_possible = (1..=most).contains(&items) && local[..dimensions].iter().product::<usize>() == items;
            reply.list(&if is_possible { local } else { [0; 3] }[..dimensions])
        }
        CL_KERNEL_MAX_NUM_SUB_GROUPS => reply.size(most.div_ceil(size)),
        // OpenCL C has no way to require a number.
        CL_KERNEL_COMPILE_NUM_SUB_GROUPS => reply.size(0),
        CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL if device.supports(Feature::RequiredSubGroupSize) => {
            reply.size(compiled.info.required_sub_group_size.map_or(0, usize::from))
        }
        _ => Err(Error(CL_INVALID_VALUE)),
    }
}
