//! Unrolls loops in which each work-item reads along a stretch of memory of its own.
//!
//! One element from each lane's stretch is a gather, and comes back to every cache line many times. Several rounds'
//! elements are neighbours, which `pieces` reads at once. The old loop stays, for the rounds that are left over.

use super::estimate::{Estimates, estimate_shapes};
use super::shape::Lanes;
use crate::scalar::{loop_form::canonicalise_loops, variables::homes};
use cranecl_ir::*;
use rustc_hash::FxHashMap;

const LINE_BYTES: i64 = 64;
const MAX_ROUNDS: i64 = 16;
/// Longer loops spend their time on other things.
const MAX_INSTRUCTIONS: usize = 40;
/// How far back an address, or a bound, is followed.
const DEPTH: u32 = 8;

/// `for (; counter < bound; counter++)`, in two blocks that change no memory.
struct Counted<'a> {
    body: &'a Body,
    homes: &'a SecondaryMap<Value, Option<Block>>,
    blocks: [Block; 2],
}

/// Tells whether anything was unrolled.
pub fn unroll_chunks(body: &mut Body, lanes: &Lanes) -> bool {
    let flow = canonicalise_loops(body);
    if flow.loops.is_empty() {
        return false;
    }
    let (shapes, homes) = (estimate_shapes(body, &flow, lanes), homes(body, &flow));
    let plan = |current: Loop| {
        let (blocks, preheader) = (flow.blocks_of(current).try_into().ok()?, flow.preheader(current));
        Some((preheader, blocks, Counted { body, homes: &homes, blocks }.rounds(preheader, &shapes)?))
    };
    let plans = Vec::from_iter(flow.loops.keys().filter_map(plan));
    plans.iter().for_each(|&(preheader, blocks, rounds)| unroll(body, preheader, blocks, rounds));
    !plans.is_empty()
}

impl Counted<'_> {
    /// How many rounds to do at once, if any.
    fn rounds(&self, preheader: Block, shapes: &Estimates) -> Option<i64> {
        let (body, [header, latch]) = (self.body, self.blocks);
        let Terminator::Branch(test, [stay, _]) = &body[header].terminator else { return None };
        let Op::Compare(Condition::SLt | Condition::ULt) = body[*test].op else { return None };
        let [counter, bound] = body[*test].args[..] else { return None };
        let start =
            body[preheader].terminator.edges()[0].args[body[header].params.iter().position(|&p| p == counter)?];
        let instructions = || self.blocks.iter().flat_map(|&block| body[block].instructions.iter().copied());
        let is_counted = stay.target == latch
            && stay.args.is_empty()
            && self.step(counter, DEPTH) == Some(1)
            && self.is_fixed(bound, DEPTH)
            && instructions().count() <= MAX_INSTRUCTIONS
            && instructions().all(|value| !body[value].op.has_effect());
        // Stretches that a table marks out, as in a sparse matrix, are short and uneven.
        let is_listed = |end: Value| !shapes[end].is_uniform() && is_loaded(body, end);
        if !is_counted || is_listed(start) || is_listed(bound) {
            return None;
        }
        let gathered_step = |load: Value| {
            let Instruction { op: Op::Load(_), ty, ref args, .. } = body[load] else { return None };
            let is_apart = shapes[args[0]].linear().is_none_or(|linear| linear.stride.abs() >= LINE_BYTES);
            self.step(args[0], DEPTH).filter(|&step| is_apart && step == i64::from(ty.bytes()) && !ty.is_vector())
        };
        instructions().filter_map(gathered_step).min().map(|step| (LINE_BYTES / step).min(MAX_ROUNDS))
    }

    fn is_inside(&self, value: Value) -> bool {
        self.homes[value].is_some_and(|home| self.blocks.contains(&home))
    }

    fn is_fixed(&self, value: Value, depth: u32) -> bool {
        let Instruction { op, ref args, .. } = self.body[value];
        !self.is_inside(value) || op != Op::Param && depth > 0 && args.iter().all(|&arg| self.is_fixed(arg, depth / 2))
    }

    /// What each round adds to a value. It is exact for a parameter.
    fn step(&self, value: Value, depth: u32) -> Option<i64> {
        let (body, [header, latch]) = (self.body, self.blocks);
        let Instruction { op, ref args, .. } = body[value];
        let of = |index: usize| self.step(args[index], depth.checked_sub(1)?);
        match op {
            _ if self.is_fixed(value, DEPTH) => Some(0),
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
fn unroll(body: &mut Body, preheader: Block, [header, latch]: [Block; 2], rounds: i64) {
    let (params, test) = (body[header].params.clone(), body[header].terminator.operands()[0]);
    let [new_header, new_latch] = [(); 2].map(|()| body.add_block());
    body[preheader].terminator.edges_mut()[0].target = new_header;
    let starts = Values::from_iter(params.iter().map(|&param| body.add_param(new_header, body[param].ty)));
    let mut out = Builder { block: new_header, location: body[header].location, body: std::mem::take(body) };
    let old_counter = out.body[test].args[0];
    let first = starts[params.iter().position(|&param| param == old_counter).expect("the counter is a parameter")];
    let is_signed = out.body[test].op == Op::Compare(Condition::SLt);
    let extension = Op::Cast(if is_signed { CastOp::SignExtend } else { CastOp::ZeroExtend });
    // Gives what the round makes of some values.
    let round = |out: &mut Builder, number: i64, blocks: &[Block], args: &[Value], wanted: &[Value]| {
        let mut copies = FxHashMap::from_iter(params.iter().copied().zip(args.iter().copied()));
        for value in blocks.iter().flat_map(|&block| out.body[block].instructions.clone()).collect::<Vec<_>>() {
            let Instruction { op, ty, args, location } = out.body[value].clone();
            out.location = location;
            // Below its bound the counter does not wrap.
            let copy = if op == extension && args[0] == old_counter {
                let wide = out.emit(op, ty, &[first]);
                out.binary_constant(BinaryOp::Add, wide, number as u64)
            } else {
                out.emit(op, ty, &Values::from_iter(args.iter().map(|arg| *copies.get(arg).unwrap_or(arg))))
            };
            copies.insert(value, copy);
        }
        Values::from_iter(wanted.iter().map(|value| *copies.get(value).unwrap_or(value)))
    };

    let wanted = [test, out.body[test].args[0], out.body[test].args[1]];
    let [goes_on, counter, bound] = round(&mut out, 0, &[header], &starts, &wanted)[..] else { unreachable!() };
    let (left, least) = (out.binary(BinaryOp::Sub, bound, counter), out.constant(out.type_of(bound), rounds as u64));
    let has_enough = out.compare(Condition::ULe, least, left);
    let goes_on = out.binary(BinaryOp::And, goes_on, has_enough);
    out.branch(goes_on, new_latch, Edge { target: header, args: starts.clone() });

    out.block = new_latch;
    let nexts = out.body[latch].terminator.edges()[0].args.clone();
    let ends = (0..rounds).fold(starts, |args, number| round(&mut out, number, &[header, latch], &args, &nexts));
    out.jump(new_header, &ends);
    *body = out.body;
}
