//! The grammar's terminals, which are classes of tokens.

use crate::token::{Keyword, Punct, TokenId};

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
    SpecialForm,
    Asm,
    LocalLabel,
    /// The colon before an enumeration's type.
    EnumBase,
    /// The whole `(a, b)` of a definition in the style of K&R.
    OldParameters,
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
    Caret,
    Assign,
    CompoundAssign,
    Step,
    Prefix,
    Infix,
    PrefixOrInfix,
    /// No rule takes it.
    Invalid,
}

pub fn keyword_class(keyword: Keyword) -> Class {
    use Keyword::*;
    match keyword {
        Void | Bool | Char | Short | Int | Long | Half | Float | Double | Signed | Unsigned | AutoType => {
            Class::BasicType
        }
        Const | Volatile | Restrict | Global | Local | Constant | Private | Generic | ReadOnly | WriteOnly
        | ReadWrite | Typedef | Extern | Static | Auto | Register | Inline | Kernel | Advice => Class::Qualifier,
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
        AsType | ConvertVector | BitCast | TypesCompatible | ChooseExpr | ConstantP | AddressOf | VectorElements => {
            Class::SpecialForm
        }
        Asm => Class::Asm,
        LocalLabel => Class::LocalLabel,
        Attribute | Extension => Class::Invalid,
    }
}

pub fn punctuation_class(punct: Punct) -> Class {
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
        Caret => Class::Caret,
        Assign => Class::Assign,
        Increment | Decrement => Class::Step,
        Tilde | Not => Class::Prefix,
        Plus | Minus | Ampersand => Class::PrefixOrInfix,
        Hash | HashHash => Class::Invalid,
        _ if punct.without_assignment().is_some() => Class::CompoundAssign,
        _ => Class::Infix,
    }
}
