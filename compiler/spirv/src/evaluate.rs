//! `OpSpecConstantOp`. It is translated like any instruction, and the IR that it makes is evaluated.

use crate::constants::{Constant, Form, Lane};
use crate::error::Result;
use crate::function::Translator;
use crate::types::Type;
use crate::unit::Unit;
use crate::words::{Id, Instruction, Opcode};
use cranecl_ir::{BinaryOp, Body, CastOp, Op, Scalar, Value, eval};
use rustc_hash::FxHashMap;

impl Unit<'_> {
    pub fn evaluate(&mut self, ty: Type, id: Id, mut operands: Instruction) -> Result<Form> {
        operands.op = operands.enumerant(Opcode::from_u32)?;
        let mut copy = operands;
        if operands.op == Opcode::CompositeExtract && self.constant(copy.id()?)?.ty.is_aggregate() {
            return self.part_of_constant(ty, operands);
        }
        let operation = operands.op;
        ensure!(!ty.is_aggregate(), "Op{operation:?} can't give a constant aggregate");
        let (body, result) = Translator::expression(self, ty, id, operands)?;
        let lanes = evaluate(&body, result).ok_or_else(|| error!("Op{operation:?} gives no constant here"))?;
        Ok(Form::Lanes(lanes.into()))
    }

    fn part_of_constant(&self, wanted: Type, mut operands: Instruction) -> Result<Form> {
        let Constant { mut ty, mut form } = self.constant(operands.id()?)?.clone();
        for &index in operands.rest() {
            ty = self.types.part(ty, index.into())?.0;
            form = match form {
                Form::Parts(parts) => self.constant(parts[index as usize])?.form.clone(),
                Form::Lanes(lanes) => Form::Lanes([lanes[index as usize]].into()),
                uniform => uniform,
            };
        }
        ty.expect(wanted).map(|()| form)
    }
}

fn evaluate(body: &Body, result: Value) -> Option<Vec<Lane>> {
    let mut known = FxHashMap::<Value, Vec<Lane>>::default();
    // Without branches, values are numbered in the order of their uses.
    for (value, instruction) in body.values.iter().filter(|_| body.blocks.len() == 1) {
        let args = instruction.args.iter().map(|arg| known.get(arg)).collect::<Option<Vec<_>>>()?;
        let (to, from) = (instruction.ty, instruction.args.first().map_or(instruction.ty, |&arg| body[arg].ty));
        let lane = |index: u8| {
            let operand = |position: usize| args[position][usize::from(index) % args[position].len()];
            let plain = |position: usize| operand(position).base.is_none().then(|| operand(position).bits);
            let number = |bits| Lane { bits, base: None };
            Some(match instruction.op {
                Op::Const(bits) => number(bits),
                Op::Undef => number(0),
                Op::GlobalAddress(global) => Lane { bits: 0, base: Some(global) },
                Op::Splat => operand(0),
                Op::Build => operand(index.into()),
                Op::Extract(lane) => args[0][usize::from(lane)],
                Op::Insert(lane) => operand((lane == index).into()),
                Op::Select => operand(if plain(0)? == 0 { 2 } else { 1 }),
                Op::Cast(CastOp::Bitcast) if from.lanes == to.lanes => operand(0),
                Op::Cast(CastOp::Bitcast) => number(regrouped(args[0], from.scalar, to.scalar, index)?),
                Op::Cast(op) if from.lanes == to.lanes => number(eval::cast(op, from.scalar, to.scalar, plain(0)?)),
                Op::PointerAdd => Lane { bits: operand(0).bits.wrapping_add(plain(1)?), ..operand(0) },
                Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub)) => {
                    Lane { bits: eval::binary(op, to.scalar, operand(0).bits, plain(1)?), ..operand(0) }
                }
                Op::Binary(op) => number(eval::binary(op, to.scalar, plain(0)?, plain(1)?)),
                Op::Unary(op) => number(eval::unary(op, to.scalar, plain(0)?)),
                Op::Compare(condition) => number(eval::compare(condition, from.scalar, plain(0)?, plain(1)?).into()),
                _ => return None,
            })
        };
        let lanes = (0..to.lanes).map(lane).collect::<Option<_>>()?;
        known.insert(value, lanes);
    }
    known.remove(&result)
}

/// One lane of the same bytes in lanes of another size.
fn regrouped(lanes: &[Lane], from: Scalar, to: Scalar, index: u8) -> Option<u64> {
    let start = u32::from(index) * to.bytes();
    (start..start + to.bytes()).rev().try_fold(0, |bits, at| {
        let lane = lanes.get((at / from.bytes()) as usize).filter(|lane| lane.base.is_none())?;
        Some(bits << 8 | lane.bits >> (at % from.bytes() * 8) & 0xff)
    })
}
