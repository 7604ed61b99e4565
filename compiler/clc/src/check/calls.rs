//! Calls: of the program's own functions, of the library's, and of those that the front end knows itself.

use super::names::Meaning;
use super::{Checker, Intrinsic};
use crate::builtins::Overload;
use crate::dialect::Need;
use crate::syntax::ast::{Ast, ExprId, ExprKind};
use crate::token::TokenId;
use crate::typed::{Function, FunctionId, Kind, NodeId};
use crate::types::Type;
use cranecl_ir::{AddressSpace, Feature, ImageAccess, InlineHint, Linkage};
use smallvec::SmallVec;
use std::rc::Rc;

pub type Arguments = SmallVec<[NodeId; 4]>;

/// How deep within its expansion an [`Intrinsic`] may put an argument.
const INTRINSIC_LEVELS: usize = 8;

impl Checker<'_> {
    pub(super) fn call(&mut self, ast: &Ast, mut callee: ExprId, arguments: &[ExprId]) -> NodeId {
        while let ExprKind::Paren(inner) = ast[callee].kind {
            callee = inner;
        }
        let at = ast[callee].at;
        let levels = if self.unit.bytes(at).starts_with(b"__builtin_") { INTRINSIC_LEVELS } else { 0 };
        self.depth += levels;
        let arguments: Arguments = arguments.iter().map(|&argument| self.value(ast, argument)).collect();
        self.depth -= levels;
        match (&ast[callee].kind, self.meaning(at)) {
            (ExprKind::Name, None | Some(Meaning::Function)) => self.call_name(at, &arguments),
            _ => match self.value(ast, callee) {
                callee if self.ty(callee) == Type::Error => callee,
                callee if matches!(self.ty(callee), Type::Block(_)) => self.call_block(callee, &arguments, at),
                callee => self.invalid(at, format!("'{}' is not a function", self.spell_type_of(callee))),
            },
        }
    }

    fn call_name(&mut self, at: TokenId, arguments: &[NodeId]) -> NodeId {
        let name = self.unit.text(at);
        // A function that shares a built-in's name is one more overload of it, unless the program can't have that.
        if let &[only] = self.own_overloads(at)
            && !self.program.functions[only].is_overloaded
            && self.builtin_overloads(&name, at).iter().all(|&builtin| self.is_lacking(builtin))
        {
            return self.call_function(only, 1, arguments, at);
        }
        if self.own_overloads(at).is_empty()
            && let Some(result) = self.call_intrinsic(&name, arguments, at)
        {
            return result;
        }
        // The library has the conversions with saturation or a rounding mode for scalars only.
        let conversion = conversion_name(&name);
        let scalar_name =
            conversion.map(|(ty, mode)| format!("convert_{}{mode}", self.spell(ty.basic().map_or(ty, Type::scalar))));
        let own = match &scalar_name {
            Some(scalar_name) if self.is_library() => self.functions_named(scalar_name),
            _ => self.own_overloads(at).to_vec(),
        };
        let builtins = self.builtin_overloads(scalar_name.as_deref().unwrap_or(&name), at);
        if name == "asm" && own.is_empty() {
            return self.invalid(at, "inline assembly is not supported");
        } else if own.is_empty() && builtins.is_empty() {
            if conversion.is_some_and(|(ty, _)| !self.allows_value(ty, at)) {
                return self.poison(at);
            }
            return self.undeclared(at, "call to undeclared function", self.input.builtins.names().chain(["printf"]));
        }
        if arguments.iter().any(|&argument| self.ty(argument) == Type::Error) {
            return self.poison(at);
        }
        if conversion.is_some_and(|(ty, _)| own.is_empty() && !self.allows_value(ty, at)) {
            return self.poison(at);
        }
        if let (Some((ty, _)), &[argument]) = (conversion, arguments)
            && (own.is_empty() || self.is_library())
            && self.ty(argument).lanes() != ty.lanes()
        {
            return self.convert_lanes(argument, ty, at);
        }
        self.call_best(&own, &builtins, arguments, at)
    }

    /// Calls a function of the library, whatever the program has made of its name.
    pub(super) fn call_builtin(&mut self, name: &str, arguments: &[NodeId], at: TokenId) -> NodeId {
        let builtins = self.builtin_overloads(name, at);
        if arguments.iter().any(|&argument| self.ty(argument) == Type::Error) {
            return self.poison(at);
        }
        self.call_best(&[], &builtins, arguments, at)
    }

    fn call_best(&mut self, own: &[FunctionId], builtins: &[FunctionId], arguments: &[NodeId], at: TokenId) -> NodeId {
        match self.resolve(own, builtins, arguments, at) {
            Some((function, lanes)) if self.pass_gate(&self.program.functions[function].gate.clone(), at) => {
                self.call_function(function, lanes, arguments, at)
            }
            _ => self.poison(at),
        }
    }

    /// Whether a program may have been written for a device or a version without this built-in.
    pub(super) fn is_optional(&self, builtin: FunctionId) -> bool {
        self.program.functions[builtin].gate.names_feature() || self.is_lacking(builtin)
    }

    pub(super) fn is_lacking(&self, builtin: FunctionId) -> bool {
        self.dialect.lack(&self.program.functions[builtin].gate).is_some()
    }

    fn own_overloads(&self, name: TokenId) -> &[FunctionId] {
        let overloads = self.functions.get(&self.unit.symbol(name)).filter(|_| self.meaning(name).is_some());
        overloads.map_or(&[], Vec::as_slice)
    }

    fn functions_named(&self, name: &str) -> Vec<FunctionId> {
        let symbol = self.unit.sources.symbols.find(name.as_bytes());
        symbol.and_then(|symbol| self.functions.get(&symbol)).cloned().unwrap_or_default()
    }

    /// The library's functions of this name, declared on their first use.
    pub(super) fn builtin_overloads(&mut self, name: &str, at: TokenId) -> Rc<[FunctionId]> {
        if let Some(known) = self.builtins.get(name) {
            return known.clone();
        }
        let shared_name: Rc<str> = name.into();
        let overloads = self.input.builtins.overloads(name, &mut self.program.types).into_iter();
        let declare = |Overload { signature, is_lanewise, mut gate }| {
            if signature.parameters.iter().chain([&signature.result]).any(|ty| ty.is_half()) {
                gate = gate.and(&Need::Feature(Feature::Fp16).into());
            }
            self.program.functions.push(Function {
                name: shared_name.clone(),
                at,
                signature: self.program.types.function(signature),
                linkage: Linkage::Builtin,
                inline: InlineHint::None,
                is_overloaded: true,
                is_lanewise,
                gate,
                kernel: None,
                body: None,
            })
        };
        let overloads: Rc<[FunctionId]> = overloads.map(declare).collect();
        self.builtins.insert(name.into(), overloads.clone());
        overloads
    }

    /// With more than one lane, a function of scalars is called for each.
    fn call_function(&mut self, function: FunctionId, lanes: u8, arguments: &[NodeId], at: TokenId) -> NodeId {
        let signature = self.signature(function).clone();
        self.function.body.calls_itself |= self.function.id == Some(function);
        if !self.check_argument_count(signature.parameters.len(), arguments, at) {
            self.note(self.program.functions[function].at, "it is declared here");
            return self.poison(at);
        }
        let widened = |ty: Type| ty.basic().filter(|_| lanes > 1).map_or(ty, |basic| Type::Number(basic, lanes));
        let pairs = arguments.iter().zip(signature.parameters.iter());
        let arguments: Arguments = pairs
            .map(|(&argument, &ty)| self.convert_implicitly(argument, widened(ty), "passing an argument"))
            .collect();
        let arguments = self.program.add_list(&arguments);
        let kind = if lanes > 1 { Kind::CallEachLane(function, arguments) } else { Kind::Call(function, arguments) };
        let call = self.add(kind, widened(signature.result), at);
        self.decay(call)
    }

    pub(super) fn check_argument_count(&mut self, wanted: usize, arguments: &[NodeId], at: TokenId) -> bool {
        let given = arguments.len();
        if given != wanted {
            let how = if given < wanted { "few" } else { "many" };
            self.error(at, format!("too {how} arguments to '{}': expected {wanted}, have {given}", self.unit.text(at)));
        }
        given == wanted
    }

    /// Gives nothing if the front end doesn't implement this function itself.
    fn call_intrinsic(&mut self, name: &str, arguments: &[NodeId], at: TokenId) -> Option<NodeId> {
        let checked = |this: &mut Self, count, call: &dyn Fn(&mut Self) -> NodeId| {
            Some(if this.check_argument_count(count, arguments, at) { call(this) } else { this.poison(at) })
        };
        if let Some(ty @ Type::Number(..)) = name.strip_prefix("as_").and_then(|ty| Type::predefined(ty.as_bytes())) {
            return checked(self, 1, &|this| this.reinterpret(arguments[0], ty, at));
        }
        if let Some((ty, "")) = conversion_name(name) {
            return checked(self, 1, &|this| this.convert_lanes(arguments[0], ty, at));
        }
        if let Some(intrinsic) = Intrinsic::named(name) {
            return Some(self.intrinsic(intrinsic, arguments, at));
        }
        match name {
            "to_global" => checked(self, 1, &|this| this.query_space(arguments[0], Some(AddressSpace::Global), at)),
            "to_local" => checked(self, 1, &|this| this.query_space(arguments[0], Some(AddressSpace::Local), at)),
            "to_private" => checked(self, 1, &|this| this.query_space(arguments[0], Some(AddressSpace::Private), at)),
            "get_fence" => checked(self, 1, &|this| this.query_space(arguments[0], None, at)),
            "read_pipe" => Some(self.transfer_packet(ImageAccess::ReadOnly, arguments, at)),
            "write_pipe" => Some(self.transfer_packet(ImageAccess::WriteOnly, arguments, at)),
            "enqueue_kernel" => Some(self.enqueue_kernel(arguments, at)),
            "get_kernel_work_group_size" | "get_kernel_preferred_work_group_size_multiple" => {
                checked(self, 1, &|this| this.query_block(name, arguments, at))
            }
            "get_kernel_sub_group_count_for_ndrange" | "get_kernel_max_sub_group_size_for_ndrange" => {
                checked(self, 2, &|this| this.query_block(name, arguments, at))
            }
            "printf" | "__builtin_printf" => Some(self.printf(arguments, at)),
            _ => {
                name.strip_prefix("__ir_").filter(|_| self.is_library()).map(|name| self.primitive(name, arguments, at))
            }
        }
    }
}

/// The result type of `convert_int4_sat`, and the `_sat`.
fn conversion_name(name: &str) -> Option<(Type, &str)> {
    let rest = name.strip_prefix("convert_")?;
    let (ty, mode) = rest.split_at(rest.find('_').unwrap_or(rest.len()));
    Type::predefined(ty.as_bytes()).filter(|&ty| ty.basic().is_some() && ty != Type::BOOL).map(|ty| (ty, mode))
}
