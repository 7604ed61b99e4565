//! The flags of memory objects.

use crate::boundary::*;
use cranecl_runtime::compiler::check::BufferAccess;
use opencl_sys::*;

const KERNEL_ACCESS: cl_mem_flags = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
const HOST_ACCESS: cl_mem_flags = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
const PLACEMENT: cl_mem_flags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

/// A valid combination.
#[derive(Clone, Copy)]
pub struct Flags(cl_mem_flags);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

impl Flags {
    pub fn new(bits: cl_mem_flags) -> Result<Self> {
        let exclusive = [
            KERNEL_ACCESS,
            HOST_ACCESS,
            CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR,
            CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR,
        ];
        ensure(bits & !(KERNEL_ACCESS | HOST_ACCESS | PLACEMENT) == 0, CL_INVALID_VALUE)?;
        ensure(exclusive.iter().all(|group| (bits & group).count_ones() <= 1), CL_INVALID_VALUE)?;
        Ok(Self(bits))
    }

    /// For an object made from another: it inherits what it leaves open, and can't have more rights.
    pub fn within(self, parent: Self) -> Result<Self> {
        ensure(!self.has(PLACEMENT), CL_INVALID_VALUE)?;
        let unsaid = [KERNEL_ACCESS, HOST_ACCESS, PLACEMENT].into_iter().filter(|&group| !self.has(group));
        let flags = Self(unsaid.fold(self.0, |bits, group| bits | (parent.0 & group)));
        for access in [Access::Read, Access::Write] {
            ensure(parent.kernel_may(access) || !flags.kernel_may(access), CL_INVALID_VALUE)?;
            ensure(parent.host_may(access) || !flags.host_may(access), CL_INVALID_VALUE)?;
        }
        Ok(flags)
    }

    pub fn bits(self) -> cl_mem_flags {
        self.0
    }

    /// Whether any of these is set.
    pub fn has(self, bits: cl_mem_flags) -> bool {
        self.0 & bits != 0
    }

    pub fn check_host_pointer(self, host: Bytes) -> Result<()> {
        ensure(self.has(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) != host.is_null(), CL_INVALID_HOST_PTR)
    }

    pub fn kernel_may(self, access: Access) -> bool {
        !self.has(if access == Access::Read { CL_MEM_WRITE_ONLY } else { CL_MEM_READ_ONLY })
    }

    pub fn kernel_access(self) -> BufferAccess {
        match self.0 & KERNEL_ACCESS {
            CL_MEM_READ_ONLY => BufferAccess::ReadOnly,
            CL_MEM_WRITE_ONLY => BufferAccess::WriteOnly,
            _ => BufferAccess::ReadWrite,
        }
    }

    pub fn host_may(self, access: Access) -> bool {
        let other_only = if access == Access::Read { CL_MEM_HOST_WRITE_ONLY } else { CL_MEM_HOST_READ_ONLY };
        !self.has(other_only | CL_MEM_HOST_NO_ACCESS)
    }
}
