//! Faults as a SARIF 2.1.0 log, which code hosts show on the line. It has all that GitHub requires of one.

use super::gaps::{Gap, Severity};
use super::locate::{Found, Locator};
use super::records::{Fault, Place};
use anyhow::{Context, Result};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";

pub fn write(file: &Path, faults: &[(&Fault, u64)], gaps: &[Gap], locator: &Locator) -> Result<()> {
    let rules = BTreeSet::from_iter(faults.iter().map(|(fault, _)| fault.kind.as_str())).into_iter().map(rule);
    let level = |gap: &Gap| if gap.severity == Severity::Warning { "warning" } else { "error" };
    let notifications = gaps.iter().map(|gap| json!({ "level": level(gap), "message": message(&gap.text) }));
    let log = json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "cranecl", "version": env!("CARGO_PKG_VERSION"), "rules": Value::from_iter(rules) } },
            "invocations": [{
                "executionSuccessful": gaps.iter().all(|gap| gap.severity == Severity::Warning),
                "toolExecutionNotifications": Value::from_iter(notifications),
            }],
            "columnKind": "unicodeCodePoints",
            "results": Value::from_iter(faults.iter().map(|&(fault, count)| result(fault, count, locator))),
        }],
    });
    fs::write(file, format!("{log:#}\n")).with_context(|| format!("can't write {}", file.display()))
}

fn rule(kind: &str) -> Value {
    let (description, help) = match kind {
        "memory" => (
            "An access is out of bounds, misaligned or not allowed.",
            "Compare the index with the object's size, the work-items past the end of the data included, and the \
             buffer's flags with what the kernel does.",
        ),
        "races" => (
            "Work-items access the same memory, one of them writes, and nothing orders them.",
            "Within a group, put a barrier that fences this address space between the accesses. Between groups, use \
             atomics or another launch.",
        ),
        "barriers" => (
            "Some work-items of a group miss a barrier or an asynchronous copy, or a copy is never waited for.",
            "Move it out of branches and loops that differ between work-items, and let none return before it.",
        ),
        "uninit" => (
            "A value that was never written decides a branch or an address, or is stored in global memory.",
            "Write the variable or the buffer that the message names before it is read.",
        ),
        "arithmetic" => (
            "An integer division is by zero or overflows, or an operand of mul24 or mad24 has more than 24 bits.",
            "The result differs between devices. Test the operands first.",
        ),
        "api" => (
            "Commands are unordered, memory is in use that is mapped or that the host changes, or an object is used after its release or never released.",
            "Make the later command wait for the earlier one's event, unmap buffers before kernels use them, and \
             release each object once.",
        ),
        "portable" => (
            "The kernel works here, but relies on an order, on lock-step or on arithmetic that some GPU does not give.",
            "Let no group wait for another or read what it writes, put a sub-group barrier between lanes that share \
             memory, and use unsigned arithmetic and saturating conversions where values may be out of range.",
        ),
        "float" => (
            "An operation makes a NaN or an infinity from finite values.",
            "Look for a division by zero, an overflow, or an argument outside the function's domain.",
        ),
        "unchecked" => (
            "Checking could not be done, so faults may have been missed.",
            "This is a failure of cranecl's. Remove the cause that the message names, or check fewer kinds.",
        ),
        _ => ("A fault of a kind that a later release checks.", "See the message."),
    };
    json!({
        "id": kind,
        "shortDescription": message(&format!("cranecl's {kind} check")),
        "fullDescription": message(description),
        "help": message(help),
    })
}

fn result(fault: &Fault, count: u64, locator: &Locator) -> Value {
    let kernel = fault.kernel.as_ref().map_or(String::new(), |kernel| format!(" (in kernel '{kernel}')"));
    let is_known = |place: &&Place| !place.file.is_empty();
    let of_place = |place: &Place| {
        let mut location = location(locator.find(place, fault.kernel.as_deref()), token_length(place));
        location["physicalLocation"]["region"]["snippet"] = json!({ "text": place.text });
        location
    };
    // GitHub rejects a whole log for one result without a location.
    let of_process = || {
        let path = if fault.command.is_empty() { "program" } else { &fault.command }.into();
        location(Found { path, line: 1, column: 1 }, 1)
    };
    let related = fault.other_place.iter().filter(is_known).zip(&fault.note).map(|(place, note)| {
        let mut related = of_place(place);
        (related["id"], related["message"]) = (1.into(), message(note));
        related
    });
    json!({
        "ruleId": fault.kind,
        "level": fault.level,
        "message": message(&format!("{}{kernel}", fault.message)),
        "occurrenceCount": count,
        "locations": [fault.place.as_ref().filter(is_known).map_or_else(of_process, of_place)],
        "relatedLocations": Value::from_iter(related),
    })
}

fn location(Found { path, line, column }: Found, characters: u64) -> Value {
    let line = line.max(1);
    let region = json!({ "startLine": line, "startColumn": column, "endLine": line, "endColumn": column + characters });
    json!({ "physicalLocation": { "artifactLocation": { "uri": uri(&path) }, "region": region } })
}

/// The characters of the word that starts at the place, or else one.
fn token_length(place: &Place) -> u64 {
    let rest = place.text.get(place.column.saturating_sub(1) as usize..).unwrap_or_default();
    rest.chars().take_while(|&character| character.is_alphanumeric() || character == '_').count().max(1) as u64
}

/// SARIF reads brackets as links, and braces as placeholders.
fn message(text: &str) -> Value {
    let escaped =
        text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}");
    json!({ "text": escaped })
}

fn uri(path: &Path) -> String {
    let encode = |&byte: &u8| match byte {
        _ if std::path::is_separator(byte.into()) => "/".into(),
        _ if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let encoded: String = path.as_os_str().as_encoded_bytes().iter().map(encode).collect();
    if path.is_absolute() { format!("file:///{}", encoded.trim_start_matches('/')) } else { encoded }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn users_text_makes_no_link_and_no_other_address() {
        assert_eq!(message("[a](1) {0} \\")["text"], r"\[a\](1) {{0}} \\");
        assert_eq!(uri(Path::new("a b/é#?:.cl")), "a%20b/%C3%A9%23%3F%3A.cl");
    }
}
