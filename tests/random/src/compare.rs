//! Running one kernel in every way.

use crate::case::Case;
use crate::isolate;
use crate::memory::Memory;
use crate::oracle::{self, Verdict};
use crate::spirv::{self, Level};
use cranecl_compiler::check::{Finding, Kind, Kinds};
use cranecl_compiler::ir::DeviceDescription;
use cranecl_compiler::{Backend, CodegenSettings, Compiler, Extension, Outcome, SpirvModule, Workspace};
use std::fmt::{self, Display, Formatter};
use std::hash::{DefaultHasher, Hasher};
use std::process::ExitStatus;

/// The child writes this before it starts on each back end.
const NEXT_BACKEND: &str = "\0";
const WRONG_RESULT: &str = "wrong result: ";
/// If all goes well, it ends with this and the name of each kind of planted fault.
const FAULT: &str = "\x01";
const LEFT_OUT: &str = "left out: ";

/// A back end, and what it checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Way(Backend, Kinds);

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Family {
    Portable,
    Avx2,
    Avx512,
}

impl Way {
    pub fn family(self) -> Family {
        match self.0 {
            Backend::X86 { extension: Extension::Avx2, .. } => Family::Avx2,
            Backend::X86 { extension: Extension::Avx512, .. } => Family::Avx512,
            _ => Family::Portable,
        }
    }

    pub fn all(checks: Kinds) -> Vec<Self> {
        let vectors = [4, 8, 16, 32].map(|lanes| Backend::Vector { lanes });
        let backends = [Backend::Quick, Backend::Scalar].into_iter().chain(vectors).chain([Backend::Cranelift]);
        let extensions = [Extension::Avx2, Extension::Avx512].into_iter().filter(|extension| extension.is_on_host());
        let widths = [None, Some(4), Some(16), Some(64)];
        let backends =
            backends.chain(extensions.flat_map(|extension| widths.map(|lanes| Backend::X86 { extension, lanes })));
        let checked_interpreter = (!checks.is_empty()).then_some(Backend::Interpreter);
        backends.chain(checked_interpreter).map(|backend| Self(backend, checks)).collect()
    }

    /// Successive seeds take the ways in turn.
    pub fn share_of(all: &[Self], seed: u64, count: usize) -> Vec<Self> {
        let first = seed as usize % all.len() * count % all.len();
        all.iter().cycle().skip(first).take(count.min(all.len())).copied().collect()
    }
}

struct Results {
    memories: Vec<Memory>,
    output: String,
    /// Its lines but the oracle's, in sorted order, and with no sign on a NaN.
    printed: Vec<String>,
    /// Whether checking saw it do what only this driver defines.
    is_undefined: bool,
}

impl Results {
    fn difference(&self, expected: &Self) -> Option<String> {
        let in_memory = self.memories.iter().zip(&expected.memories).find_map(|(own, other)| own.difference(other));
        let mut lines = (0..=self.printed.len()).map(|index| [self, expected].map(|each| each.printed.get(index)));
        let line = lines.find(|[own, other]| own != other);
        in_memory.or(line.map(|[own, other]| format!("it prints {own:?}, not {other:?}")))
    }
}

pub struct Failure {
    /// Absent if even the interpreter fails.
    pub backend: Option<Way>,
    status: ExitStatus,
    message: String,
}

impl Failure {
    /// Whether the kernel can't be judged through SPIR-V.
    pub fn is_left_out(&self) -> bool {
        self.message.starts_with(LEFT_OUT)
    }

    /// Any mistake makes a build fail, and each step of shrinking a hang would take long.
    pub fn is_worth_shrinking(&self) -> bool {
        let is_refused = self.backend.is_none() && self.status.success() && !self.message.contains("internal error");
        !is_refused && !isolate::is_hang(self.status)
    }

    pub fn is_like(&self, other: &Self) -> bool {
        let kind = |failure: &Self| match failure.message.starts_with(WRONG_RESULT) {
            true => String::new(),
            false => failure.message.chars().filter(|character| !character.is_ascii_digit()).take(40).collect(),
        };
        (self.backend, self.status, kind(self)) == (other.backend, other.status, kind(other))
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{:?}: ", self.backend.map_or(Backend::Interpreter, |way| way.0))?;
        if !self.status.success() {
            write!(f, "{} ", self.status)?;
        }
        f.write_str(&self.message.trim_end().lines().take(8).collect::<Vec<_>>().join("\n    "))
    }
}

/// Runs the case in a child process, up to the first back end that fails. Gives the kinds of its planted faults.
pub fn check(case: &Case, backends: &[Way], route: Option<Level>) -> Result<Vec<String>, Failure> {
    let (written, status) = isolate::in_child(|out| {
        let mut compare = || {
            let unfused = route.map(|_| Case { source: [spirv::UNFUSED, &case.source].concat(), ..*case });
            let case = unfused.as_ref().unwrap_or(case);
            let expected = unchecked(case)?;
            let verdict = Verdict::new(case, &expected.output);
            let module = route.map(|level| module_for(case, level)).transpose()?;
            for &backend in backends {
                out.write_all(NEXT_BACKEND.as_bytes()).expect("the parent listens");
                if let Some(difference) = run(case, module.as_ref(), backend, &verdict)?.difference(&expected) {
                    return Err(format!("{WRONG_RESULT}{difference}"));
                }
            }
            Ok(verdict.faults.iter().flat_map(|kind| [FAULT, kind.name()]).collect())
        };
        let (Ok(message) | Err(message)): Result<String, _> = compare();
        out.write_all(message.as_bytes()).expect("the parent listens");
    });
    let (started, message) = (written.matches(NEXT_BACKEND).count(), written.replace(NEXT_BACKEND, ""));
    if status.success() && (message.is_empty() || message.starts_with(FAULT)) && started == backends.len() {
        return Ok(message.split(FAULT).skip(1).map(String::from).collect());
    }
    Err(Failure { backend: started.checked_sub(1).map(|index| backends[index]), status, message })
}

fn module_for(case: &Case, level: Level) -> Result<SpirvModule, String> {
    let faults = Kinds::from_iter([Kind::Arithmetic, Kind::Barriers]);
    if run(case, None, Way(Backend::Interpreter, faults), &Verdict::default())?.is_undefined {
        return Err(format!("{LEFT_OUT}its results are undefined"));
    }
    spirv::compile(case, level).map_err(|log| format!("{LEFT_OUT}{log}"))
}

/// Sums up the interpreter's results, or says why there are none.
pub fn digest(case: &Case) -> String {
    let of_results = |Results { memories, printed, .. }| {
        let mut hasher = DefaultHasher::new();
        memories.iter().flat_map(Memory::lanes).for_each(|bits| hasher.write_u64(bits));
        hasher.write(printed.concat().as_bytes());
        format!("{:016x}", hasher.finish())
    };
    let results = || unchecked(case).map_or_else(|error| error, of_results);
    isolate::in_child(|out| out.write_all(results().as_bytes()).expect("the parent listens")).0
}

fn unchecked(case: &Case) -> Result<Results, String> {
    let source = [if case.has_planted_accesses() { "#define WITNESS\n" } else { "" }, &case.source].concat();
    run(&Case { source, ..*case }, None, Way(Backend::Interpreter, Kinds::default()), &Verdict::default())
}

/// The source says what the arguments are, even if a module made from it is what runs.
fn run(
    case: &Case,
    module: Option<&SpirvModule>,
    Way(backend, checks): Way,
    verdict: &Verdict,
) -> Result<Results, String> {
    let compiler = Compiler {
        device: &DeviceDescription { printf_buffer_bytes: 1 << 30, ..DeviceDescription::cpu() },
        codegen: CodegenSettings { backend, checks, ..CodegenSettings::default() },
    };
    let kernel_of = |outcome: Outcome| {
        let executable = outcome.result.ok().and_then(|product| product.executable).ok_or(outcome.log)?;
        executable
            .kernels()
            .iter()
            .find(|kernel| kernel.name == "k")
            .cloned()
            .ok_or("there is no kernel 'k'".to_owned())
    };
    let from_source = kernel_of(compiler.build(case.source.as_bytes(), "-w -cl-std=CL3.0 -cl-kernel-arg-info"))?;
    let mut memories = Vec::from_iter(from_source.info.params.iter().map(|param| Memory::new(case, param)));
    let kernel = module.map_or(Ok(from_source), |module| kernel_of(compiler.build_spirv(module.clone(), "")))?;
    let arguments = Vec::from_iter(memories.iter_mut().map(Memory::argument));
    let launch = kernel.prepare(case.range, &arguments).map_err(|error| format!("{error:?}"))?;
    // The runtime shares tasks out in runs of any length.
    let (tasks, mut workspace) = (launch.tasks(), Workspace::default());
    let cut = case.seed % (tasks + 1);
    for part in [0..cut, cut..tasks].into_iter().filter(|part| !part.is_empty()) {
        // SAFETY: the memories are never unmapped, and a stray access harms only this child process.
        unsafe { launch.run(part, &mut workspace) }.map_err(|error| format!("{error:?}"))?;
    }
    // The generator commits these faults on purpose, as their results are defined here.
    let is_excused = |kind| kind == Kind::Arithmetic || (kind == Kind::Barriers && case.returns_early());
    let findings = Vec::from_iter(launch.take_findings().into_iter().filter(|each| !is_about_numbers(each)));
    if let Some(Finding { message, place, .. }) =
        findings.iter().find(|each| !is_excused(each.kind) && !verdict.allows(each))
    {
        return Err(format!("accused at line {}: {message}", place.as_ref().map_or(0, |place| place.line)));
    }
    if let Some(kind) =
        verdict.faults.iter().find(|&&kind| checks.contains(kind) && findings.iter().all(|each| each.kind != kind))
    {
        return Err(format!("missed a fault of the kind '{}'", kind.name()));
    }
    memories.retain(|memory| memory.name != oracle::BUFFER);
    let output = String::from_utf8_lossy(&launch.take_output()).replace("-nan", "nan");
    let mut printed = Vec::from_iter(output.lines().filter(|line| !line.starts_with(oracle::MARK)).map(String::from));
    printed.sort();
    Ok(Results { memories, output, printed, is_undefined: !findings.is_empty() })
}

/// The generator's arithmetic overflows all the time.
fn is_about_numbers(finding: &Finding) -> bool {
    matches!(finding.kind, Kind::Portable | Kind::Float) && finding.note.is_none()
}
