//! Programs, and what has been made of them for each of their devices.

use crate::log::Level;
use crate::process::lock;
use crate::records::BuildRecord;
use crate::settings::Settings;
use crate::{ApiExtension, Context, Device, Error, Spirv, coverage, trace};
use cranecl_compiler::{self as compiler, Binary, BinaryKind, BuildError, CodegenSettings, Compiler, Header, Outcome};
use std::collections::HashMap;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

pub enum Origin {
    Source(Vec<u8>),
    Spirv(Spirv),
    /// One for each device.
    Binaries(Vec<Arc<Binary>>),
    Link,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BuildStatus {
    #[default]
    None,
    InProgress,
    Failed,
    Succeeded,
}

/// The last build, compilation or link for one device.
#[derive(Clone, Default)]
pub struct Build {
    pub status: BuildStatus,
    pub options: Arc<str>,
    pub log: Arc<str>,
    pub binary: Option<Arc<Binary>>,
    /// Of an executable's program-scope variables.
    pub variable_bytes: u64,
    kernels: Option<Arc<Kernels>>,
}

struct Kernels {
    names: Vec<String>,
    by_name: HashMap<String, Arc<Code>>,
}

pub(crate) struct Code {
    pub kernel: Arc<compiler::Kernel>,
    pub was_enqueued: AtomicBool,
    /// Absent unless its groups are shuffled.
    pub has_stalled: OnceLock<Arc<AtomicBool>>,
}

/// While one of these lives, its program cannot be built again.
#[derive(Clone)]
pub(crate) struct KernelTicket {
    program: Arc<Program>,
    _count: Arc<()>,
}

impl KernelTicket {
    pub fn context(&self) -> &Arc<Context> {
        &self.program.context
    }
}

pub struct Program {
    devices: Vec<Arc<Device>>,
    origin: Origin,
    /// One for each device.
    builds: Mutex<Vec<Build>>,
    tickets: Arc<()>,
    context: Arc<Context>,
}

impl Program {
    pub fn new(context: Arc<Context>, devices: Vec<Arc<Device>>, origin: Origin) -> Arc<Self> {
        let builds = (0..devices.len()).map(|index| Build { binary: origin.binary(index), ..Build::default() });
        let builds = Mutex::new(builds.collect());
        Arc::new(Self { devices, origin, builds, tickets: Arc::new(()), context })
    }

    pub fn source(&self) -> Option<&[u8]> {
        if let Origin::Source(source) = &self.origin { Some(source) } else { None }
    }

    pub fn spirv(&self) -> Option<&Spirv> {
        if let Origin::Spirv(spirv) = &self.origin { Some(spirv) } else { None }
    }

    fn index_of(&self, device: &Arc<Device>) -> Result<usize, Error> {
        self.devices.iter().position(|own| Arc::ptr_eq(own, device)).ok_or(Error::NotAllowed)
    }

    /// A sub-device that was never built for has its parent's build. `None` if the program is for neither.
    pub fn build_for(&self, device: &Arc<Device>) -> Option<Build> {
        let builds = lock(&self.builds);
        let candidates = || device.lineage().filter_map(|device| Some(&builds[self.index_of(device).ok()?]));
        candidates().find(|build| build.status != BuildStatus::None).or_else(|| candidates().next()).cloned()
    }

    pub fn build(&self, devices: &[Arc<Device>], options: &str) -> Result<(), Error> {
        match &self.origin {
            Origin::Source(source) => {
                self.make("build", devices, options, |_| Vec::new(), |compiler, _| compiler.build(source, options))
            }
            Origin::Spirv(spirv) => self.make(
                "build",
                devices,
                options,
                |_| Vec::new(),
                |compiler, _| compiler.build_spirv(spirv.module(), options),
            ),
            Origin::Binaries(binaries) => self.make(
                "build",
                devices,
                options,
                |index| vec![binaries[index].clone()],
                |compiler, inputs| compiler.load(&inputs[0], options),
            ),
            Origin::Link => Err(Error::NotAllowed),
        }
    }

    pub fn compile(&self, devices: &[Arc<Device>], options: &str, headers: &[Header]) -> Result<(), Error> {
        if let Some(spirv) = self.spirv() {
            let compile = |compiler: Compiler<'_>, _: &[_]| compiler.compile_spirv(spirv.module(), options);
            return self.make("compile", devices, options, |_| Vec::new(), compile);
        }
        let source = self.source().ok_or(Error::NotAllowed)?;
        self.make("compile", devices, options, |_| Vec::new(), |compiler, _| compiler.compile(source, options, headers))
    }

    /// Links for each of this program's devices for which the inputs are compiled.
    pub fn link(&self, inputs: &[Arc<Self>], options: &str) -> Result<(), Error> {
        let objects = |device| {
            let builds = inputs.iter().filter_map(|input| input.build_for(device));
            builds.filter_map(|build| build.binary).filter(|binary| binary.kind() != BinaryKind::Executable).collect()
        };
        let objects: Vec<Vec<_>> = self.devices.iter().map(objects).collect();
        let ready = self.devices.iter().zip(&objects).filter(|(_, objects)| !objects.is_empty());
        let devices: Vec<_> = ready.map(|(device, _)| device.clone()).collect();
        if devices.is_empty() || objects.iter().any(|objects| ![0, inputs.len()].contains(&objects.len())) {
            return Err(Error::NotAllowed);
        }
        self.make(
            "link",
            &devices,
            options,
            |index| objects[index].clone(),
            |compiler, inputs| compiler.link(inputs.iter().map(Arc::as_ref), options),
        )
    }

    /// Runs the compiler with no lock held. Devices that are alike and have the same inputs share one run, unless
    /// the executable has variables: each device has its own.
    fn make(
        &self,
        step: &'static str,
        devices: &[Arc<Device>],
        options: &str,
        inputs_for: impl Fn(usize) -> Vec<Arc<Binary>>,
        run: impl Fn(Compiler<'_>, &[Arc<Binary>]) -> Outcome,
    ) -> Result<(), Error> {
        let indices = devices.iter().map(|device| self.index_of(device)).collect::<Result<Vec<_>, _>>()?;
        if self.spirv().is_some() && devices.iter().any(|device| !device.profile().has(ApiExtension::IlProgram)) {
            return Err(Error::NotAllowed);
        }
        self.begin(&indices, options)?;
        let mut result = Ok(());
        let mut last = None;
        for index in indices {
            let task = (self.devices[index].description(), inputs_for(index));
            let mut build = match last {
                Some((last_task, build)) if last_task == task => build,
                _ => {
                    let start = Instant::now();
                    let outcome = run(Compiler { device: task.0, codegen: codegen_settings() }, &task.1);
                    let unportable = outcome.unportable();
                    let (log, ok, source) = (&outcome.log, outcome.result.is_ok(), self.source().unwrap_or_default());
                    report(BuildRecord { step, ok, time: start.elapsed(), options, log, source, unportable }, &outcome);
                    result = result.and(outcome.result.as_ref().map(drop).map_err(BuildError::clone));
                    Build::new(options, outcome)
                }
            };
            last = (build.variable_bytes == 0).then(|| (task, build.clone()));
            build.binary = build.binary.or_else(|| self.origin.binary(index));
            lock(&self.builds)[index] = build;
        }
        result.map_err(Error::Build)
    }

    fn begin(&self, indices: &[usize], options: &str) -> Result<(), Error> {
        let mut builds = lock(&self.builds);
        let is_busy = indices.iter().any(|&index| builds[index].status == BuildStatus::InProgress);
        if is_busy || Arc::strong_count(&self.tickets) > 1 {
            return Err(Error::NotAllowed);
        }
        for &index in indices {
            builds[index] = Build { status: BuildStatus::InProgress, options: options.into(), ..Build::default() };
        }
        Ok(())
    }

    /// In the order of their definitions.
    pub fn kernel_names(&self) -> Result<Vec<String>, Error> {
        let builds = lock(&self.builds);
        Ok(builds.iter().find_map(|build| build.kernels.as_ref()).ok_or(Error::NotBuilt)?.names.clone())
    }

    /// Gives a kernel's code for each device that has an executable, of which there is at least one.
    pub(crate) fn attach_kernel(self: &Arc<Self>, name: &str) -> Result<(KernelTicket, DeviceCodes), Error> {
        let builds = lock(&self.builds);
        let built =
            self.devices.iter().zip(&*builds).filter_map(|(device, build)| Some((device, build.kernels.as_ref()?)));
        let codes: DeviceCodes = built
            .clone()
            .filter_map(|(device, kernels)| Some((device.clone(), kernels.by_name.get(name)?.clone())))
            .collect();
        match (built.count(), codes.len()) {
            (0, _) => Err(Error::NotBuilt),
            (_, 0) => Err(Error::NoSuchKernel),
            (built, found) if built != found => Err(Error::KernelsDiffer),
            _ => Ok((KernelTicket { program: self.clone(), _count: self.tickets.clone() }, codes)),
        }
    }
}

pub(crate) type DeviceCodes = Vec<(Arc<Device>, Arc<Code>)>;

impl Origin {
    fn binary(&self, device: usize) -> Option<Arc<Binary>> {
        if let Self::Binaries(binaries) = self { Some(binaries[device].clone()) } else { None }
    }
}

impl Build {
    fn new(options: &str, outcome: Outcome) -> Self {
        let mut build =
            Self { status: BuildStatus::Failed, options: options.into(), log: outcome.log.into(), ..Self::default() };
        if let Ok(product) = outcome.result {
            build.status = BuildStatus::Succeeded;
            build.binary = Some(Arc::new(product.binary));
            build.variable_bytes = product.executable.as_ref().map_or(0, compiler::Executable::variable_bytes);
            build.kernels = product.executable.map(|executable| Arc::new(Kernels::new(executable.kernels())));
        }
        build
    }
}

impl Kernels {
    fn new(kernels: &[Arc<compiler::Kernel>]) -> Self {
        let names: Vec<_> = kernels.iter().map(|kernel| kernel.name.clone()).collect();
        let codes = kernels.iter().map(|kernel| {
            Arc::new(Code { kernel: kernel.clone(), was_enqueued: false.into(), has_stalled: OnceLock::new() })
        });
        Self { by_name: names.iter().cloned().zip(codes).collect(), names }
    }
}

fn codegen_settings() -> CodegenSettings {
    let log: fn(&str) = |line| Level::Info.write(line.trim_end());
    CodegenSettings {
        backend: Settings::get().backend,
        checks: Settings::get().checks,
        pedantic: Settings::get().pedantic,
        keeps_groups_apart: Settings::get().shuffle.is_some(),
        log: Level::Info.is_on().then_some(log),
        announce: (Settings::get().log == Level::Perf).then_some(crate::log::add_to_perf_map),
        timer: trace::is_on().then_some(trace::machine_code),
        coverage: Settings::get().coverage.is_some().then_some(coverage::register),
        ..CodegenSettings::default()
    }
}

fn report(record: BuildRecord<'_>, outcome: &Outcome) {
    let executable = outcome.result.iter().flat_map(|product| &product.executable);
    trace::build(&record, || executable.flat_map(|built| built.kernels()).map(|kernel| kernel.name.clone()).collect());
    let BuildRecord { step, ok, time, options, log, .. } = record;
    let (level, verb) = if ok { (Level::Info, "took") } else { (Level::Error, "failed after") };
    let separator = if log.is_empty() { "" } else { ":\n" };
    level.write(format_args!("{step} with options {options:?} {verb} {time:?}{separator}{}", log.trim_end()));
    record.write();
}
