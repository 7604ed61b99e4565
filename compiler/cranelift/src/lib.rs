//! Machine code from IR, by Cranelift.
//!
//! The passes have done the optimising, so Cranelift only selects instructions and allocates registers. Its own
//! optimiser would reorder the chains that the vectoriser interleaved, and merge volatile loads.

mod stand_ins;
mod target;
mod translate;

use cranecl_ir::{Body, EntityRef, FunctionId, GlobalId, HostFunction, SecondaryMap, Target};
use cranecl_machine::{Backend, Object, Request};
use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::ExternalName;
use cranelift_codegen::{Context, FinalizedRelocTarget};
use rustc_hash::FxHashMap;
use std::fmt::Write;

pub use cranecl_machine::{Error, MachineCode, PrintFunction};
pub use target::Allocator;

pub struct Options<'a> {
    /// The register allocator for each function.
    pub allocator: &'a dyn Fn(&Body) -> Allocator,
    pub addresses: &'a SecondaryMap<GlobalId, u64>,
    pub print: PrintFunction,
    pub host: Option<HostFunction>,
    pub wants_listing: bool,
}

/// The back end for every host and every kernel.
pub struct Cranelift {
    /// A function of more instructions than this gets the allocator that takes linear time.
    pub backtracking_limit: usize,
}

impl Backend for Cranelift {
    fn target(&self) -> &'static Target {
        &Target::BASELINE
    }

    fn compile(&self, entry: &Body, functions: &[(FunctionId, Body)], request: &Request) -> Result<MachineCode, Error> {
        let allocator = |body: &Body| match body.instructions().count() > self.backtracking_limit {
            true => Allocator::SinglePass,
            false => Allocator::Backtracking,
        };
        let Request { addresses, print, host, wants_listing } = *request;
        compile(entry, functions, &Options { allocator: &allocator, addresses, print, host, wants_listing })
    }
}

struct Placed {
    offset: usize,
    stack_bytes: usize,
}

/// For a return address, saved registers and arguments passed on the stack.
const FRAME_OVERHEAD: usize = 512;

/// `functions` are all that `entry` reaches, callees first.
pub fn compile(entry: &Body, functions: &[(FunctionId, Body)], options: &Options) -> Result<MachineCode, Error> {
    let (mut code, mut relocations, mut listing) = (Vec::new(), Vec::new(), String::new());
    let mut placed: FxHashMap<Option<FunctionId>, Placed> = FxHashMap::default();
    let mut context = Context::new();
    for (id, body) in functions.iter().map(|(id, body)| (Some(*id), body)).chain([(None, entry)]) {
        let isa = target::isa((options.allocator)(body)).map_err(Error::Compiler)?;
        context.clear();
        context.set_disasm(options.wants_listing);
        translate::function(&mut context.func, body, id.is_none(), isa, options);
        context
            .compile(isa, &mut ControlPlane::default())
            .map_err(|error| Error::Compiler(format!("{:?}", error.inner)))?;
        let compiled = context.compiled_code().expect("it was just compiled");

        let offset = code.len().next_multiple_of(64);
        code.resize(offset, 0);
        code.extend_from_slice(compiled.code_buffer());
        let mut deepest_callee = 0;
        for relocation in compiled.buffer.relocs() {
            let at = offset + relocation.offset as usize;
            match (relocation.kind, &relocation.target) {
                (Reloc::Abs8, FinalizedRelocTarget::ExternalName(ExternalName::User(name))) => {
                    let index = context.func.params.user_named_funcs()[*name].index;
                    let callee = &placed[&Some(FunctionId::new(index as usize))];
                    deepest_callee = callee.stack_bytes.max(deepest_callee);
                    relocations.push((at, callee.offset));
                }
                (Reloc::Abs8, FinalizedRelocTarget::ExternalName(ExternalName::LibCall(call))) => {
                    let missing = || Error::Compiler(format!("this CPU lacks an instruction for {call}"));
                    let address = stand_ins::stand_in(*call).ok_or_else(missing)?;
                    code[at..at + size_of::<usize>()].copy_from_slice(&address.to_ne_bytes());
                }
                other => return Err(Error::Compiler(format!("an unexpected relocation: {other:?}"))),
            }
        }
        let frame = compiled.buffer.frame_layout().map_or(0, |layout| layout.frame_to_fp_offset as usize);
        placed.insert(id, Placed { offset, stack_bytes: frame + FRAME_OVERHEAD + deepest_callee });
        if let Some(text) = &compiled.vcode {
            let name = id.map_or("entry".into(), |id| id.to_string());
            _ = writeln!(listing, "{name}:\n{text}");
        }
    }

    let Placed { offset: entry_offset, stack_bytes } = placed[&None];
    MachineCode::new(Object { code, entry_offset, relocations, stack_bytes, listing })
}
