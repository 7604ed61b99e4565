//! Setting a kernel's arguments, and asking about its parameters.

use super::Kernel;
use crate::boundary::*;
use crate::device_queue::{self, DeviceQueue};
use crate::memory::{Access, Memory};
use crate::platform;
use crate::sampler::Sampler;
use bitflags::bitflags;
use cranecl_runtime::compiler::ir::{
    AddressSpace, ApiVersion, HandleKind, ImageAccess, ImageKind, KernelParam, ParamKind,
};
use cranecl_runtime::{ArgumentValue, ChannelOrder};
use opencl_sys::*;
use smallvec::SmallVec;
use std::sync::Arc;

bitflags! {
    struct Qualifiers: u32 {
        const CONST = CL_KERNEL_ARG_TYPE_CONST;
        const RESTRICT = CL_KERNEL_ARG_TYPE_RESTRICT;
        const VOLATILE = CL_KERNEL_ARG_TYPE_VOLATILE;
        const PIPE = CL_KERNEL_ARG_TYPE_PIPE;
    }
}

pub(super) fn parameter(kernel: &Kernel, index: cl_uint) -> Result<&KernelParam> {
    Ok(kernel.core.declaration().info.params.get(index as usize).ok_or(CL_INVALID_ARG_INDEX)?)
}

pub fn set(kernel: Handle<Kernel>, index: cl_uint, value: Bytes) -> Result<()> {
    set_in(&*kernel.get()?, index, value)
}

pub fn set_in(kernel: &Kernel, index: cl_uint, value: Bytes) -> Result<()> {
    let size = value.length();
    let own = |context| ensure(kernel.program.context == context, CL_INVALID_CONTEXT);
    let memory_value =
        |memory: Ref<Memory>| own(memory.context.clone()).map(|()| ArgumentValue::Memory(Arc::downgrade(&memory.core)));
    let parameter = parameter(kernel, index)?;
    let value = match parameter.kind {
        _ if parameter.handle == Some(HandleKind::Queue) => {
            let queue = handle::<DeviceQueue>(value)?.get().map_err(|_| CL_INVALID_DEVICE_QUEUE)?;
            ensure(queue.context == kernel.program.context, CL_INVALID_DEVICE_QUEUE)?;
            ArgumentValue::Bytes(SmallVec::from_slice(&device_queue::id(&queue).0.to_ne_bytes()))
        }
        _ if parameter.handle.is_some() => memory_value(handle::<Memory>(value)?.pipe()?.0)?,
        ParamKind::Value { bytes } | ParamKind::Aggregate { bytes, .. } => {
            ensure(!value.address().is_null(), CL_INVALID_ARG_VALUE)?;
            ensure(size == bytes as usize, CL_INVALID_ARG_SIZE)?;
            ArgumentValue::Bytes(SmallVec::from_slice(value.get().unwrap_or_default()))
        }
        ParamKind::Pointer(AddressSpace::Local) => {
            ensure(value.address().is_null(), CL_INVALID_ARG_VALUE)?;
            ensure(size > 0 || platform::version() >= ApiVersion::V3_1, CL_INVALID_ARG_SIZE)?;
            ArgumentValue::Local { bytes: size as u64 }
        }
        ParamKind::Pointer(space) => match handle::<Memory>(value)? {
            buffer if buffer.is_null() => ArgumentValue::Null,
            buffer => {
                let (buffer, only_reads) = (buffer.buffer()?, space == AddressSpace::Constant || parameter.is_const);
                ensure(only_reads || !buffer.flags.is_immutable(), CL_INVALID_ARG_VALUE)?;
                memory_value(buffer)?
            }
        },
        ParamKind::Image(kind, access) => memory_value(image(handle(value)?, kind, access)?)?,
        ParamKind::Sampler => {
            let sampler = handle::<Sampler>(value)?.get()?;
            own(sampler.context.clone())?;
            ArgumentValue::Sampler(sampler.bits)
        }
    };
    kernel.core.set_argument(index as usize, value);
    Ok(())
}

/// No value at all counts as a null handle.
fn handle<T: Kind>(value: Bytes) -> Result<Handle<T>> {
    ensure(value.length() == size_of::<Handle<T>>(), CL_INVALID_ARG_SIZE)?;
    Ok(Handle::new(value.words().and_then(|mut words| words.next()).unwrap_or(0)))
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

pub fn info(kernel: Handle<Kernel>, index: cl_uint, query: cl_uint, reply: Reply) -> Result<()> {
    let kernel = kernel.get()?;
    let parameter = parameter(&kernel, index)?;
    match query {
        CL_KERNEL_ARG_ADDRESS_QUALIFIER => reply.uint(match parameter.kind {
            ParamKind::Pointer(AddressSpace::Global) | ParamKind::Image(..) => CL_KERNEL_ARG_ADDRESS_GLOBAL,
            ParamKind::Pointer(AddressSpace::Constant) => CL_KERNEL_ARG_ADDRESS_CONSTANT,
            ParamKind::Pointer(AddressSpace::Local) => CL_KERNEL_ARG_ADDRESS_LOCAL,
            _ => CL_KERNEL_ARG_ADDRESS_PRIVATE,
        }),
        CL_KERNEL_ARG_ACCESS_QUALIFIER => reply.uint(match (parameter.kind, parameter.handle) {
            (ParamKind::Image(_, access), _) | (_, Some(HandleKind::Pipe(access))) => match access {
                ImageAccess::ReadOnly => CL_KERNEL_ARG_ACCESS_READ_ONLY,
                ImageAccess::WriteOnly => CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
                ImageAccess::ReadWrite => CL_KERNEL_ARG_ACCESS_READ_WRITE,
            },
            _ => CL_KERNEL_ARG_ACCESS_NONE,
        }),
        CL_KERNEL_ARG_TYPE_QUALIFIER => {
            let mut qualifiers = Qualifiers::empty();
            qualifiers.set(Qualifiers::CONST, parameter.is_const);
            qualifiers.set(Qualifiers::RESTRICT, parameter.is_restrict);
            qualifiers.set(Qualifiers::VOLATILE, parameter.is_volatile);
            qualifiers.set(Qualifiers::PIPE, matches!(parameter.handle, Some(HandleKind::Pipe(_))));
            reply.ulong(qualifiers.bits().into())
        }
        CL_KERNEL_ARG_TYPE_NAME => reply.text(&parameter.type_name),
        CL_KERNEL_ARG_NAME => reply.text(&parameter.name),
        _ => Err(Error(CL_INVALID_VALUE)),
    }
}
