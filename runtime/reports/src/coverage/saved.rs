//! Copies of the source that is in no file of the user's, for tools that show it beside its counts.

use super::data::{Inclusion, Numbering, naming};
use crate::sources::{SAVED_SUFFIX, lines};
use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// A `#line` beyond this is not honoured in a copy, which would be nearly all blank lines.
const MAX_LINE: u32 = 1_000_000;
const HASH_DIGITS: usize = 12;
const MAX_STEM_BYTES: usize = 60;

/// The lines of a text that go by one file name, under their numbers.
struct Sheet<'a> {
    name: &'a str,
    lines: BTreeMap<u32, &'a str>,
}

impl Sheet<'_> {
    /// Some hosts end each build's source with a constant of its own, to defeat caches. It stays the same source.
    fn hash(&self) -> u64 {
        let is_idle = |line: &str| line.trim().is_empty() || (line.contains('=') && !line.contains([')', '}']));
        let mut hasher = DefaultHasher::new();
        self.name.hash(&mut hasher);
        self.lines.iter().rev().skip_while(|(_, line)| is_idle(line)).for_each(|line| line.hash(&mut hasher));
        hasher.finish() >> (64 - 4 * HASH_DIGITS)
    }

    fn text(&self) -> String {
        let last = self.lines.keys().next_back().map_or(0, |&last| last);
        (1..=last).flat_map(|number| [self.lines.get(&number).map_or("", |line| line), "\n"]).collect()
    }
}

/// An inclusion cut up at its `#line`s.
pub struct Sheets<'a> {
    sheets: Vec<(Sheet<'a>, u64)>,
    /// For each numbering, its sheet and its first line there.
    starts: Vec<(usize, u32)>,
}

impl<'a> Sheets<'a> {
    pub fn new(text: &'a str, inclusion: &'a Inclusion) -> Self {
        let (all, mut sheets, mut starts) = (Vec::from_iter(lines(text)), Vec::<Sheet>::new(), Vec::new());
        for (index, &Numbering { from, line, ref file }) in inclusion.numberings.iter().enumerate() {
            // The next `#line` itself is left out.
            let end =
                inclusion.numberings.get(index + 1).map_or(all.len(), |next| next.from.saturating_sub(2) as usize);
            let first = if (1..=MAX_LINE).contains(&line) { line } else { from };
            let numbered =
                || (first..=u32::MAX).zip(all.get(from as usize - 1..end).unwrap_or_default().iter().copied());
            let has_room = |sheet: &Sheet| {
                sheet.name == file
                    && numbered().all(|(number, line)| sheet.lines.get(&number).is_none_or(|&it| it == line))
            };
            let sheet = sheets.iter().position(has_room).unwrap_or_else(|| {
                sheets.push(Sheet { name: file, lines: BTreeMap::new() });
                sheets.len() - 1
            });
            sheets[sheet].lines.extend(numbered());
            starts.push((sheet, first));
        }
        let hashes = Vec::from_iter(sheets.iter().map(Sheet::hash));
        Self { sheets: sheets.into_iter().zip(hashes).collect(), starts }
    }
}

pub struct Saved {
    pub folder: PathBuf,
    /// Each copy's path and text, by its hash.
    copies: HashMap<u64, (PathBuf, String)>,
}

impl Saved {
    pub fn beside(report: &Path) -> io::Result<Self> {
        let mut folder = std::path::absolute(report)?.into_os_string();
        folder.push(SAVED_SUFFIX);
        Ok(Self { folder: folder.into(), copies: HashMap::new() })
    }

    /// The copy that holds a numbering's lines, and where they start. `title` replaces the name of its file.
    pub fn keep(&mut self, sheets: &Sheets, numbering: usize, title: Option<&str>) -> (&Path, u32) {
        let (sheet, first) = sheets.starts[numbering];
        let (sheet, hash) = &sheets.sheets[sheet];
        let (path, _) = self.copies.entry(*hash).or_insert_with(|| {
            let name = title.unwrap_or_else(|| sheet.name.rsplit(['/', '\\']).next().unwrap_or_default());
            let stem = name.strip_suffix(".cl").unwrap_or(name).chars().take(MAX_STEM_BYTES);
            let stem = String::from_iter(stem.map(|each| if each.is_ascii_alphanumeric() { each } else { '_' }));
            (self.folder.join(format!("{stem}.{hash:0HASH_DIGITS$x}.cl")), sheet.text())
        });
        (path, first)
    }

    /// Also removes the copies of earlier reports, and nothing else.
    pub fn write(&self) -> io::Result<()> {
        let is_copy = |name: &str| {
            let hash = name.strip_suffix(".cl").and_then(|rest| rest.rsplit_once('.')).map_or("", |(_, hash)| hash);
            hash.len() == HASH_DIGITS && hash.bytes().all(|digit| digit.is_ascii_hexdigit())
        };
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            if entry.file_name().to_str().is_some_and(is_copy) {
                fs::remove_file(entry.path()).map_err(naming(&entry.path()))?;
            }
        }
        if self.copies.is_empty() {
            // It stays if the user keeps anything there.
            _ = fs::remove_dir(&self.folder);
            return Ok(());
        }
        fs::create_dir_all(&self.folder).map_err(naming(&self.folder))?;
        self.copies.values().try_for_each(|(path, text)| fs::write(path, text).map_err(naming(path)))
    }
}
