//! Where kernels keep the counts of coverage.

use cranecl_ir::coverage::Coverage;
use std::cell::Cell;

/// One program's counters. There may be many sets, whose sum is what counts.
pub trait Counters: Send + Sync {
    /// Calls `work` once, with a set that no other thread uses meanwhile.
    fn lend(&self, work: &mut dyn FnMut(&[Cell<u64>]));
}

/// Gives a program that has just been built its counters.
pub type Registrar = fn(&Coverage) -> Box<dyn Counters>;
