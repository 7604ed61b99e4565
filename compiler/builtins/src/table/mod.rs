//! Records that are embedded in the driver and decoded one at a time. Each starts with its name.
//!
//! A table is little-endian `u32`s (the records in a chunk, the number of chunks, the offset of each), followed by the
//! chunks in postcard's encoding: the first record's name, and the list of encoded records, compressed with LZ4. It holds
//! no addresses, so loading the driver touches none of it.

use serde::Deserialize;
use serde::de::DeserializeOwned;

pub struct Table(pub &'static [u8]);

fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> T {
    postcard::from_bytes(bytes).expect("the build script wrote this")
}

impl Table {
    fn word(&self, index: usize) -> usize {
        u32::from_le_bytes(self.0.as_chunks().0[index]) as usize
    }

    fn chunk(&self, number: usize) -> (&'static str, &'static [u8]) {
        decode(&self.0[self.word(2 + number)..])
    }

    fn with_records<T>(&self, chunk: usize, look: impl FnOnce(Vec<&[u8]>) -> T) -> T {
        look(decode(
            &lz4_flex::block::decompress_size_prepended(self.chunk(chunk).1).expect("the build script wrote this"),
        ))
    }

    /// Decodes a record, or only its first fields.
    pub fn get<T: DeserializeOwned>(&self, index: usize) -> T {
        self.with_records(index / self.word(0), |records| decode(records[index % self.word(0)]))
    }

    /// Finds a record in a table that is sorted by name.
    pub fn position(&self, name: &str) -> Option<usize> {
        let (mut chunk, mut end) = (0, self.word(1));
        while chunk + 1 < end {
            let middle = chunk.midpoint(end);
            if self.chunk(middle).0 <= name { chunk = middle } else { end = middle }
        }
        let index =
            self.with_records(chunk, |records| records.iter().position(|record| decode::<&str>(record) == name))?;
        Some(chunk * self.word(0) + index)
    }
}
