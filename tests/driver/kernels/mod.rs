//! Kernels whose results are worked out again in Rust, run on every back end.

mod atomics;
mod barriers;
mod collectives;
mod control_flow;
mod gathers;
mod guards;
mod halves;
mod memory;
mod ranges;
mod rows;
mod spaces;
mod strides;
mod sub_groups;
mod values;

use crate::harness::*;

/// Well-mixed numbers, the same in every run.
fn noise(length: usize) -> Vec<u32> {
    let mix = |x: u32| (x ^ x >> 15).wrapping_mul(0x2c1b_3c6d);
    (1..=length as u32).map(|index| mix(mix(index.wrapping_mul(0x9e37_79b9)))).collect()
}

/// The kernel named `k` in OpenCL C 3.0 source.
#[track_caller]
fn modern_kernel<'a>(cl: &'a Session, source: &str) -> Kernel<'a> {
    let source = format!("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n{source}");
    cl.build(&source, "-cl-std=CL3.0").unwrap_or_else(|failure| panic!("{}", failure.log)).kernel("k")
}

/// Checks a function `uint f(uint x, uint id)` against its twin, in groups of several sizes.
fn check_function(source: &str, twin: impl Fn(u32, u32) -> u32) {
    let source = format!(
        "{source}\nkernel void k(global uint *data) {{ uint id = get_global_id(0); data[id] = f(data[id], id); }}"
    );
    on_every_backend(|cl| {
        let kernel = cl.kernel(&source);
        for (groups, size) in [(2, 128), (3, 37), (5, 1)] {
            let input = noise(groups * size);
            let data = cl.buffer(&input);
            kernel.run(Range::groups(groups, size), &[&data]);
            assert_eq!(
                data.read(),
                Vec::from_iter(input.iter().zip(0..).map(|(&x, id)| twin(x, id))),
                "groups of {size}"
            );
        }
    });
}
