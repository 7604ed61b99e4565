//! Moves arithmetic down into the branch that alone needs it, but never into a loop.

use cranecl_ir::*;

pub fn sink_to_users(body: &mut Body) {
    let flow = Flow::new(body);
    // The last block that dominates all of a value's uses.
    let mut needed_in: SecondaryMap<Value, Option<Block>> = SecondaryMap::with_capacity(body.values.len());
    let note_use = |needed_in: &mut SecondaryMap<Value, Option<Block>>, used: Value, user: Block| {
        let mut common = needed_in[used].unwrap_or(user);
        while !flow.dominators.dominates(common, user) {
            common = flow.dominators.parent(common).expect("the entry dominates all");
        }
        needed_in[used] = Some(common);
    };
    // Last first, as they are found.
    let mut arrivals: SecondaryMap<Block, Vec<Value>> = SecondaryMap::new();
    for &block in flow.order().iter().rev() {
        body[block].terminator.uses().for_each(|used| note_use(&mut needed_in, used, block));
        for value in std::mem::take(&mut body[block].instructions).into_iter().rev() {
            let is_branch = |&target: &Block| {
                body[value].op.is_pure()
                    && flow.predecessors(target).len() == 1
                    && (flow.innermost_loop(target) == flow.innermost_loop(block) || flow.depth(target) == 0)
            };
            let home = needed_in[value].filter(is_branch).unwrap_or(block);
            body[value].args.iter().for_each(|&arg| note_use(&mut needed_in, arg, home));
            arrivals[home].push(value);
        }
    }
    for &block in flow.order() {
        body[block].instructions = arrivals[block].drain(..).rev().collect();
    }
}
