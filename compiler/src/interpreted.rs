//! Runs work-groups in the interpreter, on the front end's IR as it is.

use crate::arguments::ArgumentBlock;
use crate::output::Output;
use crate::workspace::Thread;
use crate::{Kernel, LaunchError};
use cranecl_check::Checker;
use cranecl_ir::{AddressSpace, Interpreter, NdRange, ParamKind, Trap};

/// # Safety
/// As for [`crate::Launch::run`].
pub(crate) unsafe fn run_groups(
    kernel: &Kernel,
    range: &NdRange,
    groups: impl Iterator<Item = [u64; 3]>,
    block: &ArgumentBlock,
    output: &Output,
    checker: Option<&Checker>,
    thread: &mut Thread,
) -> Result<(), LaunchError> {
    let module = kernel.shared.program.module();
    let locals = &kernel.summary().local_variables;
    let padded = locals.iter().map(|&local| module.globals[local].bytes + u64::from(module.globals[local].align));
    let arena = thread.workspace.arena(block.local_bytes, padded.sum(), 128)? as u64;
    let mut addresses = kernel.shared.constants.addresses().clone();
    let locals_end = locals.iter().fold(arena, |free, &local| {
        addresses[local] = free.next_multiple_of(module.globals[local].align.into());
        addresses[local] + module.globals[local].bytes
    });

    let function = &module.functions[kernel.function];
    let params = function.kernel.iter().flat_map(|info| &info.params);
    let arguments: Vec<Vec<u64>> = (params.zip(&function.signature.params).zip(&kernel.layout.offsets))
        .map(|((param, ty), &offset)| {
            let bytes = &block.bytes()[offset..];
            let lanes = bytes.chunks(ty.scalar.bytes() as usize).take(ty.lanes.into());
            let lanes = lanes.map(|lane| lane.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)));
            match param.kind {
                ParamKind::Aggregate { .. } | ParamKind::Image(..) => vec![bytes.as_ptr() as u64],
                ParamKind::Pointer(AddressSpace::Local) => lanes.map(|offset| arena.wrapping_add(offset)).collect(),
                ParamKind::Value { .. } | ParamKind::Pointer(_) | ParamKind::Sampler => lanes.collect(),
            }
        })
        .collect();

    let sink = |text: &[u8]| output.append(text);
    let mut interpreter = Interpreter::new(module, &addresses)
        .with_sub_groups_of(kernel.sub_group_size())
        .with_local_memory(arena - block.local_bytes..locals_end + 1)
        .printing_to(&sink)
        .counting_in(thread.counters)
        .calling(kernel.host_function());
    let mut worker = checker.map(Checker::worker);
    for group in groups {
        // SAFETY: the caller keeps the arguments' memory alive, and the local memory is this thread's.
        let mut run = || unsafe { interpreter.run_group(kernel.function, range, group, &arguments) };
        let outcome = match &mut worker {
            Some(worker) => worker.run(group, run),
            None => run(),
        };
        outcome.map_err(|trap| match trap {
            Trap::OutOfMemory => LaunchError::OutOfMemory,
            other => LaunchError::Internal(other.to_string()),
        })?;
    }
    Ok(())
}
