//! `read_imageh` and `write_imageh`.

use super::*;

#[test]
fn reads_round_what_floats_give() {
    for kind in KINDS.into_iter().chain([BUFFER]).filter(|kind| !kind.is_depth()) {
        let mut image = Image::random(kind, RGBA, UNORM_INT16);
        let (floats, ints) =
            (format!("at[i].{}", kind.coordinate()), format!("convert_int4(at[i]).{}", kind.coordinate()));
        let forms = [
            ("read_only", ints.clone()),
            ("read_write", ints.clone()),
            ("read_only", format!("sampler, {ints}")),
            ("read_only", format!("sampler, {floats}")),
        ];
        for (access, operands) in forms.into_iter().take(if kind.0 == BUFFER.0 { 2 } else { 4 }) {
            let reader = build(&format!(
                "kernel void test(global half4 *halves, global float4 *at, {access} {} image, sampler_t sampler) {{
                    size_t i = get_global_id(0);
                    halves[i] = read_imageh(image, {operands});
                    at[i] = read_imagef(image, {operands});
                }}",
                kind.0
            ));
            let (mut floats, mut descriptor) = (image.grid(), [image.descriptor()]);
            let mut halves = vec![0u16; 4 * floats.len()];
            let arguments = [address(&mut halves), address(&mut floats), address(&mut descriptor), BORDERED.into()];
            run(&reader, line(floats.len(), 1), &arguments);
            let wanted = floats.as_flattened().iter().map(|&float| Half.lane(float.into()) as u16);
            assert_eq!(halves, Vec::from_iter(wanted), "{access} {kind:?} {operands}");
        }
    }
}

#[test]
fn writes_are_converted_to_the_format() {
    let colour = [0.1, 0.5, 0.999, 2.0].map(|value| Half.lane(value));
    for kind in KINDS.into_iter().chain([BUFFER]).filter(|kind| !kind.is_depth()) {
        for access in ["write_only", "read_write"] {
            let mut image = Image::random(kind, RGBA, UNORM_INT16);
            let writer = build(&format!(
                "kernel void test(global half4 *colour, {access} {} image) {{
                    write_imageh(image, (int4)(3, 0, 0, 0).{}, *colour);
                }}",
                kind.0,
                kind.coordinate()
            ));
            let (mut bytes, mut descriptor) = (to_bytes(Half, &colour), [image.descriptor()]);
            run(&writer, line(1, 1), &[address(&mut bytes), address(&mut descriptor)]);
            let wanted = colour.map(|lane| UNORM_INT16.encode(Float.lane(Half.number(lane))));
            assert_eq!(image.stored([3, 0, 0]), wanted, "{access} {kind:?}");
        }
    }
}
