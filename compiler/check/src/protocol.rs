//! How checked code talks to the host: the words that it packs, and the meaning of each call's operands.

/// An index into the catalogue's places.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PlaceId(pub u32);

impl PlaceId {
    pub const BITS: u32 = 18;
    /// Stands for the kernel's own place, once the numbers have run out.
    pub const UNKNOWN: Self = Self(0);
}

/// An index into the catalogue's objects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ObjectId(pub u32);

impl ObjectId {
    pub const BITS: u32 = 20;
    pub const NONE: Self = Self(0);
}

/// What goes with each pointer: its object's size and number, and what may be done to it. Zero allows nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extent(pub u64);

impl Extent {
    pub const OBJECT_SHIFT: u32 = 40;
    pub const BYTES: u64 = (1 << Self::OBJECT_SHIFT) - 1;
    pub const NO_READS: u64 = 1 << 61;
    pub const NO_WRITES: u64 = 1 << 62;
    /// The launch may write the object, so its accesses can race.
    pub const MAY_RACE: u64 = 1 << 63;

    pub fn new(object: ObjectId, bytes: u64, flags: u64) -> Self {
        Self(bytes.min(Self::BYTES) | u64::from(object.0) << Self::OBJECT_SHIFT | flags)
    }

    pub fn bytes(self) -> u64 {
        self.0 & Self::BYTES
    }

    pub fn object(self) -> ObjectId {
        ObjectId((self.0 >> Self::OBJECT_SHIFT) as u32 & ((1 << ObjectId::BITS) - 1))
    }

    pub fn holds(self, offset: u64, bytes: u64) -> bool {
        offset <= self.bytes() && bytes <= self.bytes() - offset
    }
}

/// A pointer that is kept in memory carries a hint of its object from this bit up.
pub const TAG_SHIFT: u32 = 48;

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
    /// `(offset, extent, alignment)`: the host finds out what is wrong with the access, if anything.
    BadRead,
    BadWrite,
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
    /// `(address, offset, extent, shadow address)`, giving the word to keep.
    Remember,
    /// `(word)`, giving that part of the pointer.
    RecallOffset,
    RecallExtent,
    RecallShadow,
    /// `(offset, extent, digest of what is written)`.
    Read,
    /// A read whose value a compare-and-swap goes on to test.
    FirstGuess,
    Write,
    /// Its digest is the address of the bytes.
    WriteCopy,
    AtomicRead,
    AtomicWrite,
    AsyncRead,
    AsyncWrite,
    Fence,
    /// `(path, fence flags, 0, work-items)`: before and after a barrier. The path tells one call chain from another.
    Arrive,
    Resume,
    /// `(key, event)`: the key is the same in work-items that make the same copy.
    StartCopy,
    /// `(address of the events, their number)`.
    AwaitCopies,
}

#[derive(Clone, Copy, Debug)]
pub struct Code {
    pub hook: Hook,
    /// Of the access, if there is one.
    pub bytes: u64,
    pub place: PlaceId,
}

impl Code {
    pub const PLACE_SHIFT: u32 = 40;

    /// The place is or-ed in, as it may be known only to a function's caller.
    pub fn without_place(hook: Hook, bytes: u32) -> u64 {
        hook as u64 | u64::from(bytes) << 8
    }

    pub fn unpack(word: u64) -> Self {
        Self {
            hook: HOOKS[usize::from(word as u8)],
            bytes: ((word >> 8) as u32).into(),
            place: PlaceId((word >> Self::PLACE_SHIFT) as u32),
        }
    }
}
