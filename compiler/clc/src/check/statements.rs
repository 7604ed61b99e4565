//! Statements. Structured control flow becomes labels and branches.

use super::Checker;
use super::jumps::Breakable;
use crate::syntax::ast::{Ast, ExprId, StatementId, StatementKind};
use crate::token::{Punct, TokenId};
use crate::typed::{Kind, Label, Loop, NodeId, Statement};
use crate::types::Type;

impl Checker<'_> {
    pub(super) fn statement(&mut self, ast: &Ast, id: StatementId) {
        self.nested(ast[id].at, |this| this.statement_unguarded(ast, id));
    }

    fn statement_unguarded(&mut self, ast: &Ast, id: StatementId) {
        let at = ast[id].at;
        if let StatementKind::If(..)
        | StatementKind::Switch(..)
        | StatementKind::Goto(_)
        | StatementKind::Continue
        | StatementKind::Break
        | StatementKind::Return(_)
        | StatementKind::Assembly(_) = ast[id].kind
        {
            self.reach(at);
        }
        match ast[id].kind {
            StatementKind::Empty => {}
            // It may have been a `return`.
            StatementKind::Skipped => self.emit(Statement::Return(None, at.into())),
            StatementKind::Expr(value) => self.expression_statement(ast, value),
            StatementKind::Declaration(declaration) => self.declaration(ast, declaration),
            StatementKind::Block(ref items) => {
                self.enter_scope();
                items.iter().for_each(|&item| self.statement(ast, item));
                self.leave_scope();
            }
            StatementKind::If(condition, then, otherwise) => self.if_statement(ast, condition, then, otherwise, at),
            StatementKind::Switch(value, body) => self.switch(ast, value, body),
            StatementKind::For { start, condition, step, body } => {
                self.enter_scope();
                start.into_iter().for_each(|start| self.statement(ast, start));
                self.for_loop(ast, condition, step, body, at);
                self.flag_loop_hints(at);
                self.leave_scope();
            }
            StatementKind::DoWhile(body, condition) => {
                let (top, end) = (self.new_label(), self.new_label());
                self.flag_loop_hints(at);
                self.start_loop(top, at);
                self.loop_body(ast, body, end);
                self.branch(ast, condition, top, end);
                self.emit(Statement::Label(end));
            }
            StatementKind::Goto(name) => self.goto(name),
            StatementKind::Continue => match self.function.flow.continue_to {
                Some(target) => self.emit(Statement::Goto(target, at.into())),
                None => self.error(at, "'continue' is not within a loop"),
            },
            StatementKind::Break => match self.function.flow.break_to {
                Some(Breakable::Loop(end)) => self.emit(Statement::Goto(end, self.departure(at))),
                Some(Breakable::Switch(end)) => self.emit(Statement::Goto(end, at.into())),
                None => self.error(at, "'break' is not within a loop or switch"),
            },
            StatementKind::Return(value) => self.return_statement(ast, value, at),
            StatementKind::Label => self.label(at),
            StatementKind::LocalLabels(ref names) => names.iter().for_each(|&name| self.local_label(name)),
            StatementKind::Assembly(ref assembly) => self.assembly(ast, assembly, at),
            StatementKind::Case(first, last) => self.case(ast, Some((first, last)), at),
            StatementKind::Default => self.case(ast, None, at),
            StatementKind::Labelled(label, statement) => {
                self.statement(ast, label);
                self.statement(ast, statement);
            }
        }
    }

    pub(super) fn reach(&mut self, at: TokenId) {
        if self.input.options.wants_coverage {
            self.emit(Statement::Reach(at));
        }
    }

    fn expression_statement(&mut self, ast: &Ast, value: ExprId) {
        self.reach(ast[value].at);
        let token = self.unit.tokens[ast[value].at];
        if token.is(Punct::Equal) && token.origin.expansion.is_none() {
            self.warning(ast[value].at, "the result of this comparison is unused; did you mean '='?");
        }
        let value = self.value(ast, value);
        self.emit(Statement::Evaluate(value));
    }

    fn branch(&mut self, ast: &Ast, condition: ExprId, if_true: Label, if_false: Label) {
        if self.unit.tokens[ast[condition].at].is(Punct::Assign) {
            self.warning(ast[condition].at, "an assignment is used as a condition; did you mean '=='?");
        }
        let condition = self.value(ast, condition);
        let condition = self.condition(condition);
        self.emit(Statement::Branch(condition, if_true, if_false));
    }

    pub(super) fn condition(&mut self, value: NodeId) -> NodeId {
        match self.ty(value) {
            ty if ty.is_scalar() || ty == Type::Error => value,
            ty => {
                let hint = if ty.is_vector() { "; use any() or all()" } else { "" };
                self.invalid(self.at(value), format!("a condition must be a scalar, not '{}'{hint}", self.spell(ty)))
            }
        }
    }

    fn if_statement(
        &mut self,
        ast: &Ast,
        condition: ExprId,
        then: StatementId,
        other: Option<StatementId>,
        at: TokenId,
    ) {
        let (if_true, if_false) = (self.new_label(), self.new_label());
        self.branch(ast, condition, if_true, if_false);
        self.emit(Statement::Label(if_true));
        self.statement(ast, then);
        let Some(other) = other else { return self.emit(Statement::Label(if_false)) };
        let end = self.new_label();
        self.emit(Statement::Goto(end, at.into()));
        self.emit(Statement::Label(if_false));
        self.statement(ast, other);
        self.emit(Statement::Label(end));
    }

    fn for_loop(&mut self, ast: &Ast, condition: Option<ExprId>, step: Option<ExprId>, body: StatementId, at: TokenId) {
        let (top, end) = (self.new_label(), self.new_label());
        self.start_loop(top, at);
        self.reach(at);
        if let Some(condition) = condition {
            let inside = self.new_label();
            self.branch(ast, condition, inside, end);
            self.emit(Statement::Label(inside));
        }
        self.loop_body(ast, body, end);
        step.into_iter().for_each(|step| self.expression_statement(ast, step));
        self.emit(Statement::Goto(top, at.into()));
        self.emit(Statement::Label(end));
    }

    fn start_loop(&mut self, top: Label, at: TokenId) {
        let unrolls = self.unit.pragmas.hints_at(at).any(|hint| hint.unrolls);
        self.function.body.loops.push(Loop { top, unrolls });
        self.emit(Statement::Label(top));
    }

    fn loop_body(&mut self, ast: &Ast, body: StatementId, end: Label) {
        let next = self.new_label();
        let flow = &mut self.function.flow;
        let outer = (flow.break_to.replace(Breakable::Loop(end)), flow.continue_to.replace(next));
        self.statement(ast, body);
        (self.function.flow.break_to, self.function.flow.continue_to) = outer;
        self.emit(Statement::Label(next));
    }

    fn return_statement(&mut self, ast: &Ast, value: Option<ExprId>, at: TokenId) {
        let value = value.map(|value| self.value(ast, value));
        let result = (self.block_result(value, at))
            .unwrap_or_else(|| self.function.id.map_or(Type::Error, |function| self.signature(function).result));
        let value = match (value, result) {
            (None, Type::Void | Type::Error) => None,
            (None, _) => Some(self.invalid(at, format!("this function must return '{}'", self.spell(result)))),
            (Some(value), Type::Void) => {
                if !matches!(self.ty(value), Type::Void | Type::Error) {
                    self.error(self.at(value), "a void function cannot return a value");
                }
                self.emit(Statement::Evaluate(value));
                None
            }
            (Some(value), _) => Some(self.convert_implicitly(value, result, "returning")),
        };
        self.emit(Statement::Return(value, self.departure(at)));
    }

    /// `({ ... })`. Its value is that of its last statement, if that is an expression.
    pub(super) fn statement_expression(&mut self, ast: &Ast, block: StatementId, at: TokenId, end: TokenId) -> NodeId {
        let (StatementKind::Block(items), Some(_)) = (&ast[block].kind, self.function.id) else {
            return self.invalid(at, "a statement expression is not allowed outside a function");
        };
        let items = &items[..items
            .iter()
            .rposition(|&item| !matches!(ast[item].kind, StatementKind::Empty))
            .map_or(0, |last| last + 1)];
        let (last, others) = match items.split_last().map(|(&last, others)| (&ast[last].kind, others)) {
            Some((&StatementKind::Expr(last), others)) => (Some(last), others),
            _ => (None, items),
        };
        let flow = &mut self.function.flow;
        let outer = (flow.switch.take(), flow.enclosure.replace(at..end));
        self.enter_scope();
        let (sequence, value) = self.in_sequence(|this| {
            others.iter().for_each(|&item| this.statement(ast, item));
            last.inspect(|&last| this.reach(ast[last].at)).map(|last| this.value(ast, last))
        });
        self.leave_scope();
        (self.function.flow.switch, self.function.flow.enclosure) = outer;
        self.add(Kind::Statements(sequence, value), value.map_or(Type::Void, |value| self.ty(value)), at)
    }
}
