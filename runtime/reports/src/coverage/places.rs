//! Which line of which file a point in a program's text is.

use super::data::{Numbering, Point, Unit};
use super::saved::{Saved, Sheets};
use crate::sources::{Matches, Position, Sources, UNNAMED};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub struct Places<'a> {
    unit: &'a Unit,
    working_folder: &'a Path,
    sources: &'a Sources,
    named_files: HashMap<&'a str, Option<PathBuf>>,
    /// By text.
    matches: HashMap<usize, Matches>,
    /// By inclusion.
    sheets: HashMap<usize, Sheets<'a>>,
}

impl<'a> Places<'a> {
    pub fn new(unit: &'a Unit, working_folder: &'a Path, sources: &'a Sources) -> Self {
        let (named_files, matches, sheets) = Default::default();
        Self { unit, working_folder, sources, named_files, matches, sheets }
    }

    /// It is in the file that a `#line` names, or else in one with the same code, or else in a copy.
    pub fn find(&mut self, Point(number, line, column): Point, saved: &mut Saved) -> (PathBuf, Position) {
        let inclusion = &self.unit.inclusions[number];
        let (text, own_name) = (&self.unit.texts[inclusion.text], &inclusion.numberings[0].file);
        let index = inclusion.numberings.partition_point(|numbering| numbering.from <= line).saturating_sub(1);
        let Numbering { from, line: first, ref file } = inclusion.numberings[index];
        let counted_from =
            |first: u32| Position { line: first.saturating_add(line.saturating_sub(from)).max(1), column };

        if file != own_name {
            let named =
                self.named_files.entry(file).or_insert_with(|| self.sources.file_named(file, self.working_folder));
            if let Some(path) = named {
                return (path.clone(), counted_from(first));
            }
        }
        let search = || self.sources.find_in(text, &self.working_folder.join(own_name));
        if let Some((file, at)) =
            self.matches.entry(inclusion.text).or_insert_with(search).locate(Position { line, column })
        {
            return (file.path.clone(), at);
        }
        let sheets = self.sheets.entry(number).or_insert_with(|| Sheets::new(text, inclusion));
        let kernels = self.unit.functions.iter().filter(|function| function.is_kernel).map(|function| &function.name);
        let title = (file == UNNAMED).then(|| kernels.min()).flatten();
        let (path, first) = saved.keep(sheets, index, title.map(String::as_str));
        (path.into(), counted_from(first))
    }
}
