//! The key in which Windows's loader finds drivers. Each value's name is a library, and 0 means that it is enabled.

use std::io;
use std::path::{Path, PathBuf};
use windows_registry::LOCAL_MACHINE;

const KEY: &str = r"SOFTWARE\Khronos\OpenCL\Vendors";
pub const NAME: &str = r"HKLM\SOFTWARE\Khronos\OpenCL\Vendors";

/// An HRESULT holds the system's own code in its low half.
fn system_error(result: i32) -> io::Error {
    io::Error::from_raw_os_error(result & 0xffff)
}

pub fn add(library: &Path) -> io::Result<()> {
    let added = LOCAL_MACHINE.create(KEY).and_then(|key| key.set_u32(library.to_string_lossy(), 0));
    added.map_err(|error| system_error(error.code().0))
}

/// Tells whether it was there.
pub fn remove(library: &Path) -> io::Result<bool> {
    let key = LOCAL_MACHINE.options().read().write().open(KEY);
    match key.and_then(|key| key.remove_value(library.to_string_lossy())).map_err(|error| system_error(error.code().0))
    {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        removed => removed.map(|()| true),
    }
}

pub fn enabled_libraries() -> Vec<PathBuf> {
    let Ok(key) = LOCAL_MACHINE.open(KEY) else { return Vec::new() };
    let names = key.values().into_iter().flatten().map(|(name, _)| name);
    names.filter(|name| key.get_u32(name).is_ok_and(|value| value == 0)).map(PathBuf::from).collect()
}
