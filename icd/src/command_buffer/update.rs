//! `clUpdateMutableCommandsKHR`. It works on copies, so that an error changes nothing and no callback meets a lock.

use super::CommandBuffer;
use super::dispatch::{Dispatch, Fields, MutableCommand};
use crate::boundary::*;
use crate::kernel::{argument, pointers};
use cranecl_runtime::{PointerSet, lock};
use opencl_sys::*;
use std::sync::Arc;

type Config = cl_mutable_dispatch_config_khr;

pub fn update(
    buffer: Handle<CommandBuffer>,
    (types, configs): (List<cl_command_buffer_update_type_khr>, List<In<Config>>),
) -> Result<()> {
    let buffer = buffer.get()?;
    ensure(buffer.is_mutable && lock(&buffer.state).is_finalised, CL_INVALID_OPERATION)?;
    ensure(types.optional()?.all(|each| each == CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR), CL_INVALID_VALUE)?;
    let configs: Vec<_> = configs.optional()?.map(In::get).collect::<Option<_>>().ok_or(CL_INVALID_VALUE)?;
    while !try_update(&buffer, &configs)? {}
    Ok(())
}

/// Gives up if another thread has changed one of the commands meanwhile.
fn try_update(buffer: &Ref<CommandBuffer>, configs: &[Config]) -> Result<bool> {
    let step = |config: &Config| Handle::<MutableCommand>::new(config.command as usize).get().ok()?.step_in(buffer);
    let order = configs.iter().enumerate().map(|(index, config)| Some((step(config)?, index)));
    let mut order: Vec<_> = order.collect::<Option<_>>().ok_or(MutableCommand::INVALID)?;
    order.sort_unstable();
    let mut changes = Vec::new();
    // A command is judged once all its changes are made.
    for own in order.chunk_by(|(a, _), (b, _)| a == b) {
        let (step, state) = (own[0].0, lock(&buffer.state));
        let (queue, old) = (state.recording.step(step).0, state.entries[step].dispatch.clone());
        drop(state);
        let old = old.ok_or(MutableCommand::INVALID)?;
        let mut draft = Dispatch::clone(&old);
        own.iter().try_for_each(|&(_, index)| apply(&configs[index], &mut draft))?;
        let work = draft.work_on(&buffer.queues[queue].device)?;
        changes.push((step, queue, old, Some(Arc::new(draft)), work));
    }
    let state = &mut *lock(&buffer.state);
    let is_current = |step: usize, old| state.entries[step].dispatch.as_ref().is_some_and(|now| Arc::ptr_eq(now, old));
    if !changes.iter().all(|(step, _, old, ..)| is_current(*step, old)) {
        return Ok(false);
    }
    // What is replaced stays in `changes`, which outlives the lock.
    for (step, queue, _, dispatch, work) in &mut changes {
        std::mem::swap(&mut state.entries[*step].dispatch, dispatch);
        *work = state.recording.replace(*step, *queue, work.take());
    }
    Ok(true)
}

#[expect(unsafe_code, reason = "the application's pointers are inside structures here")]
fn apply(config: &Config, draft: &mut Dispatch) -> Result<()> {
    let dimensions = draft.request.dimensions;
    ensure(config.work_dim == 0 || config.work_dim == dimensions, CL_INVALID_OPERATION)?;
    let sizes = (dimensions, config.global_work_offset, config.global_work_size, config.local_work_size);
    // SAFETY: the application gave as many sizes as the launch has dimensions, and each list with its length.
    let ((offset, global, local), values, addresses, facts) = unsafe {
        (
            <(List<usize>, List<usize>, List<usize>)>::from_c(sizes),
            List::<cl_mutable_dispatch_arg_khr>::from_c((config.num_args, config.arg_list)),
            List::<cl_mutable_dispatch_arg_khr>::from_c((config.num_svm_args, config.arg_svm_list)),
            List::<cl_mutable_dispatch_exec_info_khr>::from_c((config.num_exec_infos, config.exec_info_list)),
        )
    };
    let mut changed = Fields::empty();
    changed.set(Fields::OFFSET, !offset.is_null());
    changed.set(Fields::GLOBAL_SIZE, !global.is_null());
    changed.set(Fields::LOCAL_SIZE, !local.is_null());
    changed.set(Fields::ARGUMENTS, values.count() > 0 || addresses.count() > 0);
    changed.set(Fields::EXEC_INFO, facts.count() > 0);
    ensure(draft.fields.contains(changed), CL_INVALID_OPERATION)?;
    draft.request = draft.request.with(offset, global, local);
    for value in values.optional()? {
        // SAFETY: these two are as for `clSetKernelArg`.
        argument::set_in(&draft.own, value.arg_index, unsafe { Bytes::from_c((value.arg_size, value.arg_value)) })?;
    }
    for address in addresses.optional()? {
        pointers::set(&draft.own, PointerSet::Virtual, address.arg_index, address.arg_value as usize)?;
    }
    for fact in facts.optional()? {
        // SAFETY: these two are as for `clSetKernelExecInfo`.
        let value = unsafe { Bytes::from_c((fact.param_value_size, fact.param_value)) };
        pointers::set_indirect_in(&draft.own, fact.param_name, value)?;
    }
    Ok(())
}
