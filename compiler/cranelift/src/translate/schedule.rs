//! Chooses the values that are emitted at their user, not where they stand.
//!
//! Cranelift folds a load into an instruction only if it comes just before it. And an address that is computed just
//! before its load holds no register meanwhile.

use cranecl_ir::*;

/// How many deferred values may be nested, which bounds the translator's recursion.
const MAX_DEPTH: u8 = 10;

#[derive(Clone, Copy)]
struct Place {
    block: Block,
    /// The instructions with effects that come between it and its block's end.
    effects_after: u32,
    depth: u8,
    is_pure: bool,
}

pub fn deferred_values(body: &Body, order: &[Block]) -> SecondaryMap<Value, bool> {
    let mut uses: SecondaryMap<Value, u8> = SecondaryMap::with_capacity(body.values.len());
    for &block in order {
        let operands = body[block].instructions.iter().flat_map(|&value| body[value].args.iter().copied());
        operands.chain(body[block].terminator.uses()).for_each(|used| uses[used] = uses[used].saturating_add(1));
    }
    let mut is_deferred = SecondaryMap::with_capacity(body.values.len());
    // Where each value's user is emitted.
    let mut users: SecondaryMap<Value, Option<Place>> = SecondaryMap::with_capacity(body.values.len());
    for &block in order {
        let mut effects_after = 0;
        for &value in body[block].instructions.iter().rev() {
            let Instruction { op, ty, ref args, .. } = body[value];
            effects_after += u32::from(op.has_effect());
            let user = users[value].filter(|user| uses[value] == 1 && user.block == block && user.depth < MAX_DEPTH);
            let moved = user.filter(|user| match op {
                Op::Load(access) => {
                    !access.volatile && user.effects_after == effects_after && (user.is_pure || !ty.is_vector())
                }
                _ => op.is_pure() && !ty.is_vector() && (!ty.scalar.is_float() || matches!(op, Op::Extract(_))),
            });
            let is_constant = match op {
                Op::Build => args.iter().all(|&arg| body[arg].op.is_floating()),
                _ => matches!(op, Op::SlotAddress(_) | Op::GlobalAddress(_)),
            };
            is_deferred[value] = moved.is_some() || is_constant;
            let is_pure = op.is_pure();
            let place = moved.map_or(Place { block, effects_after, depth: 0, is_pure }, |user| Place {
                depth: user.depth + 1,
                is_pure,
                ..user
            });
            args.iter().for_each(|&arg| users[arg] = Some(place));
        }
    }
    is_deferred
}
