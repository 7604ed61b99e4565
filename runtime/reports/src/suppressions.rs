//! Files of known faults, as `docs/checking.md` describes them: `KIND KERNEL [FILE] [| CODE]` on each line.

use crate::sources::{characters, lines, skeleton};
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

/// Stands for the kind in an entry that lets a kernel ignore its buffers' flags.
pub const ACCESS: &str = "access";
/// Stands for the kernel of a fault that has none.
pub const NO_KERNEL: &str = "-";
const BUILT_IN: [(&str, &str); 1] = [("@pyopencl", include_str!("../suppressions/pyopencl.txt"))];

pub fn is_built_in(name: &Path) -> bool {
    BUILT_IN.iter().any(|(known, _)| name == Path::new(known))
}

/// The files in a value of `CRANECL_SUPPRESS`. One file's name may hold what separates a list.
pub fn listed_in(value: &OsStr) -> Vec<PathBuf> {
    if Path::new(value).is_file() { vec![value.into()] } else { std::env::split_paths(value).collect() }
}

pub fn read(name: &Path) -> io::Result<String> {
    match BUILT_IN.iter().find(|(known, _)| name == Path::new(known)) {
        Some(&(_, text)) => Ok(text.into()),
        None => Ok(String::from_utf8_lossy(&std::fs::read(name)?).into()),
    }
}

/// What entries are compared with. Parts that a fault lacks are empty.
#[derive(Clone, Copy)]
pub struct Fault<'a> {
    pub kind: &'a str,
    pub kernel: &'a str,
    pub file: &'a str,
    /// Its line of source, or if it has no place its message.
    pub text: &'a str,
}

impl Fault<'_> {
    /// The narrowest entry that covers it.
    pub fn entry(self) -> String {
        let word = |text: &str| {
            text.replace(|each: char| each.is_whitespace() || each.is_control() || matches!(each, '#' | '|'), "*")
        };
        let kernel = if self.kernel.is_empty() { NO_KERNEL } else { self.kernel };
        let words = [self.kind, &word(kernel), &word(&self.file.replace('\\', "/"))].join(" ");
        let text = self.text.trim().replace(char::is_control, " ");
        if text.is_empty() { words.trim_end().into() } else { format!("{} | {text}", words.trim_end()) }
    }
}

#[derive(Debug)]
pub struct Entry {
    pub line: usize,
    /// As it is written.
    pub text: String,
    kind: String,
    kernel: String,
    file: Option<String>,
    code: Option<String>,
}

impl Entry {
    pub fn has_kind(&self, kind: &str) -> bool {
        matches(&self.kind, "*", kind)
    }

    fn has_kernel(&self, kernel: &str) -> bool {
        matches(&self.kernel, "*", kernel) || (kernel.is_empty() && self.kernel == NO_KERNEL)
    }

    pub fn covers(&self, fault: Fault) -> bool {
        let is_in = |file: &String| matches(&format!("*/{file}"), "*", &format!("/{}", fault.file.replace('\\', "/")));
        self.has_kind(fault.kind)
            && self.has_kernel(fault.kernel)
            && self.file.as_ref().is_none_or(is_in)
            && self.code.as_ref().is_none_or(|code| matches(code, "...", &characters(&skeleton(fault.text))))
    }

    /// Whether the kernel may write read-only buffers and read write-only ones.
    pub fn allows_access(&self, kernel: &str) -> bool {
        (self.has_kind(ACCESS) || self.has_kind("memory"))
            && self.has_kernel(kernel)
            && (&self.file, &self.code) == (&None, &None)
    }
}

/// Also gives a complaint for each line that is left out.
pub fn parse(text: &str, kinds: &[&str]) -> (Vec<Entry>, Vec<String>) {
    let (mut entries, mut complaints) = (Vec::new(), Vec::new());
    for (line, whole) in (1..).zip(lines(text)) {
        let (head, tail) = whole.split_at(whole.find(['#', '|']).unwrap_or(whole.len()));
        let (words, code) = (Vec::from_iter(head.split_whitespace()), tail.strip_prefix('|'));
        let is_known = |kind: &str| kinds.iter().any(|known| matches(kind, "*", known));
        match (&words[..], code) {
            ([], None) => {}
            (&[kind, kernel, ref file @ ..], _)
                if file.len() <= 1 && (is_known(kind) || (kind, file.len(), code) == (ACCESS, 0, None)) =>
            {
                entries.push(Entry {
                    line,
                    text: if code.is_some() { whole } else { head }.trim().into(),
                    kind: kind.into(),
                    kernel: kernel.into(),
                    file: file.first().map(|&file| file.into()),
                    code: code.map(|code| characters(&skeleton(code))),
                });
            }
            _ => complaints.push(format!(
                "line {line} is ignored: it must be a kind ({} or *), a kernel's name, and at most a file and '| CODE'",
                kinds.join(", ")
            )),
        }
    }
    (entries, complaints)
}

fn matches(pattern: &str, wildcard: &str, text: &str) -> bool {
    let Some((first, rest)) = pattern.split_once(wildcard) else { return pattern == text };
    let (middle, last) = rest.rsplit_once(wildcard).unwrap_or(("", rest));
    let inner = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    inner
        .and_then(|inner| middle.split(wildcard).try_fold(inner, |rest, piece| Some(rest.split_once(piece)?.1)))
        .is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    const KINDS: [&str; 3] = ["memory", "races", "api"];

    #[test]
    fn a_star_stands_for_any_text() {
        for (pattern, text) in [("*", ""), ("scan", "scan"), ("scan_*", "scan_up"), ("*a*b*", "xaybz"), ("a*a", "aa")] {
            assert!(matches(pattern, "*", text), "{pattern} {text}");
        }
        for (pattern, text) in [("scan", "scan_up"), ("a*a", "a"), ("*a*b*", "ba")] {
            assert!(!matches(pattern, "*", text), "{pattern} {text}");
        }
    }

    #[test]
    fn a_bad_line_is_named_and_the_others_hold() {
        let (entries, complaints) =
            parse("\u{feff}# known\r\nrace k\r\n\r\napi * # a | b\r\nmemory\r\naccess k | x", &KINDS);
        assert_eq!(Vec::from_iter(entries.iter().map(|entry| (entry.line, &entry.text[..]))), [(4, "api *")]);
        assert_eq!(Vec::from_iter(complaints.iter().map(|complaint| &complaint[..6])), ["line 2", "line 5", "line 6"]);
    }

    #[test]
    fn a_written_entry_covers_its_fault_and_no_other() {
        let fault = Fault { kind: "races", kernel: "k", file: "my #1/a.cl", text: "\t*p = a | b * c; // why" };
        let [entry] = parse(&fault.entry(), &KINDS).0.try_into().unwrap();
        assert!(entry.covers(Fault { file: "/root/my #1/a.cl", text: "*p=a|b*c;", ..fault }));
        for other in [
            Fault { kind: "memory", ..fault },
            Fault { kernel: "k2", ..fault },
            Fault { file: "/dummy #1/a.cl", ..fault },
            Fault { text: "*p = a | b + c;", ..fault },
        ] {
            assert!(!entry.covers(other), "{}", other.entry());
        }
    }
}
