//! Moves what does not change in a loop to before it.

use super::loop_form::canonicalise_loops;
use super::variables::homes;
use crate::analysis::aliases::{ByClass, clobbered_classes, reached_classes};
use cranecl_ir::*;

pub fn hoist_invariants(body: &mut Body) {
    let flow = canonicalise_loops(body);
    let clobbers = clobbers(body, &flow);
    let mut homes = homes(body, &flow);
    for &block in flow.order().iter().filter(|&&block| flow.depth(block) > 0) {
        // What is rarely run should hold no register in a loop that is not.
        let is_as_cold = |around: Loop| body[flow.loops[around].header].cold || !body[block].cold;
        let levels = flow.loops_around(block).take_while(|&around| is_as_cold(around)).count();
        let mut instructions = std::mem::take(&mut body[block].instructions);
        instructions.retain(|&value| {
            let Instruction { op, ref args, .. } = body[value];
            let is_invariant =
                |&around: &Loop| args.iter().all(|&arg| homes[arg].is_none_or(|home| !flow.contains(around, home)));
            let mut loops = flow.loops_around(block).take(levels).take_while(is_invariant);
            let left = match op {
                // A load may only leave a header, where it would have run anyway.
                Op::Load(access) if !access.volatile => loops.next().filter(|&around| {
                    flow.loops[around].header == block
                        && !reached_classes(body, args[0]).iter().any(|&class| clobbers[around][class])
                }),
                _ if op.is_pure() => loops.last(),
                _ => None,
            };
            let Some(left) = left else { return true };
            homes[value] = Some(flow.preheader(left));
            body[flow.preheader(left)].instructions.push(value);
            false
        });
        body[block].instructions = instructions;
    }
}

/// For each loop, whether it may change each class of memory.
fn clobbers(body: &Body, flow: &Flow) -> SecondaryMap<Loop, ByClass<bool>> {
    let mut clobbers: SecondaryMap<Loop, ByClass<bool>> = SecondaryMap::new();
    for &block in flow.order() {
        for &value in &body[block].instructions {
            for &class in clobbered_classes(body, body[value].op, &body[value].args) {
                flow.loops_around(block).for_each(|around| clobbers[around][class] = true);
            }
        }
    }
    clobbers
}
