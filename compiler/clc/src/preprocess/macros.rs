//! Macro definitions: `#define` and `#undef`.

use super::Preprocessor;
use super::queries::Query;
use crate::diagnostics::Stop;
use crate::source::Origin;
use crate::symbols::Symbol;
use crate::token::{Kind, Punct, Token};
use rustc_hash::FxHashMap;
use std::rc::Rc;

#[derive(Clone, Default)]
pub struct Slot {
    pub definition: Option<Definition>,
    pub is_expanding: bool,
}

#[derive(Clone)]
pub enum Definition {
    Macro(Rc<Macro>),
    /// The text of a predefined macro that has not been used yet.
    Predefined(&'static str),
    Special(Special),
}

/// Macros whose value is computed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Special {
    File,
    FileName,
    BaseFile,
    IncludeLevel,
    Line,
    Counter,
    Pragma,
    Has(Query),
}

pub struct Macro {
    pub origin: Origin,
    /// The number of parameters, with that for `...`. Absent in an object-like macro.
    pub parameters: Option<usize>,
    pub is_variadic: bool,
    pub body: Vec<Piece>,
}

#[derive(Clone, Copy)]
pub struct Piece {
    pub token: Token,
    pub role: Role,
    /// `##` comes before it.
    pub is_pasted: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Token,
    Argument(u32),
    /// An operand of `##`.
    UnexpandedArgument(u32),
    /// The operand of `#`.
    QuotedArgument(u32),
    /// `__VA_OPT__`: this many pieces after it are left out if the variable arguments are empty.
    Optional(u32),
}

impl Piece {
    fn leave_unexpanded(&mut self) {
        if let Role::Argument(index) = self.role {
            self.role = Role::UnexpandedArgument(index);
        }
    }
}

impl Macro {
    fn is_same_as(&self, other: &Self) -> bool {
        let essence = |piece: &Piece| (piece.token.kind, piece.token.text, piece.role, piece.is_pasted);
        (self.parameters, self.is_variadic) == (other.parameters, other.is_variadic)
            && self.body.iter().map(essence).eq(other.body.iter().map(essence))
    }
}

type Parameters = FxHashMap<Symbol, u32>;
type Malformed = (Origin, &'static str);

impl Preprocessor<'_> {
    pub(super) fn macro_name(&mut self) -> Result<Option<Token>, Stop> {
        let name = self.lex()?;
        if name.kind == Kind::Identifier && self.spelling(&name) != b"defined" {
            return Ok(Some(name));
        }
        self.error(name.origin, "expected the name of a macro");
        Ok(None)
    }

    pub(super) fn is_defined(&self, name: Symbol) -> bool {
        self.macros[name].definition.is_some()
    }

    pub(super) fn undefine(&mut self) -> Result<(), Stop> {
        if let Some(name) = self.macro_name()? {
            self.macros[name.text].definition = None;
        }
        Ok(())
    }

    pub(super) fn define(&mut self) -> Result<(), Stop> {
        let Some(name) = self.macro_name()? else { return Ok(()) };
        let line = self.rest_of_line()?;
        match self.parse_macro(name.origin, &line) {
            Ok(new) => {
                let new = Rc::new(new);
                let old = self.macros[name.text].definition.replace(Definition::Macro(new.clone()));
                if let Some(Definition::Macro(old)) = old
                    && !old.is_same_as(&new)
                {
                    self.warning(name.origin, format!("'{}' macro redefined", self.name(&name)));
                    self.diagnostics.note(old.origin, "the previous definition is here".into());
                }
            }
            Err((origin, message)) => self.error(origin, message),
        }
        self.recycle(line);
        Ok(())
    }

    fn parse_macro(&mut self, origin: Origin, line: &[Token]) -> Result<Macro, Malformed> {
        match line {
            [open, rest @ ..] if open.is(Punct::LeftParen) && !open.spaced => {
                let close = rest.iter().position(|token| token.is(Punct::RightParen));
                let (list, body) = rest.split_at(close.ok_or((open.origin, "missing ')' in macro parameter list"))?);
                let (parameters, is_variadic) = self.parse_parameters(open.origin, list)?;
                let optional = self.sources.symbols.find(b"__VA_OPT__").filter(|_| is_variadic);
                let body = parse_body(&body[1..], Some(&parameters), optional)?;
                Ok(Macro { origin, parameters: Some(parameters.len()), is_variadic, body })
            }
            _ => Ok(Macro { origin, parameters: None, is_variadic: false, body: parse_body(line, None, None)? }),
        }
    }

    fn parse_parameters(&mut self, open: Origin, list: &[Token]) -> Result<(Parameters, bool), Malformed> {
        let mut parameters = Parameters::default();
        let mut is_variadic = false;
        for parameter in list.split(|token| token.is(Punct::Comma)).filter(|_| !list.is_empty()) {
            let origin = parameter.first().map_or(open, |token| token.origin);
            let name = match parameter {
                _ if is_variadic => return Err((origin, "'...' must be the last macro parameter")),
                [dots] if dots.is(Punct::Ellipsis) => self.sources.symbols.intern(b"__VA_ARGS__"),
                [name] if name.kind == Kind::Identifier => name.text,
                [name, dots] if name.kind == Kind::Identifier && dots.is(Punct::Ellipsis) => name.text,
                _ => return Err((origin, "expected the name of a macro parameter")),
            };
            is_variadic = parameter.iter().any(|token| token.is(Punct::Ellipsis));
            if parameters.insert(name, parameters.len() as u32).is_some() {
                return Err((origin, "duplicate macro parameter"));
            }
        }
        Ok((parameters, is_variadic))
    }
}

/// `optional` is the name `__VA_OPT__`, where that has its meaning.
pub fn parse_body(
    tokens: &[Token],
    parameters: Option<&Parameters>,
    optional: Option<Symbol>,
) -> Result<Vec<Piece>, Malformed> {
    if let Some(edge) = [tokens.first(), tokens.last()].into_iter().flatten().find(|edge| edge.is(Punct::HashHash)) {
        return Err((edge.origin, "'##' cannot be at either end of a macro"));
    }
    let index_of = |token: &Token| parameters?.get(&token.text).copied();
    let mut body: Vec<Piece> = Vec::with_capacity(tokens.len());
    let mut is_pasted = false;
    let mut tokens = tokens.iter();
    while let Some(&token) = tokens.next() {
        if token.is(Punct::HashHash) {
            body.last_mut().expect("'##' is not first").leave_unexpanded();
            is_pasted = true;
            continue;
        }
        if Some(token.text) == optional {
            let inside = parenthesised(tokens.as_slice()).ok_or((token.origin, "'__VA_OPT__' needs parentheses"))?;
            if let Some(nested) = inside.iter().find(|inner| inner.text == token.text) {
                return Err((nested.origin, "'__VA_OPT__' cannot be nested"));
            }
            let mut pieces = parse_body(inside, parameters, None)?;
            if let Some(first) = pieces.first_mut() {
                (first.is_pasted, first.token.spaced) = (is_pasted, token.spaced);
            }
            body.push(Piece {
                token,
                role: Role::Optional(pieces.len() as u32),
                is_pasted: std::mem::take(&mut is_pasted),
            });
            body.extend(pieces);
            tokens.nth(inside.len() + 1);
            continue;
        }
        let role = if token.is(Punct::Hash) && parameters.is_some() {
            let index = tokens.next().and_then(index_of);
            Role::QuotedArgument(index.ok_or((token.origin, "'#' is not followed by a macro parameter"))?)
        } else {
            index_of(&token).map_or(Role::Token, Role::Argument)
        };
        let mut piece = Piece { token, role, is_pasted: std::mem::take(&mut is_pasted) };
        if piece.is_pasted {
            piece.leave_unexpanded();
        }
        body.push(piece);
    }
    Ok(body)
}

/// What is within the parentheses that these tokens start with.
fn parenthesised(tokens: &[Token]) -> Option<&[Token]> {
    let mut depth = 0;
    let close = tokens.iter().position(|token| {
        depth += i32::from(token.is(Punct::LeftParen)) - i32::from(token.is(Punct::RightParen));
        depth <= 0
    });
    tokens.get(1..close?)
}
