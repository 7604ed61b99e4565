//! The vector forms of the checking mode's operations.

use super::widen::Widener;
use crate::checked::{journal::first_word, known_zeros};
use cranecl_ir::journal::{Data, Layout};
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
        if known_zeros(self.source, offset) < align.trailing_zeros() {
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
        self.values[value] = Some(self.out.emit(op, ty, &args));
    }

    /// One entry for all the active lanes.
    pub(super) fn journalled(&mut self, value: Value) {
        let &[code, item, position, datum, ..] = &self.source[value].args[..] else { unreachable!("it has more") };
        let (zero, all) = (self.out.constant(Type::I64, 0), self.out.constant(Type::I64, self.all_bits()));
        let (active, mut tail) = (self.mask.map_or(all, |mask| self.bits(mask)), Values::new());
        let lists_items = self.shape(item).linear().is_none_or(|linear| linear.stride != 1);
        let first_item = if lists_items { zero } else { self.base(item) };
        if lists_items {
            let items = self.vector(item);
            tail.push(self.out.resize(items, Scalar::I32, CastOp::Truncate));
        }
        let stride = self.shape(position).linear().and_then(|linear| i16::try_from(linear.stride).ok());
        let start = stride.map_or(zero, |_| self.start_by_active_lane(position));
        tail.extend(stride.is_none().then(|| self.vector(position)));
        let data = if self.source.constant(datum) == Some(0) {
            Data::Zero
        } else if self.shape(datum).is_uniform() {
            tail.push(self.base(datum));
            Data::Shared
        } else {
            let narrow = match self.source[datum] {
                Instruction { op: Op::Cast(CastOp::ZeroExtend), ref args, .. }
                    if self.source[args[0]].ty != Type::BOOL =>
                {
                    args[0]
                }
                _ => datum,
            };
            tail.push(self.vector(narrow));
            Data::Listed(self.source[narrow].ty.bytes() as u8)
        };
        let layout = Layout { lanes: self.lanes.count, lists_items, stride, data };
        let head = [first_word(&mut self.out, layout, first_item), self.base(code), start, active];
        self.out.emit(Op::Append, Type::VOID, &[&head[..], &tail].concat());
    }
}
