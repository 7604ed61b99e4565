//! Putting vectors together and taking them apart.

use super::emit::{Source, emit};
use super::shuffle::Pick;
use super::{Held, LEAST_VECTOR_BYTES, Parts, Selector, by_size};
use crate::code::Address;
use crate::table::*;
use cranecl_ir::*;
use regalloc2::VReg;

/// More lanes than this are taken from a copy in the frame, as a load costs less than an extraction.
const MAX_EXTRACTIONS: u8 = 2;

impl Selector<'_> {
    /// A vector whose each byte is picked from a register.
    pub(super) fn rearrange(&mut self, ty: Type, pick: impl Fn(usize) -> Option<Pick>) -> Parts {
        let picks: Vec<_> = (0..ty.bytes() as usize).map(pick).collect();
        picks.chunks(self.part_size(ty).into()).map(|picks| self.shuffle(picks)).collect()
    }

    /// A register with a scalar at its start.
    pub(super) fn in_first_lane(&mut self, scalar: Value) -> VReg {
        let ty = self.held(scalar);
        if ty.scalar.is_float() {
            return self.register(scalar);
        }
        match self.in_memory(scalar) {
            Some(address) => self.load_vector(address, ty.bytes() as u8),
            None => emit!(self, VMOVD[usize::from(ty.bytes() == 8)], LEAST_VECTOR_BYTES, self.register(scalar)),
        }
    }

    /// The first byte of a scalar that is a lane of some vector.
    fn as_lane(&mut self, scalar: Value) -> Option<Pick> {
        let Instruction { op: Op::Extract(lane), ref args, .. } = self.body[scalar] else { return None };
        let vector = self.lowered(args[0]);
        Some(Pick::of_lane(&vector, self.part_size(vector.ty), lane.into(), 0))
    }

    /// One part.
    pub(super) fn splat(&mut self, scalar: Value, ty: Type) -> VReg {
        let (size, lane_bytes) = (self.part_size(ty), ty.scalar.bytes() as usize);
        let source = match self.as_lane(scalar) {
            Some(Pick { source, byte: 0 }) => source.into(),
            Some(first) => {
                return self.shuffle(&Vec::from_iter((0..size.into()).map(|at| Some(first.plus(at % lane_bytes)))));
            }
            None => self.in_memory(scalar).map_or_else(|| self.in_first_lane(scalar).into(), Source::Memory),
        };
        emit!(self, VPBROADCAST[by_size(ty.scalar)], size, source)
    }

    pub(super) fn build(&mut self, value: Value, ty: Type) -> Parts {
        if self.known(value, 0).is_some() {
            return self.constant_vector(value);
        }
        let (body, per_part) = (self.body, self.lanes_per_part(ty));
        let (mut parts, first) = (Parts::new(), &body[value].args[..per_part.min(ty.lanes.into())]);
        for scalars in body[value].args.chunks(per_part) {
            let repeated = parts.first().copied().filter(|_| scalars == first);
            parts.push(repeated.unwrap_or_else(|| self.build_part(scalars, ty)));
        }
        parts
    }

    /// Lanes of other vectors stay where they are. The constants make one more vector, and so do the other scalars.
    fn build_part(&mut self, scalars: &[Value], ty: Type) -> VReg {
        let (size, lane_bytes) = (self.part_size(ty), ty.scalar.bytes() as usize);
        let mut lanes: Vec<Option<Pick>> = scalars.iter().map(|&scalar| self.as_lane(scalar)).collect();
        let known: Vec<Option<u64>> = scalars.iter().map(|&scalar| self.known(scalar, 0)).collect();
        let loose: Vec<Option<Value>> = (0..scalars.len())
            .map(|lane| Some(scalars[lane]).filter(|_| lanes[lane].is_none() && known[lane].is_none()))
            .collect();
        let inserted = self.inserted(&loose, ty);
        let constants = known.iter().any(Option::is_some).then(|| {
            let address = self.constant_lanes(size, lane_bytes, |lane| known.get(lane).copied().flatten().unwrap_or(0));
            self.load_vector(address, size)
        });
        for (lane, pick) in lanes.iter_mut().enumerate() {
            let source = if known[lane].is_some() { constants } else { inserted };
            *pick = pick.or(source.map(|source| Pick { source, byte: (lane * lane_bytes) as u8 }));
        }
        let bytes = lanes.iter().flat_map(|first| (0..lane_bytes).map(|offset| first.map(|first| first.plus(offset))));
        self.shuffle(&Vec::from_iter(bytes))
    }

    /// A register with each of these in its lane, if there are any.
    fn inserted(&mut self, scalars: &[Option<Value>], ty: Type) -> Option<VReg> {
        let size = self.size_for(scalars.len() as u32 * ty.scalar.bytes());
        if size > LEAST_VECTOR_BYTES {
            let (low, high) = scalars.split_at(usize::from(size / 2) / ty.scalar.bytes() as usize);
            let lower = self.inserted(low, ty);
            return match [lower, if high == low { lower } else { self.inserted(high, ty) }] {
                [low, Some(high)] => Some(self.joined(low.unwrap_or(high), high, size)),
                [low, None] => low,
            };
        }
        let mut present = scalars.iter().enumerate().filter_map(|(lane, &scalar)| Some((lane as i64, scalar?)));
        let first = match present.next()? {
            (0, scalar) => self.in_first_lane(scalar),
            (_, scalar) => self.splat(scalar, ty.with_lanes(2)),
        };
        Some(present.fold(first, |vector, (lane, scalar)| {
            let source = self.in_memory(scalar).map_or_else(|| self.register(scalar).into(), Source::Memory);
            match (source, ty.scalar) {
                (Source::Register(_), Scalar::F32) => {
                    emit!(self, VINSERTPS, size, vector, source, Source::Immediate(lane << 4))
                }
                (Source::Register(_), Scalar::F64) => emit!(self, VPUNPCKLQDQ, size, vector, source),
                _ => emit!(self, VPINSR[by_size(ty.scalar)], size, vector, source, Source::Immediate(lane)),
            }
        }))
    }

    /// Where a lane lies in the frame, if so many are wanted that the vector is best put there.
    pub(super) fn staged_lane(&mut self, vector: Value, lane: usize) -> Option<Address<VReg>> {
        if self.usage[vector].extracted_lanes <= MAX_EXTRACTIONS
            || self.body[vector].ty.bytes() <= LEAST_VECTOR_BYTES.into()
        {
            return None;
        }
        let vector = self.lowered(vector);
        let size = self.part_size(vector.ty);
        let Pick { source, byte } = Pick::of_lane(&vector, size, lane, 0);
        let stage = self.staged.get(&source).copied().unwrap_or_else(|| {
            if self.staged.len() == self.stages.len() {
                let longest = self.size_for(u8::MAX.into()).into();
                let room = self.frame_memory(longest, longest);
                self.stages.push(room);
            }
            let stage = self.stages[self.staged.len()];
            self.store_for_lanes(stage, source, size);
            *self.staged.entry(source).or_insert(stage)
        });
        Some(stage.plus(byte.into()))
    }

    pub(super) fn extract(&mut self, vector: Value, lane: usize) -> VReg {
        let ty = self.held(vector).lane();
        if let Some(address) = self.staged_lane(vector, lane) {
            return self.load_from(address, ty)[0];
        }
        let vector = self.lowered(vector);
        let first = Pick::of_lane(&vector, self.part_size(vector.ty), lane, 0);
        let within = if ty.scalar.is_float() { 0 } else { first.byte % LEAST_VECTOR_BYTES };
        let (start, bytes) = (Pick { byte: first.byte - within, ..first }, usize::from(within) + ty.bytes() as usize);
        let piece = self.shuffle(&Vec::from_iter((0..bytes).map(|offset| Some(start.plus(offset)))));
        match i64::from(within) / i64::from(ty.bytes()) {
            _ if ty.scalar.is_float() => piece,
            0 => emit!(self, VMOVD_TO[usize::from(ty.bytes() == 8)], LEAST_VECTOR_BYTES, piece),
            lane => emit!(self, VPEXTR[by_size(ty.scalar)], LEAST_VECTOR_BYTES, piece, Source::Immediate(lane)),
        }
    }

    pub(super) fn insert(&mut self, vector: Value, lane: usize, scalar: Value) -> Parts {
        let vector = self.lowered(vector);
        let (size, lane_bytes) = (self.part_size(vector.ty), vector.ty.scalar.bytes() as usize);
        let new = Held { ty: vector.ty, parts: Parts::from_elem(self.splat(scalar, vector.ty), vector.parts.len()) };
        self.rearrange(vector.ty, |byte| {
            Some(Pick::of_lane(
                if byte / lane_bytes == lane { &new } else { &vector },
                size,
                byte / lane_bytes,
                byte % lane_bytes,
            ))
        })
    }

    pub(super) fn weave(&mut self, weave: Weave, args: &[Value], ty: Type) -> Parts {
        let operands = [args[0], args[1]].map(|arg| self.lowered(arg));
        let (size, lane_bytes, count) = (self.part_size(ty), ty.scalar.bytes() as usize, usize::from(ty.lanes));
        self.rearrange(ty, |byte| {
            let from = weave.source(byte / lane_bytes, count);
            Some(Pick::of_lane(&operands[from / count], size, from % count, byte % lane_bytes))
        })
    }

    pub(super) fn permute(&mut self, vector: Value, indices: Value) -> VReg {
        let (size, [vector, indices]) =
            (self.part_size(self.held(vector)), [vector, indices].map(|each| self.register(each)));
        match size {
            LEAST_VECTOR_BYTES => emit!(self, VPERMILPS, size, vector, indices),
            _ => emit!(self, VPERMD, size, indices, vector),
        }
    }
}
