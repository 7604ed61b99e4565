//! Reading, writing, copying and filling images.

use super::{Events, Submission, Target, Transfer, Triple, mutable, triple};
use crate::boundary::*;
use crate::memory::Memory;
use crate::queue::Queue;
use cranecl_runtime::{ChannelOrder, Command, Image, ImageType, Region};
use opencl_sys::*;

fn pixels(image: &Memory, origin: Triple, size: Triple) -> Result<Region> {
    pixels_and_level(image, origin, size).map(|(pixels, _)| pixels)
}

/// In an image of several levels, the number after the origin's last coordinate says which.
#[expect(unsafe_code, reason = "only it knows how far a pointer reaches")]
pub(super) fn pixels_and_level(image: &Memory, origin: Triple, size: Triple) -> Result<(Region, Image)> {
    let (mipmap, mut start) = (image.core.as_mipmap().ok_or(CL_INVALID_MEM_OBJECT)?, triple(origin)?);
    let number = match mipmap.first().image_type {
        _ if !mipmap.has_several_levels() => 0,
        ImageType::Line | ImageType::LineOfBuffer => std::mem::take(&mut start[1]),
        ImageType::LineArray | ImageType::Plane => std::mem::take(&mut start[2]),
        ImageType::PlaneArray | ImageType::Volume => {
            // SAFETY: for such an image the application gives four numbers.
            unsafe { origin.cast::<[usize; 4]>() }.get().unwrap_or_default()[3]
        }
    };
    let (level, _) = mipmap.level(number).ok_or(CL_INVALID_MIP_LEVEL)?;
    Ok((image.core.pixels_of_level(number, start, triple(size)?).ok_or(CL_INVALID_VALUE)?, level))
}

#[expect(unsafe_code, reason = "only it knows how far a pointer reaches")]
pub fn transfer<const COMMAND: cl_command_type>(
    queue: Handle<Queue>,
    image: Handle<Memory>,
    blocking: bool,
    origin: Triple,
    size: Triple,
    host_row: usize,
    host_layer: usize,
    host: Address,
    events: Events,
) -> Result<()> {
    let submission = Submission::new(queue, events)?;
    let (memory, image) = submission.image(image)?;
    let region = pixels(&memory, origin, size)?;
    ensure(image.image_type.has_layers() || host_layer == 0, CL_INVALID_VALUE)?;
    let pitches = match image.image_type {
        // Its layers are the region's rows.
        ImageType::LineArray if host_layer != 0 => {
            region.extent().pitches(host_layer, 0).filter(|_| host_layer >= host_row)
        }
        _ => region.extent().pitches(host_row, host_layer),
    };
    // SAFETY: the application keeps the pixels that it described until the command has run.
    let host = pitches.and_then(|pitches| unsafe { host.region([0; 3], region.extent(), pitches) });
    submission.transfer(Transfer::new(COMMAND, blocking), &memory, Some(region), host)
}

pub fn copy<T: Target>(
    queue: T,
    source: Handle<Memory>,
    target: Handle<Memory>,
    source_origin: Triple,
    target_origin: Triple,
    size: Triple,
    events: T::Links,
) -> Result<()> {
    let submission = Submission::new(queue, events)?;
    let ((source, from), (target, to)) = (submission.image(source)?, submission.image(target)?);
    ensure(from.format == to.format, CL_IMAGE_FORMAT_MISMATCH)?;
    let (source, target) = (pixels(&source, source_origin, size)?, pixels(mutable(&target)?, target_origin, size)?);
    submission.copy(CL_COMMAND_COPY_IMAGE, Some(source), Some(target))
}

/// Some pixels of an image, and as many bytes of a buffer.
fn pixels_and_bytes(
    submission: &Submission,
    (image, origin, size): (Handle<Memory>, Triple, Triple),
    (buffer, offset): (Handle<Memory>, usize),
) -> Result<(Option<Region>, Option<Region>)> {
    let ((memory, image), buffer) = (submission.image(image)?, submission.buffer(buffer)?);
    let is_its_own = image.image_type == ImageType::LineOfBuffer && memory.parent.as_ref() == Some(&buffer);
    ensure(!is_its_own, CL_INVALID_MEM_OBJECT)?;
    let pixels = pixels(&memory, origin, size)?;
    let bytes = buffer.core.span(offset, pixels.bytes());
    Ok((Some(pixels), bytes))
}

pub fn copy_to_buffer<T: Target>(
    queue: T,
    image: Handle<Memory>,
    buffer: Handle<Memory>,
    origin: Triple,
    size: Triple,
    offset: usize,
    events: T::Links,
) -> Result<()> {
    let submission = Submission::new(queue, events)?;
    let (pixels, bytes) = pixels_and_bytes(&submission, (image, origin, size), (buffer, offset))?;
    mutable(&*buffer.get()?)?;
    submission.copy(CL_COMMAND_COPY_IMAGE_TO_BUFFER, pixels, bytes)
}

pub fn copy_from_buffer<T: Target>(
    queue: T,
    buffer: Handle<Memory>,
    image: Handle<Memory>,
    offset: usize,
    origin: Triple,
    size: Triple,
    events: T::Links,
) -> Result<()> {
    let submission = Submission::new(queue, events)?;
    let (pixels, bytes) = pixels_and_bytes(&submission, (image, origin, size), (buffer, offset))?;
    mutable(&*image.get()?)?;
    submission.copy(CL_COMMAND_COPY_BUFFER_TO_IMAGE, bytes, pixels)
}

#[expect(unsafe_code, reason = "only it knows how far a pointer reaches")]
pub fn fill<T: Target>(
    queue: T,
    image: Handle<Memory>,
    colour: Address,
    origin: Triple,
    size: Triple,
    events: T::Links,
) -> Result<()> {
    let submission = Submission::new(queue, events)?;
    let (memory, image) = submission.image(image)?;
    // SAFETY: the application gave one value for a depth, and four for any other colour.
    let colour = unsafe {
        match image.format.order {
            ChannelOrder::Depth => colour.read().map(|depth: u32| [depth; 4]),
            _ => colour.read(),
        }
    };
    let pattern = image.format.encode(colour.ok_or(CL_INVALID_VALUE)?);
    submission.submit(CL_COMMAND_FILL_IMAGE, Command::fill(pixels(mutable(&memory)?, origin, size)?, pattern))
}
