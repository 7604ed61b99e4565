//! The operations. Unless it says otherwise, an operation works lane by lane on operands of its result's type.

use crate::{AddressSpace, Attendance, CrossLane, FunctionId, GlobalId, Slot, Variable};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Op {
    /// A block's parameter. It is in the block's `params`, not its `instructions`.
    Param,
    /// These bits, zero-extended, in every lane. It is in no block, and may be used anywhere.
    Const(u64),
    /// A value never written; it reads as zero. It is in no block, and may be used anywhere.
    Undef,

    Unary(UnaryOp),
    Binary(BinaryOp),
    /// `(a, b)`, giving `Bool` lanes. Integer conditions also take pointers, and `Eq` and `Ne` take `Bool`.
    Compare(Condition),
    Cast(CastOp),
    /// `(a, b, c)`: `a * b + c`, rounded once.
    Fma,
    /// `(condition, if_true, if_false)`. The condition is one `Bool`, or one for each lane.
    Select,

    /// `(scalar)` in every lane.
    Splat,
    /// A vector from one scalar operand for each lane.
    Build,
    /// `(vector)`: one of its lanes.
    Extract(u8),
    /// `(vector, scalar)`: the vector with one lane replaced.
    Insert(u8),
    /// `(a, b)`: lanes drawn from both. The lane count is a power of two.
    Weave(Weave),
    /// `(vector, I32 indices)`: each lane is the one at its index, modulo the lane count, which is a power of two.
    Permute,
    /// `(Bool vector)`: an `I64` whose bit `i` is lane `i`.
    MaskBits,

    /// A private pointer to a slot of this call of this function.
    SlotAddress(Slot),
    GlobalAddress(GlobalId),
    /// `(pointer, I64 bytes)`.
    PointerAdd,
    /// `(generic pointer)`: whether it leads into this space. Whatever is not private or local counts as global.
    InSpace(AddressSpace),
    /// `(pointer)`: consecutive lanes from one address.
    Load(Access),
    /// `(pointer, value)`.
    Store(Access),
    /// `(pointer, mask)`: a load that leaves out the lanes outside the mask, and gives zero for them.
    MaskedLoad,
    /// `(pointer, value, mask)`.
    MaskedStore,
    /// `(to, from)`: copies this many bytes. The two are the same or don't overlap. The access holds for both.
    Copy(u32, Access),
    /// `(pointer)`: sets this many bytes to zero.
    Clear(u32, Access),
    /// On one `I16`, `I32` or `I64`; see [`AtomicOp`] for the operands.
    Atomic(AtomicOp, MemoryOrder, MemoryScope),
    /// `(I32 cl_mem_fence_flags)`.
    Fence(MemoryOrder, MemoryScope),
    /// `(I32 cl_mem_fence_flags)`: waits for the whole work-group.
    Barrier(MemoryScope),
    CrossLane(CrossLane, Attendance),

    /// An `I64` about the running work-item, in dimension 0, 1 or 2. Unused dimensions have size 1 and id 0.
    /// Passes narrow it to an `I32` where it is known to be below 2^31.
    Query(Query, u8),
    /// `(image)`: the `I32` [`crate::ImageDescriptor::format`]. It becomes a constant where the image is known.
    ImageFormat,
    /// `(constant format, private packed arguments)`, giving an `I32`; see `printf`.
    Printf,
    /// The `I64` of [`crate::read_clock`].
    Clock,

    /// `(I64 offset, I64 limit)`: whether the offset is a multiple of this power of two and, unsigned, below the limit,
    /// which is below 2^62.
    /// Where work-items run together, it may also be false because it is for one of the others.
    Within(u16),
    /// [`HOST_OPERANDS`] `I64`s, giving an `I64`: calls the [`HostFunction`] that the kernel runs with.
    Host(HostCalls),
    /// `(Bool, I64 amount)`: adds to this one of the running thread's counters if true, and else to the next.
    Count(u32),

    /// `(arguments...)`, giving the callee's first result if it has one.
    Call(FunctionId),
    /// `(vectors...)`: calls a function of scalars, without side effects, once for each lane.
    CallEachLane(FunctionId),

    /// A variable's latest value, or `Undef`.
    Get(Variable),
    /// `(value)`.
    Set(Variable),

    /// `(integers...)`: the parts of one entry in the thread's [`crate::journal`]. Only the passes make and take it.
    Append,
}

pub const HOST_OPERANDS: usize = 6;

pub type HostFunction = unsafe extern "C" fn(u64, u64, u64, u64, u64, u64) -> u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum HostCalls {
    EachItem,
    /// Only these may change memory that the kernel reads.
    Writing,
    /// The last operand is 1. Work-items whose operands agree may share one call, with their number there, and
    /// its result.
    Counted,
    /// `(code, item, position, datum, 0, 0)`, whose result is not used. The host may hear of it later, through the
    /// [`crate::journal`], with the low half of the item.
    Journalled,
    /// Likewise, but a second with the same operands says nothing new, and they may change places among themselves. So
    /// one may stand for several, with [`crate::journal::Repeats`] in place of a datum of 0.
    Noted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum UnaryOp {
    FNeg,
    FAbs,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    /// To the nearest integer, ties to even.
    Rint,
    /// Leading zeros; the width for zero.
    Clz,
    /// Trailing zeros; the width for zero.
    Ctz,
    Popcount,
}

/// Integers wrap. Shift and rotation counts are taken modulo the width. A divisor of zero, or of -1 under the least
/// integer, counts as 1. `And`, `Or` and `Xor` also take `Bool`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    SMulHi,
    UMulHi,
    SDiv,
    UDiv,
    SRem,
    URem,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
    Rotl,
    SMin,
    SMax,
    UMin,
    UMax,
    FAdd,
    FSub,
    FMul,
    FDiv,
}

/// "Greater" is "less" with the operands swapped. Of the float conditions, only `FNe` holds for NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Condition {
    Eq,
    Ne,
    SLt,
    SLe,
    ULt,
    ULe,
    FEq,
    FNe,
    FLt,
    FLe,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum CastOp {
    /// To a narrower integer, never to `Bool`.
    Truncate,
    /// From `Bool` or an integer to a wider integer.
    ZeroExtend,
    /// From `Bool` (true becomes -1) or an integer to a wider integer.
    SignExtend,
    /// Between float types, to nearest even.
    FloatResize,
    /// Towards zero, saturating, NaN to 0. To any integer type.
    FloatToSigned,
    FloatToUnsigned,
    /// To nearest even. From any integer type.
    SignedToFloat,
    UnsignedToFloat,
    /// The same bytes as another type of the same size, which may have another number of lanes. This is also the
    /// cast between a pointer and `I64`, and between address spaces.
    Bitcast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Weave {
    /// `a0 a2 .. b0 b2 ..`
    Evens,
    /// `a1 a3 .. b1 b3 ..`
    Odds,
    /// The first half of `a0 b0 a1 b1 ..`
    ZipLow,
    /// Its second half.
    ZipHigh,
}

impl Weave {
    /// Where a result lane comes from, counting the lanes of `a` and then those of `b`.
    pub fn source(self, lane: usize, lanes: usize) -> usize {
        match self {
            Self::Evens => 2 * lane,
            Self::Odds => 2 * lane + 1,
            Self::ZipLow => lane / 2 + lane % 2 * lanes,
            Self::ZipHigh => lane / 2 + lane % 2 * lanes + lanes / 2,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Access {
    /// The alignment in bytes that the source promises. Generated code does not rely on it.
    pub align: u16,
    pub volatile: bool,
}

impl Access {
    pub fn aligned(bytes: u32) -> Self {
        Self { align: bytes.clamp(1, 1 << 15) as u16, volatile: false }
    }
}

/// Operands are `(pointer, value)` and the result is the old value, unless said otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum AtomicOp {
    /// `(pointer)`.
    Load,
    /// Gives no value.
    Store,
    Exchange,
    /// `(pointer, expected, desired)`.
    CompareExchange,
    Add,
    Sub,
    And,
    Or,
    Xor,
    SMin,
    SMax,
    UMin,
    UMax,
    /// Takes the bits as floats. It is not for `I16`.
    FAdd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum MemoryOrder {
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
    SequentiallyConsistent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum MemoryScope {
    WorkItem,
    SubGroup,
    WorkGroup,
    Device,
    AllDevices,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Query {
    /// With the global offset added.
    GlobalId,
    LocalId,
    GroupId,
    GlobalSize,
    /// Of this group, which at the end of a range may be smaller than the enqueued size.
    LocalSize,
    EnqueuedLocalSize,
    /// Of all sub-groups but a group's last, which may be smaller. Its dimension is 0.
    SubGroupSize,
    GroupCount,
    GlobalOffset,
    /// The number of dimensions; its own dimension is 0.
    WorkDim,
}

/// What passes may do with an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Behaviour {
    /// The result depends on the operands alone, and computing it is always harmless.
    Pure,
    /// It may be dropped if its result is unused.
    Reads,
    Acts,
    /// It acts, and the lanes that come to it together must stay together: it is never moved, made conditional or run
    /// one work-item at a time.
    CrossLane,
}

impl Op {
    pub fn behaviour(self) -> Behaviour {
        match self {
            Self::Const(_)
            | Self::Undef
            | Self::Unary(_)
            | Self::Binary(_)
            | Self::Compare(_)
            | Self::Cast(_)
            | Self::Fma
            | Self::Select
            | Self::Splat
            | Self::Build
            | Self::Extract(_)
            | Self::Insert(_)
            | Self::Weave(_)
            | Self::Permute
            | Self::MaskBits
            | Self::SlotAddress(_)
            | Self::GlobalAddress(_)
            | Self::PointerAdd
            | Self::InSpace(_)
            | Self::Query(..)
            | Self::Within(_) => Behaviour::Pure,
            Self::Load(Access { volatile: false, .. })
            | Self::MaskedLoad
            | Self::Param
            | Self::Get(_)
            | Self::ImageFormat
            | Self::CallEachLane(_) => Behaviour::Reads,
            Self::Load(_)
            | Self::Store(_)
            | Self::MaskedStore
            | Self::Copy(..)
            | Self::Clear(..)
            | Self::Atomic(..)
            | Self::Fence(..)
            | Self::Barrier(_)
            | Self::Printf
            | Self::Clock
            | Self::Host(_)
            | Self::Count(_)
            | Self::Append
            | Self::Call(_)
            | Self::Set(_) => Behaviour::Acts,
            Self::CrossLane(..) => Behaviour::CrossLane,
        }
    }

    /// Whether the value is in no block.
    pub fn is_floating(self) -> bool {
        matches!(self, Self::Const(_) | Self::Undef)
    }

    pub fn is_pure(self) -> bool {
        self.behaviour() == Behaviour::Pure
    }

    /// Whether the instruction must stay even if its result is unused.
    pub fn has_effect(self) -> bool {
        matches!(self.behaviour(), Behaviour::Acts | Behaviour::CrossLane)
    }

    pub fn is_cross_lane(self) -> bool {
        self.behaviour() == Behaviour::CrossLane
    }

    pub fn callee(self) -> Option<FunctionId> {
        match self {
            Self::Call(callee) | Self::CallEachLane(callee) => Some(callee),
            _ => None,
        }
    }
}
