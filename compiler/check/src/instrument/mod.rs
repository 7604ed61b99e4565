//! Makes checked copies of a module's functions.
//!
//! A copy computes all that the original does, and more beside each value (`tracked`): for a pointer, where it is in
//! which object; for any value, which of its bits were never written (`poison`).

mod access;
mod calls;
mod function;
mod groups;
mod kernel;
mod operands;
mod pointers;
mod poison;
mod tracked;
mod writer;

use crate::protocol::{Extent, PlaceId};
use crate::usage::{AllEffects, find_effects};
use crate::{Catalogue, Kind, Kinds, Place};
use cranecl_ir::*;
use rustc_hash::FxHashMap;

/// Adds a twin for each kernel. All that kernels reach must be defined, with no recursion.
pub fn instrument(module: &mut Module, kinds: Kinds) -> Catalogue {
    let is_kernel = |function: &Function| function.kernel.is_some() && function.body.is_some();
    let kernels = Vec::from_iter(module.functions.iter().filter(|(_, function)| is_kernel(function)).map(|(id, _)| id));
    let order = callees_first(module, kernels.iter().copied()).expect("there is no recursion");
    let effects = find_effects(module, &order);
    let mut program = Program {
        catalogue: Catalogue::new(kinds),
        place_ids: FxHashMap::default(),
        copies: SecondaryMap::new(),
        globals: SecondaryMap::new(),
        effects,
    };
    program.add_globals(module, &kernels);
    let wanted = program.wanted(module, &order);
    for id in order.into_iter().filter(|&id| wanted[id]) {
        let copy = function::checked_copy(&mut program, module, id);
        program.copies[id] = Some(module.functions.push(copy));
    }
    for id in kernels {
        kernel::add_twin(&mut program, module, id);
    }
    program.catalogue
}

/// What the copies of a module's functions share.
struct Program {
    catalogue: Catalogue,
    effects: AllEffects,
    place_ids: FxHashMap<Location, PlaceId>,
    /// Absent for the built-in functions that are called as they are.
    copies: SecondaryMap<FunctionId, Option<FunctionId>>,
    /// Each variable's extent and shadow.
    globals: SecondaryMap<GlobalId, (Extent, Option<GlobalId>)>,
}

impl Program {
    fn checks(&self, kind: Kind) -> bool {
        self.catalogue.kinds.contains(kind)
    }

    fn add_globals(&mut self, module: &mut Module, kernels: &[FunctionId]) {
        let shadow = |space, bytes, fill: Vec<u8>| Global {
            name: "shadow".into(),
            linkage: Linkage::Internal,
            space,
            bytes,
            align: 128,
            initialiser: Some(Initialiser { bytes: fill, addresses: Vec::new() }),
        };
        let originals = Vec::from_iter(module.globals.keys());
        if self.checks(Kind::Uninit) {
            let params = kernels.iter().flat_map(|&id| &module.functions[id].kernel).flat_map(|info| &info.params);
            let aggregates = params.filter_map(|param| match param.kind {
                ParamKind::Aggregate { bytes, .. } => Some(bytes.into()),
                _ => None,
            });
            let constants = module.globals.values().filter(|global| global.space != AddressSpace::Local);
            let bytes = constants.map(|global| global.bytes).chain(aggregates).max().unwrap_or(0);
            let ones = shadow(AddressSpace::Constant, bytes, vec![u8::MAX; bytes as usize]);
            self.catalogue.written = Some(module.globals.push(ones));
        }
        for id in originals {
            let Global { ref name, space, bytes, .. } = module.globals[id];
            let object = self.catalogue.add_variable(name, space);
            self.globals[id] = if space == AddressSpace::Local {
                let shadow = self.checks(Kind::Uninit).then(|| module.globals.push(shadow(space, bytes, Vec::new())));
                (Extent::new(object, bytes, Extent::MAY_RACE), shadow)
            } else {
                let extent = Extent::new(object, bytes, Extent::NO_WRITES);
                self.catalogue.constants.push((id, extent));
                (extent, self.catalogue.written)
            };
        }
    }

    /// The functions that get a copy: the program's own, and the built-in ones that checks must see into.
    fn wanted(&self, module: &Module, callees_first: &[FunctionId]) -> SecondaryMap<FunctionId, bool> {
        let mut wanted = SecondaryMap::new();
        for &id in callees_first.iter().rev() {
            wanted[id] |= !is_library(&module.functions[id]);
            let Some(body) = module.functions[id].body.as_ref().filter(|_| wanted[id]) else { continue };
            for value in body.instructions() {
                if let Op::Call(callee) = body[value].op {
                    wanted[callee] |= calls::needs_copy(self, module, callee);
                }
            }
        }
        wanted
    }

    fn place_id(&mut self, module: &Module, body: &Body, location: Location) -> PlaceId {
        *self.place_ids.entry(location).or_insert_with(|| self.catalogue.add_place(place(module, body, location)))
    }
}

fn is_library(function: &Function) -> bool {
    function.linkage == Linkage::Builtin || function.location.is_none()
}

/// A function's name without its parameter types.
fn plain_name(function: &Function) -> &str {
    function.name.split('(').next().unwrap_or_default()
}

fn place(module: &Module, body: &Body, Location { file, line, column }: Location) -> Place {
    let text = body.notes.as_ref().and_then(|notes| notes.lines.get(&line.get()));
    Place { file: module.files[file].clone(), line: line.get(), column, text: text.cloned().unwrap_or_default() }
}
