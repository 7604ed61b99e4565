//! Records that are embedded in the driver and decoded one at a time.
//!
//! A table is little-endian `u32`s (the number of records, then the offset of each), followed by the records in
//! postcard's encoding. It holds no addresses, so loading the driver touches none of it.

use serde::Deserialize;

pub struct Table(pub &'static [u8]);

impl Table {
    fn word(&self, index: usize) -> usize {
        u32::from_le_bytes(self.0.as_chunks().0[index]) as usize
    }

    /// Decodes a record, or only its first fields.
    pub fn get<T: Deserialize<'static>>(&self, index: usize) -> T {
        postcard::from_bytes(&self.0[self.word(1 + index)..]).expect("the build script wrote this record")
    }

    /// Finds a record in a table that is sorted by its first field, a name.
    pub fn position(&self, name: &str) -> Option<usize> {
        let (mut start, mut end) = (0, self.word(0));
        while start < end {
            let middle = start.midpoint(end);
            match self.get::<&str>(middle).cmp(name) {
                std::cmp::Ordering::Less => start = middle + 1,
                std::cmp::Ordering::Equal => return Some(middle),
                std::cmp::Ordering::Greater => end = middle,
            }
        }
        None
    }
}
