//! Functions of vectors of any type.

use super::floats::Maths;
use crate::check::Checker;
use crate::check::operators::arithmetic_op;
use crate::token::{Punct, TokenId};
use crate::typed::{Components, Kind, NodeId};
use crate::types::{Basic, Type};
use cranecl_ir::BinaryOp;
use std::ops::RangeInclusive;

#[derive(Clone, Copy)]
pub enum Function<'a> {
    Shuffle,
    /// With the built-in for integers and that for floats.
    Elementwise {
        names: [Option<&'a str>; 2],
        arguments: usize,
    },
    Reduce(Punct),
    /// With the operations for signed and unsigned lanes, and the built-in for floats.
    Extreme(BinaryOp, BinaryOp, &'static str),
}

impl<'a> Function<'a> {
    pub fn named(name: &'a str) -> Option<Self> {
        let elementwise = |integers, floats, arguments| Self::Elementwise { names: [integers, floats], arguments };
        Some(match name {
            "shufflevector" => Self::Shuffle,
            "reduce_add" => Self::Reduce(Punct::Plus),
            "reduce_mul" => Self::Reduce(Punct::Star),
            "reduce_and" => Self::Reduce(Punct::Ampersand),
            "reduce_or" => Self::Reduce(Punct::Pipe),
            "reduce_xor" => Self::Reduce(Punct::Caret),
            "reduce_max" => Self::Extreme(BinaryOp::SMax, BinaryOp::UMax, "fmax"),
            "reduce_min" => Self::Extreme(BinaryOp::SMin, BinaryOp::UMin, "fmin"),
            _ => match name.strip_prefix("elementwise_")? {
                "abs" => elementwise(Some("abs"), Some("fabs"), 1),
                "max" => elementwise(Some("max"), Some("fmax"), 2),
                "min" => elementwise(Some("min"), Some("fmin"), 2),
                name @ "popcount" => elementwise(Some(name), None, 1),
                name @ ("add_sat" | "sub_sat") => elementwise(Some(name), None, 2),
                name => {
                    let maths = Maths::named(name).filter(|maths| maths.others == 0)?;
                    elementwise(None, Some(maths.name), maths.floats)
                }
            },
        })
    }

    pub fn argument_counts(self) -> RangeInclusive<usize> {
        match self {
            Self::Shuffle => 3..=18,
            Self::Elementwise { arguments, .. } => arguments..=arguments,
            Self::Reduce(_) | Self::Extreme(..) => 1..=1,
        }
    }
}

impl Checker<'_> {
    pub(super) fn vector_intrinsic(&mut self, function: Function, arguments: &[NodeId], at: TokenId) -> Option<NodeId> {
        let ty = self.ty(arguments[0]);
        let basic = ty.basic()?;
        let lane_type = Type::scalar(basic);
        let operate = |op| move |this: &mut Self, a, b| this.add(Kind::Binary(op, a, b), lane_type, at);
        match function {
            Function::Elementwise { names, .. } => {
                arguments.iter().all(|&argument| self.ty(argument) == ty).then_some(())?;
                let result = self.call_builtin(names[usize::from(basic.is_float())]?, arguments, at);
                Some(self.convert(result, ty))
            }
            _ if !ty.is_vector() => None,
            Function::Shuffle => self.shuffle([arguments[0], arguments[1]], &arguments[2..], basic, at),
            Function::Reduce(operator) => {
                let op = arithmetic_op(operator, basic).filter(|_| basic.is_integer())?;
                Some(self.reduce(arguments[0], basic, at, operate(op)))
            }
            Function::Extreme(signed, unsigned, name) => Some(match basic.choose(Some(signed), Some(unsigned), None) {
                Some(op) => self.reduce(arguments[0], basic, at, operate(op)),
                None => self.reduce(arguments[0], basic, at, |this, a, b| this.call_builtin(name, &[a, b], at)),
            }),
        }
    }

    fn lane(&mut self, vector: NodeId, index: u8, basic: Basic, at: TokenId) -> NodeId {
        self.add(Kind::Swizzle(vector, Components::new([index].into_iter())), Type::scalar(basic), at)
    }

    fn reduce(
        &mut self,
        vector: NodeId,
        basic: Basic,
        at: TokenId,
        combine: impl Fn(&mut Self, NodeId, NodeId) -> NodeId,
    ) -> NodeId {
        self.binding([vector], at, |this, [vector]| {
            (1..this.ty(vector).lanes()).fold(this.lane(vector, 0, basic, at), |total, index| {
                let lane = this.lane(vector, index, basic, at);
                combine(this, total, lane)
            })
        })
    }

    fn shuffle(&mut self, vectors: [NodeId; 2], indices: &[NodeId], basic: Basic, at: TokenId) -> Option<NodeId> {
        let ty = self.ty(vectors[0]);
        (self.ty(vectors[1]) == ty && Type::is_lane_count(indices.len() as u64)).then_some(())?;
        let mut chosen = Vec::new();
        for &index in indices {
            chosen.push(match self.integer_value(index, "a shuffle's index must be an integer constant") {
                // The lane is undefined.
                Some(-1) | None => 0,
                Some(lane) if (0..i128::from(ty.lanes()) * 2).contains(&lane) => lane as u8,
                Some(lane) => return Some(self.invalid(self.at(index), format!("these vectors have no lane {lane}"))),
            });
        }
        Some(self.binding(vectors, at, |this, vectors| {
            let lane = |&index: &u8| this.lane(vectors[usize::from(index / ty.lanes())], index % ty.lanes(), basic, at);
            let lanes = Vec::from_iter(chosen.iter().map(lane));
            this.concatenate(Type::Number(basic, lanes.len() as u8), &lanes, at)
        }))
    }
}
