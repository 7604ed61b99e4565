//! Character constants and string literals.

use super::Checker;
use super::constants::Constant;
use crate::token::{self, TokenId};
use crate::typed::{Data, Kind, NodeId};
use crate::types::{Qualifiers, Type};
use crate::{limits, literals};
use cranecl_ir::{AddressSpace, EntityRef};

impl Checker<'_> {
    pub(super) fn character(&mut self, at: TokenId) -> NodeId {
        let text = self.unit.bytes(at);
        if !literals::is_wide(text) && str::from_utf8(text).is_ok_and(|text| !text.is_ascii()) {
            self.unportable(at, "this character takes more than one byte");
        }
        match literals::character(text) {
            Ok(value) => self.add(Kind::Const((value as u32).into()), Type::INT, at),
            Err(message) => self.invalid(at, message),
        }
    }

    fn string_tokens(&self, first: TokenId, last: TokenId) -> impl Iterator<Item = TokenId> + use<'_> {
        let tokens = (first.index()..=last.index()).map(TokenId::new);
        tokens.filter(|&token| self.unit.tokens[token].kind == token::Kind::String)
    }

    /// The bytes or wide characters of adjacent literals.
    pub(super) fn string_units(&mut self, first: TokenId, last: TokenId, is_wide: bool) -> Option<Vec<u32>> {
        let mut units = Vec::new();
        for token in Vec::from_iter(self.string_tokens(first, last)) {
            match literals::units(self.unit.bytes(token), is_wide) {
                Ok(more) => units.extend(more),
                Err(message) => {
                    self.error(token, message);
                    return None;
                }
            }
            self.is_within(limits::CONSTANT_BYTES, self.constant_bytes + units.len() as u64, first).then_some(())?;
        }
        Some(units)
    }

    pub(super) fn strings(&mut self, first: TokenId, last: TokenId) -> NodeId {
        let is_wide = self.string_tokens(first, last).any(|token| literals::is_wide(self.unit.bytes(token)));
        match self.string_units(first, last, is_wide) {
            Some(units) if is_wide => {
                self.text(units.into_iter().flat_map(u32::to_le_bytes).collect(), Type::INT, first)
            }
            Some(units) => self.string(units.into_iter().map(|unit| unit as u8).collect(), first),
            None => self.poison(first),
        }
    }

    pub(super) fn string(&mut self, bytes: Vec<u8>, at: TokenId) -> NodeId {
        self.text(bytes, Type::CHAR, at)
    }

    pub(super) fn function_name(&mut self, at: TokenId) -> NodeId {
        let function = self.function.id.map(|id| self.program.functions[id].name.as_bytes().to_vec());
        self.string(function.unwrap_or_default(), at)
    }

    fn text(&mut self, mut bytes: Vec<u8>, character: Type, at: TokenId) -> NodeId {
        let unit = self.program.types.bytes(character);
        bytes.resize(bytes.len() + unit as usize, 0);
        let qualifiers = Qualifiers::in_space(AddressSpace::Constant);
        let ty = self.program.types.array_of(character, Some(bytes.len() as u64 / unit));
        self.constant_bytes += bytes.len() as u64;
        let key = (character, bytes);
        let global = self.strings.get(&key).copied().unwrap_or_else(|| {
            let layout = self.program.types.layout(ty).expect("the array has a length");
            let data = Some(Data { bytes: key.1.clone(), ..Data::default() });
            let global = self.add_global("string".into(), ty.qualified(qualifiers), layout, data, at);
            self.strings.insert(key, global);
            global
        });
        self.add_place(Kind::Global(global), ty, Some(qualifiers), at)
    }

    /// The text that a pointer leads to, if that is known and cannot change.
    pub(super) fn constant_string(&self, pointer: NodeId) -> Option<&[u8]> {
        let Constant::Address(global, offset) = self.evaluate(pointer)? else { return None };
        let global = Some(&self.program.globals[global]).filter(|global| global.ty.qualifiers.is_read_only())?;
        global.data.as_ref()?.bytes.get(offset as usize..)?.split(|&byte| byte == 0).next()
    }
}
