//! Samplers.

use crate::boundary::*;
use crate::context::Context;
use cranecl_runtime::compiler::ir::{Feature, SamplerBits};
use opencl_sys::*;

pub struct Sampler {
    pub context: Ref<Context>,
    pub bits: SamplerBits,
    settings: Settings,
    properties: Vec<cl_sampler_properties>,
}

impl Kind for Sampler {
    const INVALID: cl_int = CL_INVALID_SAMPLER;
    const NAME: Option<&str> = Some("sampler");
}

#[derive(Clone, Copy)]
struct Settings {
    normalized: cl_bool,
    addressing: cl_addressing_mode,
    filter: cl_filter_mode,
    mip_filter: cl_filter_mode,
    /// The least and the greatest level of detail.
    levels: [f32; 2],
}

impl Settings {
    const DEFAULT: Self = Self {
        normalized: CL_TRUE,
        addressing: CL_ADDRESS_CLAMP,
        filter: CL_FILTER_NEAREST,
        mip_filter: CL_FILTER_NEAREST,
        levels: [0.0, f32::MAX],
    };

    fn bits(self) -> Option<SamplerBits> {
        let coordinates = match self.normalized {
            CL_FALSE => 0,
            CL_TRUE => SamplerBits::NORMALIZED_COORDS,
            _ => return None,
        };
        let addressing = match self.addressing {
            CL_ADDRESS_NONE => SamplerBits::ADDRESS_NONE,
            CL_ADDRESS_CLAMP_TO_EDGE => SamplerBits::ADDRESS_CLAMP_TO_EDGE,
            CL_ADDRESS_CLAMP => SamplerBits::ADDRESS_CLAMP,
            CL_ADDRESS_REPEAT => SamplerBits::ADDRESS_REPEAT,
            CL_ADDRESS_MIRRORED_REPEAT => SamplerBits::ADDRESS_MIRRORED_REPEAT,
            _ => return None,
        };
        let filter = match self.filter {
            CL_FILTER_NEAREST => SamplerBits::FILTER_NEAREST,
            CL_FILTER_LINEAR => SamplerBits::FILTER_LINEAR,
            _ => return None,
        };
        let mip_filter = match self.mip_filter {
            CL_FILTER_NEAREST => 0,
            CL_FILTER_LINEAR => SamplerBits::MIP_FILTER_LINEAR,
            _ => return None,
        };
        let (bits, [least, most]) = (SamplerBits(coordinates | addressing | filter | mip_filter), self.levels);
        (!least.is_nan() && !most.is_nan()).then(|| bits.with_levels_between(least, most))
    }
}

/// The specification does not say how a property holds a `cl_float`. Its bits are usual, but a cast gives a whole
/// number, whose bits would be those of a denormal.
fn level_of_detail(value: cl_sampler_properties) -> f32 {
    let bits = value as u32;
    if bits < f32::MIN_POSITIVE.to_bits() { bits as f32 } else { f32::from_bits(bits) }
}

pub fn create(
    context: Handle<Context>,
    normalized: cl_bool,
    addressing: cl_addressing_mode,
    filter: cl_filter_mode,
) -> Result<Ref<Sampler>> {
    new(context.get()?, Settings { normalized, addressing, filter, ..Settings::DEFAULT }, Vec::new())
}

pub fn create_with_properties(
    context: Handle<Context>,
    properties: Properties<cl_sampler_properties>,
) -> Result<Ref<Sampler>> {
    let context = context.get()?;
    let basic = [CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE, CL_SAMPLER_FILTER_MODE];
    let of_levels = [CL_SAMPLER_MIP_FILTER_MODE, CL_SAMPLER_LOD_MIN, CL_SAMPLER_LOD_MAX];
    let known = basic.into_iter().chain(of_levels.into_iter().filter(|_| context.supports(Feature::MipmapImage)));
    let properties = properties.pairs(&Vec::from_iter(known.map(u64::from))).ok_or(CL_INVALID_VALUE)?;
    let mut settings = Settings::DEFAULT;
    for &[name, value] in properties.as_chunks().0 {
        let word = cl_uint::try_from(value).map_err(|_| CL_INVALID_VALUE);
        match name as cl_sampler_info {
            CL_SAMPLER_NORMALIZED_COORDS => settings.normalized = word?,
            CL_SAMPLER_ADDRESSING_MODE => settings.addressing = word?,
            CL_SAMPLER_FILTER_MODE => settings.filter = word?,
            CL_SAMPLER_MIP_FILTER_MODE => settings.mip_filter = word?,
            CL_SAMPLER_LOD_MIN => settings.levels[0] = level_of_detail(value),
            _ => settings.levels[1] = level_of_detail(value),
        }
    }
    new(context, settings, properties)
}

fn new(context: Ref<Context>, settings: Settings, properties: Vec<cl_sampler_properties>) -> Result<Ref<Sampler>> {
    context.require_images()?;
    let bits = settings.bits().ok_or(CL_INVALID_VALUE)?;
    Ok(Object::new(Sampler { context, bits, settings, properties }))
}

pub fn info(sampler: Handle<Sampler>, query: cl_uint, reply: Reply) -> Result<()> {
    let sampler = sampler.get()?;
    let has_levels = sampler.context.supports(Feature::MipmapImage);
    match query {
        CL_SAMPLER_REFERENCE_COUNT => reply.uint(sampler.references()),
        CL_SAMPLER_CONTEXT => reply.value(sampler.context.handle()),
        CL_SAMPLER_NORMALIZED_COORDS => reply.uint(sampler.settings.normalized),
        CL_SAMPLER_ADDRESSING_MODE => reply.uint(sampler.settings.addressing),
        CL_SAMPLER_FILTER_MODE => reply.uint(sampler.settings.filter),
        CL_SAMPLER_MIP_FILTER_MODE if has_levels => reply.uint(sampler.settings.mip_filter),
        CL_SAMPLER_LOD_MIN if has_levels => reply.value(sampler.settings.levels[0]),
        CL_SAMPLER_LOD_MAX if has_levels => reply.value(sampler.settings.levels[1]),
        CL_SAMPLER_PROPERTIES => reply.list(&sampler.properties),
        _ => Err(Error(CL_INVALID_VALUE)),
    }
}
