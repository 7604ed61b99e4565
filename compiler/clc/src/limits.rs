//! Bounds on what a source may ask for, so that any input ends soon, within bounded memory and stack.

#[derive(Clone, Copy)]
pub struct Limit {
    pub value: usize,
    what: &'static str,
}

impl Limit {
    /// The error for going past it.
    pub fn message(self) -> String {
        format!("{} exceeds the limit of {}", self.what, self.value)
    }
}

/// A header counts each time that it is included.
pub const SOURCE_BYTES: Limit = Limit { value: 128 << 20, what: "the size in bytes of the source with its headers" };
pub const INCLUDE_DEPTH: Limit = Limit { value: 200, what: "the depth of nested #include" };
pub const INCLUDES: Limit = Limit { value: 1 << 16, what: "the number of #include directives" };
pub const TOKENS: Limit = Limit { value: 1 << 24, what: "the number of tokens after macro expansion" };
pub const EXPANSION_STEPS: Limit = Limit { value: 1 << 26, what: "the number of steps of macro expansion" };
pub const MACRO_NESTING: Limit = Limit { value: 1024, what: "the nesting depth of macro arguments" };
/// Of everything that the checker and the lowering recurse into. [`crate::STACK_BYTES`] is sized for it.
pub const NESTING: Limit = Limit { value: 1 << 14, what: "the nesting depth of statements and expressions" };
pub const TYPE_NESTING: Limit = Limit { value: 256, what: "the nesting depth of a type" };
pub const TYPE_BYTES: Limit = Limit { value: 1 << 46, what: "the size in bytes of a type" };
pub const VALUE_BYTES: Limit = Limit { value: 1 << 30, what: "the size in bytes of a variable or value" };
pub const CONSTANT_BYTES: Limit = Limit { value: 256 << 20, what: "the size in bytes of all constant data" };
pub const REPEATED_VALUES: Limit = Limit { value: 1 << 22, what: "the number of values in ranges of initialisers" };
pub const ALIGNMENT: Limit = Limit { value: 4096, what: "the alignment in bytes" };
pub const OVERLOADS: Limit = Limit { value: 4096, what: "the number of overloads of one name" };
pub const BLOCK_NESTING: Limit = Limit { value: 256, what: "the nesting depth of blocks" };
