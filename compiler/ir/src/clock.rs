//! What [`crate::Op::Clock`] reads.

use std::sync::LazyLock;
use std::time::Instant;

/// Nanoseconds since the first reading in this process. It never falls, whichever thread reads it.
pub extern "C" fn read_clock() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_nanos() as u64
}
