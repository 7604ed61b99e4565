//! Turns preprocessed tokens into the grammar's terminals. It tells type names from other names, unwraps
//! `__attribute__((...))` and drops the attributes that have no effect, and applies the repairs of syntax errors.

use super::AttributeKind;
use super::recovery::{Repair, RepairKind};
use super::terminals::{Class, Lexeme, keyword_class, punctuation_class};
use crate::preprocess::{Unit, after_parentheses};
use crate::symbols::{Scoped, Symbol};
use crate::token::{Keyword, Kind, Punct, TokenId};
use crate::types::Type;
use cranecl_ir::SecondaryMap;
use std::cell::RefCell;

/// Which names are types.
#[derive(Default)]
pub struct Names {
    pub is_type: Scoped<bool>,
    /// Names that have been a type in one scope and not in another.
    is_scoped: SecondaryMap<Symbol, bool>,
    is_predefined_type: SecondaryMap<Symbol, Option<bool>>,
}

impl Names {
    fn is_type(&mut self, unit: &Unit, name: Symbol) -> bool {
        let predefined = || Type::predefined(unit.sources.symbols.bytes(name)).is_some();
        self.is_type.get(name).unwrap_or_else(|| *self.is_predefined_type[name].get_or_insert_with(predefined))
    }

    pub fn declare(&mut self, unit: &Unit, name: Symbol, is_type: bool) {
        if self.is_type.depth() > 0 && self.is_type(unit, name) != is_type {
            self.is_scoped[name] = true;
        }
        self.is_type.declare(name, is_type);
    }

    fn is_scoped(&self, name: Symbol) -> bool {
        self.is_scoped[name]
    }

    pub fn leave_all_scopes(&mut self) {
        while self.is_type.depth() > 0 {
            self.is_type.leave();
        }
    }
}

pub struct Feed<'a> {
    unit: &'a Unit,
    names: &'a RefCell<Names>,
    next: TokenId,
    /// Those still to come, in order.
    repairs: &'a [Repair],
    /// The last lexeme was the first half of a scoped name.
    announced_name: bool,
    /// For each open attribute list, the token after the attribute that is being read.
    attribute_ends: Vec<TokenId>,
}

impl Iterator for Feed<'_> {
    type Item = Lexeme;

    fn next(&mut self) -> Option<Lexeme> {
        loop {
            let at = self.next;
            if let Some((repair, rest)) = self.repairs.split_first().filter(|(repair, _)| repair.start <= at) {
                (self.repairs, self.next) = (rest, repair.end.max(at));
                match repair.kind {
                    _ if repair.start < at => continue,
                    RepairKind::Semicolon => return Some(Lexeme(Class::Semicolon, at.previous())),
                    RepairKind::SkipStatement => return Some(Lexeme(Class::Skipped, at)),
                    RepairKind::SkipDeclaration => continue,
                }
            }
            if self.attribute_ends.pop_if(|end| *end <= at).is_some() {
                match self.next_attribute() {
                    None => continue,
                    found => return found,
                }
            }
            let token = &self.unit.tokens[at];
            self.next = at.next();
            let class = match token.kind {
                Kind::Punct(Punct::LeftParen) if let Some(end) = self.after_old_parameters(at) => {
                    self.next = end;
                    Class::OldParameters
                }
                Kind::Punct(Punct::LeftBracket) if let Some(end) = self.after_advice(at) => {
                    self.next = end;
                    continue;
                }
                Kind::Punct(Punct::Colon) if self.is_enum_base(at) => Class::EnumBase,
                Kind::Punct(punct) => punctuation_class(punct),
                Kind::Identifier => match token.text.keyword() {
                    None => self.name_class(at),
                    Some(Keyword::Typeof) if !self.unit.tokens[self.next].is(Punct::LeftParen) => Class::Identifier,
                    Some(Keyword::Extension) => continue,
                    Some(Keyword::Attribute) if self.eat(Punct::LeftParen) && self.eat(Punct::LeftParen) => {
                        self.attribute_ends.push(self.next);
                        continue;
                    }
                    Some(keyword) => keyword_class(keyword),
                },
                Kind::Number => Class::Number,
                Kind::Character => Class::Character,
                Kind::String => Class::String,
                Kind::EndOfFile => return None,
                _ => Class::Invalid,
            };
            return Some(Lexeme(class, at));
        }
    }
}

impl<'a> Feed<'a> {
    pub fn new(unit: &'a Unit, names: &'a RefCell<Names>, start: TokenId, repairs: &'a [Repair]) -> Self {
        let is_done = |repair: &Repair| repair.start < start || (repair.start, repair.end) == (start, start);
        let repairs = &repairs[repairs.iter().take_while(|repair| is_done(repair)).count()..];
        Self { unit, names, next: start, repairs, announced_name: false, attribute_ends: Vec::new() }
    }

    fn eat(&mut self, punct: Punct) -> bool {
        let found = self.unit.tokens[self.next].is(punct);
        if found {
            self.next = self.next.next();
        }
        found
    }

    fn name_class(&mut self, at: TokenId) -> Class {
        let name = self.unit.symbol(at);
        let names = self.names.borrow();
        if !std::mem::take(&mut self.announced_name) && names.is_scoped(name) {
            (self.announced_name, self.next) = (true, at);
            return Class::ScopedName;
        }
        let is_undeclared = names.is_type.get(name).is_none();
        drop(names);
        if is_undeclared && (self.is_generic_qualifier(at) || self.is_pipe_qualifier(at)) {
            return Class::Qualifier;
        }
        let is_type = self.names.borrow_mut().is_type(self.unit, name) || (is_undeclared && self.precedes_name(at));
        if is_type { Class::TypeName } else { Class::Identifier }
    }

    fn starts_type(&self, at: TokenId) -> bool {
        let token = &self.unit.tokens[at];
        match token.keyword().map(keyword_class) {
            Some(class) => matches!(class, Class::BasicType | Class::Qualifier | Class::Record | Class::Enum),
            None => token.kind == Kind::Identifier && self.names.borrow_mut().is_type(self.unit, token.text),
        }
    }

    /// The end of `(a, b)`, if that is between a function's name and the declarations of its parameters.
    fn after_old_parameters(&self, open: TokenId) -> Option<TokenId> {
        let tokens = &self.unit.tokens;
        let is_name =
            |at| tokens[at].kind == Kind::Identifier && tokens[at].keyword().is_none() && !self.starts_type(at);
        (self.names.borrow().is_type.depth() == 0).then_some(())?;
        let mut at = open;
        while is_name(at.next()) && (at == open || tokens[at].is(Punct::Comma)) {
            at = at.next().next();
            if tokens[at].is(Punct::RightParen) {
                return (is_name(open.previous()) && self.starts_type(at.next())).then_some(at.next());
            } else if tokens[at].is_end() {
                break;
            }
        }
        None
    }

    /// The end of `[[...]]`, if that names no attribute with an effect.
    fn after_advice(&self, open: TokenId) -> Option<TokenId> {
        let tokens = &self.unit.tokens;
        let mut at = tokens[open.next()].is(Punct::LeftBracket).then(|| open.next().next())?;
        while !tokens[at].is(Punct::RightBracket) {
            let is_part = match tokens[at].kind {
                Kind::Identifier => AttributeKind::named(self.unit.bytes(at)).is_none(),
                kind => matches!(kind, Kind::Punct(Punct::Comma | Punct::Colon)),
            };
            at = is_part.then(|| after_parentheses(tokens, at.next()))?;
        }
        tokens[at.next()].is(Punct::RightBracket).then(|| at.next().next())
    }

    fn is_enum_base(&self, colon: TokenId) -> bool {
        let is_enum = |at: TokenId| self.unit.tokens[at].keyword() == Some(Keyword::Enum);
        (is_enum(colon.previous()) || is_enum(colon.previous().previous())) && self.starts_type(colon.next())
    }

    /// Programs for OpenCL C 1.2 may use `generic` as a name.
    fn is_generic_qualifier(&self, at: TokenId) -> bool {
        let (before, after) = (&self.unit.tokens[at.previous()], &self.unit.tokens[at.next()]);
        self.unit.bytes(at) == b"generic"
            && (after.is(Punct::Star)
                || (after.kind == Kind::Identifier && after.keyword() != Some(Keyword::Attribute)))
            && !(before.is(Punct::Dot) || before.is(Punct::Arrow))
            && !matches!(before.keyword(), Some(Keyword::Struct | Keyword::Union | Keyword::Enum))
    }

    /// They may use `pipe` as one too.
    fn is_pipe_qualifier(&self, at: TokenId) -> bool {
        let before = self.unit.tokens[at.previous()].keyword();
        self.unit.bytes(at) == b"pipe"
            && self.starts_type(at.next())
            && !matches!(before, Some(Keyword::Struct | Keyword::Union | Keyword::Enum))
    }

    /// An unknown name before another is meant as a type. The checker will say that it is none.
    fn precedes_name(&self, at: TokenId) -> bool {
        let (before, after) = (&self.unit.tokens[at.previous()], &self.unit.tokens[at.next()]);
        let follows_qualifier = || before.keyword().is_some_and(|keyword| keyword_class(keyword) == Class::Qualifier);
        let is_name = || after.keyword().is_none() && self.unit.bytes(at.next()) != b"generic";
        (after.kind == Kind::Identifier && is_name()) || (after.is(Punct::Star) && follows_qualifier())
    }

    /// Goes on in an attribute list, to the next attribute with an effect or past the list's end.
    fn next_attribute(&mut self) -> Option<Lexeme> {
        loop {
            while self.eat(Punct::Comma) {}
            if self.eat(Punct::RightParen) {
                return (!self.eat(Punct::RightParen)).then_some(Lexeme(Class::Invalid, self.next));
            }
            let name = self.next;
            if self.unit.tokens[name].kind != Kind::Identifier || self.attribute_ends.len() > MAX_ATTRIBUTE_NESTING {
                return Some(Lexeme(Class::Invalid, name));
            }
            let end = after_parentheses(&self.unit.tokens, name.next());
            if AttributeKind::named(self.unit.bytes(name)).is_none() {
                self.next = end;
                continue;
            }
            let has_operands = end > name.next().next().next();
            self.next = if has_operands { name.next() } else { end };
            self.attribute_ends.push(end);
            return Some(Lexeme(if has_operands { Class::AttributeWithOperands } else { Class::Attribute }, name));
        }
    }
}

/// Attributes within the operands of attributes, each of which is scanned once more.
const MAX_ATTRIBUTE_NESTING: usize = 16;
