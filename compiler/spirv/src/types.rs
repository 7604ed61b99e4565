//! A module's types, laid out as OpenCL C lays them out.

use crate::error::Result;
use crate::unit::Unit;
use crate::words::{Id, Instruction, Opcode};
use cranecl_ir::{self as ir, AddressSpace, ImageAccess, ImageKind, Scalar};
use rustc_hash::FxHashMap;
use spirv::{AccessQualifier, Dim, StorageClass};
use std::rc::Rc;

/// The specification's limit for structures.
const MAX_DEPTH: u32 = 255;
const MAX_TYPE_BYTES: u64 = 1 << 46;
const MAX_VALUE_BYTES: u64 = 1 << 30;

/// A scalar or a vector. An integer of an odd width is kept zero-extended in the next wider type.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Number {
    pub ty: ir::Type,
    pub bits: u8,
}

impl Number {
    pub fn of(ty: ir::Type) -> Self {
        Self { ty, bits: ty.scalar.bits() as u8 }
    }

    pub fn is_odd(self) -> bool {
        u32::from(self.bits) != self.ty.scalar.bits()
    }

    /// What memory holds for it.
    pub fn stored(self) -> ir::Type {
        if self.ty.scalar == Scalar::Bool { self.ty.with_scalar(Scalar::I8) } else { self.ty }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct AggregateId(usize);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Number(Number),
    /// With the id of this pointer type, since what it points to may be declared later.
    Pointer(AddressSpace, Id),
    /// Its values live in memory, and the IR has pointers to them.
    Aggregate(AggregateId),
    Image(ImageKind, ImageAccess),
    Sampler,
    SampledImage,
    Event,
    Pipe(ImageAccess),
    Reservation,
    Queue,
    DeviceEvent,
    /// It has no values.
    Opaque,
}

impl Type {
    /// The same for all types whose values are interchangeable.
    pub fn shape(self) -> Self {
        if let Self::Pointer(space, _) = self { Self::Pointer(space, Id::default()) } else { self }
    }

    pub fn is_aggregate(self) -> bool {
        matches!(self, Self::Aggregate(_))
    }

    pub fn number(self) -> Result<Number> {
        if let Self::Number(number) = self { Ok(number) } else { bail!("a scalar or a vector is needed") }
    }

    pub fn space(self) -> Result<AddressSpace> {
        if let Self::Pointer(space, _) = self { Ok(space) } else { bail!("a pointer is needed") }
    }

    pub fn lowered(self) -> Result<ir::Type> {
        Ok(match self {
            Self::Number(number) => number.ty,
            Self::Pointer(space, _) => ir::Type::pointer(space),
            Self::Aggregate(_) => ir::Type::pointer(AddressSpace::Private),
            Self::Image(..) => ir::Type::pointer(AddressSpace::Constant),
            Self::Sampler => ir::Type::I32,
            Self::Pipe(_) => ir::Type::pointer(AddressSpace::Global),
            Self::Event | Self::Reservation | Self::Queue | Self::DeviceEvent => ir::Type::I64,
            Self::Void | Self::SampledImage | Self::Opaque => bail!("there can be no value of this type here"),
        })
    }

    pub fn expect(self, wanted: Self) -> Result<()> {
        ensure!(self.shape() == wanted.shape(), "its types don't match");
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub struct Layout {
    pub bytes: u64,
    pub align: u32,
}

/// Types that are laid out alike have one of these between them.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Members {
    Array(Type, u64),
    /// With their offsets.
    Struct {
        members: Rc<[(Type, u64)]>,
        is_packed: bool,
    },
}

struct Aggregate {
    members: Members,
    layout: Layout,
    depth: u32,
}

#[derive(Default)]
pub struct Types {
    by_id: FxHashMap<Id, Type>,
    pointees: FxHashMap<Id, Type>,
    aggregates: Vec<Aggregate>,
    aggregate_ids: FxHashMap<Members, AggregateId>,
}

impl Types {
    pub fn get(&self, id: Id) -> Result<Type> {
        self.by_id.get(&id).copied().ok_or_else(|| error!("{id} is no type"))
    }

    pub fn has_images(&self) -> bool {
        self.by_id.values().any(|ty| matches!(ty, Type::Image(..)))
    }

    pub fn pointee(&self, pointer: Type) -> Result<Type> {
        let Type::Pointer(_, id) = pointer else { bail!("a pointer is needed") };
        self.pointees.get(&id).copied().ok_or_else(|| error!("the pointer type {id} is incomplete"))
    }

    pub fn layout(&self, ty: Type) -> Result<Layout> {
        let bytes = match ty {
            Type::Aggregate(id) => return Ok(self.aggregates[id.0].layout),
            Type::Number(number) => number.stored().bytes().next_power_of_two(),
            Type::Pointer(..) | Type::Image(..) | Type::Sampler | Type::Pipe(_) => 8,
            Type::Event | Type::Reservation | Type::Queue | Type::DeviceEvent => 8,
            Type::Void | Type::SampledImage | Type::Opaque => bail!("a type with a size is needed"),
        };
        Ok(Layout { bytes: bytes.into(), align: bytes })
    }

    /// The size of a value or a private variable.
    pub fn value_bytes(&self, ty: Type) -> Result<u32> {
        let bytes = self.layout(ty)?.bytes;
        ensure!(bytes <= MAX_VALUE_BYTES, "a value has {bytes} bytes; the limit is {MAX_VALUE_BYTES}");
        Ok(bytes as u32)
    }

    /// The type of each part of an array or a vector.
    pub fn element(&self, ty: Type) -> Option<Type> {
        match ty {
            Type::Number(Number { ty, bits }) if ty.is_vector() => Some(Type::Number(Number { ty: ty.lane(), bits })),
            Type::Aggregate(id) => match self.aggregates[id.0].members {
                Members::Array(element, _) => Some(element),
                Members::Struct { .. } => None,
            },
            _ => None,
        }
    }

    pub fn part_count(&self, ty: Type) -> u64 {
        match ty {
            Type::Number(number) => number.ty.lanes.into(),
            Type::Aggregate(id) => match &self.aggregates[id.0].members {
                Members::Array(_, length) => *length,
                Members::Struct { members, .. } => members.len() as u64,
            },
            _ => 0,
        }
    }

    /// A member, element or lane, with its offset.
    pub fn part(&self, ty: Type, index: u64) -> Result<(Type, u64)> {
        ensure!(index < self.part_count(ty), "the type has no part {index}");
        if let Type::Aggregate(id) = ty
            && let Members::Struct { members, .. } = &self.aggregates[id.0].members
        {
            return Ok(members[index as usize]);
        }
        let element = self.element(ty).unwrap_or(ty);
        Ok((element, index * self.layout(element)?.bytes))
    }

    pub fn array(&mut self, element: Type, length: u64) -> Result<Type> {
        let Layout { bytes, align } = self.layout(element)?;
        let layout = Layout { bytes: bytes.saturating_mul(length), align };
        self.intern(Members::Array(element.shape(), length), layout, self.depth(element))
    }

    fn structure(&mut self, types: &[u32], is_packed: bool) -> Result<Type> {
        let (mut members, mut whole, mut depth) = (Vec::new(), Layout { bytes: 0, align: 1 }, 0);
        for &id in types {
            let ty = self.get(Id(id))?;
            let Layout { bytes, align } = self.layout(ty)?;
            let align = if is_packed { 1 } else { align };
            let offset = whole.bytes.next_multiple_of(align.into());
            members.push((ty.shape(), offset));
            whole = Layout { bytes: offset + bytes, align: whole.align.max(align) };
            depth = depth.max(self.depth(ty));
        }
        whole.bytes = whole.bytes.next_multiple_of(whole.align.into());
        self.intern(Members::Struct { members: members.into(), is_packed }, whole, depth)
    }

    fn depth(&self, ty: Type) -> u32 {
        if let Type::Aggregate(id) = ty { self.aggregates[id.0].depth } else { 0 }
    }

    fn intern(&mut self, members: Members, layout: Layout, inner_depth: u32) -> Result<Type> {
        ensure!(inner_depth < MAX_DEPTH, "types are nested more than {MAX_DEPTH} deep");
        ensure!(layout.bytes <= MAX_TYPE_BYTES, "the type has more than {MAX_TYPE_BYTES} bytes");
        Ok(Type::Aggregate(*self.aggregate_ids.entry(members.clone()).or_insert_with(|| {
            self.aggregates.push(Aggregate { members, layout, depth: inner_depth + 1 });
            AggregateId(self.aggregates.len() - 1)
        })))
    }
}

impl Unit<'_> {
    pub fn declare_type(&mut self, mut instruction: Instruction) -> Result<()> {
        let id = instruction.id()?;
        let ty = match instruction.op {
            Opcode::TypeVoid => Type::Void,
            Opcode::TypeBool => Type::Number(Number::of(ir::Type::BOOL)),
            Opcode::TypeInt => {
                let bits = instruction.word()?;
                ensure!((1..=64).contains(&bits), "integers of {bits} bits are not supported");
                let scalar = Scalar::integer(bits.next_power_of_two().max(8));
                Type::Number(Number { ty: ir::Type::of(scalar), bits: bits as u8 })
            }
            Opcode::TypeFloat => {
                let bits = instruction.word()?;
                ensure!(matches!(bits, 16 | 32 | 64) && !instruction.has_more(), "this float type is not supported");
                Type::Number(Number::of(ir::Type::of(Scalar::float(bits))))
            }
            Opcode::TypeVector => {
                let (lane, lanes) = (self.types.get(instruction.id()?)?.number()?, instruction.word()?);
                // One component is not valid, but `llvm-spirv` writes it. It is taken as a scalar.
                ensure!(matches!(lanes, 1 | 2 | 3 | 4 | 8 | 16), "vectors of {lanes} components are not supported");
                ensure!(!lane.ty.is_vector(), "a component must be a scalar");
                Type::Number(Number { ty: lane.ty.with_lanes(lanes as u8), ..lane })
            }
            Opcode::TypeArray => {
                let (element, length) = (self.types.get(instruction.id()?)?, self.integer(instruction.id()?)?);
                self.check_stride(id, element)?;
                self.types.array(element, length)?
            }
            Opcode::TypeStruct => self.types.structure(instruction.rest(), self.annotations.of(id).is_packed)?,
            Opcode::TypePointer | Opcode::TypeForwardPointer => {
                let pointer = Type::Pointer(address_space(instruction.enumerant(StorageClass::from_u32)?)?, id);
                if instruction.op == Opcode::TypePointer {
                    let pointee = self.types.get(instruction.id()?)?;
                    self.check_stride(id, pointee)?;
                    ensure!(self.types.pointees.insert(id, pointee).is_none(), "{id} is defined twice");
                }
                if self.types.by_id.get(&id) == Some(&pointer) {
                    return Ok(());
                }
                pointer
            }
            Opcode::TypeImage => image(instruction)?,
            Opcode::TypeSampler => Type::Sampler,
            Opcode::TypeSampledImage => Type::SampledImage,
            Opcode::TypeEvent => Type::Event,
            Opcode::TypePipe => {
                let access = access(&mut instruction)?;
                ensure!(access != ImageAccess::ReadWrite, "a pipe can't be both read and written");
                Type::Pipe(access)
            }
            Opcode::TypeReserveId => Type::Reservation,
            Opcode::TypeQueue => Type::Queue,
            Opcode::TypeDeviceEvent => Type::DeviceEvent,
            Opcode::TypeOpaque | Opcode::TypeFunction => Type::Opaque,
            _ => bail!("this type is not supported"),
        };
        ensure!(self.types.by_id.insert(id, ty).is_none(), "{id} is defined twice");
        Ok(())
    }

    fn check_stride(&self, id: Id, element: Type) -> Result<()> {
        let Some(stride) = self.annotations.of(id).stride else { return Ok(()) };
        ensure!(self.types.layout(element)?.bytes == stride.into(), "an ArrayStride must be its element's size");
        Ok(())
    }
}

/// Each call of a function has its own copy of the built-in variables that it uses.
fn address_space(class: StorageClass) -> Result<AddressSpace> {
    Ok(match class {
        StorageClass::Function | StorageClass::Input => AddressSpace::Private,
        StorageClass::CrossWorkgroup | StorageClass::DeviceOnlyINTEL | StorageClass::HostOnlyINTEL => {
            AddressSpace::Global
        }
        StorageClass::UniformConstant => AddressSpace::Constant,
        StorageClass::Workgroup => AddressSpace::Local,
        StorageClass::Generic => AddressSpace::Generic,
        _ => bail!("the storage class {class:?} is not supported"),
    })
}

fn image(mut operands: Instruction) -> Result<Type> {
    let (_texel, dim) = (operands.id()?, operands.enumerant(Dim::from_u32)?);
    let (is_depth, is_array, is_multisampled) = (operands.word()? == 1, operands.word()? == 1, operands.word()? == 1);
    let (_sampled, _format) = (operands.word()?, operands.word()?);
    ensure!(!is_multisampled, "multi-sample images are not supported");
    let kind = match (dim, is_array, is_depth) {
        (Dim::Dim1D, false, false) => ImageKind::Image1d,
        (Dim::Dim1D, true, false) => ImageKind::Image1dArray,
        (Dim::DimBuffer, false, false) => ImageKind::Image1dBuffer,
        (Dim::Dim2D, false, false) => ImageKind::Image2d,
        (Dim::Dim2D, true, false) => ImageKind::Image2dArray,
        (Dim::Dim2D, false, true) => ImageKind::Image2dDepth,
        (Dim::Dim2D, true, true) => ImageKind::Image2dArrayDepth,
        (Dim::Dim3D, false, false) => ImageKind::Image3d,
        _ => bail!("OpenCL has no such kind of image"),
    };
    Ok(Type::Image(kind, access(&mut operands)?))
}

fn access(operands: &mut Instruction) -> Result<ImageAccess> {
    Ok(match operands.enumerant(AccessQualifier::from_u32)? {
        AccessQualifier::ReadOnly => ImageAccess::ReadOnly,
        AccessQualifier::WriteOnly => ImageAccess::WriteOnly,
        AccessQualifier::ReadWrite => ImageAccess::ReadWrite,
    })
}
