//! Turns coverage's counts into plain additions in memory. It comes last, so that no other pass takes them for stores.

use crate::abi::COUNTERS_FIELD;
use cranecl_ir::*;

const WORD: u64 = size_of::<u64>() as u64;

pub fn expand_counts(body: &mut Body, arena_param: usize) {
    if !body.instructions().any(|value| matches!(body[value].op, Op::Count(_))) {
        return;
    }
    let (arena, access) = (body.params()[arena_param], Access::aligned(WORD as u32));
    let mut out = Builder { block: body.entry(), body: std::mem::take(body), location: None };
    for block in out.body.blocks.keys() {
        out.block = block;
        // Read again in each block, it holds no register in between.
        let mut counters = None;
        for value in std::mem::take(&mut out.body[block].instructions) {
            let Op::Count(counter) = out.body[value].op else {
                out.body[block].instructions.push(value);
                continue;
            };
            let [condition, amount] = [0, 1].map(|operand| out.body[value].args[operand]);
            if out.body.constant(amount) == Some(0) {
                continue;
            }
            let counters = *counters.get_or_insert_with(|| {
                let field = out.pointer_offset(arena, COUNTERS_FIELD as i64);
                out.load(Type::pointer(AddressSpace::Global), field, access)
            });
            let [if_true, if_false] = [0, 1].map(|side| out.constant(Type::I64, (u64::from(counter) + side) * WORD));
            let offset = match out.body.constant(condition) {
                Some(0) => if_false,
                Some(_) => if_true,
                None => out.select(condition, if_true, if_false),
            };
            let address = out.pointer_add(counters, offset);
            let before = out.load(Type::I64, address, access);
            let after = out.binary(BinaryOp::Add, before, amount);
            out.store(address, after, access);
        }
    }
    *body = out.body;
}
