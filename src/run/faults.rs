//! The faults that checking found in all processes, and whether they fail the run.

use super::records::{Fault, Records};
use crate::text::{complain, count, plain};
use std::collections::BTreeMap;

/// Each place once, with the sum of its counts.
pub fn distinct(records: &Records) -> Vec<(&Fault, u64)> {
    let mut faults = BTreeMap::<_, (&Fault, u64)>::new();
    for fault in &records.faults {
        let key = (fault.place.as_ref().ok_or(&fault.message), &fault.kind, &fault.level, fault.fails);
        let (_, total) = faults.entry(key).or_insert((fault, 0));
        *total = total.saturating_add(fault.count);
    }
    faults.into_values().collect()
}

/// Lists those that fail the run, as a test runner may have swallowed the reports. Tells whether there are none.
pub fn judge(faults: &[(&Fault, u64)]) -> bool {
    let failing = Vec::from_iter(faults.iter().map(|&(fault, _)| fault).filter(|fault| fault.fails));
    if !failing.is_empty() {
        complain(format_args!("the run has {}:", count(failing.len() as u64, "fault", "faults")));
    }
    for Fault { kind, message, kernel, place, .. } in &failing {
        let kernel = kernel.as_ref().map_or(String::new(), |kernel| format!(" in kernel '{kernel}'"));
        let place = place.as_ref().map_or(String::new(), |place| format!(" at {}:{}", place.file, place.line));
        complain(plain(format_args!("  {kind}{kernel}{place}: {message}")));
    }
    failing.is_empty()
}
