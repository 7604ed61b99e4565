//! Casts, which may change how many parts a vector has.

use super::emit::{Source, emit};
use super::inputs::Input;
use super::scalar::word_size;
use super::shuffle::Pick;
use super::{Held, LEAST_VECTOR_BYTES, Parts, Selector, by_size, held_type, is_in_vector};
use crate::form::Form;
use crate::table::*;
use cranecl_ir::CastOp::*;
use cranecl_ir::*;
use regalloc2::VReg;
use smallvec::smallvec;

impl Selector<'_> {
    pub(super) fn cast(&mut self, op: CastOp, value: Value, to: Type) -> Parts {
        let from = self.body[value].ty;
        match op {
            Bitcast => self.reinterpret(value, held_type(to)),
            Truncate if to.is_vector() => {
                let wide = self.lowered(value);
                self.truncate(&wide, to)
            }
            _ if to.is_vector() => self.convert(conversion(op, from.scalar, to.scalar), value, to),
            FloatResize => {
                let form = conversion(op, from.scalar, to.scalar);
                let source = self.in_first_lane(value);
                let result = emit!(self, *form, LEAST_VECTOR_BYTES, source);
                smallvec![if to == Type::F16 { emit!(self, VMOVD_TO[0], LEAST_VECTOR_BYTES, result) } else { result }]
            }
            _ => smallvec![self.convert_scalar(op, value, to)],
        }
    }

    fn convert_scalar(&mut self, op: CastOp, value: Value, to: Type) -> VReg {
        let from = self.body[value].ty;
        let is_double = |ty: Type| usize::from(ty.bytes() == 8);
        let bytes = from.bytes() as u8;
        match op {
            Truncate => self.register(value),
            ZeroExtend if from == Type::BOOL => self.register(value),
            SignExtend if from == Type::BOOL => emit!(self, NEG, word_size(to), self.register(value)),
            ZeroExtend if from == Type::I32 => emit!(self, MOV, 4, self.integer_source(value, bytes)),
            ZeroExtend => emit!(self, MOVZX[by_size(from.scalar)], 4, self.integer_source(value, bytes)),
            SignExtend => emit!(self, MOVSX[by_size(from.scalar)], word_size(to), self.integer_source(value, bytes)),
            SignedToFloat => {
                let form = &VCVTSI2S[is_double(to)][is_double(from)];
                emit!(self, *form, LEAST_VECTOR_BYTES, self.zero_vector(), self.integer_source(value, bytes))
            }
            _ => emit!(self, VCVTTS2SI[is_double(from)][is_double(to)], LEAST_VECTOR_BYTES, self.register(value)),
        }
    }

    fn reinterpret(&mut self, value: Value, to: Type) -> Parts {
        match (is_in_vector(self.held(value)), is_in_vector(to)) {
            (false, true) => smallvec![self.in_first_lane(value)],
            (true, false) => {
                smallvec![emit!(self, VMOVD_TO[usize::from(to.bytes() == 8)], LEAST_VECTOR_BYTES, self.register(value))]
            }
            _ => self.lowered(value).parts,
        }
    }

    fn convert(&mut self, form: &'static Form, value: Value, to: Type) -> Parts {
        let from = self.body[value].ty;
        if from.bytes() == to.bytes() {
            return self.on_parts(form, to, value, &[]);
        }
        if from.bytes() < to.bytes() {
            let piece = (u32::from(self.part_size(to)) * from.bytes() / to.bytes()) as u8;
            let input = self.input(value, piece);
            return self.widen(form, &input, from, to);
        }
        let size = self.part_size(from);
        let halves: Parts = self.on_parts(form, from, value, &[]);
        let half_bytes = usize::from(size / 2);
        self.rearrange(to, |byte| Some(Pick { source: halves[byte / half_bytes], byte: (byte % half_bytes) as u8 }))
    }

    fn widen(&mut self, form: &'static Form, input: &Input, from: Type, to: Type) -> Parts {
        let (size, count) = (self.part_size(to), self.part_count(to));
        let (piece, source_size) =
            (usize::from(size) * from.bytes() as usize / to.bytes() as usize, self.part_size(from));
        let part = |index: usize| {
            let source = match input {
                Input::Registers(parts) => {
                    let (part, first) =
                        (index * piece / usize::from(source_size), index * piece % usize::from(source_size));
                    let picks = (first..first + piece).map(|byte| Some(Pick { source: parts[part], byte: byte as u8 }));
                    Source::from(self.shuffle(&Vec::from_iter(picks)))
                }
                _ => self.source(input, index, piece as u8),
            };
            emit!(self, *form, size, source)
        };
        (0..count).map(part).collect()
    }

    pub(super) fn extend_mask(&mut self, mask: Held, to: Type) -> Parts {
        self.widen(conversion(SignExtend, mask.ty.scalar, to.scalar), &Input::Registers(mask.parts), mask.ty, to)
    }

    pub(super) fn truncate(&mut self, wide: &Held, to: Type) -> Parts {
        let (lane_bytes, size) = (to.scalar.bytes() as usize, self.part_size(wide.ty));
        self.rearrange(to, |byte| Some(Pick::of_lane(wide, size, byte / lane_bytes, byte % lane_bytes)))
    }
}
