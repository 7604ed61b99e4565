//! Programs from SPIR-V. The modules are made here, by Clang with `llvm-spirv` or by `spirv-as`.

mod api;
mod assembled;
mod checks;
mod compiled;
mod fuzz;
mod mipmaps;
mod refusals;

use crate::api::calls::*;
use std::path::{Path, PathBuf};
use std::process::Command;

/// What most assembled modules start with. `%out` is the kernel's buffer.
const FRAME: &str = include_str!("frame.spvasm");

fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/driver/spirv/kernels").join(name)
}

fn made_by(command: &mut Command) -> Vec<u8> {
    let output = output_of(command);
    assert!(output.status.success(), "{}", text(&output.stderr));
    output.stdout
}

pub fn compile(file: &Path, flags: &[&str]) -> Vec<u8> {
    made_by(Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/to-spirv")).arg(file).args(flags))
}

fn assemble(text: &str) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    made_by(Command::new("spirv-as").arg(file.path()).args(["-o", "-"]))
}

/// A module with a kernel `k`. Its parts go before the frame's types, after them, and into the kernel. There a line
/// `PUT %x` stores a word in the next place of the buffer.
fn framed(head: &str, declarations: &str, body: &str) -> Vec<u8> {
    let line = |(number, line): (usize, &str)| match line.trim().strip_prefix("PUT ") {
        Some(value) => format!(
            "%at{number} = OpLoad %p_global %cursor\n OpStore %at{number} {value}
             %next{number} = OpPtrAccessChain %p_global %at{number} %c1\n OpStore %cursor %next{number}\n"
        ),
        None => format!("{line}\n"),
    };
    let body = String::from_iter(body.lines().enumerate().map(line));
    assemble(&FRAME.replace("; HEAD", head).replace("; DECLARATIONS", declarations).replace("; BODY", &body))
}

fn create<'a>(cl: &'a Session, module: &[u8]) -> Program<'a> {
    cl.adopt(create!(clCreateProgramWithIL(cl.context, from(module), module.len())).unwrap())
}

/// Gives the log if the build fails.
fn try_build(program: &Program) -> Result<(), String> {
    match cl!(clBuildProgram(program.handle, 0, null(), null(), None, null_mut())) {
        CL_SUCCESS => Ok(()),
        CL_BUILD_PROGRAM_FAILURE => Err(program.log()),
        code => panic!("clBuildProgram gave {code}"),
    }
}

#[track_caller]
pub fn build<'a>(cl: &'a Session, module: &[u8]) -> Program<'a> {
    let program = create(cl, module);
    assert_eq!(try_build(&program), Ok(()));
    program
}

/// What one work-item of the kernel `k` leaves in its buffer.
fn results(cl: &Session, program: &Program, length: usize) -> Vec<i32> {
    let out = cl.zeros::<i32>(length);
    program.kernel("k").run(1, &[&out]);
    out.read()
}
