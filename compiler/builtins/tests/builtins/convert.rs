use crate::half_reference::{from_half, half_size, to_half};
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
                if to == Half {
                    return to_half(from.number(x[0]), mode);
                }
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

#[test]
fn every_half_is_loaded_exactly() {
    let columns = [Column { ty: Ushort, lanes: (0..1 << 16).collect() }];
    check(Float, "vload_half16(0, (private half *)&a)", 16, &columns, |x| Float.lane(from_half(x[0])));
}

#[test]
fn halves_are_rounded_in_each_direction() {
    for ty in [Float, Double] {
        let mut columns = inputs(&[ty], 500);
        for bits in (0..0x7c00).step_by(257).chain([0x3ff, 0x400, 0x7bff]) {
            let tie = ty.lane((half_size(bits) + half_size(bits + 1)) / 2.0);
            columns[0].lanes.extend([tie - 1, tie, tie + 1, ty.lane(-ty.number(tie)), ty.lane(half_size(bits))]);
        }
        // A double's extremes lie beyond a float's, and a NaN may have all its payload in the low word.
        columns[0].lanes.extend([1e-300, -1e-46, 1e39, -1e300].map(|number| ty.lane(number)));
        columns[0].lanes.extend([1, ty.lane(f64::INFINITY) + 1]);
        for mode in MODES {
            let store = format!("({{ ushort bits; vstore_half{mode}(a, 0, (private half *)&bits); bits; }})");
            check(Half, &format!("convert_half{mode}(a)"), 1, &columns, |x| to_half(ty.number(x[0]), mode));
            check(Half, &store, 1, &columns, |x| to_half(ty.number(x[0]), mode));
        }
    }
}
