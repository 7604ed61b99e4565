//! Addresses, with their constant part last, and reads of what is known before the kernel runs.

use super::{constant, with_constant};
use crate::emitter::Emitter;
use cranecl_ir::*;

fn split_offset(out: &Emitter, pointer: Value) -> (Value, i64) {
    match out.body[pointer] {
        Instruction { op: Op::PointerAdd, ref args, .. } => {
            constant(out, args[1]).map_or((pointer, 0), |bytes| (args[0], bytes as i64))
        }
        _ => (pointer, 0),
    }
}

pub fn pointer_add(out: &mut Emitter, pointer: Value, bytes: Value) -> Option<Value> {
    let (base, offset) = split_offset(out, pointer);
    if let Some(more) = constant(out, bytes) {
        return (more == 0 || base != pointer).then(|| out.pointer_offset(base, offset.wrapping_add(more as i64)));
    }
    let (index, more) = with_constant(out, bytes, BinaryOp::Add).unwrap_or((bytes, 0));
    if base == pointer && index == bytes {
        return None;
    }
    let moved = out.pointer_add(base, index);
    Some(out.pointer_offset(moved, offset.wrapping_add(more as i64)))
}

pub fn load(out: &mut Emitter, ty: Type, pointer: Value) -> Option<Value> {
    let (base, offset) = split_offset(out, pointer);
    let Op::GlobalAddress(global) = out.body[base].op else { return None };
    let module = out.module;
    let global = &module.globals[global];
    let initialiser = global.initialiser.as_ref().filter(|initialiser| initialiser.addresses.is_empty())?;
    let start = u64::try_from(offset).ok()?;
    if global.space != AddressSpace::Constant || start + u64::from(ty.bytes()) > global.bytes {
        return None;
    }
    let lane_bytes = ty.scalar.bytes() as usize;
    let lanes: Values = (0..usize::from(ty.lanes))
        .map(|lane| {
            let at = start as usize + lane * lane_bytes;
            let byte = |at: usize| u64::from(initialiser.bytes.get(at).copied().unwrap_or(0));
            out.constant(ty.lane(), (at..at + lane_bytes).rev().fold(0, |bits, at| bits << 8 | byte(at)))
        })
        .collect();
    Some(out.build(&lanes))
}

pub fn image_format(out: &mut Emitter, image: Value) -> Option<Value> {
    let &(_, format) = out.image_formats.iter().find(|&&(known, _)| known == image)?;
    Some(out.constant(Type::I32, format.into()))
}
