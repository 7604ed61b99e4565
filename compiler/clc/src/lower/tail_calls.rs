//! Turns a function's calls of itself into jumps to its start, where nothing is left to do after them.

use super::function::FunctionLowering;
use crate::typed::{Body, Departure, FunctionId, Kind, Label, List, NodeId, Program, Statement};
use crate::types::Type;
use cranecl_ir::{AddressSpace, Block, Values};
use rustc_hash::FxHashSet;

/// Where a function starts again, with its parameters set.
#[derive(Clone, Copy)]
pub struct Restart {
    pub function: FunctionId,
    pub block: Block,
}

/// Whether a function that calls itself can reuse its variables, since no argument can point to one.
pub fn can_restart(program: &Program, body: &Body, parameters: &[Type]) -> bool {
    let may_point_inside = |&ty: &Type| match program.types.pointee(ty) {
        Some(pointee) => matches!(pointee.qualifiers.space(), AddressSpace::Private | AddressSpace::Generic),
        None => ty.is_aggregate(),
    };
    body.calls_itself
        && !(body.locals.values().any(|local| local.is_addressed) && parameters.iter().any(may_point_inside))
}

/// The expression statements after which a function returns at once, with no value.
pub fn final_statements(statements: &[Statement]) -> FxHashSet<NodeId> {
    let (mut last, mut exits, mut returns_next) = (FxHashSet::default(), FxHashSet::<Label>::default(), false);
    for statement in statements.iter().rev() {
        returns_next = match *statement {
            Statement::Return(value, _) => value.is_none(),
            Statement::Reach(_) => returns_next,
            Statement::Goto(label, _) => exits.contains(&label),
            Statement::Label(label) => returns_next && exits.insert(label),
            Statement::Evaluate(value) => {
                last.extend(returns_next.then_some(value));
                false
            }
            _ => false,
        };
    }
    last
}

impl FunctionLowering<'_, '_> {
    pub fn ends_in_own_call(&self, id: NodeId) -> bool {
        self.restart.is_some_and(|restart| match self.node(id).kind {
            Kind::Call(callee, _) => callee == restart.function,
            Kind::Conditional([_, a, b]) => self.ends_in_own_call(a) || self.ends_in_own_call(b),
            Kind::Comma(_, last) => self.ends_in_own_call(last),
            _ => false,
        })
    }

    /// Returns the value of an expression that [`Self::ends_in_own_call`].
    pub fn return_or_restart(&mut self, id: NodeId, departure: Departure) {
        match (self.node(id).kind, self.restart) {
            (Kind::Call(callee, arguments), Some(restart)) if callee == restart.function => {
                self.module.tail_calls.push(self.node(id).at);
                self.restart_with(arguments, restart.block);
            }
            (Kind::Conditional([condition, a, b]), _) => {
                let blocks = [(); 2].map(|()| self.builder.body.add_block());
                self.branch(condition, blocks);
                for (block, value) in blocks.into_iter().zip([a, b]) {
                    self.start(block);
                    self.return_or_restart(value, departure);
                }
            }
            (Kind::Comma(first, last), _) => {
                self.value(first);
                self.return_or_restart(last, departure);
            }
            _ if self.result == Type::Void => {
                self.value(id);
                self.return_statement(None, departure);
            }
            _ => self.return_statement(Some(id), departure),
        }
    }

    fn restart_with(&mut self, arguments: List, start: Block) {
        let values: Values = self.program.list(arguments).iter().map(|&argument| self.owned_value(argument)).collect();
        for ((parameter, variable), value) in self.source.locals.iter().zip(values) {
            let place = self.local(parameter);
            self.write(&place, variable.ty.ty, value);
        }
        self.jump(start, &[]);
    }
}
