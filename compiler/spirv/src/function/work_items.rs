//! The built-in variables, and the clock.

use super::{Operand, Site, Translator};
use crate::error::Result;
use crate::types::Type;
use crate::words::Id;
use cranecl_ir::{self as ir, CastOp, Emit, Op, Query, Value};
use spirv::BuiltIn;

impl Translator<'_, '_> {
    /// A private variable, which the function fills in at its start.
    pub(super) fn built_in_variable(&mut self, id: Id, built_in: BuiltIn, pointer: Type) -> Result<Operand> {
        let (ty, entry) = (self.unit.types.pointee(pointer)?, self.body().entry());
        let block = std::mem::replace(&mut self.builder.block, entry);
        let (value, wanted) = (self.built_in(built_in)?, ty.number()?.ty);
        ensure!(self.type_of(value).lanes == wanted.lanes, "the built-in {built_in:?} can't have the type {wanted}");
        let (value, address) = (self.resized(value, wanted.scalar, CastOp::ZeroExtend)?, self.temporary(ty)?);
        self.write(address, Operand { value, ty }, None)?;
        self.variables.push(Operand { value: address, ty });
        let operand = Operand { value: self.bitcast(address, pointer.lowered()?), ty: pointer };
        self.builder.block = block;
        Ok(*self.values.entry(id).or_insert(operand))
    }

    fn built_in(&mut self, built_in: BuiltIn) -> Result<Value> {
        let query = match built_in {
            BuiltIn::GlobalInvocationId => Query::GlobalId,
            BuiltIn::LocalInvocationId => Query::LocalId,
            BuiltIn::WorkgroupId => Query::GroupId,
            BuiltIn::GlobalSize => Query::GlobalSize,
            BuiltIn::WorkgroupSize => Query::LocalSize,
            BuiltIn::EnqueuedWorkgroupSize => Query::EnqueuedLocalSize,
            BuiltIn::NumWorkgroups => Query::GroupCount,
            BuiltIn::GlobalOffset => Query::GlobalOffset,
            _ => return self.library(function_for(built_in)?, &[]),
        };
        let lanes = [0, 1, 2].map(|dimension| self.emit(Op::Query(query, dimension), ir::Type::I64, &[]));
        Ok(self.build(&lanes))
    }

    /// One clock serves every scope.
    pub(super) fn clock(&mut self, site: &Site) -> Result<Value> {
        let time = self.emit(Op::Clock, ir::Type::I64, &[]);
        Ok(self.bitcast(time, site.ty.number()?.ty))
    }
}

fn function_for(built_in: BuiltIn) -> Result<&'static str> {
    Ok(match built_in {
        BuiltIn::WorkDim => "get_work_dim",
        BuiltIn::GlobalLinearId => "get_global_linear_id",
        BuiltIn::LocalInvocationIndex => "get_local_linear_id",
        BuiltIn::SubgroupSize => "get_sub_group_size",
        BuiltIn::SubgroupMaxSize => "get_max_sub_group_size",
        BuiltIn::NumSubgroups => "get_num_sub_groups",
        BuiltIn::NumEnqueuedSubgroups => "get_enqueued_num_sub_groups",
        BuiltIn::SubgroupId => "get_sub_group_id",
        BuiltIn::SubgroupLocalInvocationId => "get_sub_group_local_id",
        BuiltIn::SubgroupEqMask => "get_sub_group_eq_mask",
        BuiltIn::SubgroupGeMask => "get_sub_group_ge_mask",
        BuiltIn::SubgroupGtMask => "get_sub_group_gt_mask",
        BuiltIn::SubgroupLeMask => "get_sub_group_le_mask",
        BuiltIn::SubgroupLtMask => "get_sub_group_lt_mask",
        _ => bail!("the built-in {built_in:?} is not supported"),
    })
}
