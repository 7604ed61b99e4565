//! The route through Clang and `llvm-spirv`.

use crate::case::Case;
use clap::ValueEnum;
use cranecl_compiler::SpirvModule;
use std::io::Write;
use std::process::{Command, Stdio};

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../to-spirv");
/// Compilers may fuse different operations.
pub const UNFUSED: &str = "#pragma OPENCL FP_CONTRACT OFF\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Level {
    #[value(name = "O0")]
    O0,
    #[value(name = "O2")]
    O2,
}

/// The error is the first thing that the tools said.
pub fn compile(case: &Case, level: Level) -> Result<SpirvModule, String> {
    let mut script = Command::new(SCRIPT);
    script.args([&format!("-{level:?}"), "-fwrapv", "-fno-strict-aliasing"]);
    // The whole header takes longer to parse than the rest takes to compile, but only it declares these.
    if case.source.contains("intel_sub_group") {
        script.args(["-cl-no-stdinc", "-include", "opencl-c.h"]);
    }
    script.arg("-Dmemory_scope_all_devices=memory_scope_all_svm_devices");
    script.args(["-x", "cl", "-"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = script.spawn().expect("the script is there");
    child.stdin.take().expect("it is piped").write_all(case.source.as_bytes()).expect("Clang reads its source");
    let output = child.wait_with_output().expect("it has started");
    match output.status.success() {
        true => Ok(SpirvModule { bytes: output.stdout, specialisation: Default::default() }),
        false => Err(String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or_default().into()),
    }
}
