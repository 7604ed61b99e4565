//! Cuts a kernel into regions, each of which runs one work-item from a barrier to whichever barrier it meets next.
//!
//! A region that ends at a barrier raises that barrier's flag in the arena. A value that crosses is kept in a slot,
//! or once in the arena if it is uniform. If work-items may part ways, each also keeps the number of the region that
//! it is due in, and sits the others out: so those that have returned drop out, and the rest go on.

use super::arena::{ArenaAllocator, ArenaOffset};
use super::crossing::{Crossings, find_crossings};
use super::extent::Extent;
use super::places::{Place, add_slot, choose_places, drop_idle_stores, stored_type};
use super::sub_groups::has_cross_lane;
use crate::report::Report;
use crate::scalar::{self, variables::promote_variables};
use cranecl_ir::*;
use rustc_hash::FxHashMap;

pub const FLAG: Type = Type::I32;
/// No barrier leads to region 0, so as a work-item's state it means that it has returned.
const RETURNED: usize = 0;

/// The parameters are the kernel's, the arena, and then the `inputs`.
pub struct Region {
    pub body: Body,
    /// Uniform values, read from the arena before the first work-item runs, as that one may overwrite them.
    pub inputs: Vec<(Type, ArenaOffset)>,
    /// The regions that may follow, in rising order.
    pub successors: Vec<usize>,
    pub may_return: bool,
    /// Of the barrier before it.
    pub location: Option<Location>,
}

pub struct Regions {
    pub regions: Vec<Region>,
    pub flags: Vec<ArenaOffset>,
    pub converges: bool,
}

impl Regions {
    pub fn without_barriers(body: Body) -> Self {
        let region = Region { body, inputs: Vec::new(), successors: Vec::new(), may_return: true, location: None };
        Self { regions: vec![region], flags: Vec::new(), converges: true }
    }

    /// All regions have the same slots.
    pub fn new(module: &Module, mut body: Body, arena: &mut ArenaAllocator, report: &mut Report) -> Self {
        let crossings = find_crossings(module, &mut body);
        let own_slots = body.slots.len();
        let places = choose_places(&mut body, &crossings, arena, &mut report.counts);
        let state = (!crossings.converges).then(|| add_slot(&mut body, FLAG));
        let count = crossings.resumptions.len() + 1;
        let flags: Vec<_> = (0..count).map(|_| arena.allocate(FLAG.bytes().into(), FLAG.bytes())).collect();
        let numbers =
            crossings.resumptions.iter().enumerate().map(|(index, resumption)| (resumption.block, index + 1)).collect();
        let (source, peels) = (&body, has_cross_lane(&body));
        let cutter = Cutter { source, crossings: &crossings, own_slots, places, state, flags: &flags, numbers, peels };
        Self {
            regions: (0..count).map(|number| cutter.region(module, number)).collect(),
            flags,
            converges: crossings.converges,
        }
    }
}

struct Cutter<'a> {
    source: &'a Body,
    crossings: &'a Crossings,
    /// How many of the slots are the kernel's own.
    own_slots: usize,
    places: FxHashMap<Value, Place>,
    state: Option<Slot>,
    flags: &'a [ArenaOffset],
    /// The region that starts at each resumption.
    numbers: FxHashMap<Block, usize>,
    /// See [`Extent`].
    peels: bool,
}

/// One region while it is written.
struct Extraction<'a> {
    cutter: &'a Cutter<'a>,
    out: Builder,
    values: FxHashMap<Value, Value>,
    /// For the values that the region may see two versions of: those that it defines and that cross, or that it peels.
    variables: FxHashMap<Value, Variable>,
    /// What the current block has read from slots.
    loaded: FxHashMap<Value, Value>,
}

impl Cutter<'_> {
    fn live_at(&self, region: usize) -> &[Value] {
        region.checked_sub(1).map_or(&[], |index| &self.crossings.resumptions[index].live)
    }

    fn region(&self, module: &Module, number: usize) -> Region {
        let source = self.source;
        let resumption = number.checked_sub(1).map(|index| &self.crossings.resumptions[index]);
        let start = resumption.map_or(source.entry(), |resumption| resumption.block);
        let extent = Extent::new(source, &self.crossings.flow, start, &self.numbers, self.peels);
        let (blocks, successors) = (extent.visits.iter().map(|visit| visit.block), extent.successors.clone());
        let may_return = blocks.clone().any(|block| source[block].terminator.edges().is_empty());

        let mut out = Builder::new(&crate::emitter::param_types(source));
        out.body.slots = source.slots.clone();
        let values = source.params().iter().copied().zip(out.body.params().iter().copied()).collect();
        let copies: FxHashMap<_, Block> = extent.visits.iter().map(|&visit| (visit, out.body.add_block())).collect();
        let own_params = |block: Block| if block == source.entry() { &[][..] } else { &source[block].params };
        let mut variables = FxHashMap::default();
        for visit in &extent.visits {
            for &value in own_params(visit.block).iter().chain(&source[visit.block].instructions) {
                if self.places.contains_key(&value) || visit.is_peeled() && source[value].ty != Type::VOID {
                    variables.entry(value).or_insert_with(|| out.body.variables.push(source[value].ty));
                }
            }
        }
        let mut extraction = Extraction { cutter: self, out, values, variables, loaded: FxHashMap::default() };

        let inputs = extraction.prologue(number, copies[&extent.start]);
        let needs_flags = !self.crossings.converges || successors.len() + usize::from(may_return) > 1;
        for &visit in &extent.visits {
            let block = visit.block;
            extraction.out.block = copies[&visit];
            extraction.out.body[copies[&visit]].cold = source[block].cold;
            extraction.instructions(own_params(block), &source[block].instructions);
            extraction.out.location = source[block].location;
            let mut terminator = source[block].terminator.clone();
            match terminator.edges().first().map_or(Some(&RETURNED), |edge| self.numbers.get(&edge.target)) {
                Some(&next) => extraction.epilogue(next, needs_flags),
                None => {
                    terminator.map_uses(|used| extraction.value(used));
                    for edge in terminator.edges_mut() {
                        edge.target = copies[&extent.next(visit, edge.target)];
                    }
                    extraction.out.terminate(terminator);
                }
            }
        }
        let mut body = extraction.out.body;
        promote_variables(&mut body);
        let mut body = scalar::tidy(module, body);
        drop_idle_stores(&mut body, self.own_slots);
        Region { body, inputs, successors, may_return, location: resumption.and_then(|resumption| resumption.location) }
    }
}

impl Extraction<'_> {
    /// Takes in the uniform values, and lets through only the work-items that are due here.
    fn prologue(&mut self, number: usize, start: Block) -> Vec<(Type, ArenaOffset)> {
        let (cutter, entry) = (self.cutter, self.out.block);
        if let Some(state) = cutter.state.filter(|_| number > 0) {
            let [due, not_due] = [(); 2].map(|()| self.out.body.add_block());
            let state = self.read(state, FLAG);
            let is_due = self.out.compare_constant(Condition::Eq, state, number as u64);
            self.out.branch(is_due, due, not_due);
            self.out.body[not_due].terminator = Terminator::Return(Values::new());
            self.out.block = due;
        }
        let mut inputs = Vec::new();
        for &value in cutter.live_at(number) {
            let (ty, variable) = (cutter.source[value].ty, self.variables.get(&value).copied());
            let incoming = match cutter.places[&value] {
                Place::Group(offset) => {
                    inputs.push((stored_type(ty), offset));
                    let param = self.out.body.add_param(entry, stored_type(ty));
                    self.restored(param, ty)
                }
                Place::Item(slot) if variable.is_some() => self.read(slot, ty),
                Place::Item(_) => continue,
            };
            match variable {
                Some(variable) => self.out.set(variable, incoming),
                None => _ = self.values.insert(value, incoming),
            }
        }
        self.out.jump(start, &[]);
        inputs
    }

    fn instructions(&mut self, params: &[Value], instructions: &[Value]) {
        let source = self.cutter.source;
        self.loaded.clear();
        for &value in params.iter().chain(instructions) {
            let Instruction { op, ty, ref args, location } = source[value];
            self.out.location = location;
            let args: Values = args.iter().map(|&arg| self.value(arg)).collect();
            let copy = if op == Op::Param {
                self.out.body.add_param(self.out.block, ty)
            } else {
                self.out.emit(op, ty, &args)
            };
            match self.variables.get(&value) {
                Some(&variable) => self.out.set(variable, copy),
                None => _ = self.values.insert(value, copy),
            }
        }
    }

    fn epilogue(&mut self, next: usize, needs_flags: bool) {
        let cutter = self.cutter;
        for value in cutter.live_at(next) {
            if let Some(&variable) = self.variables.get(value) {
                let latest = self.out.get(variable);
                self.write(cutter.places[value], latest);
            }
        }
        let number = self.out.constant(FLAG, next as u64);
        if let Some(state) = cutter.state {
            self.write(Place::Item(state), number);
        }
        if needs_flags && next != RETURNED {
            self.write(Place::Group(cutter.flags[next]), number);
        }
        self.out.terminate(Terminator::Return(Values::new()));
    }

    fn value(&mut self, value: Value) -> Value {
        let Instruction { op, ty, .. } = self.cutter.source[value];
        if let Some(&copy) = self.values.get(&value).or(self.loaded.get(&value)) {
            return copy;
        }
        match (self.variables.get(&value), self.cutter.places.get(&value)) {
            (Some(&variable), _) => self.out.get(variable),
            // The region leaves this slot as it is, so it is read where it is wanted.
            (None, Some(&Place::Item(slot))) => {
                let copy = self.read(slot, ty);
                self.loaded.insert(value, copy);
                copy
            }
            _ => self.out.emit(op, ty, &[]),
        }
    }

    fn read(&mut self, slot: Slot, ty: Type) -> Value {
        let pointer = self.out.slot_address(slot);
        let stored = self.out.load(stored_type(ty), pointer, Access::aligned(stored_type(ty).scalar.bytes()));
        self.restored(stored, ty)
    }

    fn restored(&mut self, stored: Value, ty: Type) -> Value {
        if ty.scalar == Scalar::Bool { self.out.compare_constant(Condition::SLt, stored, 0) } else { stored }
    }

    fn write(&mut self, place: Place, value: Value) {
        let stored = stored_type(self.out.type_of(value)).scalar;
        let value = self.out.resize(value, stored, CastOp::SignExtend);
        let pointer = match place {
            Place::Item(slot) => self.out.slot_address(slot),
            Place::Group(offset) => {
                let arena = self.out.body.params()[self.cutter.source.params().len() - 1];
                self.out.pointer_offset(arena, offset.0 as i64)
            }
        };
        self.out.store(pointer, value, Access::aligned(stored.bytes()));
    }
}
