//! The checked program. Names are resolved, conversions are explicit, operators are the IR's, and control flow is
//! labels and jumps. It is kept apart from the IR so that only the functions in use need be lowered.

use crate::dialect::Gate;
use crate::symbols::Symbol;
use crate::token::TokenId;
use crate::types::{Layout, Qualified, Qualifiers, SignatureId, Type, Types};
use cranecl_ir::{self as ir, BinaryOp, Condition, InlineHint, KernelInfo, Linkage, PrimaryMap, UnaryOp};

entity!(NodeId);
entity!(FunctionId);
entity!(GlobalId);
entity!(LocalId);
entity!(Label);
entity!(SequenceId);

#[derive(Default)]
pub struct Program {
    pub types: Types,
    pub nodes: PrimaryMap<NodeId, Node>,
    /// The storage of all [`List`]s.
    pub lists: Vec<NodeId>,
    pub functions: PrimaryMap<FunctionId, Function>,
    pub globals: PrimaryMap<GlobalId, Global>,
}

impl Program {
    pub fn list(&self, list: List) -> &[NodeId] {
        &self.lists[list.start as usize..list.end as usize]
    }

    pub fn add_list(&mut self, nodes: &[NodeId]) -> List {
        let start = self.lists.len() as u32;
        self.lists.extend_from_slice(nodes);
        List { start, end: self.lists.len() as u32 }
    }
}

#[derive(Clone, Copy)]
pub struct List {
    start: u32,
    end: u32,
}

/// An expression.
#[derive(Clone, Copy)]
pub struct Node {
    pub kind: Kind,
    pub ty: Type,
    /// Present if it is an lvalue.
    pub place: Option<Qualifiers>,
    pub at: TokenId,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Error,
    /// The bits of each lane. An aggregate is all zero.
    Const(u64),

    Local(LocalId),
    Global(GlobalId),
    Deref(NodeId),
    /// With its offset.
    Member(NodeId, u64),
    /// Of an array or vector, at a `long` index.
    Element(NodeId, NodeId),
    Swizzle(NodeId, Components),
    /// A compound literal: the statements initialise the variable.
    Literal(LocalId, SequenceId),

    AddressOf(NodeId),
    /// As a C cast does, lane by lane; or from a scalar to a vector of it.
    Convert(NodeId),
    /// The same bytes.
    Reinterpret(NodeId),
    /// Of scalars and vectors.
    Concatenate(List),
    Unary(UnaryOp, NodeId),
    Binary(BinaryOp, NodeId, NodeId),
    /// Truth is 1 in a scalar and -1 in a vector. `Swapped` compares the right operand to the left.
    Compare(Condition, Order, NodeId, NodeId),
    /// `a * b + c`. `Swapped` evaluates `c` first.
    Fma(Order, [NodeId; 3]),
    /// Adds a `long` number of bytes.
    PointerAdd(NodeId, NodeId),
    And(NodeId, NodeId),
    Or(NodeId, NodeId),
    /// Evaluates only the chosen operand.
    Conditional([NodeId; 3]),
    /// Evaluates all operands, and chooses by whether each lane is zero.
    Select([NodeId; 3]),
    Comma(NodeId, NodeId),
    Assign(NodeId, NodeId),
    /// Stores the second, in which [`Kind::Current`] reads the first.
    Update(NodeId, NodeId, Yield),
    Current,
    Call(FunctionId, List),
    CallEachLane(FunctionId, List),
    Primitive(Primitive, List),
    /// The format and the arguments.
    Printf(List),
    /// A block, by the function that it has become. Only the checker has a use for it.
    Block(FunctionId),
    /// The address that names the kernel of an enqueued block.
    BlockTag(FunctionId),
    /// Evaluates the second if the first is not zero. This is no branch of the source's.
    When(NodeId, NodeId),
    /// A statement expression, and its value.
    Statements(SequenceId, Option<NodeId>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    AsWritten,
    Swapped,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Yield {
    Old,
    New,
}

/// The lane numbers of a swizzle, four bits each. Its type says how many there are.
#[derive(Clone, Copy)]
pub struct Components(u64);

impl Components {
    pub fn new(lanes: impl DoubleEndedIterator<Item = u8>) -> Self {
        Self(lanes.rev().fold(0, |bits, lane| bits << 4 | u64::from(lane)))
    }

    pub fn get(self, index: u8) -> u8 {
        (self.0 >> (4 * index)) as u8 & 15
    }
}

/// An IR operation that the library calls.
#[derive(Clone, Copy)]
pub enum Primitive {
    Load,
    Store,
    MaskBits,
    Atomic(ir::AtomicOp, ir::MemoryOrder, ir::MemoryScope),
    Fence(ir::MemoryOrder, ir::MemoryScope),
    Barrier(ir::MemoryScope),
    Query(ir::Query, u8),
    ImageFormat,
    InSpace(ir::AddressSpace),
    CrossLane(ir::CrossLane, ir::Attendance),
    Clock,
    EnqueueCall,
}

pub enum Statement {
    /// Where a statement of the source starts. There are none unless coverage is wanted.
    Reach(TokenId),
    Evaluate(NodeId),
    /// Starts a variable's life, with no value.
    Declare(LocalId, TokenId),
    /// Stores a value at an offset in a variable.
    Initialise(LocalId, u64, NodeId),
    Label(Label),
    Goto(Label, Departure),
    Branch(NodeId, Label, Label),
    Switch(NodeId, Box<Cases>),
    Return(Option<NodeId>, Departure),
}

/// Where a jump or a return stands.
#[derive(Clone, Copy)]
pub struct Departure {
    pub at: TokenId,
    /// See [`ir::BlockData::continuation`].
    pub continuation: Option<Label>,
}

impl From<TokenId> for Departure {
    fn from(at: TokenId) -> Self {
        Self { at, continuation: None }
    }
}

pub struct Cases {
    /// Sorted and disjoint.
    pub ranges: Vec<CaseRange>,
    pub default: Label,
}

#[derive(Clone, Copy)]
pub struct CaseRange {
    pub first: i128,
    pub last: i128,
    pub label: Label,
}

pub struct Local {
    pub name: Symbol,
    pub ty: Qualified,
    pub is_addressed: bool,
    pub is_assigned: bool,
}

#[derive(Default)]
pub struct Body {
    /// The parameters come first.
    pub locals: PrimaryMap<LocalId, Local>,
    /// Of a block: the variables that its last parameters stand for.
    pub captures: Vec<LocalId>,
    pub statements: Vec<Statement>,
    /// Statements within expressions.
    pub sequences: PrimaryMap<SequenceId, Vec<Statement>>,
    /// `const` variables whose value is in a constant global, which is read in their place.
    pub shared_tables: rustc_hash::FxHashMap<LocalId, GlobalId>,
    pub calls_itself: bool,
    pub loops: Vec<Loop>,
}

#[derive(Clone, Copy)]
pub struct Loop {
    /// Where each pass starts.
    pub top: Label,
    pub unrolls: bool,
}

pub struct Function {
    pub name: std::rc::Rc<str>,
    /// The definition, or else the first declaration or use.
    pub at: TokenId,
    pub signature: SignatureId,
    pub linkage: Linkage,
    pub inline: InlineHint,
    pub is_overloaded: bool,
    pub is_lanewise: bool,
    /// What a built-in needs.
    pub gate: Gate,
    pub kernel: Option<Box<KernelInfo>>,
    pub body: Option<Box<Body>>,
}

impl Function {
    /// Whether it is the kernel that was made for an enqueued block.
    pub fn starts_block(&self) -> bool {
        self.kernel.as_ref().is_some_and(|info| info.block.is_some())
    }
}

/// A variable in the global, constant or local address space, or a string literal.
pub struct Global {
    pub name: String,
    pub at: TokenId,
    pub ty: Qualified,
    pub layout: Layout,
    pub linkage: Linkage,
    /// Absent in a declaration.
    pub data: Option<Data>,
}

/// The leading bytes of a variable, and the offsets of words to which an address is added.
#[derive(Clone, Default)]
pub struct Data {
    pub bytes: Vec<u8>,
    pub addresses: std::collections::BTreeMap<u64, GlobalId>,
}
