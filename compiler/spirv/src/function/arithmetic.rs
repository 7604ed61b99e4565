//! Arithmetic, comparisons and operations on bits. No multiply-add is fused unless the module says so.

use super::library::Argument;
use super::{Operand, Sign, Site, Translator};
use crate::error::{Result, unsupported};
use crate::types::Number;
use crate::words::Opcode::*;
use cranecl_ir::{self as ir, BinaryOp, CastOp, Condition, Emit, Op, Scalar, UnaryOp, Value};
use spirv::FPRoundingMode;

impl Translator<'_, '_> {
    fn pair(&mut self, site: &mut Site, sign: Sign) -> Result<[Value; 2]> {
        let mut next = || match sign {
            Sign::Signed => self.signed(&mut site.operands),
            Sign::Unsigned => self.number(&mut site.operands),
        };
        Ok([next()?, next()?])
    }

    fn operator(&mut self, site: &mut Site, op: BinaryOp, sign: Sign) -> Result<Value> {
        let [a, b] = self.pair(site, sign)?;
        Ok(self.binary(op, a, b))
    }

    pub(super) fn arithmetic(&mut self, site: &mut Site) -> Result<Value> {
        let rounding = self.unit.annotations.of(site.id).rounding;
        ensure!(rounding.is_none_or(|mode| mode == FPRoundingMode::RTE), "only conversions take a rounding mode");
        let op = match site.op {
            IAdd => BinaryOp::Add,
            ISub => BinaryOp::Sub,
            IMul => BinaryOp::Mul,
            UDiv => BinaryOp::UDiv,
            UMod => BinaryOp::URem,
            FAdd => BinaryOp::FAdd,
            FSub => BinaryOp::FSub,
            FMul => BinaryOp::FMul,
            FDiv => BinaryOp::FDiv,
            SDiv => return self.operator(site, BinaryOp::SDiv, Sign::Signed),
            SRem => return self.operator(site, BinaryOp::SRem, Sign::Signed),
            SNegate | FNegate => return self.negation(site),
            SMod => return self.integer_modulus(site),
            FRem | FMod => return self.float_remainder(site),
            IAddCarry | ISubBorrow | UMulExtended | SMulExtended => return self.with_high_part(site),
            VectorTimesScalar => {
                let [vector, factor] = self.pair(site, Sign::Unsigned)?;
                let factors = self.splat(factor, self.type_of(vector).lanes);
                return Ok(self.binary(BinaryOp::FMul, vector, factors));
            }
            Dot => {
                let vectors = self.pair(site, Sign::Unsigned)?;
                // An old `llvm-spirv` writes this for the integer `dot` too, and loses its signs.
                ensure!(self.type_of(vectors[0]).scalar.is_float(), "it takes only floats");
                return self.library("dot", &vectors.map(|vector| Argument::Number(vector, Sign::Signed)));
            }
            _ => return unsupported(),
        };
        self.operator(site, op, Sign::Unsigned)
    }

    fn negation(&mut self, site: &mut Site) -> Result<Value> {
        let value = self.number(&mut site.operands)?;
        if site.op == FNegate {
            return Ok(self.unary(UnaryOp::FNeg, value));
        }
        let zero = self.constant(self.type_of(value), 0);
        Ok(self.binary(BinaryOp::Sub, zero, value))
    }

    /// A remainder with its divisor's sign.
    fn integer_modulus(&mut self, site: &mut Site) -> Result<Value> {
        let [a, b] = self.pair(site, Sign::Signed)?;
        let remainder = self.binary(BinaryOp::SRem, a, b);
        let (signs, moved) = (self.binary(BinaryOp::Xor, remainder, b), self.binary(BinaryOp::Add, remainder, b));
        let (differs, is_inexact) =
            (self.compare_constant(Condition::SLt, signs, 0), self.compare_constant(Condition::Ne, remainder, 0));
        let must_move = self.binary(BinaryOp::And, differs, is_inexact);
        Ok(self.select(must_move, moved, remainder))
    }

    fn float_remainder(&mut self, site: &mut Site) -> Result<Value> {
        let [a, b] = self.pair(site, Sign::Unsigned)?;
        let floats = |values: [Value; 2]| values.map(|value| Argument::Number(value, Sign::Signed));
        let remainder = self.lanewise("fmod", &floats([a, b]))?;
        if site.op == FRem {
            return Ok(remainder);
        }
        let (signed, moved) =
            (self.lanewise("copysign", &floats([remainder, b]))?, self.binary(BinaryOp::FAdd, remainder, b));
        let is_right = self.compare(Condition::FEq, signed, remainder);
        Ok(self.select(is_right, signed, moved))
    }

    fn with_high_part(&mut self, site: &mut Site) -> Result<Value> {
        let (member, _) = self.unit.types.part(site.ty, 0)?;
        ensure!(!member.number()?.is_odd(), "it does not take integers of an odd width");
        let (a, b) = (self.of_type(&mut site.operands, member)?, self.of_type(&mut site.operands, member)?);
        let low = match site.op {
            IAddCarry => self.binary(BinaryOp::Add, a, b),
            ISubBorrow => self.binary(BinaryOp::Sub, a, b),
            _ => self.binary(BinaryOp::Mul, a, b),
        };
        let high = match site.op {
            IAddCarry => self.compare(Condition::ULt, low, a),
            ISubBorrow => self.compare(Condition::ULt, a, b),
            UMulExtended => self.binary(BinaryOp::UMulHi, a, b),
            _ => self.binary(BinaryOp::SMulHi, a, b),
        };
        let high = self.resize(high, self.type_of(a).scalar, CastOp::ZeroExtend);
        self.aggregate(site.ty, &[low, high].map(|value| Operand { value, ty: member }))
    }

    pub(super) fn relation(&mut self, site: &mut Site) -> Result<Value> {
        use Condition::*;
        // "Greater" swaps the operands, and an unordered relation is the negation of an ordered one.
        let (condition, is_swapped, is_negated) = match site.op {
            IEqual | LogicalEqual => (Eq, false, false),
            INotEqual | LogicalNotEqual => (Ne, false, false),
            ULessThan | UGreaterThan => (ULt, site.op == UGreaterThan, false),
            SLessThan | SGreaterThan => (SLt, site.op == SGreaterThan, false),
            ULessThanEqual | UGreaterThanEqual => (ULe, site.op == UGreaterThanEqual, false),
            SLessThanEqual | SGreaterThanEqual => (SLe, site.op == SGreaterThanEqual, false),
            FOrdEqual => (FEq, false, false),
            FUnordNotEqual => (FNe, false, false),
            FOrdLessThan | FOrdGreaterThan => (FLt, site.op == FOrdGreaterThan, false),
            FOrdLessThanEqual | FOrdGreaterThanEqual => (FLe, site.op == FOrdGreaterThanEqual, false),
            FUnordLessThan | FUnordGreaterThan => (FLe, site.op == FUnordLessThan, true),
            FUnordLessThanEqual | FUnordGreaterThanEqual => (FLt, site.op == FUnordLessThanEqual, true),
            LogicalAnd => return self.operator(site, BinaryOp::And, Sign::Unsigned),
            LogicalOr => return self.operator(site, BinaryOp::Or, Sign::Unsigned),
            LogicalNot => return self.number(&mut site.operands).map(|truth| self.not(truth)),
            Any | All => {
                let (vector, op) =
                    (self.number(&mut site.operands)?, if site.op == Any { BinaryOp::Or } else { BinaryOp::And });
                let lanes = self.lanes(vector);
                return Ok(lanes[1..].iter().fold(lanes[0], |all, &lane| self.binary(op, all, lane)));
            }
            _ => return self.float_test(site),
        };
        let mut operands = match condition {
            SLt | SLe => self.pair(site, Sign::Signed)?,
            // Producers compare pointers with these too.
            _ => [self.next(&mut site.operands)?.value, self.next(&mut site.operands)?.value],
        };
        if is_swapped {
            operands.reverse();
        }
        let holds = self.compare(condition, operands[0], operands[1]);
        Ok(if is_negated { self.not(holds) } else { holds })
    }

    fn float_test(&mut self, site: &mut Site) -> Result<Value> {
        let name = match site.op {
            IsNan => "isnan",
            IsInf => "isinf",
            IsFinite => "isfinite",
            IsNormal => "isnormal",
            SignBitSet => "signbit",
            Ordered => "isordered",
            Unordered => "isunordered",
            LessOrGreater | FOrdNotEqual | FUnordEqual => "islessgreater",
            _ => return unsupported(),
        };
        let mut arguments = Vec::new();
        while site.operands.has_more() {
            arguments.push(self.argument(&mut site.operands, Sign::Signed)?);
        }
        let answer = self.library(name, &arguments)?;
        Ok(self.compare_constant(if site.op == FUnordEqual { Condition::Eq } else { Condition::Ne }, answer, 0))
    }

    pub(super) fn bitwise(&mut self, site: &mut Site) -> Result<Value> {
        let Number { ty, .. } = site.ty.number()?;
        let operands = &mut site.operands;
        let (name, numbers) = match site.op {
            BitwiseAnd => return self.operator(site, BinaryOp::And, Sign::Unsigned),
            BitwiseOr => return self.operator(site, BinaryOp::Or, Sign::Unsigned),
            BitwiseXor => return self.operator(site, BinaryOp::Xor, Sign::Unsigned),
            Not => return self.number(operands).map(|value| self.not(value)),
            ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic => {
                let (op, value) = match site.op {
                    ShiftLeftLogical => (BinaryOp::Shl, self.number(operands)?),
                    ShiftRightLogical => (BinaryOp::LShr, self.number(operands)?),
                    _ => (BinaryOp::AShr, self.signed(operands)?),
                };
                let count = self.unsigned(operands, ty.scalar)?;
                return Ok(self.shift(op, value, count));
            }
            BitCount => {
                let value = self.number(operands)?;
                let count = self.unary(UnaryOp::Popcount, value);
                return self.resized(count, ty.scalar, CastOp::ZeroExtend);
            }
            BitReverse => ("bit_reverse", 1),
            BitFieldInsert => ("bitfield_insert", 2),
            BitFieldSExtract => ("bitfield_extract_signed", 1),
            BitFieldUExtract => ("bitfield_extract_unsigned", 1),
            _ => return unsupported(),
        };
        let mut arguments =
            (0..numbers).map(|_| self.argument(operands, Sign::Unsigned)).collect::<Result<Vec<_>>>()?;
        while operands.has_more() {
            arguments.push(self.count(operands, Scalar::I32)?);
        }
        self.lanewise(name, &arguments)
    }

    /// LLVM writes `(long)(int)x` as two shifts. The passes know indices by their casts.
    fn shift(&mut self, op: BinaryOp, value: Value, count: Value) -> Value {
        let (inner, is_half) = (&self.body()[value], |count| self.body().constant(count) == Some(32));
        if (op, inner.op, inner.ty) == (BinaryOp::AShr, Op::Binary(BinaryOp::Shl), ir::Type::I64)
            && is_half(count)
            && is_half(inner.args[1])
        {
            let low = self.cast(CastOp::Truncate, ir::Type::I32, inner.args[0]);
            return self.cast(CastOp::SignExtend, ir::Type::I64, low);
        }
        self.binary(op, value, count)
    }

    /// Of four bytes, as a vector or packed in a word.
    pub(super) fn integer_dot(&mut self, site: &mut Site) -> Result<Value> {
        let (name, sign, extension) = match site.op {
            UDot | UDotAccSat => ("dot_4x8packed_uu_uint", Sign::Unsigned, CastOp::ZeroExtend),
            SDot | SDotAccSat => ("dot_4x8packed_ss_int", Sign::Signed, CastOp::SignExtend),
            _ => ("dot_4x8packed_su_int", Sign::Signed, CastOp::SignExtend),
        };
        let vectors = self.pair(site, Sign::Unsigned)?;
        let is_four_bytes =
            |&vector: &Value| [ir::Type::I32, ir::Type::I8.with_lanes(4)].contains(&self.type_of(vector));
        ensure!(vectors.iter().all(is_four_bytes), "only vectors of four bytes are supported");
        let words = vectors.map(|vector| Argument::Number(self.bitcast(vector, ir::Type::I32), Sign::Unsigned));
        let product = self.library(name, &words)?;
        let product = self.resized(product, site.ty.number()?.ty.scalar, extension)?;
        if matches!(site.op, UDot | SDot | SUDot) {
            return Ok(product);
        }
        let sum = self.argument(&mut site.operands, sign)?;
        self.library("add_sat", &[Argument::Number(product, sign), sum])
    }
}
