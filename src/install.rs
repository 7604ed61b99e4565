//! `cranecl install` and `uninstall`. A receipt beside the library lists what was done, so that just that is undone.

use crate::cli::Places;
use crate::driver::{self, ICD_FILE};
use crate::os;
#[cfg(windows)]
use crate::registry;
use crate::text::{complain, plain};
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf, absolute};
use std::{fs, io};
use tempfile::TempPath;

pub const WHY_NEEDED: &str =
    "the loader ignores OCL_ICD_FILENAMES in an elevated process, as this is; use `cranecl install`";

/// The copies of this driver that the registry names.
fn in_registry() -> Vec<PathBuf> {
    #[cfg(windows)]
    let libraries = registry::enabled_libraries();
    #[cfg(not(windows))]
    let libraries = Vec::<PathBuf>::new();
    libraries.into_iter().filter(|library| library.ends_with(os::LIBRARY_FILE) && library.exists()).collect()
}

/// Whether programs can't be pointed at the driver, and won't find it by themselves.
pub fn is_needed() -> bool {
    os::loader_ignores_variables() && in_registry().is_empty()
}

/// Where programs can't be pointed at the driver, says which they get. Another build of it is an error.
pub fn examine_ignored_variables() -> Result<()> {
    if is_needed() {
        complain(WHY_NEEDED);
    } else if os::loader_ignores_variables() {
        for library in in_registry() {
            let code = fs::read(&library).map_err(|error| failure("read", &library, error))?;
            let path = library.display();
            ensure!(code[..] == driver::library()?[..], "programs would get another build, {path}: {WHY_NEEDED}");
            complain(format_args!("in an elevated process, programs get {path} and the other registered drivers"));
        }
    }
    Ok(())
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Receipt {
    /// Each `.icd` file written, with the text that it had before.
    registrations: BTreeMap<PathBuf, Option<String>>,
    folders_made: BTreeSet<PathBuf>,
}

/// The files under one prefix.
pub struct Installation {
    folder: PathBuf,
    receipt: Receipt,
}

impl Installation {
    pub fn at(prefix: &Path) -> Result<Self> {
        let mut installation = Self { folder: absolute(prefix.join("lib/cranecl"))?, receipt: Receipt::default() };
        let path = installation.receipt_file();
        if let Some(text) = read_if_present(&path)? {
            installation.receipt = serde_json::from_str(&text)
                .with_context(|| format!("{} is damaged; remove it and install again", path.display()))?;
        }
        Ok(installation)
    }

    pub fn library(&self) -> PathBuf {
        self.folder.join(os::LIBRARY_FILE)
    }

    fn receipt_file(&self) -> PathBuf {
        self.folder.join("receipt.json")
    }

    /// Writes the library and registers it, by default with the system. Gives the place of the registration. A failure
    /// leaves things as they were.
    pub fn register(&mut self, vendors: Option<&Path>) -> Result<PathBuf> {
        let mut made = BTreeSet::new();
        let place = match vendors {
            Some(vendors) => self.register_in_folder(vendors, &mut made),
            None => self.register_with_system(&mut made),
        };
        place.inspect_err(|_| remove_empty_folders(&made))
    }

    #[cfg(not(windows))]
    fn register_with_system(&mut self, made: &mut BTreeSet<PathBuf>) -> Result<PathBuf> {
        self.register_in_folder(os::SYSTEM_VENDORS.as_ref(), made)
    }

    #[cfg(windows)]
    fn register_with_system(&mut self, made: &mut BTreeSet<PathBuf>) -> Result<PathBuf> {
        // The loader passes over a name that it can't load, and the registry is the likelier to refuse.
        let was_there = registry::enabled_libraries().contains(&self.library());
        registry::add(&self.library()).map_err(|error| failure("write", registry::NAME.as_ref(), error))?;
        let written = self.write_files(None, made);
        if written.is_err() && !was_there {
            _ = registry::remove(&self.library());
        }
        written.map(|()| registry::NAME.into())
    }

    fn register_in_folder(&mut self, vendors: &Path, made: &mut BTreeSet<PathBuf>) -> Result<PathBuf> {
        let icd = absolute(vendors.join(ICD_FILE))?;
        self.write_files(Some(&icd), made).map(|()| icd)
    }

    fn write_files(&mut self, icd: Option<&Path>, made: &mut BTreeSet<PathBuf>) -> Result<()> {
        let (library, receipt_file) = (self.library(), self.receipt_file());
        let text = driver::icd_text(&library)?;
        [&*library].into_iter().chain(icd).try_for_each(|file| make_parent_folders(file, made))?;
        ensure!(!os::forbids_code(&self.folder), "{} is mounted noexec", self.folder.display());
        self.receipt.folders_made.extend(made.iter().cloned());
        if let Some(icd) = icd {
            let previous = read_if_present(icd)?.filter(|previous| *previous != text);
            self.receipt.registrations.entry(icd.into()).or_insert(previous);
        }
        let (receipt, code) = (serde_json::to_vec_pretty(&self.receipt)?, driver::library()?);
        // The library is in place before a file names it.
        let files = [(&*receipt_file, &*receipt), (&*library, &*code)];
        replace_files(&Vec::from_iter(files.into_iter().chain(icd.map(|icd| (icd, text.as_bytes())))))
    }

    /// A place that names the library.
    fn registration(&self) -> Option<&Path> {
        #[cfg(windows)]
        if registry::enabled_libraries().contains(&self.library()) {
            return Some(registry::NAME.as_ref());
        }
        self.receipt.registrations.keys().next().map(PathBuf::as_path)
    }

    /// A file that has since been made to name another library is left alone.
    fn unregister(&mut self, icd: &Path, out: &mut impl Write) -> Result<()> {
        let previous = self.receipt.registrations.remove(icd).flatten();
        match read_if_present(icd)? {
            Some(text) if text != driver::icd_text(&self.library())? => {
                writeln!(out, "Left {}, which names {}", plain(icd.display()), plain(text.trim_end()))?;
            }
            Some(_) => match previous.filter(|library| library_may_exist(library.trim_end().as_ref())) {
                Some(previous) => {
                    replace_files(&[(icd, previous.as_bytes())])?;
                    writeln!(out, "Restored {}", plain(icd.display()))?;
                }
                None => remove(icd, out)?,
            },
            None => {}
        }
        Ok(())
    }
}

pub fn install(places: Places, out: &mut impl Write) -> Result<()> {
    let mut installation = Installation::at(&places.prefix)?;
    let place = installation.register(places.vendors.as_deref())?;
    writeln!(
        out,
        "Installed {}\nRegistered it in {}",
        plain(installation.library().display()),
        plain(place.display())
    )?;
    Ok(())
}

pub fn uninstall(places: Places, out: &mut impl Write) -> Result<()> {
    let mut installation = Installation::at(&places.prefix)?;
    if !installation.receipt_file().exists() {
        return Ok(writeln!(out, "`cranecl install` has put nothing in {}", plain(installation.folder.display()))?);
    }
    #[cfg(windows)]
    if places.vendors.is_none()
        && registry::remove(&installation.library())
            .map_err(|error| failure("write", registry::NAME.as_ref(), error))?
    {
        writeln!(out, "Removed it from {}", registry::NAME)?;
    }
    let chosen = match places.vendors {
        Some(vendors) => vec![absolute(vendors.join(ICD_FILE))?],
        None => installation.receipt.registrations.keys().cloned().collect(),
    };
    for icd in chosen {
        installation.unregister(&icd, out)?;
    }
    if let Some(place) = installation.registration() {
        replace_files(&[(&installation.receipt_file(), &serde_json::to_vec_pretty(&installation.receipt)?)])?;
        writeln!(out, "Kept the library, which {} names", plain(place.display()))?;
    } else {
        remove(&installation.library(), out)?;
        remove(&installation.receipt_file(), &mut io::sink())?;
    }
    remove_empty_folders(&installation.receipt.folders_made);
    Ok(())
}

/// A bare name is for the dynamic linker to find.
fn library_may_exist(library: &Path) -> bool {
    library.is_relative() || library.exists()
}

fn failure(action: &str, path: &Path, error: io::Error) -> anyhow::Error {
    let advice = match error.kind() {
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => format!("; {}", os::IF_NOT_WRITABLE),
        _ => String::new(),
    };
    anyhow::anyhow!("can't {action} {}: {error}{advice}", path.display())
}

fn read_if_present(path: &Path) -> Result<Option<String>> {
    match fs::read(path) {
        Ok(bytes) => Ok(Some(String::from_utf8_lossy(&bytes).into())),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(failure("read", path, error)),
    }
}

fn clear_way(path: &Path) -> io::Result<()> {
    if path.ends_with(os::LIBRARY_FILE) { os::clear_way_for_library(path) } else { Ok(()) }
}

fn remove(path: &Path, out: &mut impl Write) -> Result<()> {
    match clear_way(path).and_then(|()| fs::remove_file(path)) {
        Ok(()) => Ok(writeln!(out, "Removed {}", plain(path.display()))?),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) => Err(failure("remove", path, error)),
    }
}

fn make_parent_folders(file: &Path, made: &mut BTreeSet<PathBuf>) -> Result<()> {
    let missing: Vec<&Path> = file.ancestors().skip(1).take_while(|folder| !folder.exists()).collect();
    for folder in missing.into_iter().rev() {
        match fs::create_dir(folder).and_then(|()| os::make_public(folder)) {
            Ok(()) => _ = made.insert(folder.into()),
            Err(_) if folder.is_dir() => {}
            Err(error) => return Err(failure("make", folder, error)),
        }
    }
    Ok(())
}

/// One that has come to hold other files stays.
fn remove_empty_folders(folders: &BTreeSet<PathBuf>) {
    folders.iter().rev().for_each(|folder| _ = fs::remove_dir(folder));
}

/// Writes all the files aside, then renames each into place: nobody sees half a file, and a process that has the old
/// library loaded keeps it.
fn replace_files(files: &[(&Path, &[u8])]) -> Result<()> {
    let write_aside = |path: &Path, bytes: &[u8]| -> io::Result<TempPath> {
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        os::make_public(file.path())?;
        Ok(file.into_temp_path())
    };
    let staged =
        files.iter().map(|(path, bytes)| write_aside(path, bytes).map_err(|error| failure("write", path, error)));
    for (file, (path, _)) in staged.collect::<Result<Vec<_>>>()?.into_iter().zip(files) {
        let placed = clear_way(path).and_then(|()| file.persist(path).map_err(|error| error.error));
        placed.map_err(|error| failure("write", path, error))?;
    }
    Ok(())
}
