//! Keeps track of the object that each pointer came from.
//!
//! In registers the object goes along with the pointer. For one that is stored, or made an integer, the host remembers.

use super::function::Copier;
use super::tracked::Tracked;
use super::writer::Writer;
use crate::protocol::{Extent, Hook, TAG_SHIFT};
use cranecl_ir::*;

/// A mask below this asks how a pointer is aligned.
const ALIGNMENT_MASKS: u64 = 4096;

pub fn space_of(ty: Type) -> Option<AddressSpace> {
    if let Scalar::Pointer(space) = ty.scalar { Some(space) } else { None }
}

/// The casts from pointers to integers that serve more than a difference or a test of alignment.
pub fn round_trips(body: &Body) -> SecondaryMap<Value, bool> {
    let is_address =
        |value: Value| body[value].op == Op::Cast(CastOp::Bitcast) && body[body[value].args[0]].ty.scalar.is_pointer();
    let mut found = SecondaryMap::new();
    for value in body.instructions() {
        let Instruction { op, ref args, .. } = body[value];
        let is_harmless = match op {
            Op::Binary(BinaryOp::Sub) => is_address(args[1]),
            Op::Binary(BinaryOp::And | BinaryOp::URem) => {
                body.constant(args[1]).is_some_and(|bits| bits < ALIGNMENT_MASKS)
            }
            _ => matches!(op, Op::Compare(_) | Op::Cast(CastOp::Truncate)),
        };
        args.iter().filter(|&&arg| !is_harmless && is_address(arg)).for_each(|&arg| found[arg] = true);
    }
    body.blocks.values().flat_map(|block| block.terminator.uses()).for_each(|used| found[used] = true);
    found
}

impl Writer {
    /// A pointer to the start of an object.
    pub fn start_of(&mut self, address: Op, ty: Type, extent: Extent, shadow: Option<Op>) -> Tracked {
        let value = self.emit(address, ty, &[]);
        let clean = self.clean(value);
        let shadow = shadow.map_or(clean.shadow, |shadow| self.emit(shadow, ty, &[]));
        Tracked { extent: self.word(extent.0), shadow, ..clean }
    }

    /// The `I64` to keep in place of a pointer.
    pub fn remember(&mut self, pointer: Tracked) -> Value {
        self.call_host(Hook::Remember, 0, &[pointer.value, pointer.offset, pointer.extent, pointer.shadow])
    }

    /// The pointer that a word stands for.
    pub fn recall(&mut self, word: Tracked, ty: Type) -> Tracked {
        let [offset, extent, shadow] = [Hook::RecallOffset, Hook::RecallExtent, Hook::RecallShadow]
            .map(|hook| self.call_host(hook, 0, &[word.value]));
        let shifted = self.binary_constant(BinaryOp::Shl, word.value, (64 - TAG_SHIFT).into());
        let untagged = self.binary_constant(BinaryOp::LShr, shifted, (64 - TAG_SHIFT).into());
        // What is in no object, such as a marker of -1, keeps all its bits.
        let is_known = self.any(extent);
        let address = self.select(is_known, untagged, word.value);
        let [value, shadow] = [address, shadow].map(|bits| self.cast(CastOp::Bitcast, ty, bits));
        Tracked { value, offset, extent, shadow, ..word }
    }
}

impl Copier<'_> {
    /// Completes the result of a pure operation that takes or gives a pointer.
    pub fn follow_pointer(&mut self, value: Value, result: Tracked, operands: &[Tracked]) -> Tracked {
        let (Instruction { op, ty, .. }, out) = (&self.source[value], &mut self.out);
        let (op, ty) = (*op, *ty);
        let from = operands.first().and_then(|first| space_of(out.type_of(first.value)));
        match (op, operands, from, space_of(ty)) {
            _ if !out.kinds.follow_pointers() => result,
            (Op::PointerAdd, &[pointer, bytes], ..) => {
                let offset = out.binary(BinaryOp::Add, pointer.offset, bytes.value);
                Tracked {
                    offset,
                    extent: pointer.extent,
                    shadow: out.pointer_add(pointer.shadow, bytes.value),
                    ..result
                }
            }
            (Op::Select, &[condition, a, b], _, Some(_)) => {
                let [offset, extent, shadow] = [(a.offset, b.offset), (a.extent, b.extent), (a.shadow, b.shadow)]
                    .map(|(a, b)| out.select(condition.value, a, b));
                Tracked { offset, extent, shadow, ..result }
            }
            (Op::Cast(_), &[pointer], Some(_), Some(_)) => {
                Tracked { value: result.value, shadow: out.cast(CastOp::Bitcast, ty, pointer.shadow), ..pointer }
            }
            (Op::Cast(_), &[word], None, Some(_)) if !out.is_zero(word.value) => out.recall(word, ty),
            // A buffer is found by its address alone, and a tag would make two views of it compare unequal.
            (Op::Cast(_), &[pointer], Some(AddressSpace::Private | AddressSpace::Local), None)
                if self.round_trips[value] =>
            {
                Tracked { value: out.remember(pointer), ..result }
            }
            _ => result,
        }
    }
}
