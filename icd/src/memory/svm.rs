//! Allocating shared virtual memory.

use super::Flags;
use crate::boundary::*;
use crate::context::Context;
use bitflags::bitflags;
use cranecl_runtime::compiler::check::{Finding, Kind as Check};
use cranecl_runtime::{self as runtime, SharedAllocation, SharedKind, Sharing, check};
use opencl_sys::*;

/// More than the specification promises, as applications ask for whole pages and GPUs' drivers give them.
const MAX_ALIGNMENT: cl_uint = 64 << 10;

bitflags! {
    #[derive(Clone, Copy, PartialEq)]
    struct Grain: cl_svm_mem_flags {
        const FINE = CL_MEM_SVM_FINE_GRAIN_BUFFER;
        const ATOMICS = CL_MEM_SVM_ATOMICS;
    }
}

pub fn allocate(context: Handle<Context>, bits: cl_svm_mem_flags, bytes: usize, alignment: cl_uint) -> Result<usize> {
    let context = context.get()?;
    let (grain, access) = (Grain::from_bits_truncate(bits), Flags::new(&context, bits & !Grain::all().bits())?);
    ensure(Flags::KERNEL_ACCESS.contains(access) && grain != Grain::ATOMICS, CL_INVALID_VALUE)?;
    let is_fine = grain.contains(Grain::FINE);
    context.require_sharing(if is_fine { Sharing::Fine } else { Sharing::Coarse })?;
    let has_atomics = context.devices.iter().any(|device| device.sharing_capabilities() & CL_DEVICE_SVM_ATOMICS != 0);
    ensure(has_atomics || !grain.contains(Grain::ATOMICS), CL_INVALID_OPERATION)?;
    ensure(context.can_allocate(bytes), CL_INVALID_BUFFER_SIZE)?;
    ensure(alignment == 0 || MAX_ALIGNMENT.is_multiple_of(alignment), CL_INVALID_VALUE)?;
    let kind = if is_fine { SharedKind::Fine } else { SharedKind::Coarse };
    Ok(context.core.shared().add(SharedAllocation::new_in(
        &context.core,
        kind,
        bytes,
        alignment.max(1) as usize,
        access.kernel_access(),
    )?))
}

pub fn free(context: Handle<Context>, pointer: Address) -> Result<()> {
    free_in(&context.get()?.core, pointer)
}

pub fn free_in(context: &runtime::Context, pointer: Address) -> Result<()> {
    let is_known = pointer.is_null() || context.shared().remove(pointer.0, |kind| !kind.is_unified()).is_some();
    // The application gets no error code for this.
    if !is_known && check::is_on(Check::Api) {
        check::report(Finding::of_api("a pointer was freed that is no live allocation of clSVMAlloc's".into()));
    }
    ensure(is_known, CL_INVALID_VALUE)
}
