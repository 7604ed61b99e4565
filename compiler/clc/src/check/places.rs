//! Lvalues: members, elements, `*` and `&`, and the operators that store.

use super::Checker;
use crate::diagnostics::suggestion;
use crate::syntax::ast::{Ast, ExprId};
use crate::token::{Punct, TokenId};
use crate::typed::{Kind, Local, NodeId, Yield};
use crate::types::{Member, Qualifiers, Type};
use cranecl_ir::AddressSpace;
use smallvec::SmallVec;

impl Checker<'_> {
    /// The way to a member, through unnamed structs and unions: each step's index and member.
    pub(super) fn find_member(&mut self, ty: Type, name: TokenId) -> Option<SmallVec<[(u32, Member); 2]>> {
        let (symbol, records) = (self.unit.symbol(name), &self.program.types.records);
        let mut path = SmallVec::new();
        let mut current = ty;
        while let Type::Record(id) = current
            && let Some(&index) = records[id].by_name.get(&symbol)
        {
            let member = records[id].members[index as usize];
            path.push((index, member));
            if member.name.is_some() {
                return Some(path);
            }
            current = member.ty.ty;
        }
        let (text, ty_text) = (self.unit.text(name), self.spell(ty));
        let message = match ty {
            Type::Error => return None,
            Type::Record(id) if records[id].layout.is_none() => {
                format!("'{ty_text}' is incomplete, so it has no members")
            }
            Type::Record(id) => {
                let names = records[id].by_name.keys().map(|&name| self.unit.sources.symbols.text(name));
                format!("no member named '{text}' in '{ty_text}'{}", suggestion(&text, names))
            }
            Type::Pointer(_) => format!("'{ty_text}' is a pointer; did you mean '->'?"),
            _ => format!("'{ty_text}' is not a struct, union or vector"),
        };
        self.error(name, message);
        None
    }

    pub(super) fn member(&mut self, ast: &Ast, base: ExprId, name: TokenId, at: TokenId) -> NodeId {
        let mut base = self.expression(ast, base);
        if self.unit.operator(at) == Punct::Arrow {
            if matches!(self.ty(base), Type::Record(_) | Type::Number(_, 2..)) {
                return self.invalid(at, format!("'{}' is not a pointer; did you mean '.'?", self.spell_type_of(base)));
            }
            base = self.dereference(base, self.at(base));
        }
        if self.ty(base).is_vector() {
            return self.swizzle(base, name);
        }
        let Some(path) = self.find_member(self.ty(base), name) else { return self.poison(name) };
        let (mut offset, mut ty, mut place) = (0, Type::Error, self.node(base).place);
        for (_, member) in path {
            (offset, ty) = (offset + member.offset, member.ty.ty);
            place = place.map(|outer| outer.union(member.ty.qualifiers));
        }
        self.add_place(Kind::Member(base, offset), ty, place, self.at(base))
    }

    pub(super) fn index(&mut self, ast: &Ast, base: ExprId, index: ExprId, at: TokenId) -> NodeId {
        let (mut base, mut index) = (self.expression(ast, base), self.expression(ast, index));
        if self.ty(base).is_integer() && matches!(self.ty(index), Type::Pointer(_) | Type::Array(_)) {
            std::mem::swap(&mut base, &mut index);
        }
        let node = self.node(base);
        let element = match (node.ty, self.ty(index)) {
            (Type::Error, _) | (_, Type::Error) => return self.poison(at),
            (_, ty) if !ty.is_integer() => {
                return self.invalid(self.at(index), format!("an index must be an integer, not '{}'", self.spell(ty)));
            }
            (Type::Pointer(_), _) => {
                let address = self.binary(Punct::Plus, base, index, at);
                return self.dereference(address, node.at);
            }
            (Type::Number(basic, 2..), _) => Type::scalar(basic),
            (ty, _) => match self.program.types.array(ty) {
                Some(array) => array.element,
                None => return self.invalid(at, format!("'{}' is not an array, pointer or vector", self.spell(ty))),
            },
        };
        let index = self.convert(index, Type::LONG);
        self.add_place(Kind::Element(base, index), element, node.place, node.at)
    }

    pub(super) fn dereference(&mut self, pointer: NodeId, at: TokenId) -> NodeId {
        let pointer = self.decay(pointer);
        match self.program.types.pointee(self.ty(pointer)) {
            Some(pointee) => self.add_place(Kind::Deref(pointer), pointee.ty, Some(pointee.qualifiers), at),
            None if self.ty(pointer) == Type::Error => pointer,
            None => self.invalid(at, format!("'{}' is not a pointer", self.spell_type_of(pointer))),
        }
    }

    /// The variable of this function that a place is part of.
    fn root_variable(&mut self, mut place: NodeId) -> Option<&mut Local> {
        loop {
            match self.node(place).kind {
                Kind::Member(base, _) | Kind::Element(base, _) | Kind::Swizzle(base, _) => place = base,
                Kind::Local(local) | Kind::Literal(local, _) => return Some(&mut self.function.body.locals[local]),
                _ => return None,
            }
        }
    }

    /// A pointer to `pointee` at the address of a place.
    pub(super) fn address_as(&mut self, place: NodeId, pointee: Type, at: TokenId) -> NodeId {
        let place = self.static_literal(place).unwrap_or(place);
        if let Some(variable) = self.root_variable(place) {
            variable.is_addressed = true;
        }
        let ty = self.pointer_type(pointee.qualified(self.node(place).place.unwrap_or_default()), at);
        self.add(Kind::AddressOf(place), ty, at)
    }

    pub(super) fn address_of(&mut self, place: NodeId, at: TokenId) -> NodeId {
        let node = self.node(place);
        match node.kind {
            _ if node.ty == Type::Error => place,
            _ if node.place.is_none() => self.invalid(at, "cannot take the address of a value that is not a variable"),
            _ if self.is_capture(place) => {
                self.invalid(at, "cannot take the address of a variable that a block captures")
            }
            Kind::Swizzle(base, _) | Kind::Element(base, _) if self.ty(base).is_vector() => {
                self.invalid(at, "cannot take the address of a vector's component")
            }
            _ => self.address_as(place, node.ty, at),
        }
    }

    fn check_assignable(&mut self, target: NodeId, at: TokenId) -> bool {
        let node = self.node(target);
        let fault = match (node.place, node.ty) {
            (_, Type::Error) => return false,
            (None, _) if matches!(node.kind, Kind::Swizzle(..)) => {
                "components that repeat, or are not a variable's".into()
            }
            (_, Type::Block(_)) => "a block".into(),
            _ if self.is_capture(target) => "a variable that a block captures".into(),
            (None, _) => "a value that is not a variable".into(),
            (Some(Qualifiers { space: Some(AddressSpace::Constant), .. }), _) => {
                "memory in the constant address space".into()
            }
            (Some(Qualifiers { is_const: true, .. }), ty) => format!("'const {}'", self.spell(ty)),
            (
                _,
                ty @ (Type::Array(_)
                | Type::Void
                | Type::Image(..)
                | Type::Sampler
                | Type::Pipe(..)
                | Type::Atomic(_)
                | Type::AtomicFlag),
            ) => {
                format!("'{}'", self.spell(ty))
            }
            (_, ty) if self.program.types.has_const_member(ty) => {
                format!("'{}', which has a const member", self.spell(ty))
            }
            _ => {
                if let Some(variable) = self.root_variable(target) {
                    variable.is_assigned = true;
                }
                return self.decay(target) == target;
            }
        };
        self.error(at, format!("cannot assign to {fault}"));
        false
    }

    pub(super) fn assignment(&mut self, ast: &Ast, target: ExprId, value: ExprId, at: TokenId) -> NodeId {
        let (target, value) = (self.expression(ast, target), self.value(ast, value));
        match self.unit.operator(at).without_assignment() {
            None => self.assign(target, value, at),
            Some(operator) if self.check_assignable(target, at) => self.update(target, operator, value, Yield::New, at),
            Some(_) => self.poison(at),
        }
    }

    pub(super) fn assign(&mut self, target: NodeId, value: NodeId, at: TokenId) -> NodeId {
        if !self.check_assignable(target, at) {
            return self.poison(at);
        } else if self.ty(target) == Type::Event && self.ty(value).is_integer() {
            self.unportable(at, "0 can initialise an event, but must be cast to be assigned to one");
        }
        let value = self.convert_implicitly(value, self.ty(target), "assigning");
        self.add(Kind::Assign(target, value), self.ty(target), at)
    }

    /// `++` or `--`.
    pub(super) fn step(&mut self, ast: &Ast, target: ExprId, result: Yield, at: TokenId) -> NodeId {
        let target = self.expression(ast, target);
        if !self.check_assignable(target, at) {
            return self.poison(at);
        }
        let operator = if self.unit.operator(at) == Punct::Increment { Punct::Plus } else { Punct::Minus };
        let one = self.add(Kind::Const(1), Type::INT, at);
        let one = match self.ty(target) {
            ty @ Type::Number(basic, 2..) => {
                if basic.is_float() {
                    self.unportable(at, format!("'{}' is not for vectors of floats", self.unit.text(at)));
                }
                self.convert(one, ty)
            }
            _ => one,
        };
        self.update(target, operator, one, result, at)
    }

    fn update(&mut self, target: NodeId, operator: Punct, operand: NodeId, result: Yield, at: TokenId) -> NodeId {
        let ty = self.ty(target);
        let current = self.add(Kind::Current, ty, self.at(target));
        let value = self.binary(operator, current, operand, at);
        let value = self.convert_implicitly(value, ty, "assigning");
        self.add(Kind::Update(target, value, result), ty, at)
    }
}
