//! What each value of a function may be computed from, on any path.

use cranecl_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Node {
    Value(Value),
    Variable(Variable),
    Slot(Slot),
    /// Any pointer that comes out of memory or an integer.
    Recalled,
}

#[derive(Default)]
pub struct Sources(FxHashMap<Node, Vec<Node>>);

impl Sources {
    /// Follows pure operations and variables, through the values that matter.
    pub fn new(body: &Body, matters: impl Fn(Value) -> bool) -> Self {
        let mut sources = Self::default();
        for value in body.instructions() {
            let Instruction { op, ref args, .. } = body[value];
            let operands = args.iter().copied().filter(|&arg| matters(arg)).map(Node::Value);
            match op {
                Op::Set(variable) => operands.for_each(|operand| sources.add(Node::Variable(variable), operand)),
                _ if !matters(value) => {}
                Op::Get(variable) => sources.add(Node::Value(value), Node::Variable(variable)),
                _ if op.is_pure() => operands.for_each(|operand| sources.add(Node::Value(value), operand)),
                _ => {}
            }
        }
        for edge in body.blocks.values().flat_map(|block| block.terminator.edges()) {
            for (&param, &arg) in body[edge.target].params.iter().zip(&edge.args) {
                sources.add(Node::Value(param), Node::Value(arg));
            }
        }
        sources
    }

    /// Follows values through private memory too, as when a union turns a float into an integer.
    pub fn through_slots(mut self, body: &Body) -> Self {
        for value in body.instructions() {
            let Instruction { op, ref args, .. } = body[value];
            match (op, args.first().and_then(|&pointer| slot_of(body, pointer))) {
                (Op::SlotAddress(slot), _) | (Op::Load(_), Some(slot)) => {
                    self.add(Node::Value(value), Node::Slot(slot))
                }
                (Op::Store(_), Some(slot)) => self.add(Node::Slot(slot), Node::Value(args[1])),
                _ => {}
            }
        }
        self
    }

    pub fn add(&mut self, node: Node, source: Node) {
        self.0.entry(node).or_default().push(source);
    }

    /// From sources to what they flow into.
    pub fn reversed(self) -> Self {
        let mut reversed = Self::default();
        for (node, sources) in self.0 {
            sources.into_iter().for_each(|source| reversed.add(source, node));
        }
        reversed
    }

    pub fn reach(&self, seeds: impl IntoIterator<Item = Value>) -> FxHashSet<Node> {
        let (mut reached, mut wanted) = (FxHashSet::default(), Vec::from_iter(seeds.into_iter().map(Node::Value)));
        while let Some(node) = wanted.pop() {
            if reached.insert(node) {
                wanted.extend(self.0.get(&node).into_iter().flatten());
            }
        }
        reached
    }
}

/// The slot that a pointer is plainly in.
pub fn slot_of(body: &Body, mut pointer: Value) -> Option<Slot> {
    loop {
        match body[pointer].op {
            Op::SlotAddress(slot) => return Some(slot),
            Op::PointerAdd | Op::Cast(CastOp::Bitcast) => pointer = body[pointer].args[0],
            _ => return None,
        }
    }
}
