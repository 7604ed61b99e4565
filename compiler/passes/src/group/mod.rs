//! From one work-item's code to a function that runs many.

pub mod answers;
mod arena;
pub mod context;
mod crossing;
mod cuts;
mod entry;
mod extent;
mod loops;
mod places;
mod private;
mod regions;
mod sub_groups;
mod widths;

use crate::Program;
use crate::abi::{self, ArenaSize};
use crate::analysis::pointers::has_foreign_pointers;
use crate::pipeline::Specialisation;
use crate::report::Report;
use crate::scalar::{divisions::expand_divisions, share_addresses::share_addresses, tidy};
use crate::vector::{MIN_LANES, chunks::unroll_chunks, shape::Lanes, small_arrays::try_every_element};
use arena::ArenaAllocator;
use cranecl_ir::*;
use private::{Copies, PrivateLayout};
use regions::{Region, Regions};
use sub_groups::has_cross_lane;
use widths::{RegionCode, Vectoriser};

/// `body` is the kernel's, with the arena as its last parameter.
pub fn lower_kernel(
    program: &Program,
    target: &Target,
    kernel: FunctionId,
    mut body: Body,
    mut arena: ArenaAllocator,
    specialisation: &Specialisation,
    report: &mut Report,
) -> (Body, ArenaSize) {
    let (module, arena_param) = (program.module(), body.params().len() - 1);
    let small_objects = specialisation.is_small && !has_foreign_pointers(&body);
    let some_lanes = Lanes { small_objects, ..specialisation.lanes(MIN_LANES, usize::MAX) };
    if target.is_rich && small_objects && specialisation.max_lanes().is_ok() && unroll_chunks(&mut body, &some_lanes) {
        body = tidy(module, body);
    }
    if small_objects && share_addresses(&mut body) {
        body = tidy(module, body);
    }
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

    let mut code: Vec<_> = (regions.regions.iter())
        .map(|region| RegionCode { scalar: scalar_code(region, &plain), main: None, edge: None, stacked: None })
        .collect();
    report.timed("vectorise", |report| {
        let laid_out = &|body: &Body, lanes: u8| laid_out(body, &interleaved, lanes);
        let vectoriser = Vectoriser { program, target, kernel, specialisation, small_objects, has_barriers, laid_out };
        for (number, (region, code)) in regions.regions.iter().zip(&mut code).enumerate() {
            let may_widen = specialisation.max_lanes().is_ok() || has_cross_lane(&region.body);
            let interleaves = |slot| may_widen && interleaved.interleaves(slot);
            let tried = try_every_element(module, target, &region.body, &some_lanes, interleaves);
            let outcome =
                vectoriser.fill(code, tried.as_ref().unwrap_or(&region.body), number > 0 && !regions.converges);
            let (place, location) = match number {
                0 => ("from the start", module.functions[kernel].location),
                _ => ("after this barrier", region.location),
            };
            let vector = code.main.as_mut().or(code.edge.as_mut());
            let lanes = vector.as_ref().map_or(1, |vector| vector.lanes);
            let why = match &code.stacked {
                Some(stacked) => format!(", in each of {} rows at once", stacked.rows),
                None if has_cross_lane(&region.body) => ", as one sub-group".to_owned(),
                None => String::new(),
            };
            report.widths.push(lanes);
            report.note(
                location,
                match outcome {
                    Ok(()) => format!("{place}, {lanes} work-items run together in vector code{why}"),
                    Err(reason) => format!("{place}, work-items run one at a time: {reason}"),
                },
            );
            report.absorb(vector.map(|vector| std::mem::take(&mut vector.report)).unwrap_or_default());
        }
    });
    // What crosses a barrier must have one layout for all regions.
    if has_barriers && report.widths.iter().any(|&lanes| lanes > 1) {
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
