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
    pub const BITS: u32 = 19;
    pub const NONE: Self = Self(0);
    /// Whatever memory the application has that the driver did not allocate.
    pub const HOST_MEMORY: Self = Self(1);
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Traits: u64 {
        /// A private variable with labels for the pointers in it.
        const HOLDS = 1 << 59;
        /// The pointer's object is not known for sure. The host looks for another before it refuses an access.
        const LOOSE = 1 << 60;
        const NO_READS = 1 << 61;
        const NO_WRITES = 1 << 62;
        /// The host must hear of each access: the launch may write the object, or its footprint is wanted.
        const MAY_RACE = 1 << 63;
    }
}

/// What goes with each pointer: its object's size, number and traits. Zero allows nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extent(pub u64);

impl Extent {
    pub const OBJECT_SHIFT: u32 = 40;
    pub const BYTES: u64 = (1 << Self::OBJECT_SHIFT) - 1;
    /// These bits plus an offset are a *position*.
    pub const OBJECT: u64 = ((1 << ObjectId::BITS) - 1) << Self::OBJECT_SHIFT;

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
        /// Only in the ledger: the group that wrote these bytes has read them too.
        const ALSO_READ = 1 << 52;
        /// The read is all that can end its loop.
        const WAITS = 1 << 53;
        /// It is the program's own atomic load, and takes whatever it finds.
        const PEEKS = 1 << 54;
        /// With `NARROW`: its scope ends at the sub-group.
        const SUB_GROUP = 1 << 55;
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
        const IMAGE = 4;
    }
}

macro_rules! hooks {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// The first operand is a [`Code`]. The second is the work-item's linear global id. From `WriteCopy` on it is
        /// the local one, unless the kernel is independent, and from `Read` on calls are journalled. The comments list
        /// the operands that follow.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Hook {
            $($(#[$doc])* $name,)*
        }

        const HOOKS: &[Hook] = &[$(Hook::$name,)*];
    };
}

hooks! {
    /// The journal is full, or another thread is about to depend on it.
    Drain,
    /// `(offset, extent, alignment, address if it is loose)`: the access has failed its test. The host gives 0 and
    /// reports what is wrong, or else the address of its shadow, or 1 for want of one.
    StrayRead,
    StrayWrite,
    StrayUpdate,
    /// `(offset, extent, index, length)`: an access has left its row or member.
    StrayIndex,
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
    /// A large `Write`, whose datum is the address of the bytes.
    WriteCopy,
    /// `(position, datum)`. A write's datum is its value if that fits an integer, and else a digest of 32 bits. A loose
    /// pointer's access is no journalled call, and has `(address, datum, extent)`.
    Read,
    /// A read whose value a compare-and-swap goes on to test.
    FirstGuess,
    Write,
    AtomicRead,
    /// It stores, exchanges or counts.
    AtomicWrite,
    /// Any other update: one that may well leave the location as it is.
    AtomicRefine,
    /// `(position)`: an atomic has read it.
    Acquire,
    Fence,
    /// `(path)`: before and after a barrier. The path tells call chains apart, and the passes of loops. Its low bits are
    /// the fence flags.
    Arrive,
    Resume,
    /// `(key, event)`: the key is the same in work-items that make the same copy.
    StartCopy,
    OrderCopies,
    /// `(event)`: the next barrier waits for it.
    AwaitCopy,
    /// `(0, fence flags)`: the first work-item to leave a sub-group's barrier.
    PassSubGroupBarrier,
    /// `(the lanes that call a function)`: the first of those, unless they are the whole sub-group.
    PartOfSubGroup,
    SignedOverflow,
    WildConversion,
    /// `(whether it is a NaN)`.
    NotFinite,
}

/// A hook, the size of its access if it has one, a place and a context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Code(pub u64);

impl Code {
    const HOOK: u64 = (1 << Self::BYTES_SHIFT) - 1;
    pub const BYTES_SHIFT: u32 = 6;
    const BYTES_BITS: u32 = 28;
    pub const PLACE_SHIFT: u32 = Self::BYTES_SHIFT + Self::BYTES_BITS;

    /// The place and the context are or-ed in, as they may be known only to a function's caller.
    pub fn without_place(hook: Hook, bytes: u32) -> u64 {
        const { assert!(HOOKS.len() as u64 <= Self::HOOK && Hook::Drain as u64 == cranecl_ir::journal::DRAIN) };
        const { assert!(Self::PLACE_SHIFT + PlaceId::BITS <= Context::all().bits().trailing_zeros()) };
        assert!(bytes >> Self::BYTES_BITS == 0, "one access has 2^{} bytes or more", Self::BYTES_BITS);
        hook as u64 | u64::from(bytes) << Self::BYTES_SHIFT
    }

    #[inline(always)]
    pub fn hook(self) -> Hook {
        HOOKS[(self.0 & Self::HOOK) as usize]
    }

    #[inline(always)]
    pub fn bytes(self) -> u64 {
        self.0 >> Self::BYTES_SHIFT & ((1 << Self::BYTES_BITS) - 1)
    }

    pub fn place(self) -> PlaceId {
        PlaceId((self.0 >> Self::PLACE_SHIFT) as u32 % (1 << PlaceId::BITS))
    }

    pub fn context(self) -> Context {
        Context::from_bits_truncate(self.0)
    }

    /// Whether it has any of these.
    #[inline(always)]
    pub fn has(self, context: Context) -> bool {
        self.0 & context.bits() != 0
    }

    pub fn with(self, context: Context) -> Self {
        Self(self.0 | context.bits())
    }

    pub fn changed(self, hook: Hook, bytes: u64) -> Self {
        Self(self.0 >> Self::PLACE_SHIFT << Self::PLACE_SHIFT | Self::without_place(hook, bytes as u32))
    }

    #[inline(always)]
    fn is_any_of(self, hooks: &[Hook]) -> bool {
        hooks.iter().fold(0u64, |all, &hook| all | 1 << hook as u8) >> (self.0 & Self::HOOK) & 1 != 0
    }

    #[inline(always)]
    pub fn is_access(self) -> bool {
        self.is_atomic() || self.is_any_of(&[Hook::Read, Hook::FirstGuess, Hook::Write])
    }

    #[inline(always)]
    pub fn is_atomic(self) -> bool {
        self.is_any_of(&[Hook::AtomicRead, Hook::AtomicWrite, Hook::AtomicRefine])
    }

    #[inline(always)]
    pub fn writes(self) -> bool {
        self.is_any_of(&[Hook::Write, Hook::AtomicWrite, Hook::AtomicRefine])
    }

    /// Whether the two accesses conflict with the same others.
    #[inline(always)]
    pub fn is_like(self, other: Self) -> bool {
        let telling = Context::WAITS | Context::PEEKS | Context::SUB_GROUP | Context::NARROW | Context::ASYNCHRONOUS;
        (self.0 ^ other.0) & (Self::HOOK | telling.bits()) == 0
    }
}
