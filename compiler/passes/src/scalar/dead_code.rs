//! Removes values that nothing needs, and block parameters that only ever get one value.

use cranecl_ir::*;

pub fn clear_unreachable(body: &mut Body, flow: &Flow) {
    for (block, data) in body.blocks.iter_mut() {
        if !flow.is_reachable(block) {
            *data = BlockData::default();
        }
    }
}

/// What the edges into `block` pass to its parameter at `index`.
pub fn incoming<'a>(body: &'a Body, flow: &'a Flow, block: Block, index: usize) -> impl Iterator<Item = Value> + 'a {
    let edges = flow.predecessors(block).iter().flat_map(|&from| body[from].terminator.edges());
    edges.filter(move |edge| edge.target == block).map(move |edge| edge.args[index])
}

pub fn remove_dead_code(body: &mut Body, flow: &Flow) {
    clear_unreachable(body, flow);
    let mut places: SecondaryMap<Value, Option<(Block, u32)>> = SecondaryMap::with_capacity(body.values.len());
    let mut needed = body.params().to_vec();
    for &block in flow.order() {
        for (index, &param) in body[block].params.iter().enumerate() {
            places[param] = Some((block, index as u32));
        }
        needed.extend(body[block].instructions.iter().filter(|&&value| body[value].op.has_effect()));
        needed.extend(body[block].terminator.operands());
    }
    let mut live: SecondaryMap<Value, bool> = SecondaryMap::with_capacity(body.values.len());
    while let Some(value) = needed.pop() {
        if !std::mem::replace(&mut live[value], true) {
            match places[value] {
                Some((block, index)) => needed.extend(incoming(body, flow, block, index as usize)),
                None => needed.extend(&body[value].args),
            }
        }
    }

    for &block in flow.order() {
        let mut terminator = std::mem::take(&mut body[block].terminator);
        for edge in terminator.edges_mut() {
            let mut params = body[edge.target].params.iter();
            edge.args.retain(|_| params.next().is_some_and(|&param| live[param]));
        }
        body[block].terminator = terminator;
    }
    for &block in flow.order() {
        body[block].params.retain(|&param| live[param]);
        body[block].instructions.retain(|&value| live[value]);
    }
}

/// Makes the users of such parameters use the one value; the parameters are then dead.
pub fn bypass_redundant_params(body: &mut Body, flow: &Flow) {
    /// Each round sees through one more level of nested loops.
    const ROUNDS: usize = 8;
    let mut aliases: SecondaryMap<Value, Option<Value>> = SecondaryMap::new();
    let resolve = |aliases: &SecondaryMap<Value, Option<Value>>, mut value: Value| {
        while let Some(alias) = aliases[value] {
            value = alias;
        }
        value
    };
    let mut any = false;
    for _ in 0..ROUNDS {
        let mut changed = false;
        for &block in &flow.order()[1..] {
            for (index, &param) in body[block].params.iter().enumerate() {
                if aliases[param].is_some() {
                    continue;
                }
                let only = {
                    let all = incoming(body, flow, block, index).map(|arg| resolve(&aliases, arg));
                    let mut others = all.filter(|&arg| arg != param);
                    others.next().filter(|&first| others.all(|other| other == first))
                };
                changed |= only.is_some();
                aliases[param] = only;
            }
        }
        any |= changed;
        if !changed {
            break;
        }
    }
    if any {
        for &block in flow.order() {
            super::variables::replace_uses(body, block, |_, used, _| resolve(&aliases, used));
        }
    }
}
