//! Arithmetic on vectors, part by part. What no CPU has an instruction for is made from others, or done by lanes.

use super::{Lowered, Parts, Translator, held_type, integer_like, layout, vector_type};
use cranecl_ir::BinaryOp::*;
use cranecl_ir::*;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use smallvec::SmallVec;

/// An operand whose parts are taken one at a time.
enum Operand {
    Parts(Parts),
    /// A deferred load's address.
    Memory(clif::Value),
}

impl Translator<'_> {
    pub(super) fn vector_arithmetic(&mut self, value: Value) -> Lowered {
        let Instruction { op, ty, ref args, .. } = self.body[value];
        let operands = self.operand_type(&args[usize::from(op == Op::Select)..]);
        let parts = match op {
            Op::Cast(op) => return self.convert(op, args[0], ty),
            Op::Compare(_) => {
                return Lowered {
                    ty: integer_like(operands),
                    parts: self.by_parts(args, operands, |this, args| this.plain(op, args)),
                };
            }
            Op::Select => self.select(args, operands),
            Op::Binary(Xor) if self.body.constant(args[1]) == Some(ty.scalar.ones()) => {
                self.by_parts(&args[..1], operands, |this, args| this.out.ins().bnot(args[0]))
            }
            Op::Binary(op @ (Shl | LShr | AShr | Rotl)) => self.shift(op, args, operands),
            Op::Binary(op @ (SDiv | UDiv | SRem | URem)) if ty.scalar == Scalar::I32 => {
                self.divide_as_doubles(op, args, operands)
            }
            Op::Binary(op @ (SMulHi | UMulHi)) if ty.scalar != Scalar::I64 => {
                self.by_parts(args, operands, |this, args| this.half_of_product(op, ty.scalar, args))
            }
            Op::Binary(Mul) if ty.scalar == Scalar::I8 => {
                self.by_parts(args, operands, |this, args| this.half_of_product(Mul, ty.scalar, args))
            }
            Op::Binary(op @ (SMin | SMax | UMin | UMax)) if ty.scalar == Scalar::I64 => {
                self.by_parts(args, operands, |this, args| {
                    let is_less = this.plain(
                        Op::Compare(if matches!(op, SMin | SMax) { Condition::SLt } else { Condition::ULt }),
                        args,
                    );
                    let chosen = usize::from(matches!(op, SMax | UMax));
                    this.out.ins().bitselect(is_less, args[chosen], args[1 - chosen])
                })
            }
            Op::Unary(UnaryOp::Popcount) => {
                self.by_parts(args, operands, |this, args| this.count_ones(ty.scalar, args[0]))
            }
            Op::Unary(UnaryOp::Ctz) => {
                self.by_parts(args, operands, |this, args| this.count_trailing_zeros(ty.scalar, args[0]))
            }
            Op::Unary(UnaryOp::Clz) if ty.scalar == Scalar::I32 => {
                self.by_parts(args, operands, |this, args| this.count_leading_zeros(args[0]))
            }
            Op::Binary(SDiv | UDiv | SRem | URem | SMulHi | UMulHi) | Op::Unary(UnaryOp::Clz) => {
                let args: SmallVec<[Lowered; 2]> = args.iter().map(|&arg| self.lowered(arg)).collect();
                self.by_lanes(op, &args, operands)
            }
            _ => self.by_parts(args, operands, |this, args| this.plain(op, args)),
        };
        Lowered { ty: operands, parts }
    }

    /// The type to hold operands in. Masks of different widths meet at the narrowest.
    fn operand_type(&self, args: &[Value]) -> Type {
        let known = args.iter().filter_map(|&arg| self.values[arg].as_ref()).map(|lowered| lowered.ty);
        known.min_by_key(|ty| ty.scalar.bits()).unwrap_or(held_type(self.body[args[0]].ty))
    }

    pub(super) fn by_parts(
        &mut self,
        args: &[Value],
        ty: Type,
        mut each: impl FnMut(&mut Self, &[clif::Value]) -> clif::Value,
    ) -> Parts {
        let operands: SmallVec<[Operand; 3]> = (args.iter())
            .map(|&arg| match self.body[arg].op {
                Op::Load(_) if self.is_deferred[arg] => Operand::Memory(self.scalar(self.body[arg].args[0])),
                _ => Operand::Parts(self.parts_as(arg, ty)),
            })
            .collect();
        let part = |index: usize| {
            let args: Parts = (operands.iter())
                .map(|operand| match operand {
                    Operand::Parts(parts) => parts[index],
                    Operand::Memory(pointer) => self.load_part(*pointer, ty, index),
                })
                .collect();
            each(self, &args)
        };
        (0..layout(ty).1).map(part).collect()
    }

    pub(super) fn by_lanes(&mut self, op: Op, args: &[Lowered], ty: Type) -> Parts {
        self.build_with(ty, |this, lane| {
            let scalars: Parts = args.iter().map(|arg| this.lane(arg, lane)).collect();
            this.on_scalars(op, args[0].ty.scalar, ty.scalar, &scalars)
        })
    }

    fn select(&mut self, args: &[Value], ty: Type) -> Parts {
        if !self.body[args[0]].ty.is_vector() {
            let condition = self.scalar(args[0]);
            return self.by_parts(&args[1..], ty, |this, args| this.out.ins().select(condition, args[0], args[1]));
        }
        let (part, integers) = (vector_type(ty.scalar), vector_type(integer_like(ty).scalar));
        // Given the comparison itself, Cranelift finds the blend on its own, and also minima and maxima.
        let is_comparison = matches!(self.body[args[0]].op, Op::Compare(_)) && self.held(args[0]) == integer_like(ty);
        let blend =
            [integers, types::I8X16].into_iter().find(|&lanes| !is_comparison && self.isa.has_blendv_lowering(lanes));
        let mut masks = self.parts_as(args[0], integer_like(ty)).into_iter();
        self.by_parts(&args[1..], ty, |this, args| {
            let mask = masks.next().expect("the mask has as many parts");
            let [mask, a, b] = [mask, args[0], args[1]].map(|operand| this.bitcast(blend.unwrap_or(part), operand));
            let chosen =
                if blend.is_some() { this.out.ins().blendv(mask, a, b) } else { this.out.ins().bitselect(mask, a, b) };
            this.bitcast(part, chosen)
        })
    }

    /// The low half of each lane's product for `Mul`, and otherwise the high half.
    fn half_of_product(&mut self, op: BinaryOp, scalar: Scalar, args: &[clif::Value]) -> clif::Value {
        let products = self.wide_products([args[0], args[1]], op == SMulHi);
        self.shuffle(scalar, products, |lane| 2 * lane + usize::from(op != Mul))
    }

    /// Those of the low lanes and of the high ones, in lanes twice as wide.
    pub(super) fn wide_products(&mut self, factors: [clif::Value; 2], is_signed: bool) -> [clif::Value; 2] {
        [false, true].map(|is_high| {
            let [a, b] = factors.map(|factor| self.widen_half(factor, is_signed, is_high));
            self.out.ins().imul(a, b)
        })
    }

    /// A double's quotient of two 32-bit integers never rounds up to the next integer.
    fn divide_as_doubles(&mut self, op: BinaryOp, args: &[Value], ty: Type) -> Parts {
        let is_signed = matches!(op, SDiv | SRem);
        self.by_parts(args, ty, |this, args| {
            let zero = this.constant(types::I32X4, 0);
            let is_zero = this.plain(Op::Compare(Condition::Eq), &[args[1], zero]);
            let divisor = this.out.ins().isub(args[1], is_zero);
            let quotients = [false, true].map(|is_high| {
                let [a, b] = [args[0], divisor].map(|operand| this.half_to_doubles(operand, is_signed, is_high));
                this.out.ins().fdiv(a, b)
            });
            let quotient = this.doubles_to_integers(quotients);
            if matches!(op, SDiv | UDiv) {
                return quotient;
            }
            let product = this.out.ins().imul(quotient, divisor);
            this.out.ins().isub(args[0], product)
        })
    }
}
