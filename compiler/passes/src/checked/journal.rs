//! Turns journal entries into plain stores. It comes last, so that no other pass takes them for the kernel's.

use crate::abi::JOURNAL_FIELD;
use cranecl_ir::journal::{Cursor, DRAIN, Data, Layout, MAX_ENTRY_WORDS};
use cranecl_ir::*;
use std::mem::offset_of;

const ADDRESS: Type = Type::pointer(AddressSpace::Global);
const ACCESS: Access = Access { align: 8, volatile: false };

/// An entry's first word.
pub fn first_word(out: &mut impl Emit, layout: Layout, item: Value) -> Value {
    let item = out.binary_constant(BinaryOp::And, item, u32::MAX.into());
    out.binary_constant(BinaryOp::Or, item, layout.pack())
}

/// With `is_thorough`, the calls of scalar code become entries too. That is faster, but more code.
pub fn expand_entries(body: &mut Body, arena_param: usize, is_thorough: bool) {
    let is_entry =
        |op| op == Op::Append || (is_thorough && matches!(op, Op::Host(HostCalls::Journalled | HostCalls::Noted)));
    if !body.instructions().any(|value| is_entry(body[value].op)) {
        return;
    }
    let arena = body.params()[arena_param];
    let mut out = Builder { block: body.entry(), body: std::mem::take(body), location: None };
    for block in out.body.blocks.keys() {
        out.block = block;
        let terminator = std::mem::take(&mut out.body[block].terminator);
        let (location, cold) = (out.body[block].location, out.body[block].cold);
        let mut batch = None::<Batch>;
        for value in std::mem::take(&mut out.body[block].instructions) {
            let Instruction { op, ref args, .. } = out.body[value];
            if !is_entry(op) {
                batch
                    .take_if(|_| matches!(op, Op::Host(_) | Op::Call(_)))
                    .into_iter()
                    .for_each(|batch| batch.end(&mut out, cold));
                out.body[out.block].instructions.push(value);
                continue;
            }
            let args = args.clone();
            let parts = if op == Op::Append { args } else { parts_of_call(&mut out, &args) };
            let bytes: u32 = parts.iter().map(|&part| room_for(&out, part)).sum();
            batch
                .take_if(|batch| batch.bytes + bytes > 8 * MAX_ENTRY_WORDS as u32)
                .into_iter()
                .for_each(|batch| batch.end(&mut out, cold));
            batch.get_or_insert_with(|| Batch::new(&mut out, arena)).add(&mut out, &parts);
        }
        batch.into_iter().for_each(|batch| batch.end(&mut out, cold));
        out.location = location;
        out.terminate(terminator);
    }
    *body = out.body;
}

fn parts_of_call(out: &mut Builder, args: &[Value]) -> Values {
    let &[code, item, position, datum, ..] = args else { unreachable!("a host call has more") };
    let data = if out.body.constant(datum) == Some(0) { Data::Zero } else { Data::Shared };
    let head = [first_word(out, Layout::of_one_lane(data), item), code, position, out.constant(Type::I64, 1)];
    head.into_iter().chain((data == Data::Shared).then_some(datum)).collect()
}

fn room_for(out: &Builder, part: Value) -> u32 {
    out.type_of(part).bytes().next_multiple_of(8)
}

/// Entries that move the cursor once. Together they are no larger than one may be.
struct Batch {
    cursor: Value,
    start: Value,
    bytes: u32,
}

impl Batch {
    fn new(out: &mut Builder, arena: Value) -> Self {
        let field = out.pointer_offset(arena, JOURNAL_FIELD as i64);
        let cursor = out.load(ADDRESS, field, ACCESS);
        let next = out.pointer_offset(cursor, offset_of!(Cursor, next) as i64);
        Self { cursor, start: out.load(ADDRESS, next, ACCESS), bytes: 0 }
    }

    fn add(&mut self, out: &mut Builder, parts: &[Value]) {
        for &part in parts {
            let address = out.pointer_offset(self.start, self.bytes.into());
            out.store(address, part, ACCESS);
            self.bytes += room_for(out, part);
        }
    }

    /// Goes on in a new block.
    fn end(self, out: &mut Builder, cold: bool) {
        let fields = [offset_of!(Cursor, next), offset_of!(Cursor, limit)];
        let [next, limit] = fields.map(|offset| out.pointer_offset(self.cursor, offset as i64));
        let end = out.pointer_offset(self.start, self.bytes.into());
        out.store(next, end, ACCESS);
        let limit = out.load(ADDRESS, limit, ACCESS);
        let is_full = out.compare(Condition::ULt, limit, end);
        let [drain, after] = [true, cold].map(|cold| out.body.blocks.push(BlockData { cold, ..BlockData::default() }));
        out.branch(is_full, drain, after);
        out.block = drain;
        let operands = [out.constant(Type::I64, DRAIN); HOST_OPERANDS];
        out.emit(Op::Host(HostCalls::EachItem), Type::I64, &operands);
        out.jump(after, &[]);
        out.block = after;
    }
}
