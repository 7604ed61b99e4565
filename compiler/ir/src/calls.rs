//! The call graph: what kernels reach, and whether it can run. Errors are lines for the build log.

use crate::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// A cycle may be as long as the program; its start is enough to find it.
const MOST_CALLS_SHOWN: usize = 16;

impl Function {
    fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.body.iter().flat_map(|body| body.instructions().map(|value| &body[value]))
    }
}

impl Body {
    /// One for each call.
    pub fn callees(&self) -> impl Iterator<Item = FunctionId> + '_ {
        self.instructions().filter_map(|value| self[value].op.callee())
    }
}

/// The roots and all that they reach, each function after those that it calls. The error is a cycle of calls, which
/// starts and ends with the same function.
pub fn order_calls<Callees: IntoIterator<Item = FunctionId>>(
    roots: impl IntoIterator<Item = FunctionId>,
    mut callees_of: impl FnMut(FunctionId) -> Callees,
) -> Result<Vec<FunctionId>, Vec<FunctionId>> {
    let mut order = Vec::new();
    let mut finished = FxHashMap::default();
    let mut roots = roots.into_iter();
    // Each function on the way down, and the calls that it has left.
    let mut path: Vec<(FunctionId, Callees::IntoIter)> = Vec::new();
    loop {
        let Some(callee) = path.last_mut().map_or_else(|| roots.next(), |(_, calls)| calls.next()) else {
            let Some((function, _)) = path.pop() else { return Ok(order) };
            finished.insert(function, true);
            order.push(function);
            continue;
        };
        match finished.get(&callee) {
            Some(true) => {}
            Some(false) => {
                let callers = path.iter().map(|&(function, _)| function);
                return Err(callers.skip_while(|&function| function != callee).chain([callee]).collect());
            }
            None => {
                finished.insert(callee, false);
                path.push((callee, callees_of(callee).into_iter()));
            }
        }
    }
}

/// [`order_calls`] of a module's own bodies. Recursion is an error.
pub fn callees_first(module: &Module, roots: impl IntoIterator<Item = FunctionId>) -> Result<Vec<FunctionId>, String> {
    order_calls(roots, |function| module.functions[function].body.iter().flat_map(Body::callees))
        .map_err(|cycle| describe_cycle(module, &cycle))
}

fn describe_cycle(module: &Module, cycle: &[FunctionId]) -> String {
    let name = |function: FunctionId| &module.functions[function].name;
    let place = |caller: FunctionId, callee: FunctionId| {
        module.functions[caller].instructions().find(|call| call.op.callee() == Some(callee))?.location
    };
    let message = format!("recursion is not allowed in OpenCL C, but '{}' calls itself", name(cycle[0]));
    let mut log = module.log_line(place(cycle[cycle.len() - 2], cycle[0]), "error", &message);
    if cycle.len() > 2 {
        for &[caller, callee] in cycle.array_windows().take(MOST_CALLS_SHOWN) {
            let note = format!("'{}' calls '{}'", name(caller), name(callee));
            log += &module.log_line(place(caller, callee), "note", &note);
        }
    }
    log
}

/// Checks that all that the kernels reach is defined, built-in functions aside, and that none of it is recursive.
pub fn check_executable(module: &Module) -> Result<(), String> {
    let kernels = module.functions.iter().filter(|(_, function)| function.kernel.is_some() && function.body.is_some());
    let mut log = String::new();
    let mut undefined = |name: &str, location| {
        log += &module.log_line(location, "error", &format!("undefined reference to '{name}'"));
    };
    let mut uses = Vec::new();
    for id in callees_first(module, kernels.map(|(id, _)| id))? {
        let function = &module.functions[id];
        if function.body.is_none() && function.linkage != Linkage::Builtin {
            undefined(&function.name, function.location);
        }
        uses.extend(function.instructions().filter_map(|instruction| match instruction.op {
            Op::GlobalAddress(global) => Some((global, instruction.location)),
            _ => None,
        }));
    }
    uses.reverse();
    let mut seen = FxHashSet::default();
    while let Some((global, location)) = uses.pop() {
        match &module.globals[global].initialiser {
            _ if !seen.insert(global) => {}
            Some(initialiser) => uses.extend(initialiser.addresses.iter().map(|&(_, target)| (target, location))),
            None => undefined(&module.globals[global].name, location),
        }
    }
    if log.is_empty() { Ok(()) } else { Err(log) }
}
