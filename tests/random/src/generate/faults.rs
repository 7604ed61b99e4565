//! Planted accesses, which may be at fault. They change no result, and [`crate::oracle`] says what they amount to.

use super::Generator;
use crate::tree::Node;

const OWN_BYTES: u64 = 64;
const ALIGNED: &str = "__attribute__((aligned(16)))";

/// Each gives a work-item an element of its own. `$` is its id, and `#` their count.
const APART: [&str; 5] = ["$", "$ + 1", "2 * $", "# - 1 - $", "$ ^ 1"];
const SHARED: [&str; 4] = ["$ / 2", "1", "h % #", "$ % 16"];
const TYPES: [(&str, u64); 7] =
    [("uchar", 1), ("ushort", 2), ("uint", 4), ("uint", 4), ("ulong", 8), ("uchar4", 4), ("uint4", 16)];

/// What most of a kernel's planted accesses have in common, so that many kernels have no fault, or just one.
#[derive(Clone, Copy)]
pub(super) struct Habit {
    ty: (&'static str, u64),
    index: &'static str,
    strays: bool,
    uses_unwritten: bool,
}

/// It has room for two of the largest elements for each work-item, and a few more.
fn shared_trap(name: &str, sizes: [u64; 3]) -> String {
    format!("uchar {name}[{}] {ALIGNED}", sizes.iter().product::<u64>() * 32 + 64)
}

impl Generator {
    pub(super) fn choose_habit(&mut self) -> Habit {
        Habit {
            ty: self.pick(&TYPES),
            index: self.pick(&APART),
            strays: self.chance(30),
            uses_unwritten: self.chance(30),
        }
    }

    pub(super) fn program_traps(&self) -> Node {
        Node::fixed(
            format!("{}global {};\n", include_str!("faults.h"), shared_trap("trap_variable", self.range.global)),
            [],
        )
    }

    pub(super) fn kernel_traps(&self) -> Node {
        Node::fixed(
            format!("local {}; uchar trap_own[{OWN_BYTES}] {ALIGNED};\n", shared_trap("trap_tile", self.range.local)),
            [],
        )
    }

    pub(super) fn planted_access(&mut self) -> Option<Node> {
        let habit = self.habit?;
        let memories: &[_] = if self.scope.is_in_kernel {
            &["trap_buffer", "trap_tile", "trap_tile", "trap_variable", "trap_own"]
        } else {
            &["trap_variable"]
        };
        let memory = self.pick(memories);
        let (ty, bytes) = if self.chance(88) { habit.ty } else { self.pick(&TYPES) };
        let (space, id, count) = match memory {
            "trap_tile" => ("local", "(int)lid", "(int)size"),
            "trap_own" => ("private", "(int)(h % 2)", "2"),
            _ => ("global", "gi", "count"),
        };
        let mut index = match self.random.u8(..16) {
            0 | 1 => self.pick(&APART),
            2 => self.pick(&SHARED),
            _ => habit.index,
        }
        .replace('$', id)
        .replace('#', count);
        if habit.strays && self.chance(25) {
            let last =
                if memory == "trap_buffer" { "TRAP_BUFFER_BYTES".into() } else { format!("(int)sizeof({memory})") };
            index = if self.chance(50) { format!("({index}) - 1") } else { format!("{last} / {bytes} - ({index})") };
        }
        let access = match self.random.u8(..10) {
            0..4 if memory == "trap_own" && habit.uses_unwritten && !ty.ends_with('4') => "USE",
            0 if bytes == 4 && ty == "uint" && memory != "trap_own" => "COUNT",
            0..5 => "READ",
            _ => "WRITE",
        };
        Some(Node::line(format!("PLANT({access}, {space}, {ty}, {memory}, {index});"), []))
    }
}
