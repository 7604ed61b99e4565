//! Unary and binary operators, on scalars, vectors and pointers.

use super::Checker;
use crate::options::Version;
use crate::syntax::ast::{Ast, ExprId};
use crate::token::{Punct, TokenId};
use crate::typed::{Kind, NodeId, Order, Yield};
use crate::types::{Basic, Type};
use cranecl_ir::{BinaryOp, Condition};

/// The IR's operation for an arithmetic or bitwise operator, if the type has it.
pub fn arithmetic_op(operator: Punct, basic: Basic) -> Option<BinaryOp> {
    use BinaryOp::*;
    let (signed, unsigned, float) = match operator {
        Punct::Plus => (Add, Add, Some(FAdd)),
        Punct::Minus => (Sub, Sub, Some(FSub)),
        Punct::Star => (Mul, Mul, Some(FMul)),
        Punct::Slash => (SDiv, UDiv, Some(FDiv)),
        Punct::Percent => (SRem, URem, None),
        Punct::Ampersand => (And, And, None),
        Punct::Pipe => (Or, Or, None),
        Punct::Caret => (Xor, Xor, None),
        Punct::ShiftLeft => (Shl, Shl, None),
        Punct::ShiftRight => (AShr, LShr, None),
        _ => return None,
    };
    basic.choose(Some(signed), Some(unsigned), float)
}

fn comparison(operator: Punct, basic: Basic) -> Option<(Condition, Order)> {
    use Condition::*;
    let order =
        if matches!(operator, Punct::Greater | Punct::GreaterEqual) { Order::Swapped } else { Order::AsWritten };
    let condition = match operator {
        Punct::Equal => basic.choose(Eq, Eq, FEq),
        Punct::NotEqual => basic.not_equal(),
        Punct::Less | Punct::Greater => basic.choose(SLt, ULt, FLt),
        Punct::LessEqual | Punct::GreaterEqual => basic.choose(SLe, ULe, FLe),
        _ => return None,
    };
    Some((condition, order))
}

impl Checker<'_> {
    pub(super) fn prefix(&mut self, ast: &Ast, operand: ExprId, at: TokenId) -> NodeId {
        let operator = self.unit.operator(at);
        if matches!(operator, Punct::Increment | Punct::Decrement) {
            return self.step(ast, operand, Yield::New, at);
        }
        let operand = self.expression(ast, operand);
        match operator {
            Punct::Ampersand => return self.address_of(operand, at),
            Punct::Star => return self.dereference(operand, at),
            _ => {}
        }
        let operand = self.decay(operand);
        match (operator, self.ty(operand)) {
            (_, Type::Error) => operand,
            (Punct::Not, Type::Number(..) | Type::Pointer(_)) => {
                self.flag_early_float_logic(&[operand], at);
                self.compare_with_zero(Punct::Equal, operand, at)
            }
            (_, ty @ Type::Number(basic, lanes)) if operator != Punct::Tilde || basic.is_integer() => {
                let ty = if lanes == 1 { Type::scalar(basic.promoted()) } else { ty };
                let operand = self.convert(operand, ty);
                match operator {
                    Punct::Minus => self.negate(operand, at),
                    Punct::Tilde => {
                        let ones = self.add(Kind::Const(self.program.types.lowered(ty).scalar.ones()), ty, at);
                        self.add(Kind::Binary(BinaryOp::Xor, operand, ones), ty, at)
                    }
                    _ => self.cast(operand, ty, at),
                }
            }
            (_, ty) => self.invalid(at, format!("invalid operand to '{}': '{}'", operator.text(), self.spell(ty))),
        }
    }

    pub(super) fn compare_with_zero(&mut self, operator: Punct, operand: NodeId, at: TokenId) -> NodeId {
        let zero = self.add(Kind::Const(0), self.ty(operand), at);
        self.compare(operator, operand, zero, at)
    }

    /// The operands have one type.
    fn compare(&mut self, operator: Punct, left: NodeId, right: NodeId, at: TokenId) -> NodeId {
        let (basic, ty) = match self.ty(left) {
            Type::Number(basic, lanes @ 2..) => (basic, Type::Number(basic.mask(), lanes)),
            other => (other.basic().unwrap_or(Basic::ULong), Type::INT),
        };
        let (condition, order) = comparison(operator, basic).expect("the operator compares");
        self.add(Kind::Compare(condition, order, left, right), ty, at)
    }

    pub(super) fn binary(&mut self, operator: Punct, left: NodeId, right: NodeId, at: TokenId) -> NodeId {
        if let Punct::And | Punct::Or = operator {
            self.flag_early_float_logic(&[left, right], at);
        }
        let result = match (self.ty(left), self.ty(right)) {
            (Type::Error, _) | (_, Type::Error) => return self.poison(at),
            (a, b) if operator == Punct::And && a.is_scalar() && b.is_scalar() => {
                Some(self.add(Kind::And(left, right), Type::INT, at))
            }
            (a, b) if operator == Punct::Or && a.is_scalar() && b.is_scalar() => {
                Some(self.add(Kind::Or(left, right), Type::INT, at))
            }
            (Type::Number(..), Type::Number(..)) => self.arithmetic(operator, left, right, at),
            (ty @ (Type::QUEUE | Type::DEVICE_EVENT), _) | (_, ty @ Type::QUEUE) => {
                let are_alike = [left, right].iter().all(|&operand| self.fit(operand, ty).is_some());
                (are_alike && matches!(operator, Punct::Equal | Punct::NotEqual)).then(|| {
                    let [left, right] = [left, right].map(|operand| self.convert(operand, ty));
                    self.compare(operator, left, right, at)
                })
            }
            _ => self.pointer_operator(operator, left, right, at),
        };
        result.unwrap_or_else(|| self.invalid_operands(operator.text(), left, right, at))
    }

    fn flag_early_float_logic(&mut self, operands: &[NodeId], at: TokenId) {
        let is_float = |&operand: &NodeId| self.ty(operand).basic().is_some_and(Basic::is_float);
        if self.dialect.version < Version::V1_2 && operands.iter().any(is_float) {
            self.unportable(at, format!("'{}' on floats is new in OpenCL C 1.2", self.unit.text(at)));
        }
    }

    pub(super) fn invalid_operands(&mut self, operator: &str, left: NodeId, right: NodeId, at: TokenId) -> NodeId {
        let hint = match (self.ty(left), self.ty(right)) {
            (a @ Type::Number(_, 2..), b @ Type::Number(_, 2..)) if a != b => "; vectors do not convert implicitly",
            (Type::Number(lane, 2..), Type::Number(scalar, 1)) | (Type::Number(scalar, 1), Type::Number(lane, 2..))
                if scalar > lane =>
            {
                "; the scalar has a greater rank than the vector's components"
            }
            _ => "",
        };
        let (left, right) = (self.spell_type_of(left), self.spell_type_of(right));
        self.invalid(at, format!("invalid operands to '{operator}': '{left}' and '{right}'{hint}"))
    }

    /// The type that two numbers are converted to.
    pub(super) fn common_type(&mut self, left: NodeId, right: NodeId, at: TokenId) -> Option<Type> {
        let (operand, scalar, vector, lane) = match (self.ty(left), self.ty(right)) {
            (Type::Number(a, 1), Type::Number(b, 1)) => return Some(Type::scalar(a.common(b))),
            (Type::Number(scalar, 1), vector @ Type::Number(lane, _)) => (left, scalar, vector, lane),
            (vector @ Type::Number(lane, _), Type::Number(scalar, 1)) => (right, scalar, vector, lane),
            (a, b) => return (a == b).then_some(a),
        };
        if scalar > lane {
            // The meaning is plain if only the sign differs, or if it is a constant of the lanes' kind, as in `v * 0.5`.
            let is_narrowed = scalar.bytes() > lane.bytes() && self.folded(operand).is_none();
            (scalar.is_float() == lane.is_float() && !is_narrowed).then_some(())?;
            let [scalar, lane] = [scalar, lane].map(|basic| self.spell(Type::scalar(basic)));
            let message = format!("this '{scalar}' has a greater rank than the components of '{}'", self.spell(vector));
            self.unportable_at_origin(
                at,
                self.unit.tokens[self.at(operand)].origin,
                format!("{message}; make it '{lane}'"),
            );
        }
        Some(vector)
    }

    /// Converts an operand. Unlike in a cast, `true` is 1 in every lane.
    pub(super) fn widen(&mut self, operand: NodeId, ty: Type) -> NodeId {
        let operand = if self.ty(operand) == Type::BOOL { self.convert(operand, Type::INT) } else { operand };
        self.convert(operand, ty)
    }

    fn arithmetic(&mut self, operator: Punct, left: NodeId, right: NodeId, at: TokenId) -> Option<NodeId> {
        let ty = match (operator, self.ty(left), self.ty(right)) {
            (
                Punct::ShiftLeft | Punct::ShiftRight,
                ty @ Type::Number(basic, lanes),
                Type::Number(count, count_lanes),
            ) => {
                let is_valid = count.is_integer() && (count_lanes == 1 || count_lanes == lanes);
                is_valid.then_some(if lanes == 1 { Type::scalar(basic.promoted()) } else { ty })?
            }
            _ => self.common_type(left, right, at)?,
        };
        let basic = ty.basic()?;
        let (left, right) = (self.widen(left, ty), self.widen(right, ty));
        if comparison(operator, basic).is_some() {
            return Some(self.compare(operator, left, right, at));
        }
        if let Punct::And | Punct::Or = operator {
            let [left, right] = [left, right].map(|operand| self.compare_with_zero(Punct::NotEqual, operand, at));
            let op = if operator == Punct::And { BinaryOp::And } else { BinaryOp::Or };
            return Some(self.add(Kind::Binary(op, left, right), self.ty(left), at));
        }
        let op = arithmetic_op(operator, basic)?;
        if matches!(operator, Punct::Slash | Punct::Percent) && basic.is_integer() && self.is_written_zero(right) {
            self.warning(at, "division by zero");
        }
        let kind = self.contract(op, left, right, at).unwrap_or(Kind::Binary(op, left, right));
        Some(self.add(kind, ty, at))
    }

    /// A zero from a macro or a calculation is often in code that a condition keeps from running.
    fn is_written_zero(&self, id: NodeId) -> bool {
        self.unit.bytes(self.at(id)) == b"0" && self.unit.tokens[self.at(id)].origin.expansion.is_none()
    }

    /// A sum with a product as an operand is fused, where FP_CONTRACT allows.
    fn contract(&mut self, op: BinaryOp, left: NodeId, right: NodeId, at: TokenId) -> Option<Kind> {
        if !matches!(op, BinaryOp::FAdd | BinaryOp::FSub) || !self.unit.pragmas.contracts_at(at) {
            return None;
        }
        // A product that the library spelt as a primitive stands at a name, and stays rounded.
        let product = |id| match self.node(id).kind {
            Kind::Binary(BinaryOp::FMul, a, b) if self.unit.tokens[self.at(id)].is(Punct::Star) => Some((a, b)),
            _ => None,
        };
        let products = (product(left), product(right));
        if let (Type::Number(Basic::Half, lanes), true) = (self.ty(left), products != (None, None)) {
            // A product of halves is exact as a float, and few processors fuse halves.
            let wide = Type::Number(Basic::Float, lanes);
            let [left, right] = [(left, products.0), (right, products.1)].map(|(operand, product)| match product {
                Some((a, b)) => {
                    let product = Kind::Binary(BinaryOp::FMul, self.convert(a, wide), self.convert(b, wide));
                    self.add(product, wide, self.at(operand))
                }
                None => self.convert(operand, wide),
            });
            return Some(Kind::Convert(self.add(Kind::Binary(op, left, right), wide, at)));
        }
        let mut signed = |id| if op == BinaryOp::FSub { self.negate(id, at) } else { id };
        match products {
            (Some((a, b)), _) => Some(Kind::Fma(Order::AsWritten, [a, b, signed(right)])),
            (_, Some((a, b))) => Some(Kind::Fma(Order::Swapped, [signed(a), b, left])),
            _ => None,
        }
    }

    fn pointer_operator(&mut self, operator: Punct, left: NodeId, right: NodeId, at: TokenId) -> Option<NodeId> {
        match (operator, self.ty(left), self.ty(right)) {
            (Punct::Plus, index, Type::Pointer(_)) if index.is_integer() => {
                self.pointer_operator(operator, right, left, at)
            }
            (Punct::Plus | Punct::Minus, pointer @ Type::Pointer(_), index) if index.is_integer() => {
                let stride = self.stride(pointer, at);
                let stride = if operator == Punct::Minus { self.negate(stride, at) } else { stride };
                let index = self.convert(right, Type::LONG);
                let bytes = self.add(Kind::Binary(BinaryOp::Mul, index, stride), Type::LONG, at);
                Some(self.add(Kind::PointerAdd(left, bytes), pointer, at))
            }
            (Punct::Minus, a @ Type::Pointer(_), b @ Type::Pointer(_)) => {
                let (x, y) = (self.program.types.pointee(a)?, self.program.types.pointee(b)?);
                (x.ty == y.ty && x.qualifiers.overlaps(y.qualifiers)).then_some(())?;
                let [left, right] = [left, right].map(|pointer| self.convert(pointer, Type::LONG));
                let (bytes, stride) =
                    (self.add(Kind::Binary(BinaryOp::Sub, left, right), Type::LONG, at), self.stride(a, at));
                Some(self.add(Kind::Binary(BinaryOp::SDiv, bytes, stride), Type::LONG, at))
            }
            _ => {
                comparison(operator, Basic::ULong)?;
                let ty = self.common_pointer(left, right, at)?;
                let (left, right) = (self.convert(left, ty), self.convert(right, ty));
                Some(self.compare(operator, left, right, at))
            }
        }
    }

    /// The size of what a pointer points to, as a `long`. That of `void` is 1.
    fn stride(&mut self, pointer: Type, at: TokenId) -> NodeId {
        let pointee = self.program.types.pointee(pointer).map_or(Type::Void, |pointee| pointee.ty);
        let layout = self.program.types.layout(pointee);
        if layout.is_none() && pointee != Type::Void {
            self.error(at, format!("arithmetic on a pointer to the incomplete type '{}'", self.spell(pointee)));
        }
        self.add(Kind::Const(layout.map_or(1, |layout| layout.bytes)), Type::LONG, at)
    }

    /// The type in which two pointers, or a pointer and an integer, are compared or chosen between.
    pub(super) fn common_pointer(&mut self, left: NodeId, right: NodeId, at: TokenId) -> Option<Type> {
        let (a, b) = (self.ty(left), self.ty(right));
        let mismatch =
            |this: &mut Self| this.warning(at, format!("mismatched types '{}' and '{}'", this.spell(a), this.spell(b)));
        match (self.program.types.pointee(a), self.program.types.pointee(b)) {
            (Some(_), _) if self.is_null(right) => Some(a),
            (_, Some(_)) if self.is_null(left) => Some(b),
            (Some(x), Some(y)) if x.qualifiers.overlaps(y.qualifiers) => {
                let is_same = self.are_compatible(x.ty, y.ty);
                if !is_same && x.ty != Type::Void && y.ty != Type::Void {
                    mismatch(self);
                }
                let (outer, inner) = if x.qualifiers.encloses(y.qualifiers) { (x, y) } else { (y, x) };
                let qualifiers = outer.qualifiers.union(inner.qualifiers);
                Some(self.program.types.pointer_to(if is_same { x.ty } else { Type::Void }, qualifiers))
            }
            (Some(_), None) | (None, Some(_)) if a.is_integer() || b.is_integer() => {
                mismatch(self);
                Some(if a.is_pointer() { a } else { b })
            }
            _ => None,
        }
    }
}
