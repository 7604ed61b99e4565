//! Makes explicit what functions take from their surroundings.
//!
//! Every function gets the arena as one more parameter. Local variables move there, and so do the slots of functions
//! that stay out of line, which have fixed places as there is no recursion. Those functions also get the answers to
//! their work-item queries as parameters.

use super::arena::{ArenaAllocator, ArenaOffset};
use crate::abi::ArenaBounds;
use crate::copier;
use crate::emitter::{Emitter, param_types};
use crate::scalar::inline::Answer;
use cranecl_ir::*;
use rustc_hash::FxHashMap;
use std::mem::offset_of;

pub const ARENA: Type = Type::pointer(AddressSpace::Private);

/// Between local and private memory, which are taken not to alias. A masked store writes back a whole vector around
/// its elements, and must not carry stale bytes of the other kind.
const CLASS_GAP: u64 = crate::MAX_LANES as u64 * 8;

pub struct Context<'a> {
    module: &'a Module,
    pub arena: ArenaAllocator,
    locals: FxHashMap<GlobalId, ArenaOffset>,
    first_private: ArenaOffset,
    queries: FxHashMap<FunctionId, Vec<(Query, u8)>>,
}

impl<'a> Context<'a> {
    pub fn new(module: &'a Module, locals: impl Iterator<Item = GlobalId>) -> Self {
        let mut arena = ArenaAllocator::new();
        let locals: FxHashMap<_, _> =
            locals.map(|id| (id, arena.allocate(module.globals[id].bytes, module.globals[id].align))).collect();
        // A pointer just past the last local variable is still local.
        let first_private = ArenaOffset(arena.allocate(1, 1).0 + 1);
        if !locals.is_empty() {
            arena.allocate(CLASS_GAP, 1);
        }
        Self { module, arena, locals, first_private, queries: FxHashMap::default() }
    }

    /// A function's callees must be bound before it.
    pub fn bind_callee(&mut self, function: FunctionId, body: &Body) -> Body {
        let mut queries = Vec::new();
        for value in body.instructions() {
            let needed = match body[value].op {
                Op::Query(query, dimension) => &[(query, dimension)][..],
                Op::Call(callee) => &self.queries[&callee],
                _ => &[],
            };
            for query in needed {
                if !queries.contains(query) {
                    queries.push(*query);
                }
            }
        }
        let mut frame = FxHashMap::default();
        for value in body.instructions() {
            if let Op::SlotAddress(slot) = body[value].op {
                frame
                    .entry(slot)
                    .or_insert_with(|| self.arena.allocate(body.slots[slot].bytes, body.slots[slot].align));
            }
        }

        let first_answer = body.params().len() + 1;
        let answer = |out: &mut Emitter, query: Query, dimension: u8| {
            let index = queries.iter().position(|&known| known == (query, dimension));
            out.body.params()[first_answer + index.expect("all queries were listed")]
        };
        let mut bound = self.bind(body, queries.len(), &answer, |out, instruction, arena| match instruction.op {
            Op::SlotAddress(slot) => Some(frame[&slot].address(out, arena, AddressSpace::Private)),
            Op::Query(query, dimension) => Some(answer(out, query, dimension)),
            _ => None,
        });
        bound.slots.clear();
        self.queries.insert(function, queries);
        bound
    }

    /// The kernel keeps its slots and its queries, which depend on how work-items are run.
    pub fn bind_kernel(&self, body: &Body, answer: Answer) -> Body {
        self.bind(body, 0, answer, |_, _, _| None)
    }

    fn is_in_space(&self, out: &mut Emitter, pointer: Value, space: AddressSpace, arena: Value) -> Value {
        let [start, end] = [offset_of!(ArenaBounds, start), offset_of!(ArenaBounds, end)].map(|offset| {
            let field = ArenaOffset(offset as u64).address(out, arena, AddressSpace::Constant);
            out.load(Type::I64, field, Access::aligned(8))
        });
        let first_private = self.first_private.address(out, arena, AddressSpace::Private);
        let [address, first_private] = [pointer, first_private].map(|each| out.cast(CastOp::Bitcast, Type::I64, each));
        let (low, high) = match space {
            AddressSpace::Local => (start, first_private),
            AddressSpace::Private => (first_private, end),
            _ => (start, end),
        };
        let [offset, length] = [address, high].map(|each| out.binary(BinaryOp::Sub, each, low));
        let is_inside = out.compare(Condition::ULt, offset, length);
        if space == AddressSpace::Global { out.not(is_inside) } else { is_inside }
    }

    fn bind(
        &self,
        body: &Body,
        answers: usize,
        answer: Answer,
        own: impl Fn(&mut Emitter, &Instruction, Value) -> Option<Value>,
    ) -> Body {
        let mut types = param_types(body);
        types.push(ARENA);
        types.extend(std::iter::repeat_n(Type::I64, answers));
        let mut out = Emitter::new(self.module, &types);
        out.body.slots = body.slots.clone();
        let params = out.body.params().to_vec();
        let arena = params[body.params().len()];
        copier::finish(
            out,
            body,
            &Flow::new(body),
            &params,
            &mut |out: &mut Emitter, source: &Body, value: Value, args: &[Value]| {
                let instruction = &source[value];
                match instruction.op {
                    Op::GlobalAddress(global) if let Some(offset) = self.locals.get(&global) => {
                        offset.address(out, arena, AddressSpace::Local)
                    }
                    Op::InSpace(space) => self.is_in_space(out, args[0], space, arena),
                    Op::Call(callee) => {
                        let mut args = Values::from_slice(args);
                        args.push(arena);
                        args.extend(
                            self.queries[&callee].iter().map(|&(query, dimension)| answer(out, query, dimension)),
                        );
                        out.emit(instruction.op, instruction.ty, &args)
                    }
                    _ => own(out, instruction, arena).unwrap_or_else(|| out.emit(instruction.op, instruction.ty, args)),
                }
            },
        )
    }
}
