//! What a kernel's queries become, given what is known of its launch.

use super::sub_groups::FlatGroup;
use crate::Program;
use crate::emitter::Emitter;
use crate::pipeline::{Specialisation, Traversal};
use cranecl_ir::*;

pub struct Answers<'a> {
    specialisation: &'a Specialisation,
    sub_group_size: u8,
    /// Whether every group has the enqueued size.
    is_uniform: bool,
    pub flat_group: Option<FlatGroup>,
}

impl<'a> Answers<'a> {
    pub fn new(program: &Program, kernel: FunctionId, specialisation: &'a Specialisation) -> Self {
        let (info, sub_group_size) = (&program.module().functions[kernel].kernel, program.sub_group_size(kernel));
        let size = specialisation.local_size().filter(|_| program.summary(kernel).has_cross_lane);
        Self {
            specialisation,
            sub_group_size,
            is_uniform: !info.as_ref().is_some_and(|info| info.allows_non_uniform_groups),
            flat_group: size.and_then(|size| FlatGroup::new(size, sub_group_size)),
        }
    }

    /// A query's `I64`. Where it is narrowed to an `I32`, later passes know that it is not negative.
    pub fn answer(&self, out: &mut Emitter, query: Query, dimension: u8) -> Value {
        let local_size = self.specialisation.local_size().map(|size| size[usize::from(dimension)]);
        match (query, local_size, self.specialisation.traversal) {
            (Query::SubGroupSize, ..) => out.constant(Type::I64, self.sub_group_size.into()),
            (Query::LocalSize, Some(size), _) => out.constant(Type::I64, size),
            (Query::EnqueuedLocalSize, Some(size), _) if self.is_uniform => out.constant(Type::I64, size),
            (Query::LocalId, Some(1), _) => out.constant(Type::I64, 0),
            (Query::GroupId, _, Traversal::Tiles { .. }) => {
                let [id, offset] =
                    [Query::GlobalId, Query::GlobalOffset].map(|query| self.answer(out, query, dimension));
                out.binary(BinaryOp::Sub, id, offset)
            }
            _ => {
                let id = self.specialisation.id_type();
                let flattened = self.flat_group.and_then(|group| group.answer(out, id, query, dimension));
                let answer = flattened.unwrap_or_else(|| out.emit(Op::Query(query, dimension), id, &[]));
                out.resize(answer, Scalar::I64, CastOp::ZeroExtend)
            }
        }
    }
}
