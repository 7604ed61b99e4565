//! Making vectors and aggregates, and taking them apart.

use super::{Operand, Site, Translator};
use crate::error::{Result, unsupported};
use crate::types::Type;
use crate::words::{Instruction, Opcode};
use cranecl_ir::{Access, Condition, Emit, Op, Value, Values};

/// In a shuffle, the component that may have any value.
const ANY_COMPONENT: u32 = u32::MAX;

impl Translator<'_, '_> {
    pub(super) fn composite(&mut self, site: &mut Site) -> Result<Value> {
        let (ty, operands) = (site.ty, &mut site.operands);
        match site.op {
            Opcode::CompositeConstruct => self.construct(ty, operands),
            Opcode::CompositeExtract => {
                let whole = self.next(operands)?;
                self.part(whole, ty, operands.rest())
            }
            Opcode::CompositeInsert => {
                let (part, value) = (self.next(operands)?, self.of_type(operands, ty)?);
                self.with_part(Operand { value, ty }, part, operands.rest())
            }
            Opcode::VectorShuffle => self.shuffle(ty, operands),
            Opcode::VectorExtractDynamic => {
                let (vector, index) = (self.number(operands)?, self.number(operands)?);
                let lanes = self.lanes(vector);
                Ok((1..).zip(&lanes[1..]).fold(lanes[0], |chosen, (position, &lane)| {
                    let is_it = self.compare_constant(Condition::Eq, index, position);
                    self.select(is_it, lane, chosen)
                }))
            }
            Opcode::VectorInsertDynamic => {
                let (vector, new, index) = (self.number(operands)?, self.number(operands)?, self.number(operands)?);
                let lanes = Values::from_iter((0..).zip(self.lanes(vector)).map(|(position, old)| {
                    let is_it = self.compare_constant(Condition::Eq, index, position);
                    self.select(is_it, new, old)
                }));
                Ok(self.build(&lanes))
            }
            _ => unsupported(),
        }
    }

    fn construct(&mut self, ty: Type, operands: &mut Instruction) -> Result<Value> {
        let mut parts = Vec::new();
        while operands.has_more() {
            parts.push(self.next(operands)?);
        }
        if ty.is_aggregate() {
            return self.aggregate(ty, &parts);
        }
        let lanes = Values::from_iter(parts.iter().flat_map(|part| self.lanes(part.value)));
        Ok(self.of_lanes(ty.number()?.ty, &lanes))
    }

    pub(super) fn aggregate(&mut self, ty: Type, parts: &[Operand]) -> Result<Value> {
        ensure!(ty.is_aggregate() && parts.len() as u64 == self.unit.types.part_count(ty), "its parts don't fit");
        let whole = self.temporary(ty)?;
        for (index, &part) in (0..).zip(parts) {
            let (address, access) = self.place_of_part(whole, ty, &[index], part.ty)?;
            self.write(address, part, Some(access))?;
        }
        Ok(whole)
    }

    fn place_of_part(&mut self, whole: Value, ty: Type, path: &[u32], wanted: Type) -> Result<(Value, Access)> {
        let align = self.unit.types.layout(ty)?.align.min(self.unit.types.layout(wanted)?.align);
        let (ty, offset) = path.iter().try_fold((ty, 0), |(ty, start), &index| {
            self.unit.types.part(ty, index.into()).map(|(part, offset)| (part, start + offset))
        })?;
        ty.expect(wanted)?;
        let access = Access::aligned(1 << (u64::from(align) | offset).trailing_zeros());
        Ok((self.pointer_offset(whole, offset as i64), access))
    }

    fn lane_number(&self, vector: Type, path: &[u32]) -> Result<u8> {
        let &[index] = path else { bail!("a vector takes one index") };
        self.unit.types.part(vector, index.into()).map(|_| index as u8)
    }

    fn part(&mut self, whole: Operand, ty: Type, path: &[u32]) -> Result<Value> {
        if !whole.ty.is_aggregate() {
            return self.lane_number(whole.ty, path).map(|lane| self.extract(whole.value, lane));
        }
        let (address, access) = self.place_of_part(whole.value, whole.ty, path, ty)?;
        self.read(address, ty, Some(access))
    }

    fn with_part(&mut self, whole: Operand, part: Operand, path: &[u32]) -> Result<Value> {
        if !whole.ty.is_aggregate() {
            let lane = self.lane_number(whole.ty, path)?;
            return Ok(self.insert(whole.value, lane, part.value));
        }
        let copy = self.owned(whole)?;
        let (address, access) = self.place_of_part(copy, whole.ty, path, part.ty)?;
        self.write(address, part, Some(access)).map(|()| copy)
    }

    /// A component that may have any value is zero: it is padding, and storing it is no fault.
    fn shuffle(&mut self, ty: Type, operands: &mut Instruction) -> Result<Value> {
        let (ty, first, second) = (ty.number()?.ty, self.number(operands)?, self.number(operands)?);
        let [in_first, in_second] = [first, second].map(|vector| u32::from(self.type_of(vector).lanes));
        let lanes = operands.rest().iter().map(|&index| match index {
            ANY_COMPONENT => Ok(self.constant(ty.lane(), 0)),
            _ if index < in_first => Ok(self.extract(first, index as u8)),
            _ if index < in_first + in_second => Ok(self.extract(second, (index - in_first) as u8)),
            _ => bail!("the vectors have no component {index}"),
        });
        let lanes = lanes.collect::<Result<Values>>()?;
        Ok(self.of_lanes(ty, &lanes))
    }

    fn of_lanes(&mut self, ty: cranecl_ir::Type, lanes: &[Value]) -> Value {
        match *lanes {
            [only] if self.type_of(only) == ty => only,
            _ => self.emit(Op::Build, ty, lanes),
        }
    }

    pub(super) fn select_instruction(&mut self, site: &mut Site) -> Result<Value> {
        let (ty, condition) = (site.ty, self.number(&mut site.operands)?);
        let mut choice = || {
            let value = self.of_type(&mut site.operands, ty)?;
            if ty.is_aggregate() { self.owned(Operand { value, ty }) } else { Ok(value) }
        };
        let (if_true, if_false) = (choice()?, choice()?);
        Ok(self.select(condition, if_true, if_false))
    }
}
