//! Makes `p[i + 1]` a constant away from `p[i]`, though `i` has 32 bits and might wrap between them.
//!
//! If both are accessed, they are in one object. Where objects are under 2 GiB, a wrap would put them too far apart.

use cranecl_ir::*;
use rustc_hash::FxHashMap;

/// An address is `base + extension(index + constant) * scale`, and perhaps a constant more.
#[derive(PartialEq, Eq, Hash)]
struct Family {
    base: Value,
    extension: Op,
    index: Value,
    scale: i64,
}

/// So that two of them are less than 2 GiB apart.
const MAX_OFFSET: u64 = 1 << 29;

/// Only for launches whose objects are small. Tells whether anything changed.
pub fn share_addresses(body: &mut Body) -> bool {
    let mut out = Builder { block: body.entry(), body: std::mem::take(body), location: None };
    let mut has_changed = false;
    for block in out.body.blocks.keys() {
        out.block = block;
        let mut firsts: FxHashMap<Family, (Value, i64)> = FxHashMap::default();
        for value in std::mem::take(&mut out.body[block].instructions) {
            if matches!(out.body[value].op, Op::Load(_) | Op::Store(_)) {
                let pointer = out.body[value].args[0];
                if let Some((family, offset)) = family_of(&out.body, pointer) {
                    let (first, first_offset) = *firsts.entry(family).or_insert((pointer, offset));
                    has_changed |= first != pointer;
                    out.location = out.body[value].location;
                    out.body[value].args[0] = out.pointer_offset(first, offset - first_offset);
                }
            }
            out.body[block].instructions.push(value);
        }
    }
    *body = out.body;
    has_changed
}

/// A value without the constant that `op` applies to it, and that constant.
pub fn without_constant(body: &Body, value: Value, op: Op) -> Option<(Value, i64)> {
    let Instruction { op: own, ref args, .. } = body[value];
    (own == op).then(|| Some((args[0], eval::signed(body[args[1]].ty.scalar, body.constant(args[1])?))))?
}

fn family_of(body: &Body, pointer: Value) -> Option<(Family, i64)> {
    let (pointer, bytes) = without_constant(body, pointer, Op::PointerAdd).unwrap_or((pointer, 0));
    let Instruction { op: Op::PointerAdd, ref args, .. } = body[pointer] else { return None };
    let shifted =
        without_constant(body, args[1], Op::Binary(BinaryOp::Shl)).map(|(wide, count)| (wide, 1 << (count & 63)));
    let (wide, scale) = shifted.or(without_constant(body, args[1], Op::Binary(BinaryOp::Mul))).unwrap_or((args[1], 1));
    let extension @ Op::Cast(CastOp::SignExtend | CastOp::ZeroExtend) = body[wide].op else { return None };
    let narrow = Some(body[wide].args[0]).filter(|&narrow| body[narrow].ty == Type::I32)?;
    let (index, elements) = without_constant(body, narrow, Op::Binary(BinaryOp::Add)).unwrap_or((narrow, 0));
    let offset = elements.checked_mul(scale)?.checked_add(bytes)?;
    let is_near = [offset, bytes, scale].iter().all(|each| each.unsigned_abs() < MAX_OFFSET) && scale != 0;
    is_near.then_some((Family { base: args[0], extension, index, scale }, offset))
}
