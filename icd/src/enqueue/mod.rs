//! The `clEnqueue*` calls, and what they all share. Those that take any [`Target`] are the `clCommand*KHR` calls too.

pub mod buffer;
pub mod image;
pub mod kernel;
pub mod map;
pub mod marker;
pub mod native;
pub mod shared;
pub mod titles;

use crate::boundary::*;
use crate::command_buffer::Recorder;
use crate::event::{self, Event};
use crate::memory::{Access, Memory};
use crate::queue::Queue;
use cranecl_runtime::{self as runtime, Command, Image, Ordering, Region};
use opencl_sys::*;
use smallvec::SmallVec;
use std::sync::Arc;

pub type Events = Links<Event>;

/// A command's wait list and the room for its event, checked.
pub struct Waits {
    list: SmallVec<[Ref<Event>; 4]>,
    event: Out<RawHandle>,
}

impl Waits {
    pub fn new(queue: &Queue, events: Events) -> Result<Self> {
        let list = match events.after.count() == 0 && events.after.is_null() {
            true => SmallVec::new(),
            false => event::list(events.after).map_err(|_| CL_INVALID_EVENT_WAIT_LIST)?,
        };
        ensure(list.iter().all(|event| event.context == queue.context), CL_INVALID_CONTEXT)?;
        Ok(Self { list, event: events.made })
    }

    pub fn list(&self) -> impl Iterator<Item = &Arc<runtime::Event>> + Clone {
        self.list.iter().map(|event| &event.core)
    }

    pub fn wants_event(&self) -> bool {
        !self.event.is_null()
    }

    pub fn give(self, queue: Ref<Queue>, core: Arc<runtime::Event>, command_type: cl_command_type) {
        if self.wants_event() {
            let context = queue.context.clone();
            self.event.set(Object::new(Event { core, context, queue: Some(queue), command_type }).handle());
        }
    }
}

/// Where the application sends a command: to a queue, or to a command buffer.
pub trait Target {
    /// What the command waits for, and room for what names it.
    type Links;

    fn open(self, links: Self::Links) -> Result<(Ref<Queue>, Sink)>;
}

impl Target for Handle<Queue> {
    type Links = Events;

    fn open(self, events: Events) -> Result<(Ref<Queue>, Sink)> {
        let queue = self.get()?;
        Waits::new(&queue, events).map(|waits| (queue, Sink::Queue(waits)))
    }
}

pub enum Sink {
    Queue(Waits),
    Buffer(Box<Recorder>),
}

/// Where a command goes, checked.
struct Submission {
    queue: Ref<Queue>,
    sink: Sink,
    ordering: Ordering,
}

impl Submission {
    fn new<T: Target>(target: T, links: T::Links) -> Result<Self> {
        target.open(links).map(|(queue, sink)| Self { queue, sink, ordering: Ordering::default() })
    }

    fn own(&self, memory: Ref<Memory>) -> Result<Ref<Memory>> {
        ensure(memory.context == self.queue.context, CL_INVALID_CONTEXT).map(|()| memory)
    }

    fn usable(&self, memory: Ref<Memory>) -> Result<Ref<Memory>> {
        let memory = self.own(memory)?;
        self.queue.device.admit(&memory.core).map(|()| memory)
    }

    fn buffer(&self, buffer: Handle<Memory>) -> Result<Ref<Memory>> {
        self.usable(buffer.buffer()?)
    }

    fn image(&self, image: Handle<Memory>) -> Result<(Ref<Memory>, Image)> {
        let (memory, image) = image.image()?;
        Ok((self.usable(memory)?, image))
    }

    /// Memory that the application gave by its address. Within a shared allocation, it must not run past the end.
    fn host(&self, region: Option<Region>) -> Result<Region> {
        Ok(region.and_then(|region| self.queue.context.core.shared().adopt(region)).ok_or(CL_INVALID_VALUE)?)
    }

    fn submit(self, command_type: cl_command_type, command: Command) -> Result<()> {
        self.submit_and_wait_if(false, command_type, command)
    }

    fn submit_and_wait_if(self, blocking: bool, command_type: cl_command_type, command: Command) -> Result<()> {
        let Self { queue, sink, ordering } = self;
        let waits = match sink {
            Sink::Queue(waits) => waits,
            Sink::Buffer(recorder) => return recorder.add(command_type, command, ordering),
        };
        let core = queue.core.enqueue_as(titles::of(command_type), command, waits.list(), ordering);
        if blocking {
            let outcome = core.wait();
            queue.core.take_fault()?;
            ensure(outcome.is_ok(), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)?;
        }
        waits.give(queue, core, command_type);
        Ok(())
    }

    /// Submits a read or a write. An absent region is one whose description was not valid.
    fn transfer(self, transfer: Transfer, memory: &Memory, region: Option<Region>, host: Option<Region>) -> Result<()> {
        let (region, host) = (region.ok_or(CL_INVALID_VALUE)?, self.host(host)?);
        ensure(memory.flags.host_may(transfer.access), CL_INVALID_OPERATION)?;
        let command = match transfer.access {
            Access::Read => Command::copy(region, host),
            Access::Write => Command::copy(host, region),
        };
        self.submit_and_wait_if(transfer.blocking, transfer.command_type, command)
    }

    /// An absent region is one whose description was not valid.
    fn copy(self, command_type: cl_command_type, source: Option<Region>, target: Option<Region>) -> Result<()> {
        let (source, target) = source.zip(target).ok_or(CL_INVALID_VALUE)?;
        ensure(!source.overlaps(&target), CL_MEM_COPY_OVERLAP)?;
        self.submit(command_type, Command::copy(source, target))
    }
}

/// Which way bytes go between a memory object and the host.
#[derive(Clone, Copy)]
struct Transfer {
    access: Access,
    blocking: bool,
    command_type: cl_command_type,
}

impl Transfer {
    /// Entry points for reads and writes differ only in their command type.
    fn new(command_type: cl_command_type, blocking: bool) -> Self {
        let reads =
            matches!(command_type, CL_COMMAND_READ_BUFFER | CL_COMMAND_READ_BUFFER_RECT | CL_COMMAND_READ_IMAGE);
        Self { access: if reads { Access::Read } else { Access::Write }, blocking, command_type }
    }
}

/// For the target of a copy or a fill.
fn mutable(memory: &Memory) -> Result<&Memory> {
    ensure(!memory.flags.is_immutable(), CL_INVALID_OPERATION).map(|()| memory)
}

type Triple = In<[usize; 3]>;

fn triple(pointer: Triple) -> Result<[usize; 3]> {
    Ok(pointer.get().ok_or(CL_INVALID_VALUE)?)
}

/// The pattern of a fill, whose length must divide each of `multiples`.
fn pattern(pattern: Bytes, multiples: [usize; 2]) -> Result<Vec<u8>> {
    let divides = |multiple: usize| multiple.is_multiple_of(pattern.length());
    ensure(divides(Command::MAX_PATTERN_BYTES) && multiples.into_iter().all(divides), CL_INVALID_VALUE)?;
    Ok(pattern.get().ok_or(CL_INVALID_VALUE)?.into())
}
