//! From one IR body to one Cranelift function.
//!
//! A vector of any length becomes *parts* of 128 bits, the last of which may have unused lanes. A `Bool` vector is
//! an integer vector of all-ones and zero lanes, as wide as what was compared. A scalar `Bool` is an `I8`, 1 or 0.

mod arithmetic;
mod bits;
mod calls;
mod convert;
mod lanes;
mod memory;
mod scalar;
mod schedule;

use crate::Options;
use cranecl_ir::*;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use cranelift_codegen::isa::{CallConv, TargetIsa};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

const PART_BYTES: u32 = 16;

type Parts = SmallVec<[clif::Value; 4]>;

/// A translated value. A scalar has one part.
#[derive(Clone)]
struct Lowered {
    /// With an integer in place of a pointer, of an `F16` and of a vector's `Bool`.
    ty: Type,
    parts: Parts,
}

struct Translator<'a> {
    out: FuncCursor<'a>,
    body: &'a Body,
    isa: &'a dyn TargetIsa,
    options: &'a Options<'a>,
    values: SecondaryMap<Value, Option<Lowered>>,
    /// Whether a value is emitted where it is used.
    is_deferred: SecondaryMap<Value, bool>,
    blocks: SecondaryMap<Block, Option<clif::Block>>,
    slots: FxHashMap<Slot, clif::StackSlot>,
    callees: FxHashMap<FunctionId, clif::FuncRef>,
    /// Where to put a result that is too large for registers.
    result_pointer: Option<clif::Value>,
    /// Masks that the current block has converted to another width.
    resized_masks: FxHashMap<(Value, Scalar), Parts>,
}

pub fn function(function: &mut clif::Function, body: &Body, is_entry: bool, isa: &dyn TargetIsa, options: &Options) {
    let order = body.reverse_postorder();
    let result = order.iter().find_map(|&block| match &body[block].terminator {
        Terminator::Return(results) => results.first().map(|&result| body[result].ty),
        _ => None,
    });
    let params = body.params().iter().map(|&param| body[param].ty);
    function.signature =
        calls::signature(if is_entry { isa.default_call_conv() } else { CallConv::Fast }, params, result);

    let mut translator = Translator {
        out: FuncCursor::new(function),
        body,
        isa,
        options,
        values: SecondaryMap::with_capacity(body.values.len()),
        is_deferred: schedule::deferred_values(body, &order),
        blocks: SecondaryMap::new(),
        slots: FxHashMap::default(),
        callees: FxHashMap::default(),
        result_pointer: None,
        resized_masks: FxHashMap::default(),
    };
    let entry = translator.make_block(body.entry(), &[]);
    if result.is_some_and(calls::is_returned_in_memory) {
        translator.result_pointer = Some(translator.out.func.dfg.append_block_param(entry, types::I64));
    }
    for &block in &order {
        let start = translator.blocks[block].expect("an earlier block leads here");
        translator.out.func.layout.append_block(start);
        if body[block].cold && block != body.entry() {
            translator.out.func.layout.set_cold(start);
        }
        translator.out.goto_bottom(start);
        translator.resized_masks.clear();
        for &value in &body[block].instructions {
            if !translator.is_deferred[value] {
                translator.values[value] = Some(translator.instruction(value));
            }
        }
        translator.terminator(&body[block].terminator);
    }
}

/// The type that a value is held in where nothing suggests a width for its `Bool` lanes.
fn held_type(ty: Type) -> Type {
    match ty.scalar {
        Scalar::Pointer(_) | Scalar::F16 => integer_like(ty),
        Scalar::Bool if ty.is_vector() => ty.with_scalar(Scalar::I32),
        _ => ty,
    }
}

fn integer_like(ty: Type) -> Type {
    ty.with_scalar(Scalar::integer(ty.scalar.bits()))
}

fn lane_type(scalar: Scalar) -> clif::Type {
    match scalar {
        Scalar::Void => types::INVALID,
        Scalar::Bool | Scalar::I8 => types::I8,
        Scalar::I16 | Scalar::F16 => types::I16,
        Scalar::I32 => types::I32,
        Scalar::I64 | Scalar::Pointer(_) => types::I64,
        Scalar::F32 => types::F32,
        Scalar::F64 => types::F64,
    }
}

fn lanes_per_part(scalar: Scalar) -> usize {
    (PART_BYTES / scalar.bytes()) as usize
}

fn vector_type(scalar: Scalar) -> clif::Type {
    lane_type(scalar).by(lanes_per_part(scalar) as u32).expect("every lane type has a 128-bit vector")
}

/// The type of each part of a held type, and how many there are.
fn layout(ty: Type) -> (clif::Type, usize) {
    match ty {
        Type::VOID => (types::INVALID, 0),
        _ if ty.is_vector() => (vector_type(ty.scalar), ty.bytes().div_ceil(PART_BYTES) as usize),
        _ => (lane_type(ty.scalar), 1),
    }
}

impl Translator<'_> {
    /// A mask parameter takes its width from what the first edge brings.
    fn make_block(&mut self, block: Block, args: &[Value]) -> clif::Block {
        if let Some(made) = self.blocks[block] {
            return made;
        }
        let made = self.out.func.dfg.make_block();
        for (index, &param) in self.body[block].params.iter().enumerate() {
            let brought = args.get(index).and_then(|&arg| self.values[arg].as_ref());
            let ty = brought.map_or(held_type(self.body[param].ty), |brought| brought.ty);
            let (part, count) = layout(ty);
            let parts = (0..count).map(|_| self.out.func.dfg.append_block_param(made, part)).collect();
            self.values[param] = Some(Lowered { ty, parts });
        }
        self.blocks[block] = Some(made);
        made
    }

    fn edge(&mut self, edge: &Edge) -> (clif::Block, Vec<clif::BlockArg>) {
        let target = self.make_block(edge.target, &edge.args);
        let mut args = Vec::new();
        for (&param, &arg) in self.body[edge.target].params.iter().zip(&edge.args) {
            let ty = self.held(param);
            args.extend(self.parts_as(arg, ty).into_iter().map(clif::BlockArg::Value));
        }
        (target, args)
    }

    fn terminator(&mut self, terminator: &Terminator) {
        match terminator {
            Terminator::Jump(edge) => {
                let (target, args) = self.edge(edge);
                self.out.ins().jump(target, &args);
            }
            Terminator::Branch(condition, [if_true, if_false]) => {
                // The IR's first edge is the one to follow on, and Cranelift's second.
                let (fails, if_true, if_false) = (self.opposite(*condition), self.edge(if_true), self.edge(if_false));
                self.out.ins().brif(fails, if_false.0, &if_false.1, if_true.0, &if_true.1);
            }
            Terminator::Return(results) => self.leave(results),
            // A trap would take the host down.
            Terminator::Unreachable => {
                let types: Vec<_> = self.out.func.signature.returns.iter().map(|result| result.value_type).collect();
                let zeros: Parts = types.into_iter().map(|ty| self.constant(ty, 0)).collect();
                self.out.ins().return_(&zeros);
            }
        }
    }

    fn held(&self, value: Value) -> Type {
        self.values[value].as_ref().map_or(held_type(self.body[value].ty), |lowered| lowered.ty)
    }

    fn lowered(&mut self, value: Value) -> Lowered {
        self.values[value].clone().unwrap_or_else(|| self.instruction(value))
    }

    fn scalar(&mut self, value: Value) -> clif::Value {
        match &self.values[value] {
            Some(lowered) => lowered.parts[0],
            None => self.instruction(value).parts[0],
        }
    }

    /// `ty` may differ from the held type only for a mask.
    fn parts_as(&mut self, value: Value, ty: Type) -> Parts {
        if self.held(value) == ty {
            return self.lowered(value).parts;
        }
        if self.body[value].op.is_floating() {
            return self.floating(value, ty);
        }
        if let Some(parts) = self.resized_masks.get(&(value, ty.scalar)) {
            return parts.clone();
        }
        let mask = self.lowered(value);
        let parts = self.resize_mask(mask, ty.scalar).parts;
        self.resized_masks.insert((value, ty.scalar), parts.clone());
        parts
    }

    /// Constants are made anew for each user: a load from the pool costs less than a register held, or spilled.
    fn floating(&mut self, value: Value, held: Type) -> Parts {
        let (ty, bits) = (self.body[value].ty, self.body.constant(value).unwrap_or(0));
        let bits = if ty.scalar == Scalar::Bool && ty.is_vector() { bits.wrapping_neg() } else { bits };
        let (part, count) = layout(held);
        smallvec![self.constant(part, bits); count]
    }

    /// The low bits of `bits` in every lane.
    fn constant(&mut self, ty: clif::Type, bits: u64) -> clif::Value {
        match ty {
            _ if ty.is_vector() => self.vector_constant(ty, |_| bits),
            types::F32 => self.out.ins().f32const(clif::immediates::Ieee32::with_bits(bits as u32)),
            types::F64 => self.out.ins().f64const(clif::immediates::Ieee64::with_bits(bits)),
            _ => self.out.ins().iconst(ty, (bits & u64::MAX >> (64 - ty.bits())) as i64),
        }
    }

    fn vector_constant(&mut self, ty: clif::Type, lane: impl Fn(usize) -> u64) -> clif::Value {
        let lane_bytes = ty.lane_bits() as usize / 8;
        let bytes: [u8; PART_BYTES as usize] =
            std::array::from_fn(|at| lane(at / lane_bytes).to_le_bytes()[at % lane_bytes]);
        let handle = self.out.func.dfg.constants.insert(bytes[..].into());
        self.out.ins().vconst(ty, handle)
    }

    fn bitcast(&mut self, ty: clif::Type, value: clif::Value) -> clif::Value {
        if self.out.func.dfg.value_type(value) == ty {
            return value;
        }
        self.out.ins().bitcast(ty, clif::MemFlagsData::new().with_endianness(clif::Endianness::Little), value)
    }

    fn instruction(&mut self, value: Value) -> Lowered {
        let Instruction { op, ty, ref args, .. } = self.body[value];
        let held = held_type(ty);
        let parts = match op {
            Op::Const(_) | Op::Undef => self.floating(value, held),
            Op::Cast(CastOp::Bitcast) => self.reinterpret(args[0], held),
            Op::Unary(_) | Op::Binary(_) | Op::Compare(_) | Op::Cast(_) | Op::Fma | Op::Select | Op::PointerAdd => {
                if ty.is_vector() {
                    return self.vector_arithmetic(value);
                }
                smallvec![self.scalar_arithmetic(value)]
            }
            Op::Splat => self.splat(args[0], held),
            Op::Build => self.build(args, held),
            Op::Extract(lane) => smallvec![self.extract(args[0], lane.into())],
            Op::Insert(lane) => return self.insert(args[0], lane.into(), args[1]),
            Op::Weave(weave) => self.weave(weave, args, held),
            Op::MaskBits => smallvec![self.mask_bits(args[0])],
            Op::SlotAddress(slot) => smallvec![self.slot_address(slot)],
            Op::GlobalAddress(global) => smallvec![self.constant(types::I64, self.options.addresses[global])],
            Op::Load(_) | Op::ImageFormat => {
                let pointer = self.scalar(args[0]);
                (0..layout(held).1).map(|index| self.load_part(pointer, held, index)).collect()
            }
            Op::Store(_) => self.store(args[0], args[1]),
            Op::Atomic(operation, ..) => self.atomic(operation, args, ty),
            Op::Fence(..) => self.fence(args[0]),
            Op::Within(align) => smallvec![self.within(align, args[0], args[1])],
            Op::Printf => self.call_host(self.options.print as usize, args, ty),
            Op::Host(_) => self.call_host(self.options.host.expect("a checked kernel has a host") as usize, args, ty),
            Op::Clock => self.call_host(read_clock as *const () as usize, args, ty),
            Op::Call(callee) => self.call(callee, args, ty),
            _ => unreachable!("the passes leave no {op:?}"),
        };
        Lowered { ty: held, parts }
    }
}
