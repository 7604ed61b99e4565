//! A unit of compilation: functions and global variables that refer to one another by index.

use crate::body::entity;
use crate::{AddressSpace, Body, KernelInfo, Location, Role, Type};
use cranelift_entity::PrimaryMap;
use serde::{Deserialize, Serialize};

entity!(FunctionId, "fn");
entity!(GlobalId, "global");
entity!(FileId, "file");

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Module {
    pub functions: PrimaryMap<FunctionId, Function>,
    pub globals: PrimaryMap<GlobalId, Global>,
    /// The names of the source files that locations refer to.
    pub files: PrimaryMap<FileId, String>,
    /// Empty unless the front end was asked to count.
    pub coverage: crate::coverage::Coverage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Linkage {
    /// Seen only in its own module.
    Internal,
    /// One definition serves all the modules that are linked.
    External,
    /// Serves its own module, and others if they have no external definition: C's plain `inline`.
    Inline,
    /// Defined by the built-in library.
    Builtin,
}

/// Front ends pass an aggregate as a private pointer to a copy, and return one through a first private pointer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Signature {
    pub params: Vec<Type>,
    pub results: Vec<Type>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum InlineHint {
    #[default]
    None,
    Always,
    Never,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Function {
    /// The symbol. Overloads have their parameter types in it.
    pub name: String,
    pub linkage: Linkage,
    pub signature: Signature,
    pub inline: InlineHint,
    /// Absent in a declaration.
    pub body: Option<Body>,
    pub kernel: Option<KernelInfo>,
    /// Of the definition, or of a declaration's first use.
    pub location: Option<Location>,
    /// Only the built-in library's functions have one.
    pub role: Option<Role>,
}

/// A variable that is not private. One in the local address space exists once for each running work-group.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Global {
    pub name: String,
    pub linkage: Linkage,
    pub space: AddressSpace,
    pub bytes: u64,
    pub align: u32,
    /// Absent in a declaration. A local variable has an empty one.
    pub initialiser: Option<Initialiser>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Initialiser {
    /// The leading bytes; the rest are zero.
    pub bytes: Vec<u8>,
    /// Offsets of 64-bit words to which a global's address is added.
    pub addresses: Vec<(u64, GlobalId)>,
}
