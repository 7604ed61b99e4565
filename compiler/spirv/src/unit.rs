//! The pass over a module's declarations, and what it keeps for the functions.

use crate::constants::Constant;
use crate::debug::{Debugging, InstructionSet, Remark};
use crate::decorations::Annotations;
use crate::error::{Result, unsupported};
use crate::kernels::EntryPoints;
use crate::symbols::Functions;
use crate::types::{Type, Types};
use crate::words::{Cursor, Id, Instruction, Opcode};
use crate::{Input, support};
use cranecl_ir::{GlobalId, Module};
use rustc_hash::FxHashMap;
use spirv::{AddressingModel, Capability, MemoryModel, SourceLanguage};

/// As `OpSource` writes it.
const OPENCL_C_2_0: u32 = 200_000;

pub struct Unit<'a> {
    pub input: &'a Input<'a>,
    pub module: Module,
    pub annotations: Annotations<'a>,
    pub debugging: Debugging<'a>,
    pub instruction_sets: FxHashMap<Id, InstructionSet>,
    pub types: Types,
    pub constants: FxHashMap<Id, Constant>,
    pub constant_globals: FxHashMap<Id, GlobalId>,
    pub constant_bytes: u64,
    pub functions: Functions<'a>,
    pub entry_points: EntryPoints<'a>,
    pub uniform_groups: bool,
    pub may_enqueue: bool,
    /// The tags of the blocks that have kernels, by their function and the type of their literal.
    pub block_tags: FxHashMap<(Id, Type), GlobalId>,
    has_memory_model: bool,
}

impl<'a> Unit<'a> {
    pub fn read(words: &'a [u32], input: &'a Input<'a>) -> Result<Self> {
        let mut unit = Self {
            input,
            module: Module::default(),
            annotations: Annotations::default(),
            debugging: Debugging::default(),
            instruction_sets: FxHashMap::default(),
            types: Types::default(),
            constants: FxHashMap::default(),
            constant_globals: FxHashMap::default(),
            constant_bytes: 0,
            functions: Functions::default(),
            entry_points: EntryPoints::default(),
            uniform_groups: input.uniform_groups,
            may_enqueue: false,
            block_tags: FxHashMap::default(),
            has_memory_model: false,
        };
        let (mut cursor, mut position) = (Cursor::new(words), None);
        while !cursor.is_at_end() {
            let instruction = cursor.read()?;
            match unit.remark(instruction).map_err(|error| instruction.blame(error))? {
                Some(Remark::Position(stated)) => position = stated,
                Some(_) => {}
                None if instruction.op == Opcode::Function => unit.survey(instruction, &mut cursor, position.take())?,
                None => unit.declare(instruction).map_err(|error| instruction.blame(error))?,
            }
        }
        ensure!(unit.has_memory_model, "the module has no OpMemoryModel");
        Ok(unit)
    }

    pub fn translate(mut self) -> Result<Module> {
        self.add_kernels()?;
        if self.input.may_be_linked {
            self.add_exports()?;
        }
        self.translate_bodies()?;
        cranecl_ir::verify(&self.module).map_err(|error| error!("the module is not valid: {error}"))?;
        Ok(self.module)
    }

    fn declare(&mut self, mut instruction: Instruction<'a>) -> Result<()> {
        let device = self.input.device;
        match instruction.op {
            Opcode::Capability => {
                let capability = instruction.enumerant(Capability::from_u32)?;
                ensure!(
                    support::accepts_capability(device, capability),
                    "the capability {capability:?} is not supported"
                );
                self.may_enqueue |= capability == Capability::DeviceEnqueue;
            }
            Opcode::Extension => {
                let name = instruction.string()?;
                ensure!(support::accepts_extension(device, &name), "the extension {name:?} is not supported");
            }
            Opcode::ExtInstImport => {
                self.instruction_sets.insert(instruction.id()?, InstructionSet::named(&instruction.string()?)?);
            }
            Opcode::MemoryModel => {
                let addressing = instruction.enumerant(AddressingModel::from_u32)?;
                let memory = instruction.enumerant(MemoryModel::from_u32)?;
                let is_ours = (addressing, memory) == (AddressingModel::Physical64, MemoryModel::OpenCL);
                ensure!(is_ours, "the device needs Physical64 OpenCL, not {addressing:?} {memory:?}");
                self.has_memory_model = true;
            }
            Opcode::Source => {
                let is_opencl_c = instruction.word()? == SourceLanguage::OpenCL_C as u32;
                self.uniform_groups |= is_opencl_c && instruction.word()? < OPENCL_C_2_0;
            }
            Opcode::EntryPoint | Opcode::ExecutionMode | Opcode::ExecutionModeId => {
                self.entry_points.read(instruction)?
            }
            Opcode::AliasDomainDeclINTEL | Opcode::AliasScopeDeclINTEL | Opcode::AliasScopeListDeclINTEL => {}
            Opcode::DecorateId | Opcode::GroupDecorate => self.annotations.read(instruction)?,
            Opcode::TypeForwardPointer => self.declare_type(instruction)?,
            Opcode::Variable | Opcode::Undef => self.declare_value(instruction)?,
            op if op.is_annotation() => self.annotations.read(instruction)?,
            op if op.is_type() => self.declare_type(instruction)?,
            op if op.is_constant() => self.declare_value(instruction)?,
            op if op.is_debug() => {}
            _ => return unsupported(),
        }
        Ok(())
    }
}
