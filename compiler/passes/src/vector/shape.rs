//! How a value differs between the work-items that run together, and how each operation changes that.

use cranecl_ir::*;

/// The most operations through which an assumption is followed. Each is redone wherever the true value is wanted.
const MAX_ASSUMED_SIZE: u8 = 24;
/// Below this, the lanes span less than a wrapped index would jump.
const MAX_ASSUMED_STRIDE: u64 = 1 << 24;

/// Lane `i` is lane 0 plus `i * stride`, wrapping as the type does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Linear {
    pub stride: i64,
    /// The low bits that are known to be zero in lane 0.
    pub zeros: u32,
    /// Zero if the above is exact. Otherwise it assumes that a 32-bit index did not wrap between lanes before it was
    /// extended, and this counts the operations since. That holds for an address which all lanes access: a wrap
    /// would put two of them 4 GiB apart in one object.
    pub assumed: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shape {
    /// Undefined, or not reached yet. It may be taken as anything.
    #[default]
    Unset,
    Linear(Linear),
    Varying,
}

impl Shape {
    pub const UNIFORM: Self = Self::strided(0, 0);

    pub const fn strided(stride: i64, zeros: u32) -> Self {
        Self::Linear(Linear { stride, zeros, assumed: 0 })
    }

    pub fn linear(self) -> Option<Linear> {
        match self {
            Self::Unset => Some(Linear { stride: 0, zeros: 64, assumed: 0 }),
            Self::Linear(linear) => Some(linear),
            Self::Varying => None,
        }
    }

    pub fn is_uniform(self) -> bool {
        self.linear().is_some_and(|linear| linear.stride == 0)
    }

    /// If it rises by steps so small that the lanes wrap at most once.
    pub fn rising(self, ty: Type) -> Option<Linear> {
        let is_wide = matches!(ty, Type::I32 | Type::I64);
        self.linear().filter(|linear| is_wide && linear.assumed == 0 && (1..1 << 16).contains(&linear.stride))
    }

    /// The shape of a parameter that gets either, in all lanes at once.
    pub fn or(self, other: Self) -> Self {
        match (self, other) {
            (_, Self::Linear(Linear { assumed: 1.., .. })) | (Self::Linear(Linear { assumed: 1.., .. }), _) => {
                Self::Varying
            }
            (Self::Unset, shape) | (shape, Self::Unset) => shape,
            (Self::Linear(a), Self::Linear(b)) if a.stride == b.stride => Self::strided(a.stride, a.zeros.min(b.zeros)),
            _ => Self::Varying,
        }
    }
}

impl Linear {
    /// The bits in which lanes differ, if all of them are zero in lane 0, so that no lane carries out of them.
    pub fn lane_bits(self, lanes: u8, ty: Type) -> Option<u64> {
        let span = u64::try_from(self.stride).ok()?.checked_mul(u64::from(lanes) - 1)?;
        let end = u64::BITS - span.leading_zeros();
        let fits = self.assumed == 0 && end <= self.zeros && end < ty.scalar.bits();
        fits.then(|| ((1 << end) - 1) >> self.stride.trailing_zeros().min(63) << self.stride.trailing_zeros().min(63))
    }
}

/// What is known of the work-items that run together.
#[derive(Clone, Debug)]
pub struct Lanes {
    pub count: u8,
    pub local_ids: [Shape; 3],
    pub global_ids: [Shape; 3],
    /// The parameter that numbers the work-items, if there is one. The others are uniform.
    pub item_param: Option<usize>,
    /// Whether every object is under 2 GiB.
    pub small_objects: bool,
    /// Whether they must stay together, so that scalar code can't stand in for them.
    pub is_sub_group: bool,
}

impl Lanes {
    /// All the work-items of a group at once.
    pub fn whole_group() -> Self {
        let ids = [Shape::Varying; 3];
        Self { count: 2, local_ids: ids, global_ids: ids, item_param: None, small_objects: false, is_sub_group: false }
    }

    pub fn result(&self, body: &Body, value: Value, shape_of: impl Fn(Value) -> Shape) -> Shape {
        let Instruction { op, ty, ref args, .. } = body[value];
        match op {
            Op::Query(Query::LocalId, dimension) => return self.local_ids[usize::from(dimension)],
            Op::Query(Query::GlobalId, dimension) => return self.global_ids[usize::from(dimension)],
            Op::SlotAddress(_) => return Shape::Varying,
            // It is one answer for the lanes that run together, though not for a whole group.
            Op::Within(_) if self.item_param.is_some() => return Shape::UNIFORM,
            Op::CrossLane(operation, _) if self.item_param.is_some() => {
                let is_uniform = match operation {
                    CrossLane::Ballot => true,
                    CrossLane::Shuffle => shape_of(args[1]).is_uniform(),
                    CrossLane::Reduce(_) => body.constant(args[1]).is_some_and(|cluster| cluster >= self.count.into()),
                    CrossLane::InclusiveScan(_) | CrossLane::ExclusiveScan(_) | CrossLane::Barrier => false,
                };
                return if is_uniform { Shape::UNIFORM } else { Shape::Varying };
            }
            Op::Host(HostCalls::Counted) if args.iter().all(|&arg| shape_of(arg).is_uniform()) => {
                return Shape::UNIFORM;
            }
            _ if op.has_effect() => return Shape::Varying,
            _ => {}
        }
        let linear = self.linear_result(body, op, ty, args, &shape_of).filter(|linear| {
            linear.assumed == 0
                || (linear.assumed <= MAX_ASSUMED_SIZE
                    && (1..MAX_ASSUMED_STRIDE).contains(&linear.stride.unsigned_abs()))
        });
        match linear {
            Some(linear) => Shape::Linear(linear),
            None if args.iter().all(|&arg| shape_of(arg).is_uniform()) => Shape::UNIFORM,
            None => Shape::Varying,
        }
    }

    fn linear_result(
        &self,
        body: &Body,
        op: Op,
        ty: Type,
        args: &[Value],
        shape_of: &impl Fn(Value) -> Shape,
    ) -> Option<Linear> {
        use BinaryOp::*;
        if ty.is_vector() || !(ty.scalar.is_integer() || ty.scalar.is_pointer()) {
            return None;
        }
        if op == Op::Select {
            return shape_of(args[1]).or(shape_of(args[2])).linear().filter(|_| shape_of(args[0]).is_uniform());
        }
        let a = shape_of(*args.first()?).linear()?;
        let b = || shape_of(args[1]).linear();
        let made = |stride: i64, zeros: u32, assumed: u8| {
            let stride = eval::signed(ty.scalar, stride as u64);
            Some(Linear { stride, zeros: zeros.min(64), assumed: assumed.saturating_add(assumed.min(1)) })
        };
        let count = || body.constant(args[1]).map(|count| (count % u64::from(ty.scalar.bits())) as u32);
        let lane_bits = || a.lane_bits(self.count, body[args[0]].ty);
        match op {
            Op::Binary(Add) | Op::PointerAdd => {
                made(a.stride.wrapping_add(b()?.stride), a.zeros.min(b()?.zeros), a.assumed + b()?.assumed)
            }
            Op::Binary(Sub) => {
                made(a.stride.wrapping_sub(b()?.stride), a.zeros.min(b()?.zeros), a.assumed + b()?.assumed)
            }
            Op::Binary(Mul) if a.stride == 0 && b()?.stride == 0 => made(0, a.zeros + b()?.zeros, 0),
            Op::Binary(Mul) => {
                made(a.stride.wrapping_mul(body.constant(args[1])? as i64), a.zeros + b()?.zeros, a.assumed)
            }
            Op::Binary(Shl) => made(a.stride << count()?, a.zeros + count()?, a.assumed),
            Op::Binary(LShr | AShr) if lane_bits()? >> count()? == 0 => made(0, a.zeros.saturating_sub(count()?), 0),
            Op::Binary(LShr | AShr) if a.stride.trailing_zeros() >= count()? => {
                made(a.stride >> count()?, a.zeros - count()?, 0)
            }
            Op::Binary(op @ (And | Or | Xor)) => {
                let (differing, bits) = (lane_bits()?, body.constant(args[1])?);
                match (op, bits & differing) {
                    (And, 0) => made(0, a.zeros.max(b()?.zeros), 0),
                    (And, kept) if kept == differing => made(a.stride, a.zeros, 0),
                    (Or | Xor, 0) => made(a.stride, a.zeros.min(b()?.zeros), 0),
                    _ => None,
                }
            }
            Op::Cast(_)
                if !matches!(
                    body[args[0]].ty,
                    Type {
                        scalar: Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64 | Scalar::Pointer(_),
                        lanes: 1
                    }
                ) =>
            {
                None
            }
            Op::Cast(CastOp::Bitcast) => made(a.stride, a.zeros, a.assumed),
            Op::Cast(CastOp::Truncate) => made(a.stride, a.zeros, 0),
            Op::Cast(CastOp::ZeroExtend | CastOp::SignExtend) if self.never_wraps(body, args[0], a) => {
                made(a.stride, a.zeros, 0)
            }
            Op::Cast(CastOp::ZeroExtend | CastOp::SignExtend)
                if self.small_objects && body[args[0]].ty == Type::I32 =>
            {
                made(a.stride, a.zeros, 1)
            }
            _ => None,
        }
    }

    /// Whether the lanes surely rise, both as signed and as unsigned numbers.
    pub fn never_wraps(&self, body: &Body, value: Value, linear: Linear) -> bool {
        let is_narrowed_id = matches!(body[value].op, Op::Query(..)) && body[value].ty == Type::I32;
        is_narrowed_id || linear.lane_bits(self.count, body[value].ty).is_some()
    }
}
