use super::*;
use std::fs;

const SOURCE: &str = "\u{feff}#include \"beside.h\"\r
kernel void first(global float *x) { x[get_global_id(0)] *= FACTOR; }\r
kernel void second(global int *x) { *x = sizeof(TEXT) == 6 ? BESIDE : 0; }";

fn build(arguments: &[&str]) -> Output {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("my kernels")).unwrap();
    fs::write(folder.path().join("my kernels/beside.h"), "#define BESIDE 7").unwrap();
    fs::write(folder.path().join("my kernels/a.cl"), SOURCE).unwrap();
    run_in(folder.path(), &[&["build"], arguments].concat())
}

#[test]
fn errors_name_the_file_and_show_the_line() {
    let output = build(&["my kernels/a.cl", "-DTEXT=1"]);
    assert_eq!(output.status.code(), Some(1));
    assert_contains(&output.stderr, &["my kernels/a.cl:2:61", "FACTOR", "kernel void first("]);
}

#[test]
fn options_of_both_kinds_mix() {
    let output = build(&[
        "-D",
        "FACTOR=(1 + 2)",
        "my kernels/a.cl",
        r#"-DTEXT="a \"b\\""#,
        "--emit",
        "ir",
        "-Werror",
        "--kernel",
        "second",
    ]);
    let listing = success(output);
    assert!(
        listing.contains("; kernel second") && listing.contains('7') && !listing.contains("; kernel first"),
        "{listing}"
    );
}

#[test]
fn every_listing_has_text_and_none_is_printed_unasked() {
    let plain = ["my kernels/a.cl", "-DFACTOR=2", "-DTEXT=1", "--kernel=first"];
    assert_eq!(success(build(&plain)), "");
    for (flag, part) in [("--emit=optimised-ir", "f32x"), ("--emit=asm", "ret"), ("--explain", "vector")] {
        assert_contains(success(build(&[&plain[..], &[flag]].concat())).as_bytes(), &[part]);
    }
}

#[test]
fn pedantry_makes_a_warning_an_error() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.cl"), UNPORTABLE).unwrap();
    for (flags, variable, status, level) in
        [(&[][..], "", 0, "warning"), (&[], "1", 1, "error"), (&["--pedantic"], "0", 1, "error")]
    {
        let output =
            output_of(cranecl(folder.path(), &["build", "a.cl"]).args(flags).env("CRANECL_PEDANTIC", variable));
        assert_eq!(output.status.code(), Some(status));
        assert_contains(&output.stderr, &[level, "ctz"]);
    }
}

#[test]
fn mistakes_in_the_command_are_named() {
    for (arguments, message) in [
        (&["missing.cl"][..], "can't read missing.cl"),
        (&["my kernels/a.cl", "-frobnicate"], "-frobnicate"),
        (
            &["my kernels/a.cl", "-DFACTOR=2", "-DTEXT=1", "--kernel", "third"],
            "no kernel 'third'; the file has: first, second",
        ),
    ] {
        let output = build(arguments);
        assert_eq!(output.status.code(), Some(1));
        assert_contains(&output.stderr, &[message]);
    }
}
