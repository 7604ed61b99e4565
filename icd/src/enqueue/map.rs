//! Mapping and migration. The device's memory is the host's, so these only take their place in the order of commands.

use super::{Submission, Triple, WaitList, image};
use crate::boundary::*;
use crate::memory::{Access, Memory};
use crate::queue::Queue;
use cranecl_runtime::{Command, MapIntent, Region};
use opencl_sys::*;

pub fn buffer(
    queue: Handle<Queue>,
    buffer: Handle<Memory>,
    blocking: bool,
    flags: cl_map_flags,
    offset: usize,
    bytes: usize,
    waits: cl_uint,
    wait_list: WaitList,
    event: Out<RawHandle>,
) -> Result<RawHandle> {
    let submission = Submission::new(queue, waits, wait_list, event)?;
    let buffer = submission.buffer(buffer)?;
    let region = buffer.core.span(offset, bytes).filter(|_| bytes > 0).ok_or(CL_INVALID_VALUE)?;
    map(submission, CL_COMMAND_MAP_BUFFER, blocking, flags, &buffer, &region)
}

pub fn image(
    queue: Handle<Queue>,
    image: Handle<Memory>,
    blocking: bool,
    flags: cl_map_flags,
    origin: Triple,
    size: Triple,
    row_pitch: Out<usize>,
    layer_pitch: Out<usize>,
    waits: cl_uint,
    wait_list: WaitList,
    event: Out<RawHandle>,
) -> Result<RawHandle> {
    let submission = Submission::new(queue, waits, wait_list, event)?;
    let (memory, image) = submission.image(image)?;
    let (region, has_layers) = (image::pixels(&memory, origin, size)?, image.image_type.has_layers());
    ensure(!(row_pitch.is_null() || has_layers && layer_pitch.is_null()), CL_INVALID_VALUE)?;
    row_pitch.set(image.pitches.row);
    layer_pitch.set(if has_layers { image.pitches.layer } else { 0 });
    map(submission, CL_COMMAND_MAP_IMAGE, blocking, flags, &memory, &region)
}

fn map(
    submission: Submission,
    command_type: cl_command_type,
    blocking: bool,
    flags: cl_map_flags,
    memory: &Memory,
    region: &Region,
) -> Result<RawHandle> {
    let is_valid = flags == CL_MAP_WRITE_INVALIDATE_REGION || flags & !(CL_MAP_READ | CL_MAP_WRITE) == 0;
    ensure(is_valid, CL_INVALID_VALUE)?;
    let (reads, writes) = (flags & CL_MAP_READ != 0, flags & !CL_MAP_READ != 0);
    ensure(!reads || memory.flags.host_may(Access::Read), CL_INVALID_OPERATION)?;
    ensure(!writes || memory.flags.host_may(Access::Write), CL_INVALID_OPERATION)?;
    let intent = if writes { MapIntent::Write } else { MapIntent::Read };
    memory.core.map(region, intent)?;
    let submitted = submission.submit_and_wait_if(blocking, command_type, Command::map(region.clone(), intent));
    submitted.map(|()| RawHandle(region.address())).inspect_err(|_| _ = memory.core.unmap(region.address()))
}

pub fn unmap(
    queue: Handle<Queue>,
    memory: Handle<Memory>,
    mapped: Bytes,
    waits: cl_uint,
    wait_list: WaitList,
    event: Out<RawHandle>,
) -> Result<()> {
    let submission = Submission::new(queue, waits, wait_list, event)?;
    let memory = submission.own(memory.get()?)?;
    memory.core.unmap(mapped.address()).ok_or(CL_INVALID_VALUE)?;
    submission.submit(CL_COMMAND_UNMAP_MEM_OBJECT, Command::hold(vec![memory.core.clone()]))
}

pub fn migrate(
    queue: Handle<Queue>,
    count: cl_uint,
    objects: In<Handle<Memory>>,
    flags: cl_mem_migration_flags,
    waits: cl_uint,
    wait_list: WaitList,
    event: Out<RawHandle>,
) -> Result<()> {
    let submission = Submission::new(queue, waits, wait_list, event)?;
    let known = CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    ensure(count > 0 && !objects.is_null() && flags & !known == 0, CL_INVALID_VALUE)?;
    let objects = objects.list(count).map(|memory| Ok(submission.own(memory.get()?)?.core.clone()));
    let command = Command::hold(objects.collect::<Result<_>>()?);
    submission.submit(CL_COMMAND_MIGRATE_MEM_OBJECTS, command)
}
