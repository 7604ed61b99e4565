//! What all entry points share: handles, C pointers, error codes and answers to queries.

mod entry;
mod error;
mod handle;
mod misuse;
mod pointers;
mod reply;

pub(crate) use entry::{entry, guard, returning};
pub use error::{Error, Result, ensure};
pub use handle::{Handle, Kind, Object, RawHandle, Ref, release, retain};
pub use pointers::{Bytes, FromC, Ignored, In, Notify, Out, Text, UserData, notify};
pub use reply::{NameVersion, Reply, write_list};
