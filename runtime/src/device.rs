//! The host's CPU as a device, and parts of it as sub-devices.

use crate::os;
use crate::settings::Settings;
use cranecl_compiler::ir::DeviceDescription;
use std::sync::{Arc, LazyLock, OnceLock};

/// What this process may use of the host. Each fact is looked up when it is first needed.
pub struct Machine;

impl Machine {
    /// `CRANECL_THREADS`, or what CPU affinity and the control group's quota allow.
    pub fn threads() -> usize {
        static THREADS: OnceLock<usize> = OnceLock::new();
        let available = || std::thread::available_parallelism().map_or(1, usize::from);
        *THREADS.get_or_init(|| Settings::get().threads.unwrap_or_else(available))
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

pub struct Device {
    description: Arc<DeviceDescription>,
    /// Absent in the whole device, which asks the machine only when it must.
    units: Option<usize>,
    parent: Option<Arc<Self>>,
}

impl Device {
    pub fn cpu() -> Arc<Self> {
        Arc::new(Self { description: Arc::new(DeviceDescription::cpu()), units: None, parent: None })
    }

    /// A device whose commands each use at most `units` threads.
    pub fn part(self: &Arc<Self>, units: usize) -> Arc<Self> {
        Arc::new(Self { description: self.description.clone(), units: Some(units), parent: Some(self.clone()) })
    }

    /// This device, then those that it is a part of. It can use what was built for any of them.
    pub(crate) fn lineage(self: &Arc<Self>) -> impl Iterator<Item = &Arc<Self>> {
        std::iter::successors(Some(self), |device| device.parent.as_ref())
    }

    pub fn description(&self) -> &DeviceDescription {
        &self.description
    }

    pub fn compute_units(&self) -> usize {
        self.units.unwrap_or_else(Machine::threads)
    }
}
