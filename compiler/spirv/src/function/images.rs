//! Reading, writing and measuring images.

use super::library::Argument;
use super::{Operand, Sign, Site, Translator};
use crate::error::{Result, unsupported};
use crate::types::Type;
use crate::words::{Instruction, Opcode};
use cranecl_ir::{BinaryOp, CastOp, Condition, Emit, ImageKind, Scalar, Value, Values};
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

/// The sign that the image operands give to integer texels. An image has one level, so `Lod` says nothing.
fn stated_sign(operands: &mut Instruction) -> Result<Option<Sign>> {
    let mask = ImageOperands::from_bits_retain(operands.optional_word().unwrap_or(0));
    let known =
        ImageOperands::LOD | ImageOperands::NONTEMPORAL | ImageOperands::SIGN_EXTEND | ImageOperands::ZERO_EXTEND;
    ensure!(known.contains(mask), "the image operands {:#x} are not supported", mask.difference(known));
    let signs = [(ImageOperands::SIGN_EXTEND, Sign::Signed), (ImageOperands::ZERO_EXTEND, Sign::Unsigned)];
    Ok(signs.into_iter().find(|&(bit, _)| mask.contains(bit)).map(|(_, sign)| sign))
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
                let lanes = sizes(kind_of(image)?).iter().map(|size| self.query(image, size, site.ty));
                let lanes = lanes.collect::<Result<Values>>()?;
                return Ok(self.build(&lanes));
            }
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

    /// OpenCL C has four components where three are used.
    fn coordinate(&mut self, image: Operand, operands: &mut Instruction) -> Result<Argument> {
        let (given, used) = (self.number(operands)?, sizes(kind_of(image)?).len());
        let mut lanes = self.lanes(given);
        ensure!(lanes.len() >= used, "the coordinate has too few components");
        lanes.truncate(used);
        lanes.resize(used.next_power_of_two(), self.constant(self.type_of(given).lane(), 0));
        Ok(Argument::Number(self.build(&lanes), Sign::Signed))
    }

    /// Gives `access` the end of its function's name, and the texel's sign. With none stated, the format decides.
    fn by_texel(
        &mut self,
        image: Operand,
        texel: Scalar,
        operands: &mut Instruction,
        mut access: impl FnMut(&mut Self, &str, Sign) -> Result<Value>,
    ) -> Result<Value> {
        let mut of_integers = |this: &mut Self, is_signed| match is_signed {
            true => access(this, "i", Sign::Signed),
            false => access(this, "ui", Sign::Unsigned),
        };
        match (texel, stated_sign(operands)?) {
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
        let ty = site.ty.number()?.ty;
        let mut arguments = vec![Argument::image(image)?];
        arguments.extend(sampler.map(|sampler| Argument::Other(sampler.value, "sampler_t".into())));
        arguments.push(self.coordinate(image, &mut site.operands)?);
        let texel = self.by_texel(image, ty.scalar, &mut site.operands, |this, suffix, _| {
            this.library(&format!("read_image{suffix}"), &arguments)
        })?;
        Ok(if is_depth(kind_of(image)?) { self.splat(texel, ty.lanes) } else { texel })
    }

    pub(super) fn write_image(&mut self, mut operands: Instruction) -> Result<()> {
        let image = self.next(&mut operands)?;
        let (coordinate, texel) = (self.coordinate(image, &mut operands)?, self.number(&mut operands)?);
        let texel = if is_depth(kind_of(image)?) { self.extract(texel, 0) } else { texel };
        let write = |this: &mut Self, suffix: &str, sign| {
            let arguments = [Argument::image(image)?, coordinate.clone(), Argument::Number(texel, sign)];
            this.library(&format!("write_image{suffix}"), &arguments)
        };
        self.by_texel(image, self.type_of(texel).scalar, &mut operands, write).map(drop)
    }
}
