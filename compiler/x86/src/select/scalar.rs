//! Single integers and conditions.

use super::emit::{Source, emit};
use super::{LEAST_VECTOR_BYTES, Selector};
use crate::code::{Address, Base};
use crate::convention::{INTEGER, RAX, RDX};
use crate::form::Test;
use crate::table::*;
use cranecl_ir::BinaryOp::*;
use cranecl_ir::*;
use regalloc2::{Operand, VReg};

/// Narrower integers are worked on as 32 bits.
pub(super) fn word_size(ty: Type) -> u8 {
    ty.bytes().max(4) as u8
}

impl Selector<'_> {
    /// It leaves the flags as they are.
    pub(super) fn integer_constant(&mut self, bits: u64) -> VReg {
        match (u32::try_from(bits), i32::try_from(bits as i64)) {
            (Ok(low), _) => emit!(self, MOV_IMMEDIATE, 4, Source::Immediate((low as i32).into())),
            (_, Ok(short)) => emit!(self, MOV_IMMEDIATE, 8, Source::Immediate(short.into())),
            _ => emit!(self, MOV_LONG, 8, Source::Immediate(bits as i64)),
        }
    }

    pub(super) fn immediate(&self, value: Value) -> Option<i32> {
        let (ty, bits) = (self.body[value].ty.scalar, self.known(value, 0)?);
        if ty == Scalar::Bool { Some(bits as i32) } else { eval::signed(ty, bits).try_into().ok() }
    }

    /// For an instruction that reads this many bytes.
    pub(super) fn integer_source(&mut self, value: Value, bytes: u8) -> Source {
        let fits = self.body[value].ty.bytes() == bytes.into();
        fits.then(|| self.in_memory(value)).flatten().map_or_else(|| self.register(value).into(), Source::Memory)
    }

    fn arithmetic(&mut self, forms: &'static Arithmetic, size: u8, a: Value, b: Value) -> VReg {
        let a = self.register(a);
        match self.immediate(b) {
            Some(immediate) => emit!(self, forms[1], size, a, Source::Immediate(immediate.into())),
            None => emit!(self, forms[0], size, a, self.integer_source(b, size)),
        }
    }

    pub(super) fn scalar_arithmetic(&mut self, value: Value) -> VReg {
        let Instruction { op, ty, ref args, .. } = self.body[value];
        let size = word_size(ty);
        match op {
            Op::Unary(op) => {
                let form = match op {
                    UnaryOp::Clz => &LZCNT,
                    UnaryOp::Ctz => &TZCNT,
                    _ => &POPCNT,
                };
                emit!(self, *form, size, self.integer_source(args[0], size))
            }
            Op::Binary(op) => self.integer_binary(op, ty, args[0], args[1]),
            Op::Compare(condition) => {
                let test = self.compare(condition, args[0], args[1]);
                let byte = emit!(self, SET, 1, Source::If(test));
                emit!(self, MOVZX[0], 4, byte)
            }
            Op::Select => {
                let (if_false, if_true) = (self.register(args[2]), self.integer_source(args[1], size));
                emit!(self, CMOV, size, if_false, if_true, Source::If(self.flags(args[0])))
            }
            _ => {
                let address = self.offset_address(args[0], args[1]);
                emit!(self, LEA, 8, address)
            }
        }
    }

    fn integer_binary(&mut self, op: BinaryOp, ty: Type, mut a: Value, mut b: Value) -> VReg {
        let size = word_size(ty);
        let is_better_second = |value: Value| self.immediate(value).is_some() || self.is_deferred_load(value);
        let is_overwritable = |value: Value| self.usage[value].uses == 1 && self.usage[value].home == Some(self.block);
        let prefers_swap = is_better_second(a) || !is_overwritable(a) && is_overwritable(b);
        if matches!(op, Add | Mul | And | Or | Xor) && prefers_swap && !is_better_second(b) {
            (a, b) = (b, a);
        }
        match op {
            Add if !self.is_deferred_load(b) => {
                let address = Address::at(Base::Register(self.register(a)), 0);
                let sum = match self.immediate(b) {
                    Some(displacement) => Address { displacement, ..address },
                    None => Address { index: Some((self.register(b), 1)), ..address },
                };
                emit!(self, LEA, size, sum)
            }
            Add => self.arithmetic(&ADD, size, a, b),
            Sub => self.arithmetic(&SUB, size, a, b),
            Mul => self.arithmetic(&IMUL, size, a, b),
            And => self.arithmetic(&AND, size, a, b),
            Or => self.arithmetic(&OR, size, a, b),
            Xor => self.arithmetic(&XOR, size, a, b),
            Shl | LShr | AShr | Rotl => self.integer_shift(op, ty, a, b),
            _ => self.on_register_pair(op, size, a, b),
        }
    }

    fn integer_shift(&mut self, op: BinaryOp, ty: Type, a: Value, b: Value) -> VReg {
        let (size, width) = (word_size(ty), i64::from(ty.scalar.bits()));
        let forms = match op {
            Shl => &SHL,
            LShr => &SHR,
            _ => &SAR,
        };
        match self.known(b, 0).map(|count| count as i64 & (width - 1)) {
            Some(count) if op == Rotl => {
                emit!(self, RORX, size, self.integer_source(a, size), Source::Immediate((width - count) % width))
            }
            Some(count) => emit!(self, forms[1], size, self.register(a), Source::Immediate(count)),
            None => emit!(self, forms[0], size, self.integer_source(a, size), self.register(b)),
        }
    }

    /// Division, and the high half of a product.
    fn on_register_pair(&mut self, op: BinaryOp, size: u8, a: Value, b: Value) -> VReg {
        let (a, b, is_signed) = (self.register(a), self.register(b), matches!(op, SMulHi | SDiv | SRem));
        let [low, high] = [(); 2].map(|()| self.new_register(INTEGER));
        let implied =
            [Operand::reg_fixed_use(a, RAX), Operand::reg_fixed_def(low, RAX), Operand::reg_fixed_def(high, RDX)];
        let mut sources = vec![b.into()];
        sources.extend(implied.map(Source::Implied));
        let forms = if matches!(op, SMulHi | UMulHi) {
            &WIDE_MULTIPLY
        } else {
            let upper = match is_signed {
                true => emit!(self, SAR[1], size, a, Source::Immediate(8 * i64::from(size) - 1)),
                false => self.integer_constant(0),
            };
            sources.push(Source::Implied(Operand::reg_fixed_use(upper, RDX)));
            &DIVIDE
        };
        self.emit(&forms[usize::from(is_signed)], size, &sources);
        if matches!(op, SDiv | UDiv) { low } else { high }
    }

    /// Sets the flags for the very next instruction, and gives the test that holds if the condition does.
    pub(super) fn flags(&mut self, condition: Value) -> Test {
        match self.look_into(condition) {
            Some(Instruction { op: Op::Compare(test), args, .. }) => self.compare(*test, args[0], args[1]),
            Some(Instruction { op: Op::Binary(Xor), args, .. }) if self.known(args[1], 0) == Some(1) => {
                self.flags(args[0]).opposite()
            }
            _ => {
                let condition = self.register(condition);
                self.test_for_zero(condition, 4).opposite()
            }
        }
    }

    fn test_for_zero(&mut self, register: VReg, size: u8) -> Test {
        emit!(self, CMP[1], size, register, Source::Immediate(0));
        Test::EQUAL
    }

    fn compare(&mut self, condition: Condition, a: Value, b: Value) -> Test {
        use Condition::*;
        let ty = self.body[a].ty;
        let [test, swapped] = match condition {
            Eq => [Test::EQUAL; 2],
            Ne => [Test::NOT_EQUAL; 2],
            SLt => [Test::LESS, Test::GREATER],
            SLe => [Test::LESS_OR_EQUAL, Test::GREATER_OR_EQUAL],
            ULt | FLt => [Test::BELOW, Test::ABOVE],
            ULe | FLe => [Test::BELOW_OR_EQUAL, Test::ABOVE_OR_EQUAL],
            FEq | FNe => {
                let mask = self.compare_vectors(condition, a, b);
                let bits = self.bits_of(mask);
                return self.test_for_zero(bits, 4).opposite();
            }
        };
        if ty.scalar.is_float() {
            // NaN sets the flags as "below" does, so only "above" can be trusted.
            let form = &VUCOMIS[usize::from(ty == Type::F64)];
            let (b, a) = (self.register(b), self.input(a, ty.bytes() as u8));
            emit!(self, *form, LEAST_VECTOR_BYTES, b, self.source(&a, 0, ty.bytes() as u8));
            return swapped;
        }
        let swaps = self.immediate(a).is_some() || self.is_deferred_load(a) && self.immediate(b).is_none();
        let (a, b) = if swaps { (b, a) } else { (a, b) };
        self.arithmetic(&CMP, word_size(ty), a, b);
        if swaps { swapped } else { test }
    }
}
