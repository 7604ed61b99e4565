//! Calls and returns. A result of several parts goes through memory that the caller names in a last parameter.

use super::{PART_BYTES, Parts, Translator, held_type, layout};
use cranecl_ir::*;
use cranelift_codegen::ir::{self as clif, InstBuilder, MemFlagsData, types};
use cranelift_codegen::isa::CallConv;

pub(super) fn is_returned_in_memory(result: Type) -> bool {
    layout(held_type(result)).1 > 1
}

pub(super) fn signature(
    convention: CallConv,
    params: impl Iterator<Item = Type>,
    result: Option<Type>,
) -> clif::Signature {
    let parts = |ty: Type| {
        let (part, count) = layout(held_type(ty));
        std::iter::repeat_n(clif::AbiParam::new(part), count)
    };
    let result_pointer = result.filter(|&ty| is_returned_in_memory(ty)).map(|_| Type::I64);
    clif::Signature {
        params: params.chain(result_pointer).flat_map(parts).collect(),
        returns: result.filter(|_| result_pointer.is_none()).into_iter().flat_map(parts).collect(),
        call_conv: convention,
    }
}

impl Translator<'_> {
    /// Values as they are passed to and from functions.
    pub(super) fn flattened(&mut self, values: &[Value]) -> Parts {
        values.iter().flat_map(|&value| self.parts_as(value, held_type(self.body[value].ty))).collect()
    }

    pub(super) fn leave(&mut self, results: &[Value]) {
        let mut parts = self.flattened(results);
        if let Some(pointer) = self.result_pointer {
            for (index, part) in parts.drain(..).enumerate() {
                self.out.ins().store(MemFlagsData::trusted(), part, pointer, index as i32 * PART_BYTES as i32);
            }
        }
        self.out.ins().return_(&parts);
    }

    pub(super) fn call(&mut self, callee: FunctionId, args: &[Value], result: Type) -> Parts {
        let function = &mut *self.out.func;
        let callee = *self.callees.entry(callee).or_insert_with(|| {
            let params = args.iter().map(|&arg| self.body[arg].ty);
            let signature = function.import_signature(signature(CallConv::Fast, params, Some(result)));
            let name = function.declare_imported_user_function(clif::UserExternalName::new(0, callee.index() as u32));
            function.import_function(clif::ExtFuncData {
                name: clif::ExternalName::User(name),
                signature,
                colocated: false,
                patchable: false,
            })
        });
        let mut args = self.flattened(args);
        if !is_returned_in_memory(result) {
            let call = self.out.ins().call(callee, &args);
            return self.out.func.dfg.inst_results(call).into();
        }
        let (part, count) = layout(held_type(result));
        let bytes = count as u32 * PART_BYTES;
        let data = clif::StackSlotData::new(clif::StackSlotKind::ExplicitSlot, bytes, PART_BYTES.ilog2() as u8);
        let slot = self.out.func.create_sized_stack_slot(data);
        args.push(self.out.ins().stack_addr(types::I64, slot, 0));
        self.out.ins().call(callee, &args);
        let pointer = self.out.ins().stack_addr(types::I64, slot, 0);
        let offsets = (0..bytes as i32).step_by(PART_BYTES as usize);
        offsets.map(|offset| self.out.ins().load(part, MemFlagsData::trusted(), pointer, offset)).collect()
    }

    pub(super) fn call_host(&mut self, function: usize, args: &[Value], result: Type) -> Parts {
        let signature = signature(self.isa.default_call_conv(), args.iter().map(|_| Type::I64), Some(result));
        let (signature, args) = (self.out.func.import_signature(signature), self.flattened(args));
        let address = self.constant(types::I64, function as u64);
        let call = self.out.ins().call_indirect(signature, address, &args);
        self.out.func.dfg.inst_results(call).into()
    }
}
