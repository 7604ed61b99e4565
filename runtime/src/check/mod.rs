//! The runtime's part of the checking mode: the `api` checks, and reporting what all checks find.

mod order;
mod report;
mod suppressions;

pub(crate) use order::{History, QueueOrder, Stamp, Touch};
pub(crate) use report::is_suppressed;
pub use report::{report, watch_exit};

use crate::settings::Settings;
use cranecl_compiler::check::Kind;

pub fn is_on(kind: Kind) -> bool {
    Settings::get().checks.contains(kind)
}
