//! Writes a table for `mod.rs` to read. Only the build script includes this file.

use serde::Serialize;
use std::error::Error;

pub fn encode<T: Serialize>(records: impl ExactSizeIterator<Item = T>) -> Result<Vec<u8>, Box<dyn Error>> {
    let header_bytes = size_of::<u32>() * (1 + records.len());
    let mut table = u32::try_from(records.len())?.to_le_bytes().to_vec();
    let mut encoded = Vec::new();
    for record in records {
        table.extend(u32::try_from(header_bytes + encoded.len())?.to_le_bytes());
        encoded = postcard::to_extend(&record, encoded)?;
    }
    table.append(&mut encoded);
    Ok(table)
}
