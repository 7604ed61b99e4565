//! Calls and returns.
//!
//! The entry and the host's functions take integers in the host's convention. A kernel's own functions follow it too,
//! with one argument: the address of a block in the caller's frame, which holds their operands and then their result.

use super::emit::emit;
use super::{Held, Parts, Selector, held_type};
use crate::code::{Address, Base, Callee, Kind};
use crate::convention::{INTEGER, RAX};
use crate::table::*;
use cranecl_ir::*;
use regalloc2::{Operand, PRegSet, VReg};
use smallvec::{SmallVec, smallvec};

const WORD_BYTES: usize = 8;
/// At the bottom of each frame, for a host function's arguments where Windows wants them.
pub const OUTGOING_BYTES: usize = HOST_OPERANDS * WORD_BYTES;

/// A value fills its last register in a block, so that three lanes need no special case.
fn in_block(ty: Type) -> Type {
    assert!(ty.scalar != Scalar::Bool || !ty.is_vector(), "no front end passes a mask");
    held_type(ty).with_lanes(ty.lanes.next_power_of_two())
}

/// Each value's offset in a block, and its end.
fn block_layout(types: impl Iterator<Item = Type>) -> impl Iterator<Item = (usize, usize)> {
    types.scan(0usize, |end, ty| {
        let bytes = (in_block(ty).bytes() as usize).max(WORD_BYTES);
        *end = end.next_multiple_of(bytes.min(64)) + bytes;
        Some((*end - bytes, *end))
    })
}

impl Selector<'_> {
    pub(super) fn take_arguments(&mut self, is_entry: bool) {
        let (body, params) = (self.body, self.body.params());
        let registers: Parts =
            (0..if is_entry { params.len() } else { 1 }).map(|_| self.new_register(INTEGER)).collect();
        let defined = registers.iter().zip(self.machine.convention.arguments());
        self.push(Kind::Entry, defined.map(|(&register, real)| Operand::reg_fixed_def(register, real)).collect());
        self.call_block = (!is_entry).then(|| registers[0]);
        let offsets = block_layout(params.iter().map(|&param| body[param].ty));
        for (index, (&param, (offset, _))) in params.iter().zip(offsets).enumerate() {
            let parts = match self.call_block {
                Some(block) => {
                    self.load_from(Address::at(Base::Register(block), offset as i32), in_block(body[param].ty))
                }
                None => smallvec![registers[index]],
            };
            self.values[param] = Some(Held { ty: held_type(body[param].ty), parts });
        }
    }

    fn put_in_block(&mut self, address: Address<VReg>, value: Value) {
        let held = Held { ty: in_block(self.body[value].ty), parts: self.lowered(value).parts };
        self.store_to(address, &held);
    }

    pub(super) fn leave(&mut self, results: &[Value]) {
        if let (Some(block), Some(&result)) = (self.call_block, results.first()) {
            self.put_in_block(Address::at(Base::Register(block), 0), result);
        }
        self.push(Kind::Return, SmallVec::new());
    }

    pub(super) fn call_own(&mut self, callee: Callee, args: &[Value], result: Type) -> Parts {
        let layout: Vec<_> = block_layout(args.iter().map(|&arg| self.body[arg].ty)).collect();
        let ends = layout.iter().copied().chain(block_layout([result].into_iter())).map(|(_, end)| end);
        let bytes = ends.max().unwrap_or(0);
        let block = self.frame_memory(bytes, bytes.next_power_of_two().min(64));
        args.iter().zip(layout).for_each(|(&arg, (offset, _))| self.put_in_block(block.plus(offset), arg));
        let pointer = emit!(self, LEA, 8, block);
        self.call(callee, &[pointer]);
        if result == Type::VOID { Parts::new() } else { self.load_from(block, in_block(result)) }
    }

    pub(super) fn call_host(&mut self, function: usize, args: &[Value]) -> Parts {
        let registers: Parts = args.iter().map(|&arg| self.register(arg)).collect();
        for (index, &register) in registers.iter().enumerate().skip(self.machine.convention.arguments().count()) {
            let place = Address::at(Base::Frame, (index * WORD_BYTES) as i32);
            self.emit_store(&MOV_TO, 8, &[place.into(), register.into()]);
        }
        smallvec![self.call(Callee::Host(function), &registers)]
    }

    /// Gives what it leaves in `rax`.
    fn call(&mut self, callee: Callee, args: &[VReg]) -> VReg {
        let result = self.new_register(INTEGER);
        let used =
            args.iter().zip(self.machine.convention.arguments()).map(|(&arg, real)| Operand::reg_fixed_use(arg, real));
        let (kind, mut clobbers) = match self.body[self.block].cold {
            true => (Kind::RareCall(callee), PRegSet::empty()),
            false => (Kind::Call(callee), self.machine.changed_by_calls()),
        };
        clobbers.remove(RAX);
        self.push(kind, used.chain([Operand::reg_fixed_def(result, RAX)]).collect());
        self.last().clobbers = clobbers;
        result
    }
}
