//! The functions of C's `<math.h>`, which are OpenCL's under other names.

use crate::check::Checker;
use crate::check::calls::Arguments;
use crate::literals::{self, Number};
use crate::token::TokenId;
use crate::typed::{Kind, NodeId};
use crate::types::{Basic, Type};
use cranecl_ir::UnaryOp;

/// How many arguments are floats, how many follow them, and the names.
const MATHS: [(usize, usize, &str); 5] = [
    (
        1,
        0,
        "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 exp10 expm1 floor ilogb lgamma log \
         log10 log1p log2 logb rint round sin sinh sqrt tan tanh tgamma trunc",
    ),
    (1, 1, "frexp ldexp modf pown"),
    (2, 0, "atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder"),
    (2, 1, "remquo"),
    (3, 0, "fma"),
];

#[derive(Clone, Copy)]
pub enum Function<'a> {
    Infinity(Basic),
    Nan(Basic),
    Abs(Basic),
    Maths(Maths<'a>, Basic),
    ToLong(Maths<'a>, Basic),
    /// It works in the type of its arguments.
    Test {
        name: &'a str,
        arguments: usize,
    },
}

#[derive(Clone, Copy)]
pub struct Maths<'a> {
    pub name: &'a str,
    pub floats: usize,
    pub others: usize,
}

impl<'a> Maths<'a> {
    pub fn named(name: &'a str) -> Option<Self> {
        let name = match name {
            "nearbyint" | "roundeven" => "rint",
            "scalbn" => "ldexp",
            "powi" => "pown",
            _ => name,
        };
        let &(floats, others, _) = MATHS.iter().find(|(.., names)| names.split(' ').any(|known| known == name))?;
        Some(Self { name, floats, others })
    }
}

impl<'a> Function<'a> {
    pub fn named(name: &'a str) -> Option<Self> {
        let typed = |(suffix, basic)| {
            Some(match name.strip_suffix(suffix)? {
                "inf" | "huge_val" => Self::Infinity(basic),
                "nan" => Self::Nan(basic),
                "fabs" => Self::Abs(basic),
                "signbit" => Self::Maths(Maths { name: "signbit", floats: 1, others: 0 }, basic),
                long @ ("lround" | "llround" | "lrint" | "llrint") => {
                    Self::ToLong(Maths::named(long.trim_start_matches('l'))?, basic)
                }
                stem => Self::Maths(Maths::named(stem)?, basic),
            })
        };
        match name {
            "isnan" | "isinf" | "isfinite" | "isnormal" | "signbit" => Some(Self::Test { name, arguments: 1 }),
            "isgreater" | "isgreaterequal" | "isless" | "islessequal" | "islessgreater" | "isunordered" => {
                Some(Self::Test { name, arguments: 2 })
            }
            _ => [("", Basic::Double), ("f", Basic::Float), ("f16", Basic::Half)].into_iter().find_map(typed),
        }
    }

    pub fn arguments(self) -> usize {
        match self {
            Self::Infinity(_) => 0,
            Self::Nan(_) | Self::Abs(_) => 1,
            Self::Maths(maths, _) | Self::ToLong(maths, _) => maths.floats + maths.others,
            Self::Test { arguments, .. } => arguments,
        }
    }
}

impl Checker<'_> {
    pub(super) fn float_intrinsic(&mut self, function: Function, arguments: &[NodeId], at: TokenId) -> Option<NodeId> {
        let infinity = |basic| Basic::Double.convert(f64::INFINITY.to_bits(), basic);
        Some(match function {
            Function::Infinity(basic) => self.add(Kind::Const(infinity(basic)), Type::scalar(basic), at),
            Function::Nan(basic) => {
                let payload = match self.constant_string(arguments[0])? {
                    [] => 0,
                    text if let Ok(Number::Integer(_, payload)) = literals::number(text, basic) => payload,
                    _ => return None,
                };
                let quiet = 1 << (infinity(basic).trailing_zeros() - 1);
                self.add(Kind::Const(infinity(basic) | quiet | (payload % quiet)), Type::scalar(basic), at)
            }
            Function::Abs(basic) => {
                let x = self.argument(arguments[0], Type::scalar(basic));
                self.add(Kind::Unary(UnaryOp::FAbs, x), self.ty(x), at)
            }
            Function::Maths(maths, basic) => self.call_maths(maths, basic, arguments, at),
            Function::ToLong(maths, basic) => {
                let whole = self.call_maths(maths, basic, arguments, at);
                self.convert(whole, Type::LONG)
            }
            Function::Test { name, arguments: floats } => {
                let widest = arguments.iter().filter_map(|&argument| self.ty(argument).basic()).max();
                self.call_maths(
                    Maths { name, floats, others: 0 },
                    widest.filter(|basic| basic.is_float())?,
                    arguments,
                    at,
                )
            }
        })
    }

    fn call_maths(&mut self, maths: Maths, basic: Basic, arguments: &[NodeId], at: TokenId) -> NodeId {
        let (floats, others) = arguments.split_at(maths.floats);
        let floats = floats.iter().map(|&argument| self.argument(argument, Type::scalar(basic)));
        let arguments: Arguments = floats.chain(others.iter().copied()).collect();
        self.call_builtin(maths.name, &arguments, at)
    }
}
