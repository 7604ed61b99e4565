//! Where each value that crosses a barrier is kept meanwhile.

use super::arena::{ArenaAllocator, ArenaOffset};
use super::crossing::Crossings;
use crate::report::Counts;
use cranecl_ir::*;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
pub enum Place {
    Group(ArenaOffset),
    Item(Slot),
}

pub fn stored_type(ty: Type) -> Type {
    if ty.scalar == Scalar::Bool { ty.with_scalar(Scalar::I32) } else { ty }
}

pub fn add_slot(body: &mut Body, ty: Type) -> Slot {
    body.slots.push(SlotData { name: String::new(), bytes: ty.bytes().into(), align: ty.scalar.bytes() })
}

/// Values that never cross the same barrier may share a slot, as a region writes them only when it has read its last.
pub fn choose_places(
    body: &mut Body,
    crossings: &Crossings,
    arena: &mut ArenaAllocator,
    counts: &mut Counts,
) -> FxHashMap<Value, Place> {
    let lives = || crossings.resumptions.iter().map(|resumption| &resumption.live).enumerate();
    let last_crossing: FxHashMap<Value, usize> =
        lives().flat_map(|(index, live)| live.iter().map(move |&value| (value, index))).collect();
    let own_slots = body.slots.len();
    let mut free_slots: FxHashMap<Type, Vec<Slot>> = FxHashMap::default();
    // A variable's versions had best share a slot, so that passing from one to the next moves nothing.
    let edges = body.blocks.values().flat_map(|block| block.terminator.edges());
    let passed = edges.flat_map(|edge| edge.args.iter().copied().zip(body[edge.target].params.iter().copied()));
    let params: FxHashMap<Value, Value> = passed.filter(|(_, param)| last_crossing.contains_key(param)).collect();
    let family = |value: Value| params.get(&value).copied().unwrap_or(value);
    let mut family_slots: FxHashMap<Value, Slot> = FxHashMap::default();
    let mut places = FxHashMap::default();
    for (index, live) in lives() {
        for &value in live {
            let ty = stored_type(body[value].ty);
            places.entry(value).or_insert_with(|| {
                if crossings.is_uniform[value] {
                    counts.kept_per_group += 1;
                    return Place::Group(arena.allocate(ty.bytes().into(), 8));
                }

                let free = free_slots.entry(ty).or_default();
                let chosen = free.iter().position(|slot| family_slots.get(&family(value)) == Some(slot));
                let slot =
                    chosen.map(|at| free.swap_remove(at)).or_else(|| free.pop()).unwrap_or_else(|| add_slot(body, ty));
                family_slots.insert(family(value), slot);
                Place::Item(slot)
            });
        }
        for value in live.iter().filter(|value| last_crossing[value] == index) {
            if let Place::Item(slot) = places[value] {
                free_slots.entry(stored_type(body[*value].ty)).or_default().push(slot);
            }
        }
    }
    counts.kept_per_item = body.slots.len() - own_slots;
    places
}

/// Drops the stores that put back what a region read from a slot of these, which it writes only once.
pub fn drop_idle_stores(region: &mut Body, first_slot: usize) {
    let Body { blocks, values, .. } = region;
    let is_idle = |store: &Instruction| match (store.op, &store.args[..]) {
        (Op::Store(_), &[pointer, stored]) => {
            matches!(values[pointer].op, Op::SlotAddress(slot) if slot.index() >= first_slot)
                && matches!(values[stored].op, Op::Load(_))
                && values[values[stored].args[0]].op == values[pointer].op
        }
        _ => false,
    };
    blocks.values_mut().for_each(|block| block.instructions.retain(|&value| !is_idle(&values[value])));
}
