//! Copies a body through the folding emitter, which is how most passes rewrite one.
//!
//! On the way, branches on constants become jumps, blocks that nothing reaches are dropped, straight runs of blocks
//! merge, and a parameter that gets one value on every edge becomes that value. A [`Rewrite`] may put anything in an
//! instruction's place, even a copy of another body.

use crate::emitter::Emitter;
use crate::verify::verify;
use cranecl_ir::*;
use smallvec::SmallVec;

pub trait Rewrite {
    /// Emits what replaces the instruction that defines `value`. `args` are the copies of its operands.
    fn instruction(&mut self, out: &mut Emitter, source: &Body, value: Value, args: &[Value]) -> Value;
}

impl<F: FnMut(&mut Emitter, &Body, Value, &[Value]) -> Value> Rewrite for F {
    fn instruction(&mut self, out: &mut Emitter, source: &Body, value: Value, args: &[Value]) -> Value {
        self(out, source, value, args)
    }
}

/// The rewrite that changes nothing.
pub fn unchanged(out: &mut Emitter, source: &Body, value: Value, args: &[Value]) -> Value {
    out.emit(source[value].op, source[value].ty, args)
}

/// Folds and numbers values, and tidies the flow.
pub fn simplify(module: &Module, body: &Body) -> Body {
    rewrite(module, body, &Flow::new(body), &mut unchanged)
}

/// A copy with the same parameters, slots and variables.
pub fn rewrite(module: &Module, body: &Body, flow: &Flow, rewrite: &mut dyn Rewrite) -> Body {
    let out = Emitter::like(module, body);
    let params = out.body.params().to_vec();
    finish(out, body, flow, &params, rewrite)
}

/// Ends the emitter's body with a copy of `source`, and returns what that returns.
pub fn finish(mut out: Emitter, source: &Body, flow: &Flow, args: &[Value], rewrite: &mut dyn Rewrite) -> Body {
    for (block, _) in Copier::run(&mut out, source, flow, args, rewrite) {
        let results = std::mem::take(&mut out.body[block].terminator.edges_mut()[0].args);
        out.body[block].terminator = Terminator::Return(results);
    }
    verify(out.module, &out.body);
    out.body
}

/// Emits a copy of `source` in line, and gives its result if it returns one.
pub fn splice(
    out: &mut Emitter,
    source: &Body,
    flow: &Flow,
    args: &[Value],
    rewrite: &mut dyn Rewrite,
) -> Option<Value> {
    let (start, location) = (out.block(), out.location);
    let returns = Copier::run(out, source, flow, args, rewrite);
    out.location = location;
    join(out, &returns, start).first().copied()
}

/// Emits a copy of `source` in line, and goes on from the returns that `is_wanted` picks by their results. The others
/// jump to `otherwise`.
pub fn splice_or_leave(
    out: &mut Emitter,
    source: &Body,
    args: &[Value],
    rewrite: &mut dyn Rewrite,
    is_wanted: impl Fn(&Body, &[Value]) -> bool,
    otherwise: Block,
) {
    let start = out.block();
    let mut returns = Copier::run(out, source, &Flow::new(source), args, rewrite);
    returns.retain(|&(from, _)| {
        let stays = is_wanted(&out.body, &out.body[from].terminator.edges()[0].args);
        if !stays {
            out.body[from].terminator = Terminator::Jump(otherwise.into());
        }
        stays
    });
    out.location = None;
    join(out, &returns, start);
}

/// A copied block, and the index of one of its edges whose target is not made yet.
type OpenEdge = (Block, usize);

struct Copier<'a, 'm> {
    out: &'a mut Emitter<'m>,
    source: &'a Body,
    values: SecondaryMap<Value, Option<Value>>,
    arrivals: SecondaryMap<Block, SmallVec<[OpenEdge; 2]>>,
    /// The copies of blocks that later blocks lead back to.
    headers: SecondaryMap<Block, Option<Block>>,
    /// The block in which each block's copy ends.
    ends: SecondaryMap<Block, Option<Block>>,
    returns: Vec<OpenEdge>,
}

impl<'a, 'm> Copier<'a, 'm> {
    fn run(
        out: &'a mut Emitter<'m>,
        source: &'a Body,
        flow: &Flow,
        args: &[Value],
        rewrite: &mut dyn Rewrite,
    ) -> Vec<OpenEdge> {
        let outer_location = out.location;
        let mut copier = Self {
            out,
            source,
            values: SecondaryMap::with_capacity(source.values.len()),
            arrivals: SecondaryMap::new(),
            headers: SecondaryMap::new(),
            ends: SecondaryMap::new(),
            returns: Vec::new(),
        };
        copier.bind(source.params(), args);
        for &block in flow.order() {
            if block != source.entry() && !copier.enter(flow, block) {
                continue;
            }
            for &value in &source[block].instructions {
                let args: Values = source[value].args.iter().map(|&arg| copier.value(arg)).collect();
                copier.out.location = source[value].location.or(outer_location);
                copier.values[value] = Some(rewrite.instruction(copier.out, source, value, &args));
            }
            copier.out.location = source[block].location.or(outer_location);
            copier.leave(block);
        }
        copier.returns
    }

    fn bind(&mut self, params: &[Value], args: &[Value]) {
        for (&param, &arg) in params.iter().zip(args) {
            self.values[param] = Some(arg);
        }
    }

    fn value(&mut self, value: Value) -> Value {
        *self.values[value].get_or_insert_with(|| {
            let Instruction { op, ty, .. } = self.source[value];
            assert!(op.is_floating(), "{value} is used where its definition does not dominate");
            self.out.emit(op, ty, &[])
        })
    }

    /// Starts a block's copy, unless nothing leads to it.
    fn enter(&mut self, flow: &Flow, block: Block) -> bool {
        let arrivals = std::mem::take(&mut self.arrivals[block]);
        let Some(dominator) = flow.dominators.parent(block).and_then(|parent| self.ends[parent]) else { return false };
        if arrivals.is_empty() && !flow.is_side_entrance(block) {
            return false;
        }
        let source = self.source;
        let params = if flow.latches(block).next().is_some() {
            let header = self.out.body.add_block();
            self.headers[block] = Some(header);
            for &(from, index) in &arrivals {
                self.out.body[from].terminator.edges_mut()[index].target = header;
            }
            self.out.body[header].cold =
                !arrivals.is_empty() && arrivals.iter().all(|&(from, _)| self.out.body[from].cold);
            self.out.body[header].unrolls = source[block].unrolls;
            self.out.start(header, dominator, &[]);
            source[block].params.iter().map(|&param| self.out.body.add_param(header, source[param].ty)).collect()
        } else {
            join(self.out, &arrivals, dominator)
        };
        let copy = self.out.block();
        if arrivals.iter().all(|&(from, _)| from != copy) {
            self.out.body[copy].cold |= source[block].cold;
        }
        self.bind(&source[block].params, &params);
        true
    }

    fn leave(&mut self, block: Block) {
        let (source, end) = (self.source, self.out.block());
        self.ends[block] = Some(end);
        let terminator = match &source[block].terminator {
            Terminator::Jump(edge) => Terminator::Jump(self.edge(edge, 0)),
            Terminator::Branch(condition, [if_true, if_false]) => {
                let condition = self.value(*condition);
                match self.out.body[condition].op {
                    Op::Const(1) => Terminator::Jump(self.edge(if_true, 0)),
                    Op::Const(_) | Op::Undef => Terminator::Jump(self.edge(if_false, 0)),
                    Op::Binary(BinaryOp::Xor) if self.out.body.constant(self.out.body[condition].args[1]).is_some() => {
                        Terminator::Branch(
                            self.out.body[condition].args[0],
                            [self.edge(if_false, 0), self.edge(if_true, 1)],
                        )
                    }
                    _ => Terminator::Branch(condition, [self.edge(if_true, 0), self.edge(if_false, 1)]),
                }
            }
            Terminator::Return(results) => {
                self.returns.push((end, 0));
                Terminator::Jump(Edge { target: end, args: results.iter().map(|&result| self.value(result)).collect() })
            }
            Terminator::Unreachable => Terminator::Unreachable,
        };
        self.out.terminate(terminator);
    }

    fn edge(&mut self, edge: &Edge, index: usize) -> Edge {
        let from = self.out.block();
        let target = self.headers[edge.target].unwrap_or_else(|| {
            self.arrivals[edge.target].push((from, index));
            from
        });
        Edge { target, args: edge.args.iter().map(|&arg| self.value(arg)).collect() }
    }
}

/// Goes on where these edges meet, and gives the values that they bring.
fn join(out: &mut Emitter, arrivals: &[OpenEdge], dominator: Block) -> Values {
    if let [(from, _)] = *arrivals
        && let Terminator::Jump(edge) = &mut out.body[from].terminator
    {
        let args = std::mem::take(&mut edge.args);
        out.body[from].terminator = Terminator::Unreachable;
        out.resume(from);
        return args;
    }
    let block = out.body.add_block();
    let brought: Vec<Values> = arrivals
        .iter()
        .map(|&(from, index)| {
            let edge = &mut out.body[from].terminator.edges_mut()[index];
            edge.target = block;
            std::mem::take(&mut edge.args)
        })
        .collect();
    let mut values = brought.first().cloned().unwrap_or_default();
    for (position, value) in values.iter_mut().enumerate() {
        if brought.iter().any(|args| args[position] != *value) {
            *value = out.body.add_param(block, out.type_of(*value));
            for (&(from, index), args) in arrivals.iter().zip(&brought) {
                out.body[from].terminator.edges_mut()[index].args.push(args[position]);
            }
        }
    }
    let sources: SmallVec<[Block; 4]> = arrivals.iter().map(|&(from, _)| from).collect();
    out.body[block].cold = sources.iter().all(|&from| out.body[from].cold);
    out.start(block, if let [only] = sources[..] { only } else { dominator }, &sources);
    values
}
