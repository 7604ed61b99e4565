//! Calls of functions, of the library's primitives, and of `printf`.

use super::Convention;
use super::function::FunctionLowering;
use crate::typed::{FunctionId, List, Primitive};
use crate::types::{Basic, Type};
use cranecl_ir::printf::{Kind, Tag, WORD_BYTES};
use cranecl_ir::{self as ir, Access, Emit, Op, Scalar, SlotData, Value, Values};

impl FunctionLowering<'_, '_> {
    pub fn call(&mut self, function: FunctionId, arguments: List, result: Type, op: fn(ir::FunctionId) -> Op) -> Value {
        // Of a kernel in another unit, only the form that the host launches can be had.
        let is_defined = self.program.functions[function].body.is_some();
        let convention = if is_defined { Convention::Call } else { self.module.launch_convention(function) };
        let callee = self.module.function(function, convention, self.at);
        self.module.calls[self.id].push((callee, self.at));

        let mut values: Values =
            self.program.list(arguments).iter().map(|&argument| self.owned_value(argument)).collect();
        if convention == Convention::Launch {
            for (index, value) in values.iter_mut().enumerate() {
                *value = self.bitcast(*value, self.module.module.functions[callee].signature.params[index]);
            }
        }
        if !result.is_aggregate() {
            return self.emit(op(callee), self.lowered(result), &values);
        }
        values.insert(0, self.temporary(result));
        self.emit(op(callee), ir::Type::VOID, &values);
        values[0]
    }

    pub fn block_tag(&mut self, kernel: FunctionId, ty: ir::Type) -> Value {
        let kernel = self.module.function(kernel, self.module.launch_convention(kernel), self.at);
        let block = self.module.module.functions[kernel].kernel.as_ref().and_then(|info| info.block.as_ref());
        self.emit(Op::GlobalAddress(block.expect("it is a block's kernel").tag), ty, &[])
    }

    pub fn primitive(&mut self, primitive: Primitive, operands: List, ty: ir::Type) -> Value {
        let operands = self.program.list(operands);
        let takes_truth = matches!(primitive, Primitive::MaskBits | Primitive::CrossLane(ir::CrossLane::Ballot, _));
        let mut values: Values = operands
            .iter()
            .map(|&operand| if takes_truth { self.truth(operand) } else { self.value(operand) })
            .collect();
        let element_access = || {
            let element = self.program.types.pointee(self.node(operands[0]).ty).expect("the operand is a pointer");
            Access { volatile: element.qualifiers.is_volatile, ..Access::aligned(self.program.types.align(element)) }
        };
        let op = match primitive {
            Primitive::Load => Op::Load(element_access()),
            Primitive::Store => Op::Store(element_access()),
            Primitive::Fence(order, scope) => Op::Fence(order, scope),
            Primitive::Barrier(scope) => Op::Barrier(scope),
            Primitive::Query(query, dimension) => Op::Query(query, dimension),
            Primitive::ImageFormat => Op::ImageFormat,
            Primitive::MaskBits => Op::MaskBits,
            Primitive::InSpace(space) => Op::InSpace(space),
            Primitive::CrossLane(operation, attendance) => Op::CrossLane(operation, attendance),
            Primitive::Clock => Op::Clock,
            Primitive::EnqueueCall => {
                values.insert(0, self.constant(ir::Type::I64, ir::ENQUEUE_CALL));
                values.resize(ir::HOST_OPERANDS, self.constant(ir::Type::I64, 0));
                Op::Host(ir::HostCalls::Writing)
            }
            Primitive::Atomic(op, order, scope) => {
                let bits = |ty: ir::Type| {
                    if ty.scalar.is_float() { ty.with_scalar(Scalar::integer(ty.scalar.bits())) } else { ty }
                };
                values.iter_mut().for_each(|value| *value = self.bitcast(*value, bits(self.type_of(*value))));
                let old = self.emit(Op::Atomic(op, order, scope), bits(ty), &values);
                return self.bitcast(old, ty);
            }
        };
        self.emit(op, ty, &values)
    }

    pub fn printf(&mut self, arguments: List) -> Value {
        let arguments = self.program.list(arguments);
        let values: Vec<Value> = arguments.iter().map(|&argument| self.value(argument)).collect();
        let tags: Vec<Tag> = arguments[1..].iter().map(|&argument| self.tag(self.node(argument).ty)).collect();
        let bytes = u64::from(WORD_BYTES) + tags.iter().map(|tag| u64::from(tag.packed_bytes())).sum::<u64>();
        let slot = self.builder.body.slots.push(SlotData { name: String::new(), bytes, align: WORD_BYTES });
        let packed = self.slot_address(slot);

        let mut words = vec![(0, self.constant(ir::Type::I64, bytes))];
        let mut offset = i64::from(WORD_BYTES);
        for (tag, &value) in tags.iter().zip(&values[1..]) {
            words.extend([(offset, self.constant(ir::Type::I64, tag.bits())), (offset + i64::from(WORD_BYTES), value)]);
            offset += i64::from(tag.packed_bytes());
        }
        for (offset, value) in words {
            let address = self.pointer_offset(packed, offset);
            self.store(address, value, Access::aligned(WORD_BYTES));
        }
        self.emit(Op::Printf, ir::Type::I32, &[values[0], packed])
    }

    fn tag(&self, ty: Type) -> Tag {
        let kind = match (ty.basic(), self.program.types.pointee(ty).map(|pointee| pointee.ty)) {
            (Some(basic), _) => basic.choose(Kind::Signed, Kind::Unsigned, Kind::Float),
            (_, Some(Type::Number(Basic::Char | Basic::UChar, 1))) => Kind::String,
            _ => Kind::Pointer,
        };
        Tag { kind, lane_bytes: self.lowered(ty).scalar.bytes() as u8, lanes: ty.lanes() }
    }
}
