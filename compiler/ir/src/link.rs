//! Joining modules into one. Errors are lines for the build log.

use crate::*;
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;

impl Module {
    /// The first function of this name.
    pub fn function_named(&self, name: &str) -> Option<FunctionId> {
        self.functions.iter().find(|(_, function)| function.name == name).map(|(id, _)| id)
    }

    /// One line of a build log, such as `a.cl:3:5: error: message`.
    pub fn log_line(&self, location: Option<Location>, severity: &str, message: &str) -> String {
        match location.and_then(|at| Some((self.files.get(at.file)?, at))) {
            Some((file, at)) => format!("{file}:{}:{}: {severity}: {message}\n", at.line, at.column),
            None => format!("{severity}: {message}\n"),
        }
    }
}

/// Makes one module of several, in which each declaration that one of them defines is replaced by that definition.
/// Other declarations stay, so the result can be linked again; [`check_executable`] refuses those that matter.
pub fn link(modules: Vec<Module>) -> Result<Module, String> {
    let mut whole = Module::default();
    let mut file_ids = FxHashMap::default();
    for mut module in modules {
        let mut file_id =
            |name: &String| *file_ids.entry(name.clone()).or_insert_with(|| whole.files.push(name.clone()));
        let files: Vec<FileId> = module.files.values().map(&mut file_id).collect();
        let (functions, globals) = (whole.functions.len(), whole.globals.len());
        let moved_function = |id: FunctionId| FunctionId::new(functions + id.index());
        renumber(&mut module, moved_function, |id| GlobalId::new(globals + id.index()), |id| files[id.index()]);
        move_counters(&mut module, whole.coverage.counters);
        whole.coverage.append(module.coverage);
        module.functions.into_iter().for_each(|(_, function)| _ = whole.functions.push(function));
        module.globals.into_iter().for_each(|(_, global)| _ = whole.globals.push(global));
    }

    let mut log = String::new();
    let functions = resolve(&whole, &whole.functions, &mut log);
    let globals = resolve(&whole, &whole.globals, &mut log);
    if !log.is_empty() {
        return Err(log);
    }
    let functions = drop_replaced(&mut whole.functions, &functions);
    let globals = drop_replaced(&mut whole.globals, &globals);
    renumber(&mut whole, |id| functions[id.index()], |id| globals[id.index()], |id| id);
    Ok(whole)
}

/// What linking needs to know of a function or a global.
trait Symbol {
    fn name(&self) -> &str;
    fn linkage(&self) -> Linkage;
    fn is_defined(&self) -> bool;
    fn location(&self) -> Option<Location>;
    /// Whether code written for `declaration` can use this in its place.
    fn serves(&self, declaration: &Self) -> bool;
    /// Whether its own module goes on using this definition, though another has the same name.
    fn stays(&self) -> bool;

    /// Of the symbols that share a name, the first with the highest rank serves the declarations.
    fn rank(&self) -> (bool, bool) {
        (self.is_defined(), self.is_defined() && self.linkage() == Linkage::External)
    }
}

impl Symbol for Function {
    fn name(&self) -> &str {
        &self.name
    }

    fn linkage(&self) -> Linkage {
        self.linkage
    }

    fn is_defined(&self) -> bool {
        self.body.is_some()
    }

    fn location(&self) -> Option<Location> {
        self.location
    }

    fn serves(&self, declaration: &Self) -> bool {
        self.signature == declaration.signature
    }

    fn stays(&self) -> bool {
        self.is_defined() && self.linkage != Linkage::Builtin
    }
}

impl Symbol for Global {
    fn name(&self) -> &str {
        &self.name
    }

    fn linkage(&self) -> Linkage {
        self.linkage
    }

    fn is_defined(&self) -> bool {
        self.initialiser.is_some()
    }

    fn location(&self) -> Option<Location> {
        None
    }

    fn serves(&self, declaration: &Self) -> bool {
        self.space == declaration.space && self.bytes >= declaration.bytes
    }

    /// All modules share one inline variable.
    fn stays(&self) -> bool {
        self.is_defined() && self.linkage == Linkage::External
    }
}

/// For each symbol, the one that takes its place, which may be itself.
fn resolve<Id: EntityRef, S: Symbol>(module: &Module, symbols: &PrimaryMap<Id, S>, log: &mut String) -> Vec<Id> {
    let mut complain = |symbol: &S, problem: &str, other: &S| {
        *log += &module.log_line(symbol.location(), "error", &format!("'{}' {problem}", symbol.name()));
        if other.location().is_some() {
            *log += &module.log_line(other.location(), "note", "the other one is here");
        }
    };
    let key = |id: Id| (symbols[id].name(), symbols[id].linkage() == Linkage::Builtin);
    let mut best = FxHashMap::default();
    for (id, symbol) in symbols.iter().filter(|(_, symbol)| symbol.linkage() != Linkage::Internal) {
        match best.entry(key(id)) {
            Entry::Vacant(entry) => _ = entry.insert(id),
            Entry::Occupied(mut entry) if symbol.rank() > symbols[*entry.get()].rank() => _ = entry.insert(id),
            Entry::Occupied(entry) if symbol.rank() == (true, true) => {
                complain(symbol, "is defined more than once", &symbols[*entry.get()]);
            }
            Entry::Occupied(_) => {}
        }
    }
    let replacement = |(id, symbol): (Id, &S)| {
        if symbol.linkage() == Linkage::Internal || symbol.stays() {
            return id;
        }
        let chosen = best[&key(id)];
        match (symbols[chosen].serves(symbol), symbols[chosen].is_defined()) {
            (true, _) => return chosen,
            (false, true) => complain(symbol, "is declared with a type other than its definition's", &symbols[chosen]),
            (false, false) => {}
        }
        id
    };
    symbols.iter().map(replacement).collect()
}

/// Removes the symbols that others replace, and gives every old id's new one.
fn drop_replaced<Id: EntityRef, S>(symbols: &mut PrimaryMap<Id, S>, replacements: &[Id]) -> Vec<Id> {
    let mut new_ids = replacements.to_vec();
    for (id, symbol) in std::mem::take(symbols) {
        if replacements[id.index()] == id {
            new_ids[id.index()] = symbols.push(symbol);
        }
    }
    replacements.iter().map(|kept| new_ids[kept.index()]).collect()
}

fn move_counters(module: &mut Module, distance: u32) {
    let bodies = module.functions.values_mut().filter(|_| distance > 0).flat_map(|function| &mut function.body);
    for instruction in bodies.flat_map(|body| body.values.values_mut()) {
        if let Op::Count(counter) = &mut instruction.op {
            *counter += distance;
        }
    }
}

fn renumber(
    module: &mut Module,
    function_id: impl Fn(FunctionId) -> FunctionId,
    global_id: impl Fn(GlobalId) -> GlobalId,
    file_id: impl Fn(FileId) -> FileId,
) {
    let relocate = |location: &mut Option<Location>| location.iter_mut().for_each(|at| at.file = file_id(at.file));
    for initialiser in module.globals.values_mut().filter_map(|global| global.initialiser.as_mut()) {
        initialiser.addresses.iter_mut().for_each(|(_, target)| *target = global_id(*target));
    }
    for function in module.functions.values_mut() {
        relocate(&mut function.location);
        function.kernel.iter_mut().flat_map(|info| &mut info.block).for_each(|block| block.tag = global_id(block.tag));
        let Some(body) = &mut function.body else { continue };
        body.blocks.values_mut().for_each(|block| relocate(&mut block.location));
        for instruction in body.values.values_mut() {
            relocate(&mut instruction.location);
            match &mut instruction.op {
                Op::Call(callee) | Op::CallEachLane(callee) => *callee = function_id(*callee),
                Op::GlobalAddress(global) => *global = global_id(*global),
                _ => {}
            }
        }
    }
}
