//! Reading, writing, copying and filling buffers.

use super::{Submission, Transfer, Triple, WaitList, triple};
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
    bytes: usize,
    host: Bytes,
    waits: cl_uint,
    wait_list: WaitList,
    event: Out<RawHandle>,
) -> Result<()> {
    let submission = Submission::new(queue, waits, wait_list, event)?;
    let buffer = submission.buffer(buffer)?;
    submission.transfer(Transfer::new(COMMAND, blocking), &buffer, buffer.core.span(offset, bytes), host.span(bytes))
}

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
    host: Bytes,
    waits: cl_uint,
    wait_list: WaitList,
    event: Out<RawHandle>,
) -> Result<()> {
    let submission = Submission::new(queue, waits, wait_list, event)?;
    let (buffer, extent) = (submission.buffer(buffer)?, extent(size)?);
    let region = buffer.core.region(triple(origin)?, extent, pitches(extent, row, layer)?);
    let host = host.region(triple(host_origin)?, extent, pitches(extent, host_row, host_layer)?);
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

pub fn copy(
    queue: Handle<Queue>,
    source: Handle<Memory>,
    target: Handle<Memory>,
    source_offset: usize,
    target_offset: usize,
    bytes: usize,
    waits: cl_uint,
    wait_list: WaitList,
    event: Out<RawHandle>,
) -> Result<()> {
    let submission = Submission::new(queue, waits, wait_list, event)?;
    let source = submission.buffer(source)?.core.span(source_offset, bytes);
    let target = submission.buffer(target)?.core.span(target_offset, bytes);
    submission.copy(CL_COMMAND_COPY_BUFFER, source, target)
}

pub fn copy_rectangle(
    queue: Handle<Queue>,
    source: Handle<Memory>,
    target: Handle<Memory>,
    source_origin: Triple,
    target_origin: Triple,
    size: Triple,
    source_row: usize,
    source_layer: usize,
    target_row: usize,
    target_layer: usize,
    waits: cl_uint,
    wait_list: WaitList,
    event: Out<RawHandle>,
) -> Result<()> {
    let submission = Submission::new(queue, waits, wait_list, event)?;
    let (source, target, extent) = (submission.buffer(source)?, submission.buffer(target)?, extent(size)?);
    let (from, to) = (pitches(extent, source_row, source_layer)?, pitches(extent, target_row, target_layer)?);
    ensure(source != target || from == to, CL_INVALID_VALUE)?;
    let source = source.core.region(triple(source_origin)?, extent, from);
    let target = target.core.region(triple(target_origin)?, extent, to);
    submission.copy(CL_COMMAND_COPY_BUFFER_RECT, source, target)
}

pub fn fill(
    queue: Handle<Queue>,
    buffer: Handle<Memory>,
    pattern: Bytes,
    pattern_bytes: usize,
    offset: usize,
    bytes: usize,
    waits: cl_uint,
    wait_list: WaitList,
    event: Out<RawHandle>,
) -> Result<()> {
    let submission = Submission::new(queue, waits, wait_list, event)?;
    let target = submission.buffer(buffer)?.core.span(offset, bytes).ok_or(CL_INVALID_VALUE)?;
    let multiples = [Command::MAX_PATTERN_BYTES, offset, bytes];
    ensure(multiples.iter().all(|multiple| multiple.is_multiple_of(pattern_bytes)), CL_INVALID_VALUE)?;
    let pattern = pattern.slice(pattern_bytes).ok_or(CL_INVALID_VALUE)?;
    submission.submit(CL_COMMAND_FILL_BUFFER, Command::fill(target, pattern.into()))
}
