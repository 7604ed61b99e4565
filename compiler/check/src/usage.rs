//! What each function may do through its pointers, and which of its reads start a compare-and-swap loop.

use cranecl_ir::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub reads: bool,
    pub writes: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Effects {
    /// For each parameter.
    pub usage: Vec<Usage>,
    pub has_atomics: bool,
    pub compares_and_swaps: bool,
    pub synchronises: bool,
}

pub(crate) type AllEffects = SecondaryMap<FunctionId, Effects>;

/// `order` has callees first.
pub(crate) fn find_effects(module: &Module, order: &[FunctionId]) -> AllEffects {
    let mut all = AllEffects::new();
    for (id, body) in order.iter().filter_map(|&id| Some((id, module.functions[id].body.as_ref()?))) {
        let mut effects = Effects::default();
        let (mut read, mut written) = (Vec::new(), Vec::new());
        for value in body.instructions() {
            let Instruction { op, ty, ref args, .. } = body[value];
            let mut uses = |pointer: Value, usage: Usage| {
                read.extend(usage.reads.then_some(pointer));
                written.extend(usage.writes.then_some(pointer));
            };
            let [reading, writing, both] =
                [(true, false), (false, true), (true, true)].map(|(reads, writes)| Usage { reads, writes });
            match op {
                Op::Load(_) => uses(args[0], reading),
                Op::Clear(..) => uses(args[0], writing),
                // Once a pointer is in memory or an integer, anything may be done with it.
                Op::Store(_) => [(args[0], writing), (args[1], both)].into_iter().for_each(|(a, b)| uses(a, b)),
                Op::Cast(_) if !ty.scalar.is_pointer() => uses(args[0], both),
                Op::Copy(..) => [(args[0], writing), (args[1], reading)].into_iter().for_each(|(a, b)| uses(a, b)),
                Op::Atomic(operation, ..) => {
                    uses(args[0], if operation == AtomicOp::Load { reading } else { both });
                    effects.has_atomics = true;
                    effects.compares_and_swaps |= operation == AtomicOp::CompareExchange;
                }
                Op::Barrier(_) | Op::Fence(..) => effects.synchronises = true,
                Op::Call(callee) => {
                    let callee = &all[callee];
                    args.iter().zip(&callee.usage).for_each(|(&arg, &usage)| uses(arg, usage));
                    if ty.scalar.is_pointer() {
                        args.iter().for_each(|&arg| uses(arg, both));
                    }
                    effects.has_atomics |= callee.has_atomics;
                    effects.compares_and_swaps |= callee.compares_and_swaps;
                    effects.synchronises |= callee.synchronises;
                }
                _ => {}
            }
        }
        let is_pointer = |value: Value| body[value].ty.scalar.is_pointer();
        let [read, written] = [read, written].map(|seeds| Sources::new(body, is_pointer).reach(seeds));
        effects.usage =
            body.params().iter().map(|&param| Usage { reads: read[param], writes: written[param] }).collect();
        all[id] = effects;
    }
    all
}

/// The values that flow into a built-in compare-and-swap, other than through its first operand.
pub(crate) fn first_guesses(module: &Module, effects: &AllEffects, body: &Body) -> SecondaryMap<Value, bool> {
    let swaps = body.instructions().filter(|&value| {
        matches!(body[value].op, Op::Call(callee)
            if effects[callee].compares_and_swaps && module.functions[callee].linkage == Linkage::Builtin)
    });
    let expected = Vec::from_iter(swaps.filter_map(|swap| body[swap].args.get(1).copied()));
    if expected.is_empty() {
        SecondaryMap::new()
    } else {
        Sources::new(body, |_| true).through_slots(body).reach(expected)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Value(Value),
    Variable(Variable),
    Slot(Slot),
}

/// What each value may be computed from, on any path.
struct Sources(rustc_hash::FxHashMap<Node, Vec<Node>>);

impl Sources {
    fn new(body: &Body, matters: impl Fn(Value) -> bool) -> Self {
        let mut sources = Self(Default::default());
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
    fn through_slots(mut self, body: &Body) -> Self {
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

    fn add(&mut self, node: Node, source: Node) {
        self.0.entry(node).or_default().push(source);
    }

    fn reach(mut self, seeds: Vec<Value>) -> SecondaryMap<Value, bool> {
        let (mut reached, mut wanted) = (SecondaryMap::new(), Vec::from_iter(seeds.into_iter().map(Node::Value)));
        while let Some(node) = wanted.pop() {
            if let Node::Value(value) = node {
                reached[value] = true;
            }
            wanted.extend(self.0.remove(&node).unwrap_or_default());
        }
        reached
    }
}

/// The slot that a pointer is plainly in.
pub(crate) fn slot_of(body: &Body, mut pointer: Value) -> Option<Slot> {
    loop {
        match body[pointer].op {
            Op::SlotAddress(slot) => return Some(slot),
            Op::PointerAdd | Op::Cast(CastOp::Bitcast) => pointer = body[pointer].args[0],
            _ => return None,
        }
    }
}
