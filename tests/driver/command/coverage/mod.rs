//! `--coverage` and `CRANECL_COVERAGE`.

mod counts;
mod processes;
mod sources;

use super::*;
use std::collections::BTreeMap;
use std::fs;

/// One file of an LCOV report.
#[derive(Debug, Default, PartialEq)]
struct Covered {
    lines: BTreeMap<u32, u64>,
    /// By line and block, the count of each outcome.
    branches: BTreeMap<(u32, u32), Vec<u64>>,
    functions: BTreeMap<String, u64>,
}

/// By path, from the report's folder.
fn read_report(report: &Path) -> BTreeMap<String, Covered> {
    let (mut files, mut current) = (BTreeMap::<String, Covered>::new(), String::new());
    let folder = format!("{}/", report.parent().unwrap().canonicalize().unwrap().display());
    for line in fs::read_to_string(report).unwrap().lines() {
        let (key, value) = line.split_once(':').unwrap_or_default();
        let fields = Vec::from_iter(value.split(','));
        let number = |index: usize| if fields[index] == "-" { 0 } else { fields[index].parse::<u64>().unwrap() };
        let file = files.get_mut(&current);
        match key {
            "SF" => {
                current = value.trim_start_matches(&folder).into();
                assert_eq!(files.insert(current.clone(), Covered::default()), None);
            }
            "DA" => assert_eq!(file.unwrap().lines.insert(number(0) as u32, number(1)), None),
            "BRDA" => file.unwrap().branches.entry((number(0) as u32, number(1) as u32)).or_default().push(number(3)),
            "FNDA" => assert_eq!(file.unwrap().functions.insert(fields[1].into(), number(0)), None),
            _ => {}
        }
    }
    files
}

fn lines_of(file: &Covered) -> Vec<(u32, u64)> {
    file.lines.iter().map(|(&line, &count)| (line, count)).collect()
}

fn write_files(folder: &Path, files: &[(&str, &[u8])]) {
    for (name, bytes) in files {
        fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
        fs::write(folder.join(name), bytes).unwrap();
    }
}

/// Runs `body` in a process of its own under `cranecl run`, whose report is `k.info`.
fn covering(folder: &Path, flags: &[&str], body: impl FnOnce(&Session)) -> Output {
    if is_own_process() {
        in_own_process(&[], || body(&Session::new()));
    }
    run_own_process(folder, &[&["--coverage", "k.info"], flags].concat(), r#""$@""#)
}

fn render(folder: &Path) -> String {
    let mut genhtml = Command::new("genhtml");
    let output = output_of(genhtml.args(["--branch-coverage", "k.info", "-o", "html"]).current_dir(folder));
    assert_eq!(text(&output.stderr), "");
    success(output)
}

const HALF_RUN: &str = "kernel void k(global int *p) {\n  if (p[0])\n    p[1] = 1;\n  p[2] = 2;\n}\n";

#[test]
fn too_little_coverage_fails_the_run() {
    let folder = tempfile::tempdir().unwrap();
    write_files(folder.path(), &[("a.cl", HALF_RUN.as_bytes())]);
    let run = |least| {
        covering(folder.path(), &["--fail-under", least], |cl| cl.kernel(HALF_RUN).run(1, &[&cl.zeros::<i32>(3)]))
    };
    let (enough, too_little) = (run("75"), run("75.1"));
    assert_contains(&enough.stderr, &["3/4  75.0%         1/2  50.0%         1/1 100.0%  a.cl\n"]);
    assert_contains(&too_little.stderr, &["--fail-under: 75.0% of lines ran, which is under 75.1%"]);
    assert_eq!([enough, too_little].map(|output| output.status.code()), [Some(0), Some(1)]);
}

#[test]
fn a_run_without_coverage_does_not_pass_for_a_covered_one() {
    let folder = tempfile::tempdir().unwrap();
    write_files(folder.path(), &[("k.info", b"SF:earlier")]);
    for (arguments, complaint) in [
        (&["--coverage", "k.info", "--fail-under", "0", "true"][..], "there is no kernel source to judge"),
        (&["--fail-under", "50", "true"], "--fail-under needs --coverage"),
        (&["--coverage", "k.info", "--fail-under", "101", "true"], "from 0 to 100"),
        (&["--coverage", "no/k.info", "true"], "can't write no/k.info"),
        (&["--coverage", "k.info", "--sources", "absent", "true"], "can't search absent"),
        (&["--coverage", "k.info", "sh", "-c", "touch $CRANECL_RECORDS/records-lost"], "the coverage is incomplete"),
    ] {
        let output = run_in(folder.path(), &[&["run"], arguments].concat());
        assert_contains(&output.stderr, &[complaint]);
        assert!(!output.status.success(), "{arguments:?}");
    }
    assert_eq!(fs::read(folder.path().join("k.info")).unwrap(), b"");
}

#[test]
fn each_replay_is_counted_and_recording_is_not() {
    use crate::api::recording::{Recording, finished, ok};
    let folder = tempfile::tempdir().unwrap();
    write_files(folder.path(), &[("a.cl", HALF_RUN.as_bytes())]);
    success(covering(folder.path(), &[], |s| {
        let (kernel, data) = (s.kernel(HALF_RUN), s.zeros::<i32>(3));
        ok(data.set(&kernel, 0));
        let [replayed, unused] = [(); 2].map(|()| Recording::new(s, &[s.queue], 0).unwrap());
        for recording in [&replayed, &replayed, &unused] {
            recording.launch(std::ptr::null_mut(), kernel.handle, 1, &[]).unwrap();
        }
        ok(unused.finalise());
        replayed.run();
        (0..2).for_each(|_| _ = finished(replayed.replay(&[], &[])));
    }));
    assert_eq!(lines_of(&read_report(&folder.path().join("k.info"))["a.cl"]), [(1, 6), (2, 6), (3, 0), (4, 6)]);
}

#[test]
fn spirv_is_said_not_to_be_covered() {
    let folder = tempfile::tempdir().unwrap();
    write_files(folder.path(), &[("a.cl", HALF_RUN.as_bytes())]);
    let module = output_of(Command::new(in_repository("tests/to-spirv")).arg(folder.path().join("a.cl"))).stdout;
    write_files(folder.path(), &[("a.spv", &module)]);
    let output =
        run_in(folder.path(), &["run", "--coverage", "k.info", "--fail-under", "1", CRANECL, "build", "a.spv"]);
    assert_contains(&output.stderr, &["warning: coverage leaves out 1 SPIR-V module", "no kernel source to judge"]);
    assert_eq!(output.status.code(), Some(1));
}

/// The data was written by the first release of format 1, and the report is what that release made of it.
#[test]
fn stored_data_still_opens() {
    let (folder, sample) = (tempfile::tempdir().unwrap(), in_repository("tests/driver/command/coverage/format-1"));
    let report = |data: &Path| {
        output_of(cranecl(folder.path(), &["report", "--coverage", "k.info", "--sources"]).args([&sample, data]))
    };
    success(report(&sample));
    let written = fs::read_to_string(folder.path().join("k.info")).unwrap();
    assert_eq!(written.replace(sample.to_str().unwrap(), ""), fs::read_to_string(sample.join("k.info")).unwrap());

    let program = tree(&sample).into_iter().find(|name| name.ends_with(".program")).unwrap();
    let description = fs::read_to_string(sample.join(&program)).unwrap();
    for (old, new, complaint) in
        [(r#""format":1"#, r#""format":2"#, "a later release's"), (r#""text":0"#, r#""text":9"#, "it is damaged")]
    {
        write_files(&folder.path().join("data"), &[(&program, description.replace(old, new).as_bytes())]);
        let output = report(&folder.path().join("data"));
        assert_contains(&output.stderr, &[complaint]);
        assert_eq!(output.status.code(), Some(1));
    }
}
