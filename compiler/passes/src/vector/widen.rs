//! Writes the vector form of a region's values: a linear value is computed for lane 0 alone, the rest in all lanes.

use super::divergence::Divergence;
use super::rows;
use super::runs::Runs;
use super::shape::{Lanes, Shape};
use crate::emitter::Emitter;
use crate::report::Report;
use cranecl_ir::*;
use rustc_hash::FxHashMap;

pub struct Widener<'a> {
    pub(super) out: Emitter<'a>,
    pub(super) target: &'a Target,
    pub(super) source: &'a Body,
    pub(super) flow: &'a Flow,
    pub(super) divergence: &'a Divergence,
    pub(super) lanes: &'a Lanes,
    /// The active lanes of the current block, of which there is at least one. Absent when all are.
    pub(super) mask: Option<Value>,
    /// Lane 0 of a linear value, or the vector of a varying one.
    pub(super) values: SecondaryMap<Value, Option<Value>>,
    /// For a varying load or call that gives each work-item a vector, one vector for each of its components.
    pub(super) components: FxHashMap<Value, Values>,
    /// The same in the order of memory, for those that have that form.
    pub(super) rows: FxHashMap<Value, Values>,
    pub(super) runs: Runs,
    /// The components of each piece that has been gathered, by its run's first load and its first element.
    pub(super) pieces: FxHashMap<(Value, i64), Values>,
    /// Where this block's plain loads read, for as long as memory can't have changed.
    pub(super) fresh_loads: FxHashMap<Value, Value>,
    pub(super) is_taken_apart: SecondaryMap<Value, bool>,
    pub(super) is_used: SecondaryMap<Value, bool>,
    pub(super) scratch_slots: FxHashMap<(usize, u32), Slot>,
    pub(super) report: Report,
}

impl<'a> Widener<'a> {
    pub fn new(
        module: &'a Module,
        target: &'a Target,
        source: &'a Body,
        flow: &'a Flow,
        divergence: &'a Divergence,
        lanes: &'a Lanes,
    ) -> Self {
        let out = Emitter::new(module, &crate::emitter::param_types(source));
        let mut values = SecondaryMap::with_capacity(source.values.len());
        for (&param, &copy) in source.params().iter().zip(out.body.params()) {
            values[param] = Some(copy);
        }
        let mut is_used = SecondaryMap::with_capacity(source.values.len());
        for block in source.blocks.values() {
            let operands = block.instructions.iter().flat_map(|&value| source[value].args.iter().copied());
            operands.chain(block.terminator.uses()).for_each(|used| is_used[used] = true);
        }
        let mut is_taken_apart = SecondaryMap::new();
        for user in source.instructions().filter(|&user| !rows::can_be_in_rows(source, user)) {
            source[user]
                .args
                .iter()
                .filter(|&&arg| source[arg].ty.is_vector())
                .for_each(|&arg| is_taken_apart[arg] = true);
        }
        let runs = if target.is_rich { Runs::new(source, flow) } else { Runs::default() };
        let (components, rows, pieces, fresh_loads, scratch_slots, report) = Default::default();
        Self {
            out,
            target,
            source,
            flow,
            divergence,
            lanes,
            mask: None,
            values,
            components,
            rows,
            runs,
            pieces,
            fresh_loads,
            is_taken_apart,
            is_used,
            scratch_slots,
            report,
        }
    }

    pub(super) fn shape(&self, value: Value) -> Shape {
        self.divergence.shape(self.source, value)
    }

    /// The type that holds a scalar for each lane.
    pub(super) fn wide(&self, ty: Type) -> Type {
        ty.with_lanes(self.lanes.count)
    }

    pub(super) fn bits(&mut self, mask: Value) -> Value {
        self.out.emit(Op::MaskBits, Type::I64, &[mask])
    }

    pub(super) fn all_bits(&self) -> u64 {
        u64::MAX >> (64 - self.lanes.count)
    }

    /// Lane 0 of a linear value.
    pub(super) fn base(&mut self, value: Value) -> Value {
        self.values[value].unwrap_or_else(|| self.out.emit(self.source[value].op, self.source[value].ty, &[]))
    }

    /// All the lanes of a scalar value.
    pub(super) fn vector(&mut self, value: Value) -> Value {
        let Some(linear) = self.shape(value).linear() else { return self.base(value) };
        if linear.assumed > 0 {
            return self.in_all_lanes(value);
        }
        let base = self.base(value);
        let bases = self.out.splat(base, self.lanes.count);
        if linear.stride == 0 {
            return bases;
        }
        let step_type = step_type(self.source[value].ty);
        let steps = (0..self.lanes.count)
            .map(|lane| self.out.constant(step_type, linear.stride.wrapping_mul(lane.into()) as u64));
        let steps: Values = steps.collect();
        let steps = self.out.build(&steps);
        advance(&mut self.out, bases, steps)
    }

    /// All the lanes of one component of a value that may be a vector in the source.
    pub(super) fn component(&mut self, value: Value, index: u8) -> Value {
        let Instruction { op, ty, ref args, .. } = self.source[value];
        match op {
            _ if !ty.is_vector() => self.vector(value),
            Op::Build => self.vector(args[usize::from(index)]),
            Op::Splat => self.vector(args[0]),
            _ if self.shape(value).is_uniform() => {
                let whole = self.base(value);
                let scalar = self.out.extract(whole, index);
                self.out.splat(scalar, self.lanes.count)
            }
            _ if let Some(components) = self.components.get(&value) => components[usize::from(index)],
            _ => self.components_from(self.rows[&value].clone())[usize::from(index)],
        }
    }

    pub(super) fn define(&mut self, value: Value, components: Values) {
        match components[..] {
            [] => {}
            [only] => self.values[value] = Some(only),
            _ => _ = self.components.insert(value, components),
        }
    }

    fn in_all_lanes(&mut self, value: Value) -> Value {
        let Instruction { op, ty, ref args, .. } = self.source[value];
        let args: Values = args.iter().map(|&arg| self.vector(arg)).collect();
        self.out.emit(op, self.wide(ty), &args)
    }

    /// Bits of an id that are zero in lane 0, such as a lane's number, are a constant in each lane.
    fn low_bits(&mut self, value: Value) -> Option<Value> {
        let Instruction { op: Op::Binary(BinaryOp::And), ty, ref args, .. } = self.source[value] else { return None };
        let (Shape::Linear(id), Some(kept)) = (self.shape(args[0]), self.source.constant(args[1])) else { return None };
        if id.assumed > 0 || u64::BITS - kept.leading_zeros() > id.zeros {
            return None;
        }
        let count = if self.shape(value) == Shape::Varying { self.lanes.count } else { 1 };
        let lanes = (0..count).map(|lane| self.out.constant(ty, id.stride.wrapping_mul(lane.into()) as u64 & kept));
        let lanes: Values = lanes.collect();
        Some(self.out.build(&lanes))
    }

    pub(super) fn instruction(&mut self, value: Value) {
        let Instruction { op, ty, ref args, location } = self.source[value];
        self.out.location = location;
        if op.has_effect() && !matches!(op, Op::CrossLane(CrossLane::Shuffle, _)) && !self.fresh_loads.is_empty() {
            self.fresh_loads.clear();
        }
        if self.divergence.is_speculated[value] {
            self.values[value] = Some(self.speculated(value));
            return;
        }
        if let Op::Within(align) = op {
            self.values[value] = Some(self.within(align, args[0], args[1]));
            return;
        }
        if op == Op::Host(HostCalls::Counted) && self.shape(value).is_uniform() {
            return self.counted(value);
        }
        if let Op::CrossLane(operation, _) = op {
            return self.cross_lane(value, operation);
        }
        if let Some(known) = self.low_bits(value) {
            self.values[value] = Some(known);
            return;
        }
        if let Op::Extract(index) = op
            && self.shape(value).is_uniform()
            && let Some(element) = self.read_again(args[0], index)
        {
            self.values[value] = Some(element);
            return;
        }
        let is_uniform_store = matches!(op, Op::Store(_)) && args.iter().all(|&arg| self.shape(arg).is_uniform());
        if self.shape(value).linear().is_some()
            || is_uniform_store
            || matches!(op, Op::Fence(..)) && self.shape(args[0]).is_uniform()
        {
            let args: Values = args.iter().map(|&arg| self.base(arg)).collect();
            self.values[value] = Some(self.out.emit(op, ty, &args));
            if matches!(op, Op::Load(_)) && ty.is_vector() && self.target.is_rich {
                self.fresh_loads.insert(value, args[0]);
            }
            return;
        }
        match op {
            Op::Load(access) => self.load(value, access),
            Op::Store(access) => self.store(value, access),
            Op::Atomic(operation, ..) => self.atomic(value, operation),
            Op::Host(HostCalls::Journalled | HostCalls::Noted) if self.shape(args[0]).is_uniform() => {
                self.journalled(value)
            }
            Op::Count(counter) => self.count(counter, args[0]),
            // Their users take them apart again.
            Op::Build | Op::Splat => {}
            Op::Extract(index) => self.values[value] = Some(self.component(args[0], index)),
            _ if op.is_pure() && ty.is_vector() => self.in_rows(value),
            _ if op.is_pure() => self.values[value] = Some(self.in_all_lanes(value)),
            _ => {
                if !self.out.body[self.out.block()].cold {
                    self.report.note(location, "this call is made for one work-item at a time");
                }
                self.in_each_active_lane(value);
            }
        }
    }
}

/// The type of the difference between two lanes.
pub(super) fn step_type(ty: Type) -> Type {
    if ty.scalar.is_pointer() { Type::I64 } else { ty }
}

pub(super) fn advance(out: &mut impl Emit, from: Value, step: Value) -> Value {
    if out.type_of(from).scalar.is_pointer() {
        out.pointer_add(from, step)
    } else {
        out.binary(BinaryOp::Add, from, step)
    }
}
