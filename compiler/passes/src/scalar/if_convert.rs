//! Replaces short branches with selections, and chains of `&&` and `||` with one branch.

use crate::analysis::cost;
use cranecl_ir::*;

pub fn if_convert(body: &mut Body, max_arm_cost: u32) {
    let flow = Flow::new(body);
    let mut arrivals = SecondaryMap::with_capacity(body.blocks.len());
    for &block in flow.order() {
        arrivals[block] = flow.predecessors(block).len();
    }
    let mut converter = Converter {
        out: Builder { body: std::mem::take(body), block: flow.order()[0], location: None },
        arrivals,
        max_arm_cost,
    };
    for &block in flow.order().iter().rev() {
        converter.out.block = block;
        converter.out.location = converter.out.body[block].location;
        while converter.step() {}
    }
    *body = converter.out.body;
}

struct Converter {
    out: Builder,
    /// The number of edges into each block.
    arrivals: SecondaryMap<Block, usize>,
    max_arm_cost: u32,
}

impl Converter {
    /// Whether only this edge leads to its target, which is cheap and harmless to run whatever the condition.
    fn is_arm(&self, edge: &Edge) -> bool {
        let (body, arm) = (&self.out.body, &self.out.body[edge.target]);
        self.arrivals[edge.target] == 1
            && arm.params.is_empty()
            && !arm.cold
            && arm.instructions.len() <= 2 * self.max_arm_cost as usize
            && arm.instructions.iter().all(|&value| body[value].op.is_pure())
            && cost::of_block(&Target::BASELINE, body, edge.target) <= self.max_arm_cost
    }

    /// The edges that leave the arm at the end of this one, if it is one.
    fn beyond(&self, edge: &Edge) -> &[Edge] {
        if self.is_arm(edge) { self.out.body[edge.target].terminator.edges() } else { &[] }
    }

    /// Moves a block's instructions into the current one, and gives its terminator.
    fn absorb(&mut self, block: Block) -> Terminator {
        let mut data = std::mem::take(&mut self.out.body[block]);
        self.out.body[self.out.block].instructions.append(&mut data.instructions);
        data.terminator
    }

    /// One edge in place of two with the same target.
    fn merge(&mut self, condition: Value, if_true: &Edge, if_false: &Edge) -> Edge {
        self.arrivals[if_true.target] -= 1;
        let pairs = if_true.args.iter().zip(&if_false.args);
        let args = pairs.map(|(&a, &b)| if a == b { a } else { self.out.select(condition, a, b) }).collect();
        Edge { target: if_true.target, args }
    }

    fn step(&mut self) -> bool {
        let next = match self.out.body[self.out.block].terminator.clone() {
            Terminator::Branch(condition, edges) => self.convert(condition, edges),
            Terminator::Jump(edge) if self.is_short_sequel(&edge) => Some(self.absorb_with_params(edge)),
            _ => None,
        };
        next.map(|terminator| self.out.terminate(terminator)).is_some()
    }

    /// Long sequels are left for the copier, as moving them again and again would take quadratic time.
    fn is_short_sequel(&self, edge: &Edge) -> bool {
        self.arrivals[edge.target] == 1
            && self.out.body[edge.target].instructions.len() <= 2 * self.max_arm_cost as usize
    }

    fn absorb_with_params(&mut self, edge: Edge) -> Terminator {
        for (param, arg) in std::mem::take(&mut self.out.body[edge.target].params).into_iter().zip(edge.args) {
            // A copy, which the next simplification removes.
            let always = self.out.constant(Type::BOOL, 1);
            self.out.body[param].op = Op::Select;
            self.out.body[param].args = Values::from_slice(&[always, arg, arg]);
            self.out.body[self.out.block].instructions.push(param);
        }
        self.out.location = self.out.body[edge.target].location;
        self.absorb(edge.target)
    }

    fn convert(&mut self, condition: Value, mut edges: [Edge; 2]) -> Option<Terminator> {
        if edges[0].target == edges[1].target {
            return Some(Terminator::Jump(self.merge(condition, &edges[0], &edges[1])));
        }
        for side in 0..2 {
            let (arm, other) = (edges[side].target, edges[1 - side].clone());
            let meets_other = |edge: &Edge| edge.target == other.target;
            match self.beyond(&edges[side]) {
                [onward]
                    if meets_other(onward)
                        || self.out.body[arm].instructions.is_empty()
                        || matches!(self.beyond(&other), [also] if also.target == onward.target) =>
                {
                    let onward = onward.clone();
                    if !meets_other(&onward) && matches!(self.beyond(&other), [also] if also.target == onward.target) {
                        edges[1 - side] = self.absorb(other.target).edges()[0].clone();
                    }
                    self.absorb(arm);
                    edges[side] = onward;
                    return Some(Terminator::Branch(condition, edges));
                }
                onward @ [_, _] if onward.iter().filter(|edge| meets_other(edge)).count() == 1 => {
                    let shared = usize::from(meets_other(&onward[1]));
                    let Terminator::Branch(second, onward) = self.absorb(arm) else { unreachable!("it has two edges") };
                    let entered = if side == 0 { condition } else { self.out.not(condition) };
                    let passed = if shared == 1 { second } else { self.out.not(second) };
                    let both = self.out.binary(BinaryOp::And, entered, passed);
                    let merged = self.merge(entered, &onward[shared], &other);
                    return Some(Terminator::Branch(both, [onward[1 - shared].clone(), merged]));
                }
                _ => {}
            }
        }
        None
    }
}
