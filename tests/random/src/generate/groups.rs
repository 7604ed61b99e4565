//! What a whole work-group does together: collective functions and asynchronous copies.

use super::{Feature, Generator, Spread};
use crate::case::ELEMENTS_PER_ITEM;
use crate::tree::Node;
use crate::types::INT;

impl Generator {
    pub(super) fn collective(&mut self) -> Option<Node> {
        (self.has(Feature::Collectives) && self.is_whole_group()).then_some(())?;
        let ty = Some(self.any_type().lane()).filter(|ty| ty.lane_bytes >= 4 || ty.is_float()).unwrap_or(INT);
        let (value, combination) = (self.value(ty, Spread::Varying), self.pick(&["add", "add", "min", "max"]));
        let (ty, spread, call) = match self.random.u8(..6) {
            0 => {
                let name = self.pick(&["all", "any"]);
                (INT, Spread::Uniform, Node::fixed(format!("work_group_{name}($)"), [self.condition(Spread::Varying)]))
            }
            1 => {
                let dimensions = 0..self.range.dimensions;
                let id = |dimension| self.index(format!("get_local_size({dimension})"), Spread::Uniform);
                let ids = Node::joined(", ", dimensions.map(id).collect());
                (ty, Spread::Uniform, Node::fixed("work_group_broadcast($, $)", [value, ids]))
            }
            2 | 3 => (ty, Spread::Uniform, Node::fixed(format!("work_group_reduce_{combination}($)"), [value])),
            _ => {
                let scan = self.pick(&["inclusive", "exclusive"]);
                (ty, Spread::Varying, Node::fixed(format!("work_group_scan_{scan}_{combination}($)"), [value]))
            }
        };
        self.keep(ty, spread, call)
    }

    /// Into `tile1` from `in1`, or from it into the group's share of `copies`. All three have one type.
    pub(super) fn async_copy(&mut self) -> Option<Node> {
        (self.has(Feature::AsyncCopies) && self.is_whole_group() && self.scope.is_in_kernel).then_some(())?;
        let groups = "(get_num_groups(0) * get_num_groups(1) * get_num_groups(2))";
        let group = "((get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0))";
        let share = format!("({ELEMENTS_PER_ITEM} * count / {groups})");
        let copy = match self.random.u8(..6) {
            0 => "async_work_group_copy(tile1, in1 + at, size, 0)".into(),
            1 => format!("async_work_group_strided_copy(tile1, in1 + at, size, {}, 0)", self.random.u8(1..4)),
            2 => "async_work_group_copy(tile1, in1, size / 2, async_work_group_copy(tile1 + size / 2, in1 + at, size / 2, 0))".into(),
            3 => "async_work_group_copy_2D2D(tile1, 0, in1, at, sizeof(*in1), 2, size / 2, 3, 2, 0)".into(),
            4 => format!("async_work_group_copy(copies + {group} * {share}, tile1, min((size_t)size, {share}), 0)"),
            _ => format!("async_work_group_strided_copy(copies + {group} * {share}, tile1, min((size_t)size, {share} / 2), 2, 0)"),
        };
        let barrier = "barrier(CLK_LOCAL_MEM_FENCE);";
        let text =
            format!("{{ uint at = $; {barrier} event_t event = {copy}; wait_group_events(1, &event); {barrier} }}");
        Some(Node::line(text, [self.index("(uint)count", Spread::Uniform)]))
    }
}
