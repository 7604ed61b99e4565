//! The drivers that `.icd` files name.

use super::vendors::{library, unreadable, variable};
use super::{Finding, problem, use_cranecl};
use crate::driver::VENDORS_VARIABLE;
use crate::os;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

fn is_icd_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "icd")
}

pub fn registered() -> Vec<Finding> {
    let usual_folder = variable("OPENCL_VENDOR_PATH").unwrap_or(os::SYSTEM_VENDORS.into());
    match variable(VENDORS_VARIABLE) {
        None => folder(&usual_folder, &use_cranecl()),
        Some(path) if path.is_dir() => folder(&path, &format!("unset {VENDORS_VARIABLE}, or {}", use_cranecl())),
        // Debian's loader also takes one file or one library.
        Some(path) if is_icd_file(&path) => vec![icd_file(&if path.exists() { path } else { usual_folder.join(path) })],
        Some(path) => vec![library(&path, VENDORS_VARIABLE)],
    }
}

fn folder(folder: &Path, fix_if_empty: &str) -> Vec<Finding> {
    let mut files: Vec<PathBuf> = match fs::read_dir(folder) {
        Ok(entries) => entries.flatten().map(|entry| entry.path()).filter(|path| is_icd_file(path)).collect(),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return vec![problem(format!("the vendors folder {} does not exist", folder.display()), fix_if_empty)];
        }
        Err(error) => return vec![unreadable(folder, &error)],
    };
    if files.is_empty() {
        return vec![problem(format!("the vendors folder {} has no .icd file", folder.display()), fix_if_empty)];
    }
    files.sort();
    files.iter().map(|file| icd_file(file)).collect()
}

fn icd_file(file: &Path) -> Finding {
    let text = match fs::read(file) {
        Ok(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
        Err(error) => return unreadable(file, &error),
    };
    let origin = file.display().to_string();
    // Khronos's loader takes the whole file for the path, less one line feed at its end.
    match text.strip_suffix('\n').unwrap_or(&text) {
        "" => problem(format!("{origin} names no library"), "remove it, or install its driver again"),
        lines if lines.contains('\n') => problem(
            format!("{origin} has more than one line, and Khronos's loader takes all of it for the path"),
            "leave only the library's path and one line feed",
        ),
        line if line.trim() != line => problem(
            format!("{origin} names {line:?}, with white space"),
            "save it with a plain line feed after the path",
        ),
        line => library(line.as_ref(), &origin),
    }
}
