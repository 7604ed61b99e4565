//! Semaphores.

use crate::boundary::*;
use crate::context::Context;
use crate::device::{self, Device};
use crate::enqueue::{Events, Waits};
use crate::queue::Queue;
use cranecl_runtime::{self as runtime, ApiExtension};
use opencl_sys::*;

pub const TYPES: [cl_semaphore_type_khr; 1] = [CL_SEMAPHORE_TYPE_BINARY_KHR];

pub struct Semaphore {
    core: runtime::Semaphore,
    context: Ref<Context>,
    /// The one whose queues can use it.
    device: Ref<Device>,
    properties: Vec<cl_semaphore_properties_khr>,
}

impl Kind for Semaphore {
    const INVALID: cl_int = CL_INVALID_SEMAPHORE_KHR;
    const NAME: Option<&str> = Some("semaphore");
}

#[expect(unsafe_code, reason = "only it knows where the list ends")]
pub fn create(context: Handle<Context>, given: Properties<cl_semaphore_properties_khr>) -> Result<Ref<Semaphore>> {
    let context = context.get()?;
    let (mut properties, mut has_type, mut device) = (Vec::new(), false, None);
    // SAFETY: the loop ends at the terminator, or at the first word that is wrong.
    let mut words = unsafe { given.words() }.inspect(|&word| properties.push(word));
    while let Some(name) = words.next().filter(|&name| name != 0) {
        match cl_uint::try_from(name) {
            Ok(CL_SEMAPHORE_TYPE_KHR) if !has_type => {
                has_type = true;
                ensure(words.next() == Some(CL_SEMAPHORE_TYPE_BINARY_KHR.into()), CL_INVALID_PROPERTY)?;
            }
            Ok(CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR) if device.is_none() => {
                let named = Handle::<Device>::new(words.next().unwrap_or(0) as usize).get()?;
                device::find_among(&context.devices, &named)?;
                ensure(words.next() == Some(CL_SEMAPHORE_DEVICE_HANDLE_LIST_END_KHR.into()), CL_INVALID_DEVICE)?;
                device = Some(named);
            }
            _ => return Err(Error(CL_INVALID_PROPERTY)),
        }
    }
    drop(words);
    ensure(has_type, CL_INVALID_VALUE)?;
    ensure(device.is_some() || context.devices.len() == 1, CL_INVALID_PROPERTY)?;
    let device = device.unwrap_or_else(|| context.devices[0].clone());
    ensure(device.profile().has(ApiExtension::Semaphore), CL_INVALID_OPERATION)?;
    Ok(Object::new(Semaphore { core: runtime::Semaphore::default(), context, device, properties }))
}

/// Signals or waits. Binary semaphores take no payloads.
pub fn enqueue<const COMMAND: cl_command_type>(
    queue: Handle<Queue>,
    semaphores: List<Handle<Semaphore>>,
    _: Ignored<*const cl_semaphore_payload_khr>,
    events: Events,
) -> Result<()> {
    let queue = queue.get()?;
    let semaphores = semaphores.required()?.map(Handle::get).collect::<Result<Vec<_>>>()?;
    for semaphore in &semaphores {
        let devices = std::slice::from_ref(&semaphore.device);
        ensure(device::find_among(devices, &queue.device).is_ok(), CL_INVALID_COMMAND_QUEUE)?;
        ensure(semaphore.context == queue.context, CL_INVALID_CONTEXT)?;
    }
    let waits = Waits::new(&queue, events)?;
    ensure(waits.list().all(|event| event.status().is_ok()), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)?;
    let enqueue = match COMMAND {
        CL_COMMAND_SEMAPHORE_SIGNAL_KHR => runtime::Semaphore::signal_all,
        _ => runtime::Semaphore::wait_for_all,
    };
    let cores = Vec::from_iter(semaphores.iter().map(|semaphore| &semaphore.core));
    let event = enqueue(&cores, &queue.core, &Vec::from_iter(waits.list()));
    waits.give(queue, event, COMMAND);
    Ok(())
}

pub fn info(semaphore: Handle<Semaphore>, query: cl_uint, reply: Reply) -> Result<()> {
    let semaphore = semaphore.get()?;
    match query {
        CL_SEMAPHORE_CONTEXT_KHR => reply.value(semaphore.context.handle()),
        CL_SEMAPHORE_REFERENCE_COUNT_KHR => reply.uint(semaphore.references()),
        CL_SEMAPHORE_PROPERTIES_KHR => reply.list(&semaphore.properties),
        CL_SEMAPHORE_TYPE_KHR => reply.uint(CL_SEMAPHORE_TYPE_BINARY_KHR),
        CL_SEMAPHORE_PAYLOAD_KHR => reply.ulong(semaphore.core.is_signalled().into()),
        CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR => reply.value(semaphore.device.handle()),
        _ => Err(Error(CL_INVALID_VALUE)),
    }
}

/// `clGetSemaphoreHandleForTypeKHR`, which applications look up with the others. No semaphore is made for export.
pub fn export(semaphore: Handle<Semaphore>, device: Handle<Device>, _: cl_uint, _: Reply) -> Result<()> {
    device.expect(&semaphore.get()?.device)?;
    Err(Error(CL_INVALID_VALUE))
}
