//! Making vectors and taking them apart.

use super::{constant, evaluate};
use crate::emitter::Emitter;
use cranecl_ir::*;
use smallvec::SmallVec;

/// Arithmetic that is the same in every lane is done once.
pub fn of_splats(out: &mut Emitter, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
    let is_splat = |&arg: &Value| {
        out.type_of(arg).lanes == ty.lanes && matches!(out.body[arg].op, Op::Splat | Op::Const(_) | Op::Undef)
    };
    if !is_by_lane(op) || !args.iter().all(is_splat) {
        return None;
    }
    let scalars: Values = args.iter().map(|&arg| out.extract(arg, 0)).collect();
    let scalar = out.emit(op, ty.lane(), &scalars);
    Some(out.splat(scalar, ty.lanes))
}

/// Arithmetic on vectors whose lanes are all known.
pub fn of_constants(out: &mut Emitter, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
    let lane_of = |out: &Emitter, vector: Value, lane: usize| match &out.body[vector] {
        Instruction { op: Op::Build, args, .. } => constant(out, args[lane]),
        _ => constant(out, vector),
    };
    if !is_by_lane(op) || args.iter().any(|&arg| out.type_of(arg).lanes != ty.lanes) {
        return None;
    }
    let lanes = (0..ty.lanes.into()).map(|lane| evaluate(&out.body, op, ty, args, |arg| lane_of(out, arg, lane)));
    let lanes: SmallVec<[u64; 16]> = lanes.collect::<Option<_>>()?;
    let lanes: Values = lanes.into_iter().map(|bits| out.constant(ty.lane(), bits)).collect();
    Some(out.build(&lanes))
}

pub fn is_by_lane(op: Op) -> bool {
    matches!(op, Op::Unary(_) | Op::Binary(_) | Op::Compare(_) | Op::Cast(_) | Op::Fma | Op::Select)
}

pub fn mask_bits(out: &mut Emitter, mask: Value) -> Option<Value> {
    let Instruction { op: Op::Build, args, .. } = &out.body[mask] else { return None };
    let bits = args.iter().rev().try_fold(0, |bits, &lane| Some(bits << 1 | constant(out, lane)?))?;
    Some(out.constant(Type::I64, bits))
}

pub fn splat(out: &mut Emitter, ty: Type, scalar: Value) -> Option<Value> {
    let op = out.body[scalar].op;
    op.is_floating().then(|| out.emit(op, ty, &[]))
}

pub fn build(out: &mut Emitter, ty: Type, lanes: &[Value]) -> Option<Value> {
    if lanes.iter().all(|&lane| lane == lanes[0]) {
        return Some(out.splat(lanes[0], ty.lanes));
    }
    let &whole = out.body[lanes[0]].args.first()?;
    let in_place = |(index, &lane): (usize, &Value)| {
        out.body[lane].op == Op::Extract(index as u8) && out.body[lane].args[0] == whole
    };
    (out.type_of(whole) == ty && lanes.iter().enumerate().all(in_place)).then_some(whole)
}

pub fn extract(out: &mut Emitter, ty: Type, mut vector: Value, lane: u8) -> Option<Value> {
    let start = vector;
    // Bounded, so that a long chain of insertions stays linear.
    for _ in 0..16 {
        let Instruction { op, args, .. } = &out.body[vector];
        match *op {
            op if op.is_floating() => return Some(out.emit(op, ty, &[])),
            Op::Splat => return Some(args[0]),
            Op::Build => return Some(args[usize::from(lane)]),
            Op::Insert(other) if other == lane => return Some(args[1]),
            Op::Insert(_) => vector = args[0],
            _ => return (vector != start).then(|| out.extract(vector, lane)),
        }
    }
    None
}

pub fn insert(out: &mut Emitter, ty: Type, vector: Value, lane: u8, scalar: Value) -> Option<Value> {
    if !matches!(out.body[vector].op, Op::Build | Op::Splat) && constant(out, vector).is_none() {
        return None;
    }
    let lanes: Vec<_> = (0..ty.lanes).map(|at| if at == lane { scalar } else { out.extract(vector, at) }).collect();
    Some(out.build(&lanes))
}
