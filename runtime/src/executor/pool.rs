//! The driver's private rayon pool. It is made when there is first work for it, and again after a `fork`.

use crate::process::PerProcess;
use crate::{Machine, log::Level, os};
use cranecl_compiler::host::address_room;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::OnceLock;

/// Under a limit on address space, the workers may take this fraction of what is left, or what one of them needs.
const ROOM_DIVISOR: u64 = 4;

/// It has fewer threads than were wanted if the system refuses more, and is absent if the system refuses all.
pub fn get() -> Option<&'static ThreadPool> {
    static POOL: PerProcess<OnceLock<Option<ThreadPool>>> = PerProcess::new();
    let make = || {
        let affordable = address_room().map_or(usize::MAX, |room| (room / ROOM_DIVISOR / os::THREAD_BYTES) as usize);
        let most = Machine::threads().min(affordable.max(1));
        std::iter::successors(Some(most), |&threads| (threads > 1).then_some(threads / 2)).find_map(build)
    };
    POOL.get().get_or_init(make).as_ref()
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
