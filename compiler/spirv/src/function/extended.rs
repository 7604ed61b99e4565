//! The `OpenCL.std` instructions. Nearly all are OpenCL C's functions, under their own names.

use super::conversions::rounding_suffix;
use super::library::{Argument, width_suffix};
use super::{Operand, Sign, Site, Translator, spell_number};
use crate::error::Result;
use crate::types::Type;
use crate::words::Instruction;
use cranecl_ir::printf::{Kind, Tag, WORD_BYTES};
use cranecl_ir::{self as ir, Access, AddressSpace, Emit, Op, Scalar, SlotData, Value};
use spirv::{FPRoundingMode, OpenclStd100Op as Extended};

impl Translator<'_, '_> {
    pub(super) fn extended(&mut self, site: &mut Site) -> Result<Value> {
        use Extended::*;
        let operands = &mut site.operands;
        let (_set, function) = (operands.id()?, operands.enumerant(Extended::from_u32)?);
        let value = match function {
            printf => self.printf(operands),
            prefetch => Ok(self.undef(ir::Type::VOID)),
            vloadn | vload_half | vload_halfn | vloada_halfn => self.vector_load(function, site.ty, operands),
            vstoren | vstore_half | vstore_half_r | vstore_halfn | vstore_halfn_r | vstorea_halfn | vstorea_halfn_r => {
                self.vector_store(function, operands)
            }
            _ => self.named_function(function, operands),
        };
        value.map_err(|error| error.within(format_args!("{function:?}")))
    }

    fn named_function(&mut self, function: Extended, operands: &mut Instruction) -> Result<Value> {
        let own_name = format!("{function:?}");
        let (name, sign) = match (function, own_name.split_at_checked(2)) {
            (Extended::fclamp, _) => ("clamp", Sign::Signed),
            (Extended::fmax_common, _) => ("max", Sign::Signed),
            (Extended::fmin_common, _) => ("min", Sign::Signed),
            (Extended::nan | Extended::shuffle | Extended::shuffle2, _) => (own_name.as_str(), Sign::Unsigned),
            (_, Some(("s_", name))) => (name, Sign::Signed),
            (_, Some(("u_", name))) => (name, Sign::Unsigned),
            _ => (own_name.as_str(), Sign::Signed),
        };
        let mut arguments = Vec::new();
        while operands.has_more() {
            let mut ahead = *operands;
            let operand = self.next(&mut ahead)?;
            // A second result goes through the last operand.
            if let Type::Pointer(..) = operand.ty {
                let pointee = self.unit.types.pointee(operand.ty)?.number()?.ty;
                arguments.push(Argument::pointer(operand, &spell_number(pointee, sign))?);
                return self.library(name, &arguments);
            }
            let is_low_half = function == Extended::s_upsample && !arguments.is_empty();
            arguments.push(self.argument(operands, if is_low_half { Sign::Unsigned } else { sign })?);
        }
        self.lanewise(name, &arguments)
    }

    fn vector_load(&mut self, function: Extended, ty: Type, operands: &mut Instruction) -> Result<Value> {
        let (ty, offset, pointer) = (ty.number()?.ty, self.count(operands, Scalar::I64)?, self.pointer(operands)?);
        let (name, element) = match function {
            Extended::vloadn => ("vload", ty.lane()),
            Extended::vloada_halfn => ("vloada_half", ir::Type::F16),
            _ => ("vload_half", ir::Type::F16),
        };
        let pointer = Argument::pointer(pointer, &format!("const {}", spell_number(element, Sign::Signed)))?;
        self.library(&[name, &width_suffix(ty)].concat(), &[offset, pointer])
    }

    fn vector_store(&mut self, function: Extended, operands: &mut Instruction) -> Result<Value> {
        let (data, offset, pointer) =
            (self.number(operands)?, self.count(operands, Scalar::I64)?, self.pointer(operands)?);
        let mode = operands.has_more().then(|| operands.enumerant(FPRoundingMode::from_u32)).transpose()?;
        let (name, element) = match function {
            Extended::vstoren => ("vstore", self.type_of(data).lane()),
            Extended::vstorea_halfn | Extended::vstorea_halfn_r => ("vstorea_half", ir::Type::F16),
            _ => ("vstore_half", ir::Type::F16),
        };
        let pointer = Argument::pointer(pointer, &spell_number(element, Sign::Signed))?;
        let name = [name, &width_suffix(self.type_of(data)), rounding_suffix(mode)].concat();
        self.library(&name, &[Argument::Number(data, Sign::Signed), offset, pointer])
    }

    /// A conversion's length modifier says how many bits of an integer count, so its sign need not be known.
    fn printf(&mut self, operands: &mut Instruction) -> Result<Value> {
        let format = self.pointer(operands)?.value;
        let format = self.bitcast(format, ir::Type::pointer(AddressSpace::Constant));
        let (mut words, mut bytes) = (Vec::new(), WORD_BYTES);
        while operands.has_more() {
            let Operand { value, ty } = self.next(operands)?;
            let kind = match ty {
                Type::Pointer(..) => Kind::String,
                _ if ty.number()?.ty.scalar.is_float() => Kind::Float,
                _ => Kind::Signed,
            };
            let ty = self.type_of(value);
            let tag = Tag { kind, lane_bytes: ty.scalar.bytes() as u8, lanes: ty.lanes };
            words.extend([(bytes, self.constant(ir::Type::I64, tag.bits())), (bytes + WORD_BYTES, value)]);
            bytes += tag.packed_bytes();
        }
        words.push((0, self.constant(ir::Type::I64, bytes.into())));
        let slot =
            self.builder.body.slots.push(SlotData { name: String::new(), bytes: bytes.into(), align: WORD_BYTES });
        let packed = self.slot_address(slot);
        for (offset, value) in words {
            let address = self.pointer_offset(packed, offset.into());
            self.store(address, value, Access::aligned(WORD_BYTES));
        }
        Ok(self.emit(Op::Printf, ir::Type::I32, &[format, packed]))
    }
}
