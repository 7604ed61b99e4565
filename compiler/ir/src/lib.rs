//! The intermediate form in which cranecl's front ends, passes and back ends meet.
//!
//! A [`Module`] holds functions and global variables. A function's [`Body`] is in SSA form, with block parameters
//! in place of phi nodes. Every operation has one defined result for every input, given by [`eval`], so the
//! interpreter and all back ends agree bit for bit.

#![deny(unsafe_code)]

mod body;
mod builder;
mod calls;
mod clock;
pub mod coverage;
mod cross_lane;
#[allow(unsafe_code, reason = "it owns memory that kernels reach by address")]
mod data;
mod device;
pub mod eval;
mod feature;
mod flow;
#[allow(unsafe_code, reason = "it makes a kernel's accesses")]
mod interpreter;
pub mod journal;
mod kernel;
mod launch;
mod link;
mod module;
mod notes;
mod op;
pub mod printf;
mod role;
mod target;
mod text;
mod types;
mod verify;
mod version;

pub use body::*;
pub use builder::*;
pub use calls::{callees_first, check_executable, order_calls};
pub use clock::read_clock;
pub use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
pub use cross_lane::*;
pub use data::ConstantData;
pub use device::*;
pub use feature::Feature;
pub use flow::{Dominators, Flow, Loop, LoopData};
pub use interpreter::{Interpreter, PrintSink, Trap, print_packed};
pub use kernel::*;
pub use launch::*;
pub use link::link;
pub use module::*;
pub use notes::{SourceNotes, Subscript};
pub use op::*;
pub use role::*;
pub use target::Target;
pub use text::ParseError;
pub use types::*;
pub use verify::{VerifyError, is_well_typed, verify, verify_body, verify_body_calling};
pub use version::ApiVersion;
