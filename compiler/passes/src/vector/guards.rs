//! Branches like `if (id < n)`, on which the lanes nearly always agree.
//!
//! Before a work-item has had any effect, it can be started again. So vector code takes such a branch as uniform,
//! which spares all that follows its masks, and hands the few lanes that disagree to the scalar code.

use super::divergence::Divergence;
use super::widen::Widener;
use crate::analysis::{Flow, cost};
use cranecl_ir::*;

/// How deep a condition is looked into.
const DEPTH: u32 = 6;
/// What may follow a guarded stretch in any case.
const LIGHT_COST: f32 = 24.0;

pub struct GuardFinder<'a> {
    body: &'a Body,
    flow: &'a Flow,
    /// Whether a row of the group is so short that a test of the local id would split the lanes in much of it.
    short_rows: bool,
    /// Whether the first branch only asks if the work-item is still running.
    checks_state: bool,
    has_had_effect: SecondaryMap<Block, bool>,
    /// The cost of the blocks before each position.
    costs: Vec<f32>,
}

impl<'a> GuardFinder<'a> {
    pub fn new(body: &'a Body, flow: &'a Flow, short_rows: bool, checks_state: bool) -> Self {
        let has_effect = |&block: &Block| body[block].instructions.iter().any(|&value| body[value].op.has_effect());
        let mut has_had_effect: SecondaryMap<Block, bool> = SecondaryMap::new();
        let mut costs = vec![0.0];
        for &block in flow.order() {
            has_had_effect[block] = flow.predecessors(block).iter().any(|&from| has_had_effect[from])
                || flow
                    .loop_headed_by(block)
                    .map_or(has_effect(&block), |own| flow.blocks_of(own).iter().any(has_effect));
            costs
                .push(costs[costs.len() - 1] + cost::frequency(body, flow, block) * cost::of_block(body, block) as f32);
        }
        Self { body, flow, short_rows, checks_state, has_had_effect, costs }
    }

    pub fn is_guard(&self, divergence: &Divergence, block: Block, condition: Value) -> bool {
        !self.has_had_effect[block]
            && self.flow.depth(block) == 0
            && ((self.checks_state && block == self.body.entry())
                || (self.guards_most(block) && self.is_coherent(divergence, condition, DEPTH)))
    }

    /// Whether masks would be needed for most of what is left; otherwise starting again wastes too much.
    fn guards_most(&self, block: Block) -> bool {
        let cost_of = |span: std::ops::Range<usize>| self.costs[span.end] - self.costs[span.start];
        let targets = self.body[block].terminator.edges().iter().map(|edge| edge.target);
        let arms = targets.filter(|&target| self.flow.predecessors(target).len() == 1);
        let guarded: f32 = arms.map(|arm| cost_of(self.flow.subtree(arm))).sum();
        cost_of(0..self.flow.order().len()) - guarded <= guarded + LIGHT_COST
    }

    fn is_coherent(&self, divergence: &Divergence, condition: Value, depth: u32) -> bool {
        let Instruction { op, ref args, .. } = self.body[condition];
        let shape = |value: Value| divergence.shape(self.body, value);
        match op {
            _ if shape(condition).is_uniform() => true,
            Op::Binary(_) => depth > 0 && args.iter().all(|&arg| self.is_coherent(divergence, arg, depth - 1)),
            Op::Compare(_) => args
                .iter()
                .all(|&arg| shape(arg).is_uniform() || (shape(arg).linear().is_some() && self.runs_far(arg, DEPTH))),
            _ => false,
        }
    }

    /// Whether a linear value goes on rising over many vectors.
    fn runs_far(&self, value: Value, depth: u32) -> bool {
        match self.body[value].op {
            Op::Query(Query::GlobalId | Query::GroupId, _) => true,
            Op::Query(Query::LocalId, _) => !self.short_rows,
            Op::Binary(BinaryOp::And) => false,
            _ => depth > 0 && self.body[value].args.iter().any(|&arg| self.runs_far(arg, depth - 1)),
        }
    }
}

impl Widener<'_> {
    /// Two scalar conditions: that a guard's surely holds in all lanes, and that it surely holds in none.
    pub(super) fn all_or_none(&mut self, condition: Value) -> [Value; 2] {
        let Instruction { op, ref args, .. } = self.source[condition];
        match op {
            _ if self.shape(condition).is_uniform() => {
                let all = self.base(condition);
                return [all, self.out.not(all)];
            }
            Op::Binary(BinaryOp::Xor) if self.source.constant(args[1]).is_some() => {
                let [all, none] = self.all_or_none(args[0]);
                return [none, all];
            }
            Op::Binary(op @ (BinaryOp::And | BinaryOp::Or)) => {
                let (a, b) = (self.all_or_none(args[0]), self.all_or_none(args[1]));
                let dual = if op == BinaryOp::And { BinaryOp::Or } else { BinaryOp::And };
                return [self.out.binary(op, a[0], b[0]), self.out.binary(dual, a[1], b[1])];
            }
            Op::Compare(test) => {
                if let Some(both) = self.compare_ends(test, args) {
                    return both;
                }
            }
            _ => {}
        }
        let mask = self.vector(condition);
        let bits = self.bits(mask);
        [self.all_bits(), 0].map(|wanted| self.out.compare_constant(Condition::Eq, bits, wanted))
    }

    /// Compares a rising value with a uniform one by looking at its first and last lanes alone.
    fn compare_ends(&mut self, test: Condition, args: &[Value]) -> Option<[Value; 2]> {
        use Condition::*;
        let side = args.iter().position(|&arg| !self.shape(arg).is_uniform())?;
        let (rising, limit) = (args[side], args[1 - side]);
        let linear = self
            .shape(rising)
            .linear()
            .filter(|linear| linear.assumed == 0 && (1..1 << 16).contains(&linear.stride))?;
        if !self.shape(limit).is_uniform() || !matches!(self.source[rising].ty, Type::I32 | Type::I64) {
            return None;
        }
        let span = linear.stride as u64 * u64::from(self.lanes.count - 1);
        let (first, limit) = (self.base(rising), self.base(limit));
        let out = &mut self.out;
        if matches!(test, Eq | Ne) {
            let (distance, span) = (out.binary(BinaryOp::Sub, limit, first), out.constant(out.type_of(first), span));
            let (missed, unknown) = (out.compare(ULt, span, distance), out.constant(Type::BOOL, 0));
            return Some(if test == Eq { [unknown, missed] } else { [missed, unknown] });
        }
        let last = out.binary_constant(BinaryOp::Add, first, span);
        let (opposite, ordered) = match test {
            SLt => (SLe, SLt),
            SLe => (SLt, SLt),
            ULt => (ULe, ULt),
            _ => (ULt, ULt),
        };
        let both = if side == 0 {
            [out.compare(test, last, limit), out.compare(opposite, limit, first)]
        } else {
            [out.compare(test, limit, first), out.compare(opposite, last, limit)]
        };
        if self.lanes.never_wraps(self.source, rising, linear) {
            return Some(both);
        }
        let rises = out.compare(ordered, first, last);
        Some(both.map(|sure| out.binary(BinaryOp::And, sure, rises)))
    }
}
