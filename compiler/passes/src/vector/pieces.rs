//! Gathers of several neighbouring elements at once, such as a `float4` or the fields of a struct.
//!
//! Each lane's *piece* is one load, and shuffles sort the pieces into components. Like a strided access it may read
//! between two elements that are wanted, but never beyond them.

use super::runs::{Run, data_type};
use super::widen::Widener;
use cranecl_ir::*;
use std::ops::Range;

const MAX_ELEMENTS: i64 = 16;
/// The elements that may lie unwanted between two of one piece.
const MAX_GAP: i64 = 1;
const WORD_BYTES: u32 = 4;

/// The elements of a run that lie close together, around this one.
fn cluster_around(source: &Body, run: &Run, element: i64) -> Range<i64> {
    let span = |&(load, start): &(Value, i64)| start..start.saturating_add(data_type(source, load).lanes.into());
    let mut spans = Vec::from_iter(run.members.iter().map(span));
    spans.sort_by_key(|span| span.start);
    let mut cluster = spans[0].clone();
    for span in spans {
        if span.start <= cluster.end.saturating_add(MAX_GAP) {
            cluster.end = cluster.end.max(span.end);
        } else if !cluster.contains(&element) {
            cluster = span;
        }
    }
    cluster
}

impl Widener<'_> {
    /// Tells whether it could.
    pub(super) fn gather_pieces(&mut self, value: Value, access: Access) -> bool {
        let Some(run) = self.runs.of(value).cloned() else { return false };
        let &(_, first) = run.members.iter().find(|&&(each, _)| each == value).expect("it is in its run");
        let (ty, cluster) = (self.source[value].ty, cluster_around(self.source, &run, first));
        if cluster.end - cluster.start < 2 || !cluster.contains(&(first.saturating_add(ty.lanes.into()) - 1)) {
            return false;
        }
        let element_bytes = i64::from(ty.scalar.bytes());
        if ty.lanes.is_power_of_two() && ty.is_vector() && (ty.bytes() >= 16 || run.members.len() == 1) {
            let rows = self.gather_rows(run.base, first * element_bytes, ty, access);
            self.define_rows(value, rows);
            return true;
        }
        let length = 1 << (cluster.end - cluster.start).min(MAX_ELEMENTS).ilog2();
        let components = (first..first + i64::from(ty.lanes)).map(|element| {
            let start = (element - (element - cluster.start) % length).min(cluster.end - length);
            let key = (run.members[0].0, start);
            if !self.pieces.contains_key(&key) {
                let piece = ty.with_lanes(length as u8);
                let components = self.gather_components(run.base, start * element_bytes, piece, access);
                self.pieces.insert(key, components);
            }
            self.pieces[&key][(element - start) as usize]
        });
        let components = components.collect();
        self.define(value, components);
        true
    }

    /// Small elements are moved as whole words, from which shifts take them.
    fn gather_components(&mut self, base: Value, offset: i64, piece: Type, access: Access) -> Values {
        let word = Scalar::integer(piece.bytes().min(WORD_BYTES) * 8);
        if piece.scalar.bytes() >= word.bytes() {
            let rows = self.gather_rows(base, offset, piece, access);
            return self.components_from(rows);
        }
        let words = Type::of(word).with_lanes((piece.bytes() / word.bytes()) as u8);
        let rows = self.gather_rows(base, offset, words, access);
        let (words, bits) = (self.components_from(rows), piece.scalar.bits());
        let element = |index: u32| {
            let word_of = words[(index * bits / word.bits()) as usize];
            let shifted = self.out.binary_constant(BinaryOp::LShr, word_of, (index * bits % word.bits()).into());
            let narrow = self.out.resize(shifted, Scalar::integer(bits), CastOp::ZeroExtend);
            self.out.cast(CastOp::Bitcast, self.wide(piece), narrow)
        };
        (0..piece.lanes.into()).map(element).collect()
    }

    fn gather_rows(&mut self, base: Value, offset: i64, piece: Type, access: Access) -> Values {
        let addresses = Values::from_iter((0..self.lanes.count).map(|index| self.address(base, offset, piece, index)));
        let count = addresses.len();
        // Any single number can be read straight into its place in a register.
        if piece.bytes() <= 8 && usize::from(piece.lanes) <= count {
            let number = Type::of(Scalar::integer(piece.bytes() * 8));
            let row = |addresses: &[Value]| {
                let numbers = Values::from_iter(addresses.iter().map(|&at| self.out.load(number, at, access)));
                let numbers = self.out.build(&numbers);
                self.out.cast(CastOp::Bitcast, self.wide(piece), numbers)
            };
            return addresses.chunks(count / usize::from(piece.lanes)).map(row).collect();
        }
        let mut elements = Vec::new();
        for address in addresses {
            let loaded = self.out.load(piece, address, access);
            elements.extend((0..piece.lanes).map(|index| self.out.extract(loaded, index)));
        }
        elements.chunks(count).map(|row| self.out.build(row)).collect()
    }
}
