//! The threads that run commands, and the sharing of one command among them.

pub(crate) mod callbacks;
mod pool;
mod ready;
mod scheduler;
mod scratch;
mod share;
mod shuffle;
mod watchdog;

pub(crate) use ready::ReadyList;
pub(crate) use scheduler::start_now;
pub(crate) use scratch::with_workspace;
pub(crate) use share::{Work, run_whole, share};
pub(crate) use shuffle::{Commands as Shuffled, Lot, Urgency, run_shuffled};
pub(crate) use watchdog::Watch;

/// Runs a job that nobody depends on, if a thread can be spared for it.
pub(crate) fn in_background(job: impl FnOnce() + Send + 'static) {
    if crate::Machine::threads() > 1
        && let Some(pool) = pool::get()
    {
        pool.spawn(job);
    }
}
