//! The option strings of `clBuildProgram`, `clCompileProgram` and `clLinkProgram`.

use cranecl_ir::ApiVersion;
use std::fmt;

/// The call that the options were given to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stage {
    /// The module will be linked with no other, so it keeps only what its kernels reach.
    Build,
    #[default]
    Compile,
    Link,
}

/// An option that is unknown, malformed, or meant for another stage.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvalidOption(String);

impl fmt::Display for InvalidOption {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "error: {}", self.0)
    }
}

impl std::error::Error for InvalidOption {}

/// A version of OpenCL C, as `__OPENCL_C_VERSION__` gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Version(pub u32);

impl Version {
    pub const V1_2: Self = Self(120);
    pub const V2_0: Self = Self(200);
    pub const V3_0: Self = Self(300);

    /// Reads `CL1.2`.
    pub fn named(text: &str) -> Option<Self> {
        let &[b'C' | b'c', b'L' | b'l', major @ b'1'..=b'3', b'.', minor @ b'0'..=b'2'] = text.as_bytes() else {
            return None;
        };
        Some(Self::numbered((major - b'0').into(), (minor - b'0').into()))
    }

    pub fn newest_in(api: ApiVersion) -> Self {
        let (major, minor) = api.numbers();
        Self::numbered(major, minor)
    }

    fn numbered(major: u32, minor: u32) -> Self {
        Self(major * 100 + minor * 10)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.0 / 100, self.0 / 10 % 10)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum MacroOption {
    /// The name may have a parameter list.
    Define {
        name: String,
        body: String,
    },
    Undefine(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub create_library: bool,
    pub denormals_are_zero: bool,
    pub uniform_groups: bool,
    /// Whether bodies get [`cranecl_ir::SourceNotes`]. No option in the text sets it.
    pub wants_notes: bool,
    /// Whether code counts, and the module says what its counters mean. No option in the text sets it.
    pub wants_coverage: bool,
    /// Whether what Clang refuses is an error, not a warning. No option in the text sets it.
    pub pedantic: bool,

    pub(crate) stage: Stage,
    pub(crate) version: Option<Version>,
    pub(crate) macros: Vec<MacroOption>,
    pub(crate) include_folders: Vec<String>,
    pub(crate) single_precision_constants: bool,
    pub(crate) fast_relaxed_math: bool,
    pub(crate) finite_math_only: bool,
    pub(crate) no_warnings: bool,
    pub(crate) warnings_are_errors: bool,
}

impl Options {
    pub fn parse(text: &str, stage: Stage) -> Result<Self, InvalidOption> {
        let mut options = Self { stage, ..Self::default() };
        let mut words = split(text)?.into_iter();
        let mut enables_link_options = false;
        while let Some(word) = words.next() {
            let known = match (word.as_str(), stage) {
                ("-create-library", Stage::Link) => {
                    options.create_library = true;
                    true
                }
                ("-enable-link-options", Stage::Link) => {
                    enables_link_options = true;
                    true
                }
                (_, Stage::Link) => options.math_option(&word),
                _ => options.math_option(&word) || options.compiler_option(&word, &mut words)?,
            };
            if !known {
                let role = if stage == Stage::Link { "linker" } else { "build" };
                return Err(InvalidOption(format!("unknown {role} option '{}'", word.escape_debug())));
            }
        }
        if enables_link_options && !options.create_library {
            return Err(InvalidOption("'-enable-link-options' needs '-create-library'".into()));
        }
        Ok(options)
    }

    /// The options of every stage. They permit less exact results, and demand none.
    fn math_option(&mut self, word: &str) -> bool {
        match word {
            "-cl-fast-relaxed-math" => (self.fast_relaxed_math, self.finite_math_only) = (true, true),
            "-cl-finite-math-only" => self.finite_math_only = true,
            "-cl-denorms-are-zero" => self.denormals_are_zero = true,
            "-cl-no-signed-zeros"
            | "-cl-no-signed-zeroes"
            | "-cl-unsafe-math-optimizations"
            | "-cl-no-subgroup-ifp" => {}
            _ => return false,
        }
        true
    }

    fn compiler_option(&mut self, word: &str, rest: &mut impl Iterator<Item = String>) -> Result<bool, InvalidOption> {
        match word {
            "-cl-single-precision-constant" => self.single_precision_constants = true,
            "-cl-uniform-work-group-size" => self.uniform_groups = true,
            "-w" => self.no_warnings = true,
            "-Werror" => self.warnings_are_errors = true,
            "-cl-kernel-arg-info"
            | "-cl-opt-disable"
            | "-cl-mad-enable"
            | "-cl-strict-aliasing"
            | "-cl-fp32-correctly-rounded-divide-sqrt"
            | "-g" => {}
            // Other compilers' choices of warnings.
            _ if word.starts_with("-W") && word.len() > 2 => {}
            _ => match (word.strip_prefix("-cl-std="), word.split_at_checked(2)) {
                (Some(version), _) => self.version = Some(parse_version(version)?),
                (_, Some((flag @ ("-D" | "-U" | "-I"), attached))) => {
                    let value = if attached.is_empty() { rest.next() } else { Some(attached.to_owned()) };
                    self.option_with_value(
                        flag,
                        value.ok_or_else(|| InvalidOption(format!("'{flag}' needs a value")))?,
                    )?;
                }
                _ => return Ok(false),
            },
        }
        Ok(true)
    }

    fn option_with_value(&mut self, flag: &str, value: String) -> Result<(), InvalidOption> {
        if flag == "-I" {
            self.include_folders.push(value);
        } else if !value.starts_with(|first: char| first.is_alphabetic() || first == '_' || first == '$') {
            return Err(InvalidOption(format!("'{flag}' needs a macro's name, not '{}'", value.escape_debug())));
        } else if flag == "-U" {
            self.macros.push(MacroOption::Undefine(value));
        } else {
            let (name, body) = value.split_once('=').unwrap_or((&value, "1"));
            self.macros.push(MacroOption::Define { name: name.into(), body: body.into() });
        }
        Ok(())
    }
}

fn parse_version(text: &str) -> Result<Version, InvalidOption> {
    Version::named(text).ok_or_else(|| {
        let text = text.escape_debug();
        InvalidOption(format!(
            "'-cl-std={text}' names no version of OpenCL C; use CL1.0 to CL1.2, CL2.0, CL3.0 or CL3.1"
        ))
    })
}

/// Splits at white space outside double quotes, and drops the quotes. A backslash escapes a quote or a space, and
/// is otherwise itself, as in Windows paths.
fn split(text: &str) -> Result<Vec<String>, InvalidOption> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quoted = false;
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '"' => {
                quoted = !quoted;
                word.get_or_insert_default();
            }
            '\\' => word.get_or_insert_default().push(characters.next_if(|next| "\" ".contains(*next)).unwrap_or('\\')),
            _ if character.is_ascii_whitespace() && !quoted => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    if quoted {
        return Err(InvalidOption("the options have a '\"' that is never closed".into()));
    }
    words.extend(word);
    Ok(words)
}
