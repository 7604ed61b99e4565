//! The variables that a block takes from the functions around it: as constant copies, and arrays by their address.

use super::Checker;
use super::functions::FunctionState;
use super::names::{Declared, Meaning};
use crate::token::TokenId;
use crate::typed::{Kind, LocalId, NodeId};
use crate::types::{Qualifiers, Type};
use cranecl_ir::AddressSpace;

#[derive(Clone, Copy)]
pub struct Capture {
    /// Its first use in the block.
    pub name: TokenId,
    /// In the function around the block.
    pub value: NodeId,
    /// The block's parameter.
    pub inner: LocalId,
    pub is_array: bool,
}

fn is_outside(function: &FunctionState, declared: Declared) -> bool {
    function.block.as_ref().is_some_and(|block| declared.at < block.start)
}

impl Checker<'_> {
    /// The function or block that declares a name.
    pub(super) fn owner_of(&self, declared: Declared) -> &FunctionState {
        let mut all = self.enclosing.iter().chain([&self.function]);
        all.rfind(|function| !is_outside(function, declared)).unwrap_or(&self.function)
    }

    /// What a name stands for, if a block must capture it.
    pub(super) fn capture(&mut self, at: TokenId) -> Option<NodeId> {
        let block = self.function.block.as_ref()?;
        let declared = self.names.get(self.unit.symbol(at)).filter(|&declared| is_outside(&self.function, declared))?;
        let capture = match declared.meaning {
            _ if let Some(&position) = block.positions.get(&declared.at) => block.captures[position],
            Meaning::Local(_) => self.add_capture(declared, at),
            Meaning::Global(global) if self.program.globals[global].ty.qualifiers.space() == AddressSpace::Local => {
                self.add_capture(declared, at)
            }
            Meaning::Block { is_static: false, .. } => {
                return Some(self.invalid(at, format!("a block cannot capture the block '{}'", self.unit.text(at))));
            }
            _ => return None,
        };
        let ty = self.function.body.locals[capture.inner].ty;
        let inner = self.add_place(Kind::Local(capture.inner), ty.ty, Some(ty.qualifiers), at);
        Some(if capture.is_array { self.dereference(inner, at) } else { inner })
    }

    fn add_capture(&mut self, declared: Declared, name: TokenId) -> Capture {
        let constant = Qualifiers { is_const: true, ..Qualifiers::default() };
        let outer = self.enclosing.pop().expect("a block is open");
        let block = std::mem::replace(&mut self.function, outer);
        let mut value = self.name(name);
        let (ty, known) = (self.ty(value), self.evaluate(value).filter(|_| self.ty(value).basic().is_some()));
        let is_array = matches!(ty, Type::Array(_));
        if is_array {
            let qualifiers = self.node(value).place.unwrap_or_default().union(constant);
            let (address, pointer) = (self.address_as(value, ty, name), self.program.types.pointer_to(ty, qualifiers));
            value = self.convert(address, pointer);
        }
        self.enclosing.push(std::mem::replace(&mut self.function, block));

        let inner = self.add_local(self.unit.symbol(name), self.ty(value).qualified(constant));
        self.function.known_values.extend(known.map(|known| (inner, known)));
        let (capture, block) =
            (Capture { name, value, inner, is_array }, self.function.block.as_mut().expect("it is one"));
        block.positions.insert(declared.at, block.captures.len());
        block.captures.push(capture);
        capture
    }

    /// Whether a place is the whole of a captured variable.
    pub(super) fn is_capture(&self, place: NodeId) -> bool {
        let (variable, is_array) = match self.node(place).kind {
            Kind::Deref(pointer) => (pointer, true),
            _ => (place, false),
        };
        let (Some(block), Kind::Local(local)) = (&self.function.block, self.node(variable).kind) else { return false };
        let position = block.captures.binary_search_by_key(&local, |capture| capture.inner);
        position.is_ok_and(|position| block.captures[position].is_array == is_array)
    }
}
