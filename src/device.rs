//! `cranecl device`, and the devices of `cranecl run`. Only the driver reads profiles, so it is asked about each.

use crate::driver::{LENT_VARIABLE, TemporaryDriver};
use crate::opencl::Device;
use crate::os;
use anyhow::{Context, Result, ensure};
use std::io::Write;
use std::process::{Command, Stdio};

pub const DEVICE_VARIABLE: &str = "CRANECL_DEVICE";

pub fn show(name: &str, out: &mut impl Write) -> Result<()> {
    ensure!(!name.is_empty() && !name.contains(','), "name one device; a file's path can't have a comma");
    let device = Device::open_with(&[(DEVICE_VARIABLE, name), ("CRANECL_VERSION", "")]);
    Ok(out.write_all(device.ok().context("the profile can't be used")?.profile()?.as_bytes())?)
}

/// Checks a list of devices before the program starts. Files are replaced by cut-down copies in the run's folder, so
/// that a child finds them from anywhere, and what they lost is said only once.
pub fn settle(list: &str, driver: &TemporaryDriver) -> Result<String> {
    let settle_one = |(number, name): (usize, &str)| {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["device", "--", name]).env(LENT_VARIABLE, driver.library()).stderr(Stdio::inherit());
        // The run's other settings are for the program.
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"CRANECL_")) {
            command.env_remove(name);
        }
        let output = command.output().context("can't check the devices")?;
        ensure!(output.status.success(), "the program was not started");
        if !name.contains('.') {
            return Ok(name.into());
        }
        let copy = driver.folder().join(format!("device-{number}.toml"));
        let path = copy.to_str().filter(|path| !path.contains(','));
        let path =
            path.with_context(|| format!("{DEVICE_VARIABLE} can't name {copy:?}; set TMPDIR to a plainer path"))?;
        std::fs::write(path, output.stdout).and_then(|()| os::make_public(&copy))?;
        Ok(path.into())
    };
    Ok(list.split(',').map(str::trim).enumerate().map(settle_one).collect::<Result<Vec<String>>>()?.join(","))
}
