//! Takes the source's own vectors apart, so that lanes are free to be work-items.
//!
//! Loads, stores and calls keep their vectors, which the vectoriser transposes as a whole. So does what `rows` picks.

use crate::copier;
use crate::emitter::Emitter;
use cranecl_ir::*;

pub fn scalarise(module: &Module, mut body: Body, is_kept: &SecondaryMap<Value, bool>) -> Body {
    if body.values.values().all(|instruction| !instruction.ty.is_vector()) {
        return body;
    }
    split_params(&mut body);
    copier::rewrite(
        module,
        &body,
        &Flow::new(&body),
        &mut |out: &mut Emitter, source: &Body, value: Value, args: &[Value]| {
            if is_kept[value] {
                copier::unchanged(out, source, value, args)
            } else {
                by_lanes(out, source, value, args)
            }
        },
    )
}

/// The integer that a small vector is moved as. Shifts take it apart faster than shuffles do.
pub fn packed(ty: Type) -> Option<Type> {
    (ty.is_vector() && matches!(ty.bytes(), 2 | 4)).then(|| Type::of(Scalar::integer(ty.bytes() * 8)))
}

/// Gives blocks a parameter for each lane of a vector. The flow stays as it is.
pub fn split_params(body: &mut Body) {
    let mut out = Builder { block: body.entry(), body: std::mem::take(body), location: None };
    for block in out.body.blocks.keys() {
        out.block = block;
        let rest = std::mem::take(&mut out.body[block].instructions);
        if block != out.body.entry() {
            for param in std::mem::take(&mut out.body[block].params) {
                let ty = out.type_of(param);
                if ty.is_vector() {
                    out.body[param].args = (0..ty.lanes).map(|_| out.body.add_param(block, ty.lane())).collect();
                    out.body[param].op = Op::Build;
                    out.body[block].instructions.push(param);
                } else {
                    out.body[block].params.push(param);
                }
            }
        }
        out.body[block].instructions.extend(rest);
        let mut terminator = std::mem::take(&mut out.body[block].terminator);
        for edge in terminator.edges_mut() {
            for arg in std::mem::take(&mut edge.args) {
                edge.args.extend((0..out.type_of(arg).lanes).map(|lane| out.extract(arg, lane)));
            }
        }
        out.body[block].terminator = terminator;
    }
    *body = out.body;
}

fn by_lanes(out: &mut Emitter, source: &Body, value: Value, args: &[Value]) -> Value {
    let Instruction { op, ty, .. } = source[value];
    match op {
        Op::Cast(CastOp::Bitcast) if out.type_of(args[0]).lanes != ty.lanes => regroup(out, args[0], ty),
        Op::Load(access) if let Some(integer) = packed(ty) => {
            let bits = out.load(integer, args[0], access);
            regroup(out, bits, ty)
        }
        Op::Store(access) if let Some(integer) = packed(out.type_of(args[1])) => {
            let bits = regroup(out, args[1], integer);
            out.emit(Op::Store(access), ty, &[args[0], bits])
        }
        Op::Insert(lane) => {
            let lanes: Values =
                (0..ty.lanes).map(|at| if at == lane { args[1] } else { out.extract(args[0], at) }).collect();
            out.build(&lanes)
        }
        Op::MaskBits => {
            let mut bits = out.constant(Type::I32, 0);
            for lane in 0..out.type_of(args[0]).lanes {
                let is_set = out.extract(args[0], lane);
                let ones = out.cast(CastOp::SignExtend, Type::I32, is_set);
                let bit = out.binary_constant(BinaryOp::And, ones, 1 << lane);
                bits = out.binary(BinaryOp::Or, bits, bit);
            }
            out.cast(CastOp::ZeroExtend, ty, bits)
        }
        Op::Unary(_) | Op::Binary(_) | Op::Compare(_) | Op::Cast(_) | Op::Fma | Op::Select | Op::PointerAdd => {
            let lanes: Values = (0..ty.lanes)
                .map(|lane| {
                    let args: Values = args.iter().map(|&arg| out.extract(arg, lane)).collect();
                    out.emit(op, ty.lane(), &args)
                })
                .collect();
            out.build(&lanes)
        }
        _ => out.emit(op, ty, args),
    }
}

/// The same bytes in lanes of another size.
fn regroup(out: &mut Emitter, value: Value, to: Type) -> Value {
    let from = out.type_of(value);
    let (from_bits, to_bits) = (from.scalar.bits(), to.scalar.bits());
    let lanes: Values = (0..u32::from(to.lanes))
        .map(|lane| {
            let start = lane * to_bits;
            let mut bits = out.constant(Type::of(Scalar::integer(to_bits)), 0);
            for piece in start / from_bits..(start + to_bits).div_ceil(from_bits) {
                let part = out.extract(value, piece as u8);
                let part = out.cast(CastOp::Bitcast, Type::of(Scalar::integer(from_bits)), part);
                let part = out.binary_constant(BinaryOp::LShr, part, start.saturating_sub(piece * from_bits).into());
                let part = out.resize(part, Scalar::integer(to_bits), CastOp::ZeroExtend);
                let part = out.binary_constant(BinaryOp::Shl, part, (piece * from_bits).saturating_sub(start).into());
                bits = out.binary(BinaryOp::Or, bits, part);
            }
            out.cast(CastOp::Bitcast, to.lane(), bits)
        })
        .collect();
    out.build(&lanes)
}
