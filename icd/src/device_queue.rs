//! Queues on the device. They are a kind of their own, so every call for a host's queue refuses them. The calls that
//! take both come here first.

use crate::boundary::{self, *};
use crate::context::Context;
use crate::device::{self, Device};
use crate::queue::{self, Queue};
use cranecl_runtime as runtime;
use cranecl_runtime::compiler::enqueue::QueueId;
use cranecl_runtime::compiler::ir::Feature;
use opencl_sys::*;
use std::sync::OnceLock;

/// What a queue on the device may have beside `CL_QUEUE_ON_DEVICE` and `CL_QUEUE_ON_DEVICE_DEFAULT`.
pub const MODES: cl_command_queue_properties = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

pub struct DeviceQueue {
    /// Kernels know it by its handle, so this is made after that.
    core: OnceLock<runtime::DeviceQueue>,
    pub context: Ref<Context>,
    device: Ref<Device>,
    bits: cl_command_queue_properties,
    bytes: cl_uint,
    properties: Vec<cl_queue_properties>,
}

impl Kind for DeviceQueue {
    const INVALID: cl_int = CL_INVALID_COMMAND_QUEUE;
    const NAME: Option<&str> = Some("command queue");
}

pub fn id(queue: &Ref<DeviceQueue>) -> QueueId {
    QueueId(queue.handle().0 as u64)
}

fn default_of(context: &Context, device: &Device) -> Option<Ref<DeviceQueue>> {
    Handle::new(runtime::DeviceQueue::default_of(&context.core, &device.core).0 as usize).get().ok()
}

pub fn default_handle(context: &Context, device: &Device) -> RawHandle {
    default_of(context, device).map_or(RawHandle::NULL, Into::into)
}

fn on_device(queue: Handle<Queue>) -> Option<Ref<DeviceQueue>> {
    queue.peek()
}

pub fn create(
    context: Handle<Context>,
    device: Handle<Device>,
    given: Properties<cl_queue_properties>,
) -> Result<RawHandle> {
    let known = [CL_QUEUE_PROPERTIES.into(), CL_QUEUE_SIZE.into(), CL_QUEUE_PRIORITY_KHR, CL_QUEUE_THROTTLE_KHR];
    let properties = given.pairs(&known).unwrap_or_default();
    let [bits, size, priority, throttle] = known.map(|name| property(&properties, name));
    let Some(bits) = bits.filter(|bits| bits & CL_QUEUE_ON_DEVICE != 0) else {
        return queue::create_with_properties(context, device, given).map(Into::into);
    };
    let (context, device) = (context.get()?, device.get()?);
    device::find_among(&context.devices, &device)?;
    let is_known = bits & !(MODES | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT) == 0;
    ensure(is_known && bits & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0, CL_INVALID_VALUE)?;
    ensure(device.supports(Feature::DeviceEnqueue) && priority.or(throttle).is_none(), CL_INVALID_QUEUE_PROPERTIES)?;
    let bytes = size.filter(|&size| size > 0).unwrap_or(runtime::DeviceQueue::PREFERRED_BYTES.into());
    ensure(bytes <= runtime::DeviceQueue::MAX_BYTES.into(), CL_INVALID_VALUE)?;
    let is_default = bits & CL_QUEUE_ON_DEVICE_DEFAULT != 0;
    if is_default && let Some(existing) = default_of(&context, &device) {
        existing.clone().retain();
        return Ok(existing.handle());
    }
    let queue =
        Object::new(DeviceQueue { core: OnceLock::new(), context, device, bits, bytes: bytes as cl_uint, properties });
    let core =
        runtime::DeviceQueue::new(queue.context.core.clone(), queue.device.core.clone(), id(&queue), queue.bytes);
    let core = core.inspect_err(|_| _ = queue.clone().release())?;
    if is_default {
        core.make_default();
    }
    queue.core.get_or_init(|| core);
    Ok(queue.handle())
}

pub fn set_default(context: Handle<Context>, device: Handle<Device>, queue: Handle<DeviceQueue>) -> Result<()> {
    let (context, device) = (context.get()?, device.get()?);
    device::find_among(&context.devices, &device)?;
    ensure(device.supports(Feature::DeviceEnqueue), CL_INVALID_OPERATION)?;
    let queue = queue.get()?;
    ensure(queue.context == context && queue.device == device, CL_INVALID_COMMAND_QUEUE)?;
    queue.core.get().inspect(|core| core.make_default());
    Ok(())
}

pub fn retain(queue: Handle<Queue>) -> Result<()> {
    on_device(queue).map(Object::retain).map_or_else(|| boundary::retain(queue), Ok)
}

pub fn release(queue: Handle<Queue>) -> Result<()> {
    on_device(queue).map_or_else(|| queue::release(queue), Object::release)
}

pub fn info(handle: Handle<Queue>, query: cl_uint, reply: Reply) -> Result<()> {
    let Some(queue) = on_device(handle) else { return queue::info(handle, query, reply) };
    match query {
        CL_QUEUE_CONTEXT => reply.value(queue.context.handle()),
        CL_QUEUE_DEVICE => reply.value(queue.device.handle()),
        CL_QUEUE_REFERENCE_COUNT => reply.uint(queue.references()),
        CL_QUEUE_PROPERTIES => reply.ulong(queue.bits),
        CL_QUEUE_PROPERTIES_ARRAY => reply.list(&queue.properties),
        CL_QUEUE_DEVICE_DEFAULT => reply.value(default_handle(&queue.context, &queue.device)),
        CL_QUEUE_SIZE => reply.uint(queue.bytes),
        _ => Err(Error(CL_INVALID_VALUE)),
    }
}
