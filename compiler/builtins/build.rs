//! Compiles the library in `cl/`, and writes its declarations, its functions and its globals for `src/` to embed.

#[path = "src/role.rs"]
mod role;
#[path = "src/table/write.rs"]
mod table;

use cranecl_clc::{Builtins, Files, Input, Options, Output, STACK_BYTES, compile_library};
use cranecl_ir::{DeviceDescription, EntityRef, FunctionId, Linkage, Module, Op, SecondaryMap};
use std::error::Error;
use std::path::PathBuf;
use std::{env, fs, thread};

const LIBRARY: &str = "cl/library.cl";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=cl");
    let source = fs::read(LIBRARY)?;
    let compiler = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || compile(&source))?;
    let output = compiler.join().map_err(|_| "the front end panicked")?;
    eprint!("{}", output.log);
    let mut module = output.module.filter(|_| output.log.is_empty()).ok_or("the library must compile cleanly")?;
    cranecl_ir::verify(&module).map_err(|error| error.to_string())?;
    if let Some(missing) = module.functions.values().find(|function| function.body.is_none()) {
        return Err(format!("{} has no definition", missing.name).into());
    }
    sort_functions(&mut module);

    let folder = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(folder.join("declarations.txt"), output.declarations)?;
    fs::write(folder.join("functions.bin"), table::encode(module.functions.values())?)?;
    fs::write(folder.join("globals.bin"), table::encode(module.globals.values())?)?;
    Ok(())
}

fn compile(source: &[u8]) -> Output {
    compile_library(&Input {
        name: LIBRARY,
        source,
        options: &Options::default(),
        headers: &[],
        files: Files::Disk,
        device: &DeviceDescription::cpu(),
        builtins: Builtins::new(""),
    })
}

/// Renumbers the functions in the order of their names, so that a name can be found by binary search.
fn sort_functions(module: &mut Module) {
    let mut functions: Vec<_> = std::mem::take(&mut module.functions).into_iter().collect();
    functions.sort_by(|(_, a), (_, b)| a.name.cmp(&b.name));
    let mut renumbered = SecondaryMap::with_default(FunctionId::new(0));
    for (position, (id, _)) in functions.iter().enumerate() {
        renumbered[*id] = FunctionId::new(position);
    }
    for (_, mut function) in functions {
        // Helpers are as much the library's as the functions that they serve, and its files are not kept.
        function.linkage = Linkage::Builtin;
        function.location = None;
        function.role = role::of(&function.name);
        for instruction in function.body.iter_mut().flat_map(|body| body.values.values_mut()) {
            if let Op::Call(callee) | Op::CallEachLane(callee) = &mut instruction.op {
                *callee = renumbered[*callee];
            }
        }
        module.functions.push(function);
    }
}
