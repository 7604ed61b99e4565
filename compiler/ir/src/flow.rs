//! The order of a body's blocks, and which of them dominate which.

use crate::{Block, Body, SecondaryMap};

impl Body {
    /// The blocks that can be reached. Each comes before its successors, except along edges that close a loop, and a
    /// branch's first target comes before its second where that is free to choose.
    pub fn reverse_postorder(&self) -> Vec<Block> {
        let mut seen = SecondaryMap::<Block, bool>::with_capacity(self.blocks.len());
        let mut order = Vec::with_capacity(self.blocks.len());
        let unvisited_edges = |block: Block| (block, self[block].terminator.edges().iter());
        let mut path = vec![unvisited_edges(self.entry())];
        seen[self.entry()] = true;
        while let Some((block, edges)) = path.last_mut() {
            match edges.next_back() {
                Some(edge) if std::mem::replace(&mut seen[edge.target], true) => {}
                Some(edge) => path.push(unvisited_edges(edge.target)),
                None => {
                    order.push(*block);
                    path.pop();
                }
            }
        }
        order.reverse();
        order
    }
}

/// The dominator tree, by the method of Cooper, Harvey and Kennedy. Blocks are known by their reverse postorder rank.
pub struct Dominators {
    ranks: SecondaryMap<Block, usize>,
    /// The span of each block's subtree in a preorder walk.
    subtrees: Vec<std::ops::Range<usize>>,
}

impl Dominators {
    pub fn new(body: &Body) -> Self {
        let order = body.reverse_postorder();
        let mut ranks = SecondaryMap::new();
        for (rank, &block) in order.iter().enumerate() {
            ranks[block] = rank;
        }
        // Latest first, so that joining many predecessors climbs the tree once.
        let mut predecessors = vec![Vec::new(); order.len()];
        for (rank, &block) in order.iter().enumerate().rev() {
            for edge in body[block].terminator.edges() {
                predecessors[ranks[edge.target]].push(rank);
            }
        }
        Self { ranks, subtrees: subtrees(&parents(&predecessors)) }
    }

    /// Whether every path to `block` passes `dominator`. Both must be reachable.
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        self.subtrees[self.ranks[dominator]].contains(&self.subtrees[self.ranks[block]].start)
    }
}

fn parents(predecessors: &[Vec<usize>]) -> Vec<usize> {
    const UNKNOWN: usize = usize::MAX;
    let mut parents = vec![UNKNOWN; predecessors.len()];
    parents[0] = 0;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (rank, predecessors) in predecessors.iter().enumerate().skip(1) {
            let common_ancestor = |mut a: usize, mut b: usize| {
                while a != b {
                    (a, b) = (parents[a.max(b)], a.min(b));
                }
                a
            };
            let known = predecessors.iter().copied().filter(|&predecessor| parents[predecessor] != UNKNOWN);
            let parent = known.reduce(common_ancestor).unwrap_or(UNKNOWN);
            changed |= std::mem::replace(&mut parents[rank], parent) != parent;
        }
    }
    parents
}

fn subtrees(parents: &[usize]) -> Vec<std::ops::Range<usize>> {
    let mut sizes = vec![1; parents.len()];
    for rank in (1..parents.len()).rev() {
        sizes[parents[rank]] += sizes[rank];
    }
    let mut subtrees = vec![0..sizes[0]; parents.len()];
    let mut next_free = vec![1; parents.len()];
    for rank in 1..parents.len() {
        let start = next_free[parents[rank]];
        next_free[parents[rank]] += sizes[rank];
        next_free[rank] = start + 1;
        subtrees[rank] = start..start + sizes[rank];
    }
    subtrees
}
