//! Finds races between the launches of a *family*: one of the host's, and all that descend from it by device-side enqueue.
//!
//! The runtime knows which launches come after which. What it can't know is how much of a parent comes before a child
//! that need not wait for its end, so the parent's clock gives that child a [`HeadStart`].

use super::clock::{Moment, Space};
use super::journal::each_bit;
use super::ledger::Pages;
use super::line::{Access, Contents};
use super::verdict::{Conflicts, Rival};
use crate::protocol::Hook;
use smallvec::SmallVec;

/// A line keeps this many accesses, which is one for each byte. Then the oldest read makes room, or else the oldest.
const MAX_TRACES: usize = 64;

/// A launch's place in the runtime's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LaunchId {
    pub chain: u64,
    pub step: u64,
}

/// What a child waits for, if not for its parent's end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Awaited {
    /// Only what comes before the call of `enqueue_kernel`.
    Call,
    Group,
}

/// The part of its parent that a child comes after.
#[derive(Clone, Copy)]
pub struct HeadStart {
    pub parent: LaunchId,
    pub(super) awaited: Awaited,
    pub(super) moment: Moment,
}

impl HeadStart {
    /// The bytes of one of the parent's accesses on which it may come later than the child.
    fn unordered_bytes(&self, access: &Access, space: Space) -> u64 {
        match self.awaited {
            _ if access.group != self.moment.group => access.bytes,
            Awaited::Group => 0,
            Awaited::Call => each_bit(access.bytes)
                .filter(|&byte| !self.moment.follows(access, byte, space))
                .fold(0, |bytes, byte| bytes | 1 << byte),
        }
    }
}

/// One launch of a family.
pub trait Member: Send + Sync {
    fn id(&self) -> LaunchId;
    /// Whether all of another launch comes before this one.
    fn follows(&self, other: LaunchId) -> bool;
    fn head_start(&self) -> Option<&HeadStart>;
    fn ledger(&self) -> &FamilyLedger;
}

struct FamilyLine {
    traces: SmallVec<[(LaunchId, Access); 1]>,
    contents: Contents,
}

/// What a family's launches have done to global memory, by the addresses of its lines.
#[derive(Default)]
pub struct FamilyLedger(Pages<Box<FamilyLine>>);

/// Compares an access with those of the family's other launches, and adds it.
pub(super) fn meet_family(
    member: &dyn Member,
    new: Access,
    (space, address): (Space, u64),
    contents: &Contents,
) -> Conflicts {
    let (own, mut conflicts, mut shard) = (member.id(), Conflicts::default(), member.ledger().0.lock(address));
    let line = shard
        .entry(address)
        .or_insert_with(|| Box::new(FamilyLine { traces: SmallVec::new(), contents: Contents::ZERO }));
    let is_write = new.code.hook() == Hook::Write;
    for (launch, old) in line.traces.iter_mut().filter(|(_, old)| old.bytes & new.bytes != 0) {
        let is_alike = old.code.is_like(new.code);
        let may_clash = *launch != own && (old.code.writes() || new.code.writes());
        if may_clash && !member.follows(*launch) {
            let (rival, bytes) = match member.head_start().filter(|start| start.parent == *launch) {
                Some(start) => (Rival::Parent, start.unordered_bytes(old, space) & new.bytes),
                None => (Rival::Child, old.bytes & new.bytes),
            };
            if bytes != 0 {
                conflicts.weigh([old.code, new.code], rival, bytes, |bytes| line.contents.agrees(contents, bytes));
            }
        } else if (*launch == own && is_alike) || (may_clash && (is_alike || is_write)) {
            // The new access stands for the old one.
            old.bytes &= !new.bytes;
        }
    }
    if is_write {
        line.contents.take(contents, new.bytes);
    }
    line.add(own, new);
    conflicts
}

impl FamilyLine {
    fn add(&mut self, own: LaunchId, new: Access) {
        self.traces.retain(|(_, old)| old.bytes != 0);
        if self.traces.iter_mut().rev().any(|(launch, old)| *launch == own && old.absorb(new)) {
            return;
        }
        if self.traces.len() == MAX_TRACES {
            self.traces.remove(self.traces.iter().position(|(_, old)| !old.code.writes()).unwrap_or(0));
        }
        self.traces.push((own, new));
    }
}
