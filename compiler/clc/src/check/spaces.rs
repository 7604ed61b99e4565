//! The generic address space: what plain pointers point to, and the functions that tell where a pointer points.

use super::Checker;
use crate::token::TokenId;
use crate::typed::{Kind, NodeId, Primitive};
use crate::types::{Qualified, Qualifiers, Type};
use cranecl_ir::{AddressSpace, Feature};

/// `CLK_LOCAL_MEM_FENCE` and `CLK_GLOBAL_MEM_FENCE`.
const FENCE_FLAGS: [u64; 2] = [1, 2];

impl Checker<'_> {
    /// A pointer as the source declares it. It points into `plain` if the source names no address space.
    pub(super) fn declared_pointer(&mut self, pointee: Qualified, plain: AddressSpace, at: TokenId) -> Type {
        self.depends_on_plain_pointers |= pointee.qualifiers.space.is_none();
        self.pointer_type(
            Qualified { qualifiers: pointee.qualifiers.union(Qualifiers::in_space(plain)), ..pointee },
            at,
        )
    }

    /// Whether what is named at `at`, which belongs to the generic address space, can be used.
    pub(super) fn require_generic(&mut self, at: TokenId) -> bool {
        self.depends_on_plain_pointers = true;
        let what = format!("'{}'", self.unit.text(at));
        if !self.dialect.has_generic() && self.require(Feature::GenericAddressSpace, &what, at) {
            self.error(at, format!("{what} needs -cl-std=CL3.0"));
        }
        self.dialect.has_generic()
    }

    /// Whether the program could tell that a private variable is kept elsewhere.
    pub(super) fn asks_for_spaces(&self) -> bool {
        ["to_global", "to_private"].iter().any(|name| self.unit.sources.symbols.find(name.as_bytes()).is_some())
    }

    /// `to_global` and its kin, or with no space `get_fence`.
    pub(super) fn query_space(&mut self, pointer: NodeId, space: Option<AddressSpace>, at: TokenId) -> NodeId {
        if !self.require_generic(at) || self.ty(pointer) == Type::Error {
            return self.poison(at);
        }
        let pointee = self.program.types.pointee(self.ty(pointer));
        let Some(pointee) = pointee.filter(|pointee| pointee.qualifiers.space() != AddressSpace::Constant) else {
            let (name, ty) = (self.unit.text(at), self.spell_type_of(pointer));
            return self.invalid(at, format!("'{name}' needs a generic pointer, not '{ty}'"));
        };
        self.test_space(pointer, pointee, space, at)
    }

    /// [`Self::query_space`] of a pointer that suits it.
    pub(super) fn test_space(
        &mut self,
        pointer: NodeId,
        pointee: Qualified,
        space: Option<AddressSpace>,
        at: TokenId,
    ) -> NodeId {
        let convert = |this: &mut Self, pointer, space| {
            let qualifiers = Qualifiers { space: Some(space), ..pointee.qualifiers };
            let ty = this.program.types.pointer(Qualified { qualifiers, ..pointee });
            this.convert(pointer, ty)
        };
        let generic = convert(self, pointer, AddressSpace::Generic);
        let (first, again) = self.use_twice(generic);
        let test = Primitive::InSpace(space.unwrap_or(AddressSpace::Local));
        let operands = self.program.add_list(&[first]);
        let is_inside = self.add(Kind::Primitive(test, operands), Type::BOOL, at);
        let [inside, outside] = match space {
            Some(space) => {
                let named = convert(self, again, space);
                [named, self.add(Kind::Const(0), self.ty(named), at)]
            }
            None => FENCE_FLAGS.map(|flag| self.add(Kind::Const(flag), Type::UINT, at)),
        };
        self.add(Kind::Select([is_inside, inside, outside]), self.ty(inside), at)
    }
}
