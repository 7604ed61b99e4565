//! The file of known faults: a kind and a kernel's name on each line, either of which may use `*`.

use cranecl_compiler::check::Kind;

#[derive(Debug, Default, PartialEq)]
pub struct Suppressions(Vec<(String, String)>);

impl Suppressions {
    /// Also gives a complaint for each line that is left out.
    pub fn parse(text: &str) -> (Self, Vec<String>) {
        let (mut rules, mut complaints) = (Vec::new(), Vec::new());
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            match Vec::from_iter(line.split('#').next().unwrap_or_default().split_whitespace())[..] {
                [] => {}
                [kind, kernel] if Kind::ALL.iter().any(|known| matches(kind, known.name())) => {
                    rules.push((kind.into(), kernel.into()));
                }
                _ => complaints.push(format!(
                    "line {number} is ignored: it must be a kind ({} or *) and a kernel's name",
                    Kind::ALL.map(Kind::name).join(", ")
                )),
            }
        }
        (Self(rules), complaints)
    }

    pub fn cover(&self, kind: Kind, kernel: &str) -> bool {
        self.0.iter().any(|(kinds, kernels)| matches(kinds, kind.name()) && matches(kernels, kernel))
    }
}

fn matches(pattern: &str, text: &str) -> bool {
    let Some((first, starred)) = pattern.split_once('*') else { return pattern == text };
    let (middle, last) = starred.rsplit_once('*').unwrap_or(("", starred));
    let inner = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    inner.and_then(|inner| middle.split('*').try_fold(inner, |rest, piece| Some(rest.split_once(piece)?.1))).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_for_any_text() {
        for (pattern, text) in [("*", ""), ("scan", "scan"), ("scan_*", "scan_up"), ("*a*b*", "xaybz"), ("a*a", "aa")] {
            assert!(matches(pattern, text), "{pattern} {text}");
        }
        for (pattern, text) in [("scan", "scan_up"), ("a*a", "a"), ("*a*b*", "ba")] {
            assert!(!matches(pattern, text), "{pattern} {text}");
        }
    }

    #[test]
    fn a_bad_line_is_named_and_the_others_hold() {
        let (rules, complaints) = Suppressions::parse("\u{feff}# known\r\nrace k\r\n\r\napi * # all\r\nmemory\r\n");
        assert_eq!(rules, Suppressions(vec![("api".into(), "*".into())]));
        assert_eq!(Vec::from_iter(complaints.iter().map(|complaint| &complaint[..6])), ["line 2", "line 5"]);
    }
}
