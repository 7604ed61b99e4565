//! Expressions: the dispatch on their form, literals, and the operators that work on types.

use super::Checker;
use crate::literals::{self, Number};
use crate::symbols::Symbol;
use crate::syntax::ast::{Ast, Designator, ExprId, ExprKind, InitialiserId, Operand, TypeNameId};
use crate::token::{Keyword, Punct, TokenId};
use crate::typed::{Kind, NodeId};
use crate::types::{Basic, Type};
use cranecl_ir::{AddressSpace, Feature};
use rustc_hash::FxHashSet;

impl Checker<'_> {
    /// An expression that may still be an lvalue or an array.
    pub(super) fn expression(&mut self, ast: &Ast, id: ExprId) -> NodeId {
        self.nested(ast[id].at, |this| this.expression_unguarded(ast, id)).unwrap_or_else(|| self.poison(ast[id].at))
    }

    /// An expression whose value is used.
    pub(super) fn value(&mut self, ast: &Ast, id: ExprId) -> NodeId {
        let node = self.expression(ast, id);
        self.decay(node)
    }

    fn expression_unguarded(&mut self, ast: &Ast, id: ExprId) -> NodeId {
        let at = ast[id].at;
        match ast[id].kind {
            ExprKind::Name => self.name(at),
            ExprKind::Number => self.number(at),
            ExprKind::Character => self.character(at),
            ExprKind::Strings(last) => self.strings(at, last),
            ExprKind::Paren(inner) => match self.vector_literals.get(&id) {
                Some(&ty) => self.vector_literal(ast, ty, inner, at),
                None => self.expression(ast, inner),
            },
            ExprKind::Prefix(operand) => self.prefix(ast, operand, at),
            ExprKind::Postfix(operand) => self.step(ast, operand, crate::typed::Yield::Old, at),
            ExprKind::Binary(left, right) => {
                let (left, right) = (self.value(ast, left), self.value(ast, right));
                self.binary(self.unit.operator(at), left, right, at)
            }
            ExprKind::Assign(target, value) => self.assignment(ast, target, value, at),
            ExprKind::Comma(left, right) => {
                let (left, right) = (self.value(ast, left), self.value(ast, right));
                self.add(Kind::Comma(left, right), self.ty(right), at)
            }
            ExprKind::Conditional(condition, if_true, if_false) => {
                self.conditional(ast, condition, if_true, if_false, at)
            }
            ExprKind::Index(base, index) => self.index(ast, base, index, at),
            ExprKind::Call(callee, ref arguments) => self.call(ast, callee, arguments),
            ExprKind::Member(base, name) => self.member(ast, base, name, at),
            ExprKind::Cast(ty, operand) => self.cast_expression(ast, ty, operand, at),
            ExprKind::CompoundLiteral(ty, initialiser) => self.compound_literal(ast, ty, initialiser, at),
            ExprKind::Measure(operand) => self.measure(ast, operand, at),
            ExprKind::SpecialForm(ref operands) => self.special_form(ast, operands, at),
            ExprKind::Offsetof(ty, ref path) => self.offset_of(ast, ty, path, at).unwrap_or_else(|| self.poison(at)),
            ExprKind::Selection(value, ref choices) => self.selection(ast, value, choices, at),
            ExprKind::Statements(block, end) => self.statement_expression(ast, block, at, end),
            ExprKind::Block(head, body, end) => self.block_literal(ast, head, body, at..end),
        }
    }

    fn number(&mut self, at: TokenId) -> NodeId {
        let is_single = self.input.options.single_precision_constants || !self.dialect.has(Feature::Fp64);
        match literals::number(self.unit.bytes(at), if is_single { Basic::Float } else { Basic::Double }) {
            Ok(Number::Integer(basic, bits) | Number::Float(basic, bits)) => self.literal(basic, bits, at),
            Err(message) => self.invalid(at, message),
        }
    }

    pub(super) fn literal(&mut self, basic: Basic, bits: u64, at: TokenId) -> NodeId {
        let ty = Type::scalar(basic);
        if self.allows_written_value(ty, at) { self.add(Kind::Const(bits), ty, at) } else { self.poison(at) }
    }

    fn compound_literal(&mut self, ast: &Ast, ty: TypeNameId, initialiser: InitialiserId, at: TokenId) -> NodeId {
        let mut ty = self.type_name(ast, ty);
        if self.function.id.is_some() && ty.qualifiers.space.take().is_some_and(|space| space != AddressSpace::Private)
        {
            self.unportable(at, "a compound literal in a function cannot have an address space");
        }
        let local = self.add_local(Symbol::EMPTY, ty);
        let (sequence, ()) = self.in_sequence(|this| this.initialise_local(ast, local, initialiser.into(), at));
        self.add_place(Kind::Literal(local, sequence), self.function.body.locals[local].ty.ty, Some(ty.qualifiers), at)
    }

    fn measure(&mut self, ast: &Ast, operand: Operand, at: TokenId) -> NodeId {
        let ty = self.type_of_operand(ast, operand);
        let (value, result) = match (self.unit.tokens[at].keyword(), self.program.types.layout(ty.ty)) {
            _ if ty.ty == Type::Error => return self.poison(at),
            (Some(Keyword::Sizeof), Some(layout)) => (layout.bytes, Type::ULONG),
            (Some(Keyword::Alignof), Some(_)) => (self.program.types.align(ty).into(), Type::ULONG),
            (Some(Keyword::VecStep), _) if ty.ty.basic().is_some() || ty.ty == Type::Void => {
                (ty.ty.lanes().next_power_of_two().into(), Type::INT)
            }
            _ => {
                return self
                    .invalid(at, format!("'{}' cannot be applied to '{}'", self.unit.text(at), self.spell(ty.ty)));
            }
        };
        self.add(Kind::Const(value), result, at)
    }

    fn offset_of(&mut self, ast: &Ast, ty: TypeNameId, path: &[Designator], at: TokenId) -> Option<NodeId> {
        let (mut ty, mut offset, mut terms) = (self.type_name(ast, ty).ty, 0u64, Vec::new());
        for &designator in path {
            match designator {
                Designator::Member(name) => {
                    for (_, member) in self.find_member(ty, name)? {
                        (ty, offset) = (member.ty.ty, offset.wrapping_add(member.offset));
                    }
                }
                Designator::Index(index) | Designator::Range(index, _) => {
                    let index = self.value(ast, index);
                    let Some(array) = self.program.types.array(ty).filter(|_| self.ty(index).is_integer()) else {
                        let (array, index) = (self.spell(ty), self.spell_type_of(index));
                        return Some(self.invalid(at, format!("'{array}' cannot have an index of type '{index}'")));
                    };
                    ty = array.element;
                    let stride = self.add(Kind::Const(self.program.types.bytes(ty)), Type::ULONG, at);
                    terms.push(self.binary(Punct::Star, index, stride, at));
                }
            }
        }
        let fixed = self.add(Kind::Const(offset), Type::ULONG, at);
        Some(terms.into_iter().fold(fixed, |sum, term| self.binary(Punct::Plus, sum, term, at)))
    }

    fn selection(&mut self, ast: &Ast, value: ExprId, choices: &[(Option<TypeNameId>, ExprId)], at: TokenId) -> NodeId {
        let value = self.value(ast, value);
        let (mut chosen, mut seen) = (None, FxHashSet::default());
        for &(ty, choice) in choices {
            let (ty, choice) = (ty.map(|ty| self.type_name(ast, ty)), self.expression(ast, choice));
            if !seen.insert(ty) && ty != Some(Type::Error.into()) {
                self.unportable(self.at(choice), "this _Generic has two cases for one type");
            }
            if ty.map_or(chosen.is_none(), |ty| ty.ty == self.ty(value)) {
                chosen = Some(choice);
            }
        }
        match chosen {
            _ if self.ty(value) == Type::Error => value,
            Some(chosen) => chosen,
            None => self.invalid(at, format!("no case of this _Generic is for '{}'", self.spell_type_of(value))),
        }
    }
}
