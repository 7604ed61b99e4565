//! Replaces an instruction, as it is emitted, with something simpler that gives exactly the same bits.

mod arithmetic;
mod casts;
mod conditions;
pub mod lanes;
mod memory;

use crate::emitter::Emitter;
use cranecl_ir::*;

pub fn instruction(out: &mut Emitter, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
    if let Some(bits) = evaluate(&out.body, op, ty, args, |arg| constant(out, arg)) {
        return Some(out.constant(ty, bits));
    }
    if ty.is_vector()
        && let Some(simpler) = lanes::of_splats(out, op, ty, args).or_else(|| lanes::of_constants(out, op, ty, args))
    {
        return Some(simpler);
    }
    match op {
        Op::Unary(op) => arithmetic::unary(out, op, args[0]),
        Op::Binary(op) => arithmetic::binary(out, op, ty, args[0], args[1]),
        Op::Compare(condition) => conditions::compare(out, condition, ty, args[0], args[1]),
        Op::Select => conditions::select(out, ty, args[0], args[1], args[2]),
        Op::Cast(op) => casts::cast(out, op, ty, args[0]),
        Op::Splat => lanes::splat(out, ty, args[0]),
        Op::Build => lanes::build(out, ty, args),
        Op::Extract(lane) => lanes::extract(out, ty, args[0], lane),
        Op::Insert(lane) => lanes::insert(out, ty, args[0], lane, args[1]),
        Op::MaskBits => lanes::mask_bits(out, args[0]),
        Op::PointerAdd => memory::pointer_add(out, args[0], args[1]),
        Op::Load(access) if !access.volatile => memory::load(out, ty, args[0]),
        Op::ImageFormat => memory::image_format(out, args[0]),
        _ => None,
    }
}

/// The bits in each lane of an arithmetic instruction's result, if those of its operands are known.
pub fn evaluate(body: &Body, op: Op, ty: Type, args: &[Value], known: impl Fn(Value) -> Option<u64>) -> Option<u64> {
    let first = known(*args.first()?)?;
    let from = body[args[0]].ty;
    Some(match op {
        Op::Unary(op) => eval::unary(op, ty.scalar, first),
        Op::Binary(op) => eval::binary(op, ty.scalar, first, known(args[1])?),
        Op::Compare(condition) => eval::compare(condition, from.scalar, first, known(args[1])?).into(),
        Op::Cast(op) if from.lanes == ty.lanes => eval::cast(op, from.scalar, ty.scalar, first),
        Op::Fma => eval::fma(ty.scalar, first, known(args[1])?, known(args[2])?),
        Op::Select => known(args[if first != 0 { 1 } else { 2 }])?,
        Op::Within(align) => eval::within(align, first, known(args[1])?).into(),
        Op::MaskBits => first * (u64::MAX >> (64 - from.lanes)),
        _ => return None,
    })
}

fn constant(out: &Emitter, value: Value) -> Option<u64> {
    match out.body[value].op {
        Op::Const(bits) => Some(bits),
        Op::Undef => Some(0),
        _ => None,
    }
}

/// The first operand and the constant second operand of `value`, if `op` makes it.
fn with_constant(out: &Emitter, value: Value, op: BinaryOp) -> Option<(Value, u64)> {
    let instruction = &out.body[value];
    (instruction.op == Op::Binary(op)).then(|| Some((instruction.args[0], constant(out, instruction.args[1])?)))?
}

/// The kind of extension that makes `value`, and what is extended.
fn extension(out: &Emitter, value: Value) -> Option<(CastOp, Value)> {
    match out.body[value].op {
        Op::Cast(op @ (CastOp::ZeroExtend | CastOp::SignExtend)) => Some((op, out.body[value].args[0])),
        _ => None,
    }
}

/// Whether the top bit is surely clear.
pub fn is_non_negative(body: &Body, value: Value) -> bool {
    fn within(body: &Body, value: Value, depth: u32) -> bool {
        let Instruction { op, ty, args, .. } = &body[value];
        let operand = |index: usize| depth > 0 && within(body, args[index], depth - 1);
        match *op {
            Op::Const(bits) => eval::signed(ty.scalar, bits) >= 0,
            // Queries are narrowed only where the launch's sizes allow it.
            Op::Query(..) => *ty == Type::I32,
            Op::Cast(CastOp::ZeroExtend) => true,
            Op::Cast(CastOp::Truncate) => {
                let (wide, dropped) = (&body[args[0]], body[args[0]].ty.scalar.bits() - ty.scalar.bits());
                wide.op == Op::Binary(BinaryOp::LShr)
                    && body
                        .constant(wide.args[1])
                        .is_some_and(|count| (dropped + 1..wide.ty.scalar.bits()).contains(&(count as u32)))
            }
            Op::Binary(BinaryOp::LShr) => {
                body.constant(args[1]).is_some_and(|count| count % u64::from(ty.scalar.bits()) != 0) || operand(0)
            }
            Op::Binary(BinaryOp::And | BinaryOp::UMin | BinaryOp::SMax) => operand(1) || operand(0),
            Op::Binary(BinaryOp::Or | BinaryOp::Xor | BinaryOp::SMin) => operand(1) && operand(0),
            Op::Binary(BinaryOp::UDiv | BinaryOp::URem | BinaryOp::AShr) => operand(0),
            _ => false,
        }
    }
    within(body, value, 3)
}
