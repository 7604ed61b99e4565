//! Hands out the fixed part of a thread's arena.

use crate::abi::ARENA_MARGIN;
use crate::emitter::Emitter;
use cranecl_ir::*;

#[derive(Clone, Copy)]
pub struct ArenaAllocator {
    pub bytes: u64,
    pub align: u64,
}

/// A place in the arena, in bytes from its start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ArenaOffset(pub u64);

impl ArenaAllocator {
    pub fn new() -> Self {
        Self { bytes: ARENA_MARGIN, align: 128 }
    }

    pub fn allocate(&mut self, bytes: u64, align: u32) -> ArenaOffset {
        let align = u64::from(align).max(if bytes >= 64 { 64 } else { 1 });
        let offset = self.bytes.next_multiple_of(align);
        self.bytes = offset + bytes;
        self.align = self.align.max(align);
        ArenaOffset(offset)
    }
}

impl ArenaOffset {
    pub fn address(self, out: &mut Emitter, arena: Value, space: AddressSpace) -> Value {
        let arena = out.cast(CastOp::Bitcast, Type::pointer(space), arena);
        out.pointer_offset(arena, self.0 as i64)
    }
}
