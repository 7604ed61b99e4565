//! Damages real modules. Each is refused with a log, or is built and then compiled, though never run.
//! `FUZZ_ROUNDS` makes the run longer, and `FUZZ_SEED` makes it another.

use super::*;
use fastrand::Rng;

const HEADER_WORDS: usize = 5;
/// Machine code takes far longer than a build, so only one in this many programs gets it.
const BUILDS_PER_COMPILATION: u64 = 16;
const MACHINE_CODE: cl_uint = 2;

#[expect(non_camel_case_types, reason = "it is named after its function")]
type clGetKernelListingCRANECL_t = cl_function_types::clGetKernelInfo_t;

type Instruction = Vec<u32>;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

/// The header counts as the first instruction.
fn instructions(module: &[u8]) -> Vec<Instruction> {
    let words = Vec::from_iter(module.as_chunks().0.iter().copied().map(u32::from_le_bytes));
    let (header, mut rest) = words.split_at(HEADER_WORDS);
    let others = std::iter::from_fn(|| rest.split_off(..*rest.first()? as usize >> 16));
    std::iter::once(header).chain(others).map(Vec::from).collect()
}

fn mutant(random: &mut Rng, original: &[Instruction]) -> Vec<u8> {
    let mut module = original.to_vec();
    for _ in 0..=random.usize(..2) {
        let (at, elsewhere) = (random.usize(1..module.len()), random.usize(1..module.len()));
        let (other, word) = (module[elsewhere].clone(), random.usize(..module[at].len()));
        let target = &mut module[at];
        match random.usize(..9) {
            0 => target[word] ^= 1 << random.usize(..32),
            1 => target[word] = [0, 1, 2, 3, 64, 0x7fff_ffff, u32::MAX][random.usize(..7)],
            2 => target[word] = other[random.usize(..other.len())],
            3 | 4 => target[word] = target[word].wrapping_add_signed(random.i32(-4..=4)),
            5 => target[0] = target[0] & !0xffff | other[0] & 0xffff,
            6 if target.len() > 1 => (target[0], _) = (target[0].wrapping_sub(1 << 16), target.pop()),
            7 => module.swap(at, elsewhere),
            _ => drop(module.remove(at)),
        }
    }
    module.into_iter().flatten().flat_map(u32::to_le_bytes).collect()
}

#[test]
fn a_damaged_module_is_refused_or_is_built_like_any_program() {
    let inputs = [
        ("language.cl", "-O2"),
        ("library.cl", "-O1"),
        ("groups.cl", "-O1"),
        ("images.cl", "-O0"),
        ("arguments.cl", "-g"),
        ("../../pipes/kernels.cl", "-O1"),
        ("../../enqueue/kernels.cl", "-O1"),
    ];
    let corpus = inputs.map(|(file, flag)| instructions(&compile(&sample(file), &[flag])));
    let (cl, mut random) = (Session::new(), Rng::with_seed(setting("FUZZ_SEED", 0)));
    let (rounds, mut built) = (setting("FUZZ_ROUNDS", 3000), 0);
    for round in 0..rounds {
        let program = create(&cl, &mutant(&mut random, &corpus[round as usize % corpus.len()]));
        if let Err(log) = try_build(&program) {
            assert!(log.contains("error") && !log.contains("internal error"), "round {round}: {log}");
            continue;
        }
        built += 1;
        let names = query_text!(clGetProgramInfo(program.handle, CL_PROGRAM_KERNEL_NAMES));
        let name = random.choice(Vec::from_iter(names.split_terminator(';')));
        if let Some(name) = name.filter(|_| built % BUILDS_PER_COMPILATION == 0) {
            let kernel = program.kernel(name);
            let code = extension!(cl, clGetKernelListingCRANECL_t(kernel.handle, MACHINE_CODE, 0, null_mut(), &mut 0));
            assert_eq!(code, CL_SUCCESS, "round {round}");
        }
    }
    assert!(0 < built && built < rounds, "of {rounds}, {built} were built");
}
