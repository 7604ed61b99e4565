//! Stand-in devices and shuffled order: programs that pass on `cpu`, and fail where they would on a GPU.

mod limits;
mod memory;
mod recorded;
mod shuffle;

use crate::api::calls::*;

/// Runs a check on some devices, and gives what the driver said.
#[track_caller]
fn on(devices: &str, body: impl FnOnce(&Session)) -> String {
    with(&[("CRANECL_DEVICE", devices)], body)
}

#[track_caller]
pub fn with(variables: &[(&str, &str)], body: impl FnOnce(&Session)) -> String {
    let output = in_own_process(variables, || body(&Session::new()));
    let said = text(&output.stderr);
    success(output);
    said
}

/// The same program must pass with no setting, and with this one fail, saying `reason`.
#[track_caller]
fn passes_only_on_cpu(variable: (&str, &str), reason: &str, program: impl Fn(&Session)) {
    with(&[], &program);
    let output = in_own_process(&[variable, ("CRANECL_LOG", "error")], || program(&Session::new()));
    let said = text(&output.stderr);
    assert!(is_own_process() || !output.status.success() && said.contains(reason), "{variable:?}: {said}");
}

/// A file that lasts as long as the result.
pub fn profile(text: &str) -> tempfile::TempPath {
    let path = tempfile::Builder::new().suffix(".toml").tempfile().unwrap().into_temp_path();
    std::fs::write(&path, text).unwrap();
    path
}
