//! Declarations of typedefs and variables, and where each variable may live.

use super::Checker;
use super::constants::Constant;
use super::declarators::Declarator;
use super::initialisers::{Initialisation, Source};
use super::names::Meaning;
use super::specifiers::Specified;
use crate::limits;
use crate::symbols::Symbol;
use crate::syntax::ast::{Ast, Declaration, DeclarationId, DeclaratorId, Initialiser, InitialiserId};
use crate::token::{Keyword, TokenId};
use crate::typed::{Data, Kind, Local, LocalId, Statement};
use crate::types::{Layout, Qualified, Qualifiers, Type};
use cranecl_ir::{AddressSpace, Feature};

/// A private array with more constant elements than this is copied from constant data, not stored one by one.
const MAX_SEPARATE_STORES: usize = 256;

impl Checker<'_> {
    pub(super) fn declaration(&mut self, ast: &Ast, id: DeclarationId) {
        let (specifiers, declarators) = match &ast[id] {
            Declaration::Names { specifiers, declarators } => (specifiers, declarators),
            &Declaration::StaticAssert(condition, message) => {
                if self.integer_constant(ast, condition) == Some(0) {
                    let message = message.map(|message| format!(": {}", self.unit.text(message))).unwrap_or_default();
                    self.error(ast[condition].at, format!("static assertion failed{message}"));
                }
                return;
            }
        };
        let specified = self.specifiers(ast, specifiers, declarators.is_empty());
        for &(declarator, initialiser) in declarators {
            let (declarator, initialiser) = match specified.deduced.is_some() {
                true => self.deduce(ast, &specified, declarator, initialiser),
                false => (self.declarator(ast, &specified, Some(declarator)), initialiser.map(Source::from)),
            };
            let Some(name) = declarator.name else { continue };
            let is_variable = !specified.is(Keyword::Typedef) && !matches!(declarator.ty.ty, Type::Function(_));
            if is_variable {
                self.variable(ast, name, &specified, &declarator, initialiser);
            } else if initialiser.is_some() {
                self.error(name, "only variables can be initialised");
            } else if specified.is(Keyword::Typedef) {
                self.typedef(name, &declarator);
            } else {
                self.declare_function(ast, name, &specified, &declarator);
            }
        }
    }

    /// A variable of `__auto_type` has the type of its initialiser.
    fn deduce(
        &mut self,
        ast: &Ast,
        specified: &Specified,
        id: DeclaratorId,
        initialiser: Option<InitialiserId>,
    ) -> (Declarator, Option<Source>) {
        let mut declarator = self.declarator(ast, specified, Some(id));
        let value = match initialiser.map(|initialiser| &ast[initialiser]) {
            Some(&Initialiser::Expr(value)) => Some(self.value(ast, value)),
            _ => None,
        };
        let fits = |ty: &Type| ast[id].derivations.is_empty() || (declarator.ty.ty.is_pointer() && ty.is_pointer());
        let deduced = value.map(|value| self.ty(value)).filter(|ty| *ty == Type::Error || fits(ty));
        if let (None, Some(name)) = (deduced, declarator.name) {
            self.error(name, "'__auto_type' needs an expression of a fitting type as its initialiser");
        }
        declarator.ty.ty = deduced.unwrap_or(Type::Error);
        (declarator, value.map(Source::Checked))
    }

    fn typedef(&mut self, name: TokenId, declarator: &Declarator) {
        if declarator.is_device_sized {
            self.device_sized_typedefs.insert(name);
        }
        let mut ty = declarator.ty;
        if let Type::Record(id) = ty.ty {
            self.program.types.records[id].name.get_or_insert_with(|| self.unit.text(name).into_owned());
        }
        if declarator.attributes.align > 0 {
            ty.align = declarator.attributes.align;
        }
        self.declare(name, Meaning::Type(ty));
    }

    fn variable(
        &mut self,
        ast: &Ast,
        name: TokenId,
        specified: &Specified,
        declarator: &Declarator,
        initialiser: Option<Source>,
    ) {
        let mut ty = declarator.ty;
        ty.align = self.program.types.align(ty).max(declarator.attributes.align);
        if let Some(at) = specified.kernel.or(specified.inline) {
            self.error(at, format!("'{}' applies only to functions", self.unit.text(at)));
        }
        let is_static = self.function.id.is_none() || specified.is(Keyword::Static) || specified.is(Keyword::Extern);
        if let Type::Block(_) = ty.ty {
            return self.block_variable(ast, name, specified, ty, initialiser);
        }
        if is_static && ty.ty != Type::Sampler {
            ty.qualifiers.space.get_or_insert(AddressSpace::Global);
        }
        if ty.ty == Type::Error || !self.is_allowed_variable(name, ty, is_static, initialiser.is_some()) {
            return self.declare(name, Meaning::Error);
        }
        self.flag_variable(name, specified, declarator, initialiser.is_some());
        match ty.qualifiers.space() {
            space if ty.ty == Type::Sampler && (is_static || space == AddressSpace::Constant) => {
                self.constant_sampler(ast, name, initialiser);
            }
            AddressSpace::Constant | AddressSpace::Global => {
                self.static_variable(ast, name, specified, ty, initialiser)
            }
            AddressSpace::Local => {
                let meaning = self.object_layout(ty, name).map(|layout| {
                    self.add_global(self.unit.text(name).into(), ty, layout, Some(Data::default()), name)
                });
                self.declare(name, meaning.map_or(Meaning::Error, Meaning::Global));
            }
            _ => self.private_variable(ast, name, ty, initialiser),
        }
    }

    fn is_allowed_variable(&mut self, name: TokenId, ty: Qualified, is_static: bool, is_initialised: bool) -> bool {
        let element = self.program.types.innermost(ty.ty);
        // Halves in other memory can be used through vload_half alone.
        let is_stored = ty.qualifiers.space() != AddressSpace::Private && !self.dialect.has(Feature::Fp16);
        let fault = match (element, ty.qualifiers.space()) {
            _ if !is_stored && !self.allows_written_value(element, name) => return false,
            (Type::Image(..), _) => "an image can only be a function's parameter",
            (Type::Pipe(..), _) => "a pipe can only be a function's parameter",
            (Type::DEVICE_EVENT | Type::RESERVATION, _) if self.function.id.is_none() => {
                "a variable at program scope cannot be a 'clk_event_t' or a 'reserve_id_t'"
            }
            (Type::Sampler, AddressSpace::Global | AddressSpace::Local) => "a sampler cannot be global or local",
            (Type::Sampler, _) if is_static && !ty.qualifiers.is_read_only() => {
                "a sampler at program scope must be const"
            }
            (Type::Sampler, _) => return true,
            (Type::Event, space) if space != AddressSpace::Private => "an event must be private",
            (_, AddressSpace::Constant) => return true,
            (_, AddressSpace::Global) if is_static => {
                let what = "a static or program-scope variable outside the constant address space";
                return self.require(Feature::ProgramScopeVariables, what, name) && self.require_2_0(what, name);
            }
            _ if is_static => "a static or program-scope variable must be in the constant or global address space",
            (_, AddressSpace::Generic) => "a variable cannot be in the generic address space",
            (_, AddressSpace::Global) => "a function's variable cannot be in the global address space",
            // Collective functions need scratch memory.
            (_, AddressSpace::Local) if self.is_library() && !is_initialised => return true,
            (_, AddressSpace::Local) if !self.is_in_kernel() => {
                "only a kernel can declare a variable in the local address space"
            }
            (_, AddressSpace::Local) if !self.is_in_outermost_scope() => {
                "a local variable must be in its kernel's outermost scope"
            }
            (_, AddressSpace::Local) if is_initialised => "a variable in the local address space cannot be initialised",
            _ => return true,
        };
        self.error(name, fault);
        false
    }

    /// The layout of a variable, if its type is complete and not too large.
    pub(super) fn object_layout(&mut self, ty: Qualified, at: TokenId) -> Option<Layout> {
        let Some(Layout { bytes, .. }) = self.program.types.layout(ty.ty) else {
            self.error(at, format!("a variable or value has the incomplete type '{}'", self.spell(ty.ty)));
            return None;
        };
        self.is_within(limits::VALUE_BYTES, bytes, at).then(|| Layout { bytes, align: self.program.types.align(ty) })
    }

    pub(super) fn add_local(&mut self, name: Symbol, ty: Qualified) -> LocalId {
        self.function.body.locals.push(Local { name, ty, is_addressed: false, is_assigned: false })
    }

    fn private_variable(&mut self, ast: &Ast, name: TokenId, ty: Qualified, initialiser: Option<Source>) {
        let local = self.add_local(self.unit.symbol(name), ty);
        self.declare(name, Meaning::Local(local));
        match initialiser {
            Some(initialiser) => {
                self.reach(name);
                self.initialise_local(ast, local, initialiser, name);
            }
            None => {
                self.check_private_size(local, name);
                self.emit(Statement::Declare(local, name));
            }
        }
    }

    fn check_private_size(&mut self, local: LocalId, at: TokenId) -> bool {
        let (ty, most) = (self.function.body.locals[local].ty, self.input.device.private_memory_bytes);
        let bytes = self.program.types.bytes(ty.ty);
        if bytes > most {
            self.error(at, format!("this variable's {bytes} bytes exceed the limit of {most} bytes of private memory"));
        }
        let fits = bytes <= most && self.object_layout(ty, at).is_some();
        if !fits {
            self.function.body.locals[local].ty.ty = Type::Error;
        }
        fits
    }

    pub(super) fn initialise_local(&mut self, ast: &Ast, local: LocalId, initialiser: Source, at: TokenId) {
        let declared = self.function.body.locals[local].ty;
        let Initialisation { ty, mut entries } = self.initialise(ast, declared.ty, initialiser);
        self.function.body.locals[local].ty.ty = ty;
        if !self.check_private_size(local, at) {
            return;
        }
        let is_fixed = declared.qualifiers.is_const && !declared.qualifiers.is_volatile;
        if let (Type::Number(..), true, &[(_, value)]) = (ty, is_fixed, &entries[..])
            && let Some(value @ Constant::Lanes(_)) = self.evaluate(value)
        {
            self.function.known_values.insert(local, value);
        }
        if self.function.id.is_some()
            && ((is_fixed && matches!(ty, Type::Array(_))) || entries.len() > MAX_SEPARATE_STORES)
            && let Ok(data) = self.constant_data(&entries)
            && let Some(layout) = self.constant_layout(Qualified { ty, ..declared }, at)
        {
            let name = self.unit.sources.symbols.text(self.function.body.locals[local].name).into_owned();
            let qualifiers = Qualifiers::in_space(AddressSpace::Constant);
            let global = self.add_global(name, ty.qualified(qualifiers), layout, Some(data), at);
            if is_fixed && self.function.body.locals[local].name != Symbol::EMPTY && !self.asks_for_spaces() {
                // All work-items share the one table.
                self.function.body.shared_tables.insert(local, global);
                return;
            }
            entries = vec![(0, self.add_place(Kind::Global(global), ty, Some(qualifiers), at))];
        }
        for (offset, value) in entries {
            self.emit(Statement::Initialise(local, offset, value));
        }
    }
}
