//! Replaces variables with values and block parameters, by dominance frontiers.
//!
//! Passes that reshape the flow leave their bookkeeping to this one: they say `Set` and `Get` wherever they like.

use cranecl_ir::*;
use smallvec::SmallVec;

type Blocks = SmallVec<[Block; 2]>;

/// Some of the parameters made may be unused.
pub fn promote_variables(body: &mut Body) {
    if !body.variables.is_empty() {
        promote_with_params(body, &Flow::new(body), &[]);
    }
}

/// As [`promote_variables`], with a parameter for each of `forced` whether it is needed or not.
pub fn promote_with_params(body: &mut Body, flow: &Flow, forced: &[(Variable, Block)]) {
    let params = place_params(body, flow, forced);
    let mut history: SecondaryMap<Variable, Vec<(Block, Value)>> = SecondaryMap::new();
    let mut replacements: SecondaryMap<Value, Option<Value>> = SecondaryMap::with_capacity(body.values.len());
    for &block in flow.dominators.preorder() {
        let latest =
            |history: &mut SecondaryMap<Variable, Vec<(Block, Value)>>, body: &mut Body, variable: Variable| {
                let written = &mut history[variable];
                while written.pop_if(|&mut (at, _)| !flow.dominators.dominates(at, block)).is_some() {}
                if written.is_empty() {
                    written.push((body.entry(), body.add_value(Op::Undef, body.variables[variable], &[], None)));
                }
                written[written.len() - 1].1
            };
        for &(variable, param) in &params[block] {
            history[variable].push((block, param));
        }
        let mut instructions = std::mem::take(&mut body[block].instructions);
        instructions.retain(|&value| {
            body[value].args.iter_mut().for_each(|arg| *arg = replacements[*arg].unwrap_or(*arg));
            match body[value].op {
                Op::Get(variable) => replacements[value] = Some(latest(&mut history, body, variable)),
                Op::Set(variable) => history[variable].push((block, body[value].args[0])),
                _ => return true,
            }
            false
        });
        body[block].instructions = instructions;
        let mut terminator = std::mem::take(&mut body[block].terminator);
        terminator.map_uses(|used| replacements[used].unwrap_or(used));
        for edge in terminator.edges_mut() {
            edge.args.extend(params[edge.target].iter().map(|&(variable, _)| latest(&mut history, body, variable)));
        }
        body[block].terminator = terminator;
    }
    body.variables.clear();
    super::dead_code::clear_unreachable(body, flow);
}

fn place_params(
    body: &mut Body,
    flow: &Flow,
    forced: &[(Variable, Block)],
) -> SecondaryMap<Block, Vec<(Variable, Value)>> {
    let mut writers: SecondaryMap<Variable, Blocks> = SecondaryMap::new();
    let mut read_across_blocks: SecondaryMap<Variable, bool> = SecondaryMap::new();
    for &block in flow.order() {
        for &value in &body[block].instructions {
            match body[value].op {
                Op::Set(variable) if writers[variable].last() != Some(&block) => writers[variable].push(block),
                Op::Get(variable) if writers[variable].last() != Some(&block) => read_across_blocks[variable] = true,
                _ => {}
            }
        }
    }
    let mut wanted: SecondaryMap<Variable, Blocks> = SecondaryMap::new();
    for &(variable, block) in forced {
        wanted[variable].push(block);
    }

    let frontiers = frontiers(flow);
    let mut params: SecondaryMap<Block, Vec<(Variable, Value)>> = SecondaryMap::new();
    for variable in body.variables.keys().filter(|&variable| read_across_blocks[variable]) {
        let mut joins = std::mem::take(&mut wanted[variable]).into_vec();
        joins.extend(writers[variable].iter().flat_map(|&block| &frontiers[block]));
        while let Some(join) = joins.pop() {
            if params[join].last().is_none_or(|&(last, _)| last != variable) {
                let param = body.add_param(join, body.variables[variable]);
                params[join].push((variable, param));
                joins.extend(&frontiers[join]);
            }
        }
    }
    params
}

fn frontiers(flow: &Flow) -> SecondaryMap<Block, Blocks> {
    let mut frontiers: SecondaryMap<Block, Blocks> = SecondaryMap::new();
    for &join in flow.order().iter().filter(|&&block| flow.predecessors(block).len() > 1) {
        let dominator = flow.dominators.parent(join);
        for &from in flow.predecessors(join) {
            let mut runner = Some(from);
            while let Some(block) =
                runner.filter(|&block| runner != dominator && frontiers[block].last() != Some(&join))
            {
                frontiers[block].push(join);
                runner = flow.dominators.parent(block);
            }
        }
    }
    frontiers
}

/// The block that defines each value that is in one.
pub fn homes(body: &Body, flow: &Flow) -> SecondaryMap<Value, Option<Block>> {
    let mut homes = SecondaryMap::with_capacity(body.values.len());
    for &block in flow.order() {
        for &value in body[block].params.iter().chain(&body[block].instructions) {
            homes[value] = Some(block);
        }
    }
    homes
}

/// Passes values through variables to the uses that `is_far(home, user)` picks. Gives each variable with its home.
pub fn demote_values(body: &mut Body, flow: &Flow, is_far: impl Fn(Block, Block) -> bool) -> Vec<(Variable, Block)> {
    let homes = homes(body, flow);
    let mut variables: SecondaryMap<Value, Option<Variable>> = SecondaryMap::new();
    let mut demoted = Vec::new();
    for &block in flow.order() {
        replace_uses(body, block, |body, used, before| {
            let Some(home) = homes[used].filter(|&home| is_far(home, block)) else { return used };
            let ty = body[used].ty;
            let variable = *variables[used].get_or_insert_with(|| {
                let variable = body.variables.push(ty);
                let set = body.add_value(Op::Set(variable), Type::VOID, &[used], None);
                body[home].instructions.push(set);
                demoted.push((variable, home));
                variable
            });
            let get = body.add_value(Op::Get(variable), ty, &[], None);
            before.push(get);
            get
        });
    }
    demoted
}

/// Maps each operand in a block. `replace` may add instructions to the list that will precede the user.
pub fn replace_uses(
    body: &mut Body,
    block: Block,
    mut replace: impl FnMut(&mut Body, Value, &mut Vec<Value>) -> Value,
) {
    let old = std::mem::take(&mut body[block].instructions);
    let mut new = Vec::with_capacity(old.len());
    for value in old {
        for index in 0..body[value].args.len() {
            body[value].args[index] = replace(body, body[value].args[index], &mut new);
        }
        new.push(value);
    }
    let mut terminator = std::mem::take(&mut body[block].terminator);
    terminator.map_uses(|used| replace(body, used, &mut new));
    body[block].terminator = terminator;
    body[block].instructions = new;
}
