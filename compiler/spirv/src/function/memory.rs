//! Loads, stores, copies and addresses.

use super::{Operand, Site, Translator};
use crate::error::Result;
use crate::types::{Number, Type};
use crate::words::{Instruction, Opcode};
use cranecl_ir::{self as ir, Access, AddressSpace, BinaryOp, CastOp, Condition, Edge, Emit, Op, Scalar, Slot, Value};
use spirv::{MemoryAccess, MemorySemantics};

/// Each of these has one more operand, after the alignment.
const WITH_IGNORED_OPERANDS: MemoryAccess = MemoryAccess::MAKE_POINTER_AVAILABLE
    .union(MemoryAccess::MAKE_POINTER_VISIBLE)
    .union(MemoryAccess::ALIAS_SCOPE_INTEL_MASK)
    .union(MemoryAccess::NO_ALIAS_INTEL_MASK);

/// A copy may have two sets of memory operands. The result holds for both.
fn memory_operands(operands: &mut Instruction, natural_align: u32) -> Result<Access> {
    let (mut stated, mut volatile) = (None, false);
    while let Some(mask) = operands.optional_word().map(MemoryAccess::from_bits_retain) {
        volatile |= mask.contains(MemoryAccess::VOLATILE);
        if mask.contains(MemoryAccess::ALIGNED) {
            let align = Some(operands.word()?).filter(|&align| align > 0).unwrap_or(natural_align);
            ensure!(align.is_power_of_two(), "{align} is no valid alignment");
            stated = Some(align.min(stated.unwrap_or(align)));
        }
        (mask & WITH_IGNORED_OPERANDS).iter().try_for_each(|_| operands.word().map(drop))?;
    }
    Ok(Access { volatile, ..Access::aligned(stated.unwrap_or(natural_align)) })
}

/// The bytes of an integer that fills fewer than its type in the IR has.
fn odd_bytes(number: Number) -> Result<Option<u8>> {
    ensure!(!number.is_odd() || !number.ty.is_vector(), "vectors of {}-bit integers can't be in memory", number.bits);
    Ok(Some(number.bits.div_ceil(8)).filter(|&bytes| u32::from(bytes) < number.ty.scalar.bytes()))
}

impl Translator<'_, '_> {
    pub(super) fn slot(&mut self, ty: Type) -> Result<Slot> {
        let (bytes, align) = (self.unit.types.value_bytes(ty)?.max(1).into(), self.unit.types.layout(ty)?.align);
        Ok(self.builder.body.slots.push(ir::SlotData { name: String::new(), bytes, align }))
    }

    pub(super) fn temporary(&mut self, ty: Type) -> Result<Value> {
        self.slot(ty).map(|slot| self.slot_address(slot))
    }

    /// A private copy of an aggregate.
    pub(super) fn owned(&mut self, aggregate: Operand) -> Result<Value> {
        self.read(aggregate.value, aggregate.ty, None)
    }

    fn natural_access(&self, ty: Type) -> Result<Access> {
        Ok(Access::aligned(self.unit.types.layout(ty)?.align))
    }

    /// With no access given, the pointer is aligned for the type.
    pub(super) fn read(&mut self, pointer: Value, ty: Type, access: Option<Access>) -> Result<Value> {
        let access = access.map_or_else(|| self.natural_access(ty), Ok)?;
        if ty.is_aggregate() {
            let (copy, align) = (self.temporary(ty)?, self.unit.types.layout(ty)?.align.min(access.align.into()));
            self.copy(copy, pointer, self.unit.types.value_bytes(ty)?, Access { align: align as u16, ..access });
            return Ok(copy);
        }
        let Type::Number(number) = ty else { return Ok(self.load(ty.lowered()?, pointer, access)) };
        let Some(bytes) = odd_bytes(number)? else {
            let stored = self.load(number.stored(), pointer, access);
            let is_bool = number.ty.scalar == Scalar::Bool;
            return Ok(if is_bool { self.compare_constant(Condition::Ne, stored, 0) } else { stored });
        };
        let zero = self.constant(number.ty, 0);
        Ok((0..bytes).fold(zero, |whole, index| {
            let address = self.pointer_offset(pointer, index.into());
            let byte = self.load(ir::Type::I8, address, Access { align: 1, ..access });
            let wide = self.cast(CastOp::ZeroExtend, number.ty, byte);
            let placed = self.binary_constant(BinaryOp::Shl, wide, 8 * u64::from(index));
            self.binary(BinaryOp::Or, whole, placed)
        }))
    }

    pub(super) fn write(
        &mut self,
        pointer: Value,
        Operand { value, ty }: Operand,
        access: Option<Access>,
    ) -> Result<()> {
        let access = access.map_or_else(|| self.natural_access(ty), Ok)?;
        match ty {
            Type::Aggregate(_) => {
                let align = access.align.min(self.natural_access(ty)?.align);
                self.copy(pointer, value, self.unit.types.value_bytes(ty)?, Access { align, ..access });
            }
            Type::Number(number) if let Some(bytes) = odd_bytes(number)? => {
                for index in 0..bytes {
                    let lowered = self.binary_constant(BinaryOp::LShr, value, 8 * u64::from(index));
                    let byte = self.cast(CastOp::Truncate, ir::Type::I8, lowered);
                    let address = self.pointer_offset(pointer, index.into());
                    self.store(address, byte, Access { align: 1, ..access });
                }
            }
            Type::Number(number) => {
                let stored = self.resize(value, number.stored().scalar, CastOp::ZeroExtend);
                self.store(pointer, stored, access);
            }
            _ => self.store(pointer, value, access),
        }
        Ok(())
    }

    pub(super) fn copy(&mut self, to: Value, from: Value, bytes: u32, access: Access) {
        if bytes > 0 {
            self.emit(Op::Copy(bytes, access), ir::Type::VOID, &[to, from]);
        }
    }

    fn writable(&mut self, operands: &mut Instruction) -> Result<Operand> {
        let pointer = self.next(operands)?;
        ensure!(pointer.ty.space()? != AddressSpace::Constant, "UniformConstant memory can't be written");
        Ok(pointer)
    }

    pub(super) fn load_instruction(&mut self, site: &mut Site) -> Result<Value> {
        let pointer = self.pointer(&mut site.operands)?;
        self.unit.types.pointee(pointer.ty)?.expect(site.ty)?;
        let access = memory_operands(&mut site.operands, self.unit.types.layout(site.ty)?.align)?;
        self.read(pointer.value, site.ty, Some(access))
    }

    pub(super) fn store_instruction(&mut self, mut operands: Instruction) -> Result<()> {
        let (pointer, object) = (self.writable(&mut operands)?, self.next(&mut operands)?);
        self.unit.types.pointee(pointer.ty)?.expect(object.ty)?;
        let access = memory_operands(&mut operands, self.unit.types.layout(object.ty)?.align)?;
        self.write(pointer.value, object, Some(access))
    }

    pub(super) fn copy_memory(&mut self, mut operands: Instruction) -> Result<()> {
        let (to, from) = (self.writable(&mut operands)?, self.pointer(&mut operands)?);
        let (size, natural_align) = if operands.op == Opcode::CopyMemorySized {
            (self.unsigned(&mut operands, Scalar::I64)?, 1)
        } else {
            let layout = self.unit.types.layout(self.unit.types.pointee(to.ty)?)?;
            (self.constant(ir::Type::I64, layout.bytes), layout.align)
        };
        let access = memory_operands(&mut operands, natural_align)?;
        match self.body().constant(size).and_then(|bytes| i32::try_from(bytes).ok()) {
            Some(bytes) => self.copy(to.value, from.value, bytes as u32, access),
            None => self.copy_bytewise([to.value, from.value], size, access),
        }
        Ok(())
    }

    fn copy_bytewise(&mut self, pointers: [Value; 2], size: Value, access: Access) {
        let [head, each, after] = [(); 3].map(|()| self.builder.body.add_block());
        let (zero, offset) = (self.constant(ir::Type::I64, 0), self.builder.body.add_param(head, ir::Type::I64));
        self.builder.jump(head, &[zero]);
        self.builder.block = head;
        let has_more = self.compare(Condition::ULt, offset, size);
        self.builder.branch(has_more, Edge::from(each), Edge::from(after));
        self.builder.block = each;
        let [to, from] = pointers.map(|pointer| self.pointer_add(pointer, offset));
        self.copy(to, from, 1, Access { align: 1, ..access });
        let next = self.binary_constant(BinaryOp::Add, offset, 1);
        self.builder.jump(head, &[next]);
        self.builder.block = after;
    }

    pub(super) fn access_chain(&mut self, site: &mut Site) -> Result<Value> {
        let Operand { value: mut address, ty } = self.pointer(&mut site.operands)?;
        let (mut ty, mut offset) = (self.unit.types.pointee(ty)?, 0u64);
        // The first index of these steps over whole objects.
        let mut element = matches!(site.op, Opcode::PtrAccessChain | Opcode::InBoundsPtrAccessChain).then_some(ty);
        while site.operands.has_more() {
            let index = self.signed(&mut site.operands)?;
            let index = self.resized(index, Scalar::I64, CastOp::SignExtend)?;
            let step;
            (ty, step) = match (element.take().or(self.unit.types.element(ty)), self.body().constant(index)) {
                (Some(element), Some(0)) => (element, 0),
                (Some(element), Some(index)) => (element, index.wrapping_mul(self.unit.types.layout(element)?.bytes)),
                (Some(element), None) => {
                    let bytes = self.binary_constant(BinaryOp::Mul, index, self.unit.types.layout(element)?.bytes);
                    address = self.pointer_add(address, bytes);
                    (element, 0)
                }
                (None, Some(index)) => self.unit.types.part(ty, index)?,
                (None, None) => bail!("only arrays and vectors take an index that is no constant"),
            };
            offset = offset.wrapping_add(step);
        }
        Ok(self.pointer_offset(address, offset as i64))
    }

    pub(super) fn pointer_query(&mut self, site: &mut Site) -> Result<Value> {
        let (pointer, result) = (self.pointer(&mut site.operands)?, site.ty.number()?.ty);
        let size = |this: &Self| Ok(this.unit.types.layout(this.unit.types.pointee(pointer.ty)?)?.bytes);
        Ok(match site.op {
            Opcode::SizeOf => self.constant(result, size(self)?),
            Opcode::GenericPtrMemSemantics => {
                let is_local = self.emit(Op::InSpace(AddressSpace::Local), ir::Type::BOOL, &[pointer.value]);
                let semantics = [MemorySemantics::WORKGROUP_MEMORY, MemorySemantics::CROSS_WORKGROUP_MEMORY];
                let [local, other] = semantics.map(|bit| self.constant(result, bit.bits().into()));
                self.select(is_local, local, other)
            }
            Opcode::PtrDiff => {
                let other = self.pointer(&mut site.operands)?;
                let [a, b] = [pointer, other].map(|each| self.bitcast(each.value, ir::Type::I64));
                let bytes = self.binary(BinaryOp::Sub, a, b);
                let elements = self.binary_constant(BinaryOp::SDiv, bytes, size(self)?);
                self.resized(elements, result.scalar, CastOp::SignExtend)?
            }
            op => {
                let other = self.pointer(&mut site.operands)?.value;
                self.compare(if op == Opcode::PtrEqual { Condition::Eq } else { Condition::Ne }, pointer.value, other)
            }
        })
    }
}
