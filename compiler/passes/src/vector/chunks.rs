//! Unrolls loops in which each work-item reads along a stretch of memory of its own.
//!
//! One element from each lane's stretch is a gather, and comes back to every cache line many times. Several rounds'
//! elements are neighbours, which `pieces` reads at once. The old loop stays, for the rounds that are left over.

use super::estimate::{Estimates, estimate_shapes};
use super::shape::Lanes;
use crate::analysis::invariance::is_invariant;
use crate::scalar::{loop_form::canonicalise_loops, share_addresses::without_constant, variables::homes};
use cranecl_ir::*;
use rustc_hash::FxHashMap;

const LINE_BYTES: i64 = 64;
const MAX_ROUNDS: i64 = 16;
/// Longer loops spend their time on other things.
const MAX_INSTRUCTIONS: usize = 40;
/// How far back an address is followed.
const DEPTH: u32 = 8;

/// A loop that counts up to a bound by ones, in two blocks that change no memory. It may test before or after its step.
struct Counted<'a> {
    body: &'a Body,
    homes: &'a SecondaryMap<Value, Option<Block>>,
    blocks: [Block; 2],
}

struct Plan {
    preheader: Block,
    blocks: [Block; 2],
    /// The place of the counter among the header's parameters.
    index: usize,
    /// The counter or its next value, and what that is compared with.
    tested: Value,
    bound: Value,
    rounds: i64,
}

/// Tells whether anything was unrolled.
pub fn unroll_chunks(body: &mut Body, lanes: &Lanes) -> bool {
    let flow = canonicalise_loops(body);
    if flow.loops.is_empty() {
        return false;
    }
    let (shapes, homes) = (estimate_shapes(body, &flow, lanes), homes(body, &flow));
    let plan = |current: Loop| {
        let blocks = flow.blocks_of(current).try_into().ok()?;
        Counted { body, homes: &homes, blocks }.plan(flow.preheader(current), &shapes)
    };
    let plans = Vec::from_iter(flow.loops.keys().filter_map(plan));
    plans.iter().for_each(|plan| unroll(body, plan));
    !plans.is_empty()
}

impl Counted<'_> {
    fn plan(&self, preheader: Block, shapes: &Estimates) -> Option<Plan> {
        let (body, [header, latch]) = (self.body, self.blocks);
        let Terminator::Branch(test, edges) = &body[header].terminator else { return None };
        let stay = match body[*test].op {
            Op::Compare(Condition::SLt | Condition::ULt | Condition::Ne) => &edges[0],
            Op::Compare(Condition::Eq) => &edges[1],
            _ => return None,
        };
        let [tested, bound] = body[*test].args[..] else { return None };
        let stepped = without_constant(body, tested, Op::Binary(BinaryOp::Add)).filter(|&(_, step)| step == 1);
        let counter = stepped.map_or(tested, |(counter, _)| counter);
        let index = body[header].params.iter().position(|&param| param == counter)?;
        let start = body[preheader].terminator.edges()[0].args[index];
        let instructions = || self.blocks.iter().flat_map(|&block| body[block].instructions.iter().copied());
        let is_counted = stay.target == latch
            && stay.args.is_empty()
            && matches!(body[counter].ty, Type::I32 | Type::I64)
            && self.step(counter, DEPTH) == Some(1)
            && self.is_fixed(bound)
            && instructions().count() <= MAX_INSTRUCTIONS
            && instructions().all(|value| !body[value].op.has_effect());
        // Stretches that a table marks out, as in a sparse matrix, are short and uneven.
        let is_listed = |end: Value| !shapes[end].is_uniform() && is_loaded(body, end);
        if !is_counted || is_listed(start) || is_listed(bound) {
            return None;
        }
        let gathered_step = |load: Value| {
            let Instruction { op: Op::Load(_), ty, ref args, .. } = body[load] else { return None };
            let is_apart =
                shapes[args[0]].linear().is_none_or(|linear| linear.stride.unsigned_abs() >= LINE_BYTES as u64);
            self.step(args[0], DEPTH).filter(|&step| is_apart && step == i64::from(ty.bytes()) && !ty.is_vector())
        };
        let rounds = (LINE_BYTES / instructions().filter_map(gathered_step).min()?).min(MAX_ROUNDS);
        Some(Plan { preheader, blocks: self.blocks, index, tested, bound, rounds })
    }

    /// The loop changes no memory, so a load counts too.
    fn is_fixed(&self, value: Value) -> bool {
        is_invariant(
            self.body,
            value,
            |each| self.homes[each].is_some_and(|home| self.blocks.contains(&home)),
            |_| true,
        )
    }

    /// What each round adds to a value. It is exact for a parameter.
    fn step(&self, value: Value, depth: u32) -> Option<i64> {
        let (body, [header, latch]) = (self.body, self.blocks);
        let Instruction { op, ref args, .. } = body[value];
        let of = |index: usize| self.step(args[index], depth.checked_sub(1)?);
        match op {
            _ if self.is_fixed(value) => Some(0),
            Op::Param => {
                let index = body[header].params.iter().position(|&param| param == value)?;
                let next = &body[body[latch].terminator.edges()[0].args[index]];
                let is_stepped = matches!(next.op, Op::Binary(BinaryOp::Add) | Op::PointerAdd) && next.args[0] == value;
                is_stepped.then(|| body.constant(next.args[1]))?.map(|bits| bits as i64)
            }
            Op::Binary(BinaryOp::Add) | Op::PointerAdd => of(0)?.checked_add(of(1)?),
            Op::Binary(BinaryOp::Shl) => of(0)?.checked_shl(body.constant(args[1])? as u32),
            Op::Cast(CastOp::SignExtend | CastOp::ZeroExtend) => of(0),
            _ => None,
        }
    }
}

fn is_loaded(body: &Body, value: Value) -> bool {
    matches!(body[value].op, Op::Load(_))
        || matches!(body[value].op, Op::Cast(_)) && is_loaded(body, body[value].args[0])
}

/// Puts a loop of several rounds at a time before the old one.
fn unroll(body: &mut Body, &Plan { preheader, blocks: [header, latch], index, tested, bound, rounds }: &Plan) {
    let params = body[header].params.clone();
    let [new_header, new_latch] = [(); 2].map(|()| body.add_block());
    body[preheader].terminator.edges_mut()[0].target = new_header;
    let starts = Values::from_iter(params.iter().map(|&param| body.add_param(new_header, body[param].ty)));
    let (counter, first) = (params[index], starts[index]);
    let mut out = Builder { block: new_header, location: body[header].location, body: std::mem::take(body) };
    // Gives what the round makes of some values.
    let round = |out: &mut Builder, number: i64, blocks: &[Block], args: &[Value], wanted: &[Value]| {
        let mut copies = FxHashMap::from_iter(params.iter().copied().zip(args.iter().copied()));
        for value in blocks.iter().flat_map(|&block| out.body[block].instructions.clone()).collect::<Vec<_>>() {
            let Instruction { op, ty, args, location } = out.body[value].clone();
            out.location = location;
            let copy = if matches!(op, Op::Cast(CastOp::SignExtend | CastOp::ZeroExtend)) && args[0] == counter {
                let wide = out.emit(op, ty, &[first]);
                out.binary_constant(BinaryOp::Add, wide, number as u64)
            } else {
                out.emit(op, ty, &Values::from_iter(args.iter().map(|arg| *copies.get(arg).unwrap_or(arg))))
            };
            copies.insert(value, copy);
        }
        Values::from_iter(wanted.iter().map(|value| *copies.get(value).unwrap_or(value)))
    };

    // Being below the bound both as a signed and as an unsigned number, the counter wraps in neither way.
    let [tested, bound] = round(&mut out, 0, &[header], &starts, &[tested, bound])[..] else { unreachable!() };
    let (left, least) = (out.binary(BinaryOp::Sub, bound, tested), out.constant(out.type_of(bound), rounds as u64));
    let has_enough = out.compare(Condition::ULe, least, left);
    let goes_on = [Condition::SLt, Condition::ULt].into_iter().fold(has_enough, |all, relation| {
        let is_below = out.compare(relation, first, bound);
        out.binary(BinaryOp::And, all, is_below)
    });
    out.branch(goes_on, new_latch, Edge { target: header, args: starts.clone() });

    out.block = new_latch;
    let nexts = out.body[latch].terminator.edges()[0].args.clone();
    let ends = (0..rounds).fold(starts, |args, number| round(&mut out, number, &[header, latch], &args, &nexts));
    out.jump(new_header, &ends);
    *body = out.body;
}
