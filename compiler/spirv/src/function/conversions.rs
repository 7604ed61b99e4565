//! Conversions of numbers and of pointers.

use super::{Operand, Sign, Site, Translator, spell_number};
use crate::error::{Result, unsupported};
use crate::types::Type;
use crate::words::Opcode::*;
use cranecl_ir::{self as ir, AddressSpace, CastOp, Emit, Op, Scalar, Value};
use spirv::FPRoundingMode;

/// As in `convert_int_rte`.
pub fn rounding_suffix(mode: Option<FPRoundingMode>) -> &'static str {
    match mode {
        None => "",
        Some(FPRoundingMode::RTE) => "_rte",
        Some(FPRoundingMode::RTZ) => "_rtz",
        Some(FPRoundingMode::RTP) => "_rtp",
        Some(FPRoundingMode::RTN) => "_rtn",
    }
}

impl Translator<'_, '_> {
    pub(super) fn conversion(&mut self, site: &mut Site) -> Result<Value> {
        use Sign::*;
        let (op, from, to) = match site.op {
            ConvertFToU => (CastOp::FloatToUnsigned, Signed, Unsigned),
            ConvertFToS => (CastOp::FloatToSigned, Signed, Signed),
            ConvertSToF => (CastOp::SignedToFloat, Signed, Signed),
            ConvertUToF => (CastOp::UnsignedToFloat, Unsigned, Signed),
            FConvert => (CastOp::FloatResize, Signed, Signed),
            UConvert => (CastOp::ZeroExtend, Unsigned, Unsigned),
            SConvert => (CastOp::SignExtend, Signed, Signed),
            SatConvertSToU => (CastOp::SignExtend, Signed, Unsigned),
            SatConvertUToS => (CastOp::ZeroExtend, Unsigned, Signed),
            Bitcast => return self.reinterpretation(site),
            _ => return self.pointer_conversion(site),
        };
        let (result, decorations) = (site.ty.number()?, self.unit.annotations.of(site.id));
        let is_saturated = decorations.is_saturated || matches!(site.op, SatConvertSToU | SatConvertUToS);
        let suffixes = [if is_saturated { "_sat" } else { "" }, rounding_suffix(decorations.rounding)].concat();
        if !suffixes.is_empty() {
            ensure!(!result.is_odd(), "it does not saturate or round to {} bits", result.bits);
            let argument = self.argument(&mut site.operands, from)?;
            return self.lanewise(&format!("convert_{}{suffixes}", spell_number(result.ty.lane(), to)), &[argument]);
        }
        let value = if from == Signed { self.signed(&mut site.operands)? } else { self.number(&mut site.operands)? };
        match op {
            CastOp::ZeroExtend | CastOp::SignExtend => self.resized(value, result.ty.scalar, op),
            CastOp::FloatResize if self.type_of(value) == result.ty => Ok(value),
            _ => Ok(self.cast(op, result.ty, value)),
        }
    }

    fn reinterpretation(&mut self, site: &mut Site) -> Result<Value> {
        let (Operand { value, ty }, result) = (self.next(&mut site.operands)?, site.ty.lowered()?);
        let bits = |ty| match ty {
            Type::Number(number) => Ok(u32::from(number.bits) * u32::from(number.ty.lanes)),
            Type::Aggregate(_) => bail!("it does not take aggregates"),
            _ => Ok(64),
        };
        ensure!(bits(ty)? == bits(site.ty)?, "the two types differ in size");
        if self.type_of(value).scalar == Scalar::Bool && !result.is_vector() {
            let mask = self.emit(Op::MaskBits, ir::Type::I64, &[value]);
            return self.resized(mask, result.scalar, CastOp::ZeroExtend);
        }
        let is_odd = |ty: Type| ty.number().is_ok_and(|number| number.is_odd());
        // Three lanes fill an integer of 24 or 48 bits, which is held in the room of four.
        let is_triple =
            |ty: Type| ty.number().is_ok_and(|number| number.ty.lanes == 3 && number.bits >= 8) && !is_odd(ty);
        let found = self.type_of(value);
        if is_triple(ty) && !result.is_vector() {
            let mut lanes = self.lanes(value);
            lanes.push(self.constant(found.lane(), 0));
            let padded = self.build(&lanes);
            return Ok(self.bitcast(padded, result));
        }
        if is_triple(site.ty) && !found.is_vector() {
            let padded = self.bitcast(value, result.with_lanes(4));
            let lanes = self.lanes(padded);
            return Ok(self.build(&lanes[..3]));
        }
        ensure!(ty == site.ty || !is_odd(ty) && !is_odd(site.ty), "it does not take integers of an odd width");
        Ok(self.bitcast(value, result))
    }

    fn pointer_conversion(&mut self, site: &mut Site) -> Result<Value> {
        let result = site.ty.lowered()?;
        if site.op == ConvertPtrToU {
            let pointer = self.pointer(&mut site.operands)?.value;
            let address = self.bitcast(pointer, ir::Type::I64);
            return self.resized(address, result.scalar, CastOp::ZeroExtend);
        }
        let space = site.ty.space()?;
        let source = match site.op {
            ConvertUToPtr => self.unsigned(&mut site.operands, Scalar::I64)?,
            PtrCastToGeneric | GenericCastToPtr | GenericCastToPtrExplicit => self.pointer(&mut site.operands)?.value,
            _ => return unsupported(),
        };
        let converted = self.bitcast(source, result);
        if site.op != GenericCastToPtrExplicit {
            return Ok(converted);
        }
        ensure!(space != AddressSpace::Constant, "no generic pointer leads to UniformConstant memory");
        let (is_there, null) = (self.emit(Op::InSpace(space), ir::Type::BOOL, &[source]), self.constant(result, 0));
        Ok(self.select(is_there, converted, null))
    }
}
