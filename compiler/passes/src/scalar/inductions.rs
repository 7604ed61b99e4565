//! Splits a loop's counter into where it starts and how far it has come.
//!
//! In `for (i = id; i < n; i += step)` the distance is the same for all work-items, so one copy of it crosses
//! barriers, and the vectoriser sees through the counter to the id's stride.

use cranecl_ir::*;

/// Splits the counters for which `is_worth(start, step)` holds. Loops must be canonical.
pub fn split_inductions(body: &mut Body, flow: &Flow, is_worth: impl Fn(Value, Value) -> bool) -> bool {
    let mut changed = false;
    for (current, data) in flow.loops.iter() {
        let (header, preheader) = (data.header, flow.preheader(current));
        let Some(latch) = flow.latches(header).next() else { continue };
        for index in 0..body[header].params.len() {
            let counter = body[header].params[index];
            let [start, next] = [preheader, latch].map(|from| body[from].terminator.edges()[0].args[index]);
            let Some(steps) =
                steps(body, counter, next).filter(|steps| steps.iter().all(|&step| is_worth(start, step)))
            else {
                continue;
            };
            let (combine, ty) = (body[next].op, body[steps[0]].ty);
            let distance = body.add_value(Op::Param, ty, &[], None);
            body[header].params[index] = distance;
            body[counter].op = combine;
            body[counter].args = Values::from_slice(&[start, distance]);
            body[header].instructions.insert(0, counter);

            let mut further = distance;
            for step in steps {
                further = body.add_value(Op::Binary(BinaryOp::Add), ty, &[further, step], None);
                body[latch].instructions.push(further);
            }
            body[latch].terminator.edges_mut()[0].args[index] = further;
            body[preheader].terminator.edges_mut()[0].args[index] = body.add_value(Op::Const(0), ty, &[], None);
            changed = true;
        }
    }
    changed
}

/// What is added to `counter` to make `next`.
fn steps(body: &Body, counter: Value, mut next: Value) -> Option<Values> {
    let mut steps = Values::new();
    while next != counter {
        let Instruction { op: Op::Binary(BinaryOp::Add) | Op::PointerAdd, ref args, .. } = body[next] else {
            return None;
        };
        let from = usize::from(args[1] == counter);
        steps.push(args[1 - from]);
        next = args[from];
        if steps.len() > 4 {
            return None;
        }
    }
    (!steps.is_empty()).then_some(steps)
}
