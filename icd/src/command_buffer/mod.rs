//! Command buffers: making, finalising and replaying them. [`crate::enqueue`] checks and builds their commands.

mod dispatch;
mod record;
pub mod remap;
pub mod update;

pub use dispatch::command_info;
pub use record::{InBuffer, Recorder};

use crate::boundary::*;
use crate::context::Context;
use crate::device::Device;
use crate::enqueue::{Events, Waits};
use crate::platform::PLATFORM;
use crate::queue::{Queue, QueueFlags};
use bitflags::bitflags;
use cranecl_runtime::compiler::ir::Feature;
use cranecl_runtime::{ApiExtension, Recording, lock};
use dispatch::{Dispatch, Fields, MutableCommand};
use opencl_sys::*;
use smallvec::SmallVec;
use std::sync::{Arc, Mutex};

/// `opencl-sys` has the wrong number for it.
const CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR: cl_command_buffer_properties_khr = 0x12B7;

pub const PLATFORM_CAPABILITIES: cl_bitfield = CL_COMMAND_BUFFER_PLATFORM_UNIVERSAL_SYNC_KHR
    | CL_COMMAND_BUFFER_PLATFORM_REMAP_QUEUES_KHR
    | CL_COMMAND_BUFFER_PLATFORM_AUTOMATIC_REMAP_KHR;

bitflags! {
    #[derive(Clone, Copy)]
    struct Flags: cl_command_buffer_flags_khr {
        const SIMULTANEOUS_USE = CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR;
        const MUTABLE = CL_COMMAND_BUFFER_MUTABLE_KHR;
        const DEVICE_SIDE_SYNC = CL_COMMAND_BUFFER_DEVICE_SIDE_SYNC_KHR;
    }

    #[derive(Clone, Copy)]
    struct Assertions: cl_mutable_dispatch_asserts_khr {
        const NO_MORE_GROUPS = CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR;
    }
}

/// The value of a property that is a set of flags, if it is given.
fn flags<F: bitflags::Flags<Bits = u64>>(properties: &[cl_properties], name: cl_properties) -> Result<Option<F>> {
    Ok(property(properties, name).map(|bits| F::from_bits(bits).ok_or(CL_INVALID_VALUE)).transpose()?)
}

pub struct CommandBuffer {
    /// There is at least one, and they have one context.
    queues: Vec<Ref<Queue>>,
    properties: Vec<cl_command_buffer_properties_khr>,
    is_mutable: bool,
    assertions: Assertions,
    state: Mutex<State>,
}

impl Kind for CommandBuffer {
    const INVALID: cl_int = CL_INVALID_COMMAND_BUFFER_KHR;
    const NAME: Option<&str> = Some("command buffer");
}

#[derive(Clone, Default)]
struct State {
    recording: Recording,
    /// One for each of the recording's steps.
    entries: Vec<Entry>,
    is_finalised: bool,
}

#[derive(Clone)]
struct Entry {
    command_type: cl_command_type,
    /// Absent unless it launches a kernel.
    dispatch: Option<Arc<Dispatch>>,
    /// Absent unless the application has asked for it.
    handle: Option<Ref<MutableCommand>>,
}

impl CommandBuffer {
    fn new(queues: Vec<Ref<Queue>>, properties: Vec<cl_command_buffer_properties_khr>) -> Result<Self> {
        let all_have = |extension| queues.iter().all(|queue| queue.device.profile().has(extension));
        ensure(queues.iter().all(|queue| queue.context == queues[0].context), CL_INVALID_CONTEXT)?;
        ensure(all_have(ApiExtension::CommandBuffer), CL_INVALID_OPERATION)?;
        ensure(queues.len() == 1 || all_have(ApiExtension::MultiDeviceBuffer), CL_INVALID_VALUE)?;
        let wanted = flags(&properties, CL_COMMAND_BUFFER_FLAGS_KHR)?.unwrap_or(Flags::empty());
        let assertions = flags(&properties, CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR)?;
        let is_changed = wanted.intersects(Flags::SIMULTANEOUS_USE | Flags::MUTABLE) || assertions.is_some();
        ensure(!is_changed || all_have(ApiExtension::MutableDispatch), CL_INVALID_PROPERTY)?;
        let is_synchronised = wanted.contains(Flags::DEVICE_SIDE_SYNC);
        ensure(!is_synchronised || all_have(ApiExtension::MultiDeviceBuffer), CL_INVALID_PROPERTY)?;
        let (is_mutable, assertions) = (wanted.contains(Flags::MUTABLE), assertions.unwrap_or(Assertions::empty()));
        Ok(Self { queues, properties, is_mutable, assertions, state: Mutex::default() })
    }

    fn context(&self) -> &Ref<Context> {
        &self.queues[0].context
    }
}

fn queue_list(queues: List<Handle<Queue>>) -> Result<Vec<Ref<Queue>>> {
    queues.required()?.map(Handle::get).collect()
}

pub fn create(
    queues: List<Handle<Queue>>,
    properties: Properties<cl_command_buffer_properties_khr>,
) -> Result<Ref<CommandBuffer>> {
    let (queues, known) =
        (queue_list(queues)?, [CL_COMMAND_BUFFER_FLAGS_KHR, CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR]);
    CommandBuffer::new(queues, properties.pairs(&known).ok_or(CL_INVALID_VALUE)?).map(Object::new)
}

pub fn finalise(buffer: Handle<CommandBuffer>) -> Result<()> {
    let buffer = buffer.get()?;
    let mut state = lock(&buffer.state);
    ensure(!std::mem::replace(&mut state.is_finalised, true), CL_INVALID_OPERATION)?;
    state.recording.warm_up(&Vec::from_iter(buffer.queues.iter().map(|queue| &queue.core)));
    Ok(())
}

pub fn enqueue(queues: List<Handle<Queue>>, buffer: Handle<CommandBuffer>, events: Events) -> Result<()> {
    let buffer = buffer.get()?;
    let recording = Some(lock(&buffer.state)).filter(|state| state.is_finalised).map(|state| state.recording.clone());
    let recording = recording.ok_or(CL_INVALID_OPERATION)?;
    ensure(queues.count() == 0 || queues.count() as usize == buffer.queues.len(), CL_INVALID_VALUE)?;
    let substitutes = queues.optional()?.map(Handle::get).collect::<Result<Vec<_>>>()?;
    for (substitute, own) in substitutes.iter().zip(&buffer.queues) {
        ensure(substitute.device == own.device, CL_INVALID_DEVICE)?;
        ensure(substitute.context == own.context, CL_INVALID_CONTEXT)?;
    }
    let queues = if substitutes.is_empty() { &buffer.queues } else { &substitutes };
    let waits = Waits::new(&queues[0], events)?;
    let cores = SmallVec::<[_; 2]>::from_iter(queues.iter().map(|queue| &queue.core));
    let event = recording.replay(&cores, &Vec::from_iter(waits.list()), waits.wants_event())?;
    if let Some(event) = event {
        waits.give(queues[0].clone(), event, CL_COMMAND_COMMAND_BUFFER_KHR);
    }
    Ok(())
}

pub fn info(buffer: Handle<CommandBuffer>, query: cl_uint, reply: Reply) -> Result<()> {
    let buffer = buffer.get()?;
    match query {
        CL_COMMAND_BUFFER_NUM_QUEUES_KHR => reply.uint(buffer.queues.len() as cl_uint),
        CL_COMMAND_BUFFER_QUEUES_KHR => reply.list(&Vec::from_iter(buffer.queues.iter().map(|queue| queue.handle()))),
        CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR => reply.uint(buffer.references()),
        CL_COMMAND_BUFFER_STATE_KHR => reply.uint(match &*lock(&buffer.state) {
            State { is_finalised: false, .. } => CL_COMMAND_BUFFER_STATE_RECORDING_KHR,
            State { recording, .. } if recording.is_complete() => CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR,
            _ => CL_COMMAND_BUFFER_STATE_FINALIZED_KHR,
        }),
        CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR => reply.list(&buffer.properties),
        CL_COMMAND_BUFFER_CONTEXT_KHR => reply.value(buffer.context().handle()),
        _ => Err(Error(CL_INVALID_VALUE)),
    }
}

/// The part of `clGetDeviceInfo` that these extensions add.
pub fn device_info(device: &Device, query: cl_uint, reply: Reply) -> Result<()> {
    let has = |extension| device.profile().has(extension);
    let (is_mutable, has_peers) = (has(ApiExtension::MutableDispatch), has(ApiExtension::MultiDeviceBuffer));
    let peers = || PLATFORM.devices.iter().filter(|peer| peer.profile().has(ApiExtension::MultiDeviceBuffer));
    ensure(has(ApiExtension::CommandBuffer), CL_INVALID_VALUE)?;
    match query {
        CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR => {
            let capabilities = [
                (true, CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR),
                (device.supports(Feature::DeviceEnqueue), CL_COMMAND_BUFFER_CAPABILITY_DEVICE_SIDE_ENQUEUE_KHR),
                (is_mutable, CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR),
                (has_peers, CL_COMMAND_BUFFER_CAPABILITY_MULTIPLE_QUEUE_KHR),
            ];
            reply.ulong(capabilities.into_iter().filter(|&(is_there, _)| is_there).map(|(_, bit)| bit).sum())
        }
        CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR => reply.ulong(QueueFlags::of(device).bits()),
        CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR => reply.ulong(0),
        CL_DEVICE_COMMAND_BUFFER_NUM_SYNC_DEVICES_KHR if has_peers => reply.uint(peers().count() as cl_uint),
        CL_DEVICE_COMMAND_BUFFER_SYNC_DEVICES_KHR if has_peers => {
            reply.list(&Vec::from_iter(peers().map(|peer| peer.handle())))
        }
        CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR if is_mutable => reply.ulong(Fields::all().bits()),
        _ => Err(Error(CL_INVALID_VALUE)),
    }
}
