//! The call graph: what kernels reach, and whether it can run. Errors are lines for the build log.

use crate::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// A cycle may be as long as the program; its start is enough to find it.
const MOST_CALLS_SHOWN: usize = 16;

impl Function {
    fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.body.iter().flat_map(|body| body.instructions().map(|value| &body[value]))
    }

    fn calls(&self) -> impl Iterator<Item = (FunctionId, Option<Location>)> {
        self.instructions().filter_map(|instruction| match instruction.op {
            Op::Call(callee) | Op::CallEachLane(callee) => Some((callee, instruction.location)),
            _ => None,
        })
    }
}

/// The roots and all that they reach, each function after those that it calls. Recursion is an error.
pub fn callees_first(module: &Module, roots: impl IntoIterator<Item = FunctionId>) -> Result<Vec<FunctionId>, String> {
    let mut order = Vec::new();
    let mut finished = FxHashMap::default();
    let mut roots = roots.into_iter().map(|root| (root, None));
    // Each function on the way down, with where it was called, and the calls that it has left.
    let mut path = Vec::new();
    let mut remaining_calls = Vec::new();
    loop {
        let call = remaining_calls.last_mut().map_or_else(|| roots.next(), Iterator::next);
        let Some((callee, location)) = call else {
            let Some((function, _)) = path.pop() else { return Ok(order) };
            remaining_calls.pop();
            finished.insert(function, true);
            order.push(function);
            continue;
        };
        match finished.get(&callee) {
            Some(true) => {}
            Some(false) => {
                path.push((callee, location));
                let start = path.iter().position(|&(function, _)| function == callee).unwrap_or(0);
                return Err(describe_cycle(module, &path[start..]));
            }
            None => {
                finished.insert(callee, false);
                path.push((callee, location));
                remaining_calls.push(module.functions[callee].calls());
            }
        }
    }
}

/// The cycle starts and ends with the same function.
fn describe_cycle(module: &Module, cycle: &[(FunctionId, Option<Location>)]) -> String {
    let name = |function: FunctionId| &module.functions[function].name;
    let (function, location) = cycle[cycle.len() - 1];
    let message = format!("recursion is not allowed in OpenCL C, but '{}' calls itself", name(function));
    let mut log = module.log_line(location, "error", &message);
    if cycle.len() > 2 {
        for (&(caller, _), &(callee, location)) in cycle.iter().zip(&cycle[1..]).take(MOST_CALLS_SHOWN) {
            log += &module.log_line(location, "note", &format!("'{}' calls '{}'", name(caller), name(callee)));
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
