//! Linux.

use std::ffi::{CStr, CString, c_int, c_void};
use std::fs::{File, Permissions};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};

pub const LIBRARY_FILE: &str = "libcranecl.so";
pub const LOADER: &str = "libOpenCL.so.1";
pub const DEFAULT_PREFIX: &str = "/usr/local";
pub const SYSTEM_VENDORS: &str = "/etc/OpenCL/vendors";
pub const INSTALL_COMMAND: &str = "`sudo cranecl install`";
pub const IF_NO_LOADER: &str =
    "install one: ocl-icd-libopencl1 (Debian, Ubuntu) or ocl-icd (Fedora, conda-forge); PyOpenCL's wheel has its own";
pub const IF_NOT_WRITABLE: &str =
    "use sudo, or choose other places with --prefix and --vendors (`cranecl run` needs neither)";

/// Whether the loader ignores its variables in this process and its children.
pub fn loader_ignores_variables() -> bool {
    false
}

/// Makes it possible to replace or remove a library that is in use.
pub fn clear_way_for_library(_library: &Path) -> io::Result<()> {
    Ok(())
}

fn absolute_variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute())
}

pub fn cache_folder() -> Option<PathBuf> {
    absolute_variable("XDG_CACHE_HOME").or_else(|| Some(absolute_variable("HOME")?.join(".cache")))
}

/// Where temporary files may go, best first.
pub fn temporary_folders() -> impl Iterator<Item = PathBuf> {
    let usual = ["/tmp", "/var/tmp", "/dev/shm"].map(PathBuf::from);
    let own = [absolute_variable("XDG_RUNTIME_DIR"), cache_folder()];
    std::path::absolute(std::env::temp_dir()).into_iter().chain(usual).chain(own.into_iter().flatten())
}

/// Lets every user read this, whatever the umask.
pub fn make_public(path: &Path) -> io::Result<()> {
    std::fs::set_permissions(path, Permissions::from_mode(if path.is_dir() { 0o755 } else { 0o644 }))
}

/// Lets children add files to a folder. Root's may have changed to any user.
pub fn open_to_children(folder: &Path) -> io::Result<()> {
    // SAFETY: the call takes nothing and can't fail.
    let is_root = unsafe { libc::geteuid() } == 0;
    if is_root { std::fs::set_permissions(folder, Permissions::from_mode(0o1777)) } else { Ok(()) }
}

/// Whether the file system is mounted `noexec`, so that no library can be loaded from it.
pub fn forbids_code(path: &Path) -> bool {
    let Ok(path) = CString::new(path.as_os_str().as_bytes()) else { return false };
    let mut status = std::mem::MaybeUninit::uninit();
    // SAFETY: the path is a C string, and the status is read only once the call has filled it.
    unsafe {
        libc::statvfs(path.as_ptr(), status.as_mut_ptr()) == 0 && status.assume_init().f_flag & libc::ST_NOEXEC != 0
    }
}

/// The file from which the code at this address was loaded.
pub fn file_of_code(address: *const c_void) -> Option<PathBuf> {
    let mut info = std::mem::MaybeUninit::uninit();
    // SAFETY: `dladdr` takes any address, and on success fills `info`, whose file name is a C string.
    let name = unsafe {
        (libc::dladdr(address, info.as_mut_ptr()) != 0).then(|| CStr::from_ptr(info.assume_init().dli_fname))
    }?;
    Some(std::ffi::OsStr::from_bytes(name.to_bytes()).into())
}

/// The processor that a library was built for, named as in [`std::env::consts::ARCH`]; absent if it is no library.
pub fn library_architecture(path: &Path) -> io::Result<Option<&'static str>> {
    let mut header = Vec::new();
    File::open(path)?.take(20).read_to_end(&mut header)?;
    let [0x7f, b'E', b'L', b'F', .., low, high] = header[..] else { return Ok(None) };
    Ok(Some(match u16::from_le_bytes([low, high]) {
        libc::EM_X86_64 => "x86_64",
        libc::EM_AARCH64 => "aarch64",
        libc::EM_386 => "x86",
        libc::EM_ARM => "arm",
        _ => "another architecture",
    }))
}

/// A process that has ended but has not been waited for counts as ended.
pub fn is_running(process: u32) -> bool {
    let status = std::fs::read(format!("/proc/{process}/stat")).unwrap_or_default();
    status.rsplit(|&byte| byte == b')').next().is_some_and(|fields| !matches!(fields, [] | [b' ', b'Z', ..]))
}

/// The status as a shell gives it.
pub fn exit_code(status: ExitStatus) -> u8 {
    status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8
}

static CHILD: AtomicI32 = AtomicI32::new(0);
static PENDING_SIGNAL: AtomicI32 = AtomicI32::new(0);

fn pass_on_pending_signal() {
    if let child @ 1.. = CHILD.load(SeqCst)
        && let signal @ 1.. = PENDING_SIGNAL.swap(0, SeqCst)
    {
        // SAFETY: `kill` touches no memory, and may be called in a signal handler.
        unsafe { libc::kill(child, signal) };
    }
}

extern "C" fn on_signal(signal: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
    // SAFETY: the kernel passes a valid `info` to a handler that has `SA_SIGINFO`.
    let is_from_terminal = unsafe { (*info).si_code } == libc::SI_KERNEL;
    // A terminal's keys reach the child by themselves.
    if !(is_from_terminal && matches!(signal, libc::SIGINT | libc::SIGQUIT)) {
        PENDING_SIGNAL.store(signal, SeqCst);
        pass_on_pending_signal();
    }
}

/// Runs a command to its end. Signals that would end this process go to the command instead.
pub fn run_in_foreground(command: &mut Command) -> io::Result<ExitStatus> {
    for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM, libc::SIGUSR1, libc::SIGUSR2] {
        // SAFETY: all zeros are a valid `sigaction`, and the handler does only what a handler may.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action);
            // What is ignored, as under `nohup`, must stay so for the child.
            if action.sa_sigaction != libc::SIG_IGN {
                action.sa_sigaction = on_signal as *const () as usize;
                action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
                libc::sigaction(signal, &action, std::ptr::null_mut());
            }
        }
    }
    let mut child = command.spawn()?;
    CHILD.store(child.id().cast_signed(), SeqCst);
    pass_on_pending_signal();
    let status = child.wait();
    CHILD.store(0, SeqCst);
    status
}
