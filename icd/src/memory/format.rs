//! Image formats: which are valid, and which of those are supported.

use super::{Access, Flags, image};
use crate::boundary::*;
use crate::context::Context;
use cranecl_runtime::compiler::ir::Feature;
use cranecl_runtime::{ChannelOrder, ImageFormat, ImageType};
use opencl_sys::*;

pub fn to_c(format: ImageFormat) -> cl_image_format {
    cl_image_format {
        image_channel_order: format.order as cl_channel_order,
        image_channel_data_type: format.channel_type as cl_channel_type,
    }
}

/// Whether the specification defines this pair.
pub fn is_valid(format: cl_image_format) -> bool {
    let (order, channel_type) = (format.image_channel_order, format.image_channel_data_type);
    let is_packed = (CL_UNORM_SHORT_565..=CL_UNORM_INT_101010).contains(&channel_type);
    let is_plain = (CL_SNORM_INT8..=CL_FLOAT).contains(&channel_type) && !is_packed;
    let is_integer = (CL_SIGNED_INT8..=CL_UNSIGNED_INT32).contains(&channel_type);
    #[expect(non_upper_case_globals, reason = "the names are the specification's")]
    match order {
        CL_RGB | CL_RGBx => is_packed,
        CL_RGBA => is_plain || channel_type == CL_UNORM_INT_101010_2,
        CL_R | CL_A | CL_RG | CL_RA | CL_Rx | CL_RGx => is_plain,
        CL_BGRA | CL_ARGB | CL_ABGR => is_plain,
        CL_INTENSITY | CL_LUMINANCE | CL_DEPTH => is_plain && !is_integer,
        CL_sRGB | CL_sRGBx | CL_sRGBA | CL_sBGRA => channel_type == CL_UNORM_INT8,
        _ => false,
    }
}

pub fn supported(context: &Context, flags: Flags, image_type: ImageType) -> impl Iterator<Item = ImageFormat> {
    let has_depth =
        context.supports(Feature::DepthImages) && matches!(image_type, ImageType::Plane | ImageType::PlaneArray);
    let has_images = context.require_images().is_ok();
    let has_srgb = !flags.kernel_may(Access::Write) || context.supports(Feature::SrgbImageWrites);
    ImageFormat::all().filter(move |format| match format.order {
        ChannelOrder::Depth => has_depth,
        order => has_images && (has_srgb || !order.is_srgb()),
    })
}

/// `None` unless images of some type and use can have it.
pub fn known(format: cl_image_format) -> Option<ImageFormat> {
    let key = |format: cl_image_format| (format.image_channel_order, format.image_channel_data_type);
    ImageFormat::all().find(|&ours| key(to_c(ours)) == key(format))
}

pub fn from_c(context: &Context, flags: Flags, image_type: ImageType, format: cl_image_format) -> Result<ImageFormat> {
    let is_supported = |&format: &ImageFormat| supported(context, flags, image_type).any(|ours| ours == format);
    Ok(known(format).filter(is_supported).ok_or(CL_IMAGE_FORMAT_NOT_SUPPORTED)?)
}

pub fn list_supported(
    context: Handle<Context>,
    bits: cl_mem_flags,
    image_type: cl_mem_object_type,
    formats: Room<cl_image_format>,
) -> Result<()> {
    let context = context.get()?;
    let flags = Flags::new(&context, bits & !CL_MEM_KERNEL_READ_AND_WRITE)?;
    let image_type = image::type_of(image_type).ok_or(CL_INVALID_VALUE)?;
    let is_possible = bits & CL_MEM_KERNEL_READ_AND_WRITE == 0 || context.supports(Feature::ReadWriteImages);
    let supported: Vec<_> = supported(&context, flags, image_type).filter(|_| is_possible).map(to_c).collect();
    ensure(formats.holds(1), CL_INVALID_VALUE)?;
    formats.fill(supported.into_iter());
    Ok(())
}
