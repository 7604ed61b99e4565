//! Accesses whose lanes lie a few elements apart, such as one channel of pixels, as whole vectors and shuffles.
//!
//! What lies between two lanes' elements is in the same object, so it may be read. It is never written, and nothing
//! before the first element or after the last is touched.

use super::widen::Widener;
use cranecl_ir::*;

/// In elements. Each more costs a load and a shuffle, and beyond this a load for each lane is no dearer.
const MAX_STRIDE: u64 = 8;

/// The stretch of memory that all lanes' elements lie in, counted in elements.
struct Stretch {
    start: Value,
    element: Type,
    stride: i64,
    /// Where lane 0's is.
    first: i64,
    length: i64,
    /// It is moved in rows of this many.
    row_length: i64,
}

impl Stretch {
    fn position(&self, lane: u8, component: u8) -> i64 {
        self.first + i64::from(lane) * self.stride + i64::from(component)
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
    fn stretch(&mut self, pointer: Value, ty: Type, access: Access) -> Option<Stretch> {
        let (bytes, count) = (i64::from(ty.scalar.bytes()), i64::from(self.lanes.count));
        let stride = self.shape(pointer).linear().filter(|linear| linear.stride % bytes == 0)?.stride / bytes;
        let per_register = u64::from(self.target.register_bytes / ty.scalar.bytes()).min(count as u64);
        let longest = (MAX_STRIDE.min(per_register / 2) * u64::from(ty.lanes)).min(2 * MAX_STRIDE);
        let is_dense = (u64::from(ty.lanes)..=longest).contains(&stride.unsigned_abs());
        if !is_dense || self.mask.is_some() || access.volatile || !self.target.is_rich {
            return None;
        }
        let (first, base) = ((-stride * (count - 1)).max(0), self.base(pointer));
        Some(Stretch {
            start: self.out.pointer_offset(base, -first * bytes),
            element: ty.lane(),
            stride,
            first,
            length: stride.abs() * (count - 1) + i64::from(ty.lanes),
            row_length: count,
        })
    }

    fn row_address(&mut self, stretch: &Stretch, start: i64) -> Value {
        self.out.pointer_offset(stretch.start, start * i64::from(stretch.element.bytes()))
    }

    pub(super) fn strided_load(&mut self, pointer: Value, ty: Type, access: Access) -> Option<Values> {
        let stretch = self.stretch(pointer, ty, access)?;
        let load = |start: i64| {
            let pointer = self.row_address(&stretch, start);
            (start, self.out.load(self.wide(stretch.element), pointer, access))
        };
        let rows: Vec<_> = stretch.rows().into_iter().map(load).collect();
        let component = |component: u8| {
            let lanes = (0..self.lanes.count).map(|lane| {
                let position = stretch.position(lane, component);
                let (start, row) = rows[(position / stretch.row_length) as usize];
                self.out.extract(row, (position - start) as u8)
            });
            let lanes: Values = lanes.collect();
            self.out.build(&lanes)
        };
        Some((0..ty.lanes).map(component).collect())
    }

    /// Tells whether it could.
    pub(super) fn strided_store(&mut self, pointer: Value, stored: Value, access: Access) -> bool {
        let ty = self.source[stored].ty;
        let has_gaps = |stretch: &Stretch| stretch.stride.abs() > ty.lanes.into();
        let can_skip = self.target.has(Op::MaskedStore, self.wide(ty));
        let Some(stretch) = self.stretch(pointer, ty, access).filter(|stretch| can_skip || !has_gaps(stretch)) else {
            return false;
        };
        let mut elements = vec![None; stretch.length as usize];
        for component in 0..ty.lanes {
            let vector = self.component(stored, component);
            for lane in 0..self.lanes.count {
                elements[stretch.position(lane, component) as usize] = Some(self.out.extract(vector, lane));
            }
        }
        for start in stretch.rows() {
            let (row, nothing) =
                (&elements[start as usize..][..stretch.row_length as usize], self.out.undef(stretch.element));
            let lanes = self.out.build(&Values::from_iter(row.iter().map(|element| element.unwrap_or(nothing))));
            let pointer = self.row_address(&stretch, start);
            if has_gaps(&stretch) {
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
