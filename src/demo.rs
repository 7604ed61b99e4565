//! `cranecl demo`: the Mandelbrot set on the device, checked against the same arithmetic on the host.

use crate::opencl::Device;
use crate::text::{count, plain, time};
use anyhow::{Result, bail, ensure};
use opencl_sys::{CL_DEVICE_NAME, CL_DEVICE_VERSION};
use std::io::Write;
use std::time::{Duration, Instant};

const SIDE: usize = 512;
const MOST_STEPS: u32 = 256;

const SOURCE: &str = "
#pragma OPENCL FP_CONTRACT OFF
kernel void mandelbrot(global uint *steps) {
    int column = get_global_id(0), row = get_global_id(1);
    float2 c = (float2)(column, row) * (3.0f / SIDE) - (float2)(2.0f, 1.5f), z = 0.0f;
    uint n = 0;
    for (; n < MOST_STEPS && z.x * z.x + z.y * z.y <= 4.0f; n++)
        z = (float2)(z.x * z.x - z.y * z.y, 2.0f * z.x * z.y) + c;
    steps[row * SIDE + column] = n;
}";

fn steps_on_host(pixel: usize) -> u32 {
    let scale = 3.0 / SIDE as f32;
    let c = ((pixel % SIDE) as f32 * scale - 2.0, (pixel / SIDE) as f32 * scale - 1.5);
    let (mut x, mut y, mut steps) = (0.0f32, 0.0f32, 0);
    while steps < MOST_STEPS && x * x + y * y <= 4.0 {
        (x, y, steps) = (x * x - y * y + c.0, 2.0 * x * y + c.1, steps + 1);
    }
    steps
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (work(), start.elapsed())
}

/// Runs the kernel and checks it. Gives the time of each step.
pub fn measure(device: &Device) -> Result<[(&'static str, Duration); 4]> {
    let (program, build) =
        timed(|| device.build(SOURCE.as_bytes(), &format!("-D SIDE={SIDE} -D MOST_STEPS={MOST_STEPS}")));
    let program = program?;
    ensure!(program.is_built, "the kernel did not build: {}", program.log);
    let kernel = device.kernel(&program, "mandelbrot")?;
    let [(first, first_launch), (second, second_launch)] = [(); 2].map(|()| timed(|| device.fill(&kernel, [SIDE; 2])));
    let (expected, on_host) = timed(|| (0..SIDE * SIDE).map(steps_on_host).collect::<Vec<_>>());
    for steps in [first?, second?] {
        if let Some((pixel, (found, expected))) = steps.iter().zip(&expected).enumerate().find(|(_, (a, b))| a != b) {
            bail!("wrong result: pixel {pixel} took {found} steps instead of {expected}");
        }
    }
    Ok([
        ("Build", build),
        ("First launch", first_launch),
        ("Second launch", second_launch),
        ("Host, one thread", on_host),
    ])
}

pub fn show(out: &mut impl Write) -> Result<()> {
    let device = Device::open()?;
    let units = count(device.compute_units()?.into(), "compute unit", "compute units");
    writeln!(out, "{:<18}{}, {units}", "Device", plain(device.text(CL_DEVICE_NAME)?))?;
    writeln!(out, "{:<18}{}", "Version", device.text(CL_DEVICE_VERSION)?)?;
    writeln!(out, "{:<18}the Mandelbrot set, {SIDE} x {SIDE} pixels", "Kernel")?;
    for (step, duration) in measure(&device)? {
        writeln!(out, "{step:<18}{}", time(duration))?;
    }
    writeln!(out, "{:<18}correct: all {} pixels match the host's", "Result", SIDE * SIDE)?;
    Ok(())
}
