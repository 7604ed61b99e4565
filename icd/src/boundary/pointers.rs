//! The pointers that applications pass without a length. Each wrapper is made only by [`FromC`], whose caller vouches
//! for the pointer. No safe method takes a length: those that come with one are in [`super::lists`].

use super::{Handle, Kind, RawHandle};
use cranecl_runtime::{Extent, Pitches, Region};
use std::ffi::{CStr, c_char, c_void};
use std::marker::PhantomData;

/// Converts an argument of a C function, or a tuple of those that belong together.
pub trait FromC<C> {
    /// # Safety
    /// A pointer must be null or valid for what the specification has the function do with it, which `Self` describes.
    unsafe fn from_c(value: C) -> Self;
}

/// Numbers and callbacks are taken as they are.
impl<T> FromC<T> for T {
    unsafe fn from_c(value: T) -> T {
        value
    }
}

macro_rules! from_c {
    ($(<$($generic:ident $(: $bound:path)?),*> $from:ty => $to:ty, $convert:expr;)*) => {$(
        impl<$($generic $(: $bound)?),*> FromC<$from> for $to {
            unsafe fn from_c(value: $from) -> Self {
                $convert(value)
            }
        }
    )*};
}

pub(super) use from_c;

from_c! {
    <C> C => Ignored<C>, |_| Ignored(PhantomData);
    <> u32 => bool, |value| value != 0;
    <T: Kind> *mut c_void => Handle<T>, |value| Handle::new(value as usize);
    <C, T> *const C => In<T>, |value| In(value as *const T);
    <C, T> *mut C => Out<T>, |value| Out(value as *mut T);
    <C, T> *const C => Properties<T>, |value| Properties(value as *const T);
    <B: Kind, Q: Kind> (*mut c_void, *mut c_void, *const u64) => Recorded<B, Q>, |(buffer, queue, properties)| Recorded {
        buffer: Handle::new(buffer as usize),
        queue: Handle::new(queue as usize),
        properties: Properties(properties),
    };
    <> *const c_char => Text, Text;
    <> *const c_void => Address, |value| Address(value as usize);
    <> *mut c_void => Address, |value| Address(value as usize);
    <> *mut c_void => UserData, |value| UserData(value as usize);
}

/// Where a command is to be recorded, and how.
pub struct Recorded<B, Q> {
    pub buffer: Handle<B>,
    pub queue: Handle<Q>,
    pub properties: Properties<u64>,
}

/// An argument that is not looked at.
pub struct Ignored<C>(PhantomData<C>);

/// One value to be read. It need not be aligned.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct In<T>(*const T);

impl<T: Copy> In<T> {
    /// # Safety
    /// The application must have given a `U` there.
    pub unsafe fn cast<U>(self) -> In<U> {
        In(self.0.cast())
    }

    pub fn get(self) -> Option<T> {
        // SAFETY: the application gave a value.
        (!self.0.is_null()).then(|| unsafe { self.0.read_unaligned() })
    }
}

/// Room for one value, which the application may have left out.
#[derive(Clone, Copy)]
pub struct Out<T>(pub(super) *mut T);

impl<T: Copy> Out<T> {
    pub fn null() -> Self {
        Self(std::ptr::null_mut())
    }

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub fn set(self, value: T) {
        if !self.is_null() {
            // SAFETY: the application gave room for a value.
            unsafe { self.0.write_unaligned(value) };
        }
    }
}

/// A list that marks its own end. It is empty if the pointer is null.
#[derive(Clone, Copy)]
pub struct Properties<T>(*const T);

impl<T: Copy + Default + PartialEq> Properties<T> {
    pub fn none() -> Self {
        Self(std::ptr::null())
    }

    /// # Safety
    /// No word beyond the list's end may be taken.
    pub unsafe fn words(self) -> impl Iterator<Item = T> {
        let count = if self.0.is_null() { 0 } else { usize::MAX };
        // SAFETY: the caller stops at the end.
        (0..count).map(move |index| unsafe { self.0.add(index).read_unaligned() })
    }

    /// Reads pairs of a name and a value, up to a name of zero. Gives the whole list as queries return it, or `None`
    /// if a name is repeated or not `known`.
    pub fn pairs(self, known: &[T]) -> Option<Vec<T>> {
        // SAFETY: the loop ends at the terminator.
        let (mut words, mut list) = (unsafe { self.words() }, Vec::new());
        while let Some(name) = words.next() {
            let is_new = known.contains(&name) && !list.iter().step_by(2).any(|earlier| *earlier == name);
            list.push(name);
            if name == T::default() {
                break;
            }
            list.push(is_new.then(|| words.next())??);
        }
        Some(list)
    }
}

/// The value that a list of pairs has for a name.
pub fn property<T: Copy + PartialEq>(list: &[T], wanted: T) -> Option<T> {
    list.as_chunks().0.iter().find_map(|&[name, value]| (name == wanted).then_some(value))
}

/// A C string.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text(*const c_char);

impl Text {
    pub fn string(self) -> Option<String> {
        // SAFETY: the application gave a terminated string.
        (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.to_string_lossy().into_owned())
    }
}

/// A pointer that comes with no promise, as the size of what it leads to follows from several other arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Address(pub usize);

impl Address {
    pub fn is_null(self) -> bool {
        self.0 == 0
    }

    /// # Safety
    /// Unless it is null, it must lead to a `T`.
    pub unsafe fn read<T: Copy>(self) -> Option<T> {
        In(self.0 as *const T).get()
    }

    /// # Safety
    /// Unless it is null, it must lead to this many bytes.
    pub unsafe fn bytes(&self, length: usize) -> Option<&[u8]> {
        // SAFETY: the caller's promise.
        (!self.is_null() && isize::try_from(length).is_ok())
            .then(|| unsafe { std::slice::from_raw_parts(self.0 as *const u8, length) })
    }

    /// # Safety
    /// Unless it is null, it must lead to a terminated string.
    pub unsafe fn terminated(&self) -> Option<&[u8]> {
        // SAFETY: the caller's promise.
        (!self.is_null()).then(|| unsafe { CStr::from_ptr(self.0 as *const c_char) }.to_bytes())
    }

    /// # Safety
    /// Unless it is null, it must lead to room for the values.
    pub unsafe fn write<T: Copy>(self, values: &[T]) {
        if !self.is_null() {
            // SAFETY: the caller's promise.
            unsafe { (self.0 as *mut u8).copy_from_nonoverlapping(values.as_ptr().cast(), size_of_val(values)) };
        }
    }

    /// `None` if the pointer is null or the region wraps around.
    ///
    /// # Safety
    /// As for [`Region::host`].
    pub unsafe fn region(self, origin: [usize; 3], extent: Extent, pitches: Pitches) -> Option<Region> {
        // SAFETY: the caller's promise.
        unsafe { Region::host(self.0, origin, extent, pitches) }.filter(|_| !self.is_null())
    }

    /// # Safety
    /// As for [`Region::host`].
    pub unsafe fn span(self, bytes: usize) -> Option<Region> {
        // SAFETY: the caller's promise.
        unsafe { self.region([0; 3], Extent::line(bytes), Extent::line(bytes).packed()?) }
    }
}

/// A pointer that is only handed back to the application.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct UserData(usize);

impl UserData {
    pub fn is_null(self) -> bool {
        self.0 == 0
    }

    pub fn pointer(self) -> *mut c_void {
        self.0 as *mut c_void
    }
}

/// A callback that is told of one object.
pub type Notify = Option<unsafe extern "C" fn(*mut c_void, *mut c_void)>;

pub fn notify(callback: Notify, object: RawHandle, data: UserData) {
    if let Some(callback) = callback {
        // SAFETY: the application gave this function to be called so.
        unsafe { callback(object.pointer(), data.pointer()) };
    }
}
