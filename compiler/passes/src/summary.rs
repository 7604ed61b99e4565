//! What a function and its callees use, found when the program is built and before any code is made.

use crate::analysis::cost;
use cranecl_ir::*;
use std::collections::BTreeSet;

#[derive(Clone, Debug, Default)]
pub struct Summary {
    pub has_barrier: bool,
    pub has_cross_lane: bool,
    /// Whether it asks where in its group it is, or which group that is.
    pub knows_group: bool,
    /// Whether it asks for its group's own size, which may be less than the enqueued one.
    pub knows_group_size: bool,
    /// Whether it could wait for another work-item, through an atomic or volatile read.
    pub may_wait: bool,
    pub reads_images: bool,
    pub calls_host: bool,
    pub local_variables: BTreeSet<GlobalId>,
    /// Along the deepest chain of calls.
    pub private_bytes: u64,
    pub call_depth: u32,
    /// Its instructions once the functions that must be inlined are.
    pub least_size: u64,
}

/// A summary for each function that a kernel reaches.
pub fn summarise(module: &Module) -> SecondaryMap<FunctionId, Summary> {
    let body_of =
        |function: FunctionId| module.functions[function].body.as_ref().expect("kernels reach only definitions");
    let kernels = module.functions.iter().filter(|(_, function)| function.kernel.is_some() && function.body.is_some());
    let mut summaries: SecondaryMap<FunctionId, Summary> = SecondaryMap::new();
    for function in callees_first(module, kernels.map(|(id, _)| id)).expect("there is no recursion") {
        let body = body_of(function);
        let mut summary = Summary { least_size: cost::size(body) as u64, ..Summary::default() };
        for value in body.instructions() {
            match body[value].op {
                Op::Barrier(_) => summary.has_barrier = true,
                op if op.is_cross_lane() => summary.has_cross_lane = true,
                Op::Query(Query::LocalId | Query::GroupId, _) => summary.knows_group = true,
                Op::Query(Query::LocalSize, _) => summary.knows_group_size = true,
                Op::Atomic(..) => summary.may_wait = true,
                Op::Load(access) | Op::Copy(_, access) if access.volatile => summary.may_wait = true,
                Op::ImageFormat => summary.reads_images = true,
                Op::Host(_) => summary.calls_host = true,
                Op::GlobalAddress(global) if module.globals[global].space == AddressSpace::Local => {
                    summary.local_variables.insert(global);
                }
                Op::Call(callee) | Op::CallEachLane(callee) => summary.include(&summaries[callee]),
                _ => {}
            }
        }
        summary.private_bytes =
            body.slots.values().fold(summary.private_bytes, |sum, slot| sum.saturating_add(slot.bytes));
        summaries[function] = summary;
    }
    summaries
}

impl Summary {
    /// Only a kernel's own code is cut at barriers and vectorised.
    pub fn must_be_inlined(&self) -> bool {
        self.has_barrier || self.has_cross_lane
    }

    fn include(&mut self, callee: &Self) {
        self.has_barrier |= callee.has_barrier;
        self.has_cross_lane |= callee.has_cross_lane;
        self.knows_group |= callee.knows_group;
        self.knows_group_size |= callee.knows_group_size;
        self.may_wait |= callee.may_wait;
        self.reads_images |= callee.reads_images;
        self.calls_host |= callee.calls_host;
        self.local_variables.extend(&callee.local_variables);
        self.private_bytes = self.private_bytes.max(callee.private_bytes);
        self.call_depth = self.call_depth.max(callee.call_depth + 1);
        if callee.must_be_inlined() {
            self.least_size = self.least_size.saturating_add(callee.least_size);
        }
    }
}
