//! Work that vector code does for one lane at a time: unrolled for all lanes, or in a loop over the active ones.

use super::widen::{Widener, advance, step_type};
use crate::emitter::edge;
use cranecl_ir::*;
use rustc_hash::FxHashMap;

/// How many operations of an address are redone in scalar code, where addressing modes absorb them.
const ADDRESS_DEPTH: u32 = 5;

/// Scratch copies of vectors, by the source's value and component, from which a loop can pick a lane.
pub type Spilled = FxHashMap<(Value, u8), Value>;

#[derive(Clone, Copy)]
pub enum Lane<'a> {
    Fixed(u8),
    /// An `I64` index.
    Picked(Value, &'a Spilled),
}

/// Where one lane of a value comes from.
enum Origin {
    Stride(i64),
    /// The same operation on one lane of each operand, of which this many more may be redone.
    Operands(u32),
    Vector,
}

impl Widener<'_> {
    fn origin(&self, value: Value, depth: u32) -> Origin {
        let Instruction { op, ty, ref args, .. } = self.source[value];
        match (self.shape(value).linear(), op) {
            (Some(linear), _) if linear.assumed == 0 => Origin::Stride(linear.stride),
            (Some(_), _) | (None, Op::Build | Op::Splat) => Origin::Operands(depth),
            _ if depth == 0 || ty.scalar.bits() < 64 => Origin::Vector,
            (None, Op::PointerAdd | Op::Binary(BinaryOp::Add)) => Origin::Operands(depth - 1),
            (None, Op::Binary(BinaryOp::Mul | BinaryOp::Shl)) if self.shape(args[1]).is_uniform() => {
                Origin::Operands(depth - 1)
            }
            (None, Op::Cast(CastOp::ZeroExtend | CastOp::SignExtend)) if self.source[args[0]].ty != Type::BOOL => {
                Origin::Operands(depth - 1)
            }
            _ => Origin::Vector,
        }
    }

    /// One work-item's value, which is its true one whatever has been assumed.
    pub(super) fn lane(&mut self, value: Value, lane: Lane) -> Value {
        self.lane_within(value, lane, ADDRESS_DEPTH)
    }

    fn lane_within(&mut self, value: Value, lane: Lane, depth: u32) -> Value {
        let Instruction { op, ty, ref args, .. } = self.source[value];
        match self.origin(value, depth) {
            Origin::Stride(0) => self.base(value),
            Origin::Stride(stride) => {
                let index = match lane {
                    Lane::Fixed(index) => self.out.constant(step_type(ty), index.into()),
                    Lane::Picked(index, _) => self.out.resize(index, step_type(ty).scalar, CastOp::ZeroExtend),
                };
                let (base, step) = (self.base(value), self.out.binary_constant(BinaryOp::Mul, index, stride as u64));
                advance(&mut self.out, base, step)
            }
            Origin::Operands(depth) => {
                let args: Values = args.iter().map(|&arg| self.lane_within(arg, lane, depth)).collect();
                self.out.emit(op, ty, &args)
            }
            Origin::Vector => {
                let components: Values = (0..ty.lanes).map(|index| self.pick(value, index, lane)).collect();
                self.out.build(&components)
            }
        }
    }

    fn pick(&mut self, value: Value, component: u8, lane: Lane) -> Value {
        let ty = self.source[value].ty.lane();
        match lane {
            Lane::Fixed(index) => {
                let vector = self.component(value, component);
                self.out.extract(vector, index)
            }
            Lane::Picked(index, spilled) => {
                let pointer = self.element(spilled[&(value, component)], index, stored_type(ty).bytes());
                let stored = self.out.load(stored_type(ty), pointer, Access::aligned(1));
                self.restored(stored, ty)
            }
        }
    }

    fn restored(&mut self, stored: Value, ty: Type) -> Value {
        if ty.scalar == Scalar::Bool { self.out.compare_constant(Condition::Ne, stored, 0) } else { stored }
    }

    fn store_scratch(&mut self, pointer: Value, value: Value) {
        let stored = self.out.resize(value, stored_type(self.out.type_of(value)).scalar, CastOp::SignExtend);
        self.out.store(pointer, stored, Access::aligned(1));
    }

    pub(super) fn element(&mut self, array: Value, index: Value, element_bytes: u32) -> Value {
        let offset = self.out.binary_constant(BinaryOp::Mul, index, element_bytes.into());
        self.out.pointer_add(array, offset)
    }

    /// Stack memory with this many bytes for each lane. Those with different numbers don't overlap.
    pub(super) fn scratch(&mut self, number: usize, lane_bytes: u32) -> Value {
        let data =
            SlotData { name: String::new(), bytes: (lane_bytes * u32::from(self.lanes.count)).into(), align: 16 };
        let slot = *self.scratch_slots.entry((number, lane_bytes)).or_insert_with(|| self.out.body.slots.push(data));
        self.out.slot_address(slot)
    }

    /// Readies values for [`Lane::Picked`]. It uses the scratch numbers from 1 up to the count of what it gives.
    pub(super) fn spill(&mut self, values: &[Value]) -> Spilled {
        let mut spilled = Spilled::default();
        let mut wanted: Vec<_> = values.iter().map(|&value| (value, ADDRESS_DEPTH)).collect();
        while let Some((value, depth)) = wanted.pop() {
            let Instruction { ty, ref args, .. } = self.source[value];
            match self.origin(value, depth) {
                Origin::Operands(depth) => wanted.extend(args.iter().map(|&arg| (arg, depth))),
                Origin::Vector if !spilled.contains_key(&(value, 0)) => {
                    for index in 0..ty.lanes {
                        let scratch = self.scratch(spilled.len() + 1, stored_type(ty.lane()).bytes());
                        let vector = self.component(value, index);
                        self.store_scratch(scratch, vector);
                        spilled.insert((value, index), scratch);
                    }
                }
                Origin::Vector | Origin::Stride(_) => {}
            }
        }
        spilled
    }

    /// Emits a loop over the active lanes, in rising order. `each` gets the lane's index.
    pub(super) fn loop_over_lanes(&mut self, each: impl FnOnce(&mut Self, Value)) {
        let bits = match self.mask {
            Some(mask) => self.bits(mask),
            None => self.out.constant(Type::I64, self.all_bits()),
        };
        let (before, body, after) = (self.out.block(), self.out.body.add_block(), self.out.body.add_block());
        self.out.body[body].cold = self.out.body[before].cold;
        self.out.body[after].cold = self.out.body[before].cold;
        let left = self.out.body.add_param(body, Type::I64);
        self.out.jump(body, &[bits]);
        self.out.start(body, before, &[]);
        let index = self.out.unary(UnaryOp::Ctz, left);
        each(self, index);
        let below = self.out.binary_constant(BinaryOp::Sub, left, 1);
        let rest = self.out.binary(BinaryOp::And, left, below);
        let more = self.out.compare_constant(Condition::Ne, rest, 0);
        self.out.branch(more, edge(body, &[rest]), after);
        self.out.start(after, body, &[body]);
    }

    /// Runs any instruction for each active lane in turn.
    pub(super) fn in_each_active_lane(&mut self, value: Value) {
        let Instruction { op, ty, ref args, .. } = self.source[value];
        let spilled = self.spill(args);
        let (stored, components) =
            (stored_type(ty.lane()), if self.is_used[value] { usize::from(ty.lanes) } else { 0 });
        let results: Values =
            (0..components).map(|index| self.scratch(spilled.len() + 1 + index, stored.bytes())).collect();
        self.loop_over_lanes(|widener, lane| {
            let args: Values = args.iter().map(|&arg| widener.lane(arg, Lane::Picked(lane, &spilled))).collect();
            let result = widener.out.emit(op, ty, &args);
            for (index, &scratch) in results.iter().enumerate() {
                let (pointer, component) =
                    (widener.element(scratch, lane, stored.bytes()), widener.out.extract(result, index as u8));
                widener.store_scratch(pointer, component);
            }
        });
        let components = results.iter().map(|&scratch| {
            let vector = self.out.load(self.wide(stored), scratch, Access::aligned(1));
            self.restored(vector, ty)
        });
        let components = components.collect();
        self.define(value, components);
    }
}

fn stored_type(ty: Type) -> Type {
    if ty.scalar == Scalar::Bool { ty.with_scalar(Scalar::I32) } else { ty }
}
