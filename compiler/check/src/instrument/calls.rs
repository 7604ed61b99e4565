//! Calls: of checked copies, and of the built-in functions that are called as they are.

use super::function::Copier;
use super::tracked::{Tracked, part_types};
use super::writer::Writer;
use super::{Program, is_library, plain_name};
use crate::Kind;
use cranecl_ir::*;

/// Room for any one part of a result.
const PART_BYTES: u32 = 128;

pub fn takes_image(function: &Function) -> bool {
    ["image1d", "image2d", "image3d"].iter().any(|kind| function.name.contains(kind))
}

pub fn needs_copy(program: &Program, module: &Module, id: FunctionId) -> bool {
    let (function, kinds) = (&module.functions[id], program.catalogue.kinds);
    let takes = |test: fn(&Type) -> bool| function.signature.params.iter().any(test);
    // Which lanes and operands these ignore can be seen only from inside.
    let may_ignore_poison = takes(|ty| ty.is_vector()) || plain_name(function) == "select";
    match plain_name(function) {
        _ if !is_library(function) => true,
        "wait_group_events" | "bitselect" => false,
        _ if takes_image(function) => false,
        _ => {
            (takes(|ty| ty.scalar.is_pointer()) && kinds.follow_pointers())
                || (program.effects[id].synchronises && kinds.follow_barriers())
                || (may_ignore_poison && kinds.contains(Kind::Uninit))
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
        let args = operands.iter().flat_map(|&operand| self.parts(operand)).chain([self.place, path, address]);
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
        let callee = &self.module.functions[id];
        let name = if is_library(callee) { plain_name(callee) } else { "" };
        let path = if self.out.kinds.follow_barriers() { self.out.mix(self.path, self.out.place) } else { self.path };
        let mut event = None;
        match name {
            _ if !self.is_users() => {}
            "wait_group_events" => return self.await_copies(op, operands),
            "mul24" | "mad24" => self.check_24_bits(callee, &operands[..2]),
            _ if name.starts_with("async_") => event = self.start_copy(path, operands),
            _ if name.starts_with("read_image") || name.starts_with("write_image") => {
                self.check_image(callee, operands)
            }
            _ => {}
        }
        let result = match self.program.copies[id] {
            Some(copy) if op == Op::Call(id) => self.out.call_copy(copy, ty, operands, path),
            _ => self.out.as_it_is(op, ty, operands).map(|result| match (name, operands) {
                ("bitselect", &[a, b, mask]) => Tracked {
                    poison: self.out.blend_poison([a, b, mask]),
                    origin: self.out.any_origin(operands),
                    ..result
                },
                _ if is_library(callee) && takes_image(callee) => result,
                _ => self.out.approximate(result.value, operands),
            }),
        };
        event.map(|event| self.out.clean(event)).or(result)
    }
}
