//! Explains a syntax error, and plans how to get past it: by adding a missing semicolon, or else by leaving out the
//! statement, or else the whole top-level declaration.

use super::terminals::{Class, Lexeme};
use crate::check::Checker;
use crate::preprocess::Unit;
use crate::source::{Origin, Position};
use crate::token::{Keyword, Kind, Punct, TokenId};
use cranecl_ir::EntityRef;
use lalrpop_util::ParseError;

/// Replaces the tokens from `start` up to `end`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Repair {
    pub start: TokenId,
    pub end: TokenId,
    pub kind: RepairKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RepairKind {
    Semicolon,
    SkipStatement,
    SkipDeclaration,
}

struct Failure<'a> {
    unit: &'a Unit,
    at: TokenId,
    /// The terminals that could have come, in quotes.
    expected: Vec<String>,
}

/// Gives false if parsing should not go on.
pub fn recover(
    unit: &Unit,
    checker: &mut Checker,
    error: ParseError<(), Lexeme, &str>,
    from: TokenId,
    repairs: &mut Vec<Repair>,
) -> bool {
    let end_of_file = TokenId::new(unit.tokens.len() - 1);
    let (Lexeme(class, at), expected) = match error {
        ParseError::UnrecognizedToken { token: (_, lexeme, _), expected } => (lexeme, expected),
        ParseError::ExtraToken { token: (_, lexeme, _) } => (lexeme, Vec::new()),
        ParseError::UnrecognizedEof { expected, .. } => (Lexeme(Class::Invalid, end_of_file), expected),
        ParseError::InvalidToken { .. } | ParseError::User { .. } => unreachable!("the feed has no errors"),
    };
    let failure = Failure { unit, at, expected };
    let follows_repair = repairs.iter().any(|repair| (repair.start..=repair.end).contains(&at));
    let lacks_semicolon = !follows_repair && class != Class::Invalid && failure.lacks_semicolon();
    if lacks_semicolon {
        checker.error_at_origin(at, failure.end_of_previous(), "expected ';'".into());
    } else if at == end_of_file {
        failure.report_end(checker, from);
        return false;
    } else if !follows_repair || !checker.diagnostics.has_errors() {
        let message = failure.message(class, checker);
        checker.error(at, message);
    }

    let mut repair = Repair { start: at, end: at, kind: RepairKind::Semicolon };
    if !lacks_semicolon {
        let is_repeat = repairs.iter().any(|repair| repair.kind != RepairKind::Semicolon && repair.start == at);
        repair = failure.plan_skip(from, is_repeat);
        if repairs.contains(&repair) {
            repair = failure.plan_skip(from, true);
        }
        if repairs.contains(&repair) {
            return false;
        }
        repairs.retain(|old| !(repair.start..repair.end).contains(&old.start));
        checker.excuse_names((repair.start.index()..repair.end.index()).map(TokenId::new));
    }
    repairs.push(repair);
    repairs.sort_by_key(|repair| (repair.start, repair.end));
    checker.count_repair()
}

impl Failure<'_> {
    fn expects(&self, terminal: &str) -> bool {
        self.expected.iter().any(|expected| expected.trim_matches('"') == terminal)
    }

    fn line_of(&self, token: TokenId) -> u32 {
        self.unit.sources.coordinates(self.unit.sources.root(self.unit.tokens[token].origin)).line
    }

    fn lacks_semicolon(&self) -> bool {
        let token = &self.unit.tokens[self.at];
        let starts_line = self.line_of(self.at) != self.line_of(self.at.previous()) && !token.is(Punct::LeftBrace);
        let could_start_statement = self.expects("if") || (self.expects("struct") && !self.expects("="));
        self.expects(";") && !could_start_statement && (starts_line || token.is(Punct::RightBrace))
    }

    fn end_of_previous(&self) -> Origin {
        let previous = self.at.previous();
        let origin = self.unit.tokens[previous].origin;
        match origin.expansion.is_some() {
            true => self.unit.sources.root(origin).into(),
            false => Position(origin.position.0 + self.unit.bytes(previous).len() as u32).into(),
        }
    }

    fn message(&self, class: Class, checker: &Checker) -> String {
        let token = &self.unit.tokens[self.at];
        let text = self.unit.text(self.at);
        let follows_asm = |name: TokenId| self.unit.bytes(name) == b"asm";
        if token.kind == Kind::Stray {
            return stray_message(self.unit.bytes(self.at));
        } else if token.keyword() == Some(Keyword::Asm) || follows_asm(self.at.previous()) {
            return "inline assembly is not supported".into();
        } else if [self.at.previous(), self.at].iter().any(|&word| self.unit.bytes(word) == b"_Complex") {
            return "complex types are not supported".into();
        } else if self.unit.bytes(self.at.previous()) == b"__block" {
            return checker.unknown_type_message(self.at.previous());
        } else if class == Class::Identifier && self.expects("type name") && !self.expects("identifier") {
            return checker.unknown_type_message(self.at);
        } else if class == Class::TypeName && self.expects("number") {
            return format!("expected an expression, but '{text}' names a type");
        }
        let descriptions = [
            ("if", "a statement"),
            ("number", "an expression"),
            ("identifier", "a name"),
            (";", "';'"),
            (")", "')'"),
            ("]", "']'"),
            ("}", "'}'"),
            (":", "':'"),
            ("(", "'('"),
            ("=", "'='"),
            ("{", "'{'"),
            ("while", "'while'"),
        ];
        let wants_type = self.expects("struct") && !self.expects("number");
        let wanted = descriptions.iter().find(|(terminal, _)| self.expects(terminal) && !wants_type);
        format!("expected {} before '{text}'", wanted.map_or("a declaration", |(_, description)| description))
    }

    fn report_end(&self, checker: &mut Checker, from: TokenId) {
        let mut open = Vec::new();
        for id in (from.index()..self.at.index()).map(TokenId::new) {
            match self.unit.tokens[id].kind {
                Kind::Punct(Punct::LeftBrace | Punct::LeftParen | Punct::LeftBracket) => open.push(id),
                Kind::Punct(Punct::RightBrace | Punct::RightParen | Punct::RightBracket) => _ = open.pop(),
                _ => {}
            }
        }
        let wanted = if open.is_empty() && self.expects(";") { "expected ';' at the" } else { "unexpected" };
        checker.error_at_origin(self.at, self.end_of_previous(), format!("{wanted} end of the source"));
        if let Some(&bracket) = open.last() {
            checker.note(bracket, format!("this '{}' is never closed", self.unit.text(bracket)));
        }
    }

    /// Finds the statement or declaration around the error from the brackets and semicolons since `from`.
    fn plan_skip(&self, from: TokenId, whole_declaration: bool) -> Repair {
        let tokens = &self.unit.tokens;
        let (mut declaration, mut statement) = (from, from);
        // Parentheses count only in the header of a `for`, whose semicolons end no statement.
        let (mut braces, mut parens) = (0usize, 0usize);
        let mut in_function = false;
        for id in (from.index()..self.at.index()).map(TokenId::new) {
            let Kind::Punct(punct) = tokens[id].kind else { continue };
            match punct {
                Punct::LeftParen if parens > 0 || tokens[id.previous()].keyword() == Some(Keyword::For) => parens += 1,
                Punct::RightParen => parens = parens.saturating_sub(1),
                Punct::LeftBrace => {
                    in_function |= braces == 0 && tokens[id.previous()].is(Punct::RightParen);
                    (braces, parens, statement) = (braces + 1, 0, id.next());
                }
                Punct::RightBrace => (braces, statement) = (braces.saturating_sub(1), id.next()),
                Punct::Semicolon if parens == 0 => statement = id.next(),
                _ => {}
            }
            if braces == 0 && (punct == Punct::Semicolon || (punct == Punct::RightBrace && in_function)) {
                (declaration, in_function) = (id.next(), false);
            }
        }
        if in_function && !whole_declaration {
            Repair { start: statement, end: self.end_of_statement(parens), kind: RepairKind::SkipStatement }
        } else {
            Repair { start: declaration, end: self.end_of_declaration(braces), kind: RepairKind::SkipDeclaration }
        }
    }

    fn end_of_statement(&self, mut for_parens: usize) -> TokenId {
        let tokens = &self.unit.tokens;
        let (mut id, mut braces) = (self.at, 0);
        loop {
            match tokens[id].kind {
                Kind::EndOfFile => return id,
                Kind::Punct(Punct::RightBrace) if braces == 0 => return id,
                Kind::Punct(Punct::RightBrace) => braces -= 1,
                Kind::Punct(Punct::LeftBrace) => (braces, for_parens) = (braces + 1, 0),
                Kind::Punct(Punct::LeftParen)
                    if for_parens > 0 || tokens[id.previous()].keyword() == Some(Keyword::For) =>
                {
                    for_parens += 1
                }
                Kind::Punct(Punct::RightParen) => for_parens = for_parens.saturating_sub(1),
                _ => {}
            }
            let is_last = tokens[id].is(Punct::RightBrace)
                || (tokens[id].is(Punct::Semicolon) && for_parens == 0)
                || (tokens[id].kind == Kind::Stray && self.unit.bytes(id).ends_with(b";"));
            id = id.next();
            if is_last && braces == 0 && tokens[id].keyword() != Some(Keyword::Else) {
                return id;
            }
        }
    }

    fn end_of_declaration(&self, mut braces: usize) -> TokenId {
        let tokens = &self.unit.tokens;
        let mut id = self.at;
        while tokens[id].kind != Kind::EndOfFile {
            braces += usize::from(tokens[id].is(Punct::LeftBrace));
            braces = braces.saturating_sub(tokens[id].is(Punct::RightBrace).into());
            let is_last = tokens[id].is(Punct::RightBrace) || tokens[id].is(Punct::Semicolon);
            id = id.next();
            if is_last && braces == 0 {
                // Take the name in `typedef struct { ... } name;` too.
                let is_named = tokens[id].kind == Kind::Identifier && tokens[id.next()].is(Punct::Semicolon);
                return if is_named { id.next() } else { id };
            }
        }
        id
    }
}

fn stray_message(text: &[u8]) -> String {
    let character = std::str::from_utf8(text).ok().and_then(|text| text.chars().next());
    let lookalike =
        |what: &str, plain: char| format!("the source has a typographic {what}; use the ASCII {plain} instead");
    match (text[0], character) {
        (quote @ (b'"' | b'\''), _) => format!("missing terminating {} character", char::from(quote)),
        (0x93 | 0x94, _) | (_, Some('\u{201c}'..='\u{201f}')) => lookalike("(smart) quote", '"'),
        (0x91 | 0x92, _) | (_, Some('\u{2018}'..='\u{201b}')) => lookalike("(smart) quote", '\''),
        (0x96 | 0x97, _) | (_, Some('\u{2010}'..='\u{2015}' | '\u{2212}')) => lookalike("dash", '-'),
        (_, Some('\u{d7}' | '\u{2217}')) => lookalike("multiplication sign", '*'),
        (_, Some('\u{37e}' | '\u{ff1b}')) => lookalike("semicolon", ';'),
        (_, Some(other)) if other.is_ascii_graphic() => format!("stray '{other}' in the source"),
        (_, Some(other)) => format!("stray character U+{:04X} in the source", u32::from(other)),
        (byte, None) => format!("stray byte 0x{byte:02X} in the source: outside comments and strings, use UTF-8"),
    }
}
