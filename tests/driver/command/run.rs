use super::*;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

/// Runs a shell script under `cranecl run`. In it `$0` is the command, itself an application of the driver.
fn run_script(flags: &[&str], script: &str) -> Output {
    let folder = tempfile::tempdir().unwrap();
    let output = run_in(folder.path(), &[&["run"], flags, &["--", "sh", "-c", script, CRANECL]].concat());
    assert!(tree(folder.path()).iter().all(|path| path.ends_with(".cl")));
    output
}

const SWALLOW_A_FAILED_BUILD: &str =
    r#"echo 'kernel void k() { probe_for_fp99(); }' > a.cl; "$0" build a.cl 2>/dev/null"#;

#[test]
fn the_child_sees_only_this_driver() {
    let folder = tempfile::tempdir().unwrap();
    let script = r#"ls "$OCL_ICD_VENDORS"; echo "${OCL_ICD_FILENAMES-unset}"; clinfo --list"#;
    let mut command = cranecl(folder.path(), &["run", "sh", "-c", script]);
    let output =
        output_of(command.env("OCL_ICD_FILENAMES", "libother.so").env("TMPDIR", folder.path().join("missing")));
    assert_eq!(text(&output.stderr), "");
    assert!(success(output).starts_with("cranecl.icd\nunset\nPlatform #0: cranecl\n"));
}

#[test]
fn the_status_is_passed_on() {
    assert_eq!(run_script(&["--strict"], "exit 42").status.code(), Some(42));
    assert_eq!(run_script(&[], "kill -KILL $$").status.code(), Some(137));
    let folder = tempfile::tempdir().unwrap();
    let missing = run_in(folder.path(), &["run", "--", "./missing"]);
    assert_eq!(missing.status.code(), Some(127));
    assert_contains(&missing.stderr, &["can't run ./missing"]);
}

#[test]
fn kinds_of_check_after_a_space_get_a_hint() {
    let folder = tempfile::tempdir().unwrap();
    let output = run_in(folder.path(), &["run", "--check", "memory,races", "--", "true"]);
    assert_eq!(output.status.code(), Some(127));
    assert_contains(&output.stderr, &["can't run memory,races", "write --check=memory,races"]);
}

#[test]
fn pyopencl_sees_no_driver_from_a_wheel() {
    let folder = tempfile::tempdir().unwrap();
    let site = folder.path().join("venv/lib/python3/site-packages");
    std::fs::create_dir_all(site.join("pyopencl/.libs")).unwrap();
    std::fs::write(site.join("pyopencl/.libs/other.icd"), format!("{DRIVER}\n")).unwrap();
    // The project's PyOpenCL stands in for one in that environment.
    let program =
        "import os, sys, pyopencl; os.environ['PYOPENCL_HOME'] = sys.argv[1]; print(len(pyopencl.get_platforms()))";
    let python = concat!(env!("CARGO_MANIFEST_DIR"), "/target/python/bin/python");
    let platforms = ["elsewhere/bin", "venv/bin"].map(|bin| {
        let mut command = cranecl(folder.path(), &["run", "--", python, "-c", program]);
        success(output_of(command.arg(site.join("pyopencl")).env("PATH", folder.path().join(bin))))
    });
    assert_eq!(platforms, ["2\n", "1\n"]);
}

#[test]
fn a_signal_reaches_the_child_and_the_driver_is_cleared_away() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = cranecl(folder.path(), &["run", "--", "sh", "-c", "echo ready; exec sleep 100"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    // SAFETY: the process is this test's child, and has not been waited for.
    unsafe { libc::kill(child.id().cast_signed(), libc::SIGTERM) };
    assert_eq!(child.wait().unwrap().code(), Some(143));
    assert_eq!(tree(folder.path()), [""; 0]);
}

#[test]
fn the_summary_covers_every_process() {
    let output = run_script(&["--summary"], &format!(r#"{SWALLOW_A_FAILED_BUILD}; "$0" demo && "$0" demo"#));
    let parts =
        ["2 programs built", "1 build failed, 4 launches, 3 processes", "  | ", "probe_for_fp99", "  mandelbrot\n"];
    assert_contains(&output.stderr, &parts);
    assert!(output.status.success());
}

#[test]
fn strict_refuses_a_silent_fallback() {
    let script = format!(r#"{SWALLOW_A_FAILED_BUILD}; "$0" demo"#);
    for (excuse, status) in [("something_else", 1), (r"fp\d+", 0)] {
        let output = run_script(&["--strict", "--allow-failed-build", excuse], &script);
        assert_eq!(output.status.code(), Some(status));
        assert_eq!(text(&output.stderr).contains("probe_for_fp99"), status == 1);
    }
    let idle = run_script(&["--strict"], "clinfo --list");
    assert_eq!((idle.status.code(), text(&idle.stderr)), (Some(1), "cranecl: --strict: no kernel ran\n".into()));
}

#[test]
fn the_summary_counts_what_pedantry_refuses() {
    let script = format!(r#"echo '{UNPORTABLE}' > a.cl; "$0" build a.cl 2>/dev/null && "$0" build a.cl 2>/dev/null"#);
    let lenient = run_script(&["--summary"], &script);
    assert_contains(&lenient.stderr, &["0 builds failed", "2 warnings in 2 builds would fail with --pedantic"]);
    assert!(lenient.status.success());
    let pedantic = run_script(&["--summary", "--pedantic"], &script);
    assert_contains(&pedantic.stderr, &["1 build failed", "ctz"]);
    assert_eq!(pedantic.status.code(), Some(1));
}

#[test]
fn a_kernel_that_kills_its_process_is_named() {
    if is_own_process() {
        Session::new().kernel("kernel void k(global int *p) { p[2] = 1; }").run(1, &[&0usize]);
    }
    let folder = tempfile::tempdir().unwrap();
    let this_test = own_process_command("0");
    let mut command = cranecl(folder.path(), &["run", "--"]);
    command.arg(this_test.get_program()).args(this_test.get_args());
    let output = output_of(command.envs(this_test.get_envs().filter_map(|(name, value)| Some((name, value?)))));
    assert_eq!(output.status.code(), Some(128 + libc::SIGSEGV));
    assert_contains(&output.stderr, &["SIGSEGV", "kernel \"k\" was running when"]);
}

#[test]
fn records_are_reported_without_the_wrapper() {
    let folder = tempfile::tempdir().unwrap();
    let records = folder.path().join("records");
    for arguments in [&["demo"][..], &["run", "--", CRANECL, "demo"]] {
        success(output_of(cranecl(folder.path(), arguments).env("CRANECL_RECORDS", &records)));
    }
    assert_contains(success(run_in(folder.path(), &["report", "--strict", "records"])).as_bytes(), &["4 launches"]);
}

#[test]
fn users_text_stays_text_in_a_report() {
    let folder = tempfile::tempdir().unwrap();
    let records = r#"{"record":"process","format":1,"pid":1,"command":"a\nb"}
{"record":"from a later release"}
{"record":"build","step":"build","ok":false,"nanoseconds":5,"options":"","log":"one\n::error::\u001b[2J"}
{"record":"kernel","launches":   12,"nanoseconds":   3400000,"running":   0,"name":"k\u001b"}
{"record":"ker"#;
    std::fs::write(folder.path().join("1-0.jsonl"), records).unwrap();
    let expected = r"cranecl: a build failed in a\nb:
  | one
  | ::error::\u{1b}[2J
cranecl: 0 programs built in 0.000 ms, 1 build failed, 12 launches, 1 process
  launches         time  kernel
        12     3.400 ms  k\u{1b}
";
    assert_eq!(success(run_in(folder.path(), &["report", "."])), expected);
}
