//! Memory for machine code: writable, then executable, never both, and unmapped when dropped.

use memmap2::{Mmap, MmapMut};

pub struct Pages(Mmap);

impl Pages {
    pub fn new(bytes: usize, fill: impl FnOnce(&mut [u8])) -> std::io::Result<Self> {
        let mut memory = MmapMut::map_anon(bytes)?;
        fill(&mut memory);
        let pages = memory.make_exec()?;
        publish(&pages);
        Ok(Self(pages))
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }
}

/// x86's instruction cache follows writes by itself.
#[cfg(not(target_arch = "aarch64"))]
fn publish(_code: &[u8]) {}

/// Makes what was written as data visible to every core's instruction fetch.
#[cfg(target_arch = "aarch64")]
fn publish(code: &[u8]) {
    use std::arch::asm;
    /// No core has shorter cache lines.
    const LINE_BYTES: usize = 16;
    // SAFETY: these instructions only clean and invalidate caches, for addresses that are mapped.
    unsafe {
        for line in code.chunks(LINE_BYTES) {
            asm!("dc cvau, {}", in(reg) line.as_ptr(), options(nostack, preserves_flags));
        }
        asm!("dsb ish", options(nostack, preserves_flags));
        for line in code.chunks(LINE_BYTES) {
            asm!("ic ivau, {}", in(reg) line.as_ptr(), options(nostack, preserves_flags));
        }
        asm!("dsb ish", options(nostack, preserves_flags));
    }
}

/// A core may still hold instructions that it fetched from these addresses before another core published new code
/// there. Each core that is about to run code drops its own, which unlike `membarrier` no sandbox can refuse.
pub fn drop_fetched_instructions() {
    #[cfg(target_arch = "aarch64")]
    // SAFETY: this only flushes the core's pipeline.
    unsafe {
        std::arch::asm!("isb", options(nostack, preserves_flags));
    }
}
