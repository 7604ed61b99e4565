//! Command queues. A queue only adds edges to the graph of events, and holds those that are ready.

mod replay;

use crate::check::{self, QueueOrder};
use crate::event::Place;
use crate::executor::{self, Lot, ReadyList, Shuffled};
use crate::process::{Generation, lock};
use crate::trace::QueueTrace;
use crate::{Command, Context, Device, Error, Event, Failure, Stage};
use cranecl_compiler::check::Kind;
use smallvec::SmallVec;
use std::sync::{Arc, Mutex, Weak};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct QueueMode {
    pub out_of_order: bool,
    pub profiling: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hint {
    Low,
    #[default]
    Medium,
    High,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct QueueHints {
    /// A free thread takes a ready command from the queue that has the highest.
    pub priority: Hint,
    /// If it is low, each command uses half of the device's threads.
    pub throttle: Hint,
}

/// How a command is ordered among the others of an out-of-order queue, besides by its wait list.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ordering {
    pub follows_all: bool,
    pub precedes_all: bool,
}

pub struct Queue {
    context: Arc<Context>,
    device: Arc<Device>,
    ready: Arc<ReadyList>,
    state: Mutex<State>,
}

type Events = SmallVec<[Weak<Event>; 2]>;

/// A command that has its place in a queue, and is yet to be linked to those that it waits for.
struct Appended {
    event: Arc<Event>,
    /// The commands of its queue that it must follow.
    earlier: Events,
}

#[derive(Default)]
struct State {
    mode: QueueMode,
    enqueued: u64,
    /// When these have finished, all commands have.
    frontier: Events,
    /// The size at which the frontier is next rid of finished events.
    prune_at: usize,
    /// The last command that precedes all later ones.
    barrier: Weak<Event>,
    /// Why a command failed, until a blocking call has reported it.
    fault: Option<Error>,
    /// Absent unless the order of commands is checked.
    order: Option<QueueOrder>,
    /// Absent unless there is a timeline.
    trace: Option<Box<QueueTrace>>,
}

impl Queue {
    pub fn new(context: Arc<Context>, device: Arc<Device>, mode: QueueMode) -> Arc<Self> {
        Self::with_hints(context, device, mode, QueueHints::default())
    }

    pub fn with_hints(context: Arc<Context>, device: Arc<Device>, mode: QueueMode, hints: QueueHints) -> Arc<Self> {
        let device = if hints.throttle == Hint::Low { device.part(device.compute_units().div_ceil(2)) } else { device };
        let state = State {
            mode,
            order: check::is_on(Kind::Api).then(QueueOrder::default),
            trace: QueueTrace::new(),
            ..State::default()
        };
        context.note_queue();
        Arc::new(Self { context, device, ready: ReadyList::new(hints.priority), state: Mutex::new(state) })
    }

    pub fn context(&self) -> &Arc<Context> {
        &self.context
    }

    pub fn device(&self) -> &Arc<Device> {
        &self.device
    }

    pub fn mode(&self) -> QueueMode {
        lock(&self.state).mode
    }

    /// Applies to later commands.
    pub fn set_mode(&self, mode: QueueMode) {
        lock(&self.state).mode = mode;
    }

    pub(crate) fn ready(&self) -> &Arc<ReadyList> {
        &self.ready
    }

    /// The command starts when someone waits for it or flushes the queue, and otherwise within a few milliseconds. A
    /// brief one that need not wait runs here.
    pub fn enqueue<'a>(
        self: &Arc<Self>,
        command: Command,
        wait_list: impl IntoIterator<Item = &'a Arc<Event>> + Clone,
        ordering: Ordering,
    ) -> Arc<Event> {
        self.enqueue_as("command", command, wait_list, ordering)
    }

    /// The same, with what the timeline calls the command.
    pub fn enqueue_as<'a>(
        self: &Arc<Self>,
        title: &'static str,
        command: Command,
        wait_list: impl IntoIterator<Item = &'a Arc<Event>> + Clone,
        ordering: Ordering,
    ) -> Arc<Event> {
        let mut list = SmallVec::<[_; 4]>::new();
        wait_list.into_iter().for_each(|event| list.push(event));
        self.enqueue_after(title, command, &list, ordering)
    }

    /// It is not generic, which would copy all that checks and the timeline do for each caller.
    fn enqueue_after(
        self: &Arc<Self>,
        title: &'static str,
        command: Command,
        wait_list: &[&Arc<Event>],
        ordering: Ordering,
    ) -> Arc<Event> {
        let (warm_up, is_brief) = (command.warm_up(&self.device), command.is_brief());
        Shuffled::get().into_iter().for_each(Shuffled::note_enqueued);
        let mut state = lock(&self.state);
        let ordering = state.ordering(ordering);
        let appended = self.append(&mut state, title, command, wait_list, ordering);
        drop(state);
        self.link(appended, wait_list, is_brief, warm_up)
    }

    /// Lets the command start once those that it waits for have finished. No queue's lock may be held.
    fn link(
        &self,
        Appended { event, earlier }: Appended,
        wait_list: &[&Arc<Event>],
        is_brief: bool,
        warm_up: Option<impl FnOnce() + Send + 'static>,
    ) -> Arc<Event> {
        self.context.shared().note_command(&event);
        let mut failed = false;
        for prerequisite in wait_list {
            failed |= event.follow(prerequisite).is_err();
        }
        for earlier in earlier.iter().filter_map(Weak::upgrade) {
            // A failure that is already past does not spoil the queue, unless the command will never be run here.
            if event.follow(&earlier) == Err(Failure::Command(Error::Forked)) {
                self.note_fault(Error::Forked);
            }
        }
        if is_brief && !failed && event.run_if_ready() {
            return event;
        }
        // While it waits its turn, another thread can compile it.
        if !event.unblock(failed)
            && let Some(warm_up) = warm_up
        {
            executor::in_background(warm_up);
        }
        event
    }

    /// For a command with no wait list, whose event nobody wants. A brief launch that finds the queue idle runs here
    /// and never gets an event. Any other command is given back.
    pub fn run_in_passing(&self, command: Command) -> Option<Command> {
        if !command.is_brief() {
            return Some(command);
        }
        let mut state = lock(&self.state);
        if state.order.is_some() || state.trace.is_some() || !state.is_idle() {
            return Some(command);
        }
        // The lock keeps other threads' commands back. It goes before any callback can be called.
        let outcome = command.run(&self.device, &|| {});
        drop(state);
        outcome.unwrap_or_else(|error| self.report_fault(&error));
        None
    }

    /// Gives the command its event. `ordering` holds whatever the queue's mode is.
    fn append(
        self: &Arc<Self>,
        state: &mut State,
        title: &'static str,
        command: Command,
        wait_list: &[&Arc<Event>],
        ordering: Ordering,
    ) -> Appended {
        let Ordering { follows_all, precedes_all } = ordering;
        let own_order = state.mode.out_of_order.then_some(ordering);
        let span = state
            .trace
            .as_mut()
            .map(|trace| trace.admit((title, &command), &self.device, wait_list.iter().copied(), own_order));
        let stamp = state.order.as_mut().map(|order| {
            if !(follows_all && precedes_all) || self.context.has_several_queues() {
                command.as_launch().inspect(|launch| launch.keep_tracks());
            }
            order.admit(
                command.touches(),
                wait_list.iter().filter_map(|event| event.stamp()),
                Ordering { follows_all, precedes_all },
            )
        });
        state.enqueued += 1;
        let place = Place {
            queue: self.clone(),
            number: state.enqueued,
            follows_all,
            generation: Generation::current(),
            lot: Lot::draw(),
        };
        let event = Event::for_command(place, command, state.mode.profiling, stamp, span);
        let earlier = if follows_all {
            state.prune_at = 0;
            std::mem::take(&mut state.frontier)
        } else {
            state.prune();
            Events::from_elem(state.barrier.clone(), 1)
        };
        state.frontier.push(Arc::downgrade(&event));
        if precedes_all {
            state.barrier = Arc::downgrade(&event);
        }
        Appended { event, earlier }
    }

    pub fn flush(&self) {
        if !self.ready.is_empty() {
            executor::start_now();
        }
    }

    /// Blocks until all commands so far have finished. The error is that of [`Self::take_fault`].
    pub fn finish(&self) -> Result<(), Error> {
        let state = lock(&self.state);
        let (frontier, everything) = (state.frontier.clone(), state.order.as_ref().map(QueueOrder::everything));
        drop(state);
        let mut forked = false;
        for event in frontier.iter().filter_map(Weak::upgrade) {
            forked |= event.wait() == Err(Failure::Command(Error::Forked));
        }
        everything.iter().for_each(|stamp| stamp.observe());
        executor::callbacks::settle();
        self.take_fault().and(if forked { Err(Error::Forked) } else { Ok(()) })
    }

    /// Fails, once, if the driver could not run a command. Most applications never look at events, and would
    /// otherwise go on to read results that were not computed.
    pub fn take_fault(&self) -> Result<(), Error> {
        lock(&self.state).fault.take().map_or(Ok(()), Err)
    }

    pub(crate) fn report_fault(&self, error: &Error) {
        self.context.report(format_args!("a command failed: {error}"));
        self.note_fault(error.clone());
    }

    fn note_fault(&self, error: Error) {
        lock(&self.state).fault.get_or_insert(error);
    }
}

impl State {
    /// That of a command which asks for this one.
    fn ordering(&self, asked: Ordering) -> Ordering {
        if self.mode.out_of_order { asked } else { Ordering { follows_all: true, precedes_all: true } }
    }

    /// Whether every command so far has completed.
    fn is_idle(&mut self) -> bool {
        let is_complete = |event: Arc<Event>| event.status() == Ok(Stage::Complete);
        while self.frontier.last().is_some_and(|event| event.upgrade().is_none_or(is_complete)) {
            self.frontier.pop();
        }
        self.frontier.is_empty()
    }

    /// Keeps an out-of-order queue that never sees a barrier from growing.
    fn prune(&mut self) {
        if self.frontier.len() >= self.prune_at {
            self.frontier.retain(|event| event.upgrade().is_some_and(|event| !event.is_finished()));
            self.prune_at = 2 * self.frontier.len() + 16;
        }
    }
}

#[cfg(test)]
mod tests;
