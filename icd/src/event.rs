//! Events.

use crate::boundary::*;
use crate::context::Context;
use crate::queue::Queue;
use cranecl_runtime::{self as runtime, Failure, Stage, Status};
use opencl_sys::*;
use smallvec::SmallVec;
use std::ffi::c_void;
use std::sync::Arc;

pub struct Event {
    pub core: Arc<runtime::Event>,
    pub context: Ref<Context>,
    /// Absent in a user event.
    pub queue: Option<Ref<Queue>>,
    pub command_type: cl_command_type,
}

impl Kind for Event {
    const INVALID: cl_int = CL_INVALID_EVENT;
    const NAME: Option<&str> = Some("event");
}

fn status_code(status: Status) -> cl_int {
    match status {
        Ok(Stage::Queued) => CL_QUEUED,
        Ok(Stage::Submitted) => CL_SUBMITTED,
        Ok(Stage::Running) => CL_RUNNING,
        Ok(Stage::Complete) => CL_COMPLETE,
        Err(Failure::User(code)) => code,
        Err(Failure::Prerequisite) => CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
        Err(Failure::Command(error)) => Error::from(error).0,
    }
}

/// Reads a list that must not be empty.
pub fn list(events: List<Handle<Event>>) -> Result<SmallVec<[Ref<Event>; 4]>> {
    events.required()?.map(Handle::get).collect()
}

pub fn create_user(context: Handle<Context>) -> Result<Ref<Event>> {
    let context = context.get()?;
    Ok(Object::new(Event { core: runtime::Event::user(), context, queue: None, command_type: CL_COMMAND_USER }))
}

pub fn set_user_status(event: Handle<Event>, status: cl_int) -> Result<()> {
    let event = event.get()?;
    ensure(event.queue.is_none(), CL_INVALID_EVENT)?;
    ensure(status <= CL_COMPLETE, CL_INVALID_VALUE)?;
    Ok(event.core.set(if status == CL_COMPLETE { Ok(()) } else { Err(status) })?)
}

pub fn wait(events: List<Handle<Event>>) -> Result<()> {
    let events = list(events)?;
    ensure(events.iter().all(|event| event.context == events[0].context), CL_INVALID_CONTEXT)?;
    let failures = events.iter().filter(|event| event.core.wait().is_err()).count();
    ensure(failures == 0, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
}

#[expect(unsafe_code, reason = "it calls the application")]
pub fn set_callback(
    event: Handle<Event>,
    status: cl_int,
    callback: Option<unsafe extern "C" fn(cl_event, cl_int, *mut c_void)>,
    data: UserData,
) -> Result<()> {
    let event = event.get()?;
    let callback = callback.ok_or(CL_INVALID_VALUE)?;
    let stages = [Stage::Submitted, Stage::Running, Stage::Complete];
    let stage = stages.into_iter().find(|&stage| status_code(Ok(stage)) == status).ok_or(CL_INVALID_VALUE)?;
    // The closure keeps the handle valid until the callback has returned.
    let named = event.clone();
    // SAFETY: the application gave this function to be called so.
    let call = move |status| unsafe { callback(named.handle().pointer(), status_code(status), data.pointer()) };
    event.core.on(stage, call);
    Ok(())
}

pub fn info(event: Handle<Event>, query: cl_uint, reply: Reply) -> Result<()> {
    let event = event.get()?;
    match query {
        CL_EVENT_COMMAND_QUEUE => reply.value(event.queue.as_ref().map_or(RawHandle::NULL, |queue| queue.handle())),
        CL_EVENT_CONTEXT => reply.value(event.context.handle()),
        CL_EVENT_COMMAND_TYPE => reply.uint(event.command_type),
        CL_EVENT_COMMAND_EXECUTION_STATUS => reply.value(status_code(event.core.poll())),
        CL_EVENT_REFERENCE_COUNT => reply.uint(event.references()),
        _ => Err(Error(CL_INVALID_VALUE)),
    }
}

pub fn profiling_info(event: Handle<Event>, query: cl_uint, reply: Reply) -> Result<()> {
    let event = event.get()?;
    let times = event.core.times().ok_or(CL_PROFILING_INFO_NOT_AVAILABLE)?;
    reply.ulong(match query {
        CL_PROFILING_COMMAND_QUEUED => times.queued,
        CL_PROFILING_COMMAND_SUBMIT => times.submitted,
        CL_PROFILING_COMMAND_START => times.started,
        CL_PROFILING_COMMAND_END => event.core.own_end().unwrap_or(times.ended),
        CL_PROFILING_COMMAND_COMPLETE => times.ended,
        _ => return Err(Error(CL_INVALID_VALUE)),
    })
}
