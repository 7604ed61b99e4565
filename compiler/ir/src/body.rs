//! A function's code: blocks of instructions, each of which is the one value that it defines.

use crate::{FileId, Op, SourceNotes, Type};
use cranelift_entity::{EntityRef, PrimaryMap};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::ops::{Index, IndexMut};

macro_rules! entity {
    ($(#[$doc:meta])* $name:ident, $prefix:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub struct $name(u32);
        cranelift_entity::entity_impl!($name, $prefix);
    };
}
pub(crate) use entity;

entity!(Value, "v");
entity!(Block, "block");
entity!(
    /// Private memory of one call of a function.
    Slot,
    "slot"
);
entity!(
    /// A mutable value with no address. Passes replace variables with block parameters.
    Variable,
    "var"
);

pub type Values = SmallVec<[Value; 4]>;

/// A place in the source. Lines and columns count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Location {
    pub file: FileId,
    pub line: std::num::NonZeroU32,
    pub column: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Instruction {
    pub op: Op,
    pub ty: Type,
    pub args: Values,
    /// Absent in built-in functions, which take their caller's when inlined.
    pub location: Option<Location>,
}

/// A transfer of control, with values for the target's parameters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edge {
    pub target: Block,
    pub args: Values,
}

impl From<Block> for Edge {
    fn from(target: Block) -> Self {
        Self { target, args: Values::new() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Terminator {
    Jump(Edge),
    /// Takes the first edge if the `Bool` is true.
    Branch(Value, [Edge; 2]),
    Return(Values),
    /// The block is not finished yet, or control never gets here.
    #[default]
    Unreachable,
}

impl Terminator {
    pub fn edges(&self) -> &[Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_ref(edge),
            Self::Branch(_, edges) => edges,
            Self::Return(_) | Self::Unreachable => &[],
        }
    }

    pub fn edges_mut(&mut self) -> &mut [Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_mut(edge),
            Self::Branch(_, edges) => edges,
            Self::Return(_) | Self::Unreachable => &mut [],
        }
    }

    /// The values used, apart from those passed along edges.
    pub fn operands(&self) -> &[Value] {
        match self {
            Self::Branch(condition, _) => std::slice::from_ref(condition),
            Self::Return(values) => values,
            Self::Jump(_) | Self::Unreachable => &[],
        }
    }

    /// Every value used.
    pub fn uses(&self) -> impl Iterator<Item = Value> + '_ {
        self.operands().iter().chain(self.edges().iter().flat_map(|edge| &edge.args)).copied()
    }

    /// Replaces every value used.
    pub fn map_uses(&mut self, mut map: impl FnMut(Value) -> Value) {
        match self {
            Self::Branch(condition, _) => *condition = map(*condition),
            Self::Return(values) => values.iter_mut().for_each(|value| *value = map(*value)),
            Self::Jump(_) | Self::Unreachable => {}
        }
        self.edges_mut().iter_mut().flat_map(|edge| &mut edge.args).for_each(|value| *value = map(*value));
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BlockData {
    pub params: Vec<Value>,
    pub instructions: Vec<Value>,
    pub terminator: Terminator,
    /// The terminator's place in the source.
    pub location: Option<Location>,
    /// Rarely run, so best kept out of the way.
    pub cold: bool,
    /// If the terminator is a `break`, `return` or `goto` in a loop of the source: where a `continue` would go.
    pub continuation: Option<Block>,
    /// It heads a loop that the source asks to have unrolled.
    pub unrolls: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SlotData {
    /// The source variable's name, or empty.
    pub name: String,
    pub bytes: u64,
    pub align: u32,
}

/// The entry block's parameters are the function's, and no edge leads to it. Blocks that can't be reached, and
/// values that are in no block, may linger; they mean nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Body {
    pub values: PrimaryMap<Value, Instruction>,
    pub blocks: PrimaryMap<Block, BlockData>,
    pub slots: PrimaryMap<Slot, SlotData>,
    pub variables: PrimaryMap<Variable, Type>,
    pub notes: Option<Box<SourceNotes>>,
}

impl Body {
    pub fn entry(&self) -> Block {
        Block::new(0)
    }

    pub fn params(&self) -> &[Value] {
        &self[self.entry()].params
    }

    /// The bits in each lane of a value, if it is a constant.
    pub fn constant(&self, value: Value) -> Option<u64> {
        match self[value].op {
            Op::Const(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn add_block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
    }

    /// Makes a value without putting it in a block.
    pub fn add_value(&mut self, op: Op, ty: Type, args: &[Value], location: Option<Location>) -> Value {
        self.values.push(Instruction { op, ty, args: Values::from_slice(args), location })
    }

    pub fn add_param(&mut self, block: Block, ty: Type) -> Value {
        let param = self.add_value(Op::Param, ty, &[], None);
        self[block].params.push(param);
        param
    }

    /// The instructions of all blocks.
    pub fn instructions(&self) -> impl Iterator<Item = Value> + '_ {
        self.blocks.values().flat_map(|block| block.instructions.iter().copied())
    }
}

macro_rules! index_by {
    ($key:ty, $field:ident, $output:ty) => {
        impl Index<$key> for Body {
            type Output = $output;
            fn index(&self, key: $key) -> &$output {
                &self.$field[key]
            }
        }

        impl IndexMut<$key> for Body {
            fn index_mut(&mut self, key: $key) -> &mut $output {
                &mut self.$field[key]
            }
        }
    };
}
index_by!(Value, values, Instruction);
index_by!(Block, blocks, BlockData);
