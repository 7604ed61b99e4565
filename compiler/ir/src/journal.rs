//! How optimised code puts off [`crate::HostCalls::Journalled`] calls: it writes their operands to the thread's
//! journal, with one entry for all the work-items that run together.
//!
//! An entry is [`HEAD_WORDS`] words: a [`Layout`] with the first lane's item, the code, the first lane's position and a
//! bit for each active lane. Then come the operands that those don't give: items, positions and data, each padded to a
//! whole word.

/// The first operand of the call that asks the host to make room.
pub const DRAIN: u64 = 0;

pub const HEAD_WORDS: usize = 4;
/// That of 64 lanes with everything listed.
pub const MAX_ENTRY_WORDS: usize = HEAD_WORDS + 32 + 64 + 64;

/// Addresses in a journal. There is room for one more entry at `limit`, and code that passes it asks for a drain.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Cursor {
    pub next: u64,
    pub limit: u64,
}

/// Where the lanes' data are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Data {
    Zero,
    /// One word serves all lanes.
    Shared,
    /// Each lane has this many bytes: 1, 2, 4 or 8.
    Listed(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub lanes: u8,
    /// As 32-bit numbers. Otherwise they rise by one.
    pub lists_items: bool,
    /// The step from one lane's position to the next. Absent if they are listed.
    pub stride: Option<i16>,
    pub data: Data,
}

impl Layout {
    /// An entry whose first word has none of these bits is only a head.
    pub const TAIL_BITS: u64 = 0xff << 40;

    pub fn of_one_lane(data: Data) -> Self {
        Self { lanes: 1, lists_items: false, stride: Some(0), data }
    }

    /// The low half of the word is left for the item.
    #[inline(always)]
    pub fn pack(self) -> u64 {
        let data = match self.data {
            Data::Zero => 0,
            Data::Shared => 16,
            Data::Listed(bytes) => bytes,
        };
        let tail = data | u8::from(self.lists_items) << 5 | u8::from(self.stride.is_none()) << 6;
        u64::from(self.lanes) << 32 | u64::from(tail) << 40 | (self.stride.unwrap_or(0) as u64) << 48
    }

    #[inline(always)]
    pub fn unpack(word: u64) -> Self {
        let tail = (word >> 40) as u8;
        let data = match tail & 31 {
            0 => Data::Zero,
            16 => Data::Shared,
            bytes => Data::Listed(bytes),
        };
        let stride = (tail & 64 == 0).then_some((word >> 48) as i16);
        Self { lanes: (word >> 32) as u8, lists_items: tail & 32 != 0, stride, data }
    }

    /// The words that the items, the positions and the data take after the head.
    #[inline(always)]
    pub fn tail_words(self) -> [usize; 3] {
        let listed = |bytes: u8| (usize::from(self.lanes) * usize::from(bytes)).div_ceil(8);
        let data = match self.data {
            Data::Zero => 0,
            Data::Shared => 1,
            Data::Listed(bytes) => listed(bytes),
        };
        [if self.lists_items { listed(4) } else { 0 }, if self.stride.is_none() { listed(8) } else { 0 }, data]
    }
}

/// The same call is made this many more times, each with its position a step further on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Repeats {
    pub more: u32,
    pub step: u32,
}

impl Repeats {
    pub fn pack(self) -> u64 {
        u64::from(self.more) << 32 | u64::from(self.step)
    }

    #[inline(always)]
    pub fn unpack(datum: u64) -> Self {
        Self { more: (datum >> 32) as u32, step: datum as u32 }
    }
}
