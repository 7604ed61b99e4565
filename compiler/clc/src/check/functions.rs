//! Declarations and definitions of functions.

use super::Checker;
use super::blocks::OpenBlock;
use super::constants::Constant;
use super::declarators::{Declarator, Parameter};
use super::jumps::Flow;
use super::names::Meaning;
use super::specifiers::Specified;
use crate::limits;
use crate::symbols::Symbol;
use crate::syntax::ast::{Ast, StatementId, StatementKind, TypeNameId};
use crate::token::{Keyword, TokenId};
use crate::typed::{Body, Function, FunctionId, LocalId, Statement};
use crate::types::{Signature, SignatureId, Type};
use cranecl_ir::{InlineHint, Linkage};
use rustc_hash::FxHashMap;

/// The function that is being checked.
#[derive(Default)]
pub struct FunctionState {
    pub id: Option<FunctionId>,
    pub body: Body,
    pub flow: Flow,
    /// Of `const` variables with constant initialisers, which may size arrays and label cases.
    pub known_values: FxHashMap<LocalId, Constant>,
    /// Present if it is a block.
    pub block: Option<OpenBlock>,
}

impl Checker<'_> {
    pub(super) fn signature(&self, function: FunctionId) -> &Signature {
        self.program.types.signature(self.program.functions[function].signature)
    }

    pub(super) fn declare_function(
        &mut self,
        ast: &Ast,
        name: TokenId,
        specified: &Specified,
        declarator: &Declarator,
    ) -> Option<FunctionId> {
        let Type::Function(signature) = declarator.ty.ty else { return None };
        if self.unit.bytes(name) == b"printf" && self.program.types.signature(signature).result == Type::INT {
            return None;
        }
        self.declare(name, Meaning::Function);
        let attributes = &declarator.attributes;
        let linkage = match specified.storage {
            Some((Keyword::Static, _)) => Linkage::Internal,
            _ if self.is_library() => Linkage::Builtin,
            None if specified.inline.is_some() && specified.kernel.is_none() => Linkage::Inline,
            _ => Linkage::External,
        };
        let is_overloaded = attributes.is_overloadable || self.is_library();
        let id = self.find_or_add_function(name, signature, linkage, is_overloaded);
        if let Some(at) = specified.deduced {
            self.error(at, "'__auto_type' is only for variables");
        } else if linkage == Linkage::Internal && self.names.depth() > 0 {
            self.unportable(name, "a function that is declared within another cannot be static");
        } else if linkage == Linkage::Internal && self.program.functions[id].linkage == Linkage::External {
            self.unportable(name, "this static declaration follows one that is not static");
        } else if !is_overloaded {
            self.flag_redeclared_builtin(id, name);
        }
        let function = &mut self.program.functions[id];
        function.is_lanewise |= attributes.is_lanewise;
        if attributes.inline != InlineHint::None {
            function.inline = attributes.inline;
        }
        if linkage == Linkage::Internal || (function.linkage, linkage) == (Linkage::Inline, Linkage::External) {
            function.linkage = linkage;
        }
        if specified.kernel.is_some() || function.kernel.is_some() {
            self.declare_kernel(ast, id, name, declarator);
        } else if let Some((at, _)) = attributes.for_kernels {
            let message = format!("the attribute '{}' applies only to kernels", self.unit.text(at));
            // It has no effect on what the function does.
            if attributes.required_sub_group_size.is_some() {
                self.unportable(at, message)
            } else {
                self.error(at, message)
            }
        }
        Some(id)
    }

    fn find_or_add_function(
        &mut self,
        at: TokenId,
        signature: SignatureId,
        linkage: Linkage,
        is_overloaded: bool,
    ) -> FunctionId {
        let name = self.unit.symbol(at);
        let parameters = &self.program.types.signature(signature).parameters;
        let known = self.functions.get(&name).map_or(&[][..], Vec::as_slice);
        let count = known.len() as u64;
        let is_same = |&&other: &&FunctionId| {
            !(is_overloaded || self.program.functions[other].is_overloaded)
                || self.signature(other).parameters == *parameters
        };
        let same = known.iter().find(is_same).copied();
        match same.map(|same| (same, &self.program.functions[same])) {
            Some((same, function)) if function.signature == signature => return same,
            Some((_, function)) => self.report_conflict(at, function.at),
            None => self.has_stopped |= !self.is_within(limits::OVERLOADS, count, at),
        }
        let id = self.program.functions.push(Function {
            name: self.unit.text(at).into(),
            at,
            signature,
            linkage,
            inline: InlineHint::None,
            is_overloaded,
            is_lanewise: false,
            gate: self.unit.pragmas.gate_at(at),
            kernel: None,
            body: None,
        });
        let known = self.functions.entry(name).or_default();
        known.retain(|&other| Some(other) != same);
        known.push(id);
        id
    }

    pub(super) fn function_definition(&mut self, ast: &Ast, head: TypeNameId, body: StatementId, end: TokenId) {
        let specified = self.specifiers(ast, &ast[head].specifiers, false);
        let declarator = self.declarator(ast, &specified, ast[head].declarator);
        let Some(name) = declarator.name else { return };
        let id = match declarator.ty.ty {
            Type::Error => return self.declare(name, Meaning::Error),
            _ if specified.is(Keyword::Typedef) => None,
            _ => self.declare_function(ast, name, &specified, &declarator),
        };
        let (Some(id), Some(parameters)) = (id, &declarator.parameters) else {
            return self.error(name, format!("'{}' cannot have a function's body", self.unit.text(name)));
        };
        if self.program.functions[id].body.is_some() {
            self.report_redefinition(name, self.program.functions[id].at);
        }
        let result = self.signature(id).result;
        if result != Type::Void {
            self.object_layout(result.into(), name);
        }

        self.function = FunctionState { id: Some(id), ..FunctionState::default() };
        if self.function_body(ast, parameters, body, end) && !matches!(result, Type::Void | Type::Error) {
            self.warning(end, format!("'{}' can reach its end without returning a value", self.unit.text(name)));
        }
        self.check_gotos();
        let function = &mut self.program.functions[id];
        (function.at, function.body) = (name, Some(Box::new(std::mem::take(&mut self.function.body))));
    }

    /// Tells whether control can reach its end.
    pub(super) fn function_body(
        &mut self,
        ast: &Ast,
        parameters: &[Parameter],
        body: StatementId,
        end: TokenId,
    ) -> bool {
        self.enter_scope();
        parameters.iter().for_each(|parameter| self.declare_parameter(parameter));
        if let StatementKind::Block(items) = &ast[body].kind {
            items.iter().for_each(|&item| self.statement(ast, item));
        }
        self.leave_scope();
        let reaches_end = self.function.flow.is_reachable();
        self.emit(Statement::Return(None, end.into()));
        reaches_end
    }

    /// A block counts as part of the function that it is in.
    pub(super) fn is_in_kernel(&self) -> bool {
        let outermost = self.enclosing.first().unwrap_or(&self.function);
        outermost.id.is_some_and(|id| self.program.functions[id].kernel.is_some())
    }

    /// Of a function or a block.
    pub(super) fn is_in_outermost_scope(&self) -> bool {
        self.names.depth() <= self.function.block.as_ref().map_or(0, |block| block.outer_depth) + 1
    }

    fn declare_parameter(&mut self, parameter: &Parameter) {
        let is_valid = self.object_layout(parameter.ty, parameter.at).is_some();
        let local = self.add_local(parameter.name.map_or(Symbol::EMPTY, |name| self.unit.symbol(name)), parameter.ty);
        if let Some(name) = parameter.name {
            self.declare(name, if is_valid { Meaning::Local(local) } else { Meaning::Error });
        }
    }
}
