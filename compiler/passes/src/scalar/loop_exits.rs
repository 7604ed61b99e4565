//! Keeps the code before a `break` or `return` inside its loop, where cross-lane operations can tell.
//!
//! In `while (more) { if (done) { vote(); break; } }` the vote is on no cycle of the flow, so all lanes would meet there
//! after the loop. The source has it in the loop, among the lanes of one iteration. A branch back into the loop, which
//! is never taken, makes the flow say the same. Only the vectoriser sees through its condition.

use cranecl_ir::*;

/// For a module as its front end wrote it, with no recursion, before it is interpreted or lowered.
pub fn anchor_loop_exits(module: &mut Module) {
    let bodies = || module.functions.iter().filter_map(|(id, function)| Some((id, function.body.as_ref()?)));
    let has_own = |body: &Body| body.values.values().any(|instruction| instruction.op.is_cross_lane());
    if !bodies().any(|(_, body)| has_own(body)) {
        return;
    }
    let kernels = bodies().map(|(id, _)| id).filter(|&id| module.functions[id].kernel.is_some());
    let mut reaches_one: SecondaryMap<FunctionId, bool> = SecondaryMap::new();
    for function in callees_first(module, kernels).expect("there is no recursion") {
        let Some(body) = &mut module.functions[function].body else { continue };
        reaches_one[function] = has_own(body) || body.callees().any(|callee| reaches_one[callee]);
        if reaches_one[function] {
            anchor(body, |op| op.is_cross_lane() || op.callee().is_some_and(|callee| reaches_one[callee]));
        }
    }
}

fn anchor(body: &mut Body, reaches_cross_lane: impl Fn(Op) -> bool) {
    let flow = Flow::new(body);
    // Whether a cross-lane operation may have run on the way to a block.
    let mut follows_one: SecondaryMap<Block, bool> = SecondaryMap::new();
    let mut out = Builder { block: body.entry(), body: std::mem::take(body), location: None };
    for &block in flow.order() {
        let has_one = out.body[block].instructions.iter().any(|&value| reaches_cross_lane(out.body[value].op));
        let brings_one = |&from: &Block| follows_one[from];
        follows_one[block] = has_one || flow.predecessors(block).iter().any(brings_one);
        let Some(continuation) = out.body[block].continuation.take() else { continue };
        if !follows_one[block] || !flow.is_reachable(continuation) {
            continue;
        }
        let exit = out.body.add_block();
        out.body[exit].terminator = std::mem::take(&mut out.body[block].terminator);
        out.body[exit].location = out.body[block].location;
        (out.block, out.location) = (block, out.body[block].location);
        let never = out.constant(Type::BOOL, 0);
        let votes = out.emit(Op::CrossLane(CrossLane::Ballot, Attendance::Any), Type::I64, &[never]);
        let has_votes = out.compare_constant(Condition::Ne, votes, 0);
        out.branch(has_votes, continuation, exit);
    }
    *body = out.body;
}
