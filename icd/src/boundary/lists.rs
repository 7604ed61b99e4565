//! The pointers that applications pass with a length. [`FromC`] joins the two, and they are never parted, so safe code
//! can't reach past what the application gave.

use super::pointers::from_c;
use super::{Address, FromC, Handle, Out, RawHandle, Result, ensure};
use cranecl_runtime::Region;
use opencl_sys::{CL_INVALID_VALUE, cl_int, cl_uint};
use std::ffi::c_void;

from_c! {
    <C, T> (cl_uint, *const C) => List<T>, |(count, start)| List { start: start as *const T, count };
    <C, T> (cl_uint, *mut C) => List<T>, |(count, start)| List { start: start as *const T, count };
    <C, T> (cl_uint, *mut C) => Room<T>, |(room, start)| Room { start: start as *mut T, room, count: Out::null() };
    <C, T> (cl_uint, *mut C, *mut cl_uint) => Room<T>,
        |(room, start, count)| Room { start: start as *mut T, room, count: Out(count) };
    <C, T> (cl_uint, *const C, *mut C) => Links<T>, |(count, start, made)| Links {
        after: List { start: start as *const Handle<T>, count },
        made: Out(made as *mut RawHandle),
    };
    <> (cl_uint, *const cl_uint, *mut cl_uint, *mut *mut c_void) => SyncPoints, |(count, start, made, command)| SyncPoints {
        after: List { start, count },
        made: Out(made),
        command: Out(command as *mut RawHandle),
    };
    <> (usize, *const c_void) => Bytes, |(length, start)| Bytes { start: Address(start as usize), length };
    <> (*const c_void, usize) => Bytes, |(start, length)| Bytes { start: Address(start as usize), length };
    <> (*mut c_void, usize) => Bytes, |(start, length)| Bytes { start: Address(start as usize), length };
    <> (usize, *const c_void) => Span, |(length, start)| Span { start: Address(start as usize), length };
    <> (usize, *mut c_void) => Span, |(length, start)| Span { start: Address(start as usize), length };
    <> (*const c_void, usize) => Span, |(start, length)| Span { start: Address(start as usize), length };
    <> (*mut c_void, usize) => Span, |(start, length)| Span { start: Address(start as usize), length };
    <> (*mut c_void, *const c_void, usize) => (Span, Span), |(first, second, length)| (
        Span { start: Address(first as usize), length },
        Span { start: Address(second as usize), length },
    );
    <> (*mut c_void, *const c_void, usize, usize) => (Span, Bytes), |(target, pattern, pattern_length, length)| (
        Span { start: Address(target as usize), length },
        Bytes { start: Address(pattern as usize), length: pattern_length },
    );
    <> (*mut c_void, cl_int, usize) => (Span, cl_int),
        |(start, value, length)| (Span { start: Address(start as usize), length }, value);
}

/// One count may serve several lists.
macro_rules! share_count {
    ($($pointer:ident: $c:ident => $list:ident),*) => {
        impl<$($c, $list: FromC<(cl_uint, $c)>),*> FromC<(cl_uint, $($c),*)> for ($($list),*) {
            unsafe fn from_c((count, $($pointer),*): (cl_uint, $($c),*)) -> Self {
                // SAFETY: the caller vouches for each list.
                unsafe { ($($list::from_c((count, $pointer))),*) }
            }
        }
    };
}

share_count!(a: A => W, b: B => X);
share_count!(a: A => W, b: B => X, c: C => Y);
share_count!(a: A => W, b: B => X, c: C => Y, d: D => Z);

/// Values to be read. They need not be aligned.
#[derive(Clone, Copy)]
pub struct List<T> {
    start: *const T,
    count: cl_uint,
}

impl<T: Copy> List<T> {
    pub fn none() -> Self {
        Self { start: std::ptr::null(), count: 0 }
    }

    pub fn is_null(self) -> bool {
        self.start.is_null()
    }

    /// As given, even if the pointer is null.
    pub fn count(self) -> cl_uint {
        self.count
    }

    /// It is empty if the pointer is null.
    pub fn iter(self) -> impl Iterator<Item = T> {
        let count = if self.is_null() { 0 } else { self.count as usize };
        // SAFETY: the application gave that many values.
        (0..count).map(move |index| unsafe { self.start.add(index).read_unaligned() })
    }

    /// For a list that must not be empty.
    pub fn required(self) -> Result<impl Iterator<Item = T>> {
        ensure(!self.is_null() && self.count > 0, CL_INVALID_VALUE).map(|()| self.iter())
    }

    /// For a list that must be there exactly if it has a length.
    pub fn optional(self) -> Result<impl Iterator<Item = T>> {
        ensure(self.is_null() == (self.count == 0), CL_INVALID_VALUE).map(|()| self.iter())
    }
}

/// Room for a list, and for how long it would be in full. The application may have left out either.
#[derive(Clone, Copy)]
pub struct Room<T> {
    start: *mut T,
    room: cl_uint,
    pub count: Out<cl_uint>,
}

impl<T: Copy> Room<T> {
    pub fn is_null(self) -> bool {
        self.start.is_null()
    }

    /// Whether that many values fit, or none is wanted.
    pub fn holds(self, count: usize) -> bool {
        self.is_null() || count <= self.room as usize
    }

    /// Whether there is room for a value, or else for the count.
    pub fn asks_for_something(self) -> bool {
        if self.is_null() { !self.count.is_null() } else { self.room > 0 }
    }

    /// Reports how many values there are, and takes only those that fit.
    pub fn fill(self, values: impl ExactSizeIterator<Item = T>) {
        self.count.set(values.len() as cl_uint);
        for (index, value) in values.take(if self.is_null() { 0 } else { self.room as usize }).enumerate() {
            // SAFETY: the application gave room for that many values.
            unsafe { self.start.add(index).write_unaligned(value) };
        }
    }
}

/// The events that a command waits for, and room for its own.
pub struct Links<T> {
    pub after: List<Handle<T>>,
    pub made: Out<RawHandle>,
}

/// The sync points that a recorded command waits for, and room for its own and for its handle.
pub struct SyncPoints {
    pub after: List<cl_uint>,
    pub made: Out<cl_uint>,
    pub command: Out<RawHandle>,
}

/// Bytes to be read during the call.
#[derive(Clone, Copy)]
pub struct Bytes {
    start: Address,
    length: usize,
}

impl Bytes {
    pub fn address(self) -> Address {
        self.start
    }

    /// As given, even if the pointer is null.
    pub fn length(self) -> usize {
        self.length
    }

    pub fn get(&self) -> Option<&[u8]> {
        // SAFETY: the application gave that many bytes.
        unsafe { self.start.bytes(self.length) }
    }

    /// `None` unless the bytes are a whole number of pointers or sizes.
    pub fn words(&self) -> Option<impl ExactSizeIterator<Item = usize>> {
        let (words, rest) = self.get().or((self.length == 0).then_some(&[]))?.as_chunks();
        rest.is_empty().then(|| words.iter().copied().map(usize::from_ne_bytes))
    }
}

/// Bytes that the application keeps until the command or object that is given them is done with them.
#[derive(Clone, Copy)]
pub struct Span {
    start: Address,
    length: usize,
}

impl Span {
    pub fn address(self) -> Address {
        self.start
    }

    /// As given, even if the pointer is null.
    pub fn length(self) -> usize {
        self.length
    }

    /// `None` if the pointer is null or the bytes wrap around.
    pub fn region(self) -> Option<Region> {
        // SAFETY: the specification has the application keep that many bytes.
        unsafe { self.start.span(self.length) }
    }
}
