//! Command queues.

use crate::boundary::*;
use crate::context::Context;
use crate::device::{self, Device};
use crate::device_queue;
use bitflags::bitflags;
use cranecl_runtime::{self as runtime, ApiExtension, Hint, QueueHints, QueueMode};
use opencl_sys::*;
use std::sync::Arc;

bitflags! {
    #[derive(Clone, Copy)]
    pub struct QueueFlags: cl_command_queue_properties {
        const OUT_OF_ORDER = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
        const PROFILING = CL_QUEUE_PROFILING_ENABLE;
    }
}

impl QueueFlags {
    /// Those that a device offers.
    pub fn of(device: &Device) -> Self {
        if device.profile().has_out_of_order_queues { Self::all() } else { Self::PROFILING }
    }
}

pub struct Queue {
    pub core: Arc<runtime::Queue>,
    pub context: Ref<Context>,
    pub device: Ref<Device>,
    properties: Vec<cl_queue_properties>,
}

impl Kind for Queue {
    const INVALID: cl_int = CL_INVALID_COMMAND_QUEUE;
    const NAME: Option<&str> = Some("command queue");
}

fn to_mode(bits: cl_command_queue_properties) -> Result<QueueMode> {
    let flags = QueueFlags::from_bits(bits).ok_or(CL_INVALID_VALUE)?;
    Ok(QueueMode {
        out_of_order: flags.contains(QueueFlags::OUT_OF_ORDER),
        profiling: flags.contains(QueueFlags::PROFILING),
    })
}

fn to_bits(mode: QueueMode) -> cl_command_queue_properties {
    let mut flags = QueueFlags::empty();
    flags.set(QueueFlags::OUT_OF_ORDER, mode.out_of_order);
    flags.set(QueueFlags::PROFILING, mode.profiling);
    flags.bits()
}

/// Priorities and throttles have the same three values.
fn to_hint(value: Option<cl_queue_properties>, is_supported: bool) -> Result<Hint> {
    match value.map(cl_uint::try_from) {
        None => Ok(Hint::Medium),
        Some(Ok(CL_QUEUE_PRIORITY_LOW_KHR)) if is_supported => Ok(Hint::Low),
        Some(Ok(CL_QUEUE_PRIORITY_MED_KHR)) if is_supported => Ok(Hint::Medium),
        Some(Ok(CL_QUEUE_PRIORITY_HIGH_KHR)) if is_supported => Ok(Hint::High),
        Some(_) => Err(Error(CL_INVALID_VALUE)),
    }
}

pub fn create(context: Handle<Context>, device: Handle<Device>, bits: cl_bitfield) -> Result<Ref<Queue>> {
    new(context, device, || Ok((to_mode(bits)?, Vec::new())))
}

pub fn create_with_properties(
    context: Handle<Context>,
    device: Handle<Device>,
    properties: Properties<cl_queue_properties>,
) -> Result<Ref<Queue>> {
    new(context, device, || {
        let known = [CL_QUEUE_PROPERTIES, CL_QUEUE_SIZE].map(u64::from);
        let properties = properties.pairs(&[known, [CL_QUEUE_PRIORITY_KHR, CL_QUEUE_THROTTLE_KHR]].concat());
        let properties = properties.ok_or(CL_INVALID_VALUE)?;
        let [bits, size] = known.map(|name| property(&properties, name));
        let bits = bits.unwrap_or(0);
        ensure(size.is_none(), CL_INVALID_VALUE)?;
        Ok((to_mode(bits)?, properties))
    })
}

fn new(
    context: Handle<Context>,
    device: Handle<Device>,
    properties: impl FnOnce() -> Result<(QueueMode, Vec<cl_queue_properties>)>,
) -> Result<Ref<Queue>> {
    let (context, device) = (context.get()?, device.get()?);
    device::find_among(&context.devices, &device)?;
    let (mode, properties) = properties()?;
    ensure(to_bits(mode) & !QueueFlags::of(&device).bits() == 0, CL_INVALID_QUEUE_PROPERTIES)?;
    let hint = |name, extension| to_hint(property(&properties, name), device.profile().has(extension));
    let hints = QueueHints {
        priority: hint(CL_QUEUE_PRIORITY_KHR, ApiExtension::PriorityHints)?,
        throttle: hint(CL_QUEUE_THROTTLE_KHR, ApiExtension::ThrottleHints)?,
    };
    let core = runtime::Queue::with_hints(context.core.clone(), device.core.clone(), mode, hints);
    Ok(Object::new(Queue { core, context, device, properties }))
}

pub fn release(queue: Handle<Queue>) -> Result<()> {
    flush(queue)?;
    crate::boundary::release(queue)
}

pub fn info(queue: Handle<Queue>, query: cl_uint, reply: Reply) -> Result<()> {
    let queue = queue.get()?;
    match query {
        CL_QUEUE_CONTEXT => reply.value(queue.context.handle()),
        CL_QUEUE_DEVICE => reply.value(queue.device.handle()),
        CL_QUEUE_REFERENCE_COUNT => reply.uint(queue.references()),
        CL_QUEUE_PROPERTIES => reply.ulong(to_bits(queue.core.mode())),
        CL_QUEUE_PROPERTIES_ARRAY => reply.list(&queue.properties),
        CL_QUEUE_DEVICE_DEFAULT => reply.value(device_queue::default_handle(&queue.context, &queue.device)),
        // Only a queue on a device has a size.
        CL_QUEUE_SIZE => Err(Error(CL_INVALID_COMMAND_QUEUE)),
        _ => Err(Error(CL_INVALID_VALUE)),
    }
}

pub fn set_property(queue: Handle<Queue>, bits: cl_bitfield, enable: bool, before: Out<cl_bitfield>) -> Result<()> {
    let queue = queue.get()?;
    to_mode(bits)?;
    let old = to_bits(queue.core.mode());
    let new = if enable { old | bits } else { old & !bits };
    ensure(new & !QueueFlags::of(&queue.device).bits() == 0, CL_INVALID_QUEUE_PROPERTIES)?;
    before.set(old);
    if (old ^ new) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0 {
        queue.core.finish()?;
    }
    queue.core.set_mode(to_mode(new)?);
    Ok(())
}

pub fn flush(queue: Handle<Queue>) -> Result<()> {
    queue.get()?.core.flush();
    Ok(())
}

pub fn finish(queue: Handle<Queue>) -> Result<()> {
    Ok(queue.get()?.core.finish()?)
}
