//! The syntax tree of one top-level declaration. Nodes live in arenas, so no depth of nesting recurses when dropped.

use crate::token::TokenId;
use cranecl_ir::PrimaryMap;

entity!(ExprId);
entity!(StatementId);
entity!(DeclarationId);
entity!(DeclaratorId);
entity!(TypeNameId);
entity!(InitialiserId);
entity!(TagId);
entity!(AttributeId);

macro_rules! arenas {
    ($($field:ident: $id:ty => $node:ty,)*) => {
        #[derive(Default)]
        pub struct Ast {
            $(pub $field: PrimaryMap<$id, $node>,)*
        }

        impl Ast {
            pub fn clear(&mut self) {
                $(self.$field.clear();)*
            }
        }

        $(impl std::ops::Index<$id> for Ast {
            type Output = $node;
            fn index(&self, id: $id) -> &$node {
                &self.$field[id]
            }
        })*
    };
}

arenas! {
    expressions: ExprId => Expr,
    statements: StatementId => Statement,
    declarations: DeclarationId => Declaration,
    declarators: DeclaratorId => Declarator,
    type_names: TypeNameId => TypeName,
    initialisers: InitialiserId => Initialiser,
    tags: TagId => Tag,
    attributes: AttributeId => Attribute,
}

#[derive(Clone, Copy)]
pub enum External {
    Declaration(DeclarationId),
    /// With the brace that ends the body.
    Function(TypeNameId, StatementId, TokenId),
}

pub struct Expr {
    /// The operator, name or literal.
    pub at: TokenId,
    pub kind: ExprKind,
}

pub enum ExprKind {
    Name,
    Number,
    Character,
    /// Adjacent string literals, up to this one.
    Strings(TokenId),
    Paren(ExprId),
    Prefix(ExprId),
    Postfix(ExprId),
    Binary(ExprId, ExprId),
    Assign(ExprId, ExprId),
    Comma(ExprId, ExprId),
    Conditional(ExprId, Option<ExprId>, ExprId),
    Index(ExprId, ExprId),
    Call(ExprId, Box<[ExprId]>),
    /// `.` or `->`, and the member's name.
    Member(ExprId, TokenId),
    Cast(TypeNameId, ExprId),
    CompoundLiteral(TypeNameId, InitialiserId),
    /// `sizeof`, `_Alignof` or `vec_step`.
    Measure(Operand),
    /// `__builtin_astype` and the other built-ins that are keywords.
    SpecialForm(Box<[Operand]>),
    Offsetof(TypeNameId, Box<[Designator]>),
    /// `_Generic`; the default has no type.
    Selection(ExprId, Box<[(Option<TypeNameId>, ExprId)]>),
    /// With its closing brace.
    Statements(StatementId, TokenId),
    /// A block's head, body and closing brace. The head has no specifiers if the result is to be inferred.
    Block(TypeNameId, StatementId, TokenId),
}

#[derive(Clone, Copy)]
pub enum Operand {
    Type(TypeNameId),
    Value(ExprId),
}

pub struct Statement {
    pub at: TokenId,
    pub kind: StatementKind,
}

pub enum StatementKind {
    Empty,
    /// Stands for text with a syntax error.
    Skipped,
    Expr(ExprId),
    Declaration(DeclarationId),
    Block(Vec<StatementId>),
    If(ExprId, StatementId, Option<StatementId>),
    Switch(ExprId, StatementId),
    /// `while` is a `for` with only a condition.
    For {
        start: Option<StatementId>,
        condition: Option<ExprId>,
        step: Option<ExprId>,
        body: StatementId,
    },
    DoWhile(StatementId, ExprId),
    Goto(TokenId),
    Continue,
    Break,
    Return(Option<ExprId>),
    Label,
    /// With the end of a range.
    Case(ExprId, Option<ExprId>),
    Default,
    /// A label and its statement, where only one statement may stand.
    Labelled(StatementId, StatementId),
    /// `__label__`.
    LocalLabels(Box<[TokenId]>),
    Assembly(Assembly),
}

pub struct Assembly {
    /// Its first and last string literals.
    pub template: (TokenId, TokenId),
    /// The constraint of each, outputs first. What is clobbered has no expression.
    pub operands: Vec<(TokenId, Option<ExprId>)>,
}

pub enum Declaration {
    Names { specifiers: Vec<Specifier>, declarators: Vec<(DeclaratorId, Option<InitialiserId>)> },
    StaticAssert(ExprId, Option<TokenId>),
}

#[derive(Clone, Copy)]
pub struct Specifier {
    pub at: TokenId,
    pub kind: SpecifierKind,
}

#[derive(Clone, Copy)]
pub enum SpecifierKind {
    Keyword,
    TypedefName,
    Tag(TagId),
    Typeof(Operand),
    Alignas(Operand),
    Attribute(AttributeId),
}

/// A struct, union or enum specifier.
pub struct Tag {
    pub name: Option<TokenId>,
    pub attributes: Vec<Specifier>,
    pub body: TagBody,
}

pub enum TagBody {
    None,
    Members(Vec<DeclarationId>),
    /// With the type that is given for them.
    Enumerators(Option<TypeNameId>, Vec<(TokenId, Option<ExprId>)>),
}

pub struct Attribute {
    pub operands: Vec<Operand>,
}

#[derive(Default)]
pub struct Declarator {
    pub name: Option<TokenId>,
    /// From the name outwards: `*a[2]` is an array, of pointers.
    pub derivations: Vec<Derivation>,
    pub attributes: Vec<Specifier>,
    /// The colon of a bit-field.
    pub bit_field: Option<TokenId>,
}

pub struct Derivation {
    pub at: TokenId,
    pub kind: DerivationKind,
}

pub enum DerivationKind {
    /// A `*` or a block's `^`, with its qualifiers.
    Pointer(Vec<Specifier>),
    Array(Option<ExprId>),
    Function {
        parameters: Box<[TypeNameId]>,
        is_variadic: bool,
    },
}

/// Specifiers with one declarator: a type in a cast, a parameter, or the head of a function.
pub struct TypeName {
    pub specifiers: Vec<Specifier>,
    pub declarator: Option<DeclaratorId>,
}

pub enum Initialiser {
    Expr(ExprId),
    List(TokenId, Vec<(Box<[Designator]>, InitialiserId)>),
}

#[derive(Clone, Copy)]
pub enum Designator {
    Member(TokenId),
    Index(ExprId),
    /// `[first ... last]`.
    Range(ExprId, ExprId),
}
