//! Clang's `__builtin_*` functions that no prototype can describe, or that must give constants. The library has the
//! others, in `clang.cl`.

mod bits;
mod floats;
mod memory;
mod types;
mod vectors;

use super::Checker;
use crate::token::TokenId;
use crate::typed::{Kind, NodeId};
use crate::types::Type;
use std::ops::RangeInclusive;

#[derive(Clone, Copy)]
pub enum Intrinsic<'a> {
    Bits(bits::Function),
    Float(floats::Function<'a>),
    Memory(memory::Function),
    Vector(vectors::Function<'a>),
    Expect {
        arguments: usize,
    },
    Unpredictable,
    ClassifyType,
    ObjectSize,
    /// A promise, whose operands are never evaluated.
    Assume {
        arguments: usize,
    },
    Line,
    Column,
    File,
    Function,
}

impl<'a> Intrinsic<'a> {
    pub fn named(name: &'a str) -> Option<Self> {
        Some(match name.strip_prefix("__builtin_")? {
            "expect" => Self::Expect { arguments: 2 },
            "expect_with_probability" => Self::Expect { arguments: 3 },
            "unpredictable" => Self::Unpredictable,
            "classify_type" => Self::ClassifyType,
            "object_size" | "dynamic_object_size" => Self::ObjectSize,
            "assume" => Self::Assume { arguments: 1 },
            "unreachable" => Self::Assume { arguments: 0 },
            "LINE" => Self::Line,
            "COLUMN" => Self::Column,
            "FILE" => Self::File,
            "FUNCTION" => Self::Function,
            name => (bits::Function::named(name).map(Self::Bits))
                .or_else(|| floats::Function::named(name).map(Self::Float))
                .or_else(|| memory::Function::named(name).map(Self::Memory))
                .or_else(|| vectors::Function::named(name).map(Self::Vector))?,
        })
    }

    fn argument_counts(self) -> RangeInclusive<usize> {
        match self {
            Self::Bits(function) => function.arguments()..=function.arguments(),
            Self::Float(function) => function.arguments()..=function.arguments(),
            Self::Memory(function) => function.argument_counts(),
            Self::Vector(function) => function.argument_counts(),
            Self::Expect { arguments } | Self::Assume { arguments } => arguments..=arguments,
            Self::Unpredictable | Self::ClassifyType => 1..=1,
            Self::ObjectSize => 2..=2,
            Self::Line | Self::Column | Self::File | Self::Function => 0..=0,
        }
    }
}

impl Checker<'_> {
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, arguments: &[NodeId], at: TokenId) -> NodeId {
        let (least, most) = intrinsic.argument_counts().into_inner();
        if !self.check_argument_count(arguments.len().clamp(least, most), arguments, at)
            || arguments.iter().any(|&argument| self.ty(argument) == Type::Error)
        {
            return self.poison(at);
        }
        let sources = &self.unit.sources;
        let here = || sources.coordinates(sources.root(self.unit.tokens[at].origin));
        let result = match intrinsic {
            Intrinsic::Bits(function) => self.bit_intrinsic(function, arguments, at),
            Intrinsic::Float(function) => self.float_intrinsic(function, arguments, at),
            Intrinsic::Memory(function) => self.memory_intrinsic(function, arguments, at),
            Intrinsic::Vector(function) => self.vector_intrinsic(function, arguments, at),
            Intrinsic::Expect { .. } | Intrinsic::Unpredictable => Some(self.cast(arguments[0], Type::LONG, at)),
            Intrinsic::Assume { .. } => Some(self.add(Kind::Const(0), Type::Void, at)),
            Intrinsic::ClassifyType => {
                self.type_class(self.ty(arguments[0])).map(|class| self.add(Kind::Const(class), Type::INT, at))
            }
            // The bound that says nothing, which a compiler may always give.
            Intrinsic::ObjectSize => (self.folded(arguments[1]).filter(|&kind| kind < 4))
                .map(|kind| self.add(Kind::Const(if kind < 2 { u64::MAX } else { 0 }), Type::ULONG, at)),
            Intrinsic::Line => Some(self.add(Kind::Const(here().line.into()), Type::UINT, at)),
            Intrinsic::Column => Some(self.add(Kind::Const(here().column.into()), Type::UINT, at)),
            Intrinsic::File => Some(self.string(sources.symbols.bytes(here().file).to_vec(), at)),
            Intrinsic::Function => Some(self.function_name(at)),
        };
        match result {
            Some(result) => self.decay(result),
            None => {
                let types = self.program.types.spell_list(arguments.iter().map(|&argument| self.ty(argument)), ", ");
                self.invalid(at, format!("invalid arguments to '{}': ({types})", self.unit.text(at)))
            }
        }
    }

    /// GCC's number for a kind of type.
    fn type_class(&self, ty: Type) -> Option<u64> {
        Some(match ty {
            Type::Void => 0,
            Type::BOOL => 4,
            Type::Number(basic, 1) => basic.choose(1, 1, 8),
            Type::Number(..) => 19,
            Type::Pointer(_) => 5,
            Type::Record(id) => 12 + u64::from(self.program.types.records[id].is_union),
            _ => return None,
        })
    }

    fn argument(&mut self, value: NodeId, ty: Type) -> NodeId {
        self.convert_implicitly(value, ty, "passing an argument")
    }
}
