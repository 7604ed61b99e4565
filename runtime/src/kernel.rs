//! Kernel objects: a kernel of a program, and the arguments for its next launch.

use crate::command::KernelLaunch;
use crate::process::lock;
use crate::program::{Code, DeviceCodes, KernelTicket};
use crate::{Command, Device, Error, Memory, Program};
use cranecl_compiler as compiler;
use cranecl_compiler::ir::{NdRange, SamplerBits};
use smallvec::SmallVec;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, Weak};

/// An argument, in which `M` stands for a memory object.
#[derive(Clone)]
pub enum Value<M> {
    Bytes(SmallVec<[u8; 16]>),
    Memory(M),
    Null,
    Local { bytes: u64 },
    Sampler(SamplerBits),
}

/// A kernel object does not keep its arguments alive; a launch does.
pub type ArgumentValue = Value<Weak<Memory>>;

impl<M> Value<M> {
    pub(crate) fn map<N>(&self, convert: impl FnOnce(&M) -> Option<N>) -> Option<Value<N>> {
        Some(match self {
            Self::Bytes(bytes) => Value::Bytes(SmallVec::from_slice(bytes)),
            Self::Memory(memory) => Value::Memory(convert(memory)?),
            Self::Null => Value::Null,
            Self::Local { bytes } => Value::Local { bytes: *bytes },
            Self::Sampler(bits) => Value::Sampler(*bits),
        })
    }

    fn local_bytes(&self) -> u64 {
        if let Self::Local { bytes } = self { *bytes } else { 0 }
    }
}

pub struct Kernel {
    ticket: KernelTicket,
    /// For each device that the program is built for. There is at least one.
    codes: DeviceCodes,
    arguments: Mutex<Vec<Option<ArgumentValue>>>,
}

impl Kernel {
    pub fn new(program: &Arc<Program>, name: &str) -> Result<Self, Error> {
        let (ticket, codes) = program.attach_kernel(name)?;
        let kinds = |code: &Code| code.kernel.info.params.iter().map(|param| param.kind).collect::<Vec<_>>();
        let parameters = kinds(&codes[0].1);
        if codes[1..].iter().any(|(_, code)| kinds(code) != parameters) {
            return Err(Error::KernelsDiffer);
        }
        Ok(Self { ticket, codes, arguments: Mutex::new(vec![None; parameters.len()]) })
    }

    /// For what is the same on all devices.
    pub fn declaration(&self) -> &compiler::Kernel {
        &self.codes[0].1.kernel
    }

    fn code_for(&self, device: &Arc<Device>) -> Result<&Code, Error> {
        let own = |device| self.codes.iter().find(|(built_for, _)| Arc::ptr_eq(built_for, device));
        device.lineage().find_map(own).map(|(_, code)| &**code).ok_or(Error::NotBuilt)
    }

    pub fn compiled_for(&self, device: &Arc<Device>) -> Result<&compiler::Kernel, Error> {
        Ok(&self.code_for(device)?.kernel)
    }

    /// The value must suit the parameter.
    pub fn set_argument(&self, index: usize, value: ArgumentValue) {
        lock(&self.arguments)[index] = Some(value);
    }

    /// The kernel's own local variables, and the local arguments set so far.
    pub fn local_bytes(&self, device: &Arc<Device>) -> Result<u64, Error> {
        let own = self.compiled_for(device)?.local_bytes;
        Ok(lock(&self.arguments).iter().flatten().map(Value::local_bytes).fold(own, u64::saturating_add))
    }

    /// A command that runs the kernel with its present arguments. With no range, they are only checked.
    pub fn launch(&self, device: &Arc<Device>, range: Option<NdRange>) -> Result<Command, Error> {
        let code = self.code_for(device)?;
        let values = lock(&self.arguments);
        let mut arguments = Vec::with_capacity(values.len());
        arguments.extend(values.iter().map_while(|value| value.as_ref()?.map(Weak::upgrade)));
        let is_complete = arguments.len() == values.len();
        drop(values);
        if !is_complete {
            return Err(Error::MissingArgument);
        }
        let local_bytes = arguments.iter().map(Value::local_bytes).fold(code.kernel.local_bytes, u64::saturating_add);
        if local_bytes > device.description().local_memory_bytes {
            return Err(Error::LocalMemory);
        }
        let Some(range) = range else { return Ok(Command::nothing()) };
        let is_first = !code.was_enqueued.load(Ordering::Relaxed) && !code.was_enqueued.swap(true, Ordering::Relaxed);
        Ok(Command::launch(KernelLaunch { code: code.kernel.clone(), range, arguments, is_first }))
    }
}

impl Clone for Kernel {
    fn clone(&self) -> Self {
        let arguments = Mutex::new(lock(&self.arguments).clone());
        Self { ticket: self.ticket.clone(), codes: self.codes.clone(), arguments }
    }
}
