//! Reading the text's lines word by word.

use super::names::{Named, parse_type};
use crate::{EntityRef, FileId, Location, Type};
use std::fmt::{self, Display, Formatter, Write};
use std::str::FromStr;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    pub line: usize,
    pub message: String,
}

impl Display for ParseError {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for ParseError {}

pub(super) type Parsed<T> = Result<T, ParseError>;

pub(super) fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_.-+$".contains(character)
}

/// Text in quotes, where `%` and two hexadecimal digits stand for a byte that is not plain.
pub(super) struct Quoted<'a>(pub &'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_char('"')?;
        for byte in self.0.bytes() {
            match byte {
                b'"' | b'%' | ..b' ' | 127.. => write!(f, "%{byte:02x}")?,
                _ => f.write_char(byte.into())?,
            }
        }
        f.write_char('"')
    }
}

pub(super) fn hexadecimal_byte(digits: &[u8]) -> Option<u8> {
    u8::from_str_radix(str::from_utf8(digits.get(..2)?).ok()?, 16).ok()
}

fn unescape(text: &str) -> Option<String> {
    let mut pieces = text.split('%').map(str::as_bytes);
    let mut bytes = pieces.next()?.to_vec();
    for piece in pieces {
        bytes.push(hexadecimal_byte(piece)?);
        bytes.extend(&piece[2..]);
    }
    String::from_utf8(bytes).ok()
}

/// What is left of one line.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    number: usize,
    rest: &'a str,
}

/// The lines that hold more than a comment.
pub(super) fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    (1..).zip(text.lines()).map(|(number, rest)| Line { number, rest: rest.trim() }).filter(|line| !line.is_over())
}

impl<'a> Line<'a> {
    pub fn error<T>(&self, message: String) -> Parsed<T> {
        Err(ParseError { line: self.number, message })
    }

    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        self.error(format!("expected {what} before `{}`", self.rest))
    }

    pub fn is_over(&self) -> bool {
        self.rest.is_empty() || self.rest.starts_with(';')
    }

    pub fn end(&self) -> Parsed<()> {
        if self.is_over() { Ok(()) } else { self.expected("the end of the line") }
    }

    fn advance(&mut self, bytes: usize) {
        self.rest = self.rest[bytes..].trim_start();
    }

    pub fn starts_with(&self, punctuation: &str) -> bool {
        self.rest.starts_with(punctuation)
    }

    pub fn take(&mut self, punctuation: &str) -> bool {
        let found = self.starts_with(punctuation);
        if found {
            self.advance(punctuation.len());
        }
        found
    }

    pub fn expect(&mut self, punctuation: &str) -> Parsed<()> {
        if self.take(punctuation) { Ok(()) } else { self.expected(&format!("`{punctuation}`")) }
    }

    /// The next word, or nothing if something else comes next.
    pub fn peek(&self) -> &'a str {
        self.rest.split(|character| !is_word_character(character)).next().unwrap_or_default()
    }

    /// Takes the next word if `read` makes something of it.
    pub fn take_with<T>(&mut self, read: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let word = Some(self.peek()).filter(|word| !word.is_empty())?;
        read(word).inspect(|_| self.advance(word.len()))
    }

    pub fn read<T>(&mut self, what: &str, read: impl FnOnce(&'a str) -> Option<T>) -> Parsed<T> {
        self.take_with(read).map_or_else(|| self.expected(what), Ok)
    }

    pub fn keyword(&mut self, keyword: &str) -> bool {
        self.peek() == keyword && self.take(keyword)
    }

    pub fn word(&mut self) -> Parsed<&'a str> {
        self.read("a name", Some)
    }

    pub fn number<T: FromStr>(&mut self) -> Parsed<T> {
        self.read("a number", |word| word.parse().ok())
    }

    /// A keyword and its number.
    pub fn field<T: FromStr>(&mut self, keyword: &str) -> Parsed<T> {
        self.expect(keyword)?;
        self.number()
    }

    pub fn named<T: Named>(&mut self, what: &str) -> Parsed<T> {
        self.read(what, T::from_name)
    }

    pub fn ty(&mut self) -> Parsed<Type> {
        self.read("a type", parse_type)
    }

    pub fn string(&mut self) -> Parsed<String> {
        let quoted = self.rest.strip_prefix('"').and_then(|rest| rest.split_once('"'));
        let Some((text, rest)) = quoted.and_then(|(text, rest)| Some((unescape(text)?, rest))) else {
            return self.expected("a string");
        };
        self.rest = rest.trim_start();
        Ok(text)
    }

    pub fn symbol(&mut self) -> Parsed<Symbol> {
        self.expect("@")?;
        let name = if self.starts_with("\"") { self.string()? } else { self.word()?.to_owned() };
        Ok(Symbol { name, namesake: if self.take("#") { self.number()? } else { 0 } })
    }

    pub fn location(&mut self) -> Parsed<Option<Location>> {
        if !self.keyword("at") {
            return Ok(None);
        }
        let file = FileId::new(self.number::<u16>()?.into());
        Ok(Some(Location { file, line: self.field(":")?, column: self.field(":")? }))
    }

    /// Items between commas, up to a closing parenthesis, a brace, a location or the end of the line.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        if self.is_over() || self.starts_with(")") || self.peek() == "at" {
            return Ok(Vec::new());
        }
        let mut items = vec![item(self)?];
        while self.take(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// A list in parentheses, which may be left out if it is empty.
    pub fn parenthesised<T>(&mut self, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        if !self.take("(") {
            return Ok(Vec::new());
        }
        let items = self.list(item)?;
        self.expect(")")?;
        Ok(items)
    }
}

/// A function or global as the text names it. Those that share a name are counted from 0.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Symbol {
    pub name: String,
    pub namesake: u32,
}

impl Display for Symbol {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if !self.name.is_empty() && self.name.chars().all(is_word_character) {
            write!(f, "@{}", self.name)?;
        } else {
            write!(f, "@{}", Quoted(&self.name))?;
        }
        if self.namesake == 0 { Ok(()) } else { write!(f, "#{}", self.namesake) }
    }
}
