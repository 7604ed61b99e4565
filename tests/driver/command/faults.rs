//! What a report says of where a fault is.

use super::*;
use crate::api::calls::*;
use std::fs;

const RACY: &str = "kernel void k(global int *out) {
    local int tile[4];
    tile[get_local_id(0)] = 1;
    out[get_local_id(0)] = tile[0];
}
";

#[test]
fn reports_name_the_users_file_and_the_closing_list_is_complete() {
    if is_own_process() {
        in_own_process(&[], || {
            let cl = Session::new();
            for prefix in ["#define A\n#define B\n", "#define A\n#line 70\n"] {
                cl.kernel(&format!("{prefix}{RACY}")).run(Range::groups(1, 4), &[&cl.zeros::<i32>(4)]);
            }
        });
    }
    let folder = tempfile::tempdir().unwrap();
    ["src", "build"].iter().for_each(|name| fs::create_dir(folder.path().join(name)).unwrap());
    fs::write(folder.path().join("src/a.cl"), format!("\u{feff}// Licence\r\n{}", RACY.replace("    ", "\t"))).unwrap();

    let loud = run_own_process(folder.path(), &["--check"], r#""$@""#);
    let quotation = "\n    5 | \tout[get_local_id(0)] = tile[0];\n      | \t                       ^\n";
    assert_contains(
        &loud.stderr,
        &["src/a.cl:5:25: error: races", quotation, "\nsrc/a.cl:4:24: note", "found 1 fault\n"],
    );

    let script = r#"cd build; PYTEST_CURRENT_TEST='test_a.py::test_k (call)' "$@" 2>/dev/null"#;
    let expected = "\
cranecl: the run has 1 fault:
cranecl:   races in kernel 'k' at src/a.cl:5: read of 4 bytes at offset 0 of the local variable 'tile', which has 16 \
bytes, races with a write by another work-item of the group, with no barrier between them that fences this memory
cranecl:     | out[get_local_id(0)] = tile[0];
cranecl:     in work-item (1, 0, 0)
cranecl:     in the test test_a.py::test_k
cranecl:     src/a.cl:4: the other write is here
cranecl:     | tile[get_local_id(0)] = 1;
";
    assert_eq!(text(&run_own_process(folder.path(), &["--check"], script).stderr), expected);
}

#[inline(never)]
fn clear_buffer(queue: cl_command_queue, buffer: cl_mem) {
    assert_eq!(cl!(clEnqueueFillBuffer(queue, buffer, from(&[0]), 4, 0, 4, 0, null(), null_mut())), CL_SUCCESS);
}

#[test]
fn a_fault_on_the_host_names_its_calls_and_their_callers() {
    if is_own_process() {
        in_own_process(&[], || {
            let cl = Session::new();
            let (buffer, other) =
                (cl.zeros::<i32>(1), create!(clCreateCommandQueue(cl.context, cl.device, 0)).unwrap());
            clear_buffer(other, buffer.handle);
            buffer.read();
        });
    }
    let output = run_own_process(tempfile::tempdir().unwrap().path(), &["--check=api"], r#""$@" 2>/dev/null"#);
    let report = text(&output.stderr);
    for (call, caller) in [("in clEnqueueReadBuffer", "Buffer"), ("after clEnqueueFillBuffer", "clear_buffer")] {
        let callers = report.lines().find_map(|line| line.strip_prefix(&format!("cranecl:     {call}, called from '")));
        assert!(callers.is_some_and(|text| text.contains(caller) && text.contains("' in driver-")), "{report}");
    }
}
