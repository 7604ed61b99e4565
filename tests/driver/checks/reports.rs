use super::*;
use std::path::Path;
use std::process::Command;

const RACY: &str = "kernel void k(global int *out) {
    local int tile[4];
    tile[get_local_id(0)] = 1;
    out[get_local_id(0)] = tile[0];
}
";

fn race(cl: &Session) {
    cl.kernel(RACY).run(Range::groups(1, 4), &[&cl.zeros::<i32>(4)]);
}

#[test]
fn a_place_is_reported_once_with_a_count() {
    let output = checked("all", &[], |cl| (0..2).for_each(|_| race(cl)));
    let expected = "\
program.cl:4:28: error: races: read of 4 bytes at offset 0 of the local variable 'tile', which has 16 bytes, races \
with a write by another work-item of the group, with no barrier between them that fences this memory
    4 |     out[get_local_id(0)] = tile[0];
      |                            ^
    in kernel 'k', work-item (1, 0, 0); 3 times in this launch
program.cl:3:27: note: the other write is here
    3 |     tile[get_local_id(0)] = 1;
      |                           ^
cranecl: 6 times in all: races: program.cl:4:28
cranecl: checking found 1 fault
";
    assert_eq!((text(&output.stderr).as_str(), output.status.code()), (expected, Some(1)));
}

#[test]
fn only_a_status_of_zero_is_changed() {
    let output = checked("races", &[], |cl| {
        race(cl);
        std::process::exit(7);
    });
    assert_eq!(output.status.code(), Some(7));
}

#[test]
fn a_known_fault_can_be_suppressed() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for (rules, reports) in [("races other\nmemory k\n", 1), ("# known\nraces k*\n", 0)] {
        std::fs::write(&file, rules).unwrap();
        let path = std::env::var("CRANECL_SUPPRESS").unwrap_or(file.path().display().to_string());
        let output = checked("all", &[("CRANECL_SUPPRESS", &path)], race);
        assert!(
            is_own_process() || (headlines(&output).len(), output.status.code()) == (reports, Some(reports as i32))
        );
    }
}

#[test]
fn a_place_in_a_header_survives_a_binary() {
    use crate::api::calls::*;
    let output = checked("memory", &[], |cl| {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("set.h"), "\nvoid set(global int *p) { p[9] = 1; }").unwrap();
        let source = "#include \"set.h\"\nkernel void k(global int *p) { set(p); }";
        let built = cl.build(source, &format!("-I \"{}\"", folder.path().display())).unwrap();
        let mut binary = vec![0u8; query!(usize, clGetProgramInfo(built.handle, CL_PROGRAM_BINARY_SIZES))[0]];
        ok(cl!(clGetProgramInfo(built.handle, CL_PROGRAM_BINARIES, 8, to(&mut [binary.as_mut_ptr()]), null_mut())));
        drop(folder);
        let (length, mut start) = (binary.len(), binary.as_ptr());
        let program =
            create!(clCreateProgramWithBinary(cl.context, 1, &cl.device, &length, &mut start, null_mut())).unwrap();
        ok(cl!(clBuildProgram(program, 0, null(), null(), None, null_mut())));
        let mut kernel = built.kernel("k");
        kernel.handle = create!(clCreateKernel(program, c"k".as_ptr())).unwrap();
        kernel.run(1, &[&cl.zeros::<i32>(1)]);
    });
    let report = text(&output.stderr);
    assert!(report.contains("set.h:2:32: error: memory") && report.contains("2 | void set("), "{report}");
}

/// Runs the calling test's own process under `cranecl run`, in a script that hides how it ends.
fn run_wrapped(folder: &Path, flags: &[&str]) -> Output {
    let this_test = own_process_command("0");
    let mut command = Command::new(env!("CARGO_BIN_EXE_cranecl"));
    command.arg("run").args(flags).args(["--", "sh", "-c", r#""$0" "$@" 2>/dev/null; true"#]).current_dir(folder);
    command.arg(this_test.get_program()).args(this_test.get_args());
    output_of(command.envs(this_test.get_envs().filter_map(|(name, value)| Some((name, value?)))))
}

#[test]
fn a_fault_in_any_process_fails_the_run_and_is_found_in_its_file() {
    if is_own_process() {
        race(&Session::new());
        std::process::abort();
    }
    let folder = tempfile::tempdir().unwrap();
    let quotes = "'".repeat(3);
    std::fs::write(folder.path().join("my test.py"), format!("import os\nsource = {quotes}{RACY}{quotes}")).unwrap();
    std::fs::write(folder.path().join("known"), "races k").unwrap();
    for flags in [&[][..], &["--check=memory,uninit"], &["--check", "--no-fail"], &["--check", "--suppress", "known"]] {
        success(run_wrapped(folder.path(), flags));
    }
    let output = run_wrapped(folder.path(), &["--check", "--sarif", "faults.sarif"]);
    assert_eq!(output.status.code(), Some(1));
    assert!(text(&output.stderr).contains("races in kernel 'k' at my test.py:5"), "{}", text(&output.stderr));

    let log: serde_json::Value =
        serde_json::from_slice(&std::fs::read(folder.path().join("faults.sarif")).unwrap()).unwrap();
    let result = &log["runs"][0]["results"][0];
    assert_eq!((&result["ruleId"], &result["occurrenceCount"]), (&"races".into(), &3.into()));
    for (key, line, column) in [("locations", 5, 28), ("relatedLocations", 4, 27)] {
        let place = &result[key][0]["physicalLocation"];
        assert_eq!(place["artifactLocation"]["uri"], "my%20test.py");
        assert_eq!((&place["region"]["startLine"], &place["region"]["startColumn"]), (&line.into(), &column.into()));
    }
}
