//! Inline assembly. Only an empty template, which programs use to hold a compiler back, means the same everywhere.

use super::Checker;
use crate::syntax::ast::{Assembly, Ast};
use crate::token::TokenId;
use crate::typed::{Kind, Primitive, Statement};
use crate::types::Type;
use cranecl_ir::{MemoryOrder, MemoryScope};

/// `CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE`.
const ALL_MEMORY: u64 = 3;

impl Checker<'_> {
    pub(super) fn assembly(&mut self, ast: &Ast, assembly: &Assembly, at: TokenId) {
        let (first, last) = assembly.template;
        if self.string_units(first, last, false).is_some_and(|text| text.iter().any(|&unit| unit > b' '.into())) {
            return self.error(at, "inline assembly is not supported, unless its template is empty");
        }
        let values = Vec::from_iter(assembly.operands.iter().map(|&(_, value)| Some(self.expression(ast, value?))));
        for (&(constraint, _), &value) in assembly.operands.iter().zip(&values) {
            let text = self.unit.text(constraint);
            let tied_output = text.trim_matches('"').parse().ok().and_then(|index: usize| *values.get(index)?);
            let effect = match (value, tied_output) {
                (Some(value), Some(output)) => self.assign(output, value, constraint),
                (Some(value), None) => self.decay(value),
                (None, _) if text == "\"memory\"" => {
                    let flags = self.add(Kind::Const(ALL_MEMORY), Type::UINT, at);
                    let fence = Primitive::Fence(MemoryOrder::AcquireRelease, MemoryScope::WorkItem);
                    let flags = self.program.add_list(&[flags]);
                    self.add(Kind::Primitive(fence, flags), Type::Void, at)
                }
                (None, _) => continue,
            };
            self.emit(Statement::Evaluate(effect));
        }
    }
}
