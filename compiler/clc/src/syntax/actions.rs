//! What the grammar's rules do: build the tree, and tell the feed which names are types.

use super::ast::*;
use super::feed::Names;
use crate::check::Checker;
use crate::preprocess::Unit;
use crate::token::{Keyword, Punct, TokenId};
use cranecl_ir::EntityRef;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;

pub struct Actions<'a> {
    unit: &'a Unit,
    names: Rc<RefCell<Names>>,
    pub checker: Checker<'a>,
    pub ast: Ast,
    /// Left operands that wait for their right ones, with their operators, in rising precedence.
    operators: Vec<(ExprId, TokenId)>,
    /// The first token that is in no finished declaration.
    pub unfinished: TokenId,
}

impl<'a> Actions<'a> {
    pub fn new(unit: &'a Unit, names: Rc<RefCell<Names>>, checker: Checker<'a>) -> Self {
        Self { unit, names, checker, ast: Ast::default(), operators: Vec::new(), unfinished: TokenId::new(0) }
    }

    /// Forgets the declaration under way, and gives its start.
    pub fn restart(&mut self) -> TokenId {
        self.ast.clear();
        self.operators.clear();
        self.names.borrow_mut().leave_all_scopes();
        self.unfinished
    }

    pub fn finish(&mut self, external: External, last: TokenId) {
        self.checker.external(&self.ast, external);
        self.unfinished = last.next();
        self.restart();
    }

    pub fn expr(&mut self, at: TokenId, kind: ExprKind) -> ExprId {
        self.ast.expressions.push(Expr { at, kind })
    }

    pub fn statement(&mut self, at: TokenId, kind: StatementKind) -> StatementId {
        self.ast.statements.push(Statement { at, kind })
    }

    pub fn start_chain(&mut self, left: ExprId, operator: TokenId) -> usize {
        self.operators.push((left, operator));
        self.operators.len() - 1
    }

    pub fn extend_chain(&mut self, start: usize, operand: ExprId, operator: TokenId) -> usize {
        let left = self.combine(start, operand, self.unit.operator(operator).precedence());
        self.operators.push((left, operator));
        start
    }

    pub fn end_chain(&mut self, start: usize, operand: ExprId) -> ExprId {
        self.combine(start, operand, None)
    }

    /// Applies the waiting operators that bind at least as tightly as the next one.
    fn combine(&mut self, start: usize, mut right: ExprId, next: Option<u8>) -> ExprId {
        while let Some(&(left, operator)) = self.operators[start..].last()
            && self.unit.operator(operator).precedence() >= next
        {
            self.operators.pop();
            right = self.expr(operator, ExprKind::Binary(left, right));
        }
        right
    }

    pub fn attribute(&mut self, at: TokenId, operands: Vec<Operand>) -> Specifier {
        Specifier { at, kind: SpecifierKind::Attribute(self.ast.attributes.push(Attribute { operands })) }
    }

    pub fn tag(&mut self, at: TokenId, attributes: Vec<Specifier>, name: Option<TokenId>, body: TagBody) -> Specifier {
        Specifier { at, kind: SpecifierKind::Tag(self.ast.tags.push(Tag { name, attributes, body })) }
    }

    pub fn declarator(&mut self, name: Option<TokenId>) -> DeclaratorId {
        self.ast.declarators.push(Declarator { name, ..Declarator::default() })
    }

    fn change(&mut self, declarator: Option<DeclaratorId>, change: impl FnOnce(&mut Declarator)) -> DeclaratorId {
        let declarator = declarator.unwrap_or_else(|| self.declarator(None));
        change(&mut self.ast.declarators[declarator]);
        declarator
    }

    pub fn derive(&mut self, inner: Option<DeclaratorId>, derivation: Derivation) -> DeclaratorId {
        self.change(inner, |declarator| declarator.derivations.push(derivation))
    }

    pub fn derive_pointer(&mut self, inner: Option<DeclaratorId>, pointer: (TokenId, Vec<Specifier>)) -> DeclaratorId {
        self.derive(inner, Derivation { at: pointer.0, kind: DerivationKind::Pointer(pointer.1) })
    }

    pub fn add_attribute(&mut self, declarator: DeclaratorId, attribute: Specifier) -> DeclaratorId {
        self.change(Some(declarator), |declarator| declarator.attributes.push(attribute))
    }

    pub fn bit_field(&mut self, declarator: Option<DeclaratorId>, colon: TokenId) -> DeclaratorId {
        self.change(declarator, |declarator| declarator.bit_field = Some(colon))
    }

    pub fn parameters(&self, at: TokenId, parameters: Vec<TypeNameId>, is_variadic: bool) -> Derivation {
        Derivation { at, kind: DerivationKind::Function { parameters: parameters.into(), is_variadic } }
    }

    pub fn type_name(&mut self, specifiers: Vec<Specifier>, declarator: Option<DeclaratorId>) -> TypeNameId {
        self.ast.type_names.push(TypeName { specifiers, declarator })
    }

    pub fn declaration(
        &mut self,
        specifiers: Vec<Specifier>,
        declarators: Vec<(DeclaratorId, Option<InitialiserId>)>,
    ) -> DeclarationId {
        self.ast.declarations.push(Declaration::Names { specifiers, declarators })
    }

    pub fn add_declarator(&mut self, declaration: DeclarationId, declarator: DeclaratorId) -> DeclarationId {
        if let Declaration::Names { specifiers, declarators } = &mut self.ast.declarations[declaration] {
            declarators.push((declarator, None));
            let keywords = specifiers.iter().map(|specifier| self.unit.tokens[specifier.at].keyword());
            let is_type = keywords.take(MAX_SPECIFIERS).any(|keyword| keyword == Some(Keyword::Typedef));
            self.declare_name_of(declarator, is_type);
        }
        declaration
    }

    pub fn initialise_last(&mut self, declaration: DeclarationId, initialiser: InitialiserId) -> DeclarationId {
        if let Declaration::Names { declarators, .. } = &mut self.ast.declarations[declaration]
            && let Some(last) = declarators.last_mut()
        {
            last.1 = Some(initialiser);
        }
        declaration
    }

    pub fn declare(&self, name: TokenId, is_type: bool) {
        self.names.borrow_mut().declare(self.unit, self.unit.symbol(name), is_type);
    }

    fn declare_name_of(&self, declarator: DeclaratorId, is_type: bool) {
        if let Some(name) = self.ast[declarator].name {
            self.declare(name, is_type);
        }
    }

    pub fn enter_scope(&mut self, at: TokenId) -> TokenId {
        self.names.borrow_mut().is_type.enter();
        at
    }

    pub fn leave_scope(&mut self, at: TokenId, kind: StatementKind) -> StatementId {
        self.names.borrow_mut().is_type.leave();
        self.statement(at, kind)
    }

    /// Gives a definition in the style of K&R the parameters that a prototype would have.
    pub fn adopt_old_parameters(&mut self, function: DeclaratorId, declarations: impl Iterator<Item = DeclarationId>) {
        let mut declared = FxHashMap::default();
        for declaration in declarations {
            let Declaration::Names { specifiers, declarators } = &self.ast.declarations[declaration] else { continue };
            for &(declarator, initialiser) in declarators {
                let Some(name) = self.ast.declarators[declarator].name else { continue };
                let parameter =
                    self.ast.type_names.push(TypeName { specifiers: specifiers.clone(), declarator: Some(declarator) });
                if declared.insert(self.unit.symbol(name), (name, parameter)).is_some() || initialiser.is_some() {
                    self.checker.error(name, "a parameter is declared once, with no initialiser");
                }
            }
        }
        let derivations = &mut self.ast.declarators[function].derivations;
        let is_function = |derivation: &&mut Derivation| matches!(derivation.kind, DerivationKind::Function { .. });
        let Some(list) = derivations.iter_mut().rfind(is_function) else { return };
        let names = std::iter::successors(Some(list.at.next()), |name| {
            self.unit.tokens[name.next()].is(Punct::Comma).then(|| name.next().next())
        });
        let parameters = names.filter_map(|name| {
            let found = declared.remove(&self.unit.symbol(name));
            if found.is_none() {
                self.checker.error(name, format!("the parameter '{}' is not declared", self.unit.text(name)));
                self.checker.excuse_names([name].into_iter());
            }
            Some(found?.1)
        });
        list.kind = DerivationKind::Function { parameters: parameters.collect(), is_variadic: false };
        if let Some(name) = declared.into_values().map(|(name, _)| name).min() {
            self.checker.error(name, format!("'{}' is not a parameter", self.unit.text(name)));
        }
    }

    pub fn start_function(&mut self, specifiers: Vec<Specifier>, declarator: DeclaratorId) -> TypeNameId {
        self.declare_name_of(declarator, false);
        self.start_block(specifiers, Some(declarator))
    }

    pub fn block(&mut self, (at, head): (TokenId, TypeNameId), (body, end): (StatementId, TokenId)) -> ExprId {
        self.names.borrow_mut().is_type.leave();
        self.expr(at, ExprKind::Block(head, body, end))
    }

    /// Opens the scope of the parameters.
    pub fn start_block(&mut self, specifiers: Vec<Specifier>, declarator: Option<DeclaratorId>) -> TypeNameId {
        self.names.borrow_mut().is_type.enter();
        if let Some(Derivation { kind: DerivationKind::Function { parameters, .. }, .. }) =
            declarator.and_then(|declarator| self.ast[declarator].derivations.first())
        {
            for declarator in parameters.iter().filter_map(|&parameter| self.ast[parameter].declarator) {
                self.declare_name_of(declarator, false);
            }
        }
        self.type_name(specifiers, declarator)
    }
}

/// Looking no further for `typedef` keeps a declaration with many specifiers and many names linear.
const MAX_SPECIFIERS: usize = 64;
