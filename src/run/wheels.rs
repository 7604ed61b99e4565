//! Drivers that come as Python wheels. The loader in PyOpenCL's wheel adds them to any folder that `OCL_ICD_VENDORS`
//! names, but not to a single file. Khronos's loader takes only a folder, so the file is used only where it is needed.

use crate::doctor;
use crate::driver::{ICD_FILE, TemporaryDriver};
use crate::text::complain;
use std::fs;
use std::path::{Path, PathBuf};

/// The `.icd` file to name in place of its folder, if a wheel's driver would otherwise stay visible to the program.
pub fn file_that_hides_them(program: &Path, driver: &TemporaryDriver) -> Option<PathBuf> {
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    let folders = program.parent().map(Path::to_owned).into_iter().chain(std::env::split_paths(&search_path));
    // Runners such as uv activate this one themselves.
    let folders = folders.chain([".venv/bin".into()]);
    let other = folders.filter(|folder| folder.ends_with("bin")).find_map(|folder| driver_under(folder.parent()?))?;
    let file = driver.vendors().join(ICD_FILE);
    if doctor::loader_finds_nothing_in(&file) {
        complain(format_args!("PyOpenCL will also see {}; installing cranecl's wheel there hides it", other.display()));
        return None;
    }
    Some(file)
}

fn driver_under(prefix: &Path) -> Option<PathBuf> {
    let entries = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let is_python = |path: &PathBuf| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"py"));
    let pythons = entries(prefix.join("lib")).filter(is_python);
    let sites = pythons.flat_map(|python| ["site-packages", "dist-packages"].map(|name| python.join(name)));
    // Our own wheel hides them from inside the interpreter.
    let unguarded = sites.filter(|site| !site.join("cranecl.pth").exists());
    let mut files = unguarded.flat_map(|site| entries(site.join("pyopencl/.libs")));
    files.find(|file| file.extension().is_some_and(|extension| extension == "icd"))
}
