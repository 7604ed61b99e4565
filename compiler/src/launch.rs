//! One run of a kernel over a range, as tasks that any threads may share out.

use crate::arguments::ArgumentBlock;
use crate::enqueue::{Enqueuer, serving};
use crate::host::DefaultFloatMode;
use crate::output::Output;
use crate::plan::Plan;
use crate::variants::{Code, Variant};
use crate::workspace::{Thread, with_stack};
use crate::{Kernel, Workspace, interpreted};
use cranecl_check::{Checker, Finding, Member};
use cranecl_ir::journal::Cursor;
use cranecl_passes::abi::{ArenaBounds, COUNTERS_FIELD, JOURNAL_FIELD, Tile};
use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The interpreter's time over that of unoptimised machine code, roughly.
const INTERPRETER_SLOWNESS: u32 = 50;
/// The most tasks that quick code runs between looks at the clock.
const MAX_BATCH: u64 = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LaunchError {
    OutOfMemory,
    /// A fault of the compiler's.
    Internal(String),
}

pub(crate) enum Engine {
    Interpreted,
    Compiled(Arc<Code>),
    /// Quick code, until launches have spent so long in it that the best is worth making.
    Tiered {
        quick: Arc<Code>,
        best: Arc<Variant>,
        patience: Duration,
    },
}

/// One for each part of a plan.
pub(crate) struct Engines {
    pub main: Engine,
    pub edges: Vec<Engine>,
}

pub struct Launch {
    kernel: Arc<Kernel>,
    engines: Engines,
    plan: Plan,
    arguments: ArgumentBlock,
    estimate: Duration,
    output: Output,
    checker: Option<Box<Checker>>,
    enqueuer: Option<Box<dyn Enqueuer>>,
}

impl Launch {
    pub(crate) fn new(
        kernel: Arc<Kernel>,
        engines: Engines,
        plan: Plan,
        arguments: ArgumentBlock,
        estimate: Duration,
        checker: Option<Box<Checker>>,
    ) -> Self {
        Self {
            output: Output::new(kernel.shared.printf_buffer_bytes),
            kernel,
            engines,
            plan,
            arguments,
            estimate,
            checker,
            enqueuer: None,
        }
    }

    /// Without one, a kernel that [`Kernel::enqueues`] is refused whatever it asks.
    pub fn set_enqueuer(&mut self, enqueuer: Box<dyn Enqueuer>) {
        self.enqueuer = Some(enqueuer);
    }

    /// Has the checks, if there are any, look for races with the rest of its family.
    pub fn join_family(&mut self, member: Arc<dyn Member>) {
        self.checker.iter_mut().for_each(|checker| checker.join_family(member.clone()));
    }

    pub fn kernel(&self) -> &Kernel {
        &self.kernel
    }

    /// Tasks must be started in rising order, as a work-group may wait for an earlier one.
    #[inline]
    pub fn tasks(&self) -> u64 {
        self.plan.tasks()
    }

    /// A rough guess at the time that one thread needs for all tasks.
    pub fn estimate(&self) -> Duration {
        self.estimate.saturating_mul(if matches!(self.engines.main, Engine::Interpreted) {
            INTERPRETER_SLOWNESS
        } else {
            1
        })
    }

    /// Runs some tasks. It needs 192 KiB of stack, and leaves the thread's floating-point state as it was.
    ///
    /// # Safety
    /// The arguments' buffers and images must be alive. The kernel can do whatever its source says.
    pub unsafe fn run(&self, tasks: Range<u64>, workspace: &mut Workspace) -> Result<(), LaunchError> {
        // SAFETY: the caller's promise is all that this needs.
        let mut run =
            |counters: &[Cell<u64>]| unsafe { self.run_served(tasks.clone(), Thread { workspace, counters }) };
        let Some(counters) = self.kernel.shared.counters.get() else { return run(&[]) };
        let mut result = Ok(());
        counters.lend(&mut |counters| result = run(counters));
        result
    }

    unsafe fn run_served(&self, tasks: Range<u64>, thread: Thread) -> Result<(), LaunchError> {
        // SAFETY: as for `run`.
        let run = || unsafe { self.run_parts(tasks, thread) };
        match &self.enqueuer {
            Some(enqueuer) => serving(&**enqueuer, run),
            None => run(),
        }
    }

    unsafe fn run_parts(&self, mut tasks: Range<u64>, mut thread: Thread) -> Result<(), LaunchError> {
        let _mode = DefaultFloatMode::with(self.kernel.shared.settings.denormals);
        while !tasks.is_empty() {
            let (part, end) = if self.engines.edges.is_empty() { (0, tasks.end) } else { self.plan.part_at(&tasks) };
            let engine = part.checked_sub(1).map_or(&self.engines.main, |edge| &self.engines.edges[edge]);
            // SAFETY: as for `run`.
            unsafe { self.run_on(engine, tasks.start..end, &mut thread) }?;
            tasks.start = end;
        }
        Ok(())
    }

    unsafe fn run_on(&self, engine: &Engine, tasks: Range<u64>, thread: &mut Thread) -> Result<(), LaunchError> {
        // SAFETY: as for `run`.
        unsafe {
            match engine {
                Engine::Interpreted => {
                    let groups = self.tiles(tasks).map(|tile| tile.start);
                    let checker = self.checker.as_deref();
                    interpreted::run_groups(
                        &self.kernel,
                        &self.plan.range,
                        groups,
                        &self.arguments,
                        &self.output,
                        checker,
                        thread,
                    )
                }
                Engine::Compiled(code) => self.run_code(code, tasks, thread),
                Engine::Tiered { quick, best, patience } => self.run_tiered(quick, best, *patience, tasks, thread),
            }
        }
    }

    /// What the kernel has printed.
    #[inline]
    pub fn take_output(&self) -> Vec<u8> {
        self.output.take()
    }

    /// What the checks have found, once all tasks have ended.
    #[inline]
    pub fn take_findings(&self) -> Vec<Finding> {
        self.checker.as_ref().map_or_else(Vec::new, |checker| checker.take_findings())
    }

    fn tiles(&self, tasks: Range<u64>) -> impl Iterator<Item = Tile> + '_ {
        self.plan.tiles(tasks.start).take((tasks.end - tasks.start) as usize)
    }

    /// While one thread optimises, the others go on in quick code.
    unsafe fn run_tiered(
        &self,
        quick: &Code,
        best: &Variant,
        patience: Duration,
        mut tasks: Range<u64>,
        thread: &mut Thread,
    ) -> Result<(), LaunchError> {
        let mut batch = 1;
        while !tasks.is_empty() {
            if let Some(code) = best.ready() {
                // SAFETY: as for `run`.
                return unsafe { self.run_code(code, tasks, thread) };
            }
            let (start, end) = (Instant::now(), tasks.end.min(tasks.start + batch));
            // SAFETY: as for `run`.
            unsafe { self.run_code(quick, tasks.start..end, thread) }?;
            if best.note_missed(start.elapsed(), patience) {
                // If this fails, quick code goes on serving.
                _ = best.code(&self.kernel);
            }
            (tasks.start, batch) = (end, (batch * 2).min(MAX_BATCH));
        }
        Ok(())
    }

    unsafe fn run_code(&self, code: &Code, tasks: Range<u64>, thread: &mut Thread) -> Result<(), LaunchError> {
        let arena_bytes = code.arena.fixed_bytes + code.arena.bytes_per_item * self.arguments.item_stride;
        let arena = thread.workspace.arena(self.arguments.local_bytes, arena_bytes, code.arena.align)?;
        let address = arena as u64;
        let bounds = ArenaBounds { start: address - self.arguments.local_bytes, end: address + arena_bytes + 1 };
        // SAFETY: the arena is aligned, and begins with a margin.
        unsafe { arena.cast::<ArenaBounds>().write(bounds) };
        // SAFETY: as above. The field follows the bounds.
        unsafe { arena.add(COUNTERS_FIELD).cast::<*const Cell<u64>>().write(thread.counters.as_ptr()) };
        // SAFETY: the code was made with this signature, and lives as long as `code`.
        let entry: unsafe extern "C" fn(*const u8, *const Tile, *mut u8) =
            unsafe { std::mem::transmute(code.machine.entry()) };
        with_stack(code.machine.stack_bytes, || {
            self.output.collecting(|| {
                // SAFETY: the block and the arena are laid out as this code was told; the rest is as for `run`.
                let call = |tile: Tile| unsafe { entry(self.arguments.bytes().as_ptr(), &tile, arena) };
                match &self.checker {
                    None => self.tiles(tasks).for_each(call),
                    Some(checker) => {
                        let mut worker = checker.worker();
                        let cursor = worker.cursor().map_err(|_| LaunchError::OutOfMemory)?;
                        // SAFETY: the field is in the arena's margin.
                        unsafe { arena.add(JOURNAL_FIELD).cast::<*mut Cursor>().write(cursor) };
                        self.tiles(tasks).for_each(|tile| worker.run(tile.start, || call(tile)));
                    }
                }
                Ok(())
            })
        })?
    }
}
