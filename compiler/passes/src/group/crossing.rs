//! Finds the values that are live across barriers.
//!
//! A value that is cheap to compute from ids and uniform values is computed again where it is used. That saves its
//! array, and lets the vectoriser still see its stride.

use super::cuts::{Resumption, cut_at_barriers, cut_shared_code};
use crate::analysis::cost;
use crate::scalar::inductions::split_inductions;
use crate::scalar::variables::{homes, replace_uses};
use crate::scalar::{dead_code, loop_form};
use crate::vector::divergence::Divergence;
use crate::vector::shape::Lanes;
use crate::verify::verify;
use cranecl_ir::*;
use rustc_hash::FxHashMap;

/// The dearest expression that is computed again. Integer ones are likely to be linear, and so done once a vector.
const INTEGER_RECOMPUTE_COST: u32 = 16;
const OTHER_RECOMPUTE_COST: u32 = 3;

pub struct Crossings {
    pub flow: Flow,
    /// In the flow's order.
    pub resumptions: Vec<Resumption>,
    /// Whether a value is the same in all the work-items that reach a barrier.
    pub is_uniform: SecondaryMap<Value, bool>,
    /// Whether all work-items surely come to the same barriers.
    pub converges: bool,
}

pub fn find_crossings(module: &Module, body: &mut Body) -> Crossings {
    loop_form::unify_returns(body);
    let mut resumptions = cut_at_barriers(body);
    let mut flow = loop_form::canonicalise_loops(body);
    loop_form::close_loops(body, &flow);
    verify(module, body);
    if let Some(divergence) = Divergence::new(body, &flow, &Lanes::whole_group(), None) {
        resumptions.extend(cut_shared_code(body, &flow, &divergence, &resumptions));
        verify(module, body);
        flow = Flow::new(body);
    }
    resumptions.retain(|resumption| flow.is_reachable(resumption.block));
    resumptions.sort_by_key(|resumption| flow.position(resumption.block));

    let (is_uniform, _) = uniformity(body, &flow, &resumptions);
    split_inductions(body, &flow, |start, step| is_uniform[step] && !is_uniform[start]);
    verify(module, body);
    dead_code::remove_dead_code(body, &flow);
    let (is_uniform, _) = uniformity(body, &flow, &resumptions);
    find_live(body, &flow, &mut resumptions);
    recompute(body, &flow, &resumptions, &is_uniform);
    verify(module, body);
    dead_code::remove_dead_code(body, &flow);

    let (is_uniform, converges) = uniformity(body, &flow, &resumptions);
    find_live(body, &flow, &mut resumptions);
    Crossings { flow, resumptions, is_uniform, converges }
}

fn uniformity(body: &Body, flow: &Flow, resumptions: &[Resumption]) -> (SecondaryMap<Value, bool>, bool) {
    let lanes = Lanes::whole_group();
    if let Some(divergence) = Divergence::new(body, flow, &lanes, None) {
        let is_uniform = body.values.keys().map(|value| (value, divergence.shape(body, value).is_uniform())).collect();
        return (is_uniform, resumptions.iter().all(|resumption| divergence.waiting[resumption.block].is_empty()));
    }
    (body.values.iter().map(|(value, instruction)| (value, instruction.op.is_floating())).collect(), false)
}

/// The kernel's parameters are at hand everywhere, so they are left out.
fn find_live(body: &Body, flow: &Flow, resumptions: &mut [Resumption]) {
    let mut homes = homes(body, flow);
    body.params().iter().for_each(|&param| homes[param] = None);
    let mut far_uses = Vec::new();
    for &block in flow.order() {
        let operands = body[block].instructions.iter().flat_map(|&value| body[value].args.iter().copied());
        let used = operands.chain(body[block].terminator.uses());
        far_uses.extend(used.filter(|&used| homes[used].is_some_and(|home| home != block)).map(|used| (used, block)));
    }
    far_uses.sort_unstable();

    let mut numbers: SecondaryMap<Block, Option<usize>> = SecondaryMap::new();
    for (number, resumption) in resumptions.iter_mut().enumerate() {
        resumption.live.clear();
        numbers[resumption.block] = Some(number);
    }
    let mut last_live: SecondaryMap<Block, Option<Value>> = SecondaryMap::new();
    let mut stack = Vec::new();
    for (value, user) in far_uses {
        stack.push(user);
        while let Some(block) = stack.pop() {
            if homes[value] != Some(block) && last_live[block].replace(value) != Some(value) {
                if let Some(number) = numbers[block] {
                    resumptions[number].live.push(value);
                }
                stack.extend(flow.predecessors(block));
            }
        }
    }
}

fn recompute(body: &mut Body, flow: &Flow, resumptions: &[Resumption], is_uniform: &SecondaryMap<Value, bool>) {
    let homes = homes(body, flow);
    // The cost of each value that can be made from nothing but the kernel's parameters and uniform values.
    let mut costs: SecondaryMap<Value, Option<u32>> = SecondaryMap::new();
    for &value in flow.order().iter().flat_map(|&block| &body[block].instructions) {
        let instruction = &body[value];
        let of_operand = |&arg: &Value| {
            let is_at_hand = is_uniform[arg] || body[arg].op.is_floating() || body.params().contains(&arg);
            costs[arg].or(is_at_hand.then_some(0))
        };
        let limit = match instruction.ty.scalar {
            // One copy of it is cheap to keep, unless it is only a constant away from what is at hand.
            _ if is_uniform[value] => 1,
            Scalar::F16 | Scalar::F32 | Scalar::F64 => OTHER_RECOMPUTE_COST,
            _ => INTEGER_RECOMPUTE_COST,
        };
        let total = instruction
            .args
            .iter()
            .map(of_operand)
            .sum::<Option<u32>>()
            .map(|sum| sum + cost::of_instruction(&Target::BASELINE, body, value));
        costs[value] = total.filter(|&total| instruction.op.is_pure() && total <= limit);
    }
    let mut crosses: SecondaryMap<Value, bool> = SecondaryMap::new();
    resumptions.iter().flat_map(|resumption| &resumption.live).for_each(|&value| crosses[value] = true);

    for &block in flow.order() {
        let mut copies = FxHashMap::default();
        replace_uses(body, block, |body, used, before| {
            let is_far = crosses[used] && homes[used] != Some(block);
            if is_far { copy_expression(body, used, &mut costs, &mut copies, before) } else { used }
        });
    }
}

fn copy_expression(
    body: &mut Body,
    value: Value,
    costs: &mut SecondaryMap<Value, Option<u32>>,
    copies: &mut FxHashMap<Value, Value>,
    list: &mut Vec<Value>,
) -> Value {
    if costs[value].is_none() {
        return value;
    }
    if let Some(&copy) = copies.get(&value) {
        return copy;
    }
    let mut instruction = body[value].clone();
    instruction.args.iter_mut().for_each(|arg| *arg = copy_expression(body, *arg, costs, copies, list));
    let copy = body.values.push(instruction);
    costs[copy] = costs[value];
    list.push(copy);
    copies.insert(value, copy);
    copy
}
