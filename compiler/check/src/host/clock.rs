//! Which accesses of a launch are ordered.
//!
//! An *epoch* is one group's time between two barriers that fence an address space, or the life of one of its
//! asynchronous copies. Nothing orders two work-items in one epoch, or two groups, except atomics. Those are followed
//! loosely: a fence and then an atomic write publish all that the group has done, for whoever later uses an atomic.

use super::lock;
use rustc_hash::FxHashSet;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

/// It is unique in a launch, and a group's epochs rise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Epoch(pub u32);

impl Epoch {
    pub const BITS: u32 = 30;
    /// What is left when the numbers have run out. Its accesses go unchecked.
    pub const NONE: Self = Self(0);
}

/// A thread takes this many numbers at once.
const BATCH: u64 = 256;
const LOCAL_FENCE: u64 = 1;
const GLOBAL_FENCE: u64 = 2;

#[derive(Default)]
pub struct SharedClock {
    handed_out: AtomicU64,
    published: Mutex<FxHashSet<Epoch>>,
}

#[derive(Default)]
pub struct Clock {
    pub local: Epoch,
    pub global: Epoch,
    /// The copy whose accesses come next.
    pub running_copy: Epoch,
    pub has_fenced: bool,
    unused: Range<u32>,
    /// This group's, in rising order.
    own: Vec<Range<u32>>,
    last_published: Epoch,
    unfinished_copies: FxHashSet<Epoch>,
    /// The work-items that have used an atomic since the last barrier, as bits, and whether any did before it.
    acquirers: Vec<u64>,
    group_has_acquired: bool,
}

impl Clock {
    pub fn start_group(&mut self, shared: &SharedClock) {
        self.own.clear();
        self.acquirers.clear();
        (self.has_fenced, self.group_has_acquired) = (false, false);
        self.pass_barrier(LOCAL_FENCE | GLOBAL_FENCE, shared);
    }

    fn next_epoch(&mut self, shared: &SharedClock) -> Epoch {
        if self.unused.is_empty() {
            let start = shared.handed_out.fetch_add(BATCH, Ordering::Relaxed) + 1;
            if start + BATCH > 1 << Epoch::BITS {
                return Epoch::NONE;
            }
            self.unused = start as u32..(start + BATCH) as u32;
        }
        let number = self.unused.start;
        self.unused.start += 1;
        match self.own.last_mut() {
            Some(last) if last.end == number => last.end += 1,
            _ => self.own.push(number..number + 1),
        }
        Epoch(number)
    }

    pub fn pass_barrier(&mut self, flags: u64, shared: &SharedClock) {
        let epoch = self.next_epoch(shared);
        for (current, fence) in [(&mut self.local, LOCAL_FENCE), (&mut self.global, GLOBAL_FENCE)] {
            if flags & fence != 0 {
                *current = epoch;
            }
        }
        self.group_has_acquired |= !self.acquirers.is_empty();
        self.acquirers.clear();
    }

    pub fn start_copy(&mut self, shared: &SharedClock) -> Epoch {
        let epoch = self.next_epoch(shared);
        self.unfinished_copies.insert(epoch);
        epoch
    }

    pub fn finish_copy(&mut self, epoch: Epoch) {
        self.unfinished_copies.remove(&epoch);
    }

    pub fn is_unfinished_copy(&self, epoch: Epoch) -> bool {
        !self.unfinished_copies.is_empty() && self.unfinished_copies.contains(&epoch)
    }

    pub fn is_own(&self, Epoch(number): Epoch) -> bool {
        self.own.get(self.own.partition_point(|run| run.end <= number)).is_some_and(|run| run.start <= number)
    }

    pub fn release(&mut self, shared: &SharedClock) {
        let latest = Epoch(self.own.last().map_or(0, |run| run.end - 1));
        if self.has_fenced && latest != self.last_published {
            let newest_first = self.own.iter().rev().flat_map(|run| run.clone().rev()).map(Epoch);
            lock(&shared.published).extend(newest_first.take_while(|&epoch| epoch > self.last_published));
            self.last_published = latest;
        }
    }

    pub fn acquire(&mut self, item: u64) {
        let word = (item / 64) as usize;
        if self.acquirers.len() <= word {
            self.acquirers.resize(word + 1, 0);
        }
        self.acquirers[word] |= 1 << (item % 64);
    }

    /// Whether atomics may have put what was done in an epoch before what this work-item does now.
    pub fn has_seen(&self, item: u64, epoch: Epoch, shared: &SharedClock) -> bool {
        let has_acquired = self.acquirers.get((item / 64) as usize).is_some_and(|bits| bits >> (item % 64) & 1 == 1)
            || (self.group_has_acquired && !self.is_own(epoch));
        has_acquired && lock(&shared.published).contains(&epoch)
    }
}
