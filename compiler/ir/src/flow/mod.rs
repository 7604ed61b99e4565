//! A body's control flow: its loops, and an order of its blocks in which every loop is one range.

mod dominators;

pub use dominators::Dominators;

use crate::{Block, Body, PrimaryMap, SecondaryMap};
use dominators::{BlockLists, Preorder};
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Loop(u32);
cranelift_entity::entity_impl!(Loop, "loop");

pub struct LoopData {
    pub header: Block,
    pub parent: Option<Loop>,
    /// 1 for an outermost loop.
    pub depth: u32,
    /// The positions of its blocks, those of inner loops included.
    pub span: Range<usize>,
}

/// The order is a walk of the dominator tree, in which a block that follows a loop hangs from the loop's header,
/// after the loop's own blocks. Where the flow is reducible, only a loop's back edges lead to earlier blocks.
pub struct Flow {
    pub dominators: Dominators,
    /// Inner loops come before the loops around them.
    pub loops: PrimaryMap<Loop, LoopData>,
    /// Whether every cycle has a single way in.
    pub reducible: bool,
    innermost: SecondaryMap<Block, Option<Loop>>,
    children: BlockLists,
    tree: Preorder,
}

impl Flow {
    pub fn new(body: &Body) -> Self {
        let dominators = Dominators::new(body);
        let (mut loops, innermost) = find_loops(&dominators);

        let mut children = BlockLists::with_capacity(body.blocks.len());
        let mut followers = Vec::new();
        for &block in &dominators.reverse_postorder[1..] {
            let mut parent = dominators.parent(block).expect("only the entry has no dominator");
            // A dominator's loops that are deeper than those around both blocks have been left.
            let around = match innermost[block] {
                Some(own) if loops[own].header == block => loops[own].parent,
                other => other,
            };
            let mut left = innermost[parent];
            while let Some(inner) = left.filter(|_| left != around) {
                parent = loops[inner].header;
                left = loops[inner].parent;
            }
            if innermost[parent] == around { children[parent].push(block) } else { followers.push((parent, block)) }
        }
        for (header, block) in followers {
            children[header].push(block);
        }
        let tree = Preorder::new(body.entry(), &children);

        for (position, &block) in tree.order.iter().enumerate() {
            if let Some(own) = innermost[block] {
                loops[own].span = tree.span[loops[own].header].start..position + 1;
            }
        }
        for inner in loops.keys() {
            if let Some(outer) = loops[inner].parent {
                loops[outer].span.end = loops[outer].span.end.max(loops[inner].span.end);
            }
        }
        let mut flow = Self { dominators, loops, reducible: true, innermost, children, tree };
        flow.reducible = flow.order().iter().all(|&block| !flow.is_side_entrance(block));
        flow
    }

    /// The reachable blocks.
    pub fn order(&self) -> &[Block] {
        &self.tree.order
    }

    pub fn position(&self, block: Block) -> usize {
        self.tree.span[block].start
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        !self.tree.span[block].is_empty()
    }

    /// The positions of a block and of all that hang from it.
    pub fn subtree(&self, block: Block) -> Range<usize> {
        self.tree.span[block].clone()
    }

    pub fn children(&self, block: Block) -> &[Block] {
        &self.children[block]
    }

    /// One for each edge.
    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.dominators.predecessors[block]
    }

    /// The predecessors that don't come before the block.
    pub fn latches(&self, block: Block) -> impl Iterator<Item = Block> + '_ {
        self.predecessors(block).iter().copied().filter(move |&from| self.position(from) >= self.position(block))
    }

    /// Whether a later block leads here without a loop having been entered here.
    pub fn is_side_entrance(&self, block: Block) -> bool {
        self.latches(block).any(|from| !self.dominators.dominates(block, from))
    }

    pub fn innermost_loop(&self, block: Block) -> Option<Loop> {
        self.innermost[block]
    }

    /// The loops around a block, from the inside out.
    pub fn loops_around(&self, block: Block) -> impl Iterator<Item = Loop> + '_ {
        std::iter::successors(self.innermost[block], |&inner| self.loops[inner].parent)
    }

    pub fn loop_headed_by(&self, block: Block) -> Option<Loop> {
        self.innermost[block].filter(|&own| self.loops[own].header == block)
    }

    pub fn depth(&self, block: Block) -> u32 {
        self.innermost[block].map_or(0, |own| self.loops[own].depth)
    }

    pub fn contains(&self, within: Loop, block: Block) -> bool {
        self.loops[within].span.contains(&self.position(block))
    }

    pub fn blocks_of(&self, within: Loop) -> &[Block] {
        &self.order()[self.loops[within].span.clone()]
    }

    /// The last block that every way into the loop passes. In canonical form, it only jumps to the header.
    pub fn preheader(&self, of: Loop) -> Block {
        self.dominators.parent(self.loops[of].header).expect("no edge leads to the entry")
    }
}

fn find_loops(dominators: &Dominators) -> (PrimaryMap<Loop, LoopData>, SecondaryMap<Block, Option<Loop>>) {
    let mut loops: PrimaryMap<Loop, LoopData> = PrimaryMap::new();
    let mut innermost: SecondaryMap<Block, Option<Loop>> = SecondaryMap::new();
    let mut stack = Vec::new();
    for &header in dominators.preorder().iter().rev() {
        stack.extend(dominators.predecessors[header].iter().filter(|&&from| dominators.dominates(header, from)));
        if stack.is_empty() {
            continue;
        }
        let current = loops.push(LoopData { header, parent: None, depth: 1, span: 0..0 });
        innermost[header] = Some(current);
        while let Some(block) = stack.pop() {
            let Some(mut outermost) = innermost[block] else {
                innermost[block] = Some(current);
                stack.extend(&dominators.predecessors[block]);
                continue;
            };
            while let Some(parent) = loops[outermost].parent {
                outermost = parent;
            }
            if outermost != current {
                loops[outermost].parent = Some(current);
                stack.extend(&dominators.predecessors[loops[outermost].header]);
            }
        }
    }
    for inner in loops.keys().rev() {
        loops[inner].depth = loops[inner].parent.map_or(1, |parent| loops[parent].depth + 1);
    }
    (loops, innermost)
}
