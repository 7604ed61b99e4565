//! Windows. The functions are described in `linux.rs`.

use std::io::{self, Write};
use std::os::windows::io::AsRawHandle;
use std::sync::{LazyLock, OnceLock};
use std::thread::JoinHandle;
use std::time::Instant;
use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_PIN, GetModuleHandleExW,
};
use windows_sys::Win32::System::SystemInformation::{
    GetLogicalProcessorInformation, GlobalMemoryStatusEx, MEMORYSTATUSEX, RelationCache,
    SYSTEM_LOGICAL_PROCESSOR_INFORMATION,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, GetExitCodeThread, TerminateProcess};

/// A mapping can't reach past the end of its file here.
pub const FILE_WINDOW_BYTES: usize = 0;

const STACK_BYTES: usize = 8 << 20;
pub const THREAD_BYTES: u64 = STACK_BYTES as u64;

pub fn clock_nanoseconds() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_nanos() as u64 + 1
}

/// There is no `fork`.
pub fn after_fork(_handler: extern "C" fn()) {}

/// Our threads and exit handler outlive a `FreeLibrary`.
fn stay_loaded() {
    let flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN;
    // SAFETY: the address is one in this library, and the handle is written to a local.
    unsafe { GetModuleHandleExW(flags, (stay_loaded as *const ()).cast(), &mut std::ptr::null_mut()) };
}

/// A library's exit handler is not told the status. But by then Windows has ended every other thread with that
/// status, so a thread that never ends by itself is a witness.
pub fn fail_at_exit_if(must_fail: fn() -> bool) {
    type Watch = (fn() -> bool, JoinHandle<()>);
    static WATCH: OnceLock<Watch> = OnceLock::new();
    extern "C" fn handler() {
        let Some((must_fail, witness)) = WATCH.get() else { return };
        let mut status = 1;
        // SAFETY: the handles are open, and the status is written to a local.
        unsafe {
            GetExitCodeThread(witness.as_raw_handle(), &mut status);
            if must_fail() && status == 0 {
                libc::fflush(std::ptr::null_mut());
                TerminateProcess(GetCurrentProcess(), 1);
            }
        }
    }
    stay_loaded();
    let witness = std::thread::Builder::new().name("cranecl-exit".into()).spawn(|| {
        loop {
            std::thread::park();
        }
    });
    if witness.is_ok_and(|witness| WATCH.set((must_fail, witness)).is_ok()) {
        // SAFETY: the library stays loaded, so the handler stays callable.
        unsafe { libc::atexit(handler) };
    }
}

pub fn spawn(name: &str, body: impl FnOnce() + Send + 'static) -> io::Result<()> {
    stay_loaded();
    std::thread::Builder::new().name(name.into()).stack_size(STACK_BYTES).spawn(body).map(drop)
}

/// What the host has printed comes first if it shares our C runtime.
pub fn print(text: &[u8]) {
    // SAFETY: C's streams may be flushed from any thread.
    unsafe { libc::fflush(std::ptr::null_mut()) };
    let mut out = io::stdout().lock();
    // A host may have no standard output.
    _ = out.write_all(text).and_then(|()| out.flush());
}

pub struct StandardError;

impl Write for StandardError {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        io::stderr().write(text)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Large pages need a privilege here.
pub fn prefer_huge_pages(_address: usize, _bytes: usize) {}

pub fn read_if_mapped(pieces: &[std::ops::Range<usize>]) -> Option<Vec<u8>> {
    use windows_sys::Win32::System::{Diagnostics::Debug::ReadProcessMemory, Threading::GetCurrentProcess};
    let read = |piece: &std::ops::Range<usize>| {
        let mut bytes = vec![0u8; piece.len()];
        let (from, to) = (piece.start as *const _, bytes.as_mut_ptr().cast());
        // SAFETY: the system writes only to `bytes`, and checks what it reads.
        (unsafe { ReadProcessMemory(GetCurrentProcess(), from, to, piece.len(), std::ptr::null_mut()) } != 0)
            .then_some(bytes)
    };
    Some(pieces.iter().map_while(read).flatten().collect())
}

pub fn memory_bytes() -> u64 {
    let mut status = MEMORYSTATUSEX { dwLength: size_of::<MEMORYSTATUSEX>() as u32, ..Default::default() };
    // SAFETY: `status` is writable and states its size.
    unsafe { GlobalMemoryStatusEx(&mut status) };
    status.ullTotalPhys
}

pub fn cache_bytes() -> Option<u64> {
    let mut bytes = 0;
    // SAFETY: the first call only writes the size, the second has room for it, and the tag says which field holds.
    unsafe {
        GetLogicalProcessorInformation(std::ptr::null_mut(), &mut bytes);
        let count = (bytes as usize).div_ceil(size_of::<SYSTEM_LOGICAL_PROCESSOR_INFORMATION>());
        let mut entries = vec![SYSTEM_LOGICAL_PROCESSOR_INFORMATION::default(); count];
        GetLogicalProcessorInformation(entries.as_mut_ptr(), &mut bytes);
        let caches = entries.iter().filter(|entry| entry.Relationship == RelationCache);
        caches.map(|entry| entry.Anonymous.Cache.Size.into()).max()
    }
}

pub fn clock_megahertz() -> Option<u32> {
    windows_registry::LOCAL_MACHINE.open(r"HARDWARE\DESCRIPTION\System\CentralProcessor\0").ok()?.get_u32("~MHz").ok()
}

/// Callers are not named here.
#[derive(Default)]
pub struct Callers;

impl Callers {
    pub fn current() -> Self {
        Self
    }

    pub fn describe(&self) -> Option<String> {
        None
    }
}
