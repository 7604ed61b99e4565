//! Turns copies and clearings of memory into loads and stores.

use crate::copier;
use crate::emitter::{Emitter, edge};
use cranecl_ir::*;

const CHUNK_BYTES: u32 = 16;
const MAX_UNROLLED_BYTES: u32 = 128;

pub fn expand_copies(module: &Module, body: Body) -> Body {
    if !body.instructions().any(|value| matches!(body[value].op, Op::Copy(..) | Op::Clear(..))) {
        return body;
    }
    copier::rewrite(
        module,
        &body,
        &Flow::new(&body),
        &mut |out: &mut Emitter, source: &Body, value: Value, args: &[Value]| {
            let (Op::Copy(bytes, access) | Op::Clear(bytes, access)) = source[value].op else {
                return copier::unchanged(out, source, value, args);
            };
            expand(out, args, bytes, access);
            args[0]
        },
    )
}

fn expand(out: &mut Emitter, pointers: &[Value], bytes: u32, access: Access) {
    // Lanes as wide as the alignment are most likely the array's elements, which lets it be interleaved.
    let transfer = |out: &mut Emitter, offset: Value, bytes: u32| {
        let lane_bytes = u32::from(access.align).min(8).min(bytes);
        let ty = Type::of(Scalar::integer(lane_bytes * 8)).with_lanes((bytes / lane_bytes) as u8);
        let access = Access { align: lane_bytes as u16, ..access };
        let value = match pointers.get(1) {
            Some(&from) => {
                let from = out.pointer_add(from, offset);
                out.load(ty, from, access)
            }
            None => out.constant(ty, 0),
        };
        let to = out.pointer_add(pointers[0], offset);
        out.store(to, value, access);
    };
    let mut done = 0;
    if bytes > MAX_UNROLLED_BYTES {
        done = bytes - bytes % CHUNK_BYTES;
        let (before, each, after) = (out.block(), out.body.add_block(), out.body.add_block());
        let (zero, offset) = (out.constant(Type::I64, 0), out.body.add_param(each, Type::I64));
        out.jump(each, &[zero]);
        out.start(each, before, &[]);
        transfer(out, offset, CHUNK_BYTES);
        let next = out.binary_constant(BinaryOp::Add, offset, CHUNK_BYTES.into());
        let more = out.compare_constant(Condition::Ne, next, done.into());
        out.branch(more, edge(each, &[next]), after);
        out.start(after, each, &[each]);
    }
    while done < bytes {
        let chunk = 1 << (bytes - done).min(CHUNK_BYTES).ilog2();
        let offset = out.constant(Type::I64, done.into());
        transfer(out, offset, chunk);
        done += chunk;
    }
}
