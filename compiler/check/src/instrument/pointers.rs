//! Keeps track of the object that each pointer came from.
//!
//! In registers the object goes along with the pointer. One that is stored, or made an integer, is just its address:
//! the host remembers the object, and finds it again by that address.

use super::CheckedGlobal;
use super::function::Copier;
use super::tracked::Tracked;
use super::writer::Writer;
use crate::Kind;
use crate::protocol::{Extent, Hook};
use crate::sources::{Node, Sources};
use cranecl_ir::*;
use rustc_hash::FxHashSet;

pub fn space_of(ty: Type) -> Option<AddressSpace> {
    if let Scalar::Pointer(space) = ty.scalar { Some(space) } else { None }
}

/// The integers that are worked out from a pointer's address, and not from the distance between two.
pub fn addresses(body: &Body) -> FxHashSet<Node> {
    let is_address = |&value: &Value| {
        matches!(body[value].op, Op::Cast(_))
            && space_of(body[body[value].args[0]].ty).is_some()
            && body[value].ty == Type::I64
    };
    let may_stay_one = |value: Value| {
        let is_distance = body[value].op == Op::Binary(BinaryOp::Sub) && body.constant(body[value].args[1]).is_none();
        body[value].ty == Type::I64 && !is_distance
    };
    Sources::new(body, may_stay_one).reversed().reach(body.instructions().filter(is_address))
}

impl Writer {
    /// A pointer to the start of an object.
    pub fn start_of(&mut self, address: Op, ty: Type, extent: Extent, shadow: Option<Op>) -> Tracked {
        let value = self.emit(address, ty, &[]);
        let clean = self.clean(value);
        let shadow = shadow.map_or(clean.shadow, |shadow| self.emit(shadow, ty, &[]));
        Tracked { extent: self.word(extent.0), shadow, ..clean }
    }

    pub fn start_of_global(&mut self, CheckedGlobal { id, extent, shadow }: CheckedGlobal, ty: Type) -> Tracked {
        self.start_of(Op::GlobalAddress(id), ty, extent, shadow.map(Op::GlobalAddress))
    }

    /// Finds the object of a pointer that has none yet. One that was made from the address of a known object is never
    /// the host's, wherever it has strayed.
    pub fn recall(&mut self, pointer: Tracked, was_known: bool) -> Tracked {
        let ty = self.type_of(pointer.value);
        let is_near = matches!(space_of(ty), Some(AddressSpace::Private | AddressSpace::Local));
        let operands = [pointer.value, self.word((!was_known && !is_near).into())];
        // Only private memory depends on who asks.
        let is_own = matches!(space_of(ty), Some(AddressSpace::Private | AddressSpace::Generic));
        let ask = |out: &mut Self, hook| {
            if is_own { out.call_host(hook, 0, &operands) } else { out.call_host_once(hook, operands) }
        };
        let [offset, extent] = [Hook::RecallOffset, Hook::RecallExtent].map(|hook| ask(self, hook));
        let mut shadow = pointer.shadow;
        if self.kinds.contains(Kind::Uninit) {
            let address = ask(self, Hook::RecallShadow);
            shadow = self.cast(CastOp::Bitcast, ty, address);
        }
        Tracked { offset, extent, shadow, ..pointer }
    }

    /// For a pointer that goes into memory or an integer.
    pub fn remember(&mut self, pointer: Tracked) {
        let is_news = match self.space(pointer) {
            // The host knows these objects, and need only hear of pointers that have left them.
            AddressSpace::Global => {
                let bytes = self.binary_constant(BinaryOp::And, pointer.extent, Extent::BYTES);
                self.compare(Condition::ULt, bytes, pointer.offset)
            }
            _ => self.constant(Type::BOOL, 1),
        };
        self.report_if(is_news, Hook::Remember, &[pointer.value, pointer.offset, pointer.extent, pointer.shadow]);
    }
}

impl Copier<'_> {
    pub fn remember(&mut self, pointer: Tracked) {
        if self.program.recalls {
            self.out.remember(pointer);
        }
    }

    /// Completes the result of a pure operation that takes or gives a pointer.
    pub fn follow_pointer(&mut self, value: Value, result: Tracked, operands: &[Tracked]) -> Tracked {
        let (Instruction { op, ty, .. }, out) = (&self.source[value], &mut self.out);
        let (op, ty) = (*op, *ty);
        let from = operands.first().and_then(|first| space_of(out.type_of(first.value)));
        match (op, operands, from, space_of(ty)) {
            _ if !out.kinds.follow_pointers() => result,
            (Op::PointerAdd, &[pointer, bytes], ..) => {
                let offset = out.binary(BinaryOp::Add, pointer.offset, bytes.value);
                Tracked {
                    offset,
                    extent: pointer.extent,
                    shadow: out.pointer_add(pointer.shadow, bytes.value),
                    ..result
                }
            }
            (Op::Select, &[condition, a, b], _, Some(_)) => {
                let [offset, extent, shadow] = [(a.offset, b.offset), (a.extent, b.extent), (a.shadow, b.shadow)]
                    .map(|(a, b)| out.select(condition.value, a, b));
                Tracked { offset, extent, shadow, ..result }
            }
            (Op::Cast(_), &[pointer], Some(_), Some(_)) => {
                Tracked { value: result.value, shadow: out.cast(CastOp::Bitcast, ty, pointer.shadow), ..pointer }
            }
            (Op::Cast(_), &[word], None, Some(_)) if !out.is_zero(word.value) => {
                out.recall(result, self.addresses.contains(&Node::Value(self.source[value].args[0])))
            }
            (Op::Cast(_), &[pointer], Some(_), None) => {
                self.remember(pointer);
                result
            }
            _ => result,
        }
    }
}
