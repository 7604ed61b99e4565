//! Pointers, and addresses as integers. No result depends on where an object is.

use super::expression::Want;
use super::{Feature, Generator, Shape, Spread};
use crate::case::ELEMENTS_PER_ITEM;
use crate::tree::Node;
use crate::types::{Type, UINT};

/// Each sets `NAME` to one of two pointers of type `P`, by way of integers or memory.
const DETOURS: [&str; 5] = [
    "P NAME = (P)($ ? (uintptr_t)$ : (uintptr_t)$);",
    "uintptr_t NAME_tagged = (uintptr_t)($ ? $ : $) | 1ul << 62; P NAME = (P)(NAME_tagged << 2 >> 2);",
    "int NAME_choice = !$; P NAME_both[] = {$, $}; P NAME = NAME_both[NAME_choice];",
    "P NAME_below[] = {0, ($ ? $ : $) - 3}; P NAME = NAME_below[count > 0] + 3;",
    "union { P pointer; uintptr_t bits; } NAME_both = {$ ? $ : $}; P NAME = (P)NAME_both.bits; \
     h += NAME_both.bits == (uintptr_t)NAME_both.pointer;",
];

impl Generator {
    /// The type of a pointer to a variable that may be assigned.
    pub(super) fn pointer_to(&self, ty: Type) -> String {
        if self.has(Feature::Generic) { format!("{ty} *") } else { format!("private {ty} *") }
    }

    /// A pointer to one of two places.
    pub(super) fn pointer(&mut self) -> Option<Node> {
        self.has(Feature::Pointers).then_some(())?;
        let first = self.any_varying(|_| true)?;
        let (first, ty) = self.part_of(&first, Spread::Varying);
        let second =
            self.any_varying(|shape| matches!(*shape, Shape::Value(other) | Shape::Array(other, _) if other == ty))?;
        let (second, _) = self.part_of(&second, Spread::Varying);
        let (name, condition, pointer) = (self.fresh("p"), self.condition(Spread::Varying), self.pointer_to(ty));
        let [first, second] = [first, second].map(|place| Node::fixed(format!("({pointer})&$"), [place]));
        let form =
            if self.has(Feature::Addresses) && self.chance(70) { self.pick(&DETOURS) } else { "P NAME = $ ? $ : $;" };
        self.declare(&format!("(*{name})"), Shape::Value(ty), Spread::Varying, true);
        Some(Node::line(form.replace("NAME", &name).replace('P', &pointer), [condition, first, second]))
    }

    pub(super) fn address_arithmetic(&mut self, want: Want) -> Option<Node> {
        self.has(Feature::Addresses).then_some(())?;
        let array = self.any_variable(|variable| {
            matches!(variable.shape, Shape::Input(_) | Shape::Tile(_) | Shape::Array(..))
                && (want.spread == Spread::Varying || variable.spread == Spread::Uniform)
        })?;
        let (element, length) = match array.shape {
            Shape::Input(ty) => (ty, format!("({ELEMENTS_PER_ITEM}u * count)")),
            Shape::Tile(ty) => (ty, "size".into()),
            Shape::Array(ty, length) => (ty, length.to_string()),
            _ => return None,
        };
        let (ty, form) = self.pick(&[
            (UINT, "(uint)((uintptr_t)(A + $) - (uintptr_t)A)"),
            (UINT, "(uint)((uintptr_t)(A + $) < (uintptr_t)(A + $ + 1))"),
            (UINT, "(uint)((uintptr_t)(A + $) % sizeof(*A))"),
            (UINT, "(uint)((((uintptr_t)A + 15) & ~15ul) <= (uintptr_t)(A + $ + 1) + 15)"),
            (element, "(*(__typeof__(&A[0]))((uintptr_t)A + ($) * sizeof(*A)))"),
            (element, "((__typeof__(&A[0]))((uintptr_t)(A + $ + 1)))[-1]"),
        ]);
        let indices = self.several(form.matches('$').count(), |this| this.index(&length, want.spread));
        Some(self.convert(Node::expression(ty, form.replace('A', &array.name), indices), ty, want.ty))
    }

    pub(super) fn space_test(&mut self, want: Want) -> Option<Node> {
        (self.has(Feature::Generic) && want.spread == Spread::Varying).then_some(())?;
        let (name, space) = (self.any_varying(|_| true)?.name, self.pick(&["global", "local", "private"]));
        let test = Node::expression(UINT, format!("(uint)(to_{space}((void *)&{name}) != 0)"), []);
        Some(self.convert(test, UINT, want.ty))
    }
}
