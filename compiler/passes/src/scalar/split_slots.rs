//! Turns private aggregates that are only accessed at constant offsets into variables, one for each cell.
//!
//! A slot is cut wherever an access begins or ends. An access that spans several cells, as in a union, is put
//! together from them.

use crate::analysis::pointers::SlotPointers;
use crate::copier::{self, Rewrite};
use crate::emitter::Emitter;
use cranecl_ir::*;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

const MAX_SLOT_BYTES: u64 = 2048;
const MAX_CELLS: usize = 256;

/// The typed accesses to a slot, by offset and size, and where its copies begin and end.
#[derive(Default)]
struct Usage {
    accesses: BTreeMap<(u32, u32), Type>,
    cuts: BTreeSet<u32>,
}

type Place = (Slot, u32);

/// Gives nothing if no slot can be split.
pub fn split_slots(module: &Module, body: &Body) -> Option<Body> {
    if body.slots.is_empty() {
        return None;
    }
    let flow = Flow::new(body);
    let pointers = SlotPointers::new(body, &flow);
    let mut out = Emitter::like(module, body);
    let mut cells = FxHashMap::default();
    for (slot, usage) in survey(body, &flow, &pointers) {
        let layout = usage.cells(body.slots[slot].align);
        if layout.len() <= MAX_CELLS {
            cells.insert(slot, layout.into_iter().map(|(at, ty)| (at, out.body.variables.push(ty))).collect());
        }
    }
    if cells.is_empty() {
        return None;
    }
    let params = out.body.params().to_vec();
    let mut split = copier::finish(out, body, &flow, &params, &mut Splitter { pointers, cells });
    super::variables::promote_variables(&mut split);
    Some(split)
}

fn survey(body: &Body, flow: &Flow, pointers: &SlotPointers) -> BTreeMap<Slot, Usage> {
    let mut usages: BTreeMap<Slot, Usage> = BTreeMap::new();
    let mut unfit = pointers.escapes.clone();
    let mut copies: Vec<(Place, Place, u32)> = Vec::new();
    for &value in flow.order().iter().flat_map(|&block| &body[block].instructions) {
        let Instruction { op, ty, ref args, .. } = body[value];
        let mut touch = |pointer: Value, bytes: u32, ty: Option<Type>| {
            let target = pointers.target[pointer]?;
            let size = body.slots[target.slot].bytes;
            let fits = |&at: &u32| size <= MAX_SLOT_BYTES && u64::from(at) + u64::from(bytes) <= size;
            let Some(at) = target.offset.and_then(|at| u32::try_from(at).ok()).filter(fits) else {
                unfit[target.slot] = true;
                return None;
            };
            let usage = usages.entry(target.slot).or_default();
            usage.cuts.extend([at, at + bytes]);
            usage.accesses.extend(ty.map(|ty| ((at, bytes), ty)));
            Some((target.slot, at))
        };
        match op {
            Op::Load(_) => _ = touch(args[0], ty.bytes(), Some(ty)),
            Op::Store(_) => _ = touch(args[0], body[args[1]].ty.bytes(), Some(body[args[1]].ty)),
            Op::Clear(bytes, _) => _ = touch(args[0], bytes, None),
            Op::Copy(bytes, _) => {
                if let (Some(to), Some(from)) = (touch(args[0], bytes, None), touch(args[1], bytes, None)) {
                    copies.push((to, from, bytes));
                }
            }
            _ => {}
        }
    }
    // A temporary that is only copied takes its layout from its neighbours, so that members pass through whole.
    let forwards = copies.iter().map(|&(to, from, bytes)| (from, to, bytes));
    for ((from, from_at), (to, to_at), bytes) in forwards.chain(copies.iter().rev().copied()) {
        let inside = usages[&from].accesses.range((from_at, 0)..(from_at + bytes, 0));
        let moved: Vec<_> =
            inside.filter(|((at, size), _)| at + size <= from_at + bytes).map(|(&key, &ty)| (key, ty)).collect();
        let usage = usages.entry(to).or_default();
        for ((at, size), ty) in moved {
            let at = at - from_at + to_at;
            usage.cuts.extend([at, at + size]);
            usage.accesses.entry((at, size)).or_insert(ty);
        }
    }
    usages.retain(|&slot, _| !unfit[slot]);
    usages
}

impl Usage {
    fn cells(mut self, align: u32) -> Vec<(u32, Type)> {
        // A vector stays whole only if every access that overlaps it has just its extent.
        loop {
            let overlaps = |at: u32, bytes: u32| {
                self.cuts.range(at + 1..at + bytes).next().is_some()
                    || self
                        .accesses
                        .range((at.saturating_sub(127), 0)..(at + 1, 0))
                        .any(|(&(other, size), _)| (other, size) != (at, bytes) && other + size > at)
            };
            let broken: Vec<_> = (self.accesses.iter())
                .filter(|&(&(at, bytes), ty)| ty.is_vector() && (ty.lanes == 3 || overlaps(at, bytes)))
                .map(|(&key, &ty)| (key, ty))
                .collect();
            if broken.is_empty() {
                break;
            }
            for ((at, bytes), ty) in broken {
                self.accesses.remove(&(at, bytes));
                for lane_at in (at..at + bytes).step_by(ty.scalar.bytes() as usize) {
                    self.cuts.insert(lane_at);
                    self.accesses.entry((lane_at, ty.scalar.bytes())).or_insert(ty.lane());
                }
            }
        }
        let mut cells = Vec::new();
        for (&start, &end) in self.cuts.iter().zip(self.cuts.iter().skip(1)) {
            if let Some(&ty) = self.accesses.get(&(start, end - start)) {
                cells.push((start, ty));
                continue;
            }
            let mut at = start;
            while at < end {
                let bytes = 1 << (end - at).min(align.clamp(4, 8)).ilog2();
                cells.push((at, Type::of(Scalar::integer(bytes * 8))));
                at += bytes;
            }
        }
        cells
    }
}

struct Splitter {
    pointers: SlotPointers,
    cells: FxHashMap<Slot, BTreeMap<u32, Variable>>,
}

impl Splitter {
    fn place(&self, pointer: Value) -> Option<Place> {
        let target = self.pointers.target[pointer].filter(|target| self.cells.contains_key(&target.slot))?;
        Some((target.slot, target.offset? as u32))
    }

    /// The cells that overlap some bytes, with their offsets from the first byte.
    fn overlapping(&self, out: &Emitter, (slot, at): Place, bytes: u32) -> Vec<(i64, Variable, Type)> {
        let cells = &self.cells[&slot];
        let first = cells.range(..=at).next_back().map_or(at, |(&start, _)| start);
        let within = cells.range(first..at + bytes).filter(|_| bytes > 0);
        within.map(|(&start, &cell)| (i64::from(start) - i64::from(at), cell, out.body.variables[cell])).collect()
    }

    fn read(&self, out: &mut Emitter, (slot, at): Place, ty: Type) -> Value {
        let cells = self.overlapping(out, (slot, at), ty.bytes());
        if let [(0, cell, cell_type)] = cells[..]
            && cell_type.bytes() == ty.bytes()
        {
            let value = out.get(cell);
            return out.cast(CastOp::Bitcast, ty, value);
        }
        if ty.is_vector() {
            let lanes =
                (0..ty.lanes.into()).map(|lane: u32| self.read(out, (slot, at + lane * ty.scalar.bytes()), ty.lane()));
            let lanes: Values = lanes.collect();
            return out.build(&lanes);
        }
        let mut bits = out.constant(integer(ty), 0);
        for (offset, cell, _) in cells {
            let value = out.get(cell);
            let part = moved_bits(out, value, offset, ty);
            bits = out.binary(BinaryOp::Or, bits, part);
        }
        out.cast(CastOp::Bitcast, ty, bits)
    }

    /// The bytes written must cover whole cells.
    fn write(&self, out: &mut Emitter, (slot, at): Place, value: Value) {
        let ty = out.type_of(value);
        let cells = self.overlapping(out, (slot, at), ty.bytes());
        if ty.is_vector() && cells.len() > 1 {
            for lane in 0..ty.lanes {
                let scalar = out.extract(value, lane);
                self.write(out, (slot, at + u32::from(lane) * ty.scalar.bytes()), scalar);
            }
            return;
        }
        for &(offset, cell, cell_type) in &cells {
            let part = if cells.len() == 1 { value } else { moved_bits(out, value, -offset, cell_type) };
            let part = out.cast(CastOp::Bitcast, cell_type, part);
            out.set(cell, part);
        }
    }

    /// Reads what a cell needs from a slot that may be cut otherwise.
    fn read_for_cell(&self, out: &mut Emitter, (slot, at): Place, ty: Type) -> Value {
        let cells = self.overlapping(out, (slot, at), ty.bytes());
        let is_exact = matches!(cells[..], [(0, _, only)] if only.bytes() == ty.bytes());
        if is_exact || cells.iter().all(|(.., cell)| !cell.is_vector()) {
            return self.read(out, (slot, at), ty);
        }
        let mut bytes = Vec::new();
        for (offset, cell, cell_type) in cells {
            let value = out.get(cell);
            let value = out.cast(CastOp::Bitcast, Type::I8.with_lanes(cell_type.bytes() as u8), value);
            let wanted =
                (0..cell_type.bytes()).filter(|&byte| (0..ty.bytes().into()).contains(&(offset + i64::from(byte))));
            bytes.extend(wanted.map(|byte| out.extract(value, byte as u8)));
        }
        let bytes = out.build(&bytes);
        out.cast(CastOp::Bitcast, ty, bytes)
    }

    fn copy(&self, out: &mut Emitter, [to, from]: [Option<Place>; 2], pointers: &[Value], bytes: u32, access: Access) {
        let Some(shape) = to.or(from) else { return };
        let at_offset = |offset: i64| Access::aligned(1 << (u32::from(access.align) | offset as u32).trailing_zeros());
        for (offset, cell, ty) in self.overlapping(out, shape, bytes) {
            let value = match from {
                Some((slot, at)) => self.read_for_cell(out, (slot, at + offset as u32), ty),
                None => {
                    let pointer = out.pointer_offset(pointers[1], offset);
                    out.load(ty, pointer, at_offset(offset))
                }
            };
            if to.is_some() {
                out.set(cell, value);
            } else {
                let pointer = out.pointer_offset(pointers[0], offset);
                out.store(pointer, value, at_offset(offset));
            }
        }
    }
}

fn integer(ty: Type) -> Type {
    Type::of(Scalar::integer(ty.bytes() * 8))
}

/// The bits of a scalar that lies `offset` bytes after the start of one of type `into`, as an integer of that size.
fn moved_bits(out: &mut Emitter, value: Value, offset: i64, into: Type) -> Value {
    let bits = out.cast(CastOp::Bitcast, integer(out.type_of(value)), value);
    let lowered = out.binary_constant(BinaryOp::LShr, bits, 8 * (-offset).max(0) as u64);
    let resized = out.resize(lowered, integer(into).scalar, CastOp::ZeroExtend);
    out.binary_constant(BinaryOp::Shl, resized, 8 * offset.max(0) as u64)
}

impl Rewrite for Splitter {
    fn instruction(&mut self, out: &mut Emitter, source: &Body, value: Value, args: &[Value]) -> Value {
        let instruction = &source[value];
        let place = |index: usize| instruction.args.get(index).and_then(|&pointer| self.place(pointer));
        match (instruction.op, place(0)) {
            (Op::Load(_), Some(from)) => return self.read(out, from, instruction.ty),
            (Op::Store(_), Some(to)) => self.write(out, to, args[1]),
            (Op::Clear(bytes, _), Some(to)) => {
                for (_, cell, ty) in self.overlapping(out, to, bytes) {
                    let zero = out.constant(ty, 0);
                    out.set(cell, zero);
                }
            }
            (Op::Copy(bytes, access), to) if to.or(place(1)).is_some() => {
                self.copy(out, [to, place(1)], args, bytes, access)
            }
            _ => return copier::unchanged(out, source, value, args),
        }
        args[0]
    }
}
