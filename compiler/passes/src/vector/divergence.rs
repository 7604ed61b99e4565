//! Finds each value's shape, and where work-items that run together may part ways.
//!
//! Vector code visits blocks in the flow's order. Where lanes disagree at a branch, it goes on to the earliest block
//! that any lane wants, and the others are *waiting* (Moll and Hack's partial linearisation). So all lanes are active
//! in a block exactly when no block can be waiting there, and a parameter varies if an edge arrives while its block
//! may already be waiting. Branches on uniform values stay as they are.

use super::guards::GuardFinder;
use super::shape::{Lanes, Shape};
use cranecl_ir::*;
use smallvec::SmallVec;

/// Positions in the flow's order, ascending.
pub type Waiting = SmallVec<[usize; 4]>;

/// More blocks waiting at once would take quadratic time, and give slow code.
const MAX_WAITING: usize = 48;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum BranchKind {
    #[default]
    Uniform,
    Divergent,
    /// Taken to be uniform: lanes that disagree start again in scalar code.
    Guard,
}

#[derive(Default)]
pub struct Divergence {
    shapes: SecondaryMap<Value, Shape>,
    /// Whether the shape is a guess, which the code must check.
    pub is_speculated: SecondaryMap<Value, bool>,
    /// The blocks at which other lanes may be waiting when each block starts.
    pub waiting: SecondaryMap<Block, Waiting>,
    pub branches: SecondaryMap<Block, BranchKind>,
    /// Whether vector code may come to the block with no lane active.
    pub may_be_idle: SecondaryMap<Block, bool>,
}

impl Divergence {
    /// Needs canonical, closed loops and one return. Gives nothing if the flow is too tangled.
    pub fn new(body: &Body, flow: &Flow, lanes: &Lanes, guards: Option<&GuardFinder>) -> Option<Self> {
        let order = flow.order();
        let returns_early = order[..order.len() - 1].iter().any(|&block| body[block].terminator.edges().is_empty());
        if !flow.reducible || returns_early {
            return None;
        }
        let mut found = Self::default();
        for (index, &param) in body.params().iter().enumerate() {
            found.shapes[param] = if lanes.item_param == Some(index) { Shape::strided(1, 0) } else { Shape::UNIFORM };
        }
        let mut position = 0;
        while let Some(&block) = order.get(position) {
            for &value in &body[block].instructions {
                let shape = lanes.result(body, value, |arg| found.shape(body, arg));
                let guess = guards
                    .filter(|_| shape == Shape::Varying)
                    .and_then(|guards| guards.speculate(&found, block, value));
                found.shapes[value] = guess.unwrap_or(shape);
                found.is_speculated[value] = guess.is_some();
            }
            if found.waiting[block].len() > MAX_WAITING && !lanes.is_sub_group {
                return None;
            }
            if let Terminator::Branch(condition, _) = body[block].terminator
                && !found.shape(body, condition).is_uniform()
                && found.branches[block] != BranchKind::Divergent
            {
                let is_guard = found.waiting[block].is_empty()
                    && guards.is_some_and(|guards| guards.is_guard(&found, block, condition));
                found.branches[block] = if is_guard { BranchKind::Guard } else { BranchKind::Divergent };
            }
            // A loop is gone over until its header settles.
            position = found.leave(body, flow, block).unwrap_or(position + 1);
        }
        Some(found)
    }

    pub fn shape(&self, body: &Body, value: Value) -> Shape {
        match body[value].op {
            Op::Const(bits) => Shape::strided(0, bits.trailing_zeros()),
            _ => self.shapes[value],
        }
    }

    /// The block that comes next when lanes set out for `targets`, and the blocks that wait meanwhile.
    pub fn next(&self, flow: &Flow, block: Block, targets: impl IntoIterator<Item = Block>) -> (Block, Waiting) {
        let mut wanted = self.waiting[block].clone();
        for target in targets {
            insert(&mut wanted, flow.position(target));
        }
        (flow.order()[wanted.remove(0)], wanted)
    }

    /// Passes on what a block gives to others. If that changes its loop's header, gives the header's position.
    fn leave(&mut self, body: &Body, flow: &Flow, block: Block) -> Option<usize> {
        let edges = body[block].terminator.edges();
        let diverges = self.branches[block] == BranchKind::Divergent;
        if !self.waiting[block].is_empty() && self.may_be_idle[block] {
            self.go_on(flow, block, &[]);
        }
        let mut changed = false;
        for together in edges.chunks(if diverges { 2 } else { 1 }) {
            changed |= self.go_on(flow, block, together);
        }
        for edge in edges {
            let meets_others = self.waiting[block].contains(&flow.position(edge.target))
                || (diverges && edges[0].target == edges[1].target);
            for (&param, &arg) in body[edge.target].params.iter().zip(&edge.args) {
                let shape = if meets_others { Shape::Varying } else { self.shapes[param].or(self.shape(body, arg)) };
                changed |= std::mem::replace(&mut self.shapes[param], shape) != shape;
            }
        }
        edges.iter().map(|edge| flow.position(edge.target)).find(|&target| changed && target <= flow.position(block))
    }

    fn go_on(&mut self, flow: &Flow, block: Block, edges: &[Edge]) -> bool {
        let (next, waiting) = self.next(flow, block, edges.iter().map(|edge| edge.target));
        self.may_be_idle[next] |= edges.is_empty() || edges.iter().any(|edge| edge.target != next);
        waiting.into_iter().fold(false, |changed, position| insert(&mut self.waiting[next], position) | changed)
    }
}

fn insert(waiting: &mut Waiting, position: usize) -> bool {
    waiting.binary_search(&position).map_err(|index| waiting.insert(index, position)).is_err()
}

/// For each block at which all the lanes of an earlier block have met again, that earlier block.
pub fn reunions(body: &Body, flow: &Flow) -> SecondaryMap<Block, Option<Block>> {
    let mut reunions = SecondaryMap::new();
    // The furthest position that an edge from the block's subtree leads to.
    let mut reach: SecondaryMap<Block, usize> = SecondaryMap::new();
    for &block in flow.order().iter().rev() {
        let mut furthest =
            body[block].terminator.edges().iter().map(|edge| flow.position(edge.target)).max().unwrap_or(0);
        for &child in flow.children(block) {
            if furthest <= flow.position(child) && flow.loop_headed_by(child).is_none() {
                let left = flow.loop_headed_by(block).filter(|&own| !flow.contains(own, child));
                reunions[child] = Some(left.map_or(block, |left| flow.preheader(left)));
            }
            furthest = furthest.max(reach[child]);
        }
        reach[block] = furthest;
    }
    reunions
}
