//! The flags of memory objects.

use crate::boundary::*;
use crate::context::Context;
use bitflags::bitflags;
use cranecl_runtime::ApiExtension;
use cranecl_runtime::compiler::check::BufferAccess;
use opencl_sys::*;

bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Flags: cl_mem_flags {
        const READ_WRITE = CL_MEM_READ_WRITE;
        const WRITE_ONLY = CL_MEM_WRITE_ONLY;
        const READ_ONLY = CL_MEM_READ_ONLY;
        const IMMUTABLE = CL_MEM_IMMUTABLE_EXT;
        const HOST_WRITE_ONLY = CL_MEM_HOST_WRITE_ONLY;
        const HOST_READ_ONLY = CL_MEM_HOST_READ_ONLY;
        const HOST_NO_ACCESS = CL_MEM_HOST_NO_ACCESS;
        const USE_HOST_PTR = CL_MEM_USE_HOST_PTR;
        const ALLOC_HOST_PTR = CL_MEM_ALLOC_HOST_PTR;
        const COPY_HOST_PTR = CL_MEM_COPY_HOST_PTR;

        const KERNEL_ACCESS = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
        const HOST_ACCESS = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
        const PLACEMENT = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

impl Flags {
    /// Takes only valid combinations.
    pub fn new(context: &Context, bits: cl_mem_flags) -> Result<Self> {
        let flags = Self::from_bits(bits).ok_or(CL_INVALID_VALUE)?;
        let exclusive = [
            Self::KERNEL_ACCESS,
            Self::HOST_ACCESS,
            Self::USE_HOST_PTR | Self::ALLOC_HOST_PTR,
            Self::USE_HOST_PTR | Self::COPY_HOST_PTR,
            Self::IMMUTABLE | Self::READ_WRITE | Self::WRITE_ONLY,
            Self::IMMUTABLE | Self::HOST_WRITE_ONLY,
        ];
        ensure(!flags.is_immutable() || context.has(ApiExtension::ImmutableMemoryObjects), CL_INVALID_VALUE)?;
        ensure(exclusive.iter().all(|&group| (flags & group).bits().count_ones() <= 1), CL_INVALID_VALUE)?;
        Ok(flags)
    }

    /// For an object made from another: it inherits what it leaves open, and can't have more rights.
    pub fn within(self, parent: Self) -> Result<Self> {
        ensure(!self.intersects(Self::PLACEMENT), CL_INVALID_VALUE)?;
        let groups = [Self::KERNEL_ACCESS, Self::HOST_ACCESS, Self::PLACEMENT];
        let unsaid: Self = groups.into_iter().filter(|&group| !self.intersects(group)).collect();
        let mut flags = self | (parent & (unsaid | Self::IMMUTABLE));
        if flags.is_immutable() {
            ensure(!self.intersects(Self::READ_WRITE | Self::WRITE_ONLY | Self::HOST_WRITE_ONLY), CL_INVALID_VALUE)?;
            flags.remove(Self::READ_WRITE);
        }
        for access in [Access::Read, Access::Write] {
            ensure(parent.kernel_may(access) || !flags.kernel_may(access), CL_INVALID_VALUE)?;
            ensure(parent.host_may(access) || !flags.host_may(access), CL_INVALID_VALUE)?;
        }
        Ok(flags)
    }

    /// For an object that is not made from another.
    pub fn check_host_pointer(self, host: Address) -> Result<()> {
        let takes_contents = self.intersects(Self::USE_HOST_PTR | Self::COPY_HOST_PTR);
        ensure(takes_contents || !self.is_immutable(), CL_INVALID_VALUE)?;
        ensure(takes_contents != host.is_null(), CL_INVALID_HOST_PTR)
    }

    pub fn is_immutable(self) -> bool {
        self.contains(Self::IMMUTABLE)
    }

    pub fn kernel_may(self, access: Access) -> bool {
        !self.intersects(if access == Access::Read { Self::WRITE_ONLY } else { Self::READ_ONLY | Self::IMMUTABLE })
    }

    pub fn kernel_access(self) -> BufferAccess {
        match (self.kernel_may(Access::Read), self.kernel_may(Access::Write)) {
            (_, false) => BufferAccess::ReadOnly,
            (false, _) => BufferAccess::WriteOnly,
            _ => BufferAccess::ReadWrite,
        }
    }

    pub fn host_may(self, access: Access) -> bool {
        let other_only =
            if access == Access::Read { Self::HOST_WRITE_ONLY } else { Self::HOST_READ_ONLY | Self::IMMUTABLE };
        !self.intersects(other_only | Self::HOST_NO_ACCESS)
    }
}
