//! Goes through a journal's entries in order.
//!
//! Most kernels with local memory write it between two barriers, and read it many times between the next two. So reads
//! and atomics there are *put off*. If a barrier comes first they are only compared with the writes, of which there
//! are often none. Anything else that orders accesses has them entered in full.

use super::Failure;
use super::clock::Space;
use super::journal::{Entry, Journal, MAX_KEPT, each_bit};
use super::races::Treatment;
use super::releases::Location;
use super::worker::Worker;
use crate::protocol::{Context, Extent, Fences, Hook};

/// What has happened since the last barrier that fenced local memory.
#[derive(Default)]
pub(super) struct Interval {
    /// Where the first entry is that was put off.
    put_off: Option<usize>,
    /// For those, a bit for each object, which it may share with others.
    read: u64,
    updated: u64,
    /// Atomics and plain accesses can't wait for each other once a release or an acquire may lie between them.
    has_plain: bool,
    has_synchronised: bool,
}

impl Worker<'_> {
    /// Whatever fails, the journal has room afterwards.
    pub(super) fn drain(&mut self, ends_group: bool) {
        let Some(mut journal) = self.journal.take() else { return };
        let end = journal.end();
        self.attempt(|this| {
            for (at, entry) in journal.entries(journal.unread..end).filter(|(_, entry)| entry.lanes != 0) {
                this.replay(&entry, &journal, at)?;
            }
            if ends_group {
                this.end_interval(&journal, end);
            } else if this.state.interval.put_off.is_some_and(|start| end - start > MAX_KEPT) {
                this.catch_up(&journal, end);
            }
            Ok(())
        });
        let put_off = &mut self.state.interval.put_off;
        let start = put_off.filter(|&start| !ends_group && end - start <= MAX_KEPT);
        let kept = journal.keep_from(start.unwrap_or(end));
        (*put_off, self.journal) = (start.map(|_| kept), Some(journal));
    }

    /// The bit of the local object that an access is to, if it is one.
    #[inline(always)]
    fn local_bit(&mut self, entry: &Entry) -> Option<u64> {
        let (id, object) = self.object_at(entry.some_position())?;
        (object.space == Space::Local).then(|| 1 << (id.0 % 64))
    }

    #[inline(always)]
    fn may_be_put_off(entry: &Entry) -> bool {
        (entry.code.is_atomic() || matches!(entry.code.hook(), Hook::Read | Hook::FirstGuess))
            && !entry.code.has(Context::ASYNCHRONOUS | Context::SUB_GROUP)
    }

    #[inline(always)]
    fn replay(&mut self, entry: &Entry, journal: &Journal, at: usize) -> Result<(), Failure> {
        let code = entry.code;
        if !code.is_access() {
            return self.replay_event(entry, journal, at);
        }
        let local_bit = self.local_bit(entry);
        let interval = &mut self.state.interval;
        interval.has_plain |= local_bit.is_some() && !code.is_atomic();
        let is_mixed = interval.has_plain && interval.has_synchronised;
        match local_bit.filter(|_| !is_mixed && Self::may_be_put_off(entry)) {
            Some(bit) => {
                interval.put_off.get_or_insert(at);
                *(if code.is_atomic() { &mut interval.updated } else { &mut interval.read }) |= bit;
            }
            None => {
                if is_mixed {
                    self.catch_up(journal, at);
                }
                self.access(*entry, Treatment::Enter);
            }
        }
        if self.synchronises && code.is_atomic() && code.writes() {
            self.synchronise(*entry, journal, at)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn replay_event(&mut self, entry: &Entry, journal: &Journal, at: usize) -> Result<(), Failure> {
        let (code, checker, mut outcome) = (entry.code, self.checker, Ok(()));
        match code.hook() {
            Hook::Arrive => entry.each_position(|lane, items| self.arrive(entry.position(lane), items)),
            Hook::Resume => entry.each_position(|lane, items| {
                if self.resume(code, entry.position(lane), items) {
                    let fences = Fences::from_bits_truncate(entry.position(lane));
                    if fences.contains(Fences::LOCAL) {
                        self.end_interval(journal, at)
                    } else {
                        self.catch_up(journal, at)
                    }
                    outcome = self.state.clock.pass_barrier(fences, &checker.channels);
                    self.finish_awaited_copies();
                }
            }),
            _ => outcome = self.replay_rare_event(*entry, journal, at),
        }
        outcome
    }

    #[inline(never)]
    fn replay_rare_event(&mut self, entry: Entry, journal: &Journal, at: usize) -> Result<(), Failure> {
        let (code, checker, mut outcome) = (entry.code, self.checker, Ok(()));
        match code.hook() {
            Hook::PassSubGroupBarrier if !code.has(Context::COLLECTIVE) => {
                self.catch_up(journal, at);
                for lane in each_bit(entry.lanes) {
                    let fences = Fences::from_bits_truncate(entry.datum(lane));
                    self.state.clock.pass_sub_group_barrier(entry.item(lane), fences, &checker.channels)?;
                }
            }
            Hook::Fence | Hook::Acquire => self.synchronise(entry, journal, at)?,
            Hook::StartCopy => entry.each_position(|lane, items| {
                outcome = outcome.and(self.start_copy(code.place(), entry.position(lane), entry.datum(lane), items));
            }),
            Hook::OrderCopies => self.state.clock.order_copies(),
            Hook::AwaitCopy => {
                entry.each_position(|lane, _| _ = self.state.meetings.awaited.insert(entry.position(lane)))
            }
            Hook::PartOfSubGroup => {
                each_bit(entry.lanes)
                    .for_each(|lane| self.part_of_sub_group(code, entry.item(lane).into(), entry.position(lane)));
            }
            Hook::SignedOverflow | Hook::WildConversion | Hook::NotFinite => self.bad_number(&entry),
            _ => {}
        }
        outcome
    }

    /// For a fence, an atomic write, or the end of an atomic read.
    #[inline(never)]
    fn synchronise(&mut self, entry: Entry, journal: &Journal, at: usize) -> Result<(), Failure> {
        let (hook, context, channels) = (entry.code.hook(), entry.code.context(), &self.checker.channels);
        self.state.interval.has_synchronised = true;
        if self.state.interval.has_plain {
            self.catch_up(journal, at);
        }
        for lane in each_bit(entry.lanes) {
            let (item, position) = (entry.item(lane), entry.position(lane));
            let location = self.object_at(position).filter(|_| hook != Hook::Fence).map(|(_, object)| Location {
                address: object.address + (position & Extent::BYTES),
                is_local: object.space == Space::Local,
            });
            if hook == Hook::Acquire || (hook == Hook::Fence && context.contains(Context::ACQUIRES)) {
                self.state.clock.acquire(item, location, context, channels);
            }
            if hook != Hook::Acquire {
                self.state.clock.release(item, location, context, channels)?;
            }
        }
        Ok(())
    }

    /// Deals with what was put off before `end`. `treat` is given its object's bit, and whether it is atomic.
    fn go_back(&mut self, journal: &Journal, end: usize, treat: impl Fn(u64, bool) -> Option<Treatment>) {
        for (_, entry) in journal.entries(self.state.interval.put_off.unwrap_or(end)..end) {
            if entry.lanes != 0
                && Self::may_be_put_off(&entry)
                && let Some(treatment) = self.local_bit(&entry).and_then(|bit| treat(bit, entry.code.is_atomic()))
                && (treatment == Treatment::Enter || self.may_meet_others(&entry))
            {
                self.access(entry, treatment);
            }
        }
    }

    #[inline(never)]
    fn catch_up(&mut self, journal: &Journal, end: usize) {
        if self.state.interval.put_off.is_some() {
            self.go_back(journal, end, |_, _| Some(Treatment::Enter));
            let interval = &mut self.state.interval;
            (interval.put_off, interval.read, interval.updated) = (None, 0, 0);
        }
    }

    #[inline(never)]
    fn end_interval(&mut self, journal: &Journal, end: usize) {
        let both = self.state.interval.read & self.state.interval.updated;
        let is_contested = |bit: u64, is_atomic| is_atomic && bit & both != 0;
        if both != 0 {
            self.go_back(journal, end, |bit, is_atomic| is_contested(bit, is_atomic).then_some(Treatment::Enter));
        }
        if self.state.lines.has_busy_local() {
            self.go_back(journal, end, |bit, is_atomic| (!is_contested(bit, is_atomic)).then_some(Treatment::Compare));
            self.forget_local_accesses();
        }
        self.state.interval = Interval::default();
    }
}
