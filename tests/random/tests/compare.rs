use std::process::Command;

fn passes(command: &mut Command, kernels: usize) {
    let output = command.output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert_eq!(report, format!("{kernels} kernels passed, 0 failed\n"), "{}", String::from_utf8_lossy(&output.stderr));
}

fn tool() -> Command {
    Command::new(env!("CARGO_BIN_EXE_cranecl-random"))
}

#[test]
fn random_kernels_give_the_interpreters_bits() {
    std::thread::scope(|scope| {
        for from in ["0", "150"] {
            let arguments = ["--from", from, "--count", "150", "--backends", "7", "--failures", "1"];
            scope.spawn(move || passes(tool().args(arguments).args(["--out", env!("CARGO_TARGET_TMPDIR")]), 150));
        }
    });
}

#[test]
fn checking_accuses_no_random_kernel_and_changes_no_result() {
    let arguments = ["--check", "all", "--count", "80", "--backends", "2", "--failures", "1"];
    passes(tool().args(arguments).args(["--out", env!("CARGO_TARGET_TMPDIR")]), 80);
}

#[test]
fn checking_finds_just_the_planted_faults_that_the_oracle_sees() {
    let arguments = ["--check", "all", "--plant", "--count", "120", "--backends", "2", "--failures", "1"];
    let output = tool().args(arguments).args(["--out", env!("CARGO_TARGET_TMPDIR")]).output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    let has_each_kind = ["'memory'", "'races'", "'uninit'"].iter().all(|kind| report.contains(kind));
    assert!(has_each_kind && report.ends_with("120 kernels passed, 0 failed\n"), "{report}");
}

#[test]
fn kernels_that_once_failed_pass() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/regressions")).unwrap();
    let files = Vec::from_iter(folder.map(|entry| entry.unwrap().path()));
    passes(tool().args(&files), files.len());
}
