//! Makes the checked copy of one function.
//!
//! Its parameters are the parts of the original's, then the caller's place, the call path, the two that [`Writer`] has
//! from the twin, and an address for the parts of the result other than its value.

use super::holders::find_holders;
use super::paths::Passes;
use super::tracked::{Tracked, part_types};
use super::writer::Writer;
use super::{Program, is_library, pointers};
use crate::Kind;
use crate::protocol::{Code, Context, Extent, Hook, ObjectId, PlaceId, Traits};
use crate::sources::Node;
use crate::usage::first_guesses;
use crate::waiting::find_waits;
use cranecl_ir::*;
use rustc_hash::FxHashSet;

pub const CONTEXT_PARAMS: [Type; 5] =
    [Type::I64, Type::I64, Type::I64, Type::BOOL, Type::pointer(AddressSpace::Private)];

pub struct Copier<'a> {
    pub program: &'a mut Program,
    pub module: &'a Module,
    pub function: &'a Function,
    pub source: &'a Body,
    pub out: Writer,
    /// Of the instruction being copied, in the program's own code.
    pub place: PlaceId,
    /// A digest of the calls that led here.
    pub path: Value,
    pub passes: Passes,
    /// The source's block that is being copied.
    pub block: Block,
    /// See [`find_waits`].
    waits: FxHashSet<Value>,
    pub first_guesses: FxHashSet<Node>,
    pub addresses: FxHashSet<Node>,
    result_address: Value,
    values: SecondaryMap<Value, Option<Tracked>>,
    variables: SecondaryMap<Variable, Vec<Variable>>,
    slots: SecondaryMap<Slot, (Extent, Option<Slot>)>,
}

pub fn checked_copy(program: &mut Program, module: &Module, id: FunctionId) -> Function {
    let (function, kinds) = (&module.functions[id], program.catalogue.kinds);
    let source = function.body.as_ref().expect("kernels reach only definitions");
    let params = function.signature.params.iter().flat_map(|&ty| part_types(kinds, ty));
    let params = Vec::from_iter(params.chain(CONTEXT_PARAMS));
    let mut out = Writer::new(kinds, &params);
    let arguments = out.body().params().to_vec();
    let &[place, path, item, synchronises, result_address] = arguments.last_chunk().expect("they were just added");
    (out.place, out.item, out.synchronises) = (place, item, synchronises);
    out.has_holders = program.has_holders;
    let is_portable = kinds.contains(Kind::Portable) && !is_library(function);
    let mut copier = Copier {
        first_guesses: first_guesses(module, source),
        addresses: if program.recalls { pointers::addresses(source) } else { FxHashSet::default() },
        waits: if is_portable { find_waits(module, &program.effects, source) } else { FxHashSet::default() },
        passes: Passes::default(),
        block: source.entry(),
        program,
        module,
        function,
        source,
        out,
        place: PlaceId::UNKNOWN,
        path,
        result_address,
        values: SecondaryMap::new(),
        variables: SecondaryMap::new(),
        slots: SecondaryMap::new(),
    };
    copier.define_params(source.entry(), arguments);
    copier.declare();
    copier.declare_passes();
    copier.blocks();
    Function {
        name: format!("checked {}", function.name),
        linkage: Linkage::Internal,
        signature: Signature { params, results: function.signature.results.clone() },
        inline: function.inline,
        body: Some(copier.out.builder.body),
        kernel: None,
        location: function.location,
        role: None,
    }
}

impl Copier<'_> {
    pub fn checks(&self, kind: Kind) -> bool {
        self.program.checks(kind)
    }

    /// The library's own branches and divisions are no one's fault.
    pub fn is_users(&self) -> bool {
        !is_library(self.function)
    }

    pub fn notes(&self) -> Option<&SourceNotes> {
        self.source.notes.as_deref()
    }

    fn define_params(&mut self, block: Block, parts: Vec<Value>) {
        let (kinds, mut parts) = (self.out.kinds, parts.into_iter());
        for &param in &self.source[block].params {
            self.values[param] = Some(Tracked::from_parts(&mut self.out, kinds, self.source[param].ty, &mut parts));
        }
    }

    fn declare(&mut self) {
        let body = &mut self.out.builder.body;
        for (variable, &ty) in &self.source.variables {
            self.variables[variable] = part_types(self.out.kinds, ty).map(|ty| body.variables.push(ty)).collect();
        }
        body.slots = self.source.slots.clone();
        let holders = if self.program.has_holders { find_holders(self.source) } else { SecondaryMap::new() };
        for (slot, data) in &self.source.slots {
            let object = self.program.catalogue.add_variable(&data.name, AddressSpace::Private);
            if holders[slot] {
                self.out.make_holder(slot);
            } else {
                self.out.builder.body.slots[slot].bytes += self.program.gap();
            }
            let shadow = self.checks(Kind::Uninit).then(|| self.out.builder.body.slots.push(data.clone()));
            self.slots[slot] =
                (Extent::new(object, data.bytes, if holders[slot] { Traits::HOLDS } else { Traits::empty() }), shadow);
        }
    }

    fn blocks(&mut self) {
        let (source, kinds) = (self.source, self.out.kinds);
        let order = source.reverse_postorder();
        let mut copies = SecondaryMap::with_default(source.entry());
        for &block in &order[1..] {
            let body = &mut self.out.builder.body;
            copies[block] = body.blocks.push(BlockData {
                cold: source[block].cold,
                unrolls: source[block].unrolls,
                ..BlockData::default()
            });
            let types = source[block].params.iter().flat_map(|&param| part_types(kinds, source[param].ty));
            let parts = types.map(|ty| body.add_param(copies[block], ty)).collect();
            self.define_params(block, parts);
        }
        let mut reached = SecondaryMap::new();
        order.iter().for_each(|&block| reached[block] = Some(copies[block]));
        for block in order {
            (self.block, self.out.builder.block) = (block, copies[block]);
            self.count_pass(block);
            for &value in &source[block].instructions {
                self.locate(source[value].location);
                // An instruction may add to the context, for itself alone.
                let place = self.out.place;
                self.state_purpose(value);
                self.values[value] = self.instruction(value);
                self.out.place = place;
            }
            self.locate(source[block].location);
            self.reset_passes(block);
            self.terminator(&source[block].terminator, &copies);
            let last = self.out.builder.block;
            self.out.builder.body[last].continuation = source[block].continuation.and_then(|next| reached[next]);
        }
    }

    /// Tells `portable` what a read of shared memory is for.
    fn state_purpose(&mut self, value: Value) {
        let op = self.source[value].op;
        let role = op.callee().and_then(|callee| self.module.functions[callee].role);
        let is_load = matches!(op, Op::Atomic(AtomicOp::Load, ..))
            || matches!(role, Some(Role::Atomic { op: AtomicOp::Load, .. }));
        if self.waits.contains(&value) {
            self.out.add_context(Context::WAITS);
        } else if is_load
            && self.is_users()
            && self.checks(Kind::Portable)
            && !self.first_guesses.contains(&Node::Value(value))
        {
            self.out.add_context(Context::PEEKS);
        }
    }

    /// The library's code keeps its caller's place.
    fn locate(&mut self, location: Option<Location>) {
        if let Some(at) = location.filter(|_| self.is_users() && location != self.out.builder.location) {
            self.place = self.program.place_id(self.module, self.source, at);
            self.out.place = self.out.word(u64::from(self.place.0) << Code::PLACE_SHIFT);
            self.out.builder.location = location;
        }
    }

    pub fn tracked(&mut self, value: Value) -> Tracked {
        self.values[value].unwrap_or_else(|| {
            let zero_or_constant = self.out.constant(self.source[value].ty, self.source.constant(value).unwrap_or(0));
            self.out.clean(zero_or_constant)
        })
    }

    /// Like [`Self::tracked`], but an undefined value is poison from an object of this title.
    fn tracked_or_poison(&mut self, value: Value, title: impl FnOnce(&Self) -> String) -> Tracked {
        let tracked = self.tracked(value);
        if self.source[value].op != Op::Undef || !self.checks(Kind::Uninit) {
            return tracked;
        }
        let title = title(self);
        let ObjectId(origin) = self.program.catalogue.add_object(title, AddressSpace::Private);
        let poison = self.out.constant(self.out.type_of(tracked.poison), u64::MAX);
        Tracked { poison, origin: self.out.constant(Type::I32, origin.into()), ..tracked }
    }

    fn instruction(&mut self, value: Value) -> Option<Tracked> {
        let Instruction { op, ty, ref args, .. } = self.source[value];
        let operands = Vec::from_iter(args.iter().map(|&arg| self.tracked(arg)));
        match op {
            Op::Get(variable) => {
                let parts = Values::from_iter(self.variables[variable].iter().map(|&part| self.out.get(part)));
                let kinds = self.out.kinds;
                Some(Tracked::from_parts(&mut self.out, kinds, ty, parts.into_iter()))
            }
            Op::Set(variable) => {
                let tracked = self.tracked_or_poison(args[0], |this| {
                    let name = this.notes().and_then(|notes| notes.variable_names.get(&variable));
                    name.map_or("a variable".into(), |name| format!("the variable '{name}'"))
                });
                let parts = self.out.parts(tracked);
                self.variables[variable].iter().zip(parts).for_each(|(&variable, part)| self.out.set(variable, part));
                None
            }
            Op::SlotAddress(slot) => {
                let (extent, shadow) = self.slots[slot];
                Some(self.out.start_of(op, ty, extent, shadow.map(Op::SlotAddress)))
            }
            Op::GlobalAddress(global) => Some(self.out.start_of_global(self.program.global(global), ty)),
            Op::Load(_) | Op::Store(_) | Op::Copy(..) | Op::Clear(..) | Op::Atomic(..) => {
                match self.out.kinds.follow_pointers() {
                    true => self.access(value, &operands),
                    false => self.out.as_it_is(op, ty, &operands),
                }
            }
            Op::CrossLane(operation, attendance) => self.cross_lane(operation, attendance, ty, &operands),
            Op::Call(callee) | Op::CallEachLane(callee) => self.call(op, callee, ty, &operands),
            Op::Barrier(_) => {
                self.barrier(operands[0].value, |out| _ = out.emit(op, ty, &[operands[0].value]));
                None
            }
            Op::Fence(order, scope) => {
                self.out.fence(order, scope);
                self.out.as_it_is(op, ty, &operands)
            }
            _ if op.is_pure() => {
                self.check_division(op, &operands);
                let result = self.out.compute(op, ty, &operands);
                self.check_result(value, result, &operands);
                Some(self.follow_pointer(value, result, &operands))
            }
            Op::Printf | Op::ImageFormat | Op::Clock | Op::Count(_) => self.out.as_it_is(op, ty, &operands),
            _ => panic!("the checks do not know `{op}`"),
        }
    }

    fn terminator(&mut self, terminator: &Terminator, copies: &SecondaryMap<Block, Block>) {
        let mut copy = terminator.clone();
        match &mut copy {
            Terminator::Branch(condition, _) => {
                let tracked = self.tracked(*condition);
                if self.is_users() {
                    self.out.report_poison(Hook::UninitBranch, tracked);
                }
                *condition = tracked.value;
            }
            Terminator::Return(results) => {
                for result in results {
                    let tracked = self.tracked_or_poison(*result, |this| {
                        // An overload's name has its parameters' types.
                        format!("the result of '{}'", this.function.name.split('(').next().unwrap_or_default())
                    });
                    self.out.hand_back(tracked, self.result_address);
                    *result = tracked.value;
                }
            }
            Terminator::Jump(_) | Terminator::Unreachable => {}
        }
        for edge in copy.edges_mut() {
            let args = Vec::from_iter(edge.args.iter().map(|&arg| self.tracked(arg)));
            *edge =
                Edge { target: copies[edge.target], args: args.iter().flat_map(|&arg| self.out.parts(arg)).collect() };
        }
        self.out.builder.terminate(copy);
    }
}
