//! What work-items do together: barriers and asynchronous copies.

use super::function::Copier;
use super::tracked::Tracked;
use super::writer::Writer;
use crate::protocol::{Extent, Hook};
use cranecl_ir::*;

impl Copier<'_> {
    pub fn barrier(&mut self, flags: Value, wait: impl FnOnce(&mut Writer)) {
        if !self.out.kinds.follow_barriers() {
            return wait(&mut self.out);
        }
        let path = self.next_path();
        self.out.call_host(Hook::Arrive, 0, &[path]);
        wait(&mut self.out);
        self.out.call_host(Hook::Resume, 0, &[path, flags]);
    }

    pub fn order_copies(&mut self) {
        if self.out.kinds.follow_barriers() {
            self.out.call_host(Hook::OrderCopies, 0, &[]);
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
        out.call_host(Hook::StartCopy, 0, &[key, event]);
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
            out.call_host(Hook::AwaitCopies, 0, &[events.value, count]);
        }
        let no_fences = out.constant(Type::I32, 0);
        self.barrier(no_fences, |out| _ = out.as_it_is(call, Type::VOID, operands));
        None
    }
}
