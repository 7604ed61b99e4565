//! From one work-item's code to a function that runs many.

pub mod answers;
mod arena;
pub mod context;
mod crossing;
mod cuts;
mod entry;
mod extent;
mod places;
mod private;
mod regions;
mod sub_groups;

use crate::abi::{self, ArenaSize};
use crate::analysis::pointers::has_foreign_pointers;
use crate::pipeline::{Effort, Specialisation};
use crate::report::Report;
use crate::scalar::divisions::expand_divisions;
use crate::vector::shape::Lanes;
use crate::{Program, vector};
use arena::ArenaAllocator;
use cranecl_ir::*;
use entry::RegionCode;
use private::{Copies, PrivateLayout};
use regions::{Region, Regions};
use sub_groups::{has_cross_lane, skip_missing_lanes};

/// `body` is the kernel's, with the arena as its last parameter.
pub fn lower_kernel(
    program: &Program,
    kernel: FunctionId,
    body: Body,
    mut arena: ArenaAllocator,
    specialisation: &Specialisation,
    report: &mut Report,
) -> (Body, ArenaSize) {
    let (module, arena_param) = (program.module(), body.params().len() - 1);
    let small_objects = specialisation.is_small && !has_foreign_pointers(&body);
    let regions = report.timed("barriers", |report| {
        let has_barriers = body.instructions().any(|value| matches!(body[value].op, Op::Barrier(_)));
        if has_barriers { Regions::new(module, body, &mut arena, report) } else { Regions::without_barriers(body) }
    });

    let has_barriers = regions.regions.len() > 1;
    let [plain, interleaved] = [false, true]
        .map(|interleave| PrivateLayout::new(regions.regions.iter().map(|region| &region.body), interleave));
    let start = arena.allocate(0, plain.align.max(128));
    // Across barriers all work-items of the group are under way, and otherwise those that run together.
    let copies = |lanes: u8| match specialisation.local_size() {
        _ if !has_barriers => Copies::Known(lanes.into()),
        Some(size) => Copies::Known(abi::item_stride(size)),
        None => Copies::Given,
    };
    let laid_out =
        |body: &Body, layout: &PrivateLayout, lanes: u8| layout.apply(module, body, arena_param, start, copies(lanes));

    let scalar_code =
        |region: &Region, layout: &PrivateLayout| expand_divisions(module, laid_out(&region.body, layout, 1));

    let mut code: Vec<_> =
        regions.regions.iter().map(|region| RegionCode { scalar: scalar_code(region, &plain), vector: None }).collect();
    report.timed("vectorise", |report| {
        for (number, (region, code)) in regions.regions.iter().zip(&mut code).enumerate() {
            let sub_group = has_cross_lane(&region.body).then(|| program.sub_group_size(kernel));
            let row_length = specialisation.local_size().map(|size| size[specialisation.loop_order()[2]]);
            let padded = sub_group.and_then(|lanes| {
                let length = row_length.expect("sub-groups are lowered for one local size");
                let is_whole = length.is_multiple_of(lanes.into());
                (!is_whole).then(|| skip_missing_lanes(&region.body, specialisation.id_type(), length))
            });
            let for_width = |count: u8| {
                let lanes = specialisation.lanes(count, region.body.params().len());
                let body = laid_out(padded.as_ref().unwrap_or(&region.body), &interleaved, count);
                (body, Lanes { small_objects, is_sub_group: sub_group.is_some(), ..lanes })
            };
            let callee_may_wait = |callee| program.summary(callee).may_wait;
            let request = |max_lanes: u8| vector::Request {
                module,
                scalar: &code.scalar,
                for_width: &for_width,
                callee_may_wait: &callee_may_wait,
                max_lanes,
                is_forced: matches!(specialisation.effort, Effort::Forced { .. }),
                row_length,
                has_long_rows: specialisation.has_long_rows,
                checks_state: number > 0 && !regions.converges,
            };
            let outcome = match sub_group {
                Some(lanes) => Ok(vector::vectorise_sub_group(&request(lanes))),
                None => specialisation.max_lanes().and_then(|max_lanes| vector::vectorise(&request(max_lanes))),
            };
            let (place, location) = match number {
                0 => ("from the start", module.functions[kernel].location),
                _ => ("after this barrier", region.location),
            };
            report.widths.push(outcome.as_ref().map_or(1, |vector| vector.lanes));
            match outcome {
                Ok(mut vector) => {
                    let why = if vector.is_sub_group { ", as one sub-group" } else { "" };
                    let lanes = vector.lanes;
                    report.note(location, format!("{place}, {lanes} work-items run together in vector code{why}"));
                    report.absorb(std::mem::take(&mut vector.report));
                    code.vector = Some(vector);
                }
                Err(reason) => report.note(location, format!("{place}, work-items run one at a time: {reason}")),
            }
        }
    });
    // What crosses a barrier must have one layout for all regions.
    if has_barriers && code.iter().any(|code| code.vector.is_some()) {
        for (region, code) in regions.regions.iter().zip(&mut code) {
            code.scalar = scalar_code(region, &interleaved);
        }
    }

    let widest = u64::from(report.widths.iter().copied().max().unwrap_or(1));
    let size = if has_barriers {
        ArenaSize { fixed_bytes: arena.bytes, bytes_per_item: plain.bytes_per_item, align: arena.align }
    } else {
        ArenaSize { fixed_bytes: arena.bytes + widest * plain.bytes_per_item, bytes_per_item: 0, align: arena.align }
    };
    (report.timed("loops", |_| entry::write_entry(module, kernel, specialisation, &regions, &code)), size)
}
