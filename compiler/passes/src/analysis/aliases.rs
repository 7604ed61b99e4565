//! Which accesses may touch the same bytes.
//!
//! Memory that a kernel can change falls into classes that don't overlap. A pointer's address space tells which of them
//! it may lead into: none for a constant pointer, and all for a generic one.

use super::pointers::space_of;
use AliasClass::*;
use cranecl_ir::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AliasClass {
    Private,
    Global,
    Local,
}

impl AliasClass {
    pub const ALL: [Self; 3] = [Private, Global, Local];
}

/// Something for each class.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct ByClass<T>([T; AliasClass::ALL.len()]);

impl<T> std::ops::Index<AliasClass> for ByClass<T> {
    type Output = T;
    fn index(&self, class: AliasClass) -> &T {
        &self.0[class as usize]
    }
}

impl<T> std::ops::IndexMut<AliasClass> for ByClass<T> {
    fn index_mut(&mut self, class: AliasClass) -> &mut T {
        &mut self.0[class as usize]
    }
}

/// The classes that a load through this pointer depends on.
pub fn reached_classes(body: &Body, pointer: Value) -> &'static [AliasClass] {
    match space_of(body, pointer) {
        AddressSpace::Private => &[Private],
        AddressSpace::Global => &[Global],
        AddressSpace::Local => &[Local],
        AddressSpace::Constant => &[],
        AddressSpace::Generic => &AliasClass::ALL,
    }
}

/// The classes whose contents, as this work-item sees them, an instruction may change.
pub fn clobbered_classes(body: &Body, op: Op, args: &[Value]) -> &'static [AliasClass] {
    match op {
        Op::Store(_) | Op::Copy(..) | Op::Clear(..) if space_of(body, args[0]) == AddressSpace::Constant => &[Global],
        Op::Store(_) | Op::MaskedStore | Op::Copy(..) | Op::Clear(..) => reached_classes(body, args[0]),
        // A volatile read may be how the source waits for another's writes.
        Op::Load(access) if access.volatile => &[Global, Local],
        Op::Fence(..) | Op::Barrier(_) | Op::CrossLane(CrossLane::Barrier, _) => &[Global, Local],
        Op::Atomic(..) | Op::Call(_) | Op::Host(HostCalls::Writing) => &AliasClass::ALL,
        _ => &[],
    }
}
