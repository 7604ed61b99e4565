//! The canonical form of loops, on which other passes rely.

use super::variables::{demote_values, promote_with_params};
use cranecl_ir::*;

/// Gives each loop one preheader and one latch, each of which ends in a jump to the header.
pub fn canonicalise_loops(body: &mut Body) -> Flow {
    let flow = Flow::new(body);
    let blocks_before = body.blocks.len();
    for (current, data) in flow.loops.iter() {
        let (latches, entries): (Vec<Block>, Vec<Block>) =
            flow.predecessors(data.header).iter().partition(|&&from| flow.contains(current, from));
        for sources in [entries, latches] {
            if !matches!(sources[..], [only] if matches!(body[only].terminator, Terminator::Jump(_))) {
                funnel(body, &sources, data.header);
            }
        }
    }
    if body.blocks.len() == blocks_before { flow } else { Flow::new(body) }
}

/// Leads the edges from `sources` to `target` through one new block.
fn funnel(body: &mut Body, sources: &[Block], target: Block) {
    let block = body.add_block();
    let args = if let [only] = *sources {
        let edge = body[only].terminator.edges_mut().iter_mut().find(|edge| edge.target == target);
        edge.map(|edge| std::mem::take(&mut edge.args)).unwrap_or_default()
    } else {
        body[target].params.clone().into_iter().map(|param| body.add_param(block, body[param].ty)).collect()
    };
    body[block].terminator = Terminator::Jump(Edge { target, args });
    body[block].cold = sources.iter().all(|&source| body[source].cold);
    for &source in sources {
        let edges = body[source].terminator.edges_mut().iter_mut();
        edges.filter(|edge| edge.target == target).for_each(|edge| edge.target = block);
    }
}

/// Makes values leave loops only as parameters of the blocks that the loops exit to. There, work-items that left in
/// different iterations can each have their own.
pub fn close_loops(body: &mut Body, flow: &Flow) {
    let leaves = |home: Block, user: Block| flow.innermost_loop(home).is_some_and(|own| !flow.contains(own, user));
    let demoted = demote_values(body, flow, leaves);
    if demoted.is_empty() {
        return;
    }
    let mut exits: SecondaryMap<_, Vec<Block>> = SecondaryMap::new();
    for &block in flow.order() {
        for edge in body[block].terminator.edges() {
            for left in flow.loops_around(block).take_while(|&around| !flow.contains(around, edge.target)) {
                exits[left].push(edge.target);
            }
        }
    }
    let exits = &exits;
    let forced: Vec<_> = (demoted.iter())
        .flat_map(|&(variable, home)| {
            flow.loops_around(home).flat_map(|left| &exits[left]).map(move |&exit| (variable, exit))
        })
        .collect();
    promote_with_params(body, flow, &forced);
    super::dead_code::remove_dead_code(body, flow);
}

/// Leaves one block that returns, in a function without results.
pub fn unify_returns(body: &mut Body) {
    let exit = body.add_block();
    for block in body.blocks.values_mut().filter(|block| block.terminator.edges().is_empty()) {
        block.terminator = Terminator::Jump(exit.into());
    }
    body[exit].terminator = Terminator::Return(Values::new());
}
