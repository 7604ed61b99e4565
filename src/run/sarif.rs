//! Faults as a SARIF 2.1.0 log, which code hosts show on the line.

use super::locate::{Found, Locator};
use super::records::{Fault, Place};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::path::Path;

/// Paths are relative to `root` where they are inside it.
pub fn log(faults: &[(&Fault, u64)], root: &Path) -> Value {
    let locator = Locator::new(root, faults.iter().map(|&(fault, _)| fault));
    let kinds = BTreeSet::from_iter(faults.iter().map(|(fault, _)| &fault.kind));
    let rules =
        kinds.iter().map(|kind| json!({ "id": kind, "shortDescription": message(&format!("cranecl's {kind} check")) }));
    json!({
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "cranecl", "version": env!("CARGO_PKG_VERSION"), "rules": Value::from_iter(rules) } },
            "columnKind": "unicodeCodePoints",
            "results": Value::from_iter(faults.iter().map(|&(fault, count)| result(fault, count, &locator))),
        }],
    })
}

fn result(fault: &Fault, count: u64, locator: &Locator) -> Value {
    let kernel = fault.kernel.as_ref().map_or(String::new(), |kernel| format!(" (in kernel '{kernel}')"));
    let location = |place: &Place| {
        let Found { path, line, column } = locator.find(place, fault.kernel.as_deref());
        let region = json!({ "startLine": line, "startColumn": column, "snippet": { "text": place.text } });
        json!({ "physicalLocation": { "artifactLocation": { "uri": uri(&path) }, "region": region } })
    };
    let related = fault.other_place.iter().zip(&fault.note).map(|(place, note)| {
        let mut related = location(place);
        related["message"] = message(note);
        related
    });
    json!({
        "ruleId": fault.kind,
        "level": fault.level,
        "message": message(&format!("{}{kernel}", fault.message)),
        "occurrenceCount": count,
        "locations": Value::from_iter(fault.place.iter().map(location)),
        "relatedLocations": Value::from_iter(related),
    })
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
