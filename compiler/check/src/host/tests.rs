//! The race detector against an oracle that keeps every access, and a vector clock for each work-item.

use super::{Binding, Buffer, Checker, Setting, Worker};
use crate::protocol::{Code, Context, Extent, Fences, Hook};
use crate::{Finding, Kind, Kinds, instrument};
use cranecl_ir::journal::{Data, Layout};
use cranecl_ir::{Module, NdRange, SecondaryMap};
use fastrand::Rng;
use std::sync::Arc;

const GROUPS: usize = 3;
const ITEMS: usize = 16;
const SUB_GROUP: usize = 4;
const BYTES: u64 = 300;
/// Each object's first words are flags, which only releases and acquires use.
const FLAG_BYTES: u64 = 8;

#[derive(Clone, Debug)]
enum Step {
    /// Each active work-item with its offset. With `is_listed` the entry spells out what it need not.
    Access {
        hook: Hook,
        is_local: bool,
        bytes: u64,
        offsets: Vec<(usize, u64)>,
        is_listed: bool,
    },
    Barrier(Fences),
    SubGroupBarrier(usize, Fences),
    Release {
        item: usize,
        is_local: bool,
        flag: u64,
    },
    Acquire {
        item: usize,
        is_local: bool,
        flag: u64,
    },
}

/// By work-item of the launch, for global and for local memory.
type Times = [[u32; GROUPS * ITEMS]; 2];

#[derive(Clone)]
struct Made {
    hook: Hook,
    item: usize,
    time: u32,
    is_local: bool,
    bytes: std::ops::Range<u64>,
}

#[derive(Clone)]
struct Oracle {
    known: Vec<Times>,
    flags: [[Times; 2]; 2],
    made: Vec<Made>,
}

fn join(own: &mut Times, other: &Times, fences: Fences) {
    for space in (0..2).filter(|&space| fences.contains([Fences::GLOBAL, Fences::LOCAL][space])) {
        own[space].iter_mut().zip(other[space]).for_each(|(own, other)| *own = other.max(*own));
    }
}

impl Oracle {
    fn start_group(&mut self) {
        self.made.retain(|made| !made.is_local);
        self.flags[1] = [[[0; _]; 2]; 2];
    }

    fn meet(&mut self, items: std::ops::Range<usize>, fences: Fences) {
        let mut all = [[0; _]; 2];
        self.known[items.clone()].iter().for_each(|times| join(&mut all, times, fences));
        self.known[items].iter_mut().for_each(|times| join(times, &all, fences));
    }

    /// Gives the hooks of the earlier accesses that the step races with.
    fn take(&mut self, group: usize, step: &Step) -> Vec<Hook> {
        let (first, mut rivals) = (group * ITEMS, Vec::new());
        match *step {
            Step::Barrier(fences) => self.meet(first..first + ITEMS, fences),
            Step::SubGroupBarrier(number, fences) => {
                self.meet(first + number * SUB_GROUP..first + (number + 1) * SUB_GROUP, fences)
            }
            Step::Release { item, is_local, flag } => {
                join(&mut self.flags[usize::from(is_local)][flag as usize], &self.known[first + item], Fences::all())
            }
            Step::Acquire { item, is_local, flag } => {
                join(&mut self.known[first + item], &self.flags[usize::from(is_local)][flag as usize], Fences::all())
            }
            Step::Access { hook, is_local, bytes, ref offsets, .. } => {
                for &(item, offset) in offsets.iter().filter(|&&(_, offset)| offset <= BYTES - bytes) {
                    let (item, known) = (first + item, &mut self.known[first + item][usize::from(is_local)]);
                    known[item] += 1;
                    let races = |old: &&Made| {
                        let overlaps =
                            old.is_local == is_local && old.bytes.start < offset + bytes && offset < old.bytes.end;
                        overlaps && (old.hook != hook || hook == Hook::Write) && known[old.item] < old.time
                    };
                    rivals.extend(self.made.iter().filter(races).map(|old| old.hook));
                    self.made.push(Made { hook, item, time: known[item], is_local, bytes: offset..offset + bytes });
                }
            }
        }
        rivals
    }
}

/// With releases there are no other atomics, and barriers fence everything: the detector is lenient about both.
fn any_step(random: &mut Rng, synchronises: bool) -> Step {
    let (item, is_local, flag) = (random.usize(..ITEMS), random.bool(), random.u64(..2));
    let fences = if synchronises { Fences::all() } else { Fences::from_bits_truncate(random.u64(1..4)) };
    match random.u8(..12) {
        0 => return Step::Barrier(fences),
        1 => return Step::SubGroupBarrier(item / SUB_GROUP, fences),
        2..5 if synchronises => return Step::Release { item: item % 5, is_local, flag },
        5..8 if synchronises => return Step::Acquire { item: item % 5, is_local, flag },
        _ => {}
    }
    let hook = [Hook::Read, Hook::Write, Hook::Read, Hook::Write, Hook::AtomicWrite]
        [random.usize(..5 - usize::from(synchronises))];
    let bytes: u64 = [1, 2, 4, 4, 4, 12, 16, 70][random.usize(..8)];
    let stride = [bytes, bytes, bytes, 0, 2 * bytes, 1, bytes.wrapping_neg()][random.usize(..7)];
    let active =
        [u64::MAX, random.u64(..), 1 << (item % 5), 1 << (item % 5), 15 << item][random.usize(..5)] | 1 << (item % 5);
    let (start, is_scattered) = (FLAG_BYTES + random.u64(..70) * 4, random.u8(..6) == 0);
    let mut offset = |item: usize| {
        if is_scattered { random.u64(FLAG_BYTES..BYTES) } else { start.wrapping_add(stride.wrapping_mul(item as u64)) }
    };
    let offsets = (0..ITEMS).filter(|item| active >> item & 1 != 0).map(|item| (item, offset(item)));
    let offsets = Vec::from_iter(offsets.filter(|&(_, offset)| offset >= FLAG_BYTES));
    Step::Access { hook, is_local, bytes, offsets, is_listed: random.u8(..4) == 0 }
}

fn write_step(worker: &mut Worker, step: &Step, objects: [u64; 2], path: u64) {
    let code = |hook, bytes: u64| Code(Code::without_place(hook, bytes as u32));
    let ordered = |hook, context| code(hook, 4).with(Context::ORDERED | context);
    let mut one = |code, item: usize, position, datum| {
        _ = worker.journal.as_mut().unwrap().push(code, item as u64, position, datum)
    };
    match *step {
        Step::Barrier(fences) => {
            for hook in [Hook::Arrive, Hook::Resume] {
                (0..ITEMS).for_each(|item| one(code(hook, 0), item, path << 3 | fences.bits(), 0));
            }
        }
        Step::SubGroupBarrier(number, fences) => {
            one(code(Hook::PassSubGroupBarrier, 0), number * SUB_GROUP, 0, fences.bits())
        }
        Step::Release { item, is_local, flag } => {
            one(ordered(Hook::AtomicWrite, Context::RELEASES), item, objects[usize::from(is_local)] + 4 * flag, 0)
        }
        Step::Acquire { item, is_local, flag } => {
            one(ordered(Hook::Acquire, Context::ACQUIRES), item, objects[usize::from(is_local)] + 4 * flag, 0)
        }
        Step::Access { hook, is_local, bytes, ref offsets, is_listed } => {
            let mut positions = [0; ITEMS];
            offsets
                .iter()
                .for_each(|&(item, offset)| positions[item] = objects[usize::from(is_local)].wrapping_add(offset));
            let stride = match offsets[..] {
                [(a, first), (b, second), ..] => second.wrapping_sub(first) as i64 / (b - a) as i64,
                _ => 0,
            };
            let start =
                offsets.first().map_or(0, |&(item, _)| positions[item].wrapping_add_signed(-stride * item as i64));
            let is_linear = !is_listed
                && offsets.iter().all(|&(item, _)| positions[item] == start.wrapping_add_signed(stride * item as i64));
            let layout = Layout {
                lanes: ITEMS as u8,
                lists_items: is_listed,
                stride: is_linear.then_some(stride as i16),
                data: Data::Zero,
            };
            let mut words =
                vec![layout.pack(), code(hook, bytes).0, start, offsets.iter().map(|&(item, _)| 1 << item).sum()];
            words.extend((0..ITEMS as u64).step_by(2).map(|item| item | (item + 1) << 32).filter(|_| is_listed));
            words.extend(positions.into_iter().filter(|_| !is_linear));
            worker.journal.as_mut().unwrap().append(&words);
        }
    }
}

fn findings(steps: &[Vec<Step>], synchronises: bool, random: &mut Rng) -> Vec<Finding> {
    let order = if synchronises { "release" } else { "relaxed" };
    let text = format!(
        "kernel @k(far: ptr.global, near: ptr.local) {{\nold: i32 = atomic.add.{order}.device far, 1:i32\nreturn\n}}"
    );
    let mut module: Module = text.parse().unwrap();
    let catalogue = Arc::new(instrument(&mut module, Kinds::from_iter([Kind::Races])));
    let (&kernel, checked) = catalogue.kernels.iter().next().unwrap();
    let objects = [0, 1].map(|param| Extent::new(checked.objects[param], 0, Default::default()).0);
    let range =
        NdRange { dimensions: 1, offset: [0; 3], global: [(GROUPS * ITEMS) as u64, 1, 1], local: [ITEMS as u64, 1, 1] };
    let setting =
        Setting { range, sub_group_size: SUB_GROUP as u8, globals: &SecondaryMap::new(), allocations: Vec::new() };
    let buffer = Buffer { address: random.usize(3900..4200), bytes: BYTES, ..Buffer::default() };
    let checker =
        Checker::new(catalogue.clone(), kernel, &[Binding::Buffer(buffer), Binding::Local { bytes: BYTES }], setting)
            .unwrap();
    let mut worker = checker.worker();
    worker.cursor().unwrap();
    for (group, steps) in (0..).zip(steps) {
        worker.start_group([group, 0, 0]);
        for (path, step) in (1..).zip(steps) {
            write_step(&mut worker, step, objects, path);
            if random.u8(..4) == 0 {
                worker.drain(false);
            }
        }
        worker.end_group();
    }
    drop(worker);
    checker.take_findings()
}

/// Makes steps that don't race, and then one that does.
fn compare_with_oracle(seed: u64, synchronises: bool) -> bool {
    let mut random = Rng::with_seed(seed);
    let mut oracle =
        Oracle { known: vec![[[0; _]; 2]; GROUPS * ITEMS], flags: [[[[0; _]; 2]; 2]; 2], made: Vec::new() };
    let (mut steps, mut racing) = (Vec::<Vec<Step>>::new(), None);
    for group in 0..random.usize(1..=GROUPS) {
        oracle.start_group();
        steps.push(Vec::new());
        racing = None;
        for _ in 0..random.u8(1..40) {
            let (step, mut after) = (any_step(&mut random, synchronises), oracle.clone());
            let rivals = after.take(group, &step);
            if rivals.is_empty() {
                (oracle, racing) = (after, None);
                steps[group].push(step);
            } else if !synchronises || rivals.contains(&Hook::Write) {
                // Of reads that nothing orders, only one is followed through a release.
                racing = Some(step);
            }
        }
    }
    assert_eq!(findings(&steps, synchronises, &mut random), [], "seed {seed}: {steps:?}");
    let Some(racing) = racing else { return false };
    steps.last_mut().unwrap().push(racing);
    let found = findings(&steps, synchronises, &mut random);
    assert!(
        !found.is_empty() && found.iter().all(|finding| finding.kind == Kind::Races),
        "seed {seed}: {found:?} in {steps:?}"
    );
    true
}

#[test]
fn barriers_order_just_what_they_fence() {
    assert!((0..3000).filter(|&seed| compare_with_oracle(seed, false)).count() > 500);
}

#[test]
fn releases_order_just_what_is_acquired() {
    assert!((0..3000).filter(|&seed| compare_with_oracle(seed, true)).count() > 200);
}
