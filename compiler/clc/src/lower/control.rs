//! Conditions, the operators that branch, and `switch`.

use super::function::FunctionLowering;
use crate::typed::{CaseRange, Cases, Kind, Label, NodeId, Order};
use crate::types::{Basic, Type};
use cranecl_ir::{self as ir, BinaryOp, Block, Condition, Emit, Terminator, Value};

/// Up to this many cases are tested in turn; more are halved first.
const MAX_LINEAR_CASES: usize = 3;

impl FunctionLowering<'_, '_> {
    /// Whether each lane is not zero, as `Bool`.
    pub fn truth(&mut self, id: NodeId) -> Value {
        let node = self.node(id);
        let outer = std::mem::replace(&mut self.at, node.at);
        let truth = match node.kind {
            Kind::Compare(condition, order, a, b) => {
                let (a, b) = (self.value(a), self.value(b));
                if order == Order::Swapped { self.compare(condition, b, a) } else { self.compare(condition, a, b) }
            }
            Kind::And(..) | Kind::Or(..) => {
                self.choose(id, Some(ir::Type::BOOL), |this, holds| this.constant(ir::Type::BOOL, holds.into()))
            }
            Kind::Convert(operand) if self.keeps_truth(id, operand) => self.truth(operand),
            _ => {
                let value = self.value(id);
                self.is_not_zero(value, node.ty)
            }
        };
        self.at = outer;
        truth
    }

    fn keeps_truth(&self, conversion: NodeId, operand: NodeId) -> bool {
        let (to, from) = (self.node(conversion).ty, self.node(operand).ty);
        to == Type::BOOL || (from == Type::BOOL && to.is_integer())
    }

    pub fn is_not_zero(&mut self, value: Value, ty: Type) -> Value {
        if ty == Type::BOOL {
            value
        } else {
            self.compare_constant(ty.basic().unwrap_or(Basic::ULong).not_equal(), value, 0)
        }
    }

    /// Goes to the first target if the scalar is not zero, else to the second.
    pub fn branch(&mut self, condition: NodeId, targets @ [if_true, if_false]: [Block; 2]) {
        let node = self.node(condition);
        match node.kind {
            Kind::And(a, b) | Kind::Or(a, b) => {
                let second = self.builder.body.add_block();
                self.branch(a, if let Kind::And(..) = node.kind { [second, if_false] } else { [if_true, second] });
                self.start(second);
                self.branch(b, targets);
            }
            Kind::Compare(Condition::Eq, _, a, zero)
                if matches!(
                    (self.node(a).kind, self.node(zero).kind),
                    (Kind::And(..) | Kind::Or(..), Kind::Const(0))
                ) =>
            {
                self.branch(a, [if_false, if_true]);
            }
            _ => {
                let truth = self.truth(condition);
                self.at = node.at;
                if !matches!(node.kind, Kind::Const(_)) {
                    self.mark_condition(node.at);
                }
                self.terminate(Terminator::Branch(truth, targets.map(Into::into)));
            }
        }
    }

    /// Branches on a condition, and joins the values that `arm` makes on either side.
    pub fn choose(&mut self, condition: NodeId, ty: Option<ir::Type>, arm: impl Fn(&mut Self, bool) -> Value) -> Value {
        let [if_true, if_false, join] = [(); 3].map(|()| self.builder.body.add_block());
        self.branch(condition, [if_true, if_false]);
        for (block, holds) in [(if_true, true), (if_false, false)] {
            self.start(block);
            let value = arm(self, holds);
            self.jump(join, ty.map(|_| value).as_slice());
        }
        self.start(join);
        match ty {
            Some(ty) => self.builder.body.add_param(join, ty),
            None => self.nothing(),
        }
    }

    pub fn switch(&mut self, id: NodeId, cases: &Cases) {
        let node = self.node(id);
        let (value, default) = (self.value(id), self.block(cases.default));
        let less = if node.ty.basic().is_some_and(Basic::is_signed) { Condition::SLt } else { Condition::ULt };
        self.at = node.at;
        if self.marks.is_none() || !self.is_open || matches!(node.kind, Kind::Const(_)) {
            return self.dispatch(value, less, &cases.ranges, default, &mut Vec::new());
        }
        // Only the values that match no case pass through `unmatched`.
        let (start, unmatched, mut tests) = (self.builder.block, self.builder.body.add_block(), Vec::new());
        self.dispatch(value, less, &cases.ranges, unmatched, &mut tests);
        self.start(unmatched);
        self.jump(default, &[]);
        self.mark_switch(node.at, start, tests, unmatched);
    }

    /// Adds to `tests` the block that branches to each case.
    fn dispatch(
        &mut self,
        value: Value,
        less: Condition,
        ranges: &[CaseRange],
        default: Block,
        tests: &mut Vec<(Label, Block)>,
    ) {
        if ranges.len() > MAX_LINEAR_CASES {
            let (low, high) = ranges.split_at(ranges.len() / 2);
            let halves = [(); 2].map(|()| self.builder.body.add_block());
            let is_low = self.compare_constant(less, value, high[0].first as u64);
            self.terminate(Terminator::Branch(is_low, halves.map(Into::into)));
            for (block, half) in halves.into_iter().zip([low, high]) {
                self.start(block);
                self.dispatch(value, less, half, default, tests);
            }
            return;
        }
        for &CaseRange { first, last, label } in ranges {
            let matches = if first == last {
                self.compare_constant(Condition::Eq, value, first as u64)
            } else {
                let offset = self.binary_constant(BinaryOp::Sub, value, first as u64);
                self.compare_constant(Condition::ULe, offset, (last - first) as u64)
            };
            let (target, next) = (self.block(label), self.builder.body.add_block());
            tests.push((label, self.builder.block));
            self.terminate(Terminator::Branch(matches, [target.into(), next.into()]));
            self.start(next);
        }
        self.jump(default, &[]);
    }
}
