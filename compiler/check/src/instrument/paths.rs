//! Tells one meeting at a barrier from another: by the calls that led to it, and by the passes of the loops around it.

use super::function::Copier;
use crate::Kind;
use crate::usage::Conduct;
use cranecl_ir::*;

/// The counters of the loops that have a barrier.
#[derive(Default)]
pub struct Passes {
    flow: Option<Flow>,
    counters: SecondaryMap<Loop, Option<Variable>>,
}

impl Copier<'_> {
    /// Only the source's own loops count, since an optimiser may have merged others with those inside them.
    pub fn declare_passes(&mut self) {
        let source = self.source;
        let waits = |&value: &Value| match source[value].op {
            Op::Call(callee) => self.program.effects[callee].conduct.contains(Conduct::BARRIERS),
            op => matches!(op, Op::Barrier(_)),
        };
        let Some(notes) = source.notes.as_ref().filter(|notes| self.checks(Kind::Barriers) && !notes.loops.is_empty())
        else {
            return;
        };
        if !source.instructions().any(|value| waits(&value)) {
            return;
        }
        let flow = Flow::new(source);
        for &block in flow.order().iter().filter(|&&block| source[block].instructions.iter().any(waits)) {
            for around in flow.loops_around(block).filter(|&around| notes.loops.contains(&flow.loops[around].header)) {
                self.passes.counters[around].get_or_insert_with(|| self.out.builder.body.variables.push(Type::I64));
            }
        }
        self.passes.flow = Some(flow);
    }

    /// At the start of a block.
    pub fn count_pass(&mut self, block: Block) {
        let Passes { flow: Some(flow), counters } = &self.passes else { return };
        if let Some(counter) = flow.loop_headed_by(block).and_then(|own| counters[own]) {
            let before = self.out.get(counter);
            let now = self.out.binary_constant(BinaryOp::Add, before, 1);
            self.out.set(counter, now);
        }
    }

    /// At the end of a block.
    pub fn reset_passes(&mut self, block: Block) {
        let Passes { flow: Some(flow), counters } = &self.passes else { return };
        let entered = self.source[block].terminator.edges().iter().filter_map(|edge| flow.loop_headed_by(edge.target));
        for counter in entered.filter(|&entered| !flow.contains(entered, block)).filter_map(|entered| counters[entered])
        {
            let zero = self.out.word(0);
            self.out.set(counter, zero);
        }
    }

    /// The path to a new call or barrier in the block that is being copied.
    pub fn next_path(&mut self) -> Value {
        if !self.out.kinds.follow_barriers() {
            return self.path;
        }
        self.program.sites += 1;
        let (site, Passes { flow, counters }) = (self.out.word(self.program.sites), &self.passes);
        let counters = flow.iter().flat_map(|flow| flow.loops_around(self.block)).filter_map(|around| counters[around]);
        counters.fold(self.out.mix(self.path, site), |path, counter| {
            let pass = self.out.get(counter);
            self.out.mix(path, pass)
        })
    }
}
