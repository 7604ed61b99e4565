//! Every operation, on every type that the IR allows it, against `eval`.

use super::{Runnable, compile_everywhere};
use cranecl_ir::*;

const INTEGERS: [Scalar; 4] = [Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64];
const FLOATS: [Scalar; 2] = [Scalar::F32, Scalar::F64];
const LANE_COUNTS: [u8; 8] = [1, 2, 3, 4, 8, 16, 32, 64];
const GUARD: u8 = 0xa5;

fn edge_values(ty: Scalar) -> Vec<u64> {
    if ty.is_float() {
        let magnitudes = [
            0.0,
            1e-42,
            1e-310,
            0.5,
            1.0,
            1.5,
            2.5,
            127.9,
            255.5,
            40000.7,
            2147483647.5,
            3e9,
            5e9,
            1e19,
            2e19,
            1e300,
            f64::INFINITY,
        ];
        let numbers = magnitudes.into_iter().flat_map(|number| [number, -number]).chain([f64::NAN]);
        return numbers.map(|number| eval::float_bits(ty, number)).collect();
    }
    let top = 1 << (ty.bits() - 1);
    let values = [
        0,
        1,
        2,
        7,
        8,
        31,
        33,
        100,
        0x1000001,
        0x3fff_ffff,
        0x5555_5555,
        0x0123_4567_89ab_cdef,
        top - 1,
        top,
        top + 1,
        !6,
        !1,
        !0,
    ];
    values.map(|bits| bits & ty.ones()).to_vec()
}

/// Runs what `emit` makes of some operands on all pairs of edge values. `expected` maps operands' lanes to a result's.
fn check(
    name: &str,
    operands: &[Type],
    emit: impl Fn(&mut Builder, &[Value]) -> Value,
    expected: impl Fn(&[Vec<u64>]) -> Vec<u64>,
) {
    const OPERAND_BYTES: usize = 512;
    let mut out = Builder::new(&[Type::pointer(AddressSpace::Global); 2]);
    let [input, output] = out.body.params()[..] else { unreachable!() };
    let load = |(index, &ty): (usize, &Type)| {
        let pointer = out.pointer_offset(input, (1 + index * OPERAND_BYTES) as i64);
        out.load(ty, pointer, Access::aligned(1))
    };
    let loaded: Vec<_> = operands.iter().enumerate().map(load).collect();
    let result = emit(&mut out, &loaded);
    let ty = out.type_of(result);
    out.store(output, result, Access::aligned(1));
    out.terminate(Terminator::Return(Values::new()));

    let compiled = compile_everywhere(&out.body, &[], &format!("{name} on {operands:?}"));
    let edges: Vec<_> = operands.iter().map(|ty| edge_values(ty.scalar)).collect();
    let rounds = (0..edges[0].len().pow(2)).step_by(operands[0].lanes.into());
    for (round, code) in rounds.flat_map(|round| compiled.iter().map(move |code| (round, code))) {
        let Runnable { name: back_end, .. } = code;
        let mut input = vec![0; 1 + operands.len() * OPERAND_BYTES];
        let mut lanes = Vec::new();
        for (index, (ty, edges)) in operands.iter().zip(&edges).enumerate() {
            let pick = |at: usize| edges[[at, at / edges.len(), at * 5 + at / edges.len()][index % 3] % edges.len()];
            lanes.push((round..round + usize::from(ty.lanes)).map(pick).collect::<Vec<_>>());
            let bytes =
                lanes[index].iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(ty.scalar.bytes() as usize));
            input[1 + index * OPERAND_BYTES..].iter_mut().zip(bytes).for_each(|(to, byte)| *to = byte);
        }
        let mut output = [GUARD; 2 * OPERAND_BYTES];
        code.run(input.as_ptr(), output.as_mut_ptr());
        let (written, rest) = output.split_at(ty.bytes() as usize);
        assert!(rest.iter().all(|&byte| byte == GUARD), "{back_end}: {name} on {operands:?} wrote too far");
        let without_payload =
            |bits: u64| if ty.scalar.is_float() && eval::float(ty.scalar, bits).is_nan() { u64::MAX } else { bits };
        let actual = written
            .chunks(ty.scalar.bytes() as usize)
            .map(|lane| lane.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)));
        let [actual, expected] = [actual.collect(), expected(&lanes)]
            .map(|lanes: Vec<u64>| lanes.into_iter().map(without_payload).collect::<Vec<_>>());
        assert_eq!(actual, expected, "{back_end}: {name} on {operands:?} of {lanes:x?}");
    }
}

/// The same for an operation that treats each lane alike, at every lane count.
fn check_lanewise(
    name: &str,
    operands: &[Scalar],
    emit: impl Fn(&mut Builder, &[Value]) -> Value,
    expected: impl Fn(&[u64]) -> u64,
) {
    for lanes in LANE_COUNTS {
        let types: Vec<_> = operands.iter().map(|&scalar| Type { scalar, lanes }).collect();
        let of_lane = |operands: &[Vec<u64>], lane: usize| {
            expected(&operands.iter().map(|lanes| lanes[lane]).collect::<Vec<_>>())
        };
        check(name, &types, &emit, |operands| (0..lanes.into()).map(|lane| of_lane(operands, lane)).collect());
    }
}

#[test]
fn unary_operations() {
    use UnaryOp::*;
    for (ops, types) in
        [(&[FNeg, FAbs, Sqrt, Floor, Ceil, Trunc, Rint][..], &FLOATS[..]), (&[Clz, Ctz, Popcount], &INTEGERS)]
    {
        for (&op, &ty) in ops.iter().flat_map(|op| types.iter().map(move |ty| (op, ty))) {
            check_lanewise(
                &format!("{op:?}"),
                &[ty],
                |out, args| out.unary(op, args[0]),
                |args| eval::unary(op, ty, args[0]),
            );
        }
    }
}

#[test]
fn binary_operations() {
    use BinaryOp::*;
    let on_integers = [
        Add, Sub, Mul, SMulHi, UMulHi, SDiv, UDiv, SRem, URem, And, Or, Xor, Shl, LShr, AShr, Rotl, SMin, SMax, UMin,
        UMax,
    ];
    for (ops, types) in [(&[FAdd, FSub, FMul, FDiv][..], &FLOATS[..]), (&on_integers, &INTEGERS)] {
        for (&op, &ty) in ops.iter().flat_map(|op| types.iter().map(move |ty| (op, ty))) {
            check_lanewise(
                &format!("{op:?}"),
                &[ty; 2],
                |out, args| out.binary(op, args[0], args[1]),
                |args| eval::binary(op, ty, args[0], args[1]),
            );
        }
    }
    for ty in FLOATS {
        check_lanewise(
            "fma",
            &[ty; 3],
            |out, args| out.emit(Op::Fma, out.type_of(args[0]), args),
            |args| eval::fma(ty, args[0], args[1], args[2]),
        );
    }
}

#[test]
fn shifts_by_one_count() {
    for op in [BinaryOp::Shl, BinaryOp::LShr, BinaryOp::AShr, BinaryOp::Rotl] {
        for ty in INTEGERS {
            for count in [3, 8, 24] {
                check_lanewise(
                    &format!("{op:?} {count}"),
                    &[ty],
                    |out, args| out.binary_constant(op, args[0], count),
                    |args| eval::binary(op, ty, args[0], count),
                );
            }
            let emit = |out: &mut Builder, args: &[Value]| {
                let counts = out.splat(args[1], 8);
                out.binary(op, args[0], counts)
            };
            let expected =
                |args: &[Vec<u64>]| args[0].iter().map(|&lane| eval::binary(op, ty, lane, args[1][0])).collect();
            check(&format!("{op:?}"), &[Type::of(ty).with_lanes(8), Type::of(ty)], emit, expected);
        }
    }
}

#[test]
fn casts() {
    use CastOp::*;
    let all = || INTEGERS.into_iter().chain(FLOATS);
    for (from, to) in all().flat_map(|from| all().map(move |to| (from, to))).filter(|(from, to)| from != to) {
        let ops: &[CastOp] = match (from.is_float(), to.is_float()) {
            (true, true) => &[FloatResize],
            (true, false) => &[FloatToSigned, FloatToUnsigned],
            (false, true) => &[SignedToFloat, UnsignedToFloat],
            _ if from.bits() < to.bits() => &[ZeroExtend, SignExtend],
            _ => &[Truncate],
        };
        for &op in ops {
            let emit = |out: &mut Builder, args: &[Value]| out.cast(op, out.type_of(args[0]).with_scalar(to), args[0]);
            check_lanewise(&format!("{op:?} to {to:?}"), &[from], emit, |args| eval::cast(op, from, to, args[0]));
        }
    }
}

#[test]
fn comparisons_and_masks_of_every_width() {
    use Condition::*;
    for (conditions, types) in [(&[FEq, FNe, FLt, FLe][..], &FLOATS[..]), (&[Eq, Ne, SLt, SLe, ULt, ULe], &INTEGERS)] {
        for &ty in types {
            for (index, &condition) in conditions.iter().enumerate() {
                let (other, holds) =
                    (INTEGERS[index % 4], |args: &[u64]| eval::compare(condition, ty, args[0], args[1]));
                let select = |out: &mut Builder, args: &[Value]| {
                    let mask = out.compare(condition, args[0], args[1]);
                    out.select(mask, args[0], args[1])
                };
                check_lanewise(&format!("select by {condition:?}"), &[ty; 2], select, |args| {
                    args[usize::from(!holds(args))]
                });
                let mixed = |out: &mut Builder, args: &[Value]| {
                    let masks = [out.compare(condition, args[0], args[1]), out.compare_constant(SLt, args[2], 5)];
                    let (either, extended) = (out.binary(BinaryOp::Xor, masks[0], masks[1]), out.type_of(args[2]));
                    let extended = out.cast(CastOp::ZeroExtend, extended, masks[0]);
                    out.select(either, args[2], extended)
                };
                let expected = |args: &[u64]| {
                    if holds(args) != (eval::signed(other, args[2]) < 5) { args[2] } else { holds(args).into() }
                };
                check_lanewise(&format!("masks of {condition:?}"), &[ty, ty, other], mixed, expected);
            }
            for lanes in [2, 4, 8, 16, 32, 64] {
                let emit = |out: &mut Builder, args: &[Value]| {
                    let mask = out.compare(conditions[2], args[0], args[1]);
                    out.emit(Op::MaskBits, Type::I64, &[mask])
                };
                let bit = |args: &[Vec<u64>], lane: usize| {
                    u64::from(eval::compare(conditions[2], ty, args[0][lane], args[1][lane])) << lane
                };
                check("mask bits", &[Type { scalar: ty, lanes }; 2], emit, |args| {
                    vec![(0..lanes.into()).map(|lane| bit(args, lane)).sum()]
                });
            }
        }
    }
}

#[test]
fn rearranging_lanes() {
    for (scalar, lanes) in
        INTEGERS.into_iter().chain(FLOATS).flat_map(|scalar| LANE_COUNTS[1..].iter().map(move |&lanes| (scalar, lanes)))
    {
        let (ty, count) = (Type { scalar, lanes }, usize::from(lanes));
        for weave in [Weave::Evens, Weave::Odds, Weave::ZipLow, Weave::ZipHigh].into_iter().filter(|_| lanes != 3) {
            let expected =
                |args: &[Vec<u64>]| (0..count).map(|lane| args.concat()[weave.source(lane, count)]).collect();
            check(&format!("{weave:?}"), &[ty; 2], |out, args| out.emit(Op::Weave(weave), ty, args), expected);
        }
        let source = |lane: usize| (lane % 2, (lane * 7 + 1) % count);
        let swizzle = |out: &mut Builder, args: &[Value]| {
            let picked: Vec<_> = (0..count).map(source).map(|(arg, lane)| out.extract(args[arg], lane as u8)).collect();
            let built = out.build(&picked);
            out.insert(built, lanes - 1, args[2])
        };
        let expected = |args: &[Vec<u64>]| {
            (0..count - 1).map(source).map(|(arg, lane)| args[arg][lane]).chain([args[2][0]]).collect()
        };
        check("swizzle", &[ty, ty, ty.lane()], swizzle, expected);
        check("splat", &[ty.lane()], |out, args| out.splat(args[0], lanes), |args| vec![args[0][0]; count]);
    }
}

#[test]
fn any_choice_of_lanes_from_three_vectors() {
    let mut random = fastrand::Rng::with_seed(1);
    for (scalar, lanes) in INTEGERS.into_iter().flat_map(|scalar| [4, 16, 64].map(|lanes| (scalar, lanes))) {
        for (sources, run) in [(1, 1), (1, 4), (2, 1), (2, 2), (3, 1)] {
            let runs = std::iter::repeat_with(|| (random.usize(..sources), random.u8(..lanes) / run * run));
            let picks = runs.flat_map(|(source, first)| (first..first + run).map(move |lane| (source, lane)));
            let picks = Vec::from_iter(picks.take(lanes.into()));
            let emit = |out: &mut Builder, args: &[Value]| {
                let picked = Vec::from_iter(picks.iter().map(|&(source, lane)| out.extract(args[source], lane)));
                out.build(&picked)
            };
            let expected =
                |args: &[Vec<u64>]| picks.iter().map(|&(source, lane)| args[source][usize::from(lane)]).collect();
            check(&format!("{picks:?}"), &[Type { scalar, lanes }; 3], emit, expected);
        }
    }
}

#[test]
fn fused_operations_take_in_negations_and_logic_takes_in_logic() {
    for (ty, signs) in FLOATS.into_iter().flat_map(|ty| (1..8).map(move |signs| (ty, signs))) {
        let is_negated = |index: usize| signs >> index & 1 == 1;
        let emit = |out: &mut Builder, args: &[Value]| {
            let args = [0, 1, 2].map(|at| if is_negated(at) { out.unary(UnaryOp::FNeg, args[at]) } else { args[at] });
            let first = out.emit(Op::Fma, out.type_of(args[0]), &args);
            out.emit(Op::Fma, out.type_of(first), &[first, args[1], args[0]])
        };
        check_lanewise("negated fma", &[ty; 3], emit, |args| {
            let [a, b, c] =
                [0, 1, 2].map(|at| if is_negated(at) { eval::unary(UnaryOp::FNeg, ty, args[at]) } else { args[at] });
            eval::fma(ty, eval::fma(ty, a, b, c), b, a)
        });
    }
    for [inner, outer] in [[BinaryOp::And, BinaryOp::Xor], [BinaryOp::Xor, BinaryOp::Or], [BinaryOp::Or, BinaryOp::And]]
    {
        let emit = |out: &mut Builder, args: &[Value]| {
            let first = out.binary(inner, args[0], args[1]);
            out.binary(outer, args[2], first)
        };
        let ty = Scalar::I32;
        check_lanewise("logic", &[ty; 3], emit, |args| {
            eval::binary(outer, ty, args[2], eval::binary(inner, ty, args[0], args[1]))
        });
    }
}
