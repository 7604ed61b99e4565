//! Telling directives apart, and the conditional ones.

use super::Preprocessor;
use crate::diagnostics::{Stop, suggestion};
use crate::literals;
use crate::source::Origin;
use crate::token::{Kind, Token};

const DIRECTIVES: [&str; 13] = [
    "define", "undef", "include", "if", "ifdef", "ifndef", "elif", "else", "endif", "line", "error", "warning",
    "pragma",
];

/// An `#if` whose `#endif` is still to come.
pub struct Conditional {
    pub origin: Origin,
    /// One of its groups has been chosen.
    is_settled: bool,
    has_else: bool,
}

/// What happens to the text after a directive.
#[derive(PartialEq, Eq)]
enum Next {
    Read,
    Skip,
}

impl Preprocessor<'_> {
    /// Obeys the directive whose `#` has just been read, and passes over any text that it leaves out.
    pub(super) fn directive(&mut self) -> Result<(), Stop> {
        self.lexer.in_directive = true;
        let mut name = self.lex()?;
        while self.obey(name)? == Next::Skip {
            match self.skip_group()? {
                Some(next) => name = next,
                None => break,
            }
        }
        if self.diagnostics.is_full() { Err(Stop) } else { Ok(()) }
    }

    fn obey(&mut self, name: Token) -> Result<Next, Stop> {
        let mut next = Next::Read;
        match self.spelling(&name) {
            b"define" => self.define()?,
            b"undef" => self.undefine()?,
            b"include" => return self.include(name).map(|()| Next::Read),
            b"if" | b"ifdef" | b"ifndef" => {
                self.conditionals.push(Conditional { origin: name.origin, is_settled: false, has_else: false });
                next = self.begin_group(name)?;
            }
            b"elif" | b"elifdef" | b"elifndef" | b"else" | b"endif" => next = self.continue_conditional(name)?,
            b"line" => self.line(name, None)?,
            b"error" => {
                let message = self.message()?;
                self.error(name.origin, format!("#error {message}"));
            }
            b"warning" => {
                let message = self.message()?;
                self.warning(name.origin, format!("#warning {message}"));
            }
            b"pragma" => {
                let line = self.rest_of_line()?;
                self.pragma(line)?;
            }
            b"" | b"ident" | b"sccs" => {}
            _ if name.kind == Kind::Number => self.line(name, Some(name))?,
            _ => {
                let text = self.name(&name);
                self.error(name.origin, format!("invalid directive '#{text}'{}", suggestion(&text, DIRECTIVES)));
            }
        }
        self.end_directive()?;
        Ok(next)
    }

    /// Ignores what is left of the line.
    pub(super) fn end_directive(&mut self) -> Result<(), Stop> {
        while self.next_unexpanded()?.kind != Kind::EndOfLine {}
        self.lexer.in_directive = false;
        Ok(())
    }

    pub(super) fn rest_of_line(&mut self) -> Result<Vec<Token>, Stop> {
        let mut line = self.buffer();
        loop {
            match self.lex()? {
                token if token.is_end() => return Ok(line),
                token => line.push(token),
            }
            self.check_limit(crate::limits::TOKENS, line.len(), line[0].origin)?;
        }
    }

    pub(super) fn rest_of_line_expanded(&mut self, directive: Token) -> Result<Vec<Token>, Stop> {
        let mut line = self.rest_of_line()?;
        let whole = 0..line.len();
        let expanded = self.expand_range(directive, &mut line, whole)?;
        line.drain(..expanded.start);
        Ok(line)
    }

    fn message(&mut self) -> Result<String, Stop> {
        let line = self.rest_of_line()?;
        Ok(String::from_utf8_lossy(&self.spell_all(&line)).into_owned())
    }

    fn continue_conditional(&mut self, name: Token) -> Result<Next, Stop> {
        if self.conditionals.len() == self.files.outer_conditionals() {
            self.error(name.origin, format!("#{} without #if", self.name(&name)));
            return Ok(Next::Read);
        }
        if self.spelling(&name) == b"endif" {
            self.conditionals.pop();
            return Ok(Next::Read);
        }
        let is_else = self.spelling(&name) == b"else";
        let conditional = self.conditionals.last_mut().expect("a conditional is open");
        let (is_settled, had_else) = (conditional.is_settled, conditional.has_else);
        conditional.has_else |= is_else;
        if had_else {
            self.error(name.origin, format!("#{} after #else", self.name(&name)));
        }
        if is_settled { Ok(Next::Skip) } else { self.begin_group(name) }
    }

    fn begin_group(&mut self, name: Token) -> Result<Next, Stop> {
        let chosen = match self.spelling(&name) {
            b"else" => true,
            b"if" | b"elif" => self.condition()?,
            text => {
                let wanted = !text.ends_with(b"ndef");
                self.macro_name()?.is_some_and(|name| self.is_defined(name.text) == wanted)
            }
        };
        self.conditionals.last_mut().expect("a conditional is open").is_settled = chosen;
        Ok(if chosen { Next::Read } else { Next::Skip })
    }

    /// Gives the name of the directive that ends the group, or nothing at the end of the file.
    fn skip_group(&mut self) -> Result<Option<Token>, Stop> {
        let mut depth = 0usize;
        loop {
            self.lexer.skip_to_directive();
            if self.lex()?.kind == Kind::EndOfFile {
                return Ok(None);
            }
            self.lexer.in_directive = true;
            let name = self.lex()?;
            match self.spelling(&name) {
                b"if" | b"ifdef" | b"ifndef" => depth += 1,
                b"elif" | b"elifdef" | b"elifndef" | b"else" | b"endif" if depth == 0 => return Ok(Some(name)),
                b"endif" => depth -= 1,
                _ => {}
            }
            self.lexer.in_directive = false;
        }
    }

    /// `#line 5 "file"`, or `# 5 "file"` as preprocessors write it, whose number has been read already.
    fn line(&mut self, name: Token, number: Option<Token>) -> Result<(), Stop> {
        let mut operands = number.into_iter().chain(self.rest_of_line_expanded(name)?);
        let line = operands.next().and_then(|number| self.name(&number).parse().ok());
        let file = operands.next().map(|file| {
            let mut bytes = Vec::new();
            let is_name = file.kind == Kind::String && literals::unquote(self.spelling(&file), &mut bytes).is_ok();
            is_name.then(|| self.sources.symbols.intern(&bytes))
        });
        match (line, file) {
            (Some(line), None | Some(Some(_))) => self.sources.renumber(self.lexer.position(), line, file.flatten()),
            _ => self.error(name.origin, "#line needs a line number, and then at most a file name in quotes"),
        }
        Ok(())
    }
}
