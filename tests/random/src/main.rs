//! Makes valid, race-free kernels from seeds, and checks that every back end, tier and width gives the bits that the
//! interpreter gives on unoptimised IR. A failure is shrunk and saved as a file that can be replayed.

mod case;
mod compare;
mod generate;
mod image;
mod isolate;
mod memory;
mod oracle;
mod shrink;
mod spirv;
mod tree;
mod types;

use case::Case;
use clap::Parser;
use compare::{Failure, Family, Way};
use cranecl_compiler::check::Kinds;
use generate::Audience;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;

const PROGRESS_STEP: u64 = 250;

#[derive(Parser)]
#[command(about)]
struct Arguments {
    /// Replay these saved kernels instead of making new ones
    files: Vec<PathBuf>,
    /// The first seed
    #[arg(long, default_value_t = 0)]
    from: u64,
    #[arg(long, default_value_t = 1000)]
    count: u64,
    /// Give each kernel only this many of the back ends, in turn, beside the interpreter
    #[arg(long, value_name = "N")]
    backends: Option<usize>,
    /// Use only these back ends, and count `--backends` within each
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    each: Vec<Family>,
    /// Stop after this many failures
    #[arg(long, default_value_t = 3)]
    failures: u64,
    /// Where failing kernels are saved
    #[arg(long, default_value = "target/random")]
    out: PathBuf,
    /// Save failing kernels as they are
    #[arg(long)]
    no_shrink: bool,
    /// Run with these checks, which must find nothing and change no result
    #[arg(long, value_name = "KINDS", value_parser = |text: &str| Kinds::parse(text).ok_or("no such kind"))]
    check: Option<Kinds>,
    /// Plant accesses that may race, stray or use what was never written. The checks must find just those that do
    #[arg(long, requires = "check", conflicts_with = "spirv")]
    plant: bool,
    /// Give the back ends the SPIR-V that Clang makes at this level, leaving out kernels whose results are undefined
    #[arg(long, value_name = "LEVEL")]
    spirv: Option<spirv::Level>,
    /// Print a digest of each kernel's results, to compare machines by
    #[arg(long)]
    digests: bool,
    /// Print the first seed's kernel, and run nothing
    #[arg(long)]
    print: bool,
}

impl Arguments {
    fn kernel(&self, seed: u64) -> tree::RandomKernel {
        generate::kernel(seed, if self.spirv.is_some() { Audience::Any } else { Audience::Cranecl }, self.plant)
    }

    fn ways_for(&self, seed: u64, all: &[Way]) -> Vec<Way> {
        let of_family = |family: &Family| Vec::from_iter(all.iter().copied().filter(|way| way.family() == *family));
        let groups = if self.each.is_empty() { vec![all.to_vec()] } else { self.each.iter().map(of_family).collect() };
        groups.iter().flat_map(|ways| Way::share_of(ways, seed, self.backends.unwrap_or(ways.len()))).collect()
    }
}

fn main() -> std::io::Result<ExitCode> {
    let arguments = Arguments::parse();
    if arguments.print {
        print!("{}", arguments.kernel(arguments.from).case());
        return Ok(ExitCode::SUCCESS);
    }
    let ways = Way::all(arguments.check.unwrap_or_default());
    if let Some(family) = arguments.each.iter().find(|&&family| ways.iter().all(|way| way.family() != family)) {
        return Err(std::io::Error::other(format!("this host can't run {family:?}")));
    }
    let (passed, failed) =
        if arguments.files.is_empty() { explore(&arguments, &ways)? } else { replay(&arguments, &ways)? };
    println!("{passed} kernels passed, {failed} failed");
    Ok(u8::from(failed > 0).into())
}

fn replay(Arguments { files, spirv, .. }: &Arguments, ways: &[Way]) -> std::io::Result<(u64, u64)> {
    let mut failed = 0;
    for file in files {
        let case = Case::parse(&std::fs::read_to_string(file)?)
            .ok_or_else(|| std::io::Error::other(format!("{} does not start with a launch", file.display())))?;
        if let Err(failure) = compare::check(&case, ways, *spirv) {
            println!("{}: {failure}", file.display());
            failed += 1;
        }
    }
    Ok((files.len() as u64 - failed, failed))
}

fn explore(arguments: &Arguments, ways: &[Way]) -> std::io::Result<(u64, u64)> {
    let (mut passed, mut failed, mut faults) = (0, 0, BTreeMap::<_, u64>::new());
    for seed in (arguments.from..).take(arguments.count as usize) {
        if seed > arguments.from && (seed - arguments.from).is_multiple_of(PROGRESS_STEP) {
            eprintln!("at seed {seed}: {passed} passed, {failed} failed");
        }
        let mut kernel = arguments.kernel(seed);
        if arguments.digests {
            println!("{seed} {}", compare::digest(&kernel.case()));
        }
        let ways = arguments.ways_for(seed, ways);
        let mut failure = match compare::check(&kernel.case(), &ways, arguments.spirv) {
            Ok(found) => {
                found.into_iter().for_each(|kind| *faults.entry(kind).or_default() += 1);
                passed += 1;
                continue;
            }
            Err(failure) => failure,
        };
        if failure.is_left_out() {
            eprintln!("seed {seed}: {failure}");
            continue;
        }
        if !arguments.no_shrink && failure.is_worth_shrinking() {
            let backends = Vec::from_iter(failure.backend);
            shrink::shrink(&mut kernel, |case| {
                let same = compare::check(case, &backends, arguments.spirv)
                    .err()
                    .filter(|new: &Failure| new.is_like(&failure));
                same.map(|new| failure = new).is_some()
            });
        }
        let file = arguments.out.join(format!("{seed}.cl"));
        std::fs::create_dir_all(&arguments.out)?;
        std::fs::write(&file, kernel.case().to_string())?;
        println!("{}: {failure}", file.display());
        failed += 1;
        if failed == arguments.failures {
            break;
        }
    }
    faults.iter().for_each(|(kind, count)| println!("{count} had faults of the kind '{kind}'"));
    Ok((passed, failed))
}
