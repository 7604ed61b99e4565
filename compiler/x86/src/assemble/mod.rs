//! Lays out functions whose registers are allocated, each followed by its constants.

mod frame;

use crate::X86;
use crate::code::{Address, Base, Callee, Code, Instruction, Kind, Place, Plain, SPILL_UNIT_BYTES};
use crate::convention::{INTEGER, MASK, RAX};
use crate::form::{Form, Test};
use crate::table::*;
use cranecl_ir::FunctionId;
use cranecl_machine::Object;
use frame::Frame;
use regalloc2::{Allocation, Block, Edit, Function, InstOrEdit, Output, PReg};
use rustc_hash::FxHashMap;
use std::fmt::Write;

const LINE_BYTES: usize = 64;
/// A loop that starts at such a boundary is fetched in the fewest pieces.
const LOOP_ALIGN: usize = 32;
const MAX_SKIPPED: usize = 8;
const JUMP: u8 = 0xe9;
const NEAR_CALL: u8 = 0xe8;

struct Placed {
    offset: usize,
    stack_bytes: usize,
}

pub struct Assembler {
    machine: X86,
    wants_listing: bool,
    object: Object,
    placed: FxHashMap<FunctionId, Placed>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Label {
    Block(Block),
    Function(FunctionId),
    Constants,
    /// The subroutines around a rare call.
    Save,
    Restore,
}

/// One function while it is written.
struct Writer<'a> {
    out: &'a mut Assembler,
    code: &'a Code,
    allocation: &'a Output,
    frame: Frame,
    labels: FxHashMap<Label, usize>,
    /// Where each displacement is, where its instruction ends, and what it leads to.
    references: Vec<(usize, usize, Label)>,
    deepest_callee: usize,
}

impl Assembler {
    pub fn new(machine: X86, wants_listing: bool) -> Self {
        Self { machine, wants_listing, object: Object::default(), placed: FxHashMap::default() }
    }

    /// Callees come first, and the entry, which has no id, last.
    pub fn function(&mut self, id: Option<FunctionId>, code: &Code, allocation: &Output) {
        let offset = self.pad_to(LINE_BYTES);
        self.list(|| id.map_or("entry:".into(), |id| format!("{id}:")));
        let frame = Frame::new(self.machine, code, allocation);
        let (labels, references) = Default::default();
        let mut writer = Writer { out: self, code, allocation, frame, labels, references, deepest_callee: 0 };
        writer.write();
        let stack_bytes = writer.frame.stack_bytes() + writer.deepest_callee;
        match id {
            Some(id) => _ = self.placed.insert(id, Placed { offset, stack_bytes }),
            None => (self.object.entry_offset, self.object.stack_bytes) = (offset, stack_bytes),
        }
    }

    pub fn finish(self) -> Object {
        self.object
    }

    /// With instructions that do nothing.
    fn pad_to(&mut self, align: usize) -> usize {
        const LONG_NOP: [u8; 8] = [0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0];
        let code = &mut self.object.code;
        let end = code.len().next_multiple_of(align);
        while code.len() < end {
            let length = (end - code.len()).min(LONG_NOP.len() + 3);
            let nop: &[u8] = match length {
                ..4 => &[0x90],
                4..8 => &[0x0f, 0x1f, 0x40, 0],
                _ => &LONG_NOP,
            };
            code.resize(code.len() + length - nop.len(), 0x66);
            code.extend(nop);
        }
        end
    }

    fn list(&mut self, line: impl FnOnce() -> String) {
        if self.wants_listing {
            _ = writeln!(self.object.listing, "{}", line());
        }
    }

    fn list_instruction(&mut self, text: impl FnOnce() -> String) {
        let offset = self.object.code.len();
        self.list(|| format!("  {offset:5x}  {}", text()));
    }
}

impl Writer<'_> {
    fn write(&mut self) {
        let blocks = || (0..self.code.blocks.len()).map(Block::new).filter(|&block| self.destination(block) == block);
        let (cold, hot): (Vec<_>, Vec<_>) =
            blocks().partition(|&block| block.index() > 0 && self.code.is_block_cold(block));
        let order = [hot, cold].concat();
        self.prologue();
        for (position, &block) in order.iter().enumerate() {
            if self.code.blocks[block.index()].starts_inner_loop && !self.code.is_block_cold(block) {
                self.out.pad_to(LOOP_ALIGN);
            }
            self.bind(Label::Block(block));
            for step in self.allocation.block_insts_and_edits(self.code, block) {
                match step {
                    InstOrEdit::Edit(&Edit::Move { from, to }) => self.transfer(self.place(to), self.place(from)),
                    InstOrEdit::Inst(at) => {
                        let (instruction, next) = (&self.code.instructions[at.index()], order.get(position + 1));
                        self.instruction(instruction, self.allocation.inst_allocs(at), block, next.copied());
                    }
                }
            }
        }
        self.subroutines();
        self.out.pad_to(LINE_BYTES);
        self.bind(Label::Constants);
        let bytes = &mut self.out.object.code;
        bytes.extend(&self.code.constants);
        for &(at, end, label) in &self.references {
            let word = bytes[at..].first_chunk_mut().expect("a displacement has four bytes");
            *word = (i32::from_le_bytes(*word) + self.labels[&label] as i32 - end as i32).to_le_bytes();
        }
    }

    /// Looks past blocks that only jump.
    fn destination(&self, block: Block) -> Block {
        let only_jumps = |block: Block| {
            block.index() > 0
                && self.code.block_succs(block).len() == 1
                && self.allocation.block_insts_and_edits(self.code, block).nth(1).is_none()
        };
        // An endless loop may consist of such blocks.
        let path = std::iter::successors(Some(block), |&each| self.code.block_succs(each).first().copied());
        path.take(MAX_SKIPPED).find(|&each| !only_jumps(each)).unwrap_or(block)
    }

    fn bind(&mut self, label: Label) {
        self.labels.insert(label, self.out.object.code.len());
        self.out.list(|| format!("{}:", label_name(label)));
    }

    fn place(&self, allocation: Allocation) -> Place<PReg> {
        allocation
            .as_reg()
            .map_or_else(|| in_frame(self.frame.spills + allocation.index() * SPILL_UNIT_BYTES), Place::Register)
    }

    fn encode(&mut self, plain: &Plain<PReg>) {
        let has_avx512 = self.out.machine.has_avx512();
        self.out.list_instruction(|| plain.text(has_avx512));
        let bytes = &mut self.out.object.code;
        if let Some(at) = plain.encode(bytes, has_avx512) {
            self.references.push((at, bytes.len(), Label::Constants));
        }
    }

    fn emit(&mut self, form: &'static Form, size: u8, places: &[Place<PReg>], immediate: i64) {
        self.encode(&Plain { form, size, places: places.into(), mask: None, broadcasts: false, immediate, test: None });
    }

    fn transfer(&mut self, to: Place<PReg>, from: Place<PReg>) {
        let ((Place::Register(register), _) | (_, Place::Register(register))) = (to, from) else {
            unreachable!("nothing moves from memory to memory")
        };
        let (forms, size) = match register.class() {
            INTEGER => ([&MOV, &MOV_TO], 8),
            MASK => ([&KMOV, &KMOV_TO], 16),
            _ => ([&VMOVUPS, &VMOVUPS_TO], self.code.vector_bytes),
        };
        self.emit(forms[usize::from(matches!(to, Place::Memory(_)))], size, &[to, from], 0);
    }

    fn instruction(
        &mut self,
        instruction: &Instruction,
        allocations: &[Allocation],
        block: Block,
        next: Option<Block>,
    ) {
        let successor = |index: usize| self.destination(self.code.block_succs(block)[index]);
        match instruction.kind {
            Kind::Plain(Plain { form, size, ref places, mask, broadcasts, immediate, test }) => {
                let register =
                    |operand: u8| allocations[usize::from(operand)].as_reg().expect("it asked for a register");
                let places = places.iter().map(|&place| match place {
                    Place::Register(operand) => self.place(allocations[usize::from(operand)]),
                    Place::Memory(address) => Place::Memory(address.map(register)),
                });
                let mask = mask.map(|(mask, how)| (register(mask), how));
                self.encode(&Plain { form, size, places: places.collect(), mask, broadcasts, immediate, test });
            }
            Kind::Entry => {}
            Kind::Call(callee) => self.call(callee),
            Kind::RareCall(callee) => {
                self.refer("call", &[NEAR_CALL], Label::Save);
                self.call(callee);
                self.refer("call", &[NEAR_CALL], Label::Restore);
            }
            Kind::Jump => self.jump(successor(0), next),
            Kind::Branch(test) => {
                let (first, second) = (successor(0), successor(1));
                let is_first_rare = self.code.is_block_cold(first) && !self.code.is_block_cold(second);
                match Some(second) == next || is_first_rare || first < block && Some(first) != next {
                    true => self.branch(test, first, second, next),
                    false => self.branch(test.opposite(), second, first, next),
                }
            }
            Kind::Return => self.epilogue(),
        }
    }

    fn branch(&mut self, test: Test, taken: Block, otherwise: Block, next: Option<Block>) {
        self.refer(&["j", test.name()].concat(), &[0x0f, 0x80 + test.0], Label::Block(taken));
        self.jump(otherwise, next);
    }

    fn jump(&mut self, target: Block, next: Option<Block>) {
        if Some(target) != next {
            self.refer("jmp", &[JUMP], Label::Block(target));
        }
    }

    fn refer(&mut self, name: &str, opcode: &[u8], label: Label) {
        self.out.list_instruction(|| format!("{name} {}", label_name(label)));
        let bytes = &mut self.out.object.code;
        bytes.extend(opcode.iter().chain(&[0; 4]));
        self.references.push((bytes.len() - 4, bytes.len(), label));
    }

    fn call(&mut self, callee: Callee) {
        match callee {
            Callee::Own(id) => {
                let Placed { offset, stack_bytes } = self.out.placed[&id];
                self.deepest_callee = self.deepest_callee.max(stack_bytes);
                self.labels.insert(Label::Function(id), offset);
                self.refer("call", &[NEAR_CALL], Label::Function(id));
            }
            Callee::Host(address) => {
                // Code without VEX prefixes is slow while the upper halves are in use.
                self.emit(&VZEROUPPER, 16, &[], 0);
                self.emit(&MOV_LONG, 8, &[Place::Register(RAX)], address as i64);
                self.emit(&CALL, 8, &[Place::Register(RAX)], 0);
            }
        }
    }
}

fn in_frame(offset: usize) -> Place<PReg> {
    Place::Memory(Address::at(Base::Frame, offset as i32))
}

fn label_name(label: Label) -> String {
    match label {
        Label::Block(block) => format!("block{}", block.index()),
        Label::Function(id) => id.to_string(),
        Label::Constants => "constants".into(),
        Label::Save => "save".into(),
        Label::Restore => "restore".into(),
    }
}
