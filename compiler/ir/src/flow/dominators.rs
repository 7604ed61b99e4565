//! Predecessors and the dominator tree, by the method of Cooper, Harvey and Kennedy.

use crate::{Block, Body, SecondaryMap};
use smallvec::SmallVec;
use std::ops::Range;

pub(super) type BlockLists = SecondaryMap<Block, SmallVec<[Block; 2]>>;

pub struct Dominators {
    pub(super) reverse_postorder: Vec<Block>,
    /// One entry for each edge from a reachable block.
    pub(super) predecessors: BlockLists,
    parent: SecondaryMap<Block, Option<Block>>,
    tree: Preorder,
}

impl Dominators {
    pub fn new(body: &Body) -> Self {
        let reverse_postorder = body.reverse_postorder();
        let mut rank = SecondaryMap::with_capacity(body.blocks.len());
        let mut predecessors = BlockLists::with_capacity(body.blocks.len());
        for (index, &block) in reverse_postorder.iter().enumerate() {
            rank[block] = index;
            for edge in body[block].terminator.edges() {
                predecessors[edge.target].push(block);
            }
        }

        const UNSEEN: usize = usize::MAX;
        let mut parents = vec![UNSEEN; reverse_postorder.len()];
        parents[0] = 0;
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (index, &block) in reverse_postorder.iter().enumerate().skip(1) {
                // Latest first, so that a join of many early exits climbs the tree only once.
                let seen = predecessors[block].iter().rev().map(|&from| rank[from]).filter(|&at| parents[at] != UNSEEN);
                let common = seen.reduce(|mut a, mut b| {
                    while a != b {
                        if a > b { a = parents[a] } else { b = parents[b] }
                    }
                    a
                });
                let common = common.expect("a reachable block has an earlier predecessor");
                changed |= std::mem::replace(&mut parents[index], common) != common;
            }
        }

        let mut parent = SecondaryMap::with_capacity(body.blocks.len());
        let mut children = BlockLists::with_capacity(body.blocks.len());
        for (index, &block) in reverse_postorder.iter().enumerate().skip(1) {
            parent[block] = Some(reverse_postorder[parents[index]]);
            children[reverse_postorder[parents[index]]].push(block);
        }
        Self { tree: Preorder::new(body.entry(), &children), reverse_postorder, predecessors, parent }
    }

    pub fn parent(&self, block: Block) -> Option<Block> {
        self.parent[block]
    }

    /// A block dominates itself.
    pub fn dominates(&self, a: Block, b: Block) -> bool {
        self.tree.span[a].contains(&self.tree.span[b].start)
    }

    pub fn preorder(&self) -> &[Block] {
        &self.tree.order
    }
}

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

/// A tree of blocks, flattened so that each subtree is a range.
pub(super) struct Preorder {
    pub order: Vec<Block>,
    /// Empty for a block that is not in the tree.
    pub span: SecondaryMap<Block, Range<usize>>,
}

impl Preorder {
    pub fn new(root: Block, children: &BlockLists) -> Self {
        let mut order = Vec::new();
        let mut stack = vec![root];
        while let Some(block) = stack.pop() {
            order.push(block);
            stack.extend(children[block].iter().rev());
        }
        let mut span: SecondaryMap<Block, Range<usize>> = SecondaryMap::new();
        for (index, &block) in order.iter().enumerate().rev() {
            span[block] = index..children[block].last().map_or(index + 1, |&last| span[last].end);
        }
        Self { order, span }
    }
}
