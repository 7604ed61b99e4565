//! Finds accesses that conflict and are not ordered, whichever ran first.

use super::Failure;
use super::cells::{Cells, Column, Company, Marks, Record, Table, WORD_BYTES};
use super::clock::{Clock, SharedClock};
use super::faults::bytes;
use super::worker::{Culprit, Worker};
use crate::Kind;
use crate::protocol::{Code, Context, Extent, Hook};
use std::collections::hash_map::Entry;
use std::sync::atomic::{AtomicU64, Ordering};

/// Who made an earlier access that nothing puts before this one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rival {
    /// Of the same sub-group.
    Lane,
    Item,
    Copy,
    Group,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    SameValue,
    FirstGuess,
    NarrowScope,
    Race,
}

#[derive(Clone, Copy)]
struct Conflict {
    verdict: Verdict,
    rival: Rival,
    column: Column,
    record: Record,
}

/// One access, on its way through the cells that it covers.
struct Access<'a> {
    record: Record,
    column: Column,
    digest: u64,
    is_local: bool,
    /// An atomic whose scope ends at the work-group.
    is_narrow: bool,
    has_atomics: bool,
    sub_group_size: u64,
    clock: &'a Clock,
    shared: &'a SharedClock,
    worst: Option<Conflict>,
}

impl Access<'_> {
    #[inline(always)]
    fn rival(&self, earlier: Record) -> Option<Rival> {
        if earlier.0 == 0 {
            return None;
        }
        let (clock, epoch, item) = (self.clock, earlier.epoch(), self.record.item());
        // Another group's records in local memory are left over from when it had that memory, before a barrier.
        let rival = if earlier.company() == Company::OtherGroups || (!self.is_local && !clock.is_own(epoch)) {
            Rival::Group
        } else if earlier.item() == Record::COPY {
            clock.is_running(epoch, (item == Record::COPY).then(|| self.record.epoch())).then_some(Rival::Copy)?
        } else if clock.is_before_barrier(epoch, self.is_local)
            || (earlier.item() == item && earlier.company() == Company::None)
        {
            return None;
        } else if earlier.item() ^ item >= self.sub_group_size || earlier.company() == Company::OtherSubGroups {
            Rival::Item
        } else {
            let sub_group = (item >> self.sub_group_size.trailing_zeros()) as usize;
            (!clock.is_before_sub_group_barrier(epoch, self.is_local, sub_group)).then_some(Rival::Lane)?
        };
        (!self.has_atomics || !clock.has_seen(self.record.item(), epoch, self.shared)).then_some(rival)
    }

    #[inline(always)]
    fn compare(&mut self, table: &Table, index: u64, column: Column) {
        let record = Record(table.cell(column, index).load(Ordering::SeqCst));
        if let Some(rival) = self.rival(record) {
            self.judge(table, index, Conflict { verdict: Verdict::Race, rival, column, record });
        }
    }

    #[cold]
    fn judge(&mut self, table: &Table, index: u64, conflict: Conflict) {
        let (is_mild, was_mild) = (self.record.has(Marks::MILD), conflict.record.has(Marks::MILD));
        let verdict = match (self.column, conflict.column) {
            (Column::Read, Column::Atomic) if was_mild => return,
            (Column::Read, Column::Atomic) if is_mild => Verdict::FirstGuess,
            (Column::Atomic, Column::Read) if was_mild => Verdict::FirstGuess,
            (Column::Atomic, Column::Atomic) if conflict.rival != Rival::Group || (is_mild && was_mild) => return,
            (Column::Atomic, Column::Atomic) => Verdict::NarrowScope,
            (Column::Write, Column::Write)
                if table.cell(Column::Digest, index).load(Ordering::SeqCst) == self.digest =>
            {
                Verdict::SameValue
            }
            _ => Verdict::Race,
        };
        if self.worst.is_none_or(|worst| worst.verdict < verdict) {
            self.worst = Some(Conflict { verdict, ..conflict });
        }
    }

    /// Compares with the other kinds of access that this one conflicts with.
    #[inline(always)]
    fn compare_others(&mut self, table: &Table, index: u64) {
        if self.column != Column::Write {
            self.compare(table, index, Column::Write);
        }
        if self.column == Column::Write || (self.column == Column::Atomic && !self.record.has(Marks::MILD)) {
            self.compare(table, index, Column::Read);
        }
        if self.column != Column::Atomic && self.has_atomics {
            self.compare(table, index, Column::Atomic);
        }
    }

    /// For cells of the size that the access is not recorded in.
    fn compare_all(&mut self, table: &Table, index: u64) {
        self.compare_others(table, index);
        if self.column == Column::Write {
            self.compare(table, index, Column::Write);
        }
    }

    /// Records the access before it looks at the others, so that of two threads at least one sees both.
    #[inline(always)]
    fn enter(&mut self, table: &Table, index: u64) {
        if self.column == Column::Write {
            self.enter_write(table, index);
        } else {
            if self.is_narrow {
                self.compare(table, index, Column::Atomic);
            }
            let cell = table.cell(self.column, index);
            let update = |earlier| {
                let merged =
                    self.rival(Record(earlier)).map_or(self.record, |rival| self.merged(Record(earlier), rival));
                (merged.0 != earlier).then_some(merged.0)
            };
            if !self.is_local {
                _ = cell.fetch_update(Ordering::SeqCst, Ordering::Acquire, update);
            } else if let Some(merged) = update(cell.load(Ordering::Relaxed)) {
                cell.store(merged, Ordering::Relaxed);
            }
        }
        self.compare_others(table, index);
    }

    /// A write's record and its digest must change as one, or a thread could compare its value with its own.
    #[inline(always)]
    fn enter_write(&mut self, table: &Table, index: u64) {
        let cell = table.cell(Column::Write, index);
        let earlier = if self.is_local { Record(cell.load(Ordering::Relaxed)) } else { self.claim(cell) };
        let mut record = self.record;
        if let Some(rival) = self.rival(earlier) {
            self.judge(
                table,
                index,
                Conflict { verdict: Verdict::Race, rival, column: Column::Write, record: earlier },
            );
            record = self.merged(earlier, rival);
        }
        table.cell(Column::Digest, index).store(self.digest, Ordering::Relaxed);
        cell.store(record.0, Ordering::Release);
    }

    /// Puts this write in the cell, marked so that other writers wait. Gives what was there.
    #[inline(always)]
    fn claim(&self, cell: &AtomicU64) -> Record {
        let claim = |earlier| (!Record(earlier).has(Marks::CLAIMED)).then_some(self.record.0 | Marks::CLAIMED.bits());
        loop {
            match cell.fetch_update(Ordering::SeqCst, Ordering::Acquire, claim) {
                Ok(earlier) => return Record(earlier),
                Err(_) => std::thread::yield_now(),
            }
        }
    }

    /// One record for two accesses that are not ordered. A mild one can't stand for the other.
    fn merged(&self, earlier: Record, rival: Rival) -> Record {
        let kept = if earlier.has(Marks::MILD) && !self.record.has(Marks::MILD) { self.record } else { earlier };
        kept.joined_by(match rival {
            Rival::Lane => Company::OtherLanes,
            Rival::Item | Rival::Copy => Company::OtherSubGroups,
            Rival::Group => Company::OtherGroups,
        })
    }

    fn cover(&mut self, cells: &Cells, start: u64, length: u64) -> Result<(), Failure> {
        if (start | length).is_multiple_of(WORD_BYTES) {
            (start / WORD_BYTES..(start + length) / WORD_BYTES).for_each(|word| self.enter(&cells.words, word));
            if let Some(table) = cells.bytes_if_used() {
                (start..start + length).for_each(|byte| self.compare_all(table, byte));
            }
        } else {
            let table = cells.bytes()?;
            for byte in start..start + length {
                self.enter(table, byte);
                self.compare_all(&cells.words, byte / WORD_BYTES);
            }
        }
        Ok(())
    }
}

impl Worker<'_> {
    #[inline]
    pub(super) fn touch(
        &mut self,
        code: Code,
        item: u64,
        offset: u64,
        extent: Extent,
        digest: u64,
    ) -> Result<(), Failure> {
        let (column, marks) = match code.hook {
            Hook::Read => (Column::Read, Marks::empty()),
            Hook::FirstGuess => (Column::Read, Marks::MILD),
            Hook::AtomicRead => (Column::Atomic, Marks::MILD),
            Hook::AtomicWrite => (Column::Atomic, Marks::empty()),
            _ => (Column::Write, Marks::empty()),
        };
        let (checker, state, context) = (self.checker, &mut self.state, code.context);
        let track = match state.tracks.entry(extent.object()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(checker.objects.track(extent)?),
        };
        let is_copy = context.contains(Context::ASYNCHRONOUS);
        let record = match column {
            _ if is_copy => Record::new(state.clock.running_copy, Record::COPY, code.place, marks),
            Column::Atomic => Record::new(state.clock.now, item, code.place, marks),
            _ => Record::new(state.clock.unreleased(&checker.clock)?, item, code.place, marks),
        };
        let mut access = Access {
            record,
            column,
            digest,
            is_local: track.is_local,
            is_narrow: column == Column::Atomic && context.contains(Context::NARROW),
            has_atomics: self.has_atomics,
            sub_group_size: checker.sub_group_size,
            clock: &state.clock,
            shared: &checker.clock,
            worst: None,
        };
        access.cover(&track.cells, track.start + offset, code.bytes)?;
        if let Some(conflict) = access.worst {
            self.report(code, (!is_copy).then_some(item), offset, extent, conflict);
        }
        if code.hook == Hook::AtomicWrite {
            self.state.clock.release(context, &checker.clock);
        }
        // A fence may come after a relaxed read, and make it acquire.
        let is_relaxed = context.contains(Context::ORDERED) && !context.contains(Context::ACQUIRES);
        if column == Column::Atomic && (!is_relaxed || self.has_fences) {
            self.state.clock.acquire(item, context);
        }
        Ok(())
    }

    #[cold]
    fn report(&mut self, code: Code, item: Option<u64>, offset: u64, extent: Extent, conflict: Conflict) {
        let key = (code.place, Kind::Races, conflict.verdict < Verdict::NarrowScope);
        self.note(key, item.map_or(Culprit::Group, Culprit::Local), |checker| {
            let access = match code.hook {
                Hook::Read if item.is_none() => "asynchronous read",
                Hook::Write if item.is_none() => "asynchronous write",
                Hook::Read | Hook::FirstGuess => "read",
                Hook::AtomicRead | Hook::AtomicWrite => "atomic access",
                _ => "write",
            };
            let other = match conflict.column {
                Column::Read => "read",
                Column::Atomic => "atomic access",
                Column::Write | Column::Digest => "write",
            };
            let by = match conflict.rival {
                Rival::Lane | Rival::Item if item.is_none() => "a work-item of the group, with no barrier between them",
                Rival::Lane | Rival::Item => {
                    "another work-item of the group, with no barrier between them that fences this memory"
                }
                Rival::Copy => "an asynchronous copy that has not been waited for",
                Rival::Group => "another work-group",
            };
            let excuse = match conflict.verdict {
                Verdict::SameValue => "; both write the same value",
                Verdict::FirstGuess => "; the read only starts a compare-and-swap loop",
                Verdict::NarrowScope => "; its scope ends at the work-group",
                Verdict::Race => "",
            };
            let (at, article) =
                (checker.objects.position(offset, extent), if other.starts_with('a') { "an" } else { "a" });
            let message =
                format!("{access} of {} {at}, races with {article} {other} by {by}{excuse}", bytes(code.bytes));
            (message, Some((conflict.record.place(), format!("the other {other} is here"))))
        });
    }
}
