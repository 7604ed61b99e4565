//! Memory objects, and buffers in particular.

mod flags;
pub mod format;
pub mod image;
pub mod pipe;
pub mod requirements;
pub mod svm;
pub mod usm;

pub use flags::{Access, Flags};

use crate::boundary::*;
use crate::context::Context;
use crate::device::Device;
use cranecl_runtime::{self as runtime, ApiExtension, Command, Contents};
use opencl_sys::*;
use std::sync::Arc;

pub struct Memory {
    pub core: Arc<runtime::Memory>,
    /// What it was made from: a sub-buffer's buffer, or an image's buffer or image.
    pub parent: Option<Ref<Memory>>,
    pub context: Ref<Context>,
    pub flags: Flags,
    properties: Vec<cl_mem_properties>,
}

impl Kind for Memory {
    const INVALID: cl_int = CL_INVALID_MEM_OBJECT;
    const NAME: Option<&str> = Some("memory object");
}

impl Handle<Memory> {
    pub fn buffer(self) -> Result<Ref<Memory>> {
        Ok(Some(self.get()?).filter(|memory| memory.is_buffer()).ok_or(CL_INVALID_MEM_OBJECT)?)
    }

    pub fn image(self) -> Result<(Ref<Memory>, runtime::Image)> {
        let memory = self.get()?;
        let image = *memory.core.as_image().ok_or(CL_INVALID_MEM_OBJECT)?;
        Ok((memory, image))
    }
}

impl Memory {
    fn is_buffer(&self) -> bool {
        self.core.as_image().is_none() && self.core.as_pipe().is_none()
    }

    fn has_device_address(&self) -> bool {
        let buffer = self.parent.as_ref().map_or(self, |parent| parent);
        self.core.as_image().is_none() && asks_for_device_address(&buffer.properties)
    }

    fn uses_svm_pointer(&self) -> bool {
        let allocation = self.context.core.shared().allocation_at(self.core.address());
        self.core.as_image().is_none() && allocation.is_some_and(|allocation| !allocation.kind.is_unified())
    }
}

fn asks_for_device_address(properties: &[cl_mem_properties]) -> bool {
    property(properties, CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT) == Some(CL_TRUE.into())
}

fn read_properties(context: &Context, properties: Properties<cl_mem_properties>) -> Result<Vec<cl_mem_properties>> {
    let properties = properties.pairs(&[CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT]).ok_or(CL_INVALID_PROPERTY)?;
    if let Some(value) = property(&properties, CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT) {
        context.require(ApiExtension::BufferDeviceAddress)?;
        ensure(value <= CL_TRUE.into(), CL_INVALID_PROPERTY)?;
    }
    Ok(properties)
}

pub fn create_buffer(context: Handle<Context>, flags: cl_mem_flags, host: Span) -> Result<Ref<Memory>> {
    create_buffer_with_properties(context, Properties::none(), flags, host)
}

pub fn create_buffer_with_properties(
    context: Handle<Context>,
    properties: Properties<cl_mem_properties>,
    flags: cl_mem_flags,
    host: Span,
) -> Result<Ref<Memory>> {
    let context = context.get()?;
    let (properties, flags, bytes) =
        (read_properties(&context, properties)?, Flags::new(&context, flags)?, host.length());
    ensure(context.can_allocate(bytes), CL_INVALID_BUFFER_SIZE)?;
    flags.check_host_pointer(host.address())?;
    let host = || {
        let region = host.region().ok_or(CL_INVALID_HOST_PTR)?;
        context.core.shared().adopt(region).ok_or(CL_INVALID_BUFFER_SIZE)
    };
    let contents = if flags.contains(Flags::USE_HOST_PTR) { Contents::Host(host()?) } else { Contents::Fresh };
    let core = runtime::Memory::buffer(context.core.clone(), bytes, contents, flags.kernel_access())?;
    if flags.contains(Flags::COPY_HOST_PTR) {
        Command::copy(host()?, core.whole()).run_now(&context.devices[0].core)?;
    }
    if asks_for_device_address(&properties) {
        context.core.expose(&core);
    }
    Ok(Object::new(Memory { core, parent: None, context, flags, properties }))
}

pub fn create_sub_buffer(
    buffer: Handle<Memory>,
    flags: cl_mem_flags,
    create_type: cl_buffer_create_type,
    region: In<cl_buffer_region>,
) -> Result<Ref<Memory>> {
    let parent = buffer.buffer()?;
    ensure(parent.parent.is_none(), CL_INVALID_MEM_OBJECT)?;
    let flags = Flags::new(&parent.context, flags)?.within(parent.flags)?;
    ensure(create_type == CL_BUFFER_CREATE_TYPE_REGION, CL_INVALID_VALUE)?;
    let cl_buffer_region { origin, size } = region.get().ok_or(CL_INVALID_VALUE)?;
    ensure(size > 0, CL_INVALID_BUFFER_SIZE)?;
    parent.core.span(origin, size).ok_or(CL_INVALID_VALUE)?;
    let suits = |device: &Ref<Device>| origin.is_multiple_of(device.profile().sub_buffer_alignment);
    ensure(parent.context.devices.iter().any(suits), CL_MISALIGNED_SUB_BUFFER_OFFSET)?;
    let context = parent.context.clone();
    let core = runtime::Memory::buffer(
        context.core.clone(),
        size,
        Contents::Part(parent.core.clone(), origin),
        flags.kernel_access(),
    )?;
    Ok(Object::new(Memory { core, parent: Some(parent), context, flags, properties: Vec::new() }))
}

pub fn on_destruction(memory: Handle<Memory>, callback: Notify, data: UserData) -> Result<()> {
    let memory = memory.get()?;
    memory.core.on_drop(memory.destructor(callback, data)?);
    Ok(())
}

pub fn info(memory: Handle<Memory>, query: cl_uint, reply: Reply) -> Result<()> {
    let memory = memory.get()?;
    let (core, parent) = (&memory.core, memory.parent.as_ref());
    match query {
        CL_MEM_TYPE if core.as_pipe().is_some() => reply.uint(CL_MEM_OBJECT_PIPE),
        CL_MEM_TYPE => {
            reply.uint(core.as_image().map_or(CL_MEM_OBJECT_BUFFER, |image| image::type_code(image.image_type)))
        }
        CL_MEM_FLAGS => reply.ulong(memory.flags.bits()),
        CL_MEM_SIZE => reply.size(core.bytes()),
        CL_MEM_HOST_PTR => reply.size(if memory.flags.contains(Flags::USE_HOST_PTR) { core.address() } else { 0 }),
        CL_MEM_MAP_COUNT => reply.uint(core.map_count() as cl_uint),
        CL_MEM_REFERENCE_COUNT => reply.uint(memory.references()),
        CL_MEM_CONTEXT => reply.value(memory.context.handle()),
        CL_MEM_ASSOCIATED_MEMOBJECT => reply.value(parent.map_or(RawHandle::NULL, |parent| parent.handle())),
        CL_MEM_OFFSET => reply.size(parent.map_or(0, |parent| core.address() - parent.core.address())),
        CL_MEM_USES_SVM_POINTER => reply.flag(memory.uses_svm_pointer()),
        CL_MEM_DEVICE_ADDRESS_EXT => {
            ensure(memory.has_device_address(), CL_INVALID_OPERATION)?;
            let addresses = memory.context.devices.iter().map(|device| core.address_on(&device.core));
            reply.list(&Vec::from_iter(addresses.map(|address| address as cl_mem_device_address_ext)))
        }
        CL_MEM_PROPERTIES => reply.list(&memory.properties),
        _ => Err(Error(CL_INVALID_VALUE)),
    }
}
