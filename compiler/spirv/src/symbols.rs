//! A module's functions: where each lies, and its name and signature in the IR.

use crate::debug::Remark;
use crate::error::Result;
use crate::function::Translator;
use crate::mangling::library_symbol;
use crate::types::Type;
use crate::unit::Unit;
use crate::words::{Cursor, Id, Instruction, Opcode};
use cranecl_ir::{AddressSpace, FileId, Function, FunctionId, InlineHint, Linkage, Location, Signature};
use rustc_hash::FxHashMap;
use spirv::LinkageType;
use std::num::NonZeroU32;
use std::rc::Rc;

#[derive(Clone, Copy)]
pub struct Parameter {
    pub id: Id,
    pub ty: Type,
    /// Whether it points to a copy that the caller makes.
    pub is_by_value: bool,
}

#[derive(Clone, Copy)]
pub struct Label<'a> {
    pub id: Id,
    /// What follows it.
    pub start: Cursor<'a>,
    /// Its place among the function's instructions, in which `OpFunction` is the first.
    pub number: NonZeroU32,
}

pub struct Definition<'a> {
    pub result: Type,
    pub params: Vec<Parameter>,
    /// A declaration has none.
    pub labels: Vec<Label<'a>>,
    pub position: Option<Location>,
    pub first_callee: Option<Id>,
}

#[derive(Default)]
pub struct Functions<'a> {
    definitions: FxHashMap<Id, Rc<Definition<'a>>>,
    exports: Vec<Id>,
    lowered: FxHashMap<Id, FunctionId>,
    builtins: FxHashMap<String, FunctionId>,
    /// Declared in the IR, with their bodies still to come. The file stands in for a missing source.
    waiting: Vec<(Id, FunctionId, FileId)>,
}

impl<'a> Unit<'a> {
    /// Notes a function's parameters and blocks, and moves past its end.
    pub fn survey(&mut self, mut head: Instruction, cursor: &mut Cursor<'a>, position: Option<Location>) -> Result<()> {
        let (result, id) = self.typed(&mut head)?;
        let (mut definition, mut number) = (
            Definition { result, params: Vec::new(), labels: Vec::new(), position, first_callee: None },
            NonZeroU32::MIN,
        );
        loop {
            let mut instruction = cursor.read()?;
            number = number.saturating_add(1);
            match instruction.op {
                Opcode::FunctionEnd => break,
                Opcode::Label => {
                    let id = instruction.id().map_err(|error| instruction.blame(error))?;
                    definition.labels.push(Label { id, start: *cursor, number });
                }
                Opcode::Function => return Err(head.blame(error!("it has no OpFunctionEnd"))),
                // Failing a position of its own, it has its first instruction's.
                Opcode::Line | Opcode::ExtInst if definition.position.is_none() => {
                    if let Ok(Some(Remark::Position(stated))) = self.remark(instruction) {
                        definition.position = stated;
                    }
                }
                Opcode::FunctionCall if !definition.labels.is_empty() && definition.first_callee.is_none() => {
                    definition.first_callee = instruction.rest().get(2).copied().map(Id);
                }
                _ if !definition.labels.is_empty() => {}
                Opcode::FunctionParameter => {
                    let (ty, id) = self.typed(&mut instruction)?;
                    definition.params.push(Parameter { id, ty, is_by_value: self.annotations.of(id).is_by_value });
                }
                Opcode::Line | Opcode::NoLine | Opcode::ExtInst | Opcode::Nop => {}
                _ => return Err(instruction.blame(error!("it is in no block"))),
            }
        }
        if !definition.labels.is_empty() && self.annotations.of(id).linkage.is_some() {
            self.functions.exports.push(id);
        }
        match self.functions.definitions.insert(id, definition.into()) {
            None => Ok(()),
            Some(_) => Err(head.blame(error!("{id} is defined twice"))),
        }
    }

    fn typed(&self, instruction: &mut Instruction) -> Result<(Type, Id)> {
        let mut read = || Ok((self.types.get(instruction.id()?)?, instruction.id()?));
        read().map_err(|error| instruction.blame(error))
    }

    pub fn definition(&self, id: Id) -> Result<Rc<Definition<'a>>> {
        self.functions.definitions.get(&id).cloned().ok_or_else(|| error!("{id} is no function"))
    }

    /// The name and linkage of a function or variable, and whether another unit defines it.
    pub fn symbol(&self, id: Id) -> Result<(String, Linkage, bool)> {
        let Some((name, kind)) = &self.annotations.of(id).linkage else {
            return Ok((self.name(id), Linkage::Internal, false));
        };
        let linkage = match kind {
            LinkageType::Import => Linkage::External,
            // Producers export a kernel's code under the kernel's own name.
            _ if self.entry_points.has(name) => Linkage::Internal,
            LinkageType::Export => Linkage::External,
            LinkageType::LinkOnceODR => Linkage::Inline,
        };
        Ok((name.to_string(), linkage, *kind == LinkageType::Import))
    }

    pub fn add_exports(&mut self) -> Result<()> {
        std::mem::take(&mut self.functions.exports).into_iter().try_for_each(|id| self.function(id).map(drop))
    }

    /// Declares a function in the IR on its first use.
    pub fn function(&mut self, id: Id) -> Result<FunctionId> {
        if let Some(&known) = self.functions.lowered.get(&id) {
            return Ok(known);
        }
        let (definition, (mut name, linkage, is_imported)) = (self.definition(id)?, self.symbol(id)?);
        if name.is_empty() {
            name = self.entry_points.name_of(id).map_or_else(|| id.to_string(), String::from);
        }
        ensure!(is_imported == definition.labels.is_empty(), "the function {name:?} needs either a body or an import");
        let params = definition.params.iter().map(|param| param.ty.lowered());
        let mut signature = Signature { params: params.collect::<Result<_>>()?, results: Vec::new() };
        match definition.result {
            Type::Void => {}
            Type::Aggregate(_) => signature.params.insert(0, cranecl_ir::Type::pointer(AddressSpace::Private)),
            result => signature.results.push(result.lowered()?),
        }
        let builtin = is_imported.then(|| self.builtin(&library_symbol(&name)?)).flatten();
        if let Some(builtin) = builtin.filter(|&builtin| self.module.functions[builtin].signature == signature) {
            return Ok(*self.functions.lowered.entry(id).or_insert(builtin));
        }
        let file = self.module.files.push(format!("<function {name}>"));
        let location = definition.position.or(Some(Location { file, line: NonZeroU32::MIN, column: 1 }));
        let lowered = self.module.functions.push(Function { location, ..declaration(name, linkage, signature) });
        self.functions.lowered.insert(id, lowered);
        self.functions.waiting.extend((!is_imported).then_some((id, lowered, file)));
        Ok(lowered)
    }

    /// Declares a function of the built-in library, if it has one with this symbol.
    pub fn builtin(&mut self, symbol: &str) -> Option<FunctionId> {
        self.functions.builtins.get(symbol).copied().or_else(|| {
            let signature = (self.input.builtins)(symbol)?;
            let id = self.module.functions.push(declaration(symbol.into(), Linkage::Builtin, signature));
            Some(*self.functions.builtins.entry(symbol.into()).or_insert(id))
        })
    }

    pub fn translate_bodies(&mut self) -> Result<()> {
        while let Some((id, lowered, file)) = self.functions.waiting.pop() {
            let body = Translator::function(self, id, lowered, file);
            let function = &mut self.module.functions[lowered];
            function.body = Some(body.map_err(|error| error.within(format_args!("in function {:?}", function.name)))?);
        }
        Ok(())
    }
}

/// Inlining hints are left out: unoptimised modules forbid it everywhere.
pub fn declaration(name: String, linkage: Linkage, signature: Signature) -> Function {
    Function {
        name,
        linkage,
        signature,
        inline: InlineHint::None,
        body: None,
        kernel: None,
        location: None,
        role: None,
    }
}
