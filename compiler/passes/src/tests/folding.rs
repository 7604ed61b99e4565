//! Random expressions give the same bits whether they are folded or not.

use crate::emitter::Emitter;
use crate::fold::evaluate;
use crate::scalar::divisions::expand_divisions;
use cranecl_ir::BinaryOp::*;
use cranecl_ir::*;
use fastrand::Rng;

const TYPES: [Type; 4] = [Type::I8, Type::I32, Type::I32, Type::I64];

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

fn bits(random: &mut Rng, ty: Type) -> u64 {
    let (any, power) = (random.u64(..), 1u64 << random.u32(..ty.scalar.bits()));
    pick(random, &[0, 1, 7, u64::MAX, power, power - 1, power + 1, any, any % 100, any % power]) & ty.scalar.ones()
}

fn expression(out: &mut impl Emit, random: &mut Rng, ty: Type, depth: u32) -> Value {
    let operand = |out: &mut _, random: &mut Rng, ty: Type| expression(out, random, ty, depth - 1);
    let condition = |out: &mut _, random: &mut Rng| {
        let ty = pick(random, &TYPES);
        let (a, b) = (operand(out, random, ty), operand(out, random, ty));
        let conditions = [Condition::Eq, Condition::Ne, Condition::SLt, Condition::SLe, Condition::ULt, Condition::ULe];
        Emit::compare(out, pick(random, &conditions), a, b)
    };
    let extension = pick(random, &[CastOp::ZeroExtend, CastOp::SignExtend]);
    match random.u64(..) % if depth == 0 { 2 } else { 10 } {
        0 => out.constant(ty, bits(random, ty)),
        1 => {
            let param = pick(random, out.body().params());
            out.resize(param, ty.scalar, extension)
        }
        2 => {
            let other = pick(random, &TYPES);
            let other = operand(out, random, other);
            out.resize(other, ty.scalar, extension)
        }
        3 => {
            let holds = condition(out, random);
            out.cast(extension, ty, holds)
        }
        4 => {
            let (holds, a, b) = (condition(out, random), operand(out, random, ty), operand(out, random, ty));
            out.select(holds, a, b)
        }
        kind => {
            let op = pick(
                random,
                &[
                    Add, Add, Sub, Mul, SDiv, UDiv, SRem, URem, And, Or, Xor, Shl, LShr, AShr, Rotl, SMin, SMax, UMin,
                    UMax,
                ],
            );
            let a = operand(out, random, ty);
            let b = if kind < 8 { out.constant(ty, bits(random, ty)) } else { operand(out, random, ty) };
            out.binary(op, a, b)
        }
    }
}

fn run(body: &Body, arguments: &[u64], result: Value) -> u64 {
    let mut known: Vec<u64> = arguments.to_vec();
    for Instruction { op, ty, args, .. } in body.values.values().skip(arguments.len()) {
        let computed = evaluate(body, *op, *ty, args, |arg| Some(known[arg.index()]));
        known.push(if let Op::Const(bits) = *op { bits } else { computed.unwrap() });
    }
    known[result.index()]
}

#[test]
fn folding_keeps_every_bit() {
    let module = Module::default();
    for seed in 0..30_000 {
        let (mut plain, mut folded) = (Builder::new(&TYPES), Emitter::new(&module, &TYPES));
        let (ty, depth) = (TYPES[seed as usize % 4], 1 + seed as u32 / 4 % 4);
        let results = (
            expression(&mut plain, &mut Rng::with_seed(seed), ty, depth),
            expression(&mut folded, &mut Rng::with_seed(seed), ty, depth),
        );
        folded.terminate(Terminator::Return(Values::from_slice(&[results.1])));
        let folded = expand_divisions(&module, folded.body);
        let results = (results.0, folded[folded.entry()].terminator.operands()[0]);
        let random = &mut Rng::with_seed(!seed);
        for _ in 0..12 {
            let arguments = TYPES.map(|ty| bits(random, ty));
            let (expected, actual) = (run(&plain.body, &arguments, results.0), run(&folded, &arguments, results.1));
            assert_eq!(actual, expected, "of {arguments:x?}:\n{}\n{}", plain.body, folded);
        }
    }
}
