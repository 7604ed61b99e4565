//! The expressions of `#if` and `#elif`.

use super::Preprocessor;
use crate::diagnostics::Stop;
use crate::limits;
use crate::literals::{self, Number};
use crate::source::Origin;
use crate::symbols::Symbols;
use crate::token::{Kind, Punct, Token};
use crate::types::Basic;

impl Preprocessor<'_> {
    pub(super) fn condition(&mut self) -> Result<bool, Stop> {
        let mut tokens = self.buffer();
        while tokens.last().is_none_or(|last: &Token| !last.is_end()) {
            let token = self.next_expanded()?;
            tokens.push(if self.spelling(&token) == b"defined" { self.defined(token)? } else { token });
            self.check_limit(limits::TOKENS, tokens.len(), token.origin)?;
        }
        let result = Evaluator { symbols: &self.sources.symbols, rest: &tokens, depth: 0 }.whole();
        self.recycle(tokens);
        Ok(result.unwrap_or_else(|(origin, message)| {
            self.error(origin, message);
            false
        }))
    }

    fn defined(&mut self, operator: Token) -> Result<Token, Stop> {
        let first = self.next_unexpanded()?;
        let name = if first.is(Punct::LeftParen) { self.next_unexpanded()? } else { first };
        if name.kind != Kind::Identifier {
            self.error(name.origin, "expected the name of a macro after 'defined'");
        } else if first.is(Punct::LeftParen) && !self.next_unexpanded()?.is(Punct::RightParen) {
            self.error(first.origin, "missing ')' after 'defined'");
        }
        Ok(self.number_token(self.is_defined(name.text).into(), operator.origin))
    }
}

#[derive(Clone, Copy)]
struct Integer {
    bits: u64,
    is_unsigned: bool,
}

impl Integer {
    fn signed(value: i64) -> Self {
        Self { bits: value as u64, is_unsigned: false }
    }
}

type Outcome<T = Integer> = Result<T, (Origin, String)>;

/// In each method, `used` is false within an operand that `&&`, `||` or `?:` passes over.
struct Evaluator<'a> {
    symbols: &'a Symbols,
    /// The last token, which ends the line, is never taken off.
    rest: &'a [Token],
    depth: usize,
}

impl Evaluator<'_> {
    fn whole(mut self) -> Outcome<bool> {
        let value = self.expression(true)?;
        if self.rest.len() > 1 {
            return Err((self.rest[0].origin, "expected an operator in preprocessor expression".into()));
        }
        Ok(value.bits != 0)
    }

    fn take(&mut self) -> Token {
        let token = self.rest[0];
        self.rest = &self.rest[usize::from(self.rest.len() > 1)..];
        token
    }

    fn eat(&mut self, punct: Punct) -> bool {
        self.rest[0].is(punct) && self.take().is(punct)
    }

    fn expect(&mut self, punct: Punct) -> Outcome<()> {
        let missing = |origin| (origin, format!("expected '{}' in preprocessor expression", punct.text()));
        if self.eat(punct) { Ok(()) } else { Err(missing(self.rest[0].origin)) }
    }

    fn nested(&mut self, used: bool, part: fn(&mut Self, bool) -> Outcome) -> Outcome {
        if self.depth == limits::NESTING.value {
            return Err((self.rest[0].origin, limits::NESTING.message()));
        }
        self.depth += 1;
        let result = part(self, used);
        self.depth -= 1;
        result
    }

    fn expression(&mut self, used: bool) -> Outcome {
        loop {
            let value = self.conditional(used)?;
            if !self.eat(Punct::Comma) {
                return Ok(value);
            }
        }
    }

    fn conditional(&mut self, used: bool) -> Outcome {
        let condition = self.binary(0, used)?;
        if !self.eat(Punct::Question) {
            return Ok(condition);
        }
        let holds = condition.bits != 0;
        let if_true = self.nested(used && holds, Self::expression)?;
        self.expect(Punct::Colon)?;
        let if_false = self.nested(used && !holds, Self::conditional)?;
        let bits = if holds { if_true.bits } else { if_false.bits };
        Ok(Integer { bits, is_unsigned: if_true.is_unsigned || if_false.is_unsigned })
    }

    fn binary(&mut self, weaker: u8, used: bool) -> Outcome {
        let mut left = self.unary(used)?;
        while let Kind::Punct(operator) = self.rest[0].kind
            && let Some(precedence) = operator.precedence().filter(|&precedence| precedence > weaker)
        {
            let origin = self.take().origin;
            let is_decided = matches!((operator, left.bits), (Punct::And, 0) | (Punct::Or, 1..));
            let right = self.binary(precedence, used && !is_decided)?;
            if used && right.bits == 0 && matches!(operator, Punct::Slash | Punct::Percent) {
                return Err((origin, "division by zero in preprocessor expression".into()));
            }
            left = apply(operator, left, right);
        }
        Ok(left)
    }

    fn unary(&mut self, used: bool) -> Outcome {
        let token = self.take();
        let text = token.spelling(self.symbols);
        let invalid = |message| (token.origin, message);
        match token.kind {
            Kind::Identifier if self.rest[0].is(Punct::LeftParen) => {
                Err(invalid(format!("function-like macro '{}' is not defined", self.symbols.text(token.text))))
            }
            Kind::Identifier => Ok(Integer::signed((text == b"true").into())),
            Kind::Character => Ok(Integer::signed(literals::character(text).map_err(invalid)?.into())),
            Kind::Number => match literals::number(text, Basic::Double).map_err(invalid)? {
                Number::Integer(_, bits) => {
                    let is_unsigned = bits > i64::MAX as u64 || text.iter().any(|byte| b"uU".contains(byte));
                    Ok(Integer { bits, is_unsigned })
                }
                Number::Float(..) => Err(invalid("floating constant in preprocessor expression".into())),
            },
            Kind::Punct(Punct::LeftParen) => {
                let value = self.nested(used, Self::expression)?;
                self.expect(Punct::RightParen).map(|()| value)
            }
            Kind::Punct(operator @ (Punct::Plus | Punct::Minus | Punct::Tilde | Punct::Not)) => {
                let operand = self.nested(used, Self::unary)?;
                Ok(match operator {
                    Punct::Tilde => Integer { bits: !operand.bits, ..operand },
                    Punct::Not => Integer::signed((operand.bits == 0).into()),
                    _ => apply(operator, Integer::signed(0), operand),
                })
            }
            _ => Err(invalid("expected a value in preprocessor expression".into())),
        }
    }
}

fn apply(operator: Punct, left: Integer, right: Integer) -> Integer {
    let is_shift = matches!(operator, Punct::ShiftLeft | Punct::ShiftRight);
    let is_unsigned = left.is_unsigned || (right.is_unsigned && !is_shift);
    let [a, b] = [left.bits, right.bits].map(|bits| if is_unsigned { bits.into() } else { i128::from(bits as i64) });
    let truth = |holds: bool| Integer::signed(holds.into());
    let value = match operator {
        Punct::Plus => a + b,
        Punct::Minus => a - b,
        Punct::Star => a.wrapping_mul(b),
        Punct::Slash => a.checked_div(b).unwrap_or(0),
        Punct::Percent => a.checked_rem(b).unwrap_or(0),
        Punct::ShiftLeft => a << right.bits.min(64),
        Punct::ShiftRight => a >> right.bits.min(64),
        Punct::Ampersand => a & b,
        Punct::Pipe => a | b,
        Punct::Caret => a ^ b,
        Punct::Less => return truth(a < b),
        Punct::Greater => return truth(a > b),
        Punct::LessEqual => return truth(a <= b),
        Punct::GreaterEqual => return truth(a >= b),
        Punct::Equal => return truth(a == b),
        Punct::NotEqual => return truth(a != b),
        Punct::And => return truth(a != 0 && b != 0),
        Punct::Or => return truth(a != 0 || b != 0),
        _ => unreachable!("not a binary operator"),
    };
    Integer { bits: value as u64, is_unsigned }
}
