//! Declarators: pointers, arrays and functions derived from a base type.

use super::Checker;
use super::attributes::Attributes;
use super::specifiers::Specified;
use crate::limits;
use crate::syntax::ast::{Ast, DeclaratorId, DerivationKind, ExprId, TypeNameId};
use crate::token::{Keyword, Punct, TokenId};
use crate::types::{Qualified, Qualifiers, Signature, Type};
use cranecl_ir::AddressSpace;
use rustc_hash::FxHashSet;

/// One declared name, or an abstract declarator.
pub struct Declarator {
    pub name: Option<TokenId>,
    pub ty: Qualified,
    pub attributes: Attributes,
    /// Of the function, if the declarator itself makes one.
    pub parameters: Option<Vec<Parameter>>,
    /// Whether it is or holds a `size_t` or the like, whose size the host can't know.
    pub is_device_sized: bool,
    /// That of the operand of `typeof`, if no pointer took it.
    pub unused_space: Option<AddressSpace>,
}

#[derive(Clone, Copy)]
pub struct Parameter {
    pub name: Option<TokenId>,
    /// The name, or the first specifier.
    pub at: TokenId,
    pub ty: Qualified,
    pub written: TypeNameId,
    pub is_device_sized: bool,
}

impl Checker<'_> {
    pub(super) fn type_name(&mut self, ast: &Ast, name: TypeNameId) -> Qualified {
        self.plain_declarator(ast, name).ty
    }

    /// A type name or a parameter, which have no storage class.
    fn plain_declarator(&mut self, ast: &Ast, id: TypeNameId) -> Declarator {
        let checked = self.nested(ast[id].specifiers[0].at, |this| {
            let specified = this.specifiers(ast, &ast[id].specifiers, false);
            this.forbid_storage(&specified);
            this.declarator(ast, &specified, ast[id].declarator)
        });
        let ty = Type::Error.into();
        checked.unwrap_or(Declarator {
            name: None,
            ty,
            attributes: Attributes::default(),
            parameters: None,
            is_device_sized: false,
            unused_space: None,
        })
    }

    pub(super) fn forbid_storage(&mut self, specified: &Specified) {
        let storage = specified.storage.filter(|storage| storage.0 != Keyword::Register).map(|storage| storage.1);
        if let Some(at) = storage.or(specified.deduced).or(specified.kernel).or(specified.inline) {
            self.error(at, format!("'{}' is not allowed here", self.unit.text(at)));
        }
    }

    pub(super) fn declarator(&mut self, ast: &Ast, specified: &Specified, id: Option<DeclaratorId>) -> Declarator {
        let mut attributes = specified.attributes.clone();
        let (mut ty, mut parameters, mut implied_space) = (specified.base, None, specified.implied_space);
        for attribute in id.iter().flat_map(|&id| &ast[id].attributes) {
            self.attribute(ast, attribute, &mut attributes);
        }
        ty.ty = self.type_by_attributes(ty.ty, &attributes);
        for derivation in id.iter().flat_map(|&id| ast[id].derivations.iter().rev()) {
            let at = derivation.at;
            let inner = ty;
            ty = match &derivation.kind {
                DerivationKind::Pointer(list) if self.unit.tokens[at].is(Punct::Caret) => {
                    self.block_type(inner.ty, at).qualified(self.pointer_qualifiers(ast, list, &mut attributes))
                }
                DerivationKind::Pointer(list) => {
                    let qualifiers =
                        inner.qualifiers.union(Qualifiers { space: implied_space.take(), ..Qualifiers::default() });
                    let pointer =
                        self.declared_pointer(Qualified { qualifiers, ..inner }, self.dialect.pointee_space(), at);
                    pointer.qualified(self.pointer_qualifiers(ast, list, &mut attributes))
                }
                DerivationKind::Array(length) => Qualified { ty: self.array_type(ast, inner.ty, *length, at), ..inner },
                DerivationKind::Function { parameters: list, is_variadic } => {
                    let is_printf =
                        id.and_then(|id| ast[id].name).is_some_and(|name| self.unit.bytes(name) == b"printf");
                    if *is_variadic && !is_printf {
                        self.error(at, "OpenCL C has no variadic functions");
                    }
                    let list = parameters.insert(self.parameters(ast, list));
                    self.function_type(inner, list, at).into()
                }
            };
            if !self.is_within(limits::TYPE_NESTING, self.program.types.nesting(ty.ty) as u64, at) {
                ty.ty = Type::Error;
            }
        }
        if let Some(colon) = id.and_then(|id| ast[id].bit_field) {
            self.error(colon, "OpenCL C has no bit-fields");
        }
        let is_device_sized = specified.is_device_sized && !self.program.types.innermost(ty.ty).is_pointer();
        let name = id.and_then(|id| ast[id].name);
        Declarator { name, ty, attributes, parameters, is_device_sized, unused_space: implied_space }
    }

    pub(super) fn invalid_type(&mut self, at: TokenId, message: impl Into<String>) -> Type {
        self.error(at, message);
        Type::Error
    }

    pub(super) fn pointer_type(&mut self, pointee: Qualified, at: TokenId) -> Type {
        match pointee.ty {
            Type::Error => Type::Error,
            Type::Function(_) => self.invalid_type(at, "OpenCL C has no function pointers"),
            Type::Image(..) | Type::Sampler | Type::Pipe(..) | Type::Block(_) => {
                self.invalid_type(at, format!("a pointer to '{}' is not allowed", self.spell(pointee.ty)))
            }
            _ => self.program.types.pointer(pointee),
        }
    }

    fn array_type(&mut self, ast: &Ast, element: Type, length: Option<ExprId>, at: TokenId) -> Type {
        let fault = "an array's length must be a constant: OpenCL C has no variable-length arrays";
        let length = length.map(|length| self.integer_expression(ast, length, fault));
        match (element, length) {
            (Type::Error, _) | (_, Some(None)) => Type::Error,
            (_, Some(Some(..0))) => self.invalid_type(at, "an array's length cannot be negative"),
            (Type::Image(..) | Type::Sampler | Type::Pipe(..) | Type::Block(_), _) => {
                self.invalid_type(at, format!("an array of '{}' is not allowed", self.spell(element)))
            }
            _ if self.program.types.layout(element).is_none() => {
                self.invalid_type(at, format!("an array's elements have the incomplete type '{}'", self.spell(element)))
            }
            _ => self.sized_array(element, length.flatten().map(|length| length as u64), at),
        }
    }

    pub(super) fn sized_array(&mut self, element: Type, length: Option<u64>, at: TokenId) -> Type {
        let bytes = self.program.types.bytes(element).max(1).saturating_mul(length.unwrap_or(0));
        if self.is_within(limits::TYPE_BYTES, bytes, at) {
            self.program.types.array_of(element, length)
        } else {
            Type::Error
        }
    }

    pub(super) fn function_type(&mut self, result: Qualified, parameters: &[Parameter], at: TokenId) -> Type {
        if result.qualifiers.space == Some(AddressSpace::Private) {
            self.unportable(at, "a function's result cannot have an address space");
        }
        let result = match result.ty {
            ty if !self.allows_written_value(ty, at) => Type::Error,
            ty @ (Type::Array(_)
            | Type::Function(_)
            | Type::Image(..)
            | Type::Sampler
            | Type::Pipe(..)
            | Type::Block(_)) => self.invalid_type(at, format!("a function cannot return '{}'", self.spell(ty))),
            _ if result.qualifiers.space() != AddressSpace::Private => {
                self.invalid_type(at, "a function's result cannot have an address space")
            }
            ty => ty,
        };
        let parameters = parameters.iter().map(|parameter| parameter.ty.ty).collect();
        Type::Function(self.program.types.function(Signature { result, parameters }))
    }

    pub(super) fn parameters(&mut self, ast: &Ast, list: &[TypeNameId]) -> Vec<Parameter> {
        let (mut parameters, mut names) = (Vec::with_capacity(list.len()), FxHashSet::default());
        for &written in list {
            let Declarator { name, ty, is_device_sized, .. } = self.plain_declarator(ast, written);
            let at = name.unwrap_or(ast[written].specifiers[0].at);
            if ty.ty != Type::Void || name.is_some() || list.len() > 1 {
                let ty = self.adjust_parameter(ty, at);
                parameters.push(Parameter {
                    name,
                    at,
                    ty,
                    written,
                    is_device_sized: is_device_sized && !ty.ty.is_pointer(),
                });
            } else if ty.qualifiers != Qualifiers::default() {
                self.unportable(at, "'void' as the list of parameters cannot have qualifiers");
            }
            if name.is_some_and(|name| !names.insert(self.unit.symbol(name))) {
                self.unportable(at, format!("two parameters are named '{}'", self.unit.text(at)));
            }
        }
        parameters
    }

    fn adjust_parameter(&mut self, ty: Qualified, at: TokenId) -> Qualified {
        if let Some(array) = self.program.types.array(ty.ty) {
            let element = Qualified { ty: array.element, ..ty };
            return self.declared_pointer(element, self.dialect.array_parameter_space(), at).into();
        }
        let adjusted = match (ty.ty, ty.qualifiers.space()) {
            (Type::Error, _) => ty.ty,
            (Type::Image(..), AddressSpace::Global) => {
                self.unportable(at, "an image cannot have an address space");
                ty.ty
            }
            (Type::Void, _) => self.invalid_type(at, "a parameter cannot have the type 'void'"),
            (Type::Block(_), _) => self.invalid_type(at, "a parameter cannot be a block"),
            (Type::Function(_), _) => self.pointer_type(ty, at),
            _ if !self.allows_written_value(ty.ty, at) => Type::Error,
            (_, AddressSpace::Private) => ty.ty,
            _ => self.invalid_type(at, "a parameter cannot have an address space; only what it points to can"),
        };
        adjusted.qualified(Qualifiers { space: None, ..ty.qualifiers })
    }
}
