//! Each built-in function against an independent reference, on edge values and seeded random ones.

mod amd;
mod atomic;
mod bit_fields;
mod clock;
mod convert;
mod gates;
mod geometric;
mod half_reference;
mod image;
mod integer;
mod lanes;
mod link;
mod maths;
mod maths_reference;
mod memory;
mod program;
mod random;
mod relational;
mod sweep;
mod work_item;
