//! Guesses how often a counted loop runs, from its constants and its function's arguments.

use crate::fold::evaluate;
use crate::scalar::share_addresses::without_constant;
use cranecl_ir::*;

/// How deep an expression is looked into.
const DEPTH: u32 = 5;

/// An integer's bits, if they follow from those of the function's arguments that are known.
pub fn value_given(body: &Body, value: Value, arguments: &[Option<u64>]) -> Option<u64> {
    fn within(body: &Body, value: Value, arguments: &[Option<u64>], depth: u32) -> Option<u64> {
        let Instruction { op, ty, ref args, .. } = body[value];
        match op {
            Op::Const(bits) => Some(bits),
            Op::Param => *arguments.get(body.params().iter().position(|&param| param == value)?)?,
            _ => evaluate(body, op, ty, args, |arg| within(body, arg, arguments, depth.checked_sub(1)?)),
        }
    }
    within(body, value, arguments, DEPTH).filter(|_| body[value].ty.scalar.is_integer())
}

/// For a loop that ends when a counter with a constant step comes to a known limit. An unknown start counts as zero.
pub fn trips(body: &Body, flow: &Flow, current: Loop, arguments: &[Option<u64>]) -> Option<u64> {
    let header = flow.loops[current].header;
    let brought = |index: usize, is_inside: bool| {
        let from = flow.predecessors(header).iter().find(|&&from| flow.contains(current, from) == is_inside)?;
        body[*from].terminator.edges().iter().find(|edge| edge.target == header).map(|edge| edge.args[index])
    };
    let number = |value: Value| Some(eval::signed(body[value].ty.scalar, value_given(body, value, arguments)?));
    let until = |counter: Value, limit: Value| {
        let counter = without_constant(body, counter, Op::Binary(BinaryOp::Add)).map_or(counter, |(param, _)| param);
        let index = body[header].params.iter().position(|&param| param == counter)?;
        let (_, step) = without_constant(body, brought(index, true)?, Op::Binary(BinaryOp::Add))?;
        let distance = number(limit)?.checked_sub(number(brought(index, false)?).unwrap_or(0))?;
        u64::try_from(distance.checked_div(step)?).ok()
    };
    let exit_test = |&block: &Block| match &body[block].terminator {
        Terminator::Branch(condition, edges) if edges.iter().any(|edge| !flow.contains(current, edge.target)) => {
            let Instruction { op: Op::Compare(_), args, .. } = &body[*condition] else { return None };
            until(args[0], args[1]).or_else(|| until(args[1], args[0]))
        }
        _ => None,
    };
    flow.blocks_of(current)
        .iter()
        .filter(|&&block| flow.innermost_loop(block) == Some(current))
        .filter_map(exit_test)
        .min()
}
