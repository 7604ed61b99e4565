//! One thread's share of a checked launch, and the function that its code calls.

use super::barriers::Meetings;
use super::cells::Cells;
use super::clock::Clock;
use super::pointers::Remembered;
use super::{Checker, FindingKey, lock};
use crate::protocol::{Code, Extent, Hook, ObjectId, PlaceId};
use crate::{Finding, Kind};
use cranecl_ir::NdRange;
use rustc_hash::FxHashMap;
use std::cell::Cell;

thread_local! {
    static CURRENT: Cell<*mut ()> = const { Cell::new(std::ptr::null_mut()) };
}

#[derive(Default)]
pub(super) struct WorkerState {
    pub findings: FxHashMap<FindingKey, Finding>,
    pub group: [u64; 3],
    pub meetings: Meetings,
    pub clock: Clock,
    pub local_cells: Vec<(ObjectId, Cells)>,
    pub remembered: Remembered,
}

pub struct Worker<'a> {
    pub(super) checker: &'a Checker,
    pub(super) state: WorkerState,
    /// These are the checker's, kept at hand for each access.
    pub(super) first_argument: ObjectId,
    pub(super) has_atomics: bool,
}

impl Checker {
    pub fn worker(&self) -> Worker<'_> {
        let (state, kernel) = (lock(&self.idle_workers).pop().unwrap_or_default(), self.kernel());
        let first_argument = kernel.objects.first().copied().unwrap_or_default();
        Worker { checker: self, state, first_argument, has_atomics: kernel.has_atomics }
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
            self.state.clock.start_group(&self.checker.clock);
        }
        let outer = CURRENT.replace(std::ptr::from_mut(self).cast());
        let result = call();
        CURRENT.set(outer);
        self.end_group();
        result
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
    unsafe fn answer(&mut self, code: Code, item: u64, [a, b, c, d]: [u64; 4]) -> u64 {
        match code.hook {
            Hook::Read
            | Hook::FirstGuess
            | Hook::Write
            | Hook::AtomicRead
            | Hook::AtomicWrite
            | Hook::AsyncRead
            | Hook::AsyncWrite => {
                self.touch(code, item, a, Extent(b), c);
            }
            Hook::WriteCopy => {
                // SAFETY: the copy's source has passed its check.
                let bytes = unsafe { std::slice::from_raw_parts(c as *const u8, code.bytes as usize) };
                let digest = std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, bytes);
                self.touch(Code { hook: Hook::Write, ..code }, item, a, Extent(b), digest);
            }
            Hook::Fence => self.state.clock.has_fenced = true,
            Hook::Arrive => self.arrive(a, d),
            Hook::Resume => self.resume(code.place, a, b, d),
            Hook::StartCopy => self.start_copy(code.place, a, b),
            Hook::AwaitCopies => {
                // SAFETY: the kernel's list has this many events, as far as its bounds are known.
                let event = |index| unsafe { (a as *const u64).offset(index).read_unaligned() };
                self.state.meetings.awaited.extend((0..b as isize).map(event));
            }
            // SAFETY: these bytes are in a shadow.
            Hook::Fill => unsafe { (a as *mut u8).write_bytes(c as u8, b as usize) },
            Hook::Remember => return self.remember(item, a, b, Extent(c), d),
            Hook::RecallOffset => return self.recall(item, a).0,
            Hook::RecallExtent => return self.recall(item, a).1.0,
            Hook::RecallShadow => return self.recall(item, a).2,
            // SAFETY: the operands are as the hook says.
            _ => unsafe { self.fault(code, item, [a, b, c, d]) },
        }
        0
    }
}

fn global_id(range: &NdRange, group: [u64; 3], culprit: Culprit) -> Option<[u64; 3]> {
    let split = |id: u64, [width, height, _]: [u64; 3]| [id % width, id / width % height, id / width / height];
    let (start, id) = match culprit {
        Culprit::Global(id) => ([0; 3], split(id, range.global)),
        Culprit::Local(id) => (group, split(id, range.local)),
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
    let answer = || unsafe { (*CURRENT.get().cast::<Worker>()).answer(Code::unpack(code), item, [a, b, c, d]) };
    std::panic::catch_unwind(answer).unwrap_or(0)
}
