//! A run that could not check everything must not pass for a clean one.

use super::*;
use std::fs;

const STRAY: &str = "kernel void k(global int *p) { p[1] = 1; }";
/// What tox leaves of the environment.
const LIKE_TOX: &str = r#"env -i PATH="$PATH" OCL_ICD_VENDORS="$OCL_ICD_VENDORS""#;

fn stray_write() {
    let cl = Session::new();
    cl.kernel(STRAY).run(1, &[&cl.zeros::<i32>(1)]);
}

#[track_caller]
fn assert_verdict(flags: &[&str], script: &str, status: i32, message: &str) {
    let output = run_own_process(tempfile::tempdir().unwrap().path(), flags, script);
    assert_contains(&output.stderr, &[message]);
    assert_eq!(output.status.code(), Some(status), "{}", text(&output.stderr));
}

#[test]
fn settings_travel_with_the_drivers_folder_and_a_variable_wins() {
    if is_own_process() {
        return stray_write();
    }
    let script = |variable: &str| format!(r#"{LIKE_TOX} {variable} "$@" 2>/dev/null; true"#);
    assert_verdict(&["--check"], &script(""), 1, "memory in kernel 'k'");
    assert_verdict(&["--check", "--summary"], &script("CRANECL_CHECK=barriers"), 0, "1 launch");
}

#[test]
fn a_misspelt_kind_and_sarif_alone_check_everything() {
    if is_own_process() {
        return stray_write();
    }
    assert_verdict(&[], r#"CRANECL_CHECK=memroy "$@"; true"#, 1, "memory in kernel 'k'");
    assert_verdict(&["--sarif", "faults.sarif"], r#""$@"; true"#, 1, "memory in kernel 'k'");
}

#[test]
fn launches_that_were_not_checked_are_never_passed_over() {
    assert_verdict(&["--check"], "true", 0, "warning: nothing was checked: no kernel ran");
    assert_verdict(&["--check", "--strict"], "true", 1, "warning: nothing was checked: no kernel ran");
    let unchecked = r#"CRANECL_CHECK=off "$0" demo"#;
    assert_verdict(&["--check"], unchecked, 1, "error: nothing was checked: 2 launches ran with checking off");
    assert_verdict(&["--check", "--no-fail"], unchecked, 0, "warning: nothing was checked");
    let partly = r#""$0" demo && CRANECL_CHECK=off "$0" demo"#;
    assert_verdict(&["--check=barriers"], partly, 0, "warning: 2 launches ran with checking off");
}

#[test]
fn records_that_cannot_be_written_fail_a_run_that_is_judged() {
    if is_own_process() {
        let cl = Session::new();
        let (kernel, buffer) = (cl.kernel(STRAY), cl.zeros::<i32>(2));
        kernel.run(1, &[&buffer]);
        // SAFETY: the limit is readable, and this process opens no more files.
        unsafe { libc::setrlimit(libc::RLIMIT_NOFILE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 }) };
        assert!(cl.build("not OpenCL C", "").is_err());
        return;
    }
    assert_verdict(&["--strict"], r#""$@""#, 1, "error: some records were lost");
    assert_verdict(&[], r#""$@""#, 0, "warning: some records were lost");
    assert_verdict(&["--strict"], r#"rm -r "$CRANECL_RECORDS"; "$0" demo"#, 1, "error: some records were lost");
}

#[test]
fn a_report_fails_on_each_gap_in_checked_records() {
    let clean = r#"{"record":"process","format":1,"pid":1,"command":"a","checks":["memory"]}
{"record":"kernel","launches":1,"nanoseconds":1,"running":0,"name":"k"}"#;
    for (line, message) in [
        (r#"{"record":"fault","kind":"mem"#, "1 line of the records could not be read"),
        (r#"{"record":"process","format":2,"pid":1,"command":"a"}"#, "is a later release's"),
        (
            r#"{"record":"fault","kind":"unchecked","level":"error","fails":false,"count":1,"message":"no memory"}"#,
            "checking could not be done",
        ),
        (
            r#"{"record":"build","step":"build","ok":false,"log":"error: internal error in cranecl: oops\n"}"#,
            "1 build met an internal error",
        ),
    ] {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("1-0.jsonl"), format!("{clean}\n")).unwrap();
        success(run_in(folder.path(), &["report", "."]));
        fs::write(folder.path().join("1-0.jsonl"), format!("{clean}\n{line}\n")).unwrap();
        let output = run_in(folder.path(), &["report", "."]);
        assert_contains(&output.stderr, &[message]);
        assert_eq!(output.status.code(), Some(1));
    }
}

#[test]
fn the_first_releases_records_are_read() {
    let records = r#"{"record":"process","format":1,"pid":1,"command":"a"}
{"record":"build","step":"build","ok":true,"nanoseconds":5,"options":"","log":""}
{"record":"kernel","launches":                  12,"nanoseconds":                   7,"running":                   0,"name":"k"}
"#;
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("1-0.jsonl"), records).unwrap();
    let summary = success(run_in(folder.path(), &["report", "--strict", "--sarif=faults.sarif", "."]));
    assert_contains(summary.as_bytes(), &["1 program built", "12 launches"]);
}

#[test]
fn an_older_version_travels_with_the_drivers_folder() {
    let (folder, script) = (tempfile::tempdir().unwrap(), format!("{LIKE_TOX} clinfo --prop CL_DEVICE_VERSION"));
    let mut command = super::cranecl(folder.path(), &["run", "--", "sh", "-c", &script]);
    assert_contains(success(output_of(command.env("CRANECL_VERSION", "1.2"))).as_bytes(), &["OpenCL 1.2 "]);
}
