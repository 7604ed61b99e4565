//! Values as the operands of vector instructions: in registers, or in memory where that spares a load.

use super::emit::{Source, emit};
use super::{LEAST_VECTOR_BYTES, Parts, Selector, by_size, held_type};
use crate::code::Address;
use crate::form::{Field, Form, Traits};
use crate::table::*;
use cranecl_ir::*;
use regalloc2::VReg;

/// A value that is taken in pieces of some size: its parts, or the one lane of a single float.
#[derive(Clone)]
pub enum Input {
    Registers(Parts),
    Memory(Address<VReg>),
    Broadcast(Address<VReg>, Scalar),
    Constant(Value),
}

/// How many instructions apart two uses of a constant may be, and share a register.
const NEAR: usize = 2;

/// The last that the block's arithmetic took.
pub struct RecentConstant {
    value: Value,
    /// The number of the instruction that took it.
    at: usize,
    /// Absent if it was left in memory.
    parts: Option<Parts>,
}

impl Input {
    pub fn is_in_registers(&self) -> bool {
        matches!(self, Self::Registers(_))
    }
}

impl Selector<'_> {
    /// One lane of a constant, or of a vector built of constants.
    pub(super) fn known(&self, value: Value, lane: usize) -> Option<u64> {
        match &self.body[value] {
            Instruction { op: Op::Const(bits), .. } => Some(*bits),
            Instruction { op: Op::Undef, .. } => Some(0),
            Instruction { op: Op::Build, args, .. } if self.usage[value].is_deferred => {
                args.get(lane).map_or(Some(0), |&arg| self.known(arg, 0))
            }
            _ => None,
        }
    }

    pub(super) fn is_zero(&self, value: Value) -> bool {
        matches!(self.body[value].op, Op::Const(0) | Op::Undef)
    }

    /// It is left in memory only if no piece would be read past its end.
    pub(super) fn input(&mut self, value: Value, piece: u8) -> Input {
        if self.known(value, 0).is_some() {
            return Input::Constant(value);
        }
        if let Instruction { op: Op::Splat, ty, ref args, .. } = self.body[value]
            && self.usage[value].is_deferred
            && let Some(address) = self.in_memory(args[0])
        {
            return Input::Broadcast(address, ty.scalar);
        }
        let fits = self.body[value].ty.bytes().is_multiple_of(piece.into());
        match fits.then(|| self.in_memory(value)).flatten() {
            Some(address) => Input::Memory(address),
            None => Input::Registers(self.lowered(value).parts),
        }
    }

    /// For an instruction on each part. A constant that several parts or neighbouring instructions share is loaded
    /// once, since a processor may do fewer wide loads in a cycle than it does arithmetic.
    pub(super) fn shared_input(&mut self, value: Value, piece: u8) -> Input {
        let ty = held_type(self.body[value].ty);
        let is_whole = ty.is_vector() && ty.scalar != Scalar::Bool && piece == self.part_size(ty);
        if !is_whole || self.body.constant(value).is_none_or(|bits| bits == 0) {
            return self.input(value, piece);
        }
        let at = self.code.instructions.len();
        let before = self.recent_constant.take().filter(|recent| recent.value == value && at - recent.at <= NEAR);
        let parts = match before {
            Some(RecentConstant { parts: Some(parts), .. }) => Some(parts),
            _ => (before.is_some() || self.part_count(ty) > 1).then(|| self.constant_vector(value)),
        };
        self.recent_constant = Some(RecentConstant { value, at: self.code.instructions.len(), parts: parts.clone() });
        parts.map_or(Input::Constant(value), Input::Registers)
    }

    pub(super) fn source(&mut self, input: &Input, index: usize, piece: u8) -> Source {
        match *input {
            Input::Registers(ref parts) => parts[index].into(),
            Input::Memory(address) => address.plus(index * usize::from(piece)).into(),
            Input::Broadcast(address, _) => Source::Broadcast(address),
            Input::Constant(value) => {
                let lane_bytes = self.body[value].ty.scalar.bytes() as usize;
                let first = index * usize::from(piece) / lane_bytes;
                let lanes: Vec<u64> =
                    (first..).map_while(|lane| self.known(value, lane)).take(usize::from(piece) / lane_bytes).collect();
                self.constant_lanes(piece, lane_bytes, |lane| lanes[lane]).into()
            }
        }
    }

    pub(super) fn loaded(&mut self, input: &Input, index: usize, piece: u8) -> VReg {
        if matches!(*input, Input::Constant(value) if self.is_zero(value)) {
            return self.zero_vector();
        }
        if let Input::Broadcast(address, scalar) = *input {
            return emit!(self, VPBROADCAST[by_size(scalar)], piece, address);
        }
        match self.source(input, index, piece) {
            Source::Register(register) => register,
            Source::Memory(address) => self.load_vector(address, piece),
            _ => unreachable!("an input is in one of those"),
        }
    }

    pub(super) fn zero_vector(&mut self) -> VReg {
        emit!(self, VPXOR, LEAST_VECTOR_BYTES, Source::Itself, Source::Itself)
    }

    pub(super) fn load_vector(&mut self, address: Address<VReg>, bytes: u8) -> VReg {
        match bytes {
            1 | 2 => emit!(self, VPBROADCAST[usize::from(bytes / 2)], LEAST_VECTOR_BYTES, address),
            4 | 8 => emit!(self, VMOVD[usize::from(bytes / 8)], LEAST_VECTOR_BYTES, address),
            _ => emit!(self, VMOVUPS, bytes, address),
        }
    }

    pub(super) fn constant_vector(&mut self, value: Value) -> Parts {
        let (ty, input) = (held_type(self.body[value].ty), Input::Constant(value));
        let (size, count) = (self.part_size(ty), self.part_count(ty));
        if let Some(bits) = self.body.constant(value).filter(|&bits| bits != 0) {
            let bytes = ty.scalar.bytes().max(4) as u8;
            let lane = self.constant_lanes(bytes, ty.scalar.bytes() as usize, |_| bits);
            let form = &VPBROADCAST[by_size(ty.scalar).max(2)];
            return Parts::from_elem(emit!(self, *form, size, lane), count);
        }
        (0..count).map(|index| self.loaded(&input, index, size)).collect()
    }

    /// `result = first OP second`, part by part.
    pub(super) fn by_parts(
        &mut self,
        form: &'static Form,
        ty: Type,
        args: [Value; 2],
        commutes: bool,
        more: &[Source],
    ) -> Parts {
        let (size, count) = (self.part_size(ty), self.part_count(ty));
        let piece = form.bytes_of(Field::Rm, size);
        let mut inputs = args.map(|arg| self.shared_input(arg, piece));
        if commutes && !inputs[0].is_in_registers() && inputs[1].is_in_registers() {
            inputs.swap(0, 1);
        }
        let part = |index: usize| {
            let sources = [self.loaded(&inputs[0], index, piece).into(), self.source(&inputs[1], index, piece)];
            self.emit(form, size, &[&sources, more].concat())
        };
        (0..count).map(part).collect()
    }

    /// `result = OP operand`, part by part.
    pub(super) fn on_parts(&mut self, form: &'static Form, ty: Type, arg: Value, more: &[Source]) -> Parts {
        let (size, count) = (self.part_size(ty), self.part_count(ty));
        let input = self.input(arg, size);
        let part = |index: usize| {
            let source = match form.traits.contains(Traits::NO_MEMORY) || form.fields[1] != Field::Rm {
                true => self.loaded(&input, index, size).into(),
                false => self.source(&input, index, size),
            };
            self.emit(form, size, &[&[source], more].concat())
        };
        (0..count).map(part).collect()
    }
}
