//! Finds commands that touch the same bytes with nothing to order them, however they happen to run.

use super::Touch;
use super::call::Call;
use super::loans;
use super::stamp::{Stamp, Step};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// What the commands of one queue have come after.
#[derive(Default)]
pub struct QueueOrder {
    everything: Stamp,
    barrier: Stamp,
    /// How many more commands come before `everything` is next rid of what is past.
    until_pruned: usize,
}

impl QueueOrder {
    pub fn everything(&self) -> Stamp {
        self.everything.clone()
    }

    /// Checks a new command, and gives its stamp.
    pub fn admit<'a>(
        &mut self,
        touches: Vec<Touch>,
        wait_list: impl Iterator<Item = &'a Stamp>,
        crate::Ordering { follows_all, precedes_all }: crate::Ordering,
    ) -> Stamp {
        let mut earlier = vec![if follows_all { &self.everything } else { &self.barrier }];
        wait_list.for_each(|prerequisite| earlier.push(prerequisite));
        let (stamp, step) = Stamp::after(&earlier);
        if !touches.is_empty() {
            static ENQUEUED: AtomicU64 = AtomicU64::new(0);
            let number = ENQUEUED.fetch_add(1, Ordering::Relaxed);
            Arrival { number, stamp: stamp.clone(), step, touches, call: Call::current(), was_held: false }.check();
        }
        self.everything = if follows_all { stamp.clone() } else { self.everything.joined(&stamp) };
        self.until_pruned = self.until_pruned.checked_sub(1).unwrap_or_else(|| self.everything.prune() + 4);
        if precedes_all {
            self.barrier = stamp.clone();
        }
        stamp
    }
}

/// A command that is yet to be compared with the others.
pub(super) struct Arrival {
    /// They rise in the order of enqueuing.
    pub number: u64,
    stamp: Stamp,
    step: Step,
    touches: Vec<Touch>,
    call: Option<Arc<Call>>,
    was_held: bool,
}

impl Arrival {
    /// Whoever sets a user event may first wait for anything, so what waits for one is checked only then.
    pub fn check(mut self) {
        while let Some(user_event) = self.stamp.awaited_user_event() {
            match user_event.hold(Self { was_held: true, ..self }) {
                Some(refused) => self = refused,
                None => return,
            }
        }
        let Self { stamp, step, touches, call, was_held, .. } = &self;
        for touch in touches {
            if let Some(memory) = touch.region.owner() {
                // What is mapped by now may have been mapped after it in the queue.
                if !was_held && touch.argument.is_some() && memory.is_mapped_against(touch) {
                    touch.report("is still mapped", call.iter());
                }
                memory.history().enter(stamp, step, touch, call.as_ref());
            }
            loans::lend(touch, step, call.as_ref());
        }
    }
}
