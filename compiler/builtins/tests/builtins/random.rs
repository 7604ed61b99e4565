//! Random operands.

use crate::lanes::Ty;
use fastrand::Rng;
use std::f64::consts::FRAC_PI_2;

/// In [-1, 1).
pub fn unit(rng: &mut Rng) -> f64 {
    rng.f64() * 2.0 - 1.0
}

/// Any bits, a value of moderate size, or one near a place where functions are delicate.
pub fn lane(rng: &mut Rng, ty: Ty) -> u64 {
    let [near, far] = if ty == Ty::Half { [16, 16] } else { [40, 66] };
    let near_zero = unit(rng) * 0.5f64.powi(rng.i32(0..near));
    match (rng.u8(..8), ty.is_real()) {
        (0, _) => ty.wrap(rng.u64(..).into()),
        (1, _) => rng.choice(ty.edges()).unwrap(),
        (2, false) => ty.wrap((1 << rng.u32(..ty.bits())) + rng.i128(-2..=2)),
        (_, false) => ty.wrap((rng.i64(..) >> (63 - rng.u32(..ty.bits()))).into()),
        (2, true) => ty.lane(1.0 + near_zero),
        (3, true) => ty.lane(near_zero),
        (4, true) => ty.lane((rng.u64(..) >> rng.i32(64 - near..64)) as f64 * FRAC_PI_2),
        (5, true) => ty.lane(unit(rng) * 2f64.powi(rng.i32(0..far))),
        (_, true) => ty.lane(unit(rng) * rng.choice([1.0, 4.0, 30.0, 160.0, 1100.0]).unwrap()),
    }
}
