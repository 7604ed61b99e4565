//! Programs that were not written for this driver, and the examples.

use crate::harness::*;
use std::path::{Path, PathBuf};
use std::process::Command;

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn compiled_example(compiler: &str, name: &str) -> PathBuf {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let mut command = Command::new(compiler);
    command.arg(in_repository(&format!("examples/{name}.c"))).args(["-Wall", "-Wextra", "-Werror", "-lOpenCL", "-o"]);
    success(output_of(command.arg(&program)));
    program
}

#[test]
fn clinfo_meets_no_error() {
    let output = success(output_of(&mut client("clinfo")));
    assert!(output.contains("cranecl") && output.contains("Preferred work group size multiple"), "{output}");
    let is_marked =
        |line: &&str| line.contains(": error ") || line.contains("size mismatch") || line.contains("<error");
    assert_eq!(Vec::from_iter(output.lines().filter(is_marked)), [""; 0]);
}

#[test]
fn names_and_versions_fit_100_bytes() {
    let output = success(output_of(&mut client(compiled_example("cc", "list_devices"))));
    for line in
        ["Platform: cranecl\n", "\n  Version: OpenCL 3.1 ", "\n    Version: OpenCL 3.1 ", "Language: OpenCL C 1.2 "]
    {
        assert!(output.contains(line), "{output}");
    }
}

#[test]
fn vectors_are_added_in_c() {
    let program = compiled_example("cc", "vector_add");
    for backend in BACKENDS {
        let output = success(output_of(client(&program).env("CRANECL_BACKEND", backend)));
        assert_eq!(output, "cranecl: 100003 of 100003 sums are right\n");
    }
}

#[test]
fn four_mpi_ranks_get_the_result_of_one() {
    let program = compiled_example("mpicc", "mpi_stencil");
    let [one, four] = ["1", "4"].map(|ranks| {
        let mut command = client("mpirun");
        command.args(["--allow-run-as-root", "--oversubscribe", "--mca", "btl", "self,vader", "-n", ranks]);
        success(output_of(command.arg(&program)))
    });
    assert_eq!(one, format!("checksum {}\n", stencil_checksum()));
    assert_eq!(four, one);
}

fn stencil_checksum() -> u64 {
    let (width, height) = (256, 250);
    let is_inside = |i: usize| (1..=height).contains(&(i / width)) && (1..width - 1).contains(&(i % width));
    let plate = |heat: &dyn Fn(usize) -> f32| {
        Vec::from_iter((0..width * (height + 2)).map(|i| if is_inside(i) { heat(i) } else { 0.0 }))
    };
    let start = plate(&|i| (((i / width - 1) * 31 + i % width * 17) % 101) as f32);
    let end = (0..50)
        .fold(start, |old, _| plate(&|i| 0.2 * (old[i] + old[i - 1] + old[i + 1] + old[i - width] + old[i + width])));
    end[width..].iter().zip(1..).fold(0, |sum, (heat, weight)| sum.wrapping_add(u64::from(heat.to_bits()) * weight))
}

#[test]
fn pyopencl_computes_with_arrays_reductions_scans_and_images() {
    let cache = tempfile::tempdir().unwrap();
    // The second run loads the program binaries that the first has cached.
    for _ in 0..2 {
        let mut command = client(in_repository("target/python/bin/python"));
        command.arg(in_repository("tests/python/test_pyopencl.py")).env("XDG_CACHE_HOME", cache.path());
        success(output_of(&mut command));
    }
}
