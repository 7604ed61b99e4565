//! The one way in which every `clGet*Info` answers.

use super::pointers::from_c;
use super::{Address, FromC, Out, Result, ensure};
use opencl_sys::*;
use std::ffi::c_void;

pub struct Reply {
    room: usize,
    value: Address,
    size: Out<usize>,
}

from_c! {
    <> (usize, *mut c_void, *mut usize) => Reply,
        |(room, value, size)| Reply { room, value: Address(value as usize), size: Out(size) };
}

impl Reply {
    /// Checks that there is room for an answer, and reports its size.
    fn reserve(self, bytes: usize) -> Result<Address> {
        ensure(self.value.is_null() || bytes <= self.room, CL_INVALID_VALUE)?;
        self.size.set(bytes);
        Ok(self.value)
    }

    /// For the query whose answer is as long as its room.
    pub fn room(&self) -> usize {
        self.room
    }

    /// For the query whose answer goes where the application's own list of pointers leads.
    pub fn targets(self, count: usize) -> Result<Vec<Address>> {
        let list = self.reserve(count * size_of::<Address>())?;
        // SAFETY: the application gave that many bytes.
        let bytes = unsafe { list.bytes(count * size_of::<Address>()) }.unwrap_or_default();
        Ok(bytes.as_chunks().0.iter().map(|&word| Address(usize::from_ne_bytes(word))).collect())
    }

    pub fn list<T: Copy>(self, values: &[T]) -> Result<()> {
        let room = self.reserve(size_of_val(values))?;
        // SAFETY: the application gave room for that many bytes.
        unsafe { room.write(values) };
        Ok(())
    }

    pub fn value<T: Copy>(self, value: T) -> Result<()> {
        self.list(&[value])
    }

    pub fn uint(self, value: cl_uint) -> Result<()> {
        self.value(value)
    }

    /// Also for bit fields.
    pub fn ulong(self, value: cl_ulong) -> Result<()> {
        self.value(value)
    }

    pub fn size(self, value: usize) -> Result<()> {
        self.value(value)
    }

    pub fn flag(self, value: bool) -> Result<()> {
        self.uint(value.into())
    }

    pub fn text(self, text: impl AsRef<[u8]>) -> Result<()> {
        self.list(&[text.as_ref(), &[0]].concat())
    }

    pub fn names(self, entries: &[NameVersion]) -> Result<()> {
        self.text(entries.iter().map(|entry| entry.0).collect::<Vec<_>>().join(" "))
    }

    pub fn names_with_versions(self, entries: &[NameVersion]) -> Result<()> {
        let entry = |&(text, version): &NameVersion| {
            let mut name = [0; CL_NAME_VERSION_MAX_NAME_SIZE];
            name[..text.len()].copy_from_slice(text.as_bytes());
            cl_name_version { version, name }
        };
        self.list(&entries.iter().map(entry).collect::<Vec<_>>())
    }
}

pub type NameVersion = (&'static str, cl_version);
