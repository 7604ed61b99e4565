//! Addresses, loads, stores and atomics. None is taken to be aligned, and none touches a byte beyond its value.

use super::emit::{Source, emit};
use super::{Held, LEAST_VECTOR_BYTES, Parts, Selector, by_size, held_type, is_in_vector};
use crate::code::{Address, Base, Masking};
use crate::convention::{INTEGER, RAX};
use crate::table::*;
use cranecl_ir::*;
use regalloc2::{Operand, VReg};
use smallvec::smallvec;

/// `CLK_LOCAL_MEM_FENCE`. One thread runs a whole group, so such a fence orders nothing.
const LOCAL_FENCE: u64 = 1;
const LONGEST_BYTES: u8 = 64;
/// Leaves room for the offsets of parts, and of the frame.
const MAX_DISPLACEMENT: u32 = 1 << 28;
/// An address with so many users gets a register. Some processors split an instruction that has an index in two.
const SHARED_USES: u8 = 16;

impl Selector<'_> {
    fn displacement(&self, bytes: Value) -> Option<i32> {
        self.immediate(bytes).filter(|bytes| bytes.unsigned_abs() < MAX_DISPLACEMENT)
    }

    pub(super) fn address(&mut self, pointer: Value) -> Address<VReg> {
        let Instruction { op, ref args, .. } = self.body[pointer];
        // A constant offset is free wherever its base is at hand. One of two would have been folded into it.
        let is_open = |this: &Self| {
            let is_shared = this.usage[pointer].uses >= SHARED_USES && this.displacement(args[1]).is_none();
            this.look_into(pointer).is_some() && !is_shared
                || this.displacement(args[1]).is_some() && !this.usage[args[0]].is_deferred
        };
        match op {
            Op::PointerAdd if is_open(self) => self.offset_address(args[0], args[1]),
            Op::SlotAddress(slot) => self.slots.get(&slot).copied().unwrap_or_else(|| {
                let SlotData { bytes, align, .. } = self.body.slots[slot];
                let address =
                    self.frame_memory(bytes as usize, (align as usize).max(bytes.next_power_of_two().min(64) as usize));
                *self.slots.entry(slot).or_insert(address)
            }),
            _ => Address::at(Base::Register(self.register(pointer)), 0),
        }
    }

    pub(super) fn offset_address(&mut self, pointer: Value, bytes: Value) -> Address<VReg> {
        let (mut address, displacement) = (self.address(pointer), self.displacement(bytes));
        if address.displacement.unsigned_abs() >= MAX_DISPLACEMENT || displacement.is_none() && address.index.is_some()
        {
            // The pointer's own register is better than working it out again.
            let whole =
                if self.usage[pointer].is_deferred { emit!(self, LEA, 8, address) } else { self.register(pointer) };
            address = Address::at(Base::Register(whole), 0);
        }
        if let Some(displacement) = displacement {
            return Address { displacement: address.displacement + displacement, ..address };
        }
        let index = match self.look_into(bytes) {
            Some(Instruction { op: Op::Binary(BinaryOp::Shl), args, .. })
                if let Some(count @ ..=3) = self.body.constant(args[1]) =>
            {
                (self.register(args[0]), 1 << count)
            }
            _ => (self.register(bytes), 1),
        };
        Address { index: Some(index), ..address }
    }

    pub(super) fn computed_address(&mut self, pointer: Value) -> VReg {
        emit!(self, LEA, 8, self.address(pointer))
    }

    pub(super) fn is_deferred_load(&self, value: Value) -> bool {
        self.usage[value].is_deferred && matches!(self.body[value].op, Op::Load(_))
    }

    /// Where a value lies that has not been read yet. Its user must then read it there.
    pub(super) fn in_memory(&mut self, value: Value) -> Option<Address<VReg>> {
        let Instruction { op, ref args, .. } = self.body[value];
        match op {
            _ if !self.usage[value].is_deferred => None,
            Op::Load(_) => Some(self.address(args[0])),
            Op::Extract(lane) => self.staged_lane(args[0], lane.into()),
            _ => None,
        }
    }

    pub(super) fn load(&mut self, pointer: Value, ty: Type, is_volatile: bool) -> Parts {
        let address = self.address(pointer);
        let first = self.code.instructions.len();
        let parts = self.load_from(address, ty);
        self.code.instructions[first..].iter_mut().for_each(|load| load.acts = is_volatile);
        parts
    }

    pub(super) fn load_from(&mut self, address: Address<VReg>, ty: Type) -> Parts {
        if !is_in_vector(ty) {
            let bytes = ty.bytes().max(1) as u8;
            let form = if bytes < 4 { &MOVZX[usize::from(bytes / 2)] } else { &MOV };
            return smallvec![emit!(self, *form, bytes.max(4), address)];
        }
        let piece = ty.bytes().min(self.part_size(ty).into()) as u8;
        (0..self.part_count(ty))
            .map(|index| self.load_vector(address.plus(index * usize::from(piece)), piece))
            .collect()
    }

    pub(super) fn store(&mut self, pointer: Value, value: Value) -> Parts {
        let (address, ty) = (self.address(pointer), self.held(value));
        match self.immediate(value).filter(|_| !ty.is_vector()) {
            Some(immediate) => {
                self.emit_store(
                    &MOV_IMMEDIATE,
                    ty.bytes() as u8,
                    &[address.into(), Source::Immediate(immediate.into())],
                );
            }
            None => {
                let (value, size) = (self.lowered(value), self.part_size(ty));
                if matches!(address.base, Base::Frame) && size == LONGEST_BYTES {
                    for (index, &part) in value.parts.iter().enumerate() {
                        self.store_for_lanes(address.plus(index * usize::from(size)), part, size);
                    }
                } else {
                    self.store_to(address, &value);
                }
            }
        }
        Parts::new()
    }

    pub(super) fn store_to(&mut self, address: Address<VReg>, Held { ty, parts }: &Held) {
        let size = self.part_size(*ty);
        let (form, size) = match ty.bytes().max(1) as usize {
            bytes if !is_in_vector(*ty) => (&MOV_TO, bytes as u8),
            2 => (&VPEXTR[1], size),
            bytes @ (4 | 8) => (&VMOVD_TO[bytes / 8], size),
            _ => (&VMOVUPS_TO, size),
        };
        for (index, &part) in parts.iter().enumerate() {
            self.emit_store(form, size, &[address.plus(index * usize::from(size)).into(), part.into()]);
        }
    }

    /// For a register whose lanes will be read back one by one. Intel's processors can't pass the upper half of 64
    /// bytes from a store to a small load, which then waits until all earlier work is done.
    pub(super) fn store_for_lanes(&mut self, address: Address<VReg>, register: VReg, size: u8) {
        let first = size.min(LONGEST_BYTES / 2);
        self.emit_store(&VMOVUPS_TO, first, &[address.into(), register.into()]);
        if first < size {
            let sources = [address.plus(first.into()).into(), register.into(), Source::Immediate(1)];
            self.emit_store(&VEXTRACT[1], size, &sources);
        }
    }

    /// With none of the garbage that may follow its last lane.
    fn exact_mask(&mut self, mask: Value, ty: Type) -> Parts {
        let mut parts = self.mask(mask, ty);
        if ty.bytes() < LEAST_VECTOR_BYTES.into() {
            parts[0] = emit!(self, KAND, 32, parts[0], self.mask_of_bits((1 << ty.lanes) - 1));
        }
        parts
    }

    pub(super) fn masked_load(&mut self, args: &[Value], ty: Type) -> Parts {
        let (address, size, lane) = (self.address(args[0]), self.part_size(ty), by_size(ty.scalar));
        let masks = self.exact_mask(args[1], ty);
        let part = |(index, mask): (usize, VReg)| {
            let address = address.plus(index * usize::from(size));
            match self.machine.has_avx512() {
                true => emit!(self, VMOVDQU[lane], size, address, Source::Mask(mask, Masking::Zeroes)),
                false => emit!(self, VPMASKMOV[lane], size, mask, address),
            }
        };
        masks.into_iter().enumerate().map(part).collect()
    }

    pub(super) fn masked_store(&mut self, args: &[Value]) -> Parts {
        let (address, Held { ty, parts }) = (self.address(args[0]), self.lowered(args[1]));
        let size = self.part_size(ty);
        for (index, (part, mask)) in parts.into_iter().zip(self.exact_mask(args[2], ty)).enumerate() {
            let sources =
                [address.plus(index * usize::from(size)).into(), part.into(), Source::Mask(mask, Masking::Merges)];
            self.emit_store(&VMOVDQU_TO[by_size(ty.scalar)], size, &sources);
        }
        Parts::new()
    }

    pub(super) fn fence(&mut self, kinds: Value) -> Parts {
        if self.body.constant(kinds).is_none_or(|kinds| kinds & !LOCAL_FENCE != 0) {
            self.emit_store(&MFENCE, 4, &[]);
        }
        Parts::new()
    }

    /// Each of these is sequentially consistent.
    pub(super) fn atomic(&mut self, operation: AtomicOp, args: &[Value], ty: Type) -> VReg {
        let (address, operand, size) = (self.address(args[0]), self.register(args[1]), held_type(ty).bytes() as u8);
        let old = match operation {
            AtomicOp::Add => emit!(self, XADD, size, address, operand),
            AtomicOp::Exchange => emit!(self, XCHG, size, address, operand),
            _ => {
                let (desired, old) = (self.register(args[2]), self.new_register(INTEGER));
                let [expected, found] =
                    [Operand::reg_fixed_use(operand, RAX), Operand::reg_fixed_def(old, RAX)].map(Source::Implied);
                emit!(self, CMPXCHG, size, address, desired, expected, found);
                old
            }
        };
        self.keep_last();
        old
    }
}
