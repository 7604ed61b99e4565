//! Where regions begin: after each barrier, and where too many regions would otherwise share the code that follows.

use crate::vector::divergence::Divergence;
use cranecl_ir::*;
use smallvec::SmallVec;

/// How many regions may each have a copy of one block. A run of conditional barriers would make it all of them.
const MAX_COPIES: usize = 4;

/// Where work-items go on after a barrier.
pub struct Resumption {
    pub block: Block,
    pub location: Option<Location>,
    pub live: Vec<Value>,
}

/// Ends a block at each barrier, and takes the barrier out.
pub fn cut_at_barriers(body: &mut Body) -> Vec<Resumption> {
    let mut resumptions = Vec::new();
    for block in body.blocks.keys() {
        while let Some(at) =
            body[block].instructions.iter().rposition(|&value| matches!(body[value].op, Op::Barrier(_)))
        {
            let location = body.values[body.blocks[block].instructions.remove(at)].location;
            resumptions.push(cut(body, block, at, location));
        }
    }
    resumptions
}

/// Adds barriers, which change nothing where all work-items that have not returned pass together.
pub fn cut_shared_code(
    body: &mut Body,
    flow: &Flow,
    divergence: &Divergence,
    resumptions: &[Resumption],
) -> Vec<Resumption> {
    let mut regions: SecondaryMap<Block, SmallVec<[Block; MAX_COPIES + 1]>> = SecondaryMap::new();
    for start in resumptions.iter().map(|resumption| resumption.block).chain([body.entry()]) {
        regions[start].push(start);
    }
    let (exit, mut added) = (flow.order().len() - 1, Vec::new());
    for &block in &flow.order()[..exit] {
        if !regions[block].is_empty() {
            continue;
        }
        let mut reaching = SmallVec::new();
        for &region in flow.predecessors(block).iter().flat_map(|&from| &regions[from]) {
            if reaching.len() <= MAX_COPIES && !reaching.contains(&region) {
                reaching.push(region);
            }
        }
        if reaching.len() > MAX_COPIES && divergence.waiting[block].iter().all(|&position| position == exit) {
            added.push(cut(body, block, 0, body[block].location));
            reaching = SmallVec::from_slice(&[block]);
        }
        regions[block] = reaching;
    }
    added
}

fn cut(body: &mut Body, block: Block, at: usize, location: Option<Location>) -> Resumption {
    let rest = body.add_block();
    body[rest].instructions = body[block].instructions.split_off(at);
    body[rest].terminator = std::mem::replace(&mut body[block].terminator, Terminator::Jump(rest.into()));
    body[rest].location = body[block].location;
    Resumption { block: rest, location, live: Vec::new() }
}
