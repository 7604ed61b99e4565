//! Blocks. OpenCL C restricts them so that each expression stands for one known literal. So a literal becomes a
//! function, whose last parameters are its captures, and its value is only a copy of each of those.

use super::Checker;
use super::captures::Capture;
use super::declarators::Parameter;
use super::functions::FunctionState;
use super::initialisers::Source;
use super::names::Meaning;
use super::specifiers::Specified;
use crate::dialect::Gate;
use crate::limits;
use crate::syntax::ast::{Ast, DerivationKind, ExprKind, Initialiser, StatementId, TypeNameId};
use crate::token::{Keyword, TokenId};
use crate::typed::{Function, FunctionId, Kind, LocalId, NodeId, Statement};
use crate::types::{Qualified, Signature, Type};
use cranecl_ir::{AddressSpace, Feature, InlineHint, Linkage};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::rc::Rc;

/// A literal whose body is being checked.
pub struct OpenBlock {
    /// Its `^`. What is declared before that is outside it.
    pub start: TokenId,
    /// Of the scope that it is in.
    pub outer_depth: u32,
    /// Absent until a `return` gives it.
    result: Option<Type>,
    is_result_inferred: bool,
    pub captures: Vec<Capture>,
    /// The position of each, by where its variable is declared.
    pub positions: FxHashMap<TokenId, usize>,
}

#[derive(Default)]
pub struct Block {
    /// Each with the variable that keeps its value in the function around the literal.
    pub captures: Vec<(Capture, LocalId)>,
    /// Absent until it is enqueued or asked about.
    pub kernel: Option<FunctionId>,
}

impl Checker<'_> {
    /// `at` is the `^`.
    pub(super) fn block_type(&mut self, function: Type, at: TokenId) -> Type {
        match function {
            _ if !self.require_with_2_0(Feature::DeviceEnqueue, "a block", at) => Type::Error,
            Type::Error => function,
            Type::Function(signature) => Type::Block(signature),
            _ => self.invalid_type(at, "a block's type needs a list of parameters, as in 'void (^name)(void)'"),
        }
    }

    /// A function that no program can name. Its signature and body are yet to come.
    pub(super) fn add_unnamed_function(&mut self, name: Rc<str>, at: TokenId) -> FunctionId {
        self.program.functions.push(Function {
            name,
            at,
            signature: self.program.types.function(Signature { result: Type::Void, parameters: Rc::new([]) }),
            linkage: Linkage::Internal,
            inline: InlineHint::None,
            is_overloaded: false,
            is_lanewise: false,
            gate: Gate::default(),
            kernel: None,
            body: None,
        })
    }

    /// `tokens` runs from the `^` to the closing brace.
    pub(super) fn block_literal(
        &mut self,
        ast: &Ast,
        head: TypeNameId,
        body: StatementId,
        tokens: Range<TokenId>,
    ) -> NodeId {
        let at = tokens.start;
        let outermost = self.enclosing.first().unwrap_or(&self.function).id;
        let owner = outermost.map_or("program", |id| &self.program.functions[id].name);
        let count = self.block_counts.entry(outermost).and_modify(|count| *count += 1).or_insert(1);
        let name = format!("{owner}.block{count}");
        let id = self.add_unnamed_function(name.into(), at);
        if !self.require_with_2_0(Feature::DeviceEnqueue, "a block", at)
            || !self.is_within(limits::BLOCK_NESTING, self.enclosing.len() as u64 + 1, at)
        {
            return self.poison(at);
        }
        let (result, parameters) = self.block_head(ast, head, at);
        let block = OpenBlock {
            start: at,
            outer_depth: self.names.depth(),
            result,
            is_result_inferred: result.is_none(),
            captures: Vec::new(),
            positions: FxHashMap::default(),
        };
        let inner = FunctionState { id: Some(id), block: Some(block), ..FunctionState::default() };
        self.enclosing.push(std::mem::replace(&mut self.function, inner));
        let reaches_end = self.function_body(ast, &parameters, body, tokens.end);
        self.check_gotos();
        let outer = self.enclosing.pop().expect("the block is open");
        let FunctionState { mut body, block, .. } = std::mem::replace(&mut self.function, outer);
        let OpenBlock { result, captures, .. } = block.expect("it is a block");
        let result = result.unwrap_or(Type::Void);
        if reaches_end && !matches!(result, Type::Void | Type::Error) {
            self.error(tokens.end, "this block can reach its end without returning a value");
        }

        let own: Rc<[Type]> = parameters.iter().map(|parameter| parameter.ty.ty).collect();
        let all = own.iter().copied().chain(captures.iter().map(|capture| self.ty(capture.value))).collect();
        body.captures = captures.iter().map(|capture| capture.inner).collect();
        let function = &mut self.program.functions[id];
        function.signature = self.program.types.function(Signature { result, parameters: all });
        // Its kernel has the plain name.
        (function.body, function.is_overloaded) = (Some(Box::new(body)), true);
        if result == Type::Error || own.contains(&Type::Error) {
            return self.poison(at);
        }
        let ty = Type::Block(self.program.types.function(Signature { result, parameters: own }));
        self.keep_captures(id, captures, ty, at)
    }

    /// The result, if it is written, and the parameters.
    fn block_head(&mut self, ast: &Ast, head: TypeNameId, at: TokenId) -> (Option<Type>, Vec<Parameter>) {
        if ast[head].specifiers.is_empty() {
            let list = ast[head].declarator.map(|declarator| &ast[declarator].derivations[0].kind);
            let Some(DerivationKind::Function { parameters, is_variadic }) = list else { return (None, Vec::new()) };
            if *is_variadic {
                self.error(at, "OpenCL C has no variadic blocks");
            }
            return (None, self.parameters(ast, parameters));
        }
        let specified = self.specifiers(ast, &ast[head].specifiers, false);
        self.forbid_storage(&specified);
        let declarator = self.declarator(ast, &specified, ast[head].declarator);
        let (function, parameters) = match declarator.parameters {
            Some(parameters) if matches!(declarator.ty.ty, Type::Function(_)) => (declarator.ty.ty, parameters),
            _ => (self.function_type(declarator.ty, &[], at), Vec::new()),
        };
        let Type::Function(signature) = function else { return (Some(Type::Error), parameters) };
        let result = self.program.types.signature(signature).result;
        let is_valid = result == Type::Void || self.object_layout(result.into(), at).is_some();
        (Some(if is_valid { result } else { Type::Error }), parameters)
    }

    /// The literal's value.
    fn keep_captures(&mut self, id: FunctionId, captures: Vec<Capture>, ty: Type, at: TokenId) -> NodeId {
        let kept =
            Vec::from_iter(captures.into_iter().map(|capture| {
                (capture, self.add_local(self.unit.symbol(capture.name), self.ty(capture.value).into()))
            }));
        let copies = kept.iter().map(|&(capture, local)| Statement::Initialise(local, 0, capture.value)).collect();
        self.blocks.entry(id).or_default().captures = kept;
        let (copies, block) = (self.function.body.sequences.push(copies), self.add(Kind::Block(id), ty, at));
        self.add(Kind::Statements(copies, Some(block)), ty, at)
    }

    /// For a `return` with this value. Absent outside blocks.
    pub(super) fn block_result(&mut self, value: Option<NodeId>, at: TokenId) -> Option<Type> {
        let &OpenBlock { result, is_result_inferred, .. } = self.function.block.as_ref()?;
        let ty = value.map_or(Type::Void, |value| self.ty(value));
        match result {
            None => {
                let Type::Function(signature) = self.function_type(ty.into(), &[], at) else { return None };
                let result = self.program.types.signature(signature).result;
                Some(*self.function.block.as_mut()?.result.insert(result))
            }
            Some(earlier) if is_result_inferred && earlier != ty && ![earlier, ty].contains(&Type::Error) => {
                let (ty, earlier) = (self.spell(ty), self.spell(earlier));
                Some(self.invalid_type(at, format!("this block returns '{ty}' here, but '{earlier}' before")))
            }
            _ => result,
        }
    }

    pub(super) fn block_variable(
        &mut self,
        ast: &Ast,
        name: TokenId,
        specified: &Specified,
        Qualified { ty, qualifiers, .. }: Qualified,
        initialiser: Option<Source>,
    ) {
        let is_static = self.function.id.is_none() || specified.is(Keyword::Static);
        let fault = match qualifiers.space {
            _ if specified.is(Keyword::Extern) => Some("a block cannot be 'extern'"),
            _ if initialiser.is_none() => Some("a block must be initialised where it is declared"),
            Some(AddressSpace::Local) => Some("a block cannot be in the local address space"),
            _ => None,
        };
        let (None, Some(initialiser)) = (fault, initialiser) else {
            self.error(name, fault.unwrap_or_default());
            return self.declare(name, Meaning::Error);
        };
        // The name is in scope within its own literal, whose function will be the next.
        let is_literal = matches!(initialiser, Source::Written(written)
            if matches!(ast[written], Initialiser::Expr(value) if matches!(ast[value].kind, ExprKind::Block(..))));
        if is_literal {
            self.declare(name, Meaning::Block { ty, literal: self.program.functions.next_key(), is_static });
        }
        let value = self.initialise(ast, ty, initialiser).entries.pop().map(|(_, value)| value);
        let value = value.unwrap_or_else(|| self.invalid(name, "a block must be initialised with a block"));
        let literal = self.literal_of(value);
        if !is_static {
            self.reach(name);
            self.emit(Statement::Evaluate(value));
        } else if literal.is_some_and(|literal| !self.captures_of(literal).is_empty()) {
            self.error(name, "a static block cannot capture variables");
        }
        if !is_literal {
            self.declare(name, literal.map_or(Meaning::Error, |literal| Meaning::Block { ty, literal, is_static }));
        }
    }

    /// The literal that an expression of a block's type stands for.
    pub(super) fn literal_of(&mut self, block: NodeId) -> Option<FunctionId> {
        let mut part = block;
        loop {
            part = match self.node(part).kind {
                _ if self.ty(part) == Type::Error => return None,
                Kind::Block(literal) => return Some(literal),
                Kind::Statements(_, Some(inner)) | Kind::Comma(_, inner) | Kind::Convert(inner) => inner,
                _ => {
                    self.error(self.at(block), "this block must be known at compile time");
                    return None;
                }
            };
        }
    }

    /// A static block has none, even while its own body is being checked.
    pub(super) fn captures_of(&self, literal: FunctionId) -> &[(Capture, LocalId)] {
        self.blocks.get(&literal).map_or(&[], |block| &block.captures)
    }

    pub(super) fn call_block(&mut self, block: NodeId, arguments: &[NodeId], at: TokenId) -> NodeId {
        let (Type::Block(signature), Some(literal)) = (self.ty(block), self.literal_of(block)) else {
            return self.poison(at);
        };
        let Signature { result, parameters } = self.program.types.signature(signature).clone();
        if !self.check_argument_count(parameters.len(), arguments, at) {
            return self.poison(at);
        }
        let pairs = arguments.iter().zip(&*parameters);
        let mut passed =
            Vec::from_iter(pairs.map(|(&argument, &ty)| self.convert_implicitly(argument, ty, "passing an argument")));
        for (capture, kept) in self.captures_of(literal).to_vec() {
            passed.push(self.add(Kind::Local(kept), self.ty(capture.value), at));
        }
        let passed = self.program.add_list(&passed);
        let call = self.add(Kind::Call(literal, passed), result, at);
        let call = self.decay(call);
        self.add(Kind::Comma(block, call), self.ty(call), at)
    }
}
