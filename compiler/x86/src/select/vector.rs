//! Arithmetic on vectors of integers.

use super::emit::{Source, emit};
use super::schedule::is_logic;
use super::shuffle::Pick;
use super::{Parts, Selector, by_size, held_type};
use crate::table::*;
use cranecl_ir::BinaryOp::*;
use cranecl_ir::*;
use regalloc2::VReg;

/// For `vpshufd`: each odd lane also in the even lane before it.
const ODD_LANES: Source = Source::Immediate(0b1111_0101);

impl Selector<'_> {
    pub(super) fn vector_arithmetic(&mut self, value: Value) -> Parts {
        let Instruction { op, ty, ref args, .. } = self.body[value];
        let (ty, has_avx512) = (held_type(ty), self.machine.has_avx512());
        let lane = by_size(ty.scalar);
        let op = match op {
            Op::Unary(UnaryOp::Clz) => return self.on_parts(&VPLZCNT[lane], ty, args[0], &[]),
            Op::Unary(_) => {
                return self.lowered(args[0]).parts.into_iter().map(|part| self.count_ones(part, ty)).collect();
            }
            Op::Binary(op) => op,
            _ => Add,
        };
        let args = [args[0], args[1]];
        let form = match op {
            And | Or | Xor if has_avx512 && let Some(parts) = self.three_way_logic(op, args, ty) => return parts,
            Add => &VPADD[lane],
            Sub => &VPSUB[lane],
            And => &VPAND,
            Or => &VPOR,
            Xor => &VPXOR,
            SMin => &VPMINS[lane],
            SMax => &VPMAXS[lane],
            UMin => &VPMINU[lane],
            UMax => &VPMAXU[lane],
            Mul if ty.scalar != Scalar::I64 => &VPMULL[lane],
            Mul if args.iter().all(|&arg| self.fits_half(arg, CastOp::ZeroExtend)) => &VPMULDQ[0],
            Mul if args.iter().all(|&arg| self.fits_half(arg, CastOp::SignExtend)) => &VPMULDQ[1],
            Mul if has_avx512 => &VPMULL[lane],
            SMulHi | UMulHi if ty.scalar == Scalar::I16 => &VPMULHW[usize::from(op == SMulHi)],
            Mul | SMulHi | UMulHi => {
                let [a, b] = args.map(|arg| self.lowered(arg).parts);
                return a.into_iter().zip(b).map(|(a, b)| self.by_half_products(op, ty, a, b)).collect();
            }
            _ => return self.vector_shift(op, ty, args),
        };
        self.by_parts(form, ty, args, op != Sub, &[])
    }

    /// Whether 64-bit lanes are surely this extension of their low halves.
    fn fits_half(&self, value: Value, extension: CastOp) -> bool {
        let Instruction { op, ref args, .. } = self.body[value];
        match op {
            Op::Const(bits) => eval::cast(extension, Scalar::I32, Scalar::I64, bits & Scalar::I32.ones()) == bits,
            Op::Splat => self.fits_half(args[0], extension),
            _ => op == Op::Cast(extension),
        }
    }

    /// The low half of a product of 64 bits, or the high half of one of 32.
    fn by_half_products(&mut self, op: BinaryOp, ty: Type, a: VReg, b: VReg) -> VReg {
        let (size, multiply) = (self.part_size(ty), &VPMULDQ[usize::from(op == SMulHi)]);
        let [odd_a, odd_b] = [a, b].map(|part| emit!(self, VPSHUFD, size, part, ODD_LANES));
        let evens = emit!(self, *multiply, size, a, b);
        if op == Mul {
            let crossed = [(odd_a, b), (a, odd_b)].map(|(a, b)| emit!(self, *multiply, size, a, b));
            let crossed = emit!(self, VPADD[3], size, crossed[0], crossed[1]);
            let high = emit!(self, VPSLL[1][3], size, crossed, Source::Immediate(32));
            return emit!(self, VPADD[3], size, evens, high);
        }
        let products = [evens, emit!(self, *multiply, size, odd_a, odd_b)];
        let picks = (0..size).map(|byte| Some(Pick { source: products[usize::from(byte / 4 % 2)], byte: byte | 4 }));
        self.shuffle(&picks.collect::<Vec<_>>())
    }

    fn vector_shift(&mut self, op: BinaryOp, ty: Type, [a, b]: [Value; 2]) -> Parts {
        let (lane, bytes) = (by_size(ty.scalar), ty.scalar.bytes() as u8);
        let forms = match op {
            Shl => &VPSLL,
            LShr => &VPSRL,
            AShr => &VPSRA,
            _ => &VPROL,
        };
        let Some(count) = self.body.constant(b).map(|count| count as u8 % (8 * bytes)) else {
            return self.by_parts(&forms[0][lane], ty, [a, b], false, &[]);
        };
        if op != Rotl || self.machine.has_avx512() && bytes >= 4 {
            return self.on_parts(&forms[1][lane], ty, a, &[Source::Immediate(count.into())]);
        }
        let (size, parts) = (self.part_size(ty), self.lowered(a).parts);
        let rotated = |source: VReg| {
            let pick = |at: u8| Some(Pick { source, byte: at - at % bytes + (at + bytes - count / 8) % bytes });
            self.shuffle(&Vec::from_iter((0..size).map(pick)))
        };
        parts.into_iter().map(rotated).collect()
    }

    /// Looks up each half of a byte, and adds up the bytes of a lane.
    fn count_ones(&mut self, part: VReg, ty: Type) -> VReg {
        let size = self.part_size(ty);
        let table = self.constant_lanes(size, 1, |at| (at % 16).count_ones().into());
        let (table, nibble) = (self.load_vector(table, size), self.constant_lanes(size, 1, |_| 15));
        let high = emit!(self, VPSRL[1][1], size, part, Source::Immediate(4));
        let [low, high] =
            [part, high].map(|half| emit!(self, VPSHUFB, size, table, emit!(self, VPAND, size, half, nibble)));
        let bytes = emit!(self, VPADD[0], size, low, high);
        if ty.scalar == Scalar::I64 {
            return emit!(self, VPSADBW, size, bytes, self.zero_vector());
        }
        let steps = [(&VPMADDUBSW, 1), (&VPMADDWD, 2)].into_iter().take(by_size(ty.scalar));
        steps.fold(bytes, |sums, (form, lane_bytes)| {
            emit!(self, *form, size, sums, self.constant_lanes(size, lane_bytes, |_| 1))
        })
    }

    /// Two logical operations as one instruction, which takes their truth table.
    fn three_way_logic(&mut self, outer: BinaryOp, args: [Value; 2], ty: Type) -> Option<Parts> {
        let side = args.iter().position(|&arg| self.usage[arg].is_deferred && is_logic(self.body[arg].op))?;
        let Instruction { op: Op::Binary(inner), args: ref pair, .. } = self.body[args[side]] else { return None };
        let (size, count) = (self.part_size(ty), self.part_count(ty));
        let operands = [pair[0], pair[1], args[1 - side]];
        let inputs = operands.map(|operand| self.input(operand, size));
        // The first is overwritten, and the last may be memory.
        let mut order = [0, 1, 2];
        order.sort_by_key(|&index| (!inputs[index].is_in_registers(), self.usage[operands[index]].uses));
        let column = |index: usize| [0xf0, 0xcc, 0xaa][order.iter().position(|&each| each == index).unwrap_or(0)];
        let table = eval::binary(outer, Scalar::I8, eval::binary(inner, Scalar::I8, column(0), column(1)), column(2));
        let part = |index: usize| {
            let [first, second] = [order[0], order[1]].map(|each| self.loaded(&inputs[each], index, size));
            let third = self.source(&inputs[order[2]], index, size);
            emit!(self, VPTERNLOG, size, first, second, third, Source::Immediate(table as i64))
        };
        Some((0..count).map(part).collect())
    }
}
