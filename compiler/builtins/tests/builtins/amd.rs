//! The references follow the formulas in the extensions' texts.

use crate::lanes::Ty::*;
use crate::lanes::{Column, check, evaluate, inputs};

fn bytes(word: u64) -> impl Iterator<Item = u64> {
    (0..4).map(move |index| word >> (8 * index) & 0xff)
}

fn sad(a: u64, b: u64) -> u64 {
    bytes(a).zip(bytes(b)).map(|(a, b)| a.abs_diff(b)).sum()
}

fn masked_sad(a: u64, b: u64) -> u64 {
    bytes(a).zip(bytes(b)).filter(|&(_, b)| b != 0).map(|(a, b)| a.abs_diff(b)).sum()
}

#[test]
fn word_operations_match_their_formulas() {
    let columns = inputs(&[Uint; 3], 300);
    let words = |call: &str, reference: &dyn Fn(u64, u64, u64) -> u64| {
        check(Uint, call, 4, &columns, |x| reference(x[0], x[1], x[2]) & 0xffff_ffff);
    };
    words("amd_bitalign(a, b, c)", &|a, b, c| (a << 32 | b) >> (c & 31));
    words("amd_bytealign(a, b, c)", &|a, b, c| (a << 32 | b) >> ((c & 3) * 8));
    words("amd_lerp(a, b, c)", &|a, b, c| {
        bytes(a).zip(bytes(b)).zip(bytes(c)).zip(0..).map(|(((a, b), c), i)| ((a + b + (c & 1)) / 2) << (8 * i)).sum()
    });
    words("amd_sad(a, b, c)", &|a, b, c| c + sad(a, b));
    words("amd_sadhi(a, b, c)", &|a, b, c| c + (sad(a, b) << 16));
    words("amd_msad(a, b, c)", &|a, b, c| c + masked_sad(a, b));
    words("amd_sadw(a, b, c)", &|a, b, c| c + (a >> 16).abs_diff(b >> 16) + (a & 0xffff).abs_diff(b & 0xffff));
    words("amd_sadd(a, b, c)", &|a, b, c| c + a.abs_diff(b));
    words("amd_bfm(a, b)", &|a, b, _| ((1 << (a & 31)) - 1) << (b & 31));
    for byte in 0..4 {
        words(&format!("amd_unpack{byte}(a)"), &|a, _, _| Float.lane((a >> (8 * byte) & 0xff) as f64));
    }
}

#[test]
fn bit_fields_keep_their_sign() {
    for ty in [Int, Uint] {
        check(ty, "amd_bfe(a, b, c)", 2, &inputs(&[ty, Uint, Uint], 500), |x| {
            let (offset, width) = (x[1] & 31, x[2] & 31);
            ty.wrap(match width {
                0 => 0,
                _ if offset + width < 32 => ty.whole(ty.wrap((x[0] << (32 - offset - width)).into())) >> (32 - width),
                _ => ty.whole(x[0]) >> offset,
            })
        });
    }
}

#[test]
fn windows_are_summed_in_sixteen_bits() {
    for (name, sum) in [("amd_qsad", sad as fn(u64, u64) -> u64), ("amd_mqsad", masked_sad)] {
        check(Ulong, &format!("{name}(a, b, c)"), 2, &inputs(&[Ulong, Uint, Ulong], 200), |x| {
            (0..4).map(|i| (sum(x[0] >> (8 * i), x[1]).wrapping_add(x[2] >> (16 * i)) & 0xffff) << (16 * i)).sum()
        });
    }
}

#[test]
fn three_values_are_ordered() {
    for ty in [Int, Uint, Float] {
        let mut columns = inputs(&[ty; 3], 200);
        for lane in columns.iter_mut().flat_map(|column| &mut column.lanes) {
            *lane = if ty.number(*lane).abs() > 0.0 { *lane } else { 0 };
        }
        for (rank, name) in ["amd_min3", "amd_median3", "amd_max3"].into_iter().enumerate() {
            check(ty, &format!("{name}(a, b, c)"), 1, &columns, |x| {
                let mut sorted = x.to_vec();
                sorted.sort_by(|&a, &b| ty.number(a).total_cmp(&ty.number(b)));
                sorted[rank]
            });
        }
    }
}

#[test]
fn four_lanes_are_combined() {
    let columns = [Column { ty: Uint, lanes: vec![1, 2, 0x103, 0xff] }];
    assert_eq!(evaluate(Uint, "(uint4)amd_pack(convert_float4(a))", 4, &columns)[0], 0xff03_0201);
    assert_eq!(evaluate(Uint, "(uint4)amd_sad4(a, (uint4)2, 1000u)", 4, &columns)[0], 1000 + 1 + 2 + 253);
}
