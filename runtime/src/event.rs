//! Events: the nodes of the one dependency graph that all queues share.
//!
//! An unfinished event is owned by those that it waits for, then by its queue's ready list, then by the thread that
//! runs it. Finishing one only makes others ready, so a chain of any length needs no recursion.

use crate::check::{self, Stamp};
use crate::executor::{self, Lot, Shuffled, Urgency, callbacks};
use crate::process::{Generation, lock, unpoisoned};
use crate::trace::Span;
use crate::{Command, Error, Queue, SharedAllocation, clock_nanoseconds};
use cranecl_compiler::check::Kind;
use smallvec::SmallVec;
use std::num::NonZeroU64;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex};

/// How far an event has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// It waits for other events.
    Queued,
    /// It waits for a thread, or for the user.
    Submitted,
    Running,
    Complete,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The code that the user gave to a user event.
    User(i32),
    /// An event that this one waited for failed, so its command did not run.
    Prerequisite,
    Command(Error),
}

pub type Status = Result<Stage, Failure>;

/// By [`clock_nanoseconds`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Times {
    pub queued: u64,
    pub submitted: u64,
    pub started: u64,
    pub ended: u64,
}

/// A command's place in its queue.
pub(crate) struct Place {
    pub queue: Arc<Queue>,
    pub number: u64,
    /// It waits for all commands with lower numbers.
    pub follows_all: bool,
    pub generation: Generation,
    /// Absent unless the order of commands is shuffled.
    pub lot: Option<Lot>,
}

type Callback = Box<dyn FnOnce(Status) + Send>;

pub struct Event {
    /// Absent in a user event.
    place: Option<Place>,
    /// The unfinished prerequisites, and one more while they are being added.
    blockers: AtomicUsize,
    prerequisite_failed: AtomicBool,
    state: Mutex<State>,
    finished: Condvar,
    /// Absent unless the order of commands is checked.
    stamp: Option<Box<Stamp>>,
    /// Absent unless there is a timeline.
    span: Option<Box<Span>>,
}

struct State {
    status: Status,
    command: Option<Command>,
    dependants: SmallVec<[Arc<Event>; 1]>,
    callbacks: Vec<(Stage, Callback)>,
    has_sleepers: bool,
    /// Absent unless the queue profiles.
    times: Option<Times>,
    /// See [`Event::own_end`].
    own_end: Option<NonZeroU64>,
}

fn is_final(status: &Status) -> bool {
    matches!(status, Ok(Stage::Complete) | Err(_))
}

impl Event {
    fn new(
        place: Option<Place>,
        stage: Stage,
        command: Option<Command>,
        times: Option<Times>,
        stamp: Option<Stamp>,
        span: Option<Box<Span>>,
    ) -> Arc<Self> {
        let state = State {
            status: Ok(stage),
            command,
            dependants: SmallVec::new(),
            callbacks: Vec::new(),
            has_sleepers: false,
            times,
            own_end: None,
        };
        Arc::new(Self {
            place,
            blockers: AtomicUsize::new(1),
            prerequisite_failed: AtomicBool::new(false),
            state: Mutex::new(state),
            finished: Condvar::new(),
            stamp: stamp.map(Box::new),
            span,
        })
    }

    pub fn user() -> Arc<Self> {
        Self::gate("user event")
    }

    /// An event that is set rather than run, with what the timeline calls it.
    pub(crate) fn gate(title: &str) -> Arc<Self> {
        Self::new(
            None,
            Stage::Submitted,
            None,
            None,
            check::is_on(Kind::Api).then(Stamp::of_user_event),
            Span::of_user_event(title),
        )
    }

    /// It stays blocked until [`Self::unblock`] is called once more than it has prerequisites.
    pub(crate) fn for_command(
        place: Place,
        command: Command,
        profiled: bool,
        stamp: Option<Stamp>,
        span: Option<Box<Span>>,
    ) -> Arc<Self> {
        let times = profiled.then(|| Times { queued: clock_nanoseconds(), ..Times::default() });
        Self::new(Some(place), Stage::Queued, Some(command), times, stamp, span)
    }

    pub(crate) fn place(&self) -> Option<&Place> {
        self.place.as_ref()
    }

    pub(crate) fn stamp(&self) -> Option<&Stamp> {
        self.stamp.as_deref()
    }

    pub(crate) fn span(&self) -> Option<&Span> {
        self.span.as_deref()
    }

    /// The application has learnt that the event has finished.
    fn observe(&self) {
        self.stamp().into_iter().for_each(Stamp::observe);
    }

    fn is_from_parent_process(&self) -> bool {
        self.place.as_ref().is_some_and(|place| place.generation != Generation::current())
    }

    pub fn status(&self) -> Status {
        if !self.is_from_parent_process() {
            return lock(&self.state).status.clone();
        }
        // The lock may be held by a thread that this process doesn't have.
        let status = self.state.try_lock().map(|state| state.status.clone()).ok();
        status.filter(is_final).unwrap_or(Err(Failure::Command(Error::Forked)))
    }

    /// The status, for a caller who may be asking in a loop and so should not be kept waiting.
    pub fn poll(&self) -> Status {
        Shuffled::get().filter(|_| !self.is_finished()).into_iter().for_each(Shuffled::run_one);
        let status = self.status();
        if is_final(&status) {
            self.observe()
        } else {
            executor::start_now()
        }
        status
    }

    pub(crate) fn is_finished(&self) -> bool {
        is_final(&self.status())
    }

    /// Whether its command is yet to finish, and is running or can reach the allocation.
    pub(crate) fn may_use(&self, allocation: &SharedAllocation) -> bool {
        !self.is_finished() && lock(&self.state).command.as_ref().is_none_or(|command| command.may_use(allocation))
    }

    /// Of a command that completed on a queue that profiles.
    pub fn times(&self) -> Option<Times> {
        (self.status() == Ok(Stage::Complete)).then(|| lock(&self.state).times).flatten().inspect(|_| self.observe())
    }

    /// Of a kernel that enqueues: when its own work-items ended. [`Times::ended`] includes its children.
    pub fn own_end(&self) -> Option<u64> {
        lock(&self.state).own_end.map(u64::from)
    }

    /// Has `callback` called on the callback thread once the event has reached `stage` or failed.
    pub fn on(&self, stage: Stage, callback: impl FnOnce(Status) + Send + 'static) {
        let stamp = self.stamp.clone().filter(|_| stage == Stage::Complete);
        let urgency = Urgency::new();
        let callback = move |status| {
            drop(urgency);
            stamp.iter().for_each(|stamp| stamp.observe());
            callback(status);
        };
        let inherited = self.is_from_parent_process().then(|| self.status());
        let mut state = lock(&self.state);
        match inherited.unwrap_or_else(|| state.status.clone()) {
            Ok(reached) if reached < stage => state.callbacks.push((stage, Box::new(callback))),
            status => {
                callbacks::post(move || callback(status.map(|_| stage)));
                drop(state);
                callbacks::settle();
            }
        }
    }

    /// Finishes a user event, which can be done once.
    pub fn set(&self, outcome: Result<(), i32>) -> Result<(), Error> {
        if self.place.is_some() || self.blockers.swap(0, Ordering::AcqRel) == 0 {
            return Err(Error::NotAllowed);
        }
        self.stamp().inspect(|stamp| stamp.open(outcome.is_ok()));
        self.finish(outcome.map_err(Failure::User));
        callbacks::settle();
        Ok(())
    }

    /// Blocks until the event has finished. Meanwhile this thread runs whatever commands of the event's queue it is
    /// certain to need, so a short command costs no wake-up.
    pub fn wait(&self) -> Result<(), Failure> {
        Shuffled::get().into_iter().for_each(|commands| commands.run_for(self));
        if let Some(place) = self.place.as_ref().filter(|_| !self.is_from_parent_process()) {
            let ready = place.queue.ready();
            while let Some(event) = ready.take_needed_by(place) {
                event.run();
            }
            if !ready.is_empty() {
                executor::start_now();
            }
        }
        let mut status = self.poll();
        if !is_final(&status) {
            let _urgency = Urgency::new();
            let mut state = lock(&self.state);
            state.has_sleepers = true;
            status = unpoisoned(self.finished.wait_while(state, |state| !is_final(&state.status))).status.clone();
            self.observe();
        }
        callbacks::settle();
        status.map(drop)
    }

    /// Makes this event wait for `prerequisite`. If that has finished already, gives its outcome.
    pub(crate) fn follow(self: &Arc<Self>, prerequisite: &Self) -> Result<(), Failure> {
        if prerequisite.is_from_parent_process() {
            return prerequisite.status().map(drop);
        }
        let mut state = lock(&prerequisite.state);
        if state.status.clone()? != Stage::Complete {
            self.blockers.fetch_add(1, Ordering::Relaxed);
            state.dependants.push(self.clone());
        }
        Ok(())
    }

    /// Takes one blocker away. If it was the last, puts the event on its queue's ready list and returns true.
    pub(crate) fn unblock(self: &Arc<Self>, failed: bool) -> bool {
        if failed {
            self.prerequisite_failed.store(true, Ordering::Relaxed);
        }
        let is_ready = self.blockers.fetch_sub(1, Ordering::AcqRel) == 1 && !self.is_from_parent_process();
        if is_ready && let Some(place) = &self.place {
            self.advance(Ok(Stage::Submitted));
            match place.lot.and_then(|lot| Some((lot, Shuffled::get()?))) {
                Some((lot, commands)) => commands.push(lot, self.clone()),
                None => place.queue.ready().push(self.clone()),
            }
        }
        is_ready
    }

    /// For the thread that enqueues the command, in place of [`Self::unblock`]: runs it if nothing else blocks it.
    pub(crate) fn run_if_ready(&self) -> bool {
        let is_ready = self.blockers.load(Ordering::Acquire) == 1;
        if is_ready {
            self.advance(Ok(Stage::Submitted));
            self.run();
            // This thread will not go on to a command that another has enqueued meanwhile.
            self.place.iter().for_each(|place| place.queue.flush());
        }
        is_ready
    }

    /// Runs the command of an event that is ready.
    pub(crate) fn run(&self) {
        let command = lock(&self.state).command.take();
        let (Some(place), Some(command)) = (&self.place, command) else { return };
        // Either way the command goes first, so that whoever sees the event finished holds the last references.
        if self.prerequisite_failed.load(Ordering::Relaxed) {
            drop(command);
            return self.finish(Err(Failure::Prerequisite));
        }
        let outcome = command.run(place.queue.device(), &|| drop(self.advance(Ok(Stage::Running))));
        if let Some(time) = command.as_launch().and_then(|launch| launch.own_end()) {
            lock(&self.state).own_end = Some(time);
        }
        drop(command);
        if let Err(error) = &outcome {
            place.queue.report_fault(error);
        }
        self.finish(outcome.map_err(Failure::Command));
    }

    fn finish(&self, outcome: Result<(), Failure>) {
        let failed = outcome.is_err();
        let dependants = self.advance(outcome.map(|()| Stage::Complete));
        let queue = |event: &Self| event.place.as_ref().map(|place| Arc::as_ptr(&place.queue));
        let (mut same_queue, mut other_queues) = (0, 0);
        for dependant in dependants.iter().filter(|dependant| dependant.unblock(failed)) {
            *if queue(dependant) == queue(self) { &mut same_queue } else { &mut other_queues } += 1;
        }
        // This thread will go on to one command of its own queue. Any others need threads.
        if same_queue > 1 || other_queues > 0 {
            executor::start_now();
        }
    }

    /// For an event that stands for several commands and waits for them: the first of those is starting.
    pub(crate) fn start_early(&self) {
        [Stage::Submitted, Stage::Running].into_iter().for_each(|stage| drop(self.publish(Ok(stage))));
    }

    fn advance(&self, status: Status) -> SmallVec<[Arc<Self>; 1]> {
        self.span().inspect(|span| span.advance(&status));
        self.publish(status)
    }

    /// Sets the status and tells those who asked. If the status is final, gives the events that waited for it.
    fn publish(&self, status: Status) -> SmallVec<[Arc<Self>; 1]> {
        let mut state = lock(&self.state);
        if matches!((&status, &state.status), (Ok(stage), Ok(reached)) if stage <= reached) {
            return SmallVec::new();
        }
        if let (Some(times), Ok(stage)) = (&mut state.times, &status) {
            *match stage {
                Stage::Queued => &mut times.queued,
                Stage::Submitted => &mut times.submitted,
                Stage::Running => &mut times.started,
                Stage::Complete => &mut times.ended,
            } = clock_nanoseconds();
        }
        let has_callbacks = !state.callbacks.is_empty();
        if has_callbacks {
            state.callbacks.sort_by_key(|(stage, _)| *stage);
            let reached = *status.as_ref().unwrap_or(&Stage::Complete);
            for (stage, callback) in state.callbacks.extract_if(.., |(stage, _)| *stage <= reached) {
                let status = status.clone().map(|_| stage);
                callbacks::post(move || callback(status));
            }
        }
        let has_finished = is_final(&status);
        state.status = status;
        let dependants = if has_finished { std::mem::take(&mut state.dependants) } else { SmallVec::new() };
        let wake = has_finished && state.has_sleepers;
        drop(state);
        if wake {
            self.finished.notify_all();
        }
        if has_callbacks {
            callbacks::ensure_delivery();
        }
        dependants
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        let dependants = &mut unpoisoned(self.state.get_mut()).dependants;
        if dependants.is_empty() {
            return;
        }
        if self.place.is_none() {
            // Nobody can set this user event any more, so what waits for it fails instead of hanging.
            self.stamp().inspect(|stamp| stamp.open(false));
            self.finish(Err(Failure::Prerequisite));
        } else {
            // Only the child of a fork gets here. Dropping the parent's chain of commands would recurse.
            std::mem::forget(std::mem::take(dependants));
        }
    }
}
