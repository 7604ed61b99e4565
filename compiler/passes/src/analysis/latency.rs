//! The price of code on a CPU that overlaps independent instructions: a loop is no faster than the chain of results
//! that one iteration hands to the next.

use super::cost;
use cranecl_ir::*;
use rustc_hash::FxHashMap;

const INSTRUCTIONS_PER_CYCLE: f32 = 3.0;
/// Longer loops have enough to overlap, and would take long to search.
const MAX_INSTRUCTIONS: usize = 200;

/// In the units of [`cost`], what one call spends waiting on top of its instructions.
pub fn waiting_cost(target: &Target, body: &Body, flow: &Flow) -> f32 {
    let of_loop = |current: Loop| {
        let (blocks, header) = (flow.blocks_of(current), flow.loops[current].header);
        let size: usize = blocks.iter().map(|&block| body[block].instructions.len()).sum();
        if size > MAX_INSTRUCTIONS
            || blocks.iter().any(|&block| flow.innermost_loop(block) != Some(current) && !body[block].cold)
        {
            return 0.0;
        }
        let cycles =
            (0..body[header].params.len()).map(|index| recurrence(body, flow, current, index)).max().unwrap_or(0);
        let work: u32 =
            blocks.iter().filter(|&&block| !body[block].cold).map(|&block| cost::of_block(target, body, block)).sum();
        (cycles as f32 * INSTRUCTIONS_PER_CYCLE - work as f32).max(0.0) * cost::frequency(body, flow, header)
    };
    flow.loops.keys().map(of_loop).sum()
}

/// The cycles from a header's parameter to its own next value.
fn recurrence(body: &Body, flow: &Flow, current: Loop, index: usize) -> u32 {
    let header = flow.loops[current].header;
    let mut ready: FxHashMap<Value, u32> = [(body[header].params[index], 0)].into_iter().collect();
    let mut longest = 0;
    for &block in flow.blocks_of(current).iter().filter(|&&block| !body[block].cold) {
        for &value in &body[block].instructions {
            if let Some(&start) = body[value].args.iter().filter_map(|arg| ready.get(arg)).max() {
                ready.insert(value, start + cycles(&body[value]));
            }
        }
        for edge in body[block].terminator.edges() {
            if edge.target == header {
                longest = ready.get(&edge.args[index]).copied().unwrap_or(0).max(longest);
                continue;
            }
            for (&param, arg) in body[edge.target].params.iter().zip(&edge.args) {
                if let Some(&time) = ready.get(arg).max(ready.get(&param)) {
                    ready.insert(param, time);
                }
            }
        }
    }
    longest
}

fn cycles(instruction: &Instruction) -> u32 {
    use BinaryOp::*;
    match instruction.op {
        Op::PointerAdd | Op::Cast(CastOp::Bitcast | CastOp::Truncate) => 0,
        Op::Binary(SDiv | UDiv | SRem | URem | FDiv) | Op::Unary(UnaryOp::Sqrt) => 12,
        // Where a chain runs through memory, the nearest cache seldom holds it all.
        Op::Load(_) | Op::MaskedLoad => 10,
        Op::Fma | Op::Binary(Mul | SMulHi | UMulHi | FAdd | FSub | FMul) => 4,
        _ => 1,
    }
}
