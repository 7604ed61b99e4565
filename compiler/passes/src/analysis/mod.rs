//! Facts about code, which change nothing.

pub mod calls;
pub mod cost;
mod dominators;
mod flow;
pub mod latency;
pub mod pointers;

pub use flow::{Flow, Loop, LoopData};
