//! What each work-item has come to know of the others' accesses, by acquiring what they released.
//!
//! Knowledge is a node in a graph that only grows: a [`Deed`] on top of what its work-item knew, or the union of two
//! nodes. Each atomic location has the union of all that was released through it. So an atomic costs the same however
//! much is known, and the graph is searched only when two accesses conflict.
//!
//! Atomics are themselves no deeds, or every counter would fill the graph. A work-item that has acquired anything is
//! taken to come after all earlier atomics.

use super::clock::Epoch;
use super::line::Access;
use super::{grown, lock};
use crate::protocol::Context;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::Mutex;

/// From here on, a release publishes everything.
pub const MAX_NODES: usize = 1 << 22;

/// One more than the index of a node, whose parents are lower.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Knowledge(u32);

const NOTHING: Knowledge = Knowledge(0);
const EVERYTHING: Knowledge = Knowledge(u32::MAX);

/// All that was done before these epochs: by a work-item, by its sub-group, and by its group.
#[derive(Clone, Copy)]
pub struct Deed {
    pub group: u32,
    pub item: u32,
    pub before: [Epoch; 3],
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Location {
    pub address: u64,
    pub is_local: bool,
}

#[derive(Default)]
struct Graph {
    nodes: Vec<(Option<Deed>, [Knowledge; 2])>,
    /// By group. No search need go below that.
    first_deeds: FxHashMap<u32, Knowledge>,
    /// By address, what was released to the whole launch.
    released: FxHashMap<u64, Knowledge>,
}

impl Graph {
    fn node(&self, Knowledge(number): Knowledge) -> (Option<Deed>, [Knowledge; 2]) {
        self.nodes[number as usize - 1]
    }

    fn add(&mut self, deed: Option<Deed>, parents: [Knowledge; 2]) -> Knowledge {
        if self.nodes.len() == MAX_NODES || parents.contains(&EVERYTHING) {
            return EVERYTHING;
        }
        self.nodes.push((deed, parents));
        let added = Knowledge(self.nodes.len() as u32);
        deed.into_iter().for_each(|deed| _ = self.first_deeds.entry(deed.group).or_insert(added));
        added
    }

    fn union(&mut self, a: Knowledge, b: Knowledge) -> Knowledge {
        let (low, high) = (a.min(b), a.max(b));
        let is_within = low == NOTHING || low == high || high == EVERYTHING || self.node(high).1.contains(&low);
        if is_within { high } else { self.add(None, [a, b]) }
    }

    fn leads_to(&self, roots: [Knowledge; 4], target: Knowledge) -> bool {
        if target == NOTHING || roots.contains(&target) {
            return true;
        }
        let (mut wanted, mut last) = (BinaryHeap::from(roots), NOTHING);
        while let Some(next) = wanted.pop().filter(|&next| next >= target) {
            if next == target {
                return true;
            } else if std::mem::replace(&mut last, next) != next {
                wanted.extend(self.node(next).1);
            }
        }
        false
    }
}

/// The launch's part.
#[derive(Default)]
pub struct Channels(Mutex<Graph>);

impl Channels {
    pub fn is_full(&self) -> bool {
        lock(&self.0).nodes.len() == MAX_NODES
    }

    fn add_to(&self, own: &mut Knowledge, more: Knowledge) {
        if more != NOTHING && more != *own {
            *own = if *own == NOTHING { more } else { lock(&self.0).union(*own, more) };
        }
    }
}

/// What is meant for the whole launch, and what only for the group.
#[derive(Clone, Copy, Default)]
struct Scoped {
    wide: Knowledge,
    narrow: Knowledge,
}

impl Scoped {
    fn absorb(&mut self, other: Self, channels: &Channels) {
        channels.add_to(&mut self.wide, other.wide);
        channels.add_to(&mut self.narrow, other.narrow);
    }
}

/// A work-item since the last barrier, or the whole group before it.
#[derive(Clone, Copy, Default)]
struct Agent {
    /// The narrow part counts only against the group's own accesses.
    known: Scoped,
    /// What its last fences released, which any atomic write then publishes.
    fenced: Scoped,
    /// What its atomic reads found, which a fence then acquires.
    found: Scoped,
    has_read: bool,
    has_acquired: bool,
    /// Its last deed covers the epochs before this.
    covered: Epoch,
}

impl Agent {
    fn absorb(&mut self, other: Self, channels: &Channels) {
        self.known.absorb(other.known, channels);
        self.fenced.absorb(other.fenced, channels);
        self.found.absorb(other.found, channels);
        self.has_read |= other.has_read;
        self.has_acquired |= other.has_acquired;
    }
}

/// A search of the graph, latest nodes first, that goes on for as long as knowledge only grows.
#[derive(Default)]
struct Search {
    roots: [Knowledge; 4],
    wanted: BinaryHeap<Knowledge>,
    seen: FxHashSet<Knowledge>,
    /// By [`subjects`].
    before: FxHashMap<(u32, u8, u32), Epoch>,
}

/// Those of whom [`Deed::before`] speaks.
fn subjects(group: u32, item: u32, sub_group_size: u32) -> [(u32, u8, u32); 3] {
    [(group, 0, item), (group, 1, item / sub_group_size), (group, 2, 0)]
}

impl Search {
    fn finds(&mut self, graph: &Graph, roots: [Knowledge; 4], old: &Access, item: u32, sub_group_size: u32) -> bool {
        let Some(&floor) = graph.first_deeds.get(&old.group) else { return false };
        if self.roots != roots {
            if !self.roots.iter().all(|&root| graph.leads_to(roots, root)) {
                *self = Self::default();
            }
            self.roots = roots;
            self.wanted.extend(roots);
        }
        let asked = subjects(old.group, item, sub_group_size);
        while !asked.iter().any(|subject| self.before.get(subject).is_some_and(|&before| old.epoch < before)) {
            let Some(&next) = self.wanted.peek().filter(|&&next| next >= floor) else { return false };
            self.wanted.pop();
            if self.seen.insert(next) {
                let (deed, parents) = graph.node(next);
                self.wanted.extend(parents.into_iter().filter(|&parent| parent != NOTHING));
                let Some(Deed { group, item, before }) = deed else { continue };
                for (subject, before) in subjects(group, item, sub_group_size).into_iter().zip(before) {
                    self.before.entry(subject).and_modify(|known| *known = before.max(*known)).or_insert(before);
                }
            }
        }
        true
    }
}

/// The running group's part.
#[derive(Default)]
pub struct Releases {
    items: Vec<Agent>,
    group: Agent,
    has_acquired: bool,
    /// What was released only to the group.
    released: FxHashMap<Location, Knowledge>,
    search: Search,
}

impl Releases {
    pub fn start_group(&mut self) {
        self.items.clear();
        self.released.clear();
        (self.group, self.has_acquired) = Default::default();
    }

    pub fn has_acquired(&self) -> bool {
        self.has_acquired
    }

    pub fn has_item_acquired(&self, item: u32) -> bool {
        self.group.has_acquired || self.items.get(item as usize).is_some_and(|agent| agent.has_acquired)
    }

    pub fn covered(&self, item: u32) -> Epoch {
        self.items.get(item as usize).map_or_else(Epoch::default, |agent| agent.covered)
    }

    /// Whatever it fences: programs pass on a ticket through local memory, and GPUs let them.
    pub fn pass_barrier(&mut self, channels: &Channels) {
        self.items.drain(..).for_each(|agent| self.group.absorb(agent, channels));
    }

    pub fn pass_sub_group_barrier(&mut self, items: Range<usize>, channels: &Channels) {
        if items.start < self.items.len() {
            let (lanes, mut all) = (&mut grown(&mut self.items, items.end)[items], Agent::default());
            lanes.iter().for_each(|&lane| all.absorb(lane, channels));
            lanes.fill(all);
        }
    }

    pub fn release(
        &mut self,
        item: u32,
        deed: Option<Deed>,
        location: Option<Location>,
        context: Context,
        channels: &Channels,
    ) {
        let (agent, group) = (&mut grown(&mut self.items, item as usize + 1)[item as usize], self.group);
        let (is_narrow, mut given) = (context.contains(Context::NARROW), Scoped::default());
        if context.contains(Context::RELEASES) {
            agent.known.absorb(group.known, channels);
            if let Some(deed) = deed {
                (agent.known.wide, agent.covered) =
                    (lock(&channels.0).add(Some(deed), [agent.known.wide, NOTHING]), deed.before[0]);
            }
            let own = if is_narrow { &mut given.narrow } else { &mut given.wide };
            [agent.known.wide, agent.known.narrow].into_iter().for_each(|known| channels.add_to(own, known));
        }
        let Some(location) = location else { return agent.fenced.absorb(given, channels) };
        agent.fenced.absorb(group.fenced, channels);
        given.absorb(agent.fenced, channels);
        if is_narrow || location.is_local {
            channels.add_to(&mut given.narrow, given.wide);
        } else if given.wide != NOTHING {
            let graph = &mut *lock(&channels.0);
            let all = graph.union(graph.released.get(&location.address).copied().unwrap_or_default(), given.wide);
            graph.released.insert(location.address, all);
        }
        if given.narrow != NOTHING {
            channels.add_to(self.released.entry(location).or_default(), given.narrow);
        }
    }

    /// The atomics of OpenCL C 1.x have no order, and count as acquiring.
    pub fn acquire(&mut self, item: u32, location: Option<Location>, context: Context, channels: &Channels) {
        let (agent, mut found) = (&mut grown(&mut self.items, item as usize + 1)[item as usize], self.group.found);
        if let Some(location) = location {
            let wide = (!location.is_local).then(|| lock(&channels.0).released.get(&location.address).copied());
            let narrow = self.released.get(&location).copied();
            found = Scoped { wide: wide.flatten().unwrap_or_default(), narrow: narrow.unwrap_or_default() };
            agent.has_read = true;
        } else {
            found.absorb(agent.found, channels);
        }
        if context.contains(Context::ORDERED) && !context.contains(Context::ACQUIRES) {
            return agent.found.absorb(found, channels);
        }
        channels.add_to(&mut agent.known.wide, found.narrow);
        let known = if context.contains(Context::NARROW) { &mut agent.known.narrow } else { &mut agent.known.wide };
        channels.add_to(known, found.wide);
        agent.has_acquired |= agent.has_read || self.group.has_read;
        self.has_acquired |= agent.has_acquired;
    }

    /// Whether `item` comes after an access, given whether that was its own group's, and by which work-item.
    pub fn knows(
        &mut self,
        item: u32,
        old: &Access,
        (is_own_group, other, sub_group_size): (bool, u32, u32),
        channels: &Channels,
    ) -> bool {
        let agents = [self.items.get(item as usize).copied().unwrap_or_default(), self.group];
        let [own, group] = agents
            .map(|agent| Scoped { narrow: if is_own_group { agent.known.narrow } else { NOTHING }, ..agent.known });
        let roots = [own.wide, group.wide, own.narrow, group.narrow];
        roots != [NOTHING; 4]
            && (roots.contains(&EVERYTHING) || self.search.finds(&lock(&channels.0), roots, old, other, sub_group_size))
    }
}
