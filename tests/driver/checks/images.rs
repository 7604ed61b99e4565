use super::*;
use crate::api::calls::*;

#[test]
fn image_coordinates_are_checked_unless_a_sampler_handles_them() {
    let output = checked("memory", &[], |cl| {
        let format = cl_image_format { image_channel_order: CL_R, image_channel_data_type: CL_FLOAT };
        let [input, output] =
            [(); 2].map(|()| create!(clCreateImage2D(cl.context, 0, &format, 8, 4, 0, null_mut())).unwrap());
        let source = "kernel void k(read_only image2d_t in, write_only image2d_t out) {
            int2 at = (int2)(get_global_id(0), 3);
            const sampler_t clamps = CLK_ADDRESS_CLAMP, none = CLK_ADDRESS_NONE | CLK_NORMALIZED_COORDS_TRUE;
            float4 sum = read_imagef(in, clamps, at - 9) + read_imagef(in, none, (float2)0.99f) + read_imagef(in, at);
            sum += read_imagef(in, at + (int2)(0, 1));
            sum += read_imagef(in, none, (float2)1);
            write_imagef(out, at - 1, sum);
        }";
        cl.kernel(source).run(8, &[&input, &output]);
    });
    let reports = headlines(&output);
    assert_eq!(
        Vec::from_iter(reports.iter().map(|report| &report[..12])),
        ["program.cl:5", "program.cl:6", "program.cl:7"]
    );
    assert!(reports[2].ends_with("write at (-1, 2, 0) of the argument 'out', an image of 8 x 4 x 1"), "{reports:?}");
}

fn image(cl: &Session, order: cl_channel_order) -> cl_mem {
    let format = cl_image_format { image_channel_order: order, image_channel_data_type: CL_UNORM_INT8 };
    create!(clCreateImage2D(cl.context, 0, &format, 8, 4, 0, null_mut())).unwrap()
}

/// Each report's line, level and kind.
fn faults(output: &Output) -> Vec<String> {
    let brief = |line: &String| {
        Some(format!("{}{}", line.split(':').nth(1)?, line.split(':').skip(3).take(2).collect::<String>()))
    };
    headlines(output).iter().filter_map(brief).collect()
}

#[test]
fn pixels_race_like_other_memory() {
    let source = "#define AT (int2)(get_global_id(0), get_global_id(1))
        kernel void shrink(write_only image2d_t out) { write_imagef(out, AT / 2, (float4)(AT.x / 8.0f)); }
        kernel void same(write_only image2d_t out) { write_imagef(out, AT / 2, (float4)1); }
        kernel void shift(read_write image2d_t both) { write_imagef(both, AT, read_imagef(both, AT ^ 1)); }
        kernel void in_place(read_write image2d_t both) { write_imagef(both, AT, read_imagef(both, AT) / 2); }
        kernel void swap(read_write image2d_t both) {
            float4 other = read_imagef(both, AT ^ 1);
            barrier(CLK_IMAGE_MEM_FENCE);
            write_imagef(both, AT, other);
        }";
    for backend in BACKENDS {
        let output = checked("races", &[("CRANECL_BACKEND", backend)], |cl| {
            let (program, pixels) = (cl.build(source, "-cl-std=CL3.0").unwrap(), image(cl, CL_RG));
            for name in ["shrink", "same", "shift", "in_place", "swap"] {
                program.kernel(name).run(Range::new(&[8, 4]).local(&[4, 2]), &[&pixels]);
            }
        });
        let mut found = faults(&output);
        found.dedup();
        assert!(
            is_own_process() || found == ["2 error races", "3 warning races", "4 error races"],
            "{backend}: {found:?}"
        );
    }
}

#[test]
fn a_pixel_is_unwritten_until_a_kernel_or_a_transfer_writes_it() {
    let source = "#define AT (int2)(get_global_id(0), get_global_id(1))
        kernel void paint(write_only image2d_t out) { if (AT.y > 0) write_imagef(out, AT, (float4)1); }
        kernel void sum(read_only image2d_t in, global float *out) {
            const sampler_t smooth = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
            out[AT.y * 8 + AT.x] = read_imagef(in, smooth, convert_float2(AT) + 0.5f).w;
        }";
    let output = checked("uninit", &[], |cl| {
        let (program, out) = (cl.build(source, "").unwrap(), cl.zeros::<f32>(32));
        let [painted, copied] = [(); 2].map(|()| image(cl, CL_RGBA));
        let (origin, all, half_a_row) = ([0usize; 3], [8usize, 4, 1], [4usize, 1, 1]);
        program.kernel("paint").run(Range::new(&[8, 4]), &[&painted]);
        enqueue!(clEnqueueFillImage(cl.queue, painted, from(&[0f32; 4]), origin.as_ptr(), half_a_row.as_ptr()))
            .unwrap();
        enqueue!(clEnqueueCopyImage(cl.queue, painted, copied, origin.as_ptr(), origin.as_ptr(), all.as_ptr()))
            .unwrap();
        program.kernel("sum").run(Range::new(&[8, 4]), &[&copied, &out]);
    });
    let report = text(&output.stderr);
    assert!(report.contains("from the argument 'in'") && report.contains("work-item (4, 0, 0); 4 times"), "{report}");
}
