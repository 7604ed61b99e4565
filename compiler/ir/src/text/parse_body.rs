//! Reading a function's blocks and instructions.

use super::names::{implied_type, is_constant, parse_constant, parse_op};
use super::parse::{Symbols, param};
use super::tokens::{Line, Parsed};
use crate::*;
use rustc_hash::FxHashMap;

/// Names that may be used before they are defined.
struct Names<'a, Id> {
    ids: FxHashMap<&'a str, Id>,
    /// With the line of the first use.
    undefined: FxHashMap<&'a str, Line<'a>>,
}

impl<'a, Id: Copy> Names<'a, Id> {
    fn new() -> Self {
        Self { ids: FxHashMap::default(), undefined: FxHashMap::default() }
    }

    fn mention(&mut self, name: &'a str, line: &Line<'a>, make: impl FnOnce() -> Id) -> Id {
        *self.ids.entry(name).or_insert_with(|| {
            self.undefined.insert(name, *line);
            make()
        })
    }

    fn define(&mut self, name: &'a str, line: &Line<'a>, make: impl FnOnce() -> Id) -> Parsed<Id> {
        if name.is_empty() {
            return Ok(make());
        }
        let id = self.mention(name, line, make);
        self.undefined.remove(name).map_or_else(|| line.error(format!("`{name}` is defined twice")), |_| Ok(id))
    }

    fn declared(&self, line: &mut Line<'a>) -> Parsed<Id> {
        line.read("a declared name", |name| self.ids.get(name).copied())
    }

    fn check_defined(&self) -> Parsed<()> {
        let first = self.undefined.iter().min_by_key(|(name, _)| *name);
        first.map_or(Ok(()), |(name, line)| line.error(format!("`{name}` is not defined")))
    }
}

pub(super) struct BodyParser<'a, 's> {
    symbols: &'s Symbols,
    body: Body,
    /// Absent between a terminator and the next label.
    block: Option<Block>,
    values: Names<'a, Value>,
    blocks: Names<'a, Block>,
    slots: Names<'a, Slot>,
    variables: Names<'a, Variable>,
}

impl<'a, 's> BodyParser<'a, 's> {
    /// Reads up to the closing brace.
    pub fn parse(
        header: Line<'a>,
        params: &[(&'a str, Type)],
        lines: impl Iterator<Item = Line<'a>>,
        symbols: &'s Symbols,
    ) -> Parsed<Body> {
        let mut parser = Self {
            symbols,
            body: Body::default(),
            block: None,
            values: Names::new(),
            blocks: Names::new(),
            slots: Names::new(),
            variables: Names::new(),
        };
        parser.start_block("", params, &header)?;
        for mut line in lines {
            match parser.block {
                Some(block) => parser.statement(block, &mut line)?,
                None if line.take("}") => {
                    parser.values.check_defined()?;
                    parser.blocks.check_defined()?;
                    return line.end().map(|()| parser.body);
                }
                None => parser.label(&mut line)?,
            }
            line.end()?;
        }
        header.error("the function has no closing brace".into())
    }

    fn define_value(&mut self, name: &'a str, instruction: Instruction, line: &Line<'a>) -> Parsed<Value> {
        let value = self.values.define(name, line, || self.body.values.push(instruction.clone()))?;
        self.body[value] = instruction;
        Ok(value)
    }

    fn start_block(&mut self, name: &'a str, params: &[(&'a str, Type)], line: &Line<'a>) -> Parsed<Block> {
        let block = self.blocks.define(name, line, || self.body.add_block())?;
        for &(name, ty) in params {
            let instruction = Instruction { op: Op::Param, ty, args: Values::new(), location: None };
            let param = self.define_value(name, instruction, line)?;
            self.body[block].params.push(param);
        }
        self.block = Some(block);
        Ok(block)
    }

    fn label(&mut self, line: &mut Line<'a>) -> Parsed<()> {
        let name = line.word()?;
        let params = line.parenthesised(param)?;
        let block = self.start_block(name, &params, line)?;
        self.body[block].cold = line.keyword("cold");
        self.body[block].unrolls = line.keyword("unrolls");
        line.expect(":")
    }

    fn statement(&mut self, block: Block, line: &mut Line<'a>) -> Parsed<()> {
        let start = *line;
        let word = line.read("an instruction or a terminator", Some)?;
        if line.take(":") {
            let ty = line.ty()?;
            line.expect("=")?;
            return self.instruction(block, word, ty, line);
        }
        let terminator = match word {
            "slot" => return self.slot(line),
            "variable" => {
                let (name, ty) = param(line)?;
                return self.variables.define(name, line, || self.body.variables.push(ty)).map(drop);
            }
            "jump" => Terminator::Jump(self.edge(line)?),
            "branch" => {
                let condition = self.operand(Some(Type::BOOL), line)?;
                let mut edge = || line.expect(",").and_then(|()| self.edge(line));
                Terminator::Branch(condition, [edge()?, edge()?])
            }
            "return" => Terminator::Return(line.list(|line| self.operand(None, line))?.into()),
            "unreachable" => Terminator::Unreachable,
            _ => {
                *line = start;
                return self.instruction(block, "", Type::VOID, line);
            }
        };
        self.body[block].terminator = terminator;
        self.body[block].location = line.location()?;
        self.block = None;
        Ok(())
    }

    fn slot(&mut self, line: &mut Line<'a>) -> Parsed<()> {
        let name = line.word()?;
        let data = SlotData {
            bytes: line.field("bytes")?,
            align: line.field("align")?,
            name: if line.is_over() { String::new() } else { line.string()? },
        };
        self.slots.define(name, line, || self.body.slots.push(data)).map(drop)
    }

    fn instruction(&mut self, block: Block, name: &'a str, ty: Type, line: &mut Line<'a>) -> Parsed<()> {
        let op = self.op(line)?;
        let mut indices = 0..;
        let operand = |line: &mut _| self.operand(indices.next().and_then(|index| implied_type(op, ty, index)), line);
        let args = if line.starts_with("(") { line.parenthesised(operand)? } else { line.list(operand)? };
        let instruction = Instruction { op, ty, args: args.into(), location: line.location()? };
        let value = self.define_value(name, instruction, line)?;
        self.body[block].instructions.push(value);
        Ok(())
    }

    fn op(&mut self, line: &mut Line<'a>) -> Parsed<Op> {
        Ok(match line.word()? {
            "slot_address" => Op::SlotAddress(self.slots.declared(line)?),
            "global_address" => Op::GlobalAddress(self.symbols.global(line)?),
            "call" => Op::Call(self.symbols.function(line)?),
            "call_each_lane" => Op::CallEachLane(self.symbols.function(line)?),
            "get" => Op::Get(self.variables.declared(line)?),
            "set" => {
                let variable = self.variables.declared(line)?;
                line.expect(",")?;
                Op::Set(variable)
            }
            word => return parse_op(word).map_or_else(|| line.error(format!("`{word}` is no operation")), Ok),
        })
    }

    fn operand(&mut self, implied: Option<Type>, line: &mut Line<'a>) -> Parsed<Value> {
        let word = line.word()?;
        if !is_constant(word) {
            return Ok(self.values.mention(word, line, || self.body.add_value(Op::Undef, Type::VOID, &[], None)));
        }
        let Some(ty) = (if line.take(":") { Some(line.ty()?) } else { implied }) else {
            return line.error(format!("`{word}` needs a type here, as in `{word}:i32`"));
        };
        match parse_constant(ty.scalar, word) {
            Some(op) => Ok(self.body.add_value(op, ty, &[], None)),
            None => line.error(format!("`{word}` is no constant of type {ty}")),
        }
    }

    fn edge(&mut self, line: &mut Line<'a>) -> Parsed<Edge> {
        let target = self.blocks.mention(line.word()?, line, || self.body.add_block());
        Ok(Edge { target, args: line.parenthesised(|line| self.operand(None, line))?.into() })
    }
}
