//! Loads and stores in vector code.
//!
//! An inactive lane's global address may be unmapped, or another thread's. So it is never written, and it is read
//! only in a page that an active lane reads too. Local and private memory belong to the running thread and have
//! margins, so there whole vectors are read, and written back blended.

use super::per_lane::Lane;
use super::shape::Linear;
use super::widen::{Widener, advance};
use crate::analysis::pointers::space_of;
use crate::scalar::share_addresses::without_constant;
use cranecl_ir::*;

/// Scratch that no spill uses.
pub(super) const STAGING: usize = 0;
const LEAST_PAGE_BYTES: u64 = 4096;

impl Widener<'_> {
    /// Whether each lane's element directly follows that of the lane before.
    fn is_contiguous(&self, pointer: Value, ty: Type) -> bool {
        ty.lanes.is_power_of_two()
            && self.shape(pointer).linear().is_some_and(|linear| linear.stride == i64::from(ty.bytes()))
    }

    pub(super) fn is_own_memory(&self, pointer: Value) -> bool {
        matches!(space_of(self.source, pointer), AddressSpace::Local | AddressSpace::Private)
    }

    /// The current mask, if there is one and the target's masked operation is the best way to honour it.
    fn hardware_mask(&self, op: Op, pointer: Value, ty: Type, access: Access) -> Option<Value> {
        let can_be_whole = self.is_own_memory(pointer) && (op == Op::MaskedLoad || !ty.is_vector());
        let fits = self.is_contiguous(pointer, ty) && !access.volatile && self.target.has(op, self.wide(ty));
        self.mask.filter(|_| fits && !can_be_whole)
    }

    /// Each lane's bit, once for each of its components.
    fn row_masks(&mut self, mask: Value, ty: Type) -> Values {
        self.rows_from(Values::from_elem(mask, ty.lanes.into()))
    }

    pub(super) fn load(&mut self, value: Value, access: Access) {
        let (ty, pointer) = (self.source[value].ty, self.source[value].args[0]);
        self.report.counts.masked += usize::from(self.mask.is_some());
        let components = if let Some(mask) = self.hardware_mask(Op::MaskedLoad, pointer, ty, access) {
            let (start, masks) = (self.start_by_active_lane(pointer), self.row_masks(mask, ty));
            let rows = masks.into_iter().zip(0..).map(|(mask, row)| {
                let pointer = self.row(start, ty, row);
                self.out.emit(Op::MaskedLoad, self.wide(ty), &[pointer, mask])
            });
            let rows = rows.collect();
            return self.define_rows(value, rows);
        } else if self.is_contiguous(pointer, ty) {
            let start = if self.mask.is_none() || self.is_own_memory(pointer) {
                self.start_by_active_lane(pointer)
            } else {
                self.staged_for_load(pointer, ty, access)
            };
            if self.mask.is_none() && !ty.is_vector() && !access.volatile && self.target.is_rich {
                self.fresh_loads.insert(value, start);
            }
            let rows = (0..ty.lanes).map(|row| {
                let pointer = self.row(start, ty, row);
                self.out.load(self.wide(ty), pointer, access)
            });
            let rows = rows.collect();
            return self.define_rows(value, rows);
        } else if let Some(components) = self.strided_load(value, access) {
            components
        } else {
            self.report.counts.gathers += 1;
            self.report.note(
                self.out.location,
                "this load is a gather: neighbouring work-items don't read neighbouring elements",
            );
            if self.gather_pieces(value, access) {
                return;
            }
            self.gather(pointer, ty, access)
        };
        self.define(value, components);
    }

    /// One element of what a load gave. A broadcast from memory is cheaper than one from a register.
    pub(super) fn read_again(&mut self, load: Value, index: u8) -> Option<Value> {
        let (&start, ty) = (self.fresh_loads.get(&load)?, self.source[load].ty.lane());
        let pointer = self.out.pointer_offset(start, i64::from(index) * i64::from(ty.bytes()));
        Some(self.out.load(ty, pointer, Access::aligned(1)))
    }

    pub(super) fn store(&mut self, value: Value, access: Access) {
        let [pointer, stored] = self.source[value].args[..] else { unreachable!("a store has two operands") };
        let ty = self.source[stored].ty;
        self.report.counts.masked += usize::from(self.mask.is_some());
        if !self.is_contiguous(pointer, ty) {
            if self.strided_store(value, access) {
                return;
            }
            self.report.counts.scatters += 1;
            self.report.note(
                self.out.location,
                "this store is a scatter: neighbouring work-items don't write neighbouring elements",
            );
            return if self.mask.is_some() {
                self.in_each_active_lane(value)
            } else {
                self.scatter(pointer, stored, access)
            };
        }
        let rows = self.rows_of(stored, ty.lanes);
        let Some(mask) = self.mask else {
            let start = self.base(pointer);
            return self.store_rows(start, ty, &rows, access);
        };
        if self.hardware_mask(Op::MaskedStore, pointer, ty, access).is_some() {
            let start = self.start_by_active_lane(pointer);
            for ((row, mask), index) in rows.into_iter().zip(self.row_masks(mask, ty)).zip(0..) {
                let pointer = self.row(start, ty, index);
                self.out.emit(Op::MaskedStore, Type::VOID, &[pointer, row, mask]);
            }
            return;
        }
        if self.is_own_memory(pointer) && !ty.is_vector() {
            let start = self.start_by_active_lane(pointer);
            let old = self.out.load(self.wide(ty), start, access);
            let blended = self.out.select(mask, rows[0], old);
            return self.out.store(start, blended, access);
        }
        let bits = self.bits(mask);
        let all_active = self.out.compare_constant(Condition::Eq, bits, self.all_bits());
        let [whole, partial, after] = self.fork_off_rare(all_active);
        let before = self.out.block();
        self.out.start(whole, before, &[before]);
        let start = self.base(pointer);
        self.store_rows(start, ty, &rows, access);
        self.out.jump(after, &[]);

        self.out.start(partial, before, &[before]);
        let staging = self.staging(pointer, ty);
        self.store_rows(staging, ty, &rows, access);
        self.copy_active_lanes(pointer, staging, ty, access, |element, staged| (element, staged));
        self.out.jump(after, &[]);
        self.out.start(after, before, &[]);
    }

    fn row(&mut self, start: Value, ty: Type, row: u8) -> Value {
        self.out.pointer_offset(start, i64::from(row) * i64::from(self.wide(ty).bytes()))
    }

    fn store_rows(&mut self, start: Value, ty: Type, rows: &[Value], access: Access) {
        for (index, &row) in rows.iter().enumerate() {
            let pointer = self.row(start, ty, index as u8);
            self.out.store(pointer, row, access);
        }
    }

    /// Lane 0 of a linear address or offset, such that it gives the active lanes' true values. If lane 0 is inactive,
    /// its own index may have wrapped.
    pub(super) fn start_by_active_lane(&mut self, value: Value) -> Value {
        let (Some(mask), Some(linear @ Linear { assumed: 1.., .. })) = (self.mask, self.shape(value).linear()) else {
            return self.base(value);
        };
        if let Some(start) = self.start_by_signed_index(value) {
            return start;
        }
        let bits = self.bits(mask);
        let first = self.out.unary(UnaryOp::Ctz, bits);
        let spilled = self.spill(&[value]);
        let own = self.lane(value, Lane::Picked(first, &spilled));
        let back = self.out.binary_constant(BinaryOp::Mul, first, linear.stride.wrapping_neg() as u64);
        advance(&mut self.out, own, back)
    }

    /// For `object[index]`. In a small object an active lane's index is far from wrapping as a signed number, whichever
    /// way the source extends it, and so is lane 0's.
    fn start_by_signed_index(&mut self, pointer: Value) -> Option<Value> {
        let source = self.source;
        let without_offset = |pointer| without_constant(source, pointer, Op::PointerAdd).unwrap_or((pointer, 0));
        let (element, offset) = without_offset(pointer);
        let Instruction { op: Op::PointerAdd, ref args, .. } = source[element] else { return None };
        let (wide, shift) = without_constant(source, args[1], Op::Binary(BinaryOp::Shl)).unwrap_or((args[1], 0));
        let Op::Cast(CastOp::SignExtend | CastOp::ZeroExtend) = source[wide].op else { return None };
        let is_start = self.is_own_memory(pointer) || offset == 0 && source.params().contains(&args[0]);
        let index = source[wide].args[0];
        if !is_start || !self.shape(args[0]).is_uniform() || self.shape(index).rising(source[index].ty).is_none() {
            return None;
        }
        let (object, index) = (self.base(args[0]), self.base(index));
        let index = self.out.resize(index, Scalar::I64, CastOp::SignExtend);
        let bytes = self.out.binary_constant(BinaryOp::Shl, index, shift as u64);
        let element = self.out.pointer_add(object, bytes);
        Some(self.out.pointer_offset(element, offset))
    }

    /// Ends the current block. Gives the blocks for the usual case, for the rare one, and for what follows both.
    fn fork_off_rare(&mut self, is_usual: Value) -> [Block; 3] {
        let blocks = [(); 3].map(|()| self.out.body.add_block());
        self.out.body[blocks[1]].cold = true;
        self.out.branch(is_usual, blocks[0], blocks[1]);
        blocks
    }

    /// Scratch for all lanes' elements, posing as the pointer's kind of memory.
    fn staging(&mut self, pointer: Value, ty: Type) -> Value {
        let scratch = self.scratch(STAGING, ty.bytes());
        let space = match space_of(self.source, pointer) {
            AddressSpace::Constant => AddressSpace::Global,
            space => space,
        };
        self.out.cast(CastOp::Bitcast, Type::pointer(space), scratch)
    }

    /// `direction` orders a lane's own and staged addresses as the destination and the source.
    fn copy_active_lanes(
        &mut self,
        pointer: Value,
        staging: Value,
        ty: Type,
        access: Access,
        direction: fn(Value, Value) -> (Value, Value),
    ) {
        let spilled = self.spill(&[pointer]);
        self.loop_over_lanes(|widener, lane| {
            let (to, from) = direction(
                widener.lane(pointer, Lane::Picked(lane, &spilled)),
                widener.element(staging, lane, ty.bytes()),
            );
            let element = widener.out.load(ty, from, access);
            widener.out.store(to, element, access);
        });
    }

    /// The memory itself if all of it lies in an active lane's page, or else a copy of the active lanes' elements.
    fn staged_for_load(&mut self, pointer: Value, ty: Type, access: Access) -> Value {
        let (staging, start) = (self.staging(pointer, ty), self.start_by_active_lane(pointer));
        let (bytes, out) = (u64::from(ty.bytes()) * u64::from(self.lanes.count), &mut self.out);
        let address = out.cast(CastOp::Bitcast, Type::I64, start);
        let within_page = out.binary_constant(BinaryOp::And, address, LEAST_PAGE_BYTES - 1);
        let is_mapped = out.compare_constant(Condition::ULt, within_page, (LEAST_PAGE_BYTES + 1).saturating_sub(bytes));
        let start = out.cast(CastOp::Bitcast, out.type_of(staging), start);
        let [whole, partial, after] = self.fork_off_rare(is_mapped);
        let (before, chosen) = (self.out.block(), self.out.body.add_param(after, self.out.type_of(staging)));
        self.out.start(whole, before, &[before]);
        self.out.jump(after, &[start]);
        self.out.start(partial, before, &[before]);
        self.copy_active_lanes(pointer, staging, ty, access, |element, staged| (staged, element));
        self.out.jump(after, &[staging]);
        self.out.start(after, before, &[]);
        chosen
    }
}
