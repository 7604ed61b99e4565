//! Launching kernels and native kernels.

use super::{Events, Submission};
use crate::boundary::*;
use crate::kernel::Kernel;
use crate::memory::Memory;
use crate::queue::Queue;
use cranecl_runtime::compiler::ir::NdRange;
use cranecl_runtime::{Command, compiler};
use opencl_sys::*;
use std::ffi::c_void;

pub fn range(
    queue: Handle<Queue>,
    kernel: Handle<Kernel>,
    (offset, global, local): (List<usize>, List<usize>, List<usize>),
    events: Events,
) -> Result<()> {
    launch(Submission::new(queue, events)?, CL_COMMAND_NDRANGE_KERNEL, kernel, || {
        let dimensions = global.count();
        ensure((1..=3).contains(&dimensions), CL_INVALID_WORK_DIMENSION)?;
        let read = |sizes: List<usize>, unused| {
            let mut given = sizes.iter();
            (!sizes.is_null()).then(|| std::array::from_fn(|_| given.next().map_or(unused, |size| size as u64)))
        };
        let (offset, global) = (read(offset, 0).unwrap_or([0; 3]), read(global, 1).unwrap_or([0; 3]));
        Ok(Request { dimensions, offset, global, local: read(local, 1) })
    })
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
    let device = &queue.device.core;
    let range = request()?.check(kernel.core.compiled_for(device)?, device.description().max_group_size)?;
    let command = kernel.core.launch(device, range)?;
    let command = match submission.event.is_null() && submission.wait_list.is_empty() {
        true => queue.core.run_in_passing(command),
        false => Some(command),
    };
    command.map_or(Ok(()), |command| submission.submit(command_type, command))
}

/// A range as the application asked for it.
struct Request {
    dimensions: u32,
    offset: [u64; 3],
    global: [u64; 3],
    local: Option<[u64; 3]>,
}

impl Request {
    /// Gives `None` for a range with no work-items, which is not an error.
    fn check(self, kernel: &compiler::Kernel, max_group_size: u64) -> Result<Option<NdRange>> {
        let Self { dimensions, offset, global, local } = self;
        if global.contains(&0) {
            return Ok(None);
        }
        ensure((0..3).all(|axis| offset[axis].checked_add(global[axis]).is_some()), CL_INVALID_GLOBAL_OFFSET)?;
        global.into_iter().try_fold(1, u64::checked_mul).ok_or(CL_INVALID_GLOBAL_WORK_SIZE)?;
        let required = kernel.info.required_group_size;
        let local = local.or(required).unwrap_or_else(|| kernel.default_local_size(global));
        ensure(local.iter().all(|&size| size <= max_group_size), CL_INVALID_WORK_ITEM_SIZE)?;
        let fits = (1..=max_group_size).contains(&local.iter().product());
        let divides = (0..3).all(|axis| global[axis].is_multiple_of(local[axis]));
        ensure(fits && divides && required.is_none_or(|required| required == local), CL_INVALID_WORK_GROUP_SIZE)?;
        Ok(Some(NdRange { dimensions, offset, global, local }))
    }
}

pub fn native(
    queue: Handle<Queue>,
    function: Option<unsafe extern "C" fn(*mut c_void)>,
    arguments: Bytes,
    (buffers, places): (List<Handle<Memory>>, List<usize>),
    events: Events,
) -> Result<()> {
    let submission = Submission::new(queue, events)?;
    let function = function.ok_or(CL_INVALID_VALUE)?;
    let (start, bytes) = (arguments.address(), arguments.length());
    ensure(if start.is_null() { bytes == 0 && buffers.count() == 0 } else { bytes > 0 }, CL_INVALID_VALUE)?;
    let buffers = buffers.optional()?.zip(places.optional()?);
    let mut block = ArgumentBlock::new(bytes)?;
    block.write(0, arguments.get().unwrap_or_default());
    let mut held = Vec::new();
    for (buffer, place) in buffers {
        let buffer = (!buffer.is_null()).then(|| submission.buffer(buffer)).transpose()?;
        let address = buffer.as_ref().map_or(0, |buffer| buffer.core.address()).to_ne_bytes();
        let offset = place.wrapping_sub(start.0);
        ensure(offset.saturating_add(address.len()) <= bytes, CL_INVALID_VALUE)?;
        block.write(offset, &address);
        held.extend(buffer.map(|buffer| buffer.core.clone()));
    }
    // SAFETY: the application gave this function to be called with a copy of these arguments.
    let call = move || unsafe { function(block.pointer()) };
    submission.submit(CL_COMMAND_NATIVE_KERNEL, Command::call(call, held))
}

/// A copy of a native kernel's arguments, aligned for any OpenCL type.
struct ArgumentBlock(Vec<Aligned>);

#[derive(Clone)]
#[repr(C, align(128))]
struct Aligned([u8; size_of::<[cl_long; 16]>()]);

impl ArgumentBlock {
    fn new(bytes: usize) -> Result<Self> {
        let (mut blocks, count) = (Vec::new(), bytes.div_ceil(size_of::<Aligned>()));
        blocks.try_reserve_exact(count).map_err(|_| CL_OUT_OF_HOST_MEMORY)?;
        blocks.resize(count, Aligned([0; _]));
        Ok(Self(blocks))
    }

    fn write(&mut self, offset: usize, bytes: &[u8]) {
        let places = self.0.iter_mut().flat_map(|block| &mut block.0).skip(offset);
        places.zip(bytes).for_each(|(place, byte)| *place = *byte);
    }

    fn pointer(&mut self) -> *mut c_void {
        if self.0.is_empty() { std::ptr::null_mut() } else { self.0.as_mut_ptr().cast() }
    }
}
