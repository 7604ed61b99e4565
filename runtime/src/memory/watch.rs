//! What the checking mode keeps for an allocation: which bits have been written, what is mapped, and who used it.

use super::{MapIntent, Memory, Region};
use crate::check::{self, History, Touch};
use crate::process::lock;
use crate::{Error, os};
use cranecl_compiler::check::{Buffer, Kind};
use memmap2::{MmapOptions, MmapRaw};
use std::ops::Range;
use std::sync::{Arc, Mutex, Weak};

pub(super) struct Watch {
    start: usize,
    /// As large as the allocation, with a one for each bit that has been written.
    shadow: Option<MmapRaw>,
    history: History,
    /// Of all the objects that share the allocation.
    mappings: Mutex<Vec<(Weak<Memory>, Region, MapIntent)>>,
}

impl Watch {
    pub fn new(start: usize, bytes: usize) -> Result<Option<Arc<Self>>, Error> {
        let wants_shadow = check::is_on(Kind::Uninit);
        if !wants_shadow && !check::is_on(Kind::Api) {
            return Ok(None);
        }
        let shadow = wants_shadow.then(|| MmapOptions::new().len(bytes).map_anon().map(MmapRaw::from));
        let shadow = shadow.transpose().map_err(|_| {
            check::report_failure(format_args!("there is no memory for the shadow of a buffer of {bytes} bytes"));
            Error::Allocation
        })?;
        shadow.iter().for_each(|shadow| os::prefer_huge_pages(shadow.as_ptr() as usize, bytes));
        Ok(Some(Arc::new(Self { start, shadow, history: History::default(), mappings: Mutex::default() })))
    }

    fn shadow_of(&self, addresses: &Range<usize>) -> Option<*mut u8> {
        let (shadow, offset) = (self.shadow.as_ref()?, addresses.start.checked_sub(self.start)?);
        (offset + addresses.len() <= shadow.len()).then(|| shadow.as_mut_ptr().wrapping_add(offset))
    }

    pub fn mark_written(&self, addresses: Range<usize>) {
        if let Some(shadow) = self.shadow_of(&addresses) {
            // SAFETY: the shadow has those bytes, and is only ever reached through pointers.
            unsafe { shadow.write_bytes(u8::MAX, addresses.len()) }
        }
    }

    pub fn map(&self, memory: &Arc<Memory>, region: &Region, intent: MapIntent) {
        lock(&self.mappings).push((Arc::downgrade(memory), region.without_owner(), intent));
    }

    pub fn unmap(&self, memory: &Arc<Memory>, address: usize) {
        let mut mappings = lock(&self.mappings);
        let is_it = |(owner, region, _): &(Weak<Memory>, Region, _)| {
            std::ptr::eq(owner.as_ptr(), &**memory) && region.address() == address
        };
        if let Some(index) = mappings.iter().rposition(is_it) {
            mappings.remove(index);
        }
    }
}

impl Memory {
    pub(crate) fn as_checked_buffer(&self) -> Buffer {
        let shadow = self.watch.as_ref().and_then(|watch| watch.shadow_of(&(self.address..self.address + self.bytes)));
        Buffer {
            address: self.address,
            bytes: self.bytes as u64,
            access: self.access,
            shadow: shadow.map(|shadow| shadow as usize),
        }
    }

    pub(crate) fn history(&self) -> &History {
        &self.watch.as_ref().expect("the order of commands is checked").history
    }

    /// Whether the host may be using bytes that a command needs to itself, or that it writes.
    pub(crate) fn is_mapped_against(&self, touch: &Touch) -> bool {
        self.watch.iter().any(|watch| {
            let mut mappings = lock(&watch.mappings);
            mappings.retain(|(owner, ..)| owner.strong_count() > 0);
            mappings.iter().any(|(_, region, intent)| {
                (touch.writes || *intent == MapIntent::Write) && region.overlaps(&touch.region)
            })
        })
    }
}

impl Region {
    /// Notes that these bytes are written: with those of `source`, if it is given.
    pub(crate) fn note_written(&self, source: Option<&Self>) {
        let watch_of = |region: &Self| region.owner()?.watch.clone().filter(|watch| watch.shadow.is_some());
        let Some(watch) = watch_of(self) else { return };
        let source = source.and_then(|source| Some((watch_of(source)?, source.rows())));
        let (rows, mut position) = (self.rows(), 0);
        while position < self.bytes() {
            let mut run = rows.run_at(position);
            let from = source.as_ref().and_then(|(watch, rows)| {
                let theirs = rows.run_at(position);
                run.end = run.start + run.len().min(theirs.len());
                watch.shadow_of(&theirs)
            });
            position += run.len();
            match from.zip(watch.shadow_of(&run)) {
                // SAFETY: both shadows have that many bytes, and are only ever reached through pointers.
                Some((from, to)) => unsafe { to.copy_from(from, run.len()) },
                None => watch.mark_written(run),
            }
        }
    }
}
