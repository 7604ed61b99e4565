//! Markers and barriers.

use super::{Submission, WaitList};
use crate::boundary::*;
use crate::event;
use crate::queue::Queue;
use cranecl_runtime::{Command, Ordering};
use opencl_sys::*;

pub fn with_wait_list<const COMMAND: cl_command_type>(
    queue: Handle<Queue>,
    waits: cl_uint,
    wait_list: WaitList,
    event: Out<RawHandle>,
) -> Result<()> {
    let ordering = Ordering { follows_all: waits == 0, precedes_all: COMMAND == CL_COMMAND_BARRIER };
    Submission { ordering, ..Submission::new(queue, waits, wait_list, event)? }.submit(COMMAND, Command::nothing())
}

pub fn marker(queue: Handle<Queue>, event: Out<RawHandle>) -> Result<()> {
    queue.get()?;
    ensure(!event.is_null(), CL_INVALID_VALUE)?;
    with_wait_list::<CL_COMMAND_MARKER>(queue, 0, In::null(), event)
}

pub fn barrier(queue: Handle<Queue>) -> Result<()> {
    with_wait_list::<CL_COMMAND_BARRIER>(queue, 0, In::null(), Out::null())
}

pub fn wait_for_events(queue: Handle<Queue>, count: cl_uint, events: WaitList) -> Result<()> {
    queue.get()?;
    event::list(count, events)?;
    with_wait_list::<CL_COMMAND_BARRIER>(queue, count, events, Out::null())
}
