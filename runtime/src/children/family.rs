//! Runs what one of the host's launches enqueues. Each child is an ordinary launch, with checks of its own.

use super::Queues;
use super::graph::{CommandId, Graph, Next, Started};
use crate::check::{Lineage, Stamp, Standing, Test};
use crate::command::{Shuffle, execute, explain_failure, prepare_described};
use crate::executor::{Lot, Watch, Work, share};
use crate::process::{lock, unpoisoned};
use crate::{Context, Device, Error, clock_nanoseconds, trace};
use cranecl_compiler::check::{Buffer, BufferAccess};
use cranecl_compiler::enqueue::{Blocks, Child, Enqueuer, EventChange, EventId, QueueId, Refusal, Request};
use cranecl_compiler::{Argument, Launch};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

/// What a command takes of its queue, beside its arguments and its wait list.
const COMMAND_BYTES: usize = 64;
/// How many children are started together, for each thread.
const ROUND_PER_UNIT: usize = 8;
/// Handing a shorter child to another thread costs more than it gains.
const LONG_NANOSECONDS: u64 = 20_000;
const PROFILE_BYTES: u64 = 16;

/// What a launch that enqueues passes on to its children.
pub(crate) struct Inheritance {
    pub blocks: Arc<Blocks>,
    pub queues: Queues,
    pub device: Arc<Device>,
    /// When the launch's own work-items ended, or zero.
    pub ended: AtomicU64,
}

pub(crate) struct Family {
    id: CommandId,
    name: String,
    context: Arc<Context>,
    device: Arc<Device>,
    blocks: Arc<Blocks>,
    queues: Queues,
    /// All the memory that the host's launch can reach, which it keeps alive.
    objects: Vec<Argument<'static>>,
    test: Option<Test>,
    /// Absent unless something is checked.
    lineage: Option<Arc<Lineage>>,
    /// Absent unless the order is shuffled.
    shuffle: Option<Shuffle>,
    /// Whether a long child has run since the last round began. At first any may be.
    has_long_children: AtomicBool,
    /// The first of each.
    refusal: OnceLock<Refusal>,
    error: Mutex<Option<Error>>,
}

/// A member of a family, as its work-items see it.
struct Parent {
    family: Arc<Family>,
    id: CommandId,
    standing: Option<Arc<Standing>>,
}

impl Family {
    /// [`Self::run_children`] must follow.
    pub fn new(
        (name, test, lineage): (&str, Option<Test>, Option<Arc<Lineage>>),
        context: &Arc<Context>,
        inheritance: &Inheritance,
        mut objects: Vec<Argument<'static>>,
        shuffle: Option<Shuffle>,
    ) -> Arc<Self> {
        share_access(&mut objects);
        Arc::new(Self {
            id: lock(&context.device_side().graph).start_family(),
            name: name.into(),
            context: context.clone(),
            device: inheritance.device.clone(),
            blocks: inheritance.blocks.clone(),
            queues: inheritance.queues.clone(),
            objects,
            test,
            lineage,
            shuffle,
            has_long_children: true.into(),
            refusal: OnceLock::new(),
            error: Mutex::default(),
        })
    }

    /// For the host's launch.
    pub fn adopt(self: &Arc<Self>, launch: &mut Launch, standing: Option<Arc<Standing>>) {
        self.serve(launch, self.id, standing);
    }

    fn serve(self: &Arc<Self>, launch: &mut Launch, id: CommandId, standing: Option<Arc<Standing>>) {
        standing.iter().for_each(|standing| launch.join_family(standing.clone()));
        if launch.kernel().enqueues() {
            launch.set_enqueuer(Box::new(Parent { family: self.clone(), id, standing }));
        }
    }

    fn change<T>(&self, change: impl FnOnce(&mut Graph) -> T) -> T {
        let side = self.context.device_side();
        let mut graph = lock(&side.graph);
        let result = change(&mut graph);
        if graph.has_sleepers() {
            side.changed.notify_all();
        }
        result
    }

    /// Given how the host's launch has ended, returns when all its family has completed.
    pub fn run_children(self: &Arc<Self>, own: Result<(), Error>, past: &Stamp) -> Result<(), Error> {
        self.change(|graph| graph.end(self.id, 0, own.is_err(), past));
        let _watch = Watch::start(&self.name);
        let mut lot = self.shuffle.as_ref().map(|shuffle| shuffle.lot);
        let failure = loop {
            lot = lot.map(Lot::next);
            match self.next(lot) {
                Next::Run(commands) => self.run_round(commands, lot),
                Next::Complete { has_failed: false } => break None,
                Next::Complete { has_failed: true } => break Some("a kernel's child waited for an event that failed"),
                Next::Stuck | Next::Sleep => break Some("a kernel's child waits for an event that nothing can finish"),
            }
        };
        if let Some(refusal) = self.refusal.get() {
            self.context.report(format_args!("kernel {:?} could not enqueue: {refusal}", self.name));
        }
        own?;
        lock(&self.error).take().or(failure.map(Error::Child)).map_or(Ok(()), Err)
    }

    /// They run on this thread alone for as long as children have been short.
    fn run_round(self: &Arc<Self>, commands: Vec<Started>, lot: Option<Lot>) {
        let mut commands = commands.into_iter();
        while commands.len() <= 1 || !self.has_long_children.swap(false, Ordering::Relaxed) {
            let Some(command) = commands.next() else { return };
            self.run(&command, lot);
        }
        // The family keeps its children's errors.
        _ = share(Round { family: self.clone(), commands: commands.collect() }, &self.device);
    }

    /// It sleeps where it is told to.
    fn next(&self, lot: Option<Lot>) -> Next {
        let (side, most) = (self.context.device_side(), ROUND_PER_UNIT * self.device.compute_units());
        let mut graph = lock(&side.graph);
        loop {
            match graph.next(self.id, most, lot) {
                Next::Sleep => graph = unpoisoned(side.changed.wait(graph)),
                next => {
                    drop(graph);
                    self.change(|_| ());
                    return next;
                }
            }
        }
    }

    fn buffers(&self) -> impl Iterator<Item = &Buffer> {
        self.objects
            .iter()
            .filter_map(|object| if let Argument::Watched(buffer) = object { Some(buffer) } else { None })
    }

    /// What is left of the largest buffer that an address is in or just past.
    fn bytes_from(&self, address: usize) -> Option<u64> {
        self.buffers().filter_map(|buffer| buffer.bytes.checked_sub(address.checked_sub(buffer.address)? as u64)).max()
    }

    fn run(self: &Arc<Self>, Started { id, depth, child, past }: &Started, lot: Option<Lot>) {
        let mut started = clock_nanoseconds();
        let standing = self.lineage.as_ref().zip(child.as_ref()).and_then(|(lineage, child)| {
            Some(lineage.admit(child.kernel.checked()?, past, child.head_start.as_deref().copied()))
        });
        let result = child.as_ref().map_or(Ok(()), |child| {
            let result = self.launch(*id, (child, standing.clone()), lot, &mut started);
            trace::child(child, (&self.name, *depth), &self.device, started, result.as_ref().err());
            result
        });
        if clock_nanoseconds() - started > LONG_NANOSECONDS {
            self.has_long_children.store(true, Ordering::Relaxed);
        }
        let past = standing.map_or_else(|| past.clone(), |standing| standing.end());
        self.change(|graph| graph.end(*id, started, result.is_err(), &past));
        if let Err(error) = result {
            lock(&self.error).get_or_insert(error);
        }
    }

    fn launch(
        self: &Arc<Self>,
        id: CommandId,
        (child, standing): (&Child, Option<Arc<Standing>>),
        lot: Option<Lot>,
        started: &mut u64,
    ) -> Result<(), Error> {
        let (Child { kernel, range, .. }, _test) = (child, self.test.as_ref().map(Test::launching));
        let own = child.arguments(|address| self.bytes_from(address).unwrap_or(u64::MAX));
        let mut arguments = Vec::from_iter(own.chain(self.objects.iter().copied()));
        let footprint = standing.as_ref().and_then(|standing| standing.footprint.clone());
        let result = prepare_described(kernel, *range, &mut arguments, footprint).and_then(|mut launch| {
            self.serve(&mut launch, id, standing);
            let shuffle = self.shuffle.clone().zip(lot).map(|(shuffle, lot)| Shuffle { lot, ..shuffle });
            execute(launch, kernel, *range, shuffle.as_ref(), &self.device, || *started = clock_nanoseconds())
        });
        result.map_err(|error| explain_failure(&kernel.name, error))
    }
}

/// A child finds a pointer's buffer by its address, which does not tell apart buffers that overlap.
fn share_access(objects: &mut [Argument]) {
    let buffers = objects
        .iter_mut()
        .filter_map(|object| if let Argument::Watched(buffer) = object { Some(buffer) } else { None });
    let mut buffers = Vec::from_iter(buffers);
    buffers.sort_unstable_by_key(|buffer| buffer.address);
    for index in 0..buffers.len() {
        let (first, later) = buffers[index..].split_first_mut().expect("it is within them");
        let end = first.address + first.bytes as usize;
        for other in later.iter_mut().take_while(|other| other.address < end) {
            if other.access != first.access {
                (first.access, other.access) = (BufferAccess::ReadWrite, BufferAccess::ReadWrite);
            }
        }
    }
}

/// Children that run side by side, which shuffled ones never do.
struct Round {
    family: Arc<Family>,
    commands: Vec<Started>,
}

impl Work for Round {
    fn tasks(&self) -> u64 {
        self.commands.len() as u64
    }

    fn nanoseconds(&self) -> u64 {
        u64::MAX
    }

    fn run(&self, tasks: Range<u64>) -> Result<(), Error> {
        tasks.for_each(|task| self.family.run(&self.commands[task as usize], None));
        Ok(())
    }
}

impl Enqueuer for Parent {
    fn blocks(&self) -> &Blocks {
        &self.family.blocks
    }

    fn default_queue(&self) -> QueueId {
        self.family.queues.default
    }

    fn enqueue(
        &self,
        Request { queue, child, wait_list, wants_event }: Request<'_>,
    ) -> Result<Option<EventId>, Refusal> {
        let bytes = COMMAND_BYTES + child.as_ref().map_or(0, Child::bytes) + size_of_val(wait_list);
        let seat = self.family.queues.take_room(queue, bytes)?;
        self.family.change(|graph| graph.enqueue(self.id, (child, seat), wait_list, wants_event))
    }

    fn note_refusal(&self, refusal: Refusal) {
        self.family.refusal.get_or_init(|| refusal);
        if refusal == Refusal::QueueFull {
            self.family.change(|graph| graph.note_full_queue(self.id));
        }
    }

    fn create_user_event(&self) -> Option<EventId> {
        self.family.change(|graph| graph.add_event(true))
    }

    fn is_valid(&self, event: EventId) -> bool {
        self.family.change(|graph| graph.is_valid(event))
    }

    fn change_event(&self, event: EventId, change: EventChange) {
        // The checks have held back the kernel's own stores to such a place.
        if let EventChange::CaptureProfile(address) = change
            && (address == 0 || self.family.bytes_from(address).is_some_and(|bytes| bytes < PROFILE_BYTES))
        {
            return;
        }
        let past = self.standing.as_deref().map(Standing::stamp).unwrap_or_default();
        self.family.change(|graph| graph.change_event(event, change, self.family.id, past));
    }
}

impl Inheritance {
    pub fn note_end(&self) {
        self.ended.store(clock_nanoseconds(), Ordering::Relaxed);
    }
}
