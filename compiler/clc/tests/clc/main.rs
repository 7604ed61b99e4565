//! The front end, seen through its public interface. Lowered code is verified, and run in the IR's interpreter.

#[cfg(target_os = "linux")]
mod blocks;
mod clang;
mod diagnostics;
mod features;
mod fuzz;
mod library;
mod limits;
mod modules;
mod options;
mod programs;
mod recursion;
mod sources;
mod support;
