//! Recorded launches, and the handles by which the application changes them.

use super::CommandBuffer;
use crate::boundary::*;
use crate::device::Device;
use crate::enqueue::kernel::Request;
use crate::kernel::Kernel;
use bitflags::bitflags;
use cranecl_runtime::{self as runtime, Recordable, lock};
use opencl_sys::*;
use std::sync::{Arc, Weak};

bitflags! {
    #[derive(Clone, Copy)]
    pub struct Fields: cl_mutable_dispatch_fields_khr {
        const OFFSET = CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR;
        const GLOBAL_SIZE = CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR;
        const LOCAL_SIZE = CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR;
        const ARGUMENTS = CL_MUTABLE_DISPATCH_ARGUMENTS_KHR;
        const EXEC_INFO = CL_MUTABLE_DISPATCH_EXEC_INFO_KHR;
    }
}

/// All that is needed to make a launch again, with changes or for another device.
#[derive(Clone)]
pub struct Dispatch {
    /// The application's, which is only given back.
    pub kernel: Ref<Kernel>,
    /// With the launch's arguments.
    pub own: Kernel,
    pub request: Request,
    /// Those that can be changed.
    pub fields: Fields,
    pub properties: Vec<cl_command_properties_khr>,
    /// Whether its groups have one size, which must stay so. Absent until it has had any.
    pub is_uniform: Option<bool>,
}

impl Dispatch {
    /// Checks it as an enqueued launch is checked. Gives `None` if it lacks arguments that can still be set.
    pub fn work_on(&mut self, device: &Device) -> Result<Option<Arc<Recordable>>> {
        let range = self.request.admit(&self.own, device)?;
        if let Some(is_uniform) = range.map(|range| range.is_uniform()) {
            ensure(*self.is_uniform.get_or_insert(is_uniform) == is_uniform, CL_INVALID_OPERATION)?;
        }
        match Recordable::launch(&self.own.core, &device.core, range) {
            Err(runtime::Error::MissingArgument) if self.fields.contains(Fields::ARGUMENTS) => Ok(None),
            work => Ok(Some(work?)),
        }
    }
}

pub struct MutableCommand {
    buffer: Weak<Object<CommandBuffer>>,
    step: usize,
}

impl Kind for MutableCommand {
    const INVALID: cl_int = CL_INVALID_MUTABLE_COMMAND_KHR;
}

impl MutableCommand {
    /// The application has no reference to it: it lasts as long as its buffer keeps it.
    pub(super) fn new(buffer: &Ref<CommandBuffer>, step: usize) -> Result<Ref<Self>> {
        let command = Object::new(Self { buffer: Arc::downgrade(buffer), step });
        command.clone().release().map(|()| command)
    }

    pub(super) fn step_in(&self, buffer: &Ref<CommandBuffer>) -> Option<usize> {
        (self.buffer.as_ptr() == Arc::as_ptr(buffer)).then_some(self.step)
    }
}

pub fn command_info(command: Handle<MutableCommand>, query: cl_uint, reply: Reply) -> Result<()> {
    let command = command.get()?;
    let buffer = command.buffer.upgrade().ok_or(MutableCommand::INVALID)?;
    let state = lock(&buffer.state);
    let (entry, (queue, _)) = (&state.entries[command.step], state.recording.step(command.step));
    let Dispatch { kernel, request, properties, .. } = entry.dispatch.as_deref().ok_or(MutableCommand::INVALID)?;
    let sizes = |reply: Reply, all: [u64; 3]| reply.list(&all.map(|size| size as usize)[..request.dimensions as usize]);
    match query {
        CL_MUTABLE_COMMAND_COMMAND_QUEUE_KHR => reply.value(buffer.queues[queue].handle()),
        CL_MUTABLE_COMMAND_COMMAND_BUFFER_KHR => reply.value(buffer.handle()),
        CL_MUTABLE_COMMAND_COMMAND_TYPE_KHR => reply.uint(entry.command_type),
        CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR => reply.list(properties),
        CL_MUTABLE_DISPATCH_KERNEL_KHR => reply.value(kernel.handle()),
        CL_MUTABLE_DISPATCH_DIMENSIONS_KHR => reply.uint(request.dimensions),
        CL_MUTABLE_DISPATCH_GLOBAL_WORK_OFFSET_KHR => sizes(reply, request.offset),
        CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR => sizes(reply, request.global),
        CL_MUTABLE_DISPATCH_LOCAL_WORK_SIZE_KHR => sizes(reply, request.local.unwrap_or_default()),
        _ => Err(Error(CL_INVALID_VALUE)),
    }
}
