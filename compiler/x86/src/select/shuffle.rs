//! Any fixed rearrangement of bytes from some registers, in few instructions.
//!
//! Words of four bytes can go anywhere in a register, but single bytes only within a *block* of sixteen. What comes
//! from each register is put in place by those two means, and the results are blended.

use super::emit::{Source, emit};
use super::{Held, LEAST_VECTOR_BYTES, Selector};
use crate::code::Address;
use crate::table::*;
use regalloc2::VReg;
use smallvec::SmallVec;

const WORD: usize = 4;
const BLOCK: usize = LEAST_VECTOR_BYTES as usize;
const BLOCK_WORDS: usize = BLOCK / WORD;
/// The truth table of "the second where the third is set, else the first".
const BLEND_BITS: i64 = 0xd8;

/// Where one byte comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Pick {
    pub source: VReg,
    pub byte: u8,
}

impl Pick {
    pub(super) fn of_lane(vector: &Held, part_size: u8, lane: usize, offset: usize) -> Self {
        let (byte, size) = (lane * vector.ty.scalar.bytes() as usize + offset, usize::from(part_size));
        Self { source: vector.parts[byte / size], byte: (byte % size) as u8 }
    }

    pub fn plus(self, bytes: usize) -> Self {
        Self { byte: self.byte + bytes as u8, ..self }
    }
}

/// For each place of a result, the place in the source that it comes from, or nothing if any will do.
type Order = SmallVec<[Option<usize>; 16]>;

/// A register that is right in the bytes whose bits are set.
#[derive(Clone, Copy)]
struct Piece {
    register: VReg,
    bytes: u64,
}

fn places(order: &[Option<usize>]) -> impl Iterator<Item = (usize, usize)> + Clone + '_ {
    order.iter().enumerate().filter_map(|(to, &from)| Some((to, from?)))
}

/// The same order in larger units, if it moves those whole.
fn in_units(order: &[Option<usize>], unit: usize) -> Option<Order> {
    let of_unit = |bytes: &[Option<usize>]| {
        let first = places(bytes).next().map(|(_, from)| from / unit);
        places(bytes).all(|(to, from)| Some(from / unit) == first && from % unit == to).then_some(first)
    };
    order.chunks(unit).map(of_unit).collect()
}

/// The immediate of an instruction that does the same in each block, if the order of words is like that.
fn block_pattern(words: &[Option<usize>]) -> Option<Source> {
    let mut pattern = [None; BLOCK_WORDS];
    let fits = places(words).all(|(to, from)| {
        to / BLOCK_WORDS == from / BLOCK_WORDS
            && *pattern[to % BLOCK_WORDS].get_or_insert(from % BLOCK_WORDS) == from % BLOCK_WORDS
    });
    fits.then(|| Source::Immediate(places(&pattern).map(|(to, from)| (from as i64) << (2 * to)).sum()))
}

impl Selector<'_> {
    /// The result has a byte for each pick, and garbage after those.
    pub(super) fn shuffle(&mut self, picks: &[Option<Pick>]) -> VReg {
        let mut sources: SmallVec<[VReg; 4]> = SmallVec::new();
        for pick in picks.iter().flatten() {
            if !sources.contains(&pick.source) {
                sources.push(pick.source);
            }
        }
        let furthest = picks.iter().flatten().map(|pick| usize::from(pick.byte) + 1).fold(picks.len(), usize::max);
        let size = self.size_for(furthest as u32);
        // Bytes of a second source count on from the first's end.
        let order_from = |sources: &[VReg]| -> Order {
            let place = |pick: Pick| {
                Some(sources.iter().position(|&each| each == pick.source)? * usize::from(size) + usize::from(pick.byte))
            };
            picks.iter().map(|&pick| place(pick?)).collect()
        };
        let mut pieces = SmallVec::<[Piece; 4]>::new();
        for pair in sources.chunks(2) {
            let order = order_from(pair);
            match pair.first_chunk().and_then(|&pair| self.shuffle_two(pair, &order, size)) {
                Some(register) => pieces.push(Piece::new(register, &order)),
                None => {
                    pair.iter().for_each(|&source| self.shuffle_one(source, order_from(&[source]), size, &mut pieces))
                }
            }
        }
        let size = self.size_for(picks.len() as u32);
        pieces.into_iter().reduce(|a, b| self.blend_pieces(a, b, size)).expect("something is picked").register
    }

    /// The low halves of two registers as one.
    pub(super) fn joined(&mut self, low: VReg, high: VReg, size: u8) -> VReg {
        emit!(self, VINSERT[usize::from(size / 64)], size, low, high, Source::Immediate(1))
    }

    fn indices(&mut self, order: &[Option<usize>], unit: usize, size: u8) -> Address<VReg> {
        self.constant_lanes(size, unit, |to| order.get(to).copied().flatten().unwrap_or(0) as u64)
    }

    /// If one instruction can do it.
    fn shuffle_two(&mut self, [first, second]: [VReg; 2], order: &Order, size: u8) -> Option<VReg> {
        let (length, half) = (usize::from(size), usize::from(size) / 2);
        if half >= BLOCK && places(order).all(|(to, from)| from == if to < half { to } else { to + half }) {
            return Some(self.joined(first, second, size));
        }
        if let Some(words) = in_units(order, WORD)
            && places(&words).all(|(to, from)| (to % BLOCK_WORDS < 2) == (from < length / WORD))
            && let Some(pattern) =
                block_pattern(&Order::from_iter(words.iter().map(|from| from.map(|from| from % (length / WORD)))))
        {
            return Some(emit!(self, VSHUFPS, size, first, second, pattern));
        }
        let is_blend = places(order).all(|(to, from)| from % length == to);
        if !self.machine.has_avx512() || is_blend {
            return None;
        }
        let (form, unit, order) = [(&VPERMI2D, WORD), (&VPERMI2W, 2)]
            .into_iter()
            .find_map(|(form, unit)| Some((form, unit, in_units(order, unit)?)))?;
        let indices = self.indices(&order, unit, size);
        Some(emit!(self, *form, size, self.load_vector(indices, size), first, second))
    }

    fn shuffle_one(&mut self, source: VReg, mut order: Order, size: u8, pieces: &mut SmallVec<[Piece; 4]>) {
        if let Some(register) =
            self.shuffle_directly(source, &order, size).or_else(|| self.pack_then_move(source, &order, size))
        {
            return pieces.push(Piece::new(register, &order));
        }
        // Each round brings as many of the words that a block draws on into that block as it holds.
        while places(&order).next().is_some() {
            let mut words = Order::from_elem(None, order.len().next_multiple_of(BLOCK) / WORD);
            let mut bytes = Order::from_elem(None, order.len());
            for (to, wanted) in order.iter_mut().enumerate() {
                let Some(from) = *wanted else { continue };
                let mut near = (to / BLOCK * BLOCK_WORDS..).take(BLOCK_WORDS);
                if let Some(place) = near.find(|&place| *words[place].get_or_insert(from / WORD) == from / WORD) {
                    (bytes[to], *wanted) = (Some(place * WORD + from % WORD), None);
                }
            }
            let gathered = self.move_words(source, &words, size);
            let register = emit!(self, VPSHUFB, size, gathered, self.indices_in_blocks(&bytes, size));
            pieces.push(Piece::new(register, &bytes));
        }
    }

    fn indices_in_blocks(&mut self, order: &Order, size: u8) -> Address<VReg> {
        self.indices(&Order::from_iter(order.iter().map(|from| from.map(|from| from % BLOCK))), 1, size)
    }

    /// With at most one instruction.
    fn shuffle_directly(&mut self, source: VReg, order: &Order, size: u8) -> Option<VReg> {
        let result_size = usize::from(self.size_for(order.len() as u32));
        let start = places(order).next().map(|(to, from)| from.wrapping_sub(to))?;
        if start.is_multiple_of(result_size) && places(order).all(|(to, from)| from.wrapping_sub(to) == start) {
            let index = Source::Immediate((start / result_size) as i64);
            return Some(if start == 0 {
                source
            } else {
                emit!(self, VEXTRACT[result_size / 32], size, source, index)
            });
        }
        if let Some(words) = in_units(order, WORD) {
            return Some(self.move_words(source, &words, size));
        }
        if places(order).all(|(to, from)| to / BLOCK == from / BLOCK) {
            return Some(emit!(self, VPSHUFB, size, source, self.indices_in_blocks(order, size)));
        }
        let halves = in_units(order, 2).filter(|_| self.machine.has_avx512())?;
        let indices = self.indices(&halves, 2, size);
        Some(emit!(self, VPERMW, size, self.load_vector(indices, size), source))
    }

    fn move_words(&mut self, source: VReg, words: &Order, size: u8) -> VReg {
        if places(words).all(|(to, from)| to == from) {
            return source;
        }
        if let Some(pattern) = block_pattern(words) {
            return emit!(self, VPSHUFD, size, source, pattern);
        }
        let indices = self.indices(words, WORD, size);
        if places(words).all(|(to, from)| to / BLOCK_WORDS == from / BLOCK_WORDS) {
            return emit!(self, VPERMILPS, size, source, indices);
        }
        emit!(self, VPERMD, size, self.load_vector(indices, size), source)
    }

    /// Where each word of the result draws on one block, it can be made in that block and then moved.
    fn pack_then_move(&mut self, source: VReg, order: &Order, size: u8) -> Option<VReg> {
        let mut packed = Order::from_elem(None, size.into());
        let mut words = Order::from_elem(None, order.len().div_ceil(WORD));
        let mut made = [0; 64 / BLOCK];
        for (word, bytes) in order.chunks(WORD).enumerate() {
            let Some(block) = places(bytes).next().map(|(_, from)| from / BLOCK) else { continue };
            if made[block] == BLOCK_WORDS || places(bytes).any(|(_, from)| from / BLOCK != block) {
                return None;
            }
            let place = block * BLOCK_WORDS + made[block];
            packed[place * WORD..][..bytes.len()].copy_from_slice(bytes);
            (words[word], made[block]) = (Some(place), made[block] + 1);
        }
        let packed = emit!(self, VPSHUFB, size, source, self.indices_in_blocks(&packed, size));
        Some(self.move_words(packed, &words, size))
    }

    fn blend_pieces(&mut self, first: Piece, second: Piece, size: u8) -> Piece {
        let words_of = |piece: Piece| {
            (0..16).filter(move |word| piece.bytes >> (WORD * word) & 15 != 0).map(|word| 1 << word).sum::<i64>()
        };
        let register = if !self.machine.has_avx512() && words_of(first) & words_of(second) == 0 {
            emit!(self, VPBLENDD, size, first.register, second.register, Source::Immediate(words_of(second)))
        } else {
            let selector = self.constant_lanes(size, 1, |byte| (second.bytes >> byte & 1).wrapping_neg());
            match self.machine.has_avx512() {
                true => emit!(
                    self,
                    VPTERNLOG,
                    size,
                    first.register,
                    second.register,
                    selector,
                    Source::Immediate(BLEND_BITS)
                ),
                false => {
                    emit!(self, VPBLENDVB, size, first.register, second.register, self.load_vector(selector, size))
                }
            }
        };
        Piece { register, bytes: first.bytes | second.bytes }
    }
}

impl Piece {
    fn new(register: VReg, order: &Order) -> Self {
        Self { register, bytes: places(order).map(|(to, _)| 1 << to).sum() }
    }
}
