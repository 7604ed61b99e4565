//! Which accesses of a launch are ordered.
//!
//! A group's time is cut into *epochs*: at each barrier, its own or a sub-group's, and after each release. An
//! asynchronous copy has an epoch to itself. A barrier leaves a mark for each address space that it fences, and what
//! was done before the mark comes before what its work-items do next. Nothing else orders two work-items, or two
//! groups, except atomics. Those are followed loosely: a release publishes all that the group has done, for whoever
//! has acquired anything.

use super::{Failure, lock};
use crate::protocol::{Context, Fences};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

/// It is unique in a launch, and a thread's epochs rise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Epoch(pub u32);

impl Epoch {
    pub const BITS: u32 = 30;
}

/// A thread takes this many numbers at once.
const BATCH: u64 = 256;

/// How far a release is seen, or an acquire sees.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    #[default]
    Nowhere,
    Group,
    Launch,
}

impl Reach {
    fn of(context: Context) -> Self {
        if context.contains(Context::NARROW) { Self::Group } else { Self::Launch }
    }
}

/// The first epochs after the last barriers that fenced each address space.
#[derive(Clone, Copy, Default)]
struct Marks {
    local: Epoch,
    global: Epoch,
}

impl Marks {
    fn set(&mut self, fences: Fences, epoch: Epoch) {
        for (mark, fence) in [(&mut self.local, Fences::LOCAL), (&mut self.global, Fences::GLOBAL)] {
            if fences.contains(fence) {
                *mark = epoch;
            }
        }
    }

    fn get(self, is_local: bool) -> Epoch {
        if is_local { self.local } else { self.global }
    }
}

#[derive(Default)]
pub struct SharedClock {
    handed_out: AtomicU64,
    /// The end of each run of epochs, by its start.
    published: Mutex<BTreeMap<u32, u32>>,
}

#[derive(Default)]
pub struct Clock {
    pub now: Epoch,
    /// The copy whose accesses come next.
    pub running_copy: Epoch,
    marks: Marks,
    sub_group_marks: Vec<Marks>,
    unused: Range<u32>,
    /// This group's, in rising order.
    own: Vec<Range<u32>>,
    unfinished_copies: FxHashSet<Epoch>,
    /// Copies up to this one come before later ones.
    last_ordered_copy: Epoch,
    /// That of the widest fence so far, which makes a release of any atomic write.
    fenced: Reach,
    /// The last epochs that have been released to the group, and to the launch.
    last_released: Epoch,
    last_published: Epoch,
    /// By work-item since the last barrier, and for the whole group before it.
    acquired: Vec<Reach>,
    acquired_by_group: Reach,
}

impl Clock {
    pub fn start_group(&mut self, shared: &SharedClock) -> Result<(), Failure> {
        self.own.clear();
        self.acquired.clear();
        self.sub_group_marks.clear();
        (self.fenced, self.acquired_by_group) = Default::default();
        self.pass_barrier(Fences::all(), shared)
    }

    fn next_epoch(&mut self, shared: &SharedClock) -> Result<Epoch, Failure> {
        if self.unused.is_empty() {
            let start = shared.handed_out.fetch_add(BATCH, Ordering::Relaxed) + 1;
            if start + BATCH > 1 << Epoch::BITS {
                return Err(Failure::TooManyEpochs);
            }
            self.unused = start as u32..(start + BATCH) as u32;
        }
        let number = self.unused.start;
        self.unused.start += 1;
        match self.own.last_mut() {
            Some(last) if last.end == number => last.end += 1,
            _ => self.own.push(number..number + 1),
        }
        Ok(Epoch(number))
    }

    /// The epoch for an access that is not atomic, which no earlier release covers.
    #[inline(always)]
    pub fn unreleased(&mut self, shared: &SharedClock) -> Result<Epoch, Failure> {
        if self.now <= self.last_released {
            self.now = self.next_epoch(shared)?;
        }
        Ok(self.now)
    }

    pub fn pass_barrier(&mut self, fences: Fences, shared: &SharedClock) -> Result<(), Failure> {
        self.now = self.next_epoch(shared)?;
        self.marks.set(fences, self.now);
        self.acquired_by_group = self.acquired.drain(..).fold(self.acquired_by_group, Reach::max);
        Ok(())
    }

    pub fn pass_sub_group_barrier(
        &mut self,
        (number, size): (usize, usize),
        fences: Fences,
        shared: &SharedClock,
    ) -> Result<(), Failure> {
        self.now = self.next_epoch(shared)?;
        grown(&mut self.sub_group_marks, number + 1)[number].set(fences, self.now);
        if !self.acquired.is_empty() {
            let lanes = &mut grown(&mut self.acquired, (number + 1) * size)[number * size..][..size];
            lanes.fill(lanes.iter().copied().max().unwrap_or_default());
        }
        Ok(())
    }

    /// Whether a barrier of the group has come since one of its epochs.
    #[inline(always)]
    pub fn is_before_barrier(&self, epoch: Epoch, is_local: bool) -> bool {
        epoch < self.marks.get(is_local)
    }

    pub fn is_before_sub_group_barrier(&self, epoch: Epoch, is_local: bool, sub_group: usize) -> bool {
        self.sub_group_marks.get(sub_group).is_some_and(|marks| epoch < marks.get(is_local))
    }

    pub fn start_copy(&mut self, shared: &SharedClock) -> Result<Epoch, Failure> {
        let epoch = self.next_epoch(shared)?;
        self.unfinished_copies.insert(epoch);
        Ok(epoch)
    }

    pub fn order_copies(&mut self) {
        self.last_ordered_copy = self.latest();
    }

    pub fn finish_copy(&mut self, epoch: Epoch) {
        self.unfinished_copies.remove(&epoch);
    }

    /// Whether a copy may still be running during an access, which may be another copy's.
    pub fn is_running(&self, copy: Epoch, other_copy: Option<Epoch>) -> bool {
        let is_ordered = |other| other == copy || (copy <= self.last_ordered_copy && self.last_ordered_copy < other);
        self.unfinished_copies.contains(&copy) && !other_copy.is_some_and(is_ordered)
    }

    #[inline(always)]
    pub fn is_own(&self, epoch @ Epoch(number): Epoch) -> bool {
        epoch == self.now
            || self.own.get(self.own.partition_point(|run| run.end <= number)).is_some_and(|run| run.start <= number)
    }

    fn latest(&self) -> Epoch {
        Epoch(self.own.last().map_or(0, |run| run.end - 1))
    }

    pub fn fence(&mut self, context: Context) {
        if context.contains(Context::RELEASES) {
            self.fenced = self.fenced.max(Reach::of(context));
        }
    }

    /// For each atomic write.
    pub fn release(&mut self, context: Context, shared: &SharedClock) {
        let wanted = if context.contains(Context::RELEASES) { Reach::Launch } else { self.fenced };
        let (reach, latest) = (wanted.min(Reach::of(context)), self.latest());
        if reach >= Reach::Group {
            self.last_released = latest;
        }
        if reach == Reach::Launch && latest != self.last_published {
            let unpublished = self.own.iter().rev().take_while(|run| run.end - 1 > self.last_published.0);
            lock(&shared.published).extend(unpublished.map(|run| (run.start, run.end)));
            self.last_published = latest;
        }
    }

    pub fn acquire(&mut self, item: u64, context: Context) {
        let own = &mut grown(&mut self.acquired, item as usize + 1)[item as usize];
        *own = Reach::of(context).max(*own);
    }

    /// Whether atomics may have put what was done in an epoch before what this work-item does now.
    pub fn has_seen(&self, item: u64, epoch: Epoch, shared: &SharedClock) -> bool {
        let acquired = self.acquired.get(item as usize).copied().unwrap_or_default();
        if self.is_own(epoch) {
            return acquired >= Reach::Group && epoch <= self.last_released;
        }
        acquired.max(self.acquired_by_group) == Reach::Launch
            && lock(&shared.published).range(..=epoch.0).next_back().is_some_and(|(_, &end)| epoch.0 < end)
    }
}

fn grown<T: Clone + Default>(items: &mut Vec<T>, length: usize) -> &mut [T] {
    if items.len() < length {
        items.resize(length, T::default());
    }
    items
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn running_out_of_epochs_is_a_failure() {
        let shared = SharedClock { handed_out: ((1 << Epoch::BITS) - 2 * BATCH).into(), ..SharedClock::default() };
        let mut clock = Clock::default();
        (0..BATCH).for_each(|_| clock.pass_barrier(Fences::LOCAL, &shared).unwrap());
        assert_eq!(clock.pass_barrier(Fences::LOCAL, &shared), Err(Failure::TooManyEpochs));
    }
}
