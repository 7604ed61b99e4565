//! Gives a small private array constant indices where each work-item has its own, by trying every element.
//!
//! An interleaved array's element is one plain vector, so a few selections cost less than a gather or a scatter.

use super::estimate::estimate_shapes;
use super::shape::Lanes;
use crate::analysis::pointers::SlotPointers;
use crate::copier;
use crate::emitter::Emitter;
use cranecl_ir::*;

/// Gives nothing if there is no such access.
pub fn try_every_element(
    module: &Module,
    target: &Target,
    body: &Body,
    lanes: &Lanes,
    is_interleaved: impl Fn(Slot) -> bool,
) -> Option<Body> {
    body.slots.keys().find(|&slot| is_interleaved(slot))?;
    let flow = Flow::new(body);
    let (pointers, shapes) = (SlotPointers::new(body, &flow), estimate_shapes(body, &flow, lanes));
    let array_of = |access: Value| {
        let Instruction { op: Op::Load(_) | Op::Store(_), ref args, .. } = body[access] else { return None };
        let (slot, ty) = (pointers.target[args[0]]?.slot, super::runs::data_type(body, access));
        let length = body.slots[slot].bytes / u64::from(ty.bytes());
        // An element costs about as much for a whole register as a gather or a scatter does for one lane.
        let is_small = (1..=u64::from(target.register_bytes / ty.bytes().max(4))).contains(&length);
        (is_small && is_interleaved(slot) && !ty.is_vector() && !shapes[args[0]].is_uniform())
            .then_some((slot, ty, length))
    };
    body.instructions().find_map(array_of)?;
    Some(copier::rewrite(module, body, &flow, &mut |out: &mut Emitter, source: &Body, value: Value, args: &[Value]| {
        let (Some((slot, ty, length)), Op::Load(access) | Op::Store(access)) = (array_of(value), source[value].op)
        else {
            return copier::unchanged(out, source, value, args);
        };
        let (start, offset) = (out.slot_address(slot), offset_in_slot(out, args[0]));
        let elements = Vec::from_iter((0..length).map(|index| index * u64::from(ty.bytes())).map(|bytes| {
            let pointer = out.pointer_offset(start, bytes as i64);
            (out.compare_constant(Condition::Eq, offset, bytes), pointer, out.load(ty, pointer, access))
        }));
        let Some(&stored) = args.get(1) else {
            return elements
                .iter()
                .fold(elements[0].2, |other, &(is_it, _, element)| out.select(is_it, element, other));
        };
        for (is_it, pointer, old) in elements {
            let new = out.select(is_it, stored, old);
            out.store(pointer, new, access);
        }
        start
    }))
}

/// As an `I32`.
fn offset_in_slot(out: &mut Emitter, mut pointer: Value) -> Value {
    let mut total = out.constant(Type::I32, 0);
    while let Instruction { op: Op::PointerAdd, ref args, .. } = out.body[pointer] {
        let (rest, bytes) = (args[0], args[1]);
        let bytes = out.resize(bytes, Scalar::I32, CastOp::Truncate);
        (pointer, total) = (rest, out.binary(BinaryOp::Add, total, bytes));
    }
    total
}
