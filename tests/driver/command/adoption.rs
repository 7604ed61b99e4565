//! `--write-suppressions`, the built-in file of known faults, and `--junit`.

use super::*;
use crate::api::calls::*;
use std::fs;

const STRAY: &str = "kernel void k(global int *p, global int *fixed) {\n    p[4] = 1;\n}\n";
const RACY: &str = "kernel void k(global int *p, global int *fixed) {
    local int last;
    last = get_local_id(0);
    fixed[get_local_id(0)] = 1;
}
";

/// Launches the kernel of each `.cl` file in the working folder, and uses a released buffer.
fn launch_each_file() {
    let cl = Session::new();
    let fixed = create!(clCreateBuffer(cl.context, CL_MEM_READ_ONLY, 8, null_mut())).unwrap();
    for name in tree(Path::new(".")).iter().filter(|name| name.ends_with(".cl")) {
        cl.kernel(&fs::read_to_string(name).unwrap()).run(Range::groups(1, 2), &[&cl.zeros::<i32>(4), &fixed]);
    }
    assert_eq!([(); 2].map(|()| cl!(clReleaseMemObject(fixed))), [CL_SUCCESS, CL_INVALID_MEM_OBJECT]);
}

#[test]
fn written_entries_survive_edits_and_hide_no_new_fault() {
    if is_own_process() {
        in_own_process(&[], launch_each_file);
    }
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    let run = |flags: &[&str]| run_own_process(folder.path(), flags, r#""$@" 2>/dev/null"#);
    let check = || run(&["--check", "--suppress", "known", "--suppress", "@pyopencl"]);
    write("a.cl", STRAY);
    write("my b.cl", RACY);
    write("known", "api other # mine");
    assert_contains(&run(&["--write-suppressions", "known"]).stderr, &["added 4 entries to known"]);
    let expected = "\
api other # mine
access k
api - | clReleaseMemObject was given the handle of a released memory object
memory k a.cl | p[4] = 1;
races k my*b.cl | last = get_local_id(0);
";
    assert_eq!(fs::read_to_string(folder.path().join("known")).unwrap(), expected);

    write("a.cl", &format!("\n// Moved\n{}", STRAY.replace("p[4] = 1;", "p[4]=1; // known")));
    let output = check();
    let said = "cranecl: warning: known:1: this entry suppressed nothing: api other\ncranecl: 3 known faults were suppressed\n";
    assert_eq!((&text(&output.stderr)[..], output.status.code()), (said, Some(0)));

    // The same line in a kernel of the same name, and another line in the same kernel.
    write("c.cl", &STRAY.replace("fixed", "unused"));
    write("a.cl", &STRAY.replace("}", "    p[5] = 1;\n}"));
    let output = check();
    assert_contains(&output.stderr, &["the run has 2 faults", "'k' at a.cl:3", "'k' at c.cl:2"]);
    assert_eq!(output.status.code(), Some(1));
    success(run(&["--write-suppressions", "known"]));
    success(check());
}

#[test]
fn pyopencls_scans_are_clean_with_the_built_in_file() {
    let folder = tempfile::tempdir().unwrap();
    let script = "
import numpy as np, pyopencl as cl, pyopencl.array as cla
from pyopencl.scan import GenericScanKernel
queue = cl.CommandQueue(cl.create_some_context(False))
scan = GenericScanKernel(queue.context, np.int32, 'int *x, int *y', 'x[i]', 'across_seg_boundary ? b : a + b', '0',
    'y[i] = item', is_segment_start_expr='x[i] % 7 == 0')
numbers = cla.arange(queue, 20011, dtype=np.int32)
scan(numbers, cla.empty_like(numbers)).wait()";
    let run = |flags: &[&str]| {
        let mut command = cranecl(folder.path(), &[&["run", "--check"], flags, &["--"]].concat());
        output_of(command.arg(in_repository("target/python/bin/python")).args(["-c", script]))
    };
    assert_contains(&run(&[]).stderr, &["races in kernel 'scan_lev1'", "uninit in kernel 'scan_lev"]);
    let output = run(&["--suppress", "@pyopencl"]);
    assert_contains(&output.stderr, &["known faults were suppressed"]);
    success(output);
}

#[test]
fn a_junit_report_has_a_case_for_each_fault_and_each_clean_kernel() {
    if is_own_process() {
        in_own_process(&[], launch_each_file);
    }
    let folder = tempfile::tempdir().unwrap();
    let cases = || {
        let script = "
import xml.etree.ElementTree as xml
suite = xml.parse('faults.xml').find('testsuite')
print(suite.get('tests'), suite.get('failures'), suite.get('errors'))
for case in suite: print(case.get('name'), [(each.tag, each.text.splitlines()[1:2]) for each in case])";
        success(output_of(Command::new("python3").args(["-c", script]).current_dir(&folder)))
    };
    fs::write(folder.path().join("<a>&.cl"), STRAY.replace("1;", "1; // </failure> \"\x1b")).unwrap();
    fs::write(folder.path().join("known"), "api *").unwrap();
    let output =
        run_own_process(folder.path(), &["--junit", "faults.xml", "--suppress", "known"], r#""$@"; "$0" demo"#);
    assert_eq!(output.status.code(), Some(1));
    let expected = r#"2 1 0
memory in kernel 'k' at <a>&.cl:2 [('failure', ['| p[4] = 1; // </failure> "\\u{1b}'])]
kernel 'mandelbrot' []
"#;
    assert_eq!(cases(), expected);
    run_in(folder.path(), &["run", "--junit", "faults.xml", "./missing"]);
    assert_eq!(cases(), "1 0 1\nthe run did not finish [('error', [])]\n");
}
