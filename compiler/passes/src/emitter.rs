//! Writes a body, folding each instruction and reusing an equal one that dominates it.

use crate::analysis::aliases::{AliasClass, ByClass, clobbered_classes, reached_classes};
use crate::fold;
use cranecl_ir::*;
use rustc_hash::FxHashMap;

/// For each class of memory, a number that rises above all earlier ones whenever its contents may change.
type MemoryVersions = ByClass<u32>;

#[derive(PartialEq, Eq, Hash)]
struct Expression {
    op: Op,
    ty: Type,
    args: Values,
    memory_version: u32,
}

#[derive(Clone, Copy, Default)]
struct BlockState {
    dominator: Option<Block>,
    depth: usize,
    /// At the end of what has been written to the block.
    memory: MemoryVersions,
}

pub struct Emitter<'a> {
    pub body: Body,
    /// Given to whatever is emitted next.
    pub location: Option<Location>,
    /// Loads from its constants are folded.
    pub(crate) module: &'a Module,
    /// The images whose format is known.
    pub(crate) image_formats: Vec<(Value, u32)>,
    block: Block,
    blocks: SecondaryMap<Block, BlockState>,
    /// The current block's known dominators, by depth.
    path: Vec<Block>,
    available: FxHashMap<Expression, (Value, Block)>,
    floating: FxHashMap<(Op, Type), Value>,
    latest_version: u32,
}

impl<'a> Emitter<'a> {
    /// Starts a body in its entry block.
    pub fn new(module: &'a Module, params: &[Type]) -> Self {
        let Builder { body, block, .. } = Builder::new(params);
        Self {
            body,
            location: None,
            module,
            image_formats: Vec::new(),
            block,
            blocks: SecondaryMap::new(),
            path: vec![block],
            available: FxHashMap::default(),
            floating: FxHashMap::default(),
            latest_version: 0,
        }
    }

    /// Starts a body with the parameters, slots and variables of another.
    pub fn like(module: &'a Module, other: &Body) -> Self {
        let mut emitter = Self::new(module, &param_types(other));
        emitter.body.slots = other.slots.clone();
        emitter.body.variables = other.variables.clone();
        emitter
    }

    pub fn block(&self) -> Block {
        self.block
    }

    /// Starts an empty block that `dominator` dominates. `sources` are all its predecessors, or none if unknown.
    pub fn start(&mut self, block: Block, dominator: Block, sources: &[Block]) {
        let mut memory = MemoryVersions::default();
        for class in AliasClass::ALL {
            let mut versions = sources.iter().map(|&source| self.blocks[source].memory[class]);
            let shared = versions.next().filter(|&first| versions.all(|other| other == first));
            memory[class] = shared.unwrap_or_else(|| self.new_version());
        }
        self.blocks[block] = BlockState { dominator: Some(dominator), depth: self.blocks[dominator].depth + 1, memory };
        self.resume(block);
    }

    /// Starts an empty block about whose place nothing is known.
    pub fn start_anywhere(&mut self, block: Block) {
        self.start(block, self.body.entry(), &[]);
    }

    /// Goes on writing to a block that was started earlier.
    pub fn resume(&mut self, block: Block) {
        self.block = block;
        let depth = self.blocks[block].depth;
        self.path.truncate(depth + 1);
        let kept = self.path.len();
        self.path.resize(depth + 1, block);
        let mut ancestor = Some(block);
        while let Some(at) = ancestor {
            let state = self.blocks[at];
            if state.depth < kept && self.path[state.depth] == at {
                break;
            }
            self.path[state.depth] = at;
            ancestor = state.dominator;
        }
    }

    pub fn terminate(&mut self, terminator: Terminator) {
        let block = &mut self.body[self.block];
        block.terminator = terminator;
        block.location = self.location;
    }

    pub fn jump(&mut self, target: Block, args: &[Value]) {
        self.terminate(Terminator::Jump(edge(target, args)));
    }

    pub fn branch(&mut self, condition: Value, if_true: impl Into<Edge>, if_false: impl Into<Edge>) {
        self.terminate(Terminator::Branch(condition, [if_true.into(), if_false.into()]));
    }

    fn new_version(&mut self) -> u32 {
        self.latest_version += 1;
        self.latest_version
    }

    fn append(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let value = self.body.add_value(op, ty, args, self.location);
        self.body[self.block].instructions.push(value);
        value
    }

    fn reuse_or_append(&mut self, expression: Expression, op: Op, args: &[Value]) -> Value {
        if let Some(&(value, block)) = self.available.get(&expression)
            && self.path.get(self.blocks[block].depth) == Some(&block)
        {
            return value;
        }
        let value = self.append(op, expression.ty, args);
        self.available.insert(expression, (value, self.block));
        value
    }

    fn contents(&self, ty: Type, pointer: Value) -> Expression {
        let versions = reached_classes(&self.body, pointer).iter().map(|&class| self.blocks[self.block].memory[class]);
        let memory_version = versions.max().unwrap_or(0);
        Expression { op: Op::Load(Access::aligned(1)), ty, args: Values::from_slice(&[pointer]), memory_version }
    }
}

impl Emit for Emitter<'_> {
    fn body(&self) -> &Body {
        &self.body
    }

    fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        if op.is_floating() {
            return *self.floating.entry((op, ty)).or_insert_with(|| self.body.add_value(op, ty, &[], None));
        }
        if let Some(folded) = fold::instruction(self, op, ty, args) {
            return folded;
        }
        match op {
            Op::Load(access) if !access.volatile => self.reuse_or_append(self.contents(ty, args[0]), op, args),
            _ if op.is_pure() || matches!(op, Op::ImageFormat | Op::CallEachLane(_)) => {
                self.reuse_or_append(Expression { op, ty, args: Values::from_slice(args), memory_version: 0 }, op, args)
            }
            _ => {
                for &class in clobbered_classes(&self.body, op, args) {
                    self.blocks[self.block].memory[class] = self.new_version();
                }
                if matches!(op, Op::Store(access) if !access.volatile) {
                    self.available.insert(self.contents(self.type_of(args[1]), args[0]), (args[1], self.block));
                }
                self.append(op, ty, args)
            }
        }
    }
}

pub fn edge(target: Block, args: &[Value]) -> Edge {
    Edge { target, args: Values::from_slice(args) }
}

pub fn param_types(body: &Body) -> Vec<Type> {
    body.params().iter().map(|&param| body[param].ty).collect()
}
