//! What a module's counters say about its source.
//!
//! Code counts only the calls of each function and the two ways out of each branch. How often anything else ran is a
//! sum of those. These types are written to files as they are, so their names and shapes must stay.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Coverage {
    pub counters: u32,
    pub units: Vec<Unit>,
    /// These have no counters.
    pub spirv_modules: u32,
}

impl Coverage {
    /// The other's counters come after this one's.
    pub fn append(&mut self, mut other: Self) {
        let functions = other.units.iter_mut().flat_map(|unit| &mut unit.functions);
        functions.for_each(|function| function.first_counter += self.counters);
        self.units.append(&mut other.units);
        self.counters += other.counters;
        self.spirv_modules += other.spirv_modules;
    }
}

/// One source with its headers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Unit {
    pub texts: Vec<String>,
    pub inclusions: Vec<Inclusion>,
    pub functions: Vec<Function>,
}

/// One reading of a text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inclusion {
    pub text: u32,
    /// The first has the text's own name. The others come from `#line`.
    pub numberings: Vec<Numbering>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Numbering {
    /// The line of the text at which it starts.
    pub from: u32,
    pub line: u32,
    pub file: String,
}

/// An inclusion, and a line and a column in its text, whatever `#line` says.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point(pub u32, pub u32, pub u32);

/// One of a function's counters, or after those one of its sums.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tally(pub u32);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Function {
    pub name: String,
    pub is_kernel: bool,
    pub at: Point,
    pub first_counter: u32,
    pub counters: u32,
    pub sums: u32,
    /// In this order, each adds its first tally to its second.
    pub additions: Vec<(Tally, Tally)>,
    pub calls: Tally,
    pub statements: Vec<(Point, Tally)>,
    /// Each with its outcomes.
    pub branches: Vec<(Point, Vec<Tally>)>,
}
