//! The drivers that a loader would try.

#[cfg(not(windows))]
use super::icd_files::registered;
use super::probe::{self, Failure};
use super::{Finding, problem};
use crate::driver::FILENAMES_VARIABLE;
use crate::os;
use std::env::consts::ARCH;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

pub fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

pub fn examine() -> Vec<Finding> {
    let mut findings = registered();
    if let Some(libraries) = variable(FILENAMES_VARIABLE) {
        findings.extend(std::env::split_paths(&libraries).map(|path| library(&path, FILENAMES_VARIABLE)));
    }
    findings
}

/// Graphics drivers register with their adapters, and show only in the loader's list.
#[cfg(windows)]
fn registered() -> Vec<Finding> {
    use crate::registry;
    match registry::enabled_libraries() {
        libraries if libraries.is_empty() => vec![Finding::Note(format!("{} names no driver", registry::NAME))],
        libraries => libraries.iter().map(|path| library(path, &format!("a value in {}", registry::NAME))).collect(),
    }
}

pub fn unreadable(path: &Path, error: &io::Error) -> Finding {
    problem(
        format!("can't read {}: {error}", path.display()),
        "make it and its folders readable to this user (on Linux, chmod a+rX)",
    )
}

/// `origin` is the file or variable that names the library.
pub fn library(library: &Path, origin: &str) -> Finding {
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
