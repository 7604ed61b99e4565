//! The intermediate form in which cranecl's front ends, passes and back ends meet.
//!
//! A [`Module`] holds functions and global variables. A function's [`Body`] is in SSA form, with block parameters
//! in place of phi nodes. Every operation has one defined result for every input, given by [`eval`], so the
//! interpreter and all back ends agree bit for bit.

mod body;
mod builder;
mod device;
pub mod eval;
mod kernel;
mod launch;
mod module;
mod op;
pub mod printf;
mod types;

pub use body::*;
pub use builder::*;
pub use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
pub use device::*;
pub use kernel::*;
pub use launch::*;
pub use module::*;
pub use op::*;
pub use types::*;
