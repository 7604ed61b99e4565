//! Finds the atomic and volatile reads that a loop may repeat for ever, unless another work-item changes what they find.
//!
//! Such a read is on a cycle that gets nowhere: it steps no variable, moves no operand of the read's, and has no atomic
//! that would do more the second time.

use crate::sources::slot_of;
use crate::usage::AllEffects;
use cranecl_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// How deep an expression is looked into.
const DEPTH: u32 = 8;

pub(crate) fn find_waits(module: &Module, effects: &AllEffects, body: &Body) -> FxHashSet<Value> {
    let shared = |value| Some((value, shared_operation(module, effects, body, value)?));
    let operations = FxHashMap::from_iter(body.instructions().filter_map(shared));
    if operations.is_empty() {
        return FxHashSet::default();
    }
    let operands = body.instructions().flat_map(|value| body[value].args.iter().copied());
    let used = FxHashSet::from_iter(operands.chain(body.blocks.values().flat_map(|block| block.terminator.uses())));
    let mut finder = Finder { body, flow: Flow::new(body), operations, waits: FxHashSet::default() };
    // A read beside a compare-and-swap waits only if that does.
    for wants_swaps in [true, false] {
        let reads = finder
            .flow
            .order()
            .iter()
            .flat_map(|&block| body[block].instructions.iter().map(move |&value| (block, value)));
        let reads = reads.filter(|(_, read)| used.contains(read) && finder.is_swap(*read) == wants_swaps);
        let found = Vec::from_iter(reads.filter(|&(block, read)| finder.waits(block, read)).map(|(_, read)| read));
        finder.waits.extend(found);
    }
    finder.waits
}

/// A volatile read counts as an atomic one.
fn shared_operation(module: &Module, effects: &AllEffects, body: &Body, value: Value) -> Option<AtomicOp> {
    let Instruction { op, ref args, .. } = body[value];
    match op {
        Op::Load(access) if access.volatile && slot_of(body, args[0]).is_none() => Some(AtomicOp::Load),
        Op::Atomic(operation, ..) => Some(operation),
        Op::Call(callee) => match module.functions[callee] {
            Function { role: Some(Role::Atomic { op, .. }), .. } => Some(op),
            Function { linkage: Linkage::Builtin, .. } if !args.is_empty() => effects[callee].atomic,
            // What the program's own function does can't be told from here.
            _ => effects[callee].atomic.map(|_| AtomicOp::FAdd),
        },
        _ => None,
    }
}

struct Finder<'a> {
    body: &'a Body,
    flow: Flow,
    operations: FxHashMap<Value, AtomicOp>,
    waits: FxHashSet<Value>,
}

impl Finder<'_> {
    fn is_swap(&self, value: Value) -> bool {
        self.operations.get(&value) == Some(&AtomicOp::CompareExchange)
    }

    /// Whether doing it again changes nothing.
    fn is_idle(&self, value: Value, operation: AtomicOp) -> bool {
        let operand = self.body[value].args.get(1).and_then(|&operand| self.body.constant(operand));
        operation != AtomicOp::FAdd
            && (operand == Some(0) || !matches!(operation, AtomicOp::Add | AtomicOp::Sub | AtomicOp::Xor))
    }

    fn mentions(&self, value: Value, is_it: &dyn Fn(Op) -> bool, depth: u32) -> bool {
        let Instruction { op, ref args, .. } = self.body[value];
        is_it(op) || (depth > 0 && op.is_pure() && args.iter().any(|&arg| self.mentions(arg, is_it, depth - 1)))
    }

    /// C11 writes what it found over what it expected, so only a loop that puts that back tries the same again.
    fn expects_the_same(&self, swap: Value, around: Loop) -> bool {
        let (body, expected) = (self.body, self.body[swap].args[1]);
        let Some(slot) = slot_of(body, expected) else {
            return !self.mentions(expected, &|op| matches!(op, Op::Load(_) | Op::Call(_) | Op::Atomic(..)), DEPTH);
        };
        self.flow.blocks_of(around).iter().flat_map(|&block| &body[block].instructions).any(|&value| {
            let Instruction { op, ref args, .. } = body[value];
            matches!(op, Op::Store(_)) && slot_of(body, args[0]) == Some(slot) && body.constant(args[1]).is_some()
        })
    }

    fn gets_on(&self, value: Value, read: Value) -> bool {
        let Instruction { op, ref args, .. } = self.body[value];
        let Op::Set(variable) = op else {
            let is_retry = self.is_swap(value) && !self.is_swap(read) && !self.waits.contains(&value);
            return is_retry || self.operations.get(&value).is_some_and(|&operation| !self.is_idle(value, operation));
        };
        let reads_it = |&value: &Value| self.mentions(value, &|op| op == Op::Get(variable), DEPTH);
        let mut operands = self.body[read].args.iter().take(1 + usize::from(self.is_swap(read)));
        reads_it(&args[0]) || (!self.body[args[0]].op.is_floating() && operands.any(reads_it))
    }

    fn waits(&self, start: Block, read: Value) -> bool {
        let (body, flow) = (self.body, &self.flow);
        let Some((innermost, outermost)) = flow.innermost_loop(start).zip(flow.loops_around(start).last()) else {
            return false;
        };
        if !self.operations.contains_key(&read) || (self.is_swap(read) && !self.expects_the_same(read, innermost)) {
            return false;
        }
        let steps = |edge: &Edge| {
            let changes = |(&param, &arg): (&Value, &Value)| arg != param && !body[arg].op.is_floating();
            flow.loop_headed_by(edge.target).is_some() && body[edge.target].params.iter().zip(&edge.args).any(changes)
        };
        let (mut wanted, mut seen) = (vec![start], FxHashSet::default());
        while let Some(block) = wanted.pop() {
            if !body[block].instructions.iter().any(|&value| self.gets_on(value, read)) {
                let edges = body[block]
                    .terminator
                    .edges()
                    .iter()
                    .filter(|edge| flow.contains(outermost, edge.target) && !steps(edge));
                wanted.extend(edges.map(|edge| edge.target).filter(|&target| seen.insert(target)));
            }
        }
        seen.contains(&start)
    }
}
