//! What vector code takes for granted because it nearly always holds: that the lanes agree on `if (id < n)`, and that
//! an index like `min(x, last)` or `id % width` goes on rising across them.
//!
//! Until one of a vector's work-items has had an effect, all can be started again. So vector code checks such a guess,
//! and hands the few vectors where it fails to the scalar code. That spares all that follows its masks and gathers.

use super::counts::Held;
use super::divergence::Divergence;
use super::shape::Shape;
use crate::analysis::cost;
use crate::analysis::invariance::is_invariant;
use crate::scalar::variables::homes;
use cranecl_ir::*;

/// How deep an expression is looked into.
const DEPTH: u32 = 8;
/// What may follow a guarded stretch in any case.
const LIGHT_COST: f32 = 24.0;
/// With a known divisor below this, too many vectors would hold two quotients.
const LEAST_PERIOD: u64 = 128;

/// What is known of how often a test of an id splits the lanes.
#[derive(Clone, Copy, Default)]
pub struct Rows {
    /// Whether a row of the group is many vectors long.
    pub local_is_long: bool,
    /// Whether a row of the launch is so long that its ends may well run in scalar code.
    pub global_is_long: bool,
}

pub struct GuardFinder<'a> {
    body: &'a Body,
    flow: &'a Flow,
    rows: Rows,
    /// Whether the first branch only asks if the work-item is still running.
    checks_state: bool,
    /// By the end of each block.
    has_had_effect: SecondaryMap<Block, bool>,
    /// The position of the earliest block with an effect. Lanes that wait elsewhere may have been through it.
    first_effect: Option<usize>,
    /// The parts of addresses that are computed before any effect.
    early_indices: SecondaryMap<Value, bool>,
    homes: SecondaryMap<Value, Option<Block>>,
    /// The cost of the blocks before each position.
    costs: Vec<f32>,
}

impl<'a> GuardFinder<'a> {
    pub fn new(body: &'a Body, flow: &'a Flow, rows: Rows, checks_state: bool) -> Self {
        let mut early_indices = address_parts(body, flow);
        let held = Held::new(body, flow);
        let has_effect = |&block: &Block| body[block].instructions.iter().any(|&value| held.commits(body[value].op));
        let mut has_had_effect: SecondaryMap<Block, bool> = SecondaryMap::new();
        let mut costs = vec![0.0];
        for &block in flow.order() {
            has_had_effect[block] = flow.predecessors(block).iter().any(|&from| has_had_effect[from])
                || flow.loop_headed_by(block).is_some_and(|own| flow.blocks_of(own).iter().any(has_effect));
            for &value in &body[block].instructions {
                has_had_effect[block] |= held.commits(body[value].op);
                early_indices[value] &= !has_had_effect[block];
            }
            costs.push(
                costs[costs.len() - 1]
                    + cost::frequency(body, flow, block) * cost::of_block(&Target::BASELINE, body, block) as f32,
            );
        }
        let first_effect = flow.order().iter().position(has_effect);
        Self {
            body,
            flow,
            rows,
            checks_state,
            has_had_effect,
            first_effect,
            early_indices,
            homes: homes(body, flow),
            costs,
        }
    }

    /// Whether to take a branch as uniform. No lanes may be waiting elsewhere.
    pub fn is_guard(&self, divergence: &Divergence, block: Block, condition: Value) -> bool {
        let Some(own) = self.flow.innermost_loop(block) else {
            return !self.has_had_effect[block]
                && ((self.checks_state && block == self.body.entry())
                    || self.is_coherent(divergence, block, condition, self.guards_most(block), DEPTH));
        };
        let stays = self.body[block].terminator.edges().iter().all(|edge| self.flow.contains(own, edge.target));
        stays && !self.has_had_effect[block] && self.is_coherent(divergence, block, condition, false, DEPTH)
    }

    /// The shape to take for granted for a value that would otherwise vary.
    pub fn speculate(&self, divergence: &Divergence, block: Block, value: Value) -> Option<Shape> {
        use BinaryOp::*;
        let others_may_have_acted = !divergence.waiting[block].is_empty()
            && self.first_effect.is_some_and(|position| position < self.flow.position(block));
        if !self.early_indices[value] || others_may_have_acted {
            return None;
        }
        let Instruction { op, ty, ref args, .. } = self.body[value];
        let shape = |value: Value| divergence.shape(self.body, value);
        let &[a, b] = args.last_chunk()?;
        let (rising, other) = if shape(a).is_uniform() { (b, a) } else { (a, b) };
        let linear = shape(rising).rising(ty).filter(|_| self.runs_far(rising, false, DEPTH))?;
        let same_stride = Shape::strided(linear.stride, 0);
        if op == Op::Select {
            let fits = shape(other).is_uniform() || same_stride.or(shape(other)) == same_stride;
            return (fits && self.is_coherent(divergence, block, args[0], false, DEPTH)).then_some(same_stride);
        }
        let Op::Binary(op) = op else { return None };
        let period =
            self.body.constant(other).map(|bits| if matches!(op, LShr | AShr) { 1 << (bits % 64) } else { bits });
        // A loop that moves the operand would sooner or later come to a wrap in every vector.
        let seldom_wraps =
            period.is_none_or(|period| period >= LEAST_PERIOD * linear.stride as u64) && self.is_steady(block, value);
        match op {
            _ if !shape(other).is_uniform() => None,
            SMin | SMax | UMin | UMax if self.is_steady(block, other) => Some(shape(rising)),
            And if seldom_wraps && period.is_none_or(|mask| mask & mask.wrapping_add(1) == 0) => Some(same_stride),
            SRem | URem if seldom_wraps && rising == a => Some(same_stride),
            SDiv | UDiv | LShr | AShr if seldom_wraps && rising == a => Some(Shape::UNIFORM),
            _ => None,
        }
    }

    /// Whether masks would be needed for most of what is left, so that starting again wastes little.
    fn guards_most(&self, block: Block) -> bool {
        let cost_of = |span: std::ops::Range<usize>| self.costs[span.end] - self.costs[span.start];
        let targets = self.body[block].terminator.edges().iter().map(|edge| edge.target);
        let arms = targets.filter(|&target| self.flow.predecessors(target).len() == 1);
        let guarded: f32 = arms.map(|arm| cost_of(self.flow.subtree(arm))).sum();
        cost_of(0..self.flow.order().len()) - guarded <= guarded + LIGHT_COST
    }

    fn is_coherent(
        &self,
        divergence: &Divergence,
        block: Block,
        condition: Value,
        is_lenient: bool,
        depth: u32,
    ) -> bool {
        let Instruction { op, ref args, .. } = self.body[condition];
        let shape = |value: Value| divergence.shape(self.body, value);
        match op {
            _ if shape(condition).is_uniform() => true,
            Op::Binary(_) => {
                depth > 0 && args.iter().all(|&arg| self.is_coherent(divergence, block, arg, is_lenient, depth - 1))
            }
            // A limit that a loop moves would sooner or later split every vector.
            Op::Compare(test) => args.iter().all(|&arg| match shape(arg) {
                Shape::Varying => false,
                limit if limit.is_uniform() => self.is_steady(block, arg),
                _ => {
                    self.runs_far(arg, is_lenient, DEPTH)
                        && (!matches!(test, Condition::Eq | Condition::Ne) || self.is_steady(block, arg))
                }
            }),
            _ => false,
        }
    }

    /// Whether the loops around a block leave a value as it is.
    fn is_steady(&self, block: Block, value: Value) -> bool {
        let Some(outermost) = self.flow.loops_around(block).last() else { return true };
        let is_inside = |each: Value| self.homes[each].is_some_and(|home| self.flow.contains(outermost, home));
        is_invariant(self.body, value, is_inside, Op::is_pure)
    }

    /// Whether a linear value goes on rising over many vectors; over a few, if `is_lenient`.
    fn runs_far(&self, value: Value, is_lenient: bool, depth: u32) -> bool {
        match self.body[value].op {
            Op::Query(Query::GlobalId | Query::GroupId, _) => is_lenient || self.rows.global_is_long,
            Op::Query(Query::LocalId, _) => is_lenient && self.rows.local_is_long,
            Op::Binary(BinaryOp::And)
                if self.body.constant(self.body[value].args[1]).is_some_and(|mask| mask < LEAST_PERIOD) =>
            {
                false
            }
            op => {
                op.is_pure()
                    && depth > 0
                    && self.body[value].args.iter().any(|&arg| self.runs_far(arg, is_lenient, depth - 1))
            }
        }
    }
}

fn address_parts(body: &Body, flow: &Flow) -> SecondaryMap<Value, bool> {
    let mut is_part: SecondaryMap<Value, bool> = SecondaryMap::with_capacity(body.values.len());
    for &value in flow.order().iter().rev().flat_map(|&block| body[block].instructions.iter().rev()) {
        let Instruction { op, ty, ref args, .. } = body[value];
        if op == Op::PointerAdd || (is_part[value] && op.is_pure() && ty.scalar.is_integer()) {
            args.iter().for_each(|&arg| is_part[arg] = true);
        }
    }
    is_part
}
