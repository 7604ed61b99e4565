//! Macro expansion. A macro's replacement goes on the pending stack above a marker, and until the marker is read
//! the macro's own name is frozen wherever it turns up.

use super::Preprocessor;
use super::macros::{Definition, Macro, Role};
use crate::diagnostics::Stop;
use crate::lexer;
use crate::limits;
use crate::source::{Expansion, Origin};
use crate::symbols::Symbol;
use crate::token::{Kind, Punct, Token};
use smallvec::SmallVec;
use std::ops::Range;

/// What a use of a macro counts for, beside its tokens.
const STEPS_PER_USE: usize = 8;

#[derive(Default)]
struct Arguments {
    /// The arguments as written, and after them the expansions of those that were needed.
    tokens: Vec<Token>,
    list: SmallVec<[Argument; 4]>,
}

struct Argument {
    written: Range<usize>,
    expanded: Option<Range<usize>>,
}

impl Preprocessor<'_> {
    pub(super) fn next_expanded(&mut self) -> Result<Token, Stop> {
        loop {
            let token = self.next_unexpanded()?;
            if token.kind != Kind::Identifier || token.frozen || !self.is_defined(token.text) || !self.expand(token)? {
                return Ok(token);
            }
        }
    }

    /// Gives false for the name of a function-like macro with no arguments after it.
    fn expand(&mut self, name: Token) -> Result<bool, Stop> {
        self.count_steps(STEPS_PER_USE, name.origin)?;
        let definition = match self.macros[name.text].definition.clone().expect("the name is a macro") {
            Definition::Macro(definition) => definition,
            Definition::Predefined(text) => self.load_predefined(name.text, text),
            Definition::Special(special) => return self.expand_special(special, name).map(|()| true),
        };
        let mut arguments = Arguments::default();
        if let Some(parameters) = definition.parameters {
            if !self.eat_open_paren()? {
                return Ok(false);
            }
            arguments = self.read_arguments(name, if definition.is_variadic { parameters } else { usize::MAX })?;
            if !self.fit_arguments(name, &definition, parameters, &mut arguments) {
                return Ok(true);
            }
        }
        let mut replacement = self.substitute(name, &definition, &mut arguments)?;
        if let Some(first) = replacement.first_mut() {
            first.spaced = name.spaced;
        }
        self.macros[name.text].is_expanding = true;
        self.pending.push(Token { kind: Kind::EndOfMacro, ..name });
        self.pending.extend(replacement.iter().rev());
        self.recycle(replacement);
        self.recycle(arguments.tokens);
        Ok(true)
    }

    pub(super) fn buffer(&mut self) -> Vec<Token> {
        self.spare_buffers.pop().unwrap_or_default()
    }

    pub(super) fn recycle(&mut self, mut buffer: Vec<Token>) {
        if buffer.capacity() > 0 {
            buffer.clear();
            self.spare_buffers.push(buffer);
        }
    }

    fn eat_open_paren(&mut self) -> Result<bool, Stop> {
        let next = self.next_unexpanded()?;
        if !next.is(Punct::LeftParen) {
            self.pending.push(next);
        }
        Ok(next.is(Punct::LeftParen))
    }

    /// The tokens in the parentheses after an operator such as `_Pragma`.
    pub(super) fn read_operand(&mut self, name: Token) -> Result<Vec<Token>, Stop> {
        if !self.eat_open_paren()? {
            return Err(self.fatal(name.origin, format!("expected '(' after '{}'", self.name(&name))));
        }
        Ok(self.read_arguments(name, 1)?.tokens)
    }

    /// Reads up to the closing parenthesis. The last of `most` arguments keeps its commas.
    fn read_arguments(&mut self, name: Token, most: usize) -> Result<Arguments, Stop> {
        let mut arguments = Arguments { tokens: self.buffer(), list: SmallVec::new() };
        let (mut start, mut depth) = (0, 0usize);
        loop {
            let token = self.next_unexpanded()?;
            self.count_steps(1, name.origin)?;
            let closes = token.is(Punct::RightParen) && depth == 0;
            if closes || (token.is(Punct::Comma) && depth == 0 && arguments.list.len() + 1 < most) {
                arguments.list.push(Argument { written: start..arguments.tokens.len(), expanded: None });
                start = arguments.tokens.len();
                if closes {
                    return Ok(arguments);
                }
            } else if token.is_end() {
                let message = format!("the arguments of macro '{}' are never closed", self.name(&name));
                return Err(self.fatal(name.origin, message));
            } else {
                depth = depth + usize::from(token.is(Punct::LeftParen)) - usize::from(token.is(Punct::RightParen));
                arguments.tokens.push(token);
            }
        }
    }

    fn fit_arguments(&mut self, name: Token, definition: &Macro, wanted: usize, arguments: &mut Arguments) -> bool {
        let given = arguments.list.len();
        if definition.is_variadic && given + 1 == wanted {
            arguments.list.push(Argument { written: 0..0, expanded: None });
        } else if given != wanted && !(wanted == 0 && given == 1 && arguments.tokens.is_empty()) {
            let (how, text) = (if given < wanted { "few" } else { "many" }, self.name(&name));
            self.error(name.origin, format!("too {how} arguments to macro '{text}': expected {wanted}, have {given}"));
            self.diagnostics.note(definition.origin, format!("macro '{text}' is defined here"));
            return false;
        }
        true
    }

    fn substitute(&mut self, name: Token, definition: &Macro, arguments: &mut Arguments) -> Result<Vec<Token>, Stop> {
        let root = self.sources.root(name.origin);
        let expansion = self.sources.expansions.push(Expansion { name: name.text, site: name.origin, root }).into();
        let mut result = self.buffer();
        // Where the left operand of a following `##` starts. It is empty if nothing is there.
        let mut operand_start = 0;
        let mut pieces = definition.body.iter();
        while let Some(piece) = pieces.next() {
            let token = Token { origin: Origin { expansion, ..piece.token.origin }, ..piece.token };
            let start = result.len();
            match piece.role {
                Role::Token => result.push(token),
                Role::Optional(0) => {}
                Role::Optional(count) => {
                    if !self.expand_argument(name, arguments, arguments.list.len() - 1)?.is_empty() {
                        continue;
                    }
                    pieces.nth(count as usize - 1);
                }
                Role::Argument(index) => {
                    let expanded = self.expand_argument(name, arguments, index as usize)?;
                    result.extend_from_slice(&arguments.tokens[expanded]);
                }
                Role::UnexpandedArgument(index) => {
                    result.extend_from_slice(&arguments.tokens[arguments.list[index as usize].written.clone()]);
                }
                Role::QuotedArgument(index) => {
                    let written = &arguments.tokens[arguments.list[index as usize].written.clone()];
                    result.push(self.stringify(written, token.origin)?);
                }
            }
            self.count_steps(1 + result.len() - start, name.origin)?;
            if let Some(first) = result.get_mut(start) {
                first.spaced = token.spaced && !piece.is_pasted;
            }
            if !piece.is_pasted {
                operand_start = start;
            } else if operand_start < start {
                let is_rest =
                    definition.is_variadic && piece.role == Role::UnexpandedArgument(arguments.list.len() as u32 - 1);
                // `, ## __VA_ARGS__` pastes nothing, and drops the comma if there are no such arguments.
                match (is_rest && result[start - 1].is(Punct::Comma), start < result.len()) {
                    (true, false) => result.truncate(start - 1),
                    (false, true) => self.paste(&mut result, start, token.origin)?,
                    _ => {}
                }
            }
        }
        Ok(result)
    }

    fn expand_argument(&mut self, name: Token, arguments: &mut Arguments, index: usize) -> Result<Range<usize>, Stop> {
        let argument = &mut arguments.list[index];
        if argument.expanded.is_none() {
            argument.expanded = Some(self.expand_range(name, &mut arguments.tokens, argument.written.clone())?);
        }
        Ok(argument.expanded.clone().unwrap_or_default())
    }

    /// Expands some of `tokens` on their own. What is new is appended.
    pub(super) fn expand_range(
        &mut self,
        name: Token,
        tokens: &mut Vec<Token>,
        range: Range<usize>,
    ) -> Result<Range<usize>, Stop> {
        if !tokens[range.clone()].iter().any(|token| self.is_defined(token.text)) {
            return Ok(range);
        }
        self.depth += 1;
        self.check_limit(limits::MACRO_NESTING, self.depth, name.origin)?;
        self.pending.push(Token::new(Kind::EndOfArgument, Symbol::EMPTY, name.origin));
        self.pending.extend(tokens[range].iter().rev());
        let start = tokens.len();
        loop {
            let token = self.next_expanded()?;
            if token.kind == Kind::EndOfArgument {
                self.depth -= 1;
                return Ok(start..tokens.len());
            }
            tokens.push(token);
            self.check_limit(limits::TOKENS, tokens.len(), name.origin)?;
        }
    }

    /// Joins the token at `right` to the one before it.
    fn paste(&mut self, tokens: &mut Vec<Token>, right: usize, origin: Origin) -> Result<(), Stop> {
        let mut text = SmallVec::<[u8; 64]>::from_slice(self.spelling(&tokens[right - 1]));
        text.extend_from_slice(self.spelling(&tokens[right]));
        self.count_steps(text.len(), origin)?;
        let (kind, length) = lexer::scan(&text);
        if length < text.len() || matches!(kind, Kind::UnclosedComment | Kind::Stray) {
            let text = String::from_utf8_lossy(&text);
            self.error(origin, format!("pasting formed '{text}', which is not one token"));
            return Ok(());
        }
        let text = if matches!(kind, Kind::Punct(_)) { Symbol::EMPTY } else { self.sources.symbols.intern(&text) };
        tokens.remove(right);
        tokens[right - 1] = Token { spaced: tokens[right - 1].spaced, ..Token::new(kind, text, origin) };
        Ok(())
    }

    fn stringify(&mut self, tokens: &[Token], origin: Origin) -> Result<Token, Stop> {
        let mut text = vec![b'"'];
        for (index, token) in tokens.iter().enumerate() {
            self.count_steps(self.spelling(token).len(), origin)?;
            if token.spaced && index > 0 {
                text.push(b' ');
            }
            match token.kind {
                Kind::String | Kind::Character => escape_into(self.spelling(token), &mut text),
                _ => text.extend_from_slice(self.spelling(token)),
            }
        }
        text.push(b'"');
        Ok(Token::new(Kind::String, self.sources.symbols.intern(&text), origin))
    }
}

/// Appends text as it would be written in a string literal.
pub fn escape_into(text: &[u8], out: &mut Vec<u8>) {
    for &byte in text {
        if byte == b'"' || byte == b'\\' {
            out.push(b'\\');
        }
        out.push(byte);
    }
}
