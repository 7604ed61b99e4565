//! Chooses the values that are emitted at their only user, not where they stand.
//!
//! So a load becomes a memory operand, a comparison sets the flags for its branch, and an address holds no register
//! before it is wanted. A few cheap operations are *transparent*: each of several users may do them again, as part of
//! an addressing mode for instance. Nothing is moved into one of those, as it could then be done twice.

use cranecl_ir::*;

/// How many deferred values may be nested, which bounds the selector's recursion.
const MAX_DEPTH: u8 = 10;

#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub home: Option<Block>,
    pub uses: u8,
    /// Those that take it as a scalar, not as a lane of a new vector.
    pub scalar_uses: u8,
    /// Of a vector, the lanes that are taken out as scalars.
    pub extracted_lanes: u8,
    pub is_deferred: bool,
}

#[derive(Clone, Copy)]
struct Site {
    block: Block,
    /// The instructions with effects that come between it and its block's end.
    effects_after: u32,
    depth: u8,
    op: Op,
}

pub fn is_transparent(body: &Body, value: Value) -> bool {
    let Instruction { op, ty, ref args, .. } = body[value];
    match op {
        Op::PointerAdd | Op::Compare(_) => !ty.is_vector(),
        Op::Binary(BinaryOp::Shl) => ty == Type::I64 && body.constant(args[1]).is_some_and(|count| count <= 3),
        Op::Binary(BinaryOp::Xor) => ty.scalar == Scalar::Bool && body.constant(args[1]).is_some(),
        Op::Unary(UnaryOp::FNeg) => true,
        _ => false,
    }
}

pub fn is_logic(op: Op) -> bool {
    matches!(op, Op::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Xor))
}

pub fn usage(body: &Body, order: &[Block], target: &Target) -> SecondaryMap<Value, Usage> {
    let mut all = count_uses(body, order);
    let mut users: SecondaryMap<Value, Option<Site>> = SecondaryMap::with_capacity(body.values.len());
    for &block in order {
        let mut effects_after = 0;
        if let Terminator::Branch(condition, _) = body[block].terminator {
            users[condition] = Some(Site { block, effects_after, depth: 0, op: Op::Select });
        }
        for &value in body[block].instructions.iter().rev() {
            let Instruction { op, ty, ref args, .. } = body[value];
            effects_after += u32::from(op.has_effect());
            let user =
                users[value].filter(|user| all[value].uses == 1 && user.block == block && user.depth < MAX_DEPTH);
            let moved = user.filter(|user| match op {
                Op::Load(access) => {
                    !access.volatile && user.effects_after == effects_after && (user.op.is_pure() || !ty.is_vector())
                }
                // AVX-512 broadcasts a memory operand, and compares under a mask.
                Op::Splat
                    if target.has_mask_registers && ty.scalar.is_float() && ty.bytes() <= target.register_bytes =>
                {
                    let is_arithmetic = matches!(user.op, Op::Fma | Op::Binary(_));
                    is_arithmetic && ty.bytes() >= 16 && ty.lanes != 3 && matches!(body[args[0]].op, Op::Load(_))
                }
                Op::Compare(_) if target.has_mask_registers && ty.is_vector() => user.op == Op::Binary(BinaryOp::And),
                _ if ty.is_vector() => {
                    is_logic(op) && is_logic(user.op) && user.depth == 0 && ty.scalar != Scalar::Bool
                }
                // It may become a load, which the passes keep ahead of stores on purpose.
                Op::Extract(_) => user.effects_after == effects_after || user.depth == 0,
                _ => op.is_pure() && !ty.scalar.is_float(),
            });
            let is_constant = match op {
                Op::Build => args.iter().all(|&arg| body[arg].op.is_floating()),
                _ => matches!(op, Op::SlotAddress(_) | Op::GlobalAddress(_)),
            };
            let is_only_a_lane = matches!(op, Op::Extract(_)) && all[value].scalar_uses == 0;
            all[value].is_deferred = moved.is_some() || is_constant || is_only_a_lane;
            let here = Site { block, effects_after, depth: 0, op };
            let site = moved.map_or(here, |user| Site { depth: user.depth + 1, op, ..user });
            let takes_operands = !matches!(op, Op::Extract(_)) && (moved.is_some() || !is_transparent(body, value));
            args.iter().for_each(|&arg| users[arg] = takes_operands.then_some(site));
        }
    }
    all
}

fn count_uses(body: &Body, order: &[Block]) -> SecondaryMap<Value, Usage> {
    let mut all: SecondaryMap<Value, Usage> = SecondaryMap::with_capacity(body.values.len());
    let note = |usage: &mut Usage, is_as_lane: bool| {
        usage.uses = usage.uses.saturating_add(1);
        usage.scalar_uses = usage.scalar_uses.saturating_add((!is_as_lane).into());
    };
    for &block in order {
        for &value in body[block].params.iter().chain(&body[block].instructions) {
            all[value].home = Some(block);
            let takes_lanes = matches!(body[value].op, Op::Build | Op::Splat);
            body[value].args.iter().for_each(|&arg| note(&mut all[arg], takes_lanes));
        }
        body[block].terminator.uses().for_each(|used| note(&mut all[used], false));
    }
    for &value in order.iter().flat_map(|&block| &body[block].instructions) {
        if matches!(body[value].op, Op::Extract(_)) && all[value].scalar_uses > 0 {
            let count = &mut all[body[value].args[0]].extracted_lanes;
            *count = count.saturating_add(1);
        }
    }
    all
}
