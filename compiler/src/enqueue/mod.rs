//! Device-side enqueue, as far as it concerns kernels. An [`Enqueuer`] keeps the queues and the events.

mod blocks;
mod calls;

pub use blocks::{Blocks, Child};
pub(crate) use calls::{host_function, serving};

use std::fmt;

/// A `queue_t`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct QueueId(pub u64);

/// A `clk_event_t`. A valid one is above 0 and below 2^63.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EventId(pub u64);

/// Why nothing was enqueued.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    InvalidFlags,
    InvalidQueue,
    InvalidRange,
    InvalidWaitList,
    EmptyLocalArgument,
    TooMuchLocalMemory,
    QueueFull,
    TooManyEvents,
    /// The launch has passed a limit that is there to stop a recursion without end.
    Runaway,
}

impl Refusal {
    /// `CLK_ENQUEUE_FAILURE`.
    const FAILURE: i32 = -101;
    /// `CLK_OUT_OF_RESOURCES`.
    const OUT_OF_RESOURCES: i32 = -5;

    /// What a program that was built with `-g` gets.
    fn code(self) -> i32 {
        match self {
            Self::InvalidFlags => Self::FAILURE,
            Self::InvalidQueue => -102,
            Self::InvalidRange => -160,
            Self::InvalidWaitList => -57,
            Self::EmptyLocalArgument => -51,
            Self::QueueFull => -161,
            Self::TooManyEvents => -100,
            Self::TooMuchLocalMemory | Self::Runaway => Self::OUT_OF_RESOURCES,
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::InvalidFlags => "the flags are not valid",
            Self::InvalidQueue => "the queue is null, or is not one of this device's",
            Self::InvalidRange => "the ND-range is not valid",
            Self::InvalidWaitList => "the wait list is not valid",
            Self::EmptyLocalArgument => "a size of local memory is 0",
            Self::TooMuchLocalMemory => "the block needs more local memory than the device has",
            Self::QueueFull => "the queue is full",
            Self::TooManyEvents => "the device has no more events",
            Self::Runaway => "its children seem to enqueue without end",
        })
    }
}

pub struct Request<'a> {
    pub queue: QueueId,
    /// Absent for a marker, and for a range with no work-items.
    pub child: Option<Child>,
    pub wait_list: &'a [EventId],
    pub wants_event: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventChange {
    Retain,
    Release,
    /// Of a user event: zero, or a negative error.
    SetStatus(i32),
    /// Its command's two times are to be written at this address.
    CaptureProfile(usize),
}

/// Serves the work-items of one launch, on whichever threads they run.
pub trait Enqueuer: Send + Sync {
    fn blocks(&self) -> &Blocks;
    fn default_queue(&self) -> QueueId;
    /// Gives an event if one is wanted.
    fn enqueue(&self, request: Request<'_>) -> Result<Option<EventId>, Refusal>;
    /// Is told of each, whoever made it.
    fn note_refusal(&self, refusal: Refusal);
    fn create_user_event(&self) -> Option<EventId>;
    fn is_valid(&self, event: EventId) -> bool;
    /// Does nothing if the event is not valid.
    fn change_event(&self, event: EventId, change: EventChange);
}
