//! Functions of an integer's bits, and arithmetic that tells of overflow.

use crate::check::Checker;
use crate::token::{Punct, TokenId};
use crate::typed::{Kind, NodeId};
use crate::types::{Basic, Type};
use cranecl_ir::{BinaryOp, UnaryOp};

#[derive(Clone, Copy)]
pub struct Function {
    operation: Operation,
    /// Absent if it takes any integer.
    operand: Option<Basic>,
}

#[derive(Clone, Copy)]
enum Operation {
    Count(UnaryOp),
    FirstSet,
    Parity,
    SignBits,
    Abs,
    /// The order of groups of this many bits.
    Reverse(u32),
    RotateLeft,
    RotateRight,
    /// With the library's function.
    Overflow(&'static str),
}

const OVERFLOWS: [(&str, &str); 3] =
    [("add", "__builtin_add_overflow"), ("sub", "__builtin_sub_overflow"), ("mul", "__builtin_mul_overflow")];

impl Function {
    pub fn named(name: &str) -> Option<Self> {
        use {Basic::*, Operation::*};
        let sized = |stem, operation| {
            let operand = match name.strip_prefix(stem)? {
                "8" if stem != "bswap" => UChar,
                "16" => UShort,
                "32" => UInt,
                "64" => ULong,
                _ => return None,
            };
            Some(Self { operation, operand: Some(operand) })
        };
        let suffixed = |stem, operation| {
            let operand = match (name.strip_prefix(stem)?, operation) {
                ("", _) => Some(UInt),
                ("l" | "ll", _) => Some(ULong),
                ("s", Count(UnaryOp::Clz | UnaryOp::Ctz)) => Some(UShort),
                ("g", Count(_)) => None,
                _ => return None,
            };
            Some(Self { operation, operand })
        };
        let overflow = |(stem, function)| {
            let operand = match name.strip_suffix("_overflow")?.split_once(stem)? {
                ("", "") => None,
                ("s", "") => Some(Int),
                ("u", "") => Some(UInt),
                ("s", "l" | "ll") => Some(Long),
                ("u", "l" | "ll") => Some(ULong),
                _ => return None,
            };
            Some(Self { operation: Overflow(function), operand })
        };
        match name {
            "abs" => Some(Self { operation: Abs, operand: Some(Int) }),
            "labs" | "llabs" => Some(Self { operation: Abs, operand: Some(Long) }),
            _ => suffixed("clz", Count(UnaryOp::Clz))
                .or(suffixed("ctz", Count(UnaryOp::Ctz)))
                .or(suffixed("popcount", Count(UnaryOp::Popcount)))
                .or(suffixed("ffs", FirstSet))
                .or(suffixed("parity", Parity))
                .or(suffixed("clrsb", SignBits))
                .or(sized("bswap", Reverse(8)))
                .or(sized("bitreverse", Reverse(1)))
                .or(sized("rotateleft", RotateLeft))
                .or(sized("rotateright", RotateRight))
                .or(OVERFLOWS.into_iter().find_map(overflow)),
        }
    }

    pub fn arguments(self) -> usize {
        match self.operation {
            Operation::Overflow(_) => 3,
            Operation::RotateLeft | Operation::RotateRight => 2,
            _ => 1,
        }
    }
}

impl Checker<'_> {
    pub(super) fn bit_intrinsic(&mut self, function: Function, arguments: &[NodeId], at: TokenId) -> Option<NodeId> {
        let mut operand = |value| match (function.operand, self.ty(value)) {
            (Some(basic), Type::Number(_, 1)) => Some((self.argument(value, Type::scalar(basic)), basic)),
            (None, Type::Number(basic, 1)) if basic.is_integer() => {
                let basic = if basic == Basic::Bool { Basic::UChar } else { basic };
                Some((self.convert(value, Type::scalar(basic)), basic))
            }
            _ => None,
        };
        let (x, basic) = operand(arguments[0])?;
        let second = if arguments.len() > 1 { Some(operand(arguments[1])?) } else { None };
        let ty = self.ty(x);
        let count = |this: &mut Self, op, x| {
            let count = this.add(Kind::Unary(op, x), ty, at);
            this.convert(count, Type::INT)
        };
        Some(match function.operation {
            Operation::Count(op) => count(self, op, x),
            Operation::Parity => {
                let ones = count(self, UnaryOp::Popcount, x);
                self.with_constant(BinaryOp::And, ones, 1)
            }
            Operation::FirstSet => self.binding([x], at, |this, [x]| {
                let zeros = count(this, UnaryOp::Ctz, x);
                let (place, none) =
                    (this.with_constant(BinaryOp::Add, zeros, 1), this.add(Kind::Const(0), Type::INT, at));
                this.add(Kind::Select([x, place, none]), Type::INT, at)
            }),
            Operation::SignBits => self.binding([x], at, |this, [x]| {
                let sign = this.with_constant(BinaryOp::AShr, x, (basic.bytes() * 8 - 1).into());
                let changes = this.binary(Punct::Caret, x, sign, at);
                let same = count(this, UnaryOp::Clz, changes);
                this.with_constant(BinaryOp::Sub, same, 1)
            }),
            Operation::Abs => self.binding([x], at, |this, [x]| {
                let negative = this.negate(x, at);
                this.add(Kind::Binary(BinaryOp::SMax, x, negative), ty, at)
            }),
            Operation::Reverse(group) => self.reverse(x, group, basic.bytes() * 8, at),
            Operation::RotateLeft => self.add(Kind::Binary(BinaryOp::Rotl, x, second?.0), ty, at),
            Operation::RotateRight => {
                let leftwards = self.negate(second?.0, at);
                self.add(Kind::Binary(BinaryOp::Rotl, x, leftwards), ty, at)
            }
            Operation::Overflow(name) => {
                let result = self.program.types.pointee(self.ty(arguments[2]))?;
                (result.ty.is_integer() && !result.qualifiers.is_read_only()).then_some(())?;
                let [[a, a_signed], [b, b_signed]] = [(x, basic), second?].map(|(value, basic)| {
                    [self.convert(value, Type::LONG), self.add(Kind::Const(basic.is_signed().into()), Type::BOOL, at)]
                });
                self.call_builtin(name, &[a, a_signed, b, b_signed, arguments[2]], at)
            }
        })
    }

    fn with_constant(&mut self, op: BinaryOp, x: NodeId, bits: u64) -> NodeId {
        let (ty, at) = (self.ty(x), self.at(x));
        let constant = self.add(Kind::Const(bits & self.program.types.lowered(ty).scalar.ones()), ty, at);
        self.add(Kind::Binary(op, x, constant), ty, at)
    }

    /// Swaps neighbouring groups of bits, then pairs of them, and so on up to the two halves.
    fn reverse(&mut self, x: NodeId, group: u32, width: u32, at: TokenId) -> NodeId {
        if group * 2 == width {
            return self.with_constant(BinaryOp::Rotl, x, group.into());
        }
        self.binding([x], at, |this, [x]| {
            let lower_groups = u64::MAX / ((1 << group) + 1);
            let low = this.with_constant(BinaryOp::And, x, lower_groups);
            let high = this.with_constant(BinaryOp::And, x, !lower_groups);
            let raised = this.with_constant(BinaryOp::Shl, low, group.into());
            let lowered = this.with_constant(BinaryOp::LShr, high, group.into());
            let swapped = this.add(Kind::Binary(BinaryOp::Or, raised, lowered), this.ty(x), at);
            this.reverse(swapped, group * 2, width, at)
        })
    }
}
