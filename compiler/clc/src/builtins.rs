//! The table of built-in functions. It is sorted text that is searched in place, so having it costs nothing.
//!
//! Each line is one overload: its mangled name, a tab, its result type, a tab and `lanewise` if it serves vectors, and
//! a tab and its [`Gate`] if it has one.

use crate::dialect::Gate;
use crate::types::{Signature, Types};

/// The declarations of the built-in functions: the [`crate::Output::declarations`] of the library.
#[derive(Clone, Copy, Debug)]
pub struct Builtins<'a>(&'a str);

pub(crate) struct Overload {
    pub signature: Signature,
    pub is_lanewise: bool,
    pub gate: Gate,
}

impl<'a> Builtins<'a> {
    pub const fn new(declarations: &'a str) -> Self {
        Self(declarations)
    }

    pub(crate) fn line(mangled: &str, result: &str, is_lanewise: bool, gate: &Gate) -> String {
        let fields = [mangled, result, if is_lanewise { "lanewise" } else { "" }, &gate.to_string()];
        Vec::from_iter(fields.into_iter().filter(|field| !field.is_empty())).join("\t") + "\n"
    }

    fn lines_starting_with(self, prefix: String) -> impl Iterator<Item = &'a str> {
        let bytes = self.0.as_bytes();
        // Both are always at the start of a line.
        let (mut low, mut high) = (0, bytes.len());
        while low < high {
            let before_middle = &bytes[low..low.midpoint(high)];
            let start = before_middle.iter().rposition(|&byte| byte == b'\n').map_or(low, |newline| low + newline + 1);
            if &bytes[start..] < prefix.as_bytes() {
                low = self.0[start..].find('\n').map_or(bytes.len(), |newline| start + newline + 1);
            } else {
                high = start;
            }
        }
        self.0[low..].lines().take_while(move |line| line.starts_with(&prefix))
    }

    pub(crate) fn has(self, mangled: &str, result: &str) -> bool {
        self.lines_starting_with(format!("{mangled}\t")).any(|line| line.split('\t').nth(1) == Some(result))
    }

    pub(crate) fn has_name(self, name: &str) -> bool {
        self.lines_starting_with(format!("{name}(")).next().is_some()
    }

    pub(crate) fn overloads(self, name: &str, types: &mut Types) -> Vec<Overload> {
        let parse = |line: &str| {
            let (parameters, rest) = line[name.len() + 1..].split_once(")\t")?;
            let parameters = parameters.split_terminator(',').map(|text| types.parse(text)).collect::<Option<_>>()?;
            let (result, rest) = rest.split_once('\t').unwrap_or((rest, ""));
            let lanewise = rest.strip_prefix("lanewise");
            let signature = Signature { parameters, result: types.parse(result)? };
            Some(Overload { signature, is_lanewise: lanewise.is_some(), gate: Gate::parse(lanewise.unwrap_or(rest))? })
        };
        self.lines_starting_with(format!("{name}(")).filter_map(parse).collect()
    }

    pub(crate) fn names(self) -> impl Iterator<Item = &'a str> {
        let mut last = "";
        let names = self.0.lines().filter_map(|line| Some(line.split_once('(')?.0));
        names.filter(move |name| std::mem::replace(&mut last, name) != *name)
    }
}
