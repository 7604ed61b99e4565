//! Finds the kernel bugs that a CPU hides.
//!
//! [`instrument`] gives each kernel a checked twin, from the front end's IR, before anything is simplified. The twin is
//! compiled like any kernel. It tests the common case inline, writes its accesses to shared memory in a journal, and
//! calls [`host_function`] for the rest. A [`Checker`] holds what those calls need during one launch, and ends with its
//! [`Finding`]s.

#![deny(unsafe_code)]

mod catalogue;
mod finding;
mod host;
mod instrument;
mod protocol;
mod sources;
mod usage;
mod waiting;

pub use catalogue::{Catalogue, CheckedKernel};
pub use finding::{Finding, Kind, Kinds, Place};
pub use host::{
    Awaited, Binding, Buffer, BufferAccess, Checker, Extra, FamilyLedger, Footprint, HeadStart, LaunchId, Member,
    OutOfMemory, Setting, Worker, head_start, host_function,
};
pub use instrument::instrument;
pub use usage::Usage;
