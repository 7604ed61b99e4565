//! Writes a body's [`ir::SourceNotes`], if it is to have any.

use super::function::FunctionLowering;
use super::places::Place;
use crate::symbols::Symbol;
use crate::token::Punct;
use crate::typed::{Kind, LocalId, Node, NodeId};
use crate::types::{Type, Types};
use cranecl_ir::{self as ir, AddressSpace, BinaryOp, Emit, Op, Value};
use std::ops::Range;

/// Generated source may be one enormous line.
const MAX_LINE_BYTES: usize = 400;
/// The members and elements that are looked at in one type. The rest count as padding.
const MAX_PARTS: usize = 4096;

impl FunctionLowering<'_, '_> {
    pub fn note_line(&mut self) {
        let (Some(notes), Some(location)) = (&mut self.builder.body.notes, self.builder.location) else { return };
        notes.lines.entry(location.line.get()).or_insert_with(|| {
            let unit = self.module.unit;
            let (before, after) = unit.sources.line_around(unit.sources.root(unit.tokens[self.at].origin));
            String::from_utf8_lossy(&Vec::from_iter(before.iter().chain(after).copied().take(MAX_LINE_BYTES))).into()
        });
    }

    pub fn note_variable(&mut self, variable: ir::Variable, name: Symbol) {
        if let Some(notes) = &mut self.builder.body.notes {
            notes.variable_names.insert(variable, self.module.unit.sources.symbols.text(name).into());
        }
    }

    /// Of a variable in memory that has no initialiser.
    pub fn note_declaration(&mut self, id: LocalId) {
        if self.builder.body.notes.is_some()
            && let Place::Memory(address, access) = self.local(id)
        {
            let bytes = self.program.types.bytes(self.source.locals[id].ty.ty) as u32;
            let clear = self.emit(Op::Clear(bytes, access), ir::Type::VOID, &[address]);
            self.builder.body.notes.get_or_insert_default().declarations.insert(clear);
        }
    }

    pub fn note_copy(&mut self, copy: Value, to: Value, ty: Type) {
        if self.type_of(to) == ir::Type::pointer(AddressSpace::Global)
            && let Some(notes) = &mut self.builder.body.notes
        {
            notes.data_bytes.insert(copy, data_bytes(&self.program.types, ty));
        }
    }

    /// A whole variable needs no note, since its bounds go with its address.
    pub fn note_subscript(&mut self, element: &Place, array: NodeId, index: Value) {
        let (types, array) = (&self.program.types, self.node(array));
        let (&Place::Memory(address, _), Some(_)) = (element, &self.builder.body.notes) else { return };
        let Some(length) = types.array(array.ty).and_then(|array| array.length) else { return };
        let is_part = match array.kind {
            // By an old custom, a struct that ends in such an array goes on for as long as there is room.
            Kind::Member(owner, offset) if length <= 1 => {
                matches!(self.node(owner).ty, Type::Record(id) if types.records[id].members.iter().any(|member| member.offset > offset))
            }
            kind => matches!(kind, Kind::Member(..) | Kind::Element(..) | Kind::Deref(_)),
        };
        if is_part && self.builder.body.constant(index).is_none_or(|index| index >= length) {
            self.builder.body.notes.get_or_insert_default().subscripts.insert(address, ir::Subscript { index, length });
        }
    }

    /// For an address that is taken. It may lie past its row, and be used to reach others.
    pub fn forget_subscripts(&mut self, mut address: Value) {
        let ir::Body { values, notes: Some(notes), .. } = &mut self.builder.body else { return };
        while values[address].op == Op::PointerAdd {
            notes.subscripts.remove(&address);
            address = values[address].args[0];
        }
    }

    /// Vectors wrap on every GPU, and so does what the source did not write as an operator.
    pub fn note_if_signed(&mut self, result: Value, op: BinaryOp, node: Node) {
        let Some(notes) = &mut self.builder.body.notes else { return };
        let operators: &[Punct] = match op {
            BinaryOp::Add => &[Punct::Plus, Punct::PlusAssign, Punct::Increment],
            BinaryOp::Sub => &[Punct::Minus, Punct::MinusAssign, Punct::Decrement],
            BinaryOp::Mul => &[Punct::Star, Punct::StarAssign],
            _ => &[],
        };
        let token = self.module.unit.tokens[node.at];
        if [Type::INT, Type::LONG].contains(&node.ty) && operators.iter().any(|&operator| token.is(operator)) {
            notes.signed.insert(result);
        }
    }
}

fn data_bytes(types: &Types, whole: Type) -> Vec<Range<u32>> {
    let (mut ranges, mut parts, mut room) = (Vec::<Range<u32>>::new(), vec![(whole, 0)], MAX_PARTS);
    while let Some((ty, offset)) = parts.pop() {
        let (element, array_length) = (types.innermost(ty), types.bytes(ty) / types.bytes(types.innermost(ty)).max(1));
        let before = parts.len();
        match ty {
            Type::Record(id) if types.records[id].is_union => {}
            Type::Record(id) => {
                let members = types.records[id].members.iter().take(room);
                parts.extend(members.map(|member| (member.ty.ty, offset + member.offset)).rev());
            }
            Type::Array(_) if element.is_aggregate() || element.lanes() == 3 => {
                let indices = 0..array_length.min(room as u64);
                parts.extend(indices.map(|index| (element, offset + index * types.bytes(element))).rev());
            }
            _ if types.layout(ty).is_none() => {}
            _ => {
                let bytes = if ty.is_aggregate() { types.bytes(ty) as u32 } else { types.lowered(ty).bytes() };
                match ranges.last_mut() {
                    Some(last) if last.end == offset as u32 => last.end += bytes,
                    _ => ranges.push(offset as u32..offset as u32 + bytes),
                }
            }
        }
        room -= parts.len() - before;
    }
    ranges
}
