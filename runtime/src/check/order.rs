//! Finds commands that touch the same bytes with nothing to order them, however they happen to run.
//!
//! Commands that follow one another form a *chain*. A command's [`Stamp`] has the last step that it comes after in
//! each chain. What the host has seen finished comes before all that is enqueued later, and is forgotten.

use super::report;
use crate::Region;
use crate::process::lock;
use cranecl_compiler::Kernel;
use cranecl_compiler::check::Finding;
use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

/// The most unfinished accesses that are kept for one buffer.
const HISTORY_LENGTH: usize = 256;

#[derive(Default)]
struct Chain {
    length: AtomicU64,
    seen_finished: AtomicU64,
    is_user_event: bool,
}

#[derive(Clone)]
struct Step {
    chain: Arc<Chain>,
    number: u64,
}

impl Step {
    fn is_past(&self) -> bool {
        self.chain.seen_finished.load(Ordering::Acquire) >= self.number
    }

    fn key(&self) -> usize {
        Arc::as_ptr(&self.chain) as usize
    }
}

#[derive(Clone, Default)]
pub struct Stamp(HashMap<usize, Step>);

impl Stamp {
    pub fn of_user_event() -> Self {
        let step = Step { chain: Arc::new(Chain { is_user_event: true, ..Chain::default() }), number: 1 };
        Self([(step.key(), step)].into())
    }

    /// The host knows that the command has finished.
    pub fn observe(&self) {
        self.0.values().for_each(|step| _ = step.chain.seen_finished.fetch_max(step.number, Ordering::Release));
    }

    fn absorb(&mut self, other: &Self) {
        for step in other.0.values().filter(|step| !step.is_past()) {
            let own = self.0.entry(step.key()).or_insert_with(|| step.clone());
            own.number = own.number.max(step.number);
        }
    }

    /// Adds a step to a chain whose end this has reached, or else to a new one.
    fn advance(&mut self) -> Step {
        let extends = |step: &&mut Step| {
            let Step { chain, number } = &**step;
            !chain.is_user_event
                && chain.length.compare_exchange(*number, number + 1, Ordering::Relaxed, Ordering::Relaxed).is_ok()
        };
        if let Some(step) = self.0.values_mut().find(extends) {
            step.number += 1;
            return step.clone();
        }
        let step = Step { chain: Arc::new(Chain { length: 1.into(), ..Chain::default() }), number: 1 };
        self.0.insert(step.key(), step.clone());
        step
    }

    fn follows(&self, step: &Step) -> bool {
        step.is_past() || self.0.get(&step.key()).is_some_and(|own| own.number >= step.number)
    }
}

/// A command's use of some bytes of a memory object.
#[derive(Clone)]
pub struct Touch {
    pub region: Region,
    pub writes: bool,
    /// A kernel and the number of its parameter, if this is no transfer.
    pub argument: Option<(Arc<Kernel>, usize)>,
}

impl Touch {
    fn verb(&self) -> &'static str {
        if self.writes { "writes" } else { "reads" }
    }

    fn subject(&self) -> String {
        self.argument.as_ref().map_or("a transfer".into(), |(kernel, param)| {
            format!("kernel '{}' (argument '{}')", kernel.name, kernel.info.params[*param].name)
        })
    }

    fn finding(&self, problem: &str) -> Finding {
        let kernel = self.argument.as_ref().map(|(kernel, _)| kernel);
        Finding {
            place: kernel.and_then(|kernel| Some(kernel.checked()?.place.clone())),
            kernel: kernel.map(|kernel| kernel.name.clone()),
            ..Finding::of_api(format!("{} {} memory that {problem}", self.subject(), self.verb()))
        }
    }
}

/// The accesses to one allocation that later commands may have to follow.
#[derive(Default)]
pub struct History(Mutex<Vec<(Step, Touch)>>);

impl History {
    fn enter(&self, stamp: &Stamp, step: &Step, touch: &Touch) {
        let mut earlier = lock(&self.0);
        let is_replaced = |other: &Touch| touch.region.rows() == other.region.rows() && touch.writes >= other.writes;
        earlier.retain(|(before, other)| !(before.is_past() || (stamp.follows(before) && is_replaced(other))));
        let clash = earlier.iter().find(|(before, other)| {
            (touch.writes || other.writes) && !stamp.follows(before) && touch.region.overlaps(&other.region)
        });
        if let Some((_, other)) = clash {
            // A kernel has a place in the source to show.
            let [first, second] =
                if touch.argument.is_some() || other.argument.is_none() { [touch, other] } else { [other, touch] };
            report(first.finding(&format!("{} {}, with no event between them", second.subject(), second.verb())));
        }
        if earlier.len() == HISTORY_LENGTH {
            earlier.remove(0);
        }
        earlier.push((step.clone(), Touch { region: touch.region.without_owner(), ..touch.clone() }));
    }
}

/// What the commands of one queue have come after.
#[derive(Default)]
pub struct QueueOrder {
    everything: Stamp,
    barrier: Stamp,
    /// The size at which `everything` is next rid of what is past.
    prune_at: usize,
}

impl QueueOrder {
    pub fn everything(&self) -> Stamp {
        self.everything.clone()
    }

    /// Checks a new command, and gives its stamp.
    pub fn admit<'a>(
        &mut self,
        touches: &[Touch],
        wait_list: impl Iterator<Item = &'a Stamp>,
        crate::Ordering { follows_all, precedes_all }: crate::Ordering,
    ) -> Stamp {
        let mut stamp = Stamp::default();
        stamp.absorb(if follows_all { &self.everything } else { &self.barrier });
        wait_list.for_each(|prerequisite| stamp.absorb(prerequisite));
        let step = stamp.advance();
        // Whoever sets a user event may first wait for anything, so what waits for one can't be judged yet.
        if !stamp.0.values().any(|step| step.chain.is_user_event) {
            for (touch, memory) in touches.iter().filter_map(|touch| Some((touch, touch.region.owner()?))) {
                if touch.argument.is_some() && memory.is_mapped_against(touch) {
                    report(touch.finding("is still mapped"));
                }
                memory.history().enter(&stamp, &step, touch);
            }
        }
        if self.everything.0.len() >= self.prune_at {
            self.everything.0.retain(|_, step| !step.is_past());
            self.prune_at = 2 * self.everything.0.len() + 4;
        }
        self.everything.absorb(&stamp);
        if precedes_all {
            self.barrier = stamp.clone();
        }
        stamp
    }
}
