//! Writes a table for `mod.rs` to read. Only the build script includes this file.

use serde::Serialize;
use std::error::Error;

/// More would compress better, and make each lookup slower.
const CHUNK_RECORDS: usize = 16;

pub fn encode<T: Serialize>(records: impl Iterator<Item = T>) -> Result<Vec<u8>, Box<dyn Error>> {
    let records = records.map(|record| postcard::to_stdvec(&record)).collect::<Result<Vec<_>, _>>()?;
    let chunks = records.chunks(CHUNK_RECORDS);
    let header_bytes = size_of::<u32>() * (2 + chunks.len());
    let (mut header, mut encoded) = (vec![CHUNK_RECORDS, chunks.len()], Vec::new());
    for chunk in chunks {
        header.push(header_bytes + encoded.len());
        let name: &str = postcard::from_bytes(&chunk[0])?;
        encoded = postcard::to_extend(
            &(name, lz4_flex::block::compress_prepend_size(&postcard::to_stdvec(chunk)?)),
            encoded,
        )?;
    }
    let header = header.into_iter().map(u32::try_from).collect::<Result<Vec<_>, _>>()?;
    Ok(header.into_iter().flat_map(u32::to_le_bytes).chain(encoded).collect())
}
