//! A function's frame, and the code that sets it up and takes it down.
//!
//! From the stack pointer up, it holds what selection asked for, spilled values, saved registers and the stack pointer
//! as it was before it was aligned. So no register is needed for a frame pointer.

use super::{LINE_BYTES, Label, Writer, in_frame};
use crate::X86;
use crate::code::{Code, Kind, Place, SPILL_UNIT_BYTES};
use crate::convention::{INTEGER, RAX, RSP, VECTOR};
use crate::table::*;
use regalloc2::{Edit, Output, PReg, PRegSet};

const PAGE_BYTES: usize = 4096;
const WORD_BYTES: usize = 8;
/// What a callee keeps of a vector register, where it keeps any.
const KEPT_VECTOR_BYTES: u8 = 16;

pub(super) struct Frame {
    pub spills: usize,
    pushed: Vec<PReg>,
    /// Each with its offset: the caller's, and those that a rare call must leave as they were.
    kept_vectors: Vec<(PReg, usize)>,
    around_rare_calls: Vec<(PReg, usize)>,
    has_rare_calls: bool,
    old_pointer: usize,
}

impl Frame {
    pub fn new(machine: X86, code: &Code, allocation: &Output) -> Self {
        let moved = allocation.edits.iter().map(|(_, Edit::Move { to, .. })| to);
        let mut used: PRegSet = allocation.allocs.iter().chain(moved).filter_map(|each| each.as_reg()).collect();
        code.instructions.iter().for_each(|instruction| used.union_from(instruction.clobbers));
        let kept = |class| {
            used.into_iter().filter(move |&each| each.class() == class && machine.convention.is_kept_by_callee(each))
        };
        let has_rare_calls = code.instructions.iter().any(|instruction| matches!(instruction.kind, Kind::RareCall(_)));
        let at_risk = (used & machine.changed_by_calls()).into_iter().filter(|&each| has_rare_calls && each != RAX);

        let spills = code.frame_bytes.next_multiple_of(LINE_BYTES);
        let mut end = spills + allocation.num_spillslots * SPILL_UNIT_BYTES;
        let mut room = |register: PReg, vector_bytes: u8| {
            let bytes = if register.class() == VECTOR { vector_bytes.into() } else { WORD_BYTES };
            end = end.next_multiple_of(bytes) + bytes;
            (register, end - bytes)
        };
        Self {
            spills,
            pushed: kept(INTEGER).collect(),
            kept_vectors: kept(VECTOR).map(|register| room(register, KEPT_VECTOR_BYTES)).collect(),
            around_rare_calls: at_risk.map(|register| room(register, code.vector_bytes)).collect(),
            has_rare_calls,
            old_pointer: room(RSP, 0).1,
        }
    }

    fn bytes(&self) -> usize {
        self.old_pointer + WORD_BYTES
    }

    /// With the return address, that of a subroutine, and what aligning may skip.
    pub fn stack_bytes(&self) -> usize {
        self.bytes() + (self.pushed.len() + 2) * WORD_BYTES + LINE_BYTES
    }
}

impl Writer<'_> {
    pub(super) fn prologue(&mut self) {
        let [rax, rsp] = [RAX, RSP].map(Place::Register);
        for register in self.frame.pushed.clone() {
            self.emit(&PUSH, 8, &[Place::Register(register)], 0);
        }
        self.transfer(rax, rsp);
        // Each page is touched in turn, or a stack's guard page could be stepped over.
        let step = PAGE_BYTES - 2 * LINE_BYTES;
        for _ in 0..self.frame.bytes() / step {
            self.emit(&SUB[1], 8, &[rsp], step as i64);
            self.transfer(in_frame(0), rax);
        }
        self.emit(&SUB[1], 8, &[rsp], (self.frame.bytes() % step) as i64);
        self.emit(&AND[1], 8, &[rsp], -(LINE_BYTES as i64));
        self.transfer(in_frame(self.frame.old_pointer), rax);
        for (register, offset) in self.frame.kept_vectors.clone() {
            self.emit(&VMOVUPS_TO, KEPT_VECTOR_BYTES, &[in_frame(offset), Place::Register(register)], 0);
        }
    }

    pub(super) fn epilogue(&mut self) {
        for (register, offset) in self.frame.kept_vectors.clone() {
            self.emit(&VMOVUPS, KEPT_VECTOR_BYTES, &[Place::Register(register), in_frame(offset)], 0);
        }
        self.transfer(Place::Register(RSP), in_frame(self.frame.old_pointer));
        for register in self.frame.pushed.clone().into_iter().rev() {
            self.emit(&POP, 8, &[Place::Register(register)], 0);
        }
        if self.code.vector_bytes > KEPT_VECTOR_BYTES {
            self.emit(&VZEROUPPER, 16, &[], 0);
        }
        self.emit(&RET, 8, &[], 0);
    }

    pub(super) fn subroutines(&mut self) {
        if !self.frame.has_rare_calls {
            return;
        }
        for label in [Label::Save, Label::Restore] {
            self.bind(label);
            for (register, offset) in self.frame.around_rare_calls.clone() {
                // The return address has moved the stack pointer.
                let (register, saved) = (Place::Register(register), in_frame(offset + WORD_BYTES));
                if label == Label::Save { self.transfer(saved, register) } else { self.transfer(register, saved) }
            }
            self.emit(&RET, 8, &[], 0);
        }
    }
}
