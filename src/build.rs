//! `cranecl build`: diagnostics and listings for one file.

use crate::cli::{BuildArguments, Listing};
use crate::device::DEVICE_VARIABLE;
use crate::driver::PEDANTIC_VARIABLE;
use crate::opencl::Device;
use crate::text::plain;
use anyhow::{Context, Result, ensure};
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

const SPIRV_MAGIC: u32 = 0x0723_0203;

pub fn build(arguments: BuildArguments, out: &mut impl Write) -> Result<ExitCode> {
    let BuildArguments { file, mut emit, explain, pedantic, device, kernel, options } = arguments;
    let source = std::fs::read(&file).with_context(|| format!("can't read {}", file.display()))?;
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(".".as_ref());
    let options: Vec<String> =
        ["-I".into(), folder.display().to_string()].iter().chain(&options).map(|word| quote(word)).collect();

    let variables =
        [pedantic.then_some((PEDANTIC_VARIABLE, "1")), device.as_deref().map(|name| (DEVICE_VARIABLE, name))];
    let device = Device::open_with(&Vec::from_iter(variables.into_iter().flatten()))?;
    let is_spirv = [SPIRV_MAGIC.to_le_bytes(), SPIRV_MAGIC.to_be_bytes()].iter().any(|magic| source.starts_with(magic));
    let program = match is_spirv {
        true => device.build_spirv(&source, &options.join(" "))?,
        false => device.build(&named_source(&file, &source), &options.join(" "))?,
    };
    program.log.lines().try_for_each(|line| writeln!(std::io::stderr(), "{}", plain(line)))?;
    if !program.is_built {
        return Ok(ExitCode::FAILURE);
    }

    let mut names = device.kernel_names(&program)?;
    if let Some(name) = kernel {
        ensure!(names.contains(&name), "there is no kernel '{name}'; the file has: {}", names.join(", "));
        names = vec![name];
    }
    emit.extend(explain.then_some(Listing::Explanation));
    for name in &names {
        let kernel = device.kernel(&program, name)?;
        for &listing in &emit {
            writeln!(out, "; kernel {}", plain(name))?;
            device.listing(&kernel, listing)?.lines().try_for_each(|line| writeln!(out, "{}", plain(line)))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// One word of `clBuildProgram`'s options. A backslash escapes only a quote or a space.
fn quote(word: &str) -> String {
    if word.contains(|character: char| character.is_ascii_whitespace() || "\"\\".contains(character)) {
        format!("\"{}\"", word.replace('"', "\\\"").replace(' ', "\\ "))
    } else {
        word.into()
    }
}

/// The API has no place for a file's name, so a `#line` gives it.
fn named_source(file: &Path, source: &[u8]) -> Vec<u8> {
    // The compiler knows UTF-16 by its first bytes, and says so.
    if matches!(source, [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, _, ..] | [_, 0, ..]) {
        return source.into();
    }
    let name = plain(file.display()).to_string().replace('\\', r"\\").replace('"', "\\\"");
    [format!("#line 1 \"{name}\"\n").as_bytes(), source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(source)].concat()
}
