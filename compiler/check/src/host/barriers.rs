//! Counts the work-items of a group that come to each barrier and each asynchronous copy.

use super::clock::Epoch;
use super::worker::{Culprit, Worker};
use crate::Kind;
use crate::protocol::PlaceId;
use rustc_hash::{FxHashMap, FxHashSet};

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

    pub(super) fn resume(&mut self, place: PlaceId, path: u64, flags: u64, items: u64) {
        let barrier = self.state.meetings.barriers.entry(path).or_default();
        if barrier.yet_to_leave > 0 {
            barrier.yet_to_leave = barrier.yet_to_leave.saturating_sub(items);
            return;
        }
        let arrived = std::mem::take(&mut barrier.arrived);
        barrier.yet_to_leave = arrived.saturating_sub(items);
        self.expect_all(place, arrived, "reach this barrier");
        self.state.clock.pass_barrier(flags, &self.checker.clock);

        let Meetings { copies, awaited, .. } = &mut self.state.meetings;
        if !awaited.is_empty() {
            let finished = Vec::from_iter(copies.extract_if(|_, copy| awaited.contains(&copy.event)));
            awaited.clear();
            finished.iter().for_each(|(_, copy)| _ = self.finish_copy(copy));
        }
    }

    pub(super) fn start_copy(&mut self, place: PlaceId, key: u64, event: u64) {
        let clock = &mut self.state.clock;
        let new = || Copy { place, event, epoch: clock.start_copy(&self.checker.clock), calls: 0 };
        let copy = self.state.meetings.copies.entry(key).or_insert_with(new);
        copy.calls += 1;
        clock.running_copy = copy.epoch;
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

    fn expect_all(&mut self, place: PlaceId, count: u64, what: &str) -> bool {
        let (size, [x, y, z]) = (self.checker.group_size(), self.state.group);
        let some = count % size;
        if some != 0 {
            let describe =
                |_: &_| (format!("only {some} of the {size} work-items of group ({x}, {y}, {z}) {what}"), None);
            self.note((place, Kind::Barriers, false), Culprit::Group, describe);
        }
        some == 0
    }
}
