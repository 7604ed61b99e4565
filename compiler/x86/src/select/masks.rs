//! Masks: comparing, combining, changing their width, and choosing by them.

use super::emit::{Source, emit};
use super::floats::by_precision;
use super::{Held, LEAST_VECTOR_BYTES, Parts, Selector, by_size, held_type, integer_like};
use crate::code::Masking;
use crate::table::*;
use cranecl_ir::*;
use regalloc2::VReg;

/// The size that the VEX prefix of an instruction with two mask registers as sources has.
const TWO_MASKS: u8 = 32;

/// For `vcmp` and `vpcmp`. Those for floats are the quiet ones.
fn predicate(condition: Condition) -> Source {
    use Condition::*;
    Source::Immediate(match condition {
        Eq | FEq => 0,
        SLt | ULt => 1,
        SLe | ULe => 2,
        Ne | FNe => 4,
        FLt => 17,
        FLe => 18,
    })
}

impl Selector<'_> {
    pub(super) fn new_mask(&mut self, value: Value) -> Held {
        let Instruction { op, ty, ref args, .. } = self.body[value];
        match op {
            Op::Compare(condition) => self.compare_vectors(condition, args[0], args[1]),
            Op::Binary(op) => self.mask_logic(op, [args[0], args[1]]),
            Op::Splat => Held { ty: held_type(ty), parts: self.mask(args[0], held_type(ty)) },
            _ => Held { ty: held_type(ty), parts: self.constant_mask(value, held_type(ty)) },
        }
    }

    /// Single floats give a mask of one lane.
    pub(super) fn compare_vectors(&mut self, condition: Condition, a: Value, b: Value) -> Held {
        let ty = held_type(self.body[a].ty);
        let (lane, commutes) =
            (by_size(ty.scalar), matches!(condition, Condition::Eq | Condition::Ne | Condition::FEq | Condition::FNe));
        let parts = match condition {
            _ if ty.scalar.is_float() => {
                self.by_parts(&VCMP[by_precision(ty)], ty, [a, b], commutes, &[predicate(condition)])
            }
            Condition::ULt | Condition::ULe => self.by_parts(&VPCMPU[lane], ty, [a, b], false, &[predicate(condition)]),
            _ if self.machine.has_avx512() => {
                self.by_parts(&VPCMP[lane], ty, [a, b], commutes, &[predicate(condition)])
            }
            Condition::Eq => self.by_parts(&VPCMPEQ[lane], ty, [a, b], true, &[]),
            _ => self.by_parts(&VPCMPGT[lane], ty, [b, a], false, &[]),
        };
        Held { ty: integer_like(ty), parts }
    }

    /// What a mask is the opposite of.
    fn negated(&self, mask: Value) -> Option<Value> {
        let Instruction { op, args, .. } = self.look_into(mask)?;
        (*op == Op::Binary(BinaryOp::Xor) && self.body.constant(args[1]) == Some(1)).then(|| args[0])
    }

    /// With AVX-512, a comparison gives zeros outside a mask.
    fn compare_under(&mut self, mask: Value, compared: Value) -> Held {
        let masks = self.mask(mask, held_type(self.body[self.body[compared].args[0]].ty));
        let held = self.lowered(compared);
        held.parts.iter().zip(masks).for_each(|(&part, mask)| self.add_mask(part, mask));
        held
    }

    fn mask_logic(&mut self, op: BinaryOp, mut args: [Value; 2]) -> Held {
        let is_open = |arg: Value| self.usage[arg].is_deferred && matches!(self.body[arg].op, Op::Compare(_));
        if let Some(side) = (0..2).rfind(|&side| is_open(args[side])) {
            return self.compare_under(args[1 - side], args[side]);
        }
        // Masks of different widths meet at the narrowest.
        let widths = args.iter().filter_map(|&arg| Some(self.values[arg].as_ref()?.ty));
        let ty = widths.min_by_key(|ty| ty.scalar.bits()).unwrap_or(self.held(args[0]));
        let has_avx512 = self.machine.has_avx512();
        if has_avx512 && op == BinaryOp::Xor && self.body.constant(args[1]) == Some(1) {
            let parts =
                self.mask(args[0], ty).into_iter().map(|part| emit!(self, KNOT, LEAST_VECTOR_BYTES, part)).collect();
            return Held { ty, parts };
        }
        let mut forms = match op {
            BinaryOp::And => [&VPAND, &KAND],
            BinaryOp::Or => [&VPOR, &KOR],
            _ => [&VPXOR, &KXOR],
        };
        if op == BinaryOp::And
            && let Some((side, opposite)) = (0..2).find_map(|side| Some((side, self.negated(args[side])?)))
        {
            (forms, args) = ([&VPANDN, &KANDN], [opposite, args[1 - side]]);
        }
        let size = if has_avx512 { TWO_MASKS } else { self.part_size(ty) };
        let [a, b] = args.map(|arg| self.mask(arg, ty));
        let parts =
            a.into_iter().zip(b).map(|(a, b)| emit!(self, *forms[usize::from(has_avx512)], size, a, b)).collect();
        Held { ty, parts }
    }

    /// A mask, or a single `Bool`, for lanes as wide as those of `ty`.
    pub(super) fn mask(&mut self, value: Value, ty: Type) -> Parts {
        let ty = integer_like(ty);
        if self.known(value, 0).is_some() {
            return self.constant_mask(value, ty);
        }
        if !self.body[value].ty.is_vector() {
            return Parts::from_elem(self.whole_mask(value, ty), self.part_count(ty));
        }
        if let Some(parts) = self.resized_masks.get(&(value, ty.scalar)) {
            return parts.clone();
        }
        let held = self.lowered(value);
        let parts = self.resize_mask(held, ty);
        self.resized_masks.insert((value, ty.scalar), parts.clone());
        parts
    }

    fn constant_mask(&mut self, value: Value, ty: Type) -> Parts {
        let (size, per_part) = (self.part_size(ty), self.lanes_per_part(ty));
        let lanes: Vec<bool> =
            (0..self.part_count(ty) * per_part).map(|lane| self.known(value, lane) == Some(1)).collect();
        let part = |lanes: &[bool]| {
            if self.machine.has_avx512() {
                return self.mask_of_bits(lanes.iter().rfold(0, |bits, &lane| bits << 1 | u64::from(lane)));
            }
            let address =
                self.constant_lanes(size, ty.scalar.bytes() as usize, |lane| u64::from(lanes[lane]).wrapping_neg());
            self.load_vector(address, size)
        };
        lanes.chunks(per_part).map(part).collect()
    }

    pub(super) fn mask_of_bits(&mut self, bits: u64) -> VReg {
        emit!(self, KMOV, LEAST_VECTOR_BYTES, self.constant_bytes(&bits.to_le_bytes()))
    }

    fn whole_mask(&mut self, condition: Value, ty: Type) -> VReg {
        if let Some(Instruction { op: Op::Compare(test), args, .. }) = self.look_into(condition)
            && self.body[args[0]].ty.scalar.is_float()
            && integer_like(self.body[args[0]].ty) == ty
        {
            return self.compare_vectors(*test, args[0], args[1]).parts[0];
        }
        let ones = emit!(self, NEG, 8, self.register(condition));
        if self.machine.has_avx512() {
            return emit!(self, KMOV_FROM_INTEGER, LEAST_VECTOR_BYTES, ones);
        }
        let first = emit!(self, VMOVD[1], LEAST_VECTOR_BYTES, ones);
        if ty.is_vector() { emit!(self, VPBROADCAST[3], self.part_size(ty), first) } else { first }
    }

    fn resize_mask(&mut self, mask: Held, to: Type) -> Parts {
        if !self.machine.has_avx512() {
            return match mask.ty.scalar.bits().cmp(&to.scalar.bits()) {
                std::cmp::Ordering::Less => self.extend_mask(mask, to),
                std::cmp::Ordering::Equal => mask.parts,
                std::cmp::Ordering::Greater => self.truncate(&mask, to),
            };
        }
        let (mut parts, mut per_part, count) = (mask.parts, self.lanes_per_part(mask.ty), self.part_count(to));
        while parts.len() > count {
            let form = &KUNPCK[(per_part / 8).ilog2() as usize];
            parts = parts.chunks(2).map(|pair| emit!(self, *form, TWO_MASKS, pair[1], pair[0])).collect();
            per_part *= 2;
        }
        let firsts = (0..).step_by(self.lanes_per_part(to)).take(count);
        let part = |first: usize| match (parts[first / per_part], first % per_part) {
            (part, 0) => part,
            (part, skipped) => emit!(self, KSHIFTR, LEAST_VECTOR_BYTES, part, Source::Immediate(skipped as i64)),
        };
        firsts.map(part).collect()
    }

    pub(super) fn mask_bits(&mut self, value: Value) -> VReg {
        let mask = self.lowered(value);
        self.bits_of(mask)
    }

    pub(super) fn bits_of(&mut self, mut mask: Held) -> VReg {
        let (lanes, has_avx512) = (usize::from(mask.ty.lanes), self.machine.has_avx512());
        if has_avx512 || mask.ty.scalar == Scalar::I16 {
            let ty = mask.ty.with_scalar(Scalar::I8);
            mask = Held { ty, parts: self.resize_mask(mask, ty) };
        }
        let (form, size, per_part) = match lanes.next_power_of_two().max(8) {
            bits if has_avx512 => (&KMOV_TO_INTEGER[(bits / 8).ilog2() as usize], LEAST_VECTOR_BYTES, bits),
            _ => (&VMOVMSK[by_size(mask.ty.scalar)], self.part_size(mask.ty), self.lanes_per_part(mask.ty)),
        };
        let mut bits = emit!(self, *form, size, mask.parts[0]);
        if lanes < per_part {
            bits = emit!(self, AND[1], 4, bits, Source::Immediate((1 << lanes) - 1));
        }
        for (index, &part) in mask.parts.iter().enumerate().skip(1) {
            let more =
                emit!(self, SHL[1], 8, emit!(self, *form, size, part), Source::Immediate((index * per_part) as i64));
            bits = emit!(self, OR[0], 8, bits, more);
        }
        bits
    }

    pub(super) fn blend(&mut self, args: &[Value], ty: Type) -> Parts {
        if let Some(parts) = self.lesser_or_greater(args, ty) {
            return parts;
        }
        let (condition, if_true, if_false) = match self.negated(args[0]).filter(|_| !self.is_zero(args[2])) {
            Some(opposite) => (opposite, args[2], args[1]),
            None => (args[0], args[1], args[2]),
        };
        let (masks, size, lane) = (self.mask(condition, ty), self.part_size(ty), by_size(ty.scalar));
        let (has_avx512, only_clears) = (self.machine.has_avx512(), self.is_zero(if_false));
        if !has_avx512 && only_clears && self.body.constant(if_true) == Some(ty.scalar.ones()) {
            return masks;
        }
        let [if_true, if_false] = [if_true, if_false].map(|arg| self.input(arg, size));
        let part = |(index, mask): (usize, VReg)| {
            let if_true = self.source(&if_true, index, size);
            match (has_avx512, only_clears) {
                (true, true) => emit!(self, VMOVDQU[lane], size, if_true, Source::Mask(mask, Masking::Zeroes)),
                (false, true) => emit!(self, VPAND, size, mask, if_true),
                (true, false) => {
                    let if_false = self.loaded(&if_false, index, size);
                    emit!(self, VPBLENDM[lane], size, if_false, if_true, Source::Mask(mask, Masking::Merges))
                }
                (false, false) => emit!(self, VPBLENDVB, size, self.loaded(&if_false, index, size), if_true, mask),
            }
        };
        masks.into_iter().enumerate().map(part).collect()
    }
}
