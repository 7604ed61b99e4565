//! From one legal IR body to machine instructions.
//!
//! A vector longer than a register is held in *parts*, and a shorter one has garbage after its last lane. A single
//! float is in a vector's first lane. A mask is held as if it were a vector of integers as wide as what was compared:
//! with AVX2 it is one, of all-ones and zero lanes, and with AVX-512 each part is a mask register. A single `Bool` is
//! an integer, 1 or 0.

mod calls;
mod convert;
mod emit;
mod floats;
mod inputs;
mod lanes;
mod masks;
mod memory;
mod scalar;
mod schedule;
mod shuffle;
mod vector;

use crate::X86;
use crate::code::{Address, BlockCode, Callee, Code, Kind};
use crate::convention::{INTEGER, VECTOR};
use cranecl_ir::*;
use cranecl_machine::Request;
use regalloc2::{RegClass, VReg};
use rustc_hash::FxHashMap;
use schedule::Usage;
use smallvec::{SmallVec, smallvec};

const LEAST_VECTOR_BYTES: u8 = 16;

type Parts = SmallVec<[VReg; 4]>;

#[derive(Clone)]
struct Held {
    /// With an integer in place of a pointer, of an `F16` and of a vector's `Bool`.
    ty: Type,
    parts: Parts,
}

struct Selector<'a> {
    body: &'a Body,
    flow: &'a Flow,
    machine: X86,
    request: &'a Request<'a>,
    code: Code,
    block: Block,
    usage: SecondaryMap<Value, Usage>,
    values: SecondaryMap<Value, Option<Held>>,
    /// The offset of each among the code's.
    constants: FxHashMap<Vec<u8>, usize>,
    recent_constant: Option<inputs::RecentConstant>,
    slots: FxHashMap<Slot, Address<VReg>>,
    /// What the current block has made of its values: masks of other widths, and copies in the frame.
    resized_masks: FxHashMap<(Value, Scalar), Parts>,
    staged: FxHashMap<VReg, Address<VReg>>,
    /// The frame's room for such copies.
    stages: Vec<Address<VReg>>,
    /// Where a function other than the entry has its arguments, and leaves its result.
    call_block: Option<VReg>,
}

pub fn select(body: &Body, is_entry: bool, machine: X86, request: &Request) -> Code {
    let flow = &Flow::new(body);
    let mut selector = Selector {
        body,
        flow,
        machine,
        request,
        code: Code { vector_bytes: LEAST_VECTOR_BYTES, frame_bytes: calls::OUTGOING_BYTES, ..Code::default() },
        block: body.entry(),
        usage: schedule::usage(body, flow.order(), machine.extension.target()),
        values: SecondaryMap::with_capacity(body.values.len()),
        constants: FxHashMap::default(),
        recent_constant: None,
        slots: FxHashMap::default(),
        resized_masks: FxHashMap::default(),
        staged: FxHashMap::default(),
        stages: Vec::new(),
        call_block: None,
    };
    let mut numbers = SecondaryMap::new();
    flow.order().iter().fold(0, |number, &block| {
        numbers[block] = number;
        number + 1 + selector.split_edges(block).count()
    });
    flow.order().iter().for_each(|&block| selector.block(block, &numbers, is_entry));
    selector.code.finish();
    selector.code
}

/// The type that a value is held in where nothing suggests a width for its `Bool` lanes.
fn held_type(ty: Type) -> Type {
    match ty.scalar {
        Scalar::Pointer(_) | Scalar::F16 => integer_like(ty),
        Scalar::Bool if ty.is_vector() => ty.with_scalar(Scalar::I32),
        _ => ty,
    }
}

fn integer_like(ty: Type) -> Type {
    ty.with_scalar(Scalar::integer(ty.scalar.bits()))
}

/// A lane type's place in a table by size.
fn by_size(scalar: Scalar) -> usize {
    scalar.bytes().ilog2() as usize
}

fn is_in_vector(held: Type) -> bool {
    held.is_vector() || held.scalar.is_float()
}

impl<'a> Selector<'a> {
    /// The length of the registers that hold this many bytes.
    fn size_for(&self, bytes: u32) -> u8 {
        bytes.next_power_of_two().clamp(LEAST_VECTOR_BYTES.into(), self.machine.extension.target().register_bytes) as u8
    }

    fn part_size(&self, ty: Type) -> u8 {
        self.size_for(ty.bytes())
    }

    fn part_count(&self, ty: Type) -> usize {
        ty.bytes().div_ceil(self.part_size(ty).into()).max((ty != Type::VOID).into()) as usize
    }

    fn lanes_per_part(&self, ty: Type) -> usize {
        usize::from(self.part_size(ty)) / ty.scalar.bytes() as usize
    }

    fn class_of(&self, ty: Type) -> RegClass {
        match ty.scalar {
            Scalar::Bool if ty.is_vector() => self.mask_class(),
            _ if is_in_vector(held_type(ty)) => VECTOR,
            _ => INTEGER,
        }
    }

    /// The allocator needs a block on these for its moves. Each follows the block that branches.
    fn split_edges(&self, block: Block) -> impl Iterator<Item = &'a Edge> + use<'a> {
        let (flow, edges) = (self.flow, self.body[block].terminator.edges());
        edges
            .iter()
            .filter(move |edge| edges.len() > 1 && (flow.predecessors(edge.target).len() > 1 || !edge.args.is_empty()))
    }

    fn block(&mut self, block: Block, numbers: &SecondaryMap<Block, usize>, is_entry: bool) {
        let (body, flow, data) = (self.body, self.flow, &self.body[block]);
        self.start(block);
        let start = self.code.instructions.len();
        let mut code = BlockCode { is_cold: data.cold && block != body.entry(), ..BlockCode::default() };
        if block == body.entry() {
            self.take_arguments(is_entry);
        } else {
            code.params = data.params.iter().flat_map(|&param| self.param(param, None).parts).collect();
        }
        let is_innermost = |own: Loop| {
            flow.blocks_of(own).iter().all(|&each| flow.depth(each) == flow.depth(block) || body[each].cold)
        };
        code.starts_inner_loop = flow.loop_headed_by(block).is_some_and(is_innermost);
        for &value in &data.instructions {
            if !self.usage[value].is_deferred {
                self.values[value] = Some(self.instruction(value));
            }
        }

        let split: SmallVec<[&Edge; 2]> = self.split_edges(block).collect();
        let successor = |edge: &Edge| match split.iter().position(|&each| std::ptr::eq(each, edge)) {
            Some(position) => regalloc2::Block::new(numbers[block] + 1 + position),
            None => regalloc2::Block::new(numbers[edge.target]),
        };
        code.successors = data.terminator.edges().iter().map(successor).collect();
        match &data.terminator {
            Terminator::Jump(edge) => code.args = self.jump(edge),
            Terminator::Branch(condition, _) => {
                let test = self.flags(*condition);
                self.push(Kind::Branch(test), SmallVec::new());
            }
            Terminator::Return(results) => self.leave(results),
            // A trap would take the host down.
            Terminator::Unreachable => self.leave(&[]),
        }
        self.code.blocks.push(BlockCode { instructions: start..self.code.instructions.len(), ..code });

        for edge in split {
            self.start(block);
            let (start, args) = (self.code.instructions.len(), self.jump(edge));
            self.code.blocks.push(BlockCode {
                instructions: start..self.code.instructions.len(),
                args,
                successors: smallvec![regalloc2::Block::new(numbers[edge.target])],
                is_cold: data.cold && block != body.entry() || body[edge.target].cold,
                ..BlockCode::default()
            });
        }
    }

    fn start(&mut self, block: Block) {
        self.block = block;
        self.resized_masks.clear();
        self.staged.clear();
        self.recent_constant = None;
    }

    /// A mask takes its width from what the first edge brings.
    fn param(&mut self, param: Value, brought: Option<Value>) -> Held {
        self.values[param].clone().unwrap_or_else(|| {
            let (ty, class) = (self.held(brought.unwrap_or(param)), self.class_of(self.body[param].ty));
            let parts = (0..self.part_count(ty)).map(|_| self.new_register(class)).collect();
            self.values[param].insert(Held { ty, parts }).clone()
        })
    }

    fn jump(&mut self, edge: &Edge) -> Vec<VReg> {
        let mut args = Vec::new();
        for (&param, &arg) in self.body[edge.target].params.iter().zip(&edge.args) {
            let ty = self.param(param, Some(arg)).ty;
            let is_mask = self.body[arg].ty.scalar == Scalar::Bool && ty.is_vector();
            args.extend(if is_mask { self.mask(arg, ty) } else { self.lowered(arg).parts });
        }
        self.push(Kind::Jump, SmallVec::new());
        args
    }

    fn held(&self, value: Value) -> Type {
        self.values[value].as_ref().map_or(held_type(self.body[value].ty), |held| held.ty)
    }

    /// A deferred value must be asked for only once. A constant is made anew each time, which costs less than a
    /// register held, or spilled.
    fn lowered(&mut self, value: Value) -> Held {
        self.values[value].clone().unwrap_or_else(|| self.instruction(value))
    }

    fn register(&mut self, value: Value) -> VReg {
        match &self.values[value] {
            Some(held) => held.parts[0],
            None => self.instruction(value).parts[0],
        }
    }

    /// The instruction that makes a value, if its user may take its operands in its place.
    fn look_into(&self, value: Value) -> Option<&'a Instruction> {
        let Usage { is_deferred, home, .. } = self.usage[value];
        (is_deferred || home == Some(self.block) && schedule::is_transparent(self.body, value))
            .then(|| &self.body[value])
    }

    fn instruction(&mut self, value: Value) -> Held {
        let Instruction { op, ty, ref args, .. } = self.body[value];
        let held = held_type(ty);
        let parts = match op {
            _ if ty.scalar == Scalar::Bool && ty.is_vector() => return self.new_mask(value),
            Op::Const(_) | Op::Undef if !is_in_vector(held) => {
                smallvec![self.integer_constant(self.known(value, 0).unwrap_or(0))]
            }
            Op::Const(_) | Op::Undef => self.constant_vector(value),
            Op::Cast(op) => self.cast(op, args[0], ty),
            Op::Select if is_in_vector(held) => self.blend(args, held),
            Op::Unary(_) | Op::Binary(_) | Op::Fma if ty.scalar.is_float() => self.float_arithmetic(value),
            Op::Unary(_) | Op::Binary(_) | Op::PointerAdd if ty.is_vector() => self.vector_arithmetic(value),
            Op::Unary(_) | Op::Binary(_) | Op::Compare(_) | Op::Select | Op::PointerAdd => {
                smallvec![self.scalar_arithmetic(value)]
            }
            Op::Splat => smallvec![self.splat(args[0], held); self.part_count(held)],
            Op::Build => self.build(value, held),
            Op::Extract(lane) => smallvec![self.extract(args[0], lane.into())],
            Op::Insert(lane) => self.insert(args[0], lane.into(), args[1]),
            Op::Weave(weave) => self.weave(weave, args, held),
            Op::Permute => smallvec![self.permute(args[0], args[1])],
            Op::MaskBits => smallvec![self.mask_bits(args[0])],
            Op::SlotAddress(_) => smallvec![self.computed_address(value)],
            Op::GlobalAddress(global) => smallvec![self.integer_constant(self.request.addresses[global])],
            Op::Load(_) | Op::ImageFormat => self.load(args[0], held, op.has_effect()),
            Op::MaskedLoad => self.masked_load(args, held),
            Op::Store(_) => self.store(args[0], args[1]),
            Op::MaskedStore => self.masked_store(args),
            Op::Atomic(operation, ..) => smallvec![self.atomic(operation, args, ty)],
            Op::Fence(..) => self.fence(args[0]),
            Op::Printf => self.call_host(self.request.print as usize, args),
            Op::Host(_) => self.call_host(self.request.host.expect("a checked kernel has a host") as usize, args),
            Op::Clock => self.call_host(read_clock as *const () as usize, args),
            Op::Call(callee) => self.call_own(Callee::Own(callee), args, held),
            _ => unreachable!("the passes leave no {op:?}"),
        };
        Held { ty: held, parts }
    }
}
