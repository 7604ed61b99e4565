//! Each optional function asks for its version or feature.

use crate::program::{address, build, front_end, full_device, line, run};
use cranecl_ir::Feature::{self, *};

fn log(call: &str, options: &str, missing: Option<Feature>) -> String {
    let mut device = full_device();
    device.features.retain(|&feature| Some(feature) != missing);
    front_end(&format!("kernel void test(global void *g, local void *l, uint u) {{ {call}; }}"), options, &device).log
}

#[test]
fn a_missing_feature_is_named() {
    for (feature, call) in [
        (AmdPopcnt, "popcnt(u)"),
        (AmdMediaOps, "amd_sad(u, u, u)"),
        (AmdMediaOps2, "amd_msad(u, u, u)"),
        (LocalInt32BaseAtomics, "atom_inc((local int *)l)"),
        (Int64ExtendedAtomics, "atom_or((global long *)g, 1)"),
        (AtomicOrderSeqCst, "atomic_load((global atomic_int *)g)"),
        (AtomicScopeDevice, "atomic_load_explicit((global atomic_int *)g, memory_order_relaxed)"),
        (Fp16LocalAtomicLoadStore, "atomic_load((local atomic_half *)l)"),
        (Fp32GlobalAtomicAdd, "atomic_fetch_sub((global atomic_float *)g, 1)"),
        (Fp64LocalAtomicMinMax, "atomic_fetch_max((generic atomic_double *)g, 1)"),
        (Fp16, "vload2(0, (global half *)g)"),
        (DotProduct4x8, "dot(as_char4(u), as_char4(u))"),
        (DotProduct4x8Packed, "dot_4x8packed_uu_uint(u, u)"),
        (ExtendedBitOps, "bit_reverse(u)"),
        (ClockScopeSubGroup, "clock_read_sub_group()"),
        (AsyncCopyFence, "async_work_group_copy_fence(0)"),
        (ExtendedAsyncCopies, "async_work_group_copy_2D2D(l, 0, g, 0, 1, 1, 1, 1, 1, 0)"),
    ] {
        assert_eq!(log(call, "-cl-std=CL3.0", None), "", "{call}");
        let log = log(call, "-cl-std=CL3.0", Some(feature));
        assert!(log.contains("error") && log.contains(feature.name()), "{call}: {log}");
    }
}

#[test]
fn a_later_version_is_named() {
    for (call, before, since) in
        [("popcount(u)", "1.1", "1.2"), ("ctz(u)", "1.2", "2.0"), ("work_group_barrier(0)", "1.2", "2.0")]
    {
        assert_eq!(log(call, &format!("-cl-std=CL{since}"), None), "", "{call}");
        let log = log(call, &format!("-cl-std=CL{before}"), None);
        assert!(log.contains(&format!("OpenCL C {since}")), "{call}: {log}");
    }
}

#[test]
fn a_function_of_the_program_comes_first_where_it_fits() {
    let module = build(
        "float atom_add(global float *p, float x) { return *p += x; }
        uint bit_reverse(uint x) { return x + 1; }
        kernel void test(global int *p) {
            atom_add((global float *)p, 1);
            atom_add(p + 1, 1);
            p[2] = bit_reverse(1);
        }",
    );
    let mut words = [0u32; 3];
    run(&module, line(1, 1), &[address(&mut words)]);
    assert_eq!(words, [1f32.to_bits(), 1, 2]);
}
