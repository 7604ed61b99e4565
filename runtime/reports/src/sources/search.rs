//! Lists the files that may hold kernels.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

/// For a folder that the user has not named, which may be the whole disk.
const MAX_ENTRIES: usize = 100_000;
const KERNEL_EXTENSIONS: [&str; 5] = ["cl", "clh", "clc", "ocl", "opencl"];
const HEADER_EXTENSIONS: [&str; 2] = ["h", "inc"];
/// Follows a report's name in that of the folder for its saved sources.
pub const SAVED_SUFFIX: &str = ".sources";

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|extension| extensions.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

pub fn is_kernel_file(path: &Path) -> bool {
    has_extension(path, &KERNEL_EXTENSIONS)
}

/// Hidden folders, Python's environments and our own copies are not the user's source.
fn is_left_out(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().as_encoded_bytes();
    name.starts_with(b".") || name.ends_with(SAVED_SUFFIX.as_bytes()) || folder.join("pyvenv.cfg").exists()
}

/// The nearest come first. Links to files are followed, and links to folders are not.
pub fn files_under(start: &Path, is_named: bool) -> Vec<PathBuf> {
    if start.is_file() {
        return vec![start.into()];
    }
    let (mut files, mut folders, mut seen) = (Vec::new(), VecDeque::from([start.to_owned()]), 0);
    while let Some(folder) = folders.pop_front().filter(|_| is_named || seen < MAX_ENTRIES) {
        let mut entries = Vec::from_iter(fs::read_dir(folder).into_iter().flatten().flatten());
        entries.sort_by_cached_key(fs::DirEntry::file_name);
        seen += entries.len();
        for entry in entries {
            let path = entry.path();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.extend(Some(path).filter(|path| !is_left_out(path)));
            } else if is_kernel_file(&path) || (is_named && has_extension(&path, &HEADER_EXTENSIONS)) {
                files.push(path);
            }
        }
    }
    files
}
