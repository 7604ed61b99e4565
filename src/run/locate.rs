//! Finds the file that a fault's line is in. OpenCL hands the driver a program's text, but not where it came from.

use super::records::{Fault, Place};
use std::collections::HashMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

const MAX_FILES: usize = 100_000;
const MAX_FILE_BYTES: u64 = 8 << 20;
/// Kernels are often strings in a host program.
const EXTENSIONS: [&str; 14] =
    ["cl", "clh", "ocl", "h", "inc", "c", "cc", "cpp", "hpp", "py", "rs", "java", "jl", "go"];

#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub path: PathBuf,
    pub line: u64,
    /// In characters.
    pub column: u64,
}

/// A line of a file that holds a fault's line.
struct Candidate {
    start: Found,
    kernels: Vec<String>,
}

pub struct Locator<'a> {
    working_folder: &'a Path,
    root: &'a Path,
    candidates: HashMap<&'a str, Vec<Candidate>>,
}

impl<'a> Locator<'a> {
    pub fn new(working_folder: &'a Path, faults: impl Iterator<Item = &'a Fault> + Clone) -> Self {
        let root = repository_root(working_folder);
        let places = faults.clone().flat_map(|fault| fault.place.iter().chain(&fault.other_place));
        let unnamed = places.filter(|place| !working_folder.join(&place.file).is_file()).map(|place| place.text.trim());
        let mut candidates = HashMap::from_iter(unnamed.filter(|text| !text.is_empty()).map(|text| (text, Vec::new())));
        let kernels = Vec::from_iter(faults.filter_map(|fault| fault.kernel.as_ref()));
        for path in if candidates.is_empty() { Vec::new() } else { source_files(working_folder, root) } {
            let bytes = fs::read(&path).unwrap_or_default();
            let contents = String::from_utf8_lossy(&bytes);
            for (text, found) in candidates.iter_mut().filter(|(text, _)| contents.contains(**text)) {
                for (line, whole) in (1..).zip(contents.lines()) {
                    let Some(before) = whole.find(text).map(|start| &whole[..start]) else { continue };
                    let start = Found { path: path.clone(), line, column: before.chars().count() as u64 + 1 };
                    let kernels =
                        kernels.iter().filter(|kernel| contents.contains(**kernel)).map(|&kernel| kernel.clone());
                    found.push(Candidate { start, kernels: kernels.collect() });
                }
            }
        }
        Self { working_folder, root, candidates }
    }

    /// The place as it is, unless its file is not there and one line elsewhere fits better than any other. A path in
    /// the repository is given from its root.
    pub fn find(&self, place: &Place, kernel: Option<&str>) -> Found {
        let before = place.text.get(..place.column.saturating_sub(1) as usize).unwrap_or_default();
        let score = |Candidate { start, kernels }: &Candidate| {
            let has_kernel = kernels.iter().any(|name| Some(name.as_str()) == kernel);
            (has_kernel, start.path.starts_with(self.working_folder), start.line == place.line)
        };
        let named = Some(self.working_folder.join(&place.file)).filter(|path| path.is_file());
        let all = self.candidates.get(place.text.trim()).filter(|_| named.is_none());
        let top = all.into_iter().flatten().map(score).max();
        let found = match Vec::from_iter(all.into_iter().flatten().filter(|&candidate| Some(score(candidate)) == top))[..]
        {
            [Candidate { start, .. }] => {
                Found { column: start.column + before.trim_start().chars().count() as u64, ..start.clone() }
            }
            _ => {
                let path = named.map_or(place.file.clone().into(), without_parent_steps);
                Found { path, line: place.line, column: before.chars().count() as u64 + 1 }
            }
        };
        Found { path: found.path.strip_prefix(self.root).unwrap_or(&found.path).into(), ..found }
    }

    /// A path that was found, from the working folder if it is inside that.
    pub fn for_reader(&self, path: &Path) -> PathBuf {
        let whole = Some(self.root.join(path)).filter(|whole| whole.is_file()).unwrap_or(path.into());
        whole.strip_prefix(self.working_folder).unwrap_or(&whole).into()
    }
}

/// A CI service may check a repository out without `.git`.
fn repository_root(working_folder: &Path) -> &Path {
    let checkouts = ["GITHUB_WORKSPACE", "CI_PROJECT_DIR"].map(|name| std::env::var_os(name).map(PathBuf::from));
    let is_checkout = |folder: &&Path| checkouts.iter().flatten().any(|checkout| checkout == folder);
    let with_git = working_folder.ancestors().find(|folder| folder.join(".git").exists());
    with_git.or_else(|| working_folder.ancestors().find(is_checkout)).unwrap_or(working_folder)
}

/// Takes each `..` out of an absolute path.
fn without_parent_steps(path: PathBuf) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut plain, component| {
        match component {
            Component::ParentDir => _ = plain.pop(),
            _ => plain.push(component),
        }
        plain
    })
}

/// Hidden folders and links are left out.
fn source_files(working_folder: &Path, root: &Path) -> Vec<PathBuf> {
    let mut files = source_files_in(working_folder, working_folder);
    if root != working_folder {
        files.extend(source_files_in(root, working_folder));
    }
    files
}

fn source_files_in(start: &Path, left_out: &Path) -> Vec<PathBuf> {
    let (mut files, mut folders, mut seen) = (Vec::new(), std::collections::VecDeque::from([start.to_owned()]), 0);
    while let Some(folder) = folders.pop_front().filter(|_| seen < MAX_FILES) {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let (path, Ok(metadata)) = (entry.path(), entry.metadata()) else { continue };
            let is_source =
                path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension == *known));
            seen += 1;
            if metadata.is_dir() && path != left_out && !entry.file_name().as_encoded_bytes().starts_with(b".") {
                folders.push_back(path);
            } else if metadata.is_file() && is_source && metadata.len() <= MAX_FILE_BYTES {
                files.push(path);
            }
        }
    }
    files
}
