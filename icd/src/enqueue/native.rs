//! Native kernels.

use super::{Events, Submission};
use crate::boundary::*;
use crate::memory::Memory;
use crate::queue::Queue;
use cranecl_runtime::Command;
use opencl_sys::*;
use std::ffi::c_void;

#[expect(unsafe_code, reason = "it calls the application")]
pub fn launch(
    queue: Handle<Queue>,
    function: Option<unsafe extern "C" fn(*mut c_void)>,
    arguments: Bytes,
    (buffers, places): (List<Handle<Memory>>, List<usize>),
    events: Events,
) -> Result<()> {
    let submission = Submission::new(queue, events)?;
    ensure(submission.queue.device.profile().has_native_kernels, CL_INVALID_OPERATION)?;
    let function = function.ok_or(CL_INVALID_VALUE)?;
    let (start, bytes) = (arguments.address(), arguments.length());
    ensure(if start.is_null() { bytes == 0 && buffers.count() == 0 } else { bytes > 0 }, CL_INVALID_VALUE)?;
    let buffers = buffers.optional()?.zip(places.optional()?);
    let mut block = ArgumentBlock::new(bytes)?;
    block.write(0, arguments.get().unwrap_or_default());
    let (mut held, mut offsets) = (Vec::new(), Vec::new());
    for (buffer, place) in buffers {
        let buffer = (!buffer.is_null()).then(|| submission.buffer(buffer)).transpose()?;
        let offset = place.wrapping_sub(start.0);
        ensure(offset.saturating_add(size_of::<usize>()) <= bytes, CL_INVALID_VALUE)?;
        block.write(offset, &0_usize.to_ne_bytes());
        if let Some(buffer) = buffer {
            held.push(buffer.core.clone());
            offsets.push(offset);
        }
    }
    let call = move |addresses: &[usize]| {
        offsets.into_iter().zip(addresses).for_each(|(offset, address)| block.write(offset, &address.to_ne_bytes()));
        // SAFETY: the application gave this function to be called with a copy of these arguments.
        unsafe { function(block.pointer()) }
    };
    submission.submit(CL_COMMAND_NATIVE_KERNEL, Command::native_kernel(call, held))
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
