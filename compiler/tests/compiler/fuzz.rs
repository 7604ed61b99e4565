//! Damages the binaries of real kernels and repairs their checksums, so that the damage reaches the decoder, and
//! whatever that accepts reaches the linker. `FUZZ_ROUNDS` makes the run longer, and `FUZZ_SEED` makes it another.

use cranecl_compiler::ir::DeviceDescription;
use cranecl_compiler::{Binary, CodegenSettings, Compiler, Header, Outcome};
use fastrand::Rng;
use sha2::{Digest, Sha256};
use std::path::Path;

const CHECKSUM_BYTES: usize = 32;
/// Lengths, counts and options lie within this many bytes of a binary's ends, and source text between them.
const EDGE_BYTES: usize = 64;

fn place_in(random: &mut Rng, bytes: &[u8]) -> usize {
    let near_edge = random.usize(..EDGE_BYTES.min(bytes.len()));
    [near_edge, bytes.len() - 1 - near_edge, random.usize(..bytes.len())][random.usize(..3)]
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

/// An executable, an object and a library of two units for each kernel, without their checksums.
fn corpus(compiler: Compiler) -> Vec<Vec<u8>> {
    let binary = |Outcome { log, result }| result.unwrap_or_else(|_| panic!("{log}")).binary;
    let header = Header { name: "scale.h".into(), text: b"#define SCALE 7\n".into() };
    let helper =
        binary(compiler.compile(b"#include \"scale.h\"\nint scaled(int x) { return x * SCALE; }", "", &[header]));
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../bench/kernels/common");
    let mut files = Vec::from_iter(folder.read_dir().unwrap().map(|entry| entry.unwrap().path()));
    files.sort();
    let binaries = files.iter().flat_map(|file| {
        let source = std::fs::read(file).unwrap();
        let object = binary(compiler.compile(&source, "-cl-std=CL3.0 -w", &[]));
        let library = binary(compiler.link([&object, &helper].into_iter(), "-create-library"));
        [binary(compiler.build(&source, "-D UNUSED=1 -cl-mad-enable")), object, library]
    });
    binaries.map(|binary| binary.to_bytes()).map(|bytes| bytes[..bytes.len() - CHECKSUM_BYTES].to_vec()).collect()
}

fn mutant(random: &mut Rng, corpus: &[Vec<u8>]) -> Vec<u8> {
    let mut bytes = corpus[random.usize(..corpus.len())].clone();
    for _ in 0..=random.usize(..3) {
        let at = place_in(random, &bytes);
        match random.usize(..6) {
            0 => bytes[at] = random.u8(..),
            1 => bytes[at] ^= 1 << random.usize(..8),
            2 => drop(bytes.splice(at..at, std::iter::repeat_n(0xff, random.usize(..10)))),
            3 if at > 0 => drop(bytes.remove(at)),
            4 => bytes.extend_from_within(at..),
            _ => {
                let other = &corpus[random.usize(..corpus.len())];
                bytes.splice(at.., other[place_in(random, other)..].iter().copied());
            }
        }
    }
    bytes.extend(Sha256::digest(&bytes));
    bytes
}

#[test]
fn a_damaged_binary_is_refused_or_is_built_like_any_program() {
    let compiler = Compiler { device: &DeviceDescription::cpu(), codegen: CodegenSettings::default() };
    let (corpus, mut random) = (corpus(compiler), Rng::with_seed(setting("FUZZ_SEED", 0)));
    let (rounds, mut opened, mut built) = (setting("FUZZ_ROUNDS", 10_000), 0, 0);
    for round in 0..rounds {
        let Some(binary) = Binary::from_bytes(&mutant(&mut random, &corpus)) else { continue };
        assert_eq!(Binary::from_bytes(&binary.to_bytes()).as_ref(), Some(&binary), "round {round}");
        let Outcome { log, result } = match random.usize(..3) {
            0 => compiler.link([&binary].into_iter(), "-create-library"),
            _ => compiler.load(&binary, ""),
        };
        assert!(!log.contains("internal error") && (result.is_ok() || log.contains("error")), "round {round}: {log}");
        (opened, built) = (opened + 1, built + u64::from(result.is_ok()));
    }
    assert!(0 < built && built < opened && opened < rounds, "of {rounds}, {opened} opened and {built} were built");
}
