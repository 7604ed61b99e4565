//! Declarations and constants that have one clear meaning, but that Clang refuses. Rules about a single operator are
//! beside that operator.

use super::Checker;
use super::availability::feature_of_name;
use super::declarators::Declarator;
use super::names::Meaning;
use super::specifiers::Specified;
use crate::options::Version;
use crate::token::{Keyword, TokenId};
use crate::typed::{FunctionId, Kind, NodeId};
use crate::types::Type;
use cranecl_ir::{AddressSpace, EntityRef};

impl Checker<'_> {
    /// Flags a name that is a keyword in Clang.
    pub(super) fn flag_reserved(&mut self, name: TokenId) {
        let is_reserved = match self.unit.bytes(name) {
            b"true" | b"false" | b"generic" => true,
            b"pipe" => self.dialect.version >= Version::V2_0,
            text => text.starts_with(b"image") && Type::predefined(text).is_some(),
        };
        if is_reserved {
            self.unportable(name, format!("the name '{}' is reserved", self.unit.text(name)));
        }
    }

    pub(super) fn flag_name(&mut self, name: TokenId, meaning: Meaning) {
        self.flag_reserved(name);
        if self.names.depth() > 0 || self.is_library() {
            return;
        }
        let text = self.unit.text(name);
        let predefined = Type::predefined(text.as_bytes()).filter(|_| !self.is_type_too_new(name));
        let clashes = match (meaning, predefined) {
            (Meaning::Error, _) => false,
            (Meaning::Type(own), Some(ty)) => own.ty != ty,
            (_, Some(_)) => true,
            (Meaning::Function, None) if text == "main" => {
                return self.unportable(name, "a function cannot be called 'main'");
            }
            // They are macros.
            (Meaning::Function, None) => {
                text.strip_prefix("as_").is_some_and(|ty| Type::predefined(ty.as_bytes()).is_some())
            }
            (Meaning::Type(_) | Meaning::Global(_), None) => {
                self.builtin_overloads(&text, name).iter().any(|&builtin| !self.is_optional(builtin))
            }
            _ => false,
        };
        if clashes {
            self.unportable(name, format!("'{text}' is already the name of a built-in type or function"));
        }
    }

    /// Whether a predefined type's name belongs to a later version of the language, or to a feature that is absent.
    pub(super) fn is_type_too_new(&self, name: TokenId) -> bool {
        let text = self.unit.bytes(name);
        self.dialect.version < Version::V2_0 && (text.starts_with(b"atomic_") || text.starts_with(b"memory_"))
            || feature_of_name(&self.unit.text(name)).is_some_and(|feature| !self.has_with_2_0(feature))
    }

    pub(super) fn flag_storage(&mut self, keyword: Keyword, at: TokenId) {
        match keyword {
            Keyword::Auto | Keyword::Register => {
                self.unportable(at, format!("OpenCL C has no '{}'", self.unit.text(at)))
            }
            Keyword::Static | Keyword::Extern if self.dialect.version < Version::V1_2 => {
                self.unportable(at, format!("'{}' is new in OpenCL C 1.2", self.unit.text(at)));
            }
            _ => {}
        }
    }

    pub(super) fn flag_variable(
        &mut self,
        name: TokenId,
        specified: &Specified,
        variable: &Declarator,
        has_value: bool,
    ) {
        let (space, element) = (variable.ty.qualifiers.space, self.program.types.innermost(variable.ty.ty));
        let is_kernel = self.function.id.map(|_| self.is_in_kernel());
        let is_static = is_kernel.is_none() || specified.is(Keyword::Static) || specified.is(Keyword::Extern);
        let fault = match is_kernel {
            _ if variable.attributes.for_kernels.is_some() => "a variable cannot have a kernel's attribute",
            Some(_) if specified.is(Keyword::Static) && self.dialect.version < Version::V2_0 => {
                "a static variable in a function needs -cl-std=CL3.0"
            }
            Some(_) if specified.is(Keyword::Extern) && has_value => "an extern variable here cannot be initialised",
            _ if is_static => return,
            Some(false) if space == Some(AddressSpace::Constant) => {
                "only a kernel can declare a variable in the constant address space; use const"
            }
            _ if space == Some(AddressSpace::Constant) && !self.is_in_outermost_scope() => {
                "a variable in the constant address space must be in its kernel's outermost scope; use const"
            }
            _ if has_value && element != element.without_atomic() => "only a global atomic can have an initialiser",
            _ if space.is_none() && variable.unused_space.is_some_and(|space| space != AddressSpace::Private) => {
                "with Clang, this variable gets the address space of the operand of 'typeof'"
            }
            _ => return,
        };
        self.unportable(name, fault);
    }

    /// Of a function without the attribute `overloadable`.
    pub(super) fn flag_redeclared_builtin(&mut self, function: FunctionId, name: TokenId) {
        let text = self.unit.text(name);
        let is_same = |this: &Self, builtin: FunctionId| {
            let (own, theirs) = (&this.signature(function).parameters, &this.signature(builtin).parameters);
            let lanes = own.first().filter(|_| this.program.functions[builtin].is_lanewise).map(|ty| ty.lanes());
            let widened = |&ty: &Type| ty.basic().zip(lanes).map_or(ty, |(basic, lanes)| Type::Number(basic, lanes));
            !this.is_optional(builtin) && theirs.iter().map(widened).eq(own.iter().copied())
        };
        if self.builtin_overloads(&text, name).iter().any(|&builtin| is_same(self, builtin)) {
            self.unportable(name, format!("'{text}' is already a built-in function with these parameters"));
        }
    }

    /// Runs `check` on what must be a constant. Clang doesn't fold the conversion functions.
    pub(super) fn wanting_constant<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let first = self.program.nodes.len();
        let result = check(self);
        let is_conversion = |&node: &NodeId| {
            let (text, node) = (self.unit.bytes(self.at(node)), self.node(node));
            matches!(node.kind, Kind::Const(_) | Kind::Convert(_) | Kind::Reinterpret(_))
                && (text.starts_with(b"as_") || text.starts_with(b"convert_"))
                && self.meaning(node.at).is_none()
        };
        if let Some(call) = (first..self.program.nodes.len()).map(NodeId::new).find(is_conversion) {
            self.unportable(self.at(call), format!("a call of '{}' is not a constant", self.unit.text(self.at(call))));
        }
        result
    }

    /// For the few arguments of built-in functions that Clang does not turn from an array into a pointer.
    pub(super) fn flag_array_argument(&mut self, argument: NodeId) {
        if let Kind::AddressOf(place) = self.node(argument).kind
            && self.program.types.array(self.ty(place)).map(|array| array.element)
                == self.program.types.pointee(self.ty(argument)).map(|target| target.ty)
        {
            self.unportable(
                self.at(argument),
                "this argument cannot be an array; pass the address of its first element",
            );
        }
    }

    /// Whether a constant reads part of a variable, which Clang does only in initialisers.
    pub(super) fn reads_part(&self, id: NodeId) -> bool {
        match self.node(id).kind {
            Kind::Element(..) | Kind::Member(..) | Kind::Swizzle(..) => true,
            Kind::Convert(a) | Kind::Unary(_, a) => self.reads_part(a),
            Kind::Binary(_, a, b) | Kind::Compare(_, _, a, b) => self.reads_part(a) || self.reads_part(b),
            _ => false,
        }
    }

    /// The names in the counts of `#pragma unroll` and its like, before the loop at `at`, must be constants.
    pub(super) fn flag_loop_hints(&mut self, at: TokenId) {
        for name in self.unit.pragmas.hints_at(at).flat_map(|hint| &hint.names) {
            let is_constant = match self.names.get(name.text).map(|declared| declared.meaning) {
                Some(Meaning::Local(local)) => {
                    self.names.get(name.text).is_some_and(|own| self.owner_of(own).known_values.contains_key(&local))
                }
                Some(Meaning::Global(global)) => self.program.globals[global].ty.qualifiers.is_read_only(),
                Some(_) => true,
                None => Type::predefined(name.spelling(&self.unit.sources.symbols)).is_some(),
            };
            if !is_constant {
                let text = self.unit.sources.symbols.text(name.text);
                self.unportable_at_origin(
                    at,
                    name.origin,
                    format!("the count of a loop's hint needs constants, not '{text}'"),
                );
            }
        }
    }
}
