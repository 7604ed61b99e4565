//! The texts that a compilation reads, and the way back from a token to its file, line and macros.

use crate::symbols::{Symbol, Symbols};
use cranecl_ir::PrimaryMap;
use cranecl_ir::coverage::{Numbering, Point};
use std::rc::Rc;

/// An offset into all texts laid end to end. A header has a new range each time that it is included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position(pub u32);

entity!(ExpansionId);

/// Where a token was spelt, and which use of a macro copied it from there.
#[derive(Clone, Copy, Debug)]
pub struct Origin {
    pub position: Position,
    pub expansion: cranelift_entity::packed_option::PackedOption<ExpansionId>,
}

impl From<Position> for Origin {
    fn from(position: Position) -> Self {
        Self { position, expansion: None.into() }
    }
}

/// One use of a macro.
pub struct Expansion {
    pub name: Symbol,
    pub site: Origin,
    /// The site of the outermost macro around it.
    pub root: Position,
}

/// A file after C's first two phases: lines end in `\n` alone, trigraphs are replaced and continued lines joined.
pub struct Text {
    /// Ends in a newline.
    pub bytes: Rc<[u8]>,
    /// Where each line of the original file starts.
    line_starts: Vec<u32>,
    /// The file as it was given. Only coverage keeps it.
    pub original: Option<String>,
}

impl Text {
    /// The error says why this is no source text.
    pub fn new(raw: &[u8]) -> Result<Self, &'static str> {
        match raw {
            [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => return Err("is encoded as UTF-32; save it as UTF-8"),
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=0x7f, 0, 1..=0x7f, 0, ..] | [0, 1..=0x7f, 0, 1..=0x7f, ..] => {
                return Err("is encoded as UTF-16; save it as UTF-8");
            }
            [0x03, 0x02, 0x23, 0x07, ..] => return Err("is SPIR-V, not OpenCL C"),
            _ => {}
        }
        let mut rest = raw.strip_prefix(b"\xef\xbb\xbf").unwrap_or(raw);
        let mut bytes = Vec::with_capacity(rest.len() + 1);
        let mut line_starts = vec![0];
        while let Some(special) = rest.iter().position(|byte| matches!(byte, b'\n' | b'\r' | b'\\' | b'?')) {
            bytes.extend_from_slice(&rest[..special]);
            let (byte, after) = trigraph(&rest[special..]).unwrap_or((rest[special], &rest[special + 1..]));
            let blanks = || after.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
            if let Some(next_line) = after_newline(&rest[special..]) {
                bytes.push(b'\n');
                rest = next_line;
            } else if let Some(next_line) = (byte == b'\\').then(|| after_newline(&after[blanks()..])).flatten() {
                rest = next_line;
            } else {
                bytes.push(byte);
                rest = after;
                continue;
            }
            line_starts.push(bytes.len() as u32);
        }
        bytes.extend_from_slice(rest);
        bytes.push(b'\n');
        Ok(Self { bytes: bytes.into(), line_starts, original: None })
    }

    fn line_index(&self, offset: u32) -> usize {
        self.line_starts.partition_point(|&start| start <= offset) - 1
    }
}

fn after_newline(text: &[u8]) -> Option<&[u8]> {
    match text {
        [b'\r', b'\n', rest @ ..] | [b'\n' | b'\r', rest @ ..] => Some(rest),
        _ => None,
    }
}

fn trigraph(text: &[u8]) -> Option<(u8, &[u8])> {
    let [b'?', b'?', third, rest @ ..] = text else { return None };
    Some((b"#[\\]^{|}~"[b"=(/)'<!>-".iter().position(|byte| byte == third)?], rest))
}

/// What a `#line` says of the lines from `line_index` on.
struct Renumbering {
    line_index: usize,
    line: u32,
    file: Symbol,
}

struct Inclusion {
    start: Position,
    text: Rc<Text>,
    included_at: Option<Position>,
    /// The first is the file's own name and numbers.
    renumberings: Vec<Renumbering>,
}

/// A position as people give it. Lines and columns count from 1.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Coordinates {
    pub file: Symbol,
    pub line: u32,
    pub column: u32,
}

pub struct Sources {
    pub symbols: Symbols,
    pub expansions: PrimaryMap<ExpansionId, Expansion>,
    inclusions: Vec<Inclusion>,
}

impl Sources {
    pub fn new() -> Self {
        Self { symbols: Symbols::new(), expansions: PrimaryMap::new(), inclusions: Vec::new() }
    }

    pub fn total_bytes(&self) -> usize {
        self.inclusions.last().map_or(0, |last| last.start.0 as usize + last.text.bytes.len())
    }

    pub fn inclusion_count(&self) -> usize {
        self.inclusions.len()
    }

    /// Gives the position of the text's start.
    pub fn add(&mut self, name: &str, text: Rc<Text>, included_at: Option<Position>) -> Position {
        let start = Position(self.total_bytes() as u32);
        let renumberings = vec![Renumbering { line_index: 0, line: 1, file: self.symbols.intern(name.as_bytes()) }];
        self.inclusions.push(Inclusion { start, text, included_at, renumberings });
        start
    }

    /// The inclusion that holds a position, and the offset in its text.
    fn find(&self, position: Position) -> (usize, u32) {
        let index = self.inclusions.partition_point(|inclusion| inclusion.start <= position) - 1;
        (index, position.0 - self.inclusions[index].start.0)
    }

    /// Numbers the lines after the one that holds `position`.
    pub fn renumber(&mut self, position: Position, line: u32, file: Option<Symbol>) {
        let file = file.unwrap_or_else(|| self.coordinates(position).file);
        let (index, offset) = self.find(position);
        let inclusion = &mut self.inclusions[index];
        inclusion.renumberings.push(Renumbering { line_index: inclusion.text.line_index(offset) + 1, line, file });
    }

    /// Where the token, or the outermost macro that made it, stands in a file.
    pub fn root(&self, origin: Origin) -> Position {
        origin.expansion.expand().map_or(origin.position, |expansion| self.expansions[expansion].root)
    }

    pub fn coordinates(&self, position: Position) -> Coordinates {
        let (index, offset) = self.find(position);
        let Inclusion { text, renumberings, .. } = &self.inclusions[index];
        let line_index = text.line_index(offset);
        let from = &renumberings[renumberings.partition_point(|from| from.line_index <= line_index) - 1];
        Coordinates {
            file: from.file,
            line: from.line.saturating_add((line_index - from.line_index) as u32),
            column: offset - text.line_starts[line_index] + 1,
        }
    }

    /// The number of a position's inclusion, and its place in that text.
    pub fn point(&self, position: Position) -> Point {
        let (index, offset) = self.find(position);
        let text = &self.inclusions[index].text;
        let line_index = text.line_index(offset);
        Point(index as u32, line_index as u32 + 1, offset - text.line_starts[line_index] + 1)
    }

    pub fn inclusion(&self, number: u32) -> (&Rc<Text>, Vec<Numbering>) {
        let Inclusion { text, renumberings, .. } = &self.inclusions[number as usize];
        let numbering = |&Renumbering { line_index, line, file }: &Renumbering| Numbering {
            from: line_index as u32 + 1,
            line,
            file: self.symbols.text(file).into(),
        };
        (text, renumberings.iter().map(numbering).collect())
    }

    /// The line that holds a position, split there.
    pub fn line_around(&self, position: Position) -> (&[u8], &[u8]) {
        let (index, offset) = self.find(position);
        let text = &self.inclusions[index].text;
        let line_index = text.line_index(offset);
        let end = text.line_starts.get(line_index + 1).map_or(text.bytes.len(), |&start| start as usize);
        let (before, after) = text.bytes[..end].split_at(offset as usize);
        (&before[text.line_starts[line_index] as usize..], after.trim_ascii_end())
    }

    pub fn included_at(&self, position: Position) -> Option<Position> {
        self.inclusions[self.find(position).0].included_at
    }
}
