//! Checks of image functions: their coordinates, and the pixel that each reads or writes.
//!
//! Of a filter's pixels only the one that the coordinate is in is followed, since the others may have no weight. No
//! pixel is followed that is named by its level.

use super::function::Copier;
use super::tracked::Tracked;
use super::writer::Writer;
use crate::Kind;
use crate::protocol::{Code, Hook, Traits};
use BinaryOp::*;
use cranecl_ir::*;
use std::mem::offset_of;

const WIDTH: usize = offset_of!(ImageDescriptor, width);
const HEIGHT: usize = offset_of!(ImageDescriptor, height);
const LAYERS: usize = offset_of!(ImageDescriptor, layers);
const PIXEL_SIZES: [u32; 5] = [1, 2, 4, 8, 16];

#[derive(Clone, Copy)]
pub struct Pixel {
    is_inside: Value,
    /// From the image's first.
    offset: Value,
    bytes: Value,
}

impl Writer {
    fn field(&mut self, image: Tracked, ty: Type, offset: usize) -> Value {
        let address = self.pointer_offset(image.value, offset as i64);
        self.load(ty, address, Access::aligned(ty.bytes()))
    }

    fn shadow_of(&mut self, image: Tracked, pixel: Pixel) -> Value {
        let start = self.cast(CastOp::Bitcast, Type::pointer(AddressSpace::Global), image.shadow);
        self.pointer_add(start, pixel.offset)
    }

    /// Poisons a colour if its pixel was never written.
    pub fn as_read_from(&mut self, colour: Tracked, image: Tracked, pixel: Pixel) -> Tracked {
        if !self.has_shadows() {
            return colour;
        }
        let look = |out: &mut Self| {
            let shadow = out.shadow_of(image, pixel);
            let written = out.load(Type::I8, shadow, Access::aligned(1));
            Values::from_slice(&[out.compare_constant(Condition::Eq, written, 0)])
        };
        let is_unwritten =
            self.either(pixel.is_inside, false, look, |out| Values::from_slice(&[out.constant(Type::BOOL, 0)]))[0];
        let object = self.object_of(image);
        Tracked {
            poison: self.smother(colour.poison, is_unwritten),
            origin: self.select(is_unwritten, object, colour.origin),
            ..colour
        }
    }

    /// `colour` is absent for a read.
    fn touch_pixel(&mut self, image: Tracked, pixel: Pixel, colour: Option<Value>) {
        if self.kinds.follow_races() {
            let may_race = self.has_bits(image.extent, Traits::MAY_RACE.bits());
            self.when(may_race, false, |out| {
                let (hook, bytes) = (
                    if colour.is_some() { Hook::Write } else { Hook::Read },
                    out.binary_constant(Shl, pixel.bytes, Code::BYTES_SHIFT.into()),
                );
                let code = out.code(hook, 0);
                let (code, position) = (out.binary(Or, code, bytes), out.position(image.extent, pixel.offset));
                let datum = colour.map(|colour| out.digest_of_lanes(colour));
                out.journal_code(hook, code, &Values::from_iter([position].into_iter().chain(datum)));
            });
        }
        if colour.is_some() && self.has_shadows() {
            let shadow = self.shadow_of(image, pixel);
            for bytes in PIXEL_SIZES {
                let is_it = self.compare_constant(Condition::Eq, pixel.bytes, bytes.into());
                self.when(is_it, false, |out| {
                    out.mark_written(Tracked { shadow, ..image }, bytes, Access::aligned(bytes))
                });
            }
        }
    }
}

impl Copier<'_> {
    /// The library itself keeps a stray coordinate from reaching memory.
    pub fn check_image(&mut self, kind: ImageKind, writes: bool, operands: &[Tracked]) -> Option<Pixel> {
        let (image, sampler, position) = match *operands {
            [image, sampler, position, ..] if !writes => (image, Some(sampler.value), position),
            _ => (operands[0], None, operands[1]),
        };
        let axes = image_axes(kind, sampler.is_some());
        let checks_memory = self.checks(Kind::Memory);
        let out = &mut self.out;
        let (mut shown, mut is_outside) = ([out.word(0); 3], out.constant(Type::BOOL, 0));
        let level = named_level(out, writes, operands);
        for (lane, &field) in (0..).zip(axes) {
            let coordinate = match out.type_of(position.value).is_vector() {
                true => out.compute(Op::Extract(lane), out.type_of(position.value).lane(), &[position]),
                false => position,
            };
            out.report_poison(Hook::UninitAddress, coordinate);
            let mut size = out.field(image, Type::I32, field);
            if let Some(level) = level.filter(|_| field != LAYERS || kind == ImageKind::Image3d) {
                let halved = out.binary(LShr, size, level);
                size = out.binary_constant(UMax, halved, 1);
            }
            let pixel = pixel_index(out, coordinate.value, size, sampler);
            let is_beyond = out.compare(Condition::ULe, size, pixel);
            (shown[usize::from(lane)], is_outside) = (pixel, out.binary(Or, is_outside, is_beyond));
        }
        if let Some(level) = level {
            let format = out.emit(Op::ImageFormat, Type::I32, &[image.value]);
            let shifted = out.binary_constant(LShr, format, ImageDescriptor::LEVELS_SHIFT.into());
            let last = out.binary_constant(And, shifted, ImageDescriptor::LEVELS_MASK.into());
            let is_absent = out.compare(Condition::ULt, last, level);
            is_outside = out.binary(Or, is_outside, is_absent);
            // The host finds it in the upper half.
            let [x, level] = [shown[0], level].map(|number| out.widened(number));
            let above = out.binary_constant(Shl, level, 32);
            shown[0] = out.binary(Or, x, above);
        }
        let is_inside = out.not(is_outside);
        if let Some(sampler) = sampler {
            let modes = SamplerBits::ADDRESS_REPEAT | SamplerBits::ADDRESS_MIRRORED_REPEAT;
            let mode = out.binary_constant(And, sampler, modes.into());
            let has_none = out.compare_constant(Condition::Eq, mode, SamplerBits::ADDRESS_NONE.into());
            is_outside = out.binary(And, is_outside, has_none);
        }
        if checks_memory {
            let hook = if writes { Hook::ImageWrite } else { Hook::ImageRead };
            out.report_if(is_outside, hook, &[image.value, shown[0], shown[1], shown[2]]);
        }
        if writes {
            // An image may lack the other channels.
            let colour = operands[operands.len() - 1];
            let first = if out.type_of(colour.value).is_vector() {
                out.compute(Op::Extract(0), out.type_of(colour.value).lane(), &[colour])
            } else {
                colour
            };
            out.report_poison(Hook::UninitOutput, first);
        }
        let is_plain = operands.len() == 2 + usize::from(writes || sampler.is_some());
        let pixel_bytes =
            self.program.pixel_bytes.filter(|_| is_plain && (out.has_shadows() || out.kinds.follow_races()))?;
        let format = out.emit(Op::ImageFormat, Type::I32, &[image.value]);
        let bytes = out.emit(Op::Call(pixel_bytes), Type::I32, &[format]);
        let bytes = out.widened(bytes);
        let layer = sampler.and_then(|_| clamped_layer(out, kind, image, position.value));
        let mut offset = out.word(0);
        for (&field, index) in axes.iter().zip(shown).chain(layer.map(|layer| (&LAYERS, layer))) {
            let step = match field {
                WIDTH => bytes,
                HEIGHT => out.field(image, Type::I64, offset_of!(ImageDescriptor, row_pitch)),
                _ => out.field(image, Type::I64, offset_of!(ImageDescriptor, layer_pitch)),
            };
            let index = out.resize(index, Scalar::I64, CastOp::SignExtend);
            let distance = out.binary(Mul, index, step);
            offset = out.binary(Add, offset, distance);
        }
        let pixel = Pixel { is_inside, offset, bytes };
        out.when(is_inside, false, |out| out.touch_pixel(image, pixel, writes.then(|| operands[2].value)));
        Some(pixel)
    }
}

/// The level that a coordinate in pixels is in. One that is normalised is inside all levels or none, so it gets the first.
fn named_level(out: &mut Writer, writes: bool, operands: &[Tracked]) -> Option<Value> {
    let details = if writes { &operands[2..operands.len() - 1] } else { operands.get(3..)? };
    let &[detail] = details else { return None };
    out.report_poison(Hook::UninitAddress, detail);
    if writes {
        return Some(detail.value);
    }
    let flag = out.binary_constant(And, operands[1].value, SamplerBits::NORMALIZED_COORDS.into());
    let (is_normalised, first) = (out.any(flag), out.constant(Type::I32, 0));
    let level = out.cast(CastOp::FloatToSigned, Type::I32, detail.value);
    Some(out.select(is_normalised, first, level))
}

/// The descriptor's field that bounds each lane of a coordinate. With a sampler, an array's layer is clamped.
fn image_axes(kind: ImageKind, has_sampler: bool) -> &'static [usize] {
    match kind {
        ImageKind::Image1dArray if !has_sampler => &[WIDTH, LAYERS],
        ImageKind::Image1d | ImageKind::Image1dBuffer | ImageKind::Image1dArray => &[WIDTH],
        ImageKind::Image2dArray | ImageKind::Image2dArrayDepth if !has_sampler => &[WIDTH, HEIGHT, LAYERS],
        ImageKind::Image2d | ImageKind::Image2dDepth | ImageKind::Image2dArray | ImageKind::Image2dArrayDepth => {
            &[WIDTH, HEIGHT]
        }
        ImageKind::Image3d => &[WIDTH, HEIGHT, LAYERS],
    }
}

fn pixel_index(out: &mut Writer, coordinate: Value, size: Value, sampler: Option<Value>) -> Value {
    let Some(sampler) = sampler.filter(|_| out.type_of(coordinate) == Type::F32) else { return coordinate };
    let flag = out.binary_constant(And, sampler, SamplerBits::NORMALIZED_COORDS.into());
    let (is_normalised, size) = (out.any(flag), out.cast(CastOp::SignedToFloat, Type::F32, size));
    let scaled = out.binary(FMul, coordinate, size);
    let unnormalised = out.select(is_normalised, scaled, coordinate);
    let floor = out.unary(UnaryOp::Floor, unnormalised);
    out.cast(CastOp::FloatToSigned, Type::I32, floor)
}

/// The layer of an array that is read with a sampler.
fn clamped_layer(out: &mut Writer, kind: ImageKind, image: Tracked, position: Value) -> Option<Value> {
    let lane = image_axes(kind, true).len();
    let mut layer = (lane < image_axes(kind, false).len()).then(|| out.extract(position, lane as u8))?;
    if out.type_of(layer) == Type::F32 {
        let nearest = out.unary(UnaryOp::Rint, layer);
        layer = out.cast(CastOp::FloatToSigned, Type::I32, nearest);
    }
    let (layers, layer) = (out.field(image, Type::I32, LAYERS), out.binary_constant(SMax, layer, 0));
    let last = out.binary_constant(Sub, layers, 1);
    Some(out.binary(SMin, layer, last))
}
