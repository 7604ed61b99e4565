use super::*;

fn value_of(half: u16) -> f64 {
    let (exponent, fraction) = (i32::from(half >> 10 & 31), f64::from(half & 1023));
    let magnitude = match exponent {
        0 => fraction * 2f64.powi(-24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => (1024.0 + fraction) * 2f64.powi(exponent - 25),
    };
    if half >> 15 == 1 { -magnitude } else { magnitude }
}

const NAN: u16 = 0x7e00;

fn nearest(value: f64) -> u16 {
    if value.is_nan() {
        return NAN;
    }
    let exponent = ((value.abs().to_bits() >> 52) as i32 - 1023).clamp(-14, 16);
    let significand = (value.abs() * 2f64.powi(10 - exponent)).round_ties_even();
    (f64::from((exponent + 14) << 10) + significand).min(f64::from(0x7c00)) as u16
        | u16::from(value.is_sign_negative()) << 15
}

#[test]
fn each_operation_rounds_once() {
    let source = "#pragma OPENCL FP_CONTRACT OFF
    kernel void k(global const half4 *in, global ushort8 *out) {
        half4 v = in[get_global_id(0)];
        half8 results = (half8)(v.x + v.y, v.x * v.y, v.x / v.y, v.x * v.y - v.z, -(v.xy * v.zw),
                                (half)(v.x * (1 + 0x1p-11 + 0x1p-40)), (half)(int)((float)v.x * 3));
        out[get_global_id(0)] = as_ushort8(results) & ~as_ushort8(results != results) | as_ushort8(results != results) & (ushort)0x7e00;
    }";
    let edges = [0, 1, 2, 0x3ff, 0x400, 0x401, 0x3800, 0x3c00, 0x3c01, 0x4c00, 0x7bff, 0x7c00, 0x7c01];
    let edges = Vec::from_iter(edges.into_iter().flat_map(|half: u16| [half, half | 0x8000]));
    let mut inputs = Vec::from_iter(edges.iter().flat_map(|&a| edges.iter().map(move |&b| [a, b, b, a])));
    inputs.extend(noise(4000).chunks(4).map(|words| std::array::from_fn(|at| words[at] as u16)));
    on_every_backend(|cl| {
        let out = cl.zeros::<[u16; 8]>(inputs.len());
        modern_kernel(cl, source).run(inputs.len(), &[&cl.buffer(&inputs), &out]);
        for (input, results) in inputs.iter().zip(out.read()) {
            let [x, y, z, w] = input.map(value_of);
            let (chained, nudged) = (value_of(nearest(x * y)) - z, x * (1.0 + 2f64.powi(-11) + 2f64.powi(-40)));
            let expected = [x + y, x * y, x / y, chained, -(x * z), -(y * w), nudged, f64::from((x * 3.0) as i32)];
            assert_eq!(results, expected.map(nearest), "{input:x?}");
        }
    });
}

#[test]
fn moving_a_half_keeps_its_bits() {
    let source = "kernel void k(global half *data) {
        size_t id = get_global_id(0);
        half2 pair = (half2)(data[id], 1);
        data[id] = id % 2 ? -pair.x : pair.x;
    }";
    on_every_backend(|cl| {
        let input = Vec::from_iter(0x7c00..0x7c40u16);
        let data = cl.buffer(&input);
        modern_kernel(cl, source).run(input.len(), &[&data]);
        assert_eq!(data.read(), Vec::from_iter(input.iter().map(|half| half | half << 15)));
    });
}
