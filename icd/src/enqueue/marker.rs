//! Markers and barriers.

use super::{Events, Submission};
use crate::boundary::*;
use crate::command_buffer::InBuffer;
use crate::event::{self, Event};
use crate::queue::Queue;
use cranecl_runtime::{Command, Ordering};
use opencl_sys::*;

pub fn with_wait_list<const COMMAND: cl_command_type>(queue: Handle<Queue>, events: Events) -> Result<()> {
    let ordering = Ordering { follows_all: events.after.count() == 0, precedes_all: COMMAND == CL_COMMAND_BARRIER };
    Submission { ordering, ..Submission::new(queue, events)? }.submit(COMMAND, Command::nothing())
}

pub fn record_barrier(buffer: InBuffer, points: SyncPoints) -> Result<()> {
    let ordering = Ordering { follows_all: points.after.count() == 0, precedes_all: true };
    Submission { ordering, ..Submission::new(buffer, points)? }.submit(CL_COMMAND_BARRIER, Command::nothing())
}

pub fn marker(queue: Handle<Queue>, event: Out<RawHandle>) -> Result<()> {
    queue.get()?;
    ensure(!event.is_null(), CL_INVALID_VALUE)?;
    with_wait_list::<CL_COMMAND_MARKER>(queue, Events { after: List::none(), made: event })
}

pub fn barrier(queue: Handle<Queue>) -> Result<()> {
    with_wait_list::<CL_COMMAND_BARRIER>(queue, Events { after: List::none(), made: Out::null() })
}

pub fn wait_for_events(queue: Handle<Queue>, events: List<Handle<Event>>) -> Result<()> {
    queue.get()?;
    event::list(events)?;
    with_wait_list::<CL_COMMAND_BARRIER>(queue, Events { after: events, made: Out::null() })
}
