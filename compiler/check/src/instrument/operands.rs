//! Checks of the operands of divisions, 24-bit products and image functions.

use super::function::Copier;
use super::tracked::Tracked;
use super::writer::Writer;
use crate::Kind;
use crate::protocol::Hook;
use BinaryOp::*;
use cranecl_ir::*;
use std::mem::offset_of;

impl Writer {
    /// Whether a test holds in some lane where the operand has no poison. The other lanes may well be unused.
    fn in_any_written_lane(&mut self, test: Value, operand: Tracked) -> Value {
        let poisoned = self.nonzero_lanes(operand.poison);
        let written = self.not(poisoned);
        let both = self.binary(And, test, written);
        self.any(both)
    }
}

impl Copier<'_> {
    pub fn check_division(&mut self, op: Op, operands: &[Tracked]) {
        let (Op::Binary(op @ (SDiv | UDiv | SRem | URem)), &[dividend, divisor]) = (op, operands) else { return };
        if !self.checks(Kind::Arithmetic) || !self.is_users() {
            return;
        }
        let out = &mut self.out;
        let is_zero = out.compare_constant(Condition::Eq, divisor.value, 0);
        let by_zero = out.in_any_written_lane(is_zero, divisor);
        out.report_if(by_zero, Hook::DivisionByZero, &[]);
        if matches!(op, SDiv | SRem) {
            let least = 1 << (out.type_of(dividend.value).scalar.bits() - 1);
            let [is_least, is_minus_one] = [(dividend, least), (divisor, u64::MAX)]
                .map(|(operand, bits)| out.compare_constant(Condition::Eq, operand.value, bits));
            let both = out.binary(And, is_least, is_minus_one);
            let overflows = out.in_any_written_lane(both, divisor);
            out.report_if(overflows, Hook::DivisionOverflow, &[]);
        }
    }

    pub fn check_24_bits(&mut self, is_signed: bool, factors: &[Tracked]) {
        for &factor in factors.iter().filter(|_| self.program.checks(Kind::Arithmetic)) {
            let out = &mut self.out;
            let biased = out.binary_constant(Add, factor.value, u64::from(is_signed) << 23);
            let excess = out.binary_constant(LShr, biased, 24);
            let is_wide = out.nonzero_lanes(excess);
            let is_fault = out.in_any_written_lane(is_wide, factor);
            out.when(is_fault, true, |out| {
                let first = out.extract(factor.value, 0);
                let culprit = (1..out.type_of(is_wide).lanes).fold(first, |earlier, lane| {
                    let [is_wide, own] = [is_wide, factor.value].map(|vector| out.extract(vector, lane));
                    out.select(is_wide, own, earlier)
                });
                let culprit =
                    out.resize(culprit, Scalar::I64, if is_signed { CastOp::SignExtend } else { CastOp::ZeroExtend });
                out.call_host(Hook::WideOperand, 0, &[culprit]);
            });
        }
    }

    /// The library itself keeps a stray coordinate from reaching memory.
    pub fn check_image(&mut self, kind: ImageKind, writes: bool, operands: &[Tracked]) {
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
            let address = out.pointer_offset(image.value, field as i64);
            let mut size = out.load(Type::I32, address, Access::aligned(4));
            if let Some(level) =
                level.filter(|_| field != offset_of!(ImageDescriptor, layers) || kind == ImageKind::Image3d)
            {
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
    const WIDTH: usize = offset_of!(ImageDescriptor, width);
    const HEIGHT: usize = offset_of!(ImageDescriptor, height);
    const LAYERS: usize = offset_of!(ImageDescriptor, layers);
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
