//! Errors and warnings, and their text in the build log, in the form that editors and people know from C compilers.

use crate::Options;
use crate::lexer;
use crate::source::{Coordinates, Origin, Position, Sources};
use crate::token::TokenId;
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use std::fmt::Write;

const MAX_ERRORS: usize = 20;
const MAX_WARNINGS: usize = 100;
/// Of a chain of macros or includes.
const MAX_BACKTRACE: usize = 6;
/// The bytes of a long line that are kept on each side of the caret. It is more than is shown.
const MAX_CONTEXT: usize = 400;
const MAX_MESSAGE: usize = 4000;

/// Compilation can't go on. The reason is in the log.
pub struct Stop;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
    /// What Clang refuses, and so most GPUs' compilers. It is a warning that pedantry makes an error, and `-Werror`
    /// does not.
    Unportable,
}

#[derive(Clone)]
struct Diagnostic {
    severity: Severity,
    /// The log is sorted by this, whichever phase found the fault.
    order: TokenId,
    origin: Option<Origin>,
    message: String,
    notes: Vec<(Origin, String)>,
}

#[derive(Clone)]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
    /// What a warning becomes.
    warning: Option<Severity>,
    is_pedantic: bool,
    errors: usize,
    warnings: usize,
    pub unportable: u32,
    /// The token of the last unportable construct, which several rules may find.
    last_unportable: Option<TokenId>,
    /// Whether notes have something to attach to.
    kept_last: bool,
}

impl Diagnostics {
    pub fn new(options: &Options) -> Self {
        let warning = if options.warnings_are_errors { Severity::Error } else { Severity::Warning };
        Self {
            list: Vec::new(),
            warning: (!options.no_warnings).then_some(warning),
            is_pedantic: options.pedantic,
            errors: 0,
            warnings: 0,
            unportable: 0,
            last_unportable: None,
            kept_last: false,
        }
    }

    pub fn report(&mut self, severity: Severity, order: TokenId, origin: Option<Origin>, mut message: String) {
        self.kept_last = false;
        let shown = match severity {
            Severity::Error => Some(severity),
            Severity::Warning => self.warning,
            Severity::Unportable if self.last_unportable.replace(order) == Some(order) => None,
            Severity::Unportable => {
                self.unportable += 1;
                message += " [pedantic]";
                if self.is_pedantic { Some(Severity::Error) } else { self.warning.and(Some(severity)) }
            }
        };
        let Some(severity) = shown else { return };
        let (count, most) = match severity {
            Severity::Error => (&mut self.errors, MAX_ERRORS),
            Severity::Warning | Severity::Unportable => (&mut self.warnings, MAX_WARNINGS),
        };
        if *count < most {
            *count += 1;
            self.kept_last = true;
            self.list.push(Diagnostic { severity, order, origin, message, notes: Vec::new() });
        }
    }

    /// Adds to the last report.
    pub fn note(&mut self, origin: Origin, message: String) {
        if let Some(last) = self.list.last_mut().filter(|_| self.kept_last) {
            last.notes.push((origin, message));
        }
    }

    /// Takes over, as unportable, the errors that a stricter reading of the same source had.
    pub fn excuse(&mut self, stricter: Self, reason: &str) {
        for Diagnostic { severity, order, origin, message, .. } in stricter.list {
            if severity == Severity::Error {
                self.report(Severity::Unportable, order, origin, format!("{message}; {reason}"));
            }
        }
    }

    pub fn errors(&self) -> usize {
        self.errors
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Whether further errors would go unreported.
    pub fn is_full(&self) -> bool {
        self.errors == MAX_ERRORS
    }

    pub fn into_log(mut self, sources: &Sources) -> String {
        self.list.sort_by_key(|diagnostic| diagnostic.order);
        let mut log = Log { sources, text: String::new() };
        self.list.iter().for_each(|diagnostic| log.diagnostic(diagnostic));
        if self.is_full() {
            log.text += "error: too many errors; stopping now\n";
        }
        log.text
    }
}

struct Log<'a> {
    sources: &'a Sources,
    text: String,
}

impl Log<'_> {
    fn diagnostic(&mut self, diagnostic: &Diagnostic) {
        let label = if diagnostic.severity == Severity::Error { "error" } else { "warning" };
        let Some(origin) = diagnostic.origin else { return self.message(label, &diagnostic.message) };
        let root = self.sources.root(origin);
        let includers = std::iter::successors(self.sources.included_at(root), |&at| self.sources.included_at(at));
        for includer in includers.take(MAX_BACKTRACE).collect::<Vec<_>>().into_iter().rev() {
            let Coordinates { file, line, .. } = self.sources.coordinates(includer);
            let _ =
                writeln!(self.text, "In file included from {}:{line}:", printable(self.sources.symbols.bytes(file)));
        }
        self.entry(root, label, &diagnostic.message);
        self.macro_backtrace(origin);
        for (origin, note) in &diagnostic.notes {
            self.entry(self.sources.root(*origin), "note", note);
        }
    }

    /// Outermost first. The middle of a long chain is left out.
    fn macro_backtrace(&mut self, mut origin: Origin) {
        let mut chain = Vec::new();
        while let Some(expansion) = origin.expansion.expand().map(|id| &self.sources.expansions[id]) {
            chain.push((origin.position, expansion.name));
            origin = expansion.site;
        }
        if chain.len() > MAX_BACKTRACE {
            chain.drain(MAX_BACKTRACE / 2..chain.len() - MAX_BACKTRACE / 2);
        }
        for (position, name) in chain.into_iter().rev() {
            self.entry(position, "note", &format!("expanded from macro '{}'", self.sources.symbols.text(name)));
        }
    }

    fn message(&mut self, label: &str, message: &str) {
        let _ = writeln!(self.text, "{label}: {}", printable(&message.as_bytes()[..message.len().min(MAX_MESSAGE)]));
    }

    fn entry(&mut self, position: Position, label: &str, message: &str) {
        let Coordinates { file, line, column } = self.sources.coordinates(position);
        let _ = write!(self.text, "{}:{line}:{column}: ", printable(self.sources.symbols.bytes(file)));
        self.message(label, message);

        let (before, after) = self.sources.line_around(position);
        let before = printable(&before[before.len().saturating_sub(MAX_CONTEXT)..]);
        let after = &after[..after.len().min(MAX_CONTEXT)];
        let (token, rest) = after.split_at(lexer::scan(after).1);
        let (token, rest) = (printable(token), printable(rest));
        let marked = AnnotationKind::Primary.span(before.len()..before.len() + token.len());
        let snippet = Snippet::source(before + &token + &rest).line_start(line as usize).annotation(marked);
        let _ =
            writeln!(self.text, "{}", Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet)]));
    }
}

/// Text that a terminal shows and doesn't obey.
fn printable(bytes: &[u8]) -> String {
    let shown = |character: char| match character {
        '\t' => ' ',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ if character.is_control() => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    String::from_utf8_lossy(bytes).chars().map(shown).collect()
}

/// `"; did you mean 'x'?"` for the nearest of the candidates if one is near enough, else nothing.
pub fn suggestion<T: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = T>) -> String {
    let tolerance = if name.len() <= 64 { (name.len() / 3).min(3) } else { 0 };
    let near = candidates.into_iter().filter(|candidate| candidate.as_ref().len().abs_diff(name.len()) <= tolerance);
    near.filter(|_| tolerance > 0)
        .map(|candidate| (edit_distance(name.as_bytes(), candidate.as_ref().as_bytes()), candidate))
        .filter(|(distance, _)| (1..=tolerance).contains(distance))
        .min_by_key(|(distance, _)| *distance)
        .map_or_else(String::new, |(_, best)| format!("; did you mean '{}'?", best.as_ref()))
}

/// Swapping two neighbours counts as one edit.
fn edit_distance(a: &[u8], b: &[u8]) -> usize {
    let mut rows: [Vec<usize>; 3] = std::array::from_fn(|_| (0..=b.len()).collect());
    for i in 0..a.len() {
        rows.rotate_left(1);
        let [before, previous, row] = &mut rows;
        row[0] = i + 1;
        for j in 0..b.len() {
            row[j + 1] = (previous[j] + usize::from(a[i] != b[j])).min(previous[j + 1] + 1).min(row[j] + 1);
            if i > 0 && j > 0 && a[i] == b[j - 1] && a[i - 1] == b[j] {
                row[j + 1] = row[j + 1].min(before[j - 1] + 1);
            }
        }
    }
    rows[2][b.len()]
}
