//! How many vector registers code keeps busy.

use crate::analysis::cost;
use cranecl_ir::*;

/// The registers in use, averaged over the instructions run. `registers` gives those that a value fills.
///
/// A value is taken to live from its definition to its last use in the flow's order, or to the end of a loop that
/// it is carried into.
pub fn mean_pressure(body: &Body, flow: &Flow, registers: impl Fn(Value) -> f32) -> f32 {
    let mut ends: SecondaryMap<Block, usize> = SecondaryMap::new();
    let mut count = 0;
    for &block in flow.order() {
        count += body[block].instructions.len() + 1;
        ends[block] = count;
    }
    let mut lives: SecondaryMap<Value, Option<(Block, usize, usize)>> = SecondaryMap::with_capacity(body.values.len());
    let mut weights = Vec::with_capacity(count);
    for &block in flow.order() {
        let mut touch = |defined: &[Value], used: &mut dyn Iterator<Item = Value>, now: usize| {
            for used in used {
                let Some((home, _, end)) = &mut lives[used] else { continue };
                let entered = flow.loops_around(block).take_while(|&around| !flow.contains(around, *home)).last();
                *end = entered.map_or(now, |around| ends[flow.order()[flow.loops[around].span.end - 1]]).max(*end);
            }
            defined.iter().for_each(|&value| lives[value] = Some((block, now, now)));
        };
        let start = weights.len();
        touch(&body[block].params, &mut std::iter::empty(), start);
        for (index, &value) in body[block].instructions.iter().enumerate() {
            touch(&[value], &mut body[value].args.iter().copied(), start + index);
        }
        touch(&[], &mut body[block].terminator.uses(), ends[block]);
        weights.resize(ends[block], cost::frequency(body, flow, block));
    }

    let mut changes = vec![0.0; count + 1];
    for (value, life) in lives.iter() {
        if let Some((_, start, end)) = *life {
            changes[start] += registers(value);
            changes[end] -= registers(value);
        }
    }
    let (mut live, mut total) = (0.0, 0.0);
    for (change, weight) in changes.iter().zip(&weights) {
        live += change;
        total += live * weight;
    }
    total / weights.iter().sum::<f32>()
}
