//! Pipes.

use super::{Flags, Memory};
use crate::boundary::*;
use crate::context::Context;
use cranecl_runtime::compiler::ir::Feature;
use cranecl_runtime::{self as runtime, Pipe};
use opencl_sys::*;

impl Handle<Memory> {
    pub fn pipe(self) -> Result<(Ref<Memory>, Pipe)> {
        let memory = self.get()?;
        let pipe = memory.core.as_pipe().ok_or(CL_INVALID_MEM_OBJECT)?;
        Ok((memory, pipe))
    }
}

pub fn create(
    context: Handle<Context>,
    flags: cl_mem_flags,
    packet_bytes: cl_uint,
    capacity: cl_uint,
    properties: Properties<cl_pipe_properties>,
) -> Result<Ref<Memory>> {
    const ALLOWED: Flags = Flags::READ_WRITE.union(Flags::HOST_NO_ACCESS);
    let (context, pipe) = (context.get()?, Pipe { packet_bytes, capacity });
    ensure(context.supports(Feature::Pipes), CL_INVALID_OPERATION)?;
    let flags = Flags::from_bits(flags).filter(|&flags| ALLOWED.contains(flags)).ok_or(CL_INVALID_VALUE)?;
    ensure(properties.pairs(&[]).is_some_and(|list| list.is_empty()), CL_INVALID_VALUE)?;
    ensure((1..=Pipe::MAX_PACKET_BYTES).contains(&packet_bytes) && capacity > 0, CL_INVALID_PIPE_SIZE)?;
    ensure(context.can_allocate(pipe.bytes()), CL_MEM_OBJECT_ALLOCATION_FAILURE)?;
    let core = runtime::Memory::pipe(context.core.clone(), pipe, &context.devices[0].core)?;
    let flags = if flags.is_empty() { ALLOWED } else { flags };
    Ok(Object::new(Memory { core, parent: None, context, flags, properties: Vec::new() }))
}

pub fn info(pipe: Handle<Memory>, query: cl_uint, reply: Reply) -> Result<()> {
    let (_, pipe) = pipe.pipe()?;
    match query {
        CL_PIPE_PACKET_SIZE => reply.uint(pipe.packet_bytes),
        CL_PIPE_MAX_PACKETS => reply.uint(pipe.capacity),
        CL_PIPE_PROPERTIES => reply.list::<cl_pipe_properties>(&[]),
        _ => Err(Error(CL_INVALID_VALUE)),
    }
}
