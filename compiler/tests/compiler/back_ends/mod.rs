//! The back ends, on IR that is written for them.

mod calls;
mod encodings;
mod operations;

use cranecl_cranelift::Cranelift;
use cranecl_ir::*;
use cranecl_machine::{Backend, MachineCode, Request};
use cranecl_x86::{Extension, X86};

struct Runnable {
    name: &'static str,
    code: MachineCode,
}

impl Runnable {
    fn run(&self, input: *const u8, output: *mut u8) {
        // SAFETY: the bodies here are made with this signature.
        let run: extern "C" fn(*const u8, *mut u8) = unsafe { std::mem::transmute(self.code.entry()) };
        run(input, output);
    }
}

unsafe extern "C" fn no_print(_: u64, _: u64) -> i32 {
    unreachable!("nothing here prints")
}

fn compile(
    back_end: &dyn Backend,
    entry: &Body,
    functions: &[(FunctionId, Body)],
    host: Option<HostFunction>,
) -> MachineCode {
    let request = Request { addresses: &SecondaryMap::new(), print: no_print, host, wants_listing: true };
    back_end.compile(entry, functions, &request).unwrap_or_else(|error| panic!("{error:?}\n{entry}"))
}

/// Gives the code of each back end that this host can run. The encodings of all are checked.
fn compile_everywhere(entry: &Body, functions: &[(FunctionId, Body)], what: &str) -> Vec<Runnable> {
    let cranelift = Cranelift { backtracking_limit: entry.values.len() % 2 * usize::MAX };
    let mut all = vec![Runnable { name: "Cranelift", code: compile(&cranelift, entry, functions, None) }];
    for extension in [Extension::Avx2, Extension::Avx512] {
        let code = compile(&X86::new(extension), entry, functions, None);
        encodings::check(&code, what);
        all.extend(extension.is_on_host().then_some(Runnable { name: extension.name(), code }));
    }
    all
}
