//! `cranecl env`: what `run` sets, for a shell or a CI file, with the driver in a place that lasts.

use crate::cli::{EnvArguments, EnvFormat};
use crate::install::{self, Installation};
use crate::{driver, os};
use anyhow::{Context, Result};
use std::io::Write;

pub fn print(arguments: EnvArguments, out: &mut impl Write) -> Result<()> {
    let in_cache = || Some(os::cache_folder()?.join("cranecl").join(env!("CARGO_PKG_VERSION")));
    let prefix = arguments.prefix.or_else(in_cache).context("there is no home folder; choose a place with --prefix")?;
    let vendors = std::path::absolute(prefix.join("vendors"))?;
    let mut installation = Installation::at(&prefix)?;
    installation.register(Some(&vendors))?;
    let (set, value, unset) = driver::selection(&installation.library(), &vendors);
    // Registering has refused a path that is not one line of text.
    let value = value.to_string_lossy();
    match arguments.format {
        EnvFormat::Sh => writeln!(out, "export {set}='{}'\nunset {unset}", value.replace('\'', r"'\''")),
        EnvFormat::Fish => {
            writeln!(out, "set -gx {set} '{}'\nset -e {unset}", value.replace('\\', r"\\").replace('\'', r"\'"))
        }
        EnvFormat::Powershell => {
            // Typographic quotes end a string there too.
            let doubled = |value: String, quote: char| value.replace(quote, &format!("{quote}{quote}"));
            let value = "'\u{2018}\u{2019}\u{201a}\u{201b}".chars().fold(value.into_owned(), doubled);
            writeln!(out, "$env:{set} = '{value}'\n$env:{unset} = $null")
        }
        EnvFormat::File => writeln!(out, "{set}={value}\n{unset}="),
    }?;
    install::examine_ignored_variables()
}
