//! Inlining, from the kernel down, folding as it goes: a callee's branches on constant arguments are never copied.

use crate::analysis::cost;
use crate::copier::{self, Rewrite};
use crate::emitter::{Emitter, param_types};
use crate::program::{Prepared, Program};
use cranecl_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// The sizes up to which callees are inlined, tried in turn until the code fits its budget.
const THRESHOLDS: [usize; 6] = [usize::MAX, 2048, 512, 128, 48, 16];
/// What an image function is taken to fold to, once its format and sampler are known.
const IMAGE_FUNCTION_SIZE: usize = 150;
const IMAGE_USER_THRESHOLD: usize = 4096;

pub struct Inliner<'a> {
    program: &'a Program,
    /// The functions to leave out of line, besides the library's rare paths.
    kept: FxHashSet<FunctionId>,
}

impl<'a> Inliner<'a> {
    pub fn everything(program: &'a Program) -> Self {
        Self { program, kept: FxHashSet::default() }
    }

    /// Inlines as much under `kernel` as adds at most `growth` instructions.
    pub fn within_budget(program: &'a Program, kernel: FunctionId, growth: usize) -> Self {
        let order = program.reached_from(kernel);
        let calls = |function: FunctionId| {
            let body = &program.prepared(function).body;
            body.instructions().filter_map(|value| match body[value].op {
                Op::Call(callee) => Some((callee, 1)),
                Op::CallEachLane(callee) => Some((callee, usize::from(body[value].ty.lanes))),
                _ => None,
            })
        };
        let mut call_counts: FxHashMap<FunctionId, usize> = FxHashMap::default();
        for (callee, times) in order.iter().flat_map(|&function| calls(function)) {
            *call_counts.entry(callee).or_default() += times;
        }
        let budget = program.code_size(kernel) + growth;

        let mut inliner = Self::everything(program);
        for threshold in THRESHOLDS {
            inliner.kept.clear();
            let mut inlined_sizes: FxHashMap<FunctionId, usize> = FxHashMap::default();
            let mut total = 0usize;
            for &function in &order {
                let own = cost::size(&program.prepared(function).body);
                let size = calls(function)
                    .fold(own, |sum, (callee, times)| sum.saturating_add(inlined_sizes[&callee].saturating_mul(times)));
                let summary = program.summary(function);
                let inlined_size = if function == kernel || program.is_rare(function) {
                    None
                } else if inliner.is_image_function(function) {
                    Some(size.min(IMAGE_FUNCTION_SIZE))
                } else {
                    let threshold = if summary.reads_images { threshold.max(IMAGE_USER_THRESHOLD) } else { threshold };
                    (summary.must_be_inlined() || call_counts[&function] == 1 || size <= threshold).then_some(size)
                };
                inlined_sizes.insert(function, inlined_size.unwrap_or(0));
                if inlined_size.is_none() {
                    inliner.kept.insert(function);
                    total = total.saturating_add(size);
                }
            }
            if total <= budget {
                break;
            }
        }
        inliner
    }

    fn is_image_function(&self, function: FunctionId) -> bool {
        self.program.summary(function).reads_images
            && self.program.module().functions[function].linkage == Linkage::Builtin
    }

    pub fn expand(&self, function: FunctionId) -> Body {
        let out = Emitter::new(self.program.module(), &param_types(&self.program.prepared(function).body));
        let params = out.body.params().to_vec();
        self.expand_into(out, function, &params, &|out, query, dimension| {
            out.emit(Op::Query(query, dimension), Type::I64, &[])
        })
    }

    /// Ends `out` with the function, given its arguments and the answers to its queries.
    pub fn expand_into(&self, mut out: Emitter, function: FunctionId, args: &[Value], answer: Answer) -> Body {
        let Prepared { body, flow } = self.program.prepared(function);
        let mut frame = Frame::new(self, answer, &mut out, body, self.is_image_function(function));
        copier::finish(out, body, flow, args, &mut frame)
    }
}

pub type Answer<'a> = &'a dyn Fn(&mut Emitter, Query, u8) -> Value;

/// One copy of one function.
struct Frame<'a> {
    inliner: &'a Inliner<'a>,
    answer: Answer<'a>,
    first_slot: usize,
    /// Inside an image function, where everything is inlined so that the format reaches it.
    in_image_function: bool,
}

impl<'a> Frame<'a> {
    fn new(
        inliner: &'a Inliner<'a>,
        answer: Answer<'a>,
        out: &mut Emitter,
        body: &Body,
        in_image_function: bool,
    ) -> Self {
        let first_slot = out.body.slots.len();
        body.slots.values().for_each(|slot| _ = out.body.slots.push(slot.clone()));
        Self { inliner, answer, first_slot, in_image_function }
    }

    fn call(&self, out: &mut Emitter, callee: FunctionId, ty: Type, args: &[Value]) -> Value {
        let inliner = self.inliner;
        if inliner.program.is_rare(callee) || (inliner.kept.contains(&callee) && !self.in_image_function) {
            return out.emit(Op::Call(callee), ty, args);
        }
        let Prepared { body, flow } = inliner.program.prepared(callee);
        let mut frame =
            Frame::new(inliner, self.answer, out, body, self.in_image_function || inliner.is_image_function(callee));
        copier::splice(out, body, flow, args, &mut frame).unwrap_or_else(|| out.undef(ty))
    }

    fn call_each_lane(&self, out: &mut Emitter, callee: FunctionId, ty: Type, args: &[Value]) -> Value {
        if (self.in_image_function || !self.inliner.kept.contains(&callee))
            && let Some(Prepared { body, flow }) = self.inliner.program.lanewise(callee)
        {
            let mut on_vectors = |out: &mut Emitter, source: &Body, value: Value, args: &[Value]| {
                let args: Values = args.iter().map(|&arg| widened(out, arg, ty.lanes)).collect();
                out.emit(source[value].op, source[value].ty.with_lanes(ty.lanes), &args)
            };
            let result = copier::splice(out, body, flow, args, &mut on_vectors).expect("arithmetic returns");
            return widened(out, result, ty.lanes);
        }
        let lanes: Values = (0..ty.lanes)
            .map(|lane| {
                let args: Values = args.iter().map(|&arg| out.extract(arg, lane)).collect();
                self.call(out, callee, ty.lane(), &args)
            })
            .collect();
        out.build(&lanes)
    }
}

fn widened(out: &mut Emitter, value: Value, lanes: u8) -> Value {
    if out.type_of(value).is_vector() { value } else { out.splat(value, lanes) }
}

impl Rewrite for Frame<'_> {
    fn instruction(&mut self, out: &mut Emitter, source: &Body, value: Value, args: &[Value]) -> Value {
        let Instruction { op, ty, .. } = source[value];
        match op {
            Op::SlotAddress(slot) => out.slot_address(Slot::new(self.first_slot + slot.index())),
            Op::Query(query, dimension) => (self.answer)(out, query, dimension),
            Op::Call(callee) => self.call(out, callee, ty, args),
            Op::CallEachLane(callee) => self.call_each_lane(out, callee, ty, args),
            _ => out.emit(op, ty, args),
        }
    }
}
