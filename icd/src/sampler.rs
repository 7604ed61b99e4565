//! Samplers.

use crate::boundary::*;
use crate::context::Context;
use cranecl_runtime::compiler::ir::SamplerBits;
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
}

impl Settings {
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
        Some(SamplerBits(coordinates | addressing | filter))
    }
}

pub fn create(
    context: Handle<Context>,
    normalized: cl_bool,
    addressing: cl_addressing_mode,
    filter: cl_filter_mode,
) -> Result<Ref<Sampler>> {
    new(context.get()?, Settings { normalized, addressing, filter }, Vec::new())
}

pub fn create_with_properties(
    context: Handle<Context>,
    properties: Properties<cl_sampler_properties>,
) -> Result<Ref<Sampler>> {
    let context = context.get()?;
    let known = [CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE, CL_SAMPLER_FILTER_MODE].map(u64::from);
    let properties = properties.pairs(&known).ok_or(CL_INVALID_VALUE)?;
    let mut settings = Settings { normalized: CL_TRUE, addressing: CL_ADDRESS_CLAMP, filter: CL_FILTER_NEAREST };
    for &[name, value] in properties.as_chunks().0 {
        *match name as cl_sampler_info {
            CL_SAMPLER_NORMALIZED_COORDS => &mut settings.normalized,
            CL_SAMPLER_ADDRESSING_MODE => &mut settings.addressing,
            _ => &mut settings.filter,
        } = value.try_into().map_err(|_| CL_INVALID_VALUE)?;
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
    match query {
        CL_SAMPLER_REFERENCE_COUNT => reply.uint(sampler.references()),
        CL_SAMPLER_CONTEXT => reply.value(sampler.context.handle()),
        CL_SAMPLER_NORMALIZED_COORDS => reply.uint(sampler.settings.normalized),
        CL_SAMPLER_ADDRESSING_MODE => reply.uint(sampler.settings.addressing),
        CL_SAMPLER_FILTER_MODE => reply.uint(sampler.settings.filter),
        CL_SAMPLER_PROPERTIES => reply.list(&sampler.properties),
        _ => Err(Error(CL_INVALID_VALUE)),
    }
}
