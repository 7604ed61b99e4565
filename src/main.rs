//! The `cranecl` command. It carries the driver's library, and uses it only as an application would.

#![deny(unsafe_code)]

mod build;
mod cli;
mod demo;
mod device;
mod doctor;
mod driver;
mod env;
mod install;
#[expect(unsafe_code, reason = "it calls the C API")]
mod opencl;
#[expect(unsafe_code, reason = "it calls the operating system")]
mod os;
#[cfg(windows)]
mod registry;
mod run;
mod text;

use clap::CommandFactory;
use cli::{Cli, Command};
use std::io::{ErrorKind, Write};
use std::process::ExitCode;

fn main() -> ExitCode {
    execute(Cli::from_arguments().command).unwrap_or_else(|error| {
        if error.downcast_ref::<std::io::Error>().is_none_or(|error| error.kind() != ErrorKind::BrokenPipe) {
            text::complain(format_args!("{error:#}"));
        }
        ExitCode::FAILURE
    })
}

fn execute(command: Command) -> anyhow::Result<ExitCode> {
    let out = &mut std::io::stdout();
    if matches!(command, Command::Build(_) | Command::Device { .. } | Command::Doctor | Command::Demo)
        && let Some(status) = driver::rerun_with_lent_library()?
    {
        return Ok(status);
    }
    match command {
        Command::Run(arguments) => return run::run(arguments),
        Command::Report(arguments) => return run::report(arguments, out),
        Command::Build(arguments) => return build::build(arguments, out),
        Command::Doctor => return doctor::examine(out),
        Command::Install(places) => install::install(places, out)?,
        Command::Uninstall(places) => install::uninstall(places, out)?,
        Command::Env(arguments) => env::print(arguments, out)?,
        Command::Device { name } => device::show(&name, out)?,
        Command::Demo => demo::show(out)?,
        Command::Probe { library } => doctor::probe(&library, out)?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "cranecl", &mut script);
            out.write_all(&script)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
