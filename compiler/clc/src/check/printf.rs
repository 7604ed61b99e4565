//! Calls of `printf`, whose format is compared with its arguments.

use super::Checker;
use super::calls::Arguments;
use super::constants::Constant;
use crate::options::Version;
use crate::token::TokenId;
use crate::typed::{Kind, NodeId};
use crate::types::{Basic, Qualifiers, Type};
use cranecl_ir::AddressSpace;
use cranecl_ir::printf::{self, Wanted};

impl Checker<'_> {
    pub(super) fn printf(&mut self, arguments: &[NodeId], at: TokenId) -> NodeId {
        let Some((&format, values)) = arguments.split_first() else {
            return self.invalid(at, "'printf' needs a format");
        };
        if self.dialect.version < Version::V1_2 {
            self.unportable(at, "'printf' is new in OpenCL C 1.2");
        }
        let string = self.program.types.pointer_to(Type::CHAR, Qualifiers::in_space(AddressSpace::Constant));
        let mut converted: Arguments =
            [self.convert_implicitly(format, string, "passing a format")].into_iter().collect();
        for &value in values {
            converted.push(match self.ty(value) {
                Type::Number(Basic::Half, 1) => self.convert(value, Type::scalar(Basic::Float)),
                Type::Number(basic, 1) => self.convert(value, Type::scalar(basic.promoted())),
                Type::Number(..) | Type::Pointer(_) | Type::Error => value,
                ty => self.invalid(self.at(value), format!("'printf' cannot print '{}'", self.spell(ty))),
            });
        }
        self.check_format(format, values);
        let arguments = self.program.add_list(&converted);
        self.add(Kind::Printf(arguments), Type::INT, at)
    }

    fn check_format(&mut self, format: NodeId, values: &[NodeId]) {
        let Some(Constant::Address(global, 0)) = self.evaluate(format) else { return };
        let Some(data) = &self.program.globals[global].data else { return };
        let at = self.at(format);
        let Some(wanted) = printf::wanted_arguments(data.bytes.split(|&byte| byte == 0).next().unwrap_or_default())
        else {
            return self.warning(at, "this format has an invalid conversion");
        };
        if wanted.len() != values.len() {
            self.warning(at, format!("this format takes {} arguments, but {} follow", wanted.len(), values.len()));
        }
        for (Wanted { specifier, lanes }, &value) in wanted.into_iter().zip(values) {
            let fits = match (specifier, self.ty(value)) {
                (_, Type::Error) => true,
                (b's' | b'p', ty) => ty.is_pointer(),
                (_, Type::Number(basic, given)) => {
                    basic.is_float() == b"aAeEfFgG".contains(&specifier) && lanes == given.into()
                }
                _ => false,
            };
            if !fits {
                let vector = if lanes > 1 { format!("v{lanes}") } else { String::new() };
                let conversion = format!("%{vector}{}", char::from(specifier));
                self.warning(
                    self.at(value),
                    format!("the conversion '{conversion}' does not fit '{}'", self.spell_type_of(value)),
                );
            }
        }
    }
}
