//! The commands of one queue that wait only for a thread.

use super::scheduler;
use crate::event::Place;
use crate::process::{Generation, lock};
use crate::{Event, Hint};
use std::collections::VecDeque;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
use std::sync::{Arc, Mutex};

const UNLISTED: u32 = 0;

/// The scheduler's timer reads only the atomics, so an idle queue's lock is never held across a `fork`.
#[derive(Default)]
pub struct ReadyList {
    pub(super) priority: Hint,
    events: Mutex<VecDeque<Arc<Event>>>,
    length: AtomicUsize,
    /// No command has been taken since the timer last looked.
    stalled: AtomicBool,
    /// The generation of the process whose scheduler knows of this list.
    listed_in: AtomicU32,
}

impl ReadyList {
    pub fn new(priority: Hint) -> Arc<Self> {
        Arc::new(Self { priority, ..Self::default() })
    }

    pub fn len(&self) -> usize {
        self.length.load(SeqCst)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn push(self: &Arc<Self>, event: Arc<Event>) {
        let mut events = lock(&self.events);
        let generation = Generation::current();
        if events.front().and_then(|first| first.place()).is_some_and(|place| place.generation != generation) {
            // These are the parent process's to run.
            std::mem::forget(std::mem::take(&mut *events));
        }
        events.push_back(event);
        self.length.store(events.len(), SeqCst);
        drop(events);
        if self.mark_listed() {
            scheduler::list(self.clone());
        }
    }

    fn take_with(&self, take: impl FnOnce(&mut VecDeque<Arc<Event>>) -> Option<Arc<Event>>) -> Option<Arc<Event>> {
        if self.is_empty() {
            return None;
        }
        let mut events = lock(&self.events);
        let event = take(&mut events)?;
        self.length.store(events.len(), Relaxed);
        self.stalled.store(false, Relaxed);
        Some(event)
    }

    pub(super) fn take(&self) -> Option<Arc<Event>> {
        self.take_with(VecDeque::pop_front)
    }

    /// A command without which the one at `target` cannot finish. Any other might keep its waiter for too long.
    pub fn take_needed_by(&self, target: &Place) -> Option<Arc<Event>> {
        let is_needed = |event: &mut Arc<Event>| {
            let number = event.place().map(|place| place.number);
            number == Some(target.number) || (target.follows_all && number < Some(target.number))
        };
        self.take_with(|events| events.pop_front_if(is_needed).or_else(|| events.pop_back_if(is_needed)))
    }

    /// For the timer: whether the commands here are more than a waiting thread is dealing with.
    pub(super) fn is_neglected(&self) -> bool {
        match self.len() {
            0 => false,
            1 => self.stalled.swap(true, Relaxed),
            _ => true,
        }
    }

    /// Returns whether the caller must now see that the scheduler has the list.
    fn mark_listed(&self) -> bool {
        let Generation(generation) = Generation::current();
        self.listed_in.load(SeqCst) != generation && self.listed_in.swap(generation, SeqCst) != generation
    }

    /// Whether the scheduler must keep this list. If not, the next [`Self::push`] hands it over again.
    pub(super) fn stays_listed(&self) -> bool {
        if !self.is_empty() {
            return true;
        }
        self.listed_in.store(UNLISTED, SeqCst);
        // A push may have come in between, and seen the list as listed.
        !self.is_empty() && self.mark_listed()
    }
}
