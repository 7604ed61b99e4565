//! Coverage's counts in vector code, where one addition serves all lanes.
//!
//! A count is an effect, so it would rule out every guard after it. The first few are therefore *held*: vector code
//! keeps them in variables, which it adds to the counters when it ends, and forgets if it refuses its work-items.

use super::widen::Widener;
use crate::scalar::variables::promote_variables;
use cranecl_ir::*;

/// Each is added at the end of every vector, whether or not it was reached.
const MAX_HELD: usize = 32;

/// The pairs of counters that are held, each by its first.
pub struct Held(Vec<u32>);

impl Held {
    pub fn new(body: &Body, flow: &Flow) -> Self {
        let mut held = Vec::new();
        for &value in flow.order().iter().flat_map(|&block| &body[block].instructions) {
            match body[value].op {
                Op::Count(counter) if held.len() < MAX_HELD && !held.contains(&counter) => held.push(counter),
                _ => {}
            }
        }
        Self(held)
    }

    fn position(&self, op: Op) -> Option<usize> {
        self.0.iter().position(|&counter| op == Op::Count(counter))
    }

    /// Whether a vector can't be started again after this operation.
    pub fn commits(&self, op: Op) -> bool {
        op.has_effect() && self.position(op).is_none()
    }

    /// Takes vector code, which returns false where it refuses.
    pub fn put_off(&self, body: Body) -> Body {
        if self.0.is_empty() {
            return body;
        }
        let mut out = Builder { block: body.entry(), body, location: None };
        let totals = Vec::from_iter(self.0.iter().map(|_| [(); 2].map(|()| out.body.variables.push(Type::I64))));
        let zero = out.constant(Type::I64, 0);
        for block in out.body.blocks.keys() {
            out.block = block;
            let instructions = std::mem::take(&mut out.body[block].instructions);
            if block == out.body.entry() {
                totals.as_flattened().iter().for_each(|&total| out.set(total, zero));
            }
            for value in instructions {
                let Some(index) = self.position(out.body[value].op) else {
                    out.body[block].instructions.push(value);
                    continue;
                };
                let [condition, amount] = [0, 1].map(|operand| out.body[value].args[operand]);
                for (total, [if_true, if_false]) in totals[index].into_iter().zip([[amount, zero], [zero, amount]]) {
                    let (before, more) = (out.get(total), out.select(condition, if_true, if_false));
                    let after = out.binary(BinaryOp::Add, before, more);
                    out.set(total, after);
                }
            }
            if matches!(&out.body[block].terminator, Terminator::Return(is_done) if out.body.constant(is_done[0]) == Some(1))
            {
                for (&counter, totals) in self.0.iter().zip(&totals) {
                    let amounts = totals.map(|total| out.get(total));
                    count_both(&mut out, counter, amounts);
                }
            }
        }
        promote_variables(&mut out.body);
        out.body
    }
}

fn count_both(out: &mut impl Emit, counter: u32, amounts: [Value; 2]) {
    for (side, amount) in [1, 0].into_iter().zip(amounts) {
        let side = out.constant(Type::BOOL, side);
        out.emit(Op::Count(counter), Type::VOID, &[side, amount]);
    }
}

impl Widener<'_> {
    /// In one work-item's code the amount is 1.
    pub(super) fn count(&mut self, counter: u32, condition: Value) {
        let active = match self.mask {
            Some(mask) => self.population(mask),
            None => self.out.constant(Type::I64, self.lanes.count.into()),
        };
        if self.shape(condition).is_uniform() {
            let condition = self.base(condition);
            self.out.emit(Op::Count(counter), Type::VOID, &[condition, active]);
            return;
        }
        let holds = self.vector(condition);
        let holds = self.mask.map_or(holds, |mask| self.out.binary(BinaryOp::And, mask, holds));
        let taken = self.population(holds);
        let others = self.out.binary(BinaryOp::Sub, active, taken);
        count_both(&mut self.out, counter, [taken, others]);
    }

    fn population(&mut self, mask: Value) -> Value {
        let bits = self.bits(mask);
        self.out.unary(UnaryOp::Popcount, bits)
    }
}
