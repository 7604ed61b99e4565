//! What a queue can be asked to do. A command keeps alive all that it works on.

#[allow(unsafe_code, reason = "it calls generated code")]
mod launch;
mod recording;
#[allow(unsafe_code, reason = "it moves device memory")]
mod transfer;

pub(crate) use launch::{KernelLaunch, Reach, Shuffle, execute, explain_failure, prepare_described};
pub(crate) use recording::Part;
pub use recording::{Recordable, Recording};

use crate::check::{self, Changing, Touch};
use crate::device::Place;
use crate::memory::Use;
use crate::{Device, Error, MapIntent, Memory, Region, SharedAllocation, lock};
use cranecl_compiler::check::Kind;
use recording::Stretch;
use std::ops::Range;
use std::sync::{Arc, Mutex};

/// Boxed, as it is handed on several times before it runs.
pub struct Command(Box<Action>);

type NativeKernel = Box<dyn FnOnce(&[usize]) + Send>;

enum Action {
    Nothing,
    Hold(Vec<Arc<Memory>>),
    Map(Region, MapIntent),
    /// The host will write all the bytes.
    MapToReplace(Region),
    Unmap(Region, MapIntent),
    Copy {
        source: Region,
        target: Region,
    },
    Fill {
        target: Region,
        pattern: Vec<u8>,
    },
    Launch(KernelLaunch),
    /// Unlike the others, it can be run only once.
    Call(Mutex<Option<NativeKernel>>, Vec<Arc<Memory>>),
    Replay(Stretch),
}

impl Command {
    /// The longest pattern that [`Self::fill`] takes.
    pub const MAX_PATTERN_BYTES: usize = 128;

    /// For markers and barriers.
    pub fn nothing() -> Self {
        Self(Box::new(Action::Nothing))
    }

    /// Only memory that a device has of its own is moved.
    pub fn map(region: Region, intent: MapIntent) -> Self {
        Self(Box::new(Action::Map(region, intent)))
    }

    /// A map for writing that fetches nothing.
    pub fn map_to_replace(region: Region) -> Self {
        Self(Box::new(Action::MapToReplace(region)))
    }

    pub fn unmap(region: Region, intent: MapIntent) -> Self {
        Self(Box::new(Action::Unmap(region, intent)))
    }

    /// For migrations, which move nothing: each command fetches what it needs.
    pub fn hold(memory: Vec<Arc<Memory>>) -> Self {
        Self(Box::new(Action::Hold(memory)))
    }

    /// The regions must have the same number of bytes.
    pub fn copy(source: Region, target: Region) -> Self {
        assert_eq!(source.bytes(), target.bytes());
        Self(Box::new(Action::Copy { source, target }))
    }

    /// The pattern's length must be a power of two that divides the length of a row.
    pub fn fill(target: Region, pattern: Vec<u8>) -> Self {
        assert!(Self::MAX_PATTERN_BYTES.is_multiple_of(pattern.len()));
        assert!(target.extent().bytes.is_multiple_of(pattern.len()));
        Self(Box::new(Action::Fill { target, pattern }))
    }

    pub(crate) fn launch(launch: KernelLaunch) -> Self {
        Self(Box::new(Action::Launch(launch)))
    }

    /// For work of the host's, which may use these buffers.
    pub fn call(function: impl FnOnce() + Send + 'static, buffers: Vec<Arc<Memory>>) -> Self {
        Self::native_kernel(|_| function(), buffers)
    }

    /// The function gets the addresses that the buffers have on the device.
    pub fn native_kernel(function: impl FnOnce(&[usize]) + Send + 'static, buffers: Vec<Arc<Memory>>) -> Self {
        Self(Box::new(Action::Call(Mutex::new(Some(Box::new(function))), buffers)))
    }

    pub(crate) fn may_use(&self, allocation: &SharedAllocation) -> bool {
        let is_in_it = |addresses: Range<usize>| allocation.memory.addresses().contains(&addresses.start);
        match &*self.0 {
            Action::Copy { source, target } => is_in_it(source.span()) || is_in_it(target.span()),
            Action::Fill { target: region, .. }
            | Action::Map(region, _)
            | Action::MapToReplace(region)
            | Action::Unmap(region, _) => is_in_it(region.span()),
            Action::Hold(objects) | Action::Call(_, objects) => {
                objects.iter().any(|memory| is_in_it(memory.addresses()))
            }
            Action::Launch(launch) => {
                launch.may_use_any(allocation.kind) || launch.objects().any(|memory| is_in_it(memory.addresses()))
            }
            Action::Replay(stretch) => stretch.commands().any(|command| command.may_use(allocation)),
            Action::Nothing => false,
        }
    }

    /// The bytes that it is known to read or write.
    pub(crate) fn touches(&self) -> Vec<Touch> {
        let touch = |region: &Region, writes| Touch { region: region.clone(), writes, argument: None, tracks: None };
        match &*self.0 {
            Action::Copy { source, target } => vec![touch(source, false), touch(target, true)],
            Action::Fill { target, .. } | Action::MapToReplace(target) => vec![touch(target, true)],
            Action::Map(region, intent) => vec![touch(region, *intent == MapIntent::Write)],
            Action::Launch(launch) => launch.touches(),
            // While anything is checked, recorded commands are enqueued one by one.
            Action::Nothing | Action::Hold(_) | Action::Unmap(..) | Action::Call(..) | Action::Replay(_) => Vec::new(),
        }
    }

    /// The addresses in the host's memory that it may write. Even a read does, if it fetches from a device's memory.
    fn changes(&self) -> Vec<Range<usize>> {
        let may_fetch = |region: &Region| region.owner().is_some_and(|memory| memory.has_copies());
        match &*self.0 {
            Action::Call(..) => vec![Changing::ANYTHING],
            Action::Launch(launch) if launch.reach.is_some() => vec![Changing::ANYTHING],
            Action::Launch(launch) => launch.objects().map(|memory| memory.addresses()).collect(),
            _ => self
                .touches()
                .iter()
                .filter(|touch| touch.writes || may_fetch(&touch.region))
                .map(|touch| touch.region.span())
                .collect(),
        }
    }

    /// Work that makes the command quicker if another thread does it beforehand.
    pub(crate) fn warm_up(&self, device: &Device) -> Option<impl FnOnce() + Send + use<>> {
        match &*self.0 {
            Action::Launch(launch) => launch.warm_up(device),
            _ => None,
        }
    }

    pub(crate) fn as_launch(&self) -> Option<&KernelLaunch> {
        if let Action::Launch(launch) = &*self.0 { Some(launch) } else { None }
    }

    /// How many it copies, fills or maps.
    pub(crate) fn bytes(&self) -> Option<usize> {
        self.as_launch().is_none().then(|| self.touches().first().map(|touch| touch.region.bytes()))?
    }

    /// Whether it launches kernels, and is certain to be over before another thread could have been given it.
    pub(crate) fn is_brief(&self) -> bool {
        match &*self.0 {
            Action::Launch(launch) => launch.is_brief(),
            Action::Replay(stretch) => stretch.is_brief(),
            _ => false,
        }
    }

    /// Runs the command at once, outside any queue.
    pub fn run_now(self, device: &Device) -> Result<(), Error> {
        self.run(device, &|| {})
    }

    /// Calls `started` when preparations are over and the work itself begins.
    pub(crate) fn run(&self, device: &Device, started: &dyn Fn()) -> Result<(), Error> {
        let _changing = check::is_on(Kind::Api).then(|| Changing::start(self.changes()));
        match &*self.0 {
            Action::Launch(launch) => return launch.run(device, started),
            Action::Replay(stretch) => return stretch.run(device, started),
            _ => started(),
        }
        match &*self.0 {
            Action::Copy { source, target } => {
                source.bring(device.place(), Use::Read);
                target.bring(device.place(), Use::Replace);
                target.note_written(Some(source));
                return transfer::copy(source, target, device);
            }
            Action::Fill { target, pattern } => {
                target.bring(device.place(), Use::Replace);
                target.note_written(None);
                return transfer::fill(target, pattern, device);
            }
            Action::Map(region, MapIntent::Read) => region.bring(Place::HOST, Use::Read),
            // The host's own writes can't be seen, so all that it may write counts as written. The device keeps its
            // old copy until the unmap.
            Action::Map(region, MapIntent::Write) => {
                region.bring(device.place(), Use::Read);
                region.bring(Place::HOST, Use::Read);
                region.note_written(None);
            }
            Action::MapToReplace(region) => region.note_written(None),
            Action::Unmap(region, MapIntent::Write) => region.upload(device.place()),
            Action::Call(function, buffers) => {
                buffers.iter().for_each(|buffer| buffer.whole().note_written(None));
                buffers.iter().for_each(|buffer| buffer.bring_to(device));
                let function = lock(function).take().ok_or(Error::NotAllowed)?;
                function(&Vec::from_iter(buffers.iter().map(|buffer| buffer.address_on(device))));
            }
            Action::Nothing | Action::Hold(_) | Action::Unmap(..) | Action::Launch(_) | Action::Replay(_) => {}
        }
        Ok(())
    }
}
