//! Running code that may crash or hang.

use std::io::Write;
use std::process::ExitStatus;

/// Runs `work` in a copy of this process. Gives what it wrote, and how it ended.
#[cfg(unix)]
pub fn in_child(work: impl FnOnce(&mut dyn Write)) -> (String, ExitStatus) {
    use std::io::Read;
    use std::os::unix::process::ExitStatusExt;
    const PATIENCE_SECONDS: u32 = 120;
    let (mut reader, mut writer) = std::io::pipe().expect("a pipe can be made");
    // SAFETY: this process has one thread, as only its children compile.
    let child = unsafe { libc::fork() };
    assert!(child >= 0, "fork: {}", std::io::Error::last_os_error());
    if child == 0 {
        // SAFETY: neither call touches memory, and the child never returns into the parent's work.
        unsafe {
            libc::alarm(PATIENCE_SECONDS);
            std::panic::set_hook(Box::new(|panic| eprintln!("{panic}")));
            libc::dup2(std::os::fd::AsRawFd::as_raw_fd(&writer), libc::STDERR_FILENO);
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| work(&mut writer)));
            libc::_exit(outcome.is_err().into());
        }
    }
    drop(writer);
    let (mut written, mut status) = (Vec::new(), 0);
    reader.read_to_end(&mut written).expect("the pipe can be read");
    // SAFETY: the call writes only the status.
    unsafe { libc::waitpid(child, &mut status, 0) };
    (String::from_utf8_lossy(&written).into(), ExitStatus::from_raw(status))
}

#[cfg(unix)]
pub fn is_hang(status: ExitStatus) -> bool {
    std::os::unix::process::ExitStatusExt::signal(&status) == Some(libc::SIGALRM)
}

/// Windows can't copy a process, so there a crash ends the whole run.
#[cfg(windows)]
pub fn in_child(work: impl FnOnce(&mut dyn Write)) -> (String, ExitStatus) {
    let mut written = Vec::new();
    work(&mut written);
    (String::from_utf8_lossy(&written).into(), ExitStatus::default())
}

#[cfg(windows)]
pub fn is_hang(_status: ExitStatus) -> bool {
    false
}
