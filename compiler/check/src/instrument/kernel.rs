//! A kernel's twin. It takes each pointer's extent and shadow as further arguments, and calls the checked copy.

use super::tracked::Tracked;
use super::writer::Writer;
use super::{Program, place};
use crate::protocol::{Extent, Hook, ObjectId};
use crate::{CheckedKernel, Kind, Usage};
use cranecl_ir::*;
use std::collections::BTreeSet;

pub fn add_twin(program: &mut Program, module: &mut Module, id: FunctionId) {
    let (function, kinds) = (&module.functions[id], program.catalogue.kinds);
    let info = function.kernel.clone().expect("it is a kernel");
    let (mut twin_info, mut params) = (info.clone(), function.signature.params.clone());
    for (param, &ty) in info.params.iter().zip(&function.signature.params) {
        if matches!(param.kind, ParamKind::Pointer(_)) && kinds.follow_pointers() {
            let extent = (KernelParam { kind: ParamKind::Value { bytes: 8 }, ..param.clone() }, Type::I64);
            for (param, ty) in std::iter::once(extent).chain(program.checks(Kind::Uninit).then(|| (param.clone(), ty)))
            {
                twin_info.params.push(param);
                params.push(ty);
            }
        }
    }
    let objects = Vec::from_iter(info.params.iter().map(|param| {
        let space = if let ParamKind::Pointer(space) = param.kind { space } else { AddressSpace::Constant };
        program.catalogue.add_object(format!("the argument '{}'", param.name), space)
    }));
    let body = twin_body(program, module, id, &params, &objects);

    let usage = info.params.iter().zip(&program.effects[id].usage).map(|(param, &usage)| match param.kind {
        ParamKind::Image(_, access) => {
            Usage { reads: access != ImageAccess::WriteOnly, writes: access != ImageAccess::ReadOnly }
        }
        _ => Usage { writes: usage.writes && param.kind != ParamKind::Pointer(AddressSpace::Constant), ..usage },
    });
    let (name, location) = (function.name.clone(), function.location);
    let kernel = CheckedKernel {
        usage: usage.collect(),
        place: function.body.as_ref().zip(location).map(|(body, at)| place(module, body, at)).unwrap_or_default(),
        twin: module.functions.push(Function {
            name: format!("twin {name}"),
            linkage: Linkage::Internal,
            signature: Signature { params, results: Vec::new() },
            inline: InlineHint::None,
            body: Some(body),
            kernel: Some(twin_info),
            location,
        }),
        has_atomics: program.effects[id].has_atomics,
        name,
        info,
        objects,
    };
    program.catalogue.kernels.insert(id, kernel);
}

fn twin_body(program: &Program, module: &Module, id: FunctionId, params: &[Type], objects: &[ObjectId]) -> Body {
    let mut out = Writer::new(program.catalogue.kinds, params);
    let values = out.body().params().to_vec();
    let mut extras = values[objects.len()..].iter().copied();
    let (mut arguments, mut local_pointers) = (Vec::new(), Vec::new());
    for ((param, &value), &object) in
        module.functions[id].kernel.iter().flat_map(|info| &info.params).zip(&values).zip(objects)
    {
        let mut argument = out.clean(value);
        match param.kind {
            ParamKind::Pointer(space) => {
                argument.extent = extras.next().unwrap_or(argument.extent);
                if program.checks(Kind::Uninit) {
                    argument.shadow = extras.next().expect("it has a shadow");
                }
                local_pointers.extend((space == AddressSpace::Local).then_some(argument));
            }
            ParamKind::Aggregate { bytes, .. } => {
                argument.extent = out.word(Extent::new(object, bytes.into(), 0).0);
                if let Some(written) = program.catalogue.written {
                    argument.shadow = out.emit(Op::GlobalAddress(written), out.type_of(value), &[]);
                }
            }
            _ => {}
        }
        arguments.push(argument);
    }
    if program.checks(Kind::Uninit) {
        for global in local_variables(module, id) {
            let ((extent, shadow), ty) = (program.globals[global], Type::pointer(AddressSpace::Local));
            local_pointers.push(out.start_of(Op::GlobalAddress(global), ty, extent, shadow.map(Op::GlobalAddress)));
        }
        forget_local_memory(&mut out, &local_pointers);
    }
    let path = out.word(0);
    out.call_copy(program.copies[id].expect("kernels are copied"), Type::VOID, &arguments, path);
    out.builder.terminate(Terminator::Return(Values::new()));
    out.builder.body
}

/// A group's first work-item starts before the others in every back end.
fn forget_local_memory(out: &mut Writer, pointers: &[Tracked]) {
    if pointers.is_empty() {
        return;
    }
    let item = out.local_item();
    let is_first = out.compare_constant(Condition::Eq, item, 0);
    out.when(is_first, true, |out| {
        for pointer in pointers {
            let bytes = out.binary_constant(BinaryOp::And, pointer.extent, Extent::BYTES);
            out.call_host(Hook::Fill, 0, &[pointer.shadow, bytes]);
        }
    });
}

fn local_variables(module: &Module, kernel: FunctionId) -> BTreeSet<GlobalId> {
    let reached = callees_first(module, [kernel]).expect("there is no recursion");
    let bodies = reached.into_iter().filter_map(|function| module.functions[function].body.as_ref());
    let globals = bodies.flat_map(|body| body.instructions().map(|value| body[value].op)).filter_map(|op| match op {
        Op::GlobalAddress(global) if module.globals[global].space == AddressSpace::Local => Some(global),
        _ => None,
    });
    globals.collect()
}
