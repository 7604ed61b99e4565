//! The C preprocessor. It turns the source and its headers into one list of tokens.
//!
//! Tokens come from a stack of pending macro expansions or, when that is empty, from the current file's lexer.

mod condition;
mod directives;
mod expand;
mod hints;
mod include;
mod macros;
mod pragma;
mod predefined;
mod queries;

pub use pragma::Pragmas;

use crate::diagnostics::{Diagnostics, Severity, Stop};
use crate::dialect::Dialect;
use crate::lexer::Lexer;
use crate::limits::{self, Limit};
use crate::source::{Origin, Position, Sources};
use crate::symbols::Symbol;
use crate::token::{Kind, Punct, Token, TokenId};
use crate::{Input, SourceFile};
use cranecl_ir::{PrimaryMap, SecondaryMap};
use std::borrow::Cow;
use std::rc::Rc;

/// A preprocessed translation unit.
pub struct Unit {
    pub sources: Sources,
    /// The last is the end of the file. There are none if preprocessing had to stop.
    pub tokens: PrimaryMap<TokenId, Token>,
    pub pragmas: Pragmas,
}

impl Unit {
    pub fn text(&self, token: TokenId) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(token))
    }

    pub fn bytes(&self, token: TokenId) -> &[u8] {
        self.tokens[token].spelling(&self.sources.symbols)
    }

    pub fn symbol(&self, token: TokenId) -> Symbol {
        self.tokens[token].text
    }

    /// The operator that the parser found at a token.
    pub fn operator(&self, token: TokenId) -> Punct {
        match self.tokens[token].kind {
            Kind::Punct(punct) => punct,
            _ => unreachable!("operators are punctuation"),
        }
    }
}

/// The token after the parentheses that open at `at`; `at` itself if none do.
pub fn after_parentheses(tokens: &PrimaryMap<TokenId, Token>, mut at: TokenId) -> TokenId {
    let mut depth = 0;
    loop {
        match tokens[at].kind {
            Kind::Punct(Punct::LeftParen) => depth += 1,
            Kind::EndOfFile => return at,
            _ if depth == 0 => return at,
            Kind::Punct(Punct::RightParen) if depth == 1 => return at.next(),
            Kind::Punct(Punct::RightParen) => depth -= 1,
            _ => {}
        }
        at = at.next();
    }
}

/// Also gives the headers that were read from the file system or its record.
pub fn preprocess(input: &Input, dialect: Dialect, diagnostics: &mut Diagnostics) -> (Unit, Vec<SourceFile>) {
    let mut preprocessor = Preprocessor {
        input,
        dialect,
        diagnostics,
        sources: Sources::new(),
        output: PrimaryMap::new(),
        lexer: Lexer::new(Rc::from(*b"\n"), Position(0)),
        files: include::OpenFiles::default(),
        conditionals: Vec::new(),
        macros: SecondaryMap::new(),
        pending: Vec::new(),
        spare_buffers: Vec::new(),
        pragmas: pragma::PragmaState::default(),
        steps: 0,
        depth: 0,
        counter: 0,
    };
    if preprocessor.run().is_err() {
        preprocessor.output.clear();
    }
    let Preprocessor { sources, output: tokens, pragmas, files, .. } = preprocessor;
    (Unit { pragmas: pragmas.seen, sources, tokens }, files.read)
}

struct Preprocessor<'a> {
    input: &'a Input<'a>,
    dialect: Dialect<'a>,
    diagnostics: &'a mut Diagnostics,
    sources: Sources,
    output: PrimaryMap<TokenId, Token>,
    lexer: Lexer,
    files: include::OpenFiles,
    conditionals: Vec<directives::Conditional>,
    macros: SecondaryMap<Symbol, macros::Slot>,
    /// Tokens that are read before the lexer's, the next one last.
    pending: Vec<Token>,
    spare_buffers: Vec<Vec<Token>>,
    pragmas: pragma::PragmaState,
    /// Work done on macros.
    steps: usize,
    /// Of macro arguments being expanded.
    depth: usize,
    /// The next `__COUNTER__`.
    counter: u32,
}

impl Preprocessor<'_> {
    fn run(&mut self) -> Result<(), Stop> {
        self.predefine()?;
        self.read_text("<command line>", predefined::command_line(self.input.options).as_bytes())?;
        let end = self.read_text(self.input.name, self.input.source)?;
        self.output.push(end);
        self.check_loop_hints();
        self.end_contractions();
        Ok(())
    }

    /// Gives the token that ends it.
    fn read_text(&mut self, name: &str, raw: &[u8]) -> Result<Token, Stop> {
        self.open_outermost(name, raw)?;
        loop {
            let token = self.next_expanded()?;
            if token.kind == Kind::EndOfFile {
                return Ok(token);
            }
            self.output.push(token);
            self.check_limit(limits::TOKENS, self.output.len(), token.origin)?;
        }
    }

    /// The next token, with directives obeyed and macros left alone.
    fn next_unexpanded(&mut self) -> Result<Token, Stop> {
        loop {
            if let Some(mut token) = self.pending.pop() {
                match token.kind {
                    Kind::EndOfMacro => self.macros[token.text].is_expanding = false,
                    _ => {
                        token.frozen |= self.macros[token.text].is_expanding;
                        return Ok(token);
                    }
                }
                continue;
            }
            let token = self.lex()?;
            match token.kind {
                Kind::Directive => self.directive()?,
                Kind::EndOfFile if self.close_file() => {}
                _ => return Ok(token),
            }
        }
    }

    fn lex(&mut self) -> Result<Token, Stop> {
        let token = self.lexer.next(&mut self.sources.symbols);
        if token.kind == Kind::UnclosedComment {
            return Err(self.fatal(token.origin, "unterminated /* comment"));
        }
        Ok(token)
    }

    fn spelling(&self, token: &Token) -> &[u8] {
        token.spelling(&self.sources.symbols)
    }

    /// Tokens as text, with one space wherever there was any.
    fn spell_all(&self, tokens: &[Token]) -> Vec<u8> {
        let mut text = Vec::new();
        for token in tokens {
            if token.spaced && !text.is_empty() {
                text.push(b' ');
            }
            text.extend_from_slice(self.spelling(token));
            if text.len() > limits::EXPANSION_STEPS.value {
                break;
            }
        }
        text
    }

    fn name(&self, token: &Token) -> String {
        String::from_utf8_lossy(self.spelling(token)).into_owned()
    }

    fn error(&mut self, origin: Origin, message: impl Into<String>) {
        self.diagnostics.report(Severity::Error, self.output.next_key(), Some(origin), message.into());
    }

    fn warning(&mut self, origin: Origin, message: impl Into<String>) {
        self.diagnostics.report(Severity::Warning, self.output.next_key(), Some(origin), message.into());
    }

    fn fatal(&mut self, origin: Origin, message: impl Into<String>) -> Stop {
        self.error(origin, message);
        Stop
    }

    fn check_limit(&mut self, limit: Limit, value: usize, origin: Origin) -> Result<(), Stop> {
        if value > limit.value { Err(self.fatal(origin, limit.message())) } else { Ok(()) }
    }

    fn count_steps(&mut self, steps: usize, origin: Origin) -> Result<(), Stop> {
        self.steps += steps;
        self.check_limit(limits::EXPANSION_STEPS, self.steps, origin)
    }
}
