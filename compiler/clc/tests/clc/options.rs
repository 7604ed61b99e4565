//! Build options.

use crate::support::*;
use cranecl_clc::{Options, Stage};

#[test]
fn macros_are_defined_as_written() {
    for (options, value) in [
        ("-DVALUE", 1),
        ("  -D  VALUE=2==2 ", 1),
        ("-D MUL(a,b)=a*b -DEMPTY= -D\"VALUE=EMPTY MUL(2, 3)\"", 6),
        ("-DVALUE=1 -UVALUE -D VALUE=\"3 + 4\"", 7),
        (r#"-DVALUE=sizeof(\"a\ b\")"#, 4),
        ("-DVALUE='a'", 97),
        ("-DSLASH=\\\n-DVALUE=5", 5),
        ("-DVALUE=__OPENCL_C_VERSION__", 120),
        ("-DVALUE=__OPENCL_C_VERSION__ -cl-std=CL1.1", 110),
        ("-DVALUE=__OPENCL_C_VERSION__+__opencl_c_fp64 -cl-std=CL3.0", 301),
        ("-DVALUE=__FAST_RELAXED_MATH__ -cl-fast-relaxed-math", 1),
        ("-DVALUE=sizeof(1.0) -cl-single-precision-constant -cl-mad-enable -Wall", 4),
    ] {
        assert_eq!(Build { options, ..PLAIN }.value(""), value, "{options}");
    }
}

#[test]
fn invalid_options_are_named() {
    for (options, stage, message) in [
        ("-O9", Stage::Build, "unknown build option '-O9'"),
        ("-create-library", Stage::Compile, "unknown build option"),
        ("-DX", Stage::Link, "unknown linker option '-DX'"),
        ("-enable-link-options", Stage::Link, "needs '-create-library'"),
        ("-I", Stage::Build, "'-I' needs a value"),
        ("-D -w", Stage::Build, "needs a macro's name"),
        ("-I\"open", Stage::Build, "never closed"),
        ("-cl-std=CL9", Stage::Build, "names no version"),
    ] {
        let error = Options::parse(options, stage).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    assert!(
        Options::parse("-create-library -enable-link-options -cl-denorms-are-zero", Stage::Link)
            .unwrap()
            .create_library
    );
}

#[test]
fn an_absent_version_fails_the_build() {
    let lacks = &[cranecl_ir::Feature::GenericAddressSpace];
    Build { options: "-cl-std=CL2.0", lacks, ..PLAIN }.refuses("", "no OpenCL C 2.0");
    Build { options: "-cl-std=CL2.2", ..PLAIN }.refuses("", "no OpenCL C 2.2");
}
