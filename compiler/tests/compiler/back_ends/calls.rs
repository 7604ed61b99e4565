//! What the table of operations leaves out: calls, atomics, and what only wide targets have.

use super::*;

const POINTER: Type = Type::pointer(AddressSpace::Global);

fn function(source: &str) -> Body {
    let module: Module = source.parse().unwrap();
    verify(&module).unwrap();
    module.functions.values().next_back().unwrap().body.clone().unwrap()
}

fn on_wide_back_ends(entry: &Body, check: impl Fn(&Runnable)) {
    for extension in [Extension::Avx2, Extension::Avx512] {
        let back_end = X86::new(extension);
        let data = |instruction: &Instruction| {
            instruction
                .args
                .get(1)
                .filter(|_| instruction.op == Op::MaskedStore)
                .map_or(instruction.ty, |&stored| entry[stored].ty)
        };
        if entry.values.values().all(|instruction| back_end.target().has(instruction.op, data(instruction))) {
            let code = compile(&back_end, entry, &[], None);
            encodings::check(&code, extension.name());
            if extension.is_on_host() {
                check(&Runnable { name: extension.name(), code });
            }
        }
    }
}

#[test]
fn masked_accesses_leave_other_lanes_alone() {
    for (bytes, lanes) in [1, 2, 4, 8].into_iter().flat_map(|bytes| [4, 16, 64].map(|lanes| (bytes, lanes))) {
        let (ty, input) = (format!("i{}x{lanes}", 8 * bytes), Vec::from_iter((0..600).map(|at| (at * 37 % 251) as u8)));
        let accesses = [
            format!("v: {ty} = masked_load from, mask\n store to, v"),
            format!("v: {ty} = load from\n masked_store to, v, mask"),
        ];
        for (access, left) in accesses.iter().zip([0, 9]) {
            let entry = function(&format!(
                "function @f(from: ptr.global, to: ptr.global) {{
                    flags: i8x{lanes} = load from
                    skipped: boolx{lanes} = slt flags, 0:i8x{lanes}
                    mask: boolx{lanes} = xor skipped, true
                    {access}
                    return
                }}"
            ));
            on_wide_back_ends(&entry, |code| {
                let mut output = [9u8; 600];
                code.run(input.as_ptr(), output.as_mut_ptr());
                let expected = |at: usize| match at / bytes {
                    lane if lane >= lanes => 9,
                    lane if input[lane] >= 128 => left,
                    _ => input[at],
                };
                assert_eq!(output, std::array::from_fn(expected), "{}: {access}", code.name);
            });
        }
    }
}

#[test]
fn halves_are_converted_and_lanes_permuted() {
    for lanes in [4, 8, 16] {
        let entry = function(&format!(
            "function @f(from: ptr.global, to: ptr.global) {{
                halves: f16x{lanes} = load from
                floats: f32x{lanes} = float_resize halves
                bits: i16x{lanes} = bitcast halves
                indices: i32x{lanes} = zero_extend bits
                picked: f32x{lanes} = permute floats, indices
                tripled: f32x{lanes} = fmul picked, 3.0
                result: f16x{lanes} = float_resize tripled
                store to, result
                return
            }}"
        ));
        on_wide_back_ends(&entry, |code| {
            let (input, mut output) =
                (Vec::from_iter((0..lanes).map(|lane| lane * 4001 + 3)), vec![0u16; lanes.into()]);
            code.run(input.as_ptr().cast(), output.as_mut_ptr().cast());
            let tripled = |half: u16| eval::float_bits(Scalar::F16, 3.0 * eval::float(Scalar::F16, half.into())) as u16;
            assert_eq!(output, Vec::from_iter(input.iter().map(|&half| tripled(input[usize::from(half % lanes)]))));
        });
    }
}

#[test]
fn each_atomic_gives_the_old_value_and_leaves_the_new() {
    let operations =
        [("add", 17), ("sub", 7), ("and", 4), ("or", 13), ("xor", 9), ("smin", 5), ("umax", 12), ("exchange", 5)];
    for ((name, new), bits) in operations.into_iter().flat_map(|operation| [16, 32, 64].map(|bits| (operation, bits))) {
        let entry = function(&format!(
            "function @f(from: ptr.global, to: ptr.global) {{
                old: i{bits} = atomic.{name}.seq_cst.device to, 5:i{bits}
                fence.seq_cst.device 2
                second: ptr.global = pointer_add to, 8:i64
                found: i{bits} = atomic.compare_exchange.seq_cst.device second, 0:i{bits}, old
                return
            }}"
        ));
        for code in compile_everywhere(&entry, &[], name) {
            let mut words = [12u64, 0];
            code.run(std::ptr::null(), words.as_mut_ptr().cast());
            assert_eq!(words, [new, 12], "{}: {name} of {bits} bits", code.name);
        }
    }
}

/// Keeps 16 vectors and 16 integers alive across a call of the host's, which may be in a rare block.
fn around_a_call(is_rare: bool) -> Body {
    let (mut out, access) = (Builder::new(&[POINTER; 2]), Access::aligned(8));
    let [from, to] = out.body.params()[..] else { unreachable!() };
    let types = (0..32).map(|index| (index, if index < 16 { Type::I64.with_lanes(8) } else { Type::I64 }));
    let live = Vec::from_iter(types.map(|(index, ty)| {
        let pointer = out.pointer_offset(from, 64 * index);
        out.load(ty, pointer, access)
    }));
    let call = out.body.blocks.push(BlockData { cold: is_rare, ..BlockData::default() });
    out.jump(call, &[]);
    out.block = call;
    let digest = out.emit(Op::Host(HostCalls::Writing), Type::I64, &live[16..22]);
    for (index, &value) in (0..).zip(&live).chain([(32, &digest)]) {
        let pointer = out.pointer_offset(to, 64 * index);
        out.store(pointer, value, access);
    }
    out.terminate(Terminator::Return(Values::new()));
    out.body
}

#[cfg(target_arch = "x86_64")]
#[test]
fn both_conventions_keep_what_they_must_across_calls() {
    use cranecl_x86::Convention;
    fn digest(operands: [u64; 6]) -> u64 {
        std::hint::black_box(operands).iter().fold(0, |digest, operand| digest * 1000 + operand)
    }
    macro_rules! try_convention {
        ($abi:literal, $convention:expr) => {{
            extern $abi fn host(a: u64, b: u64, c: u64, d: u64, e: u64, f: u64) -> u64 {
                digest([a, b, c, d, e, f])
            }
            for (extension, is_rare) in [Extension::Avx2, Extension::Avx512].into_iter().flat_map(|each| [(each, false), (each, true)]) {
                // SAFETY: only its address is used, by code in its own convention.
                let host = unsafe { std::mem::transmute::<*const (), HostFunction>(host as *const ()) };
                let code = compile(&X86 { extension, convention: $convention }, &around_a_call(is_rare), &[], Some(host));
                encodings::check(&code, $abi);
                if extension.is_on_host() {
                    // SAFETY: the body was made with this signature.
                    let run: extern $abi fn(*const u64, *mut u64) = unsafe { std::mem::transmute(code.entry()) };
                    let (input, mut output) = (Vec::from_iter(0..256), [0; 257]);
                    run(input.as_ptr(), output.as_mut_ptr());
                    let expected = |at: usize| if at < 128 || at % 8 == 0 { at as u64 } else { 0 };
                    assert_eq!(output[..256], Vec::from_iter((0..256).map(expected)));
                    assert_eq!(output[256], digest([128, 136, 144, 152, 160, 168]));
                }
            }
        }};
    }
    try_convention!("sysv64", Convention::SystemV);
    try_convention!("win64", Convention::Windows);
}

#[test]
fn own_functions_take_and_give_long_vectors() {
    let module: Module = "function @mix(a: f64x16, flag: bool, b: i8x3) -> f64x16 {
            lane: i8 = extract.2 b
            number: f64 = signed_to_float lane
            numbers: f64x16 = splat number
            sum: f64x16 = fadd a, numbers
            result: f64x16 = select flag, sum, a
            return result
        }
        function @f(from: ptr.global, to: ptr.global) {
            a: f64x16 = load from
            once: f64x16 = call @mix(a, true:bool, 5:i8x3)
            twice: f64x16 = call @mix(once, false:bool, 7:i8x3)
            store to, twice
            return
        }"
    .parse()
    .unwrap();
    let mut bodies = Vec::from_iter(module.functions.iter().map(|(id, function)| (id, function.body.clone().unwrap())));
    let (_, entry) = bodies.pop().unwrap();
    for code in compile_everywhere(&entry, &bodies, "calls") {
        let (input, mut output) = (std::array::from_fn::<f64, 16, _>(|lane| lane as f64), [0.0; 16]);
        code.run(input.as_ptr().cast(), output.as_mut_ptr().cast());
        assert_eq!(output, input.map(|number| number + 5.0), "{}", code.name);
    }
}
