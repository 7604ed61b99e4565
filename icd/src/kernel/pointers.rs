//! Giving a kernel addresses: as arguments, or as word of what it may find in memory. Any address is valid, as long as
//! the kernel doesn't follow it.

use super::Kernel;
use super::argument::parameter;
use crate::boundary::*;
use crate::memory::usm;
use cranecl_runtime::compiler::ir::{AddressSpace, ParamKind};
use cranecl_runtime::{ApiExtension, ArgumentValue, PointerSet, SharedKind, Sharing};
use opencl_sys::*;

fn require(kernel: &Kernel, set: PointerSet) -> Result<()> {
    let context = &kernel.program.context;
    match set {
        PointerSet::Virtual => context.require_sharing(Sharing::Coarse),
        PointerSet::Unified => context.require(ApiExtension::UnifiedSharedMemory),
        PointerSet::OfBuffers => context.require(ApiExtension::BufferDeviceAddress),
    }
}

pub fn set_virtual(kernel: Handle<Kernel>, index: cl_uint, pointer: Address) -> Result<()> {
    set(&*kernel.get()?, PointerSet::Virtual, index, pointer.0)
}

pub fn set_unified(kernel: Handle<Kernel>, index: cl_uint, pointer: Address) -> Result<()> {
    set(&*kernel.get()?, PointerSet::Unified, index, pointer.0)
}

pub fn set_into_buffer(kernel: Handle<Kernel>, index: cl_uint, address: cl_mem_device_address_ext) -> Result<()> {
    set(&*kernel.get()?, PointerSet::OfBuffers, index, address as usize)
}

pub fn set(kernel: &Kernel, set: PointerSet, index: cl_uint, address: usize) -> Result<()> {
    require(kernel, set)?;
    let parameter = parameter(kernel, index)?;
    match (parameter.kind, set) {
        (ParamKind::Pointer(AddressSpace::Global), _) if parameter.handle.is_none() => {}
        (_, PointerSet::OfBuffers) => return Err(Error(CL_INVALID_ARG_INDEX)),
        (kind, _) => ensure(kind == ParamKind::Pointer(AddressSpace::Constant), CL_INVALID_ARG_VALUE)?,
    }
    kernel.core.set_argument(index as usize, ArgumentValue::pointer(address));
    Ok(())
}

/// `clSetKernelExecInfo`.
pub fn set_indirect(kernel: Handle<Kernel>, name: cl_uint, value: Bytes) -> Result<()> {
    set_indirect_in(&*kernel.get()?, name, value)
}

pub fn set_indirect_in(kernel: &Kernel, name: cl_uint, value: Bytes) -> Result<()> {
    let flag = || match value.get() {
        Some(bytes) if bytes.len() == size_of::<cl_bool>() => Ok(bytes.iter().any(|&byte| byte != 0)),
        _ => Err(Error(CL_INVALID_VALUE)),
    };
    let set_list = |set| {
        require(kernel, set)?;
        kernel.core.set_indirect_pointers(set, value.words().ok_or(CL_INVALID_VALUE)?);
        Ok(())
    };
    let set_kind = |kind| {
        usm::require(&kernel.program.context, kind)?;
        flag().map(|may| kernel.core.set_indirect_kind(kind, may))
    };
    match name {
        CL_KERNEL_EXEC_INFO_SVM_PTRS => set_list(PointerSet::Virtual),
        CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL => set_list(PointerSet::Unified),
        CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT => set_list(PointerSet::OfBuffers),
        CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL => set_kind(SharedKind::Host),
        CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL => set_kind(SharedKind::Device),
        CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL => set_kind(SharedKind::Migrating),
        CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM => {
            let may = flag()?;
            kernel.program.context.require_sharing(if may { Sharing::System } else { Sharing::None })?;
            kernel.core.set_indirect_system(may);
            Ok(())
        }
        _ => Err(Error(CL_INVALID_VALUE)),
    }
}
