//! Turns the usual loop of compare-and-exchange that adds to a float into one atomic addition.
//!
//! The loop would keep its whole region scalar, since it looks like one that waits for another work-item.

use super::variables::homes;
use crate::analysis::invariance::is_invariant;
use cranecl_ir::*;

/// Tells whether it found any.
pub fn find_atomic_sums(body: &mut Body) -> bool {
    if !body.instructions().any(|value| is_exchange(body, value)) {
        return false;
    }
    let flow = Flow::new(body);
    let homes = homes(body, &flow);
    let mut is_used_outside: SecondaryMap<Value, bool> = SecondaryMap::new();
    for &block in flow.order() {
        let operands = body[block].instructions.iter().flat_map(|&value| body[value].args.iter().copied());
        let is_outside = |used: Value, user: Block| {
            homes[used].and_then(|home| flow.innermost_loop(home)).is_some_and(|own| !flow.contains(own, user))
        };
        let sent =
            body[block].terminator.edges().iter().flat_map(|edge| edge.args.iter().map(|&arg| (arg, edge.target)));
        let uses = operands.chain(body[block].terminator.operands().iter().copied()).map(|used| (used, block));
        uses.chain(sent).for_each(|(used, user)| is_used_outside[used] |= is_outside(used, user));
    }
    let retry = |current| Retry { body, flow: &flow, current, homes: &homes }.as_sum(&is_used_outside);
    let sums = Vec::from_iter(flow.loops.keys().filter_map(retry));
    sums.iter().for_each(|sum| sum.apply(body));
    !sums.is_empty()
}

fn is_exchange(body: &Body, value: Value) -> bool {
    matches!(body[value].op, Op::Atomic(AtomicOp::CompareExchange, ..))
}

fn without_bitcasts(body: &Body, mut value: Value) -> Value {
    while body[value].op == Op::Cast(CastOp::Bitcast) {
        value = body[value].args[0];
    }
    value
}

struct Retry<'a> {
    body: &'a Body,
    flow: &'a Flow,
    current: Loop,
    homes: &'a SecondaryMap<Value, Option<Block>>,
}

struct Sum {
    block: Block,
    exchange: Value,
    /// The loop's own read of the sum so far, if it has one.
    read: Option<Value>,
    operand: Value,
    subtracts: bool,
    exit: Edge,
}

impl Retry<'_> {
    fn is_fixed(&self, value: Value) -> bool {
        let is_inside = |each: Value| self.homes[each].is_some_and(|home| self.flow.contains(self.current, home));
        is_invariant(self.body, value, is_inside, Op::is_pure)
    }

    /// The loop must do nothing else, leave just when the exchange is done, and give out only the old value.
    fn as_sum(&self, is_used_outside: &SecondaryMap<Value, bool>) -> Option<Sum> {
        let (body, blocks) = (self.body, self.flow.blocks_of(self.current));
        let (&block, others) = blocks.split_first()?;
        let Terminator::Branch(condition, edges) = &body[block].terminator else { return None };
        let exchange = body[block].instructions.iter().copied().find(|&value| is_exchange(body, value))?;
        let [pointer, expected, desired] = body[exchange].args[..] else { return None };

        let is_negated =
            body[*condition].op == Op::Binary(BinaryOp::Xor) && body.constant(body[*condition].args[1]) == Some(1);
        let test = &body[if is_negated { body[*condition].args[0] } else { *condition }];
        let Op::Compare(relation @ (Condition::Eq | Condition::Ne)) = test.op else { return None };
        let done = usize::from((relation == Condition::Ne) != is_negated);
        let leaves_when_done = [[exchange, expected], [expected, exchange]].iter().any(|pair| test.args[..] == *pair)
            && edges
                .iter()
                .enumerate()
                .all(|(side, edge)| self.flow.contains(self.current, edge.target) != (side == done))
            && others.iter().all(|&other| matches!(body[other].terminator, Terminator::Jump(_)));

        let (old, new) = (without_bitcasts(body, expected), &body[without_bitcasts(body, desired)]);
        let subtracts = new.op == Op::Binary(BinaryOp::FSub);
        let sides = if new.op == Op::Binary(BinaryOp::FAdd) { 2 } else { usize::from(subtracts) };
        let operand = new.args[1 - (0..sides).find(|&side| without_bitcasts(body, new.args[side]) == old)?];
        let is_read = |value: Value| {
            matches!(body[value].op, Op::Load(_) | Op::Atomic(AtomicOp::Load, MemoryOrder::Relaxed, _))
                && without_bitcasts(body, body[value].args[0]) == without_bitcasts(body, pointer)
        };
        let is_idle = |&value: &Value| {
            value == exchange
                || !is_used_outside[value] && (!body[value].op.has_effect() || value == old && is_read(old))
        };
        let is_sum = leaves_when_done
            && matches!(new.ty, Type::F32 | Type::F64)
            && !self.is_fixed(old)
            && [pointer, operand].iter().all(|&value| self.is_fixed(value))
            && blocks.iter().flat_map(|&each| body[each].params.iter().chain(&body[each].instructions)).all(is_idle);
        let read = Some(old).filter(|&old| body[old].op.has_effect());
        is_sum.then(|| Sum { block, exchange, read, operand, subtracts, exit: edges[done].clone() })
    }
}

impl Sum {
    fn apply(&self, body: &mut Body) {
        let Instruction { op: Op::Atomic(_, order, scope), ty, ref args, location } = body[self.exchange] else {
            unreachable!("it is an exchange")
        };
        let (pointer, instructions) = (args[0], std::mem::take(&mut body[self.block].instructions));
        let mut out = Builder { block: self.block, location, body: std::mem::take(body) };
        for value in instructions {
            if value == self.exchange {
                let addend = if self.subtracts { out.unary(UnaryOp::FNeg, self.operand) } else { self.operand };
                let bits = out.cast(CastOp::Bitcast, ty, addend);
                out.body[value].op = Op::Atomic(AtomicOp::FAdd, order, scope);
                out.body[value].args = Values::from_slice(&[pointer, bits]);
            } else if Some(value) == self.read {
                out.body[value].op = Op::Load(Access::aligned(1));
            }
            out.body[self.block].instructions.push(value);
        }
        out.terminate(Terminator::Jump(self.exit.clone()));
        *body = out.body;
    }
}
