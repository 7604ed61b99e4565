//! Initialisers, with designators and omitted braces, flattened into values at offsets.

use super::Checker;
use crate::limits;
use crate::syntax::ast::{Ast, Designator, ExprId, Initialiser, InitialiserId};
use crate::token::{self, TokenId};
use crate::typed::{Kind, NodeId};
use crate::types::{Basic, Type};
use smallvec::{SmallVec, smallvec};

pub struct Initialisation {
    /// With the length of an array filled in.
    pub ty: Type,
    /// To be stored in this order. They cover every member.
    pub entries: Entries,
}

#[derive(Clone, Copy)]
pub enum Source {
    Written(InitialiserId),
    Checked(NodeId),
}

impl From<InitialiserId> for Source {
    fn from(id: InitialiserId) -> Self {
        Self::Written(id)
    }
}

pub type Entries = Vec<(u64, NodeId)>;
type Items = [(Box<[Designator]>, InitialiserId)];

/// A position within an aggregate.
#[derive(Clone, Copy)]
struct Cursor {
    aggregate: Type,
    offset: u64,
    index: u64,
}

/// From the aggregate that the braces belong to, inwards.
type Path = SmallVec<[Cursor; 4]>;
/// For each `[first ... last]`, the place of its cursor in the path, and `last`.
type Ranges = Vec<(usize, ExprId)>;

impl Checker<'_> {
    pub(super) fn initialise(&mut self, ast: &Ast, mut ty: Type, source: Source) -> Initialisation {
        let mut entries = Entries::new();
        let mut leaf = |this: &mut Self, value| (this.initialise_leaf(ty, 0, value, &mut entries), this.at(value));
        let (length, at) = match source {
            Source::Checked(value) => leaf(self, value),
            Source::Written(id) => match &ast[id] {
                Initialiser::Expr(value) => {
                    let value = self.expression(ast, *value);
                    leaf(self, value)
                }
                Initialiser::List(at, items) => (self.braced(ast, ty, 0, *at, items, &mut entries), *at),
            },
        };
        if let Some(array) = self.program.types.array(ty).filter(|array| array.length.is_none()) {
            ty = self.sized_array(array.element, Some(length), at);
        }
        if ty.is_aggregate() && !self.covers(&entries, ty) {
            entries.insert(0, (0, self.add(Kind::Const(0), ty, at)));
        }
        Initialisation { ty, entries }
    }

    fn covers(&self, entries: &Entries, ty: Type) -> bool {
        let types = &self.program.types;
        let follows =
            |end, &(offset, value): &(u64, NodeId)| (offset == end).then(|| end + types.bytes(self.ty(value)));
        entries.iter().try_fold(0, follows) == Some(types.bytes(ty))
    }

    /// The length of a string literal with its terminator, if `ty` is an array that it can initialise.
    fn string_for(&self, ty: Type, value: NodeId) -> Option<u64> {
        let (array, text) = (self.program.types.array(ty)?, self.program.types.array(self.ty(value))?);
        let is_text =
            array.element == text.element || (array.element, text.element) == (Type::scalar(Basic::UChar), Type::CHAR);
        let is_literal = self.unit.tokens[self.at(value)].kind == token::Kind::String;
        text.length.filter(|_| is_text && is_literal && matches!(self.node(value).kind, Kind::Global(_)))
    }

    /// Initialises from one expression. Gives the length of a string.
    fn initialise_leaf(&mut self, ty: Type, offset: u64, value: NodeId, entries: &mut Entries) -> u64 {
        let at = self.at(value);
        let Some(array) = self.program.types.array(ty) else {
            entries.push((offset, self.convert_implicitly(value, ty.without_atomic(), "initialising")));
            return 0;
        };
        let Some(length) = self.string_for(ty, value) else {
            if self.ty(value) != Type::Error {
                self.error(at, "an array's initialiser must be a list in braces or a string literal");
            }
            return 1;
        };
        let room = array.length.unwrap_or(u64::MAX);
        if length - 1 > room {
            self.warning(at, "this string is too long for its array");
        }
        let copied = self.program.types.array_of(array.element, Some(length.min(room)));
        entries.push((offset, self.add_place(Kind::Member(value, 0), copied, self.node(value).place, at)));
        length
    }

    /// Gives the number of elements that an array needs.
    fn braced(&mut self, ast: &Ast, ty: Type, offset: u64, at: TokenId, items: &Items, entries: &mut Entries) -> u64 {
        let length = self.nested(at, |this| match ty {
            Type::Error => 0,
            _ if ty.is_aggregate() => this.braced_aggregate(ast, ty, offset, items, entries),
            _ => {
                let value = this.braced_value(ast, ty.without_atomic(), at, items);
                entries.push((offset, value));
                0
            }
        });
        length.unwrap_or(0)
    }

    /// A scalar or vector. Lanes that are left out are zero.
    fn braced_value(&mut self, ast: &Ast, ty: Type, at: TokenId, items: &Items) -> NodeId {
        if items.iter().any(|item| !item.0.is_empty()) {
            return self.invalid(at, format!("the initialiser of '{}' cannot have designators", self.spell(ty)));
        }
        let lane = ty.basic().map_or(ty, Type::scalar);
        let mut parts: Vec<NodeId> = Vec::with_capacity(items.len());
        for (_, item) in items {
            parts.push(match &ast[*item] {
                Initialiser::Expr(value) => self.value(ast, *value),
                Initialiser::List(at, inner) => self
                    .nested(*at, |this| this.braced_value(ast, lane, *at, inner))
                    .unwrap_or_else(|| self.poison(*at)),
            });
        }
        let given: usize = parts.iter().map(|&part| usize::from(self.ty(part).lanes())).sum();
        if parts.is_empty() && self.program.types.layout(ty).is_some() {
            return self.add(Kind::Const(0), ty, at);
        }
        if given < ty.lanes().into() && ty.is_vector() && parts.iter().all(|&part| self.ty(part) != Type::Error) {
            self.unportable(at, format!("'{}' needs {} components, not {given}", self.spell(ty), ty.lanes()));
        }
        parts.extend((given..ty.lanes().into()).map(|_| self.add(Kind::Const(0), lane, at)));
        if ty.is_vector() {
            return self.concatenate(ty, &parts, at);
        }
        if let Some(&excess) = parts.get(1) {
            self.warning(self.at(excess), "excess elements in initialiser");
        }
        self.convert_implicitly(parts[0], ty, "initialising")
    }

    fn braced_aggregate(&mut self, ast: &Ast, ty: Type, offset: u64, items: &Items, entries: &mut Entries) -> u64 {
        let mut path: Path = smallvec![Cursor { aggregate: ty, offset, index: 0 }];
        let mut length = 0;
        // Only after a designator can a member be initialised twice.
        let mut may_override = false;
        for (designators, item) in items {
            may_override |= !designators.is_empty();
            let Some(ranges) = self.designate(ast, &mut path, designators) else { return length.max(1) };
            let first_entry = entries.len();
            match &ast[*item] {
                Initialiser::List(at, inner) => {
                    let Some((ty, offset)) = self.next_subobject(&mut path, *at) else { break };
                    if may_override && ty.is_aggregate() {
                        entries.push((offset, self.add(Kind::Const(0), ty, *at)));
                    }
                    self.braced(ast, ty, offset, *at, inner, entries);
                }
                Initialiser::Expr(value) => {
                    let value = self.expression(ast, *value);
                    if items.len() == 1 && designators.is_empty() && self.string_for(ty, value).is_some() {
                        return self.initialise_leaf(ty, offset, value, entries);
                    }
                    let Some((ty, offset)) = self.descend(&mut path, value) else { break };
                    self.initialise_leaf(ty, offset, value, entries);
                }
            }
            for (depth, last) in ranges.into_iter().rev().filter(|&(depth, _)| depth < path.len()).collect::<Ranges>() {
                self.repeat(ast, &mut path[depth..], last, first_entry, entries);
            }
            length = length.max(path[0].index + 1);
            self.advance(&mut path);
        }
        length
    }

    /// Gives the elements up to the index `last` the values that the one under the first cursor has just got.
    fn repeat(&mut self, ast: &Ast, path: &mut [Cursor], last: ExprId, first_entry: usize, entries: &mut Entries) {
        let (at, Some(last)) = (ast[last].at, self.integer_constant(ast, last)) else { return };
        let end = Cursor { index: u64::try_from(last).unwrap_or(u64::MAX), ..path[0] };
        let Some((element, _)) = self.subobject(end).filter(|_| end.index >= path[0].index) else {
            return self.error(at, "this range is empty, or goes past the end of the array");
        };
        let (copies, count) = (end.index - path[0].index, entries.len() - first_entry);
        self.repeated_values = self.repeated_values.saturating_add(copies.saturating_mul(count.max(1) as u64));
        if !self.is_within(limits::REPEATED_VALUES, self.repeated_values, at) {
            return;
        }
        let mut model = entries[first_entry..].to_vec();
        for ((_, first), (_, again)) in entries[first_entry..].iter_mut().zip(&mut model) {
            if self.constant_data(&[(0, *first)]).is_err() {
                (*first, *again) = self.temporary(self.ty(*first), *first);
            }
        }
        let stride = self.program.types.bytes(element);
        entries.extend(
            (1..=copies).flat_map(|copy| model.iter().map(move |&(offset, value)| (offset + copy * stride, value))),
        );
        path[0] = end;
        path[1..].iter_mut().for_each(|inner| inner.offset += copies * stride);
    }

    /// The type and offset under a cursor, unless it is past the end.
    fn subobject(&self, cursor: Cursor) -> Option<(Type, u64)> {
        let types = &self.program.types;
        if let Type::Record(id) = cursor.aggregate {
            let member = types.records[id].members.get(cursor.index as usize)?;
            return Some((member.ty.ty, cursor.offset + member.offset));
        }
        let array = types.array(cursor.aggregate)?;
        let stride = types.bytes(array.element);
        let length = array.length.unwrap_or(limits::TYPE_BYTES.value as u64 / stride.max(1));
        (cursor.index < length).then(|| (array.element, cursor.offset + cursor.index * stride))
    }

    fn advance(&self, path: &mut Path) {
        let cursor = path.last_mut().expect("a path is never empty");
        let is_union = matches!(cursor.aggregate, Type::Record(id) if self.program.types.records[id].is_union);
        cursor.index = if is_union { u64::MAX } else { cursor.index + 1 };
    }

    /// Leaves the aggregates that are full.
    fn next_subobject(&mut self, path: &mut Path, at: TokenId) -> Option<(Type, u64)> {
        loop {
            if let found @ Some(_) = self.subobject(path[path.len() - 1]) {
                return found;
            }
            if path.len() == 1 {
                self.warning(at, "excess elements in initialiser");
                return None;
            }
            path.pop();
            self.advance(path);
        }
    }

    /// Enters aggregates whose braces are left out, until `value` fits.
    fn descend(&mut self, path: &mut Path, value: NodeId) -> Option<(Type, u64)> {
        loop {
            let (ty, offset) = self.next_subobject(path, self.at(value))?;
            let inner = Cursor { aggregate: ty, offset, index: 0 };
            if ty == self.ty(value) || self.subobject(inner).is_none() || self.string_for(ty, value).is_some() {
                return Some((ty, offset));
            }
            path.push(inner);
        }
    }

    fn designate(&mut self, ast: &Ast, path: &mut Path, designators: &[Designator]) -> Option<Ranges> {
        let (mut object, mut ranges) = ((path[0].aggregate, path[0].offset), Ranges::new());
        if !designators.is_empty() {
            path.clear();
        }
        for &designator in designators {
            let (indices, at): (SmallVec<[u64; 2]>, _) = match designator {
                Designator::Member(name) => {
                    let members = self.find_member(object.0, name)?;
                    (members.iter().map(|&(index, _)| index.into()).collect(), name)
                }
                Designator::Index(index) | Designator::Range(index, _) => {
                    let value = self.integer_constant(ast, index)?;
                    let value = u64::try_from(value).ok().filter(|_| matches!(object.0, Type::Array(_)));
                    (smallvec![value.unwrap_or(u64::MAX)], ast[index].at)
                }
            };
            if let Designator::Range(_, last) = designator {
                ranges.push((path.len(), last));
            }
            for index in indices {
                path.push(Cursor { aggregate: object.0, offset: object.1, index });
                let Some(inner) = self.subobject(path[path.len() - 1]) else {
                    self.error(at, format!("'{}' has no element with this index", self.spell(object.0)));
                    return None;
                };
                object = inner;
            }
        }
        Some(ranges)
    }
}
