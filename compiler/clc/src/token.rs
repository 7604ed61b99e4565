//! Tokens, as the preprocessor makes them and the parser takes them.

use crate::source::Origin;
use crate::symbols::{Symbol, Symbols};

entity!(
    /// A token of the preprocessed source. Syntax trees and diagnostics use it as their position.
    TokenId
);

impl TokenId {
    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }

    pub fn previous(self) -> Self {
        Self(self.0.saturating_sub(1))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    /// White space comes before it.
    pub spaced: bool,
    /// It names a macro from whose expansion it came, so it is never expanded.
    pub frozen: bool,
    /// Empty for punctuation.
    pub text: Symbol,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Identifier,
    Number,
    Character,
    String,
    Punct(Punct),
    /// A character that starts no token, or a quote that is not closed.
    Stray,
    EndOfFile,
    // The preprocessor keeps the rest to itself.
    /// A `#` that starts a line.
    Directive,
    UnclosedComment,
    /// Of a directive.
    EndOfLine,
    /// The macro that `text` names may be expanded again from here on.
    EndOfMacro,
    EndOfArgument,
}

impl Token {
    pub fn new(kind: Kind, text: Symbol, origin: Origin) -> Self {
        Self { kind, spaced: false, frozen: false, text, origin }
    }

    pub fn is(&self, punct: Punct) -> bool {
        self.kind == Kind::Punct(punct)
    }

    /// Whether nothing can be read past it.
    pub fn is_end(&self) -> bool {
        matches!(self.kind, Kind::EndOfFile | Kind::EndOfLine | Kind::EndOfArgument)
    }

    pub fn keyword(&self) -> Option<Keyword> {
        self.text.keyword().filter(|_| self.kind == Kind::Identifier)
    }

    pub fn spelling<'a>(&self, symbols: &'a Symbols) -> &'a [u8] {
        match self.kind {
            Kind::Punct(punct) => punct.text().as_bytes(),
            _ => symbols.bytes(self.text),
        }
    }
}

macro_rules! punctuation {
    ($($name:ident $text:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Punct { $($name),* }

        impl Punct {
            pub fn text(self) -> &'static str {
                match self { $(Self::$name => $text),* }
            }
        }
    };
}

punctuation! {
    LeftParen "(" RightParen ")" LeftBracket "[" RightBracket "]" LeftBrace "{" RightBrace "}"
    Comma "," Semicolon ";" Colon ":" Question "?" Dot "." Arrow "->" Ellipsis "..." Hash "#" HashHash "##"
    Plus "+" Minus "-" Star "*" Slash "/" Percent "%" Ampersand "&" Pipe "|" Caret "^" ShiftLeft "<<" ShiftRight ">>"
    Less "<" Greater ">" LessEqual "<=" GreaterEqual ">=" Equal "==" NotEqual "!=" And "&&" Or "||"
    Tilde "~" Not "!" Increment "++" Decrement "--" Assign "="
    PlusAssign "+=" MinusAssign "-=" StarAssign "*=" SlashAssign "/=" PercentAssign "%=" AmpersandAssign "&="
    PipeAssign "|=" CaretAssign "^=" ShiftLeftAssign "<<=" ShiftRightAssign ">>="
}

impl Punct {
    /// How tightly a binary operator binds.
    pub fn precedence(self) -> Option<u8> {
        Some(match self {
            Self::Star | Self::Slash | Self::Percent => 10,
            Self::Plus | Self::Minus => 9,
            Self::ShiftLeft | Self::ShiftRight => 8,
            Self::Less | Self::Greater | Self::LessEqual | Self::GreaterEqual => 7,
            Self::Equal | Self::NotEqual => 6,
            Self::Ampersand => 5,
            Self::Caret => 4,
            Self::Pipe => 3,
            Self::And => 2,
            Self::Or => 1,
            _ => return None,
        })
    }

    /// The binary operator in a compound assignment.
    pub fn without_assignment(self) -> Option<Self> {
        Some(match self {
            Self::PlusAssign => Self::Plus,
            Self::MinusAssign => Self::Minus,
            Self::StarAssign => Self::Star,
            Self::SlashAssign => Self::Slash,
            Self::PercentAssign => Self::Percent,
            Self::AmpersandAssign => Self::Ampersand,
            Self::PipeAssign => Self::Pipe,
            Self::CaretAssign => Self::Caret,
            Self::ShiftLeftAssign => Self::ShiftLeft,
            Self::ShiftRightAssign => Self::ShiftRight,
            _ => return None,
        })
    }
}

macro_rules! keywords {
    ($($name:ident $($text:literal)+),* $(,)?) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Keyword { $($name),* }

        pub const KEYWORDS: &[(&str, Keyword)] = &[$($(($text, Keyword::$name),)+)*];
    };
}

keywords! {
    Void "void", Bool "bool" "_Bool", Char "char", Short "short", Int "int", Long "long",
    Half "half" "_Float16" "__fp16", AutoType "__auto_type",
    Float "float", Double "double", Signed "signed" "__signed" "__signed__", Unsigned "unsigned",
    Struct "struct", Union "union", Enum "enum", Typeof "typeof" "__typeof" "__typeof__",
    Const "const" "__const" "__const__", Volatile "volatile" "__volatile" "__volatile__",
    Restrict "restrict" "__restrict" "__restrict__",
    Global "global" "__global", Local "local" "__local", Constant "constant" "__constant",
    Private "private" "__private", Generic "__generic",
    ReadOnly "read_only" "__read_only", WriteOnly "write_only" "__write_only", ReadWrite "read_write" "__read_write",
    Typedef "typedef", Extern "extern", Static "static", Auto "auto", Register "register",
    Inline "inline" "__inline" "__inline__", Kernel "kernel" "__kernel",
    Advice "_Noreturn" "_Nonnull" "_Nullable" "_Null_unspecified", LocalLabel "__label__",
    If "if", Else "else", Switch "switch", Case "case", Default "default", While "while", Do "do", For "for",
    Goto "goto", Continue "continue", Break "break", Return "return",
    Sizeof "sizeof", Alignof "_Alignof" "__alignof" "__alignof__", VecStep "vec_step",
    Attribute "__attribute__" "__attribute", Alignas "_Alignas", Extension "__extension__", Asm "__asm" "__asm__",
    StaticAssert "_Static_assert", Selection "_Generic", Offsetof "__builtin_offsetof",
    AsType "__builtin_astype", ConvertVector "__builtin_convertvector", BitCast "__builtin_bit_cast",
    TypesCompatible "__builtin_types_compatible_p", ChooseExpr "__builtin_choose_expr", ConstantP "__builtin_constant_p",
    AddressOf "__builtin_addressof", VectorElements "__builtin_vectorelements",
}
