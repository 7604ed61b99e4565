//! Declaration specifiers: the base type, its qualifiers, and the storage class.

use super::Checker;
use super::attributes::Attributes;
use super::availability::feature_of_name;
use super::names::Meaning;
use crate::options::Version;
use crate::syntax::AttributeKind;
use crate::syntax::ast::{Ast, Operand, Specifier, SpecifierKind, TagBody};
use crate::token::{Keyword, TokenId};
use crate::types::{Basic, Qualified, Qualifiers, Type};
use cranecl_ir::{AddressSpace, Feature, ImageAccess, ImageKind};
use smallvec::SmallVec;

pub struct Specified {
    pub base: Qualified,
    /// `typedef`, `extern`, `static`, `auto` or `register`.
    pub storage: Option<(Keyword, TokenId)>,
    pub inline: Option<TokenId>,
    pub kernel: Option<TokenId>,
    /// `__auto_type`.
    pub deduced: Option<TokenId>,
    pub is_device_sized: bool,
    pub attributes: Attributes,
    /// The address space of the operand of `typeof`. Pointers take it, and variables stay private.
    pub implied_space: Option<AddressSpace>,
    access: Option<(ImageAccess, TokenId)>,
    pipe: Option<TokenId>,
}

impl Specified {
    fn new() -> Self {
        let attributes = Attributes::default();
        Self {
            base: Type::Error.into(),
            storage: None,
            inline: None,
            kernel: None,
            deduced: None,
            is_device_sized: false,
            attributes,
            implied_space: None,
            access: None,
            pipe: None,
        }
    }

    pub fn is(&self, storage: Keyword) -> bool {
        self.storage.is_some_and(|(keyword, _)| keyword == storage)
    }
}

impl Checker<'_> {
    /// `stands_alone` says that no declarator follows, so that `struct s;` declares a new type.
    pub(super) fn specifiers(&mut self, ast: &Ast, list: &[Specifier], stands_alone: bool) -> Specified {
        let mut specified = Specified::new();
        let mut words = SmallVec::<[Keyword; 4]>::new();
        let mut whole: Option<Qualified> = None;
        let mut type_at = list[0].at;
        let mut rest = list;
        while let [specifier, after @ ..] = rest {
            rest = after;
            let at = specifier.at;
            whole = Some(match specifier.kind {
                SpecifierKind::TypedefName => {
                    specified.is_device_sized = self.names_device_sized_type(at);
                    self.typedef_name(at)
                }
                SpecifierKind::Typeof(operand) => {
                    if self.unit.bytes(at) == b"typeof" {
                        self.unportable(at, "OpenCL C has no 'typeof'; use '__typeof__'");
                    }
                    let mut ty = self.type_of_operand(ast, operand);
                    specified.implied_space = ty.qualifiers.space.take();
                    ty
                }
                SpecifierKind::Tag(tag) => {
                    // Attributes right after a closing brace belong to the type.
                    let is_attribute = |next: &&Specifier| matches!(next.kind, SpecifierKind::Attribute(_));
                    let has_body = !matches!(ast[tag].body, TagBody::None);
                    let trailing;
                    (trailing, rest) =
                        rest.split_at(if has_body { rest.iter().take_while(is_attribute).count() } else { 0 });
                    self.nested(at, |this| this.tag(ast, at, tag, trailing, stands_alone)).unwrap_or(Type::Error).into()
                }
                _ => {
                    if let Some(word) = self.other_specifier(ast, specifier, &mut specified) {
                        words.push(word);
                        type_at = at;
                    }
                    continue;
                }
            });
            type_at = at;
        }
        let base = match whole {
            Some(whole) if words.is_empty() || whole.ty == Type::Error => whole,
            _ => basic_type(&words).filter(|_| whole.is_none()).map(Qualified::from).unwrap_or_else(|| {
                let has_tag = list.iter().any(|specifier| matches!(specifier.kind, SpecifierKind::Tag(_)));
                let hint = if has_tag { "; is a ';' missing after the closing brace?" } else { "" };
                self.error(type_at, format!("invalid combination of type specifiers{hint}"));
                Type::Error.into()
            }),
        };
        let qualifiers = self.add_qualifiers(base.qualifiers, specified.base.qualifiers, type_at);
        if qualifiers.is_restrict && !self.program.types.innermost(base.ty).is_pointer() && base.ty != Type::Error {
            self.unportable(type_at, "'restrict' is only for pointers; put it after the '*'");
        }
        if let (Type::Image(_, old), Some((new, at))) = (base.ty, specified.access)
            && old != new
            && self.meaning(type_at).is_some()
        {
            self.unportable(at, "a typedef has already fixed the access to this image");
        }
        specified.is_device_sized |=
            matches!(base.ty, Type::Record(id) if self.program.types.records[id].is_device_sized);
        let ty = match specified.pipe {
            Some(at) => {
                let packet = self.available(base.ty, type_at);
                self.pipe_type(packet, specified.access, at)
            }
            None => self.with_access(base.ty, specified.access),
        };
        specified.base = Qualified { ty: self.available(ty, type_at), qualifiers, ..base };
        specified
    }

    /// The qualifiers after a `*`. Its attributes are added to the declaration's.
    pub(super) fn pointer_qualifiers(
        &mut self,
        ast: &Ast,
        list: &[Specifier],
        attributes: &mut Attributes,
    ) -> Qualifiers {
        let mut specified = Specified { attributes: std::mem::take(attributes), ..Specified::new() };
        for specifier in list {
            self.other_specifier(ast, specifier, &mut specified);
        }
        if let Some(at) = specified.storage.map(|storage| storage.1).or(specified.kernel).or(specified.pipe) {
            self.error(at, format!("'{}' must come before the '*'", self.unit.text(at)));
        }
        *attributes = specified.attributes;
        specified.base.qualifiers
    }

    /// Records what doesn't name a type. Gives back a keyword such as `int` or `unsigned`.
    fn other_specifier(&mut self, ast: &Ast, specifier: &Specifier, specified: &mut Specified) -> Option<Keyword> {
        let at = specifier.at;
        let SpecifierKind::Keyword = specifier.kind else {
            self.attribute(ast, specifier, &mut specified.attributes);
            if let Some(AttributeKind::Space(space)) = AttributeKind::named(self.unit.bytes(at))
                && (space != AddressSpace::Generic || self.require_generic(at))
            {
                specified.base.qualifiers =
                    self.add_qualifiers(specified.base.qualifiers, Qualifiers::in_space(space), at);
            }
            return None;
        };
        // `pipe` and `generic` are keywords only where the parser takes them for such.
        if self.unit.bytes(at) == b"pipe" {
            specified.pipe = Some(at);
            return None;
        }
        let keyword = self.unit.tokens[at].keyword().unwrap_or(Keyword::Generic);
        let mut added = Qualifiers::default();
        match keyword {
            Keyword::Const => added.is_const = true,
            Keyword::Volatile => added.is_volatile = true,
            Keyword::Restrict => added.is_restrict = true,
            Keyword::Global => added.space = Some(AddressSpace::Global),
            Keyword::Local => added.space = Some(AddressSpace::Local),
            Keyword::Constant => added.space = Some(AddressSpace::Constant),
            Keyword::Private => added.space = Some(AddressSpace::Private),
            Keyword::Generic => added.space = self.require_generic(at).then_some(AddressSpace::Generic),
            Keyword::ReadOnly => self.set_once(&mut specified.access, ImageAccess::ReadOnly, at),
            Keyword::WriteOnly => self.set_once(&mut specified.access, ImageAccess::WriteOnly, at),
            Keyword::ReadWrite => self.set_once(&mut specified.access, ImageAccess::ReadWrite, at),
            Keyword::Typedef | Keyword::Extern | Keyword::Static | Keyword::Auto | Keyword::Register => {
                self.flag_storage(keyword, at);
                self.set_once(&mut specified.storage, keyword, at);
            }
            Keyword::Inline => specified.inline = Some(at),
            Keyword::Kernel => specified.kernel = Some(at),
            Keyword::Advice => {}
            Keyword::AutoType => {
                specified.deduced = Some(at);
                return Some(keyword);
            }
            Keyword::Half => {
                self.has_float16 |= self.unit.bytes(at) == b"_Float16";
                return Some(keyword);
            }
            _ => return Some(keyword),
        }
        specified.base.qualifiers = self.add_qualifiers(specified.base.qualifiers, added, at);
        None
    }

    fn set_once<T: PartialEq + Copy>(&mut self, slot: &mut Option<(T, TokenId)>, value: T, at: TokenId) {
        if let Some((_, previous)) = slot.replace((value, at)).filter(|(old, _)| *old != value) {
            self.error(at, format!("'{}' cannot be combined with '{}'", self.unit.text(at), self.unit.text(previous)));
        }
    }

    fn add_qualifiers(&mut self, old: Qualifiers, new: Qualifiers, at: TokenId) -> Qualifiers {
        if old.space.zip(new.space).is_some_and(|(old, new)| old != new) {
            self.error(at, "a type cannot have two address spaces");
        }
        old.union(new)
    }

    fn typedef_name(&mut self, at: TokenId) -> Qualified {
        let ty = match self.meaning(at) {
            Some(Meaning::Type(ty)) => return ty,
            Some(Meaning::Error) => Some(Type::Error),
            _ => Type::predefined(self.unit.bytes(at)),
        };
        if let Some(feature) = feature_of_name(&self.unit.text(at)).filter(|_| ty.is_some_and(|ty| ty != Type::Error)) {
            if !self.require_with_2_0(feature, &format!("'{}'", self.unit.text(at)), at) {
                return Type::Error.into();
            } else if ty == Some(Type::NDRANGE) {
                self.complete_ndrange();
            }
        } else if ty.is_none() && self.excused.insert(self.unit.symbol(at)) {
            self.error(at, self.unknown_type_message(at));
        } else if ty.is_some() && self.is_type_too_new(at) {
            self.unportable(at, format!("'{}' is new in OpenCL C 2.0; add -cl-std=CL3.0", self.unit.text(at)));
        }
        ty.unwrap_or(Type::Error).into()
    }

    pub(super) fn type_of_operand(&mut self, ast: &Ast, operand: Operand) -> Qualified {
        match operand {
            Operand::Type(name) => self.type_name(ast, name),
            Operand::Value(value) => {
                let value = self.expression(ast, value);
                self.ty(value).qualified(self.node(value).place.unwrap_or_default())
            }
        }
    }

    fn with_access(&mut self, ty: Type, access: Option<(ImageAccess, TokenId)>) -> Type {
        match (ty, access) {
            (Type::Error, _) | (_, None) => ty,
            (Type::Image(kind, _), Some((access, at))) => {
                if access == ImageAccess::ReadWrite {
                    if self.require(Feature::ReadWriteImages, "a read_write image", at)
                        && self.dialect.version < Version::V2_0
                    {
                        self.unportable(at, "a read_write image is new in OpenCL C 2.0; add -cl-std=CL3.0");
                    }
                } else if access == ImageAccess::WriteOnly && kind == ImageKind::Image3d {
                    self.require(Feature::Image3dWrites, "a write_only image3d_t", at);
                }
                Type::Image(kind, access)
            }
            (Type::Pipe(old, _), Some((new, at))) => {
                if old != new {
                    self.error(at, "a typedef has already fixed the access to this pipe");
                }
                ty
            }
            (_, Some((_, at))) => {
                self.error(at, format!("'{}' applies only to images and pipes", self.unit.text(at)));
                ty
            }
        }
    }

    fn available(&mut self, ty: Type, at: TokenId) -> Type {
        let is_available = match ty {
            Type::Number(Basic::Double, _) => self.require(Feature::Fp64, "'double'", at),
            Type::Atomic(Basic::Half) => self.require(Feature::FloatAtomics, "'atomic_half'", at),
            Type::Image(..) => self.require(Feature::Images, "an image", at),
            _ => true,
        };
        if is_available { ty } else { Type::Error }
    }
}

/// `long long` is taken as `long`.
fn basic_type(words: &[Keyword]) -> Option<Type> {
    use Keyword::*;
    let count = |word| words.iter().filter(|&&other| other == word).count();
    let (unsigned, signs) = (count(Unsigned) > 0, count(Signed) + count(Unsigned));
    let integer = |signed, other| Some(if unsigned { other } else { signed }).filter(|_| signs <= 1 && count(Int) <= 1);
    let rest: SmallVec<[Keyword; 4]> =
        words.iter().copied().filter(|word| !matches!(word, Signed | Unsigned | Int)).collect();
    Some(Type::scalar(match (words, &rest[..]) {
        ([Void], _) => return Some(Type::Void),
        // It stands in until the initialiser is known.
        ([AutoType], _) => Basic::Int,
        ([Bool], _) => Basic::Bool,
        ([Half], _) => Basic::Half,
        ([Float], _) => Basic::Float,
        ([Double], _) => Basic::Double,
        (_, [Char]) if count(Int) == 0 => integer(Basic::Char, Basic::UChar)?,
        (_, [Short]) => integer(Basic::Short, Basic::UShort)?,
        (_, []) => integer(Basic::Int, Basic::UInt)?,
        (_, [Long] | [Long, Long]) => integer(Basic::Long, Basic::ULong)?,
        _ => return None,
    }))
}
