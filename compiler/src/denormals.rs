//! Flushes `float` denormals, for a device that has none.
//!
//! Each operation of the program's own gets its operands and its result flushed to zero, with their signs. A call of a
//! built-in function counts as one operation if it computes with floats. Loads, stores and the like keep all bits, as
//! on GPUs. The processor's own mode would flush `double` too, and would differ between hosts and tiers.

use cranecl_ir::*;
use std::collections::{HashMap, HashSet};

const SIGN: u64 = 1 << 31;
const EXPONENT: u64 = 0xff << 23;

/// Takes a module with the built-in functions that it calls.
pub fn flush_denormals(module: &mut Module) {
    let mut computing = HashSet::new();
    let library = module.functions.iter().filter(|(_, function)| function.linkage == Linkage::Builtin);
    for id in callees_first(module, library.map(|(id, _)| id)).expect("the library has no recursion") {
        let body = module.functions[id].body.as_ref();
        if body.is_some_and(|body| body.instructions().any(|value| computes(body, value, &computing))) {
            computing.insert(id);
        }
    }
    let own = module.functions.values_mut().filter(|function| function.linkage != Linkage::Builtin);
    own.filter_map(|function| function.body.as_mut()).for_each(|body| flush_in(body, &computing));
}

fn is_float(body: &Body, value: Value) -> bool {
    body[value].ty.scalar == Scalar::F32
}

fn computes(body: &Body, value: Value, computing: &HashSet<FunctionId>) -> bool {
    match body[value].op {
        Op::Call(callee) => computing.contains(&callee),
        Op::Unary(UnaryOp::FNeg | UnaryOp::FAbs) | Op::Cast(CastOp::Bitcast) => false,
        Op::Unary(_) | Op::Binary(_) | Op::Fma | Op::Compare(_) | Op::Cast(_) => {
            is_float(body, value) || body[value].args.iter().any(|&operand| is_float(body, operand))
        }
        _ => false,
    }
}

fn flush_in(body: &mut Body, computing: &HashSet<FunctionId>) {
    let operations = HashSet::<Value>::from_iter(body.instructions().filter(|&value| computes(body, value, computing)));
    let (first_new, mut results) = (body.values.next_key(), HashMap::new());
    for block in body.blocks.keys() {
        let mut code = Vec::new();
        for value in std::mem::take(&mut body[block].instructions) {
            let is_operation = operations.contains(&value);
            for (index, operand) in body[value].args.clone().into_iter().enumerate() {
                if is_operation && is_float(body, operand) && !operations.contains(&operand) {
                    body[value].args[index] = flush(body, &mut code, operand, value);
                }
            }
            code.push(value);
            if is_operation && is_float(body, value) {
                results.insert(value, flush(body, &mut code, value, value));
            }
        }
        body[block].instructions = code;
    }
    let flushed = |value| results.get(&value).copied().unwrap_or(value);
    for (_, instruction) in body.values.iter_mut().take_while(|(value, _)| *value < first_new) {
        instruction.args.iter_mut().for_each(|operand| *operand = flushed(*operand));
    }
    body.blocks.values_mut().for_each(|block| block.terminator.map_uses(flushed));
}

/// Keeps only the sign where the exponent is zero. The new code has the place in the source of `operation`.
fn flush(body: &mut Body, code: &mut Vec<Value>, value: Value, operation: Value) -> Value {
    let (float, location) = (body[value].ty, body[operation].location);
    let word = float.with_scalar(Scalar::I32);
    let [sign, exponent, zero] = [SIGN, EXPONENT, 0].map(|bits| body.add_value(Op::Const(bits), word, &[], None));
    let mut emit = |op, ty, operands: &[Value]| *code.push_mut(body.add_value(op, ty, operands, location));
    let bits = emit(Op::Cast(CastOp::Bitcast), word, &[value]);
    let exponent = emit(Op::Binary(BinaryOp::And), word, &[bits, exponent]);
    let is_normal = emit(Op::Compare(Condition::Ne), float.with_scalar(Scalar::Bool), &[exponent, zero]);
    let all_if_normal = emit(Op::Cast(CastOp::SignExtend), word, &[is_normal]);
    let mask = emit(Op::Binary(BinaryOp::Or), word, &[all_if_normal, sign]);
    let kept = emit(Op::Binary(BinaryOp::And), word, &[bits, mask]);
    emit(Op::Cast(CastOp::Bitcast), float, &[kept])
}
