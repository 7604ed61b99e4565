//! A function's variables. Unoptimised modules keep every value in one, so those that are only loaded and stored
//! become the IR's variables, as they would from source.

use super::{Operand, Site, Translator};
use crate::error::Result;
use crate::types::Type;
use crate::words::{Id, Instruction};
use cranecl_ir::{self as ir, Access, AddressSpace, Body, Emit, Op, PrimaryMap, SecondaryMap, Slot, Value};
use rustc_hash::FxHashMap;

impl Translator<'_, '_> {
    pub(super) fn variable(&mut self, site: &mut Site) -> Result<Value> {
        ensure!(site.ty.space()? == AddressSpace::Private, "a variable in a function needs the class Function");
        let (ty, _class) = (self.unit.types.pointee(site.ty)?, site.operands.word()?);
        let (slot, align) = (self.slot(ty)?, self.unit.alignment(site.id, ty)?);
        let data = &mut self.builder.body.slots[slot];
        (data.name, data.align) = (self.unit.name(site.id), align);
        let address = self.slot_address(slot);
        self.variables.push(Operand { value: address, ty });
        if site.operands.has_more() {
            let value = self.of_type(&mut site.operands, ty)?;
            self.write(address, Operand { value, ty }, None)?;
        }
        Ok(address)
    }

    fn slot_at(&self, address: Value) -> Option<Slot> {
        if let Op::SlotAddress(slot) = self.body()[address].op { Some(slot) } else { None }
    }

    pub(super) fn rename(&mut self, variable: Id, source_variable: Id) {
        if let Some(slot) = self.values.get(&variable).and_then(|address| self.slot_at(address.value)) {
            self.builder.body.slots[slot].name = self.unit.name(source_variable);
        }
    }

    /// For the checker, the variable's bytes count as never written again.
    pub(super) fn start_lifetime(&mut self, mut operands: Instruction) -> Result<()> {
        let (address, size) = (self.pointer(&mut operands)?.value, operands.literal(32)?);
        if let Some(slot) = self.slot_at(address).filter(|_| self.unit.input.wants_notes) {
            let ir::SlotData { bytes, align, .. } = self.body().slots[slot];
            let bytes = if size == 0 { bytes } else { size.min(bytes) };
            let clear = self.emit(Op::Clear(bytes as u32, Access::aligned(align)), ir::Type::VOID, &[address]);
            self.builder.body.notes.get_or_insert_default().declarations.insert(clear);
        }
        Ok(())
    }

    pub(super) fn promote_variables(&mut self) {
        let stored = |ty: Type| match ty {
            Type::Aggregate(_) => None,
            Type::Number(number) => Some(number.stored()),
            _ => ty.lowered().ok(),
        };
        let candidates = self.variables.iter().filter_map(|&Operand { value, ty }| Some((value, stored(ty)?)));
        let mut candidates = FxHashMap::from_iter(candidates);
        let body = &mut self.builder.body;
        if !candidates.is_empty() {
            drop_addressed(body, &mut candidates);
            promote(body, &candidates);
        }
    }
}

fn drop_addressed(body: &Body, candidates: &mut FxHashMap<Value, ir::Type>) {
    for value in body.instructions() {
        let ir::Instruction { op, ty, ref args, .. } = body[value];
        let held = args.first().and_then(|address| candidates.get(address));
        let is_whole_access = held.is_some_and(|&held| match op {
            Op::Load(access) => !access.volatile && ty == held,
            Op::Store(access) => !access.volatile && body[args[1]].ty == held,
            Op::Clear(bytes, _) => bytes >= held.bytes(),
            _ => false,
        });
        args.iter().skip(is_whole_access.into()).for_each(|arg| _ = candidates.remove(arg));
    }
    body.blocks.values().flat_map(|block| block.terminator.uses()).for_each(|used| _ = candidates.remove(&used));
}

fn promote(body: &mut Body, candidates: &FxHashMap<Value, ir::Type>) {
    let (mut old_slots, mut slots) = (std::mem::replace(&mut body.slots, PrimaryMap::new()), SecondaryMap::new());
    let mut variables = FxHashMap::default();
    for value in body.values.keys() {
        let variable = body[value].args.first().and_then(|address| variables.get(address)).copied();
        let (op, args) = match (body[value].op, variable) {
            (Op::SlotAddress(slot), _) if let Some(&ty) = candidates.get(&value) => {
                let variable = body.variables.push(ty);
                variables.insert(value, variable);
                if let Some(notes) = body.notes.as_mut().filter(|_| !old_slots[slot].name.is_empty()) {
                    notes.variable_names.insert(variable, std::mem::take(&mut old_slots[slot].name));
                }
                (Op::Undef, None)
            }
            (Op::SlotAddress(slot), _) => {
                let kept: &mut Option<Slot> = &mut slots[slot];
                (Op::SlotAddress(*kept.get_or_insert_with(|| body.slots.push(old_slots[slot].clone()))), None)
            }
            (Op::Load(_), Some(variable)) => (Op::Get(variable), None),
            (Op::Store(_), Some(variable)) => (Op::Set(variable), Some(body[value].args[1])),
            // The start of its lifetime.
            (Op::Clear(..), Some(variable)) => {
                body.notes.iter_mut().for_each(|notes| _ = notes.declarations.remove(&value));
                (Op::Set(variable), Some(body.add_value(Op::Undef, body.variables[variable], &[], None)))
            }
            _ => continue,
        };
        (body[value].op, body[value].args) = (op, args.into_iter().collect());
    }
    body.blocks.values_mut().for_each(|block| block.instructions.retain(|value| !variables.contains_key(value)));
}
