//! Coordinates in the levels of a mipmap.

use super::*;
use crate::api::mipmaps::Mipmap;

#[test]
fn a_write_is_checked_against_its_own_level() {
    let output = checked("memory", &[], |s| {
        let source = "kernel void k(read_only image2d_t in, write_only image2d_t out) {
            const sampler_t none = CLK_ADDRESS_NONE | CLK_NORMALIZED_COORDS_TRUE;
            write_imagef(out, (int2)(5, 2), 1, read_imagef(in, none, (float2)0.99f, 9.0f));
            write_imagef(out, (int2)(3, 0), 2, (float4)1);
            write_imagef(out, (int2)0, 4, (float4)1);
            write_imagef(out, (int2)0, 0, read_imagef(in, none, (float2)1, (float2)0, (float2)1));
        }";
        let [input, output] = [(); 2].map(|()| Mipmap::graded(s));
        s.kernel(source).run(1, &[&input.handle, &output.handle]);
        assert_eq!(output.read(3), Ok(vec![30_f32.to_bits()]));
    });
    let reports = headlines(&output);
    assert_eq!(
        Vec::from_iter(reports.iter().map(|report| &report[..12])),
        ["program.cl:4", "program.cl:5", "program.cl:6"]
    );
    let end = "write at (3, 0, 0) in level 2 of the argument 'out', an image of 13 x 6 x 1 whose last level is 3";
    assert!(reports[0].ends_with(end) && output.status.code() == Some(1), "{reports:?}");
}
