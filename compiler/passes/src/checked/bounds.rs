//! Drops the tests of bounds that can't fail.

use super::ranges::Ranges;
use cranecl_ir::*;

/// Tells whether there were any.
pub fn fold_bounds(body: &mut Body, ranges: &Ranges) -> bool {
    let mut has_folded = false;
    for &test in &ranges.passed {
        if matches!(body[test].op, Op::Within(align) if known_zeros(body, body[test].args[0]) >= align.trailing_zeros())
        {
            (body[test].op, body[test].args, has_folded) = (Op::Const(1), Values::new(), true);
        }
    }
    let Body { blocks, values, .. } = body;
    blocks.values_mut().for_each(|block| block.instructions.retain(|&value| !values[value].op.is_floating()));
    has_folded
}

/// The low bits that are surely zero.
pub fn known_zeros(body: &Body, value: Value) -> u32 {
    zeros_within(body, value, 4)
}

fn zeros_within(body: &Body, value: Value, depth: u32) -> u32 {
    let Instruction { op, ref args, .. } = body[value];
    let of = |index: usize| if depth == 0 { 0 } else { zeros_within(body, args[index], depth - 1) };
    match op {
        Op::Const(bits) => bits.trailing_zeros(),
        Op::Binary(BinaryOp::Add | BinaryOp::Sub) => of(0).min(of(1)),
        Op::Binary(BinaryOp::Mul) => of(0) + of(1),
        Op::Binary(BinaryOp::Shl) => of(0) + body.constant(args[1]).map_or(0, |count| count as u32 % 64),
        _ => 0,
    }
}
