//! Rewrites the operations that have no instruction as others that do.
//!
//! What is emitted here is itself rewritten, unless it is emitted *raw*. A raw operation means what its instruction
//! does: a shift's count must be in range, a divisor must be safe, and a float out of an integer's range gives the
//! least integer, or all ones if that is unsigned.

mod casts;
mod integers;
mod masks;
mod memory;

use crate::Extension;
use cranecl_ir::*;

struct Legaliser {
    out: Builder,
    has_avx512: bool,
}

pub fn legalise(body: Body, extension: Extension) -> Body {
    let order = body.reverse_postorder();
    let mut replacements: SecondaryMap<Value, Option<Value>> = SecondaryMap::with_capacity(body.values.len());
    let out = Builder { block: body.entry(), body, location: None };
    let mut legaliser = Legaliser { out, has_avx512: extension == Extension::Avx512 };
    for block in order {
        legaliser.out.block = block;
        let mut terminator = std::mem::take(&mut legaliser.out.body[block].terminator);
        for value in std::mem::take(&mut legaliser.out.body[block].instructions) {
            let instruction = &mut legaliser.out.body[value];
            instruction.args.iter_mut().for_each(|arg| *arg = replacements[*arg].unwrap_or(*arg));
            let Instruction { op, ty, args, .. } = instruction.clone();
            replacements[value] = legaliser.expand(op, ty, &args);
            if replacements[value].is_none() {
                legaliser.out.body[legaliser.out.block].instructions.push(value);
            }
        }
        terminator.map_uses(|used| replacements[used].unwrap_or(used));
        legaliser.out.terminate(terminator);
    }
    legaliser.out.body
}

impl Emit for Legaliser {
    fn body(&self) -> &Body {
        &self.out.body
    }

    fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        self.expand(op, ty, args).unwrap_or_else(|| self.raw(op, ty, args))
    }
}

impl Legaliser {
    fn raw(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        self.out.emit(op, ty, args)
    }

    /// Gives nothing, and emits nothing, for an operation that can stay.
    fn expand(&mut self, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
        let first = self.type_of(*args.first()?);
        match op {
            Op::Load(_) | Op::Store(_) | Op::Atomic(..) | Op::Within(_) => self.memory(op, ty, args),
            Op::Select if ty.scalar != Scalar::Bool => None,
            _ if first.scalar == Scalar::Bool => self.on_conditions(op, ty, args),
            Op::Unary(op) if ty.scalar.is_integer() => self.count_bits(op, ty, args[0]),
            Op::Binary(op) if ty.scalar.is_integer() => self.integer_binary(op, ty, args[0], args[1]),
            Op::Compare(condition) if !first.scalar.is_float() => self.integer_compare(condition, args[0], args[1]),
            Op::Cast(op) => self.conversion(op, ty, args[0]),
            _ => None,
        }
    }

    fn by_lanes(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let lanes = (0..ty.lanes).map(|lane| {
            let args: Values = args.iter().map(|&arg| self.lane_of(arg, lane)).collect();
            self.emit(op, ty.lane(), &args)
        });
        let lanes: Values = lanes.collect();
        self.build(&lanes)
    }

    fn lane_of(&mut self, vector: Value, lane: u8) -> Value {
        let Instruction { op, ty, .. } = self.out.body[vector];
        if op.is_floating() { self.raw(op, ty.lane(), &[]) } else { self.extract(vector, lane) }
    }

    /// Unlike `resize`, it keeps a constant one.
    fn extended(&mut self, value: Value, to: Scalar, is_signed: bool) -> Value {
        let (ty, op) = (self.type_of(value), if is_signed { CastOp::SignExtend } else { CastOp::ZeroExtend });
        match self.out.body.constant(value) {
            Some(bits) => self.constant(ty.with_scalar(to), eval::cast(op, ty.scalar, to, bits)),
            None => self.resize(value, to, op),
        }
    }

    fn truncated(&mut self, value: Value, to: Scalar) -> Value {
        self.resize(value, to, CastOp::ZeroExtend)
    }
}
