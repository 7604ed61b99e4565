//! The blocks of one region.
//!
//! A region that starts inside a loop may come round to the loop's header and go through it again. Its loop would then
//! be entered in the middle, and lanes would meet at other places than in the source. So for cross-lane operations the
//! iteration under way is *peeled*: it has blocks of its own, and the loop is only entered at its header.

use cranecl_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// One copy of a block.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Visit {
    pub block: Block,
    /// How many of the loops around the region's start are still in the iteration that it started in.
    unfinished: u32,
}

impl Visit {
    /// Whether its block may have another copy.
    pub fn is_peeled(self) -> bool {
        self.unfinished > 0
    }
}

pub struct Extent<'a> {
    flow: &'a Flow,
    pub start: Visit,
    /// In the flow's order.
    pub visits: Vec<Visit>,
    /// The regions that may follow, in rising order.
    pub successors: Vec<usize>,
}

impl<'a> Extent<'a> {
    /// `regions` has the number of the region that starts at each block after a barrier.
    pub fn new(body: &Body, flow: &'a Flow, start: Block, regions: &FxHashMap<Block, usize>, peels: bool) -> Self {
        let start = Visit { block: start, unfinished: if peels { flow.depth(start) } else { 0 } };
        let mut extent = Self { flow, start, visits: vec![start], successors: Vec::new() };
        let mut seen = FxHashSet::default();
        let mut done = 0;
        while let Some(&visit) = extent.visits.get(done) {
            for edge in body[visit.block].terminator.edges() {
                let next = extent.next(visit, edge.target);
                match regions.get(&edge.target) {
                    Some(&region) => extent.successors.push(region),
                    None if seen.insert(next) => extent.visits.push(next),
                    None => {}
                }
            }
            done += 1;
        }
        extent.visits.sort_by_key(|visit| flow.position(visit.block));
        extent.successors.sort_unstable();
        extent.successors.dedup();
        extent
    }

    pub fn next(&self, from: Visit, block: Block) -> Visit {
        let stays_in = |&around: &Loop| self.flow.contains(around, block) && self.flow.loops[around].header != block;
        let innermost = self.flow.loops_around(self.start.block).find(stays_in);
        Visit { block, unfinished: innermost.map_or(0, |around| self.flow.loops[around].depth.min(from.unfinished)) }
    }
}
