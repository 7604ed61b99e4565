//! The operator `?:`.

use super::Checker;
use crate::syntax::ast::{Ast, ExprId, ExprKind};
use crate::token::{Punct, TokenId};
use crate::typed::{Kind, NodeId};
use crate::types::{Basic, Type};

impl Checker<'_> {
    pub(super) fn conditional(
        &mut self,
        ast: &Ast,
        condition: ExprId,
        if_true: Option<ExprId>,
        if_false: ExprId,
        at: TokenId,
    ) -> NodeId {
        let condition = self.value(ast, condition);
        if matches!(self.ty(condition), Type::Number(Basic::Half | Basic::Float | Basic::Double, 1)) {
            self.unportable(at, "the condition of '?:' cannot be a float; compare it with 0");
        } else if let ExprKind::Assign(..) = ast[if_false].kind {
            self.unportable(at, "an assignment at the end of '?:' needs parentheses");
        }
        let (condition, if_true) = match if_true {
            Some(if_true) => (condition, self.value(ast, if_true)),
            None => self.use_twice(condition),
        };
        let if_false = self.value(ast, if_false);
        let ty = match (self.ty(if_true), self.ty(if_false)) {
            _ if self.ty(condition) == Type::Error => return condition,
            (Type::Error, _) | (_, Type::Error) => return self.poison(at),
            (a @ Type::Number(_, 1), b) if a == b && self.ty(condition).is_vector() => Some(a),
            (Type::Number(..), Type::Number(..)) => self.common_type(if_true, if_false, at),
            (Type::Void, _) | (_, Type::Void) => Some(Type::Void),
            (Type::Block(_), _) | (_, Type::Block(_)) => return self.invalid(at, "'?:' cannot choose between blocks"),
            (a @ (Type::Image(..) | Type::Sampler), b) if a == b => {
                self.unportable(at, format!("'?:' cannot choose between values of type '{}'", self.spell(a)));
                Some(a)
            }
            (a, b) if a == b => Some(a),
            _ => self.common_pointer(if_true, if_false, at),
        };
        let Some(ty) = ty else { return self.invalid_operands("?:", if_true, if_false, at) };
        if let Type::Number(mask, lanes @ 2..) = self.ty(condition) {
            let fits =
                |basic: &Basic| mask.is_integer() && basic.bytes() == mask.bytes() && [1, lanes].contains(&ty.lanes());
            let Some(ty) = ty.basic().filter(fits).map(|basic| Type::Number(basic, lanes)) else {
                let (condition, ty) = (self.spell_type_of(condition), self.spell(ty));
                return self.invalid(
                    at,
                    format!("a condition of type '{condition}' cannot choose between values of type '{ty}'"),
                );
            };
            let signed = self.convert(condition, Type::Number(mask.mask(), lanes));
            let operands =
                [self.compare_with_zero(Punct::Less, signed, at), self.widen(if_true, ty), self.widen(if_false, ty)];
            return self.add(Kind::Select(operands), ty, at);
        }
        let operands = [self.condition(condition), self.widen(if_true, ty), self.widen(if_false, ty)];
        self.add(Kind::Conditional(operands), ty, at)
    }

    /// A value's first use, which also keeps it, and a later one.
    pub(super) fn use_twice(&mut self, value: NodeId) -> (NodeId, NodeId) {
        match self.ty(value) {
            ty if ty.basic().is_none() && !ty.is_pointer() => (self.condition(value), value),
            _ if self.folded(value).is_some() => (value, value),
            ty => self.temporary(ty, value),
        }
    }
}
