//! Moves private arrays that only ever hold their constant initialiser into the program's constants.
//!
//! A table that lacks `const` would otherwise be written anew by each work-item, in each call.

use crate::analysis::pointers::SlotPointers;
use cranecl_ir::*;

/// Smaller ones are better off in registers, where unrolling can put them.
const LEAST_BYTES: u64 = 64;
const MAX_BYTES: u64 = 1 << 20;

#[derive(Clone, Default)]
enum Contents {
    #[default]
    Unwritten,
    /// By this block, and not read by it so far.
    Written(Block, Vec<u8>),
    Read(Vec<u8>),
    Changing,
}

/// For a module as its front end wrote it.
pub fn share_tables(module: &mut Module) {
    let is_table_sized = |slot: &SlotData| (LEAST_BYTES..=MAX_BYTES).contains(&slot.bytes);
    for body in module.functions.values_mut().filter_map(|function| function.body.as_mut()) {
        if !body.slots.values().any(is_table_sized) {
            continue;
        }
        let flow = Flow::new(body);
        let pointers = SlotPointers::new(body, &flow);
        let mut contents: SecondaryMap<Slot, Contents> = SecondaryMap::new();
        for (slot, _) in body.slots.iter().filter(|&(slot, data)| pointers.escapes[slot] || !is_table_sized(data)) {
            contents[slot] = Contents::Changing;
        }
        for &block in flow.order() {
            body[block].instructions.iter().for_each(|&value| follow(body, &pointers, block, value, &mut contents));
        }
        let mut globals: SecondaryMap<Slot, Option<GlobalId>> = SecondaryMap::new();
        for (slot, SlotData { name, bytes, align }) in body.slots.iter_mut() {
            if let Contents::Read(table) = std::mem::take(&mut contents[slot]) {
                globals[slot] = Some(module.globals.push(Global {
                    name: name.clone(),
                    linkage: Linkage::Internal,
                    space: AddressSpace::Constant,
                    bytes: std::mem::take(bytes),
                    align: *align,
                    initialiser: Some(Initialiser { bytes: table, addresses: Vec::new() }),
                }));
            }
        }
        redirect(body, &flow, |pointer| globals[pointers.target[pointer]?.slot]);
    }
}

fn is_write(op: Op) -> bool {
    matches!(op, Op::Store(_) | Op::Clear(..) | Op::Copy(..))
}

fn follow(body: &Body, pointers: &SlotPointers, block: Block, value: Value, all: &mut SecondaryMap<Slot, Contents>) {
    let Instruction { op, ref args, .. } = body[value];
    let read = match op {
        Op::Load(_) => pointers.target[args[0]],
        Op::Copy(..) => pointers.target[args[1]],
        _ => None,
    };
    if let Some(read) = read {
        all[read.slot] = match std::mem::take(&mut all[read.slot]) {
            Contents::Written(_, table) | Contents::Read(table) => Contents::Read(table),
            Contents::Unwritten | Contents::Changing => Contents::Changing,
        };
    }
    let Some(written) = args.first().filter(|_| is_write(op)).and_then(|&pointer| pointers.target[pointer]) else {
        return;
    };
    let table = match std::mem::take(&mut all[written.slot]) {
        Contents::Unwritten => Some(vec![0; body.slots[written.slot].bytes as usize]),
        Contents::Written(writer, table) => (writer == block).then_some(table),
        Contents::Read(_) | Contents::Changing => None,
    };
    let updated = table.and_then(|mut table| {
        let rest = table.get_mut(usize::try_from(written.offset?).ok()?..)?;
        match op {
            Op::Clear(bytes, _) => rest.get_mut(..bytes as usize)?.fill(0),
            Op::Store(_) if !body[args[1]].ty.is_vector() => {
                let bytes = body[args[1]].ty.bytes() as usize;
                rest.get_mut(..bytes)?.copy_from_slice(&known(body, args[1], 4)?.to_le_bytes()[..bytes]);
            }
            _ => return None,
        }
        Some(table)
    });
    all[written.slot] = updated.map_or(Contents::Changing, |table| Contents::Written(block, table));
}

/// A front end leaves even `-1` unfolded.
fn known(body: &Body, value: Value, depth: u32) -> Option<u64> {
    let Instruction { op, ty, ref args, .. } = body[value];
    let depth = depth.checked_sub(1)?;
    body.constant(value).or_else(|| crate::fold::evaluate(body, op, ty, args, |arg| known(body, arg, depth)))
}

fn redirect(body: &mut Body, flow: &Flow, table_of: impl Fn(Value) -> Option<GlobalId>) {
    for &block in flow.order() {
        let mut instructions = std::mem::take(&mut body[block].instructions);
        instructions.retain(|&value| !is_write(body[value].op) || table_of(body[value].args[0]).is_none());
        for (value, global) in instructions.iter().filter_map(|&value| Some((value, table_of(value)?))) {
            body[value].ty = Type::pointer(AddressSpace::Constant);
            if let Op::SlotAddress(_) = body[value].op {
                body[value].op = Op::GlobalAddress(global);
            }
        }
        body[block].instructions = instructions;
    }
}
