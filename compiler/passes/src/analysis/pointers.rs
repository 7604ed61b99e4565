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

/// The address spaces whose contents, as this work-item sees them, an instruction may change.
pub fn clobbered_spaces(body: &Body, op: Op, args: &[Value]) -> &'static [AddressSpace] {
    use AddressSpace::*;
    match op {
        Op::Store(_) | Op::Copy(..) | Op::Clear(..) => match space_of(body, args[0]) {
            Private => &[Private],
            Local => &[Local],
            Global | Constant => &[Global],
            Generic => &[Private, Global, Local],
        },
        // A volatile read may be how the source waits for another's writes.
        Op::Load(access) if access.volatile => &[Global, Local],
        Op::Fence(..) | Op::Barrier(_) => &[Global, Local],
        Op::Atomic(..) | Op::Call(_) | Op::Host(HostCalls::Writing) => &[Private, Global, Local],
        _ => &[],
    }
}
