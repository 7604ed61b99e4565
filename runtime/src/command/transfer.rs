//! Copies and fills. Large ones are shared among threads.

use crate::executor::{Work, share};
use crate::memory::Rows;
use crate::{Command, Device, Error, Region};
use std::ops::Range;

/// A multiple of every pattern's length.
const TASK_BYTES: usize = 64 << 10;
const BYTES_PER_NANOSECOND: usize = 16;

pub fn copy(source: &Region, target: &Region, device: &Device) -> Result<(), Error> {
    let (bytes, source, target) = (target.bytes(), source.rows_on(device), target.rows_on(device));
    // A buffer that uses the host's memory is often read or written onto itself.
    if source == target {
        return Ok(());
    }
    share(Transfer { source: Source::Rows(source), target, bytes }, device)
}

pub fn fill(target: &Region, pattern: &[u8], device: &Device) -> Result<(), Error> {
    let source = match pattern {
        [first, rest @ ..] if rest.iter().all(|byte| byte == first) => Source::Byte(*first),
        _ => Source::Pattern(std::array::from_fn(|index| pattern[index % pattern.len()])),
    };
    share(Transfer { source, target: target.rows_on(device), bytes: target.bytes() }, device)
}

enum Source {
    Rows(Rows),
    Byte(u8),
    Pattern([u8; Command::MAX_PATTERN_BYTES]),
}

/// Its regions outlive its tasks, because [`share`] waits for them.
struct Transfer {
    source: Source,
    target: Rows,
    bytes: usize,
}

impl Work for Transfer {
    fn tasks(&self) -> u64 {
        self.bytes.div_ceil(TASK_BYTES) as u64
    }

    fn nanoseconds(&self) -> u64 {
        (self.bytes / BYTES_PER_NANOSECOND) as u64
    }

    fn run(&self, tasks: Range<u64>) -> Result<(), Error> {
        let [mut position, end] = [tasks.start, tasks.end].map(|task| (task as usize * TASK_BYTES).min(self.bytes));
        while position < end {
            let run = self.target.run_at(position);
            let (target, mut bytes) = (run.start as *mut u8, run.len().min(end - position));
            match &self.source {
                Source::Rows(source) => {
                    let run = source.run_at(position);
                    bytes = bytes.min(run.len());
                    // SAFETY: both runs lie in live regions. They may overlap if the application is at fault.
                    unsafe { std::ptr::copy(run.start as *const u8, target, bytes) };
                }
                // SAFETY: the run lies in a live region.
                Source::Byte(byte) => unsafe { target.write_bytes(*byte, bytes) },
                Source::Pattern(pattern) => {
                    // SAFETY: the run lies in a live region, and no other task has these bytes.
                    let (blocks, rest) = unsafe { std::slice::from_raw_parts_mut(target, bytes) }.as_chunks_mut();
                    blocks.fill(*pattern);
                    rest.copy_from_slice(&pattern[..rest.len()]);
                }
            }
            position += bytes;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Extent, Pitches};

    const EXTENT: Extent = Extent { bytes: 1000, rows: 70, layers: 9 };
    const GAPPED: Pitches = Pitches { row: 1012, layer: 1012 * 73 };

    fn region(bytes: &mut [u8], pitches: Pitches) -> Region {
        // SAFETY: each test's vectors are large enough, and outlive its transfers.
        unsafe { Region::host(bytes.as_mut_ptr() as usize, [0; 3], EXTENT, pitches) }.unwrap()
    }

    /// Checks each byte against its number in the region, and that the gaps are untouched.
    fn check(gapped: &[u8], expected: impl Fn(usize) -> u8) {
        for (offset, &byte) in gapped.iter().enumerate() {
            let (layer, row, column) = (offset / GAPPED.layer, offset % GAPPED.layer / GAPPED.row, offset % GAPPED.row);
            let inside = row < EXTENT.rows && column < EXTENT.bytes;
            let number = (layer * EXTENT.rows + row) * EXTENT.bytes + column;
            assert_eq!(byte, if inside { expected(number) } else { 0 }, "at {offset}");
        }
    }

    #[test]
    fn a_shared_copy_moves_every_row() {
        let mut source: Vec<_> = (0..1000 * 70 * 9).map(|number| (number % 251) as u8).collect();
        let mut target = vec![0; GAPPED.layer * EXTENT.layers];
        let packed = region(&mut source, EXTENT.packed().unwrap());
        copy(&packed, &region(&mut target, GAPPED), &Device::cpu().part(3)).unwrap();
        check(&target, |number| source[number]);
    }

    #[test]
    fn a_shared_fill_keeps_the_patterns_phase() {
        for pattern in [[1, 2, 3, 4, 5, 6, 7, 8], [9; 8]] {
            let mut target = vec![0; GAPPED.layer * EXTENT.layers];
            fill(&region(&mut target, GAPPED), &pattern, &Device::cpu().part(3)).unwrap();
            check(&target, |number| pattern[number % 8]);
        }
    }
}
