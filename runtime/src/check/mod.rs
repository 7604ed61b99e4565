//! The runtime's part of the checking mode: the `api` checks, and reporting what all checks find.

mod history;
mod order;
mod report;
mod stamp;
mod suppressions;

pub(crate) use history::{History, Touch};
pub(crate) use order::QueueOrder;
pub(crate) use report::is_suppressed;
pub use report::{report, report_failure, watch_exit};
pub(crate) use stamp::Stamp;

use crate::settings::Settings;
use cranecl_compiler::check::Kind;

pub fn is_on(kind: Kind) -> bool {
    Settings::get().checks.contains(kind)
}
