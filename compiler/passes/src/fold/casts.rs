//! Chains of casts, and arithmetic done in the narrow type whose bits alone are wanted.

use super::{constant, extension, is_non_negative};
use crate::emitter::Emitter;
use cranecl_ir::CastOp::*;
use cranecl_ir::*;

/// How many levels of arithmetic one truncation may sink through.
const NARROWING_DEPTH: u32 = 4;

pub fn cast(out: &mut Emitter, op: CastOp, to: Type, a: Value) -> Option<Value> {
    let from = out.type_of(a);
    if op == Bitcast {
        return match out.body[a].op {
            _ if from == to => Some(a),
            Op::Cast(Bitcast) => Some(out.cast(Bitcast, to, out.body[a].args[0])),
            _ => None,
        };
    }
    if let Some((kind, inner)) = extension(out, a) {
        let inner_type = out.type_of(inner).scalar;
        match (op, kind) {
            (Truncate, _) => return Some(out.resize(inner, to.scalar, kind)),
            (ZeroExtend | SignExtend, ZeroExtend) | (SignExtend, SignExtend) => return Some(out.cast(kind, to, inner)),
            (SignedToFloat, SignExtend) if inner_type == Scalar::I32 => return Some(out.cast(op, to, inner)),
            (SignedToFloat | UnsignedToFloat, ZeroExtend) if inner_type == Scalar::I32 => {
                return Some(out.cast(UnsignedToFloat, to, inner));
            }
            _ => {}
        }
    }
    match (op, out.body[a].op) {
        (SignExtend, _) if is_non_negative(&out.body, a) => Some(out.cast(ZeroExtend, to, a)),
        (UnsignedToFloat, _) if is_non_negative(&out.body, a) => Some(out.cast(SignedToFloat, to, a)),
        (Truncate, Op::Cast(Truncate)) => Some(out.cast(Truncate, to, out.body[a].args[0])),
        (ZeroExtend, Op::Cast(Truncate)) if to.scalar == Scalar::I32 && out.type_of(out.body[a].args[0]) == to => {
            Some(out.binary_constant(BinaryOp::And, out.body[a].args[0], from.scalar.ones()))
        }
        (FloatResize, Op::Cast(FloatResize)) if out.type_of(out.body[a].args[0]).bytes() < from.bytes() => {
            let exact = out.body[a].args[0];
            (out.type_of(exact) == to).then_some(exact)
        }
        (Truncate, Op::Binary(op)) if narrows_freely(out, a, to.scalar, NARROWING_DEPTH) => {
            let [left, right] = [0, 1].map(|index| out.cast(Truncate, to, out.body[a].args[index]));
            Some(out.binary(op, left, right))
        }
        _ => None,
    }
}

/// Whether the low bits of a value can be had with no truncation left over.
fn narrows_freely(out: &Emitter, value: Value, to: Scalar, depth: u32) -> bool {
    use BinaryOp::*;
    let Instruction { op, args, .. } = &out.body[value];
    let operand = |index: usize| depth > 0 && narrows_freely(out, args[index], to, depth - 1);
    match *op {
        Op::Const(_) | Op::Undef => true,
        Op::Cast(ZeroExtend | SignExtend) => out.type_of(args[0]).scalar.bits() <= to.bits(),
        Op::Binary(Add | Sub | And | Or | Xor) => operand(0) && operand(1),
        Op::Binary(Mul) => to != Scalar::I8 && operand(0) && operand(1),
        Op::Binary(Shl) => constant(out, args[1]).is_some_and(|count| count < to.bits().into()) && operand(0),
        _ => false,
    }
}

/// The value of type `narrow` whose extension of this kind is `value`, if one is at hand.
pub fn unextended(out: &mut Emitter, value: Value, kind: CastOp, narrow: Type) -> Option<Value> {
    if let Some(bits) = constant(out, value) {
        let low = bits & narrow.scalar.ones();
        return (eval::cast(kind, narrow.scalar, out.type_of(value).scalar, low) == bits)
            .then(|| out.constant(narrow, low));
    }
    let (own_kind, inner) = extension(out, value)?;
    (out.type_of(inner) == narrow && (own_kind == kind || is_non_negative(&out.body, inner))).then_some(inner)
}
