//! Kernel objects: a kernel of a program, and the arguments for its next launch.

use crate::argument::{ArgumentValue, Target, Value};
use crate::children::{Inheritance, Queues};
use crate::command::{KernelLaunch, Reach, Shuffle};
use crate::executor::Lot;
use crate::process::lock;
use crate::program::{Code, DeviceCodes, KernelTicket};
use crate::{Command, Device, Error, Memory, Program, SharedKind};
use cranecl_compiler as compiler;
use cranecl_compiler::ir::NdRange;
use smallvec::SmallVec;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, Weak};

/// The lists of pointers that a kernel may find in memory. Each is set apart from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PointerSet {
    Virtual,
    Unified,
    OfBuffers,
}

/// What the application has said for the next launch.
#[derive(Clone, Default)]
struct Setup {
    arguments: Vec<Option<ArgumentValue>>,
    indirect: Option<Box<Indirect>>,
}

/// What the kernel may reach besides its arguments.
#[derive(Clone, Default)]
struct Indirect {
    pointers: Vec<(PointerSet, usize)>,
    kinds: SmallVec<[SharedKind; 3]>,
    system: bool,
}

pub struct Kernel {
    ticket: KernelTicket,
    /// For each device that the program is built for. There is at least one.
    codes: DeviceCodes,
    setup: Mutex<Setup>,
}

impl Kernel {
    pub fn new(program: &Arc<Program>, name: &str) -> Result<Self, Error> {
        let (ticket, codes) = program.attach_kernel(name)?;
        let kinds = |code: &Code| code.kernel.info.params.iter().map(|param| param.kind).collect::<Vec<_>>();
        let parameters = kinds(&codes[0].1);
        if codes[1..].iter().any(|(_, code)| kinds(code) != parameters) {
            return Err(Error::KernelsDiffer);
        }
        Ok(Self { ticket, codes, setup: Mutex::new(Setup { arguments: vec![None; parameters.len()], indirect: None }) })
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
        lock(&self.setup).arguments[index] = Some(value);
    }

    fn change_indirect(&self, change: impl FnOnce(&mut Indirect)) {
        change(lock(&self.setup).indirect.get_or_insert_default());
    }

    /// Replaces one list of the pointers that the kernel may find in memory.
    pub fn set_indirect_pointers(&self, set: PointerSet, addresses: impl Iterator<Item = usize>) {
        self.change_indirect(|indirect| {
            indirect.pointers.retain(|&(other, _)| other != set);
            indirect.pointers.extend(addresses.filter(|&address| address != 0).map(|address| (set, address)));
        });
    }

    /// Says whether the kernel may find pointers to any allocation of a kind.
    pub fn set_indirect_kind(&self, kind: SharedKind, may: bool) {
        self.change_indirect(|indirect| {
            indirect.kinds.retain(|other| *other != kind);
            indirect.kinds.extend(may.then_some(kind));
        });
    }

    /// Says whether the kernel may find pointers to the application's own memory.
    pub fn set_indirect_system(&self, may: bool) {
        self.change_indirect(|indirect| indirect.system = may);
    }

    /// The buffers and images that are its arguments now.
    pub fn memory_arguments(&self) -> Vec<Arc<Memory>> {
        let setup = lock(&self.setup);
        setup.arguments.iter().flatten().filter_map(|value| value.memory()?.upgrade()).collect()
    }

    /// The kernel's own local variables, and the local arguments set so far.
    pub fn local_bytes(&self, device: &Arc<Device>) -> Result<u64, Error> {
        let own = self.compiled_for(device)?.local_bytes;
        Ok(lock(&self.setup).arguments.iter().flatten().map(Value::local_bytes).fold(own, u64::saturating_add))
    }

    /// A command that runs the kernel with its present arguments. With no range, they are only checked.
    pub fn launch(&self, device: &Arc<Device>, range: Option<NdRange>) -> Result<Command, Error> {
        let code = self.code_for(device)?;
        let setup = lock(&self.setup);
        let mut arguments = Vec::with_capacity(setup.arguments.len());
        arguments.extend(setup.arguments.iter().map_while(|value| value.as_ref()?.map(Weak::upgrade)));
        let (is_complete, indirect) = (arguments.len() == setup.arguments.len(), setup.indirect.clone());
        drop(setup);
        if !is_complete {
            return Err(Error::MissingArgument);
        }
        let local_bytes = arguments.iter().map(Value::local_bytes).fold(code.kernel.local_bytes, u64::saturating_add);
        let (profile, limit) = (device.profile(), device.description().local_memory_bytes);
        let explain =
            |shortage| self.ticket.context().report(format_args!("kernel {:?} needs {shortage}", code.kernel.name));
        if local_bytes > limit {
            if profile.is_stand_in {
                explain(format!("{local_bytes} bytes of local memory; the limit is {limit}"));
            }
            return Err(Error::LocalMemory);
        }
        if profile.is_stand_in
            && let Some(shortage) = profile.shortage(&code.kernel.info.params, &arguments)
        {
            explain(shortage);
            return Err(Error::OverLimit);
        }
        let Some(range) = range else { return Ok(Command::nothing()) };
        let is_first = !code.was_enqueued.load(Ordering::Relaxed) && !code.was_enqueued.swap(true, Ordering::Relaxed);
        let inheritance = code.kernel.blocks().map(|blocks| Inheritance {
            blocks: blocks.clone(),
            queues: Queues::of(self.ticket.context(), device),
            device: device.clone(),
            ended: 0.into(),
        });
        let reach = self.follow_pointers(&mut arguments, indirect, inheritance);
        let shuffle =
            Lot::draw().map(|lot| Shuffle { lot, has_stalled: code.has_stalled.get_or_init(Arc::default).clone() });
        let (code, test) = (code.kernel.clone(), crate::check::Test::current());
        Ok(Command::launch(KernelLaunch {
            code,
            test,
            range,
            arguments,
            reach,
            is_first,
            shuffle,
            tracks: Default::default(),
        }))
    }

    /// Finds what the pointer arguments lead to, and what else the launch may reach.
    fn follow_pointers(
        &self,
        arguments: &mut [Value<Arc<Memory>>],
        indirect: Option<Box<Indirect>>,
        inheritance: Option<Inheritance>,
    ) -> Option<Box<Reach>> {
        let context = self.ticket.context();
        let (shared, mut is_unbounded) = (context.shared(), false);
        for argument in arguments {
            if let Value::Pointer { address, target } = argument {
                *target = Target::at(shared, *address);
                is_unbounded |= target.is_none();
            }
        }
        if !is_unbounded && indirect.is_none() && inheritance.is_none() && shared.largest_bytes() == 0 {
            return None;
        }
        let Indirect { pointers, kinds, system } = *indirect.unwrap_or_default();
        let named = Vec::from_iter(pointers.iter().filter_map(|&(_, address)| Some(shared.object_at(address)?.0)));
        is_unbounded |= system || named.len() < pointers.len();
        Some(Box::new(Reach { context: context.clone(), named, kinds, is_unbounded, inheritance }))
    }
}

impl Clone for Kernel {
    fn clone(&self) -> Self {
        Self { ticket: self.ticket.clone(), codes: self.codes.clone(), setup: Mutex::new(lock(&self.setup).clone()) }
    }
}
