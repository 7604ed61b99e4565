//! Boxes of bytes: what every copy and fill works on.

use crate::{Device, Memory};
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    /// In a row.
    pub bytes: usize,
    pub rows: usize,
    pub layers: usize,
}

/// The bytes from the start of one row or layer to that of the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pitches {
    pub row: usize,
    pub layer: usize,
}

impl Extent {
    pub fn line(bytes: usize) -> Self {
        Self { bytes, rows: 1, layers: 1 }
    }

    /// The pitches that leave no gaps.
    pub fn packed(self) -> Option<Pitches> {
        self.pitches(0, 0)
    }

    /// A pitch of zero stands for the least. `None` if rows or layers would overlap.
    pub fn pitches(self, row: usize, layer: usize) -> Option<Pitches> {
        let or_least = |pitch, least| if pitch == 0 { Some(least) } else { (pitch >= least).then_some(pitch) };
        let row = or_least(row, self.bytes)?;
        Some(Pitches { row, layer: or_least(layer, row.checked_mul(self.rows)?)? })
    }
}

impl Pitches {
    fn offset(self, [byte, row, layer]: [usize; 3]) -> Option<usize> {
        byte.checked_add(row.checked_mul(self.row)?)?.checked_add(layer.checked_mul(self.layer)?)
    }
}

/// Bytes that can be read and written for as long as this lives. Its rows rise and don't overlap.
#[derive(Clone)]
pub struct Region {
    /// Absent if the bytes are the application's.
    owner: Option<Arc<Memory>>,
    start: usize,
    end: usize,
    extent: Extent,
    pitches: Pitches,
}

impl Region {
    pub(super) fn new(
        owner: Option<Arc<Memory>>,
        base: usize,
        origin: [usize; 3],
        extent: Extent,
        pitches: Pitches,
    ) -> Option<Self> {
        let pitches = extent.pitches(pitches.row, pitches.layer)?;
        let start = base.checked_add(pitches.offset(origin)?)?;
        let last = [extent.bytes, extent.rows.checked_sub(1)?, extent.layers.checked_sub(1)?];
        Some(Self { owner, start, end: start.checked_add(pitches.offset(last)?)?, extent, pitches })
    }

    /// The application's own memory. `None` if its addresses would wrap around.
    ///
    /// # Safety
    /// The bytes must stay valid until the command or memory object that is given the region is done with them.
    pub unsafe fn host(base: usize, origin: [usize; 3], extent: Extent, pitches: Pitches) -> Option<Self> {
        Self::new(None, base, origin, extent, pitches)
    }

    pub fn address(&self) -> usize {
        self.start
    }

    pub fn extent(&self) -> Extent {
        self.extent
    }

    /// For comparing addresses only.
    pub(crate) fn without_owner(&self) -> Self {
        Self { owner: None, ..*self }
    }

    /// The same bytes, as part of a memory object. `None` unless it has them all.
    pub(super) fn within(self, owner: Arc<Memory>) -> Option<Self> {
        let Range { start, end } = owner.addresses();
        (start <= self.start && self.end <= end).then(|| Self { owner: Some(owner), ..self })
    }

    pub(crate) fn owner(&self) -> Option<&Arc<Memory>> {
        self.owner.as_ref()
    }

    /// From the first byte to the last, gaps included.
    pub(crate) fn span(&self) -> Range<usize> {
        self.start..self.end
    }

    /// Without the gaps.
    pub fn bytes(&self) -> usize {
        self.extent.bytes * self.extent.rows * self.extent.layers
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        if self.bytes() == 0 || other.bytes() == 0 || self.end <= other.start || other.end <= self.start {
            return false;
        }
        let rows = self.rows();
        (0..self.bytes()).step_by(rows.bytes).any(|position| {
            let row = rows.run_at(position);
            // Only the last of the other's rows that starts before this one's end can reach into it.
            let Some(distance) = (row.end - 1).checked_sub(other.start) else { return false };
            let layer = (distance / other.pitches.layer).min(other.extent.layers - 1) * other.pitches.layer;
            let within = ((distance - layer) / other.pitches.row).min(other.extent.rows - 1) * other.pitches.row;
            other.start + layer + within + other.extent.bytes > row.start
        })
    }

    /// The same bytes in the same order, in rows that are as long as they can be. It does not keep them alive.
    pub(crate) fn rows(&self) -> Rows {
        let Extent { mut bytes, mut rows, layers } = self.extent;
        if rows == 1 || bytes == self.pitches.row {
            (bytes, rows) = (bytes * rows, 1);
            if bytes == self.pitches.layer {
                bytes *= layers;
            }
        }
        Rows { start: self.start, bytes, rows, pitches: self.pitches }
    }

    /// [`Self::rows`], where a device finds them.
    pub(crate) fn rows_on(&self, device: &Device) -> Rows {
        let on_device = |owner: &Arc<Memory>| owner.address_on(device) + (self.start - owner.address());
        Rows { start: self.owner.as_ref().map_or(self.start, on_device), ..self.rows() }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Rows {
    start: usize,
    /// In a row.
    pub bytes: usize,
    rows: usize,
    pitches: Pitches,
}

impl Rows {
    /// The addresses from the region's byte number `position` to the end of its row.
    pub fn run_at(&self, position: usize) -> Range<usize> {
        let (row, byte) = (position / self.bytes, position % self.bytes);
        let start = self.start + row / self.rows * self.pitches.layer + row % self.rows * self.pitches.row;
        start + byte..start + self.bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Small regions of every shape, each with the addresses that it covers.
    fn samples() -> Vec<(Region, Vec<usize>)> {
        let mut samples = Vec::new();
        for code in 0..3_usize.pow(6) {
            let [bytes, rows, layers, row_gap, layer_gap, start] =
                std::array::from_fn(|digit| code / 3_usize.pow(digit as u32) % 3);
            let extent = Extent { bytes: bytes + 1, rows: rows + 1, layers: layers + 1 };
            let row = extent.bytes + 2 * row_gap;
            let pitches = Pitches { row, layer: row * extent.rows + 5 * layer_gap };
            let mut addresses = Vec::new();
            for (z, y) in (0..extent.layers).flat_map(|z| (0..extent.rows).map(move |y| (z, y))) {
                addresses.extend((0..extent.bytes).map(|x| 3 * start + z * pitches.layer + y * row + x));
            }
            samples.push((Region::new(None, 3 * start, [0; 3], extent, pitches).unwrap(), addresses));
        }
        samples
    }

    #[test]
    fn merged_rows_cover_the_same_bytes_in_order() {
        for (region, addresses) in samples() {
            for position in 0..region.bytes() {
                let run: Vec<_> = region.rows().run_at(position).collect();
                assert_eq!(run, addresses[position..][..run.len()]);
            }
        }
    }

    #[test]
    fn regions_overlap_exactly_when_they_share_a_byte() {
        let samples = samples();
        for (first, first_addresses) in &samples {
            for (second, second_addresses) in samples.iter().step_by(7) {
                let shared = first_addresses.iter().any(|address| second_addresses.contains(address));
                assert_eq!(first.overlaps(second), shared, "{first_addresses:?} and {second_addresses:?}");
            }
        }
    }

    #[test]
    fn addresses_that_wrap_around_are_refused() {
        let (extent, pitches) = (Extent::line(4), Pitches { row: 16, layer: 0 });
        assert!(Region::new(None, 0, [0, 1 << 60, 0], extent, pitches).is_none());
        assert!(Region::new(None, usize::MAX - 2, [0; 3], extent, pitches).is_none());
    }
}
