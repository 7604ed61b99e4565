//! Atomic operations whose results don't depend on the order in which work-items run.

use super::access::{IDS, Layout};
use super::{Feature, Generator, Spread};
use crate::memory::SUMS;
use crate::tree::Node;
use crate::types::{FLOAT, Type, UINT};

impl Generator {
    pub(super) fn atomic_pointer(&mut self, ty: Type, space: &str) -> String {
        if self.has(Feature::Generic) && self.chance(50) {
            format!("atomic_{ty} *")
        } else {
            format!("{space} atomic_{ty} *")
        }
    }

    /// A call of one of C11's functions that both read and write.
    fn atomic_call(&mut self, name: &str, operands: &str) -> String {
        let order = self.pick(&["relaxed", "relaxed", "acquire", "release", "acq_rel", "seq_cst"]);
        let scope = self.pick(&["", ", memory_scope_device", ", memory_scope_all_devices"]);
        let on_failure = if name.starts_with("compare") { ", memory_order_relaxed" } else { "" };
        match self.chance(20) {
            true => format!("atomic_{name}({operands})"),
            false => format!("atomic_{name}_explicit({operands}, memory_order_{order}{on_failure}{scope})"),
        }
    }

    pub(super) fn count(&mut self) -> Option<Node> {
        (self.has(Feature::Atomics) && self.scope.is_in_kernel).then_some(())?;
        let counter = self.random.usize(..4);
        let (operation, pointer) = (["add", "xor", "max", "min"][counter], self.atomic_pointer(UINT, "global"));
        let address = format!("&counters[($) * 4 + {counter}]");
        let text = match self.random.u8(..3) {
            0 => format!("atomic_{operation}({address}, $);"),
            1 if operation == "add" => {
                let swap = self.atomic_call("compare_exchange_weak", "counter, &seen, seen + step");
                format!("{{ {pointer}counter = ({pointer}){address}; uint seen = 0, step = $; while (!{swap}); }}")
            }
            _ => self.atomic_call(&format!("fetch_{operation}"), &format!("({pointer}){address}, $")) + ";",
        };
        Some(Node::line(text, [self.index("(uint)count", Spread::Varying), self.value(UINT, Spread::Varying)]))
    }

    /// Small whole numbers, which add up exactly.
    pub(super) fn sum(&mut self) -> Option<Node> {
        (self.has(Feature::Atomics) && self.scope.is_in_kernel).then_some(())?;
        let (slot, pointer) = (self.random.usize(..4), self.atomic_pointer(FLOAT, "global"));
        let operands = format!("({pointer})&{SUMS}[($) * 4 + {slot}], (float)($) - 2");
        let call = self.atomic_call(["fetch_add", "fetch_sub", "fetch_min", "fetch_max"][slot], &operands);
        Some(Node::line(call + ";", [self.index("(uint)count", Spread::Varying), self.index(5, Spread::Varying)]))
    }

    /// With no rival, any operation will do, and its result can be used.
    pub(super) fn atomic_on_own_element(&mut self) -> Option<Node> {
        const UPDATES: [&str; 8] =
            ["exchange", "fetch_add", "fetch_sub", "fetch_min", "fetch_max", "fetch_and", "fetch_or", "fetch_xor"];
        let (name, (ty, layout)) = self.has(Feature::Atomics).then(|| self.any_output())??;
        let has_atomics = !ty.is_vector() && (ty.lane_bytes >= 4 || ty.is_float());
        (has_atomics && !matches!(layout, Layout::Shifted)).then_some(())?;
        let (id, pointer) = (self.pick(&IDS), self.atomic_pointer(ty, "global"));
        let operands = [self.own_index(layout, id), self.value(ty, Spread::Varying)];
        let (object, fold) = (format!("({pointer})&{name}[at]"), format!("h = h * 31 + fold_{ty}"));
        let work = match self.random.u8(..6) {
            0 => {
                format!("{fold}(atomic_load({object})); atomic_store_explicit({object}, given, memory_order_release);")
            }
            1 if !ty.is_float() => {
                let swap = self.atomic_call("compare_exchange_strong", &format!("{object}, &seen, given"));
                format!("{ty} seen = {name}[at] + (given & 1); h += {swap}; {fold}(seen);")
            }
            _ => {
                let update = self.pick(if ty.is_float() { &UPDATES[..5] } else { &UPDATES });
                format!("{fold}({});", self.atomic_call(update, &format!("{object}, given")))
            }
        };
        Some(Node::line(format!("{{ size_t at = $; {ty} given = $; {work} }}"), operands))
    }
}
