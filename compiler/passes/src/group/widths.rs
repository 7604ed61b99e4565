//! The vector forms of one region: the main one, one for the edges of rows, and one for several rows.

use super::sub_groups::has_cross_lane;
use crate::pipeline::{Effort, Specialisation, Traversal};
use crate::vector::shape::Lanes;
use crate::vector::stack::{Neighbours, Stacked, stack};
use crate::vector::{self, Request, Vectorised};
use crate::{MAX_ROWS, Program};
use cranecl_ir::*;

/// A region's code, with its slots laid out.
pub struct RegionCode {
    pub scalar: Body,
    /// For whole vectors. It may refuse some.
    pub main: Option<Vectorised>,
    /// For all that is left, in place of scalar code. Its last parameter is the number after the last work-item's.
    pub edge: Option<Vectorised>,
    /// The main code, for several rows at once.
    pub stacked: Option<Stacked>,
}

pub struct Vectoriser<'a> {
    pub program: &'a Program,
    pub target: &'a Target,
    pub kernel: FunctionId,
    pub specialisation: &'a Specialisation,
    pub small_objects: bool,
    pub has_barriers: bool,
    /// Gives a region's body its private memory, for this many work-items.
    pub laid_out: &'a dyn Fn(&Body, u8) -> Body,
}

impl Vectoriser<'_> {
    /// The error says why the region stays scalar.
    pub fn fill(&self, code: &mut RegionCode, region: &Body, checks_state: bool) -> Result<(), &'static str> {
        let Self { program, target, specialisation, small_objects, .. } = *self;
        let (is_sub_group, item_param) = (has_cross_lane(region), region.params().len());
        let fills_rows = |lanes: u8| specialisation.row_multiple().is_multiple_of(lanes.into());
        let whole = |count: u8| {
            (
                (self.laid_out)(region, count),
                Lanes { small_objects, is_sub_group, ..specialisation.lanes(count, item_param) },
            )
        };
        let partial = |count: u8| {
            let (body, lanes) = whole(count);
            (with_present_lanes(body, item_param, fills_rows(count)), lanes)
        };
        let callee_may_wait = |callee| program.summary(callee).may_wait;
        let request = |for_width, max_lanes: u8| Request {
            module: program.module(),
            target,
            scalar: &code.scalar,
            for_width,
            callee_may_wait: &callee_may_wait,
            max_lanes,
            is_forced: matches!(specialisation.effort, Effort::Forced { .. }),
            row_length: specialisation.local_size().map(|size| size[specialisation.loop_order()[2]]),
            has_long_rows: specialisation.has_long_rows,
            checks_state,
        };
        let (main, edge) = if is_sub_group {
            assert!(specialisation.local_size().is_some(), "sub-groups are lowered for one local size");
            match program.sub_group_size(self.kernel) {
                lanes if fills_rows(lanes) => (Some(vector::vectorise_sub_group(&request(&whole, lanes))), None),
                lanes => (None, Some(vector::vectorise_sub_group(&request(&partial, lanes)))),
            }
        } else {
            let main = vector::vectorise(&request(&whole, specialisation.max_lanes()?))?;
            let needs_edge = target.is_rich && (main.may_refuse || !fills_rows(main.lanes));
            let lanes = main.lanes.min(vector::register_lanes(target));
            (Some(main), needs_edge.then(|| vector::vectorise_edge(&request(&partial, lanes))).flatten())
        };
        code.stacked = main.as_ref().filter(|_| !is_sub_group).and_then(|main| self.stacked(main, region));
        (code.main, code.edge) = (main, edge);
        Ok(())
    }

    fn stacked(&self, main: &Vectorised, region: &Body) -> Option<Stacked> {
        let Self { specialisation, has_barriers, .. } = *self;
        // Without barriers, private memory has room for one vector of work-items.
        if !has_barriers && region.instructions().any(|value| matches!(region[value].op, Op::SlotAddress(_))) {
            return None;
        }
        let [_, middle, inner] = specialisation.loop_order();
        let asks_row = |value: Value| region[value].op == Op::Query(Query::GlobalId, middle as u8);
        let max_rows = match specialisation.traversal {
            Traversal::Groups { size } => 1 << (size?[middle] | u64::from(MAX_ROWS)).trailing_zeros(),
            // Tiles are made high enough only for kernels with loops.
            Traversal::Tiles { .. } if region.instructions().any(asks_row) && !Flow::new(region).loops.is_empty() => {
                MAX_ROWS
            }
            Traversal::Tiles { .. } => return None,
        };
        let item =
            specialisation.local_size().filter(|_| has_barriers).map(|size| (region.params().len(), size[inner]));
        let is_forced = matches!(specialisation.effort, Effort::Forced { .. });
        let neighbours = Neighbours { dimension: middle as u8, item, max_rows };
        stack(self.program.module(), self.target, main, neighbours, is_forced)
    }
}

/// Adds a parameter for where the work-items' numbers end. Lanes from there on return at once, if there can be any.
fn with_present_lanes(body: Body, item_param: usize, is_always_full: bool) -> Body {
    let (entry, item) = (body.entry(), body.params()[item_param]);
    let mut out = Builder { block: entry, body, location: None };
    let present = out.body.add_param(entry, Type::I32);
    if is_always_full {
        return out.body;
    }
    let params = std::mem::take(&mut out.body[entry].params);
    let start = std::mem::replace(&mut out.body[entry], BlockData { params, ..BlockData::default() });
    let start = out.body.blocks.push(start);
    let end = out.body.blocks.push(BlockData { terminator: Terminator::Return(Values::new()), ..BlockData::default() });
    let item = out.resize(item, Scalar::I32, CastOp::Truncate);
    let is_present = out.compare(Condition::SLt, item, present);
    out.branch(is_present, start, end);
    out.body
}
