//! Taking turns at a file with other processes.

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::{Duration, Instant};

/// A holder that is stopped, as in a debugger, must not hang the others.
const PATIENCE: Duration = Duration::from_secs(60);
const LONGEST_PAUSE: Duration = Duration::from_millis(20);

pub struct Lock(pub(crate) File);

impl Lock {
    /// Makes the file if it is missing.
    pub fn new(path: &Path) -> io::Result<Self> {
        let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        let (start, mut pause) = (Instant::now(), Duration::from_micros(20));
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Self(file)),
                Err(TryLockError::Error(error)) => return Err(error),
                Err(TryLockError::WouldBlock) if start.elapsed() < PATIENCE => std::thread::sleep(pause),
                Err(TryLockError::WouldBlock) => {
                    return Err(io::Error::new(ErrorKind::TimedOut, "another process keeps it locked"));
                }
            }
            pause = LONGEST_PAUSE.min(2 * pause);
        }
    }
}

impl Drop for Lock {
    /// Closing would not do, as a child that was forked meanwhile has the file open too.
    fn drop(&mut self) {
        _ = self.0.unlock();
    }
}
