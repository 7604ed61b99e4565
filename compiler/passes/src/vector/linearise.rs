//! Writes a region's blocks in vector form, with the masks and the flow that `divergence` describes.
//!
//! A block's mask and its parameters are variables, to which each edge adds its lanes.

use super::divergence::{BranchKind, reunions};
use super::shape::Shape;
use super::widen::Widener;
use crate::report::Report;
use crate::scalar::variables::promote_variables;
use cranecl_ir::*;

/// An edge, and the lanes that take it if that is not all.
type Departure<'a> = (&'a Edge, Option<Value>);

struct Lineariser<'a> {
    widener: Widener<'a>,
    blocks: SecondaryMap<Block, Option<Block>>,
    reunions: SecondaryMap<Block, Option<Block>>,
    masks: SecondaryMap<Block, Option<Value>>,
    /// Absent where the mask is known without one.
    mask_variables: SecondaryMap<Block, Option<Variable>>,
    param_variables: SecondaryMap<Block, Vec<Variable>>,
}

/// The body returns false if a guard sends its work-items to the scalar code, and otherwise true.
pub fn linearise(mut widener: Widener) -> (Body, Report) {
    let (source, flow, divergence) = (widener.source, widener.flow, widener.divergence);
    let reunions = reunions(source, flow);
    let (mut blocks, mut mask_variables, mut param_variables) =
        (SecondaryMap::new(), SecondaryMap::new(), SecondaryMap::new());
    blocks[source.entry()] = Some(widener.out.block());
    for &block in &flow.order()[1..] {
        blocks[block] = Some(widener.out.body.add_block());
        if !divergence.waiting[block].is_empty() && reunions[block].is_none() {
            mask_variables[block] = Some(widener.out.body.variables.push(widener.wide(Type::BOOL)));
        }
        param_variables[block] = (source[block].params.iter())
            .map(|&param| {
                let ty = source[param].ty;
                widener.out.body.variables.push(if widener.shape(param) == Shape::Varying {
                    widener.wide(ty)
                } else {
                    ty
                })
            })
            .collect();
    }
    let mut lineariser =
        Lineariser { widener, blocks, reunions, masks: SecondaryMap::new(), mask_variables, param_variables };
    for &block in flow.order() {
        if block != source.entry() {
            lineariser.enter(block);
        }
        source[block].instructions.iter().for_each(|&value| lineariser.widener.instruction(value));
        lineariser.leave(block);
    }
    let Widener { mut out, report, .. } = lineariser.widener;
    promote_variables(&mut out.body);
    (out.body, report)
}

impl Lineariser<'_> {
    fn copy_of(&self, block: Block) -> Block {
        self.blocks[block].expect("only reachable blocks are led to")
    }

    fn enter(&mut self, block: Block) {
        let (source, divergence) = (self.widener.source, self.widener.divergence);
        let copy = self.copy_of(block);
        self.widener.out.start_anywhere(copy);
        self.masks[block] = match (self.mask_variables[block], self.reunions[block]) {
            (Some(variable), _) => Some(self.widener.out.get(variable)),
            (None, Some(earlier)) if !divergence.waiting[block].is_empty() => self.masks[earlier],
            (None, _) => None,
        };
        self.widener.mask = self.masks[block];
        self.widener.fresh_loads.clear();
        if let Some(mask) =
            self.masks[block].filter(|_| self.mask_variables[block].is_some() && divergence.may_be_idle[block])
        {
            let bits = self.widener.bits(mask);
            let any = self.widener.out.compare_constant(Condition::Ne, bits, 0);
            let [active, idle] = self.fork(any);
            self.start(idle, copy);
            self.depart(block, &[]);
            self.start(active, copy);
        }
        let current = self.widener.out.block();
        self.widener.out.body[current].cold = source[block].cold;
        for (&param, &variable) in source[block].params.iter().zip(&self.param_variables[block]) {
            self.widener.values[param] = Some(self.widener.out.get(variable));
        }
    }

    fn fork(&mut self, condition: Value) -> [Block; 2] {
        let out = &mut self.widener.out;
        let targets = [out.body.add_block(), out.body.add_block()];
        out.branch(condition, targets[0], targets[1]);
        targets
    }

    fn start(&mut self, block: Block, after: Block) {
        self.widener.out.start(block, after, &[after]);
    }

    fn leave(&mut self, block: Block) {
        let (data, mask) = (&self.widener.source[block], self.widener.mask);
        self.widener.out.location = data.location;
        let (condition, edges) = match &data.terminator {
            Terminator::Jump(edge) => return self.depart(block, &[(edge, mask)]),
            Terminator::Branch(condition, edges) => (*condition, edges),
            Terminator::Return(_) | Terminator::Unreachable => {
                let is_done = self.widener.out.constant(Type::BOOL, 1);
                return self.widener.out.terminate(Terminator::Return(Values::from_slice(&[is_done])));
            }
        };
        let mut from = self.widener.out.block();
        match self.widener.divergence.branches[block] {
            BranchKind::Uniform => {
                let condition = self.widener.base(condition);
                for (side, edge) in self.fork(condition).into_iter().zip(edges) {
                    self.start(side, from);
                    self.depart(block, &[(edge, mask)]);
                }
            }
            BranchKind::Guard => {
                for (sure, edge) in self.widener.all_or_none(condition).into_iter().zip(edges) {
                    let [taken, otherwise] = self.fork(sure);
                    self.start(taken, from);
                    self.depart(block, &[(edge, None)]);
                    self.start(otherwise, from);
                    from = otherwise;
                }
                self.widener.refuse();
            }
            BranchKind::Divergent => {
                let holds = self.widener.vector(condition);
                let out = &mut self.widener.out;
                let sides =
                    [holds, out.not(holds)].map(|side| mask.map_or(side, |mask| out.binary(BinaryOp::And, mask, side)));
                self.depart(block, &[(&edges[0], Some(sides[0])), (&edges[1], Some(sides[1]))]);
            }
        }
    }

    /// Sends lanes along their edges, and goes on to the earliest block that may have some.
    fn depart(&mut self, block: Block, departures: &[Departure]) {
        let (flow, divergence) = (self.widener.flow, self.widener.divergence);
        for (index, &(edge, lanes)) in departures.iter().enumerate() {
            if index > 0 && departures[0].0.target == edge.target {
                self.send(edge, lanes, true, lanes);
            } else {
                // Lanes that don't take the edge will overwrite what it gives them, if they ever get there.
                self.send(
                    edge,
                    lanes,
                    divergence.waiting[block].contains(&flow.position(edge.target)),
                    self.widener.mask,
                );
            }
        }
        let targets = || departures.iter().map(|(edge, _)| edge.target);
        let (next, waiting) = divergence.next(flow, block, targets());
        // On other paths to the next block, more blocks may be waiting. On this one, no lane is at those.
        for &position in divergence.waiting[next].iter().filter(|position| !waiting.contains(position)) {
            let (empty, out) = (flow.order()[position], &mut self.widener.out);
            if let Some(variable) = self.mask_variables[empty] {
                let none = out.constant(out.body.variables[variable], 0);
                out.set(variable, none);
            }
            for &variable in &self.param_variables[empty] {
                let nothing = out.undef(out.body.variables[variable]);
                out.set(variable, nothing);
            }
        }
        let next = self.copy_of(next);
        self.widener.out.jump(next, &[]);
    }

    /// If others may have arrived already, only the lanes in `written` get the edge's values.
    fn send(&mut self, edge: &Edge, lanes: Option<Value>, meets_others: bool, written: Option<Value>) {
        let widener = &mut self.widener;
        if let Some(variable) = self.mask_variables[edge.target] {
            let mut lanes = lanes.unwrap_or_else(|| widener.out.constant(widener.wide(Type::BOOL), 1));
            if meets_others {
                let others = widener.out.get(variable);
                lanes = widener.out.binary(BinaryOp::Or, others, lanes);
            }
            widener.out.set(variable, lanes);
        }
        let params = widener.source[edge.target].params.iter().zip(&self.param_variables[edge.target]);
        for ((&param, &variable), &arg) in params.zip(&edge.args) {
            let mut value =
                if widener.shape(param) == Shape::Varying { widener.vector(arg) } else { widener.base(arg) };
            if let Some(written) = written.filter(|_| meets_others) {
                let others = widener.out.get(variable);
                value = widener.out.select(written, value, others);
            }
            widener.out.set(variable, value);
        }
    }
}
