//! The values of expressions.

use super::function::FunctionLowering;
use super::places::{Place, Stored};
use crate::typed::{Kind, Node, NodeId, Order, Yield};
use crate::types::{Basic, Type};
use cranecl_ir::{self as ir, CastOp, Emit, Op, Scalar, Terminator, Value, Values};

impl FunctionLowering<'_, '_> {
    pub fn value(&mut self, id: NodeId) -> Value {
        let node = self.node(id);
        let outer = std::mem::replace(&mut self.at, node.at);
        let value = self.compute(id, node);
        self.at = outer;
        value
    }

    /// Stands for the value of a `void` expression, and is never used.
    pub fn nothing(&mut self) -> Value {
        self.undef(ir::Type::I32)
    }

    fn compute(&mut self, id: NodeId, node: Node) -> Value {
        let ty = self.lowered(node.ty);
        match node.kind {
            Kind::Error => unreachable!("a program with errors is not lowered"),
            Kind::Const(_) if node.ty == Type::Void => self.nothing(),
            Kind::Const(bits) => self.constant(ty, bits),
            Kind::Local(_)
            | Kind::Global(_)
            | Kind::Deref(_)
            | Kind::Member(..)
            | Kind::Element(..)
            | Kind::Swizzle(..)
            | Kind::Literal(..) => {
                let place = self.place(id);
                self.read(&place, node.ty)
            }
            Kind::AddressOf(place) => match self.place(place) {
                Place::Memory(address, _) => {
                    self.forget_subscripts(address);
                    self.bitcast(address, ty)
                }
                _ => unreachable!("what has an address is in memory"),
            },
            Kind::Convert(operand) => self.convert(operand, node.ty),
            Kind::Reinterpret(operand) => {
                let value = self.value(operand);
                self.reinterpret(value, ty)
            }
            Kind::Concatenate(parts) => {
                let mut lanes = Values::new();
                for &part in self.program.list(parts) {
                    let value = self.value(part);
                    lanes.extend((0..self.type_of(value).lanes).map(|lane| self.extract(value, lane)));
                }
                self.build(&lanes)
            }
            Kind::Unary(op, operand) => {
                let value = self.value(operand);
                self.unary(op, value)
            }
            Kind::Binary(op, a, b) => {
                let result = self.operation(Op::Binary(op), ty, a, b);
                self.note_if_signed(result, op, node);
                result
            }
            Kind::PointerAdd(pointer, bytes) => self.operation(Op::PointerAdd, ty, pointer, bytes),
            Kind::Fma(order, [a, b, c]) => {
                let early = (order == Order::Swapped && !self.reads_target(c)).then(|| self.value(c));
                let operands = [self.value(a), self.value(b), early.unwrap_or_else(|| self.value(c))];
                self.emit(Op::Fma, ty, &operands)
            }
            Kind::Compare(..) | Kind::And(..) | Kind::Or(..) => {
                let truth = self.truth(id);
                self.cast(if ty.is_vector() { CastOp::SignExtend } else { CastOp::ZeroExtend }, ty, truth)
            }
            Kind::Conditional([condition, a, b]) => {
                self.choose(condition, (node.ty != Type::Void).then_some(ty), |this, holds| {
                    this.owned_value(if holds { a } else { b })
                })
            }
            Kind::Select([condition, a, b]) => {
                let operands = [self.truth(condition), self.value(a), self.value(b)];
                self.emit(Op::Select, ty, &operands)
            }
            Kind::Comma(first, second) => {
                self.value(first);
                self.owned_value(second)
            }
            Kind::Assign(target, value) => self.assignment(target, value, node.ty),
            Kind::Update(target, value, result) => self.update(target, value, result, node.ty),
            Kind::Current => {
                let (place, _) = self.updates.pop().expect("an update is under way");
                let value = self.read(&place, node.ty);
                self.updates.push((place, Some(value)));
                value
            }
            Kind::Call(function, arguments) => self.call(function, arguments, node.ty, Op::Call),
            Kind::CallEachLane(function, arguments) => self.call(function, arguments, node.ty, Op::CallEachLane),
            Kind::Primitive(primitive, operands) => self.primitive(primitive, operands, ty),
            Kind::Printf(arguments) => self.printf(arguments),
            Kind::Block(_) => self.constant(ty, 0),
            Kind::BlockTag(kernel) => self.block_tag(kernel, ty),
            Kind::When(condition, effect) => {
                let (holds, [then, after]) = (self.truth(condition), [(); 2].map(|()| self.builder.body.add_block()));
                self.terminate(Terminator::Branch(holds, [then.into(), after.into()]));
                self.start(then);
                self.value(effect);
                self.jump(after, &[]);
                self.start(after);
                self.nothing()
            }
            Kind::Statements(sequence, value) => {
                self.statements(&self.source.sequences[sequence]);
                match value {
                    Some(value) => self.owned_value(value),
                    None => self.nothing(),
                }
            }
        }
    }

    /// A value that stays as it is, whatever is stored afterwards.
    pub fn owned_value(&mut self, id: NodeId) -> Value {
        if self.node(id).ty.is_aggregate() { self.private_copy(id) } else { self.value(id) }
    }

    /// Whether this operand is the old value in a compound assignment, which is read after the other operands.
    fn reads_target(&self, id: NodeId) -> bool {
        let operand = if let Kind::Convert(operand) = self.node(id).kind { operand } else { id };
        matches!(self.node(operand).kind, Kind::Current)
    }

    fn operation(&mut self, op: Op, ty: ir::Type, a: NodeId, b: NodeId) -> Value {
        let early = self.reads_target(a).then(|| self.value(b));
        let operands = [self.value(a), early.unwrap_or_else(|| self.value(b))];
        self.emit(op, ty, &operands)
    }

    fn assignment(&mut self, target: NodeId, value: NodeId, ty: Type) -> Value {
        let (stored, place) = (self.stored_value(value), self.place(target));
        let result = if let Stored::Value(value) = stored { value } else { self.read(&place, ty) };
        self.assign(&place, ty, stored);
        result
    }

    fn update(&mut self, target: NodeId, value: NodeId, result: Yield, ty: Type) -> Value {
        let place = self.place(target);
        self.updates.push((place, None));
        let new = self.value(value);
        let (place, old) = self.updates.pop().expect("the update is under way");
        self.write(&place, ty, new);
        old.filter(|_| result == Yield::Old).unwrap_or(new)
    }

    fn convert(&mut self, operand: NodeId, to: Type) -> Value {
        if to == Type::BOOL {
            return self.truth(operand);
        }
        let (from, value, lowered) = (self.node(operand).ty, self.value(operand), self.lowered(to));
        // Pointers and events convert as 64-bit numbers.
        let basic = |ty: Type| ty.basic().unwrap_or(if ty == Type::Sampler { Basic::UInt } else { Basic::ULong });
        match (from, to) {
            _ if from == to || to == Type::Void => value,
            (Type::Pointer(_) | Type::Pipe(..), Type::Pointer(_) | Type::Pipe(..)) => self.bitcast(value, lowered),
            (Type::Number(_, 1), Type::Number(_, 2..)) => self.splat(value, lowered.lanes),
            _ => {
                let value = match from {
                    Type::Pointer(_) => self.bitcast(value, ir::Type::I64),
                    Type::BOOL if basic(to).is_float() => self.resize(value, Scalar::I32, CastOp::ZeroExtend),
                    _ => value,
                };
                let number = lowered.with_scalar(basic(to).lowered());
                let value = basic(from).cast_to(basic(to)).map_or(value, |op| self.cast(op, number, value));
                self.bitcast(value, lowered)
            }
        }
    }

    /// A vector of three has the bytes of four.
    fn reinterpret(&mut self, value: Value, to: ir::Type) -> Value {
        let from = self.type_of(value);
        if from.lanes == to.lanes {
            return self.bitcast(value, to);
        }
        let padded = self.with_lanes(value, from.lanes.next_power_of_two());
        let cast = self.bitcast(padded, to.with_lanes(to.lanes.next_power_of_two()));
        self.with_lanes(cast, to.lanes)
    }

    fn with_lanes(&mut self, value: Value, lanes: u8) -> Value {
        let ty = self.type_of(value);
        if ty.lanes == lanes {
            return value;
        }
        let lanes: Values = (0..lanes)
            .map(|lane| if lane < ty.lanes { self.extract(value, lane) } else { self.undef(ty.lane()) })
            .collect();
        self.build(&lanes)
    }
}
