//! The state of one function's lowering, its variables, and its statements.

use super::coverage::Marks;
use super::places::Place;
use super::tail_calls::{self, Restart};
use super::{Convention, Lowering};
use crate::token::TokenId;
use crate::typed::{self, Departure, FunctionId, Label, LocalId, Node, NodeId, Program, Statement};
use crate::types::{Qualified, Type};
use cranecl_ir::{
    self as ir, Access, Block, Builder, CastOp, Emit, Op, SecondaryMap, SlotData, Terminator, Value, Values,
};
use rustc_hash::FxHashSet;

pub(super) struct FunctionLowering<'a, 'b> {
    pub module: &'b mut Lowering<'a>,
    pub program: &'a Program,
    pub source: &'a typed::Body,
    pub id: ir::FunctionId,
    pub builder: Builder,
    /// The token that new instructions stand for, and the one that the builder's location is of.
    pub at: TokenId,
    located_at: Option<TokenId>,
    homes: SecondaryMap<LocalId, Option<Home>>,
    labels: SecondaryMap<Label, Option<Block>>,
    pub result: Type,
    /// Present if its tail calls of itself become jumps.
    pub restart: Option<Restart>,
    /// Of such a function, the expression statements that it ends with.
    final_statements: FxHashSet<NodeId>,
    /// Whether control can fall into what comes next. If not, the builder's block is finished.
    pub is_open: bool,
    /// The targets of the compound assignments under way, with the value that each had.
    pub updates: Vec<(Place, Option<Value>)>,
    /// Absent unless coverage is wanted.
    pub marks: Option<Marks>,
}

/// Where a variable lives.
#[derive(Clone, Copy)]
enum Home {
    Variable(ir::Variable),
    Slot(ir::Slot),
    /// An aggregate parameter, in memory that the caller provides.
    Argument(Value),
}

/// Gives nothing for a function that is only declared.
pub(super) fn lower(
    module: &mut Lowering,
    id: FunctionId,
    convention: Convention,
    lowered: ir::FunctionId,
) -> Option<ir::Body> {
    let program = module.program;
    let function = &program.functions[id];
    let (source, signature) = (function.body.as_deref()?, program.types.signature(function.signature));
    let mut this = FunctionLowering {
        builder: Builder::new(&module.module.functions[lowered].signature.params),
        marks: (module.wants_coverage && !function.starts_block()).then(Marks::default),
        module,
        program,
        source,
        id: lowered,
        at: function.at,
        located_at: None,
        homes: SecondaryMap::new(),
        labels: SecondaryMap::new(),
        result: signature.result,
        restart: None,
        final_statements: FxHashSet::default(),
        is_open: true,
        updates: Vec::new(),
    };
    if this.module.wants_notes {
        this.builder.body.notes = Some(Box::default());
        this.prepare();
    }
    let restarts = tail_calls::can_restart(program, source, &signature.parameters);
    let arguments = this.builder.body.params()[usize::from(signature.result.is_aggregate())..].to_vec();
    let own = source.locals.keys().take(arguments.len() - source.captures.len());
    for (local, argument) in own.chain(source.captures.iter().copied()).zip(arguments) {
        let variable = &source.locals[local];
        let may_change = variable.is_addressed || variable.is_assigned;
        if variable.ty.ty.is_aggregate() && !restarts && (convention == Convention::Call || !may_change) {
            this.homes[local] = Some(Home::Argument(argument));
        } else {
            let place = this.local(local);
            this.write(&place, variable.ty.ty, argument);
        }
    }
    if restarts {
        let block = this.builder.body.add_block();
        this.jump(block, &[]);
        this.start(block);
        this.restart = Some(Restart { function: id, block });
        if this.result == Type::Void {
            this.final_statements = tail_calls::final_statements(&source.statements);
        }
    }
    let start = this.builder.block;
    this.statements(&source.statements);
    for &typed::Loop { top, unrolls } in &source.loops {
        let Some(header) = this.labels[top] else { continue };
        this.builder.body[header].unrolls = unrolls;
        this.builder.body.notes.iter_mut().for_each(|notes| _ = notes.loops.insert(header));
    }
    this.add_counts(function, start);
    Some(this.builder.body)
}

impl Emit for FunctionLowering<'_, '_> {
    fn body(&self) -> &ir::Body {
        &self.builder.body
    }

    fn emit(&mut self, op: Op, ty: ir::Type, args: &[Value]) -> Value {
        if !op.is_floating() {
            self.prepare();
        }
        self.builder.emit(op, ty, args)
    }
}

impl FunctionLowering<'_, '_> {
    pub fn node(&self, id: NodeId) -> Node {
        self.program.nodes[id]
    }

    pub fn lowered(&self, ty: Type) -> ir::Type {
        self.program.types.lowered(ty)
    }

    /// Gets the builder ready for an instruction. Code that nothing reaches goes in a block of its own.
    fn prepare(&mut self) {
        if !self.is_open {
            let unreachable = self.builder.body.add_block();
            self.start(unreachable);
        }
        if self.located_at.replace(self.at) != Some(self.at) {
            self.builder.location = self.module.location(self.at);
            self.note_line();
        }
    }

    pub fn start(&mut self, block: Block) {
        (self.builder.block, self.is_open) = (block, true);
    }

    pub fn terminate(&mut self, terminator: Terminator) {
        if self.is_open {
            self.prepare();
            self.builder.terminate(terminator);
            self.is_open = false;
        }
    }

    pub fn jump(&mut self, target: Block, args: &[Value]) {
        self.terminate(Terminator::Jump(ir::Edge { target, args: Values::from_slice(args) }));
    }

    pub fn block(&mut self, label: Label) -> Block {
        *self.labels[label].get_or_insert_with(|| self.builder.body.add_block())
    }

    pub fn new_slot(&mut self, name: String, ty: Qualified) -> ir::Slot {
        let types = &self.program.types;
        self.builder.body.slots.push(SlotData { name, bytes: types.bytes(ty.ty), align: types.align(ty) })
    }

    pub fn local(&mut self, id: LocalId) -> Place {
        let local = &self.source.locals[id];
        let access =
            Access { volatile: local.ty.qualifiers.is_volatile, ..Access::aligned(self.program.types.align(local.ty)) };
        if let Some(&table) = self.source.shared_tables.get(&id) {
            return Place::Memory(self.global_address(table), access);
        }
        let home = self.homes[id].unwrap_or_else(|| {
            if local.is_addressed || local.ty.ty.is_aggregate() || access.volatile {
                Home::Slot(self.new_slot(self.module.unit.sources.symbols.text(local.name).into(), local.ty))
            } else {
                let variable = self.builder.body.variables.push(self.program.types.lowered(local.ty.ty));
                self.note_variable(variable, local.name);
                Home::Variable(variable)
            }
        });
        self.homes[id] = Some(home);
        match home {
            Home::Variable(variable) => Place::Variable(variable),
            Home::Slot(slot) => Place::Memory(self.slot_address(slot), access),
            Home::Argument(pointer) => Place::Memory(pointer, access),
        }
    }

    pub fn global_address(&mut self, global: typed::GlobalId) -> Value {
        let ty = ir::Type::pointer(self.program.globals[global].ty.qualifiers.space());
        let global = self.module.global(global);
        self.emit(Op::GlobalAddress(global), ty, &[])
    }

    /// The same bytes as another type.
    pub fn bitcast(&mut self, value: Value, to: ir::Type) -> Value {
        if self.type_of(value) == to { value } else { self.cast(CastOp::Bitcast, to, value) }
    }

    pub fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            match *statement {
                Statement::Evaluate(value)
                    if self.final_statements.contains(&value) && self.ends_in_own_call(value) =>
                {
                    self.return_or_restart(value, self.node(value).at.into());
                }
                Statement::Return(Some(value), departure) if self.ends_in_own_call(value) => {
                    self.return_or_restart(value, departure);
                }
                Statement::Reach(at) => self.mark_statement(at),
                Statement::Evaluate(value) => _ = self.value(value),
                Statement::Declare(local, at) => self.declare(local, at),
                Statement::Initialise(local, offset, value) => self.initialise(local, offset, value),
                Statement::Label(label) => {
                    let block = self.block(label);
                    self.jump(block, &[]);
                    self.start(block);
                }
                Statement::Goto(label, departure) => {
                    let block = self.block(label);
                    self.depart(departure);
                    self.jump(block, &[]);
                }
                Statement::Branch(condition, if_true, if_false) => {
                    let targets = [self.block(if_true), self.block(if_false)];
                    self.branch(condition, targets);
                }
                Statement::Switch(value, ref cases) => self.switch(value, cases),
                Statement::Return(value, departure) => self.return_statement(value, departure),
            }
        }
    }

    /// A variable declared in a loop keeps nothing from the last time round.
    fn declare(&mut self, id: LocalId, at: TokenId) {
        let local = &self.source.locals[id];
        self.at = at;
        if !local.is_addressed
            && !local.ty.ty.is_aggregate()
            && let Place::Variable(variable) = self.local(id)
        {
            let undefined = self.undef(self.lowered(local.ty.ty));
            self.set(variable, undefined);
        } else {
            self.note_declaration(id);
        }
    }

    fn initialise(&mut self, local: LocalId, offset: u64, id: NodeId) {
        let node = self.node(id);
        self.at = node.at;
        let value = self.stored_value(id);
        let whole = self.local(local);
        let place = self.part(whole, offset);
        self.assign(&place, node.ty, value);
    }

    /// Gets ready for the terminator of a jump or a return.
    fn depart(&mut self, Departure { at, continuation }: Departure) {
        self.at = at;
        if self.is_open {
            let continuation = continuation.map(|label| self.block(label));
            self.builder.body.blocks[self.builder.block].continuation = continuation;
        }
    }

    pub fn return_statement(&mut self, value: Option<NodeId>, departure: Departure) {
        self.at = departure.at;
        let results = match value {
            Some(value) if self.result.is_aggregate() => {
                let value = self.stored_value(value);
                let place = self.whole(self.builder.body.params()[0], self.result);
                self.assign(&place, self.result, value);
                None
            }
            Some(value) => Some(self.value(value)),
            None if self.result == Type::Void || self.result.is_aggregate() => None,
            None => Some(self.undef(self.lowered(self.result))),
        };
        self.depart(departure);
        self.terminate(Terminator::Return(results.into_iter().collect()));
    }
}
