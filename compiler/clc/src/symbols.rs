//! Interned spellings, and tables by name that follow C's block scopes.

use crate::token::{KEYWORDS, Keyword};
use cranecl_ir::{EntityRef, PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::rc::Rc;

entity!(
    /// The spelling of an identifier, a literal or a file name.
    Symbol
);

impl Symbol {
    pub const EMPTY: Self = Self(KEYWORDS.len() as u32);

    pub fn keyword(self) -> Option<Keyword> {
        KEYWORDS.get(self.index()).map(|&(_, keyword)| keyword)
    }
}

pub struct Symbols {
    by_text: FxHashMap<Rc<[u8]>, Symbol>,
    texts: PrimaryMap<Symbol, Rc<[u8]>>,
}

impl Symbols {
    pub fn new() -> Self {
        let by_text = FxHashMap::with_capacity_and_hasher(1024, Default::default());
        let mut symbols = Self { by_text, texts: PrimaryMap::new() };
        for text in KEYWORDS.iter().map(|&(text, _)| text).chain([""]) {
            symbols.intern(text.as_bytes());
        }
        symbols
    }

    pub fn intern(&mut self, text: &[u8]) -> Symbol {
        if let Some(&symbol) = self.by_text.get(text) {
            return symbol;
        }
        let text = Rc::<[u8]>::from(text);
        let symbol = self.texts.push(text.clone());
        self.by_text.insert(text, symbol);
        symbol
    }

    pub fn find(&self, text: &[u8]) -> Option<Symbol> {
        self.by_text.get(text).copied()
    }

    pub fn bytes(&self, symbol: Symbol) -> &[u8] {
        &self.texts[symbol]
    }

    pub fn text(&self, symbol: Symbol) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(symbol))
    }
}

/// What each name means in the innermost scope that declares it.
pub struct Scoped<T: Copy> {
    /// With the depth of that scope.
    meanings: SecondaryMap<Symbol, Option<(T, u32)>>,
    shadowed: Vec<(Symbol, Option<(T, u32)>)>,
    /// For each open scope but the file's, the length of `shadowed` when it began.
    scopes: Vec<usize>,
}

impl<T: Copy> Default for Scoped<T> {
    fn default() -> Self {
        Self { meanings: SecondaryMap::new(), shadowed: Vec::new(), scopes: Vec::new() }
    }
}

impl<T: Copy> Scoped<T> {
    /// Zero at file scope.
    pub fn depth(&self) -> u32 {
        self.scopes.len() as u32
    }

    pub fn get(&self, name: Symbol) -> Option<T> {
        self.meanings[name].map(|(meaning, _)| meaning)
    }

    pub fn in_this_scope(&self, name: Symbol) -> Option<T> {
        self.meanings[name].filter(|&(_, depth)| depth == self.depth()).map(|(meaning, _)| meaning)
    }

    pub fn declare(&mut self, name: Symbol, meaning: T) {
        let depth = self.depth();
        let previous = self.meanings[name].replace((meaning, depth));
        if depth > 0 {
            self.shadowed.push((name, previous));
        }
    }

    pub fn enter(&mut self) {
        self.scopes.push(self.shadowed.len());
    }

    pub fn leave(&mut self) {
        let start = self.scopes.pop().expect("a scope is open");
        for (name, previous) in self.shadowed.drain(start..).rev() {
            self.meanings[name] = previous;
        }
    }

    pub fn visible(&self) -> impl Iterator<Item = (Symbol, T)> + '_ {
        self.meanings.iter().filter_map(|(name, meaning)| Some((name, (*meaning)?.0)))
    }
}
