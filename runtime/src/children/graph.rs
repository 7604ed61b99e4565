//! The unfinished commands of all families in a context, and the events between them.
//!
//! A command *ends* when its own work-items have run, and *completes* when its children have completed too. Nothing
//! here recurses, as a chain of kernels that each enqueue the next may be very long.

use super::DeviceQueue;
use super::queue::Seat;
use crate::check::Stamp;
use crate::clock_nanoseconds;
use crate::executor::Lot;
use cranecl_compiler::enqueue::{Child, EventChange, EventId, Refusal};
use rustc_hash::FxHashMap;

/// The host's launch has depth 0.
const MAX_DEPTH: u32 = 1 << 20;
/// In one context.
const MAX_UNFINISHED: usize = 1 << 21;
/// Of one family's launches, those that have found a queue full. A recursion that branches without end keeps its queue
/// full, and would take very long to get deep.
const MAX_CROWDED: u32 = 1 << 16;

/// A family has that of the host's launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CommandId(u64);

struct Command {
    family: CommandId,
    parent: Option<CommandId>,
    depth: u32,
    /// Its parent until that has ended, and the unfinished events of its wait list.
    blockers: u32,
    /// Itself until it has ended, and its children until they have completed.
    unfinished: u32,
    has_failed: bool,
    has_found_queue_full: bool,
    event: Option<EventId>,
    /// Absent once it has started.
    waiting: Option<Box<(Option<Child>, Seat)>>,
    /// Those that wait for it to end.
    children: Vec<CommandId>,
    times: Times,
    /// Whether it or an ancestor has an event.
    is_awaited: bool,
    /// For the checks: what it comes after, and once it has ended, what its completion does.
    past: Stamp,
}

impl Command {
    fn follow(&mut self, has_failed: bool, past: &Stamp) {
        self.has_failed |= has_failed;
        self.past = self.past.joined(past);
    }
}

#[derive(Clone, Copy, Default)]
struct Times {
    started: u64,
    ended: u64,
    completed: u64,
}

#[derive(Default)]
struct Event {
    references: u64,
    is_user: bool,
    /// Once it has finished: whether it has failed, and its command's times.
    outcome: Option<(bool, Times)>,
    /// What its finishing comes after.
    past: Stamp,
    dependants: Vec<CommandId>,
    /// Where its times are wanted, and by which family.
    profile: Option<(usize, CommandId)>,
}

#[derive(Default)]
struct FamilyState {
    /// The last is the next to run, so that a tree of launches is walked in depth and few are waiting at a time.
    ready: Vec<CommandId>,
    /// Once complete: whether it has failed.
    outcome: Option<bool>,
    is_asleep: bool,
    crowded: u32,
    /// It has passed a limit that only a recursion without end comes to, and may enqueue no more.
    is_runaway: bool,
}

/// A command that is to run now. It has no child if it only passes on a failure, or is a marker.
pub struct Started {
    pub id: CommandId,
    pub depth: u32,
    pub child: Option<Child>,
    pub past: Stamp,
}

pub enum Next {
    Run(Vec<Started>),
    Complete {
        has_failed: bool,
    },
    /// Another family may yet finish the events that this one's commands wait for.
    Sleep,
    /// None can, so the commands have been dropped.
    Stuck,
}

#[derive(Default)]
pub struct Graph {
    commands: FxHashMap<CommandId, Command>,
    events: FxHashMap<EventId, Event>,
    families: FxHashMap<CommandId, FamilyState>,
    /// Numbers are never used again, so a released event stays invalid.
    last_number: u64,
}

impl Graph {
    fn number(&mut self) -> u64 {
        self.last_number += 1;
        self.last_number
    }

    fn command(&mut self, id: CommandId) -> &mut Command {
        self.commands.get_mut(&id).expect("it has not completed")
    }

    fn family(&mut self, id: CommandId) -> &mut FamilyState {
        self.families.get_mut(&id).expect("it is running")
    }

    fn add(&mut self, parent: Option<CommandId>) -> CommandId {
        let id = CommandId(self.number());
        let (family, depth, is_awaited) = parent.map_or((id, 0, false), |parent| {
            let parent = self.command(parent);
            parent.unfinished += 1;
            parent.children.push(id);
            (parent.family, parent.depth + 1, parent.is_awaited)
        });
        let command = Command {
            family,
            parent,
            depth,
            blockers: 1,
            unfinished: 1,
            has_failed: false,
            has_found_queue_full: false,
            event: None,
            waiting: None,
            children: Vec::new(),
            times: Times::default(),
            is_awaited,
            past: Stamp::default(),
        };
        self.commands.insert(id, command);
        id
    }

    pub fn start_family(&mut self) -> CommandId {
        let id = self.add(None);
        self.families.insert(id, FamilyState::default());
        id
    }

    pub fn has_sleepers(&self) -> bool {
        self.families.values().any(|family| family.is_asleep)
    }

    pub fn enqueue(
        &mut self,
        parent: CommandId,
        waiting: (Option<Child>, Seat),
        wait_list: &[EventId],
        wants_event: bool,
    ) -> Result<Option<EventId>, Refusal> {
        if !wait_list.iter().all(|&event| self.is_valid(event)) {
            return Err(Refusal::InvalidWaitList);
        }
        let &mut Command { family, depth, .. } = self.command(parent);
        let is_over_limit = depth >= MAX_DEPTH || self.commands.len() >= MAX_UNFINISHED;
        self.family(family).is_runaway |= is_over_limit;
        if self.family(family).is_runaway {
            return Err(Refusal::Runaway);
        }
        let event = wants_event.then(|| self.add_event(false).ok_or(Refusal::TooManyEvents)).transpose()?;
        let id = self.add(Some(parent));
        let command = self.commands.get_mut(&id).expect("it was just added");
        (command.event, command.waiting) = (event, Some(Box::new(waiting)));
        command.is_awaited |= wants_event;
        for event in wait_list {
            match self.events.get_mut(event).expect("it is valid") {
                Event { outcome: Some((has_failed, _)), past, .. } => command.follow(*has_failed, past),
                Event { dependants, .. } => {
                    dependants.push(id);
                    command.blockers += 1;
                }
            }
        }
        Ok(event)
    }

    pub fn note_full_queue(&mut self, id: CommandId) {
        let command = self.command(id);
        let (is_first, family) = (!std::mem::replace(&mut command.has_found_queue_full, true), command.family);
        let family = self.family(family);
        family.crowded += u32::from(is_first);
        family.is_runaway |= family.crowded > MAX_CROWDED;
    }

    pub fn add_event(&mut self, is_user: bool) -> Option<EventId> {
        let id = (self.events.len() < DeviceQueue::MAX_EVENTS as usize).then(|| EventId(self.number()))?;
        self.events.insert(id, Event { references: 1, is_user, ..Event::default() });
        Some(id)
    }

    pub fn is_valid(&self, id: EventId) -> bool {
        self.events.get(&id).is_some_and(|event| event.references > 0)
    }

    /// The address for a profile has room for it as long as `family` runs. `past` is that of the launch that asks.
    pub fn change_event(&mut self, id: EventId, change: EventChange, family: CommandId, past: Stamp) {
        let Some(event) = self.events.get_mut(&id).filter(|event| event.references > 0) else { return };
        match change {
            EventChange::Retain => event.references += 1,
            EventChange::Release => event.references -= 1,
            EventChange::CaptureProfile(address) => event.profile = Some((address, family)),
            EventChange::SetStatus(status) if event.is_user && status <= 0 && event.outcome.is_none() => {
                (event.outcome, event.past) = (Some((status < 0, Times::default())), past);
            }
            EventChange::SetStatus(_) => {}
        }
        // Nothing can set it any more, so what waits for it fails.
        if event.is_user && event.references == 0 {
            event.outcome.get_or_insert((true, Times::default()));
        }
        self.settle_event(id);
    }

    /// Does whatever waits for an event, if that has finished.
    fn settle_event(&mut self, id: EventId) {
        let Some(event @ &mut Event { outcome: Some((has_failed, times)), .. }) = self.events.get_mut(&id) else {
            return;
        };
        let (dependants, profile, past) =
            (std::mem::take(&mut event.dependants), event.profile.take(), event.past.clone());
        if event.references == 0 {
            self.events.remove(&id);
        }
        if let Some((address, _)) = profile.filter(|(_, family)| self.families.contains_key(family)) {
            let spans = [times.ended, times.completed].map(|time| time.saturating_sub(times.started));
            // SAFETY: the kernel gave room for them, in memory that its family keeps alive.
            unsafe { (address as *mut [u64; 2]).write_unaligned(spans) };
        }
        dependants.into_iter().rev().for_each(|dependant| self.unblock(dependant, has_failed, &past));
    }

    fn unblock(&mut self, id: CommandId, has_failed: bool, past: &Stamp) {
        // Its family may have given up.
        let Some(command) = self.commands.get_mut(&id) else { return };
        command.follow(has_failed, past);
        command.blockers -= 1;
        if let &mut Command { blockers: 0, family, .. } = command {
            self.family(family).ready.push(id);
        }
    }

    /// A command's own work has ended. It began at `started`.
    pub fn end(&mut self, mut id: CommandId, started: u64, has_failed: bool, past: &Stamp) {
        let (now, command) = (clock_nanoseconds(), self.command(id));
        command.follow(has_failed, past);
        command.times = Times { started, ended: now, completed: 0 };
        std::mem::take(&mut command.children).into_iter().rev().for_each(|child| self.unblock(child, has_failed, past));
        loop {
            self.command(id).unfinished -= 1;
            if self.command(id).unfinished > 0 {
                return;
            }
            let Command { parent, event, has_failed, times, past, .. } =
                self.commands.remove(&id).expect("it is there");
            self.finish_event(event, has_failed, Times { completed: now, ..times }, &past);
            let Some(parent) = parent else { return self.family(id).outcome = Some(has_failed) };
            // A stamp grows with each launch that it follows, so none is gathered that nothing can ask for.
            let command = self.command(parent);
            command.follow(has_failed, &if command.is_awaited { past } else { Stamp::default() });
            id = parent;
        }
    }

    fn finish_event(&mut self, id: Option<EventId>, has_failed: bool, times: Times, past: &Stamp) {
        if let Some((id, event)) = id.and_then(|id| Some((id, self.events.get_mut(&id)?))) {
            (event.outcome, event.past) = (Some((has_failed, times)), past.clone());
            self.settle_event(id);
        }
    }

    /// For a family none of whose commands is running. It takes up to `most`, or one by lot.
    pub fn next(&mut self, family: CommandId, most: usize, lot: Option<Lot>) -> Next {
        let state = self.family(family);
        state.is_asleep = state.ready.is_empty() && state.outcome.is_none();
        if let Some(has_failed) = state.outcome {
            self.end_family(family);
            return Next::Complete { has_failed };
        }
        if !state.is_asleep {
            let count = state.ready.len();
            let taken = match lot {
                Some(lot) => vec![state.ready.swap_remove(lot.below(count))],
                None => state.ready.split_off(count.saturating_sub(most)),
            };
            return Next::Run(taken.into_iter().rev().map(|id| self.start(id)).collect());
        }
        if self.families.values().any(|other| !other.is_asleep || !other.ready.is_empty()) {
            return Next::Sleep;
        }
        let dropped = Vec::from_iter(self.commands.extract_if(|_, command| command.family == family));
        dropped
            .into_iter()
            .for_each(|(_, command)| self.finish_event(command.event, true, Times::default(), &command.past));
        self.events.values_mut().for_each(|event| event.dependants.retain(|id| self.commands.contains_key(id)));
        self.end_family(family);
        Next::Stuck
    }

    fn start(&mut self, id: CommandId) -> Started {
        let command = self.command(id);
        let child = command.waiting.take().and_then(|waiting| waiting.0).filter(|_| !command.has_failed);
        Started { id, depth: command.depth, child, past: std::mem::take(&mut command.past) }
    }

    fn end_family(&mut self, family: CommandId) {
        self.families.remove(&family);
        if self.families.is_empty() {
            self.commands.shrink_to(1024);
        }
    }
}
