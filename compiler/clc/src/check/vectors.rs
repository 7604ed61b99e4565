//! Vector literals, components, `as_type` and `convert_type`.

use super::Checker;
use crate::syntax::ast::{Ast, ExprId, ExprKind};
use crate::token::TokenId;
use crate::typed::{Components, Kind, NodeId};
use crate::types::{Basic, Type};
use smallvec::SmallVec;

type Lanes = SmallVec<[u8; 16]>;

/// The lanes that a component name selects from a vector. The halves of three lanes are those of four.
fn components(name: &[u8], lanes: u8) -> Option<Lanes> {
    let padded = lanes.next_power_of_two();
    let letters =
        |set: &[u8]| name.iter().map(|letter| Some(set.iter().position(|other| other == letter)? as u8)).collect();
    let selected: Option<Lanes> = match name {
        b"lo" => return Some((0..padded / 2).collect()),
        b"hi" => return Some((padded / 2..padded).collect()),
        b"even" => return Some((0..padded).step_by(2).collect()),
        b"odd" => return Some((1..padded).step_by(2).collect()),
        [b's' | b'S', digits @ ..] => digits.iter().map(|&digit| Some(char::from(digit).to_digit(16)? as u8)).collect(),
        [b'r' | b'g' | b'b' | b'a', ..] => letters(b"rgba"),
        _ => letters(b"xyzw"),
    };
    selected.filter(|selected| selected.iter().all(|&lane| lane < lanes))
}

impl Checker<'_> {
    pub(super) fn swizzle(&mut self, base: NodeId, name: TokenId) -> NodeId {
        let node = self.node(base);
        let Type::Number(basic, width) = node.ty else { unreachable!("only vectors have components") };
        let text = self.unit.text(name);
        let Some(lanes) = components(text.as_bytes(), width) else {
            return self.invalid(name, format!("'{}' has no component '{text}'", self.spell(node.ty)));
        };
        if !Type::is_lane_count(lanes.len() as u64) {
            return self
                .invalid(name, format!("'{text}' selects {} components, and no vector has that many", lanes.len()));
        }
        let repeats = (1..lanes.len()).any(|index| lanes[..index].contains(&lanes[index]));
        let (ty, place) = (Type::Number(basic, lanes.len() as u8), node.place.filter(|_| !repeats));
        self.add_place(Kind::Swizzle(base, Components::new(lanes.into_iter())), ty, place, node.at)
    }

    /// `list` is what the parentheses after the type hold.
    pub(super) fn vector_literal(&mut self, ast: &Ast, ty: Type, mut list: ExprId, at: TokenId) -> NodeId {
        let mut operands = SmallVec::<[ExprId; 16]>::new();
        while let ExprKind::Comma(rest, last) = ast[list].kind {
            operands.push(last);
            list = rest;
        }
        operands.push(list);
        let parts: SmallVec<[NodeId; 16]> = operands.iter().rev().map(|&operand| self.value(ast, operand)).collect();
        match parts[..] {
            [only] if [1, ty.lanes()].contains(&self.ty(only).lanes()) => self.cast(only, ty, at),
            _ => self.concatenate(ty, &parts, at),
        }
    }

    pub(super) fn concatenate(&mut self, ty: Type, parts: &[NodeId], at: TokenId) -> NodeId {
        let basic = ty.basic().expect("a vector is a number");
        let convert = |&part: &NodeId| {
            self.convert_implicitly(part, Type::Number(basic, self.ty(part).lanes()), "making a vector")
        };
        let parts: SmallVec<[NodeId; 16]> = parts.iter().map(convert).collect();
        let lanes: usize = parts.iter().map(|&part| usize::from(self.ty(part).lanes())).sum();
        if parts.iter().any(|&part| self.ty(part) == Type::Error) {
            return self.poison(at);
        } else if lanes != usize::from(ty.lanes()) {
            return self.invalid(at, format!("'{}' needs {} components, not {lanes}", self.spell(ty), ty.lanes()));
        }
        let parts = self.program.add_list(&parts);
        self.add(Kind::Concatenate(parts), ty, at)
    }

    pub(super) fn reinterpret(&mut self, value: NodeId, to: Type, at: TokenId) -> NodeId {
        let from = self.ty(value);
        let has_bits = |ty: Type| ty.is_pointer() || ty.basic().is_some_and(|basic| basic != Basic::Bool);
        let hint = match (from, to) {
            (Type::Error, _) | (_, Type::Error) => return self.poison(at),
            _ if !self.allows_value(to, at) => return self.poison(at),
            _ if !has_bits(from) || !has_bits(to) => "",
            _ if self.program.types.bytes(from) != self.program.types.bytes(to) => ": their sizes differ",
            _ => return self.add(Kind::Reinterpret(value), to, at),
        };
        self.invalid(at, format!("cannot reinterpret '{}' as '{}'{hint}", self.spell(from), self.spell(to)))
    }

    /// Casts each lane.
    pub(super) fn convert_lanes(&mut self, value: NodeId, to: Type, at: TokenId) -> NodeId {
        match (self.ty(value), to) {
            (Type::Error, _) | (_, Type::Error) => self.poison(at),
            _ if !self.allows_value(to, at) => self.poison(at),
            (Type::Number(_, old), Type::Number(_, new)) if old == new => self.add(Kind::Convert(value), to, at),
            (from, _) => {
                let (from, to) = (self.spell(from), self.spell(to));
                self.invalid(at, format!("cannot convert '{from}' to '{to}': they need the same number of components"))
            }
        }
    }
}
