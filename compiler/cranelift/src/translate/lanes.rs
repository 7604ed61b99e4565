//! Putting vectors together, taking them apart and rearranging them.

use super::{Lowered, PART_BYTES, Parts, Translator, lanes_per_part, layout, vector_type};
use cranecl_ir::*;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use smallvec::{SmallVec, smallvec};

/// A part, and one of its lanes.
type Source = (clif::Value, usize);

fn source(vector: &Lowered, lane: usize) -> Source {
    let per_part = lanes_per_part(vector.ty.scalar);
    (vector.parts[lane / per_part], lane % per_part)
}

/// The lanes that each part of a vector holds.
fn part_ranges(ty: Type) -> impl Iterator<Item = std::ops::Range<usize>> {
    let (lanes, per_part) = (usize::from(ty.lanes), lanes_per_part(ty.scalar));
    (0..lanes).step_by(per_part).map(move |start| start..lanes.min(start + per_part))
}

impl Translator<'_> {
    /// `pick` counts the bytes of both parts. The result has the first one's type.
    pub(super) fn shuffle_bytes(&mut self, parts: [clif::Value; 2], pick: impl Fn(usize) -> usize) -> clif::Value {
        let ty = self.out.func.dfg.value_type(parts[0]);
        let first = self.bitcast(types::I8X16, parts[0]);
        let second = if parts[1] == parts[0] { first } else { self.bitcast(types::I8X16, parts[1]) };
        let limit = PART_BYTES as usize * if first == second { 1 } else { 2 };
        let picks: [u8; PART_BYTES as usize] = std::array::from_fn(|at| (pick(at) % limit) as u8);
        let picks = self.out.func.dfg.immediates.push(picks[..].into());
        let shuffled = self.out.ins().shuffle(first, second, picks);
        self.bitcast(ty, shuffled)
    }

    /// `pick` counts lanes of type `scalar` in both parts.
    pub(super) fn shuffle(
        &mut self,
        scalar: Scalar,
        parts: [clif::Value; 2],
        pick: impl Fn(usize) -> usize,
    ) -> clif::Value {
        let bytes = scalar.bytes() as usize;
        let shuffled = self.shuffle_bytes(parts, |at| pick(at / bytes) * bytes + at % bytes);
        self.bitcast(vector_type(scalar), shuffled)
    }

    /// A part from lanes of others, if they are in at most two.
    fn rearrange(&mut self, scalar: Scalar, sources: &[Source]) -> Option<clif::Value> {
        let first = sources[0].0;
        let second = sources.iter().map(|&(part, _)| part).find(|&part| part != first).unwrap_or(first);
        if sources.iter().any(|&(part, _)| part != first && part != second) {
            return None;
        }
        if sources.iter().enumerate().all(|(lane, &source)| source == (first, lane)) {
            return Some(first);
        }
        Some(self.shuffle(scalar, [first, second], |lane| {
            let (part, lane) = sources[lane.min(sources.len() - 1)];
            lane + usize::from(part != first) * lanes_per_part(scalar)
        }))
    }

    pub(super) fn lane(&mut self, vector: &Lowered, lane: usize) -> clif::Value {
        let (part, lane) = source(vector, lane);
        self.out.ins().extractlane(part, lane as u8)
    }

    /// A part with this in its first lane.
    pub(super) fn first_lane(&mut self, ty: Scalar, scalar: clif::Value) -> clif::Value {
        if ty.bits() >= 32 {
            return self.out.ins().scalar_to_vector(vector_type(ty), scalar);
        }
        let wide = self.out.ins().uextend(types::I32, scalar);
        let vector = self.out.ins().scalar_to_vector(types::I32X4, wide);
        self.bitcast(vector_type(ty), vector)
    }

    fn build_part(
        &mut self,
        ty: Scalar,
        lanes: std::ops::Range<usize>,
        each: &mut impl FnMut(&mut Self, usize) -> clif::Value,
    ) -> clif::Value {
        let first = each(self, lanes.start);
        let mut part = self.first_lane(ty, first);
        for (index, lane) in lanes.enumerate().skip(1) {
            let scalar = each(self, lane);
            part = self.out.ins().insertlane(part, scalar, index as u8);
        }
        part
    }

    pub(super) fn build_with(&mut self, ty: Type, mut each: impl FnMut(&mut Self, usize) -> clif::Value) -> Parts {
        part_ranges(ty).map(|lanes| self.build_part(ty.scalar, lanes, &mut each)).collect()
    }

    /// A scalar as a lane of this type: a `Bool` becomes a mask.
    fn as_lane(&mut self, value: Value, ty: Scalar) -> clif::Value {
        let scalar = self.scalar(value);
        if self.body[value].ty == Type::BOOL {
            self.cast_scalar(CastOp::SignExtend, Scalar::Bool, ty, scalar)
        } else {
            scalar
        }
    }

    /// Where a scalar already sits in a vector of such lanes, if it does.
    fn extracted_from(&self, value: Value, ty: Scalar) -> Option<Source> {
        let Op::Extract(lane) = self.body[value].op else { return None };
        let vector = self.values[self.body[value].args[0]].as_ref().filter(|vector| vector.ty.scalar == ty)?;
        Some(source(vector, lane.into()))
    }

    /// Where each of a part's lanes sits already. One constant may be among them, as when lanes are moved up.
    fn sources_of(&mut self, scalars: &[Value], ty: Scalar) -> Option<SmallVec<[Source; 4]>> {
        let mut sources: SmallVec<[Option<Source>; 4]> =
            scalars.iter().map(|&scalar| self.extracted_from(scalar, ty)).collect();
        let first = sources.iter().position(Option::is_some)?;
        if first > 0 && scalars[..first].iter().all(|&scalar| scalar == scalars[0]) {
            let bits = self.body.constant(scalars[0]).filter(|_| self.body[scalars[0]].ty != Type::BOOL)?;
            let filler = self.constant(vector_type(ty), bits);
            // Its last lanes, so that the whole is a shift across two parts.
            (0..first).for_each(|lane| sources[lane] = Some((filler, lanes_per_part(ty) - first + lane)));
        }
        sources.into_iter().collect()
    }

    pub(super) fn splat(&mut self, value: Value, ty: Type) -> Parts {
        let (part, count) = layout(ty);
        let splat = self.extracted_from(value, ty.scalar).and_then(|source| self.rearrange(ty.scalar, &[source; 2]));
        let splat = splat.unwrap_or_else(|| {
            let scalar = self.as_lane(value, ty.scalar);
            self.out.ins().splat(part, scalar)
        });
        smallvec![splat; count]
    }

    pub(super) fn build(&mut self, scalars: &[Value], ty: Type) -> Parts {
        let body = self.body;
        let part = |lanes: std::ops::Range<usize>| {
            let own = &scalars[lanes.clone()];
            if own.iter().all(|&scalar| body[scalar].op.is_floating()) {
                return self.vector_constant(vector_type(ty.scalar), |lane| {
                    let bits = own.get(lane).and_then(|&scalar| body.constant(scalar)).unwrap_or(0);
                    if body[own[0]].ty == Type::BOOL { bits.wrapping_neg() } else { bits }
                });
            }
            let rearranged = self.sources_of(own, ty.scalar).and_then(|sources| self.rearrange(ty.scalar, &sources));
            rearranged.unwrap_or_else(|| {
                self.build_part(ty.scalar, lanes, &mut |this, lane| this.as_lane(scalars[lane], ty.scalar))
            })
        };
        part_ranges(ty).map(part).collect()
    }

    pub(super) fn extract(&mut self, vector: Value, lane: usize) -> clif::Value {
        let lowered = self.lowered(vector);
        let scalar = self.lane(&lowered, lane);
        if self.body[vector].ty.scalar != Scalar::Bool {
            return scalar;
        }
        self.out.ins().icmp_imm_u(clif::condcodes::IntCC::NotEqual, scalar, 0)
    }

    pub(super) fn insert(&mut self, vector: Value, lane: usize, scalar: Value) -> Lowered {
        let mut vector = self.lowered(vector);
        let (scalar, per_part) = (self.as_lane(scalar, vector.ty.scalar), lanes_per_part(vector.ty.scalar));
        let part = &mut vector.parts[lane / per_part];
        *part = self.out.ins().insertlane(*part, scalar, (lane % per_part) as u8);
        vector
    }

    pub(super) fn weave(&mut self, weave: Weave, args: &[Value], ty: Type) -> Parts {
        let operands = [args[0], args[1]].map(|arg| Lowered { ty, parts: self.parts_as(arg, ty) });
        let count = usize::from(ty.lanes);
        let part = |lanes: std::ops::Range<usize>| {
            let sources =
                lanes.map(|lane| weave.source(lane, count)).map(|from| source(&operands[from / count], from % count));
            self.rearrange(ty.scalar, &sources.collect::<SmallVec<[Source; 4]>>()).expect("a woven part draws on two")
        };
        part_ranges(ty).map(part).collect()
    }

    pub(super) fn mask_bits(&mut self, value: Value) -> clif::Value {
        let mut mask = self.lowered(value);
        if mask.parts.len() > 1 {
            let narrow = if mask.ty.lanes <= 4 { Scalar::I32 } else { Scalar::I8 };
            mask = self.resize_mask(mask, narrow);
        }
        let per_part = lanes_per_part(mask.ty.scalar);
        let mut bits = self.out.ins().vhigh_bits(types::I32, mask.parts[0]);
        if usize::from(mask.ty.lanes) < per_part {
            bits = self.out.ins().band_imm_u(bits, (1 << mask.ty.lanes) - 1);
        }
        bits = self.out.ins().uextend(types::I64, bits);
        for (index, &part) in mask.parts.iter().enumerate().skip(1) {
            let more = self.out.ins().vhigh_bits(types::I32, part);
            let more = self.out.ins().uextend(types::I64, more);
            let more = self.out.ins().ishl_imm_u(more, (index * per_part) as i64);
            bits = self.out.ins().bor(bits, more);
        }
        bits
    }
}
