//! What each function may do through its pointers, and which of its reads start a compare-and-swap loop.

use crate::instrument::{ORDERS, takes_image};
use crate::sources::{Node, Sources};
use cranecl_ir::*;
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub reads: bool,
    pub writes: bool,
}

bitflags::bitflags! {
    /// What may become of a pointer.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub(crate) struct Fate: u8 {
        const READ = 1;
        const WRITTEN = 2;
        /// It goes into memory or an integer.
        const KEPT = 4;
        const RETURNED = 8;
    }
}

#[derive(Clone, Default)]
pub(crate) struct Effects {
    pub params: Vec<Fate>,
    /// Of the pointers that come out of memory or integers, and may lead to global memory.
    pub recalled: Fate,
    /// The program's variables that it, or a callee, may write by their names.
    pub written: FxHashSet<GlobalId>,
    pub conduct: Conduct,
    /// Its last atomic operation.
    pub atomic: Option<AtomicOp>,
}

bitflags::bitflags! {
    /// What a function and its callees do.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub(crate) struct Conduct: u8 {
        const ATOMICS = 1;
        const FENCES = 2;
        const BARRIERS = 4;
        /// It has a barrier or a cross-lane operation, or names local memory.
        const IN_GROUPS = 8;
        const RELEASES = 16;
        /// It writes an image in a way that the checks don't follow.
        const UNSEEN_PIXELS = 32;
        const ENQUEUES = 64;
    }
}

impl Conduct {
    pub fn cooperates(self) -> bool {
        self.intersects(Self::IN_GROUPS | Self::FENCES)
    }

    /// Whether atomics may order its work-items' other accesses.
    pub fn synchronises(self) -> bool {
        self.contains(Self::ATOMICS | Self::RELEASES)
    }

    /// Whether it makes no difference which work-items share a group, so that they need not run in groups.
    pub fn is_independent(self) -> bool {
        !self.intersects(Self::IN_GROUPS | Self::ATOMICS | Self::ENQUEUES)
    }
}

fn releases(order: MemoryOrder) -> Conduct {
    if matches!(order, MemoryOrder::Relaxed | MemoryOrder::Acquire) { Conduct::empty() } else { Conduct::RELEASES }
}

/// The library has code for every order, so a call's own operand says more.
fn conduct_of_call(body: &Body, call: Value, role: Option<Role>, callee: Conduct) -> Conduct {
    let Instruction { ty, ref args, .. } = body[call];
    let with_order = |operand: usize| {
        let order = args.get(operand).and_then(|&order| body.constant(order));
        let order = ORDERS.into_iter().find(|&(number, _)| Some(number) == order);
        (callee - Conduct::RELEASES) | order.map_or(Conduct::RELEASES, |(_, order)| releases(order))
    };
    match role {
        Some(Role::Atomic { op: AtomicOp::Load, .. }) => callee - Conduct::RELEASES,
        Some(Role::Atomic { operands, .. }) => with_order(operands.into()),
        Some(Role::Fence) => with_order(1),
        Some(Role::WriteImage(_)) if args.len() == 3 => callee,
        _ if takes_image(role) && ty == Type::VOID => callee | Conduct::UNSEEN_PIXELS,
        _ => callee,
    }
}

impl Effects {
    /// A pointer that is kept may be any of those that are recalled, but one to `const` is not the one written through.
    /// `in_children` is what becomes of those that the kernel's children get.
    pub fn usage(&self, param: usize, is_const: bool, in_children: Fate) -> Usage {
        let own = self.params[param];
        let later = if own.contains(Fate::KEPT) { self.recalled | in_children } else { Fate::empty() };
        Usage {
            reads: (own | later).contains(Fate::READ),
            writes: own.contains(Fate::WRITTEN) || (later.contains(Fate::WRITTEN) && !is_const),
        }
    }

    pub fn may_write(&self, param: usize) -> bool {
        (self.params[param] | self.recalled).contains(Fate::WRITTEN)
    }
}

pub(crate) type AllEffects = SecondaryMap<FunctionId, Effects>;

/// What any of the blocks that can be enqueued may do through any pointer.
pub(crate) fn fate_in_blocks(module: &Module, effects: &AllEffects) -> Fate {
    let is_block = |function: &Function| function.kernel.as_ref().is_some_and(|info| info.block.is_some());
    let blocks = module.functions.iter().filter(|(_, function)| is_block(function)).map(|(id, _)| &effects[id]);
    blocks.flat_map(|block| block.params.iter().copied().chain([block.recalled])).collect()
}

/// `order` has callees first.
pub(crate) fn find_effects(module: &Module, order: &[FunctionId]) -> AllEffects {
    let mut all = AllEffects::new();
    for (id, body) in order.iter().filter_map(|&id| Some((id, module.functions[id].body.as_ref()?))) {
        let mut effects = effects_of(module, &all, body);
        // What the library keeps, it recalls in the same call.
        if module.functions[id].linkage == Linkage::Builtin {
            let recalled = std::mem::take(&mut effects.recalled);
            for fate in effects.params.iter_mut().filter(|fate| fate.contains(Fate::KEPT)) {
                *fate = (*fate | recalled) - Fate::KEPT;
            }
        }
        all[id] = effects;
    }
    all
}

fn effects_of(module: &Module, callees: &AllEffects, body: &Body) -> Effects {
    let is_pointer = |value: Value| body[value].ty.scalar.is_pointer();
    let (mut effects, mut sources, mut uses) = (Effects::default(), Sources::new(body, is_pointer), Vec::new());
    for value in body.instructions() {
        let Instruction { op, ty, ref args, .. } = body[value];
        let is_near = matches!(ty.scalar, Scalar::Pointer(AddressSpace::Private | AddressSpace::Local));
        if is_recall(body, value) && !is_near {
            sources.add(Node::Value(value), Node::Recalled);
        }
        match op {
            Op::Load(_) => uses.push((args[0], Fate::READ)),
            Op::Clear(..) => uses.push((args[0], Fate::WRITTEN)),
            Op::Store(_) => uses.extend([(args[0], Fate::WRITTEN), (args[1], Fate::KEPT)]),
            Op::Cast(_) if !ty.scalar.is_pointer() => uses.push((args[0], Fate::KEPT)),
            Op::Copy(..) => uses.extend([(args[0], Fate::WRITTEN), (args[1], Fate::READ)]),
            Op::Atomic(operation, order, _) => {
                uses.push((args[0], if operation == AtomicOp::Load { Fate::READ } else { Fate::READ | Fate::WRITTEN }));
                effects.atomic = Some(operation);
                effects.conduct |= Conduct::ATOMICS;
                effects.conduct |= if operation == AtomicOp::Load { Conduct::empty() } else { releases(order) };
            }
            Op::Fence(order, _) => effects.conduct |= Conduct::FENCES | releases(order),
            Op::Barrier(_) => effects.conduct |= Conduct::BARRIERS | Conduct::IN_GROUPS,
            Op::CrossLane(..) => effects.conduct |= Conduct::IN_GROUPS,
            Op::Host(_) => effects.conduct |= Conduct::ENQUEUES,
            Op::GlobalAddress(global) if module.globals[global].space == AddressSpace::Local => {
                effects.conduct |= Conduct::IN_GROUPS;
            }
            Op::Call(callee) => {
                effects.conduct |= conduct_of_call(body, value, module.functions[callee].role, callees[callee].conduct);
                let callee = &callees[callee];
                let passed = args.iter().map(|&arg| Node::Value(arg)).zip(&callee.params);
                for (source, fate) in passed.chain([(Node::Recalled, &callee.recalled)]) {
                    if fate.contains(Fate::RETURNED) {
                        sources.add(Node::Value(value), source);
                    }
                }
                uses.extend(args.iter().zip(&callee.params).map(|(&arg, &fate)| (arg, fate - Fate::RETURNED)));
                effects.recalled |= callee.recalled - Fate::RETURNED;
                effects.written.extend(&callee.written);
                effects.atomic = callee.atomic.or(effects.atomic);
            }
            _ => {}
        }
    }
    for block in body.blocks.values().filter(|block| matches!(block.terminator, Terminator::Return(_))) {
        uses.extend(block.terminator.uses().map(|result| (result, Fate::RETURNED)));
    }
    effects.params = vec![Fate::empty(); body.params().len()];
    for fate in Fate::all() {
        let seeds = uses.iter().filter(|&&(value, fates)| is_pointer(value) && fates.contains(fate));
        let reached = sources.reach(seeds.map(|&(value, _)| value));
        for node in reached.iter().filter(|_| fate.intersects(Fate::WRITTEN | Fate::RETURNED)) {
            if let &Node::Value(value) = node
                && let Op::GlobalAddress(global) = body[value].op
            {
                effects.written.insert(global);
            }
        }
        let params = body.params().iter().map(|&param| Node::Value(param)).zip(&mut effects.params);
        let all = params.chain([(Node::Recalled, &mut effects.recalled)]);
        all.filter(|(node, _)| reached.contains(node)).for_each(|(_, fates)| *fates |= fate);
    }
    effects
}

/// Whether a value is a pointer, other than null, that comes out of memory or an integer.
pub(crate) fn is_recall(body: &Body, value: Value) -> bool {
    let Instruction { op, ty, ref args, .. } = body[value];
    ty.scalar.is_pointer()
        && match op {
            Op::Load(_) | Op::CrossLane(..) => true,
            Op::Cast(_) => !body[args[0]].ty.scalar.is_pointer() && body.constant(args[0]) != Some(0),
            _ => false,
        }
}

/// The values that flow into a built-in compare-and-swap as what it expects.
pub(crate) fn first_guesses(module: &Module, body: &Body) -> FxHashSet<Node> {
    let is_swap = |&value: &Value| {
        let role = body[value].op.callee().and_then(|callee| module.functions[callee].role);
        matches!(role, Some(Role::CompareAndSwap | Role::Atomic { op: AtomicOp::CompareExchange, .. }))
    };
    let expected = Vec::from_iter(body.instructions().filter(is_swap).map(|swap| body[swap].args[1]));
    if expected.is_empty() {
        FxHashSet::default()
    } else {
        Sources::new(body, |_| true).through_slots(body).reach(expected)
    }
}
