//! Builds a kernel named `test` with the library, and runs it in the interpreter.

use cranecl_clc::{Files, Input, Options, Output, STACK_BYTES, Stage};
use cranecl_ir::{AddressSpace, ConstantData, DeviceDescription, Feature, Interpreter, Module, NdRange};

/// The library is the same for every device, and this one may use all of it.
pub fn full_device() -> DeviceDescription {
    DeviceDescription { features: Feature::ALL.to_vec(), ..DeviceDescription::cpu() }
}

pub fn front_end(source: &str, options: &str, device: &DeviceDescription) -> Output {
    let options = Options::parse(options, Stage::Build).unwrap();
    let run = || {
        cranecl_clc::compile(&Input {
            name: "test.cl",
            source: source.as_bytes(),
            options: &options,
            headers: &[],
            files: Files::Recorded(&[]),
            device,
            builtins: cranecl_builtins::declarations(),
        })
    };
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, run).unwrap().join().unwrap()
    })
}

/// The front end's module, in which built-ins are only declared.
pub fn compile(source: &str) -> Module {
    let output =
        front_end(&format!("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n{source}"), "-cl-std=CL3.0", &full_device());
    output.module.unwrap_or_else(|| panic!("{}\n{source}", output.log))
}

pub fn build(source: &str) -> Module {
    let mut module = compile(source);
    cranecl_builtins::link(&mut module).unwrap();
    cranecl_ir::verify(&module).unwrap();
    module
}

pub fn line(items: usize, group: usize) -> NdRange {
    NdRange { dimensions: 1, offset: [0; 3], global: [items as u64, 1, 1], local: [group as u64, 1, 1] }
}

pub fn address<T>(buffer: &mut [T]) -> u64 {
    buffer.as_mut_ptr() as u64
}

/// The arguments are scalars, or the addresses of buffers that are large enough.
pub fn run(module: &Module, range: NdRange, arguments: &[u64]) {
    let data = ConstantData::new(module).unwrap();
    let mut addresses = data.addresses().clone();
    let mut local_memory = Vec::new();
    for (id, global) in module.globals.iter().filter(|(_, global)| global.space == AddressSpace::Local) {
        local_memory.push(vec![0u128; global.bytes.div_ceil(16) as usize]);
        addresses[id] = address(local_memory.last_mut().unwrap());
    }
    let kernel = module.function_named("test").unwrap();
    let arguments: Vec<_> = arguments.iter().map(|&bits| vec![bits]).collect();
    let mut interpreter = Interpreter::new(module, &addresses);
    let [across, down, deep] = range.group_counts();
    for group in 0..across * down * deep {
        let id = [group % across, group / across % down, group / across / down];
        // SAFETY: each test's kernel stays inside the buffers that the test passes.
        unsafe { interpreter.run_group(kernel, &range, id, &arguments) }.unwrap();
    }
}
