//! Devices.

mod features;
mod info;
pub mod partition;

pub use features::extensions;
pub use info::info;

use crate::boundary::*;
use crate::platform::{self, PLATFORM, Platform};
use cranecl_runtime::compiler::ir::Feature;
use cranecl_runtime::{self as runtime, DeviceKind, Profile};
use opencl_sys::*;
use partition::Parentage;
use std::sync::Arc;

pub struct Device {
    pub core: Arc<runtime::Device>,
    /// Absent in a whole device.
    pub parentage: Option<Parentage>,
}

impl Kind for Device {
    const INVALID: cl_int = CL_INVALID_DEVICE;
}

impl Device {
    pub fn profile(&self) -> &Profile {
        self.core.profile()
    }

    pub fn supports(&self, feature: Feature) -> bool {
        self.core.description().supports(feature)
    }

    pub fn has_sub_groups(&self) -> bool {
        self.supports(Feature::SubGroups) || self.supports(Feature::IntelSubGroups)
    }

    /// Checks an object that may have been made with another of its context's devices in mind.
    pub fn admit(&self, memory: &runtime::Memory) -> Result<()> {
        let profile = self.profile();
        let Some(image) = memory.as_image() else {
            return ensure(
                memory.offset().is_multiple_of(profile.sub_buffer_alignment),
                CL_MISALIGNED_SUB_BUFFER_OFFSET,
            );
        };
        let has_levels = memory.as_mipmap().is_some_and(runtime::Mipmap::has_several_levels);
        ensure(self.supports(if has_levels { Feature::MipmapImage } else { Feature::Images }), CL_INVALID_OPERATION)?;
        let fits = image.size.into_iter().zip(profile.images.of(image.image_type)).all(|(size, most)| size <= most);
        ensure(fits, CL_INVALID_IMAGE_SIZE)
    }

    fn type_bit(&self) -> cl_device_type {
        match self.profile().kind {
            DeviceKind::Cpu => CL_DEVICE_TYPE_CPU,
            DeviceKind::Gpu => CL_DEVICE_TYPE_GPU,
            DeviceKind::Accelerator => CL_DEVICE_TYPE_ACCELERATOR,
        }
    }
}

pub fn of_type(wanted: cl_device_type) -> Result<Vec<Ref<Device>>> {
    const KNOWN: cl_device_type = CL_DEVICE_TYPE_DEFAULT
        | CL_DEVICE_TYPE_CPU
        | CL_DEVICE_TYPE_GPU
        | CL_DEVICE_TYPE_ACCELERATOR
        | CL_DEVICE_TYPE_CUSTOM;
    // Bindings that sign-extend `CL_DEVICE_TYPE_ALL` set the upper half too.
    let is_all = [CL_DEVICE_TYPE_ALL, cl_device_type::MAX].contains(&wanted);
    ensure(is_all || (wanted != 0 && wanted & !KNOWN == 0), CL_INVALID_DEVICE_TYPE)?;
    let is_default = |device: &Ref<Device>| PLATFORM.devices.first() == Some(device);
    let is_wanted = |device: &&Ref<Device>| {
        wanted & device.type_bit() != 0 || (wanted & CL_DEVICE_TYPE_DEFAULT != 0 && is_default(device))
    };
    let devices = Vec::from_iter(PLATFORM.devices.iter().filter(is_wanted).cloned());
    ensure(!devices.is_empty(), CL_DEVICE_NOT_FOUND).map(|()| devices)
}

/// The member of `devices` that `device` stands for: itself, or an ancestor by way of `cl_ext_device_fission`.
pub fn find_among<'a>(devices: &'a [Ref<Device>], device: &Ref<Device>) -> Result<&'a Ref<Device>> {
    let lineage = std::iter::successors(Some(device), |device| device.parentage.as_ref()?.stands_in_for());
    let mut members = lineage.filter_map(|device| devices.iter().find(|member| *member == device));
    Ok(members.next().ok_or(CL_INVALID_DEVICE)?)
}

pub fn handles(devices: &[Ref<Device>]) -> Vec<RawHandle> {
    devices.iter().map(|device| device.handle()).collect()
}

pub fn without_repeats(devices: impl Iterator<Item = Result<Ref<Device>>>) -> Result<Vec<Ref<Device>>> {
    let mut unique = Vec::new();
    for device in devices {
        let device = device?;
        if !unique.contains(&device) {
            unique.push(device);
        }
    }
    Ok(unique)
}

pub fn ids(platform: Handle<Platform>, wanted: cl_device_type, devices: Room<RawHandle>) -> Result<()> {
    platform::check(platform)?;
    ensure(devices.asks_for_something(), CL_INVALID_VALUE)?;
    // Applications read the count even when there is no device.
    devices.count.set(0);
    devices.fill(handles(&of_type(wanted)?).into_iter());
    Ok(())
}

pub fn retain(device: Handle<Device>) -> Result<()> {
    if device.get()?.parentage.is_some() { crate::boundary::retain(device) } else { Ok(()) }
}

pub fn release(device: Handle<Device>) -> Result<()> {
    if device.get()?.parentage.is_some() { crate::boundary::release(device) } else { Ok(()) }
}

/// `clGetDeviceProfileCRANECL`.
pub fn profile_text(device: Handle<Device>, query: cl_uint, reply: Reply) -> Result<()> {
    let device = device.get()?;
    ensure(query == 0, CL_INVALID_VALUE)?;
    reply.text(device.profile().to_toml())
}

pub fn host_timer(device: Handle<Device>, host: Out<cl_ulong>) -> Result<()> {
    device_and_host_timer(device, host, host)
}

/// The device's clock is the host's.
pub fn device_and_host_timer(device: Handle<Device>, on_device: Out<cl_ulong>, on_host: Out<cl_ulong>) -> Result<()> {
    device.get()?;
    ensure(platform::has_timers(), CL_INVALID_OPERATION)?;
    ensure(!on_device.is_null() && !on_host.is_null(), CL_INVALID_VALUE)?;
    let now = runtime::clock_nanoseconds();
    on_device.set(now);
    on_host.set(now);
    Ok(())
}
