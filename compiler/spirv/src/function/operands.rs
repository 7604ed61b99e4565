//! From ids to values, and back.

use super::{Operand, Translator};
use crate::constants::{Constant, Form, Lane};
use crate::error::Result;
use crate::types::{Number, Type};
use crate::words::{Id, Instruction};
use cranecl_ir::{self as ir, Access, BinaryOp, CastOp, Emit, Op, Scalar, Value, Values};

impl Translator<'_, '_> {
    pub(super) fn define(&mut self, id: Id, ty: Type, mut value: Value) -> Result<()> {
        let found = self.type_of(value);
        if ty == Type::Void && found == ir::Type::VOID {
            return Ok(());
        }
        let wanted = ty.lowered()?;
        ensure!(found == wanted || ty.is_aggregate() && found.scalar.is_pointer(), "it gives {found}, not {wanted}");
        if let Type::Number(number) = ty
            && number.is_odd()
        {
            value = self.binary_constant(BinaryOp::And, value, (1 << number.bits) - 1);
        }
        let is_new = self.values.insert(id, Operand { value, ty }).is_none() && !self.unit.constants.contains_key(&id);
        ensure!(is_new, "{id} is defined twice");
        Ok(())
    }

    /// What is declared outside the function is written out at each use.
    pub(super) fn operand(&mut self, id: Id) -> Result<Operand> {
        if let Some(&known) = self.values.get(&id) {
            return Ok(known);
        }
        let Constant { ty, form } = self.unit.constant(id)?.clone();
        let lowered = ty.lowered()?;
        let value = match form {
            Form::Undefined => self.undefined(ty)?,
            Form::BuiltIn(built_in) => return self.built_in_variable(id, built_in, ty),
            Form::Null if ty.is_aggregate() => {
                let (address, bytes) = (self.temporary(ty)?, self.unit.types.value_bytes(ty)?);
                let access = Access::aligned(self.unit.types.layout(ty)?.align);
                self.emit(Op::Clear(bytes, access), ir::Type::VOID, &[address]);
                address
            }
            Form::Null => self.constant(lowered, 0),
            Form::Parts(_) => {
                let global = self.unit.constant_data(id)?;
                self.global_address(global)
            }
            Form::Lanes(lanes) if lanes.iter().all(|lane| lane.base.is_none() && lane.bits == lanes[0].bits) => {
                self.constant(lowered, lanes[0].bits)
            }
            Form::Lanes(lanes) => {
                let lanes: Values = lanes.iter().map(|&lane| self.lane(lane, lowered.lane())).collect();
                self.build(&lanes)
            }
        };
        Ok(Operand { value, ty })
    }

    fn lane(&mut self, Lane { bits, base }: Lane, ty: ir::Type) -> Value {
        let Some(global) = base else { return self.constant(ty, bits) };
        let start = self.global_address(global);
        let address = self.pointer_offset(start, bits as i64);
        self.bitcast(address, ty)
    }

    fn global_address(&mut self, global: ir::GlobalId) -> Value {
        self.emit(Op::GlobalAddress(global), ir::Type::pointer(self.unit.module.globals[global].space), &[])
    }

    pub(super) fn undefined(&mut self, ty: Type) -> Result<Value> {
        if ty.is_aggregate() { self.temporary(ty) } else { Ok(self.undef(ty.lowered()?)) }
    }

    pub(super) fn next(&mut self, operands: &mut Instruction) -> Result<Operand> {
        self.operand(operands.id()?)
    }

    pub(super) fn of_type(&mut self, operands: &mut Instruction, ty: Type) -> Result<Value> {
        let operand = self.next(operands)?;
        operand.ty.expect(ty).map(|()| operand.value)
    }

    pub(super) fn number(&mut self, operands: &mut Instruction) -> Result<Value> {
        let operand = self.next(operands)?;
        operand.ty.number().map(|_| operand.value)
    }

    pub(super) fn pointer(&mut self, operands: &mut Instruction) -> Result<Operand> {
        let operand = self.next(operands)?;
        operand.ty.space().map(|_| operand)
    }

    /// An integer whose sign fills the bits beyond its width.
    pub(super) fn signed(&mut self, operands: &mut Instruction) -> Result<Value> {
        let Operand { value, ty } = self.next(operands)?;
        let Number { ty, bits } = ty.number()?;
        let unused = u64::from(ty.scalar.bits()) - u64::from(bits);
        if unused == 0 {
            return Ok(value);
        }
        let raised = self.binary_constant(BinaryOp::Shl, value, unused);
        Ok(self.binary_constant(BinaryOp::AShr, raised, unused))
    }

    /// An unsigned integer of any width, in lanes of this one.
    pub(super) fn unsigned(&mut self, operands: &mut Instruction, to: Scalar) -> Result<Value> {
        let value = self.number(operands)?;
        self.resized(value, to, CastOp::ZeroExtend)
    }

    pub(super) fn resized(&mut self, value: Value, to: Scalar, extension: CastOp) -> Result<Value> {
        let from = self.type_of(value);
        ensure!(!from.scalar.is_float() && !from.scalar.is_pointer() && to.is_integer(), "integers are needed");
        Ok(match self.body().constant(value) {
            Some(bits) => self.constant(from.with_scalar(to), ir::eval::cast(extension, from.scalar, to, bits)),
            None => self.resize(value, to, extension),
        })
    }

    pub(super) fn bitcast(&mut self, value: Value, to: ir::Type) -> Value {
        if self.type_of(value) == to { value } else { self.cast(CastOp::Bitcast, to, value) }
    }

    pub(super) fn lanes(&mut self, value: Value) -> Values {
        (0..self.type_of(value).lanes).map(|lane| self.extract(value, lane)).collect()
    }
}
