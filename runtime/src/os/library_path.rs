//! The file that this library was loaded from.

use std::path::PathBuf;

#[cfg(not(windows))]
pub fn library_path() -> Option<PathBuf> {
    use std::ffi::{CStr, OsStr};
    use std::os::unix::ffi::OsStrExt;
    let mut info = std::mem::MaybeUninit::uninit();
    // SAFETY: `dladdr` takes any address, and on success fills `info`, whose file name is a C string.
    let name = unsafe {
        let is_found = libc::dladdr(library_path as *const _, info.as_mut_ptr()) != 0;
        is_found.then(|| CStr::from_ptr(info.assume_init().dli_fname))
    }?;
    Some(OsStr::from_bytes(name.to_bytes()).into())
}

#[cfg(windows)]
pub fn library_path() -> Option<PathBuf> {
    use std::os::windows::ffi::OsStringExt;
    use windows_sys::Win32::System::LibraryLoader::{
        GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT, GetModuleFileNameW,
        GetModuleHandleExW,
    };
    let flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    let (mut module, mut name) = (std::ptr::null_mut(), vec![0; 1 << 15]);
    // SAFETY: the first call takes any address, and the second is told how much room there is.
    let length = unsafe {
        let is_found = GetModuleHandleExW(flags, (library_path as *const ()).cast(), &mut module) != 0;
        is_found.then(|| GetModuleFileNameW(module, name.as_mut_ptr(), name.len() as u32))
    }?;
    Some(std::ffi::OsString::from_wide(&name[..length as usize]).into())
}
