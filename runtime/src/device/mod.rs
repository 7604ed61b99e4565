//! Devices, which all run on the host's CPU, and parts of them as sub-devices.

mod choice;
mod clinfo;
mod demands;
mod features;
mod file;
mod keys;
mod machine;
mod profile;
#[cfg(test)]
mod tests;

pub use machine::Machine;
pub use profile::{ApiExtension, ArgumentLimits, DeviceKind, ImageLimits, MemoryPlace, Profile, Sharing};

use crate::log;
use crate::settings::Settings;
use cranecl_compiler::ir::DeviceDescription;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// Where a copy of a memory object can be: with the host, or with one of the platform's devices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place(pub u8);

impl Place {
    pub const HOST: Self = Self(0);
}

/// What a device shares with its parts.
struct Whole {
    profile: Profile,
    /// Among the platform's devices.
    number: u8,
    bytes_in_use: AtomicU64,
}

/// Some of a device's memory, which is given back when this is dropped.
pub(crate) struct Charge {
    whole: Arc<Whole>,
    bytes: u64,
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.whole.bytes_in_use.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}

pub struct Device {
    whole: Arc<Whole>,
    /// Absent in the whole device, which asks the machine only when it must.
    units: Option<usize>,
    parent: Option<Arc<Self>>,
}

impl Device {
    pub fn new(profile: Profile) -> Arc<Self> {
        Self::numbered(profile, 0)
    }

    fn numbered(mut profile: Profile, number: u8) -> Arc<Self> {
        profile.description.version = profile.description.version.min(Settings::get().version);
        let whole = Arc::new(Whole { profile, number, bytes_in_use: AtomicU64::new(0) });
        Arc::new(Self { whole, units: None, parent: None })
    }

    pub fn cpu() -> Arc<Self> {
        Self::new(Profile::cpu())
    }

    /// Those that the platform shows, the default one first. A bad choice gives none, so that no job passes on the
    /// wrong device.
    pub fn all() -> Vec<Arc<Self>> {
        let Some(list) = &Settings::get().devices else { return vec![Self::cpu()] };
        let complain =
            |error: &String| log::print(format_args!("there is no device, as CRANECL_DEVICE is bad: {error}"));
        let profiles = choice::profiles(list, log::print).inspect_err(complain).unwrap_or_default();
        profiles.into_iter().zip(0..).map(|(profile, number)| Self::numbered(profile, number)).collect()
    }

    /// A device whose commands each use at most `units` threads.
    pub fn part(self: &Arc<Self>, units: usize) -> Arc<Self> {
        Arc::new(Self { whole: self.whole.clone(), units: Some(units), parent: Some(self.clone()) })
    }

    /// This device, then those that it is a part of. It can use what was built for any of them.
    pub(crate) fn lineage(self: &Arc<Self>) -> impl Iterator<Item = &Arc<Self>> {
        std::iter::successors(Some(self), |device| device.parent.as_ref())
    }

    pub fn profile(&self) -> &Profile {
        &self.whole.profile
    }

    /// Among the platform's devices. A part has that of the whole.
    pub fn number(&self) -> u8 {
        self.whole.number
    }

    pub(crate) fn place(&self) -> Place {
        match self.profile().memory_place {
            MemoryPlace::Host => Place::HOST,
            MemoryPlace::Own => Place(self.whole.number + 1),
        }
    }

    /// `None` if the device has not that much left.
    pub(crate) fn charge(&self, bytes: u64) -> Option<Charge> {
        let take = |used: u64| used.checked_add(bytes).filter(|&total| total <= self.memory_bytes());
        self.whole.bytes_in_use.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take).ok()?;
        Some(Charge { whole: self.whole.clone(), bytes })
    }

    pub fn description(&self) -> &DeviceDescription {
        &self.profile().description
    }

    pub fn compute_units(&self) -> usize {
        self.units.unwrap_or_else(Machine::threads)
    }

    /// For all its memory objects together.
    pub fn memory_bytes(&self) -> u64 {
        // The host has a copy of each, too.
        let copies = if self.place() == Place::HOST { 1 } else { 2 };
        self.profile().memory_bytes.min(Machine::memory_bytes() / copies)
    }

    pub fn max_allocation_bytes(&self) -> u64 {
        self.profile().allocation_bytes.min(Machine::max_allocation_bytes())
    }
}
