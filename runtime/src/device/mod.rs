//! Devices, which all run on the host's CPU, and parts of them as sub-devices.

mod machine;
mod profile;

pub use machine::Machine;
pub use profile::{ApiExtension, DeviceKind, ImageLimits, MemoryPlace, Profile, Sharing};

use cranecl_compiler::ir::DeviceDescription;
use std::sync::Arc;

pub struct Device {
    profile: Arc<Profile>,
    /// Absent in the whole device, which asks the machine only when it must.
    units: Option<usize>,
    parent: Option<Arc<Self>>,
}

impl Device {
    pub fn new(profile: Profile) -> Arc<Self> {
        Arc::new(Self { profile: Arc::new(profile), units: None, parent: None })
    }

    pub fn cpu() -> Arc<Self> {
        Self::new(Profile::cpu())
    }

    /// Those that the platform shows, the default one first.
    pub fn all() -> Vec<Arc<Self>> {
        vec![Self::cpu()]
    }

    /// A device whose commands each use at most `units` threads.
    pub fn part(self: &Arc<Self>, units: usize) -> Arc<Self> {
        Arc::new(Self { profile: self.profile.clone(), units: Some(units), parent: Some(self.clone()) })
    }

    /// This device, then those that it is a part of. It can use what was built for any of them.
    pub(crate) fn lineage(self: &Arc<Self>) -> impl Iterator<Item = &Arc<Self>> {
        std::iter::successors(Some(self), |device| device.parent.as_ref())
    }

    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    pub fn description(&self) -> &DeviceDescription {
        &self.profile.description
    }

    pub fn compute_units(&self) -> usize {
        self.units.unwrap_or_else(Machine::threads)
    }

    /// For all its memory objects together.
    pub fn memory_bytes(&self) -> u64 {
        self.profile.memory_bytes.min(Machine::memory_bytes())
    }

    pub fn max_allocation_bytes(&self) -> u64 {
        self.profile.allocation_bytes.min(Machine::max_allocation_bytes())
    }
}
