//! Commands on memory that is named by its address: shared virtual memory, and `cl_intel_unified_shared_memory`.

use super::map::{MapFlags, MigrationFlags};
use super::{Events, Submission, Target};
use crate::boundary::*;
use crate::command_buffer::InBuffer;
use crate::memory::svm;
use crate::queue::Queue;
use cranecl_runtime::{ApiExtension, Command, SharedAllocation, SharedKind, Sharing};
use opencl_sys::*;
use std::ffi::c_void;

type FreeCallback = Option<unsafe extern "C" fn(cl_command_queue, cl_uint, *mut *mut c_void, *mut c_void)>;

impl Submission {
    /// Checks that the queue's device has the feature that this type of command belongs to.
    fn of_shared<T: Target>(command_type: cl_command_type, queue: T, events: T::Links) -> Result<Self> {
        let submission = Self::new(queue, events)?;
        let profile = submission.queue.device.profile();
        let is_supported = match command_type {
            CL_COMMAND_MEMFILL_INTEL..=CL_COMMAND_MEMADVISE_INTEL => profile.has(ApiExtension::UnifiedSharedMemory),
            _ => profile.sharing > Sharing::None,
        };
        ensure(is_supported, CL_INVALID_OPERATION).map(|()| submission)
    }

    fn allocation_at(&self, pointer: Address) -> Option<SharedAllocation> {
        self.queue.context.core.shared().allocation_at(pointer.0)
    }

    fn copy_shared(self, blocking: bool, command_type: cl_command_type, (target, source): (Span, Span)) -> Result<()> {
        let (source, target) = (self.host(source.region())?, self.host(target.region())?);
        ensure(!source.overlaps(&target), CL_MEM_COPY_OVERLAP)?;
        self.submit_and_wait_if(blocking, command_type, Command::copy(source, target))
    }

    /// For a command that only takes its place in the order.
    fn hold(self, command_type: cl_command_type, pointer: Address) -> Result<()> {
        let held = Vec::from_iter(self.allocation_at(pointer).map(|allocation| allocation.memory));
        self.submit(command_type, Command::hold(held))
    }
}

pub fn copy<const COMMAND: cl_command_type>(
    queue: Handle<Queue>,
    blocking: bool,
    spans: (Span, Span),
    events: Events,
) -> Result<()> {
    Submission::of_shared(COMMAND, queue, events)?.copy_shared(blocking, COMMAND, spans)
}

pub fn record_copy(buffer: InBuffer, spans: (Span, Span), points: SyncPoints) -> Result<()> {
    Submission::of_shared(CL_COMMAND_SVM_MEMCPY, buffer, points)?.copy_shared(false, CL_COMMAND_SVM_MEMCPY, spans)
}

pub fn fill<T: Target, const COMMAND: cl_command_type>(
    queue: T,
    (target, pattern): (Span, Bytes),
    events: T::Links,
) -> Result<()> {
    let submission = Submission::of_shared(COMMAND, queue, events)?;
    let pattern = super::pattern(pattern, [target.address().0, target.length()])?;
    let command = Command::fill(submission.host(target.region())?, pattern);
    submission.submit(COMMAND, command)
}

/// `clEnqueueMemsetINTEL`, which older runtimes call.
pub fn set_bytes(queue: Handle<Queue>, (target, value): (Span, cl_int), events: Events) -> Result<()> {
    let submission = Submission::of_shared(CL_COMMAND_MEMFILL_INTEL, queue, events)?;
    let command = Command::fill(submission.host(target.region())?, vec![value as u8]);
    submission.submit(CL_COMMAND_MEMFILL_INTEL, command)
}

pub fn map(queue: Handle<Queue>, blocking: bool, flags: cl_map_flags, bytes: Span, events: Events) -> Result<()> {
    let submission = Submission::of_shared(CL_COMMAND_SVM_MAP, queue, events)?;
    let (intent, region) = (MapFlags::new(flags)?.intent(), submission.host(bytes.region())?);
    ensure(bytes.length() > 0, CL_INVALID_VALUE)?;
    let command = match submission.allocation_at(bytes.address()) {
        Some(SharedAllocation { memory, kind: SharedKind::Coarse, .. }) => {
            // Unlike a buffer's, these mappings may overlap.
            _ = memory.map(&region, intent);
            Command::map(region, intent)
        }
        // The host may use any other memory at any time, so mapping it says nothing.
        _ => Command::nothing(),
    };
    submission.submit_and_wait_if(blocking, CL_COMMAND_SVM_MAP, command)
}

pub fn unmap(queue: Handle<Queue>, pointer: Address, events: Events) -> Result<()> {
    let submission = Submission::of_shared(CL_COMMAND_SVM_UNMAP, queue, events)?;
    ensure(!pointer.is_null(), CL_INVALID_VALUE)?;
    if let Some(allocation) = submission.allocation_at(pointer) {
        allocation.memory.unmap(pointer.0);
    }
    submission.hold(CL_COMMAND_SVM_UNMAP, pointer)
}

pub fn migrate(
    queue: Handle<Queue>,
    (pointers, sizes): (List<Address>, List<usize>),
    flags: cl_mem_migration_flags,
    events: Events,
) -> Result<()> {
    let submission = Submission::of_shared(CL_COMMAND_SVM_MIGRATE_MEM, queue, events)?;
    MigrationFlags::from_bits(flags).ok_or(CL_INVALID_VALUE)?;
    let mut held = Vec::new();
    for (pointer, bytes) in pointers.required()?.zip(sizes.iter().chain(std::iter::repeat(0))) {
        let memory = submission.allocation_at(pointer).map(|allocation| allocation.memory);
        let is_inside =
            memory.as_ref().is_some_and(|memory| memory.span(pointer.0 - memory.address(), bytes).is_some());
        ensure(!pointer.is_null() && (is_inside || bytes == 0), CL_INVALID_VALUE)?;
        held.extend(memory);
    }
    submission.submit(CL_COMMAND_SVM_MIGRATE_MEM, Command::hold(held))
}

pub fn migrate_unified(queue: Handle<Queue>, bytes: Span, flags: cl_mem_migration_flags, events: Events) -> Result<()> {
    let submission = Submission::of_shared(CL_COMMAND_MIGRATEMEM_INTEL, queue, events)?;
    MigrationFlags::from_bits(flags).ok_or(CL_INVALID_VALUE)?;
    submission.hold(CL_COMMAND_MIGRATEMEM_INTEL, bytes.address())
}

/// The extension defines no advice yet, and has a device ignore what it doesn't know.
pub fn advise(queue: Handle<Queue>, bytes: Span, _: cl_mem_advice_intel, events: Events) -> Result<()> {
    Submission::of_shared(CL_COMMAND_MEMADVISE_INTEL, queue, events)?.hold(CL_COMMAND_MEMADVISE_INTEL, bytes.address())
}

#[expect(unsafe_code, reason = "it calls the application")]
pub fn free(
    queue: Handle<Queue>,
    pointers: List<Address>,
    callback: FreeCallback,
    data: UserData,
    events: Events,
) -> Result<()> {
    let submission = Submission::of_shared(CL_COMMAND_SVM_FREE, queue, events)?;
    let (mut pointers, queue) = (Vec::from_iter(pointers.optional()?), submission.queue.clone());
    let free = move || match callback {
        Some(callback) => {
            let (count, list) = (pointers.len() as cl_uint, pointers.as_mut_ptr().cast());
            // SAFETY: the application gave this function to be called so.
            unsafe { callback(queue.handle().pointer(), count, list, data.pointer()) }
        }
        None => pointers.into_iter().for_each(|pointer| _ = svm::free_in(&queue.context.core, pointer)),
    };
    submission.submit(CL_COMMAND_SVM_FREE, Command::call(free, Vec::new()))
}
