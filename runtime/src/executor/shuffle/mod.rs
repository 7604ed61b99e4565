//! `CRANECL_SHUFFLE`: commands and work-groups run one at a time, in an order that follows from the seed.

mod commands;
mod groups;

pub(crate) use commands::{Commands, Urgency};
pub(crate) use groups::run_shuffled;

use crate::settings::Settings;
use std::sync::atomic::{AtomicU64, Ordering};

/// A random number that depends only on the seed and on how many were drawn before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Lot(u64);

impl Lot {
    /// Absent unless the order is shuffled. Lots are drawn as commands are enqueued, so timing has no say in them.
    pub fn draw() -> Option<Self> {
        static DRAWN: AtomicU64 = AtomicU64::new(0);
        let seed = Settings::get().shuffle?;
        Some(Self(mix(mix(seed).wrapping_add(DRAWN.fetch_add(1, Ordering::Relaxed)))))
    }

    /// Another that follows from this one, for choices that are made while a command runs.
    pub fn next(self) -> Self {
        Self(mix(self.0))
    }

    pub fn below(self, end: usize) -> usize {
        (self.0 % end as u64) as usize
    }
}

/// A step of SplitMix64. No two inputs give the same output.
fn mix(number: u64) -> u64 {
    let number = number.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let number = (number ^ number >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let number = (number ^ number >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    number ^ number >> 31
}
