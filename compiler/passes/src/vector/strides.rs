//! Accesses whose lanes lie a few elements apart, such as one channel of pixels, as whole vectors and shuffles.
//!
//! What lies between two lanes' elements is in the same object, so it may be read. It is never written, and nothing
//! before the first element or after the last is touched.

use super::runs::{Run, data_type};
use super::widen::Widener;
use cranecl_ir::*;
use std::collections::BTreeSet;

/// In elements. Each more costs a load and a shuffle, and beyond this a load for each lane is no dearer.
const MAX_STRIDE: u64 = 8;

/// The stretch of memory that all lanes' elements lie in, counted in elements.
struct Stretch {
    start: Value,
    element: Type,
    stride: i64,
    /// Where lane 0's pointer leads.
    first: i64,
    length: i64,
    /// It is moved in rows of this many.
    row_length: i64,
}

impl Stretch {
    fn position(&self, lane: u8, offset: i64) -> i64 {
        self.first + i64::from(lane) * self.stride + offset
    }

    /// Where each row starts. The last overlaps the one before it, so that it ends with the stretch.
    fn rows(&self) -> Vec<i64> {
        (0..self.length)
            .step_by(self.row_length as usize)
            .map(|start| start.min(self.length - self.row_length))
            .collect()
    }
}

impl Widener<'_> {
    /// For the whole run that an access is in, or failing that for the access alone.
    fn stretch(&mut self, access: Value) -> Option<(Run, Stretch)> {
        let whole = self.runs.of(access).filter(|_| self.mask.is_none())?.clone();
        let alone =
            Run { members: Vec::from_iter(whole.members.iter().copied().filter(|&(each, _)| each == access)), ..whole };
        [whole, alone].into_iter().find_map(|run| self.stretch_of(&run).map(|stretch| (run, stretch)))
    }

    fn stretch_of(&mut self, run: &Run) -> Option<Stretch> {
        let element = data_type(self.source, run.members[0].0).lane();
        let (bytes, count) = (i64::from(element.bytes()), i64::from(self.lanes.count));
        let stride = self.shape(run.base).linear().filter(|linear| linear.stride % bytes == 0)?.stride / bytes;
        let spans = run
            .members
            .iter()
            .map(|&(each, offset)| (offset, offset.saturating_add(data_type(self.source, each).lanes.into())));
        let (low, high) = spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        let (width, per_register) =
            (high.abs_diff(low), u64::from(self.target.register_bytes / element.bytes()).min(count as u64));
        let longest = MAX_STRIDE.min(per_register / 2).saturating_mul(width).min(2 * MAX_STRIDE);
        if !(width..=longest).contains(&stride.unsigned_abs()) {
            return None;
        }
        let (first, base) = ((-stride * (count - 1)).max(0) - low, self.base(run.base));
        let (start, length) =
            (self.out.pointer_offset(base, first.wrapping_mul(-bytes)), stride.abs() * (count - 1) + high - low);
        Some(Stretch { start, element, stride, first, length, row_length: count })
    }

    fn row_address(&mut self, stretch: &Stretch, start: i64) -> Value {
        self.out.pointer_offset(stretch.start, start * i64::from(stretch.element.bytes()))
    }

    /// The loads of one run read the same rows, which are then read only once.
    pub(super) fn strided_load(&mut self, value: Value, access: Access) -> Option<Values> {
        let (run, stretch) = self.stretch(value)?;
        let &(_, offset) = run.members.iter().find(|&&(each, _)| each == value)?;
        let load = |start: i64| {
            let pointer = self.row_address(&stretch, start);
            (start, self.out.load(self.wide(stretch.element), pointer, access))
        };
        let rows: Vec<_> = stretch.rows().into_iter().map(load).collect();
        let component = |component: u8| {
            let lanes = (0..self.lanes.count).map(|lane| {
                let position = stretch.position(lane, offset + i64::from(component));
                let (start, row) = rows[(position / stretch.row_length) as usize];
                self.out.extract(row, (position - start) as u8)
            });
            let lanes: Values = lanes.collect();
            self.out.build(&lanes)
        };
        Some((0..self.source[value].ty.lanes).map(component).collect())
    }

    /// Tells whether it could. All the stores of a run are done at the last.
    pub(super) fn strided_store(&mut self, value: Value, access: Access) -> bool {
        let Some((run, stretch)) = self.stretch(value) else { return false };
        let components = |&(store, offset): &(Value, i64)| {
            let (stored, lanes) = (self.source[store].args[1], data_type(self.source, store).lanes);
            (0..lanes).map(move |component| (stored, component, offset + i64::from(component)))
        };
        let components = Vec::from_iter(run.members.iter().flat_map(components));
        let filled = BTreeSet::from_iter(components.iter().map(|&(.., offset)| offset)).len() as i64;
        let has_gaps = filled < stretch.stride.abs();
        // Each row costs a shuffle and a masked store, which is dear, and a scatter only a store for each lane.
        if has_gaps
            && (!self.target.has(Op::MaskedStore, self.wide(stretch.element)) || stretch.stride.abs() > 4 * filled)
        {
            return false;
        }
        if run.members.last().is_some_and(|&(last, _)| last != value) {
            return true;
        }
        let mut elements = vec![None; stretch.length as usize];
        for (stored, component, offset) in components {
            let vector = self.component(stored, component);
            for lane in 0..self.lanes.count {
                elements[stretch.position(lane, offset) as usize] = Some(self.out.extract(vector, lane));
            }
        }
        for start in stretch.rows() {
            let (row, nothing) =
                (&elements[start as usize..][..stretch.row_length as usize], self.out.undef(stretch.element));
            let lanes = self.out.build(&Values::from_iter(row.iter().map(|element| element.unwrap_or(nothing))));
            let pointer = self.row_address(&stretch, start);
            if has_gaps {
                let mask: Values =
                    row.iter().map(|element| self.out.constant(Type::BOOL, element.is_some().into())).collect();
                let mask = self.out.build(&mask);
                self.out.emit(Op::MaskedStore, Type::VOID, &[pointer, lanes, mask]);
            } else {
                self.out.store(pointer, lanes, access);
            }
        }
        true
    }
}
