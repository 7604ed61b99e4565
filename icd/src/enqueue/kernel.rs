//! Launching kernels.

use super::{Events, Sink, Submission, Target};
use crate::boundary::*;
use crate::device::Device;
use crate::kernel::Kernel;
use crate::queue::Queue;
use cranecl_runtime::compiler::ir::{DeviceDescription, NdRange};
use cranecl_runtime::{ApiExtension, compiler};
use opencl_sys::*;

pub fn range<T: Target>(
    queue: T,
    kernel: Handle<Kernel>,
    (offset, global, local): (List<usize>, List<usize>, List<usize>),
    events: T::Links,
) -> Result<()> {
    launch(Submission::new(queue, events)?, CL_COMMAND_NDRANGE_KERNEL, kernel, || Request::new(offset, global, local))
}

pub fn task(queue: Handle<Queue>, kernel: Handle<Kernel>, events: Events) -> Result<()> {
    launch(Submission::new(queue, events)?, CL_COMMAND_TASK, kernel, || {
        Ok(Request { dimensions: 1, offset: [0; 3], global: [1; 3], local: Some([1; 3]) })
    })
}

fn launch(
    submission: Submission,
    command_type: cl_command_type,
    kernel: Handle<Kernel>,
    request: impl FnOnce() -> Result<Request>,
) -> Result<()> {
    let (kernel, queue) = (kernel.get()?, &submission.queue);
    ensure(kernel.program.context == queue.context, CL_INVALID_CONTEXT)?;
    let request = request()?;
    let waits = match submission.sink {
        Sink::Queue(ref waits) => waits,
        Sink::Buffer(recorder) => return recorder.add_launch(kernel, request),
    };
    let command = kernel.core.launch(&queue.device.core, request.admit(&kernel, &queue.device)?)?;
    let command = match waits.wants_event() || waits.list().next().is_some() {
        true => Some(command),
        false => queue.core.run_in_passing(command),
    };
    command.map_or(Ok(()), |command| submission.submit(command_type, command))
}

/// The local size that a launch gets if it names none.
pub fn suggest_local_size(
    queue: Handle<Queue>,
    kernel: Handle<Kernel>,
    (offset, global, local): (List<usize>, List<usize>, Room<usize>),
) -> Result<()> {
    let (queue, kernel) = (queue.get()?, kernel.get()?);
    ensure(queue.device.profile().has(ApiExtension::SuggestedLocalWorkSize), CL_INVALID_OPERATION)?;
    ensure(kernel.program.context == queue.context, CL_INVALID_CONTEXT)?;
    let device = &queue.device.core;
    let range =
        Request::new(offset, global, List::none())?.check(kernel.core.compiled_for(device)?, device.description())?;
    let range = range.ok_or(CL_INVALID_GLOBAL_WORK_SIZE)?;
    kernel.core.launch(device, None)?;
    ensure(!local.is_null(), CL_INVALID_VALUE)?;
    local.fill(range.local.into_iter().map(|size| size as usize));
    Ok(())
}

/// A range as the application asked for it.
#[derive(Clone, Copy)]
pub struct Request {
    pub dimensions: u32,
    pub offset: [u64; 3],
    pub global: [u64; 3],
    pub local: Option<[u64; 3]>,
}

impl Request {
    fn new(offset: List<usize>, global: List<usize>, local: List<usize>) -> Result<Self> {
        let dimensions = global.count();
        ensure((1..=3).contains(&dimensions), CL_INVALID_WORK_DIMENSION)?;
        Ok(Self { dimensions, offset: [0; 3], global: [0; 3], local: None }.with(offset, global, local))
    }

    /// A null list changes nothing.
    pub fn with(self, offset: List<usize>, global: List<usize>, local: List<usize>) -> Self {
        let read = |sizes: List<usize>, unused| {
            let mut given = sizes.iter();
            (!sizes.is_null()).then(|| std::array::from_fn(|_| given.next().map_or(unused, |size| size as u64)))
        };
        let (offset, global) = (read(offset, 0).unwrap_or(self.offset), read(global, 1).unwrap_or(self.global));
        Self { offset, global, local: read(local, 1).or(self.local), ..self }
    }

    /// [`Self::check`], which also sees that the device can use the kernel's memory objects.
    pub fn admit(self, kernel: &Kernel, device: &Device) -> Result<Option<NdRange>> {
        let range = self.check(kernel.core.compiled_for(&device.core)?, device.core.description())?;
        if device.profile().is_stand_in {
            kernel.core.memory_arguments().iter().try_for_each(|memory| device.admit(memory))?;
        }
        Ok(range)
    }

    /// Gives `None` for a range with no work-items, which is not an error.
    fn check(self, kernel: &compiler::Kernel, device: &DeviceDescription) -> Result<Option<NdRange>> {
        let Self { dimensions, offset, global, local } = self;
        if global.contains(&0) {
            return Ok(None);
        }
        ensure((0..3).all(|axis| offset[axis].checked_add(global[axis]).is_some()), CL_INVALID_GLOBAL_OFFSET)?;
        global.into_iter().try_fold(1, u64::checked_mul).ok_or(CL_INVALID_GLOBAL_WORK_SIZE)?;
        let required = kernel.info.required_group_size;
        let local = local.or(required).unwrap_or_else(|| kernel.default_local_size(global));
        ensure(required.is_none_or(|required| required == local), CL_INVALID_WORK_GROUP_SIZE)?;
        ensure((0..3).all(|axis| local[axis] <= device.max_item_sizes[axis]), CL_INVALID_WORK_ITEM_SIZE)?;
        ensure((1..=device.max_group_size).contains(&local.iter().product()), CL_INVALID_WORK_GROUP_SIZE)?;
        let range = NdRange { dimensions, offset, global, local };
        let may_be_uneven = device.has_non_uniform_groups && kernel.info.allows_non_uniform_groups;
        ensure(may_be_uneven || range.is_uniform(), CL_INVALID_WORK_GROUP_SIZE).map(|()| Some(range))
    }
}
