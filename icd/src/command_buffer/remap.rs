//! `clRemapCommandBufferKHR`: a copy of a command buffer for other queues, whose devices must allow its commands.

use super::dispatch::MutableCommand;
use super::{CommandBuffer, Entry, State, queue_list};
use crate::boundary::*;
use crate::device::Device;
use crate::platform;
use crate::queue::Queue;
use cranecl_runtime::{ApiExtension, Sharing, lock};
use opencl_sys::*;
use std::sync::Arc;

pub fn remap(
    original: Handle<CommandBuffer>,
    is_automatic: bool,
    queues: List<Handle<Queue>>,
    (handles, new_handles): (List<Handle<MutableCommand>>, Room<RawHandle>),
) -> Result<Ref<CommandBuffer>> {
    let (original, queues) = (original.get()?, queue_list(queues)?);
    ensure(platform::has(ApiExtension::MultiDeviceBuffer), CL_INVALID_OPERATION)?;
    ensure(is_automatic || queues.len() == original.queues.len(), CL_INVALID_VALUE)?;
    ensure(new_handles.is_null() == handles.is_null(), CL_INVALID_VALUE)?;
    let steps: Option<Vec<_>> = handles.optional()?.map(|handle| handle.get().ok()?.step_in(&original)).collect();
    let steps = steps.ok_or(CL_INVALID_VALUE)?;
    ensure(queues[0].context == *original.context(), CL_INVALID_CONTEXT)?;
    let buffer = CommandBuffer::new(queues, original.properties.clone())?;

    let old = lock(&original.state).clone();
    let mut state = old.clone();
    for from in 0..original.queues.len() {
        // Left to choose, it spreads the queues evenly, and passes over a device that refuses a command.
        let mut choices = (0..buffer.queues.len()).cycle().skip(from).take(buffer.queues.len());
        let mut outcome = Err(Error(CL_INVALID_VALUE));
        while let Some(to) = choices.next().filter(|&to| outcome.is_err() && (is_automatic || to == from)) {
            let mut steps = (0..old.entries.len()).filter(|&step| old.recording.step(step).0 == from);
            outcome = steps.try_for_each(|step| state.take_over(&old, step, to, &buffer.queues[to].device));
        }
        outcome?;
    }
    if state.is_finalised {
        state.recording.warm_up(&Vec::from_iter(buffer.queues.iter().map(|queue| &queue.core)));
    }
    let buffer = Object::new(buffer);
    for &step in &steps {
        if state.entries[step].handle.is_none() {
            state.entries[step].handle = Some(MutableCommand::new(&buffer, step)?);
        }
    }
    new_handles
        .fill(steps.iter().map(|&step| state.entries[step].handle.as_ref().map_or(RawHandle::NULL, |it| it.handle())));
    *lock(&buffer.state) = state;
    Ok(buffer)
}

impl State {
    fn take_over(&mut self, old: &Self, step: usize, queue: usize, device: &Device) -> Result<()> {
        let Entry { command_type, ref dispatch, .. } = old.entries[step];
        let mut dispatch = dispatch.as_deref().cloned();
        let work = match &mut dispatch {
            Some(dispatch) => dispatch.work_on(device)?,
            None => old.recording.step(step).1.cloned(),
        };
        work.iter().flat_map(|work| work.objects()).try_for_each(|memory| device.admit(memory))?;
        let is_shared = matches!(command_type, CL_COMMAND_SVM_MEMCPY | CL_COMMAND_SVM_MEMFILL);
        ensure(!is_shared || device.profile().sharing > Sharing::None, CL_INVALID_OPERATION)?;
        self.recording.replace(step, queue, work);
        self.entries[step] = Entry { command_type, dispatch: dispatch.map(Arc::new), handle: None };
        Ok(())
    }
}
