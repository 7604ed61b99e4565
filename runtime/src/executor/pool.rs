//! The driver's private rayon pool. It is made when there is first work for it, and again after a `fork`.

use crate::process::PerProcess;
use crate::{Machine, log::Level, os};
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::OnceLock;

/// It has fewer threads than were wanted if the system refuses more, and is absent if the system refuses all.
pub fn get() -> Option<&'static ThreadPool> {
    static POOL: PerProcess<OnceLock<Option<ThreadPool>>> = PerProcess::new();
    let halvings = std::iter::successors(Some(Machine::threads()), |&threads| (threads > 1).then_some(threads / 2));
    POOL.get().get_or_init(|| halvings.into_iter().find_map(build)).as_ref()
}

fn build(threads: usize) -> Option<ThreadPool> {
    ThreadPoolBuilder::new()
        .num_threads(threads)
        // Without a handler, rayon aborts the process.
        .panic_handler(drop)
        .spawn_handler(|thread| os::spawn("cranecl-worker", || thread.run()))
        .build()
        .inspect_err(|error| Level::Error.write(format_args!("cannot start {threads} threads: {error}")))
        .ok()
}
