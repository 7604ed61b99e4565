//! Moves the kernel's slots to the arena, with a copy for each work-item that is under way at one time.
//!
//! For vector code, an array whose elements are all accessed at one size is interleaved: one element of all
//! work-items lies side by side, and so a uniform index makes a plain vector access.

use super::arena::ArenaOffset;
use crate::analysis::pointers::SlotPointers;
use crate::copier;
use crate::emitter::{Emitter, param_types};
use cranecl_ir::*;

#[derive(Clone, Copy, Default)]
struct Placement {
    /// The bytes that earlier slots take for each work-item.
    before: u64,
    /// The distance from one work-item's copy to the next.
    step: u64,
    interleaves: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Use {
    #[default]
    None,
    Elements(u32),
    Mixed,
}

pub struct PrivateLayout {
    slots: SecondaryMap<Slot, Placement>,
    pub bytes_per_item: u64,
    pub align: u32,
}

/// How many work-items' copies there is room for.
#[derive(Clone, Copy)]
pub enum Copies {
    Known(u64),
    /// As the last parameter says.
    Given,
}

impl PrivateLayout {
    /// All the bodies have the same slots.
    pub fn new<'a>(bodies: impl Iterator<Item = &'a Body>, interleave: bool) -> Self {
        let mut uses: SecondaryMap<Slot, Use> = SecondaryMap::new();
        let mut layout = Self { slots: SecondaryMap::new(), bytes_per_item: 0, align: 1 };
        let Some(body) = bodies.inspect(|body| note_uses(body, &mut uses)).last() else { return layout };
        for (slot, data) in body.slots.iter().filter(|&(slot, _)| uses[slot] != Use::None) {
            let align = u64::from(data.align.max(1));
            let (before, bytes) = (layout.bytes_per_item.next_multiple_of(align), data.bytes.next_multiple_of(align));
            layout.slots[slot] = match uses[slot] {
                Use::Elements(size) if interleave && size <= data.align => {
                    Placement { before, step: size.into(), interleaves: true }
                }
                _ => Placement { before, step: bytes, interleaves: false },
            };
            layout.bytes_per_item = before + bytes;
            layout.align = layout.align.max(data.align);
        }
        layout
    }

    pub fn interleaves(&self, slot: Slot) -> bool {
        self.slots[slot].interleaves
    }

    /// Gives the body two more `I64` parameters: the work-item's number and the number of copies.
    pub fn apply(&self, module: &Module, body: &Body, arena_param: usize, start: ArenaOffset, copies: Copies) -> Body {
        let mut types = param_types(body);
        types.extend([Type::I64; 2]);
        let mut out = Emitter::new(module, &types);
        let params = out.body.params().to_vec();
        let (arena, item) = (params[arena_param], params[types.len() - 2]);
        let copies = match copies {
            Copies::Known(count) => out.constant(Type::I64, count),
            Copies::Given => params[types.len() - 1],
        };
        let flow = Flow::new(body);
        let pointers = SlotPointers::new(body, &flow);
        let is_interleaved =
            |pointer: Value| pointers.target[pointer].is_some_and(|target| self.interleaves(target.slot));
        let lane_address = |out: &mut Emitter, pointer: Value, ty: Type, lane: u8| {
            let offset = out.binary_constant(BinaryOp::Mul, copies, u64::from(lane) * u64::from(ty.scalar.bytes()));
            out.pointer_add(pointer, offset)
        };
        copier::finish(
            out,
            body,
            &flow,
            &params,
            &mut |out: &mut Emitter, source: &Body, value: Value, args: &[Value]| {
                let Instruction { op, ty, .. } = source[value];
                match op {
                    Op::SlotAddress(slot) => {
                        let Placement { before, step, .. } = self.slots[slot];
                        let offsets = [(item, step), (copies, before)]
                            .map(|(count, bytes)| out.binary_constant(BinaryOp::Mul, count, bytes));
                        let start = start.address(out, arena, AddressSpace::Private);
                        offsets.into_iter().fold(start, |pointer, offset| out.pointer_add(pointer, offset))
                    }
                    _ if !source[value].args.first().is_some_and(|&pointer| is_interleaved(pointer)) => {
                        out.emit(op, ty, args)
                    }
                    Op::PointerAdd => {
                        let spread = out.binary(BinaryOp::Mul, args[1], copies);
                        out.pointer_add(args[0], spread)
                    }
                    Op::Load(access) => {
                        let lanes = (0..ty.lanes).map(|lane| {
                            let pointer = lane_address(out, args[0], ty, lane);
                            out.load(ty.lane(), pointer, access)
                        });
                        let lanes: Values = lanes.collect();
                        out.build(&lanes)
                    }
                    Op::Store(access) => {
                        let stored = out.type_of(args[1]);
                        for lane in 0..stored.lanes {
                            let (pointer, scalar) =
                                (lane_address(out, args[0], stored, lane), out.extract(args[1], lane));
                            out.store(pointer, scalar, access);
                        }
                        args[0]
                    }
                    _ => unreachable!("an interleaved slot does not escape"),
                }
            },
        )
    }
}

fn note_uses(body: &Body, uses: &mut SecondaryMap<Slot, Use>) {
    if body.slots.is_empty() {
        return;
    }
    let flow = Flow::new(body);
    let pointers = SlotPointers::new(body, &flow);
    for (slot, _) in pointers.escapes.iter().filter(|&(_, &escapes)| escapes) {
        uses[slot] = Use::Mixed;
    }
    for &value in flow.order().iter().flat_map(|&block| &body[block].instructions) {
        let Instruction { op, ty, ref args, .. } = body[value];
        let (access, size) = match op {
            Op::Load(access) => (access, ty.scalar.bytes()),
            Op::Store(access) => (access, body[args[1]].ty.scalar.bytes()),
            _ => continue,
        };
        if let Some(target) = pointers.target[args[0]] {
            let agrees =
                [Use::None, Use::Elements(size)].contains(&uses[target.slot]) && u32::from(access.align) >= size;
            uses[target.slot] = if agrees { Use::Elements(size) } else { Use::Mixed };
        }
    }
}
