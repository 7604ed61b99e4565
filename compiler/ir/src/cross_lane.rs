//! The operations that the work-items of a sub-group, its *lanes*, do together.
//!
//! A sub-group is a run of consecutive linear local ids. The lanes that are *active* in one such operation are those
//! that reach it through the same calls, in the same iterations of the loops around it. So lanes that part at a branch
//! meet again as early as they can.

use crate::{BinaryOp, Scalar, eval};
use serde::{Deserialize, Serialize};

/// The sizes that a kernel may require of its sub-groups.
pub const SUB_GROUP_SIZES: [u8; 5] = [4, 8, 16, 32, 64];

/// Values are scalars other than `Bool`, and only a shuffle takes an `F16`.
/// An inactive lane counts as the operation's [`identity`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum CrossLane {
    /// `(Bool)`: an `I64` whose bit `i` says that lane `i` is active and its operand true.
    Ballot,
    /// `(value, I32 lane)`: the value of that lane, modulo the sub-group's size. An inactive lane's is zero.
    Shuffle,
    /// `(value, I32 cluster)`: each lane combines its value with that of the lane half a cluster away, then a quarter,
    /// and so on. The cluster's size is a power of two, and one past the sub-group's means all of it.
    Reduce(BinaryOp),
    /// `(value)`: each lane combines its value with that of the lane 1 below it, then 2, then 4, and so on.
    InclusiveScan(BinaryOp),
    /// `(value)`: the inclusive scan of the lane below.
    ExclusiveScan(BinaryOp),
    /// `(I32 cl_mem_fence_flags)`: what each lane has written, the others can read afterwards.
    Barrier,
}

/// Which lanes the source promises to bring to an operation. Only checking minds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Attendance {
    /// All of the sub-group.
    Whole,
    Any,
}

/// The operand that changes nothing. Absent if lanes can't be combined so.
pub fn identity(op: BinaryOp, ty: Scalar) -> Option<u64> {
    Some(match op {
        BinaryOp::Add | BinaryOp::Or | BinaryOp::Xor | BinaryOp::UMax | BinaryOp::FAdd => 0,
        BinaryOp::Mul => 1,
        BinaryOp::FMul if ty.is_float() => eval::float_bits(ty, 1.0),
        BinaryOp::And | BinaryOp::UMin => ty.ones(),
        BinaryOp::SMin => ty.ones() >> 1,
        BinaryOp::SMax => ty.ones() ^ ty.ones() >> 1,
        _ => return None,
    })
}

impl CrossLane {
    /// Every lane's result, from the operands of those that are active.
    pub fn evaluate(self, ty: Scalar, operands: &[Option<[u64; 2]>]) -> Vec<u64> {
        let size = operands.len();
        let operand = |index: usize, inactive: u64| -> Vec<u64> {
            operands.iter().map(|lane| lane.map_or(inactive, |operands| operands[index])).collect()
        };
        let neutral = |op: BinaryOp| identity(op, ty).expect("the verifier allows only such operations");
        let distances = (0..size.ilog2()).map(|step| 1 << step);
        match self {
            Self::Ballot => vec![operand(0, 0).iter().rfold(0, |bits, lane| bits << 1 | lane); size],
            Self::Shuffle => {
                let values = operand(0, 0);
                operand(1, 0).iter().map(|&from| values[from as usize % size]).collect()
            }
            Self::Reduce(op) => {
                let cluster = operands.iter().flatten().next().map_or(0, |[_, cluster]| *cluster as usize);
                distances.rev().filter(|&distance| distance < cluster).fold(
                    operand(0, neutral(op)),
                    |values, distance| {
                        (0..size).map(|lane| eval::binary(op, ty, values[lane], values[lane ^ distance])).collect()
                    },
                )
            }
            Self::InclusiveScan(op) => distances.fold(operand(0, neutral(op)), |values, distance| {
                let below = |lane: usize| lane.checked_sub(distance).map_or(neutral(op), |from| values[from]);
                (0..size).map(|lane| eval::binary(op, ty, values[lane], below(lane))).collect()
            }),
            Self::ExclusiveScan(op) => {
                [neutral(op)].into_iter().chain(Self::InclusiveScan(op).evaluate(ty, operands)).take(size).collect()
            }
            Self::Barrier => vec![0; size],
        }
    }
}
