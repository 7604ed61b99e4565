//! Conversions of vectors, which may change how many parts they have.

use super::scalar::integer_range;
use super::{Lowered, Parts, Translator, integer_like, lane_type, layout, vector_type};
use cranecl_ir::*;
use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use smallvec::smallvec;

/// Added to a whole double below 2^51, this leaves the integer in the low bits.
const INTEGER_EXPOSER: f64 = (3u64 << 51) as f64;

impl Translator<'_> {
    pub(super) fn convert(&mut self, op: CastOp, value: Value, to: Type) -> Lowered {
        use CastOp::*;
        let from = self.body[value].ty.scalar;
        if from == Scalar::Bool {
            let masks = self.parts_as(value, to);
            let parts =
                masks.into_iter().map(|mask| if op == SignExtend { mask } else { self.out.ins().ineg(mask) }).collect();
            return Lowered { ty: to, parts };
        }
        let source = self.lowered(value);
        match op {
            _ if (from == Scalar::I64 && to.scalar.is_float()) || (from.is_float() && to.scalar == Scalar::I64) => {
                Lowered { ty: to, parts: self.by_lanes(Op::Cast(op), &[source], to) }
            }
            Truncate => self.truncate(source, to.scalar),
            ZeroExtend | SignExtend => self.extend(source, to.scalar, op == SignExtend),
            FloatResize if to.scalar == Scalar::F64 => self.split_parts(&source, to, |this, part, is_high| {
                let half = this.half_first(part, is_high);
                this.out.ins().fvpromote_low(half)
            }),
            FloatResize => self.join_parts(&source, to, |this, pair| {
                let halves = pair.map(|part| this.out.ins().fvdemote(part));
                this.shuffle(Scalar::F32, halves, |lane| lane % 2 + lane / 2 * 4)
            }),
            SignedToFloat | UnsignedToFloat => {
                let integers = self.extend(source, Scalar::I32, op == SignedToFloat);
                let is_signed = op == SignedToFloat || from != Scalar::I32;
                if to.scalar == Scalar::F64 {
                    return self.split_parts(&integers, to, |this, part, is_high| {
                        this.half_to_doubles(part, is_signed, is_high)
                    });
                }
                let parts =
                    integers.parts.iter().map(|&part| self.floats_from(types::F32X4, part, is_signed)).collect();
                Lowered { ty: to, parts }
            }
            FloatToSigned | FloatToUnsigned => {
                let integers = self.floats_to_integers(op, &source, to.scalar);
                self.truncate(integers, to.scalar)
            }
            Bitcast => unreachable!("it is no conversion"),
        }
    }

    fn floats_from(&mut self, ty: clif::Type, part: clif::Value, is_signed: bool) -> clif::Value {
        if is_signed { self.out.ins().fcvt_from_sint(ty, part) } else { self.out.ins().fcvt_from_uint(ty, part) }
    }

    /// Gives 32-bit lanes, within the range of `to`.
    fn floats_to_integers(&mut self, op: CastOp, floats: &Lowered, to: Scalar) -> Lowered {
        let ty = floats.ty.with_scalar(Scalar::I32);
        if floats.ty.scalar == Scalar::F64 {
            return self.join_parts(floats, ty, |this, pair| {
                let clamped = pair.map(|part| this.clamp_doubles(part, integer_range(op, to)));
                this.doubles_to_integers(clamped)
            });
        }
        let each = |&part: &clif::Value| match (op, to) {
            (CastOp::FloatToUnsigned, Scalar::I32) => self.out.ins().fcvt_to_uint_sat(types::I32X4, part),
            (_, Scalar::I32) => self.out.ins().fcvt_to_sint_sat(types::I32X4, part),
            _ => {
                let wide = self.out.ins().fcvt_to_sint_sat(types::I32X4, part);
                self.clamp_to(op, to, wide)
            }
        };
        Lowered { ty, parts: floats.parts.iter().map(each).collect() }
    }

    /// NaN becomes zero.
    fn clamp_doubles(&mut self, part: clif::Value, bounds: [i64; 2]) -> clif::Value {
        let [least, greatest] = bounds.map(|bound| self.constant(types::F64X2, (bound as f64).to_bits()));
        let is_number = self.out.ins().fcmp(FloatCC::Equal, part, part);
        let is_number = self.bitcast(types::F64X2, is_number);
        let mut number = self.out.ins().band(part, is_number);
        for (bound, is_least) in [(least, true), (greatest, false)] {
            let (low, high) = if is_least { (number, bound) } else { (bound, number) };
            let is_beyond = self.out.ins().fcmp(FloatCC::LessThan, low, high);
            let is_beyond = self.bitcast(types::F64X2, is_beyond);
            number = self.out.ins().bitselect(is_beyond, bound, number);
        }
        number
    }

    /// The low 32 bits of each double's whole part.
    pub(super) fn doubles_to_integers(&mut self, doubles: [clif::Value; 2]) -> clif::Value {
        let exposer = self.constant(types::F64X2, INTEGER_EXPOSER.to_bits());
        let exposed = doubles.map(|part| {
            let whole = self.out.ins().trunc(part);
            self.out.ins().fadd(whole, exposer)
        });
        self.shuffle(Scalar::I32, exposed, |lane| 2 * lane)
    }

    pub(super) fn half_to_doubles(&mut self, part: clif::Value, is_signed: bool, is_high: bool) -> clif::Value {
        // Cranelift has one instruction for this only from the low half.
        let half = self.half_first(part, is_high);
        let wide = self.widen_half(half, is_signed, false);
        self.floats_from(types::F64X2, wide, is_signed)
    }

    fn half_first(&mut self, part: clif::Value, is_high: bool) -> clif::Value {
        if is_high { self.shuffle_bytes([part; 2], |at| at % 8 + 8) } else { part }
    }

    pub(super) fn widen_half(&mut self, part: clif::Value, is_signed: bool, is_high: bool) -> clif::Value {
        let ins = self.out.ins();
        match (is_signed, is_high) {
            (true, false) => ins.swiden_low(part),
            (true, true) => ins.swiden_high(part),
            (false, false) => ins.uwiden_low(part),
            (false, true) => ins.uwiden_high(part),
        }
    }

    /// To lanes twice as wide. `each` gets a part, and whether its high half is wanted.
    fn split_parts(
        &mut self,
        from: &Lowered,
        ty: Type,
        mut each: impl FnMut(&mut Self, clif::Value, bool) -> clif::Value,
    ) -> Lowered {
        Lowered {
            ty,
            parts: (0..layout(ty).1).map(|index| each(self, from.parts[index / 2], index % 2 == 1)).collect(),
        }
    }

    /// To lanes half as wide.
    fn join_parts(
        &mut self,
        from: &Lowered,
        ty: Type,
        mut each: impl FnMut(&mut Self, [clif::Value; 2]) -> clif::Value,
    ) -> Lowered {
        Lowered { ty, parts: from.parts.chunks(2).map(|pair| each(self, [pair[0], pair[pair.len() - 1]])).collect() }
    }

    fn extend(&mut self, mut value: Lowered, to: Scalar, is_signed: bool) -> Lowered {
        while value.ty.scalar.bits() < to.bits() {
            let wider = value.ty.with_scalar(Scalar::integer(value.ty.scalar.bits() * 2));
            value = self.split_parts(&value, wider, |this, part, is_high| this.widen_half(part, is_signed, is_high));
        }
        value
    }

    /// Each lane must be a mask or else, from 32 bits down, fit `to` as an unsigned number.
    fn narrow(&mut self, mut value: Lowered, to: Scalar, is_mask: bool) -> Lowered {
        while value.ty.scalar.bits() > to.bits() {
            let narrower = value.ty.with_scalar(Scalar::integer(value.ty.scalar.bits() / 2));
            value = self.join_parts(&value, narrower, |this, pair| match narrower.scalar {
                Scalar::I32 => this.shuffle(Scalar::I32, pair, |lane| 2 * lane),
                _ if is_mask => this.out.ins().snarrow(pair[0], pair[1]),
                _ => this.out.ins().unarrow(pair[0], pair[1]),
            });
        }
        value
    }

    fn truncate(&mut self, value: Lowered, to: Scalar) -> Lowered {
        let mut value = self.narrow(value, Scalar::I32, false);
        if value.ty.scalar != to {
            let kept = self.constant(vector_type(value.ty.scalar), to.ones());
            value.parts.iter_mut().for_each(|part| *part = self.out.ins().band(*part, kept));
        }
        self.narrow(value, to, false)
    }

    pub(super) fn resize_mask(&mut self, mask: Lowered, to: Scalar) -> Lowered {
        let mask = self.narrow(mask, to, true);
        self.extend(mask, to, true)
    }

    /// The same bytes as another type.
    pub(super) fn reinterpret(&mut self, value: Value, to: Type) -> Parts {
        let (from, part) = (self.lowered(value), layout(to).0);
        match (from.ty.is_vector(), to.is_vector()) {
            (false, true) => {
                let bits = integer_like(from.ty).scalar;
                let integer = self.bitcast(lane_type(bits), from.parts[0]);
                let vector = self.first_lane(bits, integer);
                smallvec![self.bitcast(part, vector)]
            }
            (true, false) => {
                let vector = self.bitcast(vector_type(to.scalar), from.parts[0]);
                smallvec![self.out.ins().extractlane(vector, 0)]
            }
            _ => from.parts.into_iter().map(|each| self.bitcast(part, each)).collect(),
        }
    }
}
