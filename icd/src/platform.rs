//! The platform.

use crate::boundary::*;
use crate::device::{self, Device};
use crate::{command_buffer, semaphore};
use cranecl_runtime::compiler::ir::ApiVersion;
use cranecl_runtime::{self as runtime, ApiExtension};
use opencl_sys::*;
use std::sync::LazyLock;

pub const NAME: &str = "cranecl";
pub const PROFILE: &str = "FULL_PROFILE";
pub const RELEASE: &str = concat!("cranecl ", env!("CARGO_PKG_VERSION"));
pub const TIMER_RESOLUTION_NANOSECONDS: u64 = 1;

pub struct Platform {
    /// The default one is first.
    pub devices: Vec<Ref<Device>>,
}

impl Kind for Platform {
    const INVALID: cl_int = CL_INVALID_PLATFORM;
}

pub static PLATFORM: LazyLock<Ref<Platform>> = LazyLock::new(|| {
    let whole = |core| Object::new(Device { core, parentage: None });
    Object::new(Platform { devices: runtime::Device::all().into_iter().map(whole).collect() })
});

/// A null platform stands for ours.
pub fn check(platform: Handle<Platform>) -> Result<()> {
    if platform.is_null() { Ok(()) } else { platform.expect(&PLATFORM) }
}

pub fn ids(platforms: Room<RawHandle>) -> Result<()> {
    ensure(platforms.asks_for_something(), CL_INVALID_VALUE)?;
    platforms.fill([PLATFORM.handle()].into_iter());
    Ok(())
}

pub fn info(platform: Handle<Platform>, query: cl_uint, reply: Reply) -> Result<()> {
    check(platform)?;
    match query {
        CL_PLATFORM_PROFILE => reply.text(PROFILE),
        CL_PLATFORM_VERSION => reply.text(version_text(version())),
        CL_PLATFORM_NUMERIC_VERSION => reply.uint(numeric_version(version())),
        CL_PLATFORM_NAME | CL_PLATFORM_VENDOR => reply.text(NAME),
        CL_PLATFORM_EXTENSIONS => reply.names(&extensions()),
        CL_PLATFORM_EXTENSIONS_WITH_VERSION => reply.names_with_versions(&extensions()),
        CL_PLATFORM_HOST_TIMER_RESOLUTION => reply.ulong(if has_timers() { TIMER_RESOLUTION_NANOSECONDS } else { 0 }),
        CL_PLATFORM_ICD_SUFFIX_KHR => reply.text("CRANECL"),
        CL_PLATFORM_COMMAND_BUFFER_CAPABILITIES_KHR if has(ApiExtension::MultiDeviceBuffer) => {
            reply.ulong(command_buffer::PLATFORM_CAPABILITIES)
        }
        CL_PLATFORM_SEMAPHORE_TYPES_KHR if has(ApiExtension::Semaphore) => reply.list(&semaphore::TYPES),
        _ => Err(Error(CL_INVALID_VALUE)),
    }
}

/// That of its newest device.
pub fn version() -> ApiVersion {
    PLATFORM.devices.iter().map(|device| device.core.description().version).max().unwrap_or_default()
}

/// They are the platform's, so every device must have them.
pub fn has_timers() -> bool {
    PLATFORM.devices.iter().all(|device| device.profile().has_timers)
}

pub fn has(extension: ApiExtension) -> bool {
    PLATFORM.devices.iter().all(|device| device.profile().has(extension))
}

pub fn version_text(version: ApiVersion) -> String {
    let (major, minor) = version.numbers();
    format!("OpenCL {major}.{minor} {RELEASE}")
}

pub fn numeric_version(version: ApiVersion) -> cl_version {
    let (major, minor) = version.numbers();
    make_version(major, minor, 0)
}

/// Those that every device has.
fn extensions() -> Vec<NameVersion> {
    let lists = PLATFORM.devices.iter().map(|device| device::extensions(device));
    let common = lists.reduce(|common, list| common.into_iter().filter(|entry| list.contains(entry)).collect());
    common.unwrap_or_default()
}

/// The compiler holds nothing between builds, so there is nothing to unload.
pub fn unload_compiler() -> Result<()> {
    Ok(())
}

pub fn unload_platform_compiler(platform: Handle<Platform>) -> Result<()> {
    platform.expect(&PLATFORM)
}

pub fn extension_function(name: Text) -> Result<usize> {
    Ok(name.string().and_then(|name| crate::dispatch::extension_function(&name)).unwrap_or(0))
}

pub fn extension_function_for(platform: Handle<Platform>, name: Text) -> Result<usize> {
    platform.expect(&PLATFORM)?;
    extension_function(name)
}
