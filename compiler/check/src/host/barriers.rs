//! Counts the work-items of a group that come to each barrier, collective function and asynchronous copy.

use super::Failure;
use super::clock::Epoch;
use super::worker::{Culprit, Worker};
use crate::Kind;
use crate::protocol::{Code, Context, Fences, PlaceId};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::hash_map::Entry;

/// One work-item may be back at a barrier before the next has left it, so the two are counted apart.
#[derive(Default)]
struct Barrier {
    arrived: u64,
    yet_to_leave: u64,
}

struct Copy {
    place: PlaceId,
    event: u64,
    epoch: Epoch,
    calls: u64,
}

#[derive(Default)]
pub(super) struct Meetings {
    /// By path.
    barriers: FxHashMap<u64, Barrier>,
    /// By key, those not yet waited for.
    copies: FxHashMap<u64, Copy>,
    /// The events that the next barrier waits for.
    pub awaited: FxHashSet<u64>,
}

impl Worker<'_> {
    pub(super) fn arrive(&mut self, path: u64, items: u64) {
        self.state.meetings.barriers.entry(path).or_default().arrived += items;
    }

    pub(super) fn resume(&mut self, code: Code, path: u64, flags: u64, items: u64) -> Result<(), Failure> {
        let barrier = self.state.meetings.barriers.entry(path).or_default();
        if barrier.yet_to_leave > 0 {
            barrier.yet_to_leave = barrier.yet_to_leave.saturating_sub(items);
            return Ok(());
        }
        let arrived = std::mem::take(&mut barrier.arrived);
        barrier.yet_to_leave = arrived.saturating_sub(items);
        // A GPU need not use a barrier for a collective function, so the library's own order nothing.
        if code.context.contains(Context::COLLECTIVE) {
            self.expect_all(code.place, arrived, "call this function");
            return Ok(());
        }
        self.expect_all(code.place, arrived, "reach this barrier");
        self.state.clock.pass_barrier(Fences::from_bits_truncate(flags), &self.checker.clock)?;

        let Meetings { copies, awaited, .. } = &mut self.state.meetings;
        if !awaited.is_empty() {
            let finished = Vec::from_iter(copies.extract_if(|_, copy| awaited.contains(&copy.event)));
            awaited.clear();
            finished.iter().for_each(|(_, copy)| _ = self.finish_copy(copy));
        }
        Ok(())
    }

    pub(super) fn pass_sub_group_barrier(&mut self, code: Code, item: u64, flags: u64) -> Result<(), Failure> {
        if code.context.contains(Context::COLLECTIVE) {
            return Ok(());
        }
        let (item, size) = (item as usize, self.checker.sub_group_size as usize);
        let fences = Fences::from_bits_truncate(flags);
        self.state.clock.pass_sub_group_barrier((item / size, size), fences, &self.checker.clock)
    }

    pub(super) fn part_of_sub_group(&mut self, code: Code, item: u64, lanes: u64) {
        let (most, [x, y, z]) = (self.checker.sub_group_size, self.state.group);
        let (number, some) = (item / most, u64::from(lanes.count_ones()));
        let size = most.min(self.group_items() - number * most);
        if some < size && !code.context.contains(Context::COLLECTIVE) {
            self.note((code.place, Kind::Barriers, false), Culprit::Group, |_| {
                let whose = format!("sub-group {number} of group ({x}, {y}, {z})");
                (format!("only {some} of the {size} work-items of {whose} call this function"), None)
            });
        }
    }

    pub(super) fn start_copy(&mut self, place: PlaceId, key: u64, event: u64) -> Result<(), Failure> {
        let clock = &mut self.state.clock;
        let copy = match self.state.meetings.copies.entry(key) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                new.insert(Copy { place, event, epoch: clock.start_copy(&self.checker.clock)?, calls: 0 })
            }
        };
        copy.calls += 1;
        clock.running_copy = copy.epoch;
        Ok(())
    }

    pub(super) fn end_group(&mut self) {
        self.state.meetings.barriers.clear();
        for copy in std::mem::take(&mut self.state.meetings.copies).into_values() {
            if self.finish_copy(&copy) {
                let describe = |_: &_| ("the kernel ends without waiting for this copy".into(), None);
                self.note((copy.place, Kind::Barriers, false), Culprit::Group, describe);
            }
        }
    }

    /// Tells whether the whole group made it.
    fn finish_copy(&mut self, copy: &Copy) -> bool {
        self.state.clock.finish_copy(copy.epoch);
        self.expect_all(copy.place, copy.calls, "make this copy with the same arguments")
    }

    fn group_items(&self) -> u64 {
        self.checker.range.group_size(self.state.group).iter().product()
    }

    fn expect_all(&mut self, place: PlaceId, count: u64, what: &str) -> bool {
        let (size, [x, y, z]) = (self.group_items(), self.state.group);
        let some = count % size;
        if some != 0 {
            let describe =
                |_: &_| (format!("only {some} of the {size} work-items of group ({x}, {y}, {z}) {what}"), None);
            self.note((place, Kind::Barriers, false), Culprit::Group, describe);
        }
        some == 0
    }
}
