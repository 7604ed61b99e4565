//! Windows. The functions are described in `linux.rs`.

use std::ffi::{OsString, c_void};
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::windows::ffi::OsStringExt;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::ptr::null_mut;
use windows_sys::Win32::Foundation::WAIT_TIMEOUT;
use windows_sys::Win32::Security::{GetTokenInformation, TOKEN_ELEVATION, TOKEN_QUERY, TokenElevation};
use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;
use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GetModuleFileNameW, GetModuleHandleExW,
};
use windows_sys::Win32::System::Threading::{
    GetCurrentProcess, OpenProcess, OpenProcessToken, PROCESS_SYNCHRONIZE, WaitForSingleObject,
};

pub const LIBRARY_FILE: &str = "cranecl.dll";
pub const LOADER: &str = "OpenCL.dll";
pub const DEFAULT_PREFIX: &str = r"C:\Program Files\cranecl";
pub const INSTALL_COMMAND: &str = "`cranecl install`, as an administrator";
pub const IF_NO_LOADER: &str =
    "put Khronos's OpenCL.dll beside the program or on PATH; graphics drivers and PyOpenCL's wheel have one";
pub const IF_NOT_WRITABLE: &str = "run it as an administrator";

/// It does so in an elevated process.
pub fn loader_ignores_variables() -> bool {
    let (mut token, mut elevation) = (null_mut(), TOKEN_ELEVATION::default());
    // SAFETY: the calls write to locals of the sizes given, and the token is closed only if it was opened.
    unsafe {
        if OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &mut token) != 0 {
            let (token, bytes) = (OwnedHandle::from_raw_handle(token), size_of_val(&elevation) as u32);
            GetTokenInformation(token.as_raw_handle(), TokenElevation, (&raw mut elevation).cast(), bytes, &mut 0);
        }
    }
    elevation.TokenIsElevated != 0
}

/// A library in use can be renamed, but not replaced or removed. Those set aside earlier go once they are free.
pub fn clear_way_for_library(library: &Path) -> io::Result<()> {
    let entries = library.parent().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
    let is_set_aside = |name: OsString| name.to_str().is_some_and(|name| name.starts_with("cranecl.old-"));
    entries.filter(|entry| is_set_aside(entry.file_name())).for_each(|entry| _ = fs::remove_file(entry.path()));
    if library.exists() && File::options().write(true).open(library).is_err() {
        let mut names = (1_u32..).map(|number| library.with_extension(format!("old-{number}")));
        fs::rename(library, names.find(|name| !name.exists()).ok_or(io::ErrorKind::AlreadyExists)?)?;
    }
    Ok(())
}

pub fn cache_folder() -> Option<PathBuf> {
    std::env::var_os("LOCALAPPDATA").map(PathBuf::from).filter(|path| path.is_absolute())
}

pub fn temporary_folders() -> impl Iterator<Item = PathBuf> {
    std::path::absolute(std::env::temp_dir()).into_iter().chain(cache_folder())
}

/// A file has its folder's permissions.
pub fn make_public(_path: &Path) -> io::Result<()> {
    Ok(())
}

pub fn open_to_children(_folder: &Path) -> io::Result<()> {
    Ok(())
}

pub fn forbids_code(_path: &Path) -> bool {
    false
}

pub fn file_of_code(address: *const c_void) -> Option<PathBuf> {
    let (mut module, mut name) = (null_mut(), vec![0; 1 << 15]);
    // SAFETY: the first call takes any address, and the second is told how much room there is.
    let length = unsafe {
        let is_found = GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, address.cast(), &mut module) != 0;
        is_found.then(|| GetModuleFileNameW(module, name.as_mut_ptr(), name.len() as u32))
    }?;
    Some(OsString::from_wide(&name[..length as usize]).into())
}

pub fn library_architecture(path: &Path) -> io::Result<Option<&'static str>> {
    const SIGNATURE_POINTER: usize = 0x3c;
    let mut header = Vec::new();
    File::open(path)?.take(1 << 16).read_to_end(&mut header)?;
    let pointer = header.get(SIGNATURE_POINTER..).filter(|_| header.starts_with(b"MZ")).and_then(<[u8]>::first_chunk);
    let signature = pointer.and_then(|&pointer| header.get(u32::from_le_bytes(pointer) as usize..));
    let Some(&[b'P', b'E', 0, 0, low, high, ..]) = signature else { return Ok(None) };
    Ok(Some(match u16::from_le_bytes([low, high]) {
        0x8664 => "x86_64",
        0xaa64 => "aarch64",
        0x14c => "x86",
        _ => "another architecture",
    }))
}

pub fn is_running(process: u32) -> bool {
    // SAFETY: the handle is used and closed only if it was opened.
    unsafe {
        let handle = OpenProcess(PROCESS_SYNCHRONIZE, 0, process);
        !handle.is_null()
            && WaitForSingleObject(OwnedHandle::from_raw_handle(handle).as_raw_handle(), 0) == WAIT_TIMEOUT
    }
}

/// A status beyond a byte, such as a crash's, becomes 255.
pub fn exit_code(status: ExitStatus) -> u8 {
    status.code().and_then(|code| code.try_into().ok()).unwrap_or(u8::MAX)
}

/// The console's keys reach the child by themselves, and this process outlives them to clean up.
pub fn run_in_foreground(command: &mut Command) -> io::Result<ExitStatus> {
    extern "system" fn handled(_event: u32) -> i32 {
        1
    }
    // SAFETY: the handler does nothing.
    unsafe { SetConsoleCtrlHandler(Some(handled), 1) };
    command.status()
}
