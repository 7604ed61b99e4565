//! Running a kernel over a range.

use crate::check::{self, Touch};
use crate::executor::{Watch, Work, run_whole, share, with_workspace};
use crate::kernel::Value;
use crate::log::Level;
use crate::records::{BuildRecord, Running};
use crate::{Device, Error, Memory, os};
use cranecl_compiler::check::{Buffer, BufferAccess, Kind};
use cranecl_compiler::ir::NdRange;
use cranecl_compiler::{self as compiler, Argument, Launch};
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

/// Handing a command to another thread costs about this much.
const BRIEF: Duration = Duration::from_micros(2);

/// A kernel with its arguments as they were when it was enqueued.
pub(crate) struct KernelLaunch {
    pub code: Arc<compiler::Kernel>,
    pub range: NdRange,
    pub arguments: Vec<Value<Arc<Memory>>>,
    /// The kernel has not been enqueued before, so it has no machine code.
    pub is_first: bool,
}

/// What the compiler needs to know of a memory object.
fn describe(memory: &Arc<Memory>) -> Argument<'static> {
    match memory.as_image() {
        Some(image) => Argument::Image(image.descriptor(memory.address())),
        None => Argument::Watched(memory.as_checked_buffer()),
    }
}

/// A known write to a read-only buffer harms nothing, and its application counts on it.
fn allow_all_access(argument: &mut Argument) {
    if let Argument::Watched(Buffer { access, .. }) = argument {
        *access = BufferAccess::ReadWrite;
    }
}

fn prepare<M>(
    code: &Arc<compiler::Kernel>,
    range: NdRange,
    values: &[Value<M>],
    describe: impl Fn(&M) -> Argument<'static>,
) -> Result<Box<Launch>, Error> {
    // Filled in place, as it is too large to move cheaply.
    let mut arguments = SmallVec::<[_; 12]>::new();
    arguments.extend(values.iter().map(|value| match value {
        Value::Bytes(bytes) => Argument::Bytes(bytes),
        Value::Memory(memory) => describe(memory),
        Value::Null => Argument::Buffer { address: 0, bytes: 0 },
        Value::Local { bytes } => Argument::Local { bytes: *bytes },
        Value::Sampler(bits) => Argument::Sampler(*bits),
    }));
    if code.checked().is_some() && check::is_suppressed(Kind::Memory, &code.name) {
        arguments.iter_mut().for_each(allow_all_access);
    }
    with_workspace(|_| code.prepare(range, &arguments).map(Box::new))
}

impl KernelLaunch {
    /// A job that makes the machine code. It keeps no memory object alive.
    pub fn warm_up(&self) -> Option<impl FnOnce() + Send + use<>> {
        self.is_first.then(|| {
            let (code, range) = (self.code.clone(), self.range);
            let values: Vec<_> = self.arguments.iter().flat_map(|value| value.map(|m| Some(describe(m)))).collect();
            // The launch itself will meet any error again, and report it.
            move || drop(prepare(&code, range, &values, Argument::clone))
        })
    }

    pub fn is_brief(&self) -> bool {
        self.code.longest_time(&self.range).is_some_and(|time| time <= BRIEF)
    }

    pub fn touches(&self) -> Vec<Touch> {
        let usage = self.code.checked().map_or(&[][..], |checked| &checked.usage);
        let touches = self.arguments.iter().zip(usage).enumerate().filter_map(|(param, (value, usage))| match value {
            Value::Memory(memory) if usage.reads || usage.writes => {
                // Writing to a read-only buffer is a fault of another kind, if it happens at all.
                let writes = usage.writes && memory.as_checked_buffer().access != BufferAccess::ReadOnly;
                Some(Touch { region: memory.whole(), writes, argument: Some((self.code.clone(), param)) })
            }
            _ => None,
        });
        touches.collect()
    }

    pub fn run(&self, device: &Device, started: impl FnOnce()) -> Result<(), Error> {
        let name = &self.code.name;
        let result = prepare(&self.code, self.range, &self.arguments, describe).and_then(|launch| {
            let NdRange { global, local, .. } = self.range;
            Level::Debug.write(format_args!("launch of {name:?}: global size {global:?}, local size {local:?}"));
            started();
            let _guards = (Running::start(name), Watch::start(name));
            if self.is_brief() { run_whole(launch) } else { share(launch, device) }
        });
        result.map_err(|error| {
            let log = &format!("kernel {name:?} could not run: {error}");
            BuildRecord {
                step: "launch",
                ok: false,
                time: Duration::ZERO,
                options: "",
                log,
                source: b"",
                unportable: 0,
            }
            .write();
            match error {
                Error::Internal(message) => Error::Internal(format!("in kernel {name:?}: {message}")),
                other => other,
            }
        })
    }
}

impl Work for Box<Launch> {
    fn tasks(&self) -> u64 {
        Launch::tasks(self)
    }

    fn nanoseconds(&self) -> u64 {
        self.estimate().as_nanos().try_into().unwrap_or(u64::MAX)
    }

    fn run(&self, tasks: Range<u64>) -> Result<(), Error> {
        // SAFETY: `KernelLaunch::run` holds the arguments' memory objects until all tasks have ended.
        with_workspace(|workspace| unsafe { Launch::run(self, tasks, workspace) })
    }

    fn finish(&self) {
        let output = self.take_output();
        if !output.is_empty() {
            os::print(&output);
        }
        self.take_findings().into_iter().for_each(check::report);
    }
}
