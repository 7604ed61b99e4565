//! Unrolls loops with a known, small number of iterations completely.
//!
//! The main gain is that private arrays get constant indices, and can then live in registers.

use super::loop_form::canonicalise_loops;
use super::variables::{demote_values, promote_variables};
use crate::analysis::pointers::SlotPointers;
use crate::fold::evaluate;
use cranecl_ir::*;
use rustc_hash::FxHashMap;

const MAX_TRIPS: usize = 128;
/// The instructions that one loop may become, without and with private arrays to gain or the source's own wish.
const PLAIN_LIMIT: usize = 320;
const ARRAY_LIMIT: usize = 6000;
/// And with shuffles, which get their lanes known.
const SHUFFLE_LIMIT: usize = 2000;
/// And with checked reads, which come to share their entries in the journal.
const CHECKED_LIMIT: usize = 1200;
const MAX_ARRAY_BYTES: u64 = 1024;

/// Tells whether anything was unrolled. The instructions added are taken from `budget`.
pub fn unroll_loops(body: &mut Body, budget: &mut usize) -> bool {
    let flow = canonicalise_loops(body);
    if flow.loops.is_empty() {
        return false;
    }
    let pointers = SlotPointers::new(body, &flow);
    let mut chosen: SecondaryMap<Loop, Option<usize>> = SecondaryMap::new();
    let mut waits_for_inner: SecondaryMap<Loop, bool> = SecondaryMap::new();
    for (current, data) in flow.loops.iter() {
        if !waits_for_inner[current]
            && let Some((trips, size)) =
                worthwhile(body, &flow, &pointers, current).filter(|&(_, size)| size <= *budget)
        {
            *budget -= size;
            chosen[current] = Some(trips);
        }
        if let Some(parent) = data.parent {
            waits_for_inner[parent] |= waits_for_inner[current] || chosen[current].is_some();
        }
    }
    if chosen.values().all(Option::is_none) {
        return false;
    }
    demote_values(body, &flow, |home, user| {
        flow.loops_around(home).any(|around| chosen[around].is_some() && !flow.contains(around, user))
    });
    for (current, &trips) in chosen.iter() {
        if let Some(trips) = trips {
            peel(body, &flow, current, trips);
        }
    }
    promote_variables(body);
    true
}

/// The times that the header runs, and the size that the loop would have.
fn worthwhile(body: &Body, flow: &Flow, pointers: &SlotPointers, current: Loop) -> Option<(usize, usize)> {
    let blocks = flow.blocks_of(current);
    let instructions = || blocks.iter().flat_map(|&block| &body[block].instructions).map(|&value| &body[value]);
    // The rare paths of checks mostly fold away once indices are known.
    let usual = blocks.iter().map(|&block| &body[block]).filter(|data| !data.cold || body[blocks[0]].cold);
    let size: usize = usual.map(|data| data.instructions.len() + 1).sum();
    let indexes_array = instructions()
        .filter(|instruction| matches!(instruction.op, Op::Load(_) | Op::Store(_) | Op::Copy(..)))
        .any(|access| {
            access.args.iter().filter_map(|&arg| pointers.target[arg]).any(|target| {
                target.offset.is_none()
                    && !pointers.escapes[target.slot]
                    && body.slots[target.slot].bytes <= MAX_ARRAY_BYTES
            })
        });
    let is_plain = blocks.iter().all(|&block| flow.innermost_loop(block) == Some(current))
        && !instructions().any(|instruction| matches!(instruction.op, Op::Call(_) | Op::Printf));
    let has_barrier = instructions().any(|instruction| matches!(instruction.op, Op::Barrier(_)));
    let shuffles = instructions().any(|instruction| {
        matches!(instruction.op, Op::CrossLane(CrossLane::Shuffle, _)) && body.constant(instruction.args[1]).is_none()
    });
    let limit = match (has_barrier, indexes_array, is_plain) {
        (false, true, _) => ARRAY_LIMIT,
        (false, ..) if body[flow.loops[current].header].unrolls => ARRAY_LIMIT,
        (false, false, _) if shuffles => SHUFFLE_LIMIT,
        (false, false, true) if instructions().any(|each| each.op == Op::Host(HostCalls::Noted)) => CHECKED_LIMIT,
        (false, false, true) => PLAIN_LIMIT,
        // One pass is no growth, whatever the loop holds.
        _ => 0,
    };
    let trips = count_trips(body, flow, current, (limit / size + 1).clamp(2, MAX_TRIPS + 1))?;
    Some((trips, (trips - 1) * size))
}

/// Follows the header's constant parameters until a test that every iteration passes leaves the loop.
fn count_trips(body: &Body, flow: &Flow, current: Loop, limit: usize) -> Option<usize> {
    let header = flow.loops[current].header;
    let latch = flow.latches(header).next()?;
    let spine: Vec<_> = (flow.blocks_of(current).iter().copied())
        .filter(|&block| flow.innermost_loop(block) == Some(current) && flow.dominators.dominates(block, latch))
        .collect();
    let mut known: FxHashMap<Value, u64> = FxHashMap::default();
    let mut arrival = &body[flow.preheader(current)].terminator.edges()[0];
    for trips in 1..=limit {
        let value_of =
            |known: &FxHashMap<Value, u64>, value: Value| body.constant(value).or(known.get(&value).copied());
        let params = body[header].params.iter().zip(&arrival.args);
        known = params.filter_map(|(&param, &arg)| Some((param, value_of(&known, arg)?))).collect();
        if known.is_empty() {
            return None;
        }
        for &block in &spine {
            for &value in &body[block].instructions {
                let Instruction { op, ty, ref args, .. } = body[value];
                if let Some(bits) = evaluate(body, op, ty, args, |arg| value_of(&known, arg)) {
                    known.insert(value, bits);
                }
            }
            if let Terminator::Branch(condition, edges) = &body[block].terminator
                && let Some(bits) = value_of(&known, *condition)
                && !flow.contains(current, edges[usize::from(bits == 0)].target)
            {
                return Some(trips);
            }
        }
        arrival = &body[latch].terminator.edges()[0];
    }
    None
}

/// Puts copies of the loop's iterations before it. Folding then finds that the loop itself is never reached.
fn peel(body: &mut Body, flow: &Flow, current: Loop, trips: usize) {
    let (header, blocks) = (flow.loops[current].header, flow.blocks_of(current));
    let mut previous = flow.preheader(current);
    let latch = flow.latches(header).next().expect("a loop has a latch");
    for _ in 0..trips {
        let copies: FxHashMap<Block, Block> = blocks.iter().map(|&block| (block, body.add_block())).collect();
        let mut values: FxHashMap<Value, Value> = FxHashMap::default();
        for &block in blocks {
            let mut data = body[block].clone();
            for value in data.params.iter_mut().chain(&mut data.instructions) {
                let mut instruction = body[*value].clone();
                instruction.args.iter_mut().for_each(|arg| *arg = *values.get(arg).unwrap_or(arg));
                *value = *values.entry(*value).or_insert(body.values.push(instruction));
            }
            data.terminator.map_uses(|used| *values.get(&used).unwrap_or(&used));
            for edge in data.terminator.edges_mut().iter_mut().filter(|edge| edge.target != header) {
                edge.target = *copies.get(&edge.target).unwrap_or(&edge.target);
            }
            body[copies[&block]] = data;
        }
        body[previous].terminator.edges_mut()[0].target = copies[&header];
        previous = copies[&latch];
    }
}
