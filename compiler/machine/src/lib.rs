//! What back ends share: their interface, and the pages that their code lives in.

mod pages;

use cranecl_ir::{Body, FunctionId, GlobalId, HostFunction, SecondaryMap, Target};
use pages::Pages;

pub trait Backend {
    /// What the passes must lower a kernel for.
    fn target(&self) -> &'static Target;

    /// Why it can't take this function, if it can't.
    fn objection(&self, _function: &Body) -> Option<&'static str> {
        None
    }

    /// `functions` are all that `entry` reaches, callees first.
    fn compile(&self, entry: &Body, functions: &[(FunctionId, Body)], request: &Request) -> Result<MachineCode, Error>;
}

/// Does what [`cranecl_ir::Op::Printf`] does with its operands.
pub type PrintFunction = unsafe extern "C" fn(format: u64, packed: u64) -> i32;

/// What code refers to outside itself, and what is wanted beside it.
pub struct Request<'a> {
    pub addresses: &'a SecondaryMap<GlobalId, u64>,
    pub print: PrintFunction,
    pub host: Option<HostFunction>,
    pub wants_listing: bool,
}

#[derive(Debug)]
pub enum Error {
    /// The system gave no memory that may be executed.
    Memory(std::io::Error),
    Compiler(String),
}

/// Code that is not in its pages yet.
#[derive(Default)]
pub struct Object {
    pub code: Vec<u8>,
    pub entry_offset: usize,
    /// Words that are to hold an address within the code: where each is, and the offset that it leads to.
    pub relocations: Vec<(usize, usize)>,
    pub stack_bytes: usize,
    pub listing: String,
}

pub struct MachineCode {
    pages: Pages,
    entry_offset: usize,
    pub bytes: usize,
    /// Enough for the deepest chain of calls, those to the host aside.
    pub stack_bytes: usize,
    pub listing: String,
}

impl MachineCode {
    pub fn new(Object { code, entry_offset, relocations, stack_bytes, listing }: Object) -> Result<Self, Error> {
        let pages = Pages::new(code.len(), |memory| {
            memory[..code.len()].copy_from_slice(&code);
            for (at, offset) in relocations {
                let address = memory.as_ptr() as usize + offset;
                memory[at..at + size_of::<usize>()].copy_from_slice(&address.to_ne_bytes());
            }
        });
        Ok(Self { pages: pages.map_err(Error::Memory)?, entry_offset, bytes: code.len(), stack_bytes, listing })
    }

    /// A function in the host's C convention, valid while `self` lives. Each thread that calls it asks for it.
    pub fn entry(&self) -> *const u8 {
        pages::drop_fetched_instructions();
        self.code().as_ptr().wrapping_add(self.entry_offset)
    }

    pub fn code(&self) -> &[u8] {
        &self.pages.bytes()[..self.bytes]
    }
}
