//! Vectorisation across work-items, and the choice of how many to run together.

mod checks;
pub mod chunks;
mod counts;
mod cross_lane;
pub mod divergence;
mod estimate;
mod guard_checks;
mod guards;
mod irregular;
mod linearise;
mod memory;
mod per_lane;
mod pieces;
mod pressure;
mod rows;
mod runs;
pub mod scalarise;
pub mod shape;
pub mod small_arrays;
pub mod stack;
mod strides;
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
/// Registers of 32-bit elements in a vector: enough independent chains to keep two units of latency 4 half busy, and
/// at least a cache line.
const USUAL_REGISTERS: u8 = 4;
/// The register pressure that width may cause, for each register. A few spills cost less than the latency that width
/// hides.
const PRESSURE_BUDGET: f32 = 1.75;
/// Of the lanes in a loop that they leave one by one.
const BUSY_SHARE: f32 = 0.7;
/// The machine instructions that a region may grow to for the sake of width beyond the least.
const SIZE_BUDGET: usize = 6000;
/// Vector code of more instructions than this takes longer to compile than it is likely to save.
const SIZE_LIMIT: usize = 120_000;
/// Scalar code of more instructions than this gets no second vector form.
const EDGE_SIZE_LIMIT: usize = 1500;
/// The instructions that stepping from one work-item, or one vector of them, to the next takes.
const STEP_COST: f32 = 3.0;

pub struct Vectorised {
    /// Takes the region's parameters for lane 0. It returns false if other code must run these work-items.
    pub body: Body,
    pub lanes: u8,
    pub may_refuse: bool,
    has_divergent_loop: bool,
    /// The most registers that a value should fill, since more would gain nothing.
    useful_registers: u8,
    pub report: Report,
}

/// What the vectoriser is told of a region.
pub struct Request<'a> {
    pub module: &'a Module,
    pub target: &'a Target,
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
        return widened(request, request.max_lanes, Guesses::Made);
    }
    let (target, one_register) = (request.target, register_lanes(request.target));
    let least = one_register.min(request.max_lanes);
    let is_within_size = |&lanes: &u8| cost::size(request.scalar) * usize::from(lanes / least) <= SIZE_BUDGET;
    let widest = (one_register * USUAL_REGISTERS).min(request.max_lanes);
    let widths = [widest, widest / 2].into_iter().filter(|&lanes| lanes > least).filter(is_within_size);
    let mut vector = widened(request, widths.clone().next().unwrap_or(least), Guesses::Made)?;
    let pressure_per_lane = pressure(target, &vector.body, &Flow::new(&vector.body)) / f32::from(vector.lanes);
    let fits = |&lanes: &u8| pressure_per_lane * f32::from(lanes) <= PRESSURE_BUDGET * target.registers as f32;
    let lanes = widths.filter(|&lanes| lanes / one_register <= vector.useful_registers).find(fits).unwrap_or(least);
    if lanes != vector.lanes {
        vector = widened(request, lanes, Guesses::Made)?;
    }

    if cost::size(&vector.body) > SIZE_LIMIT {
        return Err("vector code would be too large");
    }
    let busy_lanes = f32::from(lanes) * if vector.has_divergent_loop { BUSY_SHARE } else { 1.0 };
    let counts = vector.report.counts;
    match step_cost(target, &vector.body) / busy_lanes <= step_cost(target, request.scalar) {
        true => Ok(vector),
        false if counts.gathers + counts.scatters > 0 => {
            Err("its accesses are irregular, so vector code would be slower")
        }
        false => Err("vector code across work-items would be no faster"),
    }
}

/// Vector code that runs one sub-group of `max_lanes`, whatever the cost, and refuses none. The flow must be reducible.
pub fn vectorise_sub_group(request: &Request) -> Vectorised {
    let outcome = widened(request, request.max_lanes, Guesses::None);
    outcome.unwrap_or_else(|reason| panic!("a sub-group can't run together: {reason}"))
}

/// Vector code of `max_lanes` that refuses nothing, for what a region's main vector code leaves at the edges of rows.
/// Absent unless it beats scalar code with half of its lanes idle.
pub fn vectorise_edge(request: &Request) -> Option<Vectorised> {
    let is_small = cost::size(request.scalar) <= EDGE_SIZE_LIMIT;
    let edge = is_small.then(|| widened(request, request.max_lanes, Guesses::None))?.ok()?;
    let [vector, scalar] = [&edge.body, request.scalar].map(|body| step_cost(request.target, body));
    (request.is_forced || vector <= scalar * f32::from(edge.lanes / 2)).then_some(edge)
}

/// The 32-bit lanes in one register.
pub fn register_lanes(target: &Target) -> u8 {
    (target.register_bytes / 4) as u8
}

/// Whether code may take for granted what `guards` finds likely.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Guesses {
    Made,
    None,
}

fn widened(request: &Request, count: u8, guesses: Guesses) -> Result<Vectorised, &'static str> {
    let Analysed { body, flow, divergence, lanes } = &Analysed::new(request, count, guesses)?;
    let widener = widen::Widener::new(request.module, request.target, body, flow, divergence, lanes);
    let (wide, report) = linearise::linearise(widener);
    let may_refuse = divergence.branches.values().any(|&kind| kind == BranchKind::Guard)
        || divergence.is_speculated.values().any(|&is| is);
    let wide = if may_refuse { counts::Held::new(body, flow).put_off(wide) } else { wide };
    verify(request.module, &wide);
    let body = scalar::tidy(request.module, expand_divisions(request.module, wide));
    let lanes_leave = |data: &LoopData| {
        divergence.waiting[data.header].len() > divergence.waiting[flow.order()[data.span.start - 1]].len()
    };
    let has_divergent_loop = flow.loops.values().any(lanes_leave);
    let useful_registers = useful_registers(request.target, &body, divergence);
    Ok(Vectorised { body, lanes: count, useful_registers, may_refuse, has_divergent_loop, report })
}

/// Atomics are done lane by lane, so width only makes their code longer. Seven mask registers are few. A `double`
/// fills two registers for each that a `float` does, and a shuffle wants all its sources in registers at once.
fn useful_registers(target: &Target, wide: &Body, divergence: &Divergence) -> u8 {
    let (mut has_shuffles, mut has_doubles, mut has_atomics) = (false, false, false);
    for Instruction { op, ty, args, .. } in wide.instructions().filter(|_| target.is_rich).map(|value| &wide[value]) {
        has_shuffles |= *op == Op::Build && matches!(wide[args[0]].op, Op::Extract(_));
        has_doubles |= *op == Op::Fma && ty.is_vector() && ty.scalar == Scalar::F64;
        has_atomics |= matches!(op, Op::Atomic(..));
    }
    let has_masks =
        target.has_mask_registers && divergence.branches.values().any(|&kind| kind == BranchKind::Divergent);
    if has_atomics || (has_masks || has_shuffles) && has_doubles {
        1
    } else if has_masks || has_shuffles || has_doubles {
        2
    } else {
        u8::MAX
    }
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

fn spill_factor(target: &Target, pressure: f32) -> f32 {
    let registers = target.registers as f32;
    1.0 + 0.6 * (1.0 - registers / pressure.max(registers))
}

fn pressure(target: &Target, body: &Body, flow: &Flow) -> f32 {
    pressure_by(target, body, flow, |_| 1.0)
}

/// If there were so many copies of each value.
fn pressure_by(target: &Target, body: &Body, flow: &Flow, copies: impl Fn(Value) -> f32) -> f32 {
    let registers = |value: Value| match body[value] {
        Instruction { ty: Type { scalar: Scalar::Bool, .. }, .. } if target.has_mask_registers => 0.0,
        Instruction { op: Op::Splat, .. } => 1.0,
        Instruction { op: Op::Extract(_), .. } if target.is_rich => 0.0,
        Instruction { ty: Type { scalar: Scalar::Bool, lanes: lanes @ 2.. }, .. } => {
            cost::registers(target, Type::I32.with_lanes(lanes)) as f32
        }
        Instruction { ty, .. } if ty.is_vector() || ty.scalar.is_float() => cost::registers(target, ty) as f32,
        _ => 0.0,
    };
    pressure::mean_pressure(body, flow, |value| registers(value) * copies(value))
}

/// The price of running the body once, and of stepping on.
fn step_cost(target: &Target, body: &Body) -> f32 {
    let flow = Flow::new(body);
    let work = cost::of_body(target, body, &flow) * spill_factor(target, pressure(target, body, &flow));
    work + latency::waiting_cost(target, body, &flow) + STEP_COST
}

struct Analysed {
    body: Body,
    flow: Flow,
    divergence: Divergence,
    lanes: Lanes,
}

impl Analysed {
    fn new(request: &Request, count: u8, guesses: Guesses) -> Result<Self, &'static str> {
        let (body, lanes) = (request.for_width)(count);
        let in_rows = if request.target.is_rich { rows::choose_rows(&body, &lanes) } else { SecondaryMap::new() };
        let mut body = scalarise::scalarise(request.module, body, &in_rows);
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
            let guards = (guesses == Guesses::Made).then(|| GuardFinder::new(body, &flow, rows, request.checks_state));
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
