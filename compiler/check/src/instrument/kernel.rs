//! A kernel's twin. It takes each pointer's extent, offset and shadow as further arguments, and calls the checked copy.

use super::tracked::Tracked;
use super::writer::Writer;
use super::{Program, globals_named, place};
use crate::protocol::{Extent, Hook, ObjectId, Traits};
use crate::{CheckedKernel, Kind, Usage};
use cranecl_ir::*;
use std::collections::BTreeSet;

pub fn add_twin(program: &mut Program, module: &mut Module, id: FunctionId) {
    let (function, kinds) = (&module.functions[id], program.catalogue.kinds);
    let info = function.kernel.clone().expect("it is a kernel");
    let (mut twin_info, mut params) = (info.clone(), function.signature.params.clone());
    for (param, &ty) in info.params.iter().zip(&function.signature.params) {
        if let ParamKind::Pointer(space) = param.kind
            && kinds.follow_pointers()
        {
            let word = (KernelParam { kind: ParamKind::Value { bytes: 8 }, ..param.clone() }, Type::I64);
            let words = std::iter::repeat_n(word, if space == AddressSpace::Local { 1 } else { 2 });
            for (param, ty) in words.chain(program.checks(Kind::Uninit).then(|| (param.clone(), ty))) {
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

    let effects = &program.effects[id];
    let usage = info.params.iter().enumerate().map(|(index, param)| match param.kind {
        ParamKind::Image(_, access) => {
            Usage { reads: access != ImageAccess::WriteOnly, writes: access != ImageAccess::ReadOnly }
        }
        ParamKind::Pointer(AddressSpace::Constant) => Usage { writes: false, ..effects.usage(index, true) },
        _ => effects.usage(index, param.is_const),
    });
    let twin = Function {
        name: format!("twin {}", function.name),
        linkage: Linkage::Internal,
        signature: Signature { params, results: Vec::new() },
        inline: InlineHint::None,
        body: Some(body),
        kernel: Some(twin_info),
        location: function.location,
        role: None,
    };
    let kernel = CheckedKernel {
        twin: module.functions.push(twin),
        usage: usage.collect(),
        may_write: (0..info.params.len()).map(|index| effects.may_write(index)).collect(),
        has_atomics: effects.has_atomics,
        has_fences: effects.has_fences,
        objects,
        ..unchecked(module, id)
    };
    program.catalogue.kernels.insert(id, kernel);
}

/// A kernel that is its own twin.
pub fn unchecked(module: &Module, id: FunctionId) -> CheckedKernel {
    let Function { name, body, kernel, location, .. } = &module.functions[id];
    let info = kernel.clone().unwrap_or_default();
    CheckedKernel {
        twin: id,
        place: body.as_ref().zip(*location).map(|(body, at)| place(module, body, at)).unwrap_or_default(),
        usage: vec![Usage::default(); info.params.len()],
        name: name.clone(),
        objects: vec![ObjectId::NONE; info.params.len()],
        may_write: Vec::new(),
        has_atomics: false,
        has_fences: false,
        info,
    }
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
                if space != AddressSpace::Local {
                    argument.offset = extras.next().unwrap_or(argument.offset);
                }
                if program.checks(Kind::Uninit) {
                    argument.shadow = extras.next().expect("it has a shadow");
                }
                local_pointers.extend((space == AddressSpace::Local).then_some(argument));
            }
            ParamKind::Aggregate { bytes, .. } => {
                argument.extent = out.word(Extent::new(object, bytes.into(), Traits::empty()).0);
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
            local_pointers.push(out.start_of_global(program.global(global), Type::pointer(AddressSpace::Local)));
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
    let globals = reached.into_iter().flat_map(|function| globals_named(&module.functions[function]));
    globals.filter(|&global| module.globals[global].space == AddressSpace::Local).collect()
}
