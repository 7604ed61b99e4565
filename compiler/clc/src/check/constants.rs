//! Values known at compile time. Scalar operators on constants are folded as their nodes are made; the evaluator
//! goes further, for the places where the language needs a constant: vectors, addresses and `const` variables.

use super::Checker;
use crate::syntax::ast::{Ast, ExprId};
use crate::typed::{Data, GlobalId, Kind, NodeId, Order, Statement};
use crate::types::{Basic, Type};
use cranecl_ir::{AddressSpace, BinaryOp, eval};
use smallvec::{SmallVec, smallvec};

type Lanes = SmallVec<[u64; 4]>;

#[derive(Clone)]
pub enum Constant {
    Lanes(Lanes),
    /// With an offset.
    Address(GlobalId, u64),
}

impl Constant {
    pub fn scalar(&self) -> Option<u64> {
        if let Self::Lanes(lanes) = self { lanes.first().copied() } else { None }
    }

    fn offset(self, bytes: u64) -> Option<Self> {
        Some(match self {
            Self::Address(global, offset) => Self::Address(global, offset.wrapping_add(bytes)),
            Self::Lanes(_) => Self::Lanes(smallvec![self.scalar()?.wrapping_add(bytes)]),
        })
    }
}

impl Checker<'_> {
    pub(super) fn folded(&self, id: NodeId) -> Option<u64> {
        if let Kind::Const(bits) = self.program.nodes[id].kind { Some(bits) } else { None }
    }

    pub(super) fn fold(&self, kind: Kind, ty: Type) -> Option<u64> {
        self.apply(kind, ty, |operand| self.folded(operand))
    }

    /// One lane of an operation's result, from that lane of its operands.
    fn apply(&self, kind: Kind, ty: Type, operand: impl Fn(NodeId) -> Option<u64>) -> Option<u64> {
        let scalar = |ty| self.program.types.lowered(ty).scalar;
        let basic = |ty: Type| ty.basic().unwrap_or(Basic::ULong);
        let is_true = |id| Some(basic(self.ty(id)).convert(operand(id)?, Basic::Bool) != 0);
        if ty.is_aggregate() || matches!(ty, Type::Void | Type::Error) {
            return None;
        }
        Some(match kind {
            Kind::Convert(a) => basic(self.ty(a)).convert(operand(a)?, basic(ty)) & scalar(ty).ones(),
            Kind::Reinterpret(a) if self.ty(a).lanes() == ty.lanes() => operand(a)?,
            Kind::Unary(op, a) => eval::unary(op, scalar(ty), operand(a)?),
            Kind::Binary(op, a, b) => {
                let b = operand(b)?;
                if b == 0 && matches!(op, BinaryOp::SDiv | BinaryOp::UDiv | BinaryOp::SRem | BinaryOp::URem) {
                    return None;
                }
                eval::binary(op, scalar(ty), operand(a)?, b)
            }
            Kind::Compare(condition, order, a, b) => {
                let (a, b) = if order == Order::Swapped { (b, a) } else { (a, b) };
                let holds = eval::compare(condition, scalar(self.ty(a)), operand(a)?, operand(b)?);
                u64::from(holds) * if ty.is_vector() { scalar(ty).ones() } else { 1 }
            }
            Kind::Fma(_, [a, b, c]) => eval::fma(scalar(ty), operand(a)?, operand(b)?, operand(c)?),
            Kind::And(a, b) => (is_true(a)? && is_true(b)?).into(),
            Kind::Or(a, b) => (is_true(a)? || is_true(b)?).into(),
            Kind::Conditional([condition, a, b]) => operand(if is_true(condition)? { a } else { b })?,
            Kind::Select([condition, a, b]) => [operand(b)?, operand(a)?][usize::from(is_true(condition)?)],
            _ => return None,
        })
    }

    pub(super) fn integer_constant(&mut self, ast: &Ast, id: ExprId) -> Option<i128> {
        self.integer_expression(ast, id, "expected an integer constant")
    }

    /// Reports `message` if the expression is no constant integer.
    pub(super) fn integer_expression(&mut self, ast: &Ast, id: ExprId, message: &str) -> Option<i128> {
        let node = self.wanting_constant(|this| this.value(ast, id));
        let value = self.integer_value(node, message)?;
        if self.reads_part(node) {
            self.unportable(ast[id].at, "an element or a member is not an integer constant");
        }
        Some(value)
    }

    /// Reports `message` if the node is no constant integer.
    pub(super) fn integer_value(&mut self, id: NodeId, message: &str) -> Option<i128> {
        let ty = self.ty(id);
        let value =
            ty.basic().filter(|_| ty.is_integer()).and_then(|basic| Some(basic.integer(self.evaluate(id)?.scalar()?)));
        if value.is_none() && ty != Type::Error {
            self.error(self.at(id), message);
        }
        value
    }

    pub(super) fn lanes(&self, id: NodeId) -> Option<Lanes> {
        if let Constant::Lanes(lanes) = self.evaluate(id)? { Some(lanes) } else { None }
    }

    pub(super) fn evaluate(&self, id: NodeId) -> Option<Constant> {
        let node = self.node(id);
        let count = usize::from(node.ty.lanes());
        let lanes = match node.kind {
            Kind::Const(bits) => smallvec![bits; count],
            Kind::Local(local) => return self.function.known_values.get(&local).cloned(),
            Kind::Literal(..) => {
                return self.evaluate(self.literal_entries(id).next()?.1).filter(|_| !node.ty.is_aggregate());
            }
            Kind::AddressOf(place) => return self.address(place),
            Kind::PointerAdd(pointer, bytes) => return self.evaluate(pointer)?.offset(self.evaluate(bytes)?.scalar()?),
            Kind::Convert(a)
                if self.ty(a).is_pointer()
                    && (node.ty.is_pointer() || [Type::LONG, Type::ULONG].contains(&node.ty)) =>
            {
                return self.evaluate(a);
            }
            Kind::Binary(BinaryOp::Sub, a, b) if node.ty == Type::LONG => {
                match (self.evaluate(a)?, self.evaluate(b)?) {
                    (Constant::Address(x, end), Constant::Address(y, start)) if x == y => {
                        smallvec![end.wrapping_sub(start)]
                    }
                    (a, b) => smallvec![a.scalar()?.wrapping_sub(b.scalar()?)],
                }
            }
            Kind::Comma(a, b) => return self.evaluate(a).and_then(|_| self.evaluate(b)),
            Kind::Conditional([condition, a, b]) => {
                let holds = self.ty(condition).basic()?.convert(self.evaluate(condition)?.scalar()?, Basic::Bool) != 0;
                return self.evaluate(if holds { a } else { b });
            }
            Kind::Concatenate(parts) => {
                let parts: Option<Vec<_>> = self.program.list(parts).iter().map(|&part| self.lanes(part)).collect();
                parts?.into_iter().flatten().collect()
            }
            Kind::Swizzle(base, components) => {
                let base = self.lanes(base)?;
                (0..count as u8)
                    .map(|index| base.get(usize::from(components.get(index))).copied().unwrap_or(0))
                    .collect()
            }
            Kind::Reinterpret(a) => {
                let mut data = Data::default();
                self.write(&mut data, 0, self.ty(a), &self.evaluate(a)?);
                return self.read(&data, 0, node.ty);
            }
            Kind::Global(_) | Kind::Deref(_) | Kind::Member(..) | Kind::Element(..) => {
                let (data, offset) = self.stored(id)?;
                return self.read(data, offset, node.ty);
            }
            kind => self.evaluate_operation(kind, node.ty)?,
        };
        Some(Constant::Lanes(lanes))
    }

    fn evaluate_operation(&self, kind: Kind, ty: Type) -> Option<Lanes> {
        let operands: SmallVec<[NodeId; 3]> = match kind {
            Kind::Convert(a) | Kind::Unary(_, a) => smallvec![a],
            Kind::Binary(_, a, b) | Kind::Compare(_, _, a, b) | Kind::And(a, b) | Kind::Or(a, b) => smallvec![a, b],
            Kind::Fma(_, operands) | Kind::Select(operands) => operands.into(),
            _ => return None,
        };
        let values: SmallVec<[_; 3]> = operands.iter().map(|&operand| self.lanes(operand)).collect();
        let lane = |index: usize| {
            self.apply(kind, ty, |operand| {
                let lanes = values[operands.iter().position(|&other| other == operand)?].as_ref()?;
                Some(lanes[index.min(lanes.len() - 1)])
            })
        };
        (0..ty.lanes().into()).map(lane).collect()
    }

    fn address(&self, id: NodeId) -> Option<Constant> {
        let node = self.node(id);
        match node.kind {
            Kind::Global(global) if self.program.globals[global].ty.qualifiers.space() != AddressSpace::Local => {
                Some(Constant::Address(global, 0))
            }
            Kind::Deref(pointer) => self.evaluate(pointer),
            Kind::Member(base, offset) => self.address(base)?.offset(offset),
            Kind::Element(base, index) => {
                let bytes = self.evaluate(index)?.scalar()?.wrapping_mul(self.program.types.bytes(node.ty));
                self.address(base)?.offset(bytes)
            }
            _ => None,
        }
    }

    /// The constant data that a place is in, and its offset there.
    fn stored(&self, place: NodeId) -> Option<(&Data, u64)> {
        let Constant::Address(global, offset) = self.address(place)? else { return None };
        let is_final = !self.tentative.contains(&global);
        let global =
            Some(&self.program.globals[global]).filter(|global| is_final && global.ty.qualifiers.is_read_only())?;
        let is_inside = offset.checked_add(self.program.types.bytes(self.ty(place)))? <= global.layout.bytes;
        Some((global.data.as_ref().filter(|_| is_inside)?, offset))
    }

    fn literal_entries(&self, id: NodeId) -> impl Iterator<Item = (u64, NodeId)> + '_ {
        let statements = match self.node(id).kind {
            Kind::Literal(_, sequence) => &self.function.body.sequences[sequence][..],
            _ => &[],
        };
        statements.iter().filter_map(|statement| match *statement {
            Statement::Initialise(_, offset, value) => Some((offset, value)),
            _ => None,
        })
    }

    fn lane_bytes(&self, ty: Type) -> usize {
        self.program.types.lowered(ty).scalar.bytes().max(1) as usize
    }

    fn read(&self, data: &Data, offset: u64, ty: Type) -> Option<Constant> {
        let size = self.lane_bytes(ty);
        let byte = |index: usize| u64::from(data.bytes.get(offset as usize + index).copied().unwrap_or(0));
        let lane = |lane: usize| (0..size).map(|index| byte(lane * size + index) << (8 * index)).sum();
        match data.addresses.range(offset.saturating_sub(7)..offset + self.program.types.bytes(ty)).next() {
            _ if ty.is_aggregate() => None,
            None => Some(Constant::Lanes((0..ty.lanes().into()).map(lane).collect())),
            Some((&start, &global)) => (start == offset && ty.is_pointer()).then(|| Constant::Address(global, lane(0))),
        }
    }

    fn write(&self, data: &mut Data, offset: u64, ty: Type, value: &Constant) {
        let size = self.lane_bytes(ty);
        let lanes = match value {
            Constant::Lanes(lanes) => &lanes[..],
            Constant::Address(_, addend) => std::slice::from_ref(addend),
        };
        for (bytes, lane) in overwrite(data, offset, size * lanes.len()).chunks_mut(size).zip(lanes) {
            bytes.copy_from_slice(&lane.to_le_bytes()[..size]);
        }
        if let Constant::Address(global, _) = value {
            data.addresses.insert(offset, *global);
        }
    }

    /// The bytes that an initialiser gives, or a value in it that is not constant.
    pub(super) fn constant_data(&self, entries: &[(u64, NodeId)]) -> Result<Data, NodeId> {
        let mut data = Data::default();
        entries.iter().try_for_each(|&(offset, value)| self.write_node(&mut data, offset, value))?;
        Ok(data)
    }

    fn write_node(&self, data: &mut Data, offset: u64, id: NodeId) -> Result<(), NodeId> {
        let node = self.node(id);
        let bytes = self.program.types.bytes(node.ty);
        match node.kind {
            _ if !node.ty.is_aggregate() => self.write(data, offset, node.ty, &self.evaluate(id).ok_or(id)?),
            Kind::Const(_) => clear(data, offset, bytes),
            Kind::Literal(..) => {
                self.literal_entries(id).try_for_each(|(inner, value)| self.write_node(data, offset + inner, value))?;
            }
            _ => {
                let (from, start) = self.stored(id).ok_or(id)?;
                let present = from.bytes.get(start as usize..).unwrap_or_default();
                let present = &present[..present.len().min(bytes as usize)];
                clear(data, offset, bytes);
                overwrite(data, offset, present.len()).copy_from_slice(present);
                let addresses = from.addresses.range(start..start + bytes);
                data.addresses.extend(addresses.map(|(&at, &global)| (at - start + offset, global)));
            }
        }
        Ok(())
    }
}

/// Makes room for some bytes, and forgets any address that was there.
fn overwrite(data: &mut Data, offset: u64, bytes: usize) -> &mut [u8] {
    let end = offset as usize + bytes;
    data.addresses.extract_if(offset..end as u64, |_, _| true).for_each(drop);
    data.bytes.resize(data.bytes.len().max(end), 0);
    &mut data.bytes[offset as usize..end]
}

fn clear(data: &mut Data, offset: u64, bytes: u64) {
    if let Some(present) = (data.bytes.len() as u64).checked_sub(offset) {
        overwrite(data, offset, present.min(bytes) as usize).fill(0);
    }
}
