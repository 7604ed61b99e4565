//! `cranecl env`: what `run` sets, for a shell or a CI file, with the driver in a place that lasts.

use crate::cli::{EnvArguments, EnvFormat};
use crate::driver::{FILENAMES_VARIABLE, VENDORS_VARIABLE, vendors_value};
use crate::install::Installation;
use crate::os;
use anyhow::{Context, Result};
use std::io::Write;

pub fn print(arguments: EnvArguments, out: &mut impl Write) -> Result<()> {
    let in_cache = || Some(os::cache_folder()?.join("cranecl").join(env!("CARGO_PKG_VERSION")));
    let prefix = arguments.prefix.or_else(in_cache).context("there is no home folder; choose a place with --prefix")?;
    let vendors = std::path::absolute(prefix.join("vendors"))?;
    Installation::at(&prefix)?.register(&vendors)?;
    // Registering has refused a path that is not one line of text.
    let value = vendors_value(&vendors).to_string_lossy().into_owned();
    match arguments.format {
        EnvFormat::Sh => {
            writeln!(out, "export {VENDORS_VARIABLE}='{}'\nunset {FILENAMES_VARIABLE}", value.replace('\'', r"'\''"))
        }
        EnvFormat::Fish => {
            let value = value.replace('\\', r"\\").replace('\'', r"\'");
            writeln!(out, "set -gx {VENDORS_VARIABLE} '{value}'\nset -e {FILENAMES_VARIABLE}")
        }
        EnvFormat::File => writeln!(out, "{VENDORS_VARIABLE}={value}\n{FILENAMES_VARIABLE}="),
    }?;
    Ok(())
}
