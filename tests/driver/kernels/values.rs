//! Arithmetic, including what OpenCL leaves open and this driver settles.

use super::*;

#[test]
fn division_never_traps() {
    check_function(
        "uint f(uint x, uint id) { int a = id & 4 ? INT_MIN : x, b = (int)(id % 4) - 1; return (a / b) ^ (a % b) ^ (x / (id % 3)); }",
        |x, id| {
            let (a, b) = (if id & 4 != 0 { i32::MIN } else { x.cast_signed() }, (id % 4).cast_signed() - 1);
            (a.checked_div(b).unwrap_or(a) ^ a.checked_rem(b).unwrap_or(0)).cast_unsigned() ^ (x / (id % 3).max(1))
        },
    );
}

#[test]
fn division_by_constants() {
    check_function(
        "uint f(uint x, uint id) { int s = x; return x / 7 + x % 10 + s / 8 + s % -3 + s / 1000 + (uint)((long)s * s / 641); }",
        |x, _| {
            let s = i64::from(x.cast_signed());
            (i64::from(x / 7 + x % 10) + s / 8 + s % -3 + s / 1000 + s * s / 641) as u32
        },
    );
}

#[test]
fn shift_counts_wrap() {
    check_function(
        "uint f(uint x, uint id) { return (x << id) ^ ((int)x >> (id + 7)) ^ (uint)((ulong)x << 32 >> id) ^ ((uchar2)(x) >> (uchar2)(id)).y; }",
        |x, id| {
            let wide = (u64::from(x) << 32).wrapping_shr(id) as u32;
            x.wrapping_shl(id)
                ^ x.cast_signed().wrapping_shr(id + 7).cast_unsigned()
                ^ wide
                ^ u32::from((x as u8).wrapping_shr(id))
        },
    );
}

#[test]
fn floats_convert_with_saturation() {
    check_function(
        "uint f(uint x, uint id) { float v = as_float(x); return (int)v ^ (uint)v ^ convert_uchar_sat(v) ^ as_uint((float)x); }",
        |x, _| {
            let v = f32::from_bits(x);
            (v as i32).cast_unsigned() ^ v as u32 ^ u32::from(v as u8) ^ (x as f32).to_bits()
        },
    );
}

#[test]
fn a_product_is_fused_only_within_an_expression() {
    check_function(
        "uint f(uint x, uint id) { float a = x, p = a * a, fused = a * a - p, apart = p - p; return as_uint(fused + apart); }",
        // Exact in doubles. Some C libraries round `fmaf` twice.
        |x, _| ((f64::from(x as f32) * f64::from(x as f32) - f64::from(x as f32 * x as f32)) as f32).to_bits(),
    );
}

#[test]
fn denormals_and_doubles_are_exact() {
    check_function(
        "uint f(uint x, uint id) { return as_uint(as_float(x >> 10) / 3.0f) ^ (uint)as_ulong(sqrt((double)x) / (id + 1)); }",
        |x, id| (f32::from_bits(x >> 10) / 3.0).to_bits() ^ (f64::from(x).sqrt() / f64::from(id + 1)).to_bits() as u32,
    );
}

#[test]
fn vectors_are_swizzled_compared_and_selected() {
    check_function(
        "uint f(uint x, uint id) { uchar4 v = as_uchar4(x); v.wx = v.xw; v = v > (uchar4)(128) ? v - (uchar4)(100) : v.yzwx; return as_uint(v); }",
        |x, _| {
            let [a, b, c, d] = x.to_le_bytes();
            let v = [d, b, c, a];
            u32::from_le_bytes(std::array::from_fn(|i| if v[i] > 128 { v[i] - 100 } else { v[(i + 1) % 4] }))
        },
    );
}

#[test]
fn each_active_work_item_prints_once() {
    let printed = on_every_backend(|cl| {
        let source = r#"kernel void k() { int id = get_global_id(0); if (id % 16 == 3) printf("%02d %s %.1v2hlf\n", id, "at", (float2)(id, 0.5f)); }"#;
        cl.kernel(source).run(Range::groups(2, 20), &[]);
    });
    for output in printed {
        let mut lines = Vec::from_iter(output.lines());
        lines.sort();
        assert_eq!(lines, ["03 at 3.0,0.5", "19 at 19.0,0.5", "35 at 35.0,0.5"]);
    }
}
