//! Building programs: a front end for each unit, the linker, the built-in library, and then an [`Executable`].

use crate::binary::{self, Source, Unit};
use crate::host::Denormals;
use crate::{Binary, BinaryKind, CodegenSettings, Executable, Header, LaunchError, SpirvModule, host};
use cranecl_clc::{Files, Input, Options, SourceFile, Stage};
use cranecl_ir::{DeviceDescription, Module};

/// What diagnostics call a program's source.
const SOURCE_NAME: &str = "program.cl";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuildError {
    InvalidOptions,
    /// The log says why.
    Failed,
    OutOfMemory,
}

pub struct Product {
    pub binary: Binary,
    /// Absent for objects and libraries.
    pub executable: Option<Executable>,
}

pub struct Outcome {
    pub log: String,
    pub result: Result<Product, BuildError>,
}

impl Outcome {
    /// How many of a successful step's warnings [`CodegenSettings::pedantic`] would make errors.
    pub fn unportable(&self) -> u32 {
        self.result.as_ref().map_or(0, |product| product.binary.unportable)
    }
}

/// Its methods may be called on any thread, whatever its stack and floating-point mode, and never panic.
#[derive(Clone, Copy)]
pub struct Compiler<'a> {
    pub device: &'a DeviceDescription,
    pub codegen: CodegenSettings,
}

impl Compiler<'_> {
    /// From source to an executable.
    pub fn build(self, source: &[u8], options: &str) -> Outcome {
        self.run(|job| {
            let unit = job.compile(source, options, Stage::Build, &[])?;
            job.finish(vec![unit])
        })
    }

    /// From source to an object.
    pub fn compile(self, source: &[u8], options: &str, headers: &[Header]) -> Outcome {
        self.run(|job| {
            let units = vec![job.compile(source, options, Stage::Compile, headers)?];
            Ok(Product { binary: job.binary(BinaryKind::Object, units), executable: None })
        })
    }

    /// From SPIR-V to an executable.
    pub fn build_spirv(self, module: SpirvModule, options: &str) -> Outcome {
        self.run(|job| {
            let unit = job.compile_spirv(module, options, Stage::Build)?;
            job.finish(vec![unit])
        })
    }

    /// From SPIR-V to an object.
    pub fn compile_spirv(self, module: SpirvModule, options: &str) -> Outcome {
        self.run(|job| {
            let units = vec![job.compile_spirv(module, options, Stage::Compile)?];
            Ok(Product { binary: job.binary(BinaryKind::Object, units), executable: None })
        })
    }

    /// From a binary to an executable. Its units keep the options that they were compiled with.
    pub fn load(self, binary: &Binary, options: &str) -> Outcome {
        self.run(|job| {
            job.parse(options, Stage::Build)?;
            job.finish(binary.units.clone())
        })
    }

    /// From objects and libraries to a library or an executable.
    pub fn link<'a>(self, inputs: impl Iterator<Item = &'a Binary>, options: &str) -> Outcome {
        self.run(|job| {
            let options = job.parse(options, Stage::Link)?;
            let units: Vec<_> = inputs.flat_map(|input| &input.units).cloned().collect();
            if !options.create_library {
                return job.finish(units);
            }
            // Linking finds clashes now. The units are linked again with whatever uses the library.
            job.link(&mut units.clone())?;
            Ok(Product { binary: job.binary(BinaryKind::Library, units), executable: None })
        })
    }

    fn run(self, steps: impl FnOnce(&mut Job<'_>) -> Result<Product, BuildError>) -> Outcome {
        let mut job = Job { compiler: self, log: String::new(), unportable: 0 };
        let result = host::isolated(|| steps(&mut job)).unwrap_or_else(|error| match error {
            LaunchError::OutOfMemory => {
                job.fail("error: there is no room for the compiler's stack");
                Err(BuildError::OutOfMemory)
            }
            LaunchError::Internal(message) => Err(job.fail(format!("error: internal error in cranecl: {message}"))),
        });
        Outcome { log: job.log, result }
    }
}

struct Job<'a> {
    compiler: Compiler<'a>,
    log: String,
    unportable: u32,
}

impl Job<'_> {
    fn fail(&mut self, message: impl AsRef<str>) -> BuildError {
        self.log.extend([message.as_ref().trim_end(), "\n"]);
        BuildError::Failed
    }

    fn binary(&self, kind: BinaryKind, units: Vec<Unit>) -> Binary {
        Binary { kind, units, unportable: self.unportable }
    }

    fn parse(&mut self, options: &str, stage: Stage) -> Result<Options, BuildError> {
        const EXACT_DIVISION: &str = "-cl-fp32-correctly-rounded-divide-sqrt";
        if !self.compiler.device.has_exact_division && options.split_whitespace().any(|word| word == EXACT_DIVISION) {
            self.fail(format!("error: {EXACT_DIVISION} needs correctly rounded division, which this device lacks"));
            return Err(BuildError::Failed);
        }
        let mut options = Options::parse(options, stage).map_err(|error| {
            self.fail(error.to_string());
            BuildError::InvalidOptions
        })?;
        options.wants_notes = !self.compiler.codegen.checks.is_empty();
        options.wants_coverage = self.compiler.codegen.coverage.is_some();
        options.pedantic = self.compiler.codegen.pedantic || self.compiler.device.is_pedantic;
        Ok(options)
    }

    fn compile(&mut self, source: &[u8], options: &str, stage: Stage, headers: &[Header]) -> Result<Unit, BuildError> {
        let parsed = self.parse(options, stage)?;
        let (module, read) = self.front_end(source, &parsed, headers, Files::Disk)?;
        let source = Source {
            text: source.into(),
            options: options.into(),
            embedded_headers: headers.into(),
            disk_headers: read.into_iter().map(|SourceFile { name, text }| Header { name, text }).collect(),
        };
        Ok(Unit { input: binary::Input::Source(source), module: Some(module) })
    }

    fn compile_spirv(&mut self, module: SpirvModule, options: &str, stage: Stage) -> Result<Unit, BuildError> {
        let parsed = self.parse(options, stage)?;
        let translated = self.translate(&module, &parsed, stage)?;
        Ok(Unit { input: binary::Input::Spirv { module, options: options.into() }, module: Some(translated) })
    }

    /// Compiles a unit that came from a binary, without looking at the disk.
    fn compile_again(&mut self, unit: &Unit, stage: Stage) -> Result<Module, BuildError> {
        let options = self.parse(unit.input.options(), stage).map_err(|_| BuildError::Failed)?;
        match &unit.input {
            binary::Input::Source(Source { text, embedded_headers, disk_headers, .. }) => {
                let recorded = source_files(disk_headers);
                Ok(self.front_end(text, &options, embedded_headers, Files::Recorded(&recorded))?.0)
            }
            binary::Input::Spirv { module, .. } => self.translate(module, &options, stage),
        }
    }

    fn translate(&mut self, module: &SpirvModule, options: &Options, stage: Stage) -> Result<Module, BuildError> {
        let input = cranecl_spirv::Input {
            bytes: &module.bytes,
            specialisation: &module.specialisation,
            may_be_linked: stage != Stage::Build,
            uniform_groups: options.uniform_groups,
            wants_notes: options.wants_notes,
            device: self.compiler.device,
            builtins: cranecl_builtins::signature,
        };
        let mut translated = cranecl_spirv::translate(&input).map_err(|message| self.fail(message))?;
        translated.coverage.spirv_modules = options.wants_coverage.into();
        Ok(translated)
    }

    fn front_end(
        &mut self,
        source: &[u8],
        options: &Options,
        headers: &[Header],
        files: Files<'_>,
    ) -> Result<(Module, Vec<SourceFile>), BuildError> {
        let output = cranecl_clc::compile(&Input {
            name: SOURCE_NAME,
            source,
            options,
            headers: &source_files(headers),
            files,
            device: self.compiler.device,
            builtins: cranecl_builtins::declarations(),
        });
        self.log += &output.log;
        self.unportable += output.unportable;
        Ok((output.module.ok_or(BuildError::Failed)?, output.files))
    }

    /// Takes the units' modules.
    fn link(&mut self, units: &mut [Unit]) -> Result<Module, BuildError> {
        // For a build the front end leaves out what the unit's own kernels don't use, which other units might.
        let stage = if units.len() == 1 { Stage::Build } else { Stage::Compile };
        let modules =
            units.iter_mut().map(|unit| unit.module.take().map_or_else(|| self.compile_again(unit, stage), Ok));
        cranecl_ir::link(modules.collect::<Result<_, _>>()?).map_err(|message| self.fail(message))
    }

    fn finish(&mut self, mut units: Vec<Unit>) -> Result<Product, BuildError> {
        let mut module = self.link(&mut units)?;
        cranecl_ir::check_executable(&module).map_err(|message| self.fail(message))?;
        cranecl_builtins::link(&mut module).map_err(|error| self.fail(format!("error: {error}")))?;
        let Compiler { device, mut codegen } = self.compiler;
        if !device.has_denormals {
            crate::denormals::flush_denormals(&mut module);
        }
        let may_flush =
            |unit: &Unit| Options::parse(unit.input.options(), Stage::Compile).is_ok_and(|o| o.denormals_are_zero);
        codegen.denormals = if units.iter().all(may_flush) { Denormals::MayBeFlushed } else { Denormals::Kept };
        let is_debugged = units.iter().any(|unit| unit.input.options().split_whitespace().any(|word| word == "-g"));
        let executable =
            Executable::with_debugging(module, device, codegen, is_debugged).map_err(|message| self.fail(message))?;
        if let Some(kernel) = executable.kernels().first().filter(|_| !codegen.checks.is_empty()) {
            kernel.shared.texts.get_or_init(|| units.iter().flat_map(texts_of).collect());
        }
        Ok(Product { binary: self.binary(BinaryKind::Executable, units), executable: Some(executable) })
    }
}

fn texts_of(unit: &Unit) -> Vec<Header> {
    let binary::Input::Source(source) = &unit.input else { return Vec::new() };
    let own = Header { name: SOURCE_NAME.into(), text: source.text.clone() };
    [&[own][..], &source.embedded_headers, &source.disk_headers].concat()
}

fn source_files(headers: &[Header]) -> Vec<SourceFile> {
    headers.iter().cloned().map(|Header { name, text }| SourceFile { name, text }).collect()
}
