//! The driver's library, and a copy of it that lasts for one command.

use crate::os;
use anyhow::{Context, Result, anyhow, ensure};
use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use tempfile::TempDir;

pub const ICD_FILE: &str = "cranecl.icd";
/// Names the folder of `.icd` files that the loader reads in place of the system's.
pub const VENDORS_VARIABLE: &str = "OCL_ICD_VENDORS";
/// Names more drivers to Khronos's loader.
pub const FILENAMES_VARIABLE: &str = "OCL_ICD_FILENAMES";
pub const PEDANTIC_VARIABLE: &str = "CRANECL_PEDANTIC";
/// Names the library that a parent wrote out for this process.
pub const LENT_VARIABLE: &str = "_CRANECL_LENT_LIBRARY";

#[cfg(embedded_driver)]
pub fn library() -> Result<Cow<'static, [u8]>> {
    Ok(Cow::Borrowed(include_bytes!(env!("DRIVER_LIBRARY"))))
}

#[cfg(not(embedded_driver))]
pub fn library() -> Result<Cow<'static, [u8]>> {
    fs::read(env!("DRIVER_LIBRARY"))
        .map(Cow::Owned)
        .context("a debug build does not carry the driver: run `cargo build --workspace`, or build with --release")
}

/// The text of an `.icd` file that names this library.
pub fn icd_text(library: &Path) -> Result<String> {
    let line = library.to_str().filter(|path| !path.contains(['\n', '\r']));
    Ok(format!("{}\n", line.with_context(|| format!("an .icd file can't name {library:?}"))?))
}

/// The variable that selects a library, its value, and the variable to clear.
pub fn selection(library: &Path, vendors: &Path) -> (&'static str, PathBuf, &'static str) {
    if cfg!(windows) {
        (FILENAMES_VARIABLE, library.into(), VENDORS_VARIABLE)
    } else {
        // Some loaders put a file's name straight after the value, so it ends with a separator.
        (VENDORS_VARIABLE, vendors.join(""), FILENAMES_VARIABLE)
    }
}

pub fn lent_library() -> Option<PathBuf> {
    std::env::var_os(LENT_VARIABLE).map(PathBuf::from)
}

/// Windows can't remove a library that is loaded. So there a command that loads the driver runs as a child, and this
/// process cleans up after it and gives its status.
pub fn rerun_with_lent_library() -> Result<Option<ExitCode>> {
    if !cfg!(windows) || lent_library().is_some() {
        return Ok(None);
    }
    let (driver, mut child) = (TemporaryDriver::new()?, Command::new(std::env::current_exe()?));
    let status = os::run_in_foreground(child.args(std::env::args_os().skip(1)).env(LENT_VARIABLE, driver.library()))?;
    Ok(Some(os::exit_code(status).into()))
}

/// A folder with the library and a vendors folder that names it. Dropping it removes them.
pub struct TemporaryDriver(TempDir);

impl TemporaryDriver {
    pub fn new() -> Result<Self> {
        let library = library()?;
        let mut first_error = None;
        for parent in os::temporary_folders() {
            match Self::write_in(&parent, &library) {
                Ok(driver) => return Ok(driver),
                Err(error) => _ = first_error.get_or_insert(error),
            }
        }
        let error = first_error.unwrap_or_else(|| anyhow!("there is no temporary folder"));
        Err(error.context("can't write the driver out; set TMPDIR to a writable folder that may hold programs"))
    }

    fn write_in(parent: &Path, library: &[u8]) -> Result<Self> {
        ensure!(!os::forbids_code(parent), "{} is mounted noexec", parent.display());
        let driver = Self(tempfile::Builder::new().prefix("cranecl-").tempdir_in(parent)?);
        let icd = driver.vendors().join(ICD_FILE);
        fs::write(driver.library(), library)?;
        fs::create_dir(driver.vendors())?;
        fs::write(&icd, icd_text(&driver.library())?)?;
        // A child may change to another user.
        [driver.folder(), &driver.library(), &driver.vendors(), &icd].into_iter().try_for_each(os::make_public)?;
        Ok(driver)
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    pub fn library(&self) -> PathBuf {
        self.folder().join(os::LIBRARY_FILE)
    }

    pub fn vendors(&self) -> PathBuf {
        self.folder().join("vendors")
    }
}
