//! Tiers, variants and limits.

use cranecl_compiler::ir::{DeviceDescription, NdRange};
use cranecl_compiler::{Argument, Backend, CodegenSettings, Compiler, Kernel, Outcome, Workspace};
use std::cell::RefCell;
use std::sync::Arc;

thread_local! {
    static LOG: RefCell<String> = RefCell::default();
}

fn build(source: &str, backend: Backend) -> Outcome {
    let log = |line: &str| LOG.with_borrow_mut(|log| log.push_str(line));
    Compiler {
        device: &DeviceDescription::cpu(),
        codegen: CodegenSettings { backend, log: Some(log), ..CodegenSettings::default() },
    }
    .build(source.as_bytes(), "")
}

fn kernel(source: &str, backend: Backend) -> Arc<Kernel> {
    let Outcome { log, result } = build(source, backend);
    result.unwrap_or_else(|_| panic!("{log}")).executable.unwrap().kernels()[0].clone()
}

fn run(kernel: &Arc<Kernel>, items: u64, local: u64, number: u32) -> Vec<u32> {
    let mut out = vec![0u32; items as usize];
    let range = NdRange { dimensions: 1, offset: [0; 3], global: [items, 1, 1], local: [local, 1, 1] };
    let buffer = Argument::Buffer { address: out.as_mut_ptr() as usize, bytes: 4 * items };
    let launch = kernel.prepare(range, &[buffer, Argument::Bytes(&number.to_le_bytes())]).unwrap();
    // SAFETY: these kernels write one element for each work-item.
    unsafe { launch.run(0..launch.tasks(), &mut Workspace::default()) }.unwrap();
    out
}

/// How often quick and optimised code have been made on this thread.
fn compilations() -> [usize; 2] {
    LOG.with_borrow(|log| ["of quick code", "of optimised code"].map(|text| log.matches(text).count()))
}

#[test]
fn a_launch_that_turns_out_long_changes_tier_midway() {
    let source = "kernel void k(global uint *p, uint n) {
        uint x = get_global_id(0);
        for (uint i = 0, end = n + p[x]; i < end; i++) x = x * 3 + 1;
        p[get_global_id(0)] += x;
    }";
    let (kernel, steps) = (kernel(source, Backend::Best), 100_000);
    let (factor, addend) =
        (0..steps).fold((1u32, 0u32), |(a, b), _| (a.wrapping_mul(3), b.wrapping_mul(3).wrapping_add(1)));
    let expected: Vec<_> = (0..256).map(|id| factor.wrapping_mul(id).wrapping_add(addend)).collect();
    assert_eq!(run(&kernel, 256, 32, steps), expected);
    assert_eq!(compilations(), [1, 1]);
    assert_eq!(run(&kernel, 256, 32, steps), expected);
    assert_eq!(compilations(), [1, 1]);
}

#[test]
fn one_task_is_optimised_at_once_if_its_arguments_make_it_long() {
    let source = "uint spin(uint x, uint steps) { for (uint i = 0; i < steps; i++) x = x * 3 + 1; return x; }
        kernel void k(global uint *p, uint n) { p[get_global_id(0)] = spin(get_global_id(0), n * 2); }";
    let kernel = kernel(source, Backend::Best);
    assert_eq!((run(&kernel, 2, 2, 1), compilations()), (vec![4, 13], [1, 0]));
    let launch_at = |n: u32| {
        let range = NdRange { dimensions: 1, offset: [0; 3], global: [2, 1, 1], local: [2, 1, 1] };
        kernel.prepare(range, &[Argument::Buffer { address: 0, bytes: 0 }, Argument::Bytes(&n.to_le_bytes())]).unwrap();
        compilations()
    };
    assert_eq!([launch_at(100), launch_at(100_000_000)], [[1, 0], [1, 1]]);
}

#[test]
fn past_the_cap_the_oldest_variants_are_forgotten() {
    let kernel = kernel(
        "kernel void k(global uint *p, uint n) { p[get_global_id(0)] = get_local_id(0) + n; }",
        Backend::Cranelift,
    );
    for local in (2..100).chain([99, 2]) {
        let expected: Vec<_> = (0..2 * local).map(|id| id % local + 7).collect();
        assert_eq!(run(&kernel, u64::from(2 * local), local.into(), 7), expected);
    }
    assert_eq!(compilations(), [0, 99]);
}

#[test]
fn code_for_a_stride_of_one_serves_no_other() {
    let kernel = kernel(
        "kernel void k(global uint *p, uint n) { p[get_global_id(0)] = get_global_id(0) * n; }",
        Backend::Cranelift,
    );
    for stride in [1, 2, 1, 257] {
        assert_eq!(run(&kernel, 600, 1, stride), (0..600).map(|id| id * stride).collect::<Vec<_>>());
    }
    assert_eq!(compilations(), [0, 2]);
}

#[test]
fn atomics_keep_groups_of_one_apart_only_if_they_can_wait() {
    let tasks = |body: &str| {
        let kernel = kernel(&format!("kernel void k(global uint *p) {{ {body} }}"), Backend::Best);
        let range = NdRange { dimensions: 1, offset: [0; 3], global: [4096, 1, 1], local: [1; 3] };
        kernel.prepare(range, &[Argument::Buffer { address: 0, bytes: 0 }]).unwrap().tasks()
    };
    assert_eq!([tasks("atomic_inc(p);"), tasks("while (atomic_or(p, 0) == 0);")], [64, 4096]);
}

#[test]
fn a_default_local_size_divides_the_global_size() {
    let kernel = kernel("kernel void k() {}", Backend::Best);
    let cases = [
        ([1 << 20, 1, 1], [256, 1, 1]),
        ([2000, 1600, 1], [80, 1, 1]),
        ([10007, 1, 1], [1, 1, 1]),
        ([3, 4096, 2], [3, 64, 1]),
    ];
    for (global, local) in cases {
        assert_eq!(kernel.default_local_size(global), local);
    }
}

#[test]
fn a_kernel_past_a_limit_fails_to_build_and_names_it() {
    let chain = |depth: usize, leaf: &str, calls: usize| {
        let level = |level: usize| format!("void f{}() {{ {} }}", level + 1, format!("f{level}();").repeat(calls));
        format!(
            "void f0() {{ {leaf} }} {} kernel void k() {{ f{depth}(); }}",
            (0..depth).map(level).collect::<String>()
        )
    };
    let cases = [
        ("kernel void k() { local char a[200000], b[200000]; a[0] = b[0]; }".into(), "local memory"),
        (chain(1, "char a[17 << 20]; a[0] = 1;", 1), "private memory"),
        (chain(1001, "", 1), "nested calls"),
        (chain(40, "barrier(CLK_LOCAL_MEM_FENCE);", 2), "reach a barrier"),
    ];
    for (source, limit) in cases {
        let Outcome { log, result } = build(&source, Backend::Best);
        assert!(result.is_err() && log.contains(limit), "{log}");
    }
}
