//! Facts about the host.

use crate::os;
use crate::settings::Settings;
use std::sync::{LazyLock, OnceLock};

/// What this process may use of the host. Each fact is looked up when it is first needed.
pub struct Machine;

impl Machine {
    /// `CRANECL_THREADS`, or what CPU affinity and the control group's quota allow. A shuffled order has one.
    pub fn threads() -> usize {
        static THREADS: OnceLock<usize> = OnceLock::new();
        let available = || std::thread::available_parallelism().map_or(1, usize::from);
        *THREADS
            .get_or_init(|| Settings::get().shuffle.map(|_| 1).or(Settings::get().threads).unwrap_or_else(available))
    }

    /// For all buffers and images together. The rest is left to the host.
    pub fn memory_bytes() -> u64 {
        static BYTES: LazyLock<u64> = LazyLock::new(|| (os::memory_bytes() / 4 * 3) >> 20 << 20);
        *BYTES
    }

    pub fn max_allocation_bytes() -> u64 {
        Self::memory_bytes() / 2
    }

    pub fn cache_bytes() -> Option<u64> {
        static BYTES: LazyLock<Option<u64>> = LazyLock::new(os::cache_bytes);
        *BYTES
    }

    pub fn clock_megahertz() -> Option<u32> {
        static MEGAHERTZ: LazyLock<Option<u32>> = LazyLock::new(os::clock_megahertz);
        *MEGAHERTZ
    }
}
