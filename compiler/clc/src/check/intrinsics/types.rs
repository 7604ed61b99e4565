//! The built-ins whose operands are types, lvalues, or never evaluated. Their names are keywords.

use crate::check::Checker;
use crate::syntax::ast::{Ast, Operand};
use crate::token::{Keyword, TokenId};
use crate::typed::{Kind, NodeId};
use crate::types::Type;

impl Checker<'_> {
    pub(in crate::check) fn special_form(&mut self, ast: &Ast, operands: &[Operand], at: TokenId) -> NodeId {
        use Operand::{Type as Named, Value};
        match (self.unit.tokens[at].keyword(), operands) {
            (Some(Keyword::AsType), &[Value(value), Named(ty)])
            | (Some(Keyword::BitCast), &[Named(ty), Value(value)]) => {
                let (value, ty) = (self.value(ast, value), self.type_name(ast, ty).ty);
                self.reinterpret(value, ty, at)
            }
            (Some(Keyword::ConvertVector), &[Value(value), Named(ty)]) => {
                let (value, ty) = (self.value(ast, value), self.type_name(ast, ty).ty);
                if matches!(ty, Type::Number(_, 1)) {
                    self.unportable(at, "'__builtin_convertvector' is only for vectors");
                }
                self.convert_lanes(value, ty, at)
            }
            (Some(Keyword::TypesCompatible), &[Named(a), Named(b)]) => {
                let (a, b) = (self.type_name(ast, a).ty, self.type_name(ast, b).ty);
                self.add(Kind::Const(self.are_compatible(a, b).into()), Type::INT, at)
            }
            (Some(Keyword::ChooseExpr), &[Value(condition), Value(a), Value(b)]) => {
                let condition = self.integer_constant(ast, condition);
                let choices = [self.expression(ast, a), self.expression(ast, b)];
                condition.map_or_else(|| self.poison(at), |condition| choices[usize::from(condition == 0)])
            }
            (Some(Keyword::ConstantP), &[Value(value)]) => {
                let value = self.value(ast, value);
                let is_known = self.lanes(value).is_some() || self.constant_string(value).is_some();
                self.add(Kind::Const(is_known.into()), Type::INT, at)
            }
            (Some(Keyword::AddressOf), &[Value(place)]) => {
                let place = self.expression(ast, place);
                self.address_of(place, at)
            }
            (Some(Keyword::VectorElements), &[operand]) => match self.type_of_operand(ast, operand).ty {
                Type::Number(_, lanes @ 2..) => self.add(Kind::Const(lanes.into()), Type::ULONG, at),
                Type::Error => self.poison(at),
                other => self.invalid(at, format!("'{}' is not a vector", self.spell(other))),
            },
            _ => self.invalid(at, format!("wrong operands for '{}'", self.unit.text(at))),
        }
    }
}
