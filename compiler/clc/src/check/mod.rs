//! The type checker. It takes one top-level declaration at a time, finds every error in it, and adds it to the
//! checked [`Program`]. Whatever has an error gets [`Type::Error`], which causes no further reports.

mod assembly;
mod attributes;
mod availability;
mod blocks;
mod calls;
mod captures;
mod conditionals;
mod constants;
mod conversions;
mod declarations;
mod declarators;
mod enqueue;
mod expressions;
mod functions;
mod initialisers;
mod intrinsics;
mod jumps;
mod kernels;
mod names;
mod operators;
mod overloads;
mod pipes;
mod places;
mod portability;
mod primitives;
mod printf;
mod records;
mod spaces;
mod specifiers;
mod statements;
mod statics;
mod strings;
mod temporaries;
mod vectors;

pub use intrinsics::Intrinsic;

use crate::diagnostics::{Diagnostics, Severity};
use crate::dialect::Dialect;
use crate::limits::{self, Limit};
use crate::preprocess::Unit;
use crate::source::Origin;
use crate::symbols::{Scoped, Symbol};
use crate::syntax::ast::{Ast, ExprId, External};
use crate::token::TokenId;
use crate::typed::{FunctionId, GlobalId, Kind, Node, NodeId, Program};
use crate::types::{Qualifiers, Type};
use crate::{Input, Mode};
use names::{Declared, TagMeaning};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// Each repair of a syntax error parses a declaration again.
const MAX_REPAIRS: usize = 40;

pub struct Checker<'a> {
    unit: &'a Unit,
    input: &'a Input<'a>,
    dialect: Dialect<'a>,
    /// Whether another reading of pointers without an address space could change anything.
    pub depends_on_plain_pointers: bool,
    pub diagnostics: &'a mut Diagnostics,
    pub program: Program,
    names: Scoped<Declared>,
    tags: Scoped<(TagMeaning, TokenId)>,
    /// Functions and variables with linkage, in whatever scope they were declared.
    functions: FxHashMap<Symbol, Vec<FunctionId>>,
    variables: FxHashMap<Symbol, GlobalId>,
    /// Variables that are zero unless a later declaration initialises them.
    tentative: FxHashSet<GlobalId>,
    builtins: FxHashMap<Box<str>, Rc<[FunctionId]>>,
    /// By the type of their characters, and their bytes.
    strings: FxHashMap<(Type, Vec<u8>), GlobalId>,
    /// The declarations of typedefs for `size_t` and its like.
    device_sized_typedefs: FxHashSet<TokenId>,
    /// Whether `_Float16` has been used, which is a `half` that needs no pragma.
    has_float16: bool,
    constant_bytes: u64,
    /// The values that ranges in initialisers have stood for.
    repeated_values: u64,
    /// Outside functions, it holds the compound literals of initialisers.
    function: functions::FunctionState,
    /// If that is a block, the functions around it, the outermost first.
    enclosing: Vec<functions::FunctionState>,
    blocks: FxHashMap<FunctionId, blocks::Block>,
    /// Blocks are named after the function that they are in, and numbered.
    block_counts: FxHashMap<Option<FunctionId>, u32>,
    /// The parentheses that a cast has made a vector literal, and its type.
    vector_literals: FxHashMap<ExprId, Type>,
    /// Names whose declarations may have been lost to an error.
    excused: FxHashSet<Symbol>,
    repairs: usize,
    depth: usize,
    /// A limit has been passed.
    has_stopped: bool,
}

impl<'a> Checker<'a> {
    pub fn new(unit: &'a Unit, input: &'a Input<'a>, dialect: Dialect<'a>, diagnostics: &'a mut Diagnostics) -> Self {
        Self {
            unit,
            input,
            dialect,
            depends_on_plain_pointers: false,
            diagnostics,
            program: Program::default(),
            names: Scoped::default(),
            tags: Scoped::default(),
            functions: FxHashMap::default(),
            variables: FxHashMap::default(),
            tentative: FxHashSet::default(),
            builtins: FxHashMap::default(),
            strings: FxHashMap::default(),
            device_sized_typedefs: FxHashSet::default(),
            has_float16: false,
            constant_bytes: 0,
            repeated_values: 0,
            function: functions::FunctionState::default(),
            enclosing: Vec::new(),
            blocks: FxHashMap::default(),
            block_counts: FxHashMap::default(),
            vector_literals: FxHashMap::default(),
            excused: FxHashSet::default(),
            repairs: 0,
            depth: 0,
            has_stopped: false,
        }
    }

    pub fn external(&mut self, ast: &Ast, external: External) {
        if self.should_stop() {
            return;
        }
        match external {
            External::Declaration(declaration) => self.declaration(ast, declaration),
            External::Function(head, body, end) => self.function_definition(ast, head, body, end),
        }
        self.function = functions::FunctionState::default();
        self.vector_literals.clear();
    }

    fn should_stop(&self) -> bool {
        self.has_stopped || self.diagnostics.is_full()
    }

    /// Gives false if parsing should stop.
    pub fn count_repair(&mut self) -> bool {
        self.repairs += 1;
        self.repairs < MAX_REPAIRS && !self.should_stop()
    }

    /// Keeps quiet about these names being undeclared.
    pub fn excuse_names(&mut self, tokens: impl Iterator<Item = TokenId>) {
        self.excused.extend(tokens.map(|token| self.unit.symbol(token)));
    }

    fn report(&mut self, severity: Severity, at: TokenId, origin: Origin, message: String) {
        if !self.has_stopped {
            self.diagnostics.report(severity, at, Some(origin), message);
        }
    }

    pub fn error_at_origin(&mut self, at: TokenId, origin: Origin, message: String) {
        self.report(Severity::Error, at, origin, message);
    }

    pub fn error(&mut self, at: TokenId, message: impl Into<String>) {
        self.report(Severity::Error, at, self.unit.tokens[at].origin, message.into());
    }

    fn warning(&mut self, at: TokenId, message: impl Into<String>) {
        self.report(Severity::Warning, at, self.unit.tokens[at].origin, message.into());
    }

    /// Reports what Clang refuses, and is built here all the same.
    fn unportable(&mut self, at: TokenId, message: impl Into<String>) {
        self.unportable_at_origin(at, self.unit.tokens[at].origin, message.into());
    }

    fn unportable_at_origin(&mut self, at: TokenId, origin: Origin, message: String) {
        if !self.is_library() {
            self.report(Severity::Unportable, at, origin, message);
        }
    }

    pub fn note(&mut self, at: TokenId, message: impl Into<String>) {
        if !self.has_stopped {
            self.diagnostics.note(self.unit.tokens[at].origin, message.into());
        }
    }

    /// Reports an error, and gives an expression that stands for it.
    fn invalid(&mut self, at: TokenId, message: impl Into<String>) -> NodeId {
        self.error(at, message);
        self.poison(at)
    }

    fn poison(&mut self, at: TokenId) -> NodeId {
        self.add(Kind::Error, Type::Error, at)
    }

    fn is_within(&mut self, limit: Limit, value: u64, at: TokenId) -> bool {
        let is_within = value <= limit.value as u64;
        if !is_within {
            self.error(at, limit.message());
        }
        is_within
    }

    /// Runs a step that may recurse, unless the nesting is too deep or checking has stopped.
    fn nested<T>(&mut self, at: TokenId, step: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.should_stop() || !self.is_within(limits::NESTING, self.depth as u64, at) {
            self.has_stopped = true;
            return None;
        }
        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        Some(result)
    }

    fn node(&self, id: NodeId) -> Node {
        self.program.nodes[id]
    }

    fn ty(&self, id: NodeId) -> Type {
        self.program.nodes[id].ty
    }

    fn at(&self, id: NodeId) -> TokenId {
        self.program.nodes[id].at
    }

    /// Makes a value, folded if its operands are constants.
    fn add(&mut self, kind: Kind, ty: Type, at: TokenId) -> NodeId {
        let kind = self.fold(kind, ty).map_or(kind, Kind::Const);
        self.program.nodes.push(Node { kind, ty, place: None, at })
    }

    fn add_place(&mut self, kind: Kind, ty: Type, place: Option<Qualifiers>, at: TokenId) -> NodeId {
        self.program.nodes.push(Node { kind, ty, place, at })
    }

    fn spell(&self, ty: Type) -> String {
        self.program.types.spell(ty)
    }

    fn spell_type_of(&self, id: NodeId) -> String {
        self.spell(self.ty(id))
    }

    fn is_library(&self) -> bool {
        self.dialect.mode == Mode::Library
    }
}
