//! What a loop leaves as it is.

use cranecl_ir::*;

/// How many operations deep a value is followed.
const DEPTH: u32 = 6;

/// Whether a value is defined outside a loop, or made of such values by operations that `is_repeatable` admits.
pub fn is_invariant(
    body: &Body,
    value: Value,
    is_inside: impl Fn(Value) -> bool,
    is_repeatable: fn(Op) -> bool,
) -> bool {
    let mut pending = vec![(value, DEPTH)];
    while let Some((value, depth)) = pending.pop() {
        let Instruction { op, ref args, .. } = body[value];
        if is_inside(value) {
            if op == Op::Param || !is_repeatable(op) || depth == 0 {
                return false;
            }
            pending.extend(args.iter().map(|&arg| (arg, depth - 1)));
        }
    }
    true
}
