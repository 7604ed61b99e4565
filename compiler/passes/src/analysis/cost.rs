//! Rough prices of instructions, in simple machine instructions. Those of scalar code are the same on all targets.

use cranecl_ir::*;
use rustc_hash::FxHashSet;

/// How often a loop is taken to run.
const ASSUMED_TRIPS: f32 = 16.0;

/// The vector registers that a value fills.
pub fn registers(target: &Target, ty: Type) -> u32 {
    (ty.bytes().max(ty.lanes.into())).div_ceil(target.register_bytes).max(1)
}

pub fn of_instruction(target: &Target, body: &Body, value: Value) -> u32 {
    use BinaryOp::*;
    let instruction = &body[value];
    let registers = registers(target, instruction.ty);
    if let Some(each) = instruction.ty.is_vector().then(|| of_emulation(target, body, instruction)).flatten() {
        return each * registers;
    }
    let each = match instruction.op {
        Op::Param | Op::Const(_) | Op::Undef | Op::Query(..) | Op::SlotAddress(_) | Op::GlobalAddress(_) => 0,
        Op::Cast(CastOp::Bitcast | CastOp::Truncate) | Op::Get(_) | Op::Set(_) => 0,
        Op::Binary(SDiv | UDiv | SRem | URem) if body.constant(instruction.args[1]).is_some() => 4,
        Op::Binary(SDiv | UDiv | SRem | URem) => 12,
        Op::Binary(FDiv) | Op::Unary(UnaryOp::Sqrt) => 8,
        // There a vector that is built of others' lanes is a shuffle.
        Op::Build if target.is_rich => {
            let is_loose = |&&lane: &&Value| !matches!(body[lane].op, Op::Extract(_) | Op::Const(_) | Op::Undef);
            return 2 * registers + instruction.args.iter().filter(is_loose).count() as u32;
        }
        // AVX2 moves each source's lanes by themselves, and blends them.
        Op::Weave(_) if target.is_rich && !target.has_mask_registers => 3,
        Op::Build => return instruction.ty.lanes.into(),
        Op::Call(_) | Op::CallEachLane(_) | Op::Printf => 100,
        Op::Host(HostCalls::Journalled | HostCalls::Noted) | Op::Append => 12,
        Op::Host(_) | Op::Clock => 30,
        Op::Atomic(..) | Op::CrossLane(..) | Op::Count(_) => 4,
        _ => 1,
    };
    each * registers
}

/// The price for each register of a vector operation that is no single instruction.
fn of_emulation(target: &Target, body: &Body, Instruction { op, ty, args, .. }: &Instruction) -> Option<u32> {
    use BinaryOp::*;
    let from = body[*args.first()?].ty.scalar;
    let by_lanes = |each: u32| (each + 3) * u32::from(ty.lanes).min(target.register_bytes / ty.scalar.bytes());
    let is_wide = ty.scalar.bits() >= 32;
    Some(match (*op, from) {
        (Op::Binary(Shl | LShr), _) | (Op::Binary(AShr), Scalar::I32) if target.is_rich && is_wide => return None,
        (Op::Binary(AShr | Rotl | SMin | SMax | UMin | UMax) | Op::Unary(UnaryOp::Clz), _)
        | (Op::Cast(CastOp::SignedToFloat | CastOp::UnsignedToFloat), _)
            if target.has_mask_registers && is_wide =>
        {
            return None;
        }
        (Op::Binary(Mul), Scalar::I64) | (Op::Cast(CastOp::FloatToSigned | CastOp::FloatToUnsigned), _)
            if target.has_mask_registers =>
        {
            4
        }
        (Op::Binary(Shl | LShr | AShr | Rotl), _) if target.is_rich => 4,
        (Op::Binary(op @ (Shl | LShr | AShr | Rotl)), _) if !matches!(body[args[1]].op, Op::Const(_) | Op::Splat) => {
            match (op, from) {
                (Shl, Scalar::I32) => 5,
                (_, Scalar::I32) => 13,
                _ => by_lanes(1),
            }
        }
        (Op::Unary(UnaryOp::Clz), Scalar::I32) | (Op::Unary(UnaryOp::Ctz), _) => 8,
        (Op::Binary(SDiv | UDiv | SRem | URem), Scalar::I32) => 24,
        (Op::Binary(SDiv | UDiv | SRem | URem), _) => by_lanes(12),
        (Op::Binary(SMulHi | UMulHi), Scalar::I64) | (Op::Unary(UnaryOp::Clz), _) => by_lanes(1),
        (Op::Cast(CastOp::SignedToFloat | CastOp::UnsignedToFloat), Scalar::I64) => by_lanes(1),
        (Op::Cast(CastOp::FloatToSigned | CastOp::FloatToUnsigned), _) if ty.scalar == Scalar::I64 => by_lanes(2),
        (Op::Binary(Mul), Scalar::I64 | Scalar::I8)
        | (Op::Binary(SMulHi | UMulHi) | Op::Unary(UnaryOp::Popcount), _) => 7,
        (Op::Cast(CastOp::FloatToSigned | CastOp::FloatToUnsigned | CastOp::UnsignedToFloat), _) => 4,
        (Op::Binary(Rotl), _) | (Op::Binary(AShr | SMin | SMax | UMin | UMax), Scalar::I64) => 3,
        (Op::Cast(CastOp::Truncate), _) => from.bits() / ty.scalar.bits(),
        _ => return None,
    })
}

pub fn of_block(target: &Target, body: &Body, block: Block) -> u32 {
    let instructions = || body[block].instructions.iter().copied();
    // The lanes of a shuffle are never taken out.
    let lanes = instructions()
        .filter(|&value| target.is_rich && body[value].op == Op::Build)
        .flat_map(|value| &body[value].args);
    let shuffled: FxHashSet<Value> = lanes.copied().filter(|&lane| matches!(body[lane].op, Op::Extract(_))).collect();
    1 + instructions()
        .filter(|value| !shuffled.contains(value))
        .map(|value| of_instruction(target, body, value))
        .sum::<u32>()
}

/// How often a block is taken to run in one call.
pub fn frequency(body: &Body, flow: &Flow, block: Block) -> f32 {
    let rarity = if body[block].cold { 1e-3 } else { 1.0 };
    rarity * ASSUMED_TRIPS.powi(flow.depth(block).min(6) as i32)
}

/// The price of one call.
pub fn of_body(target: &Target, body: &Body, flow: &Flow) -> f32 {
    flow.order().iter().map(|&block| frequency(body, flow, block) * of_block(target, body, block) as f32).sum()
}

/// The number of instructions, terminators included.
pub fn size(body: &Body) -> usize {
    body.blocks.values().map(|block| block.instructions.len() + 1).sum()
}
