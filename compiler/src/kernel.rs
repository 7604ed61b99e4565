//! One kernel of an executable.

use crate::arguments::ArgumentBlock;
use crate::checked::with_extras;
use crate::enqueue::{self, Blocks};
use crate::executable::Shared;
use crate::launch::{Engine, Engines};
use crate::plan::Plan;
use crate::variants::{Variant, Variants};
use crate::{Argument, Backend, Launch, LaunchError};
use cranecl_check::Footprint;
use cranecl_ir::{AddressSpace, FunctionId, HostFunction, KernelInfo, Linkage, NdRange, ParamKind, Type};
use cranecl_passes::abi::ArgumentLayout;
use cranecl_passes::{Effort, Summary};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

/// The most work-items in a group of the default size.
const DEFAULT_GROUP_ITEMS: u64 = 256;
/// With no more tasks than this, the first few are much of a launch.
const FEW_TASKS: u64 = 16;
/// A counted loop may be left early, so it must promise to repay optimising this many times.
const LONG_LOOP_FACTOR: u32 = 4;
/// What one simple instruction takes in unoptimised code.
const INSTRUCTION_PICOS: f32 = 300.0;
const PICOS_PER_NANO: u64 = 1000;
/// What optimising takes, for any kernel and for each of its instructions.
const OPTIMISING_TIME: Duration = Duration::from_micros(400);
const OPTIMISING_TIME_PER_INSTRUCTION: Duration = Duration::from_micros(20);

pub struct Kernel {
    pub name: String,
    pub info: KernelInfo,
    /// Of the kernel's own variables, without its arguments.
    pub local_bytes: u64,
    /// For each work-item.
    pub private_bytes: u64,
    pub(crate) shared: Arc<Shared>,
    pub(crate) original: FunctionId,
    /// What runs: the original, or its checked twin.
    pub(crate) function: FunctionId,
    pub(crate) layout: ArgumentLayout,
    pub(crate) variants: Variants,
    /// Absent unless the host launches it and it enqueues.
    pub(crate) blocks: Option<Arc<Blocks>>,
    weight: OnceLock<Weight>,
}

/// Guesses made from a kernel's code.
#[derive(Clone, Copy)]
pub(crate) struct Weight {
    item_picos: u64,
    pub is_free_of_loops: bool,
    /// Whether each of its tasks must be one work-group.
    pub needs_groups: bool,
    can_be_compiled: bool,
    pub optimising_time: Duration,
}

impl Weight {
    #[inline]
    pub fn running_time(&self, work_items: [u64; 3]) -> Duration {
        let items = work_items.into_iter().fold(1, u64::saturating_mul);
        Duration::from_nanos(items.saturating_mul(self.item_picos) / PICOS_PER_NANO)
    }
}

impl Kernel {
    pub(crate) fn new(shared: Arc<Shared>, original: FunctionId, info: KernelInfo) -> Self {
        let (module, summary) = (shared.program.module(), shared.program.summary(original));
        let function = shared.catalogue.as_ref().map_or(original, |catalogue| catalogue.kernels[&original].twin);
        let locals = summary.local_variables.iter().map(|&local| &module.globals[local]);
        let locals = locals.filter(|local| local.linkage != Linkage::Builtin).map(|local| local.bytes);
        Self {
            name: module.functions[original].name.clone(),
            local_bytes: locals.fold(0, u64::saturating_add),
            private_bytes: summary.private_bytes,
            layout: ArgumentLayout::new(module.functions[function].kernel.as_ref().unwrap_or(&info)),
            info,
            shared,
            original,
            function,
            variants: Variants::default(),
            blocks: None,
            weight: OnceLock::new(),
        }
    }

    /// The size of all sub-groups but a group's last. It does not depend on the host or the launch.
    pub fn sub_group_size(&self) -> u8 {
        self.shared.program.sub_group_size(self.original)
    }

    /// Whether it calls a function of device-side enqueue, so that its launches need an [`enqueue::Enqueuer`].
    pub fn enqueues(&self) -> bool {
        self.shared.program.summary(self.original).calls_host
    }

    /// Absent unless the host launches it and it [`Self::enqueues`].
    pub fn blocks(&self) -> Option<&Arc<Blocks>> {
        self.blocks.as_ref()
    }

    pub(crate) fn host_function(&self) -> HostFunction {
        if self.enqueues() { enqueue::host_function } else { cranecl_check::host_function }
    }

    pub(crate) fn summary(&self) -> &Summary {
        self.shared.program.summary(self.function)
    }

    pub(crate) fn takes_integer(&self, param: usize) -> bool {
        matches!(self.shared.program.module().functions[self.function].signature.params[param], Type::I32 | Type::I64)
    }

    /// Whether the work-items of a group have anything in common but their group's id.
    fn cooperates(&self) -> bool {
        let summary = self.summary();
        self.shared.settings.keeps_groups_apart
            || summary.has_barrier
            || summary.has_cross_lane
            || self.checked().is_some_and(|checked| !checked.is_independent())
            || !summary.local_variables.is_empty()
            || self.info.params.iter().any(|param| param.kind == ParamKind::Pointer(AddressSpace::Local))
    }

    /// Whether a work-group could be waiting for another, through an atomic or volatile read.
    pub fn may_wait(&self) -> bool {
        self.shared.program.summary(self.original).may_wait
    }

    /// The local size for a launch that names none. It does not depend on the host.
    pub fn default_local_size(&self, global: [u64; 3]) -> [u64; 3] {
        // Several groups if they can be had, so that several threads can work.
        let items = global.iter().fold(1, |product: u64, &size| product.saturating_mul(size));
        let mut room = (items / 8).clamp(16, DEFAULT_GROUP_ITEMS).min(self.shared.max_group_size);
        [0, 1, 2].map(|axis| {
            let (size, most) = (global[axis], room.min(self.shared.max_item_sizes[axis]));
            let divisors = || (1..=most.min(size)).rev().filter(|&divisor| size.is_multiple_of(divisor));
            let vectors = (1..=most / 16).rev().map(|count| 16 * count).find(|&divisor| size.is_multiple_of(divisor));
            let length = vectors.or_else(|| divisors().next()).unwrap_or(1);
            // A row that is long enough stays alone, so that memory is read in order.
            room = if length >= 16 { 1 } else { room / length };
            length
        })
    }

    /// The most time that a launch should take, whatever its data. It is known only once the kernel has been prepared,
    /// and not for one with loops or children.
    #[inline]
    pub fn longest_time(&self, range: &NdRange) -> Option<Duration> {
        self.weight
            .get()
            .filter(|weight| weight.is_free_of_loops && self.blocks.is_none())
            .map(|weight| weight.running_time(range.global))
    }

    /// Makes machine code if there is none for such a launch yet. The arguments match `info.params`. Any more
    /// stand for other memory that the kernel can reach.
    pub fn prepare(self: &Arc<Self>, range: NdRange, arguments: &[Argument<'_>]) -> Result<Launch, LaunchError> {
        self.prepare_with_footprint(range, arguments, None)
    }

    /// A checked launch puts the bytes that it has accessed in `footprint`, when its findings are taken.
    pub fn prepare_with_footprint(
        self: &Arc<Self>,
        range: NdRange,
        arguments: &[Argument<'_>],
        footprint: Option<Arc<OnceLock<Footprint>>>,
    ) -> Result<Launch, LaunchError> {
        let mut checker = self.checker(range, arguments)?;
        if let Some((checker, footprint)) = checker.as_mut().zip(footprint) {
            checker.keep_footprint(footprint);
        }
        let all_arguments = checker.as_ref().map(|checker| with_extras(arguments, checker));
        let arguments = all_arguments.as_deref().unwrap_or(arguments);
        let weight = self.weight()?;
        let block = ArgumentBlock::new(&self.layout, &range, arguments);
        let backend = if weight.can_be_compiled { self.shared.settings.backend } else { Backend::Interpreter };
        let plan =
            if backend == Backend::Interpreter { Plan::by_groups(&range) } else { Plan::new(self, &range, weight) };
        let engine_for = |part: NdRange| {
            let variant = |effort: Effort| self.variants.get(plan.specialisation(self, effort, &part, arguments));
            let repays_optimising = |best: &Variant| {
                weight.running_time(part.global) > weight.optimising_time
                    || !weight.is_free_of_loops
                        && plan.tasks() <= FEW_TASKS
                        && self.has_long_loops(best, &part, arguments, weight)
            };
            self.engine(backend, repays_optimising, weight, variant)
        };
        let mut engines = Engines { main: engine_for(plan.part(0))?, edges: Vec::new() };
        for number in 1..plan.parts() {
            engines.edges.push(engine_for(plan.part(number))?);
        }
        if let Some(checker) = &mut checker {
            checker.locate_images(|param| block.bytes()[self.layout.offsets[param]..].as_ptr() as usize);
        }
        Ok(Launch::new(self.clone(), engines, plan, block, weight.running_time(range.global), checker))
    }

    /// The tier changes only between tasks, so a launch of few must be judged beforehand, by its arguments.
    fn has_long_loops(&self, best: &Variant, range: &NdRange, arguments: &[Argument], weight: Weight) -> bool {
        let integer = |(index, argument): (usize, &Argument)| match argument {
            Argument::Bytes(bytes) if self.takes_integer(index) => {
                Some(bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)))
            }
            _ => None,
        };
        let integers = || arguments.iter().enumerate().map(integer);
        if !best.meets_new_magnitude(integers().flatten().fold(0, |all, each| all | 1 << each.max(1).ilog2())) {
            return false;
        }
        let cost =
            crate::host::isolated(|| self.shared.program.counted_cost(self.function, &Vec::from_iter(integers())));
        let counted = Weight { item_picos: (cost.unwrap_or(0.0) * INSTRUCTION_PICOS) as u64, ..weight };
        counted.running_time(range.global) > weight.optimising_time * LONG_LOOP_FACTOR
    }

    fn engine(
        &self,
        backend: Backend,
        repays_optimising: impl Fn(&Variant) -> bool,
        weight: Weight,
        variant: impl Fn(Effort) -> Arc<Variant>,
    ) -> Result<Engine, LaunchError> {
        let compiled = |effort: Effort| variant(effort).code(self).map(Engine::Compiled);
        match backend {
            Backend::Interpreter => Ok(Engine::Interpreted),
            Backend::Scalar => compiled(Effort::Scalar),
            Backend::Cranelift | Backend::X86 { lanes: None, .. } => compiled(Effort::Best),
            Backend::Quick => compiled(Effort::Quick),
            Backend::Vector { lanes } | Backend::X86 { lanes: Some(lanes), .. } => compiled(Effort::Forced { lanes }),
            Backend::Best => {
                let best = variant(Effort::Best);
                match (best.is_made() || repays_optimising(&best)).then(|| best.code(self)) {
                    Some(Ok(code)) => Ok(Engine::Compiled(code)),
                    Some(Err(_)) => compiled(Effort::Quick),
                    None => {
                        let quick = variant(Effort::Quick).code(self)?;
                        Ok(Engine::Tiered { quick, best, patience: weight.optimising_time / 2 })
                    }
                }
            }
        }
    }

    pub(crate) fn weight(&self) -> Result<Weight, LaunchError> {
        if let Some(&weight) = self.weight.get() {
            return Ok(weight);
        }
        let program = &self.shared.program;
        crate::host::isolated(|| {
            let is_free_of_loops = program.is_free_of_loops(self.function);
            *self.weight.get_or_init(|| Weight {
                item_picos: (program.item_cost(self.function) * INSTRUCTION_PICOS) as u64,
                is_free_of_loops,
                // Only groups are sure to start in rising order, which one that waits for another needs.
                needs_groups: self.cooperates() || (self.summary().may_wait && !is_free_of_loops),
                can_be_compiled: program.can_be_lowered(self.function),
                optimising_time: OPTIMISING_TIME
                    + OPTIMISING_TIME_PER_INSTRUCTION * program.code_size(self.function) as u32,
            })
        })
    }
}
