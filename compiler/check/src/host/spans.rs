//! Cuts a run of accesses into lines.

use super::journal::{Entry, Run};
use super::line::{Contents, LINE_BYTES, byte_range};
use crate::protocol::Hook;

/// Visits each line's address, its bytes that are accessed, and for a plain write their contents. The run's position
/// is an address, and its lanes don't overlap.
#[inline(always)]
pub fn each_line(entry: &Entry, run: Run, mut visit: impl FnMut(u64, u64, &Contents)) {
    let (size, writes) = (entry.code.bytes(), entry.code.hook() == Hook::Write);
    let image = entry.listed_data().filter(|&(_, width)| width as u64 == size).map(|(data, _)| data);
    let is_one_piece = run.stride as u64 == size
        && (!writes || image.is_some() || (entry.listed_data().is_none() && size.is_multiple_of(period(size))));
    let (mut line, mut bytes, mut contents, mut lanes) = (0, 0, Contents::ZERO, run.lanes);
    while lanes != 0 {
        let first = lanes.trailing_zeros();
        let count = if is_one_piece { (lanes >> first).trailing_ones() } else { 1 };
        lanes &= !byte_range(0, (first + count).into());
        let (start, end) = (run.at(first), run.at(first + count - 1) + size);
        let mut at = start;
        while at < end {
            if at - at % LINE_BYTES != line {
                if bytes != 0 {
                    visit(line, bytes, &contents);
                }
                (line, bytes) = (at - at % LINE_BYTES, 0);
            }
            let (from, to) = (at - line, LINE_BYTES.min(end - line));
            let piece = byte_range(from, to);
            match image.filter(|_| count > 1).map(|data| &data[(u64::from(first) * size + at - start) as usize..]) {
                _ if !writes => {}
                Some(data) if piece == u64::MAX => contents.0.copy_from_slice(&data[..LINE_BYTES as usize]),
                Some(data) => contents.0[from as usize..to as usize].copy_from_slice(&data[..(to - from) as usize]),
                None => contents.fill(pattern(entry, first, start), piece),
            }
            (bytes, at) = (bytes | piece, line + to);
        }
    }
    if bytes != 0 {
        visit(line, bytes, &contents);
    }
}

/// A datum is the value itself if that fits an integer, and else a digest of four bytes.
fn period(size: u64) -> u64 {
    if matches!(size, 1 | 2 | 8) { size } else { 4 }
}

/// For a lane's access that starts at `address`: what it leaves in each whole word.
#[inline(always)]
fn pattern(entry: &Entry, lane: u32, address: u64) -> u64 {
    let datum = entry.datum(lane);
    let repeated = match period(entry.code.bytes()) {
        1 => u64::from(datum as u8) * 0x0101_0101_0101_0101,
        2 => u64::from(datum as u16) * 0x0001_0001_0001_0001,
        4 => u64::from(datum as u32) * 0x0000_0001_0000_0001,
        _ => datum,
    };
    repeated.rotate_left(address as u32 % 8 * 8)
}

/// For one lane's access, in the bytes that it covers.
#[inline(always)]
pub fn contents_of(entry: &Entry, lane: u32, address: u64) -> Contents {
    let word = if entry.code.hook() == Hook::Write { pattern(entry, lane, address) } else { 0 };
    Contents(*[word.to_le_bytes(); 8].as_flattened().as_array().expect("a line has eight words"))
}
