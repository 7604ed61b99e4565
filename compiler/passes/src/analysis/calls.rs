//! Walks of the call graph, which has no cycles.

use cranecl_ir::{Body, FunctionId, Op};
use rustc_hash::FxHashSet;

/// One for each call.
pub fn callees(body: &Body) -> impl Iterator<Item = FunctionId> + '_ {
    body.instructions().filter_map(|value| match body[value].op {
        Op::Call(callee) | Op::CallEachLane(callee) => Some(callee),
        _ => None,
    })
}

/// The roots and all that they reach, each after its callees.
pub fn callees_first(
    roots: impl IntoIterator<Item = FunctionId>,
    mut callees_of: impl FnMut(FunctionId) -> Vec<FunctionId>,
) -> Vec<FunctionId> {
    let mut order = Vec::new();
    let mut seen = FxHashSet::default();
    let mut stack: Vec<_> = roots.into_iter().map(|root| (root, false)).collect();
    while let Some((function, callees_done)) = stack.pop() {
        if callees_done {
            order.push(function);
        } else if seen.insert(function) {
            stack.push((function, true));
            stack.extend(callees_of(function).into_iter().map(|callee| (callee, false)));
        }
    }
    order
}
