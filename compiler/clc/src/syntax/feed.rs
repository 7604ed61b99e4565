//! Turns preprocessed tokens into the grammar's terminals. It tells type names from other names, unwraps
//! `__attribute__((...))` and drops the attributes that have no effect, and applies the repairs of syntax errors.

use super::recovery::{Repair, RepairKind};
use crate::preprocess::Unit;
use crate::symbols::{Scoped, Symbol};
use crate::token::{Keyword, Kind, Punct, TokenId};
use crate::types::Type;
use cranecl_ir::SecondaryMap;
use std::cell::RefCell;

#[derive(Clone, Copy, Debug)]
pub struct Lexeme(pub Class, pub TokenId);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Identifier,
    TypeName,
    ScopedName,
    Number,
    Character,
    String,
    Skipped,
    BasicType,
    Qualifier,
    Record,
    Enum,
    Typeof,
    Measure,
    Reinterpret,
    Offsetof,
    Selection,
    Alignas,
    StaticAssert,
    Attribute,
    AttributeWithOperands,
    If,
    Else,
    Switch,
    Case,
    Default,
    While,
    Do,
    For,
    Goto,
    Continue,
    Break,
    Return,
    LeftParen,
    RightParen,
    LeftBracket,
    RightBracket,
    LeftBrace,
    RightBrace,
    Comma,
    Semicolon,
    Colon,
    Question,
    Dot,
    Arrow,
    Ellipsis,
    Star,
    Assign,
    CompoundAssign,
    Step,
    Prefix,
    Infix,
    PrefixOrInfix,
    /// No rule takes it.
    Invalid,
}

/// The attributes that have an effect.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AttributeKind {
    Aligned,
    Packed,
    RequiredGroupSize,
    RequiredSubGroupSize,
    GroupSizeHint,
    VectorTypeHint,
    Overloadable,
    Lanewise,
    AlwaysInline,
    NoInline,
    VectorLanes,
    VectorBytes,
}

impl AttributeKind {
    pub fn named(name: &[u8]) -> Option<Self> {
        Some(match name.strip_prefix(b"__").and_then(|name| name.strip_suffix(b"__")).unwrap_or(name) {
            b"aligned" => Self::Aligned,
            b"packed" => Self::Packed,
            b"reqd_work_group_size" => Self::RequiredGroupSize,
            b"intel_reqd_sub_group_size" => Self::RequiredSubGroupSize,
            b"work_group_size_hint" => Self::GroupSizeHint,
            b"vec_type_hint" => Self::VectorTypeHint,
            b"overloadable" => Self::Overloadable,
            b"lanewise" => Self::Lanewise,
            b"always_inline" => Self::AlwaysInline,
            b"noinline" => Self::NoInline,
            b"ext_vector_type" => Self::VectorLanes,
            b"vector_size" => Self::VectorBytes,
            _ => return None,
        })
    }
}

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
                Kind::Punct(punct) => punctuation_class(punct),
                Kind::Identifier => match token.text.keyword() {
                    None => self.name_class(at),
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
        let mut names = self.names.borrow_mut();
        if !std::mem::take(&mut self.announced_name) && names.is_scoped(name) {
            (self.announced_name, self.next) = (true, at);
            return Class::ScopedName;
        }
        if names.is_type.get(name).is_none() && self.is_generic_qualifier(at) {
            return Class::Qualifier;
        }
        let is_type = names.is_type(self.unit, name) || (self.precedes_name(at) && names.is_type.get(name).is_none());
        if is_type { Class::TypeName } else { Class::Identifier }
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
            let end = self.after_parentheses(name.next());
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

    /// The token after the parentheses that open at `at`; `at` itself if none do.
    fn after_parentheses(&self, mut at: TokenId) -> TokenId {
        let mut depth = 0;
        loop {
            match self.unit.tokens[at].kind {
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
}

/// Attributes within the operands of attributes, each of which is scanned once more.
const MAX_ATTRIBUTE_NESTING: usize = 16;

fn keyword_class(keyword: Keyword) -> Class {
    use Keyword::*;
    match keyword {
        Void | Bool | Char | Short | Int | Long | Half | Float | Double | Signed | Unsigned => Class::BasicType,
        Const | Volatile | Restrict | Global | Local | Constant | Private | Generic | ReadOnly | WriteOnly
        | ReadWrite | Typedef | Extern | Static | Auto | Register | Inline | Kernel | Noreturn => Class::Qualifier,
        Struct | Union => Class::Record,
        Enum => Class::Enum,
        Typeof => Class::Typeof,
        If => Class::If,
        Else => Class::Else,
        Switch => Class::Switch,
        Case => Class::Case,
        Default => Class::Default,
        While => Class::While,
        Do => Class::Do,
        For => Class::For,
        Goto => Class::Goto,
        Continue => Class::Continue,
        Break => Class::Break,
        Return => Class::Return,
        Sizeof | Alignof | VecStep => Class::Measure,
        Alignas => Class::Alignas,
        StaticAssert => Class::StaticAssert,
        Selection => Class::Selection,
        Offsetof => Class::Offsetof,
        AsType | ConvertVector => Class::Reinterpret,
        Attribute | Extension | Asm => Class::Invalid,
    }
}

fn punctuation_class(punct: Punct) -> Class {
    use Punct::*;
    match punct {
        LeftParen => Class::LeftParen,
        RightParen => Class::RightParen,
        LeftBracket => Class::LeftBracket,
        RightBracket => Class::RightBracket,
        LeftBrace => Class::LeftBrace,
        RightBrace => Class::RightBrace,
        Comma => Class::Comma,
        Semicolon => Class::Semicolon,
        Colon => Class::Colon,
        Question => Class::Question,
        Dot => Class::Dot,
        Arrow => Class::Arrow,
        Ellipsis => Class::Ellipsis,
        Star => Class::Star,
        Assign => Class::Assign,
        Increment | Decrement => Class::Step,
        Tilde | Not => Class::Prefix,
        Plus | Minus | Ampersand => Class::PrefixOrInfix,
        Hash | HashHash => Class::Invalid,
        _ if punct.without_assignment().is_some() => Class::CompoundAssign,
        _ => Class::Infix,
    }
}
