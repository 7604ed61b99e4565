//! A linked module, with the work on its functions that all of its kernels share.

use crate::analysis::{cost, trips};
use crate::scalar::inline::Inliner;
use crate::scalar::{self, if_convert::if_convert, variables::promote_variables};
use crate::summary::{Summary, summarise};
use cranecl_ir::*;
use rustc_hash::FxHashMap;
use std::sync::OnceLock;

/// The dearest arm that a built-in on vectors runs in all lanes, to be free of branches.
const LANEWISE_ARM_COST: u32 = 64;

/// The calls that one guess follows.
const COUNTED_CALLS: u32 = 200;

/// A function in SSA form, ready to be inlined.
pub(crate) struct Prepared {
    pub body: Body,
    pub flow: Flow,
}

#[derive(Default)]
struct Cached {
    prepared: OnceLock<Box<Prepared>>,
    lanewise: OnceLock<Option<Box<Prepared>>>,
    /// As the front end wrote it.
    is_reducible: OnceLock<bool>,
}

pub struct Program {
    module: Module,
    summaries: SecondaryMap<FunctionId, Summary>,
    cached: PrimaryMap<FunctionId, Cached>,
    sub_group_size: u8,
}

impl Program {
    /// Everything that a kernel reaches must be defined, with no recursion.
    pub fn new(module: Module) -> Self {
        let cached = module.functions.keys().map(|_| Cached::default()).collect();
        Self { summaries: summarise(&module), module, cached, sub_group_size: SUB_GROUP_SIZES[0] }
    }

    /// Sets the size for the kernels that require none.
    pub fn with_sub_groups_of(self, sub_group_size: u8) -> Self {
        Self { sub_group_size, ..self }
    }

    /// A required work-group with rows that are shorter than the usual size has one sub-group in each row, if it can.
    /// Code for Intel's devices counts on that, and a row is what vectorises best.
    pub fn sub_group_size(&self, kernel: FunctionId) -> u8 {
        let Some(info) = &self.module.functions[kernel].kernel else { return self.sub_group_size };
        let row = info.required_group_size.filter(|[_, y, z]| y * z > 1).map(|[x, ..]| x);
        let short_row =
            SUB_GROUP_SIZES.into_iter().find(|&size| size < self.sub_group_size && row == Some(size.into()));
        info.required_sub_group_size.or(short_row).unwrap_or(self.sub_group_size)
    }

    /// Cross-lane operations need vector code, which there is none of for a loop with two ways in. Even a way that is
    /// never taken counts, since it changes where the interpreter lets lanes meet.
    pub fn can_be_lowered(&self, kernel: FunctionId) -> bool {
        let is_reducible = |function: FunctionId| {
            let source = self.module.functions[function].body.as_ref().expect("kernels reach only definitions");
            let is_so_in_source = || *self.cached[function].is_reducible.get_or_init(|| Flow::new(source).reducible);
            self.prepared(function).flow.reducible && (!self.summary(function).has_cross_lane || is_so_in_source())
        };
        !self.summary(kernel).has_cross_lane || self.reached_from(kernel).into_iter().all(is_reducible)
    }

    pub fn module(&self) -> &Module {
        &self.module
    }

    pub fn summary(&self, function: FunctionId) -> &Summary {
        &self.summaries[function]
    }

    /// A guess at the simple machine instructions that one work-item runs.
    pub fn item_cost(&self, kernel: FunctionId) -> f32 {
        let mut costs: FxHashMap<FunctionId, f32> = FxHashMap::default();
        for function in self.reached_from(kernel) {
            let Prepared { body, flow } = self.prepared(function);
            let of_instruction = |&value: &Value| match body[value].op {
                Op::Call(callee) | Op::CallEachLane(callee) if self.is_rare(callee) => 0.0,
                Op::Call(callee) | Op::CallEachLane(callee) => costs[&callee],
                _ => cost::of_instruction(&Target::BASELINE, body, value) as f32,
            };
            let of_block = |&block: &Block| {
                cost::frequency(body, flow, block)
                    * (1.0 + body[block].instructions.iter().map(of_instruction).sum::<f32>())
            };
            costs.insert(function, flow.order().iter().map(of_block).sum::<f32>().min(1e12));
        }
        costs[&kernel]
    }

    /// A guess at the instructions that one work-item runs in the loops whose length these arguments tell.
    pub fn counted_cost(&self, function: FunctionId, arguments: &[Option<u64>]) -> f32 {
        let mut budget = COUNTED_CALLS;
        self.counted_cost_within(function, arguments, &mut budget)
    }

    fn counted_cost_within(&self, function: FunctionId, arguments: &[Option<u64>], budget: &mut u32) -> f32 {
        let Prepared { body, flow } = self.prepared(function);
        let trips: SecondaryMap<Loop, Option<u64>> =
            flow.loops.keys().map(|each| (each, trips::trips(body, flow, each, arguments))).collect();
        let mut total = 0.0;
        for &block in flow.order().iter().filter(|&&block| !body[block].cold) {
            let mut own = body[block].instructions.len() as f32;
            for &value in &body[block].instructions {
                if let (Some(callee), Some(left)) = (body[value].op.callee(), budget.checked_sub(1)) {
                    *budget = left;
                    let given =
                        Vec::from_iter(body[value].args.iter().map(|&arg| trips::value_given(body, arg, arguments)));
                    own += self.counted_cost_within(callee, &given, budget);
                }
            }
            total += flow.loops_around(block).fold(own, |cost, around| cost * trips[around].unwrap_or(1) as f32);
        }
        total.min(1e15)
    }

    /// Whether a work-item's time is bounded by the size of the code. The library's rare paths are taken to be short.
    pub fn is_free_of_loops(&self, kernel: FunctionId) -> bool {
        let flows = self.reached_from(kernel).into_iter().filter(|&function| !self.is_rare(function));
        flows.map(|function| &self.prepared(function).flow).all(|flow| flow.reducible && flow.loops.is_empty())
    }

    /// The instructions of a kernel and of all that it reaches, each function counted once.
    pub fn code_size(&self, kernel: FunctionId) -> usize {
        self.reached_from(kernel).into_iter().map(|function| cost::size(&self.prepared(function).body)).sum()
    }

    /// Callees come first.
    pub(crate) fn reached_from(&self, root: FunctionId) -> Vec<FunctionId> {
        order_calls([root], |function| self.prepared(function).body.callees()).expect("there is no recursion")
    }

    /// Whether this is a path that the built-in library keeps out of line, as few arguments take it.
    pub(crate) fn is_rare(&self, function: FunctionId) -> bool {
        let function = &self.module.functions[function];
        function.inline == InlineHint::Never && function.location.is_none()
    }

    pub(crate) fn prepared(&self, function: FunctionId) -> &Prepared {
        self.cached[function].prepared.get_or_init(|| {
            let mut body = self.module.functions[function].body.clone().expect("kernels reach only definitions");
            promote_variables(&mut body);
            let mut body = scalar::tidy(&self.module, body);
            for block in body.blocks.keys() {
                let is_rare = |&value: &Value| matches!(body[value].op, Op::Call(callee) if self.is_rare(callee));
                body[block].cold |= block != body.entry() && body[block].instructions.iter().any(is_rare);
            }
            Box::new(Prepared { flow: Flow::new(&body), body })
        })
    }

    /// A function as plain arithmetic on scalars, if it can be had so: then it serves vectors just as well.
    pub(crate) fn lanewise(&self, function: FunctionId) -> Option<&Prepared> {
        let straighten = || {
            if self.reached_from(function).into_iter().any(|reached| self.is_rare(reached)) {
                return None;
            }
            let mut body = scalar::optimise(&self.module, Inliner::everything(self).expand(function), true);
            if_convert(&mut body, LANEWISE_ARM_COST);
            let body = scalar::tidy(&self.module, body);
            let flow = Flow::new(&body);
            let is_plain = |value: Value| {
                let Instruction { op, ty, ref args, .. } = body[value];
                matches!(op, Op::Unary(_) | Op::Binary(_) | Op::Compare(_) | Op::Cast(_) | Op::Fma | Op::Select)
                    && !ty.is_vector()
                    && args.iter().all(|&arg| !body[arg].ty.is_vector())
            };
            let returns = matches!(body[body.entry()].terminator, Terminator::Return(_));
            (returns && body.instructions().all(is_plain)).then(|| Box::new(Prepared { body, flow }))
        };
        self.cached[function].lanewise.get_or_init(straighten).as_deref()
    }
}
