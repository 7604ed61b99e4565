//! Mapping and migration. Unless a device has memory of its own, these only take their place in the order of commands.

use super::{Events, Submission, Triple, image};
use crate::boundary::*;
use crate::memory::{Access, Memory};
use crate::queue::Queue;
use bitflags::bitflags;
use cranecl_runtime::{Command, MapIntent, Region};
use opencl_sys::*;

bitflags! {
    #[derive(Clone, Copy, PartialEq)]
    pub(super) struct MapFlags: cl_map_flags {
        const READ = CL_MAP_READ;
        const WRITE = CL_MAP_WRITE;
        const INVALIDATE = CL_MAP_WRITE_INVALIDATE_REGION;
    }

    pub(super) struct MigrationFlags: cl_mem_migration_flags {
        const TO_HOST = CL_MIGRATE_MEM_OBJECT_HOST;
        const CONTENT_UNDEFINED = CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    }
}

impl MapFlags {
    pub fn new(bits: cl_map_flags) -> Result<Self> {
        let is_valid = |flags: &Self| *flags == Self::INVALIDATE || !flags.contains(Self::INVALIDATE);
        Ok(Self::from_bits(bits).filter(is_valid).ok_or(CL_INVALID_VALUE)?)
    }

    fn allowed_by(bits: cl_map_flags, memory: &Memory) -> Result<Self> {
        let flags = Self::new(bits)?;
        ensure(!flags.contains(Self::READ) || memory.flags.host_may(Access::Read), CL_INVALID_OPERATION)?;
        ensure(flags.intent() == MapIntent::Read || memory.flags.host_may(Access::Write), CL_INVALID_OPERATION)?;
        Ok(flags)
    }

    pub fn intent(self) -> MapIntent {
        if self.intersects(Self::WRITE | Self::INVALIDATE) { MapIntent::Write } else { MapIntent::Read }
    }
}

pub fn buffer(
    queue: Handle<Queue>,
    buffer: Handle<Memory>,
    blocking: bool,
    flags: cl_map_flags,
    offset: usize,
    bytes: usize,
    events: Events,
) -> Result<RawHandle> {
    let submission = Submission::new(queue, events)?;
    let buffer = submission.buffer(buffer)?;
    let region = buffer.core.span(offset, bytes).filter(|_| bytes > 0).ok_or(CL_INVALID_VALUE)?;
    map(submission, CL_COMMAND_MAP_BUFFER, blocking, MapFlags::allowed_by(flags, &buffer)?, &buffer, &region)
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
    events: Events,
) -> Result<RawHandle> {
    let submission = Submission::new(queue, events)?;
    let (memory, _) = submission.image(image)?;
    let (region, image) = image::pixels_and_level(&memory, origin, size)?;
    let (flags, has_layers) = (MapFlags::allowed_by(flags, &memory)?, image.image_type.has_layers());
    ensure(!(row_pitch.is_null() || has_layers && layer_pitch.is_null()), CL_INVALID_VALUE)?;
    row_pitch.set(image.pitches.row);
    layer_pitch.set(if has_layers { image.pitches.layer } else { 0 });
    map(submission, CL_COMMAND_MAP_IMAGE, blocking, flags, &memory, &region)
}

fn map(
    submission: Submission,
    command_type: cl_command_type,
    blocking: bool,
    flags: MapFlags,
    memory: &Memory,
    region: &Region,
) -> Result<RawHandle> {
    memory.core.map(region, flags.intent())?;
    let command = match flags == MapFlags::INVALIDATE {
        true => Command::map_to_replace(region.clone()),
        false => Command::map(region.clone(), flags.intent()),
    };
    let submitted = submission.submit_and_wait_if(blocking, command_type, command);
    submitted.map(|()| RawHandle(region.address())).inspect_err(|_| _ = memory.core.unmap(region.address()))
}

pub fn unmap(queue: Handle<Queue>, memory: Handle<Memory>, mapped: Address, events: Events) -> Result<()> {
    let submission = Submission::new(queue, events)?;
    let memory = submission.own(memory.get()?)?;
    let (region, intent) = memory.core.take_mapping(mapped.0).ok_or(CL_INVALID_VALUE)?;
    submission.submit(CL_COMMAND_UNMAP_MEM_OBJECT, Command::unmap(region, intent))
}

pub fn migrate(
    queue: Handle<Queue>,
    objects: List<Handle<Memory>>,
    flags: cl_mem_migration_flags,
    events: Events,
) -> Result<()> {
    let submission = Submission::new(queue, events)?;
    MigrationFlags::from_bits(flags).ok_or(CL_INVALID_VALUE)?;
    let objects = objects.required()?.map(|memory| Ok(submission.own(memory.get()?)?.core.clone()));
    let command = Command::hold(objects.collect::<Result<_>>()?);
    submission.submit(CL_COMMAND_MIGRATE_MEM_OBJECTS, command)
}
