//! Cranelift, set up for the CPU that is running.

use cranelift_codegen::isa::{OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use std::sync::OnceLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Allocator {
    /// Keeps values in registers only within a block, and takes a fraction of the time.
    SinglePass,
    Backtracking,
}

pub fn isa(allocator: Allocator) -> Result<&'static dyn TargetIsa, String> {
    static ISAS: [OnceLock<Result<OwnedTargetIsa, String>>; 2] = [const { OnceLock::new() }; 2];
    ISAS[allocator as usize].get_or_init(|| configure(allocator)).as_deref().map_err(String::clone)
}

fn configure(allocator: Allocator) -> Result<OwnedTargetIsa, String> {
    let mut flags = settings::builder();
    for (name, value) in [
        ("opt_level", "none"),
        ("regalloc_algorithm", if allocator == Allocator::SinglePass { "single_pass" } else { "backtracking" }),
        ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
        // Nothing unwinds through kernels, but Cranelift lays frames out as Windows demands only with this.
        ("unwind_info", if cfg!(windows) { "true" } else { "false" }),
    ] {
        flags.set(name, value).map_err(|error| error.to_string())?;
    }
    cranelift_native::builder()?.finish(settings::Flags::new(flags)).map_err(|error| error.to_string())
}
