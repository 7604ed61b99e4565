//! Devices.

mod info;
pub mod partition;

pub use info::{extensions, info};

use crate::boundary::*;
use crate::platform::{self, Platform};
use cranecl_runtime as runtime;
use opencl_sys::*;
use partition::Parentage;
use std::sync::{Arc, LazyLock};

pub struct Device {
    pub core: Arc<runtime::Device>,
    /// Absent in the root device.
    pub parentage: Option<Parentage>,
}

impl Kind for Device {
    const INVALID: cl_int = CL_INVALID_DEVICE;
}

static ROOT: LazyLock<Ref<Device>> =
    LazyLock::new(|| Object::new(Device { core: runtime::Device::cpu(), parentage: None }));

impl Device {
    pub fn has_images(&self) -> bool {
        self.core.description().has("__opencl_c_images")
    }
}

pub fn of_type(wanted: cl_device_type) -> Result<Vec<Ref<Device>>> {
    const OURS: cl_device_type = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU;
    const KNOWN: cl_device_type = OURS | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
    // Bindings that sign-extend `CL_DEVICE_TYPE_ALL` set the upper half too.
    let is_all = [CL_DEVICE_TYPE_ALL, cl_device_type::MAX].contains(&wanted);
    ensure(is_all || (wanted != 0 && wanted & !KNOWN == 0), CL_INVALID_DEVICE_TYPE)?;
    ensure(wanted & OURS != 0, CL_DEVICE_NOT_FOUND)?;
    Ok(vec![ROOT.clone()])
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

pub fn host_timer(device: Handle<Device>, host: Out<cl_ulong>) -> Result<()> {
    device_and_host_timer(device, host, host)
}

/// The device's clock is the host's.
pub fn device_and_host_timer(device: Handle<Device>, on_device: Out<cl_ulong>, on_host: Out<cl_ulong>) -> Result<()> {
    device.get()?;
    ensure(!on_device.is_null() && !on_host.is_null(), CL_INVALID_VALUE)?;
    let now = runtime::clock_nanoseconds();
    on_device.set(now);
    on_host.set(now);
    Ok(())
}
