//! What all entry points share: handles, C pointers, error codes and answers to queries.

mod entry;
mod error;
mod handle;
mod lists;
mod misuse;
mod pointers;
mod reply;

pub(crate) use entry::{entry, guard, returning};
pub use error::{Error, Result, ensure};
pub use handle::{Handle, Kind, Object, RawHandle, Ref, release, retain};
pub use lists::{Bytes, Links, List, Room, Span, SyncPoints};
pub use pointers::{Address, FromC, Ignored, In, Notify, Out, Properties, Recorded, Text, UserData, notify, property};
pub use reply::{NameVersion, Reply};
