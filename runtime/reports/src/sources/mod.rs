//! Finds the user's files in a program's text. OpenCL hands the driver that text, but not where it came from.
//!
//! A file is found where all of its skeleton is part of the text's. So there may be anything before and after it, and
//! line ends, indentation, comments and encoding may differ.

mod search;
mod skeleton;

pub use search::{SAVED_SUFFIX, is_kernel_file};
pub use skeleton::{Position, characters, lines, skeleton};

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{fs, io};

/// What the compiler calls a program's own text.
pub const UNNAMED: &str = "program.cl";
/// The compiler takes no more.
const MAX_FILE_BYTES: u64 = 128 << 20;

pub struct SourceFile {
    /// Absolute, with no links.
    pub path: PathBuf,
    pub text: String,
    skeleton: String,
    positions: OnceLock<Vec<Position>>,
}

impl SourceFile {
    fn read(path: &Path) -> Option<Arc<Self>> {
        let path = existing_file(path).filter(|path| fs::metadata(path).is_ok_and(|it| it.len() <= MAX_FILE_BYTES))?;
        let text = String::from_utf8_lossy(&fs::read(&path).ok()?).into_owned();
        Some(Arc::new(Self { path, skeleton: characters(&skeleton(&text)), text, positions: OnceLock::new() }))
    }

    /// What two files have in common if their code is the same.
    pub fn code(&self) -> &str {
        &self.skeleton
    }
}

/// Reports give a path one line, so one with a control character is of no use.
fn existing_file(path: &Path) -> Option<PathBuf> {
    let is_plain = |path: &PathBuf| !path.as_os_str().as_encoded_bytes().iter().any(u8::is_ascii_control);
    fs::canonicalize(path).ok().filter(|path| path.is_file()).filter(is_plain)
}

/// What lies between semicolons, each with its offset.
fn pieces(skeleton: &str) -> impl Iterator<Item = (usize, &str)> {
    let semicolons = || skeleton.match_indices(';').map(|(offset, _)| offset);
    semicolons().zip(semicolons().skip(1)).map(|(start, end)| (start, &skeleton[start..end]))
}

pub struct Sources {
    named: Vec<PathBuf>,
    files: Vec<Arc<SourceFile>>,
    /// By its longest piece, each file's number and that piece's offset. So a text is searched in one pass.
    by_piece: HashMap<String, Vec<(usize, usize)>>,
    without_pieces: Vec<usize>,
}

impl Sources {
    /// Reads the files under these folders, or with none those under the working folder.
    pub fn new(named: &[PathBuf], working_folder: &Path) -> io::Result<Self> {
        let resolve = |path: &PathBuf| {
            let explain = |error: io::Error| io::Error::new(error.kind(), format!("can't search {path:?}: {error}"));
            fs::canonicalize(path).map_err(explain)
        };
        let named = named.iter().map(resolve).collect::<io::Result<Vec<_>>>()?;
        let mut paths = Vec::from_iter(named.iter().flat_map(|folder| search::files_under(folder, true)));
        if named.is_empty() {
            paths = search::files_under(working_folder, false);
        }
        let mut seen = HashSet::new();
        let files = paths.iter().filter_map(|path| SourceFile::read(path));
        let files = Vec::from_iter(files.filter(|file| seen.insert(file.path.clone())));
        let (mut by_piece, mut without_pieces) = (HashMap::<_, Vec<_>>::new(), Vec::new());
        for (number, file) in files.iter().enumerate().filter(|(_, file)| !file.skeleton.is_empty()) {
            match pieces(&file.skeleton).max_by_key(|(_, piece)| piece.len()) {
                Some((offset, piece)) => by_piece.entry(piece.into()).or_default().push((number, offset)),
                None => without_pieces.push(number),
            }
        }
        Ok(Self { named, files, by_piece, without_pieces })
    }

    pub fn are_named(&self) -> bool {
        !self.named.is_empty()
    }

    pub fn files(&self) -> impl Iterator<Item = &SourceFile> {
        self.files.iter().map(Arc::as_ref)
    }

    /// Whether a file is under a named folder, or was reached by a link there.
    pub fn include(&self, path: &Path) -> bool {
        self.named.iter().any(|folder| path.starts_with(folder)) || self.files().any(|file| file.path == path)
    }

    /// The file that a `#line` means, in a process with this working folder.
    pub fn file_named(&self, name: &str, working_folder: &Path) -> Option<PathBuf> {
        let mut folders = std::iter::once(working_folder).chain(self.named.iter().map(PathBuf::as_path));
        folders.find_map(|folder| existing_file(&folder.join(name))).or_else(|| {
            let mut fitting = self.files().filter(|file| !name.is_empty() && file.path.ends_with(name));
            Some(fitting.next().filter(|_| fitting.next().is_none())?.path.clone())
        })
    }

    /// `own_path` is where the text says that it is. That file is preferred if its code is still the same.
    pub fn find_in(&self, text: &str, own_path: &Path) -> Matches {
        let parts = skeleton(text);
        let whole = characters(&parts);
        let found = match SourceFile::read(own_path).filter(|own| own.skeleton == whole) {
            Some(own) => vec![(0..whole.len(), own)],
            None => self.best_of(self.occurrences(&whole), text),
        };
        let positions = parts.into_iter().map(|(_, position)| position).take_while(|_| !found.is_empty()).collect();
        Matches { positions, found }
    }

    /// Each is a file's number and where it starts.
    fn occurrences(&self, whole: &str) -> Vec<(usize, usize)> {
        let mut all = Vec::new();
        for (at, piece) in pieces(whole) {
            let files = self.by_piece.get(piece).into_iter().flatten();
            let starts = files.filter_map(|&(number, offset)| Some((number, at.checked_sub(offset)?)));
            all.extend(starts.filter(|&(number, start)| whole[start..].starts_with(&self.files[number].skeleton)));
        }
        for &number in &self.without_pieces {
            all.extend(whole.match_indices(&self.files[number].skeleton).map(|(start, _)| (number, start)));
        }
        all
    }

    /// Of files that overlap, the longest wins, then one whose comments are there too, and then the nearest.
    fn best_of(&self, mut occurrences: Vec<(usize, usize)>, text: &str) -> Vec<(Range<usize>, Arc<SourceFile>)> {
        let text_lines = HashSet::<&str>::from_iter(lines(text).map(str::trim));
        occurrences.sort_by_cached_key(|&(number, start)| {
            let file = &self.files[number];
            let absent_lines = lines(&file.text).filter(|line| !text_lines.contains(line.trim())).count();
            (std::cmp::Reverse(file.skeleton.len()), absent_lines, number, start)
        });
        let mut found: Vec<(Range<usize>, _)> = Vec::new();
        for (number, start) in occurrences {
            let end = start + self.files[number].skeleton.len();
            if found.iter().all(|(taken, _)| taken.end <= start || end <= taken.start) {
                found.push((start..end, self.files[number].clone()));
            }
        }
        found
    }
}

/// The files that were found in one text.
pub struct Matches {
    positions: Vec<Position>,
    found: Vec<(Range<usize>, Arc<SourceFile>)>,
}

impl Matches {
    /// Where the character at a position in the text is in a file.
    pub fn locate(&self, position: Position) -> Option<(&SourceFile, Position)> {
        let index = self.positions.partition_point(|&earlier| earlier <= position).checked_sub(1)?;
        let (range, file) = self.found.iter().find(|(range, _)| range.contains(&index))?;
        let positions = file.positions.get_or_init(|| skeleton(&file.text).into_iter().map(|(_, at)| at).collect());
        Some((file, positions[index - range.start]))
    }
}
