//! A kernel named `k` with its launch. Its arguments follow from the seed and from their names and types.

use cranecl_compiler::ir::NdRange;
use std::fmt::{self, Display, Formatter};

/// A buffer has this many elements for each work-item of the launch, and a local one for each of the group.
pub const ELEMENTS_PER_ITEM: u64 = 4;

pub struct Case {
    pub seed: u64,
    pub range: NdRange,
    pub source: String,
}

impl Case {
    /// Whether some work-items may leave the kernel, and so miss a barrier.
    pub fn returns_early(&self) -> bool {
        self.source.contains("return;")
    }

    pub fn has_planted_accesses(&self) -> bool {
        self.source.contains("PLANT")
    }

    /// Reads what `Display` writes.
    pub fn parse(text: &str) -> Option<Self> {
        let (header, source) = text.strip_prefix("// seed ")?.split_once('\n')?;
        let mut numbers = header.split(|character: char| !character.is_ascii_digit()).flat_map(str::parse::<u64>);
        let (seed, dimensions) = (numbers.next()?, numbers.next()?.try_into().ok()?);
        let mut sizes = || Some([numbers.next()?, numbers.next()?, numbers.next()?]);
        let range = NdRange { dimensions, global: sizes()?, local: sizes()?, offset: sizes()? };
        Some(Self { seed, range, source: source.into() })
    }
}

impl Display for Case {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { seed, range: NdRange { dimensions, offset, global, local }, source } = self;
        write!(
            f,
            "// seed {seed}, dimensions {dimensions}, global {global:?}, local {local:?}, offset {offset:?}\n{source}"
        )
    }
}
