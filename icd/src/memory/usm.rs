//! Allocating the memory of `cl_intel_unified_shared_memory`, and asking about it.

use crate::boundary::*;
use crate::context::Context;
use crate::device::{self, Device};
use bitflags::bitflags;
use cranecl_runtime::compiler::check::BufferAccess;
use cranecl_runtime::{self as runtime, ApiExtension, SharedAllocation, SharedKind, Sharing};
use opencl_sys::*;
use std::sync::Arc;

type Options = Properties<cl_mem_properties_intel>;

bitflags! {
    /// None has an effect.
    #[derive(Clone, Copy)]
    struct Hints: cl_mem_alloc_flags_intel {
        const WRITE_COMBINED = CL_MEM_ALLOC_WRITE_COMBINED_INTEL;
        const FIRST_ON_DEVICE = CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL;
        const FIRST_ON_HOST = CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;
    }
}

impl Hints {
    fn read(options: Options, kind: SharedKind) -> Option<Self> {
        let options = options.pairs(&[CL_MEM_ALLOC_FLAGS_INTEL])?;
        let hints = Self::from_bits(property(&options, CL_MEM_ALLOC_FLAGS_INTEL).unwrap_or(0))?;
        let placements = (hints & (Self::FIRST_ON_DEVICE | Self::FIRST_ON_HOST)).iter().count();
        (placements <= usize::from(kind == SharedKind::Migrating)).then_some(hints)
    }
}

pub fn require(context: &Context, kind: SharedKind) -> Result<()> {
    context.require(ApiExtension::UnifiedSharedMemory)?;
    context.require_sharing(if kind == SharedKind::Device { Sharing::None } else { Sharing::Fine })
}

pub fn allocate_on_host(context: Handle<Context>, options: Options, bytes: usize, alignment: u32) -> Result<RawHandle> {
    allocate(SharedKind::Host, context, None, options, bytes, alignment)
}

pub fn allocate_on_device(
    context: Handle<Context>,
    device: Handle<Device>,
    options: Options,
    bytes: usize,
    alignment: u32,
) -> Result<RawHandle> {
    allocate(SharedKind::Device, context, Some(device), options, bytes, alignment)
}

pub fn allocate_shared(
    context: Handle<Context>,
    device: Handle<Device>,
    options: Options,
    bytes: usize,
    alignment: u32,
) -> Result<RawHandle> {
    allocate(SharedKind::Migrating, context, (!device.is_null()).then_some(device), options, bytes, alignment)
}

fn allocate(
    kind: SharedKind,
    context: Handle<Context>,
    device: Option<Handle<Device>>,
    options: Options,
    bytes: usize,
    alignment: u32,
) -> Result<RawHandle> {
    const ALIGNMENT: usize = runtime::Memory::ALIGNMENT;
    let context = context.get()?;
    let device = device.map(|device| device::find_among(&context.devices, &device.get()?)).transpose()?;
    require(&context, kind)?;
    ensure(alignment == 0 || ALIGNMENT.is_multiple_of(alignment as usize), CL_INVALID_VALUE)?;
    let hints = Hints::read(options, kind).ok_or(CL_INVALID_PROPERTY)?.bits();
    ensure(context.can_allocate(bytes), CL_INVALID_BUFFER_SIZE)?;
    let allocation = SharedAllocation::new_in(&context.core, kind, bytes, ALIGNMENT, BufferAccess::ReadWrite)
        .map_err(|_| CL_OUT_OF_RESOURCES)?;
    let device = device.map(|device| device.core.clone());
    Ok(RawHandle(context.core.shared().add(SharedAllocation { device, hints, ..allocation })))
}

fn allocation_at(context: &Context, pointer: Address) -> Option<SharedAllocation> {
    context.core.shared().allocation_at(pointer.0).filter(|allocation| allocation.kind.is_unified())
}

pub fn free(context: Handle<Context>, pointer: Address) -> Result<()> {
    let context = context.get()?;
    let is_known = pointer.is_null() || context.core.shared().remove(pointer.0, SharedKind::is_unified).is_some();
    ensure(is_known, CL_INVALID_VALUE)
}

pub fn free_when_unused(handle: Handle<Context>, pointer: Address) -> Result<()> {
    let context = handle.get()?;
    if let Some(allocation) = allocation_at(&context, pointer).filter(|found| found.memory.address() == pointer.0) {
        context.core.shared().wait_for_users(&allocation);
    }
    free(handle, pointer)
}

pub fn info(context: Handle<Context>, pointer: Address, query: cl_uint, reply: Reply) -> Result<()> {
    const CL_MEM_ALLOC_FLAGS: cl_uint = CL_MEM_ALLOC_FLAGS_INTEL as cl_uint;
    let context = context.get()?;
    let allocation = allocation_at(&context, pointer);
    match query {
        CL_MEM_ALLOC_TYPE_INTEL => reply.uint(match allocation.map(|allocation| allocation.kind) {
            Some(SharedKind::Host) => CL_MEM_TYPE_HOST_INTEL,
            Some(SharedKind::Device) => CL_MEM_TYPE_DEVICE_INTEL,
            Some(SharedKind::Migrating) => CL_MEM_TYPE_SHARED_INTEL,
            Some(SharedKind::Coarse | SharedKind::Fine) | None => CL_MEM_TYPE_UNKNOWN_INTEL,
        }),
        CL_MEM_ALLOC_BASE_PTR_INTEL => reply.size(allocation.map_or(0, |allocation| allocation.memory.address())),
        CL_MEM_ALLOC_SIZE_INTEL => reply.size(allocation.map_or(0, |allocation| allocation.memory.bytes())),
        CL_MEM_ALLOC_DEVICE_INTEL => {
            let member = |core| context.devices.iter().find(|device| Arc::ptr_eq(&device.core, &core));
            let device = allocation.and_then(|allocation| member(allocation.device?));
            reply.value(device.map_or(RawHandle::NULL, |device| device.handle()))
        }
        CL_MEM_ALLOC_FLAGS => reply.ulong(allocation.map_or(0, |allocation| allocation.hints)),
        _ => Err(Error(CL_INVALID_VALUE)),
    }
}
