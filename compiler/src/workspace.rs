//! The memory that one thread needs to run kernels.

use crate::LaunchError;
use crate::host::Stack;
use cranecl_passes::abi::ARENA_MARGIN;
use memmap2::{MmapMut, MmapOptions};
use std::cell::Cell;

/// More than this is given back when a launch needs much less.
const KEPT_BYTES: usize = 16 << 20;
/// What a kernel may use of the stack that it is called on.
const BORROWED_STACK_BYTES: usize = 128 << 10;
/// For the host's functions that a kernel calls.
const HOST_STACK_BYTES: usize = 64 << 10;

/// A thread's local and private memory, kept from one launch to the next.
#[derive(Default)]
pub struct Workspace {
    memory: Option<MmapMut>,
}

impl Workspace {
    /// An aligned address with this many bytes before and after it, and a margin beyond both.
    pub(crate) fn arena(&mut self, before: u64, after: u64, align: u64) -> Result<*mut u8, LaunchError> {
        let needed = [before, after, align].into_iter().try_fold(2 * ARENA_MARGIN, u64::checked_add);
        let needed = needed.and_then(|bytes| usize::try_from(bytes).ok()).ok_or(LaunchError::OutOfMemory)?;
        self.memory.take_if(|memory| memory.len() < needed || memory.len() > KEPT_BYTES.max(needed.saturating_mul(4)));
        let memory = match &mut self.memory {
            Some(memory) => memory,
            none => none
                .insert(MmapOptions::new().len(needed.max(1 << 20)).map_anon().map_err(|_| LaunchError::OutOfMemory)?),
        };
        let earliest = memory.as_mut_ptr().wrapping_add((ARENA_MARGIN + before) as usize);
        Ok(earliest.wrapping_add(earliest.align_offset(align as usize)))
    }
}

/// What one thread runs tasks with.
pub(crate) struct Thread<'a> {
    pub workspace: &'a mut Workspace,
    /// Empty unless the kernel counts.
    pub counters: &'a [Cell<u64>],
}

/// Calls `work` with this much stack. Only enormous kernels spill so much that they need one of their own.
pub(crate) fn with_stack<T>(bytes: usize, work: impl FnOnce() -> T) -> Result<T, LaunchError> {
    if bytes <= BORROWED_STACK_BYTES { Ok(work()) } else { Stack::new(bytes + HOST_STACK_BYTES)?.run(work) }
}
