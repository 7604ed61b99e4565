//! One run of a kernel over a range, as tasks that any threads may share out.

use cranecl_ir::{ImageDescriptor, SamplerBits};
use std::ops::Range;

#[derive(Clone, Copy, Debug)]
pub enum Argument<'a> {
    /// A scalar, vector, struct or union.
    Bytes(&'a [u8]),
    /// A buffer's bytes; both are zero for a null pointer.
    Buffer {
        address: usize,
        bytes: u64,
    },
    Local {
        bytes: u64,
    },
    Image(ImageDescriptor),
    Sampler(SamplerBits),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LaunchError {
    OutOfMemory,
    /// A fault of the compiler's.
    Internal(String),
}

/// A thread's local and private memory, kept from one launch to the next.
#[derive(Default)]
pub struct Workspace {}

pub struct Launch {}

impl Launch {
    /// Tasks must be started in rising order, as a work-group may wait for an earlier one.
    pub fn tasks(&self) -> u64 {
        unimplemented!()
    }

    /// A rough guess at the time that one thread needs for all tasks.
    pub fn estimate(&self) -> std::time::Duration {
        unimplemented!()
    }

    /// Runs some tasks. It needs 192 KiB of stack, and leaves the thread's floating-point state as it was.
    ///
    /// # Safety
    /// The arguments' buffers and images must be alive. The kernel can do whatever its source says.
    pub unsafe fn run(&self, _tasks: Range<u64>, _workspace: &mut Workspace) -> Result<(), LaunchError> {
        unimplemented!()
    }

    /// What the kernel has printed.
    pub fn take_output(&self) -> Vec<u8> {
        unimplemented!()
    }
}
