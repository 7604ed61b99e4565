//! Cuts a text into preprocessing tokens.

use crate::source::Position;
use crate::symbols::{Symbol, Symbols};
use crate::token::{Kind, Punct, Token};
use std::rc::Rc;

pub struct Lexer {
    text: Rc<[u8]>,
    start: Position,
    offset: usize,
    at_line_start: bool,
    /// While set, the lexer stops at the end of the line.
    pub in_directive: bool,
}

static IS_WORD_BYTE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
        byte += 1;
    }
    table
};

impl Lexer {
    pub fn new(text: Rc<[u8]>, start: Position) -> Self {
        Self { text, start, offset: 0, at_line_start: true, in_directive: false }
    }

    pub fn position(&self) -> Position {
        Position(self.start.0 + self.offset.min(self.text.len() - 1) as u32)
    }

    pub fn next(&mut self, symbols: &mut Symbols) -> Token {
        let before = self.offset;
        self.skip_space();
        let spaced = self.offset > before;
        let origin = self.position().into();
        let rest = &self.text[self.offset..];
        let (mut kind, length) = scan(rest);
        if std::mem::take(&mut self.at_line_start) && kind == Kind::Punct(Punct::Hash) {
            kind = Kind::Directive;
        }
        let text = match kind {
            Kind::Identifier | Kind::Number | Kind::Character | Kind::String | Kind::Stray => {
                symbols.intern(&rest[..length])
            }
            Kind::EndOfFile if self.in_directive => return Token::new(Kind::EndOfLine, Symbol::EMPTY, origin),
            _ => Symbol::EMPTY,
        };
        self.offset += length;
        Token { kind, spaced, frozen: false, text, origin }
    }

    fn skip_space(&mut self) {
        let text = &self.text[..];
        loop {
            let rest = &text[self.offset..];
            self.offset += match rest {
                [b' ' | b'\t' | 0x0b | 0x0c | 0 | 0x1a, ..] => 1,
                [b'\n', ..] if !self.in_directive => {
                    self.at_line_start = true;
                    1
                }
                [b'/', b'/', ..] => line_length(rest),
                [b'/', b'*', body @ ..] => match body.windows(2).position(|pair| pair == b"*/") {
                    Some(length) => length + 4,
                    None => return,
                },
                // A byte-order mark turns up in the middle when files are joined.
                [0x80..=0xff, ..] => match first_char(rest) {
                    Some(space) if space.is_whitespace() || space == '\u{feff}' => space.len_utf8(),
                    _ => return,
                },
                _ => return,
            };
        }
    }

    /// Passes over text that a conditional leaves out, up to the next directive or the end.
    pub fn skip_to_directive(&mut self) {
        loop {
            self.skip_space();
            let rest = &self.text[self.offset..];
            let (kind, length) = scan(rest);
            match kind {
                Kind::EndOfFile | Kind::UnclosedComment => return,
                Kind::Punct(Punct::Hash) if self.at_line_start => return,
                _ => self.at_line_start = false,
            }
            self.offset += length + rest[length..].iter().take_while(|byte| !b"\n/\"'".contains(byte)).count();
        }
    }

    /// The name in `"name"` or `<name>` if one comes next, with its delimiters. No escapes or comments apply in it.
    pub fn header_name(&mut self) -> Option<&[u8]> {
        self.skip_space();
        let rest = &self.text[self.offset..];
        let close = match rest.first()? {
            b'"' => b'"',
            b'<' => b'>',
            _ => return None,
        };
        let length = rest[1..line_length(rest)].iter().position(|&byte| byte == close)? + 2;
        self.offset += length;
        Some(&rest[..length])
    }
}

fn line_length(text: &[u8]) -> usize {
    text.iter().position(|&byte| byte == b'\n').unwrap_or(text.len())
}

fn first_char(text: &[u8]) -> Option<char> {
    text[..text.len().min(4)].utf8_chunks().next()?.valid().chars().next()
}

/// The kind and length of the token that starts a text.
pub fn scan(text: &[u8]) -> (Kind, usize) {
    match text {
        [] => (Kind::EndOfFile, 0),
        [b'\n', ..] => (Kind::EndOfLine, 0),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Number, number_length(text)),
        [b'L', b'"' | b'\'', ..] if let (kind @ (Kind::String | Kind::Character), length) = scan(&text[1..]) => {
            (kind, length + 1)
        }
        [b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$', ..] => (Kind::Identifier, word_length(text)),
        [b'"', ..] => quoted(text, Kind::String),
        [b'\'', ..] => quoted(text, Kind::Character),
        [b'/', b'*', ..] => (Kind::UnclosedComment, text.len()),
        [0x80..=0xff, ..] => match first_char(text) {
            Some(letter) if letter.is_alphabetic() => (Kind::Identifier, word_length(text)),
            other => (Kind::Stray, other.map_or(1, char::len_utf8)),
        },
        _ => punctuation(text).map_or((Kind::Stray, 1), |(punct, length)| (Kind::Punct(punct), length)),
    }
}

fn word_length(text: &[u8]) -> usize {
    let mut length = 0;
    loop {
        length += text[length..].iter().take_while(|&&byte| IS_WORD_BYTE[usize::from(byte)]).count();
        let letter = text.get(length).filter(|byte| !byte.is_ascii()).and_then(|_| first_char(&text[length..]));
        match letter {
            Some(letter) if letter.is_alphanumeric() => length += letter.len_utf8(),
            _ => return length,
        }
    }
}

fn number_length(text: &[u8]) -> usize {
    let continues = |pair: &&[u8]| {
        IS_WORD_BYTE[usize::from(pair[1])] || matches!(pair, [_, b'.'] | [b'e' | b'E' | b'p' | b'P', b'+' | b'-'])
    };
    1 + text.windows(2).take_while(continues).count()
}

/// A quote that is not closed takes the rest of its line.
fn quoted(text: &[u8], kind: Kind) -> (Kind, usize) {
    let mut length = 1;
    loop {
        length += match text[length..] {
            [] | [b'\n', ..] => return (Kind::Stray, length),
            [b'\\', escaped, ..] if escaped != b'\n' => 2,
            [byte, ..] if byte == text[0] => return (kind, length + 1),
            _ => 1,
        };
    }
}

fn punctuation(text: &[u8]) -> Option<(Punct, usize)> {
    use Punct::*;
    Some(match text {
        [b'%', b':', b'%', b':', ..] => (HashHash, 4),
        [b'.', b'.', b'.', ..] => (Ellipsis, 3),
        [b'<', b'<', b'=', ..] => (ShiftLeftAssign, 3),
        [b'>', b'>', b'=', ..] => (ShiftRightAssign, 3),
        [b'<', b'<', ..] => (ShiftLeft, 2),
        [b'>', b'>', ..] => (ShiftRight, 2),
        [b'<', b'=', ..] => (LessEqual, 2),
        [b'>', b'=', ..] => (GreaterEqual, 2),
        [b'=', b'=', ..] => (Equal, 2),
        [b'!', b'=', ..] => (NotEqual, 2),
        [b'&', b'&', ..] => (And, 2),
        [b'|', b'|', ..] => (Or, 2),
        [b'+', b'+', ..] => (Increment, 2),
        [b'-', b'-', ..] => (Decrement, 2),
        [b'-', b'>', ..] => (Arrow, 2),
        [b'#', b'#', ..] => (HashHash, 2),
        [b'+', b'=', ..] => (PlusAssign, 2),
        [b'-', b'=', ..] => (MinusAssign, 2),
        [b'*', b'=', ..] => (StarAssign, 2),
        [b'/', b'=', ..] => (SlashAssign, 2),
        [b'%', b'=', ..] => (PercentAssign, 2),
        [b'&', b'=', ..] => (AmpersandAssign, 2),
        [b'|', b'=', ..] => (PipeAssign, 2),
        [b'^', b'=', ..] => (CaretAssign, 2),
        [b'<', b':', ..] => (LeftBracket, 2),
        [b':', b'>', ..] => (RightBracket, 2),
        [b'<', b'%', ..] => (LeftBrace, 2),
        [b'%', b'>', ..] => (RightBrace, 2),
        [b'%', b':', ..] => (Hash, 2),
        _ => (single_punctuation(*text.first()?)?, 1),
    })
}

fn single_punctuation(byte: u8) -> Option<Punct> {
    use Punct::*;
    Some(match byte {
        b'(' => LeftParen,
        b')' => RightParen,
        b'[' => LeftBracket,
        b']' => RightBracket,
        b'{' => LeftBrace,
        b'}' => RightBrace,
        b',' => Comma,
        b';' => Semicolon,
        b':' => Colon,
        b'?' => Question,
        b'.' => Dot,
        b'#' => Hash,
        b'+' => Plus,
        b'-' => Minus,
        b'*' => Star,
        b'/' => Slash,
        b'%' => Percent,
        b'&' => Ampersand,
        b'|' => Pipe,
        b'^' => Caret,
        b'<' => Less,
        b'>' => Greater,
        b'~' => Tilde,
        b'!' => Not,
        b'=' => Assign,
        _ => return None,
    })
}
