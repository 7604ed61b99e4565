//! Facts about code, which change nothing.

pub mod aliases;
pub mod cost;
pub mod invariance;
pub mod latency;
pub mod pointers;
pub mod trips;
