//! In debug builds, checks the IR that each pass leaves.

use crate::emitter::param_types;
use crate::group::context::ARENA;
use cranecl_ir::*;
use rustc_hash::FxHashMap;

/// Calls may have gained the arena and the answers to queries as operands, the same in each call of a function.
#[track_caller]
pub fn verify(module: &Module, body: &Body) {
    if !cfg!(debug_assertions) {
        return;
    }
    let mut callees = FxHashMap::default();
    for call in body.instructions().map(|value| &body[value]) {
        let Some(callee) = call.op.callee() else { continue };
        callees.entry(callee).or_insert_with(|| {
            let mut signature = module.functions[callee].signature.clone();
            let added = call.args.len().saturating_sub(signature.params.len());
            signature.params.extend([ARENA].into_iter().chain(std::iter::repeat(Type::I64)).take(added));
            signature
        });
    }
    check(module, &callees, body);
}

/// Checks finished code, whose calls must fit the functions as they now are.
pub fn verify_together(module: &Module, entry: &Body, functions: &[(FunctionId, Body)]) {
    if cfg!(debug_assertions) {
        let bound = |(id, body): &(FunctionId, Body)| {
            (*id, Signature { params: param_types(body), ..module.functions[*id].signature.clone() })
        };
        let callees = functions.iter().map(bound).collect();
        functions.iter().map(|(_, body)| body).chain([entry]).for_each(|body| check(module, &callees, body));
    }
}

#[track_caller]
fn check(module: &Module, callees: &FxHashMap<FunctionId, Signature>, body: &Body) {
    let results = body.reverse_postorder().into_iter().find_map(|block| match &body[block].terminator {
        Terminator::Return(results) => Some(results.iter().map(|&result| body[result].ty).collect()),
        _ => None,
    });
    let signature = Signature { params: param_types(body), results: results.unwrap_or_default() };
    if let Err(error) = verify_body_calling(module, &|callee| callees.get(&callee), &signature, body) {
        panic!("{error}\n{body}");
    }
}
