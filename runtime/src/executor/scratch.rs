//! What a thread needs to run kernels, kept from one launch to the next.

use crate::Error;
use cranecl_compiler::host::Stack;
use cranecl_compiler::{LaunchError, Workspace};
use std::cell::Cell;

const STACK_BYTES: usize = 1 << 20;

struct Scratch {
    /// A waiting thread's own stack may be of any size.
    stack: Stack,
    workspace: Workspace,
}

thread_local! {
    static SCRATCH: Cell<Option<Box<Scratch>>> = const { Cell::new(None) };
}

/// Calls `work` on a stack of the driver's, with this thread's workspace.
pub fn with_workspace<T>(work: impl FnOnce(&mut Workspace) -> Result<T, LaunchError>) -> Result<T, Error> {
    // Exit handlers run after thread-local values are destroyed, and may still launch kernels.
    let mut scratch = match SCRATCH.try_with(Cell::take) {
        Ok(Some(scratch)) => scratch,
        _ => Box::new(Scratch { stack: Stack::new(STACK_BYTES)?, workspace: Workspace::default() }),
    };
    let Scratch { stack, workspace } = &mut *scratch;
    let result = stack.run(|| work(workspace))??;
    let _ = SCRATCH.try_with(|slot| slot.set(Some(scratch)));
    Ok(result)
}
