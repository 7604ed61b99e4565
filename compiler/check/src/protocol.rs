//! How checked code talks to the host: the words that it packs, and the meaning of each call's operands.

use bitflags::bitflags;

/// An index into the catalogue's places.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PlaceId(pub u32);

impl PlaceId {
    pub const BITS: u32 = 18;
    /// Stands for the kernel's own place, in code that has none.
    pub const UNKNOWN: Self = Self(0);
}

/// An index into the catalogue's objects. Those that a launch comes upon are numbered after them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ObjectId(pub u32);

impl ObjectId {
    pub const BITS: u32 = 20;
    pub const NONE: Self = Self(0);
    /// Whatever memory the application has that the driver did not allocate.
    pub const HOST_MEMORY: Self = Self(1);
}

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Traits: u64 {
        /// The pointer's object is not known for sure. The host looks for another before it refuses an access.
        const LOOSE = 1 << 60;
        const NO_READS = 1 << 61;
        const NO_WRITES = 1 << 62;
        /// The launch may write the object, so its accesses can race.
        const MAY_RACE = 1 << 63;
    }
}

/// What goes with each pointer: its object's size, number and traits. Zero allows nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extent(pub u64);

impl Extent {
    pub const OBJECT_SHIFT: u32 = 40;
    pub const BYTES: u64 = (1 << Self::OBJECT_SHIFT) - 1;

    pub fn new(object: ObjectId, bytes: u64, traits: Traits) -> Self {
        Self(bytes.min(Self::BYTES) | u64::from(object.0) << Self::OBJECT_SHIFT | traits.bits())
    }

    pub fn bytes(self) -> u64 {
        self.0 & Self::BYTES
    }

    pub fn object(self) -> ObjectId {
        ObjectId((self.0 >> Self::OBJECT_SHIFT) as u32 & ((1 << ObjectId::BITS) - 1))
    }

    pub fn traits(self) -> Traits {
        Traits::from_bits_truncate(self.0)
    }

    pub fn with(self, traits: Traits) -> Self {
        Self(self.0 | traits.bits())
    }

    pub fn holds(self, offset: u64, bytes: u64) -> bool {
        offset <= self.bytes() && bytes <= self.bytes() - offset
    }
}

bitflags! {
    /// What the program asked of the built-in function that is running.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Context: u64 {
        const ASYNCHRONOUS = 1 << 56;
        /// The copy's fourth lanes are padding.
        const TRIPLES = 1 << 57;
        /// Any of the copy's bytes may be padding.
        const BYTES = 1 << 58;
        const COLLECTIVE = 1 << 59;
        /// An order was given, and the next three say what it is. The atomics of OpenCL C 1.x have none.
        const ORDERED = 1 << 60;
        const ACQUIRES = 1 << 61;
        const RELEASES = 1 << 62;
        /// Its scope ends at the work-group.
        const NARROW = 1 << 63;
    }
}

bitflags! {
    /// A `cl_mem_fence_flags`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Fences: u64 {
        const LOCAL = 1;
        const GLOBAL = 2;
    }
}

macro_rules! hooks {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// The first operand is a [`Code`]. The second is the work-item: its linear local id for the hooks from
        /// `Read` on, and otherwise its linear global id. The comments list those that follow.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Hook {
            $($(#[$doc])* $name,)*
        }

        const HOOKS: &[Hook] = &[$(Hook::$name,)*];
    };
}

hooks! {
    /// `(offset, extent, alignment, address if it is loose)`: the access has failed its test. The host gives 0 and
    /// reports what is wrong, or else the address of its shadow, or 1 for want of one.
    StrayRead,
    StrayWrite,
    StrayUpdate,
    /// `(origin)`.
    UninitBranch,
    UninitAddress,
    UninitOutput,
    /// `(origin, shadow address, index of the data's ranges)`: an aggregate is copied to global memory.
    CopyOut,
    DivisionByZero,
    DivisionOverflow,
    /// `(operand)`.
    WideOperand,
    /// `(descriptor address, x, y, z)`.
    ImageRead,
    ImageWrite,
    /// `(shadow address, bytes, byte)`.
    Fill,
    /// `(address, offset, extent, shadow address)`: a pointer goes into memory or an integer.
    Remember,
    /// `(address, whether it may be in the host's memory)`, giving that part of the pointer.
    RecallOffset,
    RecallExtent,
    RecallShadow,
    /// `(offset, extent, digest of what is written, address if it is loose)`.
    Read,
    /// A read whose value a compare-and-swap goes on to test.
    FirstGuess,
    Write,
    /// Its digest is the address of the bytes.
    WriteCopy,
    AtomicRead,
    AtomicWrite,
    Fence,
    /// `(path, fence flags, 0, work-items)`: before and after a barrier. The path tells one call chain from another.
    Arrive,
    Resume,
    /// `(key, event)`: the key is the same in work-items that make the same copy.
    StartCopy,
    OrderCopies,
    /// `(address of the events, their number)`.
    AwaitCopies,
    /// `(fence flags)`: the first work-item to leave a sub-group's barrier.
    PassSubGroupBarrier,
    /// `(the lanes that call a function)`: the first of those, unless they are the whole sub-group.
    PartOfSubGroup,
}

#[derive(Clone, Copy, Debug)]
pub struct Code {
    pub hook: Hook,
    /// Of the access, if there is one.
    pub bytes: u64,
    pub place: PlaceId,
    pub context: Context,
}

impl Code {
    const HOOK_BITS: u32 = 6;
    pub const PLACE_SHIFT: u32 = Self::HOOK_BITS + u32::BITS;

    /// The place and the context are or-ed in, as they may be known only to a function's caller.
    pub fn without_place(hook: Hook, bytes: u32) -> u64 {
        const { assert!(HOOKS.len() <= 1 << Self::HOOK_BITS) };
        hook as u64 | u64::from(bytes) << Self::HOOK_BITS
    }

    pub fn unpack(word: u64) -> Self {
        Self {
            hook: HOOKS[word as usize % (1 << Self::HOOK_BITS)],
            bytes: ((word >> Self::HOOK_BITS) as u32).into(),
            place: PlaceId((word >> Self::PLACE_SHIFT) as u32 % (1 << PlaceId::BITS)),
            context: Context::from_bits_truncate(word),
        }
    }
}
