//! The host's side of the calls that the library makes, in its `enqueue.cl`.

use super::blocks::AskedRange;
use super::{Blocks, Child, Enqueuer, EventChange, EventId, QueueId, Refusal, Request};
use cranecl_check::{Awaited, head_start};
use cranecl_ir::ENQUEUE_CALL;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// By `kernel_enqueue_flags_t`. They matter only to the checks, as every child starts after its parent has ended.
const AWAITED: [Option<Awaited>; 3] = [Some(Awaited::Call), None, Some(Awaited::Group)];
/// `CLK_NULL_EVENT`.
const NULL_EVENT: u64 = u64::MAX;

thread_local! {
    /// That of the launch which this thread is running.
    static CURRENT: Cell<Option<*const dyn Enqueuer>> = const { Cell::new(None) };
}

/// An enum that the library gives by number, with `ALL` its values in that order.
macro_rules! numbered {
    ($name:ident: $($value:ident)*) => {
        #[derive(Clone, Copy)]
        enum $name {
            $($value,)*
        }

        impl $name {
            const ALL: &[Self] = &[$(Self::$value,)*];
        }
    };
}

numbered! {
    Service: DefaultQueue Enqueue QueryKernel CreateUserEvent IsValidEvent RetainEvent ReleaseEvent SetUserEventStatus
    CaptureProfile
}
numbered!(Query: GroupSize PreferredMultiple SubGroupCount SubGroupSize);

/// The library's `Request`.
#[derive(Clone, Copy)]
#[repr(C)]
struct RawRequest {
    queue: u64,
    flags: u64,
    range: *const AskedRange,
    waits: u64,
    wait_list: *const u64,
    wants_event: u64,
    /// Zero for a marker.
    block: u64,
    captures: *const u8,
    local_sizes: *const u64,
    /// The caller's linear global id.
    item: u64,
}

/// Has `enqueuer` serve the kernels that `work` runs.
pub fn serving<T>(enqueuer: &(dyn Enqueuer + 'static), work: impl FnOnce() -> T) -> T {
    let outer = CURRENT.replace(Some(enqueuer));
    let result = work();
    CURRENT.set(outer);
    result
}

/// What a kernel that enqueues calls for an `Op::Host`. Those of the checks are passed on.
///
/// # Safety
/// The operands are as the library or the checks make them.
pub unsafe extern "C" fn host_function(code: u64, service: u64, a: u64, b: u64, c: u64, d: u64) -> u64 {
    if code != ENQUEUE_CALL {
        // SAFETY: the caller's promise.
        return unsafe { cranecl_check::host_function(code, service, a, b, c, d) };
    }
    // SAFETY: the caller's promise. The enqueuer is borrowed while it is current.
    let serve =
        || CURRENT.get().map(|enqueuer| unsafe { serve(&*enqueuer, Service::ALL[service as usize], [a, b, c]) });
    catch_unwind(AssertUnwindSafe(serve)).ok().flatten().unwrap_or(i64::from(Refusal::FAILURE) as u64)
}

unsafe fn serve(enqueuer: &dyn Enqueuer, service: Service, [a, b, c]: [u64; 3]) -> u64 {
    let change = match service {
        Service::DefaultQueue => return enqueuer.default_queue().0,
        // SAFETY: the library gives the address of a request that it has filled in.
        Service::Enqueue => match unsafe { enqueue(enqueuer, (a as *const RawRequest).read_unaligned()) } {
            Ok(event) => return event.map_or(0, |event| event.0),
            Err(refusal) => {
                enqueuer.note_refusal(refusal);
                return i64::from(if enqueuer.blocks().explains_refusals { refusal.code() } else { Refusal::FAILURE })
                    as u64;
            }
        },
        Service::QueryKernel => {
            // SAFETY: the library gives the address of a range to the queries that take one.
            return unsafe { query(enqueuer.blocks(), Query::ALL[a as usize], b, c as _) }.unwrap_or(0);
        }
        Service::CreateUserEvent => return enqueuer.create_user_event().map_or(NULL_EVENT, |event| event.0),
        Service::IsValidEvent => return enqueuer.is_valid(EventId(a)).into(),
        Service::RetainEvent => EventChange::Retain,
        Service::ReleaseEvent => EventChange::Release,
        Service::SetUserEventStatus => EventChange::SetStatus(b as i32),
        Service::CaptureProfile => EventChange::CaptureProfile(b as usize),
    };
    enqueuer.change_event(EventId(a), change);
    0
}

unsafe fn enqueue(enqueuer: &dyn Enqueuer, raw: RawRequest) -> Result<Option<EventId>, Refusal> {
    let blocks = enqueuer.blocks();
    let awaited = *AWAITED.get(raw.flags as usize).ok_or(Refusal::InvalidFlags)?;
    if raw.wait_list.is_null() != (raw.waits == 0) || raw.block == 0 && raw.waits == 0 {
        return Err(Refusal::InvalidWaitList);
    }
    // SAFETY: the library has read as many.
    let event = |index| EventId(unsafe { raw.wait_list.add(index).read_unaligned() });
    let wait_list = Vec::from_iter((0..raw.waits as usize).map(event));
    let mut child = None;
    if let Some(kernel) = blocks.kernel(raw.block) {
        // SAFETY: a front end made the range, the captures and the sizes for this block.
        unsafe {
            let range = blocks.range(kernel, raw.range.read_unaligned())?;
            child = range.map(|range| Child::new(blocks, kernel, range, raw.captures, raw.local_sizes)).transpose()?;
        }
    }
    // An event may stand for any part of the parent.
    if let Some((child, awaited)) = child.as_mut().zip(awaited).filter(|_| wait_list.is_empty()) {
        // SAFETY: the kernel is calling the host.
        child.head_start = unsafe { head_start(raw.item, awaited) }.map(Box::new);
    }
    enqueuer.enqueue(Request {
        queue: QueueId(raw.queue),
        child,
        wait_list: &wait_list,
        wants_event: raw.wants_event != 0,
    })
}

unsafe fn query(blocks: &Blocks, query: Query, tag: u64, range: *const AskedRange) -> Option<u64> {
    let (kernel, most) = (blocks.kernel(tag)?, blocks.device.max_group_size);
    let size = u64::from(kernel.sub_group_size());
    Some(match query {
        Query::GroupSize => most,
        Query::PreferredMultiple => size.min(most),
        Query::SubGroupSize => size,
        Query::SubGroupCount => {
            // SAFETY: the caller's promise.
            let range = blocks.range(kernel, unsafe { range.read_unaligned() }).ok()??;
            range.local.iter().product::<u64>().div_ceil(size)
        }
    })
}
