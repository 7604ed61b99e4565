//! Where values are, and reading and writing them there. The value of an aggregate is its address.

use super::function::FunctionLowering;
use crate::typed::{Components, Kind, NodeId};
use crate::types::Type;
use cranecl_ir::{self as ir, Access, BinaryOp, CastOp, Condition, Emit, Op, Scalar, Value, Values};
use std::rc::Rc;

#[derive(Clone)]
pub(super) enum Place {
    Variable(ir::Variable),
    Memory(Value, Access),
    /// A vector that is no lvalue.
    Value(Value),
    /// Some lanes of a vector of this type.
    Lanes(Rc<Place>, Type, Components),
    /// The lane at an index, of a vector that is not simply in memory.
    Lane(Rc<Place>, Type, Value),
}

/// What is about to be stored.
pub(super) enum Stored {
    Value(Value),
    /// An aggregate at this address.
    CopyOf(Value, Access),
    Zeros,
}

/// The access to something at a multiple of `offset` from the start.
fn within(access: Access, offset: u64) -> Access {
    Access { align: 1 << (u64::from(access.align) | offset).trailing_zeros(), ..access }
}

impl FunctionLowering<'_, '_> {
    pub fn place(&mut self, id: NodeId) -> Place {
        let node = self.node(id);
        let outer = std::mem::replace(&mut self.at, node.at);
        let mut place = match node.kind {
            Kind::Local(local) => self.local(local),
            Kind::Literal(local, sequence) => {
                self.statements(&self.source.sequences[sequence]);
                self.local(local)
            }
            Kind::Global(global) => {
                Place::Memory(self.global_address(global), Access::aligned(self.program.globals[global].layout.align))
            }
            Kind::Deref(pointer) => {
                let pointee = self.program.types.pointee(self.node(pointer).ty).unwrap_or(node.ty.into());
                Place::Memory(self.value(pointer), Access::aligned(self.program.types.align(pointee)))
            }
            Kind::Member(base, offset) => {
                let base = self.place(base);
                self.part(base, offset)
            }
            Kind::Element(base, index) => self.element(base, index, node.ty),
            Kind::Swizzle(base, components) => self.swizzle(base, components, node.ty.lanes()),
            _ => match self.value(id) {
                address if node.ty.is_aggregate() => self.whole(address, node.ty),
                value => Place::Value(value),
            },
        };
        if let Place::Memory(_, access) = &mut place {
            access.volatile |= node.place.is_some_and(|qualifiers| qualifiers.is_volatile);
            access.align = access.align.min(Access::aligned(self.program.types.align(node.ty.into())).align);
        }
        self.at = outer;
        place
    }

    /// A properly aligned object.
    pub fn whole(&self, address: Value, ty: Type) -> Place {
        Place::Memory(address, Access::aligned(self.program.types.align(ty.into())))
    }

    pub fn part(&mut self, place: Place, offset: u64) -> Place {
        match place {
            Place::Memory(address, access) => {
                Place::Memory(self.pointer_offset(address, offset as i64), within(access, offset))
            }
            _ => place,
        }
    }

    fn element(&mut self, base: NodeId, index: NodeId, ty: Type) -> Place {
        let (place, index) = (self.place(base), self.value(index));
        let stride = self.program.types.bytes(ty);
        let element = match (place, self.builder.body.constant(index)) {
            (place @ Place::Memory(..), Some(index)) => self.part(place, index.wrapping_mul(stride)),
            (Place::Memory(address, access), None) => {
                let bytes = self.binary_constant(BinaryOp::Mul, index, stride);
                Place::Memory(self.pointer_add(address, bytes), within(access, stride))
            }
            (place, _) => Place::Lane(Rc::new(place), self.node(base).ty, index),
        };
        self.note_subscript(&element, base, index);
        element
    }

    fn swizzle(&mut self, base: NodeId, components: Components, count: u8) -> Place {
        let ty = self.node(base).ty;
        match self.place(base) {
            // The missing fourth lane of three has no lane of the inner vector to stand for.
            Place::Lanes(inner, inner_ty, outer) if (0..count).all(|index| components.get(index) < ty.lanes()) => {
                Place::Lanes(inner, inner_ty, Components::new((0..count).map(|index| outer.get(components.get(index)))))
            }
            place => Place::Lanes(Rc::new(place), ty, components),
        }
    }

    /// One lane of a vector in memory. Only that is touched, as another work-item may own the rest.
    fn lane_in_memory(&mut self, vector: &Place, ty: Type, lane: u8) -> (Place, Type) {
        let lane_type = ty.basic().map_or(ty, Type::scalar);
        (self.part(vector.clone(), self.program.types.bytes(lane_type) * u64::from(lane)), lane_type)
    }

    /// A mask that is true in the lane at `index`.
    fn lane_mask(&mut self, index: Value, lanes: u8) -> Value {
        let tests: Values = (0..lanes).map(|lane| self.compare_constant(Condition::Eq, index, lane.into())).collect();
        self.build(&tests)
    }

    pub fn read(&mut self, place: &Place, ty: Type) -> Value {
        let lowered = self.lowered(ty);
        match *place {
            Place::Value(value) => value,
            Place::Variable(variable) => self.get(variable),
            Place::Memory(address, _) if ty.is_aggregate() || ty == Type::Void => address,
            Place::Memory(address, access) if ty == Type::BOOL => {
                let byte = self.load(ir::Type::I8, address, access);
                self.compare_constant(Condition::Ne, byte, 0)
            }
            Place::Memory(address, access) => self.load(lowered, address, access),
            Place::Lanes(ref base, base_ty, components) => {
                let vector = (!matches!(**base, Place::Memory(..))).then(|| self.read(base, base_ty));
                let lane = |index| match (components.get(index), vector) {
                    (lane, _) if lane >= base_ty.lanes() => self.undef(lowered.lane()),
                    (lane, Some(vector)) => self.extract(vector, lane),
                    (lane, None) => {
                        let (place, ty) = self.lane_in_memory(base, base_ty, lane);
                        self.read(&place, ty)
                    }
                };
                let lanes: Values = (0..ty.lanes()).map(lane).collect();
                self.build(&lanes)
            }
            Place::Lane(ref base, base_ty, index) => {
                let vector = self.read(base, base_ty);
                let first = self.extract(vector, 0);
                (1..base_ty.lanes()).fold(first, |others, lane| {
                    let (is_chosen, value) =
                        (self.compare_constant(Condition::Eq, index, lane.into()), self.extract(vector, lane));
                    self.select(is_chosen, value, others)
                })
            }
        }
    }

    pub fn write(&mut self, place: &Place, ty: Type, value: Value) {
        match *place {
            Place::Value(_) => unreachable!("only lvalues are written"),
            Place::Variable(variable) => self.set(variable, value),
            Place::Memory(..) if ty.is_aggregate() => {
                let access = Access::aligned(self.program.types.align(ty.into()));
                self.assign(place, ty, Stored::CopyOf(value, access));
            }
            Place::Memory(address, access) => {
                let value = if ty == Type::BOOL { self.resize(value, Scalar::I8, CastOp::ZeroExtend) } else { value };
                let natural = Access::aligned(self.program.types.align(ty.into()));
                self.store(address, value, Access { align: access.align.min(natural.align), ..access });
            }
            Place::Lanes(ref base, base_ty, components) => {
                let mut vector = (!matches!(**base, Place::Memory(..))).then(|| self.read(base, base_ty));
                for index in (0..ty.lanes()).filter(|&index| components.get(index) < base_ty.lanes()) {
                    let (lane, scalar) = (components.get(index), self.extract(value, index));
                    if let Some(vector) = &mut vector {
                        *vector = self.insert(*vector, lane, scalar);
                    } else {
                        let (place, ty) = self.lane_in_memory(base, base_ty, lane);
                        self.write(&place, ty, scalar);
                    }
                }
                vector.into_iter().for_each(|vector| self.write(base, base_ty, vector));
            }
            Place::Lane(ref base, base_ty, index) => {
                let (old, new) = (self.read(base, base_ty), self.splat(value, base_ty.lanes()));
                let mask = self.lane_mask(index, base_ty.lanes());
                let vector = self.select(mask, new, old);
                self.write(base, base_ty, vector);
            }
        }
    }

    pub fn stored_value(&mut self, id: NodeId) -> Stored {
        let node = self.node(id);
        match node.kind {
            _ if !node.ty.is_aggregate() => Stored::Value(self.value(id)),
            Kind::Const(_) => Stored::Zeros,
            _ => match self.place(id) {
                Place::Memory(address, access) => Stored::CopyOf(address, access),
                _ => unreachable!("aggregates are in memory"),
            },
        }
    }

    pub fn assign(&mut self, place: &Place, ty: Type, value: Stored) {
        let bytes = self.program.types.bytes(ty) as u32;
        match (value, place) {
            (Stored::Value(value), _) => self.write(place, ty, value),
            _ if bytes == 0 => {}
            (Stored::Zeros, &Place::Memory(to, access)) => {
                _ = self.emit(Op::Clear(bytes, access), ir::Type::VOID, &[to])
            }
            (Stored::CopyOf(from, other), &Place::Memory(to, access)) => {
                let access =
                    Access { align: access.align.min(other.align), volatile: access.volatile || other.volatile };
                let copy = self.emit(Op::Copy(bytes, access), ir::Type::VOID, &[to, from]);
                self.note_copy(copy, to, ty);
            }
            _ => unreachable!("aggregates are in memory"),
        }
    }

    /// The private address of a copy of an aggregate that nothing else can change.
    pub fn private_copy(&mut self, id: NodeId) -> Value {
        let node = self.node(id);
        if let Kind::Call(..) = node.kind {
            return self.value(id);
        }
        let (value, address) = (self.stored_value(id), self.temporary(node.ty));
        self.assign(&self.whole(address, node.ty), node.ty, value);
        address
    }

    pub fn temporary(&mut self, ty: Type) -> Value {
        let slot = self.new_slot(String::new(), ty.into());
        self.slot_address(slot)
    }
}
