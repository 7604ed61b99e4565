//! The one way in which every `clGet*Info` answers.

use super::{Bytes, Out, Result, ensure};
use opencl_sys::*;

pub struct Reply {
    room: usize,
    value: Bytes,
    size: Out<usize>,
}

impl Reply {
    pub fn new(room: usize, value: Bytes, size: Out<usize>) -> Self {
        Self { room, value, size }
    }

    /// Checks that there is room for an answer, and reports its size.
    pub fn reserve(self, bytes: usize) -> Result<Bytes> {
        ensure(self.value.is_null() || bytes <= self.room, CL_INVALID_VALUE)?;
        self.size.set(bytes);
        Ok(self.value)
    }

    pub fn list<T: Copy>(self, values: &[T]) -> Result<()> {
        self.reserve(size_of_val(values))?.write(0, values);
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
        let text = text.as_ref();
        let room = self.reserve(text.len() + 1)?;
        room.write(0, text);
        room.write(text.len(), &[0_u8]);
        Ok(())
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

/// For the calls that list platforms, devices or formats: gives as many as fit, and how many there are.
pub fn write_list<T: Copy>(values: &[T], room: cl_uint, list: Out<T>, count: Out<cl_uint>) -> Result<()> {
    ensure(list.is_null() || room > 0, CL_INVALID_VALUE)?;
    values.iter().take(room as usize).enumerate().for_each(|(index, value)| list.set_at(index, *value));
    count.set(values.len() as cl_uint);
    Ok(())
}
