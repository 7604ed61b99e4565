//! Makes one entry in the journal of the reads that an unrolled loop makes at even steps.

use super::ranges::Ranges;
use cranecl_ir::journal::Repeats;
use cranecl_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// How deep a position is looked into.
const DEPTH: u32 = 8;

/// A sum of values, each times a factor. An `I32` among them is taken as signed.
type Terms = BTreeMap<Value, i64>;

/// Adds a value's multiple, and gives its constant part.
fn add_terms(body: &Body, ranges: &Ranges, terms: &mut Terms, (value, factor): (Value, i64), depth: u32) -> i64 {
    let Instruction { op, ty, ref args, .. } = body[value];
    let constant = |value: Value| body.constant(value).map(|bits| eval::signed(ty.scalar, bits));
    let mut operand =
        |index: usize, times: i64| add_terms(body, ranges, terms, (args[index], factor.wrapping_mul(times)), depth - 1);
    match op {
        _ if let Some(number) = constant(value) => return number.wrapping_mul(factor),
        _ if depth == 0 || (ty != Type::I64 && ranges.of(value).is_none()) => {}
        Op::Binary(BinaryOp::Add) => return operand(0, 1).wrapping_add(operand(1, 1)),
        Op::Binary(BinaryOp::Mul) if let Some(times) = constant(args[1]) => return operand(0, times),
        Op::Binary(BinaryOp::Shl) if let Some(count @ 0..32) = constant(args[1]) => return operand(0, 1 << count),
        Op::Cast(CastOp::SignExtend) if body[args[0]].ty == Type::I32 => return operand(0, 1),
        Op::Cast(CastOp::ZeroExtend) if ranges.of(args[0]).is_some_and(|range| range.0 >= 0) => return operand(0, 1),
        _ => {}
    }
    terms.entry(value).and_modify(|known| *known = known.wrapping_add(factor)).or_insert(factor);
    0
}

pub fn merge_reads(body: &mut Body, ranges: &Ranges) {
    let mut dropped = FxHashSet::default();
    for block in body.blocks.keys() {
        // By the other calls before them, their code, their item and what their positions have in common.
        let (mut families, mut calls) = (FxHashMap::<_, Vec<(i64, usize, Value)>>::default(), 0);
        for (place, &value) in body[block].instructions.iter().enumerate() {
            let Instruction { op, ref args, .. } = body[value];
            if op == Op::Host(HostCalls::Noted) && body.constant(args[3]) == Some(0) {
                let mut terms = Terms::new();
                let offset = add_terms(body, ranges, &mut terms, (args[2], 1), DEPTH);
                families.entry((calls, args[0], args[1], terms)).or_default().push((offset, place, value));
            } else if matches!(op, Op::Host(_) | Op::Call(_) | Op::Barrier(_)) {
                calls += 1;
            }
        }
        for mut family in families.into_values() {
            family.sort();
            family.dedup_by(|later, first| later.0 == first.0 && dropped.insert(later.2));
            let mut rest = &family[..];
            while let [first, second, ..] = rest {
                let step = second.0.wrapping_sub(first.0);
                let count = 1 + rest.windows(2).take_while(|pair| pair[1].0.wrapping_sub(pair[0].0) == step).count();
                let Some((more, step)) = u32::try_from(count - 1).ok().zip(u32::try_from(step).ok()) else { break };
                let (run, later) = rest.split_at(count);
                // Every position is known by the last of them.
                let kept = run.iter().max_by_key(|&&(_, place, _)| place).expect("there are two").2;
                dropped.extend(run.iter().map(|&(.., value)| value).filter(|&value| value != kept));
                let repeats = body.add_value(Op::Const(Repeats { more, step }.pack()), Type::I64, &[], None);
                (body[kept].args[2], body[kept].args[3]) = (body[first.2].args[2], repeats);
                rest = later;
            }
        }
        body[block].instructions.retain(|value| !dropped.contains(value));
    }
}
