//! Faults as a JUnit test report, which most CI services show. A kernel without faults is a test that passed.

use super::faults::{details, title};
use super::gaps::{Gap, Severity};
use super::locate::Locator;
use super::records::{Fault, Records};
use crate::text::plain;
use anyhow::{Context, Result};
use std::collections::BTreeSet;
use std::path::Path;

/// XML has no way to write most control characters, nor these two.
fn escaped(text: &str) -> String {
    let text = plain(text).to_string().replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Clean,
    Warned,
    Failure,
    /// Of cranecl's.
    Error,
}

struct Case {
    class: String,
    name: String,
    verdict: Verdict,
    /// The first is the message.
    lines: Vec<String>,
}

impl Case {
    fn xml(&self) -> String {
        let text = Vec::from_iter(self.lines.iter().map(|line| escaped(line)));
        let problem = |tag| format!("<{tag} message=\"{}\">{}</{tag}>", text[0], text.join("\n"));
        let inside = match self.verdict {
            Verdict::Clean => String::new(),
            Verdict::Warned => format!("<system-out>warning: {}</system-out>", text.join("\n")),
            Verdict::Failure => problem("failure"),
            Verdict::Error => problem("error"),
        };
        format!(
            "  <testcase classname=\"{}\" name=\"{}\">{inside}</testcase>\n",
            escaped(&self.class),
            escaped(&self.name)
        )
    }
}

pub fn write(file: &Path, records: &Records, faults: &[(&Fault, u64)], gaps: &[Gap], locator: &Locator) -> Result<()> {
    let of_fault = |&(fault, _): &(&Fault, u64)| Case {
        class: format!("cranecl.{}", fault.kernel.as_deref().unwrap_or("host")),
        name: title(fault, locator),
        verdict: if fault.level == "warning" { Verdict::Warned } else { Verdict::Failure },
        lines: [vec![fault.message.clone()], details(fault, locator)].concat(),
    };
    let of_gap = |gap: &Gap| Case {
        class: "cranecl".into(),
        name: gap.text.clone(),
        verdict: if gap.severity == Severity::Warning { Verdict::Warned } else { Verdict::Error },
        lines: vec![gap.text.clone()],
    };
    let checked =
        records.kernels.iter().filter(|(process, kernel)| process.may_be_checked() && kernel.launches > kernel.running);
    let mut clean = BTreeSet::from_iter(checked.map(|(_, kernel)| &kernel.name));
    for kernel in records.faults.iter().filter(|fault| fault.level != "warning").flat_map(|fault| &fault.kernel) {
        clean.remove(kernel);
    }
    let of_kernel = |name: &String| Case {
        class: format!("cranecl.{name}"),
        name: format!("kernel '{name}'"),
        verdict: Verdict::Clean,
        lines: Vec::new(),
    };
    let cases = Vec::from_iter(
        faults.iter().map(of_fault).chain(gaps.iter().map(of_gap)).chain(clean.into_iter().map(of_kernel)),
    );
    let [failures, errors] =
        [Verdict::Failure, Verdict::Error].map(|it| cases.iter().filter(|case| case.verdict == it).count());
    let report = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n\
         <testsuite name=\"cranecl\" tests=\"{}\" failures=\"{failures}\" errors=\"{errors}\">\n{}</testsuite>\n</testsuites>\n",
        cases.len(),
        String::from_iter(cases.iter().map(Case::xml)),
    );
    std::fs::write(file, report).with_context(|| format!("can't write {}", file.display()))
}
