//! How a launch is cut into tasks, and what its code may take for granted.

use crate::kernel::Weight;
use crate::{Argument, Kernel};
use cranecl_ir::NdRange;
use cranecl_passes::abi::Tile;
use cranecl_passes::{Effort, MAX_LANES, MAX_ROWS, Specialisation, Summary, Traversal, row_dimension, widest_for_row};
use std::ops::Range;

/// Enough for any number of threads to finish close together.
const WANTED_TASKS: u64 = 256;
const MAX_TILE_ITEMS: u64 = 8192;
/// The longest row of a tile where the local size asks for blocks, which a kernel's locality may depend on.
const BLOCK_ROW: u64 = 64;
/// From this length on, little is lost if a vector at each end of a row runs in scalar code.
const LONG_ROW: u64 = 512;
/// One that is less than the widest vector's length is worth a variant only from here on.
const LEAST_ALIGNMENT: u8 = 16;
/// Ids, sizes and objects below this let indices be 32 bits wide, with room for a vector's last lane.
const SMALL: u64 = (1 << 31) - 2 * MAX_LANES as u64;

pub(crate) struct Plan {
    pub range: NdRange,
    traversal: Traversal,
    /// The first id, the size of a task and the end: in work-items for tiles, and otherwise in groups.
    start: [u64; 3],
    step: [u64; 3],
    end: [u64; 3],
    counts: [u64; 3],
    /// The dimensions in which the last group is smaller than those before it.
    is_ragged: [bool; 3],
}

impl Plan {
    pub fn by_groups(range: &NdRange) -> Self {
        let counts = range.group_counts();
        Self {
            range: *range,
            is_ragged: [0, 1, 2].map(|each| counts[each] > 1 && !range.global[each].is_multiple_of(range.local[each])),
            traversal: Traversal::Groups { size: None },
            start: [0; 3],
            step: [1; 3],
            end: counts,
            counts,
        }
    }

    pub fn new(kernel: &Kernel, range: &NdRange, Weight { needs_groups, is_free_of_loops, .. }: Weight) -> Self {
        let &Summary { knows_group: unit_groups, knows_group_size, .. } = kernel.summary();
        let sees_edges = knows_group_size && !range.is_uniform();
        if needs_groups || sees_edges || (unit_groups && range.local != [1; 3]) {
            return Self::by_groups(range);
        }
        let dimension = row_dimension(range.global);
        let step = tile_size(range, dimension, is_free_of_loops);
        Self {
            range: *range,
            is_ragged: [false; 3],
            traversal: Traversal::Tiles { dimension, max_lanes: widest_for_row(step[dimension]), unit_groups },
            start: range.offset,
            step,
            end: [0, 1, 2].map(|each| range.offset[each].wrapping_add(range.global[each])),
            counts: [0, 1, 2].map(|each| range.global[each].div_ceil(step[each])),
        }
    }

    pub fn tasks(&self) -> u64 {
        self.counts.iter().fold(1, |product, &count| product.saturating_mul(count))
    }

    /// The launch is at most eight ranges whose groups all have one size, each of which gets code of its own.
    pub fn parts(&self) -> usize {
        1 << self.is_ragged.iter().filter(|&&is_ragged| is_ragged).count()
    }

    pub fn part(&self, mut number: usize) -> NdRange {
        let mut part = self.range;
        for each in 0..3 {
            let whole = part.global[each];
            part.local[each] = part.local[each].min(whole);
            if !self.is_ragged[each] {
                continue;
            }
            let edge = whole % part.local[each];
            if number.is_multiple_of(2) {
                part.global[each] -= edge;
            } else {
                part.offset[each] = part.offset[each].wrapping_add(whole - edge);
                (part.global[each], part.local[each]) = (edge, edge);
            }
            number /= 2;
        }
        part
    }

    /// The number of the part that the first of these tasks is in, and where the run of such tasks ends.
    pub fn part_at(&self, tasks: &Range<u64>) -> (usize, u64) {
        let (mut number, mut end, mut bit, mut tasks_per_step) = (0, tasks.end, 1, 1);
        for (&count, &is_ragged) in self.counts.iter().zip(&self.is_ragged) {
            if is_ragged {
                let (step, last) = (tasks.start / tasks_per_step, count - 1);
                let is_last = step % count == last;
                let next_change = if is_last { step + 1 } else { step - step % count + last };
                end = end.min(next_change.saturating_mul(tasks_per_step));
                number += if is_last { bit } else { 0 };
                bit *= 2;
            }
            tasks_per_step = tasks_per_step.saturating_mul(count);
        }
        (number, end)
    }

    /// The tiles of the tasks from `first` on, without end.
    pub fn tiles(&self, first: u64) -> impl Iterator<Item = Tile> + '_ {
        let [columns, rows, _] = self.counts;
        let mut at = if first < columns {
            [first, 0, 0]
        } else {
            [first % columns, first / columns % rows, first / columns / rows]
        };
        std::iter::repeat_with(move || {
            let start = [0, 1, 2].map(|each| self.start[each] + at[each] * self.step[each]);
            let end = match self.traversal {
                Traversal::Groups { .. } => self.range.group_size(start),
                Traversal::Tiles { .. } => [0, 1, 2].map(|each| {
                    start[each].wrapping_add(self.step[each].min(self.end[each].wrapping_sub(start[each])))
                }),
            };
            at = match at {
                [x, y, z] if x + 1 < columns => [x + 1, y, z],
                [_, y, z] if y + 1 < rows => [0, y + 1, z],
                [_, _, z] => [0, 0, z + 1],
            };
            Tile { start, end }
        })
    }

    /// `range` is one of the [`Self::parts`].
    pub fn specialisation(
        &self,
        kernel: &Kernel,
        effort: Effort,
        range: &NdRange,
        arguments: &[Argument],
    ) -> Specialisation {
        let constant = |(index, argument): (usize, &Argument)| match argument {
            Argument::Image(image) => Some((index, image.format)),
            Argument::Sampler(bits) => Some((index, bits.0)),
            // Libraries pass strides as arguments, and one of 1 turns a gather into a plain load.
            Argument::Bytes([1, 0, 0, 0] | [1, 0, 0, 0, 0, 0, 0, 0])
                if effort != Effort::Quick && kernel.takes_integer(index) =>
            {
                Some((index, 1))
            }
            _ => None,
        };
        let constants = arguments.iter().enumerate().filter_map(constant).collect();
        // Sub-groups are vector code in every tier, which is also smaller the more it knows.
        if effort == Effort::Quick && !kernel.summary().has_cross_lane {
            return Specialisation { constants, ..Specialisation::general(effort, self.traversal) };
        }
        let (traversal, bounds, wanted) = match self.traversal {
            Traversal::Tiles { dimension, max_lanes, .. } => {
                (self.traversal, self.start[dimension] | self.step[dimension] | self.end[dimension], max_lanes)
            }
            Traversal::Groups { .. } => {
                (Traversal::Groups { size: Some(range.local) }, range.offset[row_dimension(range.local)], MAX_LANES)
            }
        };
        let is_small = (0..3).all(|each| self.range.offset[each].saturating_add(self.range.global[each]) < SMALL)
            && arguments.iter().all(|argument| argument.object_bytes() < SMALL);
        let mut alignments =
            [wanted, wanted / 2, wanted / 4].into_iter().filter(|&lanes| lanes >= wanted.min(LEAST_ALIGNMENT));
        let alignment = alignments.find(|&lanes| bounds.is_multiple_of(lanes.into())).unwrap_or(1);
        let has_long_rows = range.global[row_dimension(range.global)] >= LONG_ROW;
        Specialisation { effort, traversal, is_small, has_long_rows, alignment, constants }
    }
}

fn tile_size(range: &NdRange, dimension: usize, is_free_of_loops: bool) -> [u64; 3] {
    let (items, vector) =
        (range.global.iter().fold(1, |product: u64, &size| product.saturating_mul(size)), u64::from(MAX_LANES));
    let local = range.group_size([0; 3]);
    // Few work-items with loops may each be long, and are then meant to run on as many threads as they have groups.
    if items < 4 * vector {
        return if is_free_of_loops { range.global } else { local };
    }
    let wanted = 1 << (items / WANTED_TASKS).clamp(vector, MAX_TILE_ITEMS).ilog2();
    let mut size = local;
    let is_block = local[dimension + 1..].iter().any(|&length| length > 1);
    let row = if is_block { wanted.min(BLOCK_ROW).max(local[dimension].next_multiple_of(vector)) } else { wanted };
    size[dimension] = row.min(range.global[dimension]);
    // Code with loops may run several rows at once.
    if dimension == 0 && !is_free_of_loops && range.global[1] >= 4 * u64::from(MAX_ROWS) {
        size[1] = size[1].next_multiple_of(MAX_ROWS.into()).min(range.global[1]);
        size[0] = size[0].min((wanted / u64::from(MAX_ROWS)).max(vector));
    }
    for each in (0..3).filter(|&each| each != dimension && !is_block) {
        let others = size.iter().product::<u64>() / size[each];
        size[each] = (wanted / others).clamp(size[each], range.global[each]);
    }
    size
}
