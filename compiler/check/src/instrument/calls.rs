//! Calls: of checked copies, and of the built-in functions that are called as they are.

use super::function::Copier;
use super::tracked::{Tracked, part_types};
use super::writer::Writer;
use super::{Program, is_library};
use crate::Kind;
use crate::protocol::Context;
use cranecl_ir::*;

/// Room for any one part of a result.
const PART_BYTES: u32 = 128;

pub fn takes_image(role: Option<Role>) -> bool {
    matches!(role, Some(Role::ReadImage(_) | Role::WriteImage(_) | Role::ImageBlock | Role::UseImage))
}

pub fn needs_copy(program: &Program, module: &Module, id: FunctionId) -> bool {
    let (function, kinds) = (&module.functions[id], program.catalogue.kinds);
    let takes = |test: fn(&Type) -> bool| function.signature.params.iter().any(test);
    let cooperates = program.effects[id].conduct.cooperates();
    // Which lanes and operands these ignore can be seen only from inside.
    let may_ignore_poison = takes(|ty| ty.is_vector()) || function.role == Some(Role::Select);
    match function.role {
        _ if !is_library(function) => true,
        Some(Role::AwaitCopies | Role::BitSelect) => false,
        role if takes_image(role) => false,
        _ => {
            (takes(|ty| ty.scalar.is_pointer()) && kinds.follow_pointers())
                || (cooperates && kinds.follow_barriers())
                || ((may_ignore_poison || cooperates) && kinds.contains(Kind::Uninit))
        }
    }
}

/// Memory has no `Bool`.
fn stored_type(ty: Type) -> Type {
    if ty.scalar == Scalar::Bool { ty.with_scalar(Scalar::I8) } else { ty }
}

impl Writer {
    pub fn as_it_is(&mut self, op: Op, ty: Type, operands: &[Tracked]) -> Option<Tracked> {
        let value = self.emit(op, ty, &Values::from_iter(operands.iter().map(|operand| operand.value)));
        (ty != Type::VOID).then(|| self.clean(value))
    }

    /// Gives the caller the parts of a result that it can't get by return.
    pub fn hand_back(&mut self, result: Tracked, address: Value) {
        for (index, &part) in self.parts(result)[1..].iter().enumerate() {
            let stored = stored_type(self.type_of(part));
            let part = if stored == self.type_of(part) { part } else { self.cast(CastOp::ZeroExtend, stored, part) };
            let address = self.pointer_offset(address, index as i64 * i64::from(PART_BYTES));
            self.store(address, part, Access::aligned(PART_BYTES));
        }
    }

    pub fn call_copy(&mut self, copy: FunctionId, ty: Type, operands: &[Tracked], path: Value) -> Option<Tracked> {
        let others = Vec::from_iter(part_types(self.kinds, ty).skip(1).filter(|_| ty != Type::VOID));
        let address = if others.is_empty() {
            self.constant(Type::pointer(AddressSpace::Private), 0)
        } else {
            let bytes = others.len() as u64 * u64::from(PART_BYTES);
            let slot = self.builder.body.slots.push(SlotData { name: String::new(), bytes, align: PART_BYTES });
            self.slot_address(slot)
        };
        let args = operands.iter().flat_map(|&operand| self.parts(operand)).chain([
            self.place,
            path,
            self.item,
            self.synchronises,
            address,
        ]);
        let mut parts = vec![self.emit(Op::Call(copy), ty, &Vec::from_iter(args))];
        for (index, part) in others.into_iter().enumerate() {
            let address = self.pointer_offset(address, index as i64 * i64::from(PART_BYTES));
            let stored = self.load(stored_type(part), address, Access::aligned(PART_BYTES));
            parts.push(if stored_type(part) == part { stored } else { self.nonzero_lanes(stored) });
        }
        (ty != Type::VOID).then(|| Tracked::from_parts(self, self.kinds, ty, parts.into_iter()))
    }
}

impl Copier<'_> {
    pub fn call(&mut self, op: Op, id: FunctionId, ty: Type, operands: &[Tracked]) -> Option<Tracked> {
        let (role, path) = (self.module.functions[id].role, self.next_path());
        let operand = |index: usize| operands.get(index).map(|operand| operand.value);
        let asked = role.filter(|_| self.is_users());
        let (mut event, mut pixel) = (None, None);
        match asked {
            Some(Role::AwaitCopies) => return self.await_copies(op, operands),
            Some(Role::Product24 { is_signed }) => self.check_24_bits(is_signed, &operands[..2]),
            Some(Role::ReadImage(kind)) => pixel = self.check_image(kind, false, operands),
            Some(Role::WriteImage(kind)) => _ = self.check_image(kind, true, operands),
            Some(Role::Conversion { is_signed }) => self.check_conversion(operands[0], ty, is_signed),
            Some(Role::StartCopy(copied)) => {
                event = self.start_copy(path, operands);
                self.out.add_context(match copied {
                    Copied::Numbers => Context::ASYNCHRONOUS,
                    Copied::Triples => Context::ASYNCHRONOUS | Context::TRIPLES,
                    Copied::Bytes => Context::ASYNCHRONOUS | Context::BYTES,
                });
            }
            Some(Role::OrderCopies) => {
                self.order_copies();
                self.out.add_context(Context::COLLECTIVE);
            }
            Some(Role::WorkGroupCollective) => self.out.add_context(Context::COLLECTIVE),
            Some(Role::SubGroupCollective | Role::ImageBlock) => self.out.expect_whole_sub_group(),
            Some(Role::Fence) => self.out.state_ordering(operand(1), operand(2)),
            Some(Role::Atomic { op: operation, operands: count }) => {
                let (count, orders) = (usize::from(count), if operation == AtomicOp::CompareExchange { 2 } else { 1 });
                self.out.state_ordering(operand(count), operand(count + orders));
            }
            _ => {}
        }
        let result = match self.program.copies[id] {
            Some(copy) if op == Op::Call(id) => self.out.call_copy(copy, ty, operands, path),
            _ => self.out.as_it_is(op, ty, operands).map(|result| match (role, operands) {
                (Some(Role::BitSelect), &[a, b, mask]) => Tracked {
                    poison: self.out.blend_poison([a, b, mask]),
                    origin: self.out.any_origin(operands),
                    ..result
                },
                _ if takes_image(role) => {
                    pixel.map_or(result, |pixel| self.out.as_read_from(result, operands[0], pixel))
                }
                _ => self.out.approximate(result.value, operands),
            }),
        };
        // Others may give what they found in memory, or in another work-item.
        let only_computes =
            is_library(&self.module.functions[id]) && self.program.effects[id].conduct.is_empty() && !takes_image(role);
        result.filter(|_| only_computes).into_iter().for_each(|result| self.check_finite(result, operands, false));
        match (asked, result) {
            (Some(Role::Shuffle(source)), Some(result)) => Some(self.shuffled(result, source, operands)),
            _ => event.map(|event| self.out.clean(event)).or(result),
        }
    }
}
