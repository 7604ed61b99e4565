//! The build log, and the programs that must be refused.

use crate::support::*;

#[test]
fn logs() {
    let headers = &files_in("diagnostics", "h");
    for program in files_in("diagnostics", "cl") {
        insta::assert_snapshot!(program.name.replace(".cl", ""), Build { headers, ..CL1_2 }.compile(&program.text).log);
    }
}

#[test]
fn warnings_can_be_silenced_or_made_errors() {
    let source = "#warning careful";
    assert!(PLAIN.compile(source).module.is_some());
    Build { options: "-w -Werror", ..PLAIN }.module(source);
    Build { options: "-Werror", ..PLAIN }.refuses(source, "test.cl:1:2: error: #warning careful");
}

#[test]
fn a_log_is_short_and_inert_whatever_the_source() {
    let log = PLAIN.compile(kernel(&"/* \x1b[2J */ *o = o; ".repeat(10_000))).log;
    assert!(log.len() < 20_000 && !log.contains('\x1b') && log.ends_with("too many errors; stopping now\n"), "{log}");
}

#[test]
fn invalid_statements_are_refused() {
    for (body, message) in [
        ("int a[zero];", "no variable-length arrays"),
        ("int a[-1];", "cannot be negative"),
        ("int x; float x;", "redefinition of 'x'"),
        ("int zero;", "redefinition of 'zero'"),
        ("int *p = o;", "without an address space points to private memory"),
        ("*(local int *)o = 1;", "cannot cast"),
        ("global int *p = 5;", "cannot convert 'int'"),
        ("global int x;", "cannot be in the global address space"),
        ("static int x;", "outside the constant address space needs -cl-std=CL3.0"),
        ("local int x = 1;", "cannot be initialised"),
        ("{ local int x; }", "outermost scope"),
        ("constant int x = zero;", "known at compile time"),
        ("const int x = 1; x++;", "cannot assign to 'const int'"),
        ("struct { const int x; } a, b; a = b;", "has a const member"),
        ("int a[2], b[2]; a = b;", "cannot assign to 'int[2]'"),
        ("(int)zero = 1;", "not a variable"),
        ("int2 v; v.xx = 1;", "components that repeat"),
        ("int2 v; v.z = 1;", "has no component 'z'"),
        ("int4 v; int *p = &v.x;", "address of a vector's component"),
        ("int4 v; uint4 u = (uint4)v;", "use convert_uint4 or as_uint4"),
        ("uchar4 v; v += zero;", "greater rank"),
        ("int4 v = 1 << (int4)1;", "invalid operands to '<<'"),
        ("float4 v; v = v ? v : v;", "cannot choose between"),
        ("*o = as_int((short)1);", "their sizes differ"),
        ("*o = convert_int((int2)1);", "the same number of components"),
        ("*o = 1.0f % 2;", "invalid operands to '%'"),
        ("struct S s;", "incomplete type 'struct S'"),
        ("int a[2] = {[2] = 1};", "has no element with this index"),
        ("break;", "not within a loop or switch"),
        ("case 1:;", "not within a switch"),
        ("goto in; ({ in:; });", "cannot jump into a statement expression"),
        ("return 1;", "cannot return a value"),
        ("void (*f)(void);", "no function pointers"),
        ("*o = memory_order_relaxed;", "needs -cl-std=CL3.0"),
        ("queue_t q;", "__opencl_c_device_enqueue"),
        ("asm(\"nop\");", "inline assembly"),
        ("__asm__ volatile(\"nop\" ::);", "inline assembly"),
        ("*o = 18446744073709551616;", "too large"),
        ("*o = \"abc;", "missing terminating \""),
    ] {
        CL1_2.refuses(kernel(body), message);
    }
}

#[test]
fn invalid_declarations_are_refused() {
    for (source, message) in [
        ("int x = 1;", "outside the constant address space needs -cl-std=CL3.0"),
        ("constant int x;", "must be initialised"),
        ("struct S { int a : 3; };", "no bit-fields"),
        ("struct S { int a; struct { int a; }; };", "duplicate member 'a'"),
        ("struct S { struct S s; };", "incomplete type"),
        ("struct S; union S *f(void);", "conflicting types for 'S'"),
        ("int f(int, ...);", "no variadic functions"),
        ("int f(int); int f(long);", "conflicting types for 'f'"),
        ("void f(void) {} void f(void) {}", "redefinition of 'f'"),
        ("void f(void) { local int x; }", "only a kernel"),
        ("static int unused(void) { return missing; }", "undeclared identifier 'missing'"),
        ("int f(void) { return; }", "must return 'int'"),
        ("struct S { int a; }\nkernel void k() {}", "is a ';' missing"),
        ("unsigned float f(void);", "invalid combination"),
        ("kernel int k(void) { return 1; }", "must return void"),
        ("static kernel void k(void) {}", "cannot be static"),
        ("kernel void k(int *p) {}", "must point to global, constant or local"),
        ("kernel void k(global int *global *p) {}", "pointer to a pointer"),
        ("kernel void k(size_t n) {}", "cannot have the type 'size_t'"),
        ("struct S { bool b[2]; }; kernel void k(struct S s) {}", "be or contain 'bool'"),
        ("kernel void k(local int n) {}", "cannot have an address space"),
        ("kernel void k(read_only global int *p) {}", "applies only to images"),
        ("kernel void k(image2d_t i) { image2d_t j = i; }", "only be a function's parameter"),
        ("__attribute__((reqd_work_group_size(0, 1, 1))) kernel void k() {}", "needs positive integers"),
        (
            "void g(void); void f(void) { g(); } void g(void) { f(); } kernel void k() { f(); }",
            "'f' calls itself through 'g'",
        ),
        ("_Static_assert(0, \"why\");", "static assertion failed: \"why\""),
        ("#define F(x) #y", "not followed by a macro parameter"),
        ("#define F(x, x)", "duplicate macro parameter"),
        ("#define F(a, b) a##b\nF(+, /)", "pasting formed '+/'"),
        ("#define F(x)\nF(1", "never closed"),
        ("#if 1\n#else\n#else\n#endif", "#else after #else"),
        ("#endif", "#endif without #if"),
        ("#if 1 / 0\n#endif", "division by zero"),
        ("#include \"absent.h\"", "'absent.h' file not found"),
        ("/* open", "unterminated /* comment"),
    ] {
        CL1_2.refuses(source, message);
    }
}
