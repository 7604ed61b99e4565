use crate::lanes::Ty::{self, *};
use crate::lanes::{Column, INTEGERS, REALS, SCALARS, check, inputs};
use std::cmp::Ordering;

const MODES: [&str; 5] = ["", "_rte", "_rtz", "_rtp", "_rtn"];

#[test]
fn integers_are_rounded_then_wrapped_or_saturated() {
    for (from, to) in SCALARS.into_iter().flat_map(|from| INTEGERS.map(|to| (from, to))) {
        let columns = inputs(&[from], 150);
        for (mode, saturation) in MODES.into_iter().flat_map(|mode| [(mode, ""), (mode, "_sat")]) {
            check(to, &format!("convert_{to}3{saturation}{mode}(a)"), 3, &columns, |x| {
                let whole = match mode {
                    _ if !from.is_real() => from.whole(x[0]),
                    "_rte" => from.number(x[0]).round_ties_even() as i128,
                    "_rtp" => from.number(x[0]).ceil() as i128,
                    "_rtn" => from.number(x[0]).floor() as i128,
                    _ => from.number(x[0]) as i128,
                };
                if from.is_real() || !saturation.is_empty() { to.saturate(whole) } else { to.wrap(whole) }
            });
        }
    }
}

/// Moves the nearest value to its neighbour if it lies on the side of the exact one that the mode forbids.
fn directed(to: Ty, nearest: f64, side: Option<Ordering>, mode: &str) -> f64 {
    let mode = match mode {
        "_rtz" if nearest.is_sign_negative() => "_rtp",
        "_rtz" => "_rtn",
        other => other,
    };
    match (mode, side, to) {
        ("_rtp", Some(Ordering::Less), Float) => (nearest as f32).next_up().into(),
        ("_rtp", Some(Ordering::Less), _) => nearest.next_up(),
        ("_rtn", Some(Ordering::Greater), Float) => (nearest as f32).next_down().into(),
        ("_rtn", Some(Ordering::Greater), _) => nearest.next_down(),
        _ => nearest,
    }
}

#[test]
fn reals_are_rounded_in_each_direction() {
    for (from, to) in SCALARS.into_iter().flat_map(|from| REALS.map(|to| (from, to))) {
        let columns = inputs(&[from], 500);
        for mode in MODES {
            check(to, &format!("convert_{to}{mode}(a)"), 1, &columns, |x| {
                let (nearest, side) = if from.is_real() {
                    let nearest = to.number(to.lane(from.number(x[0])));
                    (nearest, nearest.partial_cmp(&from.number(x[0])))
                } else {
                    let whole = from.whole(x[0]);
                    let nearest = if to == Float { (whole as f32).into() } else { whole as f64 };
                    (nearest, (nearest as i128).partial_cmp(&whole))
                };
                to.lane(directed(to, nearest, side, mode))
            });
        }
    }
}

/// The size that a half's bits stand for, with infinity as the next power of two.
fn half_size(bits: u64) -> f64 {
    let (exponent, mantissa) = ((bits >> 10 & 31) as i32, (bits & 1023) as f64);
    if exponent == 0 { mantissa * 2f64.powi(-24) } else { (1024.0 + mantissa) * 2f64.powi(exponent - 25) }
}

pub fn from_half(bits: u64) -> f64 {
    let size = match bits & 0x7fff {
        0x7c00 => f64::INFINITY,
        0x7c01.. => f64::NAN,
        _ => half_size(bits),
    };
    if bits & 0x8000 == 0 { size } else { -size }
}

pub fn to_half(x: f64, mode: &str) -> u64 {
    let sign = u64::from(x.is_sign_negative()) << 15;
    if !x.is_finite() {
        return sign | if x.is_nan() { 0x7e00 } else { 0x7c00 };
    }
    let fits = |bits: u64| bits < 0x7c00 && half_size(bits) <= x.abs();
    let below = (0..15).rev().fold(0, |bits, bit| if fits(bits | 1 << bit) { bits | 1 << bit } else { bits });
    let (under, over) = (x.abs() - half_size(below), half_size(below + 1) - x.abs());
    let outwards = match mode {
        "_rtz" => false,
        "_rtp" => under > 0.0 && x > 0.0,
        "_rtn" => under > 0.0 && x < 0.0,
        _ => over < under || (over == under && below % 2 == 1),
    };
    sign | (below + u64::from(outwards))
}

#[test]
fn every_half_is_loaded_exactly() {
    let columns = [Column { ty: Ushort, lanes: (0..1 << 16).collect() }];
    check(Float, "vload_half16(0, (half *)&a)", 16, &columns, |x| Float.lane(from_half(x[0])));
}

#[test]
fn halves_are_rounded_in_each_direction() {
    for ty in REALS {
        let mut columns = inputs(&[ty], 500);
        for bits in (0..0x7c00).step_by(257).chain([0x3ff, 0x400, 0x7bff]) {
            let tie = ty.lane((half_size(bits) + half_size(bits + 1)) / 2.0);
            columns[0].lanes.extend([tie - 1, tie, tie + 1, ty.lane(-ty.number(tie)), ty.lane(half_size(bits))]);
        }
        for mode in MODES {
            let store = format!("({{ ushort bits; vstore_half{mode}(a, 0, (half *)&bits); bits; }})");
            check(Ushort, &store, 1, &columns, |x| to_half(ty.number(x[0]), mode));
        }
    }
}
