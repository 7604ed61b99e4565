//! Shifts and bit counts on vectors. Cranelift has shifts only by one count, and counts only the ones in bytes.

use super::{Parts, Translator, vector_type};
use cranecl_ir::BinaryOp::*;
use cranecl_ir::*;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};

const FRACTION_BITS: u64 = 23;
const EXPONENT_BIAS: u64 = 127;

impl Translator<'_> {
    pub(super) fn shift(&mut self, op: BinaryOp, args: &[Value], ty: Type) -> Parts {
        let (lane_bytes, known) = (ty.scalar.bytes() as usize, self.body.constant(args[1]));
        if let Some(count) = known.filter(|count| op == Rotl && count % 8 == 0) {
            let back = lane_bytes - count as usize / 8 % lane_bytes;
            return self.by_parts(&args[..1], ty, |this, args| {
                this.shuffle_bytes([args[0]; 2], |at| at - at % lane_bytes + (at + back) % lane_bytes)
            });
        }
        let count = match (known, self.body[args[1]].op) {
            (Some(count), _) => self.constant(types::I32, count),
            (None, Op::Splat) => self.extract(args[1], 0),
            _ if ty.scalar == Scalar::I32 => {
                return self.by_parts(args, ty, |this, args| this.shift_by_product(op, args[0], args[1]));
            }
            _ => {
                let args = [args[0], args[1]].map(|arg| self.lowered(arg));
                return self.by_lanes(Op::Binary(op), &args, ty);
            }
        };
        if op != Rotl {
            return self.by_parts(&args[..1], ty, |this, args| this.plain(Op::Binary(op), &[args[0], count]));
        }
        let rest = match known {
            Some(count) => self.constant(types::I32, count.wrapping_neg() % u64::from(ty.scalar.bits())),
            None => self.out.ins().ineg(count),
        };
        self.by_parts(&args[..1], ty, |this, args| {
            let (high, low) = (this.out.ins().ishl(args[0], count), this.out.ins().ushr(args[0], rest));
            this.out.ins().bor(high, low)
        })
    }

    /// A shift by each lane's own count is a product with a power of two, which a float's exponent gives.
    fn shift_by_product(&mut self, op: BinaryOp, part: clif::Value, counts: clif::Value) -> clif::Value {
        let counts = self.with_constant(And, counts, 31);
        let exponents = if matches!(op, Shl | Rotl) { counts } else { self.with_constant(Xor, counts, 31) };
        let biased = self.with_constant(Add, exponents, EXPONENT_BIAS);
        let floats = self.with_constant(Shl, biased, FRACTION_BITS);
        let floats = self.bitcast(types::F32X4, floats);
        // x86's conversion gives the top bit on overflow, which is just 2^31.
        let ins = self.out.ins();
        let powers = if cfg!(target_arch = "x86_64") {
            ins.x86_cvtt2dq(types::I32X4, floats)
        } else {
            ins.fcvt_to_uint_sat(types::I32X4, floats)
        };
        if op == Shl {
            return self.out.ins().imul(part, powers);
        }
        let signs = (op == AShr).then(|| self.with_constant(AShr, part, 31));
        let part = signs.map_or(part, |signs| self.out.ins().bxor(part, signs));
        let products = self.wide_products([part, powers], false);
        if op == Rotl {
            let [low, high] = [0, 1].map(|half| self.shuffle(Scalar::I32, products, |lane| 2 * lane + half));
            return self.out.ins().bor(low, high);
        }
        let quotients = products.map(|product| self.with_constant(LShr, product, 31));
        let shifted = self.shuffle(Scalar::I32, quotients, |lane| 2 * lane);
        signs.map_or(shifted, |signs| self.out.ins().bxor(shifted, signs))
    }

    pub(super) fn count_ones(&mut self, scalar: Scalar, part: clif::Value) -> clif::Value {
        let bytes = self.bitcast(types::I8X16, part);
        let counts = self.out.ins().popcnt(bytes);
        let mut sums = self.bitcast(vector_type(scalar), counts);
        for distance in [8, 16, 32].into_iter().filter(|&distance| distance < scalar.bits()) {
            let raised = self.with_constant(Shl, sums, distance.into());
            sums = self.out.ins().iadd(sums, raised);
        }
        if scalar == Scalar::I8 { sums } else { self.with_constant(LShr, sums, (scalar.bits() - 8).into()) }
    }

    pub(super) fn count_trailing_zeros(&mut self, scalar: Scalar, part: clif::Value) -> clif::Value {
        let below = self.with_constant(Sub, part, 1);
        let trailing = self.out.ins().band_not(below, part);
        self.count_ones(scalar, trailing)
    }

    /// Of 32-bit lanes, from their exponents as floats. A negative lane's sign bit makes its count 0.
    pub(super) fn count_leading_zeros(&mut self, part: clif::Value) -> clif::Value {
        // With no two ones side by side, rounding can't carry into the exponent.
        let half = self.with_constant(LShr, part, 1);
        let sparse = self.out.ins().band_not(part, half);
        let floats = self.out.ins().fcvt_from_sint(types::F32X4, sparse);
        let floats = self.bitcast(types::I32X4, floats);
        let (exponents, top) =
            (self.with_constant(LShr, floats, FRACTION_BITS), self.constant(types::I32X4, EXPONENT_BIAS + 31));
        let counts = self.out.ins().isub(top, exponents);
        let counts = self.with_constant(SMax, counts, 0);
        self.with_constant(SMin, counts, 32)
    }

    fn with_constant(&mut self, op: BinaryOp, part: clif::Value, bits: u64) -> clif::Value {
        let ty = if matches!(op, Shl | LShr | AShr) { types::I32 } else { self.out.func.dfg.value_type(part) };
        let constant = self.constant(ty, bits);
        self.plain(Op::Binary(op), &[part, constant])
    }
}
