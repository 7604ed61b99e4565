//! Names and source positions, and the instruction sets that carry them.

use crate::error::Result;
use crate::unit::Unit;
use crate::words::{Id, Instruction, Opcode};
use cranecl_ir::{FileId, Location};
use rustc_hash::FxHashMap;
use spirv::NonsemanticShaderDebuginfo100Op as DebugOp;
use std::num::NonZeroU32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InstructionSet {
    OpenCl,
    /// These sets number the instructions that they share alike.
    Debug,
    Ignored,
}

impl InstructionSet {
    pub fn named(name: &str) -> Result<Self> {
        Ok(match name {
            "OpenCL.std" => Self::OpenCl,
            "OpenCL.DebugInfo.100" | "SPIRV.debug" => Self::Debug,
            _ if name.starts_with("NonSemantic.Shader.DebugInfo.") => Self::Debug,
            _ if name.starts_with("NonSemantic.") || name == "DebugInfo" => Self::Ignored,
            _ => bail!("the instruction set {name:?} is not supported"),
        })
    }
}

#[derive(Default)]
pub struct Debugging<'a> {
    /// Each starts with its text, which is only decoded if it is wanted.
    strings: FxHashMap<Id, Instruction<'a>>,
    /// The strings that name sources and source variables.
    titles: FxHashMap<Id, Id>,
    files: FxHashMap<Id, FileId>,
}

/// What a debug instruction tells the translator.
pub enum Remark {
    Nothing,
    Position(Option<Location>),
    /// A variable, and the source variable that it stands for.
    Declaration(Id, Id),
}

impl<'a> Unit<'a> {
    /// Of an id that `OpName` or `OpString` gives a text, or of a source variable. It may be empty.
    pub fn name(&self, id: Id) -> String {
        let Debugging { strings, titles, .. } = &self.debugging;
        let text = strings.get(titles.get(&id).unwrap_or(&id)).copied();
        text.and_then(|mut text| text.string().ok()).unwrap_or_default()
    }

    pub fn instruction_set(&self, id: Id) -> Result<InstructionSet> {
        self.instruction_sets.get(&id).copied().ok_or_else(|| error!("{id} is no instruction set"))
    }

    /// Gives nothing for an instruction that has an effect.
    pub fn remark(&mut self, mut instruction: Instruction<'a>) -> Result<Option<Remark>> {
        Ok(Some(match instruction.op {
            Opcode::Name | Opcode::String => {
                self.debugging.strings.insert(instruction.id()?, instruction);
                Remark::Nothing
            }
            Opcode::Line => {
                Remark::Position(self.position(instruction.id()?, instruction.word()?, instruction.word()?))
            }
            Opcode::NoLine => Remark::Position(None),
            Opcode::Nop => Remark::Nothing,
            Opcode::ExtInst | Opcode::ExtInstWithForwardRefsKHR => {
                let (_type, id) = (instruction.id()?, instruction.id()?);
                match self.instruction_set(instruction.id()?)? {
                    InstructionSet::OpenCl => return Ok(None),
                    // Producers differ in these operands, and a fault in them changes no result.
                    InstructionSet::Debug => self.debug_instruction(id, instruction).unwrap_or(Remark::Nothing),
                    InstructionSet::Ignored => Remark::Nothing,
                }
            }
            _ => return Ok(None),
        }))
    }

    fn debug_instruction(&mut self, id: Id, mut operands: Instruction) -> Result<Remark> {
        Ok(match DebugOp::from_u32(operands.word()?) {
            Some(DebugOp::DebugSource | DebugOp::DebugLocalVariable) => {
                self.debugging.titles.insert(id, operands.id()?);
                Remark::Nothing
            }
            Some(DebugOp::DebugLine) => {
                let source = operands.id()?;
                let mut number = || Ok(self.integer(operands.id()?)? as u32);
                let (line, _last_line, column) = (number()?, number()?, number()?);
                Remark::Position(self.position(source, line, column))
            }
            Some(DebugOp::DebugNoLine) => Remark::Position(None),
            Some(DebugOp::DebugDeclare) => {
                let source_variable = operands.id()?;
                Remark::Declaration(operands.id()?, source_variable)
            }
            _ => Remark::Nothing,
        })
    }

    fn position(&mut self, source: Id, line: u32, column: u32) -> Option<Location> {
        let line = NonZeroU32::new(line)?;
        let file = self.debugging.files.get(&source).copied().or_else(|| {
            let name = Some(self.name(source)).filter(|name| !name.is_empty())?;
            Some(*self.debugging.files.entry(source).or_insert(self.module.files.push(name)))
        })?;
        Some(Location { file, line, column: column.max(1) })
    }
}
