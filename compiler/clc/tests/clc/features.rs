//! The optional parts of the language, and those of later versions.

use crate::support::*;
use cranecl_ir::{AddressSpace, Feature, Op};

const GENERIC: &str = "
    int bump(int *p) { return ++*p; }
    kernel void test(global int *o, int zero) {
        int x = 4; generic int *p = zero ? &x : (int *)o, *none = NULL;
        o[1] = bump(&x) + bump(p) + bump(o);
        o[2] = p == o && p + 3 - o == 3 && (global int *)p == o && !none;
    }";

#[test]
fn plain_pointers_are_generic_from_2_0() {
    for options in ["-cl-std=CL2.0", "-cl-std=CL3.0"] {
        assert_eq!(run(&Build { options, pedantic: true, ..PLAIN }.module(GENERIC))[..3], [2, 8, 1]);
    }
    CL1_2.refuses(GENERIC, "'generic' needs -cl-std=CL3.0");
    Build { lacks: &[Feature::GenericAddressSpace], ..CL3_0 }.refuses(GENERIC, "__opencl_c_generic_address_space");
    for (body, message) in [
        ("int *p = \"text\";", "cannot point to constant memory"),
        ("int *p = o; local int *q = p;", "cast it, or use to_local"),
        ("to_global(\"text\");", "needs a generic pointer"),
        ("generic int x;", "cannot be in the generic address space"),
    ] {
        CL3_0.refuses(kernel(body), message);
    }
    CL3_0.refuses("kernel void k(int *p) {}", "must point to global");
}

#[test]
fn a_pointer_tells_its_address_space() {
    let module = CL3_0.module(kernel(
        "const int *p = o; o[0] = get_fence(p) + !to_local(p) + !to_private(o);
         _Static_assert(_Generic(to_global(p), global const int *: 1, default: 0));",
    ));
    let body = module.functions.values().find_map(|function| function.body.as_ref()).unwrap();
    let asked =
        body.values.values().filter_map(|value| if let Op::InSpace(space) = value.op { Some(space) } else { None });
    assert_eq!(Vec::from_iter(asked), [AddressSpace::Local, AddressSpace::Local, AddressSpace::Private]);
}

#[test]
fn other_readings_of_plain_pointers_are_unportable() {
    assert_eq!(run(&PLAIN.flags(GENERIC, "are generic; add -cl-std=CL3.0"))[..3], [2, 8, 1]);
    CL3_0.flags(kernel("int x, *p = &x; private int *q = p;"), "are private, as in OpenCL C 1.2");
    CL3_0.flags("void f(int a[]) {} kernel void k(global int *o) { f(o); }", "array parameters");
    CL3_0.module("void f(int a[], int *b) { private int *p = a; b = a; }");
    let log = PLAIN.compile(GENERIC.replace("!none", "typo")).log;
    assert!(log.contains("'typo'") && log.matches("error").count() == 1, "{log}");
}

#[test]
fn program_scope_variables_keep_their_values() {
    let source = "
        global int counts[3] = {1, 2}, total, total; const int size = 2; int total = 30; int none[size];
        int *global last = &counts[2];
        int next(void) { static int calls = size; return calls++; }
        kernel void test(global int *o, int zero) { *last = 7; next(); *o = next() + counts[2] + total + none[1]; }";
    assert_eq!(run(&CL3_0.module(source))[0], 40);
    assert_eq!(run(&PLAIN.flags(source, "needs -cl-std=CL3.0"))[0], 40);
    CL3_0.refuses("int a = 1, b = a;", "known at compile time");
    CL3_0.refuses("int a = 1, a = 2;", "redefinition");
    CL3_0.refuses("local int a;", "constant or global address space");
    Build { lacks: &[Feature::ProgramScopeVariables], ..CL3_0 }.refuses("int a;", "program_scope_global_variables");
}

#[test]
fn half_needs_its_extension() {
    let build = Build { lacks: &[Feature::Fp16], ..PLAIN };
    for body in ["*o = *(global half *)o;", "1.0h;", "half4 v;", "convert_half_rte(1);"] {
        build.refuses(kernel(body), "needs cl_khr_fp16");
    }
    assert_eq!(CL3_0.value("#define VALUE sizeof(atomic_half)"), 2);
    PLAIN.flags(kernel("half h = 1;"), "#pragma OPENCL EXTENSION cl_khr_fp16");
}

#[test]
fn what_is_absent_is_named() {
    for (source, message) in [
        ("kernel void k(read_only pipe int p) {}", "__opencl_c_pipes"),
        ("kernel void k(pipe int p) {}", "__opencl_c_pipes"),
        ("kernel void k() { void (^f)(void) = ^{}; }", "a block needs"),
        ("kernel void k() { get_default_queue(); }", "__opencl_c_device_enqueue"),
    ] {
        Build { options: "-cl-std=CL2.0", lacks: &[Feature::Pipes, Feature::DeviceEnqueue], ..WITH_LIBRARY }
            .refuses(source, message);
    }
}

#[test]
fn kernels_carry_their_group_rules() {
    let source = "__attribute__((intel_reqd_sub_group_size(8))) kernel void k() {}";
    for (options, is_free) in
        [("", false), ("-cl-std=CL2.0", true), ("-cl-std=CL3.0 -cl-uniform-work-group-size", false)]
    {
        let module = Build { options, ..PLAIN }.module(source);
        let info = module.functions.values().find_map(|function| function.kernel.as_ref()).unwrap();
        assert_eq!((info.required_sub_group_size, info.allows_non_uniform_groups), (Some(8), is_free));
    }
    PLAIN.refuses(source.replace('8', "7"), "work-items, not 7");
}

const LIBRARY: &str = "
    int wide(float x) { return 1; }
    int wide(half x) { return 2; }
    #pragma needs CL2.0|cl_intel_subgroups
    int shared(int x) { local int scratch; return scratch = x; }
    #pragma needs __opencl_c_subgroups
    int vote(generic int *p) { return *p; }
    #pragma needs end
    #pragma needs end
    int always(void) { return 0; }";

#[test]
fn built_ins_have_gates() {
    let library = Build { compiler: cranecl_clc::compile_library, declarations: Some(""), ..PLAIN }.compile(LIBRARY);
    assert_eq!(library.log, "");
    let build = Build { declarations: Some(&library.declarations), ..PLAIN };
    build.module(kernel("vote(o); shared(1); always();"));
    Build { lacks: &[Feature::IntelSubGroups], ..build }.flags(kernel("shared(1);"), "is new in OpenCL C 2.0");
    Build { lacks: &[Feature::SubGroups], ..build }.refuses(kernel("vote(o);"), "'vote' needs __opencl_c_subgroups");
    assert!(build.module(kernel("wide(1);")).function_named("wide(float)").is_some());
}

#[test]
fn programs_keep_their_own_use_of_new_names() {
    let declarations = "vote(int)\tint\t__opencl_c_subgroups\n";
    let source = "
        constant float HALF_MAX = 1; long vote(long x) { return x; } int to_global(int x) { return x * 2; }
        #define HALF_DIG 4
        #define VALUE vote(2) + to_global(HALF_MAX) + HALF_DIG";
    assert_eq!(Build { declarations: Some(declarations), ..CL3_0 }.value(source), 8);
}

#[test]
fn unportable_code_is_counted_whatever_the_warning_options() {
    for options in ["-w", "-Werror"] {
        let output = Build { options, ..PLAIN }.compile("int a, b;");
        assert_eq!((output.module.is_some(), output.unportable, output.log.is_empty()), (true, 2, options == "-w"));
        Build { options, pedantic: true, ..PLAIN }.refuses("int a;", "needs -cl-std=CL3.0");
    }
}
