//! What work-items do together: barriers and asynchronous copies.

use super::function::Copier;
use super::tracked::Tracked;
use super::writer::Writer;
use crate::protocol::{Extent, Fences, Hook};
use cranecl_ir::*;

impl Copier<'_> {
    pub fn barrier(&mut self, flags: Value, wait: impl FnOnce(&mut Writer)) {
        if !self.out.kinds.follow_barriers() {
            return wait(&mut self.out);
        }
        let (path, flags) = (self.next_path(), self.out.widened(flags));
        let high = self.out.binary_constant(BinaryOp::Mul, path, Fences::all().bits() + 1);
        let low = self.out.binary_constant(BinaryOp::And, flags, Fences::all().bits());
        let path = self.out.binary(BinaryOp::Add, high, low);
        self.out.journal(Hook::Arrive, &[path]);
        wait(&mut self.out);
        self.out.journal(Hook::Resume, &[path]);
    }

    pub fn order_copies(&mut self) {
        if self.out.kinds.follow_barriers() {
            self.out.journal(Hook::OrderCopies, &[]);
        }
    }

    /// Gives the copy's event, which the library alone has no use for.
    pub fn start_copy(&mut self, path: Value, operands: &[Tracked]) -> Option<Value> {
        let (given, others) = operands.split_last().filter(|_| self.out.kinds.follow_barriers())?;
        let out = &mut self.out;
        let key = others.iter().fold(path, |key, operand| {
            let word = out.widened(operand.value);
            out.mix(key, word)
        });
        let (is_given, own) = (out.any(given.value), out.binary_constant(BinaryOp::Or, key, 1));
        let event = out.select(is_given, given.value, own);
        out.journal(Hook::StartCopy, &[key, event]);
        Some(event)
    }

    /// The library waits with a barrier, but a program may rely on that only for the copies.
    pub fn await_copies(&mut self, call: Op, operands: &[Tracked]) -> Option<Tracked> {
        let (out, [count, events]) = (&mut self.out, [operands[0], operands[1]]);
        if out.kinds.follow_barriers() {
            let mut count = out.resize(count.value, Scalar::I64, CastOp::SignExtend);
            if out.kinds.follow_pointers() {
                let size = out.binary_constant(BinaryOp::And, events.extent, Extent::BYTES);
                let start = out.binary(BinaryOp::UMin, events.offset, size);
                let left = out.binary(BinaryOp::Sub, size, start);
                let room = out.binary_constant(BinaryOp::UDiv, left, size_of::<u64>() as u64);
                count = out.binary(BinaryOp::SMin, count, room);
            }
            out.count_to(count, |out, index| {
                let offset = out.binary_constant(BinaryOp::Mul, index, size_of::<u64>() as u64);
                let address = out.pointer_add(events.value, offset);
                let event = out.load(Type::I64, address, Access::aligned(1));
                out.journal(Hook::AwaitCopy, &[event]);
            });
        }
        let no_fences = out.constant(Type::I32, 0);
        self.barrier(no_fences, |out| _ = out.as_it_is(call, Type::VOID, operands));
        None
    }
}
