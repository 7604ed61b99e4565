//! The values that are declared outside functions: constants, and the addresses of variables.

use crate::error::{Result, unsupported};
use crate::types::Type;
use crate::unit::Unit;
use crate::words::{Id, Instruction, Opcode};
use cranecl_ir::{AddressSpace, Global, GlobalId, Initialiser, Linkage, SamplerBits, Scalar};
use spirv::{BuiltIn, SamplerAddressingMode as Addressing, SamplerFilterMode};
use std::rc::Rc;

/// Of all initialisers together. Each part counts as a byte more, as a few instructions can describe very many.
const MAX_CONSTANT_BYTES: u64 = 512 << 20;
const MAX_ALIGNMENT: u64 = 1 << 28;

/// A scalar, to which the address of a variable may be added.
#[derive(Clone, Copy, Default)]
pub struct Lane {
    pub bits: u64,
    pub base: Option<GlobalId>,
}

#[derive(Clone)]
pub enum Form {
    Lanes(Rc<[Lane]>),
    /// Of an aggregate.
    Parts(Rc<[Id]>),
    Null,
    Undefined,
    /// The address of a built-in variable.
    BuiltIn(BuiltIn),
}

impl Form {
    fn of_bits(bits: u64) -> Self {
        Self::Lanes([Lane { bits, base: None }].into())
    }
}

#[derive(Clone)]
pub struct Constant {
    pub ty: Type,
    pub form: Form,
}

impl Unit<'_> {
    pub fn constant(&self, id: Id) -> Result<&Constant> {
        self.constants.get(&id).ok_or_else(|| error!("{id} is no value that is defined here"))
    }

    fn scalar(&self, id: Id) -> Result<Lane> {
        match &self.constant(id)?.form {
            Form::Lanes(lanes) if lanes.len() == 1 => Ok(lanes[0]),
            Form::Null | Form::Undefined => Ok(Lane::default()),
            _ => bail!("{id} is no scalar constant"),
        }
    }

    pub fn integer(&self, id: Id) -> Result<u64> {
        let is_integer = |constant: &Constant| constant.ty.number().is_ok_and(|number| number.ty.scalar.is_integer());
        ensure!(self.constants.get(&id).is_some_and(is_integer), "{id} is no integer constant");
        Ok(self.scalar(id)?.bits)
    }

    pub fn declare_value(&mut self, mut instruction: Instruction) -> Result<()> {
        let (ty, id) = (self.types.get(instruction.id()?)?, instruction.id()?);
        ty.lowered()?;
        let given = self.annotations.of(id).specialisation.and_then(|key| self.input.specialisation.get(&key)).copied();
        let scalar = ty.number().ok().filter(|number| !number.ty.is_vector());
        let is_bool = scalar.is_some_and(|number| number.ty.scalar == Scalar::Bool);
        let form = match (instruction.op, scalar) {
            (Opcode::ConstantTrue, _) if is_bool => Form::of_bits(1),
            (Opcode::ConstantFalse, _) if is_bool => Form::of_bits(0),
            (op @ (Opcode::SpecConstantTrue | Opcode::SpecConstantFalse), _) if is_bool => {
                Form::of_bits(given.map_or(op == Opcode::SpecConstantTrue, |bits| bits != 0).into())
            }
            (Opcode::Constant, Some(number)) => Form::of_bits(instruction.literal(number.bits)?),
            (Opcode::SpecConstant, Some(number)) => {
                Form::of_bits(given.unwrap_or(instruction.literal(number.bits)?) & u64::MAX >> (64 - number.bits))
            }
            (Opcode::ConstantComposite | Opcode::SpecConstantComposite, _) => self.composite(ty, instruction.rest())?,
            (Opcode::ConstantSampler, _) if ty == Type::Sampler => Form::of_bits(sampler(instruction)?.into()),
            (Opcode::ConstantNull, _) => Form::Null,
            (Opcode::Undef, _) => Form::Undefined,
            (Opcode::SpecConstantOp, _) => self.evaluate(ty, id, instruction)?,
            (Opcode::Variable, _) => self.variable(ty, id, instruction)?,
            _ => return unsupported(),
        };
        ensure!(self.constants.insert(id, Constant { ty, form }).is_none(), "{id} is defined twice");
        Ok(())
    }

    fn composite(&self, ty: Type, parts: &[u32]) -> Result<Form> {
        let is_whole = parts.len() as u64 == self.types.part_count(ty) && (ty.is_aggregate() || !parts.is_empty());
        ensure!(is_whole, "it has the wrong number of parts");
        let parts: Rc<[Id]> = parts.iter().copied().map(Id).collect();
        for (index, &part) in (0..).zip(&*parts) {
            self.constant(part)?.ty.expect(self.types.part(ty, index)?.0)?;
        }
        if ty.is_aggregate() {
            return Ok(Form::Parts(parts));
        }
        parts.iter().map(|&part| self.scalar(part)).collect::<Result<_>>().map(Form::Lanes)
    }

    /// Of a variable that holds this type.
    pub fn alignment(&self, variable: Id, ty: Type) -> Result<u32> {
        let decorations = self.annotations.of(variable);
        let stated = match decorations.alignment_id {
            Some(constant) => self.integer(constant)?,
            None => decorations.alignment.unwrap_or(1).into(),
        };
        ensure!(stated.is_power_of_two() && stated <= MAX_ALIGNMENT, "{stated} is no valid alignment");
        Ok(self.types.layout(ty)?.align.max(stated as u32))
    }

    fn variable(&mut self, pointer: Type, id: Id, mut operands: Instruction) -> Result<Form> {
        if let Some(built_in) = self.annotations.of(id).built_in {
            return Ok(Form::BuiltIn(built_in));
        }
        let (space, ty, _class) = (pointer.space()?, self.types.pointee(pointer)?, operands.word()?);
        let may_be_global = !matches!(space, AddressSpace::Private | AddressSpace::Generic);
        ensure!(may_be_global, "a variable outside functions can't have this storage class");
        let (name, linkage, is_imported) = self.symbol(id)?;
        let initialiser = match operands.optional_word().map(Id) {
            Some(value) => {
                self.constant(value)?.ty.expect(ty)?;
                Some(self.initialiser(value)?)
            }
            None => (!is_imported).then(Initialiser::default),
        };
        let is_plain = |data: &Initialiser| data.bytes.is_empty() && data.addresses.is_empty();
        let is_local = space == AddressSpace::Local;
        ensure!(!is_local || initialiser.iter().all(is_plain), "a Workgroup variable can't start with a value");
        let (bytes, align) = (self.types.value_bytes(ty)?.into(), self.alignment(id, ty)?);
        let global = self.module.globals.push(Global { name, linkage, space, bytes, align, initialiser });
        Ok(Form::Lanes([Lane { bits: 0, base: Some(global) }].into()))
    }

    /// The constant memory that holds an aggregate.
    pub fn constant_data(&mut self, id: Id) -> Result<GlobalId> {
        if let Some(&global) = self.constant_globals.get(&id) {
            return Ok(global);
        }
        let ty = self.constant(id)?.ty;
        let global = Global {
            name: String::new(),
            linkage: Linkage::Internal,
            space: AddressSpace::Constant,
            bytes: self.types.value_bytes(ty)?.into(),
            align: self.types.layout(ty)?.align,
            initialiser: Some(self.initialiser(id)?),
        };
        Ok(*self.constant_globals.entry(id).or_insert(self.module.globals.push(global)))
    }

    fn initialiser(&mut self, id: Id) -> Result<Initialiser> {
        let (mut data, mut waiting) = (Initialiser::default(), vec![(id, 0)]);
        while let Some((id, offset)) = waiting.pop() {
            let (Constant { ty, form }, before) = (self.constant(id)?.clone(), data.bytes.len() as u64);
            let end = if matches!(form, Form::Lanes(_)) { offset + self.types.layout(ty)?.bytes } else { 0 };
            self.constant_bytes += 1 + end.saturating_sub(before);
            ensure!(self.constant_bytes <= MAX_CONSTANT_BYTES, "constants take over {MAX_CONSTANT_BYTES} bytes");
            match form {
                Form::Null | Form::Undefined => {}
                Form::BuiltIn(_) => bail!("the address of a built-in variable is no constant"),
                Form::Parts(parts) => {
                    for (index, &part) in parts.iter().enumerate().rev() {
                        waiting.push((part, offset + self.types.part(ty, index as u64)?.1));
                    }
                }
                Form::Lanes(lanes) => {
                    let width = ty.lowered()?.scalar.bytes().max(1) as usize;
                    data.bytes.resize(offset as usize, 0);
                    for lane in &*lanes {
                        data.addresses.extend(lane.base.map(|base| (data.bytes.len() as u64, base)));
                        data.bytes.extend(&lane.bits.to_le_bytes()[..width]);
                    }
                }
            }
        }
        Ok(data)
    }
}

fn sampler(mut operands: Instruction) -> Result<u32> {
    let addressing = match operands.enumerant(Addressing::from_u32)? {
        Addressing::None => SamplerBits::ADDRESS_NONE,
        Addressing::ClampToEdge => SamplerBits::ADDRESS_CLAMP_TO_EDGE,
        Addressing::Clamp => SamplerBits::ADDRESS_CLAMP,
        Addressing::Repeat => SamplerBits::ADDRESS_REPEAT,
        Addressing::RepeatMirrored => SamplerBits::ADDRESS_MIRRORED_REPEAT,
    };
    let coordinates = if operands.word()? == 0 { 0 } else { SamplerBits::NORMALIZED_COORDS };
    let filter = match operands.enumerant(SamplerFilterMode::from_u32)? {
        SamplerFilterMode::Nearest => SamplerBits::FILTER_NEAREST,
        SamplerFilterMode::Linear => SamplerBits::FILTER_LINEAR,
    };
    Ok(addressing | coordinates | filter)
}
