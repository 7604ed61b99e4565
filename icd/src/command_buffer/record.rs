//! Adding commands to a command buffer.

use super::dispatch::{Dispatch, Fields, MutableCommand};
use super::{Assertions, CommandBuffer, Entry, flags};
use crate::boundary::*;
use crate::enqueue::kernel::Request;
use crate::enqueue::{Sink, Target, titles};
use crate::kernel::Kernel;
use crate::queue::Queue;
use cranecl_runtime::{ApiExtension, Command, Ordering, Recordable, lock};
use opencl_sys::*;
use std::sync::Arc;

pub type InBuffer = Recorded<CommandBuffer, Queue>;

/// A command's place in a command buffer, checked. A sync point is a step's number plus one, so zero is never valid.
pub struct Recorder {
    buffer: Ref<CommandBuffer>,
    /// Among the buffer's.
    queue: usize,
    properties: Properties<cl_command_properties_khr>,
    wait_list: Vec<usize>,
    points: SyncPoints,
}

impl Target for InBuffer {
    type Links = SyncPoints;

    fn open(self, points: SyncPoints) -> Result<(Ref<Queue>, Sink)> {
        let buffer = self.buffer.get()?;
        let queue = buffer.find_queue(self.queue)?;
        let steps = Some(lock(&buffer.state)).filter(|state| !state.is_finalised).map(|state| state.entries.len());
        let steps = steps.ok_or(CL_INVALID_OPERATION)?;
        let step = |point: cl_uint| (point as usize).checked_sub(1).filter(|&step| step < steps);
        let wait_list = points.after.optional().ok().and_then(|points| points.map(step).collect());
        let wait_list = wait_list.ok_or(CL_INVALID_SYNC_POINT_WAIT_LIST_KHR)?;
        let own_queue = buffer.queues[queue].clone();
        Ok((
            own_queue,
            Sink::Buffer(Box::new(Recorder { buffer, queue, properties: self.properties, wait_list, points })),
        ))
    }
}

impl CommandBuffer {
    fn find_queue(&self, queue: Handle<Queue>) -> Result<usize> {
        if queue.is_null() {
            return ensure(self.queues.len() == 1, CL_INVALID_COMMAND_QUEUE).map(|()| 0);
        }
        ensure(self.queues[0].device.profile().has(ApiExtension::MultiDeviceBuffer), CL_INVALID_COMMAND_QUEUE)?;
        let queue = queue.get()?;
        ensure(queue.context == *self.context(), CL_INVALID_CONTEXT)?;
        Ok(self.queues.iter().position(|own| *own == queue).ok_or(CL_INVALID_COMMAND_QUEUE)?)
    }
}

impl Recorder {
    /// For any command but a launch.
    pub fn add(self, command_type: cl_command_type, command: Command, ordering: Ordering) -> Result<()> {
        ensure(self.properties.pairs(&[]).is_some() && self.points.command.is_null(), CL_INVALID_VALUE)?;
        self.push(Entry { command_type, dispatch: None, handle: None }, Some(Recordable::new(command)?), ordering)
    }

    pub fn add_launch(self, kernel: Ref<Kernel>, request: Request) -> Result<()> {
        let device = &self.buffer.queues[self.queue].device;
        let can_change = device.profile().has(ApiExtension::MutableDispatch);
        let known = [CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR, CL_MUTABLE_DISPATCH_ASSERTS_KHR];
        let properties = self.properties.pairs(if can_change { &known } else { &[] }).ok_or(CL_INVALID_VALUE)?;
        ensure(can_change || self.points.command.is_null(), CL_INVALID_VALUE)?;
        let fields = flags(&properties, CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR)?.unwrap_or(Fields::all());
        let assertions = flags(&properties, CL_MUTABLE_DISPATCH_ASSERTS_KHR)?.unwrap_or(Assertions::empty());
        let counts_groups = (assertions | self.buffer.assertions).contains(Assertions::NO_MORE_GROUPS);
        ensure(!counts_groups || request.local.is_some(), CL_INVALID_VALUE)?;
        let fields = if self.buffer.is_mutable { fields } else { Fields::empty() };
        let mut dispatch =
            Dispatch { own: Kernel::clone(&kernel), kernel, request, fields, properties, is_uniform: None };
        let work = dispatch.work_on(device)?;
        let entry = Entry { command_type: CL_COMMAND_NDRANGE_KERNEL, dispatch: Some(Arc::new(dispatch)), handle: None };
        self.push(entry, work, Ordering::default())
    }

    fn push(self, mut entry: Entry, work: Option<Arc<Recordable>>, ordering: Ordering) -> Result<()> {
        let Self { buffer, queue, wait_list, points, .. } = self;
        let is_in_order = !buffer.queues[queue].core.mode().out_of_order;
        let mut state = lock(&buffer.state);
        ensure(!state.is_finalised, CL_INVALID_OPERATION)?;
        let point = cl_uint::try_from(state.entries.len() + 1).map_err(|_| CL_OUT_OF_RESOURCES)?;
        let step =
            state.recording.add((titles::of(entry.command_type), work), (queue, is_in_order), &wait_list, ordering);
        if !points.command.is_null() {
            points.command.set(entry.handle.insert(MutableCommand::new(&buffer, step)?).handle());
        }
        state.entries.push(entry);
        points.made.set(point);
        Ok(())
    }
}
