use crate::lanes::Ty::{self, *};
use crate::lanes::{INTEGERS, check, inputs};

/// Checks a function whose reference works on exact numbers; its result is wrapped.
fn check_whole(ty: Ty, expression: &str, reference: impl Fn(i128, i128, i128) -> i128) {
    for width in [1, 3] {
        check(ty, expression, width, &inputs(&[ty; 3], 300), |x| {
            ty.wrap(reference(ty.whole(x[0]), ty.whole(x[1]), ty.whole(x[2])))
        });
    }
}

#[test]
fn arithmetic_is_exact_before_it_wraps_or_saturates() {
    for ty in INTEGERS {
        let saturated = |value| ty.whole(ty.saturate(value));
        // The product of two `ulong`s can wrap, but that leaves its high word right.
        let high = |a: i128, b: i128| a.wrapping_mul(b) >> ty.bits();
        check_whole(ty, "abs(a)", |a, _, _| a.abs());
        check_whole(ty, "abs_diff(a, b)", |a, b, _| (a - b).abs());
        check_whole(ty, "add_sat(a, b)", |a, b, _| saturated(a + b));
        check_whole(ty, "sub_sat(a, b)", |a, b, _| saturated(a - b));
        check_whole(ty, "mad_sat(a, b, c)", |a, b, c| saturated(a.saturating_mul(b).saturating_add(c)));
        check_whole(ty, "hadd(a, b)", |a, b, _| (a + b) >> 1);
        check_whole(ty, "rhadd(a, b)", |a, b, _| (a + b + 1) >> 1);
        check_whole(ty, "mul_hi(a, b)", |a, b, _| high(a, b));
        check_whole(ty, "mad_hi(a, b, c)", |a, b, c| high(a, b) + c);
        check_whole(ty, "min(a, b)", |a, b, _| a.min(b));
        check_whole(ty, "max(a, b)", |a, b, _| a.max(b));
        check_whole(ty, "clamp(a, b, c)", |a, b, c| a.max(b).min(c));
    }
    for ty in [Int, Uint] {
        check_whole(ty, "mul24(a >> 8, b >> 8)", |a, b, _| (a >> 8) * (b >> 8));
        check_whole(ty, "mad24(a >> 8, b >> 8, c)", |a, b, c| (a >> 8) * (b >> 8) + c);
    }
}

#[test]
fn bits_are_counted_and_moved_within_the_type() {
    for ty in INTEGERS {
        let bits = |a: i128| (0..ty.bits()).map(move |bit| a >> bit & 1);
        check_whole(ty, "clz(a)", |a, _, _| bits(a).rev().take_while(|&bit| bit == 0).count() as i128);
        check_whole(ty, "ctz(a)", |a, _, _| bits(a).take_while(|&bit| bit == 0).count() as i128);
        check_whole(ty, "popcount(a)", |a, _, _| bits(a).sum());
        check_whole(ty, "popcnt(a)", |a, _, _| bits(a).sum());
        check_whole(ty, "rotate(a, b)", |a, b, _| {
            bits(a).zip(0..).map(|(bit, place)| bit << (place + b).rem_euclid(ty.bits().into())).sum()
        });
    }
}

#[test]
fn upsample_joins_halves() {
    for (&narrow, &wide) in INTEGERS.iter().zip(&INTEGERS[2..]) {
        let columns = inputs(&[narrow, narrow.integer(false)], 100);
        check(wide, "upsample(a, b)", 4, &columns, |x| x[0] << narrow.bits() | x[1]);
    }
}

#[test]
fn dot_products_extend_each_byte_and_saturate_their_sums() {
    for (signs, a, b) in [("uu", Uchar, Uchar), ("ss", Char, Char), ("us", Uchar, Char), ("su", Char, Uchar)] {
        let ty = if signs == "uu" { Uint } else { Int };
        let columns = inputs(&[Uint, Uint, ty], 300);
        let dot = |x: &[u64]| -> i128 {
            [0, 8, 16, 24].map(|shift| a.whole(x[0] >> shift & 0xff) * b.whole(x[1] >> shift & 0xff)).iter().sum()
        };
        for operands in [format!("(as_{a}4(a), as_{b}4(b)"), format!("_4x8packed_{signs}_{ty}(a, b")] {
            check(ty, &format!("dot{operands})"), 1, &columns, |x| ty.wrap(dot(x)));
            check(ty, &format!("dot_acc_sat{operands}, c)"), 1, &columns, |x| ty.saturate(dot(x) + ty.whole(x[2])));
        }
    }
}
