//! Private variables, and the parts of them that can be read and assigned.

use super::expression::Want;
use super::{Generator, Shape, Spread, Variable};
use crate::tree::Node;
use crate::types::{Type, UINT};

impl Variable {
    /// Whether it is one work-item's own, or constant. It need not be in the private address space.
    pub(super) fn is_private(&self) -> bool {
        matches!(self.shape, Shape::Value(_) | Shape::Array(..) | Shape::Struct)
    }

    pub(super) fn declarator(&self) -> String {
        match self.shape {
            Shape::Value(ty) => format!("{ty} {}", self.name),
            Shape::Array(ty, length) => format!("{ty} {}[{length}]", self.name),
            Shape::Struct => format!("Record {}", self.name),
            Shape::Input(ty) => format!("global const {ty} *{}", self.name),
            Shape::Output(ty, _) => format!("global {ty} *{}", self.name),
            Shape::Tile(ty) => format!("local {ty} *{}", self.name),
            Shape::Picture(_, form) => format!("read_only {} {}", form.name, self.name),
            Shape::Canvas(_) => format!("write_only image2d_t {}", self.name),
        }
    }
}

impl Generator {
    /// An index below `length`, which is source text.
    pub(super) fn index(&mut self, length: impl std::fmt::Display, spread: Spread) -> Node {
        // An index may read several elements, each by an index of its own, and that need never end.
        const MOST_OPEN_INDICES: u32 = 4;
        if self.open_indices == MOST_OPEN_INDICES {
            return Node::fixed(format!("{}u % {length}", self.random.u16(..)), []);
        }
        let want = Want {
            ty: UINT,
            spread: if self.chance(30) { Spread::Uniform } else { spread },
            depth: self.random.u32(..2),
        };
        self.open_indices += 1;
        let value = self.expression(want);
        self.open_indices -= 1;
        Node::fixed(format!("$ % {length}"), [value])
    }

    /// A scalar or vector inside a private variable. Any index in it has this spread.
    pub(super) fn part_of(&mut self, variable: &Variable, spread: Spread) -> (Node, Type) {
        let name = &variable.name;
        match variable.shape {
            Shape::Value(ty) => (Node::fixed(name, []), ty),
            Shape::Array(ty, length) if self.chance(50) => {
                (Node::fixed(format!("{name}[{}]", self.random.usize(..length)), []), ty)
            }
            Shape::Array(ty, length) => (Node::fixed(format!("{name}[$]"), [self.index(length, spread)]), ty),
            _ => {
                let field = self.pick(&self.fields.clone());
                self.part_of(&Variable { name: format!("{name}.{}", field.name), ..field }, spread)
            }
        }
    }

    pub(super) fn read(&mut self, want: Want) -> Option<Node> {
        let is_exact = self.chance(50);
        let variable = self.any_variable(|variable| {
            let is_other_type = matches!(variable.shape, Shape::Value(ty) if ty != want.ty);
            variable.is_private()
                && !(is_exact && is_other_type)
                && (want.spread == Spread::Varying || variable.spread == Spread::Uniform)
        })?;
        let (place, ty) = self.part_of(&variable, want.spread);
        Some(self.convert(Node::expression(ty, "$", [place]), ty, want.ty))
    }

    /// Somewhere that may be assigned here, its type, and what may be put in it.
    pub(super) fn assignable(&mut self) -> Option<(Node, Type, Spread)> {
        let control = self.scope.control;
        let variable = self.any_variable(|variable| {
            variable.is_assignable && (control == Spread::Uniform || variable.spread == Spread::Varying)
        })?;
        let (place, ty) = self.part_of(&variable, variable.spread);
        if !ty.is_vector() || self.chance(60) {
            return Some((place, ty, variable.spread));
        }
        let mut lanes = Vec::from_iter((0..ty.lanes).map(|lane| format!("{lane:x}")));
        self.random.shuffle(&mut lanes);
        lanes.truncate(self.pick(&[1, 1, 2, 4]));
        Some((Node::fixed(format!("$.s{}", lanes.concat()), [place]), ty.with_lanes(lanes.len()), variable.spread))
    }

    /// An initialiser, which may leave the last elements of an array zero.
    pub(super) fn initialiser(&mut self, shape: &Shape, spread: Spread) -> Node {
        let parts = match *shape {
            Shape::Value(ty) => return self.value(ty, spread),
            Shape::Array(ty, length) => {
                let count = self.random.usize(1..=length.min(4));
                self.several(count, |this| this.expression(Want { ty, spread, depth: 0 }))
            }
            _ => self.fields.clone().iter().map(|field| self.initialiser(&field.shape, spread)).collect(),
        };
        Node::fixed("{$}", [Node::joined(", ", parts)])
    }

    /// Statements that mix all of a private variable into the work-item's hash, `h`.
    pub(super) fn observation(&self, Variable { name, shape, .. }: &Variable) -> Node {
        match shape {
            Shape::Value(ty) => Node::line(format!("h = h * 31 + fold_{ty}({name});"), []),
            Shape::Array(ty, length) => {
                Node::line(format!("for (int j = 0; j < {length}; j++) h = h * 31 + fold_{ty}({name}[j]);"), [])
            }
            _ => {
                let field = |field: &Variable| {
                    self.observation(&Variable { name: format!("{name}.{}", field.name), ..field.clone() })
                };
                Node::joined("", self.fields.iter().map(field).collect())
            }
        }
    }
}
