//! The rules for kernels, and what the host is told about them.

use super::Checker;
use super::declarators::{Declarator, Parameter};
use crate::options::Version;
use crate::syntax::ast::{Ast, SpecifierKind, TypeNameId};
use crate::token::TokenId;
use crate::typed::FunctionId;
use crate::types::{Basic, Qualified, Qualifiers, Type};
use cranecl_ir::{AddressSpace, HandleKind, KernelParam, Linkage, ParamKind};

/// Their size depends on the device, so the host can't know it.
const DEVICE_SIZED_TYPES: [&str; 4] = ["size_t", "ptrdiff_t", "intptr_t", "uintptr_t"];

impl Checker<'_> {
    pub(super) fn declare_kernel(&mut self, ast: &Ast, id: FunctionId, name: TokenId, declarator: &Declarator) {
        let function = &self.program.functions[id];
        let fault = match self.signature(id).result {
            _ if function.linkage == Linkage::Internal => Some("a kernel cannot be static"),
            _ if function.is_overloaded => Some("a kernel cannot be overloadable"),
            _ if declarator.parameters.is_none() => Some("a kernel must list its parameters"),
            _ if self.unit.bytes(name) == b"main" => Some("a kernel cannot be called 'main'"),
            Type::Void | Type::Error => None,
            _ => Some("a kernel must return void"),
        };
        let is_defined = function.body.is_some();
        if let Some(fault) = fault {
            self.error(name, fault);
        }
        let params =
            declarator.parameters.iter().flatten().map(|parameter| self.kernel_parameter(ast, parameter)).collect();
        let allows_non_uniform_groups = self.allows_non_uniform_groups();
        let info = self.program.functions[id].kernel.get_or_insert_default();
        if !is_defined {
            info.params = params;
        }
        info.required_group_size = declarator.attributes.required_group_size.or(info.required_group_size);
        info.required_sub_group_size = declarator.attributes.required_sub_group_size.or(info.required_sub_group_size);
        info.allows_non_uniform_groups = allows_non_uniform_groups;
        if let Some((_, text)) = &declarator.attributes.for_kernels {
            info.attributes = text.to_string();
        }
    }

    pub(super) fn allows_non_uniform_groups(&self) -> bool {
        self.dialect.version >= Version::V2_0 && !self.input.options.uniform_groups
    }

    /// A type within `ty` that the host can't pass by value.
    pub(super) fn host_obstacle(&self, ty: Type) -> Option<Type> {
        match self.program.types.innermost(ty) {
            Type::Record(id) => self.program.types.records[id].host_obstacle,
            ty @ (Type::Number(Basic::Bool, _) | Type::Event | Type::DEVICE_EVENT | Type::RESERVATION) => Some(ty),
            _ => None,
        }
    }

    fn kernel_parameter(&mut self, ast: &Ast, parameter: &Parameter) -> KernelParam {
        let Parameter { ty, at, .. } = *parameter;
        let type_name = self.written_type(ast, parameter.written, self.program.types.packet(ty.ty).unwrap_or(ty.ty));
        let pointee = self.program.types.pointee(ty.ty);
        let target = pointee.map_or(Qualifiers::default(), |pointee| pointee.qualifiers);
        let inner = pointee.and_then(|pointee| self.program.types.pointee(pointee.ty)?.qualifiers.space);
        if let Type::Pipe(..) = ty.ty {
            // The host never sees its packets.
        } else if DEVICE_SIZED_TYPES.contains(&type_name.as_str()) && self.meaning_is_predefined(ast, parameter.written)
        {
            self.error(at, format!("a kernel's parameter cannot have the type '{type_name}'; use 'ulong' or 'long'"));
        } else if let Some(obstacle) = self.host_obstacle(ty.ty) {
            self.error(at, format!("a kernel's parameter cannot be or contain '{}'", self.spell(obstacle)));
        } else if matches!(target.space, Some(AddressSpace::Private | AddressSpace::Generic)) {
            self.error(at, "a kernel's pointer parameter must point to global, constant or local memory");
        } else if pointee.is_some_and(|pointee| pointee.ty.is_pointer()) && self.dialect.version < Version::V2_0 {
            self.error(at, "a kernel's parameter cannot be a pointer to a pointer");
        } else if parameter.is_device_sized {
            self.unportable(
                at,
                "a kernel's parameter cannot be or contain a 'size_t' or the like; use 'ulong' or 'long'",
            );
        } else if ty.ty.is_aggregate() && self.program.types.has_pointer(ty.ty) && self.dialect.version < Version::V2_0
        {
            self.unportable(at, "a struct that holds a pointer can be a kernel's parameter only with -cl-std=CL3.0");
        } else if inner.is_some_and(|space| matches!(space, AddressSpace::Private | AddressSpace::Generic)) {
            self.unportable(
                at,
                "the pointers that a kernel's parameter leads to must point to global, constant or local memory",
            );
        }
        self.describe_parameter(parameter.name.map(|name| self.unit.text(name).into_owned()), type_name, ty)
    }

    pub(super) fn describe_parameter(&self, name: Option<String>, type_name: String, ty: Qualified) -> KernelParam {
        let pointee = self.program.types.pointee(ty.ty);
        let target = pointee.map_or(Qualifiers::default(), |pointee| pointee.qualifiers);
        let bytes = self.program.types.bytes(ty.ty) as u32;
        let kind = match ty.ty {
            Type::Pointer(_) => ParamKind::Pointer(target.space()),
            Type::Image(kind, access) => ParamKind::Image(kind, access),
            Type::Sampler => ParamKind::Sampler,
            Type::Pipe(..) => ParamKind::Pointer(AddressSpace::Global),
            Type::Record(_) | Type::Array(_) => ParamKind::Aggregate { bytes, align: self.program.types.align(ty) },
            _ => ParamKind::Value { bytes },
        };
        KernelParam {
            name: name.unwrap_or_default(),
            type_name,
            kind,
            is_const: target.is_read_only(),
            is_restrict: pointee.is_some() && ty.qualifiers.is_restrict,
            is_volatile: target.is_volatile,
            handle: match ty.ty {
                Type::Pipe(access, _) => Some(HandleKind::Pipe(access)),
                other => (other == Type::QUEUE).then_some(HandleKind::Queue),
            },
        }
    }

    pub(super) fn names_device_sized_type(&self, name: TokenId) -> bool {
        let declared = self.names.get(self.unit.symbol(name));
        DEVICE_SIZED_TYPES.iter().any(|known| known.as_bytes() == self.unit.bytes(name))
            || declared.is_some_and(|declared| self.device_sized_typedefs.contains(&declared.at))
    }

    fn meaning_is_predefined(&self, ast: &Ast, written: TypeNameId) -> bool {
        ast[written].specifiers.iter().all(|specifier| self.meaning(specifier.at).is_none())
    }

    /// A type without qualifiers, by the typedef or tag that the source used for it.
    pub(super) fn written_type(&self, ast: &Ast, written: TypeNameId, ty: Type) -> String {
        let types = &self.program.types;
        let derivations = ast[written].declarator.map_or(0, |declarator| ast[declarator].derivations.len());
        let (mut base, mut suffix) = (ty, String::new());
        for _ in 0..derivations {
            if let Some(pointee) = types.pointee(base) {
                base = pointee.ty;
                suffix.insert(0, '*');
            } else if let Some(array) = types.array(base) {
                base = array.element;
                suffix.insert_str(0, &format!("[{}]", array.length.unwrap_or(0)));
            }
        }
        let name = ast[written].specifiers.iter().find_map(|specifier| match specifier.kind {
            SpecifierKind::TypedefName => Some(self.unit.text(specifier.at).into_owned()),
            SpecifierKind::Tag(tag) => {
                Some(format!("{} {}", self.unit.text(specifier.at), self.unit.text(ast[tag].name?)))
            }
            _ => None,
        });
        name.unwrap_or_else(|| types.spell(base)) + &suffix
    }
}
