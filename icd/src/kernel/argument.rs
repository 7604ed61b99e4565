//! Setting a kernel's arguments, and asking about its parameters.

use super::Kernel;
use crate::boundary::*;
use crate::memory::{Access, Memory};
use crate::sampler::Sampler;
use cranecl_runtime::compiler::ir::{AddressSpace, ImageAccess, ImageKind, KernelParam, ParamKind};
use cranecl_runtime::{ArgumentValue, ChannelOrder};
use opencl_sys::*;
use smallvec::SmallVec;
use std::sync::Arc;

fn parameter(kernel: &Kernel, index: cl_uint) -> Result<&KernelParam> {
    Ok(kernel.core.declaration().info.params.get(index as usize).ok_or(CL_INVALID_ARG_INDEX)?)
}

pub fn set(kernel: Handle<Kernel>, index: cl_uint, size: usize, value: Bytes) -> Result<()> {
    let kernel = kernel.get()?;
    let own = |context| ensure(kernel.program.context == context, CL_INVALID_CONTEXT);
    let memory_value =
        |memory: Ref<Memory>| own(memory.context.clone()).map(|()| ArgumentValue::Memory(Arc::downgrade(&memory.core)));
    let value = match parameter(&kernel, index)?.kind {
        ParamKind::Value { bytes } | ParamKind::Aggregate { bytes, .. } => {
            ensure(!value.is_null(), CL_INVALID_ARG_VALUE)?;
            ensure(size == bytes as usize, CL_INVALID_ARG_SIZE)?;
            ArgumentValue::Bytes(SmallVec::from_slice(value.slice(size).unwrap_or_default()))
        }
        ParamKind::Pointer(AddressSpace::Local) => {
            ensure(value.is_null(), CL_INVALID_ARG_VALUE)?;
            ensure(size > 0, CL_INVALID_ARG_SIZE)?;
            ArgumentValue::Local { bytes: size as u64 }
        }
        ParamKind::Pointer(_) => match handle::<Memory>(size, value)? {
            buffer if buffer.is_null() => ArgumentValue::Null,
            buffer => memory_value(buffer.buffer()?)?,
        },
        ParamKind::Image(kind, access) => memory_value(image(handle(size, value)?, kind, access)?)?,
        ParamKind::Sampler => {
            let sampler = handle::<Sampler>(size, value)?.get()?;
            own(sampler.context.clone())?;
            ArgumentValue::Sampler(sampler.bits)
        }
    };
    kernel.core.set_argument(index as usize, value);
    Ok(())
}

/// No value at all counts as a null handle.
fn handle<T: Kind>(size: usize, value: Bytes) -> Result<Handle<T>> {
    ensure(size == size_of::<Handle<T>>(), CL_INVALID_ARG_SIZE)?;
    Ok(value.cast().get().unwrap_or(Handle::new(0)))
}

fn image(handle: Handle<Memory>, kind: ImageKind, access: ImageAccess) -> Result<Ref<Memory>> {
    let (memory, image) = handle.image()?;
    let wants_depth = matches!(kind, ImageKind::Image2dDepth | ImageKind::Image2dArrayDepth);
    let has_depth = image.format.order == ChannelOrder::Depth;
    ensure(image.image_type.suits(kind) && (has_depth || !wants_depth), CL_INVALID_MEM_OBJECT)?;
    ensure(access == ImageAccess::WriteOnly || memory.flags.kernel_may(Access::Read), CL_INVALID_ARG_VALUE)?;
    ensure(access == ImageAccess::ReadOnly || memory.flags.kernel_may(Access::Write), CL_INVALID_ARG_VALUE)?;
    Ok(memory)
}

pub fn info(
    kernel: Handle<Kernel>,
    index: cl_uint,
    query: cl_uint,
    room: usize,
    value: Bytes,
    size: Out<usize>,
) -> Result<()> {
    let kernel = kernel.get()?;
    let parameter = parameter(&kernel, index)?;
    let reply = Reply::new(room, value, size);
    match query {
        CL_KERNEL_ARG_ADDRESS_QUALIFIER => reply.uint(match parameter.kind {
            ParamKind::Pointer(AddressSpace::Global) | ParamKind::Image(..) => CL_KERNEL_ARG_ADDRESS_GLOBAL,
            ParamKind::Pointer(AddressSpace::Constant) => CL_KERNEL_ARG_ADDRESS_CONSTANT,
            ParamKind::Pointer(AddressSpace::Local) => CL_KERNEL_ARG_ADDRESS_LOCAL,
            _ => CL_KERNEL_ARG_ADDRESS_PRIVATE,
        }),
        CL_KERNEL_ARG_ACCESS_QUALIFIER => reply.uint(match parameter.kind {
            ParamKind::Image(_, ImageAccess::ReadOnly) => CL_KERNEL_ARG_ACCESS_READ_ONLY,
            ParamKind::Image(_, ImageAccess::WriteOnly) => CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
            ParamKind::Image(_, ImageAccess::ReadWrite) => CL_KERNEL_ARG_ACCESS_READ_WRITE,
            _ => CL_KERNEL_ARG_ACCESS_NONE,
        }),
        CL_KERNEL_ARG_TYPE_QUALIFIER => reply.ulong(u64::from(
            (u32::from(parameter.is_const) * CL_KERNEL_ARG_TYPE_CONST)
                | (u32::from(parameter.is_restrict) * CL_KERNEL_ARG_TYPE_RESTRICT)
                | (u32::from(parameter.is_volatile) * CL_KERNEL_ARG_TYPE_VOLATILE),
        )),
        CL_KERNEL_ARG_TYPE_NAME => reply.text(&parameter.type_name),
        CL_KERNEL_ARG_NAME => reply.text(&parameter.name),
        _ => Err(Error(CL_INVALID_VALUE)),
    }
}
