//! Variables that last as long as the program: those in the constant and the global address space.

use super::Checker;
use super::initialisers::{Initialisation, Source};
use super::names::Meaning;
use super::specifiers::Specified;
use crate::limits;
use crate::syntax::ast::Ast;
use crate::token::{Keyword, TokenId};
use crate::typed::{Data, Global, GlobalId, Kind, NodeId};
use crate::types::{Layout, Qualified, Qualifiers, Type};
use cranecl_ir::{AddressSpace, Linkage};

impl Checker<'_> {
    pub(super) fn constant_sampler(&mut self, ast: &Ast, name: TokenId, initialiser: Option<Source>) {
        let value = initialiser.and_then(|id| self.initialise(ast, Type::Sampler, id).entries.pop());
        let bits = value.and_then(|(_, value)| self.evaluate(value)?.scalar());
        if bits.is_none() && value.is_none_or(|(_, value)| self.ty(value) != Type::Error) {
            self.error(name, "this sampler needs a constant initialiser");
        }
        self.declare(name, bits.map_or(Meaning::Error, |bits| Meaning::Constant(Type::Sampler, bits)));
    }

    pub(super) fn add_global(
        &mut self,
        name: String,
        ty: Qualified,
        layout: Layout,
        data: Option<Data>,
        at: TokenId,
    ) -> GlobalId {
        self.program.globals.push(Global { name, at, ty, layout, linkage: Linkage::Internal, data })
    }

    pub(super) fn static_variable(
        &mut self,
        ast: &Ast,
        name: TokenId,
        specified: &Specified,
        ty: Qualified,
        initialiser: Option<Source>,
    ) {
        let symbol = self.unit.symbol(name);
        let has_linkage = self.function.id.is_none() || specified.is(Keyword::Extern);
        let known = self.variables.get(&symbol).copied().filter(|_| has_linkage);
        let global = known.unwrap_or_else(|| {
            let layout = Layout { bytes: self.program.types.bytes(ty.ty), align: ty.align };
            self.add_global(self.unit.text(name).into(), ty, layout, None, name)
        });
        if has_linkage && known.is_none() {
            self.variables.insert(symbol, global);
            if !specified.is(Keyword::Static) && !self.is_library() {
                self.program.globals[global].linkage = Linkage::External;
            }
        }
        if specified.is(Keyword::Static) && self.program.globals[global].linkage == Linkage::External {
            self.unportable(name, "this static declaration follows one that is not static");
        }
        let Global { ty: old, at: previous, .. } = self.program.globals[global];
        let merged = self.composite(old.ty, ty.ty).filter(|_| old.qualifiers.space == ty.qualifiers.space);
        let Some(merged) = merged else { return self.report_conflict(name, previous) };
        self.program.globals[global].ty.ty = merged;
        self.declare(name, Meaning::Global(global));
        let is_defined = self.program.globals[global].data.is_some();
        match initialiser {
            Some(_) if is_defined && !self.tentative.contains(&global) => self.report_redefinition(name, previous),
            Some(initialiser) => {
                let Initialisation { ty: complete, entries } =
                    self.wanting_constant(|this| this.initialise(ast, merged, initialiser));
                let ty = Qualified { ty: complete, ..ty };
                let Some(layout) = self.constant_layout(ty, name) else { return self.declare(name, Meaning::Error) };
                let data = self.constant_data(&entries).unwrap_or_else(|culprit| {
                    if self.ty(culprit) != Type::Error {
                        self.error(self.at(culprit), "this variable's initialiser must be known at compile time");
                    }
                    Data::default()
                });
                self.tentative.remove(&global);
                let global = &mut self.program.globals[global];
                (global.at, global.ty, global.layout, global.data) = (name, ty, layout, Some(data));
            }
            None if specified.is(Keyword::Extern) => {}
            None if ty.qualifiers.space() == AddressSpace::Global => {
                if !is_defined && let Some(layout) = self.object_layout(Qualified { ty: merged, ..ty }, name) {
                    self.tentative.insert(global);
                    let global = &mut self.program.globals[global];
                    (global.layout, global.data) = (layout, Some(Data::default()));
                }
            }
            None => self.error(name, "a variable in the constant address space must be initialised"),
        }
    }

    /// The layout of new constant data, if there is room for it.
    pub(super) fn constant_layout(&mut self, ty: Qualified, at: TokenId) -> Option<Layout> {
        let layout = self.object_layout(ty, at)?;
        self.constant_bytes += layout.bytes;
        self.is_within(limits::CONSTANT_BYTES, self.constant_bytes, at).then_some(layout)
    }

    /// The type of something declared twice. An array's length may be given just once.
    fn composite(&self, old: Type, new: Type) -> Option<Type> {
        match (self.program.types.array(old), self.program.types.array(new)) {
            (Some(a), Some(b)) if a.element == b.element && a.length.is_none() => Some(new),
            (Some(a), Some(b)) if a.element == b.element && b.length.is_none() => Some(old),
            _ => (old == new).then_some(old),
        }
    }

    /// Gives a compound literal outside functions the storage that its address needs.
    pub(super) fn static_literal(&mut self, literal: NodeId) -> Option<NodeId> {
        let node = self.node(literal);
        let is_static = self.function.id.is_none() && matches!(node.kind, Kind::Literal(..));
        let written = node.place.filter(|_| is_static)?;
        let plain = if self.dialect.has_generic() { AddressSpace::Global } else { AddressSpace::Constant };
        let ty = node.ty.qualified(written.union(Qualifiers::in_space(plain)));
        let data = self.constant_data(&[(0, literal)]).ok()?;
        let layout = self.constant_layout(ty, node.at)?;
        let global = self.add_global("literal".into(), ty, layout, Some(data), node.at);
        Some(self.add_place(Kind::Global(global), node.ty, Some(ty.qualifiers), node.at))
    }
}
