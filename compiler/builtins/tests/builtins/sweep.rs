//! The half and float functions of one argument, as vector machine code, over the whole range of their type.

use crate::lanes::Ty::{self, *};
use crate::lanes::from_bytes;
use crate::maths_reference::{UNARY, Unary, bound, ulp_error};
use crate::program::{build, line};
use cranecl_compiler::{Argument, Backend, CodegenSettings, Executable, Workspace};
use cranecl_ir::DeviceDescription;

const CHUNK: usize = 1 << 14;

/// The greatest error over every `step`th number, and the input that has it.
fn worst_error(ty: Ty, function: &Unary, step: u32) -> (f64, f64) {
    let module = build(&format!(
        "kernel void test(global {ty} *out, uint first, uint step) {{
            out[get_global_id(0)] = {}(as_{ty}(({})(first + (uint)get_global_id(0) * step)));
        }}",
        function.name,
        ty.integer(false)
    ));
    let settings = CodegenSettings { backend: Backend::Cranelift, ..CodegenSettings::default() };
    let executable = Executable::new(module, &DeviceDescription::cpu(), settings).unwrap();
    let mut workspace = Workspace::default();
    let mut results = vec![0u8; CHUNK * ty.bits() as usize / 8];
    let mut worst = (0.0, 0.0);
    for first in (0..=ty.wrap(-1) as u32).step_by(CHUNK * step as usize) {
        let out = Argument::Buffer { address: results.as_mut_ptr() as usize, bytes: results.len() as u64 };
        let arguments = [out, Argument::Bytes(&first.to_le_bytes()), Argument::Bytes(&step.to_le_bytes())];
        let launch = executable.kernels()[0].prepare(line(CHUNK, 256), &arguments).unwrap();
        // SAFETY: the kernel writes one element of `results` for each work-item.
        unsafe { launch.run(0..launch.tasks(), &mut workspace) }.unwrap();
        for (index, found) in (0..).zip(from_bytes(ty, &results)) {
            let x = ty.number(first.wrapping_add(step.wrapping_mul(index)).into());
            let error = ulp_error(ty, ty.number(found), (function.reference)(x));
            if error > worst.0 {
                worst = (error, x);
            }
        }
    }
    worst
}

fn sweep(ty: Ty, functions: impl Iterator<Item = &'static Unary>, step: u32) {
    let mut failures = Vec::new();
    for function in functions {
        let (error, x) = worst_error(ty, function, step);
        println!("{:8} {error:6.3} ulps at {x:e}", function.name);
        if error > bound(ty, function.ulps) {
            failures.push(function.name);
        }
    }
    assert!(failures.is_empty(), "beyond their bounds: {failures:?}");
}

#[test]
fn every_half() {
    sweep(Half, UNARY.iter(), 1);
}

#[test]
fn floats_at_intervals() {
    sweep(Float, UNARY.iter(), 32_771);
}

/// `SWEEP=sin,cos` chooses functions.
#[test]
#[ignore = "takes minutes for each function"]
fn every_float() {
    let named = |name: &str| UNARY.iter().find(|function| function.name == name).expect("SWEEP names a function");
    match std::env::var("SWEEP") {
        Ok(names) => sweep(Float, names.split(',').map(named), 1),
        Err(_) => sweep(Float, UNARY.iter(), 1),
    }
}
