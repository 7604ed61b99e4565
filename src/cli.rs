//! The command line.

use clap::{Args, Parser, Subcommand, ValueEnum};
use regex_lite::Regex;
use std::ffi::OsString;
use std::path::PathBuf;

/// An OpenCL driver for CPUs
#[derive(Parser)]
#[command(
    name = "cranecl",
    version,
    after_help = "Examples:
  cranecl demo                       Check that the driver works here
  cranecl run -- clinfo              Run a program on it, without installing anything
  cranecl run --strict -- pytest     Fail if a build failed or no kernel ran
  cranecl run --check -- pytest      Fail if a kernel has a stray access, a race or the like
  sudo cranecl install               Register it for every program
  cranecl build --explain fft.cl     See what was vectorised"
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a command with cranecl as its only OpenCL driver
    #[command(after_help = "Examples:
  cranecl run -- clinfo
  cranecl run --summary -- python train.py
  cranecl run --pedantic --strict -- pytest
  cranecl run --device gpu --shuffle=7 -- pytest
  cranecl run --check=memory,races --sarif faults.sarif -- pytest
  cranecl run --coverage kernels.info --sources src --fail-under 90 -- pytest
  cranecl run --trace trace.json -- ./solver
  cranecl run --strict --allow-failed-build cl_khr_fp16 -- ctest")]
    Run(RunArguments),
    /// Summarise the records that CRANECL_RECORDS made the driver write
    #[command(after_help = "Example:\n  CRANECL_RECORDS=$PWD/records pytest && cranecl report --strict records")]
    Report(ReportArguments),
    /// Copy the driver to a stable place and register it with the OpenCL loader
    #[command(
        after_help = "Examples:\n  sudo cranecl install\n  cranecl install --prefix ~/.local --vendors ~/vendors"
    )]
    Install(Places),
    /// Undo `install`
    Uninstall(Places),
    /// Print the variables that select this driver
    #[command(after_help = "Examples:\n  eval \"$(cranecl env)\"\n  cranecl env --format file >> \"$GITHUB_ENV\"")]
    Env(EnvArguments),
    /// Build and run a kernel, check its result, and print the timings
    Demo,
    /// Compile an OpenCL C file and print its diagnostics
    #[command(
        override_usage = "cranecl build [OPTIONS] <FILE> [BUILD OPTIONS]",
        after_help = "Build options, such as -D, -I and -cl-std=, are those of clBuildProgram.

Examples:
  cranecl build fft.cl -D RADIX=8 -I include -Werror
  cranecl build fft.cl --kernel butterfly --emit asm"
    )]
    Build(BuildArguments),
    /// Print a device's profile as TOML, cut down to what cranecl implements
    #[command(
        after_help = "Examples:\n  cranecl device gpu > mine.toml\n  clinfo --json > card.json; cranecl device card.json > card.toml"
    )]
    Device {
        /// cpu, gpu, mobile-gpu, minimal, a profile's .toml file, or a .json file from `clinfo --json`
        name: String,
    },
    /// Find what keeps programs from using OpenCL here
    Doctor,
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(cranecl completions bash)")]
    Completions { shell: clap_complete::Shell },
    /// List the platforms of a loader or a driver. `doctor` runs this, to outlive a library that crashes.
    #[command(hide = true)]
    Probe { library: PathBuf },
}

#[derive(Args)]
pub struct RunArguments {
    /// End with the programs built, the builds that failed, and each kernel's launches and time
    #[arg(long)]
    pub summary: bool,
    /// Check kernels and API calls for faults, and fail if any process has one
    #[arg(long, value_enum, value_name = "KINDS", value_delimiter = ',', num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    pub check: Vec<Check>,
    /// Ignore the faults that this file lists; @pyopencl is built in (may be repeated)
    #[arg(long, value_name = "FILE")]
    pub suppress: Vec<PathBuf>,
    /// Add the faults that are found to this file of known ones, instead of failing (this turns checking on)
    #[arg(long, value_name = "FILE")]
    pub write_suppressions: Option<PathBuf>,
    /// Report faults without failing
    #[arg(long)]
    pub no_fail: bool,
    /// Refuse the kernels that Clang refuses, which otherwise build with a warning
    #[arg(long)]
    pub pedantic: bool,
    /// Show these devices: cpu, gpu, mobile-gpu, minimal, or files of profiles
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub device: Vec<String>,
    /// Run work-groups and unordered commands on one thread, in a random order that SEED repeats
    #[arg(long, value_name = "SEED", num_args = 0..=1, require_equals = true)]
    pub shuffle: Option<Option<u64>>,
    #[command(flatten)]
    pub strictness: Strictness,
    #[command(flatten)]
    pub coverage: CoverageArguments,
    /// Write a timeline of builds and commands to this file, for Perfetto
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_hint = clap::ValueHint::CommandWithArguments)]
    pub command: Vec<OsString>,
}

#[derive(Args)]
pub struct ReportArguments {
    /// The folder that CRANECL_RECORDS named
    pub folder: PathBuf,
    #[command(flatten)]
    pub strictness: Strictness,
    #[command(flatten)]
    pub coverage: CoverageArguments,
}

#[derive(Args)]
pub struct CoverageArguments {
    /// Write the kernels' line and branch coverage to this file, as LCOV
    #[arg(long = "coverage", id = "coverage", value_name = "FILE")]
    pub file: Option<PathBuf>,
    /// Look for kernel files here, and not in the working folder (may be repeated)
    #[arg(long, value_name = "DIR", alias = "source")]
    pub sources: Vec<PathBuf>,
    /// Fail if a smaller share of the kernels' lines ran
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    pub fail_under: Option<f64>,
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("it must be a number from 0 to 100")
}

#[derive(Args)]
pub struct Strictness {
    /// Fail if a build failed or no kernel ran
    #[arg(long)]
    pub strict: bool,
    /// Excuse failed builds whose log, options or source match this regular expression (may be repeated)
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true)]
    pub allow_failed_build: Vec<Regex>,
    /// Write the faults that checking found to this file, as SARIF (for `run`, this turns checking on)
    #[arg(long, value_name = "FILE")]
    pub sarif: Option<PathBuf>,
    /// Write them to this file as a JUnit test report (for `run`, this turns checking on)
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
}

impl Strictness {
    pub fn wants_faults(&self) -> bool {
        self.sarif.is_some() || self.junit.is_some()
    }
}

/// The words of `CRANECL_CHECK`.
#[derive(Clone, Copy, ValueEnum)]
pub enum Check {
    All,
    /// Access that is out of bounds, misaligned or not allowed
    Memory,
    /// Conflicting accesses with no order
    Races,
    /// A barrier or asynchronous copy that some work-items miss
    Barriers,
    /// A value that was never written, in a branch, an address or the output
    Uninit,
    /// Integer division by zero or overflowing, and 24-bit operands out of range
    Arithmetic,
    /// Commands with no event between them, mapped buffers in use, and released handles
    Api,
}

#[derive(Args)]
pub struct Places {
    /// The library's place is DIR/lib/cranecl
    #[arg(long, value_name = "DIR", default_value = crate::os::DEFAULT_PREFIX)]
    pub prefix: PathBuf,
    /// The folder for cranecl.icd [default: /etc/OpenCL/vendors, or on Windows the registry; to uninstall, wherever `install` put it]
    #[arg(long, value_name = "DIR")]
    pub vendors: Option<PathBuf>,
}

#[derive(Args)]
pub struct EnvArguments {
    #[arg(long, value_enum, default_value_t = EnvFormat::Sh)]
    pub format: EnvFormat,
    /// Where to write the driver [default: ~/.cache/cranecl/VERSION]
    #[arg(long, value_name = "DIR")]
    pub prefix: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum EnvFormat {
    /// For sh, bash and zsh
    Sh,
    Fish,
    Powershell,
    /// NAME=VALUE lines, for $GITHUB_ENV and Docker's --env-file
    File,
}

#[derive(Args)]
pub struct BuildArguments {
    /// OpenCL C source, or a SPIR-V module
    pub file: PathBuf,
    /// Print the kernels in this form (may be repeated)
    #[arg(long, value_enum, value_name = "FORM")]
    pub emit: Vec<Listing>,
    /// Say, by source line, what was vectorised and what was not
    #[arg(long)]
    pub explain: bool,
    /// Refuse what Clang refuses, which is otherwise a warning
    #[arg(long)]
    pub pedantic: bool,
    /// Build for this device: cpu, gpu, mobile-gpu, minimal, or the file of a profile
    #[arg(long, value_name = "NAME")]
    pub device: Option<String>,
    /// List only this kernel
    #[arg(long, value_name = "NAME")]
    pub kernel: Option<String>,
    #[arg(long = "build-option", hide = true)]
    pub options: Vec<String>,
}

/// The numbers are those of `clGetKernelListingCRANECL`.
#[derive(Clone, Copy, ValueEnum)]
pub enum Listing {
    /// The front end's IR
    Ir = 0,
    /// The IR that the back end gets
    #[value(alias = "optimized-ir")]
    OptimisedIr = 1,
    /// Machine code
    Asm = 2,
    #[value(skip)]
    Explanation = 3,
}

impl Cli {
    pub fn from_arguments() -> Self {
        let mut arguments: Vec<OsString> = std::env::args_os().collect();
        if arguments.get(1).is_some_and(|command| command == "build") {
            mark_build_options(&mut arguments[2..]);
        }
        Self::parse_from(arguments)
    }
}

/// Build options have one dash and ours have two, so they may be mixed in any order.
fn mark_build_options(arguments: &mut [OsString]) {
    let mut is_value = false;
    for argument in arguments {
        let bytes = argument.as_encoded_bytes();
        let is_option = matches!(bytes, [b'-', second, ..] if *second != b'-') && bytes != b"-h";
        if std::mem::replace(&mut is_value, matches!(bytes, b"-D" | b"-I" | b"-U" | b"-x")) || is_option {
            *argument = OsString::from_iter(["--build-option=".as_ref(), argument.as_os_str()]);
        }
    }
}
