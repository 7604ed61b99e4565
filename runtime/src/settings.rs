//! The `CRANECL_*` environment variables. They are read here, once.

use crate::log::{self, Level};
use cranecl_compiler::Backend;
use cranecl_compiler::check::{Kind, Kinds};
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

const MAX_THREADS: usize = 1024;
const BACKENDS: [(&str, Backend); 4] = [
    ("best", Backend::Best),
    ("cranelift", Backend::Cranelift),
    ("scalar", Backend::Scalar),
    ("interpreter", Backend::Interpreter),
];
const LEVELS: [(&str, Level); 6] = [
    ("off", Level::Off),
    ("error", Level::Error),
    ("info", Level::Info),
    ("debug", Level::Debug),
    ("0", Level::Off),
    ("1", Level::Info),
];

#[derive(Debug, Default, PartialEq)]
pub struct Settings {
    pub threads: Option<usize>,
    pub log: Level,
    pub backend: Backend,
    pub records: Option<PathBuf>,
    pub timeout: Option<Duration>,
    pub checks: Kinds,
    pub suppressions: Option<PathBuf>,
    /// Whether faults leave the exit status alone.
    pub only_reports: bool,
    pub pedantic: bool,
}

impl Settings {
    pub fn get() -> &'static Self {
        static SETTINGS: LazyLock<Settings> = LazyLock::new(|| {
            let (settings, complaints) = Settings::read(|name| std::env::var_os(name));
            complaints.iter().for_each(log::print);
            settings
        });
        &SETTINGS
    }

    /// Gives the settings, and a message for each bad value, whose setting keeps its default.
    fn read(variable: impl Fn(&str) -> Option<OsString>) -> (Self, Vec<String>) {
        let mut reader = Reader { variable, complaints: Vec::new() };
        let kinds = Kind::ALL.map(Kind::name).join(", ");
        let settings = Self {
            threads: reader.parsed("CRANECL_THREADS", &format!("a number from 1 to {MAX_THREADS}"), |text| {
                text.parse().ok().filter(|threads| (1..=MAX_THREADS).contains(threads))
            }),
            log: reader.one_of("CRANECL_LOG", &LEVELS),
            backend: reader.one_of("CRANECL_BACKEND", &BACKENDS),
            records: reader.path("CRANECL_RECORDS"),
            checks: reader
                .parsed("CRANECL_CHECK", &format!("all, or some of {kinds} with commas between"), Kinds::parse)
                .unwrap_or_default(),
            suppressions: reader.path("CRANECL_SUPPRESS"),
            only_reports: reader.one_of("CRANECL_ON_FAULT", &[("fail", false), ("report", true)]),
            pedantic: reader.one_of("CRANECL_PEDANTIC", &[("0", false), ("1", true)]),
            timeout: reader.parsed("CRANECL_TIMEOUT", "a number of seconds above 0", |text| {
                Duration::try_from_secs_f64(text.parse().ok()?).ok().filter(|timeout| !timeout.is_zero())
            }),
        };
        (settings, reader.complaints)
    }
}

struct Reader<F> {
    variable: F,
    complaints: Vec<String>,
}

impl<F: Fn(&str) -> Option<OsString>> Reader<F> {
    fn raw(&self, name: &str) -> Option<OsString> {
        (self.variable)(name).filter(|value| !value.is_empty())
    }

    /// The host may change its working folder later.
    fn path(&self, name: &str) -> Option<PathBuf> {
        self.raw(name).map(|path| std::path::absolute(&path).unwrap_or(path.into()))
    }

    fn parsed<T>(&mut self, name: &str, valid: &str, parse: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let raw = self.raw(name)?;
        let value = raw.to_str().and_then(parse);
        if value.is_none() {
            self.complaints.push(format!("{name} is {raw:?}, which is ignored: it must be {valid}"));
        }
        value
    }

    fn one_of<T: Copy + Default>(&mut self, name: &str, choices: &[(&str, T)]) -> T {
        let words: Vec<_> = choices.iter().map(|choice| choice.0).collect();
        let choose = |text: &str| choices.iter().find(|choice| choice.0 == text).map(|choice| choice.1);
        self.parsed(name, &format!("one of {}", words.join(", ")), choose).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(variables: &[(&str, &str)]) -> (Settings, Vec<String>) {
        Settings::read(|name| variables.iter().find(|variable| variable.0 == name).map(|variable| variable.1.into()))
    }

    #[test]
    fn good_values_are_taken() {
        let (settings, complaints) = read(&[
            ("CRANECL_THREADS", "3"),
            ("CRANECL_LOG", "1"),
            ("CRANECL_BACKEND", "scalar"),
            ("CRANECL_RECORDS", "/records"),
            ("CRANECL_TIMEOUT", "0.25"),
            ("CRANECL_CHECK", "races, api"),
            ("CRANECL_SUPPRESS", "/known"),
            ("CRANECL_ON_FAULT", "report"),
            ("CRANECL_PEDANTIC", "1"),
        ]);
        let expected = Settings {
            threads: Some(3),
            log: Level::Info,
            backend: Backend::Scalar,
            records: Some("/records".into()),
            timeout: Some(Duration::from_millis(250)),
            checks: [Kind::Races, Kind::Api].into_iter().collect(),
            suppressions: Some("/known".into()),
            only_reports: true,
            pedantic: true,
        };
        assert_eq!((settings, complaints), (expected, vec![]));
    }

    #[test]
    fn bad_values_are_ignored_with_a_message_that_names_the_valid_ones() {
        let (settings, complaints) = read(&[
            ("CRANECL_THREADS", "0"),
            ("CRANECL_LOG", ""),
            ("CRANECL_BACKEND", "llvm"),
            ("CRANECL_TIMEOUT", "-1"),
        ]);
        assert_eq!(settings, Settings::default());
        assert_eq!(
            complaints,
            [
                r#"CRANECL_THREADS is "0", which is ignored: it must be a number from 1 to 1024"#,
                r#"CRANECL_BACKEND is "llvm", which is ignored: it must be one of best, cranelift, scalar, interpreter"#,
                r#"CRANECL_TIMEOUT is "-1", which is ignored: it must be a number of seconds above 0"#,
            ]
        );
    }
}
