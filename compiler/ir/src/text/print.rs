//! Writing the text.

use super::names::{Named, constant_text, implied_type};
use super::tokens::{Quoted, Symbol};
use crate::*;
use rustc_hash::FxHashMap;
use std::fmt::{self, Display, Formatter};

/// The names of a module's functions and globals. What is printed without its module shows numbers instead.
#[derive(Default)]
struct Symbols {
    functions: Vec<Symbol>,
    globals: Vec<Symbol>,
}

impl Symbols {
    fn of(module: &Module) -> Self {
        Self {
            functions: distinguish(module.functions.values().map(|function| &function.name)),
            globals: distinguish(module.globals.values().map(|global| &global.name)),
        }
    }
}

fn distinguish<'a>(names: impl Iterator<Item = &'a String>) -> Vec<Symbol> {
    let mut latest = FxHashMap::default();
    let symbol = |name: &'a String| Symbol {
        name: name.clone(),
        namesake: *latest.entry(name).and_modify(|count| *count += 1).or_insert(0),
    };
    names.map(symbol).collect()
}

fn symbol_text(symbols: &[Symbol], id: impl EntityRef + Display) -> String {
    symbols.get(id.index()).map_or_else(|| id.to_string(), Symbol::to_string)
}

fn join(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn location_text(location: Option<Location>) -> String {
    location.map_or_else(String::new, |at| format!("  at {}:{}:{}", at.file.index(), at.line, at.column))
}

impl Display for Module {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let symbols = Symbols::of(self);
        for name in self.files.values() {
            writeln!(f, "file {}", Quoted(name))?;
        }
        for (global, symbol) in self.globals.values().zip(&symbols.globals) {
            write_global(f, global, symbol, &symbols)?;
        }
        for (id, function) in &self.functions {
            if id.index() + self.files.len() + self.globals.len() > 0 {
                writeln!(f)?;
            }
            write_function(f, function, &symbols.functions[id.index()], &symbols)?;
        }
        Ok(())
    }
}

impl Module {
    /// One function, with the names of what it refers to.
    pub fn display_function(&self, id: FunctionId) -> impl Display {
        fmt::from_fn(move |f| {
            let symbols = Symbols::of(self);
            write_function(f, &self.functions[id], &symbols.functions[id.index()], &symbols)
        })
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write_function(f, self, &Symbol { name: self.name.clone(), namesake: 0 }, &Symbols::default())
    }
}

impl Display for Body {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let symbols = Symbols::default();
        let printer = BodyPrinter::new(self, &symbols, f.alternate());
        writeln!(f, "({}) {{", printer.params(self.entry()))?;
        printer.write(f)
    }
}

fn write_global(f: &mut Formatter, global: &Global, symbol: &Symbol, symbols: &Symbols) -> fmt::Result {
    let Global { space, linkage, bytes, align, .. } = global;
    write!(f, "global {symbol} {} {} bytes {bytes} align {align}", space.name(), linkage.name())?;
    if let Some(initialiser) = &global.initialiser {
        f.write_str(" = \"")?;
        initialiser.bytes.iter().try_for_each(|byte| write!(f, "{byte:02x}"))?;
        f.write_str("\"")?;
        for &(offset, target) in &initialiser.addresses {
            write!(f, ", {offset}: {}", symbol_text(&symbols.globals, target))?;
        }
    }
    writeln!(f)
}

fn write_function(f: &mut Formatter, function: &Function, symbol: &Symbol, symbols: &Symbols) -> fmt::Result {
    let printer = function.body.as_ref().map(|body| BodyPrinter::new(body, symbols, f.alternate()));
    let params = match &printer {
        Some(printer) => printer.params(printer.body.entry()),
        None => join(&function.signature.params),
    };
    write!(f, "{} {symbol}({params})", if function.kernel.is_some() { "kernel" } else { "function" })?;
    if !function.signature.results.is_empty() {
        write!(f, " -> {}", join(&function.signature.results))?;
    }
    if function.linkage != Linkage::External {
        write!(f, " {}", function.linkage.name())?;
    }
    if function.inline != InlineHint::None {
        write!(f, " {}", function.inline.name())?;
    }
    writeln!(f, "{}{}", location_text(function.location), if printer.is_some() { " {" } else { "" })?;
    if let Some(kernel) = &function.kernel {
        write_kernel_info(f, kernel, symbols)?;
    }
    printer.map_or(Ok(()), |printer| printer.write(f))
}

fn write_kernel_info(f: &mut Formatter, kernel: &KernelInfo, symbols: &Symbols) -> fmt::Result {
    for param in &kernel.params {
        write!(f, "    param {} {} ", Quoted(&param.name), Quoted(&param.type_name))?;
        match param.kind {
            ParamKind::Value { bytes } => write!(f, "value bytes {bytes}"),
            ParamKind::Aggregate { bytes, align } => write!(f, "aggregate bytes {bytes} align {align}"),
            ParamKind::Pointer(space) => write!(f, "pointer {}", space.name()),
            ParamKind::Image(kind, access) => write!(f, "image {} {}", kind.name(), access.name()),
            ParamKind::Sampler => write!(f, "sampler"),
        }?;
        let qualifiers =
            [(param.is_const, " const"), (param.is_restrict, " restrict"), (param.is_volatile, " volatile")];
        qualifiers.iter().filter(|(present, _)| *present).try_for_each(|(_, word)| f.write_str(word))?;
        match param.handle {
            Some(HandleKind::Pipe(access)) => writeln!(f, " pipe {}", access.name()),
            Some(HandleKind::Queue) => writeln!(f, " queue"),
            None => writeln!(f),
        }?;
    }
    if let Some(BlockInfo { tag, offsets }) = &kernel.block {
        writeln!(f, "    enqueued_as {} ({})", symbol_text(&symbols.globals, *tag), join(offsets))?;
    }
    if let Some(size) = kernel.required_group_size {
        writeln!(f, "    required_group_size {}", join(size))?;
    }
    if let Some(size) = kernel.required_sub_group_size {
        writeln!(f, "    required_sub_group_size {size}")?;
    }
    if kernel.allows_non_uniform_groups {
        writeln!(f, "    allows_non_uniform_groups")?;
    }
    if !kernel.attributes.is_empty() {
        writeln!(f, "    attributes {}", Quoted(&kernel.attributes))?;
    }
    Ok(())
}

struct BodyPrinter<'a> {
    body: &'a Body,
    symbols: &'a Symbols,
    order: Vec<Block>,
    /// New numbers. What has none keeps its own.
    values: FxHashMap<Value, Value>,
    blocks: FxHashMap<Block, Block>,
}

impl<'a> BodyPrinter<'a> {
    fn new(body: &'a Body, symbols: &'a Symbols, renumber: bool) -> Self {
        let order = body.reverse_postorder();
        let (mut values, mut blocks) = (FxHashMap::default(), FxHashMap::default());
        for &block in order.iter().filter(|_| renumber) {
            blocks.insert(block, Block::new(blocks.len()));
            for &value in body[block].params.iter().chain(&body[block].instructions) {
                if body[value].ty != Type::VOID {
                    values.insert(value, Value::new(values.len()));
                }
            }
        }
        Self { body, symbols, order, values, blocks }
    }

    fn value(&self, value: Value) -> Value {
        self.values.get(&value).copied().unwrap_or(value)
    }

    fn block(&self, block: Block) -> Block {
        self.blocks.get(&block).copied().unwrap_or(block)
    }

    fn params(&self, block: Block) -> String {
        join(self.body[block].params.iter().map(|&param| format!("{}: {}", self.value(param), self.body[param].ty)))
    }

    fn operand(&self, value: Value, implied: Option<Type>) -> String {
        let Some(&Instruction { op, ty, .. }) = self.body.values.get(value) else { return value.to_string() };
        let constant = match op {
            Op::Const(bits) => constant_text(ty.scalar, bits),
            Op::Undef => op.to_string(),
            _ => return self.value(value).to_string(),
        };
        if implied == Some(ty) { constant } else { format!("{constant}:{ty}") }
    }

    fn operands(&self, values: &[Value]) -> String {
        join(values.iter().map(|&value| self.operand(value, None)))
    }

    fn edge(&self, edge: &Edge) -> String {
        let target = self.block(edge.target);
        if edge.args.is_empty() { target.to_string() } else { format!("{target}({})", self.operands(&edge.args)) }
    }

    fn instruction(&self, value: Value) -> String {
        let &Instruction { op, ty, ref args, location } = &self.body[value];
        let args = join(args.iter().enumerate().map(|(index, &arg)| self.operand(arg, implied_type(op, ty, index))));
        let operands = match op {
            Op::SlotAddress(slot) => slot.to_string(),
            Op::GlobalAddress(global) => symbol_text(&self.symbols.globals, global),
            Op::Call(callee) | Op::CallEachLane(callee) => {
                format!("{}({args})", symbol_text(&self.symbols.functions, callee))
            }
            Op::Get(variable) => variable.to_string(),
            Op::Set(variable) => format!("{variable}, {args}"),
            _ => args,
        };
        let result = if ty == Type::VOID { String::new() } else { format!("{}: {ty} = ", self.value(value)) };
        format!("{result}{op} {operands}").trim_end().to_owned() + &location_text(location)
    }

    fn terminator(&self, terminator: &Terminator) -> String {
        match terminator {
            Terminator::Jump(edge) => format!("jump {}", self.edge(edge)),
            Terminator::Branch(condition, edges) => {
                let edges = join(edges.iter().map(|edge| self.edge(edge)));
                format!("branch {}, {edges}", self.operand(*condition, Some(Type::BOOL)))
            }
            Terminator::Return(values) if values.is_empty() => "return".into(),
            Terminator::Return(values) => format!("return {}", self.operands(values)),
            Terminator::Unreachable => "unreachable".into(),
        }
    }

    fn write(&self, f: &mut Formatter) -> fmt::Result {
        for (slot, SlotData { name, bytes, align }) in &self.body.slots {
            let name = if name.is_empty() { String::new() } else { format!(" {}", Quoted(name)) };
            writeln!(f, "    slot {slot} bytes {bytes} align {align}{name}")?;
        }
        for (variable, ty) in &self.body.variables {
            writeln!(f, "    variable {variable}: {ty}")?;
        }
        for &block in &self.order {
            let data = &self.body[block];
            if block != self.body.entry() {
                let params = if data.params.is_empty() { String::new() } else { format!("({})", self.params(block)) };
                let [cold, unrolls] =
                    [(data.cold, " cold"), (data.unrolls, " unrolls")].map(|(is, word)| word.repeat(is.into()));
                writeln!(f, "{}{params}{cold}{unrolls}:", self.block(block))?;
            }
            for &value in &data.instructions {
                writeln!(f, "    {}", self.instruction(value))?;
            }
            writeln!(f, "    {}{}", self.terminator(&data.terminator), location_text(data.location))?;
        }
        writeln!(f, "}}")
    }
}
