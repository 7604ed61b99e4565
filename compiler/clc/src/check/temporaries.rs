//! Unnamed variables, for values that are evaluated once and used again.

use super::Checker;
use crate::symbols::Symbol;
use crate::token::TokenId;
use crate::typed::{Kind, NodeId, Statement};
use crate::types::Type;

impl Checker<'_> {
    /// An object of this type that starts with `value`: its first use, which makes it, and a later one.
    pub(super) fn temporary(&mut self, ty: Type, value: NodeId) -> (NodeId, NodeId) {
        let (local, at) = (self.add_local(Symbol::EMPTY, ty.into()), self.at(value));
        let sequence = self.function.body.sequences.push(vec![Statement::Initialise(local, 0, value)]);
        (self.add(Kind::Literal(local, sequence), ty, at), self.add(Kind::Local(local), ty, at))
    }

    /// Evaluates some values, and then an expression that may use each any number of times.
    pub(super) fn binding<const N: usize>(
        &mut self,
        values: [NodeId; N],
        at: TokenId,
        build: impl FnOnce(&mut Self, [NodeId; N]) -> NodeId,
    ) -> NodeId {
        let mut statements = Vec::new();
        let values = values.map(|value| {
            let ty = self.ty(value);
            if let Some(bits) = self.lanes(value).filter(|_| ty.is_scalar()) {
                return self.add(Kind::Const(bits[0]), ty, at);
            }
            let local = self.add_local(Symbol::EMPTY, ty.into());
            statements.push(Statement::Initialise(local, 0, value));
            self.add(Kind::Local(local), ty, at)
        });
        let result = build(self, values);
        if statements.is_empty() {
            return result;
        }
        let sequence = self.function.body.sequences.push(statements);
        self.add(Kind::Statements(sequence, Some(result)), self.ty(result), at)
    }
}
