//! Finds the accesses that may be done as one: the fields of a struct, say, or the channels of a pixel.

use crate::scalar::share_addresses::without_constant;
use cranecl_ir::*;
use rustc_hash::FxHashMap;

/// Loads with no effect between them, or stores with no other access between them, at constant offsets from one
/// pointer and of one lane type.
#[derive(Clone)]
pub struct Run {
    pub base: Value,
    /// In the order of the code, each with its offset in lanes.
    pub members: Vec<(Value, i64)>,
}

#[derive(Default)]
pub struct Runs {
    runs: Vec<Run>,
    numbers: FxHashMap<Value, usize>,
}

/// More would take quadratic time, and be no struct.
const MAX_MEMBERS: usize = 16;

/// What is loaded or stored.
pub fn data_type(body: &Body, access: Value) -> Type {
    body[body[access].args.get(1).copied().unwrap_or(access)].ty
}

impl Runs {
    pub fn new(body: &Body, flow: &Flow) -> Self {
        let mut found = Self::default();
        for &block in flow.order() {
            let (mut open, mut are_stores) = (FxHashMap::default(), false);
            for &value in body[block].instructions.iter().filter(|&&value| !body[value].op.is_pure()) {
                let Instruction { op: Op::Load(access) | Op::Store(access), ref args, .. } = body[value] else {
                    open.clear();
                    continue;
                };
                let (base, bytes) = without_constant(body, args[0], Op::PointerAdd).unwrap_or((args[0], 0));
                let (lane, is_store) = (data_type(body, value).scalar, args.len() == 2);
                let is_plain = !access.volatile && bytes % i64::from(lane.bytes()) == 0;
                let is_open = open
                    .get(&(base, lane))
                    .is_some_and(|&number: &usize| found.runs[number].members.len() < MAX_MEMBERS);
                if std::mem::replace(&mut are_stores, is_store) != is_store || !is_plain || is_store && !is_open {
                    open.clear();
                } else if !is_open {
                    open.remove(&(base, lane));
                }
                if is_plain {
                    let number = *open.entry((base, lane)).or_insert_with(|| {
                        found.runs.push(Run { base, members: Vec::new() });
                        found.runs.len() - 1
                    });
                    found.runs[number].members.push((value, bytes / i64::from(lane.bytes())));
                    found.numbers.insert(value, number);
                }
            }
        }
        found
    }

    pub fn of(&self, access: Value) -> Option<&Run> {
        Some(&self.runs[*self.numbers.get(&access)?])
    }
}
