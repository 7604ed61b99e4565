//! The runtime's part of the checking mode: the `api` checks, and reporting what all checks find.

mod call;
mod history;
mod known;
mod lineage;
mod loans;
mod locate;
mod order;
mod report;
mod stamp;
mod tracks;

pub(crate) use call::Test;
pub use call::enter_function;
pub(crate) use history::{History, Touch};
pub(crate) use known::allows_access;
pub(crate) use lineage::{Lineage, Standing};
pub(crate) use loans::Changing;
pub(crate) use order::QueueOrder;
pub(crate) use report::{Circumstances, report_of_launch};
pub use report::{report, report_failure, watch_exit};
pub(crate) use stamp::Stamp;
pub(crate) use tracks::Tracks;

use crate::settings::Settings;
use cranecl_compiler::check::Kind;

#[inline]
pub fn is_on(kind: Kind) -> bool {
    Settings::get().checks.contains(kind)
}
