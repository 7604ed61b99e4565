//! Which private slot each pointer leads into, and which slots' addresses are put to other uses than access.

use cranecl_ir::*;

#[derive(Clone, Copy)]
pub struct SlotPointer {
    pub slot: Slot,
    /// Absent if it is not a constant.
    pub offset: Option<i64>,
}

pub struct SlotPointers {
    pub target: SecondaryMap<Value, Option<SlotPointer>>,
    /// Whether the slot may be reached through a pointer that is not in `target`.
    pub escapes: SecondaryMap<Slot, bool>,
}

impl SlotPointers {
    pub fn new(body: &Body, flow: &Flow) -> Self {
        let mut target: SecondaryMap<Value, Option<SlotPointer>> = SecondaryMap::new();
        let mut escapes = SecondaryMap::new();
        for &block in flow.order() {
            for &value in &body[block].instructions {
                let args = &body[value].args;
                let pointer_operands = match body[value].op {
                    Op::SlotAddress(slot) => {
                        target[value] = Some(SlotPointer { slot, offset: Some(0) });
                        0
                    }
                    Op::PointerAdd => {
                        if let Some(SlotPointer { slot, offset }) = target[args[0]] {
                            let offset = offset.zip(body.constant(args[1])).map(|(a, b)| a.wrapping_add(b as i64));
                            target[value] = Some(SlotPointer { slot, offset });
                        }
                        1
                    }
                    Op::Load(access) | Op::Store(access) | Op::Clear(_, access) if !access.volatile => 1,
                    Op::Copy(_, access) if !access.volatile => 2,
                    _ => 0,
                };
                for pointer in args[pointer_operands..].iter().filter_map(|&arg| target[arg]) {
                    escapes[pointer.slot] = true;
                }
            }
            for pointer in body[block].terminator.uses().filter_map(|used| target[used]) {
                escapes[pointer.slot] = true;
            }
        }
        Self { target, escapes }
    }
}

pub fn space_of(body: &Body, pointer: Value) -> AddressSpace {
    match body[pointer].ty.scalar {
        Scalar::Pointer(space) => space,
        other => unreachable!("an access through {other:?}"),
    }
}

/// Whether a pointer to shared memory comes out of memory or out of a number, so that it may lead to an object that is
/// no argument of the launch.
pub fn has_foreign_pointers(body: &Body) -> bool {
    body.instructions().any(|value| {
        let Instruction { op, ty, ref args, .. } = body[value];
        matches!(ty.scalar, Scalar::Pointer(AddressSpace::Global | AddressSpace::Generic))
            && match op {
                Op::Cast(CastOp::Bitcast) => !is_near_a_pointer(body, args[0], 4),
                _ => matches!(op, Op::Load(_) | Op::Call(_)),
            }
    })
}

/// Whether a value is a pointer, or a number that was one before it was moved or aligned.
fn is_near_a_pointer(body: &Body, value: Value, depth: u32) -> bool {
    let Instruction { op, ty, ref args, .. } = body[value];
    let operand = |index: usize| depth > 0 && is_near_a_pointer(body, args[index], depth - 1);
    match op {
        _ if ty.scalar.is_pointer() => true,
        Op::Binary(BinaryOp::Add) => operand(0) || operand(1),
        Op::Cast(CastOp::Bitcast) | Op::Binary(BinaryOp::Sub | BinaryOp::And) => operand(0),
        _ => false,
    }
}
