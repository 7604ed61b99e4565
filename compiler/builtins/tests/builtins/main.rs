//! Each built-in function against an independent reference, on edge values and seeded random ones.

mod amd;
mod atomic;
mod convert;
mod geometric;
mod image;
mod integer;
mod lanes;
mod link;
mod maths;
mod maths_reference;
mod memory;
mod program;
mod relational;
mod sweep;
mod work_item;
