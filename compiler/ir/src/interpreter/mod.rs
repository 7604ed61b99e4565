//! Runs IR as it stands, over the host's memory. What it computes is what every back end must compute.
//!
//! A value is one `u64` of bits for each lane. Work-items take turns in the order of their linear local ids; a turn
//! ends at a barrier or a cross-lane operation, or after many atomic or volatile reads, since the item may be
//! waiting for another.

mod cycles;
mod frame;
mod meetings;
mod memory;
mod work_item;

pub use memory::{PrintSink, print_packed};

use crate::{FunctionId, GlobalId, HostFunction, Location, Module, NdRange, SecondaryMap};
use frame::FrameLayout;
use meetings::Meetings;
use rustc_hash::FxHashMap;
use std::cell::Cell;
use std::fmt::{self, Display, Formatter};
use std::ops::Range;
use std::rc::Rc;
use work_item::{Pause, WorkItem};

/// Why a run could not go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trap {
    /// Private memory could not be had.
    OutOfMemory,
    /// The function of this name has no body.
    Undefined(String),
    /// The function of this name was given the wrong number of values or lanes.
    BadArguments(String),
    Unreachable(Option<Location>),
    MisalignedAtomic(Option<Location>),
}

impl Display for Trap {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let (problem, location) = match self {
            Self::OutOfMemory => return f.write_str("out of private memory"),
            Self::Undefined(name) => return write!(f, "'{name}' is not defined"),
            Self::BadArguments(name) => return write!(f, "the arguments don't fit '{name}'"),
            Self::Unreachable(location) => ("unreachable code was reached", location),
            Self::MisalignedAtomic(location) => ("an atomic access is misaligned", location),
        };
        f.write_str(problem)?;
        location.map_or(Ok(()), |at| write!(f, " at line {}", at.line))
    }
}

impl std::error::Error for Trap {}

/// One thread's means of running a verified module.
pub struct Interpreter<'a> {
    module: &'a Module,
    addresses: &'a SecondaryMap<GlobalId, u64>,
    sink: PrintSink<'a>,
    host: Option<HostFunction>,
    counters: &'a [Cell<u64>],
    sub_group_size: u8,
    local_memory: Range<u64>,
    layouts: FxHashMap<FunctionId, Rc<FrameLayout<'a>>>,
}

impl<'a> Interpreter<'a> {
    /// `addresses` says where the globals are; see [`crate::ConstantData`]. Local ones must be this thread's own.
    pub fn new(module: &'a Module, addresses: &'a SecondaryMap<GlobalId, u64>) -> Self {
        let (sink, layouts) = (&|_: &[u8]| true, FxHashMap::default());
        Self { module, addresses, sink, host: None, counters: &[], sub_group_size: 1, local_memory: 0..0, layouts }
    }

    /// Without this, each work-item is a sub-group of its own.
    pub fn with_sub_groups_of(self, sub_group_size: u8) -> Self {
        Self { sub_group_size, ..self }
    }

    /// The addresses that count as local.
    pub fn with_local_memory(self, local_memory: Range<u64>) -> Self {
        Self { local_memory, ..self }
    }

    /// Without a sink, what is printed is dropped.
    pub fn printing_to(self, sink: PrintSink<'a>) -> Self {
        Self { sink, ..self }
    }

    /// Without a host function, calls of it give 0.
    pub fn calling(self, host: HostFunction) -> Self {
        Self { host: Some(host), ..self }
    }

    /// Without counters, counts are dropped.
    pub fn counting_in(self, counters: &'a [Cell<u64>]) -> Self {
        Self { counters, ..self }
    }

    /// Runs a function as the only work-item of a launch, and gives its results.
    ///
    /// # Safety
    /// As for [`Self::run_group`].
    pub unsafe fn call(&mut self, function: FunctionId, arguments: &[Vec<u64>]) -> Result<Vec<Vec<u64>>, Trap> {
        let range = NdRange { dimensions: 1, offset: [0; 3], global: [1; 3], local: [1; 3] };
        let mut item = WorkItem::new(self, function, arguments, &range, [0; 3], 0)?;
        loop {
            // SAFETY: the caller vouches for the function's accesses.
            match unsafe { item.run(self) }? {
                Pause::Returned(results) => return Ok(results),
                Pause::Meeting => meetings::hold(std::slice::from_mut(&mut item), self.sub_group_size),
                Pause::Barrier | Pause::Polling => {}
            }
        }
    }

    /// Runs every work-item of one group. Those that have returned are not waited for at barriers.
    ///
    /// # Safety
    /// The function reads and writes whatever addresses it computes from its arguments and the globals' addresses.
    pub unsafe fn run_group(
        &mut self,
        kernel: FunctionId,
        range: &NdRange,
        group: [u64; 3],
        arguments: &[Vec<u64>],
    ) -> Result<(), Trap> {
        let mut unstarted = 0..range.group_size(group).iter().product();
        let (mut ready, mut polling, mut at_barrier) = (Vec::new().into_iter(), Vec::<WorkItem>::new(), Vec::new());
        let mut meetings = Meetings::new(self.sub_group_size);
        loop {
            let mut item = if let Some(id) = unstarted.next() {
                WorkItem::new(self, kernel, arguments, range, group, id)?
            } else if let Some(item) = ready.next() {
                item
            } else if let Some(met) = meetings.hold_due(polling.iter().map(|item| item.id)) {
                // A sub-group that polls in step must not keep the others from their turns.
                ready = met.into_iter().chain(polling.drain(..)).collect::<Vec<_>>().into_iter();
                continue;
            } else if !polling.is_empty() {
                // They may be waiting for another thread.
                std::thread::yield_now();
                ready = std::mem::take(&mut polling).into_iter();
                continue;
            } else if !at_barrier.is_empty() {
                at_barrier.sort_by_key(|item: &WorkItem| item.id);
                ready = std::mem::take(&mut at_barrier).into_iter();
                continue;
            } else {
                return Ok(());
            };
            // SAFETY: the caller vouches for the kernel's accesses.
            match unsafe { item.run(self) }? {
                Pause::Returned(_) => {}
                Pause::Meeting => meetings.add(item),
                Pause::Polling => polling.push(item),
                Pause::Barrier => at_barrier.push(item),
            }
        }
    }

    fn layout(&mut self, id: FunctionId) -> Result<Rc<FrameLayout<'a>>, Trap> {
        let function = &self.module.functions[id];
        let body = function.body.as_ref().ok_or_else(|| Trap::Undefined(function.name.clone()))?;
        Ok(self.layouts.entry(id).or_insert_with(|| Rc::new(FrameLayout::new(body))).clone())
    }
}
