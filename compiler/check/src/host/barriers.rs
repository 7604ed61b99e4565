//! Counts the work-items of a group that come to each barrier, collective function and asynchronous copy.

use super::Failure;
use super::clock::Epoch;
use super::worker::{Culprit, Worker};
use crate::Kind;
use crate::protocol::{Code, Context, PlaceId};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::hash_map::Entry;

/// One work-item may be back at a barrier before the next has left it, so the two are counted apart.
struct Barrier {
    path: u64,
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
    /// Those that some work-item is at.
    barriers: Vec<Barrier>,
    /// By key, those not yet waited for.
    copies: FxHashMap<u64, Copy>,
    /// The events that the next barrier waits for.
    pub awaited: FxHashSet<u64>,
}

impl Worker<'_> {
    #[inline(always)]
    pub(super) fn arrive(&mut self, path: u64, items: u64) {
        let barriers = &mut self.state.meetings.barriers;
        match barriers.iter_mut().rfind(|barrier| barrier.path == path) {
            Some(barrier) => barrier.arrived += items,
            None => barriers.push(Barrier { path, arrived: items, yet_to_leave: 0 }),
        }
    }

    /// Tells whether these are the first to leave a barrier that orders accesses.
    #[inline(always)]
    pub(super) fn resume(&mut self, code: Code, path: u64, items: u64) -> bool {
        let barriers = &mut self.state.meetings.barriers;
        let Some(index) = barriers.iter().position(|barrier| barrier.path == path) else { return false };
        let barrier = &mut barriers[index];
        let arrived = (barrier.yet_to_leave == 0).then(|| std::mem::take(&mut barrier.arrived));
        barrier.yet_to_leave = arrived.unwrap_or(barrier.yet_to_leave).saturating_sub(items);
        if barrier.arrived == 0 && barrier.yet_to_leave == 0 {
            barriers.swap_remove(index);
        }
        let Some(arrived) = arrived else { return false };
        // A GPU need not use a barrier for a collective function, so the library's own order nothing.
        let is_collective = code.has(Context::COLLECTIVE);
        self.expect_all(code.place(), arrived, if is_collective { "call this function" } else { "reach this barrier" });
        !is_collective
    }

    pub(super) fn finish_awaited_copies(&mut self) {
        let Meetings { copies, awaited, .. } = &mut self.state.meetings;
        if !awaited.is_empty() {
            let finished = Vec::from_iter(copies.extract_if(|_, copy| awaited.contains(&copy.event)));
            awaited.clear();
            finished.iter().for_each(|(_, copy)| _ = self.finish_copy(copy));
        }
    }

    pub(super) fn part_of_sub_group(&mut self, code: Code, item: u64, lanes: u64) {
        let (most, [x, y, z]) = (self.checker.sub_group_size, self.state.group);
        let (number, some) = (item / most, u64::from(lanes.count_ones()));
        let size = most.min(self.group_items() - number * most);
        if some < size && !code.has(Context::COLLECTIVE) {
            self.note((code.place(), Kind::Barriers, false), Culprit::Group, |_| {
                let whose = format!("sub-group {number} of group ({x}, {y}, {z})");
                (format!("only {some} of the {size} work-items of {whose} call this function"), None)
            });
        }
    }

    pub(super) fn start_copy(&mut self, place: PlaceId, key: u64, event: u64, items: u64) -> Result<(), Failure> {
        let clock = &mut self.state.clock;
        let copy = match self.state.meetings.copies.entry(key) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Copy { place, event, epoch: clock.start_copy()?, calls: 0 }),
        };
        copy.calls += items;
        clock.running_copy = copy.epoch;
        Ok(())
    }

    pub(super) fn end_meetings(&mut self) {
        self.state.meetings.barriers.clear();
        for copy in std::mem::take(&mut self.state.meetings.copies).into_values() {
            if self.finish_copy(&copy) {
                let describe = |_: &Self| ("the kernel ends without waiting for this copy".into(), None);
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
        let some = if count == size { 0 } else { count % size };
        if some != 0 {
            let describe =
                |_: &Self| (format!("only {some} of the {size} work-items of group ({x}, {y}, {z}) {what}"), None);
            self.note((place, Kind::Barriers, false), Culprit::Group, describe);
        }
        some == 0
    }
}
