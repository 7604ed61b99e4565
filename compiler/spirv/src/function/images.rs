//! Reading, writing and measuring images.

use super::library::Argument;
use super::{Operand, Sign, Site, Translator};
use crate::error::{Result, unsupported};
use crate::types::Type;
use crate::words::{Instruction, Opcode};
use cranecl_ir::{
    self as ir, BinaryOp, CastOp, Condition, Emit, ImageAccess, ImageKind, SamplerBits, Scalar, Value, Values,
};
use spirv::{ImageChannelDataType, ImageOperands};

/// SPIR-V counts from zero what OpenCL counts from these.
const FIRST_CHANNEL_ORDER: u64 = 0x10B0;
const FIRST_CHANNEL_TYPE: u64 = 0x10D0;

fn kind_of(image: Operand) -> Result<ImageKind> {
    if let Type::Image(kind, _) = image.ty { Ok(kind) } else { bail!("an image is needed") }
}

fn is_depth(kind: ImageKind) -> bool {
    matches!(kind, ImageKind::Image2dDepth | ImageKind::Image2dArrayDepth)
}

/// The ends of the names of the functions that give an image's sizes.
fn sizes(kind: ImageKind) -> &'static [&'static str] {
    match kind {
        ImageKind::Image1d | ImageKind::Image1dBuffer => &["width"],
        ImageKind::Image1dArray => &["width", "array_size"],
        ImageKind::Image2d | ImageKind::Image2dDepth => &["width", "height"],
        ImageKind::Image2dArray | ImageKind::Image2dArrayDepth => &["width", "height", "array_size"],
        ImageKind::Image3d => &["width", "height", "depth"],
    }
}

fn is_array(kind: ImageKind) -> bool {
    sizes(kind).ends_with(&["array_size"])
}

/// What the image operands of a read or a write say.
struct Options {
    /// Of integer texels.
    sign: Option<Sign>,
    /// A level of detail, two gradients, or nothing for the first level.
    details: Vec<Value>,
}

impl Translator<'_, '_> {
    pub(super) fn sampled_image(&mut self, site: &mut Site) -> Result<()> {
        let (image, sampler) = (self.next(&mut site.operands)?, self.next(&mut site.operands)?);
        sampler.ty.expect(Type::Sampler)?;
        self.sampled_images.insert(site.id, (image, sampler));
        Ok(())
    }

    fn image_and_sampler(&self, operands: &mut Instruction) -> Result<(Operand, Operand)> {
        let id = operands.id()?;
        self.sampled_images.get(&id).copied().ok_or_else(|| error!("{id} is no result of OpSampledImage"))
    }

    pub(super) fn image_instruction(&mut self, site: &mut Site) -> Result<Value> {
        let operands = &mut site.operands;
        let (query, first) = match site.op {
            Opcode::Image => return Ok(self.image_and_sampler(operands)?.0.value),
            Opcode::ImageSampleExplicitLod => {
                let (image, sampler) = self.image_and_sampler(operands)?;
                return self.read_image(site, image, Some(sampler));
            }
            Opcode::ImageRead => return self.next(operands).and_then(|image| self.read_image(site, image, None)),
            Opcode::ImageQuerySize | Opcode::ImageQuerySizeLod => {
                let image = self.next(operands)?;
                let level = if site.op == Opcode::ImageQuerySizeLod { self.level(operands)? } else { None };
                let lanes = sizes(kind_of(image)?).iter().map(|size| self.size_in_level(image, size, level, site.ty));
                let lanes = lanes.collect::<Result<Values>>()?;
                return Ok(self.build(&lanes));
            }
            Opcode::ImageQueryLevels => ("num_mip_levels", 0),
            Opcode::ImageQueryFormat => ("channel_data_type", FIRST_CHANNEL_TYPE),
            Opcode::ImageQueryOrder => ("channel_order", FIRST_CHANNEL_ORDER),
            _ => return unsupported(),
        };
        let answer = self.next(operands).and_then(|image| self.query(image, query, site.ty))?;
        Ok(self.binary_constant(BinaryOp::Sub, answer, first))
    }

    fn query(&mut self, image: Operand, property: &str, ty: Type) -> Result<Value> {
        let answer = self.library(&format!("get_image_{property}"), &[Argument::image(image)?])?;
        self.resized(answer, ty.number()?.ty.scalar, CastOp::ZeroExtend)
    }

    fn size_in_level(&mut self, image: Operand, property: &str, level: Option<Value>, ty: Type) -> Result<Value> {
        let size = self.query(image, property, ty)?;
        let Some(level) = level.filter(|_| property != "array_size") else { return Ok(size) };
        let level = self.resized(level, self.type_of(size).scalar, CastOp::ZeroExtend)?;
        let halved = self.binary(BinaryOp::LShr, size, level);
        Ok(self.binary_constant(BinaryOp::UMax, halved, 1))
    }

    /// Absent if it is a constant zero, which is how a module says that it wants no mipmap.
    fn level(&mut self, operands: &mut Instruction) -> Result<Option<Value>> {
        let level = self.number(operands)?;
        ensure!(!self.type_of(level).is_vector(), "a level of detail is a scalar");
        Ok((self.body().constant(level) != Some(0)).then_some(level))
    }

    /// Of which `used` components count. OpenCL C has four where three are used.
    fn components(&mut self, used: usize, operands: &mut Instruction) -> Result<Value> {
        let given = self.number(operands)?;
        let mut lanes = self.lanes(given);
        ensure!(lanes.len() >= used, "the coordinate has too few components");
        lanes.truncate(used);
        lanes.resize(used.next_power_of_two(), self.constant(self.type_of(given).lane(), 0));
        Ok(self.build(&lanes))
    }

    fn coordinate(&mut self, image: Operand, operands: &mut Instruction) -> Result<Argument> {
        Ok(Argument::Number(self.components(sizes(kind_of(image)?).len(), operands)?, Sign::Signed))
    }

    fn options(&mut self, kind: ImageKind, operands: &mut Instruction) -> Result<Options> {
        let mask = ImageOperands::from_bits_retain(operands.optional_word().unwrap_or(0));
        let signs = [(ImageOperands::SIGN_EXTEND, Sign::Signed), (ImageOperands::ZERO_EXTEND, Sign::Unsigned)];
        let known = ImageOperands::LOD | ImageOperands::GRAD | ImageOperands::NONTEMPORAL | signs[0].0 | signs[1].0;
        ensure!(known.contains(mask), "the image operands {:#x} are not supported", mask.difference(known));
        let mut details = Vec::new();
        if mask.contains(ImageOperands::LOD) {
            details.extend(self.level(operands)?);
        }
        if mask.contains(ImageOperands::GRAD) {
            let axes = sizes(kind).len() - usize::from(is_array(kind));
            details.extend([self.components(axes, operands)?, self.components(axes, operands)?]);
        }
        Ok(Options { sign: signs.into_iter().find(|&(bit, _)| mask.contains(bit)).map(|(_, sign)| sign), details })
    }

    /// The library's functions on levels take and give no `half`, and read at no integer coordinates.
    fn as_floats(&mut self, value: Value) -> Value {
        let ty = self.type_of(value);
        match ty.scalar {
            Scalar::F16 => self.cast(CastOp::FloatResize, ty.with_scalar(Scalar::F32), value),
            scalar if scalar.is_integer() => self.cast(CastOp::SignedToFloat, ty.with_scalar(Scalar::F32), value),
            _ => value,
        }
    }

    /// Gives `access` the end of its function's name, and the texel's sign. With none stated, the format decides.
    fn by_texel(
        &mut self,
        image: Operand,
        texel: Scalar,
        sign: Option<Sign>,
        mut access: impl FnMut(&mut Self, &str, Sign) -> Result<Value>,
    ) -> Result<Value> {
        let mut of_integers = |this: &mut Self, is_signed| match is_signed {
            true => access(this, "i", Sign::Signed),
            false => access(this, "ui", Sign::Unsigned),
        };
        match (texel, sign) {
            (Scalar::F32, _) => access(self, "f", Sign::Signed),
            (Scalar::F16, _) => access(self, "h", Sign::Signed),
            (_, Some(sign)) => of_integers(self, sign == Sign::Signed),
            (_, None) => {
                let format = self.library("get_image_channel_data_type", &[Argument::image(image)?])?;
                let first_unsigned = FIRST_CHANNEL_TYPE + ImageChannelDataType::UnsignedInt8 as u64;
                let is_signed = self.compare_constant(Condition::ULt, format, first_unsigned);
                self.either(is_signed, of_integers)
            }
        }
    }

    fn read_image(&mut self, site: &mut Site, image: Operand, sampler: Option<Operand>) -> Result<Value> {
        let (ty, kind) = (site.ty.number()?.ty, kind_of(image)?);
        let coordinate = self.components(sizes(kind).len(), &mut site.operands)?;
        let Options { sign, details } = self.options(kind, &mut site.operands)?;
        let (mut image, mut sampler, mut numbers) = (image, sampler.map(|sampler| sampler.value), vec![coordinate]);
        let is_widened = !details.is_empty() && ty.scalar == Scalar::F16;
        if !details.is_empty() {
            image.ty = Type::Image(kind, ImageAccess::ReadOnly);
            sampler = sampler.or_else(|| Some(self.constant(ir::Type::I32, SamplerBits::FILTER_NEAREST.into())));
            numbers = numbers.into_iter().chain(details).map(|number| self.as_floats(number)).collect();
        }
        let mut arguments = vec![Argument::image(image)?];
        arguments.extend(sampler.map(|sampler| Argument::Other(sampler, "sampler_t".into())));
        arguments.extend(numbers.into_iter().map(|number| Argument::Number(number, Sign::Signed)));
        let mut texel =
            self.by_texel(image, if is_widened { Scalar::F32 } else { ty.scalar }, sign, |this, suffix, _| {
                this.library(&format!("read_image{suffix}"), &arguments)
            })?;
        if is_widened {
            texel = self.cast(CastOp::FloatResize, self.type_of(texel).with_scalar(Scalar::F16), texel);
        }
        Ok(if is_depth(kind) { self.splat(texel, ty.lanes) } else { texel })
    }

    pub(super) fn write_image(&mut self, mut operands: Instruction) -> Result<()> {
        let image = self.next(&mut operands)?;
        let (coordinate, texel) = (self.coordinate(image, &mut operands)?, self.number(&mut operands)?);
        let Options { sign, details } = self.options(kind_of(image)?, &mut operands)?;
        let texel = if is_depth(kind_of(image)?) { self.extract(texel, 0) } else { texel };
        let is_widened = !details.is_empty() && self.type_of(texel).scalar == Scalar::F16;
        let texel = if is_widened { self.as_floats(texel) } else { texel };
        let mut place = vec![Argument::image(image)?, coordinate];
        place.extend(details.into_iter().map(|level| Argument::Number(level, Sign::Signed)));
        let write = |this: &mut Self, suffix: &str, sign| {
            this.library(&format!("write_image{suffix}"), &[&place[..], &[Argument::Number(texel, sign)]].concat())
        };
        self.by_texel(image, self.type_of(texel).scalar, sign, write).map(drop)
    }
}
