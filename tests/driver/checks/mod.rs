//! The checking mode.

mod api;
mod host_memory;
mod images;
mod kernels;
mod mipmaps;
mod recorded;
mod reports;
mod shared;
mod shared_commands;

use crate::harness::*;
use std::process::Output;

/// Runs `body` in a process of its own, with these kinds checked.
pub fn checked(kinds: &str, variables: &[(&str, &str)], body: impl FnOnce(&Session)) -> Output {
    // No kernel is there, so reports name `program.cl` and the whole repository is not searched.
    let sources = concat!(env!("CARGO_MANIFEST_DIR"), "/vendors");
    in_own_process(&[&[("CRANECL_CHECK", kinds), ("CRANECL_SOURCES", sources)], variables].concat(), || {
        body(&Session::new())
    })
}

/// The first line of each report.
pub fn headlines(output: &Output) -> Vec<String> {
    let is_headline =
        |line: &&str| !line.starts_with(' ') && (line.contains(": error: ") || line.contains(": warning: "));
    text(&output.stderr).lines().filter(is_headline).map(String::from).collect()
}
