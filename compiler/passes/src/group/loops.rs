//! The loops over the work-items around a region, which choose among its forms.

use super::entry::EntryWriter;
use super::regions::Region;
use super::widths::RegionCode;
use crate::copier;
use crate::emitter::{Emitter, edge};
use crate::pipeline::Traversal;
use cranecl_ir::*;

/// A loop's step over several ids.
struct Step {
    next: Value,
    /// Whether it is whole, where it may not be.
    fits: Option<Value>,
}

fn with(mut ids: [Value; 3], dimension: usize, id: Value) -> [Value; 3] {
    ids[dimension] = id;
    ids
}

impl EntryWriter<'_> {
    pub(super) fn run_region(&mut self, region: &Region, code: &RegionCode) {
        let mut args = self.arguments.clone();
        for &(ty, offset) in &region.inputs {
            let pointer =
                offset.address(&mut self.out, self.arguments[self.arguments.len() - 1], AddressSpace::Private);
            args.push(self.out.load(ty, pointer, Access::aligned(8)));
        }
        let [outer, middle, inner] = self.specialisation.loop_order();
        self.count(self.starts[outer], self.ends[outer], |writer, id| {
            let (starts, ends) = (with(writer.starts, outer, id), writer.ends);
            let (Some(main), Some(stacked)) = (&code.main, &code.stacked) else {
                return writer.run_rows(code, &args, starts, ends);
            };
            let has_remainder = matches!(writer.specialisation.traversal, Traversal::Tiles { .. });
            writer.count_by(starts[middle], ends[middle], stacked.rows, |writer, row| {
                let rows = writer.step(row, stacked.rows, has_remainder.then_some(ends[middle]));
                writer.count_by(starts[inner], ends[inner], main.lanes, |writer, id| {
                    let lanes = writer.step_in_row(id, main.lanes, ends[inner]);
                    let first = with(with(starts, middle, row), inner, id);
                    let ends = with(with(ends, middle, rows.next), inner, lanes.next);
                    let fits = [rows.fits, lanes.fits].into_iter().flatten();
                    let fits = fits.reduce(|both, each| writer.out.binary(BinaryOp::And, both, each));
                    let run = |writer: &mut Self, refused| writer.call(&stacked.body, &args, first, None, refused);
                    writer.attempt(fits, stacked.may_refuse, run, |writer| writer.run_rows(code, &args, first, ends));
                    lanes.next
                });
                rows.next
            });
        });
    }

    fn run_rows(&mut self, code: &RegionCode, args: &[Value], first: [Value; 3], ends: [Value; 3]) {
        let [_, middle, inner] = self.specialisation.loop_order();
        self.count(first[middle], ends[middle], |writer, row| {
            writer.run_row(code, args, with(first, middle, row), ends[inner]);
        });
    }

    /// Emits a loop from `start` up to `end`, which is greater.
    fn count(&mut self, start: Value, end: Value, each: impl FnOnce(&mut Self, Value)) {
        self.count_by(start, end, 1, |writer, id| {
            each(writer, id);
            writer.out.binary_constant(BinaryOp::Add, id, 1)
        });
    }

    /// `each` gives the counter's next value. If the loop is known to span just `usual_step`, it is no loop.
    fn count_by(&mut self, start: Value, end: Value, usual_step: u8, each: impl FnOnce(&mut Self, Value) -> Value) {
        let span = self.out.binary(BinaryOp::Sub, end, start);
        if self.out.body.constant(span) == Some(usual_step.into()) {
            each(self, start);
            return;
        }
        let (before, header, after) = (self.out.block(), self.out.body.add_block(), self.out.body.add_block());
        self.out.body[header].cold = self.out.body[before].cold;
        let counter = self.out.body.add_param(header, self.out.type_of(start));
        self.out.jump(header, &[start]);
        self.out.start(header, before, &[]);
        let next = each(self, counter);
        let (more, last) = (self.out.compare(Condition::Ne, next, end), self.out.block());
        self.out.branch(more, edge(header, &[next]), after);
        self.out.start(after, last, &[last]);
    }

    /// The main vector code runs what it can of a row. Other code runs what is left over, and what guards refuse.
    fn run_row(&mut self, code: &RegionCode, args: &[Value], first: [Value; 3], end: Value) {
        let dimension = self.specialisation.loop_order()[2];
        let (start, ids) = (first[dimension], |id| with(first, dimension, id));
        let run_rest = |writer: &mut Self, start: Value, end: Value| {
            // This code refuses nothing, so nothing leads to this block.
            let never = writer.out.body.add_block();
            let Some(edge) = &code.edge else {
                return writer.count(start, end, |writer, id| writer.call(&code.scalar, args, ids(id), None, never));
            };
            writer.count_by(start, end, edge.lanes, |writer, id| {
                let left = writer.out.binary(BinaryOp::Sub, end, id);
                let present = writer.out.binary_constant(BinaryOp::UMin, left, edge.lanes.into());
                writer.call(&edge.body, args, ids(id), Some(present), never);
                writer.out.binary(BinaryOp::Add, id, present)
            });
        };
        let Some(vector) = &code.main else { return run_rest(self, start, end) };
        self.count_by(start, end, vector.lanes, |writer, id| {
            let Step { next, fits } = writer.step_in_row(id, vector.lanes, end);
            let run = |writer: &mut Self, refused| writer.call(&vector.body, args, ids(id), None, refused);
            writer.attempt(fits, vector.may_refuse, run, |writer| {
                let refused = writer.out.block();
                writer.out.body[refused].cold = true;
                run_rest(writer, id, next);
            });
            next
        });
    }

    fn step_in_row(&mut self, id: Value, lanes: u8, end: Value) -> Step {
        let has_remainder = !self.specialisation.row_multiple().is_multiple_of(lanes.into());
        self.step(id, lanes, has_remainder.then_some(end))
    }

    /// `end` is given if the last step may be cut short by it.
    fn step(&mut self, id: Value, length: u8, end: Option<Value>) -> Step {
        let out = &mut self.out;
        let length = out.constant(out.type_of(id), length.into());
        let next = out.binary(BinaryOp::Add, id, length);
        let Some(end) = end else { return Step { next, fits: None } };
        let left = out.binary(BinaryOp::Sub, end, id);
        let fits = out.compare(Condition::ULe, length, left);
        Step { next: out.select(fits, next, end), fits: Some(fits) }
    }

    /// Emits `run`, and `otherwise` for when it does not fit or goes to the block that it is given.
    fn attempt(
        &mut self,
        fits: Option<Value>,
        may_refuse: bool,
        run: impl FnOnce(&mut Self, Block),
        otherwise: impl FnOnce(&mut Self),
    ) {
        let (before, refused) = (self.out.block(), self.out.body.add_block());
        if let Some(fits) = fits {
            let whole = self.out.body.add_block();
            self.out.branch(fits, whole, refused);
            self.out.start(whole, before, &[before]);
        }
        run(self, refused);
        if fits.is_some() || may_refuse {
            let done = self.out.body.add_block();
            self.out.jump(done, &[]);
            self.out.start(refused, before, &[]);
            otherwise(self);
            self.out.jump(done, &[]);
            self.out.start(done, before, &[]);
        }
    }

    /// Inlines a region for the work-item with these counters, and for those that run together with it.
    fn call(&mut self, body: &Body, args: &[Value], ids: [Value; 3], present: Option<Value>, refused: Block) {
        let out = &mut self.out;
        let mut item = out.constant(out.type_of(ids[0]), 0);
        if self.regions.regions.len() > 1 {
            for dimension in self.specialisation.loop_order() {
                let before = out.binary(BinaryOp::Mul, item, self.ends[dimension]);
                item = out.binary(BinaryOp::Add, before, ids[dimension]);
            }
        }
        let mut args = [args, &[out.resize(item, Scalar::I64, CastOp::ZeroExtend), self.item_stride]].concat();
        args.extend(present.map(|present| {
            let end = out.binary(BinaryOp::Add, item, present);
            out.resize(end, Scalar::I32, CastOp::Truncate)
        }));
        let first_slot = out.body.slots.len();
        body.slots.values().for_each(|slot| _ = out.body.slots.push(slot.clone()));
        let mut answer = |out: &mut Emitter, source: &Body, value: Value, args: &[Value]| match source[value].op {
            Op::SlotAddress(slot) => out.slot_address(Slot::new(first_slot + slot.index())),
            Op::Query(Query::LocalId, dimension) => ids[usize::from(dimension)],
            Op::Query(Query::GlobalId, dimension) => {
                out.binary(BinaryOp::Add, self.bases[usize::from(dimension)], ids[usize::from(dimension)])
            }
            Op::Query(query, dimension) => {
                let answers = self.fixed_answers.iter().find(|&&(known, _)| known == query);
                answers.expect("the other queries are fixed").1[usize::from(dimension)]
            }
            _ => copier::unchanged(out, source, value, args),
        };
        let is_done = |body: &Body, results: &[Value]| results.iter().all(|&result| body.constant(result) == Some(1));
        copier::splice_or_leave(out, body, &args, &mut answer, is_done, refused);
    }
}
