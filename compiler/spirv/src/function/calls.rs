//! Calls of the module's own functions. They pass aggregates as the other front end does, so units of both link.

use super::{Operand, Site, Translator};
use crate::error::Result;
use crate::symbols::Parameter;
use crate::types::Type;
use crate::unit::Unit;
use crate::words::Id;
use cranecl_ir::{self as ir, Access, Body, Emit, Location, Op, Terminator, Value, Values};

impl<'u, 'a> Translator<'u, 'a> {
    /// The body of a kernel that takes `params` from the host and passes them on to a function.
    pub fn entry(unit: &'u mut Unit<'a>, function: Id, params: &[ir::Type], at: Option<Location>) -> Result<Body> {
        let mut this = Self::new(unit, params, Type::Void);
        this.builder.location = at;
        let arguments = Values::from_slice(this.body().params());
        this.call(function, &arguments)?;
        this.builder.terminate(Terminator::Return(Values::new()));
        this.mismatch.map_or(Ok(this.builder.body), Err)
    }

    pub(super) fn function_call(&mut self, site: &mut Site) -> Result<Value> {
        let callee = site.operands.id()?;
        let definition = self.unit.definition(callee)?;
        definition.result.expect(site.ty)?;
        let arguments = definition.params.iter().map(|param| self.of_type(&mut site.operands, param.ty));
        let arguments = arguments.collect::<Result<Values>>()?;
        ensure!(!site.operands.has_more(), "it has too many arguments");
        self.call(callee, &arguments)
    }

    pub(super) fn call(&mut self, callee: Id, arguments: &[Value]) -> Result<Value> {
        let (definition, call) = (self.unit.definition(callee)?, Op::Call(self.unit.function(callee)?));
        let passed = definition.params.iter().zip(arguments).map(|(&param, &value)| self.passed(param, value));
        let mut passed = passed.collect::<Result<Values>>()?;
        Ok(match definition.result {
            Type::Void => self.emit(call, ir::Type::VOID, &passed),
            Type::Aggregate(_) => {
                passed.insert(0, self.temporary(definition.result)?);
                self.emit(call, ir::Type::VOID, &passed);
                passed[0]
            }
            result => self.emit(call, result.lowered()?, &passed),
        })
    }

    /// The callee may change its copy of an aggregate.
    fn passed(&mut self, Parameter { ty, is_by_value, .. }: Parameter, value: Value) -> Result<Value> {
        if ty.is_aggregate() {
            return self.owned(Operand { value, ty });
        } else if !is_by_value {
            return Ok(value);
        }
        let pointee = self.unit.types.pointee(ty)?;
        let (copy, bytes) = (self.temporary(pointee)?, self.unit.types.value_bytes(pointee)?);
        self.copy(copy, value, bytes, Access::aligned(self.unit.types.layout(pointee)?.align));
        Ok(self.bitcast(copy, ty.lowered()?))
    }
}
