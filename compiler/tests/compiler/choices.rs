//! Counts the slow things in typical kernels: a test of speed that noise can't break.

use cranecl_clc::{Files, Input, Options, Stage};
use cranecl_ir::{AtomicOp, DeviceDescription, Instruction, Op, Target};
use cranecl_passes::{Counts, Effort, Lowered, Program, Specialisation, Traversal};

const NOTHING_SLOW: Counts = Counts { gathers: 0, scatters: 0, masked: 0, kept_per_item: 0, kept_per_group: 0 };

fn lower(source: &str, local_size: [u64; 3]) -> Lowered {
    lower_for(&Target::BASELINE, source, local_size)
}

fn lower_for(target: &Target, source: &str, local_size: [u64; 3]) -> Lowered {
    let work = || {
        let (options, device) = (Options::parse("", Stage::Build).unwrap(), DeviceDescription::cpu());
        let output = cranecl_clc::compile(&Input {
            name: "test.cl",
            source: source.as_bytes(),
            options: &options,
            headers: &[],
            files: Files::Recorded(&[]),
            device: &device,
            builtins: cranecl_builtins::declarations(),
        });
        let mut module = output.module.unwrap_or_else(|| panic!("{}", output.log));
        cranecl_builtins::link(&mut module).unwrap();
        let (kernel, _) = module.functions.iter().find(|(_, function)| function.kernel.is_some()).unwrap();
        let traversal = Traversal::Groups { size: Some(local_size) };
        let launch = Specialisation {
            effort: Effort::Best,
            traversal,
            is_small: true,
            has_long_rows: true,
            alignment: 32,
            constants: Vec::new(),
        };
        Program::new(module).lower_for(target, kernel, &launch)
    };
    cranecl_compiler::host::isolated(work).unwrap()
}

macro_rules! benchmark {
    ($name:literal) => {
        include_str!(concat!("../../../bench/kernels/", $name, ".cl"))
    };
}

#[track_caller]
fn assert_vectorised(source: &str, local_size: [u64; 3], expected: Counts) {
    let Lowered { report, .. } = lower(source, local_size);
    assert!(report.widths.iter().all(|&lanes| lanes >= 4), "{:#?}", report.notes);
    assert_eq!(report.counts, expected, "{:#?}", report.notes);
}

#[test]
fn guards_on_ids_leave_no_masks() {
    assert_vectorised(benchmark!("common/saxpy"), [64, 1, 1], NOTHING_SLOW);
    assert_vectorised(benchmark!("common/stencil"), [16, 16, 1], NOTHING_SLOW);
    assert_vectorised(benchmark!("varied/kmeans"), [256, 1, 1], NOTHING_SLOW);
}

#[test]
fn clamped_divided_and_masked_ids_make_no_gathers() {
    assert_vectorised(benchmark!("varied/blur"), [16, 16, 1], NOTHING_SLOW);
    assert_vectorised(benchmark!("varied/flat_index"), [64, 1, 1], NOTHING_SLOW);
    assert_vectorised(benchmark!("varied/butterfly"), [64, 1, 1], NOTHING_SLOW);
}

#[test]
fn vector_elements_are_transposed_not_gathered() {
    let source = "kernel void k(global float4 *out, global const double2 *in) {
        float2 angles = convert_float2(in[get_global_id(0)]);
        out[get_global_id(0)] = (float4)(sin(angles), cos(angles));
    }";
    assert_vectorised(source, [64, 1, 1], NOTHING_SLOW);
}

#[test]
fn a_private_array_is_registers_or_interleaved() {
    assert_vectorised(benchmark!("common/chacha"), [256, 1, 1], NOTHING_SLOW);
    let source = "kernel void k(global float *p, int n) {
        float history[500];
        for (int i = 0; i < n; i++) history[i] = p[get_global_id(0)] * i;
        p[get_global_id(0)] = history[n / 2];
    }";
    assert_vectorised(source, [64, 1, 1], NOTHING_SLOW);
}

#[test]
fn ids_and_counters_are_not_kept_for_each_work_item() {
    assert_vectorised(benchmark!("common/reduce_tree"), [256, 1, 1], Counts { kept_per_group: 1, ..NOTHING_SLOW });
    let one_of_each = Counts { kept_per_item: 1, kept_per_group: 1, ..NOTHING_SLOW };
    assert_vectorised(benchmark!("common/gemm_tiled"), [16, 16, 1], one_of_each);
    assert_vectorised(benchmark!("common/scan_block"), [256, 1, 1], one_of_each);
}

#[test]
fn a_branch_on_data_masks_only_its_own_accesses() {
    assert_vectorised(benchmark!("varied/sparse_store"), [64, 1, 1], Counts { masked: 2, ..NOTHING_SLOW });
    assert_vectorised(benchmark!("common/mandelbrot"), [16, 4, 1], NOTHING_SLOW);
}

#[test]
fn scalar_code_is_kept_with_its_reason() {
    let spin = "kernel void k(global int *p) { while (atomic_xchg(p, 1)); p[1]++; atomic_xchg(p, 0); }";
    let cases =
        [(benchmark!("common/spmv"), "irregular"), (benchmark!("common/fma_float8"), "no faster"), (spin, "may wait")];
    for (source, reason) in cases {
        let Lowered { report, .. } = lower(source, [64, 1, 1]);
        assert_eq!(report.widths, [1]);
        assert!(report.notes.iter().any(|note| note.text.contains(reason)), "{:#?}", report.notes);
    }
}

#[test]
fn a_lock_that_is_taken_out_of_line_is_not_taken_in_lockstep() {
    let steps = "p[2] = p[p[2]] + 1;".repeat(2000);
    let source = format!(
        "void lock(global int *p) {{ while (atomic_xchg(p, 1)); {steps} }}
        kernel void k(global int *p) {{ {} }}",
        "lock(p); p[1]++; atomic_xchg(p, 0);".repeat(8)
    );
    let Lowered { functions, report, .. } = lower(&source, [64, 1, 1]);
    assert_eq!(functions.len(), 1);
    assert!(report.notes.iter().any(|note| note.text.contains("may wait")), "{:#?}", report.notes);
}

#[test]
fn code_grows_linearly_with_conditional_barriers() {
    let size = |barriers: usize| {
        let steps: String =
            (0..barriers).map(|step| format!("if (p[{step}]) barrier(CLK_LOCAL_MEM_FENCE); a *= a + 3;")).collect();
        let source =
            format!("kernel void k(global int *p) {{ int a = get_local_id(0); {steps} p[get_global_id(0)] = a; }}");
        lower(&source, [16, 1, 1]).entry.instructions().count()
    };
    let (small, large) = (size(20), size(80));
    assert!(large < 5 * small, "{small} instructions became {large}");
}

fn count_in_wide_code(source: &str, is_counted: impl Fn(&Instruction) -> bool) -> usize {
    let Lowered { entry, report, .. } = lower_for(&Target::AVX512, source, [64, 1, 1]);
    assert!(report.widths.iter().all(|&lanes| lanes >= 16), "{:#?}", report.notes);
    entry.instructions().filter(|&value| is_counted(&entry[value])).count()
}

#[test]
fn arithmetic_between_a_load_and_a_store_of_vectors_takes_no_shuffle() {
    let source = "kernel void k(global float4 *p, float4 a) { p[get_global_id(0)] = p[get_global_id(0) + 1] * a + 1; }";
    assert_eq!(count_in_wide_code(source, |each| matches!(each.op, Op::Weave(_))), 0);
}

#[test]
fn a_work_items_own_chunk_is_read_a_cache_line_at_a_time() {
    let source = "kernel void k(global float *out, global const float *in, int n) {
        float sum = 0;
        for (int i = 0; i < n; i++) sum += in[get_global_id(0) * n + i];
        out[get_global_id(0)] = sum;
    }";
    assert!(count_in_wide_code(source, |each| matches!(each.op, Op::Load(_)) && each.ty.bytes() == 64) >= 16);
}

#[test]
fn a_small_private_array_takes_no_scatter() {
    let source = "kernel void k(global int *p) {
        int seen[4] = {0}, id = get_global_id(0);
        seen[p[id]] = 5;
        p[id] = seen[p[id + 64]];
    }";
    assert_eq!(count_in_wide_code(source, |each| matches!(each.op, Op::Extract(_))), 0);
}

#[test]
fn a_loop_that_adds_to_a_float_atomically_is_vectorised() {
    let source = "kernel void k(volatile global int *sum, global const float *in) {
        float x = exp(in[get_global_id(0)]);
        int old;
        do old = *sum; while (atomic_cmpxchg(sum, old, as_int(as_float(old) + x)) != old);
    }";
    assert_eq!(count_in_wide_code(source, |each| matches!(each.op, Op::Atomic(AtomicOp::CompareExchange, ..))), 0);
}

#[test]
fn rows_that_read_the_same_vectors_run_at_once() {
    let is_stacked = |source: &str| {
        let Lowered { report, .. } = lower(source, [32, 8, 1]);
        report.notes.iter().any(|note| note.text.contains("rows at once"))
    };
    let filter = |weight: &str| {
        format!(
            "kernel void k(global float *out, global const float *in, global const float *weights, int n) {{
                int x = get_global_id(0), y = get_global_id(1);
                float sum = 0;
                for (int k = 0; k < n; k++) sum += in[k * n + x] * {weight};
                out[y * n + x] = sum;
            }}"
        )
    };
    assert!(is_stacked(&filter("weights[y + k]")));
    assert!(!is_stacked(&filter("weights[y + k]").replace("k < n", "k < y")));
}
