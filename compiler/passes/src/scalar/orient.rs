//! Makes each branch's first edge the one whose code should follow, which keeps loops in one piece.

use cranecl_ir::*;

pub fn orient_branches(body: &mut Body) {
    let flow = Flow::new(body);
    let mut out = Builder { block: body.entry(), body: std::mem::take(body), location: None };
    for &block in flow.order() {
        if let Terminator::Branch(condition, [first, second]) = out.body[block].terminator.clone()
            && flow.position(second.target) < flow.position(first.target)
        {
            (out.block, out.location) = (block, out.body[block].location);
            let opposite = out.not(condition);
            out.branch(opposite, second, first);
        }
    }
    *body = out.body;
}
