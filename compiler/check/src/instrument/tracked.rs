//! A value together with what the checks keep beside it.

use crate::{Kind, Kinds};
use cranecl_ir::*;

/// Parts that the chosen checks don't need are constant zeros.
#[derive(Clone, Copy)]
pub struct Tracked {
    pub value: Value,
    /// A pointer's `I64` distance from the start of its object, and that object's `Extent`.
    pub offset: Value,
    pub extent: Value,
    /// A pointer to the same offset in the object's shadow, where a one stands for a bit that has been written.
    pub shadow: Value,
    /// Has a one for each bit of the value that comes from nothing written.
    pub poison: Value,
    /// The `I32` number of the object that the poison was last kept in.
    pub origin: Value,
}

const PARTS: usize = 6;

/// The integer type with a value's bits.
pub fn bits_type(ty: Type) -> Type {
    match ty.scalar {
        Scalar::Void | Scalar::Bool => ty,
        scalar => ty.with_scalar(Scalar::integer(scalar.bits())),
    }
}

/// Each part's type, and whether it is passed along with the value.
fn layout(kinds: Kinds, ty: Type) -> [(Type, bool); PARTS] {
    let (is_followed, has_poison) = (ty.scalar.is_pointer() && kinds.follow_pointers(), kinds.contains(Kind::Uninit));
    [
        (ty, true),
        (Type::I64, is_followed),
        (Type::I64, is_followed),
        (ty, is_followed && has_poison),
        (bits_type(ty), has_poison),
        (Type::I32, has_poison),
    ]
}

pub fn part_types(kinds: Kinds, ty: Type) -> impl Iterator<Item = Type> {
    layout(kinds, ty).into_iter().filter(|&(_, is_passed)| is_passed).map(|(ty, _)| ty)
}

impl Tracked {
    /// Takes the parts that [`part_types`] lists. Any that are missing are zero.
    pub fn from_parts(out: &mut impl Emit, kinds: Kinds, ty: Type, mut parts: impl Iterator<Item = Value>) -> Self {
        let [value, offset, extent, shadow, poison, origin] = layout(kinds, ty)
            .map(|(ty, is_passed)| is_passed.then(|| parts.next()).flatten().unwrap_or_else(|| out.constant(ty, 0)));
        Self { value, offset, extent, shadow, poison, origin }
    }

    pub fn parts(self, kinds: Kinds, ty: Type) -> impl Iterator<Item = Value> {
        let all = [self.value, self.offset, self.extent, self.shadow, self.poison, self.origin];
        all.into_iter().zip(layout(kinds, ty)).filter(|&(_, (_, is_passed))| is_passed).map(|(part, _)| part)
    }
}
