//! Transforms of one work-item's code, and the order in which they run.

pub mod atomic_sums;
pub mod dead_code;
pub mod divisions;
pub mod expand_copies;
pub mod halves;
pub mod hoist;
pub mod if_convert;
pub mod inductions;
pub mod infer_spaces;
pub mod inline;
pub mod loop_exits;
pub mod loop_form;
pub mod orient;
pub mod share_addresses;
pub mod sink;
pub mod split_slots;
pub mod tables;
pub mod unroll;
pub mod variables;

use crate::copier;
use crate::verify::verify;
use cranecl_ir::*;

/// The dearest arm of a branch that is run rather than tested for, in scalar and in vector code.
pub const SCALAR_ARM_COST: u32 = 6;
pub const VECTOR_ARM_COST: u32 = 24;

/// The instructions that unrolling may add to a function.
const UNROLL_BUDGET: usize = 16_000;
/// Each round unrolls one more level of nested loops.
const UNROLL_ROUNDS: usize = 5;

/// Removes what is dead or redundant, and folds what that exposes.
#[track_caller]
pub fn tidy(module: &Module, mut body: Body) -> Body {
    verify(module, &body);
    let flow = Flow::new(&body);
    dead_code::bypass_redundant_params(&mut body, &flow);
    dead_code::remove_dead_code(&mut body, &flow);
    let mut body = copier::rewrite(module, &body, &flow, &mut copier::unchanged);
    let flow = Flow::new(&body);
    dead_code::remove_dead_code(&mut body, &flow);
    body
}

/// Puts aggregates in registers where it can, and if `is_thorough` unrolls loops and removes short branches.
pub fn optimise(module: &Module, mut body: Body, is_thorough: bool) -> Body {
    let mut budget = UNROLL_BUDGET;
    body = tidy(module, body);
    for round in 0..=UNROLL_ROUNDS {
        // A pointer kept in one aggregate may lead to another, which can only be split afterwards.
        for _ in 0..3 {
            body = with_named_spaces(module, body);
            let Some(split) = split_slots::split_slots(module, &body) else { break };
            body = tidy(module, split);
        }
        if !is_thorough || round == UNROLL_ROUNDS || !unroll::unroll_loops(&mut body, &mut budget) {
            break;
        }
        body = tidy(module, copier::simplify(module, &body));
    }
    let mut body = expand_copies::expand_copies(module, with_named_spaces(module, body));
    if is_thorough {
        if_convert::if_convert(&mut body, SCALAR_ARM_COST);
        body = tidy(module, body);
        if atomic_sums::find_atomic_sums(&mut body) {
            body = tidy(module, body);
        }
    }
    body
}

fn with_named_spaces(module: &Module, mut body: Body) -> Body {
    if infer_spaces::infer_spaces(&mut body) { tidy(module, body) } else { body }
}
