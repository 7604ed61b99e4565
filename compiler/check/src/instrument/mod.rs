//! Makes checked copies of a module's functions.
//!
//! A copy computes all that the original does, and more beside each value (`tracked`): for a pointer, where it is in
//! which object; for any value, which of its bits were never written (`poison`).

mod access;
mod calls;
mod function;
mod groups;
mod guard;
mod holders;
mod images;
mod kernel;
mod lanes;
mod numbers;
mod operands;
mod ordering;
mod paths;
mod pointers;
mod poison;
mod shadow;
mod tracked;
mod writer;

pub(crate) use calls::takes_image;
pub(crate) use ordering::ORDERS;

use crate::finding::internal_error;
use crate::protocol::{Extent, PlaceId, Traits};
use crate::usage::{AllEffects, find_effects, is_recall};
use crate::{Catalogue, Kind, Kinds, Place};
use cranecl_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Adds a twin for each kernel. All that kernels reach must be defined, with no recursion.
///
/// If that fails, the kernels run as they are and each launch says so. A failed build might pass unnoticed, as many
/// applications then fall back to other code.
pub fn instrument(module: &mut Module, kinds: Kinds) -> Catalogue {
    let is_kernel = |function: &Function| function.kernel.is_some() && function.body.is_some();
    let kernels = Vec::from_iter(module.functions.iter().filter(|(_, function)| is_kernel(function)).map(|(id, _)| id));
    let failure = match catch_unwind(AssertUnwindSafe(|| add_twins(module, &kernels, kinds))) {
        Ok(catalogue) if catalogue.failure.is_none() => return catalogue,
        Ok(catalogue) => catalogue.failure,
        Err(panic) => Some(internal_error(&*panic)),
    };
    let kernels = kernels.into_iter().map(|id| (id, kernel::unchecked(module, id))).collect();
    Catalogue { kernels, failure, ..Catalogue::new(Kinds::default()) }
}

fn add_twins(module: &mut Module, kernels: &[FunctionId], kinds: Kinds) -> Catalogue {
    let order = callees_first(module, kernels.iter().copied()).expect("there is no recursion");
    let mut program = Program {
        catalogue: Catalogue::new(kinds),
        effects: find_effects(module, &order),
        place_ids: FxHashMap::default(),
        copies: SecondaryMap::new(),
        globals: SecondaryMap::new(),
        recalls: false,
        has_holders: false,
        sites: 0,
        pixel_bytes: order.iter().copied().find(|&id| module.functions[id].role == Some(Role::PixelBytes)),
    };
    let wanted = program.wanted(module, &order);
    let recalls = |body: &Body| body.instructions().any(|value| is_recall(body, value));
    program.recalls = wanted.iter().flat_map(|&id| &module.functions[id].body).any(recalls);
    let has_holders = |body: &Body| holders::find_holders(body).values().any(|&holds| holds);
    program.has_holders = program.recalls
        && kinds.follow_pointers()
        && wanted.iter().flat_map(|&id| &module.functions[id].body).any(has_holders);
    program.add_globals(module, kernels);
    for id in wanted {
        let copy = function::checked_copy(&mut program, module, id);
        program.copies[id] = Some(module.functions.push(copy));
    }
    kernels.iter().for_each(|&id| kernel::add_twin(&mut program, module, id));
    if cfg!(debug_assertions) {
        verify(module).unwrap_or_else(|error| panic!("checked code is invalid: {error}"));
    }
    program.catalogue
}

/// A variable that is not private, as checked code has it.
#[derive(Clone, Copy)]
struct CheckedGlobal {
    id: GlobalId,
    extent: Extent,
    shadow: Option<GlobalId>,
}

/// What the copies of a module's functions share.
struct Program {
    catalogue: Catalogue,
    effects: AllEffects,
    place_ids: FxHashMap<Location, PlaceId>,
    /// Absent for the built-in functions that are called as they are.
    copies: SecondaryMap<FunctionId, Option<FunctionId>>,
    globals: SecondaryMap<GlobalId, Option<CheckedGlobal>>,
    /// Whether any pointer comes out of memory or an integer. If none does, the host need not hear of those that go in.
    recalls: bool,
    has_holders: bool,
    /// How many calls and barriers have been numbered. Their places may be the same, or absent.
    sites: u64,
    pixel_bytes: Option<FunctionId>,
}

impl Program {
    fn checks(&self, kind: Kind) -> bool {
        self.catalogue.kinds.contains(kind)
    }

    fn global(&self, original: GlobalId) -> CheckedGlobal {
        self.globals[original].expect("all have been added")
    }

    /// The room after a variable, so that a pointer just past it is not also one to the next.
    fn gap(&self) -> u64 {
        self.recalls.into()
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
        let mut written_variables = None;
        if self.checks(Kind::Uninit) {
            let params = kernels.iter().flat_map(|&id| &module.functions[id].kernel).flat_map(|info| &info.params);
            let aggregates = params.filter_map(|param| match param.kind {
                ParamKind::Aggregate { bytes, .. } => Some(bytes.into()),
                _ => None,
            });
            let sizes =
                |space| module.globals.values().filter(move |global| global.space == space).map(|global| global.bytes);
            let constants = sizes(AddressSpace::Constant).chain(aggregates).max().unwrap_or(0);
            let variables = sizes(AddressSpace::Global).max();
            let mut ones = |space, bytes| module.globals.push(shadow(space, bytes, vec![u8::MAX; bytes as usize]));
            self.catalogue.written = Some(ones(AddressSpace::Constant, constants));
            written_variables = variables.map(|bytes| ones(AddressSpace::Global, bytes));
        }
        let scratch = library_globals(module);
        for original in originals {
            let Global { ref name, space, bytes, .. } = module.globals[original];
            let object = self.catalogue.add_variable(name, space);
            let (mut id, extent) = (original, |traits| Extent::new(object, bytes, traits));
            let (extent, shadow) = if space == AddressSpace::Local {
                let shadow = self.checks(Kind::Uninit).then(|| module.globals.push(shadow(space, bytes, Vec::new())));
                if self.gap() > 0 && !scratch.contains(&id) {
                    id = module.globals.push(Global { bytes: bytes + self.gap(), ..module.globals[id].clone() });
                }
                self.catalogue.objects[object.0 as usize].local_bytes = (!scratch.contains(&original)).then_some(bytes);
                (extent(if scratch.contains(&original) { Traits::empty() } else { Traits::MAY_RACE }), shadow)
            } else {
                let (extent, shadow) = match space {
                    AddressSpace::Constant => (extent(Traits::NO_WRITES), self.catalogue.written),
                    _ => (extent(Traits::MAY_RACE), written_variables),
                };
                self.catalogue.variables.push((id, extent, shadow));
                (extent, shadow)
            };
            self.globals[original] = Some(CheckedGlobal { id, extent, shadow });
        }
    }

    /// The functions that get a copy: the program's own, and the built-in ones that checks must see into.
    fn wanted(&self, module: &Module, callees_first: &[FunctionId]) -> Vec<FunctionId> {
        let mut wanted = SecondaryMap::<_, bool>::new();
        for &id in callees_first.iter().rev() {
            wanted[id] |= !is_library(&module.functions[id]);
            let Some(body) = module.functions[id].body.as_ref().filter(|_| wanted[id]) else { continue };
            for value in body.instructions() {
                if let Op::Call(callee) = body[value].op {
                    wanted[callee] |= calls::needs_copy(self, module, callee);
                }
            }
        }
        callees_first.iter().copied().filter(|&id| wanted[id]).collect()
    }

    fn place_id(&mut self, module: &Module, body: &Body, location: Location) -> PlaceId {
        *self.place_ids.entry(location).or_insert_with(|| self.catalogue.add_place(place(module, body, location)))
    }
}

fn is_library(function: &Function) -> bool {
    function.linkage == Linkage::Builtin
}

fn globals_named(function: &Function) -> impl Iterator<Item = GlobalId> {
    let ops = function.body.iter().flat_map(|body| body.instructions().map(|value| body[value].op));
    ops.filter_map(|op| if let Op::GlobalAddress(global) = op { Some(global) } else { None })
}

fn library_globals(module: &Module) -> FxHashSet<GlobalId> {
    module.functions.values().filter(|function| is_library(function)).flat_map(globals_named).collect()
}

fn place(module: &Module, body: &Body, Location { file, line, column }: Location) -> Place {
    let text = body.notes.as_ref().and_then(|notes| notes.lines.get(&line.get()));
    Place { file: module.files[file].clone(), line: line.get(), column, text: text.cloned().unwrap_or_default() }
}
