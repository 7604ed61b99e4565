//! Structs, unions and enumerations.

use super::Checker;
use super::attributes::Attributes;
use super::declarators::Declarator;
use super::names::{Meaning, TagMeaning};
use crate::limits;
use crate::syntax::ast::{
    Ast, Declaration, DeclarationId, ExprId, Specifier, SpecifierKind, TagBody, TagId, TypeNameId,
};
use crate::token::{self, Keyword, TokenId};
use crate::types::{Basic, Layout, Member, Record, RecordId, Type};
use cranecl_ir::AddressSpace;

/// A record whose members are being added.
struct Placement {
    record: Record,
    layout: Layout,
    is_packed: bool,
    /// From `#pragma pack`.
    greatest_align: u32,
    /// An array of unknown length, which must be last.
    flexible: Option<TokenId>,
}

impl Checker<'_> {
    pub(super) fn tag(
        &mut self,
        ast: &Ast,
        at: TokenId,
        id: TagId,
        trailing: &[Specifier],
        stands_alone: bool,
    ) -> Type {
        let tag = &ast[id];
        let keyword = self.unit.tokens[at].keyword();
        let is_reference = matches!(tag.body, TagBody::None);
        let known = tag.name.map(|name| self.unit.symbol(name)).and_then(|name| {
            if is_reference && !stands_alone { self.tags.get(name) } else { self.tags.in_this_scope(name) }
        });
        let known = match (known, tag.name) {
            (Some((meaning, previous)), Some(name)) => {
                let (old_keyword, is_complete, ty) = self.describe_tag(meaning);
                if keyword != Some(old_keyword) {
                    self.report_conflict(name, previous);
                    return Type::Error;
                } else if is_reference {
                    return ty;
                } else if is_complete {
                    self.report_redefinition(name, previous);
                }
                Some(meaning).filter(|_| !is_complete)
            }
            _ => None,
        };
        let mut attributes = Attributes::default();
        for attribute in tag.attributes.iter().chain(trailing).filter(|_| !is_reference) {
            self.attribute(ast, attribute, &mut attributes);
        }
        let meaning = match (&tag.body, known) {
            (TagBody::Enumerators(base, list), _) => {
                let fixed = base.and_then(|base| self.enum_base(ast, base));
                TagMeaning::Enum(self.enumerators(ast, list, fixed, attributes.is_packed))
            }
            (_, Some(meaning)) => meaning,
            _ if keyword == Some(Keyword::Enum) => {
                let next = tag.name.map(|name| self.unit.tokens[name.next()]);
                if next.is_some_and(|next| next.kind == token::Kind::Identifier && next.keyword().is_none()) {
                    self.unportable(at, "this enumeration has not been defined");
                }
                return Type::UINT;
            }
            _ => {
                let name = tag.name.map(|name| format!("{} {}", self.unit.text(at), self.unit.text(name)));
                let record = Record { name, is_union: keyword == Some(Keyword::Union), ..Record::default() };
                TagMeaning::Record(self.program.types.records.push(record))
            }
        };
        if let Some(name) = tag.name {
            self.tags.declare(self.unit.symbol(name), (meaning, name));
        }
        if let (TagBody::Members(members), TagMeaning::Record(record)) = (&tag.body, meaning) {
            self.define_record(ast, record, members, &attributes, at);
        }
        self.describe_tag(meaning).2
    }

    /// Its keyword, whether it is complete, and its type.
    fn describe_tag(&self, meaning: TagMeaning) -> (Keyword, bool, Type) {
        match meaning {
            TagMeaning::Enum(ty) => (Keyword::Enum, true, ty),
            TagMeaning::Record(id) => {
                let Record { is_union, layout, .. } = self.program.types.records[id];
                (if is_union { Keyword::Union } else { Keyword::Struct }, layout.is_some(), Type::Record(id))
            }
        }
    }

    fn enum_base(&mut self, ast: &Ast, base: TypeNameId) -> Option<Basic> {
        let ty = self.type_name(ast, base).ty;
        if !ty.is_integer() && ty != Type::Error {
            self.error(ast[base].specifiers[0].at, "an enumeration's type must be an integer");
        }
        ty.basic().filter(|_| ty.is_integer())
    }

    /// Gives the integer type that holds them all.
    fn enumerators(
        &mut self,
        ast: &Ast,
        list: &[(TokenId, Option<ExprId>)],
        fixed: Option<Basic>,
        is_packed: bool,
    ) -> Type {
        let (mut next, mut least, mut greatest) = (0, 0, 0);
        for &(name, value) in list {
            let value = value.and_then(|value| self.integer_constant(ast, value)).unwrap_or(next);
            let types = fixed.map_or([Basic::Int, Basic::UInt, Basic::Long, Basic::ULong], |fixed| [fixed; 4]);
            let basic = types.into_iter().find(|basic| basic.can_hold(value)).unwrap_or_else(|| {
                self.error(name, format!("'{}' cannot hold this enumerator", self.spell(Type::scalar(types[3]))));
                Basic::ULong
            });
            self.declare(name, Meaning::Constant(Type::scalar(basic), value as u64 & basic.lowered().ones()));
            (next, least, greatest) = (value + 1, least.min(value), greatest.max(value));
        }
        let types = [Basic::UChar, Basic::Char, Basic::UShort, Basic::Short, Basic::UInt, Basic::Int, Basic::ULong];
        let fits =
            |basic: &Basic| (is_packed || basic.bytes() >= 4) && basic.can_hold(least) && basic.can_hold(greatest);
        Type::scalar(fixed.or(types.into_iter().find(fits)).unwrap_or(Basic::Long))
    }

    fn define_record(
        &mut self,
        ast: &Ast,
        id: RecordId,
        members: &[DeclarationId],
        attributes: &Attributes,
        at: TokenId,
    ) {
        let mut placement = Placement {
            record: Record { is_union: self.program.types.records[id].is_union, ..Record::default() },
            layout: Layout { bytes: 0, align: attributes.align.max(1) },
            is_packed: attributes.is_packed,
            greatest_align: self.unit.pragmas.packing_at(at).unwrap_or(u32::MAX),
            flexible: None,
        };
        for &member in members {
            let Declaration::Names { specifiers, declarators } = &ast[member] else {
                self.declaration(ast, member);
                continue;
            };
            let specified = self.specifiers(ast, specifiers, false);
            self.forbid_storage(&specified);
            let is_untagged =
                |specifier: &Specifier| matches!(specifier.kind, SpecifierKind::Tag(tag) if ast[tag].name.is_none());
            let is_anonymous = matches!(specified.base.ty, Type::Record(_)) && specifiers.iter().any(is_untagged);
            let anonymous = (declarators.is_empty() && is_anonymous).then_some(None);
            for declarator in declarators.iter().map(|declarator| Some(declarator.0)).chain(anonymous) {
                let member = self.declarator(ast, &specified, declarator);
                let at = member.name.unwrap_or(specifiers[0].at);
                self.flag_reserved(at);
                self.add_member(&mut placement, member, at);
            }
        }
        let Placement { record, layout: Layout { bytes, align }, .. } = placement;
        let slot = &mut self.program.types.records[id];
        if slot.layout.is_some() {
            return self.error(at, "a type cannot be defined within its own definition");
        }
        let layout = Some(Layout { bytes: bytes.next_multiple_of(align.into()), align });
        *slot = Record { name: slot.name.take(), layout, ..record };
    }

    fn add_member(&mut self, placement: &mut Placement, mut member: Declarator, at: TokenId) {
        if let Some(flexible) = placement.flexible.take() {
            self.error(flexible, "an array of unknown length must be the last member");
        }
        if let Some(array) = self.program.types.array(member.ty.ty).filter(|array| array.length.is_none()) {
            member.ty.ty = self.program.types.array_of(array.element, Some(0));
            placement.flexible = Some(at);
        }
        if member.ty.qualifiers.space == Some(AddressSpace::Private) {
            self.unportable(at, "a member cannot have an address space");
        }
        let types = &self.program.types;
        let nesting = types.nesting(member.ty.ty) + 1;
        let fault = match types.innermost(member.ty.ty) {
            ty @ (Type::Image(..) | Type::Sampler | Type::Event | Type::Pipe(..) | Type::Block(_)) => {
                Some(format!("cannot have the type '{}'", types.spell(ty)))
            }
            ty if types.layout(ty).is_none() => Some(format!("has the incomplete type '{}'", types.spell(ty))),
            _ if member.ty.qualifiers.space() != AddressSpace::Private => Some("cannot have an address space".into()),
            _ => None,
        };
        let total_bytes = placement.layout.bytes + types.bytes(member.ty.ty);
        if let Some(fault) = &fault {
            self.error(at, format!("a member {fault}"));
        }
        if fault.is_some()
            || !self.is_within(limits::TYPE_NESTING, nesting as u64, at)
            || !self.is_within(limits::TYPE_BYTES, total_bytes, at)
        {
            member.ty = Type::Error.into();
        }

        let Placement { record, layout, .. } = placement;
        let types = &self.program.types;
        let natural = if placement.is_packed || member.attributes.is_packed { 1 } else { types.align(member.ty) };
        let align = natural.max(member.attributes.align).min(placement.greatest_align);
        let offset = if record.is_union { 0 } else { layout.bytes.next_multiple_of(align.into()) };
        *layout =
            Layout { bytes: layout.bytes.max(offset + types.bytes(member.ty.ty)), align: layout.align.max(align) };
        record.nesting = record.nesting.max(types.nesting(member.ty.ty) + 1);
        record.has_const_member |= member.ty.qualifiers.is_const || types.has_const_member(member.ty.ty);
        record.is_device_sized |= member.is_device_sized;
        record.has_pointer |= types.has_pointer(member.ty.ty);
        record.host_obstacle = record.host_obstacle.or(self.host_obstacle(member.ty.ty));

        let name = member.name.map(|name| self.unit.symbol(name));
        let mut names = Vec::from_iter(name);
        if let (None, Type::Record(inner)) = (name, member.ty.ty) {
            names.extend(types.records[inner].by_name.keys());
        }
        for name in names {
            if record.by_name.insert(name, record.members.len() as u32).is_some() {
                self.error(at, format!("duplicate member '{}'", self.unit.sources.symbols.text(name)));
            }
        }
        member.ty.qualifiers.space = None;
        record.members.push(Member { name, ty: member.ty, offset });
    }
}
