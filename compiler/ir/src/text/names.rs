//! The words for types, operations and constants, in both directions.

use crate::*;
use std::fmt::{self, Display, Formatter};

/// An enum with one word for each variant.
pub(super) trait Named: Copy {
    fn name(self) -> &'static str;
    fn from_name(name: &str) -> Option<Self>;
}

macro_rules! named {
    ($($type:ident { $($variant:ident $(($($inner:tt)*))? $name:literal)* })*) => {$(
        impl Named for $type {
            fn name(self) -> &'static str {
                match self {
                    $(Self::$variant $(($($inner)*))? => $name,)*
                }
            }

            fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant $(($($inner)*))?),)*
                    _ => None,
                }
            }
        }
    )*};
}

named! {
    AddressSpace { Private "private" Global "global" Constant "constant" Local "local" Generic "generic" }
    Scalar {
        Void "void" Bool "bool" I8 "i8" I16 "i16" I32 "i32" I64 "i64" F16 "f16" F32 "f32" F64 "f64"
        Pointer(AddressSpace::Private) "ptr.private" Pointer(AddressSpace::Global) "ptr.global"
        Pointer(AddressSpace::Constant) "ptr.constant" Pointer(AddressSpace::Local) "ptr.local"
        Pointer(AddressSpace::Generic) "ptr.generic"
    }
    Linkage { Internal "internal" External "external" Inline "inline" Builtin "builtin" }
    InlineHint { None "may_inline" Always "always_inline" Never "never_inline" }
    ImageKind {
        Image1d "1d" Image1dBuffer "1d_buffer" Image1dArray "1d_array" Image2d "2d" Image2dArray "2d_array"
        Image2dDepth "2d_depth" Image2dArrayDepth "2d_array_depth" Image3d "3d"
    }
    ImageAccess { ReadOnly "read_only" WriteOnly "write_only" ReadWrite "read_write" }
    UnaryOp {
        FNeg "fneg" FAbs "fabs" Sqrt "sqrt" Floor "floor" Ceil "ceil" Trunc "trunc" Rint "rint" Clz "clz" Ctz "ctz"
        Popcount "popcount"
    }
    BinaryOp {
        Add "add" Sub "sub" Mul "mul" SMulHi "smulhi" UMulHi "umulhi" SDiv "sdiv" UDiv "udiv" SRem "srem" URem "urem"
        And "and" Or "or" Xor "xor" Shl "shl" LShr "lshr" AShr "ashr" Rotl "rotl" SMin "smin" SMax "smax" UMin "umin"
        UMax "umax" FAdd "fadd" FSub "fsub" FMul "fmul" FDiv "fdiv"
    }
    Condition { Eq "eq" Ne "ne" SLt "slt" SLe "sle" ULt "ult" ULe "ule" FEq "feq" FNe "fne" FLt "flt" FLe "fle" }
    CastOp {
        Truncate "truncate" ZeroExtend "zero_extend" SignExtend "sign_extend" FloatResize "float_resize"
        FloatToSigned "float_to_signed" FloatToUnsigned "float_to_unsigned" SignedToFloat "signed_to_float"
        UnsignedToFloat "unsigned_to_float" Bitcast "bitcast"
    }
    Weave { Evens "evens" Odds "odds" ZipLow "zip_low" ZipHigh "zip_high" }
    AtomicOp {
        Load "load" Store "store" Exchange "exchange" CompareExchange "compare_exchange" Add "add" Sub "sub" And "and"
        Or "or" Xor "xor" SMin "smin" SMax "smax" UMin "umin" UMax "umax" FAdd "fadd"
    }
    MemoryOrder {
        Relaxed "relaxed" Acquire "acquire" Release "release" AcquireRelease "acq_rel" SequentiallyConsistent "seq_cst"
    }
    MemoryScope {
        WorkItem "work_item" SubGroup "sub_group" WorkGroup "work_group" Device "device" AllDevices "all_devices"
    }
    Attendance { Whole "whole" Any "any" }
    Query {
        GlobalId "global_id" LocalId "local_id" GroupId "group_id" GlobalSize "global_size" LocalSize "local_size"
        GroupCount "group_count" GlobalOffset "global_offset" WorkDim "work_dim"
        EnqueuedLocalSize "enqueued_local_size" SubGroupSize "sub_group_size"
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(self.scalar.name())?;
        if self.lanes == 1 { Ok(()) } else { write!(f, "x{}", self.lanes) }
    }
}

pub(super) fn parse_type(word: &str) -> Option<Type> {
    let (scalar, lanes) = word.split_once('x').unwrap_or((word, "1"));
    Some(Type { scalar: Scalar::from_name(scalar)?, lanes: lanes.parse().ok()? })
}

impl Display for Access {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if self.align != 1 {
            write!(f, ".a{}", self.align)?;
        }
        f.write_str(if self.volatile { ".volatile" } else { "" })
    }
}

fn parse_access(details: &[&str]) -> Option<Access> {
    let mut access = Access::aligned(1);
    for &detail in details {
        match detail {
            "volatile" => access.volatile = true,
            _ => access.align = detail.strip_prefix('a')?.parse().ok()?,
        }
    }
    Some(access)
}

impl Display for CrossLane {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Ballot => f.write_str("ballot"),
            Self::Shuffle => f.write_str("shuffle"),
            Self::Reduce(op) => write!(f, "reduce.{}", op.name()),
            Self::InclusiveScan(op) => write!(f, "inclusive_scan.{}", op.name()),
            Self::ExclusiveScan(op) => write!(f, "exclusive_scan.{}", op.name()),
            Self::Barrier => f.write_str("barrier"),
        }
    }
}

fn parse_cross_lane(parts: &[&str]) -> Option<CrossLane> {
    Some(match *parts {
        ["ballot"] => CrossLane::Ballot,
        ["shuffle"] => CrossLane::Shuffle,
        ["reduce", op] => CrossLane::Reduce(Named::from_name(op)?),
        ["inclusive_scan", op] => CrossLane::InclusiveScan(Named::from_name(op)?),
        ["exclusive_scan", op] => CrossLane::ExclusiveScan(Named::from_name(op)?),
        ["barrier"] => CrossLane::Barrier,
        _ => return None,
    })
}

/// The operation's word, without the slot, variable, global or function that it names.
impl Display for Op {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let name = match *self {
            Self::Param => "param",
            Self::Const(_) => "const",
            Self::Undef => "undef",
            Self::Unary(op) => op.name(),
            Self::Binary(op) => op.name(),
            Self::Compare(condition) => condition.name(),
            Self::Cast(op) => op.name(),
            Self::Fma => "fma",
            Self::Select => "select",
            Self::Splat => "splat",
            Self::Build => "build",
            Self::Extract(lane) => return write!(f, "extract.{lane}"),
            Self::Insert(lane) => return write!(f, "insert.{lane}"),
            Self::Weave(weave) => weave.name(),
            Self::Permute => "permute",
            Self::MaskBits => "mask_bits",
            Self::SlotAddress(_) => "slot_address",
            Self::GlobalAddress(_) => "global_address",
            Self::PointerAdd => "pointer_add",
            Self::Load(access) => return write!(f, "load{access}"),
            Self::Store(access) => return write!(f, "store{access}"),
            Self::MaskedLoad => "masked_load",
            Self::MaskedStore => "masked_store",
            Self::Copy(bytes, access) => return write!(f, "copy.{bytes}{access}"),
            Self::Clear(bytes, access) => return write!(f, "clear.{bytes}{access}"),
            Self::Atomic(op, order, scope) => {
                return write!(f, "atomic.{}.{}.{}", op.name(), order.name(), scope.name());
            }
            Self::Fence(order, scope) => return write!(f, "fence.{}.{}", order.name(), scope.name()),
            Self::Barrier(scope) => return write!(f, "barrier.{}", scope.name()),
            Self::Query(query, dimension) => return write!(f, "{}.{dimension}", query.name()),
            Self::InSpace(space) => return write!(f, "in_space.{}", space.name()),
            Self::CrossLane(operation, attendance) => return write!(f, "lanes.{}.{operation}", attendance.name()),
            Self::Clock => "clock",
            Self::ImageFormat => "image_format",
            Self::Printf => "printf",
            Self::Within(align) => return write!(f, "within.{align}"),
            Self::Host(HostCalls::EachItem) => "host",
            Self::Host(HostCalls::Writing) => "host.writing",
            Self::Host(HostCalls::Counted) => "host.counted",
            Self::Host(HostCalls::Journalled) => "host.journalled",
            Self::Host(HostCalls::Noted) => "host.noted",
            Self::Append => "append",
            Self::Count(counter) => return write!(f, "count.{counter}"),
            Self::Call(_) => "call",
            Self::CallEachLane(_) => "call_each_lane",
            Self::Get(_) => "get",
            Self::Set(_) => "set",
        };
        f.write_str(name)
    }
}

/// An operation that names no slot, variable, global or function.
pub(super) fn parse_op(word: &str) -> Option<Op> {
    let parts: Vec<&str> = word.split('.').collect();
    Some(match parts[..] {
        ["fma"] => Op::Fma,
        ["select"] => Op::Select,
        ["splat"] => Op::Splat,
        ["build"] => Op::Build,
        ["extract", lane] => Op::Extract(lane.parse().ok()?),
        ["insert", lane] => Op::Insert(lane.parse().ok()?),
        ["permute"] => Op::Permute,
        ["mask_bits"] => Op::MaskBits,
        ["pointer_add"] => Op::PointerAdd,
        ["load", ref access @ ..] => Op::Load(parse_access(access)?),
        ["store", ref access @ ..] => Op::Store(parse_access(access)?),
        ["masked_load"] => Op::MaskedLoad,
        ["masked_store"] => Op::MaskedStore,
        ["copy", bytes, ref access @ ..] => Op::Copy(bytes.parse().ok()?, parse_access(access)?),
        ["clear", bytes, ref access @ ..] => Op::Clear(bytes.parse().ok()?, parse_access(access)?),
        ["atomic", op, order, scope] => {
            Op::Atomic(Named::from_name(op)?, Named::from_name(order)?, Named::from_name(scope)?)
        }
        ["fence", order, scope] => Op::Fence(Named::from_name(order)?, Named::from_name(scope)?),
        ["barrier", scope] => Op::Barrier(Named::from_name(scope)?),
        ["in_space", space] => Op::InSpace(Named::from_name(space)?),
        ["lanes", attendance, ref operation @ ..] => {
            Op::CrossLane(parse_cross_lane(operation)?, Named::from_name(attendance)?)
        }
        ["clock"] => Op::Clock,
        ["image_format"] => Op::ImageFormat,
        ["printf"] => Op::Printf,
        ["within", align] => Op::Within(align.parse().ok()?),
        ["count", counter] => Op::Count(counter.parse().ok()?),
        ["host"] => Op::Host(HostCalls::EachItem),
        ["host", "writing"] => Op::Host(HostCalls::Writing),
        ["host", "journalled"] => Op::Host(HostCalls::Journalled),
        ["host", "noted"] => Op::Host(HostCalls::Noted),
        ["append"] => Op::Append,
        ["host", "counted"] => Op::Host(HostCalls::Counted),
        [query, dimension] => Op::Query(Named::from_name(query)?, dimension.parse().ok()?),
        [name] => (Named::from_name(name).map(Op::Unary))
            .or(Named::from_name(name).map(Op::Binary))
            .or(Named::from_name(name).map(Op::Compare))
            .or(Named::from_name(name).map(Op::Cast))
            .or(Named::from_name(name).map(Op::Weave))?,
        _ => return None,
    })
}

/// The type of a constant operand that is written without one.
pub(super) fn implied_type(op: Op, result: Type, operand: usize) -> Option<Type> {
    match (op, operand) {
        (Op::Unary(_) | Op::Binary(_) | Op::Fma | Op::Weave(_), _) | (Op::Select, 1 | 2) | (Op::Insert(_), 0) => {
            Some(result)
        }
        (Op::Splat | Op::Build, _) | (Op::Insert(_), 1) => Some(result.lane()),
        (Op::PointerAdd, 1) => Some(result.with_scalar(Scalar::I64)),
        (Op::Fence(..) | Op::Barrier(_), _) => Some(Type::I32),
        _ => None,
    }
}

pub(super) fn constant_text(ty: Scalar, bits: u64) -> String {
    match ty {
        Scalar::Bool => (bits != 0).to_string(),
        Scalar::F16 if eval::float(ty, bits).is_finite() => format!("{:?}", eval::float(ty, bits)),
        Scalar::F32 if eval::float(ty, bits).is_finite() => format!("{:?}", f32::from_bits(bits as u32)),
        Scalar::F64 if eval::float(ty, bits).is_finite() => format!("{:?}", f64::from_bits(bits)),
        _ if ty.is_integer() => eval::signed(ty, bits).to_string(),
        _ => format!("{bits:#x}"),
    }
}

pub(super) fn is_constant(word: &str) -> bool {
    matches!(word, "true" | "false" | "undef") || word.starts_with(|first: char| first.is_ascii_digit() || first == '-')
}

pub(super) fn parse_constant(ty: Scalar, word: &str) -> Option<Op> {
    let bits = match (ty, word.strip_prefix("0x")) {
        _ if word == "undef" => return Some(Op::Undef),
        (_, Some(digits)) => u64::from_str_radix(digits, 16).ok()?,
        (Scalar::Bool, _) => word.parse::<bool>().ok()?.into(),
        (Scalar::F16, _) => eval::float_bits(ty, word.parse().ok()?),
        (Scalar::F32, _) => word.parse::<f32>().ok()?.to_bits().into(),
        (Scalar::F64, _) => word.parse::<f64>().ok()?.to_bits(),
        _ => word.parse::<i128>().ok()? as u64,
    };
    Some(Op::Const(bits & ty.ones()))
}
