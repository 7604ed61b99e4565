//! Does `half` arithmetic in `float`, leaving `F16` as a type that is only stored, moved and perhaps converted.
//!
//! A `float` has more than twice the digits, so rounding its result again gives what rounding once would. Each result
//! is written both as bits and as a `float` *twin* of the same value. The next operation takes the twin, and whichever
//! form stays unused is dead code. No step depends on how `float` denormals are treated.

use crate::copier;
use crate::emitter::Emitter;
use cranecl_ir::BinaryOp::*;
use cranecl_ir::*;
use rustc_hash::FxHashMap;

const SIGN: u64 = 1 << 31;
const EXPONENT: u64 = 0xff << 23;
/// The bits by which a `float`'s significand is longer.
const EXTRA_DIGITS: u64 = 13;
/// By how much a `float`'s exponent reaches further.
const EXTRA_RANGE: i32 = 112;
const LEAST_NORMAL: u64 = power_of_two(-14);
/// What the greatest `half` is followed by.
const OVERFLOW: u64 = power_of_two(16);
const QUIET_BIT: u64 = 1 << 9;

const fn power_of_two(exponent: i32) -> u64 {
    ((127 + exponent) as u64) << 23
}

pub fn expand_halves(module: &Module, target: &Target, body: Body) -> Body {
    if body.values.values().all(|instruction| instruction.ty.scalar != Scalar::F16) {
        return body;
    }
    let mut expander = Expander { twins: FxHashMap::default(), has_conversions: target.is_rich };
    super::tidy(module, copier::rewrite(module, &body, &Flow::new(&body), &mut expander))
}

struct Expander {
    /// Whether the target converts between `half` and `float` by itself.
    has_conversions: bool,
    twins: FxHashMap<Value, Value>,
}

impl copier::Rewrite for Expander {
    fn instruction(&mut self, out: &mut Emitter, source: &Body, value: Value, args: &[Value]) -> Value {
        let Instruction { op, ty, .. } = source[value];
        let is_half = |out: &Emitter, value: Value| out.type_of(value).scalar == Scalar::F16;
        let (gives_half, takes_half) = (ty.scalar == Scalar::F16, args.iter().any(|&arg| is_half(out, arg)));
        let wide = ty.with_scalar(Scalar::F32);
        let has_twins = args.iter().all(|&arg| !is_half(out, arg) || self.has_twin(out, arg));
        let in_float = |this: &Self, out: &mut Emitter, op: Op, ty: Type| {
            let args: Values = args.iter().map(|&arg| this.widened(out, arg)).collect();
            out.emit(op, ty, &args)
        };
        let unrounded = match op {
            _ if !gives_half && !takes_half => return out.emit(op, ty, args),
            Op::Cast(CastOp::Bitcast) => return out.emit(op, ty, args),
            Op::Cast(CastOp::FloatResize) if ty.scalar == Scalar::F32 => return self.widened(out, args[0]),
            Op::Compare(_) | Op::Cast(_) if !gives_half => return in_float(self, out, op, ty),
            Op::Cast(CastOp::FloatResize) if out.type_of(args[0]) == wide => args[0],
            Op::Cast(CastOp::FloatResize) => double_to_odd(out, args[0]),
            Op::Fma => {
                let [a, b, c] = [0, 1, 2].map(|index| self.widened(out, args[index]));
                let product = out.binary(FMul, a, b);
                sum_to_odd(out, product, c)
            }
            // These only move bits, and a NaN's are kept unless it is the result of arithmetic.
            Op::Unary(UnaryOp::FNeg | UnaryOp::FAbs)
            | Op::Select
            | Op::Splat
            | Op::Build
            | Op::Extract(_)
            | Op::Insert(_)
                if has_twins =>
            {
                let twin = in_float(self, out, op, wide);
                return self.with_twin(out, twin, twin);
            }
            Op::Unary(UnaryOp::FNeg) => return on_bits(out, Xor, args[0], SIGN >> 16),
            Op::Unary(UnaryOp::FAbs) => return on_bits(out, And, args[0], !(SIGN >> 16)),
            Op::Unary(_) | Op::Binary(_) | Op::Cast(_) => in_float(self, out, op, wide),
            _ => return out.emit(op, ty, args),
        };
        let twin = match self.has_conversions {
            true => {
                let half = out.cast(CastOp::FloatResize, ty, unrounded);
                out.cast(CastOp::FloatResize, wide, half)
            }
            false => rounded(out, unrounded),
        };
        self.with_twin(out, unrounded, twin)
    }
}

impl Expander {
    fn has_twin(&self, out: &Emitter, half: Value) -> bool {
        self.twins.contains_key(&half)
            || out.body.constant(half).is_some_and(|bits| !eval::float(Scalar::F16, bits).is_nan())
    }

    fn with_twin(&mut self, out: &mut Emitter, unrounded: Value, twin: Value) -> Value {
        let half = match self.has_conversions {
            true => out.cast(CastOp::FloatResize, out.type_of(twin).with_scalar(Scalar::F16), unrounded),
            false => to_half(out, unrounded),
        };
        // A constant may be used anywhere, so it must not be tied to a twin that stands in a block.
        if !out.body[half].op.is_floating() {
            self.twins.entry(half).or_insert(twin);
        }
        half
    }

    /// Anything that is no `half` stays as it is.
    fn widened(&self, out: &mut Emitter, value: Value) -> Value {
        match self.twins.get(&value) {
            Some(&twin) => twin,
            None if out.type_of(value).scalar != Scalar::F16 => value,
            None if self.has_conversions => {
                out.cast(CastOp::FloatResize, out.type_of(value).with_scalar(Scalar::F32), value)
            }
            None => to_float(out, value),
        }
    }
}

fn as_scalar(out: &mut Emitter, scalar: Scalar, value: Value) -> Value {
    out.cast(CastOp::Bitcast, out.type_of(value).with_scalar(scalar), value)
}

/// An integer operation on a float's bits.
fn on_bits(out: &mut Emitter, op: BinaryOp, float: Value, constant: u64) -> Value {
    let ty = out.type_of(float).scalar;
    let bits = as_scalar(out, Scalar::integer(ty.bits()), float);
    let bits = out.binary_constant(op, bits, constant);
    as_scalar(out, ty, bits)
}

fn with_sign(out: &mut Emitter, float: Value, sign: Value) -> Value {
    let bits = as_scalar(out, Scalar::I32, float);
    let bits = out.binary(Or, bits, sign);
    as_scalar(out, Scalar::F32, bits)
}

fn to_float(out: &mut Emitter, half: Value) -> Value {
    let bits = as_scalar(out, Scalar::I16, half);
    let bits = out.resize(bits, Scalar::I32, CastOp::SignExtend);
    let bits = out.binary_constant(Shl, bits, EXTRA_DIGITS);
    let sign = out.binary_constant(And, bits, SIGN);
    // With the exponent's three new bits set, infinity and NaN are right already and stay so when the rest are scaled.
    let raised = out.binary_constant(Or, bits, 7 << 28);
    let raised = out.binary(Xor, raised, sign);
    let raised = as_scalar(out, Scalar::F32, raised);
    let normal = out.binary_constant(FMul, raised, power_of_two(-EXTRA_RANGE));
    // A denormal has got a leading one that it lacks. Only for those is this the smaller.
    let doubled = out.binary(FAdd, normal, normal);
    let denormal = out.binary_constant(FSub, doubled, LEAST_NORMAL);
    let [normal, denormal] = [normal, denormal].map(|each| as_scalar(out, Scalar::I32, each));
    let magnitude = out.binary(SMin, normal, denormal);
    with_sign(out, magnitude, sign)
}

/// The nearest `half`, as a `float`.
fn rounded(out: &mut Emitter, float: Value) -> Value {
    let bits = as_scalar(out, Scalar::I32, float);
    let exponent = out.binary_constant(And, bits, EXPONENT);
    let exponent = out.binary_constant(SMax, exponent, LEAST_NORMAL);
    let exponent = out.binary_constant(SMin, exponent, OVERFLOW);
    // Beside a number 1.5 * 2^13 times as great, the extra digits are rounded off.
    let great = out.binary_constant(Add, exponent, EXTRA_DIGITS << 23 | 1 << 22);
    let great = as_scalar(out, Scalar::F32, great);
    let sum = out.binary(FAdd, float, great);
    let short = out.binary(FSub, sum, great);
    let overflowed = out.binary_constant(FMul, short, power_of_two(EXTRA_RANGE));
    let result = out.binary_constant(FMul, overflowed, power_of_two(-EXTRA_RANGE));
    let sign = out.binary_constant(And, bits, SIGN);
    with_sign(out, result, sign)
}

fn to_half(out: &mut Emitter, float: Value) -> Value {
    let bits = as_scalar(out, Scalar::I32, float);
    let magnitude = out.binary_constant(And, bits, !SIGN);
    let finite = out.binary_constant(SMin, magnitude, OVERFLOW);
    let exponent = out.binary_constant(And, finite, EXPONENT);
    let exponent = out.binary_constant(SMax, exponent, LEAST_NORMAL);
    // The low bits of this sum are the rounded significand, whose leading one carries into the exponent.
    let great = out.binary_constant(Add, exponent, EXTRA_DIGITS << 23);
    let [addend, finite] = [great, finite].map(|each| as_scalar(out, Scalar::F32, each));
    let sum = out.binary(FAdd, finite, addend);
    let sum = as_scalar(out, Scalar::I32, sum);
    let significand = out.binary(Xor, sum, great);
    let exponent = out.binary_constant(LShr, exponent, EXTRA_DIGITS);
    let half = out.binary(Add, significand, exponent);
    let half = out.binary_constant(Sub, half, LEAST_NORMAL >> EXTRA_DIGITS);

    let infinity = out.constant(out.type_of(bits), EXPONENT);
    let is_nan = out.compare(Condition::SLt, infinity, magnitude);
    let is_nan = out.resize(is_nan, Scalar::I32, CastOp::SignExtend);
    let quiet = out.binary_constant(And, is_nan, QUIET_BIT);
    let sign = out.binary(Xor, bits, magnitude);
    let sign = out.binary_constant(LShr, sign, 16);
    let half = [quiet, sign].into_iter().fold(half, |half, more| out.binary(Or, half, more));
    let half = out.resize(half, Scalar::I16, CastOp::Truncate);
    as_scalar(out, Scalar::F16, half)
}

/// Truncates, and sets the last bit if that is inexact, so that the result can be rounded again. Beyond a `float`'s range
/// this fails, but the nearest `half` is zero or infinite there anyway.
fn double_to_odd(out: &mut Emitter, double: Value) -> Value {
    const DROPPED: u64 = (1 << (f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS)) - 1;
    let bits = as_scalar(out, Scalar::I64, double);
    let dropped = out.binary_constant(And, bits, DROPPED);
    let carry = out.binary_constant(Add, dropped, DROPPED);
    let odd = out.binary(Or, bits, carry);
    let short = out.binary_constant(And, odd, !DROPPED);
    let short = as_scalar(out, Scalar::F64, short);
    out.cast(CastOp::FloatResize, out.type_of(double).with_scalar(Scalar::F32), short)
}

/// Likewise for a sum.
fn sum_to_odd(out: &mut Emitter, a: Value, b: Value) -> Value {
    let sum = out.binary(FAdd, a, b);
    let b_share = out.binary(FSub, sum, a);
    let a_share = out.binary(FSub, sum, b_share);
    let [a_error, b_error] = [(a, a_share), (b, b_share)].map(|(whole, share)| out.binary(FSub, whole, share));
    let error = out.binary(FAdd, a_error, b_error);
    let (outwards, zero) = (out.binary(FMul, error, sum), out.constant(out.type_of(sum), 0));
    let [is_further, is_nearer] =
        [(outwards, zero), (zero, outwards)].map(|(less, more)| out.compare(Condition::FLt, less, more));
    let bits = as_scalar(out, Scalar::I32, sum);
    let back = out.resize(is_further, Scalar::I32, CastOp::SignExtend);
    let truncated = out.binary(Add, bits, back);
    let is_inexact = out.binary(Or, is_further, is_nearer);
    let last = out.resize(is_inexact, Scalar::I32, CastOp::ZeroExtend);
    let odd = out.binary(Or, truncated, last);
    as_scalar(out, Scalar::F32, odd)
}
