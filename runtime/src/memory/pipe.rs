//! Pipes. One is a buffer that only the built-in library uses, whose `pipe.cl` says how.

use super::{Contents, Memory};
use crate::{Command, Context, Device, Error};
use cranecl_compiler::check::BufferAccess;
use std::sync::Arc;

/// What comes before the packets' turns, of which each is a `u32`.
const HEADER_BYTES: usize = 192;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pipe {
    pub packet_bytes: u32,
    pub capacity: u32,
}

impl Pipe {
    pub const MAX_PACKET_BYTES: u32 = 64 << 10;
    /// Of one kernel.
    pub const MAX_ARGUMENTS: u32 = 128;
    /// The device must name a number. Only a pipe's capacity limits them.
    pub const MAX_RESERVATIONS: u32 = 4096;

    fn packets_offset(self) -> usize {
        (HEADER_BYTES + size_of::<u32>() * self.capacity as usize).next_multiple_of(Memory::ALIGNMENT)
    }

    pub fn bytes(self) -> usize {
        self.packets_offset().saturating_add(self.packet_bytes as usize * self.capacity as usize)
    }
}

impl Memory {
    /// An empty one. `device` is any of the context's.
    pub fn pipe(context: Arc<Context>, pipe: Pipe, device: &Device) -> Result<Arc<Self>, Error> {
        let memory = Self::buffer(context, pipe.bytes(), Contents::Fresh, BufferAccess::ReadWrite)?;
        memory.pipe.get_or_init(|| pipe);
        let sizes = [pipe.capacity, pipe.packet_bytes].map(u32::to_le_bytes);
        let header = [sizes.as_flattened(), &(pipe.packets_offset() as u64).to_le_bytes()].concat();
        for (bytes, pattern) in [(pipe.packets_offset(), vec![0]), (header.len(), header)] {
            Command::fill(memory.span(0, bytes).expect("the packets follow"), pattern).run_now(device)?;
        }
        Ok(memory)
    }

    pub fn as_pipe(&self) -> Option<Pipe> {
        self.pipe.get().copied()
    }
}
