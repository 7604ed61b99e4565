//! The sizes and offsets of a launch.

use cranecl_compiler::ir::NdRange;
use fastrand::Rng;

/// From here on, the vectoriser speculates that a clamped or divided id stays linear.
pub const LONG_ROW: u64 = 512;

/// A ragged range may end in smaller groups.
pub fn choose(random: &mut Rng, is_ragged: bool) -> NdRange {
    let dimensions = [1, 1, 1, 2, 2, 3][random.usize(..6)];
    let mut range = NdRange { dimensions, offset: [0; 3], global: [1; 3], local: [1; 3] };
    let has_offset = random.u8(..3) == 0;
    let has_long_rows = dimensions < 3 && random.u8(..5) == 0;
    for dimension in 0..dimensions as usize {
        let (size, groups) = match (dimension, dimensions) {
            (0, 1) => (if random.bool() { 1 << random.u8(..8) } else { random.u64(1..100) }, random.u64(1..4)),
            (0, _) => (if random.bool() { 1 << random.u8(..6) } else { random.u64(1..24) }, random.u64(1..3)),
            _ => (random.u64(1..=(6 / u64::from(dimensions))), random.u64(1..3)),
        };
        range.local[dimension] = size;
        range.global[dimension] = size * if size < 4 && dimension == 0 { random.u64(1..40) } else { groups };
        if has_long_rows {
            range.global[dimension] =
                if dimension == 0 { (LONG_ROW + random.u64(..100)).next_multiple_of(size) } else { size.min(2) };
            range.local[dimension] = size.min(range.global[dimension]);
        }
        if is_ragged {
            range.global[dimension] += random.u64(..range.local[dimension]);
        }
        if has_offset {
            let base = [0, 0, 0, 0, 0, (1 << 31) - 30, (1 << 32) - 30][random.usize(..7)];
            range.offset[dimension] = base + random.u64(..20);
        }
    }
    range
}
