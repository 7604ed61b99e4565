//! Calls of OpenCL C's built-in functions, whose symbols spell out their parameters' types.

use super::{Operand, Translator};
use crate::error::Result;
use crate::types::Type;
use crate::words::Instruction;
use cranecl_ir::{
    self as ir, AddressSpace, CastOp, Condition, Emit, ImageAccess, ImageKind, Op, Scalar, Value, Values,
};

/// A module's integers have none, so each instruction says which overload it means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    Signed,
    Unsigned,
}

#[derive(Clone)]
pub enum Argument {
    Number(Value, Sign),
    /// With its type's spelling.
    Other(Value, String),
}

impl Argument {
    fn value(&self) -> Value {
        let (Self::Number(value, _) | Self::Other(value, _)) = self;
        *value
    }

    pub fn pointer(pointer: Operand, pointee: &str) -> Result<Self> {
        let space = match pointer.ty.space()? {
            AddressSpace::Private => "private",
            AddressSpace::Global => "global",
            AddressSpace::Constant => "constant",
            AddressSpace::Local => "local",
            AddressSpace::Generic => "generic",
        };
        Ok(Self::Other(pointer.value, format!("{space} {pointee}*")))
    }

    pub fn image(image: Operand) -> Result<Self> {
        let Type::Image(kind, access) = image.ty else { bail!("an image is needed") };
        let access = match access {
            ImageAccess::ReadOnly => "read_only",
            ImageAccess::WriteOnly => "write_only",
            ImageAccess::ReadWrite => "read_write",
        };
        Ok(Self::Other(image.value, format!("{access} {}", spell_image(kind))))
    }
}

pub fn spell_number(ty: ir::Type, sign: Sign) -> String {
    let prefix = if ty.scalar.is_integer() && sign == Sign::Unsigned { "u" } else { "" };
    let name = match ty.scalar {
        Scalar::I8 => "char",
        Scalar::I16 => "short",
        Scalar::I32 => "int",
        Scalar::I64 => "long",
        Scalar::F16 => "half",
        Scalar::F32 => "float",
        Scalar::F64 => "double",
        Scalar::Bool => "bool",
        Scalar::Void | Scalar::Pointer(_) => "void",
    };
    [prefix, name, &width_suffix(ty)].concat()
}

/// As in `float4` and `vload4`.
pub fn width_suffix(ty: ir::Type) -> String {
    if ty.is_vector() { ty.lanes.to_string() } else { String::new() }
}

/// As in `intel_sub_group_block_read_us4`.
pub fn block_function(direction: &str, ty: ir::Type) -> String {
    let element = spell_number(ty.lane(), Sign::Unsigned);
    format!("intel_sub_group_block_{direction}_{}{}", &element[..2], width_suffix(ty))
}

pub fn spell_image(kind: ImageKind) -> &'static str {
    match kind {
        ImageKind::Image1d => "image1d_t",
        ImageKind::Image1dBuffer => "image1d_buffer_t",
        ImageKind::Image1dArray => "image1d_array_t",
        ImageKind::Image2d => "image2d_t",
        ImageKind::Image2dArray => "image2d_array_t",
        ImageKind::Image2dDepth => "image2d_depth_t",
        ImageKind::Image2dArrayDepth => "image2d_array_depth_t",
        ImageKind::Image3d => "image3d_t",
    }
}

impl Translator<'_, '_> {
    /// The next operand, a number. The library takes an `int` for a truth.
    pub(super) fn argument(&mut self, operands: &mut Instruction, sign: Sign) -> Result<Argument> {
        let Operand { value, ty } = self.next(operands)?;
        let number = ty.number()?;
        ensure!(!number.is_odd(), "it does not take integers of {} bits", number.bits);
        Ok(match number.ty.scalar {
            Scalar::Bool => Argument::Number(self.resize(value, Scalar::I32, CastOp::ZeroExtend), Sign::Signed),
            _ => Argument::Number(value, sign),
        })
    }

    /// The next operand, as an unsigned integer of this width.
    pub(super) fn count(&mut self, operands: &mut Instruction, scalar: Scalar) -> Result<Argument> {
        Ok(Argument::Number(self.unsigned(operands, scalar)?, Sign::Unsigned))
    }

    /// Turns the library's `int` into a truth, where the instruction gives one.
    pub(super) fn as_result(&mut self, value: Value, ty: Type) -> Result<Value> {
        let needs_test = ty.number()?.ty.scalar == Scalar::Bool && self.type_of(value).scalar != Scalar::Bool;
        Ok(if needs_test { self.compare_constant(Condition::Ne, value, 0) } else { value })
    }

    fn symbol(&self, name: &str, arguments: &[Argument], shaped: fn(ir::Type) -> ir::Type) -> String {
        let spellings = arguments.iter().map(|argument| match argument {
            Argument::Number(value, sign) => spell_number(shaped(self.type_of(*value)), *sign),
            Argument::Other(_, spelling) => spelling.clone(),
        });
        format!("{name}({})", Vec::from_iter(spellings).join(","))
    }

    fn result_of(&self, function: ir::FunctionId) -> ir::Type {
        self.unit.module.functions[function].signature.results.first().copied().unwrap_or(ir::Type::VOID)
    }

    pub(super) fn library(&mut self, name: &str, arguments: &[Argument]) -> Result<Value> {
        let symbol = self.symbol(name, arguments, |ty| ty);
        let Some(function) = self.unit.builtin(&symbol) else { bail!("OpenCL has no operation {symbol}") };
        let values = Values::from_iter(arguments.iter().map(Argument::value));
        Ok(self.emit(Op::Call(function), self.result_of(function), &values))
    }

    /// For a function of numbers that has no effects. Most have one scalar form, which serves each lane.
    pub(super) fn lanewise(&mut self, name: &str, arguments: &[Argument]) -> Result<Value> {
        let lanes = arguments.iter().map(|argument| self.type_of(argument.value()).lanes).max().unwrap_or(1);
        let has_own_form = lanes == 1 || self.unit.builtin(&self.symbol(name, arguments, |ty| ty)).is_some();
        let scalar_form = (!has_own_form).then(|| self.unit.builtin(&self.symbol(name, arguments, ir::Type::lane)));
        let Some(function) = scalar_form.flatten() else { return self.library(name, arguments) };
        let widened = |value| if self.type_of(value).is_vector() { value } else { self.splat(value, lanes) };
        let values = Values::from_iter(arguments.iter().map(Argument::value).map(widened));
        Ok(self.emit(Op::CallEachLane(function), self.result_of(function).with_lanes(lanes), &values))
    }

    /// Calls a function once for each lane of its first `vectors` arguments.
    pub(super) fn for_each_lane(&mut self, name: &str, arguments: &[Argument], vectors: usize) -> Result<Value> {
        let lanes = (0..self.type_of(arguments[0].value()).lanes).map(|lane| {
            let mut arguments = arguments.to_vec();
            for argument in &mut arguments[..vectors] {
                let (Argument::Number(value, _) | Argument::Other(value, _)) = argument;
                *value = self.extract(*value, lane);
            }
            self.library(name, &arguments)
        });
        let lanes = lanes.collect::<Result<Values>>()?;
        Ok(self.build(&lanes))
    }
}
