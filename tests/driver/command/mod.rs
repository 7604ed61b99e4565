//! The `cranecl` command.

mod action;
mod adoption;
mod build;
mod coverage;
mod device;
mod doctor;
mod faults;
mod guide;
mod install;
mod run;
mod sarif;
mod trace;
mod verdict;

use crate::harness::*;
use std::path::Path;
use std::process::{Command, Output};

const CRANECL: &str = env!("CARGO_BIN_EXE_cranecl");
/// Clang refuses it, as `ctz` is newer than the default language.
const UNPORTABLE: &str = "kernel void k(global int *p) { *p = ctz(*p); }";

fn in_repository(path: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The command, working in a folder that is also its home.
fn cranecl(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(CRANECL);
    command.args(arguments).current_dir(folder).env("HOME", folder).env("TMPDIR", folder);
    for name in ["OCL_ICD_VENDORS", "OCL_ICD_FILENAMES", "XDG_CACHE_HOME", "CRANECL_RECORDS"] {
        command.env_remove(name);
    }
    command
}

fn run_in(folder: &Path, arguments: &[&str]) -> Output {
    output_of(&mut cranecl(folder, arguments))
}

/// Runs a shell script under `cranecl run`. In it `$0` is the command, and `"$@"` the calling test's own process.
fn run_own_process(folder: &Path, flags: &[&str], script: &str) -> Output {
    let this_test = own_process_command("0");
    let mut command = cranecl(folder, &[&["run"], flags, &["--", "sh", "-c", script, CRANECL, "env"]].concat());
    let own_variables = this_test.get_envs().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"TEST_"));
    command.args(own_variables.map(|(name, value)| format!("{}={}", name.display(), value.unwrap().display())));
    output_of(command.arg(this_test.get_program()).args(this_test.get_args()))
}

/// Every file and folder inside this one.
fn tree(folder: &Path) -> Vec<String> {
    let listing = success(output_of(Command::new("find").arg(folder).args(["-mindepth", "1", "-printf", r"%P\n"])));
    let mut paths = Vec::from_iter(listing.lines().map(String::from));
    paths.sort();
    paths
}

#[track_caller]
fn assert_contains(bytes: &[u8], parts: &[&str]) {
    for part in parts {
        assert!(text(bytes).contains(part), "no {part:?} in:\n{}", text(bytes));
    }
}

#[test]
fn the_demo_checks_its_result_and_leaves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    assert_contains(success(run_in(folder.path(), &["demo"])).as_bytes(), &["Device", "First launch", "correct"]);
    assert_eq!(tree(folder.path()), [""; 0]);
}

#[test]
fn bash_completes_the_commands() {
    let script = r#"source <("$0" completions bash); COMP_WORDS=(cranecl do) COMP_CWORD=1; _cranecl cranecl do cranecl; echo $COMPREPLY"#;
    assert_eq!(success(output_of(Command::new("bash").args(["-c", script, CRANECL]))), "doctor\n");
}
