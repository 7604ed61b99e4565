//! From the checked program to IR. Only what can be used is lowered: what kernels reach and, if the module may be
//! linked with others, what it exports.

mod calls;
mod control;
mod coverage;
mod function;
mod notes;
mod places;
mod recursion;
mod tail_calls;
mod values;

use crate::diagnostics::Diagnostics;
use crate::preprocess::Unit;
use crate::symbols::Symbol;
use crate::token::TokenId;
use crate::typed::{FunctionId, GlobalId, Program};
use crate::types::Type;
use crate::{Builtins, Input, Mode, Stage};
use cranecl_ir::{self as ir, AddressSpace, Linkage, Location, Module, SecondaryMap};
use std::num::NonZeroU32;

/// How a function gets its struct and union arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Convention {
    /// As private copies.
    Call,
    /// As constant memory, from the host.
    Launch,
}

pub fn lower(program: &Program, unit: &Unit, input: &Input, mode: Mode, diagnostics: &mut Diagnostics) -> Module {
    let mut lowering = Lowering {
        program,
        unit,
        mode,
        builtins: input.builtins,
        wants_notes: input.options.wants_notes,
        wants_coverage: input.options.wants_coverage,
        counting: coverage::Counting::default(),
        module: Module::default(),
        functions: SecondaryMap::new(),
        globals: SecondaryMap::new(),
        files: SecondaryMap::new(),
        waiting_functions: Vec::new(),
        waiting_globals: Vec::new(),
        calls: SecondaryMap::new(),
        tail_calls: Vec::new(),
    };
    let exports = mode == Mode::Library || input.options.stage != Stage::Build;
    for (id, function) in program.functions.iter().filter(|(_, function)| function.body.is_some()) {
        if function.kernel.is_some() && !function.starts_block() {
            lowering.function(id, lowering.launch_convention(id), function.at);
        } else if exports && function.linkage != Linkage::Internal {
            lowering.function(id, Convention::Call, function.at);
        }
    }
    for (id, global) in &program.globals {
        if exports && global.linkage == Linkage::External && global.data.is_some() {
            lowering.global(id);
        }
    }
    lowering.finish();
    recursion::report(&lowering, diagnostics);
    if lowering.wants_coverage {
        lowering.finish_coverage();
    }
    lowering.module
}

/// The text for [`Builtins::new`].
pub fn declarations(program: &Program) -> String {
    let is_public = |function: &&crate::typed::Function| {
        let is_named = |prefix: &&str| function.name.starts_with(prefix);
        let is_helper = is_named(&"__") && !["__builtin_", "__sync_", "__atomic_"].iter().any(is_named);
        function.linkage == Linkage::Builtin && function.body.is_some() && !is_helper
    };
    let mut lines = Vec::from_iter(program.functions.values().filter(is_public).map(|function| {
        let (types, signature) = (&program.types, program.types.signature(function.signature));
        let (mangled, result) = (types.mangle(&function.name, signature), types.spell(signature.result));
        Builtins::line(&mangled, &result, function.is_lanewise, &function.gate)
    }));
    lines.sort();
    lines.concat()
}

struct Lowering<'a> {
    program: &'a Program,
    unit: &'a Unit,
    mode: Mode,
    builtins: Builtins<'a>,
    wants_notes: bool,
    wants_coverage: bool,
    counting: coverage::Counting,
    module: Module,
    /// By convention.
    functions: SecondaryMap<FunctionId, [Option<ir::FunctionId>; 2]>,
    globals: SecondaryMap<GlobalId, Option<ir::GlobalId>>,
    files: SecondaryMap<Symbol, Option<ir::FileId>>,
    /// Declared in the module, with their bodies or initialisers still to come.
    waiting_functions: Vec<(FunctionId, Convention, ir::FunctionId)>,
    waiting_globals: Vec<(GlobalId, ir::GlobalId)>,
    /// What each function calls, and where.
    calls: SecondaryMap<ir::FunctionId, Vec<(ir::FunctionId, TokenId)>>,
    /// The calls that became jumps.
    tail_calls: Vec<TokenId>,
}

impl Lowering<'_> {
    fn finish(&mut self) {
        while let Some((id, convention, lowered)) = self.waiting_functions.pop() {
            self.module.functions[lowered].body = function::lower(self, id, convention, lowered);
        }
        while let Some((id, lowered)) = self.waiting_globals.pop() {
            self.module.globals[lowered].initialiser =
                self.program.globals[id].data.as_ref().map(|data| ir::Initialiser {
                    bytes: data.bytes.clone(),
                    addresses: data.addresses.iter().map(|(&offset, &target)| (offset, self.global(target))).collect(),
                });
        }
    }

    /// A kernel with no aggregate parameters is launched just as it is called.
    fn launch_convention(&self, id: FunctionId) -> Convention {
        let function = &self.program.functions[id];
        let has_aggregates =
            self.program.types.signature(function.signature).parameters.iter().any(|ty| ty.is_aggregate());
        if function.kernel.is_some() && has_aggregates { Convention::Launch } else { Convention::Call }
    }

    /// Declares a function in the module on its first use, which is at `at`.
    fn function(&mut self, id: FunctionId, convention: Convention, at: TokenId) -> ir::FunctionId {
        if let Some(known) = self.functions[id][convention as usize] {
            return known;
        }
        let (function, types) = (&self.program.functions[id], &self.program.types);
        let signature = types.signature(function.signature);
        let parameter = |&ty: &Type| match convention {
            Convention::Launch if ty.is_aggregate() => ir::Type::pointer(AddressSpace::Constant),
            _ => types.lowered(ty),
        };
        let result = Some(types.lowered(signature.result)).filter(|_| signature.result != Type::Void);
        let (result_address, result) = if signature.result.is_aggregate() { (result, None) } else { (None, result) };
        let params = result_address.into_iter().chain(signature.parameters.iter().map(parameter)).collect();

        let mangled = || types.mangle(&function.name, signature);
        // A program may declare a built-in function again.
        let is_builtin = function.body.is_none()
            && (function.linkage == Linkage::Builtin || self.builtins.has(&mangled(), &types.spell(signature.result)));
        let is_launched = convention == self.launch_convention(id);
        let mut lowered = ir::Function {
            name: if function.is_overloaded || is_builtin || !is_launched {
                mangled()
            } else {
                function.name.to_string()
            },
            linkage: match function.linkage {
                _ if is_builtin => Linkage::Builtin,
                _ if !is_launched => Linkage::Internal,
                Linkage::Inline | Linkage::Internal if function.body.is_none() => Linkage::External,
                linkage => linkage,
            },
            signature: ir::Signature { params, results: Vec::from_iter(result) },
            inline: function.inline,
            role: None,
            body: None,
            kernel: function.kernel.as_deref().filter(|_| is_launched && function.body.is_some()).cloned(),
            location: self.location(if function.body.is_some() { function.at } else { at }),
        };
        if let Some(block) = lowered.kernel.as_mut().and_then(|info| info.block.as_mut()) {
            block.tag = self.module.add_tag(&function.name);
        }
        let lowered = self.module.functions.push(lowered);
        self.functions[id][convention as usize] = Some(lowered);
        self.waiting_functions.push((id, convention, lowered));
        lowered
    }

    fn global(&mut self, id: GlobalId) -> ir::GlobalId {
        *self.globals[id].get_or_insert_with(|| {
            let global = &self.program.globals[id];
            let lowered = self.module.globals.push(ir::Global {
                name: global.name.clone(),
                linkage: global.linkage,
                space: global.ty.qualifiers.space(),
                bytes: global.layout.bytes,
                align: global.layout.align,
                initialiser: None,
            });
            self.waiting_globals.push((id, lowered));
            lowered
        })
    }

    /// Code from a macro is placed at the macro's use. The library's has no place.
    fn location(&mut self, at: TokenId) -> Option<Location> {
        if self.mode == Mode::Library {
            return None;
        }
        let sources = &self.unit.sources;
        let here = sources.coordinates(sources.root(self.unit.tokens[at].origin));
        let file = *self.files[here.file]
            .get_or_insert_with(|| self.module.files.push(sources.symbols.text(here.file).into()));
        Some(Location { file, line: NonZeroU32::new(here.line).unwrap_or(NonZeroU32::MIN), column: here.column })
    }
}
