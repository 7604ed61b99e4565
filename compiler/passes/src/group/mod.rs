//! From one work-item's code to a function that runs many.

mod arena;
pub mod context;
mod crossing;
mod cuts;
mod entry;
mod places;
mod private;
mod regions;

use crate::abi::{self, ArenaSize};
use crate::pipeline::{Effort, Specialisation};
use crate::report::Report;
use crate::scalar::divisions::expand_divisions;
use crate::{Program, vector};
use arena::ArenaAllocator;
use cranecl_ir::*;
use entry::RegionCode;
use private::{Copies, PrivateLayout};
use regions::{Region, Regions};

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
            let for_width = |lanes: u8| {
                let item_param = region.body.params().len();
                (laid_out(&region.body, &interleaved, lanes), specialisation.lanes(lanes, item_param))
            };
            let outcome = specialisation.max_lanes().and_then(|max_lanes| {
                vector::vectorise(&vector::Request {
                    module,
                    scalar: &code.scalar,
                    for_width: &for_width,
                    callee_may_wait: &|callee| program.summary(callee).may_wait,
                    max_lanes,
                    is_forced: matches!(specialisation.effort, Effort::Forced { .. }),
                    row_length: specialisation.local_size().map(|size| size[specialisation.loop_order()[2]]),
                    has_long_rows: specialisation.has_long_rows,
                    checks_state: number > 0 && !regions.converges,
                })
            });
            let (place, location) = match number {
                0 => ("from the start", module.functions[kernel].location),
                _ => ("after this barrier", region.location),
            };
            report.widths.push(outcome.as_ref().map_or(1, |vector| vector.lanes));
            match outcome {
                Ok(mut vector) => {
                    report.note(location, format!("{place}, {} work-items run together in vector code", vector.lanes));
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
