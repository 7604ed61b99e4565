//! `cl_ext_image_requirements_info`.

use super::image::{self, Description};
use super::{Flags, format};
use crate::boundary::*;
use crate::context::Context;
use cranecl_runtime::{ApiExtension, ImageFormat, ImageType};
use opencl_sys::*;

pub fn info(
    context: Handle<Context>,
    properties: Properties<cl_mem_properties>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    description: In<cl_image_desc>,
    query: cl_uint,
    reply: Reply,
) -> Result<()> {
    let context = context.get()?;
    context.require(ApiExtension::ImageRequirementsInfo)?;
    image::read_properties(properties)?;
    Flags::new(&context, flags & !CL_MEM_KERNEL_READ_AND_WRITE)?;
    let format =
        format.get().map(|given| format::known(given).ok_or(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)).transpose()?;
    let description = description.get();
    let image = || -> Result<_> {
        let shape = |given| Description::shape_from_c(given).filter(|shape| shape.fits(&context));
        description.map(|given| shape(given).ok_or(Error(CL_INVALID_IMAGE_DESCRIPTOR))).transpose()
    };
    // A description that leaves its type open stands for all that have the axis.
    let limit = |axis: usize, has_axis: fn(ImageType) -> bool| {
        let code = description.map_or(0, |given| given.image_type);
        let types = image::TYPES.iter().filter(|&&(own, image_type)| [0, own].contains(&code) && has_axis(image_type));
        let least = types.map(|&(_, image_type)| context.image_limits(image_type)[axis] as cl_uint).min();
        least.ok_or(CL_INVALID_IMAGE_DESCRIPTOR)
    };
    match query {
        CL_IMAGE_REQUIREMENTS_BASE_ADDRESS_ALIGNMENT_EXT => image().and_then(|_| reply.size(1)),
        CL_IMAGE_REQUIREMENTS_ROW_PITCH_ALIGNMENT_EXT | CL_IMAGE_REQUIREMENTS_SLICE_PITCH_ALIGNMENT_EXT => {
            image()?;
            let formats = ImageFormat::all().filter(|&other| format.is_none_or(|format| format == other));
            reply.size(formats.map(ImageFormat::pixel_bytes).fold(1, usize::max) * context.image_pitch_alignment())
        }
        CL_IMAGE_REQUIREMENTS_SIZE_EXT => {
            let (image, format) = image()?.zip(format).ok_or(CL_INVALID_VALUE)?;
            let mipmap = image.with_levels(&context, image.layout(format).ok_or(CL_INVALID_IMAGE_DESCRIPTOR)?)?;
            reply.size(mipmap.bytes().ok_or(CL_INVALID_IMAGE_DESCRIPTOR)?)
        }
        CL_IMAGE_REQUIREMENTS_MAX_WIDTH_EXT => reply.uint(limit(0, |_| true)?),
        CL_IMAGE_REQUIREMENTS_MAX_HEIGHT_EXT => reply.uint(limit(1, ImageType::has_height)?),
        CL_IMAGE_REQUIREMENTS_MAX_DEPTH_EXT => reply.uint(limit(2, |image_type| image_type == ImageType::Volume)?),
        CL_IMAGE_REQUIREMENTS_MAX_ARRAY_SIZE_EXT => reply.uint(limit(2, ImageType::is_array)?),
        _ => Err(Error(CL_INVALID_VALUE)),
    }
}
