//! Whether two accesses to the same bytes conflict, and how a report says so.

use super::clock::{Clock, Space};
use super::faults::bytes;
use super::line::Access;
use super::releases::Channels;
use super::worker::{Culprit, Worker};
use crate::Kind;
use crate::protocol::{Code, Context, Hook};

/// Who made an earlier access that nothing puts before this one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rival {
    /// Of the same sub-group.
    Lane,
    Item,
    Copy,
    Group,
    /// Of a child that need not wait for it.
    Parent,
    /// Any other launch of the family.
    Child,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    /// These two are no races, but not portable.
    Peeks,
    Waits,
    SameValue,
    FirstGuess,
    NarrowScope,
    Race,
}

#[derive(Clone, Copy)]
struct Conflict {
    verdict: Verdict,
    rival: Rival,
    other: Code,
    bytes: u64,
}

/// The worst that one access has met: of what is not portable, and of races.
#[derive(Clone, Copy, Default)]
pub struct Conflicts([Option<Conflict>; 2]);

impl Conflicts {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.iter().all(Option::is_none)
    }

    fn add(&mut self, conflict: Conflict) {
        let worst = &mut self.0[usize::from(conflict.verdict > Verdict::Waits)];
        match worst {
            Some(worst) if worst.verdict == conflict.verdict => worst.bytes |= conflict.bytes,
            Some(worst) if worst.verdict > conflict.verdict => {}
            _ => *worst = Some(conflict),
        }
    }

    /// For accesses of two groups, ordered or not.
    #[inline(always)]
    pub fn note_waiting(&mut self, other: Code, new: Code, bytes: u64) {
        if (other.has(Context::WAITS) && new.writes()) || (new.has(Context::WAITS) && other.writes()) {
            self.add(Conflict { verdict: Verdict::Waits, rival: Rival::Group, other, bytes });
        }
    }

    /// For accesses that nothing orders. `agrees` tells whether two writes left the same in these bytes.
    #[inline(always)]
    pub fn weigh(&mut self, [other, new]: [Code; 2], rival: Rival, bytes: u64, agrees: impl FnOnce(u64) -> bool) {
        let either = |test: &dyn Fn(Code, Code) -> bool| test(other, new) || test(new, other);
        let verdict = if !other.writes() && !new.writes() {
            return;
        } else if other.is_atomic() && new.is_atomic() {
            let too_narrow = match rival {
                Rival::Group | Rival::Parent | Rival::Child => Context::NARROW,
                Rival::Item | Rival::Copy => Context::SUB_GROUP,
                Rival::Lane => return,
            };
            if other.has(too_narrow) || new.has(too_narrow) {
                Verdict::NarrowScope
            } else if rival == Rival::Group && either(&|a, b| a.has(Context::PEEKS) && b.hook() == Hook::AtomicWrite) {
                Verdict::Peeks
            } else {
                return;
            }
        } else if either(&|a, b| a.hook() == Hook::FirstGuess && b.is_atomic()) {
            Verdict::FirstGuess
        } else if !either(&|a, _| a.hook() != Hook::Write || a.has(Context::ALSO_READ)) && agrees(bytes) {
            Verdict::SameValue
        } else {
            Verdict::Race
        };
        self.add(Conflict { verdict, rival, other, bytes });
    }
}

/// Compares an access that the running group makes now with earlier ones.
pub struct Judge<'a> {
    pub clock: &'a mut Clock,
    pub channels: &'a Channels,
    pub space: Space,
    /// Whether the kernel can release.
    pub synchronises: bool,
    pub conflicts: &'a mut Conflicts,
}

impl Judge<'_> {
    /// Also visits the bytes on which nothing orders the two.
    #[inline(always)]
    pub fn compare(
        &mut self,
        old: &Access,
        new: &Access,
        agrees: impl Fn(u64) -> bool,
        mut visit: impl FnMut(u64, Rival),
    ) {
        let conflicts = &mut *self.conflicts;
        if old.group != new.group {
            conflicts.note_waiting(old.code, new.code, old.bytes & new.bytes);
        }
        self.clock.each_rival(self.channels, self.space, [old, new], |bytes, rival| {
            conflicts.weigh([old.code, new.code], rival, bytes, &agrees);
            visit(bytes, rival);
        });
    }
}

fn noun(code: Code) -> &'static str {
    match code.hook() {
        Hook::Read | Hook::FirstGuess => "read",
        Hook::Write => "write",
        _ => "atomic access",
    }
}

impl Worker<'_> {
    /// `line` is the address of the line, and `weight` how many work-items each element stands for.
    #[cold]
    pub(super) fn report(&mut self, conflicts: Conflicts, new: &Access, (space, line): (Space, u64), weight: u64) {
        let finds_races = self.checker.catalogue.kinds.contains(Kind::Races);
        for conflict @ Conflict { verdict, other, .. } in conflicts.0.into_iter().flatten() {
            let (byte, size) = (conflict.bytes.trailing_zeros(), new.code.bytes());
            let (code, other, culprit) = match verdict {
                Verdict::Peeks | Verdict::Waits if !new.code.has(Context::PEEKS | Context::WAITS) => {
                    (other, new.code, Culprit::Group)
                }
                _ if new.code.has(Context::ASYNCHRONOUS) => (new.code, other, Culprit::Group),
                _ => (new.code, other, self.culprit(new.owners.at(byte, 1).0)),
            };
            let key = match verdict {
                Verdict::Peeks | Verdict::Waits => (code.place(), Kind::Portable, true),
                _ if finds_races => (code.place(), Kind::Races, verdict < Verdict::NarrowScope),
                Verdict::Race => (code.place(), Kind::Portable, true),
                _ => continue,
            };
            let count = weight * u64::from(conflict.bytes.count_ones()).div_ceil(size.max(1));
            self.note_many(key, culprit, count, |worker| {
                let before = u64::from((new.bytes << (63 - byte)).leading_ones() - 1);
                let at = worker.position(space, line + u64::from(byte) - before % size.max(1));
                let message = describe(Conflict { other, ..conflict }, code, &at, key.1, worker.is_independent);
                (message, Some((other.place(), format!("the other {} is here", noun(other)))))
            });
        }
    }
}

fn describe(
    Conflict { verdict, rival, other, .. }: Conflict,
    code: Code,
    at: &str,
    kind: Kind,
    is_independent: bool,
) -> String {
    let is_copy = code.has(Context::ASYNCHRONOUS);
    let access =
        format!("{}{} of {} {at}", if is_copy { "asynchronous " } else { "" }, noun(code), bytes(code.bytes()));
    let by = match rival {
        Rival::Parent => "the parent kernel, whose end this child need not wait for",
        Rival::Child => "another child kernel, with no event between them",
        _ if is_independent => "another work-item",
        Rival::Lane | Rival::Item if is_copy => "a work-item of the group, with no barrier between them",
        Rival::Lane | Rival::Item => {
            "another work-item of the group, with no barrier between them that fences this memory"
        }
        Rival::Copy => "an asynchronous copy that has not been waited for",
        Rival::Group => "another work-group",
    };
    let more = match (verdict, rival) {
        (Verdict::Peeks, _) => {
            return format!("{access}, gives what another work-group writes, so it relies on the order of work-groups");
        }
        (Verdict::Waits, _) => {
            return format!("{access}, waits for another work-group, which a GPU need not be running");
        }
        (Verdict::SameValue, _) => "; both write the same value",
        (Verdict::FirstGuess, _) => "; the read only starts a compare-and-swap loop",
        (Verdict::NarrowScope, Rival::Group | Rival::Parent | Rival::Child) => "; its scope ends at the work-group",
        (Verdict::NarrowScope, _) => "; its scope ends at the sub-group",
        (Verdict::Race, _) if kind == Kind::Races => "",
        (Verdict::Race, Rival::Lane) if !is_independent => "; it relies on lock-step, and needs a sub-group barrier",
        (Verdict::Race, Rival::Group) => "; it relies on the order of work-groups",
        (Verdict::Race, Rival::Parent | Rival::Child) => "; it relies on the order of kernels",
        (Verdict::Race, _) => "; it relies on the order of work-items",
    };
    let article = if other.is_atomic() { "an" } else { "a" };
    format!("{access}, races with {article} {} by {by}{more}", noun(other))
}
