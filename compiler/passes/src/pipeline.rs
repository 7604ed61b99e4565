//! The passes in their order, and what a kernel can be specialised on.
//!
//! 1. Inline, with the launch's constants folded in; infer address spaces, split aggregates, unroll, simplify, and
//!    turn `half` arithmetic into `float` (`scalar`).
//! 2. Give functions the arena and their queries as parameters (`group::context`).
//! 3. Cut at barriers, vectorise each region, and wrap the regions in loops (`group`, `vector`).
//! 4. Hoist what the loops repeat.

use crate::abi::ArenaSize;
use crate::checked::{journal::expand_entries, lighten};
use crate::counters::expand_counts;
use crate::emitter::Emitter;
use crate::group::{self, answers::Answers, context::Context};
use crate::report::Report;
use crate::scalar::{
    self, divisions::expand_divisions, halves::expand_halves, hoist::hoist_invariants, inline::Inliner,
    orient::orient_branches, sink::sink_to_users,
};
use crate::vector::MIN_LANES;
use crate::vector::shape::{Lanes, Shape};
use crate::verify::{verify, verify_together};
use crate::{MAX_LANES, Program};
use cranecl_ir::*;
use rustc_hash::FxHashMap;

/// The instructions that inlining may add to a kernel.
const QUICK_GROWTH: usize = 300;
const FULL_GROWTH: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// Scalar code, made as fast as possible.
    Quick,
    /// Optimised scalar code.
    Scalar,
    /// Vector code wherever it is likely to be faster.
    Best,
    /// Vector code wherever it is possible, as near this width as the launch allows.
    Forced { lanes: u8 },
}

/// What one call of the entry function runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Traversal {
    /// A box of global ids, regardless of work-groups. Only for kernels that can't tell.
    Tiles {
        /// The dimension along which work-items run together.
        dimension: usize,
        /// The most that may, which is a power of two.
        max_lanes: u8,
        /// Whether each work-group is one work-item, so that even a kernel that asks for its group can't tell.
        unit_groups: bool,
    },
    /// One work-group, of this size if it is given.
    Groups { size: Option<[u64; 3]> },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Specialisation {
    pub effort: Effort,
    pub traversal: Traversal,
    /// Whether ids and sizes fit an `int`, and every object is under 2 GiB.
    pub is_small: bool,
    /// Whether rows are so long that their ends may well run in scalar code.
    pub has_long_rows: bool,
    /// A power of two that divides the global ids at which rows start, and in tiles those at which they end.
    pub alignment: u8,
    /// By parameter, an image's format, a sampler's bits or an integer's value.
    pub constants: Vec<(usize, u32)>,
}

pub struct Lowered {
    /// Has the signature that [`crate::abi`] describes.
    pub entry: Body,
    /// What was not inlined, callees first.
    pub functions: Vec<(FunctionId, Body)>,
    pub arena: ArenaSize,
    pub report: Report,
}

impl Program {
    /// For a target that every back end takes.
    pub fn lower(&self, kernel: FunctionId, specialisation: &Specialisation) -> Lowered {
        self.lower_for(&Target::BASELINE, kernel, specialisation)
    }

    /// A kernel with cross-lane operations needs its local size given, and [`Self::can_be_lowered`].
    pub fn lower_for(&self, target: &Target, kernel: FunctionId, specialisation: &Specialisation) -> Lowered {
        let module = self.module();
        let is_quick = specialisation.effort == Effort::Quick;
        let mut report = Report::default();
        let answers = Answers::new(self, kernel, specialisation);
        let answer = |out: &mut Emitter, query, dimension| answers.answer(out, query, dimension);
        let flattened = answers.flat_group.map(|group| group.specialisation(specialisation));
        let optimise = |body: Body, local_size| {
            // Before, loops are then as small as unchecked ones. After, their counters are known.
            let lighten = |body| if is_quick { body } else { lighten(module, body, local_size) };
            expand_halves(module, target, lighten(scalar::optimise(module, lighten(body), !is_quick)))
        };

        let (inliner, body) = report.timed("inline", |_| {
            let inliner = Inliner::within_budget(self, kernel, if is_quick { QUICK_GROWTH } else { FULL_GROWTH });
            let mut out = Emitter::new(module, &module.functions[kernel].signature.params);
            let mut args = out.body.params().to_vec();
            for &(index, bits) in &specialisation.constants {
                match out.type_of(args[index]) {
                    ty if ty.scalar.is_integer() => args[index] = out.constant(ty, bits.into()),
                    _ => out.image_formats.push((args[index], bits)),
                }
            }
            let body = inliner.expand_into(out, kernel, &args, &answer);
            (inliner, body)
        });

        let mut context = Context::new(module, self.summary(kernel).local_variables.iter().copied());
        let (body, mut functions) = report.timed("simplify", |_| {
            let body = optimise(body, flattened.as_ref().unwrap_or(specialisation).local_size());
            let mut bodies = FxHashMap::default();
            let order = order_calls(body.callees(), |function| {
                let body =
                    bodies.entry(function).or_insert(optimise(inliner.expand(function), specialisation.local_size()));
                Vec::from_iter(body.callees())
            });
            let order = order.expect("there is no recursion");
            let bind = |function: FunctionId| {
                (function, finish(module, context.bind_callee(function, &bodies[&function]), is_quick))
            };
            let functions: Vec<_> = order.into_iter().map(bind).collect();
            (context.bind_kernel(&body, &answer), functions)
        });

        let specialisation = flattened.as_ref().unwrap_or(specialisation);
        let (entry, arena) =
            group::lower_kernel(self, target, kernel, body, context.arena, specialisation, &mut report);
        let mut entry = report.timed("hoist", |_| finish(module, entry, is_quick));
        let callees = functions.iter_mut().map(|(id, body)| (body, module.functions[*id].signature.params.len()));
        for (body, arena_param) in callees.chain([(&mut entry, 2)]) {
            expand_counts(body, arena_param);
            expand_entries(body, arena_param, !is_quick);
        }
        verify_together(module, &entry, &functions);
        Lowered { entry, functions, arena, report }
    }
}

fn finish(module: &Module, mut body: Body, is_quick: bool) -> Body {
    if is_quick {
        return body;
    }
    body = scalar::tidy(module, expand_divisions(module, body));
    hoist_invariants(&mut body);
    body = scalar::tidy(module, body);
    sink_to_users(&mut body);
    verify(module, &body);
    orient_branches(&mut body);
    body
}

impl Specialisation {
    /// Serves every launch whose tasks are of the same kind as those of `traversal`.
    pub fn general(effort: Effort, traversal: Traversal) -> Self {
        let traversal = match traversal {
            Traversal::Tiles { unit_groups, .. } => {
                Traversal::Tiles { dimension: 0, max_lanes: MAX_LANES, unit_groups }
            }
            Traversal::Groups { .. } => Traversal::Groups { size: None },
        };
        Self { effort, traversal, is_small: false, has_long_rows: false, alignment: 1, constants: Vec::new() }
    }

    pub(crate) fn id_type(&self) -> Type {
        if self.is_small { Type::I32 } else { Type::I64 }
    }

    pub(crate) fn local_size(&self) -> Option<[u64; 3]> {
        match self.traversal {
            Traversal::Tiles { unit_groups, .. } => unit_groups.then_some([1; 3]),
            Traversal::Groups { size } => size,
        }
    }

    /// The dimensions from the outermost loop to the one along which work-items run together.
    pub(crate) fn loop_order(&self) -> [usize; 3] {
        let inner = match self.traversal {
            Traversal::Tiles { dimension, .. } => dimension,
            Traversal::Groups { size: Some(size) } if matches!(self.effort, Effort::Best | Effort::Forced { .. }) => {
                row_dimension(size)
            }
            Traversal::Groups { .. } => 0,
        };
        [[2, 1, 0], [2, 0, 1], [1, 0, 2]][inner]
    }

    /// A number that divides the length of every row.
    pub(crate) fn row_multiple(&self) -> u64 {
        match self.traversal {
            Traversal::Tiles { .. } => self.alignment.into(),
            Traversal::Groups { size } => size.map_or(1, |size| size[self.loop_order()[2]]),
        }
    }

    /// The error says why work-items can't run together.
    pub(crate) fn max_lanes(&self) -> Result<u8, &'static str> {
        let wanted = match self.effort {
            Effort::Quick => return Err("the launch is too short to repay optimising"),
            Effort::Scalar => return Err("scalar code was asked for"),
            Effort::Best => MAX_LANES,
            Effort::Forced { lanes } => lanes.clamp(MIN_LANES, MAX_LANES).next_power_of_two(),
        };
        let possible = match self.traversal {
            Traversal::Tiles { max_lanes, .. } => max_lanes,
            Traversal::Groups { .. } => widest_for_row(self.row_multiple()),
        };
        if possible < MIN_LANES { Err("its rows of work-items are too short") } else { Ok(possible.min(wanted)) }
    }

    pub(crate) fn lanes(&self, count: u8, item_param: usize) -> Lanes {
        let mut ids = [[Shape::UNIFORM; 3]; 2];
        let global_zeros = (u64::from(count | self.alignment) | self.row_multiple()).trailing_zeros();
        for (ids, zeros) in ids.iter_mut().zip([count.trailing_zeros(), global_zeros]) {
            ids[self.loop_order()[2]] = Shape::strided(1, zeros);
        }
        Lanes {
            count,
            local_ids: ids[0],
            global_ids: ids[1],
            item_param: Some(item_param),
            small_objects: self.is_small,
            is_sub_group: false,
        }
    }
}

/// The dimension of a box of this size along which work-items run together: the first that is long enough.
pub fn row_dimension(size: [u64; 3]) -> usize {
    size.iter().position(|&length| length >= MIN_LANES.into()).unwrap_or(0)
}

/// The most work-items that can run together and leave little of such a row over, or 1.
pub fn widest_for_row(length: u64) -> u8 {
    let fits = |&lanes: &u8| length % u64::from(lanes) <= length / 8;
    [MAX_LANES, 32, 16, 8].into_iter().find(fits).unwrap_or(if length < MIN_LANES.into() { 1 } else { MIN_LANES })
}
