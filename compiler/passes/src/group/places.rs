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
    let mut free_slots: FxHashMap<Type, Vec<Slot>> = FxHashMap::default();
    let mut places = FxHashMap::default();
    for (index, live) in lives() {
        for &value in live {
            let ty = stored_type(body[value].ty);
            places.entry(value).or_insert_with(|| {
                if crossings.is_uniform[value] {
                    counts.kept_per_group += 1;
                    return Place::Group(arena.allocate(ty.bytes().into(), 8));
                }
                counts.kept_per_item += 1;
                Place::Item(free_slots.entry(ty).or_default().pop().unwrap_or_else(|| add_slot(body, ty)))
            });
        }
        for value in live.iter().filter(|value| last_crossing[value] == index) {
            if let Place::Item(slot) = places[value] {
                free_slots.entry(stored_type(body[*value].ty)).or_default().push(slot);
            }
        }
    }
    places
}
