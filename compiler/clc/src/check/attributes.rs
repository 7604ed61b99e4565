//! The attributes that have an effect. The parser has dropped the others.

use super::Checker;
use crate::limits;
use crate::syntax::AttributeKind;
use crate::syntax::ast::{Ast, Operand, Specifier, SpecifierKind};
use crate::token::TokenId;
use crate::types::{Basic, Type};
use cranecl_ir::{Feature, InlineHint, SUB_GROUP_SIZES};
use std::rc::Rc;

/// What `aligned` means with no operand: the alignment of `long16`.
const GREATEST_USEFUL_ALIGNMENT: u32 = 128;

#[derive(Clone, Default)]
pub struct Attributes {
    /// Zero if none is given.
    pub align: u32,
    pub is_packed: bool,
    pub is_overloadable: bool,
    pub is_lanewise: bool,
    pub inline: InlineHint,
    pub required_group_size: Option<[u64; 3]>,
    pub required_sub_group_size: Option<u8>,
    /// Those that only kernels may have: where the first is, and all as the host is told them.
    pub for_kernels: Option<(TokenId, Rc<String>)>,
    pub vector: Option<(AttributeKind, u64, TokenId)>,
    /// The name of a machine mode, which gives an integer's size.
    pub mode: Option<TokenId>,
}

impl Checker<'_> {
    pub(super) fn attribute(&mut self, ast: &Ast, specifier: &Specifier, attributes: &mut Attributes) {
        let at = specifier.at;
        let (kind, operands) = match &specifier.kind {
            SpecifierKind::Attribute(id) => (AttributeKind::named(self.unit.bytes(at)), &ast[*id].operands[..]),
            SpecifierKind::Alignas(operand) => (Some(AttributeKind::Aligned), std::slice::from_ref(operand)),
            _ => return,
        };
        let Some(kind) = kind else { return };
        match (kind, operands) {
            (AttributeKind::Aligned, []) => attributes.align = attributes.align.max(GREATEST_USEFUL_ALIGNMENT),
            (AttributeKind::Aligned, &[operand]) => {
                attributes.align = attributes.align.max(self.alignment(ast, operand, at))
            }
            // The specifiers take it.
            (AttributeKind::Space(_), []) => {}
            (AttributeKind::Mode, &[Operand::Value(name)]) => attributes.mode = Some(ast[name].at),
            (AttributeKind::Cleanup, _) => self.unportable(at, "'cleanup' needs a function pointer, so it is ignored"),
            (AttributeKind::Packed, []) => attributes.is_packed = true,
            (AttributeKind::Overloadable, []) => attributes.is_overloadable = true,
            (AttributeKind::Lanewise, []) => attributes.is_lanewise = self.is_library(),
            (AttributeKind::AlwaysInline, []) => attributes.inline = InlineHint::Always,
            (AttributeKind::NoInline, []) => attributes.inline = InlineHint::Never,
            (AttributeKind::VectorLanes | AttributeKind::VectorBytes, &[operand]) => {
                attributes.vector = Some((kind, self.positive_operand(ast, operand, at), at));
            }
            (AttributeKind::RequiredGroupSize | AttributeKind::GroupSizeHint, &[x, y, z]) => {
                let size @ [x, y, z] = [x, y, z].map(|operand| self.positive_operand(ast, operand, at));
                if kind == AttributeKind::RequiredGroupSize {
                    attributes.required_group_size = Some(size);
                }
                self.kernel_attribute(attributes, at, &format!("{x},{y},{z}"));
            }
            (AttributeKind::RequiredSubGroupSize, _) if !self.dialect.has(Feature::RequiredSubGroupSize) => {}
            (AttributeKind::RequiredSubGroupSize, &[operand]) => {
                let size = self.positive_operand(ast, operand, at);
                attributes.required_sub_group_size =
                    SUB_GROUP_SIZES.into_iter().find(|&known| u64::from(known) == size);
                if attributes.required_sub_group_size.is_none() {
                    self.error(at, format!("this device has sub-groups of {SUB_GROUP_SIZES:?} work-items, not {size}"));
                }
                self.kernel_attribute(attributes, at, &size.to_string());
            }
            (AttributeKind::VectorTypeHint, &[Operand::Type(name)]) => {
                let ty = self.type_name(ast, name).ty;
                if ty != Type::Error && ty.basic().is_none_or(|basic| basic == Basic::Bool) {
                    self.error(at, "'vec_type_hint' needs a scalar or vector type");
                }
                self.kernel_attribute(attributes, at, &self.written_type(ast, name, ty));
            }
            _ => self.error(at, format!("wrong operands for the attribute '{}'", self.unit.text(at))),
        }
    }

    fn kernel_attribute(&self, attributes: &mut Attributes, at: TokenId, operands: &str) {
        let text = Rc::make_mut(&mut attributes.for_kernels.get_or_insert((at, Rc::default())).1);
        let separator = if text.is_empty() { "" } else { " " };
        *text += &format!("{separator}{}({operands})", self.unit.text(at).trim_matches('_'));
    }

    fn positive_operand(&mut self, ast: &Ast, operand: Operand, at: TokenId) -> u64 {
        let value = match operand {
            Operand::Value(value) => self.integer_constant(ast, value).unwrap_or(1),
            Operand::Type(_) => 0,
        };
        if value < 1 {
            self.error(at, format!("'{}' needs positive integers", self.unit.text(at)));
        }
        value.max(1) as u64
    }

    fn alignment(&mut self, ast: &Ast, operand: Operand, at: TokenId) -> u32 {
        if let Operand::Type(name) = operand {
            let ty = self.type_name(ast, name);
            return self.program.types.align(ty);
        }
        let bytes = match operand {
            Operand::Value(value) if self.unit.tokens[at].keyword().is_some() => {
                match self.integer_constant(ast, value) {
                    None | Some(0) => return 0,
                    Some(bytes) => bytes.max(0) as u64,
                }
            }
            _ => self.positive_operand(ast, operand, at),
        };
        if !bytes.is_power_of_two() {
            self.error(at, "an alignment must be a power of two");
            return 0;
        }
        if self.is_within(limits::ALIGNMENT, bytes, at) { bytes as u32 } else { 0 }
    }

    fn with_mode(&mut self, ty: Type, mode: TokenId) -> Type {
        let types = match self.unit.text(mode).trim_matches('_') {
            "QI" | "byte" => Some((Basic::Char, Basic::UChar)),
            "HI" => Some((Basic::Short, Basic::UShort)),
            "SI" => Some((Basic::Int, Basic::UInt)),
            "DI" | "word" | "pointer" => Some((Basic::Long, Basic::ULong)),
            _ => None,
        };
        match (ty, types) {
            (Type::Number(basic, 1), Some((signed, unsigned))) if basic.is_integer() => {
                Type::scalar(if basic.is_signed() { signed } else { unsigned })
            }
            _ => {
                self.warning(mode, "this mode is ignored");
                ty
            }
        }
    }

    /// Applies `mode`, and `ext_vector_type` or `vector_size`.
    pub(super) fn type_by_attributes(&mut self, element: Type, attributes: &Attributes) -> Type {
        let element = attributes.mode.map_or(element, |mode| self.with_mode(element, mode));
        let Some((kind, size, at)) = attributes.vector else { return element };
        if let Type::Number(basic, 1) = element {
            let unit = if kind == AttributeKind::VectorBytes { basic.bytes().into() } else { 1 };
            if basic != Basic::Bool && size % unit == 0 && Type::is_lane_count(size / unit) {
                return Type::Number(basic, (size / unit) as u8);
            }
        }
        self.error(at, "a vector needs 2, 3, 4, 8 or 16 lanes of an arithmetic type");
        Type::Error
    }
}
