//! Writes checked code: its branches, and its calls of the host.

use super::tracked::{Tracked, bits_type};
use crate::Kinds;
use crate::protocol::{Code, Context, Hook};
use cranecl_ir::*;
use rustc_hash::FxHashMap;

pub struct Writer {
    pub builder: Builder,
    pub kinds: Kinds,
    /// Where reports point, and the context: the high bits of a [`Code`].
    pub place: Value,
    /// The work-item's number in the journal.
    pub item: Value,
    /// Whether the kernel's atomics may order its other accesses.
    pub synchronises: Value,
    /// Whether any function of the program has one; see `holders`.
    pub has_holders: bool,
    constants: FxHashMap<(Op, Type), Value>,
}

impl Emit for Writer {
    fn body(&self) -> &Body {
        &self.builder.body
    }

    /// Most poison and many offsets are plainly zero. Folding them here keeps the copies small.
    fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        if op.is_floating() {
            return *self.constants.entry((op, ty)).or_insert_with(|| self.builder.emit(op, ty, &[]));
        }
        let known = |index: usize| self.builder.body.constant(args[index]);
        match op {
            Op::Binary(op) if !ty.scalar.is_float() => match (op, known(0), known(1)) {
                (_, Some(a), Some(b)) => return self.constant(ty, eval::binary(op, ty.scalar, a, b)),
                (BinaryOp::Or | BinaryOp::Add | BinaryOp::UMax, Some(0), _) | (BinaryOp::And, _, Some(0)) => {
                    return args[1];
                }
                (BinaryOp::Or | BinaryOp::Add | BinaryOp::UMax, _, Some(0)) | (BinaryOp::And, Some(0), _) => {
                    return args[0];
                }
                _ => {}
            },
            Op::Within(align) if let (Some(offset), Some(limit)) = (known(0), known(1)) => {
                return self.constant(ty, eval::within(align, offset, limit).into());
            }
            Op::Cast(CastOp::Bitcast) if self.type_of(args[0]) == ty => return args[0],
            Op::Select if args[1] == args[2] => return args[1],
            Op::Select if let Some(condition) = known(0) => return args[if condition == 0 { 2 } else { 1 }],
            _ => {}
        }
        self.builder.emit(op, ty, args)
    }
}

impl Writer {
    pub fn new(kinds: Kinds, params: &[Type]) -> Self {
        let mut builder = Builder::new(params);
        let place = builder.constant(Type::I64, 0);
        let synchronises = builder.constant(Type::BOOL, 0);
        Self { builder, kinds, place, item: place, synchronises, has_holders: false, constants: FxHashMap::default() }
    }

    pub fn word(&mut self, bits: u64) -> Value {
        self.constant(Type::I64, bits)
    }

    pub fn is_zero(&self, value: Value) -> bool {
        self.builder.body.constant(value) == Some(0)
    }

    /// With no poison, and in no object.
    pub fn clean(&mut self, value: Value) -> Tracked {
        Tracked::from_parts(self, self.kinds, self.type_of(value), std::iter::once(value))
    }

    pub fn parts(&self, tracked: Tracked) -> Values {
        tracked.parts(self.kinds, self.type_of(tracked.value)).collect()
    }

    pub fn bits(&mut self, value: Value) -> Value {
        self.cast(CastOp::Bitcast, bits_type(self.type_of(value)), value)
    }

    /// A scalar's bits as an `I64`.
    pub fn widened(&mut self, value: Value) -> Value {
        let bits = self.bits(value);
        self.resize(bits, Scalar::I64, CastOp::ZeroExtend)
    }

    /// A `Bool` for each lane.
    pub fn nonzero_lanes(&mut self, bits: Value) -> Value {
        let ty = self.type_of(bits);
        match ty.scalar {
            Scalar::Bool => bits,
            _ if self.is_zero(bits) => self.constant(ty.with_scalar(Scalar::Bool), 0),
            _ => self.compare_constant(Condition::Ne, bits, 0),
        }
    }

    /// Whether any bit of any lane is set.
    pub fn any(&mut self, bits: Value) -> Value {
        if self.is_zero(bits) {
            return self.constant(Type::BOOL, 0);
        }
        let lanes = self.nonzero_lanes(bits);
        if !self.type_of(lanes).is_vector() {
            return lanes;
        }
        let mask = self.emit(Op::MaskBits, Type::I64, &[lanes]);
        self.compare_constant(Condition::Ne, mask, 0)
    }

    /// Whether a word has any of these bits.
    pub fn has_bits(&mut self, word: Value, bits: u64) -> Value {
        let some = self.binary_constant(BinaryOp::And, word, bits);
        match self.builder.body.constant(some) {
            Some(bits) => self.constant(Type::BOOL, (bits != 0).into()),
            None => self.any(some),
        }
    }

    pub fn has_context(&mut self, context: Context) -> Value {
        self.has_bits(self.place, context.bits())
    }

    pub fn add_context(&mut self, context: Context) {
        self.place = self.binary_constant(BinaryOp::Or, self.place, context.bits());
    }

    /// Mixes a word into a digest.
    pub fn mix(&mut self, digest: Value, word: Value) -> Value {
        let spread = self.binary_constant(BinaryOp::Mul, digest, 0x9e37_79b9_7f4a_7c15);
        let turned = self.binary_constant(BinaryOp::Rotl, spread, 29);
        self.binary(BinaryOp::Add, turned, word)
    }

    pub fn local_item(&mut self) -> Value {
        self.linear_id(Query::LocalSize, |out, dimension| out.query(Query::LocalId, dimension))
    }

    pub fn global_item(&mut self) -> Value {
        self.linear_id(Query::GlobalSize, |out, dimension| {
            let [id, offset] = [Query::GlobalId, Query::GlobalOffset].map(|query| out.query(query, dimension));
            out.binary(BinaryOp::Sub, id, offset)
        })
    }

    fn linear_id(&mut self, size: Query, id: impl Fn(&mut Self, u8) -> Value) -> Value {
        [1, 0].into_iter().fold(id(self, 2), |outer, dimension| {
            let (size, id) = (self.query(size, dimension), id(self, dimension));
            let before = self.binary(BinaryOp::Mul, outer, size);
            self.binary(BinaryOp::Add, before, id)
        })
    }

    pub fn query(&mut self, query: Query, dimension: u8) -> Value {
        self.emit(Op::Query(query, dimension), Type::I64, &[])
    }

    pub fn call_host(&mut self, hook: Hook, bytes: u32, operands: &[Value]) -> Value {
        let calls = if hook == Hook::Fill { HostCalls::Writing } else { HostCalls::EachItem };
        let item = if hook >= Hook::WriteCopy { self.item } else { self.global_item() };
        let code = self.code(hook, bytes);
        self.emit_call(calls, [code, item], operands)
    }

    pub fn code(&mut self, hook: Hook, bytes: u32) -> Value {
        self.binary_constant(BinaryOp::Or, self.place, Code::without_place(hook, bytes))
    }

    fn emit_call(&mut self, calls: HostCalls, first: [Value; 2], operands: &[Value]) -> Value {
        let mut args = [self.word(0); HOST_OPERANDS];
        for (arg, &operand) in args.iter_mut().zip(first.iter().chain(operands)) {
            *arg = self.widened(operand);
        }
        self.emit(Op::Host(calls), Type::I64, &args)
    }

    /// `operands` are at most a position and a datum.
    pub fn journal(&mut self, hook: Hook, operands: &[Value]) {
        let code = self.code(hook, 0);
        self.journal_code(hook, code, operands);
    }

    pub fn journal_code(&mut self, hook: Hook, code: Value, operands: &[Value]) {
        let calls = if hook == Hook::Read { HostCalls::Noted } else { HostCalls::Journalled };
        self.emit_call(calls, [code, self.item], operands);
    }

    /// For what does not depend on the work-item, so that one call may serve all that run together.
    pub fn call_host_once(&mut self, hook: Hook, [a, b]: [Value; 2]) -> Value {
        let [code, zero, one] = [hook as u64, 0, 1].map(|bits| self.word(bits));
        self.emit_call(HostCalls::Counted, [code, zero], &[a, b, zero, one])
    }

    /// Has the host catch up with the journal.
    pub fn drain(&mut self) {
        let zero = self.word(0);
        self.call_host_once(Hook::Drain, [zero; 2]);
    }

    /// Emits a loop from 0 up to a signed `I64`.
    pub fn count_to(&mut self, end: Value, each: impl FnOnce(&mut Self, Value)) {
        let cold = self.builder.body[self.builder.block].cold;
        let [header, inside, after] =
            [(); 3].map(|()| self.builder.body.blocks.push(BlockData { cold, ..BlockData::default() }));
        let (zero, index) = (self.word(0), self.builder.body.add_param(header, Type::I64));
        self.builder.jump(header, &[zero]);
        self.builder.block = header;
        let goes_on = self.compare(Condition::SLt, index, end);
        self.builder.branch(goes_on, inside, after);
        self.builder.block = inside;
        each(self, index);
        let next = self.binary_constant(BinaryOp::Add, index, 1);
        self.builder.jump(header, &[next]);
        self.builder.block = after;
    }

    /// Calls the host where the condition holds, which it should never.
    pub fn report_if(&mut self, condition: Value, hook: Hook, operands: &[Value]) {
        self.when(condition, true, |out| _ = out.call_host(hook, 0, operands));
    }

    /// Runs `look` unless `offset` is below `limit`, and may run it even so. The test is cheap in vector code.
    pub fn unless_below(&mut self, offset: Value, limit: u64, look: impl FnOnce(&mut Self)) {
        let limit = self.word(limit);
        let is_below = self.emit(Op::Within(1), Type::BOOL, &[offset, limit]);
        let is_doubtful = self.not(is_below);
        self.when(is_doubtful, true, look);
    }

    pub fn when(&mut self, condition: Value, is_rare: bool, then: impl FnOnce(&mut Self)) {
        let arm = |out: &mut Self| {
            then(out);
            Values::new()
        };
        if is_rare {
            let is_usual = self.not(condition);
            self.usually(is_usual, |_| Values::new(), arm);
        } else {
            self.either(condition, false, arm, |_| Values::new());
        }
    }

    /// Gives what the arm that is taken gives. The second is kept out of the way.
    pub fn usually(
        &mut self,
        condition: Value,
        usual: impl FnOnce(&mut Self) -> Values,
        rare: impl FnOnce(&mut Self) -> Values,
    ) -> Values {
        self.either(condition, true, usual, rare)
    }

    pub fn either(
        &mut self,
        condition: Value,
        second_is_rare: bool,
        first: impl FnOnce(&mut Self) -> Values,
        second: impl FnOnce(&mut Self) -> Values,
    ) -> Values {
        match self.builder.body.constant(condition) {
            Some(0) => return second(self),
            Some(_) => return first(self),
            None => {}
        }
        let is_cold = self.builder.body[self.builder.block].cold;
        let [if_true, if_false, after] = [is_cold, is_cold || second_is_rare, is_cold]
            .map(|cold| self.builder.body.blocks.push(BlockData { cold, ..BlockData::default() }));
        self.builder.branch(condition, if_true, if_false);
        self.builder.block = if_true;
        let results = first(self);
        self.builder.jump(after, &results);
        self.builder.block = if_false;
        let results = second(self);
        self.builder.jump(after, &results);
        self.builder.block = after;
        results.iter().map(|&result| self.builder.body.add_param(after, self.builder.body[result].ty)).collect()
    }
}
