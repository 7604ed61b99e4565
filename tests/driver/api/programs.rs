//! Building, compiling and linking, and program binaries.

use super::calls::*;
use std::ffi::CStr;

fn from_source(s: &Session, source: &CStr) -> cl_program {
    create!(clCreateProgramWithSource(s.context, 1, &mut source.as_ptr(), null())).unwrap()
}

fn from_binary(s: &Session, binary: &[u8]) -> Result<cl_program, cl_int> {
    let mut status = 1;
    let program =
        create!(clCreateProgramWithBinary(s.context, 1, &s.device, &binary.len(), &mut binary.as_ptr(), &mut status));
    assert_eq!(status, program.err().unwrap_or(CL_SUCCESS));
    program
}

fn binary_of(program: cl_program) -> Vec<u8> {
    let mut binary = vec![0; query!(usize, clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES))[0]];
    ok(cl!(clGetProgramInfo(program, CL_PROGRAM_BINARIES, 8, to(&mut [binary.as_mut_ptr()]), null_mut())));
    binary
}

fn build(program: cl_program, options: &CStr) -> cl_int {
    cl!(clBuildProgram(program, 0, null(), options.as_ptr(), None, null_mut()))
}

fn compile(program: cl_program, options: &CStr) -> cl_int {
    cl!(clCompileProgram(program, 0, null(), options.as_ptr(), 0, null(), null_mut(), None, null_mut()))
}

fn object(s: &Session, source: &CStr) -> cl_program {
    let program = from_source(s, source);
    ok(compile(program, c""));
    program
}

fn link(s: &Session, inputs: &[cl_program], options: &CStr) -> (cl_program, cl_int) {
    let (count, mut code) = (inputs.len() as u32, 1);
    (
        cl!(clLinkProgram(s.context, 0, null(), options.as_ptr(), count, inputs.as_ptr(), None, null_mut(), &mut code)),
        code,
    )
}

fn log(s: &Session, program: cl_program) -> String {
    query_text!(clGetProgramBuildInfo(program, s.device, CL_PROGRAM_BUILD_LOG))
}

fn binary_type(s: &Session, program: cl_program) -> cl_program_binary_type {
    query!(u32, clGetProgramBuildInfo(program, s.device, CL_PROGRAM_BINARY_TYPE))[0]
}

/// What the program's kernel `k` stores.
fn result(s: &Session, program: cl_program) -> i32 {
    let (kernel, output) = (create!(clCreateKernel(program, c"k".as_ptr())).unwrap(), s.zeros::<i32>(1));
    ok(set(kernel, 0, output.handle));
    finished(launch(s.queue, kernel, 1, &[]));
    ok(cl!(clReleaseKernel(kernel)));
    output.read()[0]
}

#[test]
fn pieces_of_source_are_joined_and_cut_by_their_lengths() {
    let s = Session::new();
    let mut pieces = [c"kernel void k(global int *o) { *o = 1", c"2345", c"; }"].map(CStr::as_ptr);
    let program = create!(clCreateProgramWithSource(s.context, 3, pieces.as_mut_ptr(), [0, 2, 4].as_ptr())).unwrap();
    assert_eq!(query_text!(clGetProgramInfo(program, CL_PROGRAM_SOURCE)), "kernel void k(global int *o) { *o = 123; }");
    assert_eq!(create!(clCreateProgramWithSource(s.context, 1, &mut null(), null())), Err(CL_INVALID_VALUE));
}

#[test]
fn a_failed_build_has_a_log_and_no_kernels_and_can_be_tried_again() {
    let (s, witness) = (Session::new(), Witness::new());
    let program = from_source(&s, c"kernel void k(global int *o) { *o = VALUE; } kernel void other() {}");
    let state = || query!(i32, clGetProgramBuildInfo(program, s.device, CL_PROGRAM_BUILD_STATUS))[0];
    assert_eq!(state(), CL_BUILD_NONE);
    assert_eq!(build(program, c"-no-such-option"), CL_INVALID_BUILD_OPTIONS);
    let code = cl!(clBuildProgram(program, 0, null(), null(), Some(Witness::on_object), witness.data(1)));
    assert_eq!((code, state(), witness.so_far()), (CL_BUILD_PROGRAM_FAILURE, CL_BUILD_ERROR, vec![1]));
    assert!(log(&s, program).contains("VALUE"));
    assert_eq!(create!(clCreateKernel(program, c"k".as_ptr())), Err(CL_INVALID_PROGRAM_EXECUTABLE));
    assert!(binary_of(program).is_empty());
    ok(build(program, c"-DVALUE=4"));
    assert_eq!((state(), log(&s, program), result(&s, program)), (CL_BUILD_SUCCESS, String::new(), 4));
    assert_eq!(query_text!(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES)), "k;other");
    assert_eq!(create!(clCreateKernel(program, c"absent".as_ptr())), Err(CL_INVALID_KERNEL_NAME));
    let mut kernels = [null_mut(); 2];
    assert_eq!(cl!(clCreateKernelsInProgram(program, 1, kernels.as_mut_ptr(), null_mut())), CL_INVALID_VALUE);
    ok(cl!(clCreateKernelsInProgram(program, 2, kernels.as_mut_ptr(), null_mut())));
    assert_eq!(build(program, c"-DVALUE=5"), CL_INVALID_OPERATION);
}

#[test]
fn objects_and_libraries_link_also_from_their_binaries() {
    let s = Session::new();
    let header = from_source(&s, c"int twice(int); int seven(void);");
    let main = from_source(&s, c"#include \"lib/f.h\"\nkernel void k(global int *o) { *o = twice(seven()) + N; }");
    let mut name = c"lib/f.h".as_ptr();
    ok(cl!(clCompileProgram(main, 0, null(), c"-DN=100".as_ptr(), 1, &header, &mut name, None, null_mut())));
    let parts = [c"int twice(int x) { return 2 * x; }", c"int seven(void) { return 7; }"].map(|part| object(&s, part));
    let (library, _) = link(&s, &parts, c"-create-library");
    let reloaded = [main, library].map(|program| from_binary(&s, &binary_of(program)).unwrap());
    for inputs in [[main, library], reloaded] {
        let (executable, code) = link(&s, &inputs, c"");
        assert_eq!((code, result(&s, executable)), (CL_SUCCESS, 114));
        assert_eq!(
            [inputs[0], inputs[1], executable].map(|program| binary_type(&s, program)),
            [CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, CL_PROGRAM_BINARY_TYPE_LIBRARY, CL_PROGRAM_BINARY_TYPE_EXECUTABLE]
        );
        assert_eq!(build(executable, c""), CL_INVALID_OPERATION);
    }
}

#[test]
fn compiling_and_linking_have_errors_of_their_own() {
    let s = Session::new();
    let broken = from_source(&s, c"int f( {");
    assert_eq!(
        [c"", c"-no-such"].map(|o| compile(broken, o)),
        [CL_COMPILE_PROGRAM_FAILURE, CL_INVALID_COMPILER_OPTIONS]
    );
    let caller = object(&s, c"int missing(void); kernel void k(global int *o) { *o = missing(); }");
    assert_eq!(link(&s, &[caller, broken], c""), (null_mut(), CL_INVALID_OPERATION));
    assert_eq!(link(&s, &[caller], c"-DX"), (null_mut(), CL_INVALID_LINKER_OPTIONS));
    let (program, code) = link(&s, &[caller], c"");
    assert_eq!(code, CL_LINK_PROGRAM_FAILURE);
    assert!(log(&s, program).contains("missing"));
}

#[test]
fn a_binary_holds_the_headers_that_were_read() {
    let (s, folder) = (Session::new(), tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join("value.h"), "#define VALUE 33\n").unwrap();
    let options = format!("-I \"{}\"", folder.path().display());
    let program = s.build("#include <value.h>\nkernel void k(global int *o) { *o = VALUE; }", &options).unwrap();
    let binary = binary_of(program.handle);
    std::fs::write(folder.path().join("value.h"), "#error this one must not be read\n").unwrap();
    let other = Session::new();
    let reloaded = from_binary(&other, &binary).unwrap();
    ok(build(reloaded, c""));
    assert_eq!((result(&other, reloaded), binary_of(reloaded)), (33, binary));
}

#[test]
fn the_first_releases_binary_runs_and_damaged_ones_are_refused() {
    let (s, sample) = (Session::new(), include_bytes!("../../../compiler/src/binary/version-1.bin"));
    let program = from_binary(&s, sample).unwrap();
    ok(build(program, c""));
    assert_eq!(result(&s, program), 42);
    let garbled = [&sample[..40], b"?", &sample[41..]].concat();
    for damaged in [&sample[..1], &sample[..sample.len() - 1], &garbled, b"\x7fELF of another driver"] {
        assert_eq!(from_binary(&s, damaged), Err(CL_INVALID_BINARY));
    }
    assert_eq!(from_binary(&s, &[]), Err(CL_INVALID_VALUE));
}

#[test]
fn denormal_results_are_flushed_only_on_request() {
    let s = Session::new();
    let source = "kernel void k(global float *p) { p[0] /= 4; p[1] = log2(p[1]); p[2] = vload_half(0, (global half *)&p[2]); p[3] = fmod(p[3], 0x1.35206p-124f); }";
    let (least, quarter) = (f32::from_bits(1), f32::MIN_POSITIVE / 4.0);
    let flushed = if cfg!(target_arch = "x86_64") { 0.0 } else { quarter };
    for (options, expected) in [("-cl-denorms-are-zero", flushed), ("", quarter)] {
        let data = s.buffer(&[f32::MIN_POSITIVE, least, least, f32::from_bits(0x6575_570f)]);
        s.build(source, options).unwrap().kernel("k").run(1, &[&data]);
        assert_eq!(data.read(), [expected, -149.0, 2f32.powi(-24), f32::from_bits(0x0199_d570)]);
    }
}
