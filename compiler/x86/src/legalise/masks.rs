//! Operations whose first operand is a `Bool` or a mask. Selection knows masks only in logic, and as a whole.

use super::Legaliser;
use cranecl_ir::BinaryOp::*;
use cranecl_ir::*;

impl Legaliser {
    pub(super) fn on_conditions(&mut self, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
        let is_known = |arg: &Value| self.out.body[*arg].op.is_floating();
        Some(match op {
            Op::Compare(condition) => {
                let differ = self.binary(Xor, args[0], args[1]);
                if condition == Condition::Ne { differ } else { self.not(differ) }
            }
            Op::Cast(op) if ty.is_vector() => {
                let if_true = if op == CastOp::SignExtend { u64::MAX } else { 1 };
                let [if_true, if_false] = [if_true, 0].map(|bits| self.constant(ty, bits));
                self.select(args[0], if_true, if_false)
            }
            Op::Select if ty.is_vector() => {
                let mask = if self.type_of(args[0]) == ty { args[0] } else { self.splat(args[0], ty.lanes) };
                let differ = self.binary(Xor, args[1], args[2]);
                let changed = self.binary(And, differ, mask);
                self.binary(Xor, changed, args[2])
            }
            Op::Extract(lane) => {
                let bits = self.emit(Op::MaskBits, Type::I64, args);
                let bit = self.binary_constant(And, bits, 1 << lane);
                self.compare_constant(Condition::Ne, bit, 0)
            }
            Op::Build if args.iter().all(is_known) => return None,
            Op::Build | Op::Insert(_) | Op::Weave(_) => {
                let args: Values = args.iter().map(|&arg| self.extended(arg, Scalar::I32, true)).collect();
                let lanes = self.emit(op, ty.with_scalar(Scalar::I32), &args);
                self.compare_constant(Condition::SLt, lanes, 0)
            }
            _ => return None,
        })
    }
}
