//! Finds accesses that conflict and are not ordered, whichever ran first.

use super::OutOfMemory;
use super::cells::{Cells, Column, Record, Table, WORD_BYTES};
use super::clock::{Clock, Epoch, SharedClock};
use super::faults::bytes;
use super::worker::{Culprit, Worker};
use crate::Kind;
use crate::protocol::{Code, Extent, Hook};
use std::sync::atomic::{AtomicU64, Ordering};

/// Who made an earlier access that nothing puts before this one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rival {
    Item,
    Copy,
    Group,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    SameValue,
    FirstGuess,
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
    has_atomics: bool,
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
        let (clock, epoch) = (self.clock, earlier.epoch());
        let rival = if earlier.has(Record::OTHER_GROUPS) {
            Rival::Group
        } else if epoch == if self.is_local { clock.local } else { clock.global } {
            (earlier.item() != self.record.item() || earlier.has(Record::OTHER_ITEMS)).then_some(Rival::Item)?
        } else if epoch != self.record.epoch() && clock.is_unfinished_copy(epoch) {
            Rival::Copy
        } else {
            // Another group's records in local memory are left over from when it had that memory.
            (!self.is_local && !clock.is_own(epoch)).then_some(Rival::Group)?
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
        let (is_mild, was_mild) = (self.record.has(Record::MILD), conflict.record.has(Record::MILD));
        let verdict = match (self.column, conflict.column) {
            (Column::Read, Column::Atomic) if was_mild => return,
            (Column::Read, Column::Atomic) if is_mild => Verdict::FirstGuess,
            (Column::Atomic, Column::Read) if was_mild => Verdict::FirstGuess,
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
        if self.column == Column::Write || (self.column == Column::Atomic && !self.record.has(Record::MILD)) {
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
        let claim = |earlier| (!Record(earlier).has(Record::CLAIMED)).then_some(self.record.0 | Record::CLAIMED);
        loop {
            match cell.fetch_update(Ordering::SeqCst, Ordering::Acquire, claim) {
                Ok(earlier) => return Record(earlier),
                Err(_) => std::thread::yield_now(),
            }
        }
    }

    /// One record for two accesses that are not ordered. A mild one can't stand for the other.
    fn merged(&self, earlier: Record, rival: Rival) -> Record {
        let kept = if earlier.has(Record::MILD) && !self.record.has(Record::MILD) { self.record } else { earlier };
        Record(kept.0 | if rival == Rival::Group { Record::OTHER_GROUPS } else { Record::OTHER_ITEMS })
    }

    fn cover(&mut self, cells: &Cells, start: u64, length: u64) -> Result<(), OutOfMemory> {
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
    pub(super) fn touch(&mut self, code: Code, item: u64, offset: u64, extent: Extent, digest: u64) {
        let (column, flags) = match code.hook {
            Hook::Read | Hook::AsyncRead => (Column::Read, 0),
            Hook::FirstGuess => (Column::Read, Record::MILD),
            Hook::AtomicRead => (Column::Atomic, Record::MILD),
            Hook::AtomicWrite => (Column::Atomic, 0),
            _ => (Column::Write, 0),
        };
        if !extent.holds(offset, code.bytes) {
            return;
        }
        let is_copy = matches!(code.hook, Hook::AsyncRead | Hook::AsyncWrite);
        match self.enter(code, if is_copy { Record::COPY } else { item }, (column, flags), (offset, extent), digest) {
            Ok(None) => {}
            Ok(Some(conflict)) => self.report(code, (!is_copy).then_some(item), offset, extent, conflict),
            Err(OutOfMemory) => self.note((code.place, Kind::Races, true), Culprit::Local(item), |_| {
                ("this access was not checked: the launch is too large".into(), None)
            }),
        }
        if column == Column::Atomic {
            if code.hook == Hook::AtomicWrite {
                self.state.clock.release(&self.checker.clock);
            }
            self.state.clock.acquire(item);
        }
    }

    #[inline(always)]
    fn enter(
        &mut self,
        code: Code,
        item: u64,
        (column, flags): (Column, u64),
        (offset, extent): (u64, Extent),
        digest: u64,
    ) -> Result<Option<Conflict>, OutOfMemory> {
        let (checker, object, state) = (self.checker, extent.object(), &mut self.state);
        let shared_cells =
            checker.cells_of.get(object.0.wrapping_sub(self.first_argument.0) as usize).copied().flatten();
        let (cells, start) = match (shared_cells, state.local_cells.iter().position(|&(known, _)| known == object)) {
            (Some((stretch, start)), _) => (&checker.cells[stretch], start + offset),
            (None, Some(index)) => (&state.local_cells[index].1, offset),
            (None, None) => (&state.local_cells.push_mut((object, Cells::new(extent.bytes())?)).1, offset),
        };
        let (clock, is_local) = (&state.clock, shared_cells.is_none());
        let epoch = match item {
            Record::COPY => clock.running_copy,
            _ if is_local => clock.local,
            _ => clock.global,
        };
        if epoch == Epoch::NONE {
            return Err(OutOfMemory);
        }
        let (record, has_atomics) = (Record::new(epoch, item, code.place, flags), self.has_atomics);
        let mut access =
            Access { record, column, digest, is_local, has_atomics, clock, shared: &checker.clock, worst: None };
        access.cover(cells, start, code.bytes)?;
        Ok(access.worst)
    }

    #[cold]
    fn report(&mut self, code: Code, item: Option<u64>, offset: u64, extent: Extent, conflict: Conflict) {
        let key = (code.place, Kind::Races, conflict.verdict != Verdict::Race);
        self.note(key, item.map_or(Culprit::Group, Culprit::Local), |checker| {
            let access = match code.hook {
                Hook::Read | Hook::FirstGuess => "read",
                Hook::AsyncRead => "asynchronous read",
                Hook::AsyncWrite => "asynchronous write",
                Hook::AtomicRead | Hook::AtomicWrite => "atomic access",
                _ => "write",
            };
            let other = match conflict.column {
                Column::Read => "read",
                Column::Atomic => "atomic access",
                Column::Write | Column::Digest => "write",
            };
            let by = match conflict.rival {
                Rival::Item if item.is_none() => "a work-item of the group, with no barrier between them",
                Rival::Item => "another work-item of the group, with no barrier between them that fences this memory",
                Rival::Copy => "an asynchronous copy that has not been waited for",
                Rival::Group => "another work-group",
            };
            let excuse = match conflict.verdict {
                Verdict::SameValue => "; both write the same value",
                Verdict::FirstGuess => "; the read only starts a compare-and-swap loop",
                Verdict::Race => "",
            };
            let (object, article) = (&checker.catalogue.object(extent.object()).title, if other.starts_with('a') { "an" } else { "a" });
            let message = format!(
                "{access} of {} at offset {offset} of {object}, which has {}, races with {article} {other} by {by}{excuse}",
                bytes(code.bytes),
                bytes(extent.bytes()),
            );
            (message, Some((conflict.record.place(), format!("the other {other} is here"))))
        });
    }
}
