//! The types of OpenCL C. A [`Type`] is a small value; what doesn't fit in it is interned in [`Types`].

mod basic;
mod spelling;

pub use basic::Basic;

use crate::symbols::Symbol;
use cranecl_ir::{self as ir, AddressSpace, ImageAccess, ImageKind, PrimaryMap};
use rustc_hash::FxHashMap;
use std::hash::Hash;
use std::rc::Rc;

entity!(PointerId);
entity!(ArrayId);
entity!(RecordId);
entity!(SignatureId);

/// `ndrange_t`, which gets its members when a program names it.
pub const NDRANGE: RecordId = RecordId(0);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// Of something whose error has been reported. It causes no more.
    Error,
    Void,
    /// A scalar, which has one lane, or a vector. Enumerations are their integer types.
    Number(Basic, u8),
    Pointer(PointerId),
    Array(ArrayId),
    Record(RecordId),
    Function(SignatureId),
    Image(ImageKind, ImageAccess),
    Sampler,
    Event,
    Atomic(Basic),
    AtomicFlag,
    /// With the type of a global pointer to a packet.
    Pipe(ImageAccess, PointerId),
    Block(SignatureId),
    Handle(Handle),
}

/// The types that are 64 bits which only the library and the host understand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Handle {
    Queue,
    DeviceEvent,
    Reservation,
}

impl Type {
    pub const BOOL: Self = Self::scalar(Basic::Bool);
    pub const CHAR: Self = Self::scalar(Basic::Char);
    pub const INT: Self = Self::scalar(Basic::Int);
    pub const UINT: Self = Self::scalar(Basic::UInt);
    pub const LONG: Self = Self::scalar(Basic::Long);
    pub const ULONG: Self = Self::scalar(Basic::ULong);
    pub const QUEUE: Self = Self::Handle(Handle::Queue);
    pub const DEVICE_EVENT: Self = Self::Handle(Handle::DeviceEvent);
    pub const RESERVATION: Self = Self::Handle(Handle::Reservation);
    pub const NDRANGE: Self = Self::Record(NDRANGE);

    pub const fn scalar(basic: Basic) -> Self {
        Self::Number(basic, 1)
    }

    pub fn lanes(self) -> u8 {
        if let Self::Number(_, lanes) = self { lanes } else { 1 }
    }

    /// The type of a number's lanes.
    pub fn basic(self) -> Option<Basic> {
        if let Self::Number(basic, _) = self { Some(basic) } else { None }
    }

    pub fn is_vector(self) -> bool {
        self.lanes() > 1
    }

    pub fn is_half(self) -> bool {
        self.basic() == Some(Basic::Half)
    }

    pub fn is_pointer(self) -> bool {
        matches!(self, Self::Pointer(_))
    }

    /// Whether it is a single integer.
    pub fn is_integer(self) -> bool {
        matches!(self, Self::Number(basic, 1) if basic.is_integer())
    }

    /// Whether it is a single number or a pointer.
    pub fn is_scalar(self) -> bool {
        matches!(self, Self::Number(_, 1) | Self::Pointer(_))
    }

    pub fn is_aggregate(self) -> bool {
        matches!(self, Self::Array(_) | Self::Record(_))
    }

    /// The integer or float type that an atomic type holds; any other type itself.
    pub fn without_atomic(self) -> Self {
        match self {
            Self::Atomic(basic) => Self::scalar(basic),
            Self::AtomicFlag => Self::INT,
            _ => self,
        }
    }

    pub fn qualified(self, qualifiers: Qualifiers) -> Qualified {
        Qualified { ty: self, qualifiers, align: 0 }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Qualifiers {
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_restrict: bool,
    /// As written. What a pointer points to always has one.
    pub space: Option<AddressSpace>,
}

impl Qualifiers {
    pub fn in_space(space: AddressSpace) -> Self {
        Self { space: Some(space), ..Self::default() }
    }

    pub fn space(self) -> AddressSpace {
        self.space.unwrap_or(AddressSpace::Private)
    }

    pub fn is_read_only(self) -> bool {
        self.is_const || self.space == Some(AddressSpace::Constant)
    }

    /// Whether a pointer to something with these qualifiers may stand for one to something with `other`'s.
    pub fn includes(self, other: Self) -> bool {
        self.is_read_only() >= other.is_read_only() && self.is_volatile >= other.is_volatile
    }

    /// Whether a pointer into this address space can point to everything in `other`'s.
    pub fn encloses(self, other: Self) -> bool {
        self.space() == other.space()
            || (self.space() == AddressSpace::Generic && other.space() != AddressSpace::Constant)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.encloses(other) || other.encloses(self)
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            is_const: self.is_const || other.is_const,
            is_volatile: self.is_volatile || other.is_volatile,
            is_restrict: self.is_restrict || other.is_restrict,
            space: self.space.or(other.space),
        }
    }
}

/// The qualifiers of an array are those of its elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Qualified {
    pub ty: Type,
    pub qualifiers: Qualifiers,
    /// From an `aligned` attribute on a typedef, or 0.
    pub align: u32,
}

impl From<Type> for Qualified {
    fn from(ty: Type) -> Self {
        ty.qualified(Qualifiers::default())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Array {
    pub element: Type,
    pub length: Option<u64>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Signature {
    pub result: Type,
    pub parameters: Rc<[Type]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub bytes: u64,
    pub align: u32,
}

#[derive(Clone, Copy)]
pub struct Member {
    /// An unnamed struct or union lends its members to the record around it.
    pub name: Option<Symbol>,
    pub ty: Qualified,
    pub offset: u64,
}

#[derive(Default)]
pub struct Record {
    /// With `struct` or `union`, or the typedef that names it.
    pub name: Option<String>,
    pub is_union: bool,
    pub members: Vec<Member>,
    /// For each name, the index of the member that is or contains it.
    pub by_name: FxHashMap<Symbol, u32>,
    /// Absent until the closing brace.
    pub layout: Option<Layout>,
    pub nesting: usize,
    /// At any depth.
    pub has_const_member: bool,
    /// The type of a member, at any depth, that the host can't pass to a kernel.
    pub host_obstacle: Option<Type>,
    /// Whether a member, at any depth, is a `size_t` or the like.
    pub is_device_sized: bool,
    /// At any depth.
    pub has_pointer: bool,
}

/// Gives equal values one index, and keeps how deeply each nests.
struct Interner<K: ir::EntityRef, V> {
    values: PrimaryMap<K, (V, usize)>,
    indices: FxHashMap<V, K>,
}

impl<K: ir::EntityRef, V> Default for Interner<K, V> {
    fn default() -> Self {
        Self { values: PrimaryMap::new(), indices: FxHashMap::default() }
    }
}

impl<K: ir::EntityRef, V: Clone + Eq + Hash> Interner<K, V> {
    fn intern(&mut self, value: V, nesting: usize) -> K {
        *self.indices.entry(value).or_insert_with_key(|value| self.values.push((value.clone(), nesting)))
    }
}

pub struct Types {
    pointees: Interner<PointerId, Qualified>,
    arrays: Interner<ArrayId, Array>,
    signatures: Interner<SignatureId, Signature>,
    pub records: PrimaryMap<RecordId, Record>,
}

impl Default for Types {
    fn default() -> Self {
        let (name, layout) = (Some("ndrange_t".into()), Some(Layout { bytes: 80, align: 8 }));
        let range = Record { name, layout, is_device_sized: true, ..Record::default() };
        Self {
            pointees: Interner::default(),
            arrays: Interner::default(),
            signatures: Interner::default(),
            records: PrimaryMap::from_iter([range]),
        }
    }
}

impl Types {
    pub fn pointer_to(&mut self, ty: Type, qualifiers: Qualifiers) -> Type {
        self.pointer(ty.qualified(qualifiers))
    }

    /// Keeps an alignment that is less than the type's own, since accesses through the pointer promise no more.
    pub fn pointer(&mut self, Qualified { ty, qualifiers, align }: Qualified) -> Type {
        let align = if align < self.align(ty.into()) { align } else { 0 };
        let pointee = Qualified { ty, qualifiers: Qualifiers { space: Some(qualifiers.space()), ..qualifiers }, align };
        let nesting = if let Type::Record(_) = ty { 1 } else { self.nesting(ty) + 1 };
        Type::Pointer(self.pointees.intern(pointee, nesting))
    }

    pub fn pipe_of(&mut self, packet: Type, access: ImageAccess) -> Type {
        let pointee = packet.qualified(Qualifiers::in_space(AddressSpace::Global));
        Type::Pipe(access, self.pointees.intern(pointee, self.nesting(packet) + 1))
    }

    /// The type of a pipe's packets.
    pub fn packet(&self, ty: Type) -> Option<Type> {
        if let Type::Pipe(_, id) = ty { Some(self.pointees.values[id].0.ty) } else { None }
    }

    /// The size must have been checked.
    pub fn array_of(&mut self, element: Type, length: Option<u64>) -> Type {
        Type::Array(self.arrays.intern(Array { element, length }, self.nesting(element) + 1))
    }

    pub fn function(&mut self, signature: Signature) -> SignatureId {
        self.signatures.intern(signature, 1)
    }

    pub fn pointee(&self, ty: Type) -> Option<Qualified> {
        if let Type::Pointer(id) = ty { Some(self.pointees.values[id].0) } else { None }
    }

    pub fn array(&self, ty: Type) -> Option<Array> {
        if let Type::Array(id) = ty { Some(self.arrays.values[id].0) } else { None }
    }

    pub fn signature(&self, id: SignatureId) -> &Signature {
        &self.signatures.values[id].0
    }

    /// What is left when all array dimensions are taken off.
    pub fn innermost(&self, ty: Type) -> Type {
        self.array(ty).map_or(ty, |array| self.innermost(array.element))
    }

    pub fn has_const_member(&self, ty: Type) -> bool {
        matches!(self.innermost(ty), Type::Record(id) if self.records[id].has_const_member)
    }

    /// Whether it is a pointer or holds one.
    pub fn has_pointer(&self, ty: Type) -> bool {
        match self.innermost(ty) {
            Type::Record(id) => self.records[id].has_pointer,
            other => other.is_pointer(),
        }
    }

    /// How many derived types lie within one another here.
    pub fn nesting(&self, ty: Type) -> usize {
        match ty {
            Type::Pointer(id) => self.pointees.values[id].1,
            Type::Array(id) => self.arrays.values[id].1,
            Type::Record(id) => self.records[id].nesting,
            _ => 0,
        }
    }

    /// Absent for an incomplete type.
    pub fn layout(&self, ty: Type) -> Option<Layout> {
        let bytes = match ty {
            Type::Void | Type::Function(_) => return None,
            Type::Record(id) => return self.records[id].layout,
            Type::Array(_) => {
                let Array { element, length } = self.array(ty)?;
                let element = self.layout(element)?;
                return Some(Layout { bytes: element.bytes * length?, ..element });
            }
            Type::Number(basic, lanes) => basic.bytes() * u32::from(lanes).next_power_of_two(),
            Type::Atomic(basic) => basic.bytes(),
            Type::Error | Type::Sampler | Type::AtomicFlag => 4,
            Type::Pointer(_) | Type::Image(..) | Type::Event | Type::Pipe(..) | Type::Block(_) | Type::Handle(_) => 8,
        };
        Some(Layout { bytes: bytes.into(), align: bytes })
    }

    /// Zero for an incomplete type.
    pub fn bytes(&self, ty: Type) -> u64 {
        self.layout(ty).map_or(0, |layout| layout.bytes)
    }

    pub fn align(&self, ty: Qualified) -> u32 {
        let natural = || self.layout(self.innermost(ty.ty)).map_or(1, |layout| layout.align);
        if ty.align > 0 { ty.align } else { natural() }
    }

    /// The type of the IR value that stands for it. An aggregate is its private address.
    pub fn lowered(&self, ty: Type) -> ir::Type {
        match ty {
            Type::Error | Type::Void | Type::Function(_) => ir::Type::VOID,
            Type::Number(basic, lanes) => ir::Type { scalar: basic.lowered(), lanes },
            Type::Pointer(id) => ir::Type::pointer(self.pointees.values[id].0.qualifiers.space()),
            Type::Array(_) | Type::Record(_) => ir::Type::pointer(AddressSpace::Private),
            Type::Image(..) => ir::Type::pointer(AddressSpace::Constant),
            Type::Atomic(basic) => ir::Type::of(basic.lowered()),
            Type::Sampler | Type::AtomicFlag => ir::Type::I32,
            Type::Pipe(..) => ir::Type::pointer(AddressSpace::Global),
            Type::Event | Type::Block(_) | Type::Handle(_) => ir::Type::I64,
        }
    }
}
