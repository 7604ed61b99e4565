//! What a command comes after.
//!
//! Commands that follow one another form a *chain*. A command's [`Stamp`] has the last step that it comes after in
//! each chain. What the host has seen finished comes before all that is enqueued later, and is forgotten.
//!
//! On an out-of-order queue nearly every command starts a chain, and each marker comes after them all. So stamps are
//! binary tries that share their parts, and joining two costs only as much as they differ.

use super::loans;
use super::order::Arrival;
use crate::process::lock;
use cranecl_compiler::check::LaunchId;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

struct Chain {
    /// They rise, so that recent chains are together in a trie.
    key: u64,
    length: AtomicU64,
    seen_finished: AtomicU64,
    is_user_event: bool,
    /// The commands that wait for it, if it is one.
    held: Mutex<Vec<Arrival>>,
}

#[derive(Clone)]
pub struct Step {
    chain: Arc<Chain>,
    number: u64,
}

impl Step {
    fn of_new_chain(is_user_event: bool) -> Self {
        static CHAINS: AtomicU64 = AtomicU64::new(0);
        let key = CHAINS.fetch_add(1, Ordering::Relaxed);
        Self {
            chain: Arc::new(Chain {
                key,
                length: 1.into(),
                seen_finished: 0.into(),
                is_user_event,
                held: Mutex::default(),
            }),
            number: 1,
        }
    }

    /// Absent unless this is the end of its chain.
    fn next(&self) -> Option<Self> {
        let (length, number) = (&self.chain.length, self.number + 1);
        let extends = || length.compare_exchange(self.number, number, Ordering::Relaxed, Ordering::Relaxed).is_ok();
        (!self.chain.is_user_event && extends()).then(|| Self { chain: self.chain.clone(), number })
    }

    pub fn id(&self) -> LaunchId {
        LaunchId { chain: self.chain.key, step: self.number }
    }

    pub fn is_past(&self) -> bool {
        self.chain.seen_finished.load(Ordering::Acquire) >= self.number
    }

    /// Keeps a command until this user event is set. Gives it back if that has happened.
    pub(super) fn hold(&self, command: Arrival) -> Option<Arrival> {
        let mut held = lock(&self.chain.held);
        if self.is_past() {
            return Some(command);
        }
        held.push(command);
        None
    }
}

#[derive(Clone)]
enum Trie {
    Leaf(Step),
    Fork(Arc<Fork>),
}

struct Fork {
    /// Its keys agree with this one but for their last `bits`. The first of those tells the halves apart.
    key: u64,
    bits: u32,
    halves: [Trie; 2],
    is_observed: AtomicBool,
    may_wait_for_user: AtomicBool,
}

impl Trie {
    fn fork(halves: [Self; 2]) -> Self {
        let [(key, _), (other, _)] = halves.each_ref().map(Self::prefix);
        let bits = (key ^ other).ilog2() + 1;
        Self::Fork(Arc::new(Fork { key, bits, halves, is_observed: false.into(), may_wait_for_user: true.into() }))
    }

    fn prefix(&self) -> (u64, u32) {
        match self {
            Self::Leaf(step) => (step.chain.key, 0),
            Self::Fork(fork) => (fork.key, fork.bits),
        }
    }

    fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Leaf(a), Self::Leaf(b)) => (a.chain.key, a.number) == (b.chain.key, b.number),
            (Self::Fork(a), Self::Fork(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }

    fn is_past(&self) -> bool {
        match self {
            Self::Leaf(step) => step.is_past(),
            Self::Fork(fork) => fork.is_observed.load(Ordering::Acquire),
        }
    }

    /// A fork of these halves: one of those that are known, if it has them.
    fn with_halves(halves: [Self; 2], known: &[&Self]) -> Self {
        let has_them =
            |trie: &&&Self| matches!(trie, Self::Fork(fork) if (0..2).all(|side| fork.halves[side].is(&halves[side])));
        known.iter().find(has_them).map(|&trie| trie.clone()).unwrap_or_else(|| Self::fork(halves))
    }

    fn union(&self, other: &Self) -> Self {
        if self.is(other) || other.is_past() {
            return self.clone();
        } else if self.is_past() {
            return other.clone();
        }
        let [wide, narrow] = if self.prefix().1 >= other.prefix().1 { [self, other] } else { [other, self] };
        let ((key, bits), (other_key, other_bits)) = (wide.prefix(), narrow.prefix());
        let halves = match (wide, narrow) {
            _ if key >> bits != other_key >> bits => {
                if key < other_key { [wide, narrow] } else { [narrow, wide] }.map(Self::clone)
            }
            (Self::Fork(a), Self::Fork(b)) if bits == other_bits => {
                [0, 1].map(|side| a.halves[side].union(&b.halves[side]))
            }
            (Self::Fork(fork), _) => {
                let (mut halves, side) = (fork.halves.clone(), fork.side(other_key));
                halves[side] = halves[side].union(narrow);
                halves
            }
            (Self::Leaf(a), Self::Leaf(b)) if a.number < b.number => return narrow.clone(),
            (Self::Leaf(_), _) => return wide.clone(),
        };
        Self::with_halves(halves, &[wide, narrow])
    }

    fn reaches(&self, id: LaunchId) -> bool {
        match self {
            Self::Leaf(own) => own.chain.key == id.chain && own.number >= id.step,
            Self::Fork(fork) => fork.halves[fork.side(id.chain)].reaches(id),
        }
    }

    fn observe(&self) {
        match self {
            Self::Leaf(step) => _ = step.chain.seen_finished.fetch_max(step.number, Ordering::Release),
            Self::Fork(_) if self.is_past() => {}
            Self::Fork(fork) => {
                fork.halves.iter().for_each(Self::observe);
                fork.is_observed.store(true, Ordering::Release);
            }
        }
    }

    /// The latest, as that is likely to be set last.
    fn awaited_user_event(&self) -> Option<&Step> {
        match self {
            Self::Leaf(step) => (step.chain.is_user_event && !step.is_past()).then_some(step),
            Self::Fork(fork) => {
                fork.may_wait_for_user.load(Ordering::Relaxed).then_some(())?;
                let awaited = fork.halves.iter().rev().find_map(Self::awaited_user_event);
                fork.may_wait_for_user.fetch_and(awaited.is_some(), Ordering::Relaxed);
                awaited
            }
        }
    }

    /// Counts the steps that are left.
    fn pruned(&self, count: &mut usize) -> Option<Self> {
        match self {
            _ if self.is_past() => None,
            Self::Leaf(_) => {
                *count += 1;
                Some(self.clone())
            }
            Self::Fork(fork) => match fork.halves.each_ref().map(|half| half.pruned(count)) {
                [Some(low), Some(high)] => Some(Self::with_halves([low, high], &[self])),
                [low, high] => low.or(high),
            },
        }
    }
}

impl Fork {
    fn side(&self, key: u64) -> usize {
        (key >> (self.bits - 1) & 1) as usize
    }
}

#[derive(Clone, Default)]
pub struct Stamp {
    steps: Option<Trie>,
    /// The latest of them, whose chain the next command may extend.
    last: Option<Step>,
}

impl Stamp {
    fn of(step: Step) -> Self {
        Self { steps: Some(Trie::Leaf(step.clone())), last: Some(step) }
    }

    pub fn of_user_event() -> Self {
        Self::of(Step::of_new_chain(true))
    }

    /// For a new command, with its own step.
    pub(super) fn after(earlier: &[&Self]) -> (Self, Step) {
        let extension = earlier.iter().find_map(|stamp| stamp.last.as_ref()?.next());
        let step = extension.unwrap_or_else(|| Step::of_new_chain(false));
        let before = earlier.iter().fold(Self::default(), |all, stamp| all.joined(stamp));
        (before.joined(&Self::of(step.clone())), step)
    }

    pub fn joined(&self, later: &Self) -> Self {
        let steps = match (&self.steps, &later.steps) {
            (Some(own), Some(other)) => Some(own.union(other)),
            (own, other) => own.as_ref().or(other.as_ref()).cloned(),
        };
        Self { steps, last: later.last.as_ref().or(self.last.as_ref()).cloned() }
    }

    /// The host knows that the command has finished.
    pub fn observe(&self) {
        self.steps.iter().for_each(Trie::observe);
        loans::settle();
    }

    pub(super) fn follows(&self, step: &Step) -> bool {
        step.is_past() || self.reaches(step.id())
    }

    pub(super) fn reaches(&self, id: LaunchId) -> bool {
        self.steps.as_ref().is_some_and(|steps| steps.reaches(id))
    }

    pub(super) fn awaited_user_event(&self) -> Option<Step> {
        self.steps.as_ref()?.awaited_user_event().cloned()
    }

    /// For a user event's own, when that is set. What it held back is checked, unless it will never run.
    pub fn open(&self, has_succeeded: bool) {
        self.observe();
        let mut held = self.last.as_ref().map_or_else(Vec::new, |own| std::mem::take(&mut *lock(&own.chain.held)));
        held.sort_by_key(|command| command.number);
        held.into_iter().filter(|_| has_succeeded).for_each(Arrival::check);
    }

    /// Drops what is past, and says how many steps are left.
    pub(super) fn prune(&mut self) -> usize {
        let mut count = 0;
        self.steps = self.steps.as_ref().and_then(|steps| steps.pruned(&mut count));
        count
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::QueueOrder;
    use std::collections::{BTreeSet, HashSet};

    #[test]
    fn a_stamp_follows_just_what_its_command_comes_after() {
        for seed in 0..50 {
            let mut random = fastrand::Rng::with_seed(seed);
            let (mut commands, mut past) = (Vec::<(Stamp, Step, BTreeSet<usize>)>::new(), BTreeSet::<usize>::new());
            for number in 0..80 {
                let chosen = Vec::from_iter((0..random.u8(..4)).filter_map(|_| random.choice(&commands)));
                let (mut stamp, step) = Stamp::after(&Vec::from_iter(chosen.iter().map(|(stamp, ..)| stamp)));
                let before =
                    BTreeSet::from_iter(chosen.iter().flat_map(|(.., before)| before).copied().chain([number]));
                if random.bool() {
                    stamp.prune();
                }
                for (index, (_, other, _)) in commands.iter().enumerate() {
                    assert_eq!(stamp.follows(other), before.contains(&index) || past.contains(&index), "seed {seed}");
                }
                if random.u8(..12) == 0 {
                    stamp.observe();
                    past.extend(&before);
                }
                commands.push((stamp, step, before));
            }
        }
    }

    fn count_forks(trie: &Trie, seen: &mut HashSet<*const Fork>) {
        if let Trie::Fork(fork) = trie
            && seen.insert(Arc::as_ptr(fork))
        {
            fork.halves.iter().for_each(|half| count_forks(half, seen));
        }
    }

    #[test]
    fn markers_on_an_out_of_order_queue_share_what_they_follow() {
        const ROUNDS: usize = 4000;
        let (mut queue, mut forks) = (QueueOrder::default(), HashSet::new());
        let markers = Vec::from_iter((0..ROUNDS).map(|_| {
            queue.admit(Vec::new(), [&Stamp::of_user_event()].into_iter(), crate::Ordering::default());
            queue.admit(Vec::new(), [].into_iter(), crate::Ordering { follows_all: true, precedes_all: false })
        }));
        markers.iter().flat_map(|marker| &marker.steps).for_each(|steps| count_forks(steps, &mut forks));
        assert!((ROUNDS..20 * ROUNDS).contains(&forks.len()), "{}", forks.len());
    }
}
