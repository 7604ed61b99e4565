//! Says which faults a kernel's planted accesses amount to, from a list of them that an unchecked run prints.
//!
//! It shares nothing with the checker. It keeps every access to every byte, and compares each pair.

use crate::case::Case;
use cranecl_compiler::check::{Finding, Kind};
use std::collections::{BTreeSet, HashMap, HashSet};

/// The oracle's lines start with this.
pub const MARK: &str = "! ";
/// The contents of this argument depend on who wins a race.
pub const BUFFER: &str = "trap_buffer";

const ORDERED_ATOMICS: [&str; 6] =
    ["atomic_fetch", "atomic_load", "atomic_store", "atomic_exchange", "atomic_compare", "atomic_flag"];

#[derive(Default)]
pub struct Verdict {
    /// These must be reported.
    pub faults: BTreeSet<Kind>,
    /// Races that the kernel's own atomics may have ordered.
    may_race: bool,
    may_be_unwritten: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Access<'a> {
    what: &'a str,
    group: i64,
    sub_group: i64,
    item: i64,
    /// The barriers of the group, and of the sub-group, that have fenced this memory so far.
    barriers: [u32; 2],
}

impl Access<'_> {
    fn races_with(&self, other: &Self) -> bool {
        let conflicts =
            self.what == "WRITE" || other.what == "WRITE" || (self.what == "COUNT") != (other.what == "COUNT");
        let is_parted = |level: usize| self.barriers[level] != other.barriers[level];
        let is_ordered =
            self.group == other.group && (is_parted(0) || (self.sub_group == other.sub_group && is_parted(1)));
        conflicts && self.item != other.item && !is_ordered
    }
}

impl Verdict {
    pub fn new(case: &Case, printed: &str) -> Self {
        let (mut verdict, mut races) = (Self::default(), false);
        let (mut barriers, mut accesses) = (HashMap::<_, [u32; 2]>::new(), HashMap::<_, HashSet<Access>>::new());
        for line in printed.lines().filter_map(|line| line.strip_prefix(MARK)) {
            let [what, memory, numbers @ ..] = &Vec::from_iter(line.split(' '))[..] else { panic!("{line}") };
            let numbers = Vec::from_iter(numbers.iter().map(|number| number.parse::<i64>().expect("it is a number")));
            let [group, sub_group, item, offset, bytes, room] = numbers[..] else { panic!("{line}") };
            if let Some(level) = ["barrier", "sub_group_barrier"].iter().position(|name| name == what) {
                [1, 2]
                    .into_iter()
                    .filter(|fence| offset & fence != 0)
                    .for_each(|fence| barriers.entry((item, fence)).or_default()[level] += 1);
                continue;
            } else if offset < 0 || offset + bytes > room {
                verdict.faults.insert(Kind::Memory);
                continue;
            }
            let (owner, fence) = match *memory {
                "trap_own" => (item, 0),
                "trap_tile" => (group, 1),
                _ => (0, 2),
            };
            let access = Access {
                what,
                group,
                sub_group,
                item,
                barriers: barriers.get(&(item, fence)).copied().unwrap_or_default(),
            };
            let (mut has_unwritten, mut is_all_unwritten) = (false, true);
            for byte in offset..offset + bytes {
                let earlier = accesses.entry((*memory, owner, byte)).or_default();
                races = races || earlier.iter().any(|other| access.races_with(other));
                let is_unwritten = *what == "USE" && earlier.iter().all(|other| other.what != "WRITE");
                (has_unwritten, is_all_unwritten) = (has_unwritten || is_unwritten, is_all_unwritten && is_unwritten);
                earlier.insert(access);
            }
            // One written bit may settle a test for zero, so a value that is partly written may or may not be a fault.
            verdict.faults.extend(is_all_unwritten.then_some(Kind::Uninit));
            verdict.may_be_unwritten |= has_unwritten;
        }
        verdict.may_race = races;
        verdict
            .faults
            .extend((races && !ORDERED_ATOMICS.iter().any(|name| case.source.contains(name))).then_some(Kind::Races));
        verdict
    }

    pub fn allows(&self, finding: &Finding) -> bool {
        self.faults.contains(&finding.kind)
            || (finding.kind == Kind::Races && self.may_race)
            || (finding.kind == Kind::Uninit && self.may_be_unwritten)
    }
}
