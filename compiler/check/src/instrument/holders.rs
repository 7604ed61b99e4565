//! Private variables that hold pointers, such as a struct that pairs one with a length.
//!
//! Asking the host about each pointer that is read from one would cost hundreds of times the read, and keep the
//! variable out of registers. So a *holder* is followed by a *label* for each of its words: the pointer that was last
//! stored there, with its parts. A pointer that is read has them back if it is the same. The host hears of a label only
//! when its word is read as something else, or copied to where there are none.

use super::tracked::Tracked;
use super::writer::Writer;
use crate::protocol::{Extent, Hook, Traits};
use crate::sources::slot_of;
use BinaryOp::*;
use cranecl_ir::*;

const WORD: u32 = 8;
const MAX_BYTES: u64 = 256;
/// A label has a pointer's value, offset, extent and shadow.
const LABEL_WORDS: u32 = 4;
const PLAIN: Access = Access { align: WORD as u16, volatile: false };

/// Those that a pointer is plainly stored in or read from, and those that are copied to or from them.
pub fn find_holders(body: &Body) -> SecondaryMap<Slot, bool> {
    let (mut holds, mut copies) = (SecondaryMap::new(), Vec::new());
    for value in body.instructions() {
        let Instruction { op, ref args, .. } = body[value];
        match op {
            Op::Load(_) | Op::Store(_) if body[args.get(1).copied().unwrap_or(value)].ty.scalar.is_pointer() => {
                slot_of(body, args[0]).into_iter().for_each(|slot| holds[slot] = true);
            }
            Op::Copy(..) => copies.extend(slot_of(body, args[0]).zip(slot_of(body, args[1]))),
            _ => {}
        }
    }
    for &(to, from) in copies.iter().chain(copies.iter().rev()) {
        (holds[to], holds[from]) = (holds[to] | holds[from], holds[to] | holds[from]);
    }
    let fits =
        |data: &SlotData| data.bytes <= MAX_BYTES && data.bytes.is_multiple_of(WORD.into()) && data.align >= WORD;
    body.slots.iter().map(|(slot, data)| (slot, holds[slot] && fits(data))).collect()
}

impl Writer {
    /// Gives a slot its labels, which also keep a pointer just past it from being one to the next.
    pub fn make_holder(&mut self, slot: Slot) {
        let bytes = self.builder.body.slots[slot].bytes;
        self.builder.body.slots[slot].bytes += bytes * u64::from(LABEL_WORDS);
        let start = self.slot_address(slot);
        let labels = self.pointer_offset(start, bytes as i64);
        self.emit(Op::Clear(bytes as u32 * LABEL_WORDS, PLAIN), Type::VOID, &[labels]);
    }

    /// Whether a pointer that has passed its test leads into a holder.
    fn is_in_holder(&mut self, pointer: Tracked) -> Value {
        if !self.has_holders || !matches!(self.space(pointer), AddressSpace::Private | AddressSpace::Generic) {
            return self.constant(Type::BOOL, 0);
        }
        self.has_bits(pointer.extent, Traits::HOLDS.bits())
    }

    fn is_at_a_word_of_holder(&mut self, pointer: Tracked) -> Value {
        let (is_odd, is_in_holder) = (self.has_bits(pointer.offset, u64::from(WORD) - 1), self.is_in_holder(pointer));
        let is_whole = self.not(is_odd);
        self.binary(And, is_in_holder, is_whole)
    }

    /// That of the word which the pointer is in, or of one so many words on.
    fn label_of(&mut self, pointer: Tracked, words: Value) -> Value {
        let (bytes, word) = (
            self.binary_constant(And, pointer.extent, Extent::BYTES),
            self.binary_constant(UDiv, pointer.offset, WORD.into()),
        );
        let (to_end, word) = (self.binary(Sub, bytes, pointer.offset), self.binary(Add, word, words));
        let beyond = self.binary_constant(Mul, word, (LABEL_WORDS * WORD).into());
        let distance = self.binary(Add, to_end, beyond);
        self.pointer_add(pointer.value, distance)
    }

    fn read_label(&mut self, label: Value, ty: Type) -> Values {
        let part = |(index, ty): (usize, Type)| {
            let address = self.pointer_offset(label, index as i64 * i64::from(WORD));
            self.load(ty, address, PLAIN)
        };
        [ty, Type::I64, Type::I64, ty].into_iter().enumerate().map(part).collect()
    }

    /// For a pointer that is stored.
    pub fn label_or_remember(&mut self, to: Tracked, stored: Tracked) {
        let write = |out: &mut Self| {
            let zero = out.word(0);
            let label = out.label_of(to, zero);
            for (part, index) in [stored.value, stored.offset, stored.extent, stored.shadow].into_iter().zip(0..) {
                let address = out.pointer_offset(label, index * i64::from(WORD));
                out.store(address, part, PLAIN);
            }
            Values::new()
        };
        let has_label = self.is_at_a_word_of_holder(to);
        self.either(has_label, false, write, |out| {
            out.remember(stored);
            Values::new()
        });
    }

    /// Whether a pointer that has just been read has a label, and then its offset, extent and shadow.
    pub fn look_up(&mut self, from: Tracked, loaded: Value) -> Values {
        let (ty, has_label) = (self.type_of(loaded), self.is_at_a_word_of_holder(from));
        let read = |out: &mut Self| {
            let zero = out.word(0);
            let label = out.label_of(from, zero);
            let mut parts = out.read_label(label, ty);
            parts[0] = out.compare(Condition::Eq, parts[0], loaded);
            parts
        };
        self.either(has_label, false, read, |out| Self::look_up_types(ty).map(|ty| out.constant(ty, 0)).into())
    }

    pub fn look_up_types(pointer: Type) -> [Type; 4] {
        [Type::BOOL, Type::I64, Type::I64, pointer]
    }

    /// For bytes that are read as anything but a pointer.
    pub fn give_up_labels(&mut self, from: Tracked, bytes: u32) {
        let is_in_holder = self.is_in_holder(from);
        self.when(is_in_holder, false, |out| {
            let skipped = out.binary_constant(URem, from.offset, WORD.into());
            let reach = out.binary_constant(Add, skipped, (bytes + WORD - 1).into());
            let words = out.binary_constant(UDiv, reach, WORD.into());
            let give_up = |out: &mut Self, word| {
                let label = out.label_of(from, word);
                let parts = out.read_label(label, Type::I64);
                let is_used = out.any(parts[2]);
                out.report_if(is_used, Hook::Remember, &parts);
            };
            let zero = out.word(0);
            give_up(out, zero);
            let more = out.binary_constant(Sub, words, 1);
            out.count_to(more, |out, index| {
                let word = out.binary_constant(Add, index, 1);
                give_up(out, word);
            });
        });
    }

    pub fn copy_labels(&mut self, [to, from]: [Tracked; 2], bytes: u32) {
        let tests = [to, from].map(|pointer| self.is_at_a_word_of_holder(pointer));
        let fits = self.constant(Type::BOOL, (bytes.is_multiple_of(WORD) && u64::from(bytes) <= MAX_BYTES).into());
        let both = self.binary(And, tests[0], tests[1]);
        let both = self.binary(And, both, fits);
        let copy = |out: &mut Self| {
            let zero = out.word(0);
            let labels = [to, from].map(|pointer| out.label_of(pointer, zero));
            out.emit(Op::Copy(bytes * LABEL_WORDS, PLAIN), Type::VOID, &labels);
            Values::new()
        };
        self.either(both, false, copy, |out| {
            out.give_up_labels(from, bytes);
            Values::new()
        });
    }
}
