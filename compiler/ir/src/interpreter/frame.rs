//! One call of a function: its values, its private memory, and the operations that need nothing else.

use super::cycles::Cycles;
use super::{Trap, memory};
use crate::data::{Allocation, Extent};
use crate::*;
use smallvec::SmallVec;
use std::ops::Range;
use std::rc::Rc;

pub(super) type Lanes = SmallVec<[u64; 16]>;

/// Where a function keeps things. Each lane of each value and variable has a register.
pub(super) struct FrameLayout<'a> {
    pub body: &'a Body,
    /// Constants are in place, and the rest is zero.
    initial_registers: Vec<u64>,
    values: PrimaryMap<Value, Range<usize>>,
    variables: PrimaryMap<Variable, Range<usize>>,
    slot_offsets: PrimaryMap<Slot, u64>,
    slots: Extent,
    /// Absent if no cross-lane operation can run during a call.
    flow: Option<Flow>,
    /// Only if that flow is irreducible.
    cycles: Option<Cycles>,
}

impl<'a> FrameLayout<'a> {
    pub fn new(body: &'a Body) -> Self {
        let mut registers = Vec::new();
        let mut allot = |ty: Type, bits: u64| {
            let start = registers.len();
            registers.resize(start + if ty == Type::VOID { 0 } else { ty.lanes.into() }, bits);
            start..registers.len()
        };
        let values = body.values.keys().map(|value| allot(body[value].ty, body.constant(value).unwrap_or(0))).collect();
        let variables = body.variables.values().map(|&ty| allot(ty, 0)).collect();
        let mut slots = Extent::EMPTY;
        let slot_offsets = body.slots.values().map(|slot| slots.add(slot.bytes, slot.align)).collect();
        let may_meet = |instruction: &Instruction| instruction.op.is_cross_lane() || instruction.op.callee().is_some();
        let flow = body.values.values().any(may_meet).then(|| Flow::new(body));
        let cycles = flow.as_ref().filter(|flow| !flow.reducible).map(|flow| Cycles::new(body, flow));
        Self { body, initial_registers: registers, values, variables, slot_offsets, slots, flow, cycles }
    }
}

pub(super) struct Frame<'a> {
    pub layout: Rc<FrameLayout<'a>>,
    registers: Vec<u64>,
    slots: Option<Allocation>,
    pub block: &'a BlockData,
    block_id: Block,
    /// For each loop around the block, from the outermost: how often it has been gone round.
    iterations: Vec<u64>,
    /// The index in the block of the instruction that is running, or is next.
    pub position: usize,
    /// The lane that a `CallEachLane` at that position has got to.
    pub lane: usize,
}

impl<'a> Frame<'a> {
    /// `arguments` are the lanes of all parameters, one after another.
    pub fn new(layout: Rc<FrameLayout<'a>>, arguments: &[u64]) -> Result<Self, Trap> {
        let body = layout.body;
        let mut registers = Vec::new();
        registers.try_reserve_exact(layout.initial_registers.len()).map_err(|_| Trap::OutOfMemory)?;
        registers.extend_from_slice(&layout.initial_registers);
        let slots =
            if body.slots.is_empty() { None } else { Some(Allocation::new(layout.slots).ok_or(Trap::OutOfMemory)?) };
        let (block_id, iterations) = (body.entry(), Vec::new());
        let mut frame =
            Self { layout, registers, slots, block: &body[block_id], block_id, iterations, position: 0, lane: 0 };
        frame.scatter(body.params(), arguments);
        Ok(frame)
    }

    pub fn lanes(&self, value: Value) -> &[u64] {
        &self.registers[self.layout.values[value].clone()]
    }

    pub fn lanes_mut(&mut self, value: Value) -> &mut [u64] {
        &mut self.registers[self.layout.values[value].clone()]
    }

    pub fn lane(&self, value: Value, lane: usize) -> u64 {
        self.registers[self.layout.values[value].start + lane]
    }

    /// The lanes of all these values, one after another.
    pub fn gather(&self, values: &[Value]) -> Lanes {
        values.iter().flat_map(|&value| self.lanes(value)).copied().collect()
    }

    fn scatter(&mut self, values: &[Value], lanes: &[u64]) {
        let mut lanes = lanes.iter();
        for &value in values {
            self.lanes_mut(value).iter_mut().zip(&mut lanes).for_each(|(register, &bits)| *register = bits);
        }
    }

    pub fn follow(&mut self, edge: &Edge) {
        self.block = &self.layout.body[edge.target];
        self.position = 0;
        self.scatter(&self.block.params, &self.gather(&edge.args));
        let from = std::mem::replace(&mut self.block_id, edge.target);
        if let Some(cycles) = &self.layout.cycles {
            cycles.follow(from, edge.target, &mut self.iterations);
        } else if let Some(flow) = &self.layout.flow {
            self.iterations.resize(flow.depth(edge.target) as usize, 0);
            if let Some((headed, count)) = flow.loop_headed_by(edge.target).zip(self.iterations.last_mut()) {
                *count = if flow.contains(headed, from) { *count + 1 } else { 0 };
            }
        }
    }

    /// Appends how far this call has come, in numbers that only rise as it goes on.
    pub fn write_progress(&self, progress: &mut Vec<u64>) {
        if let Some(cycles) = &self.layout.cycles {
            cycles.write_progress(self.block_id, &self.iterations, progress);
            return progress.push(self.position as u64);
        }
        let flow = self.layout.flow.as_ref().expect("it is at a call or a cross-lane operation");
        let loops: SmallVec<[Loop; 4]> = flow.loops_around(self.block_id).collect();
        for (&around, &count) in loops.iter().rev().zip(&self.iterations) {
            progress.extend([flow.loops[around].span.start as u64, count]);
        }
        progress.extend([flow.position(self.block_id) as u64, self.position as u64]);
    }

    /// Whether an address is in this call's private memory, or just past it.
    pub fn holds(&self, address: u64) -> bool {
        self.slots.as_ref().is_some_and(|slots| address.wrapping_sub(slots.address()) <= self.layout.slots.bytes)
    }

    fn each_lane(&mut self, result: Value, compute: impl Fn(&Self, usize) -> u64) {
        for (lane, register) in self.layout.values[result].clone().enumerate() {
            self.registers[register] = compute(self, lane);
        }
    }

    /// Runs an instruction that touches nothing outside this frame.
    pub fn compute(&mut self, result: Value) {
        let body = self.layout.body;
        let &Instruction { op, ty, ref args, .. } = &body[result];
        let operand_type = || body[args[0]].ty;
        let arg = |frame: &Self, index: usize, lane| frame.lane(args[index], lane);
        match op {
            Op::Unary(op) => self.each_lane(result, |f, i| eval::unary(op, ty.scalar, arg(f, 0, i))),
            Op::Binary(op) => self.each_lane(result, |f, i| eval::binary(op, ty.scalar, arg(f, 0, i), arg(f, 1, i))),
            Op::Compare(condition) => self.each_lane(result, |f, i| {
                eval::compare(condition, operand_type().scalar, arg(f, 0, i), arg(f, 1, i)).into()
            }),
            Op::Cast(CastOp::Bitcast) if operand_type().lanes != ty.lanes => {
                let bytes = memory::to_bytes(operand_type().scalar, self.lanes(args[0]));
                memory::from_bytes(ty.scalar, &bytes, self.lanes_mut(result));
            }
            Op::Cast(op) => {
                self.each_lane(result, |f, i| eval::cast(op, operand_type().scalar, ty.scalar, arg(f, 0, i)))
            }
            Op::Fma => self.each_lane(result, |f, i| eval::fma(ty.scalar, arg(f, 0, i), arg(f, 1, i), arg(f, 2, i))),
            Op::Select => self.each_lane(result, |f, i| {
                let condition = arg(f, 0, if operand_type().is_vector() { i } else { 0 });
                arg(f, if condition != 0 { 1 } else { 2 }, i)
            }),
            Op::Splat => self.each_lane(result, |f, _| arg(f, 0, 0)),
            Op::Build => self.each_lane(result, |f, i| arg(f, i, 0)),
            Op::Extract(lane) => self.each_lane(result, |f, _| arg(f, 0, lane.into())),
            Op::Insert(lane) => {
                self.each_lane(result, |f, i| if i == lane.into() { arg(f, 1, 0) } else { arg(f, 0, i) })
            }
            Op::Weave(weave) => self.each_lane(result, |f, i| {
                let lanes = ty.lanes.into();
                let source = weave.source(i, lanes);
                arg(f, source / lanes, source % lanes)
            }),
            Op::Permute => self.each_lane(result, |f, i| arg(f, 0, arg(f, 1, i) as usize % usize::from(ty.lanes))),
            Op::MaskBits => {
                self.each_lane(result, |f, _| f.lanes(args[0]).iter().rfold(0, |bits, lane| bits << 1 | lane))
            }
            Op::SlotAddress(slot) => {
                self.each_lane(result, |f, _| {
                    f.slots.as_ref().map_or(0, Allocation::address) + f.layout.slot_offsets[slot]
                });
            }
            Op::Within(align) => self.each_lane(result, |f, _| eval::within(align, arg(f, 0, 0), arg(f, 1, 0)).into()),
            Op::PointerAdd => self.each_lane(result, |f, i| arg(f, 0, i).wrapping_add(arg(f, 1, i))),
            Op::Get(variable) => self.each_lane(result, |f, i| f.registers[f.layout.variables[variable].start + i]),
            Op::Set(variable) => {
                self.registers.copy_within(self.layout.values[args[0]].clone(), self.layout.variables[variable].start);
            }
            _ => unreachable!("`{op}` needs more than its frame"),
        }
    }
}
