//! What OpenCL 3.1 adds, and the older versions that `CRANECL_VERSION` reports.

use super::calls::*;

const LANGUAGES: [(u32, u32); 6] = [(1, 0), (1, 1), (1, 2), (2, 0), (3, 0), (3, 1)];
const WITH_LOCAL: &str = "kernel void k(global int *o, local int *none, local int *tile, int uses_none) {
    int me = get_local_id(0);
    tile[me] = me;
    if (uses_none) none[me] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    o[me] = tile[3 - me];
}";

fn assert_reports(major: u32, minor: u32) {
    let s = Session::new();
    let (prefix, number) = (format!("OpenCL {major}.{minor} "), make_version(major, minor, 0));
    assert!(query_text!(clGetPlatformInfo(s.platform, CL_PLATFORM_VERSION)).starts_with(&prefix));
    assert!(query_text!(clGetDeviceInfo(s.device, CL_DEVICE_VERSION)).starts_with(&prefix));
    assert_eq!(query!(u32, clGetPlatformInfo(s.platform, CL_PLATFORM_NUMERIC_VERSION)), [number]);
    assert_eq!(query!(u32, clGetDeviceInfo(s.device, CL_DEVICE_NUMERIC_VERSION)), [number]);

    let listed = query!([u32; 17], clGetDeviceInfo(s.device, CL_DEVICE_OPENCL_C_ALL_VERSIONS));
    let source = "kernel void k(global int *o) { o[0] = __OPENCL_VERSION__; o[1] = __OPENCL_C_VERSION__; }";
    for language in LANGUAGES {
        let is_present = language <= (major, minor);
        assert_eq!(listed.iter().any(|entry| entry[0] == make_version(language.0, language.1, 0)), is_present);
        let program = s.build(source, &format!("-cl-std=CL{}.{}", language.0, language.1));
        if is_present {
            let macros = s.zeros::<u32>(2);
            program.unwrap().kernel("k").run(1, &[&macros]);
            assert_eq!(macros.read(), [major * 100 + minor * 10, language.0 * 100 + language.1 * 10]);
        } else {
            assert!(program.err().unwrap().log.contains(&format!("its newest is -cl-std=CL{major}.{minor}")));
        }
    }

    let for_no_bytes = if (major, minor) < (3, 1) { CL_INVALID_ARG_SIZE } else { CL_SUCCESS };
    assert_eq!(Local(0).set(&s.kernel(WITH_LOCAL), 1), for_no_bytes);
}

#[test]
fn queries_macros_and_rules_follow_the_version() {
    for (setting, major, minor) in [("", 3, 1), ("3.1", 3, 1), ("3.0", 3, 0), ("1.2", 1, 2)] {
        success(in_own_process(&[("CRANECL_VERSION", setting)], || assert_reports(major, minor)));
    }
}

#[test]
fn the_extensions_that_became_core_are_listed() {
    let s = Session::new();
    let listed = query_text!(clGetDeviceInfo(s.device, CL_DEVICE_EXTENSIONS));
    let promoted = "device_uuid extended_bit_ops integer_dot_product spirv_queries subgroup_extended_types \
                    subgroup_rotate subgroup_shuffle subgroup_shuffle_relative suggested_local_work_size";
    for name in promoted.split(' ') {
        assert!(listed.split(' ').any(|extension| extension == format!("cl_khr_{name}")), "{name}");
    }
}

#[test]
fn a_local_argument_may_have_no_bytes() {
    on_every_backend(|s| {
        let output = s.zeros::<i32>(4);
        s.kernel(WITH_LOCAL).run(Range::groups(1, 4), &[&output, &Local(0), &Local(16), &0]);
        assert_eq!(output.read(), [3, 2, 1, 0]);
    });
}

#[test]
fn checking_reports_only_the_use_of_an_empty_local_argument() {
    let [unused, used] = [0, 1].map(|uses_none| {
        in_own_process(&[("CRANECL_CHECK", "all")], || {
            let s = Session::new();
            s.kernel(WITH_LOCAL).run(Range::groups(1, 4), &[&s.zeros::<i32>(4), &Local(0), &Local(16), &uses_none]);
        })
    });
    assert_eq!((unused.status.success(), text(&unused.stderr)), (true, String::new()));
    assert!(!used.status.success() && text(&used.stderr).contains("none[me] = 1"), "{}", text(&used.stderr));
}

#[test]
fn printf_takes_sizes_and_differences() {
    let source = r#"kernel void k() { printf("%d %zu %#zx %td\n", CL_VERSION_3_1, (size_t)-1, (size_t)1 << 40, -((ptrdiff_t)1 << 33)); }"#;
    let output =
        in_own_process(&[], || Session::new().build(source, "-cl-std=CL3.1 -Werror").unwrap().kernel("k").run(1, &[]));
    assert_eq!(success(output), "310 18446744073709551615 0x10000000000 -8589934592\n");
}
