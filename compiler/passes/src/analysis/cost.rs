//! Rough prices of instructions, in simple machine instructions. They don't depend on the host.

use super::Flow;
use cranecl_ir::{BinaryOp, Block, Body, CastOp, Instruction, Op, Type, UnaryOp};

const REGISTER_BYTES: u32 = 16;
/// How often a loop is taken to run.
const ASSUMED_TRIPS: f32 = 16.0;

/// The vector registers that a value fills.
pub fn registers(ty: Type) -> u32 {
    (ty.bytes().max(ty.lanes.into())).div_ceil(REGISTER_BYTES).max(1)
}

pub fn of_instruction(instruction: &Instruction) -> u32 {
    use BinaryOp::*;
    let each = match instruction.op {
        Op::Param | Op::Const(_) | Op::Undef | Op::Query(..) | Op::SlotAddress(_) | Op::GlobalAddress(_) => 0,
        Op::Cast(CastOp::Bitcast | CastOp::Truncate) | Op::Get(_) | Op::Set(_) | Op::CallResult(_) => 0,
        Op::Binary(SDiv | UDiv | SRem | URem) => 12,
        Op::Binary(FDiv) | Op::Unary(UnaryOp::Sqrt) => 8,
        Op::Build => return instruction.ty.lanes.into(),
        Op::Call(_) | Op::CallEachLane(_) | Op::Printf => 100,
        Op::Atomic(..) => 4,
        _ => 1,
    };
    each * registers(instruction.ty)
}

pub fn of_block(body: &Body, block: Block) -> u32 {
    1 + body[block].instructions.iter().map(|&value| of_instruction(&body[value])).sum::<u32>()
}

/// How often a block is taken to run in one call.
pub fn frequency(body: &Body, flow: &Flow, block: Block) -> f32 {
    let rarity = if body[block].cold { 1e-3 } else { 1.0 };
    rarity * ASSUMED_TRIPS.powi(flow.depth(block).min(6) as i32)
}

/// The price of one call.
pub fn of_body(body: &Body, flow: &Flow) -> f32 {
    flow.order().iter().map(|&block| frequency(body, flow, block) * of_block(body, block) as f32).sum()
}

/// The number of instructions, terminators included.
pub fn size(body: &Body) -> usize {
    body.blocks.values().map(|block| block.instructions.len() + 1).sum()
}
