//! Finding, opening and closing files.

use super::Preprocessor;
use crate::diagnostics::{Severity, Stop};
use crate::lexer::Lexer;
use crate::source::{Origin, Text};
use crate::token::Token;
use crate::{Files, SourceFile, limits};
use rustc_hash::{FxHashMap, FxHashSet};
use std::io::Read;
use std::rc::Rc;

#[derive(Default)]
pub struct OpenFiles {
    /// The outermost file first.
    stack: Vec<OpenFile>,
    /// Each path is looked up once, so that a build sees one state of the disk. `None` is a file that is not there.
    by_path: FxHashMap<(Store, String), Option<Rc<Text>>>,
    /// The contents of files with `#pragma once`, which has to hold under whatever name they are found.
    read_once: FxHashSet<Rc<[u8]>>,
    pub read: Vec<SourceFile>,
}

struct OpenFile {
    header: Header,
    /// The lexer to go back to.
    includer: Option<Lexer>,
    outer_conditionals: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Store {
    Embedded,
    FileSystem,
}

pub struct Header {
    path: String,
    text: Rc<Text>,
}

impl OpenFiles {
    /// The conditionals that were open when the current file began.
    pub fn outer_conditionals(&self) -> usize {
        self.stack.last().map_or(0, |file| file.outer_conditionals)
    }

    /// Zero in the source itself.
    pub fn depth(&self) -> u32 {
        self.stack.len() as u32 - 1
    }

    pub fn read_current_once(&mut self) {
        self.read_once.extend(self.stack.last().map(|file| file.header.text.bytes.clone()));
    }
}

impl Preprocessor<'_> {
    pub(super) fn open_outermost(&mut self, name: &str, raw: &[u8]) -> Result<(), Stop> {
        let text = self.decode(name, raw, None)?;
        self.lexer = Lexer::new(text.bytes.clone(), self.sources.add(name, text.clone(), None));
        let header = Header { path: name.into(), text };
        self.files.stack = vec![OpenFile { header, includer: None, outer_conditionals: 0 }];
        Ok(())
    }

    fn decode(&mut self, name: &str, raw: &[u8], origin: Option<Origin>) -> Result<Rc<Text>, Stop> {
        let text = if raw.len() > limits::SOURCE_BYTES.value {
            Err(limits::SOURCE_BYTES.message())
        } else {
            Text::new(raw).map_err(|reason| format!("'{name}' {reason}"))
        };
        let original = self.input.options.wants_coverage.then(|| String::from_utf8_lossy(raw).into());
        text.map(|mut text| {
            text.original = original;
            Rc::new(text)
        })
        .map_err(|message| {
            self.diagnostics.report(Severity::Error, self.output.next_key(), origin, message);
            Stop
        })
    }

    /// Gives false if there is no file to go back to.
    pub(super) fn close_file(&mut self) -> bool {
        for conditional in self.conditionals.split_off(self.files.outer_conditionals()) {
            self.error(conditional.origin, "this conditional has no #endif");
        }
        let includer = self.files.stack.pop_if(|file| file.includer.is_some()).and_then(|file| file.includer);
        includer.map(|includer| self.lexer = includer).is_some()
    }

    pub(super) fn include(&mut self, directive: Token) -> Result<(), Stop> {
        let origin = directive.origin;
        let operand = match self.lexer.header_name() {
            Some(written) => written.to_vec(),
            None => self.rest_of_line_expanded(directive).map(|line| self.spell_all(&line))?,
        };
        self.end_directive()?;
        let Some(header) = self.find_header(&operand, origin)? else {
            let name = String::from_utf8_lossy(&operand[1..operand.len() - 1]);
            return Err(self.fatal(origin, format!("'{name}' file not found")));
        };
        let bytes = header.text.bytes.clone();
        self.check_limit(limits::INCLUDE_DEPTH, self.files.stack.len(), origin)?;
        self.check_limit(limits::INCLUDES, self.sources.inclusion_count(), origin)?;
        self.check_limit(limits::SOURCE_BYTES, self.sources.total_bytes() + bytes.len(), origin)?;
        let start = self.sources.add(&header.path, header.text.clone(), Some(origin.position));
        if self.files.read_once.is_empty() || !self.files.read_once.contains(&bytes) {
            let includer = Some(std::mem::replace(&mut self.lexer, Lexer::new(bytes, start)));
            self.files.stack.push(OpenFile { header, includer, outer_conditionals: self.conditionals.len() });
        }
        Ok(())
    }

    /// Looks for `"name"` or `<name>`: among embedded headers, beside the including file if the name is in quotes, in
    /// the `-I` folders, and in the working directory.
    pub(super) fn find_header(&mut self, operand: &[u8], origin: Origin) -> Result<Option<Header>, Stop> {
        let ([b'"', name @ .., b'"'] | [b'<', name @ .., b'>']) = operand else {
            let hint =
                if operand.starts_with("\u{201c}".as_bytes()) { ", not a typographic (smart) quote" } else { "" };
            return Err(self.fatal(origin, format!("expected \"FILENAME\" or <FILENAME>{hint}")));
        };
        self.count_steps(name.len(), origin)?;
        let name = &*String::from_utf8_lossy(name);
        let current = &self.files.stack.last().expect("a file is open").header.path;
        let beside = current.rfind(['/', '\\']).filter(|_| operand[0] == b'"').map(|end| join(&current[..=end], name));
        let embedded = beside.iter().cloned().chain([name.into()]).map(|path| (Store::Embedded, path));
        let in_folders = self.input.options.include_folders.iter().map(|folder| join(folder, name));
        let on_disk = beside.iter().cloned().chain(in_folders).chain([name.into()]);
        for key in embedded.chain(on_disk.map(|path| (Store::FileSystem, path))) {
            if !self.files.by_path.contains_key(&key) {
                let text = self.load(key.0, &key.1, origin)?;
                self.files.by_path.insert(key.clone(), text);
                self.check_limit(limits::INCLUDES, self.files.by_path.len() / 16, origin)?;
            }
            if let Some(text) = self.files.by_path[&key].clone() {
                return Ok(Some(Header { path: key.1, text }));
            }
        }
        Ok(None)
    }

    fn load(&mut self, store: Store, path: &str, origin: Origin) -> Result<Option<Rc<Text>>, Stop> {
        let raw = match (store, self.input.files) {
            (Store::Embedded, _) => {
                let wanted = normalise(path);
                let header = self.input.headers.iter().find(|header| normalise(&header.name) == wanted);
                return header.map(|header| self.decode(path, &header.text, Some(origin))).transpose();
            }
            (_, Files::Recorded(files)) => files.iter().find(|file| file.name == path).map(|file| file.text.clone()),
            (_, Files::Disk) => {
                read_file(path).map_err(|error| self.fatal(origin, format!("cannot read '{path}': {error}")))?
            }
        };
        let Some(raw) = raw else { return Ok(None) };
        let read_bytes: usize = self.files.read.iter().map(|file| file.text.len()).sum();
        self.check_limit(limits::SOURCE_BYTES, read_bytes + raw.len(), origin)?;
        let text = self.decode(path, &raw, Some(origin))?;
        self.files.read.push(SourceFile { name: path.into(), text: raw });
        Ok(Some(text))
    }
}

/// Only regular files count: reading a pipe or a device might never end.
fn read_file(path: &str) -> std::io::Result<Option<Vec<u8>>> {
    let Some(metadata) = std::fs::metadata(path).ok().filter(|metadata| metadata.is_file()) else { return Ok(None) };
    let most = metadata.len().min(limits::SOURCE_BYTES.value as u64 + 1);
    let mut bytes = Vec::with_capacity(most as usize);
    std::fs::File::open(path)?.take(most).read_to_end(&mut bytes)?;
    Ok(Some(bytes))
}

/// The same on every host, so that recorded files are found again anywhere.
fn join(folder: &str, name: &str) -> String {
    let is_absolute = matches!(name.as_bytes(), [b'/' | b'\\', ..] | [_, b':', b'/' | b'\\', ..]);
    match folder.chars().last() {
        _ if is_absolute => name.into(),
        None | Some('/' | '\\') => format!("{folder}{name}"),
        _ => format!("{folder}/{name}"),
    }
}

/// The parts of an embedded header's name, with `.` and `..` resolved.
fn normalise(path: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']).filter(|&part| part != ".") {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
            parts.push(part);
        }
    }
    parts
}
