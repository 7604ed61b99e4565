//! `#pragma unroll` and its like. A hint only says whether to unroll, but Clang refuses those that are malformed.

use super::Preprocessor;
use crate::diagnostics::{Severity, Stop};
use crate::source::Origin;
use crate::token::{Keyword, Kind, Punct, Token, TokenId};
use cranecl_ir::EntityRef;

pub struct LoopHint {
    origin: Origin,
    /// The token that should start a loop.
    pub before: TokenId,
    /// Those in its count, which only the checker can judge.
    pub names: Vec<Token>,
    pub unrolls: bool,
    is_malformed: bool,
}

impl Preprocessor<'_> {
    fn loop_hint(&self, origin: Origin, before: TokenId, count: &[Token]) -> LoopHint {
        // What follows a keyword such as `sizeof` need be no integer constant.
        let judged = count.iter().copied().take_while(|token| token.keyword().is_none());
        let is_negative =
            judged.clone().find(|token| !token.is(Punct::LeftParen)).is_some_and(|first| first.is(Punct::Minus));
        let is_float = judged.clone().any(|token| token.kind == Kind::Number && self.spelling(&token).contains(&b'.'));
        let names = judged.filter(|token| token.kind == Kind::Identifier).collect();
        let mut terms = count.iter().filter(|token| !token.is(Punct::LeftParen) && !token.is(Punct::RightParen));
        let unrolls = terms.clone().count() != 1 || terms.any(|only| !matches!(self.spelling(only), b"0" | b"1"));
        LoopHint { origin, before, names, unrolls, is_malformed: is_negative || is_float }
    }

    /// A pragma whose count, if it has one, is all but the first token.
    pub(super) fn loop_pragma(&mut self, mut line: Vec<Token>, may_unroll: bool) -> Result<(), Stop> {
        let written = 1..line.len();
        let count = self.expand_range(line[0], &mut line, written)?;
        let hint = self.loop_hint(line[0].origin, self.output.next_key(), &line[count]);
        self.pragmas.seen.loop_hints.push(LoopHint { unrolls: hint.unrolls && may_unroll, ..hint });
        Ok(())
    }

    /// Runs once all tokens are known.
    pub(super) fn check_loop_hints(&mut self) {
        let mut hints = std::mem::take(&mut self.pragmas.seen.loop_hints);
        hints.extend(self.loop_attributes());
        hints.sort_by_key(|hint| hint.before);
        let mut statement = TokenId::new(0);
        for hint in &mut hints {
            statement = statement.max(hint.before);
            while self.output[statement].keyword() == Some(Keyword::Attribute) {
                statement = super::after_parentheses(&self.output, statement.next());
            }
            hint.before = statement;
            let fault = match self.output[statement].keyword() {
                _ if hint.is_malformed => "the count of a loop's hint must be a positive integer",
                Some(Keyword::For | Keyword::While | Keyword::Do) => continue,
                _ => "a loop must follow this hint",
            };
            self.diagnostics.report(Severity::Unportable, statement, Some(hint.origin), fault.into());
        }
        self.pragmas.seen.loop_hints = hints;
    }

    fn loop_attributes(&self) -> Vec<LoopHint> {
        let Some(name) = self.sources.symbols.find(b"opencl_unroll_hint") else { return Vec::new() };
        let (mut hints, mut at) = (Vec::new(), TokenId::new(0));
        while let Some(&token) = self.output.get(at) {
            let start = at.previous().previous().previous();
            at = at.next();
            if token.text == name && self.output[start].keyword() == Some(Keyword::Attribute) {
                let end = super::after_parentheses(&self.output, at);
                let count = &self.output.values().as_slice()[at.index()..end.index()];
                let is_zero = matches!(count, [_, only, _] if self.spelling(only) == b"0");
                let hint = self.loop_hint(token.origin, start, count);
                hints.push(LoopHint { is_malformed: hint.is_malformed || is_zero, ..hint });
                at = end;
            }
        }
        hints
    }
}
