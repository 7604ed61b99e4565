//! Commands that are recorded once and replayed many times.
//!
//! A step can wait only for earlier ones, so the order of recording is always a right one to run them in. A replay
//! therefore runs whole stretches of steps as one command, with no event, copy or allocation for each. It is cut
//! only where that would keep long commands from running side by side.

use super::{Action, Command};
use crate::settings::Settings;
use crate::{Device, Error, Kernel, Memory, Ordering, Queue, executor, trace};
use cranecl_compiler::ir::NdRange;
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::Arc;

/// Moving this much takes as long as a brief launch.
const BRIEF_BYTES: usize = 32 << 10;
/// A longer stretch is not run as it is enqueued, however brief its steps are.
const MAX_BRIEF_STEPS: usize = 16;

/// A command that can be run any number of times.
pub struct Recordable {
    command: Command,
    /// What the command was made from, if it is a launch.
    launch: Option<(Kernel, NdRange)>,
}

impl Recordable {
    /// Takes a copy, a fill, or a command that does nothing.
    pub fn new(command: Command) -> Result<Arc<Self>, Error> {
        let recordable = Self { command, launch: None };
        recordable.transfer_again()?;
        Ok(Arc::new(recordable))
    }

    /// As [`Kernel::launch`]. It keeps the arguments alive.
    pub fn launch(kernel: &Kernel, device: &Arc<Device>, range: Option<NdRange>) -> Result<Arc<Self>, Error> {
        let kernel = kernel.clone();
        Ok(Arc::new(Self { command: kernel.launch(device, range)?, launch: range.map(|range| (kernel, range)) }))
    }

    /// Those that it copies or fills.
    pub fn objects(&self) -> impl Iterator<Item = &Arc<Memory>> {
        let regions = match &*self.command.0 {
            Action::Copy { source, target } => [Some(source), Some(target)],
            Action::Fill { target, .. } => [None, Some(target)],
            _ => [None; 2],
        };
        regions.into_iter().filter_map(|region| region?.owner())
    }

    fn transfer_again(&self) -> Result<Command, Error> {
        match &*self.command.0 {
            Action::Copy { source, target } => Ok(Command::copy(source.clone(), target.clone())),
            Action::Fill { target, pattern } => Ok(Command::fill(target.clone(), pattern.clone())),
            Action::Nothing => Ok(Command::nothing()),
            _ => Err(Error::NotAllowed),
        }
    }

    /// The command as it would be if it were enqueued now.
    fn again(&self, device: &Arc<Device>) -> Result<Command, Error> {
        match &self.launch {
            Some((kernel, range)) => kernel.launch(device, Some(*range)),
            None => self.transfer_again(),
        }
    }

    fn enqueues(&self) -> bool {
        self.command.as_launch().is_some_and(|launch| launch.code.enqueues())
    }

    fn is_brief(&self) -> bool {
        match &*self.command.0 {
            Action::Copy { target, .. } | Action::Fill { target, .. } => target.bytes() <= BRIEF_BYTES,
            Action::Nothing => true,
            _ => self.command.is_brief(),
        }
    }
}

#[derive(Clone)]
struct Step {
    title: &'static str,
    /// Absent while a kernel lacks arguments.
    work: Option<Arc<Recordable>>,
    /// Among the queues of a replay.
    queue: usize,
    /// The steps that it waits for, rising.
    after: SmallVec<[usize; 2]>,
    /// How many steps wait for it.
    followers: usize,
    /// Whether it is known to come after all earlier steps.
    follows_all: bool,
}

/// Steps are known by their numbers. A replay goes on with them as they were when it was enqueued.
#[derive(Clone, Default)]
pub struct Recording {
    steps: Arc<Vec<Step>>,
    /// The last step that precedes all later ones.
    barrier: Option<usize>,
    /// How many steps have no work yet.
    incomplete: usize,
    /// Whether a kernel enqueues, and so needs the device's queues as they are at each replay.
    enqueues: bool,
}

/// One command of a replay.
pub(crate) struct Part {
    pub title: &'static str,
    pub command: Command,
    pub queue: usize,
    /// The earlier parts that it waits for.
    pub after: SmallVec<[usize; 2]>,
}

impl Recording {
    /// Gives the step's number. It comes after the steps in `wait_list`, which must exist, and if its queue is in order
    /// then after that one's last. `ordering` concerns the steps of all queues.
    pub fn add(
        &mut self,
        (title, work): (&'static str, Option<Arc<Recordable>>),
        (queue, is_in_order): (usize, bool),
        wait_list: &[usize],
        ordering: Ordering,
    ) -> usize {
        let steps = Arc::make_mut(&mut self.steps);
        let (number, mut after) = (steps.len(), SmallVec::<[_; 2]>::from_slice(wait_list));
        after.extend(self.barrier);
        after.extend(is_in_order.then(|| steps.iter().rposition(|step| step.queue == queue)).flatten());
        if ordering.follows_all {
            let first = steps.iter().rposition(|step| step.follows_all).unwrap_or(0);
            after.extend((first..number).filter(|&earlier| steps[earlier].followers == 0));
        }
        after.sort_unstable();
        after.dedup();
        after.drain(..after.iter().rposition(|&earlier| steps[earlier].follows_all).unwrap_or(0));
        after.iter().for_each(|&earlier| steps[earlier].followers += 1);
        let continues_all = |last: usize| after.contains(&last) && steps[last].follows_all;
        let follows_all = ordering.follows_all || number.checked_sub(1).is_none_or(continues_all);
        self.incomplete += usize::from(work.is_none());
        self.enqueues |= work.as_deref().is_some_and(Recordable::enqueues);
        self.barrier = ordering.precedes_all.then_some(number).or(self.barrier);
        steps.push(Step { title, work, queue, after, followers: 0, follows_all });
        number
    }

    /// A step's queue and work.
    pub fn step(&self, number: usize) -> (usize, Option<&Arc<Recordable>>) {
        (self.steps[number].queue, self.steps[number].work.as_ref())
    }

    /// Leaves a step's place in the order as it is. Gives its old work.
    pub fn replace(&mut self, number: usize, queue: usize, work: Option<Arc<Recordable>>) -> Option<Arc<Recordable>> {
        let step = &mut Arc::make_mut(&mut self.steps)[number];
        self.incomplete = self.incomplete + usize::from(work.is_none()) - usize::from(step.work.is_none());
        self.enqueues |= work.as_deref().is_some_and(Recordable::enqueues);
        step.queue = queue;
        std::mem::replace(&mut step.work, work)
    }

    /// Whether it can be replayed.
    pub fn is_complete(&self) -> bool {
        self.incomplete == 0
    }

    /// Has other threads make the machine code that the first replay will need.
    pub fn warm_up(&self, queues: &[&Arc<Queue>]) {
        let job = |step: &Step| step.work.as_ref()?.command.warm_up(queues[step.queue].device());
        self.steps.iter().filter_map(job).for_each(executor::in_background);
    }

    /// Checks, the timeline and shuffling all need to see each step as a command.
    fn is_watched(&self) -> bool {
        let settings = Settings::get();
        !settings.checks.is_empty() || settings.shuffle.is_some() || trace::is_on() || self.enqueues
    }

    /// Whether nothing is lost if the step at `number` is run in one command with the step before it.
    fn continues(&self, number: usize) -> bool {
        let (before, step) = (&self.steps[number - 1], &self.steps[number]);
        let is_chain = before.followers == 1 && step.after[..] == [number - 1];
        before.queue == step.queue && (is_chain || before.is_brief() && step.is_brief())
    }

    fn stretch(&self, steps: Range<usize>) -> Command {
        Command(Box::new(Action::Replay(Stretch { all: self.steps.clone(), steps })))
    }

    /// A replay on one queue, if it need not be cut.
    pub(crate) fn as_one_command(&self) -> Option<Command> {
        let is_whole = !self.is_watched() && (1..self.steps.len()).all(|number| self.continues(number));
        is_whole.then(|| self.stretch(0..self.steps.len()))
    }

    pub(crate) fn parts(&self, queues: &[&Arc<Queue>]) -> Result<Vec<Part>, Error> {
        let (is_watched, count) = (self.is_watched(), self.steps.len());
        let mut starts = Vec::from_iter((0..count).filter(|&step| step == 0 || is_watched || !self.continues(step)));
        starts.push(count);
        let part = |steps: Range<usize>| {
            let Step { title, queue, ref work, .. } = self.steps[steps.start];
            let earlier = self.steps[steps.clone()].iter().flat_map(|step| &step.after).filter(|&&it| it < steps.start);
            let mut after = SmallVec::from_iter(earlier.map(|it| starts.partition_point(|start| start <= it) - 1));
            after.dedup();
            let command = match work.as_ref().filter(|_| is_watched) {
                Some(work) => work.again(queues[queue].device())?,
                None => self.stretch(steps),
            };
            Ok(Part { title, command, queue, after })
        };
        starts.windows(2).map(|ends| part(ends[0]..ends[1])).collect()
    }
}

impl Step {
    fn is_brief(&self) -> bool {
        self.work.as_ref().is_some_and(|work| work.is_brief())
    }
}

/// Neighbouring steps of a complete recording, all for one queue.
pub(super) struct Stretch {
    all: Arc<Vec<Step>>,
    steps: Range<usize>,
}

impl Stretch {
    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        self.all[self.steps.clone()].iter().filter_map(|step| Some(&step.work.as_ref()?.command))
    }

    pub fn is_brief(&self) -> bool {
        self.steps.len() <= MAX_BRIEF_STEPS && self.all[self.steps.clone()].iter().all(Step::is_brief)
    }

    /// Stops at the first that fails.
    pub fn run(&self, device: &Device, started: &dyn Fn()) -> Result<(), Error> {
        let mut commands = self.commands();
        match commands.next() {
            Some(first) => first.run(device, started)?,
            None => started(),
        }
        commands.try_for_each(|command| command.run(device, &|| {}))
    }
}
