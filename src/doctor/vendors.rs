//! The drivers that a loader would try.

use super::probe::{self, Failure};
use super::{Finding, USE_CRANECL, problem};
use crate::driver::{FILENAMES_VARIABLE, VENDORS_VARIABLE};
use crate::os;
use std::env::consts::ARCH;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn is_icd_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "icd")
}

pub fn examine() -> Vec<Finding> {
    let usual_folder = variable("OPENCL_VENDOR_PATH").unwrap_or(os::SYSTEM_VENDORS.into());
    let mut findings = match variable(VENDORS_VARIABLE) {
        None => folder(&usual_folder, USE_CRANECL),
        Some(path) if path.is_dir() => folder(&path, &format!("unset {VENDORS_VARIABLE}, or {USE_CRANECL}")),
        // Debian's loader also takes one file or one library.
        Some(path) if is_icd_file(&path) => vec![icd_file(&if path.exists() { path } else { usual_folder.join(path) })],
        Some(path) => vec![library(&path, VENDORS_VARIABLE)],
    };
    if let Some(libraries) = variable(FILENAMES_VARIABLE) {
        findings.extend(std::env::split_paths(&libraries).map(|path| library(&path, FILENAMES_VARIABLE)));
    }
    findings
}

fn unreadable(path: &Path, error: &io::Error) -> Finding {
    problem(
        format!("can't read {}: {error}", path.display()),
        "make it and its folders readable to this user (chmod a+rX)",
    )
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
    match text.split('\n').next().unwrap_or_default() {
        "" => problem(format!("{origin} names no library"), "remove it, or install its driver again"),
        line if line.trim() != line => problem(
            format!("{origin} names {line:?}, with white space"),
            "save it with a plain line feed after the path",
        ),
        line => library(line.as_ref(), &origin),
    }
}

/// `origin` is the file or variable that names the library.
fn library(library: &Path, origin: &str) -> Finding {
    let fix = format!("install that driver again, or remove {origin}");
    let fault = |what: &str| problem(format!("{origin} names {}, which {what}", library.display()), &fix);
    // A bare name is for the dynamic linker to find.
    if library.components().count() > 1 {
        match os::library_architecture(library) {
            Err(error) if error.kind() == ErrorKind::NotFound => return fault("does not exist"),
            Err(error) => return unreadable(library, &error),
            Ok(None) => return fault("is no library"),
            Ok(Some(other)) if other != ARCH => return fault(&format!("is built for {other}, not {ARCH}")),
            Ok(Some(_)) if os::forbids_code(library) => return fault("is on a file system mounted noexec"),
            Ok(Some(_)) => {}
        }
    }
    match probe::in_child(library) {
        Ok(found) if found.platforms.is_empty() => {
            Finding::Note(format!("{origin}: {} offers no platform", found.file))
        }
        Ok(found) => Finding::Fine(format!("{origin}: {} loads ({})", found.file, found.platforms.join(", "))),
        Err(Failure::Refused(reason)) => fault(&format!("does not load: {reason}")),
        Err(Failure::Died(reason)) => fault(&reason),
    }
}
