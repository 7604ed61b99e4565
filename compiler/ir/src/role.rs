//! What a built-in function is for, as far as anything but the library needs to know.

use crate::{AtomicOp, ImageKind};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// `select`.
    Select,
    BitSelect,
    /// Its first two operands must fit in 24 bits.
    Product24 {
        is_signed: bool,
    },
    /// `(image, coordinate)` or `(image, sampler, coordinate)`. A level of detail or two gradients may follow.
    ReadImage(ImageKind),
    /// `(image, coordinate, colour)` or `(image, coordinate, level, colour)`.
    WriteImage(ImageKind),
    /// The whole sub-group reads or writes a block of an image.
    ImageBlock,
    /// Any other function that takes an image.
    UseImage,
    /// `(pointer, expected, desired)`, with no order.
    CompareAndSwap,
    /// One of C11's. These operands may be followed by an order (two to compare and exchange), and then by a scope.
    Atomic {
        op: AtomicOp,
        operands: u8,
    },
    /// `(flags, order, scope)`.
    Fence,
    /// Its last operand is an event.
    StartCopy(Copied),
    /// Puts earlier asynchronous copies before later ones.
    OrderCopies,
    /// `(count, events)`.
    AwaitCopies,
    /// The whole work-group must call it. It orders no access of the program's.
    WorkGroupCollective,
    /// The whole sub-group must call it, though it needs no cross-lane operation.
    SubGroupCollective,
    /// Gives another lane's value, which is undefined if that lane is inactive.
    Shuffle(SourceLane),
    /// To an integer, without saturation.
    Conversion {
        is_signed: bool,
    },
    /// `(image format)`: the size of a pixel. Whatever accesses pixels calls it.
    PixelBytes,
}

/// How a shuffle's last operand names the lane to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SourceLane {
    Given,
    Xor,
    Below,
    Above,
    /// These two go round the ends of the sub-group.
    CyclicBelow,
    CyclicAbove,
    /// The last operand but one goes round the ends of a cluster, whose size is the last.
    AboveInCluster,
}

/// What an asynchronous copy moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Copied {
    Numbers,
    /// Vectors of three lanes, each with its padding.
    Triples,
    /// Any of them may be padding.
    Bytes,
}
