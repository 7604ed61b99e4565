//! Vectorisation across work-items, and the choice of how many to run together.

pub mod divergence;
mod guards;
mod linearise;
mod memory;
mod per_lane;
mod pressure;
mod scalarise;
pub mod shape;
mod widen;

use crate::analysis::{Flow, cost};
use crate::report::Report;
use crate::scalar::{self, if_convert::if_convert, inductions::split_inductions, loop_form};
use cranecl_ir::*;
use divergence::{BranchKind, Divergence};
use guards::GuardFinder;
use shape::{Lanes, Shape};

pub const MIN_LANES: u8 = 4;
/// One cache line of 32-bit elements.
const USUAL_LANES: u8 = 16;
const REGISTERS: f32 = 16.0;
/// The register pressure that width may cause. A few spills cost less than the latency that width hides.
const PRESSURE_BUDGET: f32 = 18.0;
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
    pub report: Report,
}

/// What the vectoriser is told of a region.
pub struct Request<'a> {
    pub module: &'a Module,
    /// The scalar code that vector code has to beat.
    pub scalar: &'a Body,
    /// The region and what is known of its lanes, for some number of them.
    pub for_width: &'a dyn Fn(u8) -> (Body, Lanes),
    pub max_lanes: u8,
    /// Whether to use `max_lanes` whatever the cost.
    pub is_forced: bool,
    /// The length of a row of the work-group, where local ids are used.
    pub row_length: Option<u64>,
    /// Whether the first branch only asks if the work-item is still running.
    pub checks_state: bool,
}

/// The error says why scalar code is better, or the only choice.
pub fn vectorise(request: &Request) -> Result<Vectorised, &'static str> {
    let scalar_flow = Flow::new(request.scalar);
    if may_wait(request.scalar, &scalar_flow) {
        return Err("a loop may wait for another work-item, on an atomic or volatile read");
    }
    let first_try = if request.is_forced { request.max_lanes } else { request.max_lanes.min(USUAL_LANES) };
    let mut region = Analysed::new(request, first_try)?;
    let pressure_per_lane = region.pressure_per_lane();
    if !request.is_forced {
        let size = cost::size(&region.body);
        let fits = |&lanes: &u8| {
            pressure_per_lane * f32::from(lanes) <= PRESSURE_BUDGET
                && size * usize::from(lanes / MIN_LANES) <= SIZE_BUDGET
        };
        let lanes = [16, 8].into_iter().filter(|&lanes| lanes <= request.max_lanes).find(fits).unwrap_or(MIN_LANES);
        if lanes != first_try {
            region = Analysed::new(request, lanes)?;
        }
    }

    let Analysed { body, flow, divergence, lanes } = &region;
    let (wide, report) = linearise::linearise(widen::Widener::new(request.module, body, flow, divergence, lanes));
    let wide = scalar::tidy(request.module, wide);
    if !request.is_forced {
        if cost::size(&wide) > SIZE_LIMIT {
            return Err("vector code would be too large");
        }
        let width = f32::from(lanes.count);
        let vector_cost =
            (cost::of_body(&wide, &Flow::new(&wide)) * spill_factor(pressure_per_lane * width) + STEP_COST) / width;
        if vector_cost > scalar_cost(request.scalar, &scalar_flow) {
            return Err(if report.counts.gathers + report.counts.scatters > 0 {
                "its accesses are irregular, so vector code would be slower"
            } else {
                "vector code across work-items would be no faster"
            });
        }
    }
    let may_refuse = divergence.branches.values().any(|&kind| kind == BranchKind::Guard);
    Ok(Vectorised { body: wide, lanes: lanes.count, may_refuse, report })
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

fn scalar_cost(body: &Body, flow: &Flow) -> f32 {
    let registers = |value: Value| {
        let ty = body[value].ty;
        if ty.is_vector() || ty.scalar.is_float() { cost::registers(ty) as f32 } else { 0.0 }
    };
    let pressure = pressure::mean_pressure(body, flow, registers);
    // Code that fills few registers has few independent chains, and waits for each result.
    let waiting_factor = if pressure < REGISTERS / 3.0 { 1.0 } else { 0.8 };
    cost::of_body(body, flow) * spill_factor(pressure) * waiting_factor + STEP_COST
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

        let short_rows = request.row_length.is_some_and(|length| length < 4 * u64::from(count));
        let analyse = |body: &mut Body| {
            let flow = loop_form::canonicalise_loops(body);
            loop_form::close_loops(body, &flow);
            let guards = GuardFinder::new(body, &flow, short_rows, request.checks_state);
            let divergence = Divergence::new(body, &flow, &lanes, Some(&guards));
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

    fn pressure_per_lane(&self) -> f32 {
        let registers = |value: Value| match self.body[value].ty {
            _ if self.divergence.shape(&self.body, value) != Shape::Varying => 0.0,
            Type { scalar: Scalar::Pointer(_), .. } => 0.0,
            Type::BOOL => 0.25,
            ty => ty.bytes() as f32 / 16.0,
        };
        pressure::mean_pressure(&self.body, &self.flow, registers)
    }
}
