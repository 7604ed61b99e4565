//! Algebraic identities. Constants move to the right, and outwards through sums, where addressing absorbs them.

use super::{constant, extension, is_non_negative, with_constant};
use crate::emitter::Emitter;
use cranecl_ir::BinaryOp::*;
use cranecl_ir::*;

pub fn unary(out: &mut Emitter, op: UnaryOp, a: Value) -> Option<Value> {
    let Op::Unary(inner) = out.body[a].op else { return None };
    let operand = out.body[a].args[0];
    match (op, inner) {
        (UnaryOp::FNeg, UnaryOp::FNeg) => Some(operand),
        (UnaryOp::FAbs, UnaryOp::FNeg | UnaryOp::FAbs) => Some(out.unary(op, operand)),
        _ => None,
    }
}

pub fn binary(out: &mut Emitter, op: BinaryOp, ty: Type, a: Value, b: Value) -> Option<Value> {
    let commutes = matches!(op, Add | Mul | SMulHi | UMulHi | And | Or | Xor | SMin | SMax | UMin | UMax | FAdd | FMul);
    if commutes && constant(out, a).is_some() {
        return Some(out.binary(op, b, a));
    }
    if let Some(narrow) = of_extensions(out, op, ty, a, b) {
        return Some(narrow);
    }
    if let Some(bits) = constant(out, b) {
        return if ty.scalar.is_float() {
            float_constant(out, op, ty, a, bits)
        } else {
            by_constant(out, op, ty, a, bits)
        };
    }
    match op {
        And | Or | SMin | SMax | UMin | UMax if a == b => Some(a),
        Sub | Xor if a == b => Some(out.constant(ty, 0)),
        Add | Sub => sum(out, op, a, b),
        _ => None,
    }
}

fn sum(out: &mut Emitter, op: BinaryOp, a: Value, b: Value) -> Option<Value> {
    if op == Sub && out.body[a].op == Op::Binary(Add) {
        let terms = &out.body[a].args;
        if let Some(index) = terms.iter().position(|&term| term == b) {
            return Some(terms[1 - index]);
        }
    }
    if let Some((term, bits)) = with_constant(out, a, Add) {
        let rest = out.binary(op, term, b);
        return Some(out.binary_constant(Add, rest, bits));
    }
    let (term, bits) = with_constant(out, b, Add)?;
    let rest = out.binary(op, a, term);
    Some(out.binary_constant(op, rest, bits))
}

fn by_constant(out: &mut Emitter, op: BinaryOp, ty: Type, a: Value, bits: u64) -> Option<Value> {
    let (ones, width) = (ty.scalar.ones(), u64::from(ty.scalar.bits()));
    match op {
        Add | Sub | Or | Xor | Shl | LShr | AShr | Rotl | UMax if bits == 0 => return Some(a),
        Mul | And | UMin | SMulHi | UMulHi if bits == 0 => return Some(out.constant(ty, 0)),
        And | UMin if bits == ones => return Some(a),
        Or if bits == ones => return Some(out.constant(ty, ones)),
        Sub => return Some(out.binary_constant(Add, a, bits.wrapping_neg())),
        Mul if bits.is_power_of_two() => return Some(out.binary_constant(Shl, a, bits.trailing_zeros().into())),
        Shl | LShr | AShr | Rotl if bits >= width => return Some(out.binary_constant(op, a, bits % width)),
        AShr if is_non_negative(&out.body, a) => return Some(out.binary_constant(LShr, a, bits)),
        SMax if bits == 0 && is_non_negative(&out.body, a) => return Some(a),
        SDiv | UDiv if bits <= 1 => return Some(a),
        SRem | URem if bits <= 1 => return Some(out.constant(ty, 0)),
        UDiv if bits.is_power_of_two() => return Some(out.binary_constant(LShr, a, bits.trailing_zeros().into())),
        URem if bits.is_power_of_two() => return Some(out.binary_constant(And, a, bits - 1)),
        SDiv | SRem if bits <= ones >> 1 && is_non_negative(&out.body, a) => {
            return Some(out.binary_constant(if op == SDiv { UDiv } else { URem }, a, bits));
        }
        _ => {}
    }
    if let Some((inner, first)) = with_constant(out, a, op) {
        match op {
            Add | Mul | And | Or | Xor => {
                return Some(out.binary_constant(op, inner, eval::binary(op, ty.scalar, first, bits)));
            }
            Shl | LShr | AShr if first + bits < width => return Some(out.binary_constant(op, inner, first + bits)),
            _ => {}
        }
    }
    if matches!(op, Shl | Mul)
        && ty == Type::I64
        && let Some((term, addend)) = with_constant(out, a, Add)
    {
        let scaled = out.binary_constant(op, term, bits);
        return Some(out.binary_constant(Add, scaled, eval::binary(op, ty.scalar, addend, bits)));
    }
    None
}

fn float_constant(out: &mut Emitter, op: BinaryOp, ty: Type, a: Value, bits: u64) -> Option<Value> {
    let number = eval::float(ty.scalar, bits);
    let with_normal_inverse = if ty.scalar == Scalar::F16 { 1e-4..1e4 } else { 1e-30..1e30 };
    let is_power_of_two = number.to_bits() << 12 == 0 && with_normal_inverse.contains(&number.abs());
    match op {
        FMul | FDiv if number == 1.0 => Some(a),
        FDiv if is_power_of_two => Some(out.binary_constant(FMul, a, eval::float_bits(ty.scalar, 1.0 / number))),
        _ => None,
    }
}

/// Does before extending what gives the same either way: logic on conditions, and division of `size_t` ids.
fn of_extensions(out: &mut Emitter, op: BinaryOp, ty: Type, a: Value, b: Value) -> Option<Value> {
    let (kind, narrow_a) = extension(out, a)?;
    let narrow = out.type_of(narrow_a);
    let allowed = match (narrow.scalar, op) {
        (Scalar::Bool | Scalar::I32, And | Or | Xor) => true,
        (Scalar::I32, UDiv | URem | UMin | UMax) => kind == CastOp::ZeroExtend,
        (Scalar::I32, LShr) => kind == CastOp::ZeroExtend && constant(out, b).is_some_and(|count| count < 32),
        _ => false,
    };
    let narrow_b = allowed.then(|| super::casts::unextended(out, b, kind, narrow))??;
    let result = out.binary(op, narrow_a, narrow_b);
    Some(out.cast(kind, ty, result))
}
