//! Tells the race detector the order and scope of each atomic and fence.
//!
//! The library may use stronger ones than it is asked for, so they are taken from the program's call where it has any.

use super::tracked::Tracked;
use super::writer::Writer;
use crate::protocol::{Context, Hook};
use cranecl_ir::*;

/// With their values as operands. The last of each is the default.
pub const ORDERS: [(u64, MemoryOrder); 5] = [
    (0, MemoryOrder::Relaxed),
    (2, MemoryOrder::Acquire),
    (3, MemoryOrder::Release),
    (4, MemoryOrder::AcquireRelease),
    (5, MemoryOrder::SequentiallyConsistent),
];
const SCOPES: [(u64, MemoryScope); 5] = [
    (0, MemoryScope::WorkItem),
    (4, MemoryScope::SubGroup),
    (1, MemoryScope::WorkGroup),
    (3, MemoryScope::AllDevices),
    (2, MemoryScope::Device),
];

fn of_order(order: MemoryOrder) -> Context {
    Context::ORDERED
        | match order {
            MemoryOrder::Relaxed => Context::empty(),
            MemoryOrder::Acquire => Context::ACQUIRES,
            MemoryOrder::Release => Context::RELEASES,
            MemoryOrder::AcquireRelease | MemoryOrder::SequentiallyConsistent => Context::ACQUIRES | Context::RELEASES,
        }
}

fn of_scope(scope: MemoryScope) -> Context {
    match scope {
        MemoryScope::WorkItem | MemoryScope::SubGroup => Context::NARROW | Context::SUB_GROUP,
        MemoryScope::WorkGroup => Context::NARROW,
        MemoryScope::Device | MemoryScope::AllDevices => Context::empty(),
    }
}

impl Writer {
    /// Adds the order and scope that a call gives to the context.
    pub fn state_ordering(&mut self, order: Option<Value>, scope: Option<Value>) {
        self.state(order, ORDERS.map(|(number, order)| (number, of_order(order))));
        self.state(scope, SCOPES.map(|(number, scope)| (number, of_scope(scope))));
    }

    fn state(&mut self, operand: Option<Value>, [meanings @ .., (_, default)]: [(u64, Context); 5]) {
        let mut bits = self.word(default.bits());
        for (operand, (number, context)) in operand.into_iter().cycle().zip(meanings) {
            let (is_it, meant) = (self.compare_constant(Condition::Eq, operand, number), self.word(context.bits()));
            bits = self.select(is_it, meant, bits);
        }
        self.place = self.binary(BinaryOp::Or, self.place, bits);
    }

    /// Adds an operation's own to the context, unless a call has given one. A relaxed one may be from OpenCL C 1.x.
    pub fn imply_ordering(&mut self, order: MemoryOrder, scope: MemoryScope) {
        if order != MemoryOrder::Relaxed {
            let is_stated = self.has_context(Context::ORDERED);
            let implied = self.binary_constant(BinaryOp::Or, self.place, (of_order(order) | of_scope(scope)).bits());
            self.place = self.select(is_stated, self.place, implied);
        }
    }

    /// Before an atomic write, whose entry other threads must be able to acquire as soon as they see its value.
    pub fn release(&mut self, pointer: Tracked) {
        let tests = [self.synchronises, self.leads_to(pointer, AddressSpace::Global)];
        let is_shared = self.binary(BinaryOp::And, tests[0], tests[1]);
        self.when(is_shared, false, Self::drain);
    }

    /// After an atomic read. Any later, it would acquire releases that it has not seen.
    pub fn acquire(&mut self, pointer: Tracked, bytes: u32) {
        self.when(self.synchronises, false, |out| out.touch(Hook::Acquire, pointer, bytes, |out| out.word(0)));
        self.release(pointer);
    }

    pub fn fence(&mut self, order: MemoryOrder, scope: MemoryScope) {
        self.imply_ordering(order, scope);
        self.when(self.synchronises, false, |out| out.journal(Hook::Fence, &[]));
    }
}
