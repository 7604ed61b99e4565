//! The `CRANECL_*` environment variables, and those that `cranecl run` leaves beside the library. They are read here,
//! once.

use crate::coverage::Destination;
use crate::log::{self, Level};
use cranecl_compiler::check::{Kind, Kinds};
use cranecl_compiler::ir::ApiVersion;
use cranecl_compiler::{Backend, Extension};
use cranecl_reports::coverage::IN_RECORDS;
use cranecl_reports::suppressions;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

const MAX_THREADS: usize = 1024;
const BACKENDS: [(&str, Backend); 6] = [
    ("best", Backend::Best),
    ("avx512", Backend::X86 { extension: Extension::Avx512, lanes: None }),
    ("avx2", Backend::X86 { extension: Extension::Avx2, lanes: None }),
    ("cranelift", Backend::Cranelift),
    ("scalar", Backend::Scalar),
    ("interpreter", Backend::Interpreter),
];
const LEVELS: [(&str, Level); 7] = [
    ("off", Level::Off),
    ("error", Level::Error),
    ("perf", Level::Perf),
    ("info", Level::Info),
    ("debug", Level::Debug),
    ("0", Level::Off),
    ("1", Level::Info),
];
const VERSIONS: [(&str, ApiVersion); 3] =
    [("3.1", ApiVersion::V3_1), ("3.0", ApiVersion::V3_0), ("1.2", ApiVersion::V1_2)];

#[derive(Debug, Default, PartialEq)]
pub struct Settings {
    pub threads: Option<usize>,
    pub log: Level,
    pub backend: Backend,
    pub records: Option<PathBuf>,
    pub coverage: Option<Destination>,
    /// Where the user's kernel files are.
    pub sources: Vec<PathBuf>,
    pub trace: Option<PathBuf>,
    pub timeout: Option<Duration>,
    pub checks: Kinds,
    pub suppressions: Vec<PathBuf>,
    /// The working folder of `cranecl run`, which only its file of settings gives.
    pub run_folder: Option<PathBuf>,
    /// Whether faults leave the exit status alone.
    pub only_reports: bool,
    pub pedantic: bool,
    pub version: ApiVersion,
    /// Names and files, with commas between.
    pub devices: Option<String>,
    /// The seed.
    pub shuffle: Option<u64>,
}

impl Settings {
    #[inline]
    pub fn get() -> &'static Self {
        static SETTINGS: LazyLock<Settings> = LazyLock::new(|| {
            let complain = |error: &io::Error| log::print(format_args!("cannot read the run's settings: {error}"));
            let of_run = variables_of_run().inspect_err(complain).unwrap_or_default();
            let (settings, complaints) =
                Settings::read(|name| std::env::var_os(name).or_else(|| of_run.get(name).cloned()));
            complaints.iter().for_each(log::print);
            settings
        });
        &SETTINGS
    }

    /// Gives the settings, and a message for each bad value. That setting keeps its default, unless a misspelling
    /// would then let a job pass untested.
    fn read(variable: impl Fn(&str) -> Option<OsString>) -> (Self, Vec<String>) {
        let mut reader = Reader { variable, complaints: Vec::new() };
        let kinds = Kind::CHOICES.map(Kind::name).join(", ");
        let valid_checks = format!("off, all, or some of {kinds} with commas between");
        let settings = Self {
            threads: reader.parsed("CRANECL_THREADS", &format!("a number from 1 to {MAX_THREADS}"), |text| {
                text.parse().ok().filter(|threads| (1..=MAX_THREADS).contains(threads))
            }),
            log: reader.one_of("CRANECL_LOG", &LEVELS),
            backend: reader.one_of("CRANECL_BACKEND", &BACKENDS),
            records: reader.path("CRANECL_RECORDS"),
            coverage: reader.coverage(),
            sources: reader.paths("CRANECL_SOURCES"),
            trace: reader.path("CRANECL_TRACE"),
            checks: reader.strictly("CRANECL_CHECK", "all", &valid_checks, |text| match text {
                "off" | "0" => Some(Kinds::default()),
                kinds => Kinds::parse(kinds),
            }),
            suppressions: reader.raw("CRANECL_SUPPRESS").map_or_else(Vec::new, |list| suppressions::listed_in(&list)),
            run_folder: reader.path("CRANECL_RUN_FOLDER"),
            only_reports: reader.one_of("CRANECL_ON_FAULT", &[("fail", false), ("report", true)]),
            pedantic: reader.strictly("CRANECL_PEDANTIC", "1", "0 or 1", |text| match text {
                "off" | "0" => Some(false),
                word => (word == "1").then_some(true),
            }),
            devices: reader.raw("CRANECL_DEVICE").map(|list| list.to_string_lossy().into()),
            shuffle: reader.strictly("CRANECL_SHUFFLE", "1", "off, or a whole number", |text| match text {
                "off" => Some(None),
                seed => seed.parse().ok().map(Some),
            }),
            version: reader.one_of("CRANECL_VERSION", &VERSIONS),
            timeout: reader.parsed("CRANECL_TIMEOUT", "a number of seconds above 0", |text| {
                Duration::try_from_secs_f64(text.parse().ok()?).ok().filter(|timeout| !timeout.is_zero())
            }),
        };
        (settings, reader.complaints)
    }
}

/// Test runners such as tox pass on the loader's variable but drop ours, so a run's folder also holds them.
fn variables_of_run() -> io::Result<BTreeMap<String, OsString>> {
    let Some(library) = crate::os::library_path() else { return Ok(BTreeMap::new()) };
    match std::fs::read(library.with_extension("settings")) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(BTreeMap::new()),
        text => Ok(serde_json::from_slice(&text?)?),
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

    fn paths(&self, name: &str) -> Vec<PathBuf> {
        let list = self.raw(name).unwrap_or_default();
        std::env::split_paths(&list).filter_map(|path| std::path::absolute(path).ok()).collect()
    }

    fn coverage(&mut self) -> Option<Destination> {
        const NAME: &str = "CRANECL_COVERAGE";
        if self.raw(NAME)? != IN_RECORDS {
            return self.path(NAME).map(Destination::of_report);
        }
        let records = self.path("CRANECL_RECORDS").map(|data| Destination { data, report: None });
        self.parsed(NAME, "a file's name, unless CRANECL_RECORDS is set", |_| records)
    }

    fn parsed<T>(&mut self, name: &str, valid: &str, parse: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let raw = self.raw(name)?;
        let value = raw.to_str().and_then(parse);
        if value.is_none() {
            self.complaints.push(format!("{name} is {raw:?}, which is ignored: it must be {valid}"));
        }
        value
    }

    /// A bad value is taken as the strictest.
    fn strictly<T: Default>(&mut self, name: &str, strictest: &str, valid: &str, parse: fn(&str) -> Option<T>) -> T {
        let Some(raw) = self.raw(name) else { return T::default() };
        raw.to_str().and_then(parse).unwrap_or_else(|| {
            self.complaints.push(format!("{name} is {raw:?}, which is taken as {strictest}: it must be {valid}"));
            parse(strictest).expect("the strictest value is valid")
        })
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
            ("CRANECL_COVERAGE", "/kernels.info"),
            ("CRANECL_SOURCES", "/kernels"),
            ("CRANECL_TRACE", "/trace.json"),
            ("CRANECL_TIMEOUT", "0.25"),
            ("CRANECL_CHECK", "races, api"),
            ("CRANECL_SUPPRESS", "/known"),
            ("CRANECL_ON_FAULT", "report"),
            ("CRANECL_PEDANTIC", "1"),
            ("CRANECL_VERSION", "1.2"),
            ("CRANECL_DEVICE", "gpu,cpu"),
            ("CRANECL_SHUFFLE", "0"),
        ]);
        let expected = Settings {
            threads: Some(3),
            log: Level::Info,
            backend: Backend::Scalar,
            records: Some("/records".into()),
            coverage: Some(Destination { data: "/kernels.info.data".into(), report: Some("/kernels.info".into()) }),
            sources: vec!["/kernels".into()],
            trace: Some("/trace.json".into()),
            timeout: Some(Duration::from_millis(250)),
            checks: [Kind::Races, Kind::Api].into_iter().collect(),
            suppressions: vec!["/known".into()],
            run_folder: None,
            only_reports: true,
            pedantic: true,
            version: ApiVersion::V1_2,
            devices: Some("gpu,cpu".into()),
            shuffle: Some(0),
        };
        assert_eq!((settings, complaints), (expected, vec![]));
    }

    #[test]
    fn a_misspelling_turns_no_test_off() {
        let (settings, complaints) = read(&[("CRANECL_CHECK", "race"), ("CRANECL_PEDANTIC", "yes")]);
        assert_eq!((settings.checks, settings.pedantic), (Kinds::from_iter(Kind::ALL), true));
        assert!(complaints[0].starts_with(r#"CRANECL_CHECK is "race", which is taken as all: it must be off, all,"#));
        assert_eq!(complaints[1], r#"CRANECL_PEDANTIC is "yes", which is taken as 1: it must be 0 or 1"#);
        assert_eq!(read(&[("CRANECL_SHUFFLE", "on")]).0.shuffle, Some(1));
        assert_eq!(read(&[("CRANECL_CHECK", "0"), ("CRANECL_PEDANTIC", "off")]), (Settings::default(), vec![]));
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
                r#"CRANECL_BACKEND is "llvm", which is ignored: it must be one of best, avx512, avx2, cranelift, scalar, interpreter"#,
                r#"CRANECL_TIMEOUT is "-1", which is ignored: it must be a number of seconds above 0"#,
            ]
        );
    }
}
