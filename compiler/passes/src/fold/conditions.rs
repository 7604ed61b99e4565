//! Comparisons and selections.

use super::casts::unextended;
use super::{constant, extension, is_non_negative, with_constant};
use crate::emitter::Emitter;
use cranecl_ir::Condition::*;
use cranecl_ir::*;

pub fn compare(out: &mut Emitter, condition: Condition, ty: Type, a: Value, b: Value) -> Option<Value> {
    let operands = out.type_of(a).scalar;
    if operands.is_float() {
        return None;
    }
    if a == b {
        return Some(out.constant(ty, matches!(condition, Eq | SLe | ULe).into()));
    }
    if matches!(condition, Eq | Ne) && constant(out, a).is_some() {
        return Some(out.compare(condition, b, a));
    }
    if operands == Scalar::Bool {
        let differ = out.binary(BinaryOp::Xor, a, b);
        return Some(if condition == Ne { differ } else { out.not(differ) });
    }
    if (condition == SLt && constant(out, b) == Some(0) && is_non_negative(&out.body, a))
        || (condition == ULt && constant(out, b) == Some(0))
    {
        return Some(out.constant(ty, 0));
    }
    if condition == SLe && constant(out, a) == Some(0) && is_non_negative(&out.body, b) {
        return Some(out.constant(ty, 1));
    }
    of_two_outcomes(out, condition, ty, a, b)
        .or_else(|| of_chosen_truths(out, condition, a, b))
        .or_else(|| of_extensions(out, condition, a, b))
}

/// A value that is one of two constants, by a condition with as many lanes: that condition, and the constants.
fn two_outcomes(out: &Emitter, value: Value) -> Option<(Value, [u64; 2])> {
    let Instruction { op, ty, args, .. } = &out.body[value];
    let outcomes = match *op {
        Op::Cast(CastOp::ZeroExtend) => [1, 0],
        Op::Cast(CastOp::SignExtend) => [ty.scalar.ones(), 0],
        Op::Select => [constant(out, args[1])?, constant(out, args[2])?],
        _ => return None,
    };
    (out.type_of(args[0]) == ty.with_scalar(Scalar::Bool)).then_some((args[0], outcomes))
}

/// C's conditions are integers, which are then compared with zero.
fn of_two_outcomes(out: &mut Emitter, condition: Condition, ty: Type, a: Value, b: Value) -> Option<Value> {
    let operands = out.type_of(a).scalar;
    let (inner, results) = match (constant(out, a), constant(out, b)) {
        (_, Some(b)) => {
            two_outcomes(out, a).map(|(c, both)| (c, both.map(|a| eval::compare(condition, operands, a, b))))
        }
        (Some(a), _) => {
            two_outcomes(out, b).map(|(c, both)| (c, both.map(|b| eval::compare(condition, operands, a, b))))
        }
        _ => None,
    }?;
    Some(match results {
        [true, false] => inner,
        [false, true] => out.not(inner),
        [always, _] => out.constant(ty, always.into()),
    })
}

/// Memory holds a truth as a byte, so one that was set on two paths is a choice of bytes.
fn of_chosen_truths(out: &mut Emitter, condition: Condition, a: Value, b: Value) -> Option<Value> {
    let (Op::Select, &[chooser, if_true, if_false]) = (out.body[a].op, &out.body[a].args[..]) else { return None };
    let is_truth = |value| constant(out, value).is_some() || two_outcomes(out, value).is_some();
    (out.type_of(a) == Type::I8 && constant(out, b).is_some() && is_truth(if_true) && is_truth(if_false)).then(|| {
        let [if_true, if_false] = [if_true, if_false].map(|value| out.compare(condition, value, b));
        out.select(chooser, if_true, if_false)
    })
}

fn of_extensions(out: &mut Emitter, condition: Condition, a: Value, b: Value) -> Option<Value> {
    let narrow = extension(out, a).or(extension(out, b)).map(|(_, inner)| out.type_of(inner))?;
    if narrow.scalar != Scalar::I32 {
        return None;
    }
    [CastOp::SignExtend, CastOp::ZeroExtend].into_iter().find_map(|kind| {
        let (a, b) = (unextended(out, a, kind, narrow)?, unextended(out, b, kind, narrow)?);
        let condition = match (kind, condition) {
            (CastOp::ZeroExtend, SLt) => ULt,
            (CastOp::ZeroExtend, SLe) => ULe,
            _ => condition,
        };
        Some(out.compare(condition, a, b))
    })
}

pub fn select(out: &mut Emitter, ty: Type, condition: Value, if_true: Value, if_false: Value) -> Option<Value> {
    if let Some(bits) = constant(out, condition) {
        return Some(if bits != 0 { if_true } else { if_false });
    }
    if if_true == if_false || out.body[if_false].op == Op::Undef {
        return Some(if_true);
    }
    if out.body[if_true].op == Op::Undef {
        return Some(if_false);
    }
    if let Some((opposite, _)) = with_constant(out, condition, BinaryOp::Xor) {
        return Some(out.select(opposite, if_false, if_true));
    }
    if out.type_of(condition).lanes != ty.lanes {
        return None;
    }
    if ty.scalar == Scalar::Bool {
        let (op, inverted, other) = match (constant(out, if_true), constant(out, if_false)) {
            (Some(1), _) => (BinaryOp::Or, false, if_false),
            (Some(_), _) => (BinaryOp::And, true, if_false),
            (_, Some(0)) => (BinaryOp::And, false, if_true),
            (_, Some(_)) => (BinaryOp::Or, true, if_true),
            (None, None) => return None,
        };
        let condition = if inverted { out.not(condition) } else { condition };
        return Some(out.binary(op, condition, other));
    }
    if !ty.scalar.is_integer() {
        return None;
    }
    let test = &out.body[condition];
    if test.op == Op::Compare(Eq)
        && [[if_true, if_false], [if_false, if_true]].iter().any(|pair| test.args[..] == *pair)
    {
        return Some(if_false);
    }
    match (constant(out, if_true), constant(out, if_false)) {
        (Some(1), Some(0)) => Some(out.cast(CastOp::ZeroExtend, ty, condition)),
        (Some(bits), Some(0)) if bits == ty.scalar.ones() => Some(out.cast(CastOp::SignExtend, ty, condition)),
        _ => least_or_greatest(out, condition, if_true, if_false),
    }
}

fn least_or_greatest(out: &mut Emitter, condition: Value, if_true: Value, if_false: Value) -> Option<Value> {
    let [least, greatest] = match out.body[condition].op {
        Op::Compare(SLt | SLe) => [BinaryOp::SMin, BinaryOp::SMax],
        Op::Compare(ULt | ULe) => [BinaryOp::UMin, BinaryOp::UMax],
        _ => return None,
    };
    let op = match out.body[condition].args[..] {
        [a, b] if [a, b] == [if_true, if_false] => least,
        [a, b] if [b, a] == [if_true, if_false] => greatest,
        _ => return None,
    };
    Some(out.binary(op, if_true, if_false))
}
