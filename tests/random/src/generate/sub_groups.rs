//! Sub-group functions, in uniform and in divergent flow.

use super::expression::Want;
use super::{Feature, Generator, Spread};
use crate::tree::Node;
use crate::types::{FLOAT, INT, UINT};

const LANE: &str = "get_sub_group_local_id()";
const LANES: &str = "get_max_sub_group_size()";

impl Generator {
    /// One that any of the lanes may call.
    pub(super) fn active_lanes_function(&mut self, want: Want) -> Option<Node> {
        const QUERIES: [&str; 9] = [
            LANE,
            LANES,
            "get_sub_group_size()",
            "get_sub_group_id()",
            "get_num_sub_groups()",
            "get_enqueued_num_sub_groups()",
            "(uint)sub_group_elect()",
            "fold_uint4(get_sub_group_lt_mask())",
            "sub_group_ballot_find_msb(sub_group_ballot(1))",
        ];
        const VOTES: [&str; 6] = [
            "(uint)sub_group_non_uniform_all($)",
            "(uint)sub_group_non_uniform_any($)",
            "(uint)sub_group_non_uniform_scan_inclusive_logical_xor($)",
            "fold_uint4(sub_group_ballot($))",
            "sub_group_ballot_bit_count(sub_group_ballot($))",
            "sub_group_ballot_exclusive_scan(sub_group_ballot($))",
        ];
        (self.has(Feature::SubGroups) && want.spread == Spread::Varying).then_some(())?;
        let (ty, combinations) = (want.ty.lane(), ["add", "add", "min", "max", "mul", "and", "or", "xor"]);
        let combination = self.pick(if ty.is_float() { &combinations[..5] } else { &combinations });
        let (ty, text, operand) = match self.random.u8(..10) {
            0 | 1 => (UINT, self.pick(&QUERIES).into(), None),
            2 | 3 => (UINT, self.pick(&VOTES).into(), Some(self.condition(Spread::Varying))),
            choice => {
                let (result, text) = match choice {
                    4 => (ty, "sub_group_broadcast_first($)".into()),
                    5 => (INT, "sub_group_non_uniform_all_equal($)".into()),
                    6 => (ty, format!("sub_group_clustered_reduce_{combination}($, {})", self.pick(&[1, 2, 4, 4]))),
                    _ => {
                        let kind = self.pick(&["reduce", "scan_inclusive", "scan_exclusive"]);
                        (ty, format!("sub_group_non_uniform_{kind}_{combination}($)"))
                    }
                };
                (result, text, Some(self.operand(want.of(ty))))
            }
        };
        Some(self.convert(Node::expression(ty, text, operand), ty, want.ty))
    }

    /// The result counts only if its lane is active.
    pub(super) fn shuffle(&mut self) -> Option<Node> {
        self.has(Feature::SubGroups).then_some(())?;
        let (call, source) = self.pick(&[
            ("sub_group_shuffle(sent, by)", "by"),
            ("sub_group_shuffle_xor(sent, by)", "lane ^ by"),
            ("sub_group_shuffle_up(sent, by)", "lane - by"),
            ("sub_group_shuffle_down(sent, by)", "lane + by"),
            ("sub_group_rotate(sent, by)", "(lane + by) % lanes"),
            ("sub_group_clustered_rotate(sent, by, 4)", "lane / 4 * 4 + (lane + by) % 4"),
            ("intel_sub_group_shuffle(sent, by)", "by"),
            ("intel_sub_group_shuffle_up(-sent, sent, by)", "(lane - by) % lanes"),
            ("intel_sub_group_shuffle_down(sent, -sent, by)", "(lane + by) % lanes"),
        ]);
        let ty = match call.starts_with("intel") {
            true => self.pick(&[INT, UINT, FLOAT]).with_lanes(self.pick(&[1, 1, 2, 4])),
            false => self.any_type().lane(),
        };
        let distance = match self.random.u8(..3) {
            0 => Node::fixed(self.random.u8(..4).to_string(), []),
            1 if !call.contains("rotate") => self.index("lanes", Spread::Varying),
            _ => self.index("lanes", Spread::Uniform),
        };
        let text = format!(
            "{{ uint lane = {LANE}, lanes = {LANES}, by = $, from = {source}; {ty} sent = $, got = {call}; \
             uint4 active = sub_group_ballot(1); \
             if (from < lanes && sub_group_ballot_bit_extract(active, from)) h = h * 31 + fold_{ty}(got); }}"
        );
        Some(Node::line(text, [distance, self.value(ty, Spread::Varying)]))
    }

    /// One that all lanes call, in all sub-groups or in some.
    pub(super) fn whole_sub_group_function(&mut self) -> Option<Node> {
        (self.has(Feature::SubGroups) && self.is_whole_group()).then_some(())?;
        let ty = self.any_type();
        let (ty, call) = match self.random.u8(..8) {
            0 => (
                INT,
                Node::fixed(self.pick(&["sub_group_all($)", "sub_group_any($)"]), [self.condition(Spread::Varying)]),
            ),
            1 | 2 => {
                let operands = [self.value(ty, Spread::Varying), self.index("get_sub_group_size()", Spread::Uniform)];
                (ty, Node::fixed("sub_group_broadcast($, $)", operands))
            }
            3 if self.scope.is_in_kernel => {
                let read = format!("size % {LANES} ? (uint2)0 : intel_sub_group_block_read2(blocks + $)");
                (UINT.with_lanes(2), Node::fixed(read, [self.index("(uint)count", Spread::Uniform)]))
            }
            _ => {
                let kind = self.pick(&["reduce", "scan_inclusive", "scan_exclusive"]);
                let text = format!("sub_group_{kind}_{}($)", self.pick(&["add", "add", "min", "max"]));
                (ty.lane(), Node::fixed(text, [self.value(ty.lane(), Spread::Varying)]))
            }
        };
        let call =
            if self.chance(25) { Node::fixed(format!("get_sub_group_id() & 1 ? ({ty})1 : $"), [call]) } else { call };
        self.keep(ty, Spread::Varying, call)
    }

    /// Through `mail`, which has an element for each work-item and no other use.
    pub(super) fn sub_group_exchange(&mut self) -> Option<Node> {
        (self.has(Feature::SubGroups) && self.is_whole_group() && self.scope.is_in_kernel).then_some(())?;
        let barrier = "sub_group_barrier(CLK_LOCAL_MEM_FENCE);";
        let text = format!("{{ mail[lid] = $; {barrier} h = h * 31 + mail[lid - {LANE} + $]; {barrier} }}");
        Some(Node::line(text, [self.value(UINT, Spread::Varying), self.index("get_sub_group_size()", Spread::Varying)]))
    }
}
