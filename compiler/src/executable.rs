//! A linked program: its constant data and its kernels.

use crate::enqueue::Blocks;
use crate::host::Denormals;
use crate::{Counters, Header, Kernel, Registrar};
use cranecl_check::{Catalogue, Kinds, instrument};
use cranecl_ir::{AddressSpace, ConstantData, DeviceDescription, FunctionId, Linkage, Module, ObjectLimits};
use cranecl_passes::{Program, anchor_loop_exits, share_tables};
use cranecl_x86::Extension;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

const MAX_CALL_DEPTH: u32 = 1000;
/// Of a kernel, once the functions that reach a barrier or a sub-group function are inlined.
const MAX_INSTRUCTIONS: u64 = 4_000_000;

/// What runs a kernel. All give the same results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Backend {
    /// Quickly made code for small launches, vector code for the rest.
    #[default]
    Best,
    Interpreter,
    Scalar,
    /// Optimised code from Cranelift for every launch, in vector form wherever that is faster.
    Cranelift,
    /// The same from the back end for x86-64. Given lanes, it is vector code even where that is slower, for testing it.
    X86 {
        extension: Extension,
        lanes: Option<u8>,
    },
    /// Only the quickly made code, for testing it.
    Quick,
    /// Vector code of 4 to 64 lanes from Cranelift even where it is slower, for testing it.
    Vector {
        lanes: u8,
    },
}

#[derive(Clone, Copy, Debug, Default)]
pub struct CodegenSettings {
    pub backend: Backend,
    pub checks: Kinds,
    /// Whether what Clang refuses is an error, not a warning.
    pub pedantic: bool,
    /// Whether each task is one work-group, even for a kernel that can't tell.
    pub keeps_groups_apart: bool,
    /// A build sets this from its options.
    pub denormals: Denormals,
    /// Gets a line for each choice made and each stage timed.
    pub log: Option<fn(&str)>,
    /// Is told a kernel's name and its new machine code, for profilers.
    pub announce: Option<fn(&str, &[u8])>,
    /// Is told a kernel's name, the tier of code that has just been made for it, and how long that took.
    pub timer: Option<fn(&str, &str, Duration)>,
    /// With this, kernels count the lines and branches that they run.
    pub coverage: Option<Registrar>,
}

/// What a program's kernels have in common.
pub(crate) struct Shared {
    pub program: Program,
    pub constants: ConstantData,
    pub settings: CodegenSettings,
    /// Absent unless something is checked.
    pub catalogue: Option<Arc<Catalogue>>,
    /// The sources and headers, if something is checked.
    pub texts: OnceLock<Arc<[Header]>>,
    /// Absent unless the kernels count.
    pub counters: OnceLock<Box<dyn Counters>>,
    pub printf_buffer_bytes: u64,
    pub max_group_size: u64,
    pub max_item_sizes: [u64; 3],
}

pub struct Executable {
    kernels: Vec<Arc<Kernel>>,
    variable_bytes: u64,
}

impl Executable {
    /// Takes a module in which everything that a kernel reaches is defined, with no recursion. Machine code is made
    /// later, at launch. The error is text for the build log.
    pub fn new(module: Module, device: &DeviceDescription, settings: CodegenSettings) -> Result<Self, String> {
        Self::with_debugging(module, device, settings, false)
    }

    /// A program that `is_debugged` is told why it could not enqueue.
    pub(crate) fn with_debugging(
        mut module: Module,
        device: &DeviceDescription,
        settings: CodegenSettings,
        is_debugged: bool,
    ) -> Result<Self, String> {
        if let Backend::X86 { extension, .. } = settings.backend
            && !extension.is_on_host()
        {
            return Err(format!(
                "error: the back end for {} was asked for, which this processor lacks\n",
                extension.name()
            ));
        }
        if let Some(error) = device.objects.and_then(|limits| oversized_object(&module, limits)) {
            return Err(error);
        }
        let coverage = std::mem::take(&mut module.coverage);
        let own_functions = module.functions.len();
        let variables = module.globals.values().filter(|global| global.space == AddressSpace::Global);
        let variable_bytes = variables.map(|variable| variable.bytes).fold(0, u64::saturating_add);
        anchor_loop_exits(&mut module);
        // Checks and the interpreter take the source as it is.
        if settings.checks.is_empty() && settings.backend != Backend::Interpreter {
            share_tables(&mut module);
        }
        let catalogue = (!settings.checks.is_empty()).then(|| Arc::new(instrument(&mut module, settings.checks)));
        let constants = ConstantData::new(&module).ok_or("error: there is no memory for the program's constants\n")?;
        let program = Program::new(module).with_sub_groups_of(device.sub_group_size);
        let shared = Arc::new(Shared {
            program,
            constants,
            settings,
            catalogue,
            texts: OnceLock::new(),
            counters: OnceLock::new(),
            printf_buffer_bytes: device.printf_buffer_bytes,
            max_group_size: device.max_group_size,
            max_item_sizes: device.max_item_sizes,
        });
        let functions = shared.program.module().functions.iter().take(own_functions);
        let defined = functions.filter(|(_, function)| function.body.is_some());
        let (mut kernels, mut blocks, mut errors) = (Vec::new(), Vec::new(), String::new());
        for (id, info) in defined.filter_map(|(id, function)| Some((id, function.kernel.clone()?))) {
            let kernel = Kernel::new(shared.clone(), id, info);
            errors.extend(broken_limits(&shared.program, id, &kernel, device));
            if kernel.info.block.is_some() { &mut blocks } else { &mut kernels }.push(kernel);
        }
        if !errors.is_empty() {
            return Err(errors);
        }
        if let Some(register) = settings.coverage {
            shared.counters.get_or_init(|| register(&coverage));
        }
        if kernels.iter().any(Kernel::enqueues) {
            let blocks = Arc::new(Blocks::new(blocks, device, is_debugged));
            kernels
                .iter_mut()
                .filter(|kernel| kernel.enqueues())
                .for_each(|kernel| kernel.blocks = Some(blocks.clone()));
        }
        Ok(Self { kernels: kernels.into_iter().map(Arc::new).collect(), variable_bytes })
    }

    /// The size of the program-scope variables. They live in the executable, so programs can't share one that has any.
    pub fn variable_bytes(&self) -> u64 {
        self.variable_bytes
    }

    pub fn kernels(&self) -> &[Arc<Kernel>] {
        &self.kernels
    }
}

fn oversized_object(module: &Module, limits: ObjectLimits) -> Option<String> {
    module.globals.values().filter(|global| global.linkage != Linkage::Builtin).find_map(|global| {
        let (limit, what) = match global.space {
            AddressSpace::Constant => (limits.constant_bytes, "constant"),
            AddressSpace::Global => (limits.variable_bytes, "variable"),
            _ => return None,
        };
        let (name, bytes) = (&global.name, global.bytes);
        (bytes > limit).then(|| format!("error: the {what} '{name}' has {bytes} bytes; the limit is {limit}\n"))
    })
}

fn broken_limits(
    program: &Program,
    id: FunctionId,
    kernel: &Kernel,
    device: &DeviceDescription,
) -> impl Iterator<Item = String> {
    let (module, summary) = (program.module(), program.summary(id));
    let demands = [
        (kernel.local_bytes, device.local_memory_bytes, "bytes of local memory"),
        (kernel.private_bytes, device.private_memory_bytes, "bytes of private memory for each work-item"),
        (summary.call_depth.into(), MAX_CALL_DEPTH.into(), "levels of nested calls"),
        (summary.least_size, MAX_INSTRUCTIONS, "instructions once the functions that reach a barrier are inlined"),
    ];
    demands.into_iter().filter(|(needed, limit, _)| needed > limit).map(move |(needed, limit, what)| {
        let message = format!("kernel '{}' needs {needed} {what}; the limit is {limit}", kernel.name);
        module.log_line(module.functions[id].location, "error", &message)
    })
}
