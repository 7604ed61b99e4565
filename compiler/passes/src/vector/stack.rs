//! Runs the vector code of several neighbouring rows of work-items at once, with one flow of control.
//!
//! What the rows have in common is then done once: in a matrix product each vector of one matrix is loaded for all of
//! them. And their chains of dependent results overlap.

use super::widen::{advance, step_type};
use super::{Vectorised, pressure_by, step_cost};
use crate::analysis::{cost, latency};
use crate::scalar;
use cranecl_ir::*;

/// The share of a row's cost that must be saved, since the code is compiled once more for each row.
const LEAST_SAVING: f32 = 0.1;
/// The instructions that stacked code may grow to.
const SIZE_BUDGET: usize = 1200;
/// How far back a branch's condition or an address is followed.
const DEPTH: u32 = 10;

/// Takes the parameters of the first row, and returns false if other code must run these work-items.
pub struct Stacked {
    pub body: Body,
    pub rows: u8,
    pub may_refuse: bool,
}

/// How one row differs from the one before it.
#[derive(Clone, Copy)]
pub struct Neighbours {
    pub dimension: u8,
    /// The parameter that numbers the work-items, and what a row adds to it.
    pub item: Option<(usize, u64)>,
    /// A power of two.
    pub max_rows: u8,
}

/// Private memory must be each work-item's own, and not just each lane's.
pub fn stack(
    module: &Module,
    target: &Target,
    vector: &Vectorised,
    neighbours: Neighbours,
    is_forced: bool,
) -> Option<Stacked> {
    let body = &vector.body;
    let is_plain = |op: Op| match op {
        Op::Load(access) | Op::Store(access) => !access.volatile,
        Op::SlotAddress(_) => false,
        _ => op.is_pure() || matches!(op, Op::MaskedLoad | Op::MaskedStore),
    };
    // A masked store may write its idle lanes back as it read them, which would undo another row's.
    let is_masked = vector.report.counts.masked > 0;
    if neighbours.max_rows < 2 || is_masked || !body.instructions().all(|value| is_plain(body[value].op)) {
        return None;
    }
    let rows = Rows::new(body, neighbours);
    let has_own_branches = rows.has_own_branches()?;
    if !is_forced && rows.saving(target) < LEAST_SAVING * step_cost(target, body) {
        return None;
    }
    let fits = |&count: &u8| {
        let copies = |value: Value| if rows.differs[value] { count.into() } else { 1.0 };
        cost::size(body) * usize::from(count) <= SIZE_BUDGET
            && (is_forced || pressure_by(target, body, &rows.flow, copies) <= target.registers as f32)
    };
    let count = (1..=neighbours.max_rows.ilog2()).rev().map(|power| 1 << power).find(fits)?;
    let body = scalar::tidy(module, rows.stacked(count));
    Some(Stacked { body, rows: count, may_refuse: vector.may_refuse || has_own_branches })
}

struct Rows<'a> {
    body: &'a Body,
    flow: Flow,
    neighbours: Neighbours,
    /// Whether each row needs a copy of the instruction or parameter.
    differs: SecondaryMap<Value, bool>,
}

impl<'a> Rows<'a> {
    fn new(body: &'a Body, neighbours: Neighbours) -> Self {
        let (flow, mut differs) = (Flow::new(body), SecondaryMap::new());
        neighbours.item.into_iter().for_each(|(param, _)| differs[body.params()[param]] = true);
        let mut is_changed = true;
        while std::mem::take(&mut is_changed) {
            for &block in flow.order() {
                for &value in &body[block].instructions {
                    differs[value] =
                        neighbours.is_row_id(body[value].op) || body[value].args.iter().any(|&arg| differs[arg]);
                }
                for edge in body[block].terminator.edges() {
                    for (&param, &arg) in body[edge.target].params.iter().zip(&edge.args) {
                        is_changed |= differs[arg] && !std::mem::replace(&mut differs[param], true);
                    }
                }
            }
        }
        Self { body, flow, neighbours, differs }
    }

    /// Rows that disagree on a branch are refused. So there is no answer if that may be too late, or common.
    fn has_own_branches(&self) -> Option<bool> {
        let (body, mut has_written, mut has_any) = (self.body, false, false);
        for &block in self.flow.order() {
            has_written |= body[block].instructions.iter().any(|&value| body[value].op.has_effect());
            if let Terminator::Branch(condition, _) = body[block].terminator
                && self.differs[condition]
            {
                if has_written || self.flow.depth(block) > 0 || !self.changes_slowly(condition, DEPTH) {
                    return None;
                }
                has_any = true;
            }
        }
        Some(has_any)
    }

    /// Whether a value rises or falls with the row, or compares such values.
    fn changes_slowly(&self, value: Value, depth: u32) -> bool {
        let Instruction { op, ty, ref args, .. } = self.body[value];
        let keeps_order = match op {
            Op::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Xor) => ty.scalar == Scalar::Bool,
            Op::Binary(op) => matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl),
            _ => matches!(op, Op::Query(..) | Op::Compare(_) | Op::Cast(_) | Op::Splat | Op::MaskBits),
        };
        !self.differs[value] || keeps_order && depth > 0 && args.iter().all(|&arg| self.changes_slowly(arg, depth - 1))
    }

    /// What a row would be spared. Other shared work is left out, as most of it is hoisted anyway.
    fn saving(&self, target: &Target) -> f32 {
        let (body, flow) = (self.body, &self.flow);
        let of_block = |&block: &Block| {
            let is_spared = |&&value: &&Value| {
                !self.differs[value] && matches!(body[value].op, Op::Load(_)) && body[value].ty.is_vector()
            };
            let spared = body[block].instructions.iter().filter(is_spared);
            let spared: u32 = spared.map(|&value| cost::of_instruction(target, body, value)).sum();
            spared as f32 * cost::frequency(body, flow, block)
        };
        flow.order().iter().map(of_block).sum::<f32>() + latency::waiting_cost(target, body, flow)
    }

    /// What each row adds to a number or an address, if that is a constant. So all rows' addresses share a register.
    fn step(&self, value: Value, depth: u32) -> Option<i64> {
        let (body, Instruction { op, ty, args, .. }) = (self.body, &self.body[value]);
        let of = |index: usize| self.step(args[index], depth.checked_sub(1)?);
        let constant = || Some(body.constant(args[1])? as i64);
        let is_number = |value: Value| self.neighbours.is_row_id(body[value].op) || body.params().contains(&value);
        match *op {
            _ if ty.is_vector() || ty.scalar == Scalar::Bool => None,
            _ if !self.differs[value] => Some(0),
            Op::Query(..) => Some(1),
            Op::Param if is_number(value) => self.neighbours.item.map(|(_, step)| step as i64),
            Op::Binary(BinaryOp::Add) | Op::PointerAdd => Some(of(0)?.wrapping_add(of(1)?)),
            Op::Binary(BinaryOp::Mul) => Some(of(0)?.wrapping_mul(constant()?)),
            Op::Binary(BinaryOp::Shl) => Some(of(0)? << (constant()? as u32 % ty.scalar.bits())),
            // Ids are narrowed only where they don't wrap.
            Op::Cast(CastOp::ZeroExtend | CastOp::SignExtend) if is_number(args[0]) => of(0),
            _ => None,
        }
    }

    fn stacked(&self, count: u8) -> Body {
        let source = self.body;
        let mut out = Builder { body: source.clone(), block: source.entry(), location: None };
        let mut copies: SecondaryMap<Value, Values> = SecondaryMap::new();
        let refusal = out.body.add_block();
        out.body[refusal].terminator = Terminator::Return(Values::from_slice(&[out.constant(Type::BOOL, 0)]));
        for &block in self.flow.order() {
            out.block = block;
            out.body[block].instructions.clear();
            for &param in source[block].params.iter().filter(|&&param| self.differs[param]) {
                let copy = |row: u8| match self.step(param, 0) {
                    Some(step) => stepped(&mut out, param, step, row),
                    None => out.body.add_param(block, source[param].ty),
                };
                copies[param] = [param].into_iter().chain((1..count).map(copy)).collect();
            }
            for &value in &source[block].instructions {
                out.body[block].instructions.push(value);
                let Instruction { op, ty, ref args, location } = source[value];
                out.location = location;
                let step = self.step(value, DEPTH);
                let copy = |row: u8| match step {
                    Some(step) => stepped(&mut out, value, step, row),
                    None => out.emit(op, ty, &Values::from_iter(args.iter().map(|&arg| in_row(&copies, arg, row)))),
                };
                if self.differs[value] {
                    copies[value] = [value].into_iter().chain((1..count).map(copy)).collect();
                }
            }
            let mut terminator = source[block].terminator.clone();
            for edge in terminator.edges_mut() {
                for (index, _) in
                    source[edge.target].params.iter().enumerate().filter(|(_, param)| self.differs[**param])
                {
                    let arg = edge.args[index];
                    edge.args.extend((1..count).map(|row| in_row(&copies, arg, row)));
                }
            }
            if let Terminator::Branch(condition, _) = terminator
                && let [first, ref others @ ..] = copies[condition][..]
            {
                let (agreed, mut disagrees) = (out.body.add_block(), out.constant(Type::BOOL, 0));
                for &other in others {
                    let differs = out.binary(BinaryOp::Xor, first, other);
                    disagrees = out.binary(BinaryOp::Or, disagrees, differs);
                }
                out.branch(disagrees, refusal, agreed);
                out.body[agreed].cold = source[block].cold;
                out.block = agreed;
            }
            out.terminate(terminator);
        }
        out.body
    }
}

fn stepped(out: &mut Builder, first: Value, step: i64, row: u8) -> Value {
    let distance = out.constant(step_type(out.type_of(first)), step.wrapping_mul(row.into()) as u64);
    advance(out, first, distance)
}

/// A value that has no copies serves every row.
fn in_row(copies: &SecondaryMap<Value, Values>, value: Value, row: u8) -> Value {
    copies[value].get(usize::from(row)).copied().unwrap_or(value)
}

impl Neighbours {
    fn is_row_id(self, op: Op) -> bool {
        matches!(op, Op::Query(Query::LocalId | Query::GlobalId, dimension) if dimension == self.dimension)
    }
}
