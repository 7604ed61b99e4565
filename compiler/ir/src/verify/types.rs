//! Which types each operation takes and gives.

use super::Signatures;
use crate::*;
use smallvec::SmallVec;

pub(super) fn is_value(ty: Type) -> bool {
    ty.scalar != Scalar::Void && (1..=64).contains(&ty.lanes)
}

fn is_address(ty: Type) -> bool {
    ty.scalar.is_pointer() && !ty.is_vector()
}

fn is_storable(ty: Type) -> bool {
    ty.bytes() > 0
}

fn is_masked_by(data: Type, mask: Type) -> bool {
    is_storable(data) && data.is_vector() && mask == data.with_scalar(Scalar::Bool)
}

/// Whether the instruction's type and those of its operands suit its operation, and what it names exists.
pub(super) fn fit(module: &Module, signature: Signatures, body: &Body, instruction: &Instruction) -> bool {
    let ty = instruction.ty;
    let args: SmallVec<[Type; 4]> = instruction.args.iter().map(|&arg| body[arg].ty).collect();
    match (instruction.op, &args[..]) {
        (Op::Unary(UnaryOp::Clz | UnaryOp::Ctz | UnaryOp::Popcount), &[a]) => a == ty && ty.scalar.is_integer(),
        (Op::Unary(_), &[a]) => a == ty && ty.scalar.is_float(),
        (Op::Binary(op), &[a, b]) => a == ty && b == ty && binary_takes(op, ty.scalar),
        (Op::Compare(condition), &[a, b]) => {
            a == b && ty == a.with_scalar(Scalar::Bool) && compare_takes(condition, a.scalar)
        }
        (Op::Cast(CastOp::Bitcast), &[a]) => is_storable(a) && a.bytes() == ty.bytes(),
        (Op::Cast(op), &[a]) => a.lanes == ty.lanes && cast_takes(op, a.scalar, ty.scalar),
        (Op::Fma, _) => args[..] == [ty; 3] && ty.scalar.is_float(),
        (Op::Select, &[condition, a, b]) => {
            a == ty && b == ty && [Type::BOOL, ty.with_scalar(Scalar::Bool)].contains(&condition)
        }
        (Op::Splat, &[a]) => ty.is_vector() && a == ty.lane(),
        (Op::Build, _) => ty.is_vector() && args.len() == ty.lanes.into() && args.iter().all(|&a| a == ty.lane()),
        (Op::Extract(lane), &[vector]) => vector.is_vector() && lane < vector.lanes && ty == vector.lane(),
        (Op::Insert(lane), &[vector, a]) => vector == ty && ty.is_vector() && lane < ty.lanes && a == ty.lane(),
        (Op::Weave(_), _) => args[..] == [ty; 2] && ty.is_vector() && ty.lanes.is_power_of_two(),
        (Op::MaskBits, &[mask]) => mask.scalar == Scalar::Bool && ty == Type::I64,
        (Op::SlotAddress(slot), []) => body.slots.is_valid(slot) && ty == Type::pointer(AddressSpace::Private),
        (Op::GlobalAddress(id), []) => module.globals.get(id).is_some_and(|global| ty == Type::pointer(global.space)),
        (Op::PointerAdd, &[pointer, bytes]) => {
            pointer == ty && ty.scalar.is_pointer() && bytes == ty.with_scalar(Scalar::I64)
        }
        (Op::InSpace(AddressSpace::Private | AddressSpace::Global | AddressSpace::Local), &[pointer]) => {
            pointer == Type::pointer(AddressSpace::Generic) && ty == Type::BOOL
        }
        (Op::CrossLane(operation, _), _) => cross_lane_takes(operation, &args, ty),
        (Op::Clock, []) => ty == Type::I64,
        (Op::Load(_), &[pointer]) => is_address(pointer) && is_storable(ty),
        (Op::Store(_), &[pointer, value]) => is_address(pointer) && is_storable(value) && ty == Type::VOID,
        (Op::Permute, &[vector, indices]) => {
            vector == ty && ty.lanes.is_power_of_two() && indices == ty.with_scalar(Scalar::I32)
        }
        (Op::MaskedLoad, &[pointer, mask]) => is_address(pointer) && is_masked_by(ty, mask),
        (Op::MaskedStore, &[pointer, value, mask]) => {
            is_address(pointer) && is_masked_by(value, mask) && ty == Type::VOID
        }
        (Op::Copy(..), &[to, from]) => is_address(to) && is_address(from) && ty == Type::VOID,
        (Op::Clear(..), &[pointer]) => is_address(pointer) && ty == Type::VOID,
        (Op::Atomic(op, ..), [pointer, values @ ..]) => is_address(*pointer) && atomic_takes(op, values, ty),
        (Op::Fence(..) | Op::Barrier(_), [Type::I32]) => ty == Type::VOID,
        (Op::Query(_, dimension), []) => dimension < 3 && matches!(ty, Type::I32 | Type::I64),
        (Op::ImageFormat, &[image]) => is_address(image) && ty == Type::I32,
        (Op::Printf, &[format, packed]) => is_address(format) && is_address(packed) && ty == Type::I32,
        (Op::Within(align), [Type::I64, Type::I64]) => align.is_power_of_two() && ty == Type::BOOL,
        (Op::Count(_), [Type::BOOL, Type::I64]) => ty == Type::VOID,
        (Op::Append, parts) => parts.iter().all(|part| part.scalar.is_integer()) && ty == Type::VOID,
        (Op::Host(_), _) => args[..] == [Type::I64; HOST_OPERANDS] && ty == Type::I64,
        (Op::Call(callee), _) => signature(callee).is_some_and(|Signature { params, results }| {
            args[..] == params[..] && ty == results.first().copied().unwrap_or(Type::VOID)
        }),
        (Op::CallEachLane(callee), _) => signature(callee).is_some_and(|Signature { params, results }| {
            args.iter().all(|arg| arg.lanes == ty.lanes)
                && args.iter().map(|arg| arg.lane()).eq(params.iter().copied())
                && results[..] == [ty.lane()]
        }),
        (Op::Get(variable), []) => body.variables.get(variable) == Some(&ty),
        (Op::Set(variable), [value]) => body.variables.get(variable) == Some(value) && ty == Type::VOID,
        _ => false,
    }
}

fn binary_takes(op: BinaryOp, ty: Scalar) -> bool {
    match op {
        BinaryOp::FAdd | BinaryOp::FSub | BinaryOp::FMul | BinaryOp::FDiv => ty.is_float(),
        BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => ty.is_integer() || ty == Scalar::Bool,
        _ => ty.is_integer(),
    }
}

fn compare_takes(condition: Condition, ty: Scalar) -> bool {
    match condition {
        Condition::FEq | Condition::FNe | Condition::FLt | Condition::FLe => ty.is_float(),
        Condition::Eq | Condition::Ne => !ty.is_float(),
        Condition::SLt | Condition::SLe | Condition::ULt | Condition::ULe => ty.is_integer() || ty.is_pointer(),
    }
}

fn cast_takes(op: CastOp, from: Scalar, to: Scalar) -> bool {
    match op {
        CastOp::Truncate => from.is_integer() && to.is_integer() && from.bits() > to.bits(),
        CastOp::ZeroExtend | CastOp::SignExtend => {
            (from.is_integer() || from == Scalar::Bool) && to.is_integer() && from.bits() < to.bits()
        }
        CastOp::FloatResize => from.is_float() && to.is_float() && from != to,
        CastOp::FloatToSigned | CastOp::FloatToUnsigned => from.is_float() && to.is_integer(),
        CastOp::SignedToFloat | CastOp::UnsignedToFloat => from.is_integer() && to.is_float(),
        CastOp::Bitcast => from.bits() == to.bits(),
    }
}

fn atomic_takes(op: AtomicOp, values: &[Type], result: Type) -> bool {
    [Scalar::I16, Scalar::I32, Scalar::I64].map(Type::of).into_iter().any(|word| match op {
        AtomicOp::FAdd if word.scalar == Scalar::I16 => false,
        AtomicOp::Load => values.is_empty() && result == word,
        AtomicOp::Store => values == [word] && result == Type::VOID,
        AtomicOp::CompareExchange => values == [word; 2] && result == word,
        _ => values == [word] && result == word,
    })
}

fn cross_lane_takes(operation: CrossLane, args: &[Type], ty: Type) -> bool {
    let is_scalar = |value: Type| value == ty && is_storable(ty) && !ty.is_vector();
    match (operation, args) {
        (CrossLane::Ballot, [Type::BOOL]) => ty == Type::I64,
        (CrossLane::Shuffle, &[value, Type::I32]) => is_scalar(value),
        (CrossLane::Reduce(op), &[value, Type::I32])
        | (CrossLane::InclusiveScan(op) | CrossLane::ExclusiveScan(op), &[value]) => {
            is_scalar(value) && ty != Type::F16 && binary_takes(op, ty.scalar) && identity(op, ty.scalar).is_some()
        }
        (CrossLane::Barrier, [Type::I32]) => ty == Type::VOID,
        _ => false,
    }
}
