//! Labels and the jumps to them: `goto`, `break`, `continue` and the cases of a `switch`.

use super::Checker;
use crate::diagnostics::suggestion;
use crate::symbols::Symbol;
use crate::syntax::ast::{Ast, ExprId, StatementId};
use crate::token::TokenId;
use crate::typed::{CaseRange, Cases, Departure, Label, SequenceId, Statement};
use crate::types::{Basic, Type};
use cranecl_ir::PrimaryMap;
use rustc_hash::FxHashMap;
use std::ops::Range;

#[derive(Default)]
pub struct Flow {
    /// Whether something that can run jumps to each label.
    is_targeted: PrimaryMap<Label, bool>,
    is_unreachable: bool,
    named: FxHashMap<Symbol, Label>,
    /// For each `__label__` in force: the depth of its scope, and the name and label that it hides.
    hidden: Vec<(u32, Symbol, Option<Label>)>,
    definitions: FxHashMap<Label, Definition>,
    gotos: Vec<(TokenId, Label)>,
    pub break_to: Option<Breakable>,
    pub continue_to: Option<Label>,
    pub switch: Option<OpenSwitch>,
    /// The tokens of the innermost statement expression. No jump may enter it.
    pub enclosure: Option<Range<TokenId>>,
}

/// With the label at its end.
#[derive(Clone, Copy)]
pub enum Breakable {
    Loop(Label),
    Switch(Label),
}

struct Definition {
    at: TokenId,
    enclosure: Option<Range<TokenId>>,
}

pub struct OpenSwitch {
    ty: Basic,
    cases: Vec<(CaseRange, TokenId)>,
    default: Option<(Label, TokenId)>,
}

impl Flow {
    pub fn is_reachable(&self) -> bool {
        !self.is_unreachable
    }

    /// Ends the `__label__`s of the scope at this depth.
    pub fn forget_labels_of(&mut self, depth: u32) {
        while let Some((_, name, outer)) = self.hidden.pop_if(|hidden| hidden.0 == depth) {
            self.named.remove(&name);
            self.named.extend(outer.map(|outer| (name, outer)));
        }
    }
}

impl Checker<'_> {
    pub(super) fn new_label(&mut self) -> Label {
        self.function.flow.is_targeted.push(false)
    }

    /// Appends a statement, and follows whether control can get past it.
    pub(super) fn emit(&mut self, statement: Statement) {
        let known = if let Statement::Branch(condition, ..) = statement { self.folded(condition) } else { None };
        let flow = &mut self.function.flow;
        let mut jump = |targets: &[Label]| {
            targets.iter().for_each(|&target| flow.is_targeted[target] |= !flow.is_unreachable);
            true
        };
        flow.is_unreachable = match statement {
            Statement::Goto(target, _) => jump(&[target]),
            Statement::Branch(_, if_true, if_false) => match known {
                None => jump(&[if_true, if_false]),
                Some(bits) => jump(&[if bits == 0 { if_false } else { if_true }]),
            },
            Statement::Switch(..) | Statement::Return(..) => true,
            Statement::Label(label) => flow.is_unreachable && !flow.is_targeted[label],
            _ => flow.is_unreachable,
        };
        self.function.body.statements.push(statement);
    }

    /// Places a label that is jumped to from somewhere not yet known.
    fn emit_entry(&mut self, label: Label) {
        self.function.flow.is_targeted[label] = true;
        self.emit(Statement::Label(label));
    }

    fn named_label(&mut self, name: TokenId) -> Label {
        let Flow { named, is_targeted, .. } = &mut self.function.flow;
        *named.entry(self.unit.symbol(name)).or_insert_with(|| is_targeted.push(false))
    }

    pub(super) fn local_label(&mut self, name: TokenId) {
        let (name, label) = (self.unit.symbol(name), self.new_label());
        let flow = &mut self.function.flow;
        flow.hidden.push((self.names.depth(), name, flow.named.insert(name, label)));
    }

    pub(super) fn label(&mut self, name: TokenId) {
        let (label, flow) = (self.named_label(name), &mut self.function.flow);
        match flow.definitions.insert(label, Definition { at: name, enclosure: flow.enclosure.clone() }) {
            Some(previous) => self.report_redefinition(name, previous.at),
            None => self.emit_entry(label),
        }
    }

    pub(super) fn goto(&mut self, name: TokenId) {
        let label = self.named_label(name);
        self.function.flow.gotos.push((name, label));
        self.emit(Statement::Goto(label, self.departure(name)));
    }

    /// Of a jump that may leave the loop that it is in.
    pub(super) fn departure(&self, at: TokenId) -> Departure {
        Departure { at, continuation: self.function.flow.continue_to }
    }

    pub(super) fn check_gotos(&mut self) {
        let Flow { definitions, gotos, .. } = std::mem::take(&mut self.function.flow);
        for (name, label) in gotos {
            let target = definitions.get(&label);
            if target.is_none() && self.excused.insert(self.unit.symbol(name)) && !self.should_stop() {
                let text = self.unit.text(name);
                let defined = definitions.values().map(|other| self.unit.text(other.at));
                self.error(name, format!("use of undeclared label '{text}'{}", suggestion(&text, defined)));
            } else if target.and_then(|target| target.enclosure.as_ref()).is_some_and(|tokens| !tokens.contains(&name))
            {
                self.error(name, "a goto cannot jump into a statement expression");
            }
        }
    }

    pub(super) fn switch(&mut self, ast: &Ast, value: ExprId, body: StatementId) {
        let value = self.value(ast, value);
        let ty = match self.ty(value) {
            Type::Number(basic, 1) if basic.is_integer() => basic.promoted(),
            Type::Error => Basic::Long,
            other => {
                self.error(self.at(value), format!("a switch needs an integer, not '{}'", self.spell(other)));
                Basic::Long
            }
        };
        let value = self.convert(value, Type::scalar(ty));
        let end = self.new_label();
        let position = self.function.body.statements.len();
        let dispatch = |ranges, default| Statement::Switch(value, Box::new(Cases { ranges, default }));
        self.emit(dispatch(Vec::new(), end));

        let outer_switch = self.function.flow.switch.replace(OpenSwitch { ty, cases: Vec::new(), default: None });
        let outer_break = self.function.flow.break_to.replace(Breakable::Switch(end));
        self.statement(ast, body);
        self.function.flow.break_to = outer_break;
        let switch = std::mem::replace(&mut self.function.flow.switch, outer_switch);
        let OpenSwitch { mut cases, default, .. } = switch.expect("the switch is open");

        cases.sort_by_key(|(range, _)| range.first);
        for pair in cases.windows(2).filter(|pair| pair[0].0.last >= pair[1].0.first) {
            self.error(pair[0].1.max(pair[1].1), format!("duplicate case value {}", pair[1].0.first));
            self.note(pair[0].1.min(pair[1].1), "the previous case is here");
        }
        let ranges = cases.into_iter().map(|(range, _)| range).collect();
        self.function.body.statements[position] = dispatch(ranges, default.map_or(end, |(label, _)| label));
        // A switch without a default may well cover every value that it gets, so its end is not taken as reached.
        self.emit(Statement::Label(end));
    }

    /// A `case` with its first and last values, or `default`.
    pub(super) fn case(&mut self, ast: &Ast, values: Option<(ExprId, Option<ExprId>)>, at: TokenId) {
        let label = self.new_label();
        self.emit_entry(label);
        self.reach(at);
        let Some(mut switch) = self.function.flow.switch.take() else {
            return self.error(at, format!("'{}' is not within a switch", self.unit.text(at)));
        };
        if let Some((first, last)) = values {
            let mut bound = |value| {
                let bits = self.integer_constant(ast, value)? as u64;
                Some(switch.ty.integer(bits & switch.ty.lowered().ones()))
            };
            let first = bound(first);
            if let Some((first, last)) = first.zip(last.map_or(first, bound)).filter(|(first, last)| first <= last) {
                switch.cases.push((CaseRange { first, last, label }, at));
            }
        } else if let Some((_, previous)) = switch.default.replace((label, at)) {
            self.report_redefinition(at, previous);
        }
        self.function.flow.switch = Some(switch);
    }

    /// Runs `check` with its statements set aside, for an expression that holds them.
    pub(super) fn in_sequence<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> (SequenceId, T) {
        let outer = std::mem::take(&mut self.function.body.statements);
        let was_unreachable = self.function.flow.is_unreachable;
        let value = check(self);
        self.function.flow.is_unreachable = was_unreachable;
        let statements = std::mem::replace(&mut self.function.body.statements, outer);
        (self.function.body.sequences.push(statements), value)
    }
}
