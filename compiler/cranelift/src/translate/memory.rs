//! Loads, stores and atomics. None is taken to be aligned, and none touches a byte beyond its value.

use super::{PART_BYTES, Parts, Translator, lane_type, layout, vector_type};
use cranecl_ir::*;
use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, AtomicRmwOp, InstBuilder, MemFlagsData, types};
use smallvec::smallvec;

/// `CLK_LOCAL_MEM_FENCE`. One thread runs a whole group, so such a fence orders nothing.
const LOCAL_FENCE: u64 = 1;

fn flags() -> MemFlagsData {
    MemFlagsData::new().with_notrap()
}

/// The scalars that make up a part of which fewer than all bytes are used, each with its offset in the part.
fn pieces(bytes: u32) -> impl Iterator<Item = (Scalar, u32)> {
    let sizes =
        [Scalar::F64, Scalar::F32, Scalar::I16, Scalar::I8].into_iter().filter(move |piece| bytes & piece.bytes() != 0);
    sizes.map(move |piece| (piece, bytes & !(2 * piece.bytes() - 1)))
}

/// Where a part of a value starts, and how many bytes it has.
fn extent(ty: Type, index: usize) -> (u32, u32) {
    let start = index as u32 * PART_BYTES;
    (start, (ty.bytes() - start).min(PART_BYTES))
}

impl Translator<'_> {
    pub(super) fn slot_address(&mut self, slot: Slot) -> clif::Value {
        let (data, function) = (&self.body.slots[slot], &mut *self.out.func);
        let data =
            clif::StackSlotData::new(clif::StackSlotKind::ExplicitSlot, data.bytes as u32, data.align.ilog2() as u8);
        let slot = *self.slots.entry(slot).or_insert_with(|| function.create_sized_stack_slot(data));
        self.out.ins().stack_addr(types::I64, slot, 0)
    }

    pub(super) fn load_part(&mut self, pointer: clif::Value, ty: Type, index: usize) -> clif::Value {
        let ((start, bytes), part_type) = (extent(ty, index), layout(ty).0);
        if bytes == part_type.bytes() {
            return self.out.ins().load(part_type, flags(), pointer, start as i32);
        }
        let part = pieces(bytes).fold(None, |part, (piece, offset)| {
            let scalar = self.out.ins().load(lane_type(piece), flags(), pointer, (start + offset) as i32);
            let Some(part) = part else { return Some(self.first_lane(piece, scalar)) };
            let part = self.bitcast(vector_type(piece), part);
            Some(self.out.ins().insertlane(part, scalar, (offset / piece.bytes()) as u8))
        });
        self.bitcast(part_type, part.expect("a part has some bytes"))
    }

    pub(super) fn store(&mut self, pointer: Value, value: Value) -> Parts {
        let (pointer, value) = (self.scalar(pointer), self.lowered(value));
        for (index, &part) in value.parts.iter().enumerate() {
            let (start, bytes) = extent(value.ty, index);
            if bytes == layout(value.ty).0.bytes() {
                self.out.ins().store(flags(), part, pointer, start as i32);
                continue;
            }
            for (piece, offset) in pieces(bytes) {
                let part = self.bitcast(vector_type(piece), part);
                let scalar = self.out.ins().extractlane(part, (offset / piece.bytes()) as u8);
                self.out.ins().store(flags(), scalar, pointer, (start + offset) as i32);
            }
        }
        Parts::new()
    }

    pub(super) fn fence(&mut self, kinds: Value) -> Parts {
        if self.body.constant(kinds).is_none_or(|kinds| kinds & !LOCAL_FENCE != 0) {
            self.out.ins().fence();
        }
        Parts::new()
    }

    /// Every order is served by Cranelift's, which is sequentially consistent.
    pub(super) fn atomic(&mut self, operation: AtomicOp, args: &[Value], result: Type) -> Parts {
        let is_shared =
            !matches!(self.body[args[0]].ty.scalar, Scalar::Pointer(AddressSpace::Local | AddressSpace::Private));
        let (ty, args) = (lane_type(result.scalar), self.flattened(args));
        if operation == AtomicOp::Store {
            let ins = self.out.ins();
            _ = if is_shared {
                ins.atomic_store(flags(), args[1], args[0])
            } else {
                ins.store(flags(), args[1], args[0], 0)
            };
            return Parts::new();
        }
        if !is_shared {
            return smallvec![self.unshared_atomic(operation, ty, &args)];
        }
        let ins = self.out.ins();
        smallvec![match (operation, update(operation)) {
            (_, Some((update, _))) => ins.atomic_rmw(ty, flags(), update, args[0], args[1]),
            (AtomicOp::Exchange, _) => ins.atomic_rmw(ty, flags(), AtomicRmwOp::Xchg, args[0], args[1]),
            (AtomicOp::CompareExchange, _) => ins.atomic_cas(flags(), args[0], args[1], args[2]),
            (AtomicOp::FAdd, _) => self.atomic_float_add(ty, args[0], args[1]),
            _ => ins.atomic_load(ty, flags(), args[0]),
        }]
    }

    /// No processor has an instruction for this, so it tries until no other thread comes between.
    fn atomic_float_add(&mut self, ty: clif::Type, pointer: clif::Value, operand: clif::Value) -> clif::Value {
        let [attempt, done] = [(); 2].map(|()| self.out.func.dfg.make_block());
        let expected = self.out.func.dfg.append_block_param(attempt, ty);
        let first = self.out.ins().atomic_load(ty, flags(), pointer);
        self.out.ins().jump(attempt, &[first.into()]);

        self.out.insert_block(attempt);
        let sum = self.float_sum(ty, [expected, operand]);
        let found = self.out.ins().atomic_cas(flags(), pointer, expected, sum);
        let has_changed = self.out.ins().icmp(IntCC::NotEqual, found, expected);
        self.out.ins().brif(has_changed, attempt, &[found.into()], done, &[]);

        self.out.insert_block(done);
        found
    }

    /// From and to the bits of floats.
    fn float_sum(&mut self, ty: clif::Type, terms: [clif::Value; 2]) -> clif::Value {
        let [a, b] = terms.map(|bits| self.bitcast(if ty == types::I32 { types::F32 } else { types::F64 }, bits));
        let sum = self.out.ins().fadd(a, b);
        self.bitcast(ty, sum)
    }

    /// Only the running thread sees this memory.
    fn unshared_atomic(&mut self, operation: AtomicOp, ty: clif::Type, args: &[clif::Value]) -> clif::Value {
        let old = self.out.ins().load(ty, flags(), args[0], 0);
        let new = match (operation, update(operation)) {
            (_, Some((_, op))) => self.plain(Op::Binary(op), &[old, args[1]]),
            (AtomicOp::Exchange, _) => args[1],
            (AtomicOp::FAdd, _) => self.float_sum(ty, [old, args[1]]),
            (AtomicOp::CompareExchange, _) => {
                let is_expected = self.plain(Op::Compare(Condition::Eq), &[old, args[1]]);
                self.out.ins().select(is_expected, args[2], old)
            }
            _ => return old,
        };
        self.out.ins().store(flags(), new, args[0], 0);
        old
    }
}

/// An atomic that combines the old value with its operand, as one instruction and as plain arithmetic.
fn update(operation: AtomicOp) -> Option<(AtomicRmwOp, BinaryOp)> {
    Some(match operation {
        AtomicOp::Add => (AtomicRmwOp::Add, BinaryOp::Add),
        AtomicOp::Sub => (AtomicRmwOp::Sub, BinaryOp::Sub),
        AtomicOp::And => (AtomicRmwOp::And, BinaryOp::And),
        AtomicOp::Or => (AtomicRmwOp::Or, BinaryOp::Or),
        AtomicOp::Xor => (AtomicRmwOp::Xor, BinaryOp::Xor),
        AtomicOp::SMin => (AtomicRmwOp::Smin, BinaryOp::SMin),
        AtomicOp::SMax => (AtomicRmwOp::Smax, BinaryOp::SMax),
        AtomicOp::UMin => (AtomicRmwOp::Umin, BinaryOp::UMin),
        AtomicOp::UMax => (AtomicRmwOp::Umax, BinaryOp::UMax),
        AtomicOp::Load | AtomicOp::Store | AtomicOp::Exchange | AtomicOp::CompareExchange | AtomicOp::FAdd => {
            return None;
        }
    })
}
