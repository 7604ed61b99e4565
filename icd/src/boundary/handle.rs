//! Handles: the addresses that the application knows objects by.
//!
//! A handle is the address of a slot in a table that never shrinks, because the loader reads a handle's first word
//! before we can refuse it. Any other address is refused without being read. A freed slot rests for a while, so that
//! a stale handle is likely to be refused too.
//!
//! The application's reference count is separate from the `Arc`s that keep an object alive. So a program whose count
//! has reached zero is still there for its kernels, and can be retained again through `CL_KERNEL_PROGRAM`.

use super::misuse;
use super::{Notify, Result, UserData, ensure, notify};
use crate::dispatch::TABLE;
use cranecl_runtime::compiler::check::Kind as Check;
use cranecl_runtime::{PerProcess, check, lock};
use opencl_sys::{CL_INVALID_VALUE, cl_icd::cl_icd_dispatch, cl_int, cl_uint};
use std::any::Any;
use std::collections::VecDeque;
use std::ffi::c_void;
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, Weak};

const FIRST_CHUNK_SLOTS: usize = 512;
/// A slot is used again only after this many others have been freed.
const RESTING_SLOTS: usize = 256;

/// Each is twice as long as the one before.
static CHUNKS: [OnceLock<Box<[Slot]>>; 40] = [const { OnceLock::new() }; 40];
static SLOTS_HANDED_OUT: AtomicUsize = AtomicUsize::new(0);
static FREED: PerProcess<Mutex<VecDeque<&'static Slot>>> = PerProcess::new();

#[repr(C)]
struct Slot {
    dispatch: &'static cl_icd_dispatch,
    entry: Mutex<Entry>,
}

#[derive(Default)]
struct Entry {
    object: Option<Weak<dyn Any + Send + Sync>>,
    references: cl_uint,
    /// Whether a query or a callback has given the handle to the application since its count came to zero.
    was_handed_out_again: bool,
    /// Of the last object that had the slot.
    name: Option<&'static str>,
    /// The object, while `references` is not zero.
    retained: Option<Arc<dyn Any + Send + Sync>>,
}

impl Slot {
    fn find(address: usize) -> Option<&'static Self> {
        CHUNKS.iter().map_while(OnceLock::get).find_map(|chunk| {
            let offset = address.checked_sub(chunk.as_ptr() as usize)?;
            chunk.get(offset / size_of::<Self>()).filter(|_| offset.is_multiple_of(size_of::<Self>()))
        })
    }

    fn take() -> &'static Self {
        let mut freed = lock(FREED.get());
        if freed.len() > RESTING_SLOTS
            && let Some(slot) = freed.pop_front()
        {
            return slot;
        }
        // The lock is still held, so chunks are made in order.
        let number = SLOTS_HANDED_OUT.fetch_add(1, Ordering::Relaxed) + FIRST_CHUNK_SLOTS;
        let chunk = (number / FIRST_CHUNK_SLOTS).ilog2() as usize;
        let length = FIRST_CHUNK_SLOTS << chunk;
        let empty = |_| Self { dispatch: &TABLE, entry: Mutex::default() };
        &CHUNKS[chunk].get_or_init(|| (0..length).map(empty).collect())[number - length]
    }
}

fn report_leaks() {
    let slots = CHUNKS.iter().map_while(OnceLock::get).flat_map(|chunk| chunk.iter());
    // After a fork, a lock may be held by a thread that this process doesn't have.
    let entries = slots.filter_map(|slot| slot.entry.try_lock().ok());
    misuse::report_leaks(entries.filter(|entry| entry.references > 0).filter_map(|entry| entry.name));
}

/// While this lives, no other object gets its slot.
struct Lease(&'static Slot);

impl Lease {
    fn handle(&self) -> RawHandle {
        RawHandle(std::ptr::from_ref(self.0) as usize)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        lock(&self.0.entry).object = None;
        lock(FREED.get()).push_back(self.0);
    }
}

/// A handle on its way to the application.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct RawHandle(pub usize);

impl RawHandle {
    pub const NULL: Self = Self(0);

    pub fn pointer(self) -> *mut c_void {
        self.0 as *mut c_void
    }
}

/// A type that the application has handles to.
pub trait Kind: Any + Send + Sync {
    /// The error for a handle that is not of this kind.
    const INVALID: cl_int;
    /// What reports call it. Platforms and devices have no name, as they can't be leaked or used too late.
    const NAME: Option<&'static str> = None;
}

pub struct Object<T> {
    value: T,
    lease: Arc<Lease>,
}

pub type Ref<T> = Arc<Object<T>>;

impl<T: Kind> Object<T> {
    /// The application has one reference to it.
    pub fn new(value: T) -> Ref<T> {
        check::watch_exit(report_leaks);
        let slot = Slot::take();
        let object = Arc::new(Self { value, lease: Arc::new(Lease(slot)) });
        let erased: Arc<dyn Any + Send + Sync> = object.clone();
        *lock(&slot.entry) = Entry {
            object: Some(Arc::downgrade(&erased)),
            references: 1,
            was_handed_out_again: false,
            name: T::NAME,
            retained: Some(erased),
        };
        object
    }

    pub fn handle(&self) -> RawHandle {
        if check::is_on(Check::Api) {
            let mut entry = lock(&self.lease.0.entry);
            entry.was_handed_out_again |= entry.references == 0;
        }
        self.lease.handle()
    }

    /// Calls a destructor callback. It names the object after that is gone, so it keeps the handle from other use.
    pub fn destructor(&self, callback: Notify, data: UserData) -> Result<impl FnOnce() + Send + use<T>> {
        ensure(callback.is_some(), CL_INVALID_VALUE)?;
        let lease = self.lease.clone();
        Ok(move || notify(callback, lease.handle(), data))
    }

    pub fn references(&self) -> cl_uint {
        lock(&self.lease.0.entry).references
    }

    pub fn retain(self: Arc<Self>) {
        let mut entry = lock(&self.lease.0.entry);
        entry.references = entry.references.saturating_add(1);
        entry.retained.get_or_insert_with(|| self.clone());
    }

    pub fn release(self: Arc<Self>) -> Result<()> {
        let mut entry = lock(&self.lease.0.entry);
        let Some(fewer) = entry.references.checked_sub(1) else {
            misuse::note_released(T::NAME);
            return Err(T::INVALID.into());
        };
        entry.references = fewer;
        if entry.references == 0 {
            // `self` keeps the object until the lock is released.
            entry.retained = None;
        }
        Ok(())
    }
}

impl<T> Deref for Object<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> PartialEq for Object<T> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl<T: Kind> From<Ref<T>> for RawHandle {
    fn from(object: Ref<T>) -> Self {
        object.handle()
    }
}

/// What the application gave as a handle to a `T`. It may be anything.
#[repr(transparent)]
pub struct Handle<T>(usize, PhantomData<T>);

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<T> {}

impl<T: Kind> Handle<T> {
    pub fn new(address: usize) -> Self {
        Self(address, PhantomData)
    }

    pub fn is_null(self) -> bool {
        self.0 == 0
    }

    pub fn get(self) -> Result<Ref<T>> {
        let object = Slot::find(self.0).and_then(|slot| {
            let entry = lock(&slot.entry);
            let object = entry.object.as_ref().and_then(Weak::upgrade);
            if entry.references == 0 && (object.is_none() || !entry.was_handed_out_again) {
                misuse::note_released(entry.name);
            }
            object
        });
        Ok(object.and_then(|object| object.downcast().ok()).ok_or(T::INVALID)?)
    }

    /// The object, if it is of another kind that shares this one's calls. No misuse is noted.
    pub fn peek<Other: Kind>(self) -> Option<Ref<Other>> {
        let object = lock(&Slot::find(self.0)?.entry).object.as_ref()?.upgrade();
        object?.downcast().ok()
    }

    /// Like [`Self::get`], for an object that must be the given one.
    pub fn expect(self, object: &Object<T>) -> Result<()> {
        ensure(self.0 == object.handle().0, T::INVALID)
    }
}

pub fn retain<T: Kind>(handle: Handle<T>) -> Result<()> {
    handle.get().map(Object::retain)
}

pub fn release<T: Kind>(handle: Handle<T>) -> Result<()> {
    handle.get()?.release()
}
