//! Copies functions and globals from the library into a program's module.

use crate::table::Table;
use cranecl_ir::{EntityRef, Function, FunctionId, Global, GlobalId, Linkage, Module, Op, Signature};
use std::collections::HashMap;
use std::fmt;

// A record refers to others by their positions in these tables.
static FUNCTIONS: Table = Table(include_bytes!(concat!(env!("OUT_DIR"), "/functions.bin")));
static GLOBALS: Table = Table(include_bytes!(concat!(env!("OUT_DIR"), "/globals.bin")));

/// A module declares a built-in function that the library lacks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownBuiltin {
    name: String,
}

impl fmt::Display for UnknownBuiltin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "there is no built-in function '{}'", self.name)
    }
}

impl std::error::Error for UnknownBuiltin {}

/// Of the function with this symbol, for a front end that has no declarations. Its body is not decoded.
pub fn signature(symbol: &str) -> Option<Signature> {
    let (_name, _linkage, signature): (String, Linkage, _) = FUNCTIONS.get(FUNCTIONS.position(symbol)?);
    Some(signature)
}

/// Defines each built-in function that the module only declares, and adds the functions and globals that those use.
pub fn link(module: &mut Module) -> Result<(), UnknownBuiltin> {
    let mut imports = Imports::default();
    for (id, function) in &mut module.functions {
        if function.linkage == Linkage::Builtin && function.body.is_none() {
            let position =
                FUNCTIONS.position(&function.name).ok_or_else(|| UnknownBuiltin { name: function.name.clone() })?;
            *function = Function { location: function.location, ..FUNCTIONS.get(position) };
            imports.functions.insert(FunctionId::new(position), id);
            imports.unresolved.push(id);
        }
    }
    while let Some(id) = imports.unresolved.pop() {
        imports.resolve(module, id);
    }
    Ok(())
}

/// Where the library's functions and globals are in the module.
#[derive(Default)]
struct Imports {
    functions: HashMap<FunctionId, FunctionId>,
    globals: HashMap<GlobalId, GlobalId>,
    /// Functions of the module whose bodies still use the library's numbering.
    unresolved: Vec<FunctionId>,
}

impl Imports {
    fn resolve(&mut self, module: &mut Module, id: FunctionId) {
        let mut body = module.functions[id].body.take();
        for instruction in body.iter_mut().flat_map(|body| body.values.values_mut()) {
            match &mut instruction.op {
                Op::Call(callee) | Op::CallEachLane(callee) => *callee = self.function(module, *callee),
                Op::GlobalAddress(global) => *global = self.global(module, *global),
                _ => {}
            }
        }
        module.functions[id].body = body;
    }

    fn function(&mut self, module: &mut Module, original: FunctionId) -> FunctionId {
        *self.functions.entry(original).or_insert_with(|| {
            let id = module.functions.push(FUNCTIONS.get(original.index()));
            self.unresolved.push(id);
            id
        })
    }

    fn global(&mut self, module: &mut Module, original: GlobalId) -> GlobalId {
        *self.globals.entry(original).or_insert_with(|| {
            let global: Global = GLOBALS.get(original.index());
            debug_assert!(global.initialiser.iter().all(|data| data.addresses.is_empty()), "tables hold no pointers");
            module.globals.push(global)
        })
    }
}
