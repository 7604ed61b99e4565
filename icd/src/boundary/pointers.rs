//! The pointers that applications pass. Each wrapper is made only by [`FromC`], whose caller vouches that the pointer
//! is null or good for what the specification says; the lengths that its methods take are the application's own.

use super::{Handle, Kind, RawHandle};
use cranecl_runtime::{Extent, Pitches, Region};
use std::ffi::{CStr, c_char, c_void};
use std::marker::PhantomData;

/// Converts an argument of a C function.
pub trait FromC<C> {
    /// # Safety
    /// A pointer must be null or valid for what the specification has the function do with it.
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

from_c! {
    <C> C => Ignored<C>, |_| Ignored(PhantomData);
    <> u32 => bool, |value| value != 0;
    <T: Kind> *mut c_void => Handle<T>, |value| Handle::new(value as usize);
    <C, T> *const C => In<T>, |value| In(value as *const T);
    <C, T> *mut C => In<T>, |value| In(value as *const T);
    <C, T> *mut C => Out<T>, |value| Out(value as *mut T);
    <> *const c_char => Text, Text;
    <> *const c_void => Bytes, |value| Bytes(value as *mut u8);
    <> *mut c_void => Bytes, |value| Bytes(value as *mut u8);
    <> *mut c_void => UserData, |value| UserData(value as usize);
}

/// An argument that is not looked at.
pub struct Ignored<C>(PhantomData<C>);

/// Values to be read. They need not be aligned.
#[derive(Clone, Copy)]
pub struct In<T>(*const T);

impl<T: Copy> In<T> {
    pub fn null() -> Self {
        Self(std::ptr::null())
    }

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub fn get(self) -> Option<T> {
        self.list(1).next()
    }

    /// It is empty if the pointer is null.
    pub fn list(self, count: u32) -> impl Iterator<Item = T> {
        self.endless().take(count as usize)
    }

    /// For a list that marks its own end, beyond which the caller must not read.
    pub fn endless(self) -> impl Iterator<Item = T> {
        let count = if self.is_null() { 0 } else { usize::MAX };
        // SAFETY: the application gave as many values as its other arguments or the list itself say.
        (0..count).map(move |index| unsafe { self.0.add(index).read_unaligned() })
    }

    /// Whether there is a list exactly if it has a length.
    pub fn agrees_with(self, count: u32) -> bool {
        self.is_null() == (count == 0)
    }

    /// Reads pairs of a name and a value, up to a name of zero. Gives the whole list as queries return it, or `None`
    /// if a name is repeated or not `known`.
    pub fn properties(self, known: &[T]) -> Option<Vec<T>>
    where
        T: Default + PartialEq,
    {
        let (mut words, mut list) = (self.endless(), Vec::new());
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

/// Room for values, which the application may have left out.
#[derive(Clone, Copy)]
pub struct Out<T>(*mut T);

impl<T: Copy> Out<T> {
    pub fn null() -> Self {
        Self(std::ptr::null_mut())
    }

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub fn set(self, value: T) {
        self.set_at(0, value);
    }

    pub fn set_at(self, index: usize, value: T) {
        if !self.is_null() {
            // SAFETY: the application gave room for as many values as its other arguments say.
            unsafe { self.0.add(index).write_unaligned(value) };
        }
    }
}

/// A C string.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text(*const c_char);

impl Text {
    /// With a length of zero, the text ends at its NUL.
    pub fn bytes(&self, length: usize) -> Option<&[u8]> {
        // SAFETY: the application gave that many bytes, or else a terminated string.
        (!self.0.is_null()).then(|| unsafe {
            match length {
                0 => CStr::from_ptr(self.0).to_bytes(),
                _ => std::slice::from_raw_parts(self.0.cast(), length),
            }
        })
    }

    pub fn string(self) -> Option<String> {
        self.bytes(0).map(|bytes| String::from_utf8_lossy(bytes).into_owned())
    }
}

/// The application's memory, of a size that other arguments give.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Bytes(*mut u8);

impl Bytes {
    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub fn address(self) -> usize {
        self.0 as usize
    }

    pub fn slice(&self, length: usize) -> Option<&[u8]> {
        // SAFETY: the application gave that many bytes.
        (!self.is_null() && isize::try_from(length).is_ok())
            .then(|| unsafe { std::slice::from_raw_parts(self.0, length) })
    }

    pub fn cast<T>(self) -> In<T> {
        In(self.0.cast())
    }

    /// Stores values that have no padding, unless the pointer is null.
    pub fn write<T: Copy>(self, offset: usize, values: &[T]) {
        if !self.is_null() {
            // SAFETY: the application gave room for these values.
            unsafe { self.0.add(offset).copy_from_nonoverlapping(values.as_ptr().cast(), size_of_val(values)) };
        }
    }

    /// `None` if the pointer is null or the region wraps around.
    pub fn region(self, origin: [usize; 3], extent: Extent, pitches: Pitches) -> Option<Region> {
        // SAFETY: the specification has the application keep this memory until the command or object is done with it.
        unsafe { Region::host(self.address(), origin, extent, pitches) }.filter(|_| !self.is_null())
    }

    pub fn span(self, bytes: usize) -> Option<Region> {
        self.region([0; 3], Extent::line(bytes), Extent::line(bytes).packed()?)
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
