//! A kernel's twin. It takes each pointer's extent, offset and shadow as further arguments, and calls the checked copy.

use super::tracked::Tracked;
use super::writer::Writer;
use super::{Program, globals_named, place};
use crate::protocol::{Extent, Hook, ObjectId, Traits};
use crate::usage::{Conduct, Fate, fate_in_blocks};
use crate::{CheckedKernel, Kind, Usage};
use cranecl_ir::*;
use std::collections::BTreeSet;

pub fn add_twin(program: &mut Program, module: &mut Module, id: FunctionId) {
    let (function, kinds) = (&module.functions[id], program.catalogue.kinds);
    let info = function.kernel.clone().expect("it is a kernel");
    let (mut twin_info, mut params) = (info.clone(), function.signature.params.clone());
    for (param, &ty) in info.params.iter().zip(&function.signature.params) {
        let (words, shadow) = match param.kind {
            _ if !kinds.follow_pointers() => continue,
            ParamKind::Pointer(space) => (if space == AddressSpace::Local { 1 } else { 2 }, (param.kind, ty)),
            ParamKind::Image(..) => {
                (1, (ParamKind::Pointer(AddressSpace::Global), Type::pointer(AddressSpace::Global)))
            }
            _ => continue,
        };
        let words = std::iter::repeat_n((ParamKind::Value { bytes: 8 }, Type::I64), words);
        for (kind, ty) in words.chain(program.checks(Kind::Uninit).then_some(shadow)) {
            twin_info.params.push(KernelParam { kind, ..param.clone() });
            params.push(ty);
        }
    }
    let has_local_params = info.params.iter().any(|param| param.kind == ParamKind::Pointer(AddressSpace::Local));
    let conduct = program.effects[id].conduct | if has_local_params { Conduct::IN_GROUPS } else { Conduct::empty() };
    let objects = Vec::from_iter(info.params.iter().map(|param| {
        let space = if let ParamKind::Pointer(space) = param.kind { space } else { AddressSpace::Constant };
        program.catalogue.add_object(format!("the argument '{}'", param.name), space)
    }));
    let body = twin_body(program, module, id, &params, &objects, conduct);

    let effects = &program.effects[id];
    let in_children =
        if conduct.contains(Conduct::ENQUEUES) { fate_in_blocks(module, &program.effects) } else { Fate::empty() };
    let usage = info.params.iter().enumerate().map(|(index, param)| match param.kind {
        ParamKind::Image(_, access) => {
            Usage { reads: access != ImageAccess::WriteOnly, writes: access != ImageAccess::ReadOnly }
        }
        ParamKind::Pointer(AddressSpace::Constant) => {
            Usage { writes: false, ..effects.usage(index, true, in_children) }
        }
        _ => effects.usage(index, param.is_const, in_children),
    });
    let usage = Vec::from_iter(usage);
    let may_write = |(index, param): (usize, &KernelParam)| match param.kind {
        ParamKind::Image(..) => usage[index].writes,
        _ => effects.may_write(index),
    };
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
        may_write: info.params.iter().enumerate().map(may_write).collect(),
        usage,
        written: (!effects.recalled.contains(Fate::WRITTEN)).then(|| effects.written.clone()),
        conduct,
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
        written: None,
        conduct: Conduct::empty(),
        info,
    }
}

fn twin_body(
    program: &Program,
    module: &Module,
    id: FunctionId,
    params: &[Type],
    objects: &[ObjectId],
    conduct: Conduct,
) -> Body {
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
            ParamKind::Image(..) => {
                argument.extent = extras.next().unwrap_or(argument.extent);
                if program.checks(Kind::Uninit) {
                    let shadow = extras.next().expect("it has a shadow");
                    argument.shadow = out.cast(CastOp::Bitcast, out.type_of(value), shadow);
                }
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
    let kinds = program.catalogue.kinds;
    out.item = if conduct.is_independent() { out.global_item() } else { out.local_item() };
    out.synchronises = out.constant(Type::BOOL, (kinds.follow_races() && conduct.synchronises()).into());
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
