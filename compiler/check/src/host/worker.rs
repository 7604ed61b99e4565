//! One thread's share of a checked launch, and the function that its code calls.

use super::barriers::Meetings;
use super::clock::Clock;
use super::objects::Track;
use super::pointers::{Met, Remembered};
use super::{Checker, Failure, FindingKey, lock};
use crate::finding::internal_error;
use crate::protocol::{Code, Extent, Hook, ObjectId, PlaceId, Traits};
use crate::{Finding, Kind};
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
    pub tracks: FxHashMap<ObjectId, Track>,
    pub remembered: Remembered,
    pub met: Met,
}

pub struct Worker<'a> {
    pub(super) checker: &'a Checker,
    pub(super) state: WorkerState,
    /// These are the checker's, kept at hand for each access.
    pub(super) has_atomics: bool,
    pub(super) has_fences: bool,
}

impl Checker {
    pub fn worker(&self) -> Worker<'_> {
        let (state, kernel) = (lock(&self.idle_workers).pop().unwrap_or_default(), self.kernel());
        Worker { checker: self, state, has_atomics: kernel.has_atomics, has_fences: kernel.has_fences }
    }
}

impl Drop for Worker<'_> {
    fn drop(&mut self) {
        lock(&self.checker.idle_workers).push(std::mem::take(&mut self.state));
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

impl Worker<'_> {
    /// Runs one call of a twin. If races are checked, or it has barriers, the call must be for this one work-group.
    pub fn run<T>(&mut self, group: [u64; 3], call: impl FnOnce() -> T) -> T {
        self.state.group = group;
        self.state.remembered.clear();
        if self.checker.catalogue.kinds.contains(Kind::Races) {
            self.attempt(|this| this.state.clock.start_group(&this.checker.clock));
        }
        let outer = CURRENT.replace(std::ptr::from_mut(self).cast());
        let result = call();
        CURRENT.set(outer);
        self.end_group();
        result
    }

    /// The kernel can't be stopped, so it goes on after a failure, which the launch's findings then include.
    #[inline(always)]
    fn attempt<T: Default>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, Failure>) -> T {
        match catch_unwind(AssertUnwindSafe(|| work(self))) {
            Ok(Ok(answer)) => return answer,
            Ok(Err(failure)) => self.state.failure.get_or_insert_with(|| failure.to_string()),
            Err(panic) => self.state.failure.get_or_insert_with(|| internal_error(&*panic)),
        };
        T::default()
    }

    /// Counts a fault. Only the first at each place is described.
    pub(super) fn note(
        &mut self,
        (place, kind, is_warning): FindingKey,
        culprit: Culprit,
        describe: impl FnOnce(&Checker) -> (String, Option<(PlaceId, String)>),
    ) {
        let (checker, group) = (self.checker, self.state.group);
        if !checker.catalogue.kinds.contains(kind) {
            return;
        }
        let finding = self.state.findings.entry((place, kind, is_warning)).or_insert_with(|| {
            let (message, note) = describe(checker);
            Finding {
                kind,
                is_warning,
                message,
                place: Some(checker.place(place)),
                kernel: Some(checker.kernel().name.clone()),
                work_item: global_id(&checker.range, group, culprit),
                count: 0,
                note: note.map(|(place, text)| (checker.place(place), text)),
            }
        });
        finding.count += 1;
    }

    /// # Safety
    /// As for [`host_function`].
    unsafe fn answer(&mut self, code: Code, item: u64, [a, b, c, d]: [u64; 4]) -> Result<u64, Failure> {
        match code.hook {
            Hook::Read | Hook::FirstGuess | Hook::Write | Hook::AtomicRead | Hook::AtomicWrite => {
                self.touch_if_inside(code, item, (a, Extent(b), d), c)?;
            }
            Hook::WriteCopy => {
                // SAFETY: the copy's source has passed its check.
                let bytes = unsafe { std::slice::from_raw_parts(c as *const u8, code.bytes as usize) };
                let digest = std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, bytes);
                self.touch_if_inside(Code { hook: Hook::Write, ..code }, item, (a, Extent(b), d), digest)?;
            }
            Hook::Fence => self.state.clock.fence(code.context),
            Hook::Arrive => self.arrive(a, d),
            Hook::Resume => self.resume(code, a, b, d)?,
            Hook::PassSubGroupBarrier => self.pass_sub_group_barrier(code, item, a)?,
            Hook::PartOfSubGroup => self.part_of_sub_group(code, item, a),
            Hook::StartCopy => self.start_copy(code.place, a, b)?,
            Hook::OrderCopies => self.state.clock.order_copies(),
            Hook::AwaitCopies => {
                // SAFETY: the kernel's list has this many events, as far as its bounds are known.
                let event = |index| unsafe { (a as *const u64).offset(index).read_unaligned() };
                self.state.meetings.awaited.extend((0..b as isize).map(event));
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
        }
        Ok(0)
    }

    /// An access that is not performed races with nothing.
    #[inline(always)]
    fn touch_if_inside(
        &mut self,
        code: Code,
        item: u64,
        (offset, extent, address): (u64, Extent, u64),
        digest: u64,
    ) -> Result<(), Failure> {
        if !extent.traits().contains(Traits::LOOSE) {
            return if extent.holds(offset, code.bytes) {
                self.touch(code, item, offset, extent, digest)
            } else {
                Ok(())
            };
        }
        let found = self.locate(self.global_item(item), (address, code.bytes), extent, Traits::empty())?;
        let Some(object) = found.filter(|object| object.extent.traits().contains(Traits::MAY_RACE)) else {
            return Ok(());
        };
        // The host's memory is cut into pieces wherever an access may be.
        let offset = object.offset_of(address);
        let bytes = code.bytes.min(object.extent.bytes() - offset);
        self.touch(Code { bytes, ..code }, item, offset, object.extent, digest)
    }

    /// A work-item's linear global id, from its linear local one.
    fn global_item(&self, item: u64) -> u64 {
        let range = NdRange { offset: [0; 3], ..self.checker.range };
        let [x, y, z] = global_id(&range, self.state.group, Culprit::Local(item)).unwrap_or_default();
        (z * range.global[1] + y) * range.global[0] + x
    }
}

fn global_id(range: &NdRange, group: [u64; 3], culprit: Culprit) -> Option<[u64; 3]> {
    let split = |id: u64, [width, height, _]: [u64; 3]| [id % width, id / width % height, id / width / height];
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
    worker.attempt(|worker| unsafe { worker.answer(Code::unpack(code), item, [a, b, c, d]) })
}
