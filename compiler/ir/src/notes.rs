//! What a front end can add to a body for the checking mode. Passes drop it.

use crate::{Block, Value, Variable};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SourceNotes {
    /// The text of the lines that locations name, by number.
    pub lines: BTreeMap<u32, String>,
    pub variable_names: BTreeMap<Variable, String>,
    /// Each of these is a `Clear` that stands for a declaration: its bytes count as never written.
    pub declarations: BTreeSet<Value>,
    /// For a `Copy` to global memory, the bytes that are neither padding nor part of a union.
    pub data_bytes: BTreeMap<Value, Vec<Range<u32>>>,
    /// By the `PointerAdd` that it became, each index into a row or a member whose element is then accessed.
    pub subscripts: BTreeMap<Value, Subscript>,
    /// The additions, subtractions and multiplications whose overflow the language leaves undefined.
    pub signed: BTreeSet<Value>,
    /// Where each pass of a `for`, `while` or `do` starts.
    pub loops: BTreeSet<Block>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subscript {
    /// An `I64`.
    pub index: Value,
    pub length: u64,
}
