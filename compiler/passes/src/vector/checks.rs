//! The vector forms of the checking mode's two operations.

use super::widen::Widener;
use cranecl_ir::*;

/// Limits are far below 2^63, so lanes this close can't wrap around to reach one.
const MAX_STRIDE: u64 = 1 << 32;

impl Widener<'_> {
    /// True only if it holds in every active lane.
    pub(super) fn within(&mut self, align: u16, offset: Value, limit: Value) -> Value {
        let stride = self.shape(offset).linear().map(|linear| linear.stride).filter(|stride| {
            self.shape(limit).is_uniform() && stride % i64::from(align) == 0 && stride.unsigned_abs() < MAX_STRIDE
        });
        if let Some(stride) = stride {
            let (first, limit) = (self.base(offset), self.base(limit));
            let span = stride * i64::from(self.lanes.count - 1);
            let lowest = self.out.binary_constant(BinaryOp::Add, first, span.min(0) as u64);
            // Unlike a test of the other end, this can leave a loop.
            let room = self.out.binary_constant(BinaryOp::Sub, limit, span.unsigned_abs());
            let room = if span == 0 { limit } else { self.out.binary_constant(BinaryOp::SMax, room, 0) };
            return self.out.emit(Op::Within(align), Type::BOOL, &[lowest, room]);
        }
        // Without unsigned comparisons of 64 bits, it is cheaper to gather every fault in the sign bit.
        let (offsets, limits, out) = (self.vector(offset), self.vector(limit), &mut self.out);
        let last = out.binary_constant(BinaryOp::Sub, limits, 1);
        let spare = out.binary(BinaryOp::Sub, last, offsets);
        let mut faults = out.binary(BinaryOp::Or, spare, offsets);
        if known_zeros(self.source, offset, 4) < align.trailing_zeros() {
            let excess = out.binary_constant(BinaryOp::And, offsets, u64::from(align) - 1);
            let zero = out.constant(out.type_of(excess), 0);
            let negated = out.binary(BinaryOp::Sub, zero, excess);
            faults = out.binary(BinaryOp::Or, faults, negated);
        }
        let fails = out.compare_constant(Condition::SLt, faults, 0);
        let mut bits = self.bits(fails);
        if let Some(mask) = self.mask {
            let active = self.bits(mask);
            bits = self.out.binary(BinaryOp::And, bits, active);
        }
        self.out.compare_constant(Condition::Eq, bits, 0)
    }

    /// One call for all the active lanes.
    pub(super) fn counted(&mut self, value: Value) {
        let Instruction { op, ty, ref args, .. } = self.source[value];
        let mut args: Values = args.iter().map(|&arg| self.base(arg)).collect();
        args[HOST_OPERANDS - 1] = match self.mask {
            Some(mask) => {
                let bits = self.bits(mask);
                self.out.unary(UnaryOp::Popcount, bits)
            }
            None => self.out.constant(Type::I64, self.lanes.count.into()),
        };
        let result = self.out.emit(op, ty, &args);
        self.values[value] = Some(self.out.splat(result, self.lanes.count));
    }
}

/// The low bits that are surely zero.
fn known_zeros(body: &Body, value: Value, depth: u32) -> u32 {
    let Instruction { op, ref args, .. } = body[value];
    let of = |index: usize| if depth == 0 { 0 } else { known_zeros(body, args[index], depth - 1) };
    match op {
        Op::Const(bits) => bits.trailing_zeros(),
        Op::Binary(BinaryOp::Add | BinaryOp::Sub) => of(0).min(of(1)),
        Op::Binary(BinaryOp::Mul) => of(0) + of(1),
        Op::Binary(BinaryOp::Shl) => of(0) + body.constant(args[1]).map_or(0, |count| count as u32 % 64),
        _ => 0,
    }
}
