//! Poison in memory. Each object has a shadow, with a one for each bit that has been written.

use super::tracked::{Tracked, bits_type};
use super::writer::Writer;
use crate::protocol::{Context, Extent, Hook, ObjectId};
use cranecl_ir::*;
use std::ops::Range;

/// Larger aggregates are left to the host.
pub const INLINE_BYTES: u32 = 256;

impl Writer {
    pub fn object_of(&mut self, pointer: Tracked) -> Value {
        let high = self.binary_constant(BinaryOp::LShr, pointer.extent, Extent::OBJECT_SHIFT.into());
        let object = self.binary_constant(BinaryOp::And, high, (1 << ObjectId::BITS) - 1);
        self.resize(object, Scalar::I32, CastOp::ZeroExtend)
    }

    pub fn load_poison(&mut self, ty: Type, pointer: Tracked, access: Access) -> Option<Value> {
        let written = self
            .has_shadows()
            .then(|| self.load(bits_type(ty), pointer.shadow, Access { volatile: false, ..access }))?;
        Some(self.not(written))
    }

    /// Poison that reaches global memory is reported there, once, and goes no further.
    pub fn store_poison(&mut self, pointer: Tracked, poison: Value, access: Access) {
        if self.has_shadows() {
            let is_output = self.leads_to(pointer, AddressSpace::Global);
            let own = self.not(poison);
            let written = self.smother(own, is_output);
            self.store(pointer.shadow, written, Access { volatile: false, ..access });
        }
    }

    pub fn report_output(&mut self, pointer: Tracked, stored: Tracked) {
        let (is_output, none) =
            (self.leads_to(pointer, AddressSpace::Global), self.constant(self.type_of(stored.poison), 0));
        let poison = self.select(is_output, stored.poison, none);
        self.report_poison(Hook::UninitOutput, Tracked { poison, ..stored });
    }

    /// What an asynchronous copy stores, less the poison of what may be padding.
    pub fn without_padding(&mut self, stored: Tracked) -> Tracked {
        let ty = self.type_of(stored.poison);
        let (mut poison, none) = (stored.poison, self.constant(ty, 0));
        if ty.lanes == 4 {
            let (are_triples, none) = (self.has_context(Context::TRIPLES), self.constant(ty.lane(), 0));
            let three = self.insert(poison, 3, none);
            poison = self.select(are_triples, three, poison);
        }
        let are_bytes = self.has_context(Context::BYTES);
        Tracked { poison: self.select(are_bytes, none, poison), ..stored }
    }

    /// From a value and, if there are shadows, its poison.
    pub fn fetched(&mut self, pointer: Tracked, results: &[Value]) -> Tracked {
        let clean = self.clean(results[0]);
        let Some(&poison) = results.get(1) else { return clean };
        let (is_poisoned, object) = (self.any(poison), self.object_of(pointer));
        Tracked { poison, origin: self.select(is_poisoned, object, clean.origin), ..clean }
    }

    pub fn fetched_types(&self, ty: Type) -> Vec<Type> {
        std::iter::once(ty).chain(self.has_shadows().then(|| bits_type(ty))).collect()
    }

    pub fn clear(&mut self, pointer: Tracked, bytes: u32, access: Access) {
        self.emit(Op::Clear(bytes, access), Type::VOID, &[pointer.value]);
        self.mark_written(pointer, bytes, access);
    }

    /// Integers that cover these bytes, as wide as the alignment allows.
    pub fn load_pieces(&mut self, pointer: Value, bytes: Range<u32>, align: u16) -> Values {
        let (mut pieces, mut at) = (Values::new(), bytes.start);
        while at < bytes.end {
            let size = 1 << (at | u32::from(align) | 8).trailing_zeros().min((bytes.end - at).ilog2());
            let address = self.pointer_offset(pointer, at.into());
            pieces.push(self.load(Type::of(Scalar::integer(8 * size)), address, Access::aligned(1)));
            at += size;
        }
        pieces
    }

    /// The host is shown only a copy of a small shadow, so that the shadow itself can live in registers.
    fn report_unwritten_data(
        &mut self,
        from: Tracked,
        bytes: u32,
        access: Access,
        (index, data): (usize, &[Range<u32>]),
    ) {
        let ask = |out: &mut Self, shadow| {
            let operands = [out.object_of(from), shadow, out.word(index as u64)];
            out.call_host(Hook::CopyOut, 0, &operands);
        };
        if bytes > INLINE_BYTES {
            return ask(self, from.shadow);
        }
        let mut has_gaps = self.constant(Type::BOOL, 0);
        for piece in
            Vec::from_iter(data.iter().flat_map(|range| self.load_pieces(from.shadow, range.clone(), access.align)))
        {
            let has_gap = self.compare_constant(Condition::Ne, piece, u64::MAX);
            has_gaps = self.binary(BinaryOp::Or, has_gaps, has_gap);
        }
        self.when(has_gaps, true, |out| {
            let slot = out.builder.body.slots.push(SlotData {
                name: String::new(),
                bytes: bytes.into(),
                align: access.align.into(),
            });
            let copy = out.slot_address(slot);
            out.emit(Op::Copy(bytes, Access { volatile: false, ..access }), Type::VOID, &[copy, from.shadow]);
            ask(out, copy);
        });
    }

    /// `data` has the ranges that are not padding, if they are known, and their index in the catalogue.
    pub fn copy_shadow(
        &mut self,
        [to, from]: [Tracked; 2],
        bytes: u32,
        access: Access,
        data: Option<(usize, &[Range<u32>])>,
    ) {
        let is_output = self.leads_to(to, AddressSpace::Global);
        self.when(is_output, false, |out| {
            data.into_iter().for_each(|data| out.report_unwritten_data(from, bytes, access, data));
            out.mark_written(to, bytes, access);
        });
        let (stays, copy) = (self.not(is_output), Op::Copy(bytes, Access { volatile: false, ..access }));
        self.when(stays, false, |out| _ = out.emit(copy, Type::VOID, &[to.shadow, from.shadow]));
    }

    pub fn mark_written(&mut self, pointer: Tracked, bytes: u32, access: Access) {
        if !self.has_shadows() {
            return;
        }
        if bytes > INLINE_BYTES {
            let [bytes, ones] = [bytes.into(), u8::MAX.into()].map(|bits| self.word(bits));
            self.call_host(Hook::Fill, 0, &[pointer.shadow, bytes, ones]);
            return;
        }
        let step = u32::from(access.align).min(8).min(1 << bytes.trailing_zeros().min(3));
        let ones = self.constant(Type::of(Scalar::integer(8 * step)), u64::MAX);
        for offset in (0..bytes).step_by(step as usize) {
            let address = self.pointer_offset(pointer.shadow, offset.into());
            self.store(address, ones, Access::aligned(step));
        }
    }
}
