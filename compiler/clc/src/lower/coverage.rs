//! Makes code count its calls and branches, and says what the counts mean in the source.
//!
//! A branch is counted before it is taken, by its condition. So its arms stay as they were, and short ones still become
//! selections. A block ran as often as the edges into it were taken.

use super::Lowering;
use super::function::FunctionLowering;
use crate::source::Text;
use crate::token::TokenId;
use crate::typed::{self, Label};
use cranecl_ir::coverage::{self, Coverage, Inclusion, Point, Tally};
use cranecl_ir::{Block, Body, Builder, Emit, EntityRef, Flow, Op, SecondaryMap, Terminator, Type};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// What is noted while a function is lowered.
#[derive(Default)]
pub struct Marks {
    statements: Vec<(TokenId, Block)>,
    /// Each with the block that it starts in.
    branches: Vec<(TokenId, Block, Vec<Outcome>)>,
}

#[derive(Clone, Copy)]
pub enum Outcome {
    /// Of the branch that ends this block.
    True(Block),
    False(Block),
    Entering(Block),
}

/// What is known of the functions that have been lowered.
#[derive(Default)]
pub struct Counting {
    counters: u32,
    unit: coverage::Unit,
    /// Only the inclusions and texts with code in them are kept, so they get new numbers.
    inclusions: FxHashMap<u32, u32>,
    texts: FxHashMap<*const Text, u32>,
}

impl FunctionLowering<'_, '_> {
    pub fn mark_statement(&mut self, at: TokenId) {
        if let Some(marks) = self.marks.as_mut().filter(|_| self.is_open) {
            marks.statements.push((at, self.builder.block));
        }
    }

    /// Before the branch on a condition that is not constant.
    pub fn mark_condition(&mut self, at: TokenId) {
        let block = self.builder.block;
        if let Some(marks) = self.marks.as_mut().filter(|_| self.is_open) {
            marks.branches.push((at, block, vec![Outcome::True(block), Outcome::False(block)]));
        }
    }

    /// Its outcomes are its cases as they are written, and then the default.
    pub fn mark_switch(&mut self, at: TokenId, start: Block, mut cases: Vec<(Label, Block)>, default: Block) {
        cases.sort_unstable();
        let outcomes = cases.into_iter().map(|(_, test)| Outcome::True(test)).chain([Outcome::Entering(default)]);
        if let Some(marks) = &mut self.marks {
            marks.branches.push((at, start, outcomes.collect()));
        }
    }

    /// For a function that is finished. Each call passes through `start`.
    pub fn add_counts(&mut self, function: &typed::Function, start: Block) {
        let Some(Marks { statements, branches }) = self.marks.take() else { return };
        let (flow, first_counter) = (Flow::new(&self.builder.body), self.module.counting.counters);
        let (pairs, counters) = insert_counts(&mut self.builder, &flow, first_counter);
        let tallies = Tallies { pairs, counters, flow: &flow };
        let module = &mut *self.module;
        // What no path leads to, such as a `break` after a `return`, is nothing that a test could cover.
        let statements = statements.into_iter().filter(|&(_, block)| flow.is_reachable(block));
        let statements = statements.map(|(at, block)| (module.point(at), tallies.of(Outcome::Entering(block))));
        let statements = statements.collect();
        let branches =
            branches.into_iter().filter(|(_, block, outcomes)| flow.is_reachable(*block) && outcomes.len() > 1);
        let branches = branches.map(|(at, _, outcomes)| {
            (module.point(at), outcomes.into_iter().map(|outcome| tallies.of(outcome)).collect())
        });
        let branches = branches.collect();
        let at = module.point(function.at);
        module.counting.counters += counters;
        module.counting.unit.functions.push(coverage::Function {
            name: function.name.to_string(),
            is_kernel: function.kernel.is_some(),
            at,
            first_counter,
            counters,
            sums: flow.order().len() as u32,
            additions: tallies.additions(&self.builder.body),
            calls: tallies.of(Outcome::Entering(start)),
            statements,
            branches,
        });
    }
}

/// Gives the first of the two counters of each block's branch, and how many there are. The first two are the calls'.
fn insert_counts(out: &mut Builder, flow: &Flow, first_counter: u32) -> (SecondaryMap<Block, u32>, u32) {
    let (mut pairs, mut counters, entry) = (SecondaryMap::new(), 2, out.body.entry());
    let (always, once) = (out.constant(Type::BOOL, 1), out.constant(Type::I64, 1));
    let call = out.body.add_value(Op::Count(first_counter), Type::VOID, &[always, once], None);
    out.body[entry].instructions.insert(0, call);
    for &block in flow.order() {
        if let Terminator::Branch(condition, _) = out.body[block].terminator {
            (out.block, out.location) = (block, out.body[block].location);
            out.emit(Op::Count(first_counter + counters), Type::VOID, &[condition, once]);
            pairs[block] = counters;
            counters += 2;
        }
    }
    (pairs, counters)
}

struct Tallies<'a> {
    pairs: SecondaryMap<Block, u32>,
    counters: u32,
    flow: &'a Flow,
}

impl Tallies<'_> {
    fn of(&self, outcome: Outcome) -> Tally {
        Tally(match outcome {
            Outcome::True(block) => self.pairs[block],
            Outcome::False(block) => self.pairs[block] + 1,
            Outcome::Entering(block) => self.counters + self.flow.position(block) as u32,
        })
    }

    /// A block's sum is passed along its jump once it is complete. In a loop with no branch, that is never.
    fn additions(&self, body: &Body) -> Vec<(Tally, Tally)> {
        let sum = |block| self.of(Outcome::Entering(block));
        let mut additions = vec![(Tally(0), sum(body.entry()))];
        let mut awaited_jumps = vec![0_u32; body.blocks.len()];
        for &block in self.flow.order() {
            match &body[block].terminator {
                Terminator::Jump(edge) => awaited_jumps[edge.target.index()] += 1,
                Terminator::Branch(_, edges) => {
                    let outcomes = [Outcome::True(block), Outcome::False(block)].map(|outcome| self.of(outcome));
                    additions.extend(outcomes.into_iter().zip(edges.iter().map(|edge| sum(edge.target))));
                }
                Terminator::Return(_) | Terminator::Unreachable => {}
            }
        }
        let mut complete = Vec::from_iter(self.flow.order().iter().filter(|block| awaited_jumps[block.index()] == 0));
        while let Some(&block) = complete.pop() {
            if let Terminator::Jump(edge) = &body[block].terminator {
                additions.push((sum(block), sum(edge.target)));
                awaited_jumps[edge.target.index()] -= 1;
                complete.extend((awaited_jumps[edge.target.index()] == 0).then_some(&edge.target));
            }
        }
        additions
    }
}

impl Lowering<'_> {
    /// Code from a macro is placed at the macro's use.
    fn point(&mut self, at: TokenId) -> Point {
        let (sources, Counting { unit, inclusions, texts, .. }) = (&self.unit.sources, &mut self.counting);
        let Point(inclusion, line, column) = sources.point(sources.root(self.unit.tokens[at].origin));
        let kept = *inclusions.entry(inclusion).or_insert_with(|| {
            let (text, numberings) = sources.inclusion(inclusion);
            let text = *texts.entry(Rc::as_ptr(text)).or_insert_with(|| {
                unit.texts.push(text.original.clone().unwrap_or_default());
                unit.texts.len() as u32 - 1
            });
            unit.inclusions.push(Inclusion { text, numberings });
            unit.inclusions.len() as u32 - 1
        });
        Point(kept, line, column)
    }

    /// The functions that nothing calls are lowered for the sake of their lines, and left out of the module.
    pub fn finish_coverage(&mut self) {
        let (module, program) = (self.module.clone(), self.program);
        for (id, function) in program.functions.iter().filter(|(_, function)| function.body.is_some()) {
            if self.functions[id].iter().all(Option::is_none) {
                self.function(id, self.launch_convention(id), function.at);
            }
        }
        self.finish();
        let Counting { counters, unit, .. } = std::mem::take(&mut self.counting);
        self.module = module;
        self.module.coverage = Coverage { counters, units: vec![unit], spirv_modules: 0 };
    }
}
