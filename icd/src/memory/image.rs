//! Making images, and asking about them.

use super::{Flags, Memory, format};
use crate::boundary::*;
use crate::context::Context;
use cranecl_runtime::compiler::ir::Feature;
use cranecl_runtime::{
    self as runtime, ApiExtension, ChannelOrder, Command, Contents, Image, ImageFormat, ImageType, Mipmap, Pitches,
};
use opencl_sys::*;

pub(super) const TYPES: [(cl_mem_object_type, ImageType); 6] = [
    (CL_MEM_OBJECT_IMAGE1D, ImageType::Line),
    (CL_MEM_OBJECT_IMAGE1D_BUFFER, ImageType::LineOfBuffer),
    (CL_MEM_OBJECT_IMAGE1D_ARRAY, ImageType::LineArray),
    (CL_MEM_OBJECT_IMAGE2D, ImageType::Plane),
    (CL_MEM_OBJECT_IMAGE2D_ARRAY, ImageType::PlaneArray),
    (CL_MEM_OBJECT_IMAGE3D, ImageType::Volume),
];

pub fn type_of(code: cl_mem_object_type) -> Option<ImageType> {
    TYPES.iter().find(|entry| entry.0 == code).map(|entry| entry.1)
}

pub fn type_code(image_type: ImageType) -> cl_mem_object_type {
    TYPES.iter().find(|entry| entry.1 == image_type).map_or(0, |entry| entry.0)
}

/// A `cl_image_desc`, without the fields that its type ignores.
pub(super) struct Description {
    image_type: ImageType,
    size: [usize; 3],
    /// As given: zero stands for the least.
    pitches: Pitches,
    levels: cl_uint,
    parent: Option<Ref<Memory>>,
}

impl Description {
    /// It leaves the parent out.
    pub fn shape_from_c(given: cl_image_desc) -> Option<Self> {
        let image_type = type_of(given.image_type).filter(|_| given.num_samples == 0)?;
        let height = if image_type.has_height() { given.image_height } else { 1 };
        let (layers, layer) = match image_type {
            ImageType::Volume => (given.image_depth, given.image_slice_pitch),
            _ if image_type.is_array() => (given.image_array_size, given.image_slice_pitch),
            _ => (1, 0),
        };
        let pitches = Pitches { row: given.image_row_pitch, layer };
        Some(Self {
            image_type,
            size: [given.image_width, height, layers],
            pitches,
            levels: given.num_mip_levels,
            parent: None,
        })
    }

    fn from_c(given: cl_image_desc) -> Option<Self> {
        let (shape, parent) = (Self::shape_from_c(given)?, Handle::<Memory>::new(given.buffer as usize));
        let parent = match shape.image_type {
            ImageType::LineOfBuffer => Some(parent.buffer().ok()?),
            _ if parent.is_null() => None,
            ImageType::Plane => Some(parent.get().ok().filter(|parent| parent.core.as_pipe().is_none())?),
            _ => Some(parent.buffer().ok()?),
        };
        Some(Self { parent, ..shape })
    }

    pub fn fits(&self, context: &Context) -> bool {
        self.size
            .into_iter()
            .zip(context.image_limits(self.image_type))
            .all(|(size, limit)| (1..=limit).contains(&size))
    }

    /// The image as the application laid it out. `None` if its pitches are not valid.
    pub fn layout(&self, format: ImageFormat) -> Option<Image> {
        let pitches = Image::extent(format, self.size).pitches(self.pitches.row, self.pitches.layer)?;
        let is_whole = pitches.row.is_multiple_of(format.pixel_bytes()) && pitches.layer.is_multiple_of(pitches.row);
        is_whole.then_some(Image { image_type: self.image_type, format, size: self.size, pitches })
    }

    pub fn with_levels(&self, context: &Context, first: Image) -> Result<Mipmap> {
        let is_of_buffer = self.parent.as_ref().is_some_and(|parent| parent.core.as_image().is_none());
        let is_allowed =
            self.levels == 0 || context.supports(Feature::MipmapImage) && (self.levels == 1 || !is_of_buffer);
        Ok(Mipmap::new(first, self.levels).filter(|_| is_allowed).ok_or(CL_INVALID_IMAGE_DESCRIPTOR)?)
    }
}

/// No property of images is supported, but an empty list must be given back.
pub(super) fn read_properties(properties: Properties<cl_mem_properties>) -> Result<Vec<cl_mem_properties>> {
    Ok(properties.pairs(&[]).ok_or(CL_INVALID_PROPERTY)?)
}

pub fn create(
    context: Handle<Context>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    description: In<cl_image_desc>,
    host: Address,
) -> Result<Ref<Memory>> {
    create_with_properties(context, Properties::none(), flags, format, description, host)
}

pub fn create_with_properties(
    context: Handle<Context>,
    properties: Properties<cl_mem_properties>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    description: In<cl_image_desc>,
    host: Address,
) -> Result<Ref<Memory>> {
    let description = description.get().and_then(Description::from_c);
    new(context.get()?, properties, flags, format, description, host, CL_INVALID_IMAGE_DESCRIPTOR)
}

pub fn create_2d(
    context: Handle<Context>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    width: usize,
    height: usize,
    row: usize,
    host: Address,
) -> Result<Ref<Memory>> {
    let (size, pitches) = ([width, height, 1], Pitches { row, layer: 0 });
    let description = Description { image_type: ImageType::Plane, size, pitches, levels: 0, parent: None };
    new(context.get()?, Properties::none(), flags, format, Some(description), host, CL_INVALID_IMAGE_SIZE)
}

pub fn create_3d(
    context: Handle<Context>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    width: usize,
    height: usize,
    depth: usize,
    row: usize,
    layer: usize,
    host: Address,
) -> Result<Ref<Memory>> {
    let (size, pitches) = ([width, height, depth], Pitches { row, layer });
    // Unlike `clCreateImage`, this call refuses a depth of 1.
    let description =
        (depth > 1).then_some(Description { image_type: ImageType::Volume, size, pitches, levels: 0, parent: None });
    new(context.get()?, Properties::none(), flags, format, description, host, CL_INVALID_IMAGE_SIZE)
}

/// `bad_description` is the error for an absent description or wrong pitches, which differs between calls.
fn new(
    context: Ref<Context>,
    properties: Properties<cl_mem_properties>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    description: Option<Description>,
    host: Address,
    bad_description: cl_int,
) -> Result<Ref<Memory>> {
    context.require_images()?;
    let (properties, flags) = (read_properties(properties)?, Flags::new(&context, flags)?);
    let format = format.get().filter(|format| format::is_valid(*format)).ok_or(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)?;
    let description = description.ok_or(bad_description)?;
    ensure(description.fits(&context), CL_INVALID_IMAGE_SIZE)?;
    let inherited = match &description.parent {
        Some(parent) => {
            ensure(flags.is_immutable() || !parent.flags.is_immutable(), CL_INVALID_VALUE)?;
            let inherited = flags.within(parent.flags)?;
            ensure(host.is_null(), CL_INVALID_HOST_PTR).map(|()| inherited)?
        }
        None => flags.check_host_pointer(host).map(|()| flags)?,
    };
    let format = format::from_c(&context, inherited, description.image_type, format)?;
    let core = match &description.parent {
        Some(parent) => {
            ensure(parent.context == context, CL_INVALID_IMAGE_DESCRIPTOR)?;
            let image = description.with_levels(&context, layout_within(parent, &description, format)?)?;
            runtime::Memory::mipmap(context.core.clone(), image, Contents::Part(parent.core.clone(), 0))?
        }
        None => {
            ensure(!host.is_null() || description.pitches == Pitches { row: 0, layer: 0 }, bad_description)?;
            ensure(host.is_null() || description.levels <= 1, bad_description)?;
            let image = description.with_levels(&context, description.layout(format).ok_or(bad_description)?)?;
            allocate(&context, flags, image, host)?
        }
    };
    Ok(Object::new(Memory { core, parent: description.parent, context, flags: inherited, properties }))
}

#[expect(unsafe_code, reason = "only it knows how far a pointer reaches")]
fn allocate(context: &Context, flags: Flags, image: Mipmap, host: Address) -> Result<std::sync::Arc<runtime::Memory>> {
    let bytes = image.bytes().ok_or(CL_INVALID_IMAGE_SIZE)?;
    ensure(context.can_allocate(bytes), CL_MEM_OBJECT_ALLOCATION_FAILURE)?;
    let adopt = |region| context.core.shared().adopt(region);
    let contents = match flags.contains(Flags::USE_HOST_PTR) {
        // SAFETY: the application keeps the image that it described for as long as the object lives.
        true => Contents::Host(unsafe { host.span(bytes) }.and_then(adopt).ok_or(CL_INVALID_HOST_PTR)?),
        false => Contents::Fresh,
    };
    let core = runtime::Memory::mipmap(context.core.clone(), image, contents)?;
    if flags.contains(Flags::COPY_HOST_PTR) {
        let target = core.whole();
        // SAFETY: the application gave the image that it described, and it is copied at once.
        let source = unsafe { host.region([0; 3], target.extent(), image.first().pitches) };
        Command::copy(source.and_then(adopt).ok_or(CL_INVALID_HOST_PTR)?, target).run_now(&context.devices[0].core)?;
    }
    Ok(core)
}

/// The layout of an image that shares the bytes of a buffer or of another image.
fn layout_within(parent: &Memory, description: &Description, format: ImageFormat) -> Result<Image> {
    if let Some(mipmap) = parent.core.as_mipmap() {
        let (other, levels) = (*mipmap.first(), mipmap.stated_levels().max(1));
        let is_alike = (other.image_type, other.size, levels)
            == (description.image_type, description.size, description.levels.max(1));
        ensure(is_alike && [0, other.pitches.row].contains(&description.pitches.row), CL_INVALID_IMAGE_DESCRIPTOR)?;
        let view = |format: ImageFormat| (stored_order(format.order), format.channel_type);
        ensure(view(format) == view(other.format), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)?;
        return Ok(Image { format, ..other });
    }
    match description.image_type {
        ImageType::LineOfBuffer => {}
        ImageType::Plane => ensure(parent.context.supports(Feature::Image2dFromBuffer), CL_INVALID_OPERATION)?,
        _ => ensure(parent.context.has(ApiExtension::ImageFromBuffer), CL_INVALID_IMAGE_DESCRIPTOR)?,
    }
    let image = description.layout(format).ok_or(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)?;
    let alignment = parent.context.image_pitch_alignment() * format.pixel_bytes();
    let has_rows = image.image_type != ImageType::LineOfBuffer;
    ensure(!has_rows || image.pitches.row.is_multiple_of(alignment), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)?;
    ensure(image.bytes().is_some_and(|bytes| bytes <= parent.core.bytes()), CL_INVALID_IMAGE_SIZE)?;
    Ok(image)
}

/// One image can be made from another if this is the same for both.
fn stored_order(order: ChannelOrder) -> ChannelOrder {
    match order {
        ChannelOrder::Srgba => ChannelOrder::Rgba,
        ChannelOrder::Sbgra => ChannelOrder::Bgra,
        ChannelOrder::Depth => ChannelOrder::R,
        other => other,
    }
}

pub fn info(image: Handle<Memory>, query: cl_uint, reply: Reply) -> Result<()> {
    let (memory, Image { image_type, format, size: [width, height, layers], pitches }) = image.image()?;
    let only_if = |applies: bool, value: usize| if applies { value } else { 0 };
    match query {
        CL_IMAGE_FORMAT => reply.value(format::to_c(format)),
        CL_IMAGE_ELEMENT_SIZE => reply.size(format.pixel_bytes()),
        CL_IMAGE_ROW_PITCH => reply.size(pitches.row),
        CL_IMAGE_SLICE_PITCH => reply.size(only_if(image_type.has_layers(), pitches.layer)),
        CL_IMAGE_WIDTH => reply.size(width),
        CL_IMAGE_HEIGHT => reply.size(only_if(image_type.has_height(), height)),
        CL_IMAGE_DEPTH => reply.size(only_if(image_type == ImageType::Volume, layers)),
        CL_IMAGE_ARRAY_SIZE => reply.size(only_if(image_type.is_array(), layers)),
        CL_IMAGE_BUFFER => {
            let buffer = memory.parent.as_ref().filter(|parent| parent.core.as_image().is_none());
            reply.value(buffer.map_or(RawHandle::NULL, |buffer| buffer.handle()))
        }
        CL_IMAGE_NUM_MIP_LEVELS => reply.uint(memory.core.as_mipmap().map_or(0, Mipmap::stated_levels)),
        CL_IMAGE_NUM_SAMPLES => reply.uint(0),
        _ => Err(Error(CL_INVALID_VALUE)),
    }
}
