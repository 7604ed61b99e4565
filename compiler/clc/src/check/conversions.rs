//! Implicit conversions and casts.

use super::Checker;
use crate::syntax::ast::{Ast, ExprId, ExprKind, TypeNameId};
use crate::token::TokenId;
use crate::typed::{Kind, NodeId};
use crate::types::{Basic, Record, Type, Types};
use cranecl_ir::{Feature, UnaryOp};

/// How well a value fits a type, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Exact,
    AddsQualifiers,
    /// A pointer into a named address space becomes generic.
    ToGeneric,
    Promotion,
    Conversion,
    /// A scalar fills a vector of its own type, or of another.
    Splat,
    ConvertedSplat,
    DropsQualifiers,
    IncompatiblePointer,
}

impl Checker<'_> {
    /// Prepares to use an expression's value: an array becomes a pointer, and what has no value is refused.
    pub(super) fn decay(&mut self, id: NodeId) -> NodeId {
        let (ty, at) = (self.ty(id), self.at(id));
        let is_usable = match ty {
            Type::Array(_) => {
                let element = self.program.types.array(ty).map_or(ty, |array| array.element);
                return self.address_as(id, element, at);
            }
            Type::Number(Basic::Half, _) if self.node(id).place.is_some() => self.allows_written_value(ty, at),
            Type::Number(Basic::Half, _) => self.allows_value(ty, at),
            Type::Record(_) => self.object_layout(ty.into(), at).is_some(),
            _ => true,
        };
        if is_usable { id } else { self.poison(at) }
    }

    /// Converts with no questions asked.
    pub(super) fn convert(&mut self, id: NodeId, to: Type) -> NodeId {
        let (from, at) = (self.ty(id), self.at(id));
        match (from, to) {
            _ if from == to || from == Type::Error => id,
            (Type::BOOL, Type::Number(_, 2..)) => {
                // Truth is -1 in a vector.
                let truth = self.convert(id, Type::INT);
                let negative = self.negate(truth, at);
                self.convert(negative, to)
            }
            (Type::Number(old, 1), Type::Number(new, 2..)) if old != new => {
                let lane = self.convert(id, Type::scalar(new));
                self.add(Kind::Convert(lane), to, at)
            }
            _ => self.add(Kind::Convert(id), to, at),
        }
    }

    pub(super) fn negate(&mut self, id: NodeId, at: TokenId) -> NodeId {
        let ty = self.ty(id);
        if ty.basic().is_some_and(Basic::is_float) {
            return self.add(Kind::Unary(UnaryOp::FNeg, id), ty, at);
        }
        let zero = self.add(Kind::Const(0), ty, at);
        self.add(Kind::Binary(cranecl_ir::BinaryOp::Sub, zero, id), ty, at)
    }

    pub(super) fn is_null(&self, id: NodeId) -> bool {
        let is_void_pointer =
            || self.program.types.pointee(self.ty(id)).is_some_and(|pointee| pointee.ty == Type::Void);
        self.folded(id) == Some(0) && (self.ty(id).is_integer() || is_void_pointer())
    }

    /// Absent if the value doesn't convert implicitly.
    pub(super) fn fit(&self, id: NodeId, to: Type) -> Option<Fit> {
        let from = self.ty(id);
        Some(match (from, to) {
            _ if from == to => Fit::Exact,
            (Type::Error, _) | (_, Type::Error) => Fit::Exact,
            _ if to.is_half() && !self.dialect.has(Feature::Fp16) => return None,
            (Type::Number(Basic::Float, 1), Type::Number(Basic::Double, 1)) => Fit::Promotion,
            (Type::Number(old, 1), Type::INT) if old < Basic::Int => Fit::Promotion,
            (Type::Number(_, 1), Type::Number(_, 1)) | (Type::Pointer(_), Type::BOOL) => Fit::Conversion,
            (Type::Number(old, 1), Type::Number(new, _)) if old == new => Fit::Splat,
            (Type::Number(_, 1), Type::Number(..)) => Fit::ConvertedSplat,
            (_, Type::Pointer(_) | Type::Event) if self.is_null(id) => Fit::Conversion,
            (_, Type::QUEUE) if self.is_null(id) && from.is_integer() => Fit::Conversion,
            // The library's functions take a pipe of anything.
            (Type::Pipe(old, _), Type::Pipe(new, _))
                if old == new && self.program.types.packet(to) == Some(Type::Void) =>
            {
                Fit::Conversion
            }
            (_, Type::Sampler) if from.is_integer() && self.evaluate(id).is_some() => Fit::Conversion,
            _ => {
                let (old, new) = (self.program.types.pointee(from)?, self.program.types.pointee(to)?);
                let is_same = self.are_compatible(old.ty, new.ty);
                match () {
                    _ if !new.qualifiers.encloses(old.qualifiers) => return None,
                    _ if !is_same && old.ty != Type::Void && new.ty != Type::Void => Fit::IncompatiblePointer,
                    _ if !new.qualifiers.includes(old.qualifiers) => Fit::DropsQualifiers,
                    _ if is_same && old.qualifiers.space != new.qualifiers.space => Fit::ToGeneric,
                    _ if is_same => Fit::AddsQualifiers,
                    _ => Fit::Conversion,
                }
            }
        })
    }

    pub(super) fn are_compatible(&self, a: Type, b: Type) -> bool {
        let arrays = self.program.types.array(a).zip(self.program.types.array(b));
        a == b || arrays.is_some_and(|(a, b)| a.element == b.element && (a.length.is_none() || b.length.is_none()))
    }

    /// `doing` completes "... when assigning".
    pub(super) fn convert_implicitly(&mut self, id: NodeId, to: Type, doing: &str) -> NodeId {
        let id = self.decay(id);
        let (from, at) = (self.ty(id), self.at(id));
        let fit = self.fit(id, to).filter(|_| from != Type::Void);
        let conversion = |this: &Self| format!("'{}' to '{}' when {doing}", this.spell(from), this.spell(to));
        match fit {
            _ if to == Type::Error => return self.poison(at),
            Some(Fit::DropsQualifiers) => {
                self.warning(at, format!("qualifiers are lost in converting {}", conversion(self)))
            }
            Some(Fit::IncompatiblePointer) if self.changes_inner_space(from, to) => self.unportable(
                at,
                format!("an inner pointer changes its address space in converting {}", conversion(self)),
            ),
            Some(Fit::Conversion) if to == Type::Event && from.is_pointer() => {
                self.unportable(at, "the null event is 0")
            }
            Some(Fit::IncompatiblePointer) => {
                self.warning(at, format!("incompatible pointer types: converting {}", conversion(self)))
            }
            Some(_) => {}
            None => {
                return self
                    .invalid(at, format!("cannot convert {}{}", conversion(self), self.conversion_hint(from, to)));
            }
        }
        let id = if to == Type::Sampler && from != to { self.convert(id, Type::UINT) } else { id };
        self.convert(id, to)
    }

    fn changes_inner_space(&self, from: Type, to: Type) -> bool {
        let inner = |ty| self.program.types.pointee(self.program.types.pointee(ty)?.ty);
        inner(from).zip(inner(to)).is_some_and(|(old, new)| old.qualifiers.space != new.qualifiers.space)
    }

    fn conversion_hint(&self, from: Type, to: Type) -> String {
        let space = |ty| Some(Types::space_name(self.program.types.pointee(ty)?.qualifiers.space()));
        match space(from).zip(space(to)) {
            Some(("generic", space @ ("private" | "global" | "local"))) => format!("; cast it, or use to_{space}"),
            Some((_, "private")) if !self.dialect.has_generic() => {
                "; a pointer without an address space points to private memory".into()
            }
            Some((_, "generic")) => "; a generic pointer cannot point to constant memory".into(),
            Some(_) => "; a pointer cannot change its address space".into(),
            None if from.is_vector() && from.lanes() == to.lanes() => {
                format!("; use convert_{0} or as_{0}", self.spell(to))
            }
            None => String::new(),
        }
    }

    pub(super) fn cast_expression(&mut self, ast: &Ast, ty: TypeNameId, operand: ExprId, at: TokenId) -> NodeId {
        let to = self.type_name(ast, ty).ty;
        if !self.allows_written_value(to, at) {
            return self.poison(at);
        }
        // In `(float4)(a, b).x`, the literal is the cast with the parentheses after it.
        let mut start = operand;
        while let ExprKind::Member(base, _) | ExprKind::Index(base, _) = ast[start].kind {
            start = base;
        }
        if to.is_vector() && matches!(ast[start].kind, ExprKind::Paren(_)) {
            self.vector_literals.insert(start, to);
            return self.expression(ast, operand);
        }
        let operand = self.value(ast, operand);
        if let Type::Record(id) = to
            && let Record { is_union: true, members, .. } = &self.program.types.records[id]
            && members.iter().any(|member| member.ty.ty == self.ty(operand))
        {
            return self.temporary(to, operand).0;
        } else if to == Type::Sampler {
            self.unportable(at, "nothing can be cast to 'sampler_t'");
        }
        self.cast(operand, to, at)
    }

    pub(super) fn cast(&mut self, id: NodeId, to: Type, at: TokenId) -> NodeId {
        let from = self.ty(id);
        let target = |ty| self.program.types.pointee(ty).map(|pointee| pointee.qualifiers).unwrap_or_default();
        let is_allowed = match (from, to) {
            (Type::Error, _) | (_, Type::Error) => return self.poison(at),
            (_, Type::Void) | (Type::Number(_, 1), Type::Number(..)) => true,
            (Type::Pointer(_), Type::Pointer(_)) => {
                target(from).overlaps(target(to)) || self.is_null(id) || self.is_library()
            }
            (Type::Pipe(..), Type::Pointer(_)) if self.is_library() => true,
            (Type::Pointer(_), other) | (other, Type::Pointer(_)) => other.is_integer(),
            (Type::Event | Type::Handle(_), other) | (other, Type::Event | Type::Handle(_))
                if self.is_library() && other.is_integer() =>
            {
                true
            }
            _ => self.fit(id, to).is_some(),
        };
        if !is_allowed {
            let hint = self.conversion_hint(from, to);
            return self.invalid(at, format!("cannot cast '{}' to '{}'{hint}", self.spell(from), self.spell(to)));
        }
        // The result is no lvalue even if nothing changes.
        if from == to { self.add(Kind::Convert(id), to, at) } else { self.convert(id, to) }
    }
}
