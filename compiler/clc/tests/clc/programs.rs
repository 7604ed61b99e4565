//! Programs that check their own results.

use crate::support::*;

#[test]
fn every_check_holds() {
    let headers = &files_in("programs", "h");
    let programs_in = |folder, build| files_in(folder, "cl").into_iter().map(move |program| (program, build));
    for (program, build) in programs_in("programs", PLAIN).chain(programs_in("extensions", WITH_LIBRARY)) {
        let [checks, failures, lines @ ..] = run(&Build { headers, ..build }.module(&program.text));
        assert_eq!(lines[..failures as usize], [0; 0], "lines that fail in {}", program.name);
        assert!(checks >= 10, "{} stopped early", program.name);
    }
}

#[test]
fn printf_gets_its_arguments() {
    let body = r#"*o = printf("%d %c %.1f %s %v3hlg %v2hhd %lu\n", (char)-3, 'x', 1.5f, "text", (float3)(1, 2, 3),
                  (char2)(-1, 2), ULONG_MAX) + 1;"#;
    let (buffer, printed) = run_printing(&PLAIN.module(kernel(body)));
    assert_eq!((buffer[0], &*printed), (1, "-3 x 1.5 text 1,2,3 -1,2 18446744073709551615\n"));
}

#[test]
fn enumerators_may_need_64_bits() {
    assert_eq!(PLAIN.value("enum E { A = 0x500000000, B };\n#define VALUE (B >> 32) * 10 + sizeof(enum E)"), 58);
}

#[test]
fn the_dialect_of_real_kernels_builds_cleanly() {
    for source in [
        ";; int inline f(void) { return 1; };",
        "struct S { int a;; int b }; struct Empty {}; struct Tail { int n; int rest[]; };",
        "typedef unsigned int uint; typedef int T; typedef int T;",
        "void f(__const int *__restrict__ p, int x __attribute__((unused)), int (*rows)[2], int[]) {}",
        "void f(int x) { __attribute__((opencl_unroll_hint(2))) while (x--) { _Pragma(\"unroll\") do; while (0); } }",
        "void f(int x) { switch (x) { case 1: int y = 2; __attribute__((fallthrough)); default: } }",
        "const sampler_t s = CLK_FILTER_NEAREST | CLK_ADDRESS_CLAMP; constant sampler_t t = 0x10;",
        "void f(void) { long long x = 1LL << 40; int uint = 1; event_t e = 0; }",
        "void f(global void *p) { p += 4; global int *q = NULL; if (q == 0 || p == q) return; }",
        "int f(int x) { while (1) if (x--) return 1; } int g(int x) { switch (x) { case 0: return 1; } }",
        "_Static_assert(sizeof(size_t) == 8, \"wide\"); int printf(constant char *, ...);",
        "kernel void k(global uint *p) { add(p, 1); }",
        "float twice(float a, float b) { return twice(a) + b; }",
        "kernel_exec(4, float4) void k(void) {}",
        "# 7 \"generated.cl\" 2\n#\n#pragma unknown (\nint größe(void);",
    ] {
        assert_eq!(PLAIN.compile(source).log, "", "{source}");
    }
}
