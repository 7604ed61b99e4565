//! Pragmas. Those that affect later phases are kept as settings over ranges of tokens; unknown ones are ignored.

use super::Preprocessor;
use super::hints::LoopHint;
use super::macros::Definition;
use crate::Mode;
use crate::diagnostics::{Severity, Stop};
use crate::dialect::Gate;
use crate::lexer::Lexer;
use crate::source::Position;
use crate::symbols::Symbol;
use crate::token::{Kind, Punct, Token, TokenId};
use cranecl_ir::Feature;
use rustc_hash::FxHashMap;

/// Each entry holds from its token on.
#[derive(Default)]
pub struct Pragmas {
    contraction: Vec<(TokenId, bool)>,
    packing: Vec<(TokenId, Option<u32>)>,
    half: Vec<(TokenId, bool)>,
    gates: Vec<(TokenId, Gate)>,
    pub(super) loop_hints: Vec<LoopHint>,
}

fn setting_at<T: Clone>(changes: &[(TokenId, T)], token: TokenId) -> Option<T> {
    changes[..changes.partition_point(|&(from, _)| from <= token)].last().map(|(_, setting)| setting.clone())
}

impl Pragmas {
    /// Whether `a * b + c` is rounded once.
    pub fn contracts_at(&self, token: TokenId) -> bool {
        setting_at(&self.contraction, token).unwrap_or(true)
    }

    /// The greatest alignment of a struct's members.
    pub fn packing_at(&self, token: TokenId) -> Option<u32> {
        setting_at(&self.packing, token).flatten()
    }

    /// Whether `cl_khr_fp16` has been enabled.
    pub fn enables_half_at(&self, token: TokenId) -> bool {
        setting_at(&self.half, token).unwrap_or(false)
    }

    /// The names in the hints for the loop that starts here.
    pub fn hints_at(&self, token: TokenId) -> impl Iterator<Item = &LoopHint> {
        let hints = &self.loop_hints[self.loop_hints.partition_point(|hint| hint.before < token)..];
        hints.iter().take_while(move |hint| hint.before == token)
    }

    /// What a built-in that the library declares here needs.
    pub fn gate_at(&self, token: TokenId) -> Gate {
        setting_at(&self.gates, token).unwrap_or_default()
    }
}

#[derive(Default)]
pub struct PragmaState {
    pub seen: Pragmas,
    pushed_packings: Vec<Option<u32>>,
    pushed_gates: Vec<Gate>,
    pushed_macros: FxHashMap<Symbol, Vec<Option<Definition>>>,
}

impl Preprocessor<'_> {
    /// Makes each contraction pragma end with its block. It runs once all tokens are known.
    pub(super) fn end_contractions(&mut self) {
        let contraction = &mut self.pragmas.seen.contraction;
        if contraction.is_empty() {
            return;
        }
        let mut written = std::mem::take(contraction).into_iter().peekable();
        let (mut outer, mut current) = (Vec::new(), true);
        for (id, token) in &self.output {
            let before = current;
            while let Some((_, setting)) = written.next_if(|&(from, _)| from == id) {
                current = setting;
                if !outer.is_empty() && !self.output[id.previous()].is(Punct::LeftBrace) {
                    let message = "the pragma for contraction before this must be at the start of a block".into();
                    self.diagnostics.report(Severity::Unportable, id, Some(token.origin), message);
                }
            }
            if token.is(Punct::LeftBrace) {
                outer.push(current);
            } else if token.is(Punct::RightBrace) {
                current = outer.pop().unwrap_or(current);
            }
            if current != before {
                contraction.push((id, current));
            }
        }
    }

    pub(super) fn pragma(&mut self, line: Vec<Token>) -> Result<(), Stop> {
        let words: Vec<String> = line.iter().take(6).map(|token| self.name(token)).collect();
        let here = self.output.next_key();
        match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["once", ..] => self.files.read_current_once(),
            ["OPENCL" | "STDC", "FP_CONTRACT", setting @ ("ON" | "OFF" | "DEFAULT"), ..]
            | ["clang", "fp", "contract", "(", setting, ")"] => {
                self.pragmas.seen.contraction.push((here, !setting.eq_ignore_ascii_case("off")));
            }
            ["OPENCL", "FP_CONTRACT", ..] => {
                self.warning(line[1].origin, "expected ON, OFF or DEFAULT; pragma ignored")
            }
            ["OPENCL", "EXTENSION", name, ":", "enable"]
                if !Feature::named(name).is_some_and(|feature| self.dialect.has(feature)) =>
            {
                self.warning(line[2].origin, format!("this device lacks the extension '{name}'; pragma ignored"));
            }
            ["OPENCL", "EXTENSION", "cl_khr_fp16", ":", setting @ ("enable" | "disable"), ..] => {
                self.pragmas.seen.half.push((here, setting == "enable"));
            }
            ["unroll", ..] => self.loop_pragma(line, true)?,
            ["nounroll", ..] => self.loop_pragma(line, false)?,
            ["clang", "loop", "unroll", "(", "full" | "enable", ..] => self.loop_pragma(vec![line[0]], true)?,
            ["clang", "loop", ..] => self.loop_pragma(vec![line[0]], false)?,
            ["GCC", "error", ..] => {
                let message = String::from_utf8_lossy(&self.spell_all(&line[2..])).into_owned();
                self.diagnostics.report(Severity::Unportable, here, Some(line[1].origin), message);
            }
            ["needs", ..] if self.dialect.mode == Mode::Library => self.needs(&line),
            ["pack", "(", ..] => self.pack(line)?,
            [action @ ("push_macro" | "pop_macro"), "(", name, ")"] => {
                let name = self.sources.symbols.intern(name.trim_matches('"').as_bytes());
                let pushed = self.pragmas.pushed_macros.entry(name).or_default();
                if action == "push_macro" {
                    pushed.push(self.macros[name].definition.clone());
                } else if let Some(definition) = pushed.pop() {
                    self.macros[name].definition = definition;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// The library's `#pragma needs GATE`, which adds to the gate of the functions up to `#pragma needs end`.
    fn needs(&mut self, line: &[Token]) {
        let (here, text) = (self.output.next_key(), self.spell_all(&line[1..]));
        let outer = self.pragmas.seen.gate_at(here);
        let gate = match &*String::from_utf8_lossy(&text) {
            "end" => self.pragmas.pushed_gates.pop(),
            text => Gate::parse(text).map(|gate| outer.and(&gate)).inspect(|_| self.pragmas.pushed_gates.push(outer)),
        };
        match gate {
            Some(gate) => self.pragmas.seen.gates.push((here, gate)),
            None => self.error(line[0].origin, "expected versions and features, or the 'end' of an earlier 'needs'"),
        }
    }

    fn pack(&mut self, mut line: Vec<Token>) -> Result<(), Stop> {
        let here = self.output.next_key();
        let operands = 2..line.len();
        let operands = self.expand_range(line[0], &mut line, operands)?;
        let mut packing = self.pragmas.seen.packing_at(here);
        for (index, token) in line[operands].iter().enumerate() {
            match self.name(token).as_str() {
                ")" if index == 0 => packing = None,
                "push" => self.pragmas.pushed_packings.push(packing),
                "pop" => packing = self.pragmas.pushed_packings.pop().flatten(),
                "0" => packing = None,
                bytes @ ("1" | "2" | "4" | "8" | "16") => packing = bytes.parse().ok(),
                _ if token.kind == Kind::Number => self.warning(token.origin, "expected 1, 2, 4, 8 or 16; ignored"),
                _ => {}
            }
        }
        self.pragmas.seen.packing.push((here, packing));
        Ok(())
    }

    /// `_Pragma("...")`.
    pub(super) fn pragma_operator(&mut self, name: Token) -> Result<(), Stop> {
        let mut operand = self.read_operand(name)?;
        let whole = 0..operand.len();
        let expanded = self.expand_range(name, &mut operand, whole)?;
        let mut text = Vec::new();
        if !matches!(&operand[expanded], [string] if string.kind == Kind::String
            && crate::literals::unquote(self.spelling(string), &mut text).is_ok())
        {
            self.error(name.origin, "_Pragma takes one string literal");
            return Ok(());
        }
        self.count_steps(text.len(), name.origin)?;
        text.push(b'\n');
        let mut lexer = Lexer::new(text.into(), Position(0));
        lexer.in_directive = true;
        let tokens = std::iter::repeat_with(|| Token { origin: name.origin, ..lexer.next(&mut self.sources.symbols) });
        let line = tokens.take_while(|token| !token.is_end()).collect();
        self.pragma(line)
    }
}
