//! The decorations that matter here. The rest are hints, or need a capability that is refused.

use crate::error::Result;
use crate::words::{Id, Instruction, Opcode};
use rustc_hash::FxHashMap;
use spirv::{BuiltIn, Decoration, FPRoundingMode, FunctionParameterAttribute as Attribute, LinkageType};
use std::rc::Rc;

/// No specification has it, but `llvm-spirv` gives it to its own helper functions.
const INTERNAL_LINKAGE: u32 = 0x7fff_fffe;

#[derive(Clone, Default)]
pub struct Decorations {
    pub alignment: Option<u32>,
    /// The constant that gives the alignment.
    pub alignment_id: Option<Id>,
    pub built_in: Option<BuiltIn>,
    pub linkage: Option<(Rc<str>, LinkageType)>,
    pub rounding: Option<FPRoundingMode>,
    pub specialisation: Option<u32>,
    pub stride: Option<u32>,
    pub is_by_value: bool,
    pub is_packed: bool,
    pub is_restrict: bool,
    pub is_saturated: bool,
    pub is_unwritten: bool,
    pub is_volatile: bool,
}

#[derive(Default)]
pub struct Annotations<'a> {
    decorations: FxHashMap<Id, Decorations>,
    /// What follows the target, so that a group's decorations can be applied again.
    written: FxHashMap<Id, Vec<Instruction<'a>>>,
    plain: Decorations,
}

/// No real group has more, and each of them is applied to each of the group's targets.
const MAX_GROUP_DECORATIONS: usize = 255;

impl<'a> Annotations<'a> {
    pub fn of(&self, id: Id) -> &Decorations {
        self.decorations.get(&id).unwrap_or(&self.plain)
    }

    pub fn read(&mut self, mut instruction: Instruction<'a>) -> Result<()> {
        match instruction.op {
            Opcode::Decorate | Opcode::DecorateId => {
                let target = instruction.id()?;
                self.written.entry(target).or_default().push(instruction);
                self.decorations.entry(target).or_default().add(instruction)
            }
            Opcode::GroupDecorate => {
                let group = self.written.get(&instruction.id()?).map_or(&[][..], Vec::as_slice);
                ensure!(group.len() <= MAX_GROUP_DECORATIONS, "a group has over {MAX_GROUP_DECORATIONS} decorations");
                instruction.rest().iter().try_for_each(|&target| {
                    let decorations = self.decorations.entry(Id(target)).or_default();
                    group.iter().try_for_each(|&decoration| decorations.add(decoration))
                })
            }
            Opcode::MemberDecorate => {
                let (_structure, _member) = (instruction.id()?, instruction.word()?);
                let decoration = instruction.enumerant(Decoration::from_u32)?;
                ensure!(decoration != Decoration::Offset, "the decoration Offset is not supported");
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

impl Decorations {
    fn add(&mut self, mut operands: Instruction) -> Result<()> {
        match operands.enumerant(Decoration::from_u32)? {
            Decoration::Alignment => self.alignment = Some(operands.word()?),
            Decoration::AlignmentId => self.alignment_id = Some(operands.id()?),
            Decoration::ArrayStride => self.stride = Some(operands.word()?),
            Decoration::BuiltIn => self.built_in = Some(operands.enumerant(BuiltIn::from_u32)?),
            Decoration::CPacked => self.is_packed = true,
            Decoration::FPRoundingMode => self.rounding = Some(operands.enumerant(FPRoundingMode::from_u32)?),
            Decoration::FuncParamAttr => match operands.enumerant(Attribute::from_u32)? {
                Attribute::ByVal => self.is_by_value = true,
                Attribute::NoAlias => self.is_restrict = true,
                Attribute::NoWrite => self.is_unwritten = true,
                _ => {}
            },
            Decoration::LinkageAttributes => {
                let name = operands.string()?.into();
                if { operands }.word()? != INTERNAL_LINKAGE {
                    self.linkage = Some((name, operands.enumerant(LinkageType::from_u32)?));
                }
            }
            Decoration::Restrict => self.is_restrict = true,
            Decoration::SaturatedConversion => self.is_saturated = true,
            Decoration::SpecId => self.specialisation = Some(operands.word()?),
            Decoration::Volatile => self.is_volatile = true,
            _ => {}
        }
        Ok(())
    }
}
