//! A kernel's machine code, made when a launch first needs it and kept for others like it.

use crate::generate::{Generated, Goal, generate};
use crate::{Kernel, LaunchError};
use cranecl_machine::MachineCode;
use cranecl_passes::abi::ArenaSize;
use cranecl_passes::{Effort, Report, Specialisation};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};
use std::time::{Duration, Instant};

/// Beyond this many, the oldest is forgotten. Making it again waits, like the first time, until that is repaid.
const MAX_VARIANTS: usize = 64;

pub(crate) struct Code {
    pub machine: MachineCode,
    pub arena: ArenaSize,
}

pub(crate) struct Variant {
    specialisation: Specialisation,
    code: OnceLock<Result<Arc<Code>, LaunchError>>,
    /// What launches have spent in quick code for want of this.
    missed_nanos: AtomicU64,
    /// See [`Self::meets_new_magnitude`].
    magnitudes: AtomicU64,
}

#[derive(Default)]
pub(crate) struct Variants(RwLock<Vec<Arc<Variant>>>);

impl Variants {
    pub fn get(&self, specialisation: Specialisation) -> Arc<Variant> {
        let find = |all: &[Arc<Variant>], wanted: &Specialisation| {
            all.iter().find(|known| known.specialisation == *wanted).cloned()
        };
        if let Some(known) = find(&self.0.read().unwrap_or_else(PoisonError::into_inner), &specialisation) {
            return known;
        }
        let mut all = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if all.len() >= MAX_VARIANTS {
            // Those that no launch has come to need cost nothing to forget.
            all.retain(|variant| variant.is_made() || Arc::strong_count(variant) > 1);
        }
        if all.len() >= MAX_VARIANTS {
            all.remove(0);
        }
        find(&all, &specialisation).unwrap_or_else(|| {
            all.push(Arc::new(Variant {
                specialisation,
                code: OnceLock::new(),
                missed_nanos: AtomicU64::new(0),
                magnitudes: AtomicU64::new(0),
            }));
            all[all.len() - 1].clone()
        })
    }
}

impl Variant {
    pub fn is_made(&self) -> bool {
        self.code.get().is_some()
    }

    pub fn ready(&self) -> Option<&Code> {
        self.code.get()?.as_deref().ok()
    }

    /// Threads that ask at once share one compilation.
    pub fn code(&self, kernel: &Kernel) -> Result<Arc<Code>, LaunchError> {
        let make = || {
            let start = Instant::now();
            let outcome = generate(kernel, &self.specialisation, Goal::Code);
            let Generated { lowered, machine } =
                outcome.inspect_err(|error| log(kernel, || format!("making code failed: {error:?}")))?;
            let machine = machine.expect("code was asked for");
            if let Some(announce) = kernel.shared.settings.announce {
                announce(&kernel.name, machine.code());
            }
            if let Some(timer) = kernel.shared.settings.timer {
                timer(&kernel.name, tier(&self.specialisation), start.elapsed());
            }
            log_report(kernel, &self.specialisation, &lowered.report, machine.bytes);
            Ok(Arc::new(Code { machine, arena: lowered.arena }))
        };
        self.code.get_or_init(make).clone()
    }

    /// Given the top bits of a launch's integers, tells whether this is the first launch or one of those is new.
    pub fn meets_new_magnitude(&self, top_bits: u64) -> bool {
        (top_bits | 1) & !self.magnitudes.fetch_or(top_bits | 1, Ordering::Relaxed) != 0
    }

    /// Counts time spent in quick code. Tells the one caller that takes the total past `patience`.
    pub fn note_missed(&self, time: Duration, patience: Duration) -> bool {
        let [time, patience] = [time, patience].map(|span| span.as_nanos() as u64);
        let before = self.missed_nanos.fetch_add(time, Ordering::Relaxed);
        before < patience && before + time >= patience
    }
}

fn tier(specialisation: &Specialisation) -> &'static str {
    if specialisation.effort == Effort::Quick { "quick" } else { "optimised" }
}

fn log(kernel: &Kernel, line: impl FnOnce() -> String) {
    if let Some(log) = kernel.shared.settings.log {
        log(&format!("kernel {}: {}", kernel.name, line()));
    }
}

fn log_report(kernel: &Kernel, specialisation: &Specialisation, report: &Report, bytes: usize) {
    log(kernel, || {
        let stages = report.stages.iter().map(|(stage, time)| format!("{stage} {:.2} ms", time.as_secs_f64() * 1e3));
        let tier = tier(specialisation);
        format!("{bytes} bytes of {tier} code ({})", stages.collect::<Vec<_>>().join(", "))
    });
    if kernel.shared.settings.log.is_some() && specialisation.effort != Effort::Quick {
        crate::listing::explanation(kernel, report).lines().for_each(|line| log(kernel, || line.into()));
    }
}
