//! Vectorisation across work-items, and the choice of how many to run together.

mod checks;
mod cross_lane;
pub mod divergence;
mod guard_checks;
mod guards;
mod linearise;
mod memory;
mod per_lane;
mod pressure;
pub mod scalarise;
pub mod shape;
mod widen;

use crate::analysis::{cost, latency};
use crate::report::Report;
use crate::scalar::{
    self, divisions::expand_divisions, if_convert::if_convert, inductions::split_inductions, loop_form,
};
use crate::verify::verify;
use cranecl_ir::*;
use divergence::{BranchKind, Divergence};
use guards::{GuardFinder, Rows};
use shape::{Lanes, Shape};

pub const MIN_LANES: u8 = 4;
/// One cache line of 32-bit elements.
const USUAL_LANES: u8 = 16;
const REGISTERS: f32 = 16.0;
/// The register pressure that width may cause. A few spills cost less than the latency that width hides.
const PRESSURE_BUDGET: f32 = 28.0;
/// Of the lanes in a loop that they leave one by one.
const BUSY_SHARE: f32 = 0.7;
/// The machine instructions that a region may grow to for the sake of width beyond the least.
const SIZE_BUDGET: usize = 6000;
/// Vector code of more instructions than this takes longer to compile than it is likely to save.
const SIZE_LIMIT: usize = 120_000;
/// The instructions that stepping from one work-item, or one vector of them, to the next takes.
const STEP_COST: f32 = 3.0;

pub struct Vectorised {
    /// Takes the region's parameters for lane 0. It returns false if the scalar code must run these work-items.
    pub body: Body,
    pub lanes: u8,
    pub may_refuse: bool,
    /// If so it also runs a row's last, smaller sub-group, and no scalar code is ever called.
    pub is_sub_group: bool,
    has_divergent_loop: bool,
    pub report: Report,
}

/// What the vectoriser is told of a region.
pub struct Request<'a> {
    pub module: &'a Module,
    /// The scalar code that vector code has to beat.
    pub scalar: &'a Body,
    /// The region and what is known of its lanes, for some number of them.
    pub for_width: &'a dyn Fn(u8) -> (Body, Lanes),
    pub callee_may_wait: &'a dyn Fn(FunctionId) -> bool,
    pub max_lanes: u8,
    /// Whether to use `max_lanes` whatever the cost.
    pub is_forced: bool,
    /// The length of a row of the work-group, where local ids are used.
    pub row_length: Option<u64>,
    /// Whether the launch's rows are so long that their ends may well run in scalar code.
    pub has_long_rows: bool,
    /// Whether the first branch only asks if the work-item is still running.
    pub checks_state: bool,
}

/// The error says why scalar code is better, or the only choice.
pub fn vectorise(request: &Request) -> Result<Vectorised, &'static str> {
    if request.scalar.callees().any(request.callee_may_wait) || may_wait(request.scalar, &Flow::new(request.scalar)) {
        return Err("a loop may wait for another work-item, on an atomic or volatile read");
    }
    if request.is_forced {
        return widened(request, request.max_lanes);
    }
    let is_within_size = |&lanes: &u8| cost::size(request.scalar) * usize::from(lanes / MIN_LANES) <= SIZE_BUDGET;
    let mut widths = [USUAL_LANES, 8].into_iter().filter(|&lanes| lanes <= request.max_lanes).filter(is_within_size);
    let mut vector = widened(request, widths.clone().next().unwrap_or(MIN_LANES))?;
    let pressure_per_lane = pressure(&vector.body, &Flow::new(&vector.body)) / f32::from(vector.lanes);
    let lanes = widths.find(|&lanes| pressure_per_lane * f32::from(lanes) <= PRESSURE_BUDGET).unwrap_or(MIN_LANES);
    if lanes != vector.lanes {
        vector = widened(request, lanes)?;
    }

    if cost::size(&vector.body) > SIZE_LIMIT {
        return Err("vector code would be too large");
    }
    let busy_lanes = f32::from(lanes) * if vector.has_divergent_loop { BUSY_SHARE } else { 1.0 };
    let counts = vector.report.counts;
    match step_cost(&vector.body) / busy_lanes <= step_cost(request.scalar) {
        true => Ok(vector),
        false if counts.gathers + counts.scatters > 0 => {
            Err("its accesses are irregular, so vector code would be slower")
        }
        false => Err("vector code across work-items would be no faster"),
    }
}

/// Vector code that runs one sub-group of `max_lanes`, whatever the cost, and refuses none. The flow must be reducible.
pub fn vectorise_sub_group(request: &Request) -> Vectorised {
    widened(request, request.max_lanes).unwrap_or_else(|reason| panic!("a sub-group can't run together: {reason}"))
}

fn widened(request: &Request, count: u8) -> Result<Vectorised, &'static str> {
    let Analysed { body, flow, divergence, lanes } = &Analysed::new(request, count)?;
    let (wide, report) = linearise::linearise(widen::Widener::new(request.module, body, flow, divergence, lanes));
    verify(request.module, &wide);
    let body = scalar::tidy(request.module, expand_divisions(request.module, wide));
    let may_refuse = divergence.branches.values().any(|&kind| kind == BranchKind::Guard)
        || divergence.is_speculated.values().any(|&is| is);
    let lanes_leave = |data: &LoopData| {
        divergence.waiting[data.header].len() > divergence.waiting[flow.order()[data.span.start - 1]].len()
    };
    let has_divergent_loop = flow.loops.values().any(lanes_leave);
    Ok(Vectorised { body, lanes: count, may_refuse, is_sub_group: lanes.is_sub_group, has_divergent_loop, report })
}

/// In lockstep, a lane that spins would keep the lane that it waits for from ever going on.
fn may_wait(body: &Body, flow: &Flow) -> bool {
    let in_loops = || flow.order().iter().filter(|&&block| flow.depth(block) > 0).map(|&block| &body[block]);
    let is_signal = |value: Value| matches!(body[value].op, Op::Atomic(..) | Op::Load(Access { volatile: true, .. }));
    in_loops().any(|block| {
        let operands = block.instructions.iter().flat_map(|&value| body[value].args.iter().copied());
        operands.chain(block.terminator.uses()).any(is_signal)
    })
}

fn spill_factor(pressure: f32) -> f32 {
    1.0 + 0.6 * (1.0 - REGISTERS / pressure.max(REGISTERS))
}

fn pressure(body: &Body, flow: &Flow) -> f32 {
    pressure::mean_pressure(body, flow, |value| match body[value] {
        Instruction { op: Op::Splat, .. } => 1.0,
        Instruction { ty: Type { scalar: Scalar::Bool, lanes: lanes @ 2.. }, .. } => {
            cost::registers(Type::I32.with_lanes(lanes)) as f32
        }
        Instruction { ty, .. } if ty.is_vector() || ty.scalar.is_float() => cost::registers(ty) as f32,
        _ => 0.0,
    })
}

/// The price of running the body once, and of stepping on.
fn step_cost(body: &Body) -> f32 {
    let flow = Flow::new(body);
    cost::of_body(body, &flow) * spill_factor(pressure(body, &flow)) + latency::waiting_cost(body, &flow) + STEP_COST
}

struct Analysed {
    body: Body,
    flow: Flow,
    divergence: Divergence,
    lanes: Lanes,
}

impl Analysed {
    fn new(request: &Request, count: u8) -> Result<Self, &'static str> {
        let (body, lanes) = (request.for_width)(count);
        let mut body = scalarise::scalarise(request.module, body);
        loop_form::unify_returns(&mut body);
        body = scalar::tidy(request.module, body);
        if_convert(&mut body, scalar::VECTOR_ARM_COST);
        body = scalar::tidy(request.module, body);

        let local_is_long = request.row_length.is_some_and(|length| length >= 4 * u64::from(count));
        let rows = Rows { local_is_long, global_is_long: request.has_long_rows };
        let analyse = |body: &mut Body| {
            let flow = loop_form::canonicalise_loops(body);
            loop_form::close_loops(body, &flow);
            // A vector that a loop loads, or gets from a call, has only now become a parameter of its exits.
            scalarise::split_params(body);
            verify(request.module, body);
            let guards = (!lanes.is_sub_group).then(|| GuardFinder::new(body, &flow, rows, request.checks_state));
            let divergence = Divergence::new(body, &flow, &lanes, guards.as_ref());
            Ok((flow, divergence.ok_or("its control flow is irreducible, or branches too many ways")?))
        };
        let (mut flow, mut divergence) = analyse(&mut body)?;
        let shapes: SecondaryMap<Value, Shape> =
            body.values.keys().map(|value| (value, divergence.shape(&body, value))).collect();
        let is_worth = |start: Value, step: Value| {
            shapes[step].is_uniform() && shapes[start].linear().is_some_and(|linear| linear.assumed > 0)
        };
        if split_inductions(&mut body, &flow, is_worth) {
            (flow, divergence) = analyse(&mut body)?;
        }
        Ok(Self { body, flow, divergence, lanes })
    }
}
