//! Writing instructions. [`Builder`] appends them as they are; passes have emitters that simplify on the way.

use crate::*;

/// Somewhere that instructions can be appended to.
pub trait Emit {
    fn body(&self) -> &Body;

    fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Value;

    fn type_of(&self, value: Value) -> Type {
        self.body()[value].ty
    }

    /// The low bits of `bits` in every lane.
    fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.emit(Op::Const(bits & ty.scalar.ones()), ty, &[])
    }

    fn undef(&mut self, ty: Type) -> Value {
        self.emit(Op::Undef, ty, &[])
    }

    fn unary(&mut self, op: UnaryOp, a: Value) -> Value {
        self.emit(Op::Unary(op), self.type_of(a), &[a])
    }

    fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        self.emit(Op::Binary(op), self.type_of(a), &[a, b])
    }

    fn binary_constant(&mut self, op: BinaryOp, a: Value, bits: u64) -> Value {
        let b = self.constant(self.type_of(a), bits);
        self.binary(op, a, b)
    }

    fn not(&mut self, a: Value) -> Value {
        self.binary_constant(BinaryOp::Xor, a, u64::MAX)
    }

    fn compare(&mut self, condition: Condition, a: Value, b: Value) -> Value {
        self.emit(Op::Compare(condition), self.type_of(a).with_scalar(Scalar::Bool), &[a, b])
    }

    fn compare_constant(&mut self, condition: Condition, a: Value, bits: u64) -> Value {
        let b = self.constant(self.type_of(a), bits);
        self.compare(condition, a, b)
    }

    fn cast(&mut self, op: CastOp, to: Type, a: Value) -> Value {
        self.emit(Op::Cast(op), to, &[a])
    }

    /// Truncates, extends with `extension` or keeps an integer, so that its lanes have the type `to`.
    fn resize(&mut self, a: Value, to: Scalar, extension: CastOp) -> Value {
        let from = self.type_of(a);
        match from.scalar.bits().cmp(&to.bits()) {
            std::cmp::Ordering::Equal => a,
            std::cmp::Ordering::Less => self.cast(extension, from.with_scalar(to), a),
            std::cmp::Ordering::Greater => self.cast(CastOp::Truncate, from.with_scalar(to), a),
        }
    }

    fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.emit(Op::Select, self.type_of(if_true), &[condition, if_true, if_false])
    }

    /// A scalar in each of `lanes` lanes; itself for one lane.
    fn splat(&mut self, a: Value, lanes: u8) -> Value {
        if lanes == 1 { a } else { self.emit(Op::Splat, self.type_of(a).with_lanes(lanes), &[a]) }
    }

    /// A vector of these scalars; the scalar itself if there is one.
    fn build(&mut self, lanes: &[Value]) -> Value {
        match lanes {
            [only] => *only,
            _ => self.emit(Op::Build, self.type_of(lanes[0]).with_lanes(lanes.len() as u8), lanes),
        }
    }

    /// One lane of a vector; a scalar is its own only lane.
    fn extract(&mut self, vector: Value, lane: u8) -> Value {
        let ty = self.type_of(vector);
        if ty.is_vector() { self.emit(Op::Extract(lane), ty.lane(), &[vector]) } else { vector }
    }

    fn insert(&mut self, vector: Value, lane: u8, scalar: Value) -> Value {
        let ty = self.type_of(vector);
        if ty.is_vector() { self.emit(Op::Insert(lane), ty, &[vector, scalar]) } else { scalar }
    }

    fn slot_address(&mut self, slot: Slot) -> Value {
        self.emit(Op::SlotAddress(slot), Type::pointer(AddressSpace::Private), &[])
    }

    fn pointer_add(&mut self, pointer: Value, bytes: Value) -> Value {
        self.emit(Op::PointerAdd, self.type_of(pointer), &[pointer, bytes])
    }

    fn pointer_offset(&mut self, pointer: Value, bytes: i64) -> Value {
        if bytes == 0 {
            return pointer;
        }
        let bytes = self.constant(self.type_of(pointer).with_scalar(Scalar::I64), bytes as u64);
        self.pointer_add(pointer, bytes)
    }

    fn load(&mut self, ty: Type, pointer: Value, access: Access) -> Value {
        self.emit(Op::Load(access), ty, &[pointer])
    }

    fn store(&mut self, pointer: Value, value: Value, access: Access) {
        self.emit(Op::Store(access), Type::VOID, &[pointer, value]);
    }

    fn get(&mut self, variable: Variable) -> Value {
        self.emit(Op::Get(variable), self.body().variables[variable], &[])
    }

    fn set(&mut self, variable: Variable, value: Value) {
        self.emit(Op::Set(variable), Type::VOID, &[value]);
    }
}

/// Appends instructions to the current block of a body, unchanged.
pub struct Builder {
    pub body: Body,
    pub block: Block,
    /// Given to whatever is emitted next.
    pub location: Option<Location>,
}

impl Builder {
    /// Starts a body in its entry block.
    pub fn new(params: &[Type]) -> Self {
        let mut body = Body::default();
        let block = body.add_block();
        for &ty in params {
            body.add_param(block, ty);
        }
        Self { body, block, location: None }
    }

    /// Ends the current block. The caller then chooses the next one.
    pub fn terminate(&mut self, terminator: Terminator) {
        let block = &mut self.body[self.block];
        block.terminator = terminator;
        block.location = self.location;
    }

    pub fn jump(&mut self, target: Block, args: &[Value]) {
        self.terminate(Terminator::Jump(Edge { target, args: Values::from_slice(args) }));
    }

    pub fn branch(&mut self, condition: Value, if_true: impl Into<Edge>, if_false: impl Into<Edge>) {
        self.terminate(Terminator::Branch(condition, [if_true.into(), if_false.into()]));
    }
}

impl Emit for Builder {
    fn body(&self) -> &Body {
        &self.body
    }

    fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        if op.is_floating() {
            return self.body.add_value(op, ty, args, None);
        }
        let value = self.body.add_value(op, ty, args, self.location);
        self.body[self.block].instructions.push(value);
        value
    }
}
