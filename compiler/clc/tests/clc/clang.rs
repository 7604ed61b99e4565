//! Verdicts compared with Clang's. For a long run of the mutants, set `FUZZ_SEED` and `FUZZ_ROUNDS`.
//!
//! In `dialect/`, a case is a line and the indented lines after it. It may start with options. If it has no kernel, it
//! is the body of one.

use crate::fuzz::{pieces, setting};
use crate::support::*;
use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

/// The errors that later versions of Clang made of warnings.
const OPTIONS: &str = "-cc1 -triple spir64 -x cl -cl-std=CL1.2 -finclude-default-header -fdeclare-opencl-builtins \
                       -fsyntax-only -fno-caret-diagnostics -Werror=int-conversion -Werror=implicit-int";
/// What later versions accept, and so cranecl.
const OUTDATED_ERRORS: [&str; 3] =
    ["scalar initializer cannot be empty", "label at end of compound", "otherwise empty struct"];
/// A mutant has some words replaced by others of their group, so that most mutants parse.
const GROUPS: [&str; 7] = [
    "int|uint|long|char|bool|size_t|float|double|void|int2|int4|uint4|uchar4|float2|float4|const int|register int|S",
    "global|local|constant|private|const|static|volatile global|",
    "out|v|f|b|p|s|i|0|1|1u|1L|0.5|0.5f|'a'|true|NULL|&i|*out|(int4)1|(uchar)1|\"s\"|v.x|i++|(i, f)",
    "+|-|*|/|%|&|^|<|==|<<|>>|&&|,|=|+=|*=|<<=|? 1 :",
    "!|++|~|+ +|sizeof|(bool)|(float4)",
    "x|y|w|xy|lo|hi|s0|xx|xyz",
    "min|max|sqrt|pow|abs|any|select|dot|ctz|isnan|atomic_inc|atomic_add|vload4|convert_float4|convert_int|as_uchar4",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Verdict {
    Accepted,
    Flagged,
    Refused,
}

struct Case {
    options: String,
    source: String,
}

impl Case {
    fn new(mut text: &str) -> Self {
        let mut options = String::new();
        while let Some((option, rest)) = text.split_once(' ').filter(|_| text.starts_with('-')) {
            (options, text) = (options + " " + option, rest);
        }
        let source = if text.contains("kernel ") {
            text.into()
        } else {
            format!("kernel void k(global int *out) {{\n{text}\n}}")
        };
        Self { options, source }
    }

    fn verdict(&self) -> (Verdict, String) {
        let output = Build { options: &self.options, ..WITH_LIBRARY }.compile(&self.source);
        match (output.module, output.unportable) {
            (Some(_), 0) => (Verdict::Accepted, output.log),
            (Some(_), _) => (Verdict::Flagged, output.log),
            (None, _) => (Verdict::Refused, output.log),
        }
    }
}

fn clang<'a>(folder: &Path, arguments: impl IntoIterator<Item = &'a str>) -> std::process::Output {
    Command::new("clang").args(arguments).current_dir(folder).output().expect("this test needs clang; run .ci/setup")
}

/// Clang's errors for each case. One run takes all those with the same options.
fn clang_errors(name: &str, cases: &[Case]) -> Vec<String> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::create_dir_all(&folder).unwrap();
    let headers =
        String::from_utf8(clang(&folder, ["-print-resource-dir"]).stdout).unwrap().trim().to_owned() + "/include";
    let mut files = BTreeMap::<&str, Vec<String>>::new();
    for (index, case) in cases.iter().enumerate() {
        std::fs::write(folder.join(format!("{index}.cl")), &case.source).unwrap();
        files.entry(&case.options).or_default().push(format!("{index}.cl"));
    }
    let mut errors = vec![String::new(); cases.len()];
    for (options, files) in files {
        let options =
            OPTIONS.split_whitespace().chain(["-internal-isystem", &headers]).chain(options.split_whitespace());
        let output = clang(&folder, options.chain(files.iter().map(String::as_str)));
        let log = String::from_utf8_lossy(&output.stderr);
        assert!(
            matches!(output.status.code(), Some(0 | 1)) && !log.contains("fatal error"),
            "{:?}",
            log.lines().rfind(|line| line.contains(".cl"))
        );
        for line in log.lines().filter(|line| line.contains("error: ")) {
            errors[line.split('.').next().unwrap().parse::<usize>().expect(line)] += &format!("{line}\n");
        }
    }
    errors
}

fn cases_in(name: &str) -> Vec<String> {
    let file = files_in("dialect", "txt").into_iter().find(|file| file.name == name).unwrap();
    let text = String::from_utf8(file.text).unwrap();
    let lines = Vec::from_iter(text.lines().filter(|line| !line.is_empty() && !line.starts_with("//")));
    lines.chunk_by(|_, next| next.starts_with(' ')).map(|lines| lines.join("\n")).collect()
}

#[test]
fn listed_cases_get_clangs_verdict() {
    let mut faults = String::new();
    for (name, expected) in
        [("accepted.txt", Verdict::Accepted), ("flagged.txt", Verdict::Flagged), ("refused.txt", Verdict::Refused)]
    {
        let cases = Vec::from_iter(cases_in(name).iter().map(|text| Case::new(text)));
        for (case, errors) in cases.iter().zip(clang_errors(name, &cases)) {
            let (verdict, log) = case.verdict();
            if verdict != expected || errors.is_empty() != (expected == Verdict::Accepted) {
                faults += &format!("{name}: {verdict:?}\n{}\n{log}Clang: {errors}\n\n", case.source);
            }
        }
    }
    assert!(faults.is_empty(), "{faults}");
}

fn mutant(original: &str, random: &mut fastrand::Rng) -> String {
    let mut words = pieces(original);
    for _ in 0..random.usize(1..=2) {
        let group_of = |word: &str| {
            GROUPS.into_iter().find(|group| group.split('|').any(|other| !other.is_empty() && other == word.trim()))
        };
        let places =
            Vec::from_iter(words.iter().enumerate().filter_map(|(index, word)| Some((index, group_of(word)?))));
        let (index, group) = random.choice(places).unwrap();
        words.splice(index..=index, [" ", random.choice(Vec::from_iter(group.split('|'))).unwrap(), " "]);
    }
    words.concat()
}

#[test]
fn mutants_get_clangs_verdict() {
    let corpus = cases_in("originals.txt");
    let mut random = fastrand::Rng::with_seed(setting("FUZZ_SEED", 0));
    let mutated =
        corpus.iter().cycle().take(setting("FUZZ_ROUNDS", 400) as usize).map(|text| mutant(text, &mut random));
    let sources = corpus.iter().cloned().chain(mutated);
    let versions = |source: String| ["CL1.2", "CL3.0"].map(|version| Case::new(&format!("-cl-std={version} {source}")));
    let cases = Vec::from_iter(sources.flat_map(versions));
    let (mut faults, mut accepted) = (String::new(), 0);
    for (case, errors) in cases.iter().zip(clang_errors("mutants", &cases)) {
        let (verdict, log) = case.verdict();
        accepted += usize::from(verdict == Verdict::Accepted);
        let is_outdated = OUTDATED_ERRORS.iter().any(|error| errors.contains(error));
        if errors.is_empty() != (verdict == Verdict::Accepted) && !is_outdated {
            faults += &format!("{verdict:?}\n{}\n{log}Clang: {errors}\n\n", case.source);
        }
    }
    assert!(faults.is_empty(), "{faults}");
    assert!(accepted > cases.len() / 10, "only {accepted} are valid");
}
