//! What is different on Windows. These tests change the registry, so they need an administrator.

use crate::harness::*;
use std::process::{Command, Output};

const CRANECL: &str = env!("CARGO_BIN_EXE_cranecl");
const STRAY: &str = "kernel void k(global int *p) { p[1] = 1; }";

fn cranecl(arguments: &[&str]) -> Output {
    output_of(Command::new(CRANECL).args(arguments).env_remove("OCL_ICD_FILENAMES"))
}

fn is_registered(library: &str) -> bool {
    let key = windows_registry::LOCAL_MACHINE.open(r"SOFTWARE\Khronos\OpenCL\Vendors");
    key.and_then(|key| key.get_u32(library)).is_ok_and(|value| value == 0)
}

#[test]
fn install_registers_replaces_a_library_in_use_and_is_undone() {
    let folder = tempfile::tempdir().unwrap();
    let prefix = folder.path().join("my prefix");
    let (prefix, library) = (prefix.to_str().unwrap(), prefix.join(r"lib\cranecl\cranecl.dll"));
    success(cranecl(&["install", "--prefix", prefix]));
    assert!(is_registered(library.to_str().unwrap()));
    let report = text(&cranecl(&["doctor"]).stdout);
    assert!(report.contains(r"my prefix\lib\cranecl\cranecl.dll loads (cranecl)"), "{report}");
    assert!(report.contains("programs find: cranecl") && report.contains("with the right result"), "{report}");

    // SAFETY: loading the driver runs none of its code.
    let in_use = unsafe { libloading::Library::new(&library) }.unwrap();
    success(cranecl(&["install", "--prefix", prefix]));
    drop(in_use);
    success(cranecl(&["uninstall", "--prefix", prefix]));
    assert!(!is_registered(library.to_str().unwrap()));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn run_names_the_library_counts_launches_and_leaves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &[&str]| output_of(Command::new(CRANECL).args(arguments).env("TMP", folder.path()));
    assert!(success(run(&["run", "--", "cmd", "/c", "echo %OCL_ICD_FILENAMES%"])).contains("cranecl.dll"));
    assert_eq!(run(&["run", "--", "cmd", "/c", "exit 3"]).status.code(), Some(3));
    let summary = text(&run(&["run", "--summary", "--", CRANECL, "demo"]).stderr);
    assert!(summary.contains("2 launches"), "{summary}");
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_fault_changes_only_a_status_of_zero() {
    let outputs = [0, 7].map(|status| {
        in_own_process(&[("CRANECL_CHECK", "memory")], || {
            let cl = Session::new();
            cl.kernel(STRAY).run(1, &[&cl.zeros::<i32>(1)]);
            std::process::exit(status);
        })
    });
    assert!(text(&outputs[0].stderr).contains("error: memory"), "{}", text(&outputs[0].stderr));
    assert_eq!(outputs.map(|output| output.status.code()), [Some(1), Some(7)]);
}

#[test]
fn printf_reaches_standard_output() {
    let printed = on_every_backend(|cl| cl.kernel(r#"kernel void k() { printf("%d %.1f\n", 7, 0.5f); }"#).run(1, &[]));
    assert_eq!(printed, ["7 0.5\n"; 4]);
}
