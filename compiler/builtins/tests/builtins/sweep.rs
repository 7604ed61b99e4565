//! The float functions of one argument, as vector machine code, over the whole range of floats.

use crate::lanes::Ty;
use crate::maths_reference::{UNARY, Unary, ulp_error};
use crate::program::{build, line};
use cranecl_compiler::{Argument, Backend, CodegenSettings, Executable, Workspace};
use cranecl_ir::DeviceDescription;

const CHUNK: usize = 1 << 14;

/// The greatest error over every `step`th float, and the input that has it.
fn worst_error(function: &Unary, step: u32) -> (f64, f32) {
    let module = build(&format!(
        "kernel void test(global float *out, uint first, uint step) {{
            out[get_global_id(0)] = {}(as_float(first + (uint)get_global_id(0) * step));
        }}",
        function.name
    ));
    let settings = CodegenSettings { backend: Backend::Cranelift, ..CodegenSettings::default() };
    let executable = Executable::new(module, &DeviceDescription::cpu(), settings).unwrap();
    let mut workspace = Workspace::default();
    let mut results = vec![0f32; CHUNK];
    let mut worst = (0.0, 0.0);
    for first in (0..=u32::MAX).step_by(CHUNK * step as usize) {
        let out = Argument::Buffer { address: results.as_mut_ptr() as usize, bytes: size_of_val(&*results) as u64 };
        let arguments = [out, Argument::Bytes(&first.to_le_bytes()), Argument::Bytes(&step.to_le_bytes())];
        let launch = executable.kernels()[0].prepare(line(CHUNK, 256), &arguments).unwrap();
        // SAFETY: the kernel writes one element of `results` for each work-item.
        unsafe { launch.run(0..launch.tasks(), &mut workspace) }.unwrap();
        for (index, &found) in (0..).zip(&results) {
            let x = f32::from_bits(first.wrapping_add(step.wrapping_mul(index)));
            let error = ulp_error(Ty::Float, found.into(), (function.reference)(x.into()));
            if error > worst.0 {
                worst = (error, x);
            }
        }
    }
    worst
}

fn sweep(functions: impl Iterator<Item = &'static Unary>, step: u32) {
    let mut failures = Vec::new();
    for function in functions {
        let (error, x) = worst_error(function, step);
        println!("{:8} {error:5.2} ulps at {x:e}", function.name);
        if error > function.ulps {
            failures.push(function.name);
        }
    }
    assert!(failures.is_empty(), "beyond their bounds: {failures:?}");
}

#[test]
fn floats_at_intervals() {
    sweep(UNARY.iter(), 32_771);
}

/// `SWEEP=sin,cos` chooses functions.
#[test]
#[ignore = "takes minutes for each function"]
fn every_float() {
    let named = |name: &str| UNARY.iter().find(|function| function.name == name).expect("SWEEP names a function");
    match std::env::var("SWEEP") {
        Ok(names) => sweep(names.split(',').map(named), 1),
        Err(_) => sweep(UNARY.iter(), 1),
    }
}
