//! Reasons why "no fault was found" may not mean that there is none.

use super::records::{Kernel, Process, Records};
use crate::os;
use crate::text::count;

/// How a build's log starts after a failure of the compiler's own.
const INTERNAL_ERROR: &str = "error: internal error in cranecl";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    Warning,
    /// The result says nothing, but the status is left alone.
    Tolerated,
    Failure,
}

pub struct Gap {
    pub severity: Severity,
    pub text: String,
}

/// What the command line asks of the records.
#[derive(Clone, Copy)]
pub struct Demands {
    /// Whether a verdict rests on them, even if they show no checking.
    pub are_judged: bool,
    /// What it means if kernels ran and none was checked. Absent if checking was not asked for.
    pub if_all_unchecked: Option<Severity>,
}

pub fn find(records: &Records, demands: Demands) -> Vec<Gap> {
    let mut gaps = Vec::new();
    let mut add = |severity, text| gaps.push(Gap { severity, text });
    let if_incomplete = if demands.are_judged || records.show_checking { Severity::Failure } else { Severity::Warning };
    if records.are_some_lost {
        add(if_incomplete, "some records were lost: a process could not write them, or they were removed".into());
    }
    if let lines @ 1.. = records.damaged_lines {
        add(if_incomplete, format!("{} of the records could not be read", count(lines, "line", "lines")));
    }

    if records.faults.iter().any(|fault| fault.kind == "unchecked") {
        add(Severity::Failure, "checking could not be done in full".into());
    }
    let checked_builds = records.builds.iter().filter(|(process, _)| process.shows_checking());
    let broken = checked_builds.filter(|(_, build)| build.log.lines().any(|line| line.starts_with(INTERNAL_ERROR)));
    if let builds @ 1.. = broken.count() as u64 {
        add(Severity::Failure, format!("{} met an internal error of cranecl's", count(builds, "build", "builds")));
    }

    let total = |is_checked: bool, launches: fn(&Process, &Kernel) -> u64| {
        let kernels = records.kernels.iter().filter(|(process, _)| process.may_be_checked() == is_checked);
        kernels.map(|(process, kernel)| launches(process, kernel)).fold(0, u64::saturating_add)
    };
    // A launch's faults are reported when it ends.
    let checked = total(true, |_, kernel| kernel.launches.saturating_sub(kernel.running));
    let cut_short = total(true, |process, kernel| if os::is_running(process.pid) { 0 } else { kernel.running });
    let unchecked = total(false, |_, kernel| kernel.launches);
    let launches = |number| count(number, "launch", "launches");
    if cut_short > 0 {
        add(Severity::Warning, format!("{} did not end, and may have had faults", launches(cut_short)));
    }
    match (demands.if_all_unchecked, checked, unchecked) {
        (None, ..) | (_, 1.., 0) => {}
        (_, 1.., _) => add(Severity::Warning, format!("{} ran with checking off", launches(unchecked))),
        (Some(severity), 0, 1..) => {
            add(severity, format!("nothing was checked: {} ran with checking off", launches(unchecked)));
        }
        // A job may rightly have no kernel to run. `--strict` is for those that may not.
        (Some(_), 0, 0) => {
            add(Severity::Tolerated, "nothing was checked: no kernel ran to its end on this driver".into());
        }
    }
    gaps
}
