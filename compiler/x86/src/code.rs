//! A function of machine instructions on virtual registers, as `regalloc2` reads it.

use crate::X86;
use crate::convention::VECTOR;
use crate::form::{Form, Test, Traits};
use cranecl_ir::FunctionId;
use regalloc2::{Block, Function, Inst, InstRange, Operand, OperandKind, Output, PRegSet, RegClass, VReg};
use smallvec::SmallVec;
use std::ops::Range;

pub const SPILL_UNIT_BYTES: usize = 8;

/// `R` names a register: a virtual one, an instruction's operand by its index, or a real one.
#[derive(Clone, Copy)]
pub enum Base<R> {
    Register(R),
    Frame,
    Constants,
}

#[derive(Clone, Copy)]
pub struct Address<R> {
    pub base: Base<R>,
    /// With its scale.
    pub index: Option<(R, u8)>,
    pub displacement: i32,
}

impl<R> Address<R> {
    pub fn at(base: Base<R>, displacement: i32) -> Self {
        Self { base, index: None, displacement }
    }

    pub fn plus(self, bytes: usize) -> Self {
        Self { displacement: self.displacement + bytes as i32, ..self }
    }

    pub fn map<T>(self, mut map: impl FnMut(R) -> T) -> Address<T> {
        let base = match self.base {
            Base::Register(register) => Base::Register(map(register)),
            Base::Frame => Base::Frame,
            Base::Constants => Base::Constants,
        };
        Address { base, index: self.index.map(|(index, scale)| (map(index), scale)), displacement: self.displacement }
    }
}

#[derive(Clone, Copy)]
pub enum Place<R> {
    Register(R),
    Memory(Address<R>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Masking {
    /// The other lanes keep what they had, or come from the first source of a blend.
    Merges,
    Zeroes,
}

/// One instruction of `table`.
pub struct Plain<R> {
    pub form: &'static Form,
    pub size: u8,
    /// One for each of the form's fields.
    pub places: SmallVec<[Place<R>; 3]>,
    pub mask: Option<(R, Masking)>,
    /// Whether its memory operand is one lane, for all.
    pub broadcasts: bool,
    pub immediate: i64,
    pub test: Option<Test>,
}

#[derive(Clone, Copy)]
pub enum Callee {
    Own(FunctionId),
    Host(usize),
}

pub enum Kind {
    Plain(Plain<u8>),
    /// Defines the arguments.
    Entry,
    Call(Callee),
    /// A call that leaves all registers but `rax` as they were. It is slow, but costs the code around it nothing.
    RareCall(Callee),
    Jump,
    /// To the first successor if the test holds.
    Branch(Test),
    Return,
}

pub struct Instruction {
    pub kind: Kind,
    pub operands: SmallVec<[Operand; 4]>,
    pub clobbers: PRegSet,
    /// Whether it does more than write registers and flags.
    pub acts: bool,
}

#[derive(Default)]
pub struct BlockCode {
    pub instructions: Range<usize>,
    pub params: Vec<VReg>,
    /// For the parameters of its only successor.
    pub args: Vec<VReg>,
    pub successors: SmallVec<[Block; 2]>,
    pub predecessors: Vec<Block>,
    pub is_cold: bool,
    pub starts_inner_loop: bool,
}

#[derive(Default)]
pub struct Code {
    pub instructions: Vec<Instruction>,
    /// Each register is defined before it is used, but for the blocks' parameters.
    pub blocks: Vec<BlockCode>,
    pub registers: usize,
    /// Of the longest vector, and so of a spilled one.
    pub vector_bytes: u8,
    /// Without the spill slots.
    pub frame_bytes: usize,
    pub constants: Vec<u8>,
}

impl Code {
    /// Removes what patterns have made needless, and links the blocks.
    pub fn finish(&mut self) {
        let mut is_used = vec![false; self.registers];
        self.blocks.iter().flat_map(|block| &block.args).for_each(|arg| is_used[arg.vreg()] = true);
        let mut is_live = vec![false; self.instructions.len()];
        let mut needs_flags = false;
        for (index, instruction) in self.instructions.iter().enumerate().rev() {
            let of_kind = |kind| instruction.operands.iter().filter(move |operand| operand.kind() == kind);
            // Flags are read by the very next instruction.
            is_live[index] = std::mem::take(&mut needs_flags)
                || instruction.acts
                || of_kind(OperandKind::Def).any(|operand| is_used[operand.vreg().vreg()]);
            if is_live[index] {
                of_kind(OperandKind::Use).for_each(|operand| is_used[operand.vreg().vreg()] = true);
                needs_flags = match &instruction.kind {
                    Kind::Plain(plain) => plain.form.traits.contains(Traits::READS_FLAGS),
                    other => matches!(other, Kind::Branch(_)),
                };
            }
        }
        let mut start = 0;
        for index in 0..self.blocks.len() {
            let block = &mut self.blocks[index];
            let end = start + is_live[block.instructions.clone()].iter().filter(|&&is_live| is_live).count();
            block.instructions = std::mem::replace(&mut start, end)..end;
            for successor in block.successors.clone() {
                self.blocks[successor.index()].predecessors.push(Block::new(index));
            }
        }
        let mut is_live = is_live.into_iter();
        self.instructions.retain(|_| is_live.next() == Some(true));
    }

    pub fn allocate_registers(&self, machine: X86) -> Result<Output, String> {
        let environment = machine.environment();
        let options = regalloc2::RegallocOptions { validate_ssa: cfg!(debug_assertions), ..Default::default() };
        let output = regalloc2::run(self, &environment, &options).map_err(|error| error.to_string())?;
        if cfg!(debug_assertions) && self.instructions.len() <= CHECKED_INSTRUCTIONS {
            let mut checker = regalloc2::checker::Checker::new(self, &environment);
            checker.prepare(&output);
            checker.run().map_err(|errors| format!("{errors:?}"))?;
        }
        Ok(output)
    }
}

/// The allocator's checker takes quadratic time.
const CHECKED_INSTRUCTIONS: usize = 500;

impl Function for Code {
    fn num_insts(&self) -> usize {
        self.instructions.len()
    }

    fn num_blocks(&self) -> usize {
        self.blocks.len()
    }

    fn entry_block(&self) -> Block {
        Block::new(0)
    }

    fn block_insns(&self, block: Block) -> InstRange {
        let Range { start, end } = self.blocks[block.index()].instructions;
        InstRange::new(Inst::new(start), Inst::new(end))
    }

    fn block_succs(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].successors
    }

    fn block_preds(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].predecessors
    }

    fn block_params(&self, block: Block) -> &[VReg] {
        &self.blocks[block.index()].params
    }

    fn is_ret(&self, at: Inst) -> bool {
        matches!(self.instructions[at.index()].kind, Kind::Return)
    }

    fn is_branch(&self, at: Inst) -> bool {
        matches!(self.instructions[at.index()].kind, Kind::Jump | Kind::Branch(_))
    }

    fn branch_blockparams(&self, block: Block, _: Inst, _: usize) -> &[VReg] {
        &self.blocks[block.index()].args
    }

    fn inst_operands(&self, at: Inst) -> &[Operand] {
        &self.instructions[at.index()].operands
    }

    fn inst_clobbers(&self, at: Inst) -> PRegSet {
        self.instructions[at.index()].clobbers
    }

    fn num_vregs(&self) -> usize {
        self.registers
    }

    fn spillslot_size(&self, class: RegClass) -> usize {
        if class == VECTOR { usize::from(self.vector_bytes) / SPILL_UNIT_BYTES } else { 1 }
    }

    fn is_block_cold(&self, block: Block) -> bool {
        self.blocks[block.index()].is_cold
    }
}
