//! `cranecl doctor`: follows the way from a program to a running kernel, and says how to mend each break in it.

#[cfg(not(windows))]
mod icd_files;
mod probe;
mod vendors;

pub use probe::{loader_finds_nothing_in, probe};

use crate::driver::{FILENAMES_VARIABLE, VENDORS_VARIABLE};
use crate::opencl::Device;
use crate::text::{count, plain};
use crate::{demo, install, os};
use std::io::{self, Write};
use std::process::ExitCode;

/// Variables that change what one loader or another finds.
const LOADER_VARIABLES: [&str; 6] =
    [VENDORS_VARIABLE, FILENAMES_VARIABLE, "OPENCL_VENDOR_PATH", "OPENCL_LAYERS", "LD_LIBRARY_PATH", "LD_PRELOAD"];

enum Finding {
    Fine(String),
    Note(String),
    Problem { what: String, fix: String },
}

type Check = fn() -> Vec<Finding>;

fn problem(what: impl Into<String>, fix: impl Into<String>) -> Finding {
    Finding::Problem { what: what.into(), fix: fix.into() }
}

fn use_cranecl() -> String {
    let register = format!("register the driver with {}", os::INSTALL_COMMAND);
    if os::loader_ignores_variables() {
        return register;
    }
    format!("start your program with `cranecl run -- COMMAND`, or {register}")
}

pub fn examine(out: &mut impl Write) -> anyhow::Result<ExitCode> {
    let sections: [(&str, Check); 4] = [
        ("Variables", variables),
        ("Registered drivers", vendors::examine),
        ("Loader", loader),
        ("This driver", own_driver),
    ];
    let mut problems = 0;
    for (title, examine) in sections {
        writeln!(out, "{title}")?;
        for finding in examine() {
            problems += u64::from(matches!(finding, Finding::Problem { .. }));
            write_finding(&finding, out)?;
        }
    }
    writeln!(out, "{} found", count(problems, "problem", "problems"))?;
    Ok(u8::from(problems > 0).into())
}

fn write_finding(finding: &Finding, out: &mut impl Write) -> io::Result<()> {
    match finding {
        Finding::Fine(what) => writeln!(out, "  ok       {}", plain(what)),
        Finding::Note(what) => writeln!(out, "  note     {}", plain(what)),
        Finding::Problem { what, fix } => writeln!(out, "  problem  {}\n           fix: {}", plain(what), plain(fix)),
    }
}

fn variables() -> Vec<Finding> {
    let mut set: Vec<_> = std::env::vars_os()
        .filter(|(name, _)| {
            name.to_str().is_some_and(|name| LOADER_VARIABLES.contains(&name) || name.starts_with("CRANECL_"))
        })
        .map(|(name, value)| format!("{}={}", name.display(), value.display()))
        .collect();
    set.sort();
    set.extend(install::is_needed().then(|| install::WHY_NEEDED.into()));
    if set.is_empty() {
        return vec![Finding::Fine("none changes the search for drivers".into())];
    }
    set.into_iter().map(Finding::Note).collect()
}

fn loader() -> Vec<Finding> {
    let found = match probe::in_child(os::LOADER.as_ref()) {
        Ok(found) => found,
        Err(probe::Failure::Refused(reason)) => {
            return vec![problem(format!("no OpenCL loader: {reason}"), os::IF_NO_LOADER)];
        }
        Err(probe::Failure::Died(reason)) => {
            return vec![problem(format!("the loader {reason}"), "remove the registered driver that does the same")];
        }
    };
    let platforms = match found.platforms.join(", ") {
        names if names.is_empty() => problem("programs find no OpenCL platform", use_cranecl()),
        names if found.platforms.iter().any(|name| name == "cranecl") => {
            Finding::Fine(format!("programs find: {names}"))
        }
        names => Finding::Note(format!("programs find: {names}; to use cranecl, {}", use_cranecl())),
    };
    vec![Finding::Fine(found.file), platforms]
}

fn own_driver() -> Vec<Finding> {
    // As the driver does with its machine code.
    if let Err(error) = memmap2::MmapMut::map_anon(1).and_then(memmap2::MmapMut::make_exec) {
        return vec![problem(
            format!("memory can't be made executable: {error}"),
            "allow it (SELinux's execmem, systemd's MemoryDenyWriteExecute=no), or set CRANECL_BACKEND=interpreter",
        )];
    }
    let kernel = match Device::open().and_then(|device| demo::measure(&device)) {
        Ok(_) => Finding::Fine("a kernel was built and run, with the right result".into()),
        Err(error) => problem(format!("{error:#}"), "run `CRANECL_LOG=debug cranecl demo` to see each step"),
    };
    vec![Finding::Fine("memory can be made executable".into()), kernel]
}
