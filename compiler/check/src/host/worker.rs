//! One thread's share of a checked launch, and the function that its code calls.

use super::barriers::Meetings;
use super::clock::Clock;
use super::family::{Awaited, HeadStart};
use super::journal::Journal;
use super::pointers::{Met, Remembered};
use super::races::Lines;
use super::replay::Interval;
use super::{Buffer, Checker, Failure, FindingKey, Footprint, OutOfMemory, lock};
use crate::Finding;
use crate::finding::internal_error;
use crate::protocol::{Code, Extent, Hook, ObjectId, PlaceId, Traits};
use cranecl_ir::journal::Cursor;
use cranecl_ir::{ImageDescriptor, NdRange};
use rustc_hash::FxHashMap;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

thread_local! {
    static CURRENT: Cell<*mut ()> = const { Cell::new(std::ptr::null_mut()) };
}

#[derive(Default)]
pub(super) struct WorkerState {
    pub findings: FxHashMap<FindingKey, Finding>,
    /// The first reason why something was not checked.
    pub failure: Option<String>,
    pub group: [u64; 3],
    pub meetings: Meetings,
    pub clock: Clock,
    pub lines: Lines,
    pub interval: Interval,
    pub footprint: Option<Footprint>,
    pub remembered: Remembered,
    pub met: Met,
}

pub struct Worker<'a> {
    pub(super) checker: &'a Checker,
    pub(super) state: WorkerState,
    /// Absent until it is needed, and during a drain.
    pub(super) journal: Option<Journal>,
    /// These are the kernel's, kept at hand for each access.
    pub(super) synchronises: bool,
    pub(super) is_independent: bool,
}

impl Checker {
    pub fn worker(&self) -> Worker<'_> {
        let (mut state, conduct) = (lock(&self.idle_workers).pop().unwrap_or_default(), self.kernel().conduct);
        if self.footprint.is_some() {
            state.footprint.get_or_insert_default();
        }
        let synchronises = conduct.synchronises() && self.catalogue.kinds.follow_races();
        Worker { checker: self, state, journal: None, synchronises, is_independent: conduct.is_independent() }
    }
}

impl Drop for Worker<'_> {
    fn drop(&mut self) {
        self.journal.take().into_iter().for_each(Journal::give_back);
        lock(&self.checker.idle_workers).push(std::mem::take(&mut self.state));
    }
}

pub(super) fn mark_written(buffer: Buffer) {
    if let Some(shadow) = buffer.shadow {
        // SAFETY: a shadow is as large as its buffer.
        unsafe { (shadow as *mut u8).write_bytes(u8::MAX, buffer.bytes as usize) }
    }
}

/// Who is at fault.
#[derive(Clone, Copy)]
pub(super) enum Culprit {
    /// By linear id.
    Global(u64),
    Local(u64),
    Group,
}

/// A message, and another place with a remark on it.
type Description = (String, Option<(PlaceId, String)>);

impl Worker<'_> {
    /// What optimised code needs to write to the journal. It stays in its place for as long as the worker lives.
    pub fn cursor(&mut self) -> Result<*mut Cursor, OutOfMemory> {
        self.open_journal().map(Journal::cursor).map_err(|_| OutOfMemory)
    }

    fn open_journal(&mut self) -> Result<&mut Journal, Failure> {
        match &mut self.journal {
            Some(journal) => Ok(journal),
            none => Ok(none.insert(Journal::for_this_thread()?)),
        }
    }

    /// Runs one call of a twin: for this work-group, or for an independent kernel's tile that starts here.
    pub fn run<T>(&mut self, group: [u64; 3], call: impl FnOnce() -> T) -> T {
        self.start_group(group);
        let outer = CURRENT.replace(std::ptr::from_mut(self).cast());
        let result = call();
        CURRENT.set(outer);
        self.end_group();
        result
    }

    pub(super) fn start_group(&mut self, group: [u64; 3]) {
        let ([x, y, z], [columns, rows, _]) = (group, self.checker.range.global);
        let number = z.wrapping_mul(rows).wrapping_add(y).wrapping_mul(columns).wrapping_add(x);
        self.state.group = group;
        self.state.remembered.clear();
        self.state.clock.start_group(number as u32, self.checker.sub_group_size as u32);
    }

    pub(super) fn end_group(&mut self) {
        self.drain(true);
        self.attempt(|this| {
            this.end_meetings();
            this.forget_local_accesses();
            this.settle_global_accesses();
            Ok(())
        });
    }

    /// The kernel can't be stopped, so it goes on after a failure, which the launch's findings then include.
    #[inline(always)]
    pub(super) fn attempt<T: Default>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, Failure>) -> T {
        match catch_unwind(AssertUnwindSafe(|| work(self))) {
            Ok(Ok(answer)) => return answer,
            Ok(Err(failure)) => self.state.failure.get_or_insert_with(|| failure.to_string()),
            Err(panic) => self.state.failure.get_or_insert_with(|| internal_error(&*panic)),
        };
        T::default()
    }

    pub(super) fn culprit(&self, item: u32) -> Culprit {
        if self.is_independent { Culprit::Global(item.into()) } else { Culprit::Local(item.into()) }
    }

    pub(super) fn note(&mut self, key: FindingKey, culprit: Culprit, describe: impl FnOnce(&Self) -> Description) {
        self.note_many(key, culprit, 1, describe);
    }

    /// Counts faults. Only the first at each place is described.
    pub(super) fn note_many(
        &mut self,
        key: FindingKey,
        culprit: Culprit,
        count: u64,
        describe: impl FnOnce(&Self) -> Description,
    ) {
        if let Some(known) = self.state.findings.get_mut(&key) {
            known.count += count;
        } else if self.checker.catalogue.kinds.contains(key.1) {
            let description = describe(self);
            self.add_finding(key, culprit, count, description);
        }
    }

    fn add_finding(
        &mut self,
        key @ (place, kind, is_warning): FindingKey,
        culprit: Culprit,
        count: u64,
        (message, note): Description,
    ) {
        let checker = self.checker;
        let finding = Finding {
            kind,
            is_warning,
            message,
            place: Some(checker.place(place)),
            kernel: Some(checker.kernel().name.clone()),
            work_item: global_id(&checker.range, self.state.group, culprit),
            count,
            note: note.map(|(place, text)| (checker.place(place), text)),
        };
        self.state.findings.insert(key, finding);
    }

    /// # Safety
    /// As for [`host_function`].
    unsafe fn answer(&mut self, code: Code, item: u64, [a, b, c, d]: [u64; 4]) -> Result<u64, Failure> {
        match code.hook() {
            Hook::Drain => self.drain(false),
            Hook::WriteCopy => {
                // SAFETY: the copy's source has passed its check.
                let bytes = unsafe { std::slice::from_raw_parts(b as *const u8, code.bytes() as usize) };
                let digest = std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, bytes);
                self.write_down(code.changed(Hook::Write, code.bytes()), item, [a, digest, c])?;
            }
            // SAFETY: these bytes are in a shadow.
            Hook::Fill => unsafe { (a as *mut u8).write_bytes(c as u8, b as usize) },
            Hook::Remember => self.remember(item, a, b, Extent(c), d),
            Hook::RecallOffset => return Ok(self.recall(item, a, b != 0)?.offset_of(a)),
            Hook::RecallExtent => return Ok(self.recall(item, a, b != 0)?.extent.0),
            Hook::RecallShadow => return Ok(self.recall(item, a, b != 0)?.shadow_of(a)),
            Hook::StrayRead | Hook::StrayWrite | Hook::StrayUpdate => {
                return self.stray(code, item, (a, Extent(b), d), c);
            }
            Hook::StrayIndex => self.stray_index(code, item, (a, Extent(b)), c as i64, d),
            Hook::ImageRead | Hook::ImageWrite => {
                // SAFETY: the kernel has just read this descriptor.
                self.outside_image(code, item, (a, unsafe { *(a as *const ImageDescriptor) }), [b, c, d]);
            }
            Hook::CopyOut => {
                let mut data = self.checker.catalogue.data_ranges[c as usize].iter().flat_map(Clone::clone);
                // SAFETY: the copy's source has passed its check, and its shadow is as large.
                let is_unwritten = |&offset: &u32| unsafe { *(b as *const u8).add(offset as usize) } != u8::MAX;
                data.find(is_unwritten)
                    .into_iter()
                    .for_each(|offset| self.unwritten(code, item, ObjectId(a as u32), offset));
            }
            Hook::UninitBranch | Hook::UninitAddress | Hook::UninitOutput => {
                self.unwritten(code, item, ObjectId(a as u32), 0)
            }
            Hook::DivisionByZero | Hook::DivisionOverflow | Hook::WideOperand => self.arithmetic(code, item, a as i64),
            _ => self.write_down(code, item, [a, b, c])?,
        }
        Ok(0)
    }

    /// For a journalled call that code has made at once, and for an access through a loose pointer.
    fn write_down(&mut self, mut code: Code, item: u64, [mut position, datum, loose]: [u64; 3]) -> Result<(), Failure> {
        if loose != 0 {
            let found =
                self.locate(self.global_item(item), (position, code.bytes()), Extent(loose), Traits::empty())?;
            let Some(object) = found else { return Ok(()) };
            // The host's memory is cut into pieces wherever an access may be.
            let offset = object.offset_of(position);
            code = code.changed(code.hook(), code.bytes().min(object.extent.bytes() - offset));
            position = (object.extent.0 & Extent::OBJECT) + offset;
        }
        if self.open_journal()?.push(code, item, position, datum) {
            self.drain(false);
        }
        Ok(())
    }

    /// A work-item's linear global id, from the one that the journal has.
    fn global_item(&self, item: u64) -> u64 {
        if self.is_independent {
            return item;
        }
        let range = NdRange { offset: [0; 3], ..self.checker.range };
        linear(global_id(&range, self.state.group, Culprit::Local(item)).unwrap_or_default(), range.global)
    }

    /// The inverse, for a kernel that is not independent.
    fn local_item(&self, global_item: u64) -> u64 {
        let (range, id) = (&self.checker.range, split(global_item, self.checker.range.global));
        linear([0, 1, 2].map(|axis| id[axis] % range.local[axis]), range.group_size(self.state.group))
    }
}

fn linear([x, y, z]: [u64; 3], [width, height, _]: [u64; 3]) -> u64 {
    (z * height + y) * width + x
}

fn split(id: u64, [width, height, _]: [u64; 3]) -> [u64; 3] {
    [id % width, id / width % height, id / width / height]
}

fn global_id(range: &NdRange, group: [u64; 3], culprit: Culprit) -> Option<[u64; 3]> {
    let (start, id) = match culprit {
        Culprit::Global(id) => ([0; 3], split(id, range.global)),
        Culprit::Local(id) => (group, split(id, range.group_size(group))),
        Culprit::Group => return None,
    };
    Some([0, 1, 2].map(|axis| range.offset[axis].wrapping_add(start[axis] * range.local[axis] + id[axis])))
}

/// The [`cranecl_ir::HostFunction`] of twins.
///
/// # Safety
/// It runs within [`Worker::run`], with the operands that the instrumented code gives.
pub unsafe extern "C" fn host_function(code: u64, item: u64, a: u64, b: u64, c: u64, d: u64) -> u64 {
    // SAFETY: the worker is borrowed by `run`, which leaves it alone until the call is over.
    let worker = unsafe { &mut *CURRENT.get().cast::<Worker>() };
    // SAFETY: the caller's promise is all that this needs.
    worker.attempt(|worker| unsafe { worker.answer(Code(code), item, [a, b, c, d]) })
}

/// For a child that the work-item with this linear global id enqueues now. Absent unless races are followed, and for a
/// parent whose atomics may put more of it before the child.
///
/// # Safety
/// If it runs within [`Worker::run`], it is in a call that the kernel makes to the host.
pub unsafe fn head_start(item: u64, awaited: Awaited) -> Option<HeadStart> {
    // SAFETY: as for `host_function`.
    let worker = unsafe { CURRENT.get().cast::<Worker>().as_mut() }?;
    let parent = worker.checker.member.as_ref().filter(|_| !worker.synchronises)?.id();
    worker.drain(false);
    worker.attempt(|worker| {
        let moment = worker.state.clock.take_moment(worker.local_item(item) as u32)?;
        Ok(Some(HeadStart { parent, awaited, moment }))
    })
}
