//! The values of kernels' arguments.

use crate::{Memory, SharedKind, SharedMemory};
use cranecl_compiler::ir::SamplerBits;
use smallvec::SmallVec;
use std::sync::{Arc, Weak};

/// An argument, in which `M` stands for a memory object.
#[derive(Clone)]
pub enum Value<M> {
    Bytes(SmallVec<[u8; 16]>),
    Memory(M),
    /// An address for the kernel. What it leads to is found at each launch, and is absent for the application's memory.
    Pointer {
        address: usize,
        target: Option<Target<M>>,
    },
    Null,
    Local {
        bytes: u64,
    },
    Sampler(SamplerBits),
}

#[derive(Clone)]
pub struct Target<M> {
    memory: M,
    /// From the pointer to the object's end.
    pub(crate) bytes_left: usize,
    /// Absent for a buffer.
    kind: Option<SharedKind>,
}

/// A kernel object does not keep its arguments alive; a launch does.
pub type ArgumentValue = Value<Weak<Memory>>;

impl<M> Value<M> {
    pub fn pointer(address: usize) -> Self {
        if address == 0 { Self::Null } else { Self::Pointer { address, target: None } }
    }

    pub(crate) fn memory(&self) -> Option<&M> {
        match self {
            Self::Memory(memory) | Self::Pointer { target: Some(Target { memory, .. }), .. } => Some(memory),
            _ => None,
        }
    }

    /// The object, if no other command may write any of it meanwhile. Commands may share out a fine-grained one.
    pub(crate) fn memory_used_whole(&self) -> Option<&M> {
        match self {
            Self::Pointer { target: Some(Target { kind: Some(kind), .. }), .. } if *kind != SharedKind::Coarse => None,
            _ => self.memory(),
        }
    }

    pub(crate) fn map<N>(&self, convert: impl FnOnce(&M) -> Option<N>) -> Option<Value<N>> {
        Some(match self {
            Self::Bytes(bytes) => Value::Bytes(SmallVec::from_slice(bytes)),
            Self::Memory(memory) => Value::Memory(convert(memory)?),
            Self::Pointer { address, target: None } => Value::Pointer { address: *address, target: None },
            Self::Pointer { address, target: Some(Target { memory, bytes_left, kind }) } => {
                let target = Target { memory: convert(memory)?, bytes_left: *bytes_left, kind: *kind };
                Value::Pointer { address: *address, target: Some(target) }
            }
            Self::Null => Value::Null,
            Self::Local { bytes } => Value::Local { bytes: *bytes },
            Self::Sampler(bits) => Value::Sampler(*bits),
        })
    }

    pub(crate) fn local_bytes(&self) -> u64 {
        if let Self::Local { bytes } = self { *bytes } else { 0 }
    }
}

impl Target<Arc<Memory>> {
    pub(crate) fn at(shared: &SharedMemory, address: usize) -> Option<Self> {
        let (memory, kind) = shared.object_at(address)?;
        Some(Self { bytes_left: memory.addresses().end - address, memory, kind })
    }
}
