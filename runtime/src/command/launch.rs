//! Running a kernel over a range.

use crate::argument::Value;
use crate::check::{self, Lineage, Stamp, Test, Touch, Tracks};
use crate::children::{Family, Inheritance};
use crate::executor::{Lot, Watch, Work, run_shuffled, run_whole, share, with_workspace};
use crate::log::{self, Level};
use crate::records::{BuildRecord, Running};
use crate::{Context, Device, Error, Memory, SharedKind, os};
use cranecl_compiler::check::{Buffer, BufferAccess, Footprint};
use cranecl_compiler::ir::{AddressSpace, NdRange, ParamKind};
use cranecl_compiler::{self as compiler, Argument, Launch};
use smallvec::SmallVec;
use std::num::NonZeroU64;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

/// Handing a command to another thread costs about this much.
const BRIEF: Duration = Duration::from_micros(2);

/// A kernel with its arguments as they were when it was enqueued.
pub(crate) struct KernelLaunch {
    pub code: Arc<compiler::Kernel>,
    /// The test that enqueued it, if anything is checked.
    pub test: Option<Test>,
    pub range: NdRange,
    pub arguments: Vec<Value<Arc<Memory>>>,
    /// Absent unless the application uses pointers, or the kernel enqueues.
    pub reach: Option<Box<Reach>>,
    /// The kernel has not been enqueued before, so it has no machine code.
    pub is_first: bool,
    /// Absent unless its groups run in a random order.
    pub shuffle: Option<Shuffle>,
    /// Empty unless `api` is checked, and another command might be unordered with this.
    pub tracks: OnceLock<Arc<Tracks>>,
}

impl Drop for KernelLaunch {
    fn drop(&mut self) {
        self.tracks.get().inspect(|tracks| tracks.end(Vec::new()));
    }
}

#[derive(Clone)]
pub(crate) struct Shuffle {
    pub lot: Lot,
    /// The kernel's: it is set once a group was found waiting for another.
    pub has_stalled: Arc<AtomicBool>,
}

impl Shuffle {
    fn run(&self, launch: Box<Launch>, code: &compiler::Kernel) -> Result<(), Error> {
        if self.has_stalled.load(Ordering::Relaxed) {
            return run_whole(launch);
        }
        let (name, has_stalled) = (code.name.clone(), self.has_stalled.clone());
        let on_stall = move || {
            has_stalled.store(true, Ordering::Relaxed);
            log::print(format_args!(
                "a work-group of kernel {name:?} seems to wait for another, which OpenCL does not promise to run first; \
                 its groups run in rising order from now on (CRANECL_SHUFFLE)"
            ));
        };
        run_shuffled(launch, self.lot, code.may_wait().then_some(on_stall))
    }
}

/// What a launch may reach through pointers that it finds in memory.
pub(crate) struct Reach {
    pub context: Arc<Context>,
    /// The objects that the application has named.
    pub named: Vec<Arc<Memory>>,
    /// The kinds of which it has named all objects.
    pub kinds: SmallVec<[SharedKind; 3]>,
    /// Whether it has named memory of its own, which may be of any size.
    pub is_unbounded: bool,
    /// Absent unless the kernel enqueues.
    pub inheritance: Option<Inheritance>,
}

impl Reach {
    /// Stands for all of it, since code is specialised on the size of the largest object.
    fn as_argument(&self) -> Argument<'static> {
        let bytes = if self.is_unbounded { u64::MAX } else { self.context.shared().largest_bytes() as u64 };
        Argument::Buffer { address: 0, bytes }
    }
}

/// What the compiler needs to know of a memory object.
fn describe(memory: &Memory, device: &Device) -> Argument<'static> {
    let address = memory.address_on(device);
    match memory.as_mipmap() {
        Some(image) => Argument::Image(image.descriptor(address)),
        None => as_watched(memory, device),
    }
}

fn as_watched(memory: &Memory, device: &Device) -> Argument<'static> {
    Argument::Watched(Buffer { address: memory.address_on(device), ..memory.as_checked_buffer() })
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
    others: &[Argument<'static>],
    footprint: Option<Arc<OnceLock<Footprint>>>,
) -> Result<Box<Launch>, Error> {
    // Filled in place, as it is too large to move cheaply.
    let mut arguments = SmallVec::<[_; 12]>::new();
    arguments.extend(values.iter().map(|value| match value {
        Value::Bytes(bytes) => Argument::Bytes(bytes),
        Value::Memory(memory) => describe(memory),
        Value::Pointer { address, target } => {
            let bytes = target.as_ref().map_or(u64::MAX, |target| target.bytes_left as u64);
            Argument::Buffer { address: *address, bytes }
        }
        Value::Null => Argument::Buffer { address: 0, bytes: 0 },
        Value::Local { bytes } => Argument::Local { bytes: *bytes },
        Value::Sampler(bits) => Argument::Sampler(*bits),
    }));
    others.iter().for_each(|&other| arguments.push(other));
    prepare_described(code, range, &mut arguments, footprint)
}

pub(crate) fn prepare_described(
    code: &Arc<compiler::Kernel>,
    range: NdRange,
    arguments: &mut [Argument],
    footprint: Option<Arc<OnceLock<Footprint>>>,
) -> Result<Box<Launch>, Error> {
    let is_restricted = |each: &Argument| matches!(each, Argument::Watched(it) if it.access != BufferAccess::ReadWrite);
    if code.checked().is_some() && arguments.iter().any(is_restricted) && check::allows_access(&code.name) {
        arguments.iter_mut().for_each(allow_all_access);
    }
    with_workspace(|_| code.prepare_with_footprint(range, arguments, footprint).map(Box::new))
}

fn is_brief(code: &compiler::Kernel, range: &NdRange) -> bool {
    code.longest_time(range).is_some_and(|time| time <= BRIEF)
}

#[inline]
pub(crate) fn execute(
    launch: Box<Launch>,
    code: &compiler::Kernel,
    range: NdRange,
    shuffle: Option<&Shuffle>,
    device: &Device,
    started: impl FnOnce(),
) -> Result<(), Error> {
    let (name, NdRange { global, local, .. }) = (&code.name, range);
    Level::Debug.write(format_args!("launch of {name:?}: global size {global:?}, local size {local:?}"));
    started();
    let _guards = (Running::start(name), Watch::start(name));
    match shuffle {
        Some(shuffle) => shuffle.run(launch, code),
        None if is_brief(code, &range) => run_whole(launch),
        None => share(launch, device),
    }
}

/// Sees that a launch that could not run does not pass for a success.
pub(crate) fn explain_failure(name: &str, error: Error) -> Error {
    let log = &format!("kernel {name:?} could not run: {error}");
    check::report_failure(log);
    BuildRecord { step: "launch", ok: false, time: Duration::ZERO, options: "", log, source: b"", unportable: 0 }
        .write();
    match error {
        Error::Internal(message) => Error::Internal(format!("in kernel {name:?}: {message}")),
        other => other,
    }
}

impl KernelLaunch {
    /// A job that makes the machine code. It keeps no memory object alive.
    pub fn warm_up(&self, device: &Device) -> Option<impl FnOnce() + Send + use<>> {
        self.is_first.then(|| {
            let (code, range) = (self.code.clone(), self.range);
            let described = |value: &Value<Arc<Memory>>| value.map(|memory| Some(describe(memory, device)));
            let values: Vec<_> = self.arguments.iter().flat_map(described).collect();
            let reach = self.reach.as_deref().map(Reach::as_argument);
            // The launch itself will meet any error again, and report it.
            move || drop(prepare(&code, range, &values, Argument::clone, reach.as_slice(), None))
        })
    }

    /// Those that it keeps alive.
    pub fn objects(&self) -> impl Iterator<Item = &Arc<Memory>> + Clone {
        self.arguments.iter().filter_map(Value::memory).chain(self.reach.iter().flat_map(|reach| &reach.named))
    }

    /// Absent unless it enqueues, and has run.
    pub fn own_end(&self) -> Option<NonZeroU64> {
        NonZeroU64::new(self.reach.as_ref()?.inheritance.as_ref()?.ended.load(Ordering::Relaxed))
    }

    pub fn may_use_any(&self, kind: SharedKind) -> bool {
        self.reach.as_ref().is_some_and(|reach| reach.kinds.contains(&kind))
    }

    pub fn is_brief(&self) -> bool {
        self.shuffle.is_none() && is_brief(&self.code, &self.range)
    }

    /// Has the launch find out which bytes it and its children really touch.
    pub fn keep_tracks(&self) {
        self.tracks.get_or_init(Tracks::new);
    }

    pub fn touches(&self) -> Vec<Touch> {
        let usage = self.code.checked().map_or(&[][..], |checked| &checked.usage);
        let touches = self.arguments.iter().zip(usage).enumerate().filter_map(|(param, (value, usage))| {
            // Commands may share a pipe.
            let memory = value.memory_used_whole().filter(|memory| memory.as_pipe().is_none());
            let memory = memory.filter(|_| usage.reads || usage.writes)?;
            // Writing to a read-only buffer is a fault of another kind, if it happens at all.
            let writes = usage.writes && memory.as_checked_buffer().access != BufferAccess::ReadOnly;
            let is_followed = self.code.info.params[param].kind == ParamKind::Pointer(AddressSpace::Global);
            let tracks = self.tracks.get().filter(|_| is_followed).cloned();
            Some(Touch { region: memory.whole(), writes, argument: Some((self.code.clone(), param)), tracks })
        });
        touches.collect()
    }

    /// What it can reach beside its arguments.
    #[cold]
    fn others(&self, watched: &[Arc<Memory>], device: &Device) -> Vec<Argument<'static>> {
        let images = self.objects().filter(|memory| self.code.checked().is_some() && memory.as_image().is_some());
        let pixels = images.map(|image| as_watched(image, device));
        let watched = watched.iter().map(|memory| describe(memory, device));
        watched.chain(pixels).chain(self.reach.as_deref().map(Reach::as_argument)).collect()
    }

    pub fn run(&self, device: &Device, started: impl FnOnce()) -> Result<(), Error> {
        let _test = self.test.as_ref().map(Test::launching);
        let reach = self.reach.as_deref();
        // The checker must know every object that a pointer can lead to, and they must outlive the launch.
        let watched = reach.filter(|_| self.code.checked().is_some());
        let watched = watched.map_or_else(Vec::new, |reach| reach.context.shared().objects());
        let has_others = reach.is_some() || self.code.checked().is_some();
        let others = if has_others { self.others(&watched, device) } else { Vec::new() };
        let result = match reach.and_then(|reach| Some((&reach.context, reach.inheritance.as_ref()?))) {
            Some((context, inheritance)) => self.run_family(context, inheritance, others, device, started),
            None => {
                let footprint = self.tracks.get().map(|tracks| tracks.footprint.clone());
                self.prepare(&others, footprint, device).and_then(|launch| self.execute(launch, device, started))
            }
        };
        if let Some(tracks) = self.tracks.get() {
            let shift = |memory: &Arc<Memory>| memory.address_on(device).wrapping_sub(memory.address());
            tracks.end(self.arguments.iter().map(|value| value.memory().map_or(0, shift)).collect());
        }
        result
    }

    #[inline]
    fn prepare(
        &self,
        others: &[Argument<'static>],
        footprint: Option<Arc<OnceLock<Footprint>>>,
        device: &Device,
    ) -> Result<Box<Launch>, Error> {
        let describe = |memory: &Arc<Memory>| describe(memory, device);
        let launch = prepare(&self.code, self.range, &self.arguments, describe, others, footprint)
            .map_err(|error| explain_failure(&self.code.name, error))?;
        self.objects().for_each(|memory| memory.bring_to(device));
        Ok(launch)
    }

    #[inline]
    fn execute(&self, launch: Box<Launch>, device: &Device, started: impl FnOnce()) -> Result<(), Error> {
        execute(launch, &self.code, self.range, self.shuffle.as_ref(), device, started)
            .map_err(|error| explain_failure(&self.code.name, error))
    }

    /// For a kernel that enqueues.
    #[cold]
    fn run_family(
        &self,
        context: &Arc<Context>,
        inheritance: &Inheritance,
        others: Vec<Argument<'static>>,
        device: &Device,
        started: impl FnOnce(),
    ) -> Result<(), Error> {
        let (checked, tracks) = (self.code.checked(), self.tracks.get());
        let lineage = checked.map(|_| Lineage::new(tracks.is_some()));
        let standing = lineage.as_ref().zip(checked).map(|(lineage, own)| lineage.admit(own, &Stamp::default(), None));
        let mut launch = self.prepare(&others, standing.as_ref().and_then(|own| own.footprint.clone()), device)?;
        let buffers = self.objects().filter(|memory| memory.as_image().is_none());
        let objects = buffers.map(|memory| describe(memory, device)).chain(others).collect();
        let origin = (&self.code.name[..], self.test.clone(), lineage.clone());
        let family = Family::new(origin, context, inheritance, objects, self.shuffle.clone());
        family.adopt(&mut launch, standing.clone());
        let own = self.execute(launch, device, started);
        inheritance.note_end();
        let result = family.run_children(own, &standing.map(|standing| standing.end()).unwrap_or_default());
        if let Some((tracks, footprint)) = tracks.zip(lineage.and_then(|lineage| lineage.take_footprint())) {
            _ = tracks.footprint.set(footprint);
        }
        result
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
        self.take_findings().into_iter().for_each(|finding| check::report_of_launch(finding, self.kernel()));
    }
}
