//! Linux.

use cranecl_compiler::host::{address_limit, address_room};
use std::io::{self, Write};
use std::mem::MaybeUninit;
use std::path::Path;
use std::sync::mpsc;

/// How far a mapping of a file should reach, though the file is still shorter.
pub const FILE_WINDOW_BYTES: usize = 1 << 20;

const STACK_BYTES: usize = 8 << 20;
/// What glibc's `malloc` sets aside for each thread that calls it. It needs twice as much for a moment, and without it
/// spends a page on every allocation.
const THREAD_HEAP_BYTES: u64 = 64 << 20;
/// The address space that a thread takes.
pub const THREAD_BYTES: u64 = STACK_BYTES as u64 + THREAD_HEAP_BYTES;

/// A clock that never goes back.
pub fn clock_nanoseconds() -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is writable.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

/// Has `handler` called in the child of every later `fork`.
pub fn after_fork(handler: extern "C" fn()) {
    // SAFETY: the library is never unloaded, so the handler stays callable.
    unsafe { libc::pthread_atfork(None, None, Some(handler)) };
}

/// Has `must_fail` asked when the process exits. If it says so, a status of 0 becomes 1. It can be called once.
pub fn fail_at_exit_if(must_fail: fn() -> bool) {
    unsafe extern "C" {
        fn on_exit(handler: extern "C" fn(libc::c_int, *mut libc::c_void), argument: *mut libc::c_void) -> libc::c_int;
    }
    static MUST_FAIL: std::sync::OnceLock<fn() -> bool> = std::sync::OnceLock::new();
    extern "C" fn handler(status: libc::c_int, _: *mut libc::c_void) {
        if MUST_FAIL.get().is_some_and(|must_fail| must_fail()) && status as u8 == 0 {
            // SAFETY: glibc lets a handler exit again. It then runs the host's other handlers and flushes its streams.
            unsafe { libc::exit(1) }
        }
    }
    if MUST_FAIL.set(must_fail).is_ok() {
        // SAFETY: the library is never unloaded, so the handler stays callable.
        unsafe { on_exit(handler, std::ptr::null_mut()) };
    }
}

/// Starts a detached thread that takes none of the signals sent to the process: those are the host's.
///
/// Under a limit on address space, it refuses unless there is ample room: a thread only saves time, and must not take
/// what the work itself needs.
pub fn spawn(name: &str, body: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let Some(room) = address_room() else { return spawn_without_signals(name, body) };
    if room < THREAD_BYTES + 2 * THREAD_HEAP_BYTES {
        return Err(io::ErrorKind::OutOfMemory.into());
    }
    // The next look at the room must see this thread's heap, which its first allocation makes.
    let (sender, receiver) = mpsc::channel();
    spawn_without_signals(name, move || {
        _ = sender.send(Box::new(0));
        body();
    })?;
    receiver.recv().map(drop).map_err(io::Error::other)
}

fn spawn_without_signals(name: &str, body: impl FnOnce() + Send + 'static) -> io::Result<()> {
    const FAULTS: [libc::c_int; 6] =
        [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGTRAP, libc::SIGSYS];
    let (mut blocked, mut saved) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    // SAFETY: both sets are written before they are read. A new thread inherits its creator's mask.
    unsafe {
        libc::sigfillset(blocked.as_mut_ptr());
        for fault in FAULTS {
            libc::sigdelset(blocked.as_mut_ptr(), fault);
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, blocked.as_ptr(), saved.as_mut_ptr());
    }
    let thread = std::thread::Builder::new().name(name.into()).stack_size(STACK_BYTES).spawn(body);
    // SAFETY: `saved` was written above.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, saved.as_ptr(), std::ptr::null_mut()) };
    thread.map(drop)
}

/// Writes to C's standard output, so that the text keeps its place among what the host prints.
pub fn print(text: &[u8]) {
    unsafe extern "C" {
        static stdout: *mut libc::FILE;
    }
    // SAFETY: `text` is readable, and C's streams may be used from any thread.
    unsafe {
        libc::fwrite(text.as_ptr().cast(), 1, text.len(), stdout);
        libc::fflush(stdout);
    }
}

/// Writes to standard error without Rust's lock on it, which a `fork` could leave held.
pub struct StandardError;

impl Write for StandardError {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        // SAFETY: `text` is readable.
        let written = unsafe { libc::write(libc::STDERR_FILENO, text.as_ptr().cast(), text.len()) };
        usize::try_from(written).map_err(|_| io::Error::last_os_error())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Asks for huge pages wherever whole ones fit in this range, which saves page faults and TLB misses.
pub fn prefer_huge_pages(address: usize, bytes: usize) {
    const HUGE_PAGE: usize = 2 << 20;
    let (start, end) = (address.next_multiple_of(HUGE_PAGE), (address + bytes) / HUGE_PAGE * HUGE_PAGE);
    if start < end {
        // SAFETY: the advice changes no contents.
        unsafe { libc::madvise(start as *mut libc::c_void, end - start, libc::MADV_HUGEPAGE) };
    }
}

/// The bytes of these pieces of this process's memory, up to the first that is not mapped. Absent if that is forbidden.
pub fn read_if_mapped(pieces: &[std::ops::Range<usize>]) -> Option<Vec<u8>> {
    let vector = |start: usize, bytes| libc::iovec { iov_base: start as *mut libc::c_void, iov_len: bytes };
    let mut bytes = vec![0; pieces.iter().map(|piece| piece.len()).sum()];
    let from = Vec::from_iter(pieces.iter().map(|piece| vector(piece.start, piece.len())));
    let to = vector(bytes.as_mut_ptr() as usize, bytes.len());
    // SAFETY: the system writes only to `bytes`, and checks what it reads.
    let count = unsafe { libc::process_vm_readv(libc::getpid(), &to, 1, from.as_ptr(), from.len() as _, 0) };
    bytes.truncate(count.max(0) as usize);
    (count >= 0 || std::io::Error::last_os_error().raw_os_error() == Some(libc::EFAULT)).then_some(bytes)
}

/// The memory that this process may use: the least of the machine's, its control groups' and its own limit.
pub fn memory_bytes() -> u64 {
    // SAFETY: the calls take no pointers.
    let [pages, page] = [libc::_SC_PHYS_PAGES, libc::_SC_PAGESIZE].map(|name| unsafe { libc::sysconf(name) } as u64);
    let groups = std::fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let limits = [address_limit(), control_group_limit(&groups, Path::new("/sys/fs/cgroup"))];
    limits.into_iter().flatten().fold(pages.saturating_mul(page), u64::min)
}

/// The lowest memory limit on the listed control groups and their ancestors.
fn control_group_limit(groups: &str, mount: &Path) -> Option<u64> {
    let files = groups.lines().filter_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (folder, file) = match controllers {
            "" => ("", "memory.max"),
            _ if controllers.split(',').any(|name| name == "memory") => ("memory", "memory.limit_in_bytes"),
            _ => return None,
        };
        // A container sees its own group at the mount point, but that group's full path in the list.
        let root = mount.join(folder);
        let mut tails = group.match_indices('/').map(|(slash, _)| &group[slash + 1..]);
        let visible = tails.find(|tail| root.join(tail).is_dir()).unwrap_or("");
        Some(Path::new(visible).ancestors().map(move |group| root.join(group).join(file)))
    });
    files.flatten().filter_map(|file| read_number(&file, "")).min()
}

fn read_number(file: &Path, unit: &str) -> Option<u64> {
    std::fs::read_to_string(file).ok()?.trim().strip_suffix(unit)?.parse().ok()
}

/// The size of the outermost data cache.
pub fn cache_bytes() -> Option<u64> {
    let size = |index| read_number(format!("/sys/devices/system/cpu/cpu0/cache/index{index}/size").as_ref(), "K");
    (0..).map_while(size).max().map(|kibibytes| kibibytes << 10)
}

pub fn clock_megahertz() -> Option<u32> {
    let from_cpu_list = || {
        use io::BufRead;
        let mut lines = io::BufReader::new(std::fs::File::open("/proc/cpuinfo").ok()?).lines().map_while(Result::ok);
        let line = lines.find(|line| line.starts_with("cpu MHz"))?;
        line.split([':', '.']).nth(1)?.trim().parse().ok()
    };
    let kilohertz = read_number("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq".as_ref(), "");
    kilohertz.map(|kilohertz| (kilohertz / 1000) as u32).or_else(from_cpu_list)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lowest_limit_among_a_groups_ancestors_counts() {
        let mount = std::env::temp_dir().join(format!("cranecl-cgroup-{}", std::process::id()));
        for (file, text) in [
            ("job/memory.max", "3000\n"),
            ("job/step/memory.max", "max\n"),
            ("memory/memory.limit_in_bytes", "2000\n"),
            ("memory/inner/memory.limit_in_bytes", "1000\n"),
            ("memory/inner/step/memory.limit_in_bytes", "9000\n"),
        ] {
            std::fs::create_dir_all(mount.join(file).parent().unwrap()).unwrap();
            std::fs::write(mount.join(file), text).unwrap();
        }
        assert_eq!(control_group_limit("0::/job/step\n", &mount), Some(3000));
        assert_eq!(control_group_limit("4:cpu:/job\n3:memory:/not/mounted\n", &mount), Some(2000));
        assert_eq!(control_group_limit("3:memory:/docker/1f2e/inner/step\n", &mount), Some(1000));
        assert_eq!(control_group_limit("0::/other\n", &mount), None);
        std::fs::remove_dir_all(mount).unwrap();
    }
}
