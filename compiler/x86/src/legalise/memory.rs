//! Accesses of three lanes, and the atomics that are not one instruction.

use super::Legaliser;
use cranecl_ir::*;

impl Legaliser {
    pub(super) fn memory(&mut self, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
        let pointer = args[0];
        Some(match op {
            Op::Load(access) if ty.lanes == 3 => {
                let third = self.pointer_offset(pointer, (2 * ty.scalar.bytes()).into());
                let (pair, third) = (self.load(ty.with_lanes(2), pointer, access), self.load(ty.lane(), third, access));
                let lanes = [self.extract(pair, 0), self.extract(pair, 1), third];
                self.build(&lanes)
            }
            Op::Store(access) if self.type_of(args[1]).lanes == 3 => {
                let [first, second, third] = [0, 1, 2].map(|lane| self.lane_of(args[1], lane));
                let pair = self.build(&[first, second]);
                self.store(pointer, pair, access);
                let pointer = self.pointer_offset(pointer, self.type_of(pair).bytes().into());
                self.emit(op, ty, &[pointer, third])
            }
            Op::Within(align) => {
                // Rotating puts a misaligned offset's low bits on top, so one comparison tests both.
                let shift = u64::from(align.trailing_zeros());
                let [offset, limit] = if shift == 0 {
                    [args[0], args[1]]
                } else {
                    let rounded = self.binary_constant(BinaryOp::Add, args[1], u64::from(align) - 1);
                    [
                        self.binary_constant(BinaryOp::Rotl, args[0], 64 - shift),
                        self.binary_constant(BinaryOp::LShr, rounded, shift),
                    ]
                };
                self.compare(Condition::ULt, offset, limit)
            }
            Op::Atomic(operation, order, scope) => self.atomic(operation, order, scope, ty, args)?,
            _ => return None,
        })
    }

    fn atomic(
        &mut self,
        operation: AtomicOp,
        order: MemoryOrder,
        scope: MemoryScope,
        ty: Type,
        args: &[Value],
    ) -> Option<Value> {
        let (pointer, access) = (args[0], Access { align: 1, volatile: true });
        // Only the running thread sees these.
        let is_own =
            matches!(self.type_of(pointer).scalar, Scalar::Pointer(AddressSpace::Local | AddressSpace::Private));
        let with = |operation: AtomicOp| Op::Atomic(operation, order, scope);
        Some(match operation {
            AtomicOp::Load => self.load(ty, pointer, access),
            AtomicOp::Store if is_own || order == MemoryOrder::Relaxed => self.emit(Op::Store(access), ty, args),
            AtomicOp::Store => self.emit(with(AtomicOp::Exchange), self.type_of(args[1]), args),
            _ if is_own => {
                let old = self.load(ty, pointer, access);
                let new = self.updated(operation, old, &args[1..]);
                self.store(pointer, new, access);
                old
            }
            AtomicOp::Add | AtomicOp::Exchange | AtomicOp::CompareExchange => return None,
            AtomicOp::Sub => {
                let zero = self.constant(ty, 0);
                let negated = self.binary(BinaryOp::Sub, zero, args[1]);
                self.emit(with(AtomicOp::Add), ty, &[pointer, negated])
            }
            _ => {
                let (first, is_cold) = (self.load(ty, pointer, access), self.out.body[self.out.block].cold);
                let [attempt, done] =
                    [(); 2].map(|()| self.out.body.blocks.push(BlockData { cold: is_cold, ..BlockData::default() }));
                let expected = self.out.body.add_param(attempt, ty);
                self.out.jump(attempt, &[first]);
                self.out.block = attempt;
                let new = self.updated(operation, expected, &args[1..]);
                let found = self.emit(with(AtomicOp::CompareExchange), ty, &[pointer, expected, new]);
                let has_changed = self.compare(Condition::Ne, found, expected);
                self.out.branch(has_changed, Edge { target: attempt, args: Values::from_slice(&[found]) }, done);
                self.out.block = done;
                found
            }
        })
    }

    fn updated(&mut self, operation: AtomicOp, old: Value, operands: &[Value]) -> Value {
        let op = match operation {
            AtomicOp::Load | AtomicOp::Store | AtomicOp::Exchange => return operands[0],
            AtomicOp::CompareExchange => {
                let is_expected = self.compare(Condition::Eq, old, operands[0]);
                return self.select(is_expected, operands[1], old);
            }
            AtomicOp::FAdd => {
                let ty = self.type_of(old);
                let [a, b] = [old, operands[0]]
                    .map(|bits| self.cast(CastOp::Bitcast, Type::of(Scalar::float(ty.scalar.bits())), bits));
                let sum = self.binary(BinaryOp::FAdd, a, b);
                return self.cast(CastOp::Bitcast, ty, sum);
            }
            AtomicOp::Add => BinaryOp::Add,
            AtomicOp::Sub => BinaryOp::Sub,
            AtomicOp::And => BinaryOp::And,
            AtomicOp::Or => BinaryOp::Or,
            AtomicOp::Xor => BinaryOp::Xor,
            AtomicOp::SMin => BinaryOp::SMin,
            AtomicOp::SMax => BinaryOp::SMax,
            AtomicOp::UMin => BinaryOp::UMin,
            AtomicOp::UMax => BinaryOp::UMax,
        };
        self.binary(op, old, operands[0])
    }
}
