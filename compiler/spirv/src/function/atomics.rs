//! Atomics, fences and barriers. Scopes and semantics need not be constants.

use super::library::Argument;
use super::{Operand, Sign, Site, Translator, spell_number};
use crate::error::{Result, unsupported};
use crate::types::Type;
use crate::words::{Id, Instruction, Opcode};
use cranecl_ir::{self as ir, AddressSpace, BinaryOp, Condition, Emit, Scalar, Value};
use spirv::{MemorySemantics as Semantics, Scope};

// The values of OpenCL C's `memory_order`, `memory_scope` and `cl_mem_fence_flags`.
const RELAXED: u32 = 0;
const ORDERS: [(Semantics, u32); 4] = [
    (Semantics::ACQUIRE, 2),
    (Semantics::RELEASE, 3),
    (Semantics::ACQUIRE_RELEASE, 4),
    (Semantics::SEQUENTIALLY_CONSISTENT, 5),
];
const WORK_GROUP: u32 = 1;
const DEVICE: u32 = 2;
const SCOPES: [(Scope, u32); 4] =
    [(Scope::Invocation, 0), (Scope::Workgroup, WORK_GROUP), (Scope::CrossDevice, 3), (Scope::Subgroup, 4)];
const FLAGS: [(Semantics, u32); 3] =
    [(Semantics::WORKGROUP_MEMORY, 1), (Semantics::CROSS_WORKGROUP_MEMORY, 2), (Semantics::IMAGE_MEMORY, 4)];

fn uint(value: Value) -> Argument {
    Argument::Number(value, Sign::Unsigned)
}

/// An atomic instruction's first three operands, as the library takes them.
struct Target {
    pointer: Operand,
    order: Value,
    scope: Value,
}

impl Translator<'_, '_> {
    /// The meaning of the last row whose key is what the row's mask leaves of the operand.
    fn decode(&mut self, operand: Value, rows: impl IntoIterator<Item = [u32; 3]>, default: u32) -> Value {
        let start = self.constant(ir::Type::I32, default.into());
        rows.into_iter().map(|row| row.map(u64::from)).fold(start, |before, [mask, key, meaning]| {
            let meaning = self.constant(ir::Type::I32, meaning);
            if let Some(bits) = self.body().constant(operand) {
                return if bits & mask == key { meaning } else { before };
            }
            let masked = self.binary_constant(BinaryOp::And, operand, mask);
            let is_it = self.compare_constant(Condition::Eq, masked, key);
            self.select(is_it, meaning, before)
        })
    }

    fn scope(&mut self, operands: &mut Instruction) -> Result<Value> {
        let scope = self.unsigned(operands, Scalar::I32)?;
        Ok(self.decode(scope, SCOPES.map(|(scope, meaning)| [u32::MAX, scope as u32, meaning]), DEVICE))
    }

    fn order(&mut self, semantics: Value) -> Value {
        self.decode(semantics, ORDERS.map(|(bit, meaning)| [bit.bits(), bit.bits(), meaning]), RELAXED)
    }

    fn flags(&mut self, semantics: Value) -> Value {
        let [a, b, c] = FLAGS.map(|(bit, flag)| self.decode(semantics, [[bit.bits(), bit.bits(), flag]], 0));
        let two = self.binary(BinaryOp::Or, a, b);
        self.binary(BinaryOp::Or, two, c)
    }

    fn is(&self, value: Value, meaning: u32) -> bool {
        self.body().constant(value) == Some(meaning.into())
    }

    pub(super) fn barrier(&mut self, mut operands: Instruction) -> Result<()> {
        let group = (operands.op == Opcode::ControlBarrier).then(|| self.group(&mut operands)).transpose()?;
        let (scope, semantics) = (self.scope(&mut operands)?, self.unsigned(&mut operands, Scalar::I32)?);
        let (flags, order) = (uint(self.flags(semantics)), uint(self.order(semantics)));
        match group {
            Some("work_group") if self.is(scope, WORK_GROUP) => self.library("barrier", &[flags]),
            Some(group) => self.library(&format!("{group}_barrier"), &[flags, uint(scope)]),
            // Producers write `mem_fence` so, and programs use that between groups.
            None if self.is(scope, WORK_GROUP) => self.library("mem_fence", &[flags]),
            None => self.library("atomic_work_item_fence", &[flags, order, uint(scope)]),
        }
        .map(drop)
    }

    fn atomic_target(&mut self, operands: &mut Instruction) -> Result<Target> {
        let (mut pointer, mut scope) = (self.pointer(operands)?, self.scope(operands)?);
        let semantics = self.unsigned(operands, Scalar::I32)?;
        let order = self.order(semantics);
        if pointer.ty.space()? == AddressSpace::Private {
            pointer = self.generic(pointer.value);
        }
        // Producers write OpenCL C 1.x's atomics so, and those reach the whole device.
        if self.is(order, RELAXED) && self.is(scope, WORK_GROUP) && pointer.ty.space()? != AddressSpace::Local {
            scope = self.constant(ir::Type::I32, DEVICE.into());
        }
        Ok(Target { pointer, order, scope })
    }

    fn generic(&mut self, pointer: Value) -> Operand {
        let value = self.bitcast(pointer, ir::Type::pointer(AddressSpace::Generic));
        Operand { value, ty: Type::Pointer(AddressSpace::Generic, Id::default()) }
    }

    /// Calls `atomic_NAME_explicit` on an `atomic_OBJECT`.
    fn explicit(&mut self, name: &str, object: &str, target: &Target, values: &[Argument]) -> Result<Value> {
        let pointer = Argument::pointer(target.pointer, &format!("volatile atomic_{object}"))?;
        let arguments = [&[pointer], values, &[uint(target.order), uint(target.scope)]].concat();
        self.library(&format!("atomic_{name}_explicit"), &arguments)
    }

    pub(super) fn atomic_store(&mut self, mut operands: Instruction) -> Result<()> {
        let target = self.atomic_target(&mut operands)?;
        if operands.op == Opcode::AtomicFlagClear {
            return self.explicit("flag_clear", "flag", &target, &[]).map(drop);
        }
        let value = self.number(&mut operands)?;
        self.explicit("store", &spell_number(self.type_of(value), Sign::Unsigned), &target, &[uint(value)]).map(drop)
    }

    pub(super) fn atomic(&mut self, site: &mut Site) -> Result<Value> {
        use Opcode::*;
        let (ty, target) = (site.ty.number()?.ty, self.atomic_target(&mut site.operands)?);
        let name = match site.op {
            AtomicFlagTestAndSet => return self.explicit("flag_test_and_set", "flag", &target, &[]),
            AtomicCompareExchange | AtomicCompareExchangeWeak => return self.compare_exchange(site, target),
            AtomicLoad => "load",
            AtomicExchange => "exchange",
            AtomicIAdd | AtomicIIncrement | AtomicFAddEXT => "fetch_add",
            AtomicISub | AtomicIDecrement => "fetch_sub",
            AtomicSMin | AtomicUMin | AtomicFMinEXT => "fetch_min",
            AtomicSMax | AtomicUMax | AtomicFMaxEXT => "fetch_max",
            AtomicAnd => "fetch_and",
            AtomicOr => "fetch_or",
            AtomicXor => "fetch_xor",
            _ => return unsupported(),
        };
        let sign = if matches!(site.op, AtomicSMin | AtomicSMax) { Sign::Signed } else { Sign::Unsigned };
        let value = match site.op {
            AtomicLoad => None,
            AtomicIIncrement | AtomicIDecrement => Some(Argument::Number(self.constant(ty, 1), sign)),
            _ => Some(self.argument(&mut site.operands, sign)?),
        };
        self.explicit(name, &spell_number(ty, sign), &target, value.as_slice())
    }

    /// The library leaves the value that it found in place of the expected one.
    fn compare_exchange(&mut self, site: &mut Site, target: Target) -> Result<Value> {
        let (ty, on_failure) = (site.ty, self.unsigned(&mut site.operands, Scalar::I32)?);
        let (desired, value) = (self.of_type(&mut site.operands, ty)?, self.of_type(&mut site.operands, ty)?);
        let (found, object) = (self.temporary(ty)?, spell_number(ty.lowered()?, Sign::Unsigned));
        self.write(found, Operand { value, ty }, None)?;
        let expected = match target.pointer.ty.space()? {
            AddressSpace::Generic => self.generic(found),
            _ => Operand { value: found, ty: Type::Pointer(AddressSpace::Private, Id::default()) },
        };
        let values = [Argument::pointer(expected, &object)?, uint(desired), uint(target.order)];
        let target = Target { order: self.order(on_failure), ..target };
        self.explicit("compare_exchange_strong", &object, &target, &values)?;
        self.read(found, ty, None)
    }
}
