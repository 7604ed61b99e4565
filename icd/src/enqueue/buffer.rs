//! Reading, writing, copying and filling buffers.

use super::{Events, Submission, Target, Transfer, Triple, mutable, triple};
use crate::boundary::*;
use crate::memory::Memory;
use crate::queue::Queue;
use cranecl_runtime::{Command, Extent, Pitches};
use opencl_sys::*;

pub fn transfer<const COMMAND: cl_command_type>(
    queue: Handle<Queue>,
    buffer: Handle<Memory>,
    blocking: bool,
    offset: usize,
    host: Span,
    events: Events,
) -> Result<()> {
    let submission = Submission::new(queue, events)?;
    let buffer = submission.buffer(buffer)?;
    let region = buffer.core.span(offset, host.length());
    submission.transfer(Transfer::new(COMMAND, blocking), &buffer, region, host.region())
}

#[expect(unsafe_code, reason = "only it knows how far a pointer reaches")]
pub fn transfer_rectangle<const COMMAND: cl_command_type>(
    queue: Handle<Queue>,
    buffer: Handle<Memory>,
    blocking: bool,
    origin: Triple,
    host_origin: Triple,
    size: Triple,
    row: usize,
    layer: usize,
    host_row: usize,
    host_layer: usize,
    host: Address,
    events: Events,
) -> Result<()> {
    let submission = Submission::new(queue, events)?;
    let (buffer, extent) = (submission.buffer(buffer)?, extent(size)?);
    let region = buffer.core.region(triple(origin)?, extent, pitches(extent, row, layer)?);
    let (host_origin, host_pitches) = (triple(host_origin)?, pitches(extent, host_row, host_layer)?);
    // SAFETY: the application keeps the rectangle that it described until the command has run.
    let host = unsafe { host.region(host_origin, extent, host_pitches) };
    submission.transfer(Transfer::new(COMMAND, blocking), &buffer, region, host)
}

fn extent(size: Triple) -> Result<Extent> {
    let [bytes, rows, layers] = size.get().filter(|size| !size.contains(&0)).ok_or(CL_INVALID_VALUE)?;
    Ok(Extent { bytes, rows, layers })
}

fn pitches(extent: Extent, row: usize, layer: usize) -> Result<Pitches> {
    Ok(extent
        .pitches(row, layer)
        .filter(|pitches| pitches.layer.is_multiple_of(pitches.row))
        .ok_or(CL_INVALID_VALUE)?)
}

pub fn copy<T: Target>(
    queue: T,
    source: Handle<Memory>,
    target: Handle<Memory>,
    source_offset: usize,
    target_offset: usize,
    bytes: usize,
    events: T::Links,
) -> Result<()> {
    let submission = Submission::new(queue, events)?;
    let source = submission.buffer(source)?.core.span(source_offset, bytes);
    let target = mutable(&*submission.buffer(target)?)?.core.span(target_offset, bytes);
    submission.copy(CL_COMMAND_COPY_BUFFER, source, target)
}

pub fn copy_rectangle<T: Target>(
    queue: T,
    source: Handle<Memory>,
    target: Handle<Memory>,
    source_origin: Triple,
    target_origin: Triple,
    size: Triple,
    source_row: usize,
    source_layer: usize,
    target_row: usize,
    target_layer: usize,
    events: T::Links,
) -> Result<()> {
    let submission = Submission::new(queue, events)?;
    let (source, target, extent) = (submission.buffer(source)?, submission.buffer(target)?, extent(size)?);
    let (from, to) = (pitches(extent, source_row, source_layer)?, pitches(extent, target_row, target_layer)?);
    ensure(source != target || from == to, CL_INVALID_VALUE)?;
    let source = source.core.region(triple(source_origin)?, extent, from);
    let target = mutable(&target)?.core.region(triple(target_origin)?, extent, to);
    submission.copy(CL_COMMAND_COPY_BUFFER_RECT, source, target)
}

pub fn fill<T: Target>(
    queue: T,
    buffer: Handle<Memory>,
    pattern: Bytes,
    offset: usize,
    bytes: usize,
    events: T::Links,
) -> Result<()> {
    let submission = Submission::new(queue, events)?;
    let target = mutable(&*submission.buffer(buffer)?)?.core.span(offset, bytes).ok_or(CL_INVALID_VALUE)?;
    submission.submit(CL_COMMAND_FILL_BUFFER, Command::fill(target, super::pattern(pattern, [offset, bytes])?))
}
