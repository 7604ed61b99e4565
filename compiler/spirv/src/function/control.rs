//! Blocks and branches. A block is translated after one that leads to it, so its dominators come first whatever the
//! module's order, and blocks that nothing reaches are left out.

use super::{Operand, Site, Translator};
use crate::error::Result;
use crate::symbols::Label;
use crate::types::Type;
use crate::words::{Id, Instruction, Opcode};
use cranecl_ir::{self as ir, Block, Condition, Emit, FileId, Location, Terminator, Value, Values, Variable};
use rustc_hash::{FxHashMap, FxHashSet};

/// More cases than this are searched by halves.
const MAX_CASES_IN_TURN: usize = 4;

#[derive(Default)]
pub struct Flow<'a> {
    nodes: FxHashMap<Id, Node<'a>>,
    waiting: Vec<(Label<'a>, Block)>,
    current: Id,
    phis: Vec<Phi>,
}

struct Node<'a> {
    label: Label<'a>,
    /// The IR's blocks in which it starts, and in which its branch does.
    first: Option<Block>,
    last: Option<Block>,
    predecessors: FxHashSet<Id>,
}

/// Each predecessor leaves its value in the carrier.
struct Phi {
    id: Id,
    ty: Type,
    label: Id,
    carrier: Carrier,
    pairs: Vec<u32>,
}

#[derive(Clone, Copy)]
enum Carrier {
    Variable(Variable),
    Slot(ir::Slot),
}

impl<'a> Translator<'_, 'a> {
    pub(super) fn blocks(&mut self, labels: &[Label<'a>], file: FileId) -> Result<()> {
        for &label in labels {
            let node = Node { label, first: None, last: None, predecessors: FxHashSet::default() };
            ensure!(self.flow.nodes.insert(label.id, node).is_none(), "OpLabel: {} is defined twice", label.id);
        }
        let first = self.target(labels[0].id)?;
        self.builder.jump(first, &[]);
        while let Some((label, block)) = self.flow.waiting.pop() {
            (self.flow.current, self.builder.block) = (label.id, block);
            self.block(label, file)?;
        }
        std::mem::take(&mut self.flow.phis).iter().try_for_each(|phi| {
            let fed = self.feed(phi).and_then(|()| self.mismatch.take().map_or(Ok(()), Err));
            fed.map_err(|error| error.within(format_args!("OpPhi {}", phi.id)))
        })
    }

    fn block(&mut self, Label { mut start, mut number, .. }: Label<'a>, file: FileId) -> Result<()> {
        let mut position = None;
        loop {
            let instruction = start.read()?;
            number = number.saturating_add(1);
            let mut step = || {
                if self.observe(instruction, &mut position)? {
                    return Ok(false);
                }
                self.builder.location = position.or(Some(Location { file, line: number, column: 1 }));
                let is_last = self.terminator(instruction)? || self.instruction(instruction).map(|()| false)?;
                self.mismatch.take().map_or(Ok(is_last), Err)
            };
            if step().map_err(|error| instruction.blame(error))? {
                return Ok(());
            }
        }
    }

    /// Notes an edge from the current block.
    fn target(&mut self, id: Id) -> Result<Block> {
        let Flow { nodes, waiting, current, .. } = &mut self.flow;
        let node = nodes.get_mut(&id).ok_or_else(|| error!("{id} is no block of this function"))?;
        node.predecessors.insert(*current);
        Ok(*node.first.get_or_insert_with(|| {
            let block = self.builder.body.add_block();
            waiting.push((node.label, block));
            block
        }))
    }

    /// Gives false for an instruction that does not end its block.
    fn terminator(&mut self, mut operands: Instruction) -> Result<bool> {
        let last = self.builder.block;
        match operands.op {
            Opcode::Branch => {
                let target = self.target(operands.id()?)?;
                self.builder.jump(target, &[]);
            }
            Opcode::BranchConditional => {
                let condition = self.number(&mut operands)?;
                ensure!(self.type_of(condition) == ir::Type::BOOL, "the condition is no bool");
                let targets = [self.target(operands.id()?)?, self.target(operands.id()?)?];
                self.branch(condition, targets);
            }
            Opcode::Switch => {
                let Operand { value, ty } = self.next(&mut operands)?;
                let (number, default, mut cases) = (ty.number()?, self.target(operands.id()?)?, Vec::new());
                ensure!(number.ty.scalar.is_integer() && !number.ty.is_vector(), "the selector is no integer");
                while operands.has_more() {
                    cases.push((operands.literal(number.bits)?, self.target(operands.id()?)?));
                }
                cases.sort_by_key(|&(bits, _)| bits);
                self.switch(value, &cases, default);
            }
            Opcode::Return => {
                self.result.expect(Type::Void)?;
                self.leave(None)?;
            }
            Opcode::ReturnValue => {
                let value = self.of_type(&mut operands, self.result)?;
                self.leave(Some(value))?;
            }
            // A faulty kernel may get here after all, and must not take the process with it.
            Opcode::Unreachable => {
                let value = (self.result != Type::Void).then(|| self.undefined(self.result)).transpose()?;
                self.leave(value)?;
            }
            _ => return Ok(false),
        }
        self.flow.nodes.entry(self.flow.current).and_modify(|node| node.last = Some(last));
        Ok(true)
    }

    fn branch(&mut self, condition: Value, [if_true, if_false]: [Block; 2]) {
        if if_true == if_false {
            self.builder.jump(if_true, &[])
        } else {
            self.builder.branch(condition, if_true, if_false)
        }
    }

    fn switch(&mut self, selector: Value, cases: &[(u64, Block)], default: Block) {
        if cases.len() > MAX_CASES_IN_TURN {
            let (lower, upper) = cases.split_at(cases.len() / 2);
            let is_lower = self.compare_constant(Condition::ULt, selector, upper[0].0);
            let halves = [(); 2].map(|()| self.builder.body.add_block());
            self.branch(is_lower, halves);
            for (block, cases) in halves.into_iter().zip([lower, upper]) {
                self.builder.block = block;
                self.switch(selector, cases, default);
            }
            return;
        }
        for &(bits, target) in cases {
            let (is_it, next) = (self.compare_constant(Condition::Eq, selector, bits), self.builder.body.add_block());
            self.branch(is_it, [target, next]);
            self.builder.block = next;
        }
        self.builder.jump(default, &[]);
    }

    fn leave(&mut self, mut result: Option<Value>) -> Result<()> {
        if let Some(value) = result.take_if(|_| self.result.is_aggregate()) {
            self.write(self.body().params()[0], Operand { value, ty: self.result }, None)?;
        }
        self.builder.terminate(Terminator::Return(Values::from_iter(result)));
        Ok(())
    }

    /// Runs `arm` with true or with false, as the condition holds, and gives its value.
    pub(super) fn either(
        &mut self,
        condition: Value,
        mut arm: impl FnMut(&mut Self, bool) -> Result<Value>,
    ) -> Result<Value> {
        let [if_true, if_false, join] = [(); 3].map(|()| self.builder.body.add_block());
        self.branch(condition, [if_true, if_false]);
        let mut run = |block, holds| {
            self.builder.block = block;
            let value = arm(self, holds)?;
            let has_value = self.type_of(value) != ir::Type::VOID;
            self.builder.jump(join, &Values::from_iter(has_value.then_some(value)));
            Ok(value)
        };
        let (value, _) = (run(if_true, true)?, run(if_false, false)?);
        self.builder.block = join;
        Ok(match self.type_of(value) {
            ir::Type::VOID => value,
            ty => self.builder.body.add_param(join, ty),
        })
    }

    pub(super) fn phi(&mut self, site: &mut Site) -> Result<Value> {
        let (carrier, value) = if site.ty.is_aggregate() {
            let slot = self.slot(site.ty)?;
            let address = self.slot_address(slot);
            (Carrier::Slot(slot), self.read(address, site.ty, None)?)
        } else {
            let variable = self.builder.body.variables.push(site.ty.lowered()?);
            (Carrier::Variable(variable), self.get(variable))
        };
        let (label, pairs) = (self.flow.current, site.operands.rest().into());
        self.flow.phis.push(Phi { id: site.id, ty: site.ty, label, carrier, pairs });
        Ok(value)
    }

    fn feed(&mut self, phi: &Phi) -> Result<()> {
        let mut unfed = self.flow.nodes[&phi.label].predecessors.clone();
        for &[value, from] in phi.pairs.as_chunks().0 {
            let last = self.flow.nodes.get(&Id(from)).and_then(|node| node.last);
            let Some(block) = last.filter(|_| unfed.remove(&Id(from))) else { continue };
            (self.builder.block, self.builder.location) = (block, self.body()[block].location);
            let operand = self.operand(Id(value))?;
            operand.ty.expect(phi.ty)?;
            match phi.carrier {
                Carrier::Variable(variable) => self.set(variable, operand.value),
                Carrier::Slot(slot) => {
                    let address = self.slot_address(slot);
                    self.write(address, operand, None)?;
                }
            }
        }
        ensure!(unfed.is_empty(), "it lacks a value for one of its block's predecessors");
        Ok(())
    }
}
