//! Keeps the driver's work apart from the thread that it borrows: that thread's stack may be small, its
//! floating-point mode may be anything, and a panic must not reach it.

use crate::LaunchError;
use corosensei::stack::DefaultStack;
use std::any::Any;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};

/// A stack that the current thread can switch to. Only the pages that are touched take memory.
pub struct Stack(DefaultStack);

impl Stack {
    pub fn new(bytes: usize) -> Result<Self, LaunchError> {
        DefaultStack::new(bytes).map(Self).map_err(|_| LaunchError::OutOfMemory)
    }

    /// Calls `work` on this stack. A panic becomes an internal error.
    pub fn run<T>(&mut self, work: impl FnOnce() -> T) -> Result<T, LaunchError> {
        corosensei::on_stack(&mut self.0, || catching_panics(work))
    }
}

fn catching_panics<T>(work: impl FnOnce() -> T) -> Result<T, LaunchError> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| LaunchError::Internal(panic_message(&*panic)))
}

fn panic_message(panic: &(dyn Any + Send)) -> String {
    let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
    text.unwrap_or("a panic without a message").to_owned()
}

/// Calls `work` on a stack that is large enough to compile on, in the default floating-point mode.
pub fn isolated<T>(work: impl FnOnce() -> T) -> Result<T, LaunchError> {
    thread_local!(static IS_ISOLATED: Cell<bool> = const { Cell::new(false) });
    let _mode = DefaultFloatMode::enter();
    // One copy of the work's code serves every way of calling it.
    let (mut work, mut output) = (Some(work), None);
    let work: &mut dyn FnMut() = &mut || output = work.take().map(|work| work());
    if IS_ISOLATED.replace(true) {
        catching_panics(work)?;
    } else {
        let result = on_compilers_stack(work);
        IS_ISOLATED.set(false);
        result?;
    }
    Ok(output.expect("the work has returned"))
}

/// Where address space is limited, one stack is kept, and threads take turns on it if room is short. So a program that
/// was built can be compiled at its launch, whatever has been allocated since and however many threads compile.
fn on_compilers_stack(work: &mut dyn FnMut()) -> Result<(), LaunchError> {
    const BYTES: usize = cranecl_clc::STACK_BYTES;
    static KEPT: Mutex<Option<Stack>> = Mutex::new(None);
    /// The process that last took the lock. If that is an ancestor, its thread is not here to give it back.
    static TAKER: AtomicU32 = AtomicU32::new(0);
    let Some(room) = address_room() else { return Stack::new(BYTES)?.run(work) };
    let mut kept = match KEPT.try_lock() {
        Ok(kept) => kept,
        Err(_) if room < 2 * BYTES as u64 && TAKER.load(Ordering::Relaxed) == std::process::id() => {
            KEPT.lock().unwrap_or_else(PoisonError::into_inner)
        }
        Err(_) => return Stack::new(BYTES)?.run(work),
    };
    TAKER.store(std::process::id(), Ordering::Relaxed);
    match &mut *kept {
        Some(stack) => stack.run(work),
        none => none.insert(Stack::new(BYTES)?).run(work),
    }
}

/// What `ulimit -v` allows this process, if it is limited.
#[cfg(unix)]
pub fn address_limit() -> Option<u64> {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: `limit` is writable.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) };
    (limit.rlim_cur != libc::RLIM_INFINITY).then_some(limit.rlim_cur)
}

#[cfg(not(unix))]
pub fn address_limit() -> Option<u64> {
    None
}

/// How much more this process may map, if that is limited.
pub fn address_room() -> Option<u64> {
    let limit = address_limit()?;
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let size = status.lines().find_map(|line| line.strip_prefix("VmSize:")?.strip_suffix("kB")?.trim().parse().ok());
    Some(limit.saturating_sub(size.unwrap_or(0_u64) << 10))
}

/// While this lives, its thread rounds to nearest, keeps denormals and traps on nothing. Afterwards the thread has
/// its former mode and exception flags.
pub struct DefaultFloatMode(float_state::State);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Denormals {
    #[default]
    Kept,
    /// Results become zero, on processors where denormals are slow.
    MayBeFlushed,
}

impl DefaultFloatMode {
    pub fn enter() -> Self {
        Self::with(Denormals::Kept)
    }

    pub fn with(denormals: Denormals) -> Self {
        let saved = float_state::read();
        let wanted = if denormals == Denormals::Kept { float_state::DEFAULT } else { float_state::FLUSHING };
        if !float_state::has_same_mode(saved, wanted) {
            float_state::write(wanted);
        }
        Self(saved)
    }
}

impl Drop for DefaultFloatMode {
    fn drop(&mut self) {
        // Writing the register is much slower than reading it.
        if float_state::read() != self.0 {
            float_state::write(self.0);
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod float_state {
    use std::arch::asm;

    /// MXCSR.
    pub type State = u32;
    pub const DEFAULT: State = 0x1f80;
    /// Operands are left alone, as the built-in functions scale denormal arguments up.
    pub const FLUSHING: State = DEFAULT | 0x8000;
    const EXCEPTION_FLAGS: State = 0x3f;
    #[cfg(test)]
    pub const ROUND_UP: State = DEFAULT | 0x4000;

    pub fn has_same_mode(state: State, other: State) -> bool {
        (state ^ other) & !EXCEPTION_FLAGS == 0
    }

    pub fn read() -> State {
        let mut state = 0;
        // SAFETY: this writes only to `state`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut state, options(nostack, preserves_flags)) };
        state
    }

    pub fn write(state: State) {
        // SAFETY: the value is one of those above, or one that the register held before.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const state, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod float_state {
    use std::arch::asm;

    /// FPCR and FPSR.
    pub type State = (u64, u64);
    pub const DEFAULT: State = (0, 0);
    pub const FLUSHING: State = DEFAULT;
    #[cfg(test)]
    pub const ROUND_UP: State = (1 << 22, 0);

    pub fn has_same_mode((control, _): State, (other, _): State) -> bool {
        control == other
    }

    pub fn read() -> State {
        let (control, status);
        // SAFETY: this only reads two registers.
        unsafe { asm!("mrs {}, fpcr", "mrs {}, fpsr", out(reg) control, out(reg) status, options(nostack)) };
        (control, status)
    }

    pub fn write((control, status): State) {
        // SAFETY: the values are those above, or ones that the registers held before.
        unsafe { asm!("msr fpcr, {}", "msr fpsr, {}", in(reg) control, in(reg) status, options(nostack)) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::hint::black_box;

    #[test]
    fn deep_recursion_works_on_a_thread_with_a_small_stack() {
        fn depth(levels: u32) -> u32 {
            let frame = black_box([0_u8; 1024]);
            if levels == 0 { 0 } else { depth(levels - 1) + 1 + u32::from(black_box(&frame)[0]) }
        }
        let thread = std::thread::Builder::new().stack_size(64 << 10).spawn(|| isolated(|| depth(2000)));
        assert_eq!(thread.unwrap().join().unwrap(), Ok(2000));
    }

    #[test]
    fn a_panic_becomes_an_internal_error() {
        let result: Result<(), _> = isolated(|| panic!("pass {} broke", black_box(3)));
        assert_eq!(result, Err(LaunchError::Internal("pass 3 broke".into())));
    }

    #[test]
    fn the_callers_rounding_mode_is_set_aside_and_restored() {
        float_state::write(float_state::ROUND_UP);
        let sum = isolated(|| black_box(black_box(1.0_f32) + black_box(1e-10)));
        let after = float_state::read();
        float_state::write(float_state::DEFAULT);
        assert_eq!((sum, after), (Ok(1.0), float_state::ROUND_UP));
    }
}
