//! What a kernel with cross-lane operations needs, to run them on whole sub-groups.
//!
//! A sub-group is one vector of a row. Where rows don't divide into sub-groups, the group is run as a single long row.

use crate::emitter::Emitter;
use crate::pipeline::{Specialisation, Traversal};
use cranecl_ir::*;

pub fn has_cross_lane(body: &Body) -> bool {
    body.instructions().any(|value| body[value].op.is_cross_lane())
}

/// A work-group of several rows that is run as one.
#[derive(Clone, Copy)]
pub struct FlatGroup {
    size: [u64; 3],
}

impl FlatGroup {
    /// Absent where no sub-group spans rows.
    pub fn new(size: [u64; 3], sub_group_size: u8) -> Option<Self> {
        (size[1] * size[2] > 1 && !size[0].is_multiple_of(sub_group_size.into())).then_some(Self { size })
    }

    pub fn specialisation(self, original: &Specialisation) -> Specialisation {
        let traversal = Traversal::Groups { size: Some([self.size.iter().product(), 1, 1]) };
        Specialisation { traversal, ..original.clone() }
    }

    /// The answers that differ from those for a group of one row, as ids of type `id`.
    pub fn answer(self, out: &mut Emitter, id: Type, query: Query, dimension: u8) -> Option<Value> {
        let size = self.size[usize::from(dimension)];
        let ask = |out: &mut Emitter, query: Query, dimension: u8| out.emit(Op::Query(query, dimension), id, &[]);
        match query {
            Query::LocalId => {
                let linear = ask(out, Query::LocalId, 0);
                let rows = out.binary_constant(BinaryOp::UDiv, linear, self.size[..dimension.into()].iter().product());
                Some(out.binary_constant(BinaryOp::URem, rows, size))
            }
            Query::GlobalId => {
                let [group, step, offset] = [Query::GroupId, Query::EnqueuedLocalSize, Query::GlobalOffset]
                    .map(|query| ask(out, query, dimension));
                let before = out.binary(BinaryOp::Mul, group, step);
                let first = out.binary(BinaryOp::Add, before, offset);
                let local = self.answer(out, id, Query::LocalId, dimension)?;
                Some(out.binary(BinaryOp::Add, first, local))
            }
            _ => None,
        }
    }
}
