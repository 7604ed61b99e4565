//! The accesses that vector code makes lane by lane: gathers, scatters and atomics.

use super::memory::STAGING;
use super::per_lane::Lane;
use super::widen::Widener;
use cranecl_ir::*;
use std::ops::Range;

/// The addresses that are held at once: half of the integer registers.
const BATCH: usize = 8;

impl Widener<'_> {
    /// Lane `index`'s address. With all lanes active, whatever was assumed of it holds.
    fn address_in_whole(&mut self, pointer: Value, index: u8) -> Value {
        match self.shape(pointer).linear() {
            Some(linear) => {
                let base = self.base(pointer);
                self.out.pointer_offset(base, linear.stride.wrapping_mul(index.into()))
            }
            None => self.lane(pointer, Lane::Fixed(index)),
        }
    }

    /// A lane's address, moved by `offset`. An inactive lane's leads to scratch, which takes no branch.
    pub(super) fn address(&mut self, pointer: Value, offset: i64, accessed: Type, index: u8) -> Value {
        let address = match self.mask {
            None => self.address_in_whole(pointer, index),
            Some(mask) => {
                let scratch = self.scratch(STAGING, accessed.bytes());
                let scratch = self.out.cast(CastOp::Bitcast, self.source[pointer].ty, scratch);
                let scratch = self.out.pointer_offset(scratch, offset.wrapping_neg());
                let (own, bits) = (self.lane(pointer, Lane::Fixed(index)), self.bits(mask));
                let bit = self.out.binary_constant(BinaryOp::And, bits, 1 << index);
                let is_active = self.out.compare_constant(Condition::Ne, bit, 0);
                self.out.select(is_active, own, scratch)
            }
        };
        self.out.pointer_offset(address, offset)
    }

    /// For writes. A processor may hold back a load until it knows where all earlier stores go, so taking each address
    /// out of a vector just before its store would make one long chain.
    fn in_batches(
        &mut self,
        lanes: Range<u8>,
        address: impl Fn(&mut Self, u8) -> Value,
        mut write: impl FnMut(&mut Self, u8, Value),
    ) {
        for batch in Vec::from_iter(lanes).chunks(if self.target.is_rich { BATCH } else { 1 }) {
            let addresses = Values::from_iter(batch.iter().map(|&index| address(self, index)));
            batch.iter().zip(addresses).for_each(|(&index, address)| write(self, index, address));
        }
    }

    pub(super) fn gather(&mut self, pointer: Value, ty: Type, access: Access) -> Values {
        let mut components = vec![Values::new(); ty.lanes.into()];
        for index in 0..self.lanes.count {
            let address = self.address(pointer, 0, ty, index);
            for (component, lanes) in components.iter_mut().enumerate() {
                let address = self.out.pointer_offset(address, component as i64 * i64::from(ty.scalar.bytes()));
                lanes.push(self.out.load(ty.lane(), address, access));
            }
        }
        components.iter().map(|lanes| self.out.build(lanes)).collect()
    }

    pub(super) fn scatter(&mut self, pointer: Value, stored: Value, access: Access) {
        let ty = self.source[stored].ty;
        // Of racing stores to one address, the last lane's wins.
        let first = if self.shape(pointer).is_uniform() { self.lanes.count - 1 } else { 0 };
        let address = |this: &mut Self, index| this.address_in_whole(pointer, index);
        self.in_batches(first..self.lanes.count, address, |this, index, address| {
            let whole = this.lane(stored, Lane::Fixed(index));
            for component in 0..ty.lanes {
                let address = this.out.pointer_offset(address, i64::from(component) * i64::from(ty.scalar.bytes()));
                let scalar = this.out.extract(whole, component);
                this.out.store(address, scalar, access);
            }
        });
    }

    pub(super) fn atomic(&mut self, value: Value, operation: AtomicOp) {
        let Instruction { op, ty, ref args, .. } = self.source[value];
        // Only the running thread sees such memory.
        let plain = Access { align: 1, volatile: true };
        if operation == AtomicOp::Load && self.is_own_memory(args[0]) {
            self.load(value, plain);
        } else if operation == AtomicOp::Store && self.is_own_memory(args[0]) {
            self.store(value, plain);
        } else if let Some((combine, neutral)) =
            reduction(operation, ty.scalar).filter(|_| self.shape(args[0]).is_uniform() && !self.is_used[value])
        {
            let mut operands = self.vector(args[1]);
            if let Some(mask) = self.mask {
                let neutral = self.out.constant(self.wide(ty), neutral);
                operands = self.out.select(mask, operands, neutral);
            }
            let mut total = self.out.extract(operands, 0);
            for index in 1..self.lanes.count {
                let operand = self.out.extract(operands, index);
                total = self.out.binary(combine, total, operand);
            }
            let pointer = self.base(args[0]);
            self.out.emit(op, ty, &[pointer, total]);
        } else if self.mask.is_some() {
            self.in_each_active_lane(value);
        } else {
            let mut results = Values::new();
            let address = |this: &mut Self, index| this.lane(args[0], Lane::Fixed(index));
            self.in_batches(0..self.lanes.count, address, |this, index, address| {
                let operands = args[1..].iter().map(|&arg| this.lane(arg, Lane::Fixed(index)));
                let args = Values::from_iter([address].into_iter().chain(operands));
                results.push(this.out.emit(op, ty, &args));
            });
            if self.is_used[value] {
                self.values[value] = Some(self.out.build(&results));
            }
        }
    }
}

/// How the operands of several such atomics combine into one, and the operand that changes nothing.
fn reduction(operation: AtomicOp, ty: Scalar) -> Option<(BinaryOp, u64)> {
    Some(match operation {
        AtomicOp::Add | AtomicOp::Sub => (BinaryOp::Add, 0),
        AtomicOp::And => (BinaryOp::And, ty.ones()),
        AtomicOp::Or => (BinaryOp::Or, 0),
        AtomicOp::Xor => (BinaryOp::Xor, 0),
        AtomicOp::SMin => (BinaryOp::SMin, ty.ones() >> 1),
        AtomicOp::SMax => (BinaryOp::SMax, !(ty.ones() >> 1)),
        AtomicOp::UMin => (BinaryOp::UMin, ty.ones()),
        AtomicOp::UMax => (BinaryOp::UMax, 0),
        AtomicOp::Load | AtomicOp::Store | AtomicOp::Exchange | AtomicOp::CompareExchange => return None,
        // Each sum is rounded.
        AtomicOp::FAdd => return None,
    })
}
