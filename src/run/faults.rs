//! The faults that checking found in all processes, and whether they fail the run.

use super::locate::Locator;
use super::records::{Fault, Place, Records};
use crate::text::{complain, count};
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

/// Lists those that fail the run in full, as a test runner may have swallowed the reports. Tells whether there are none.
pub fn judge(faults: &[(&Fault, u64)], locator: &Locator) -> bool {
    let failing = Vec::from_iter(faults.iter().map(|&(fault, _)| fault).filter(|fault| fault.fails));
    if !failing.is_empty() {
        complain(format_args!("the run has {}:", count(failing.len() as u64, "fault", "faults")));
    }
    for fault in &failing {
        complain(format_args!("  {}: {}", title(fault, locator), fault.message));
        details(fault, locator).iter().for_each(|line| complain(format_args!("    {line}")));
    }
    failing.is_empty()
}

fn position(fault: &Fault, place: &Place, locator: &Locator) -> String {
    let found = locator.find(place, fault.kernel.as_deref());
    format!("{}:{}", locator.for_reader(&found.path).display(), found.line)
}

/// Its kind, its kernel and its place.
pub fn title(fault: &Fault, locator: &Locator) -> String {
    let kernel = fault.kernel.as_ref().map_or(String::new(), |kernel| format!(" in kernel '{kernel}'"));
    let place = fault.place.as_ref().map_or(String::new(), |place| format!(" at {}", position(fault, place, locator)));
    format!("{}{kernel}{place}", fault.kind)
}

/// The lines that follow its message.
pub fn details(fault: &Fault, locator: &Locator) -> Vec<String> {
    let quote = |place: &Place| (!place.text.is_empty()).then(|| format!("| {}", place.text.trim()));
    let mut lines = Vec::from_iter(fault.place.as_ref().and_then(quote));
    lines.extend(fault.work_item.map(|[x, y, z]| format!("in work-item ({x}, {y}, {z})")));
    lines.extend(["in", "after"].iter().zip(&fault.calls).map(|(lead, call)| format!("{lead} {call}")));
    lines.extend(fault.test.iter().map(|test| format!("in the test {test}")));
    if let Some((place, note)) = fault.other_place.as_ref().zip(fault.note.as_ref()) {
        lines.push(format!("{}: {note}", position(fault, place, locator)));
        lines.extend(quote(place));
    }
    lines
}
