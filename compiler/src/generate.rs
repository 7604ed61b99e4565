//! From a kernel to machine code, by the best back end that takes it.

use crate::{Backend as Choice, Kernel, LaunchError, host, output};
use cranecl_cranelift::Cranelift;
use cranecl_machine::{Backend, Error, MachineCode, Request};
use cranecl_passes::{Effort, Lowered, Note, Specialisation};
use cranecl_x86::{Extension, X86};

/// Up to this many instructions, good register allocation is quick enough even for the quick tier.
const SMALL_FUNCTION: usize = 600;
/// Beyond this many, it takes more than linear time.
const HUGE_FUNCTION: usize = 150_000;

/// How far to go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Goal {
    Ir,
    Code,
    ListedCode,
}

pub(crate) struct Generated {
    pub lowered: Lowered,
    pub machine: Option<MachineCode>,
}

pub(crate) fn generate(kernel: &Kernel, specialisation: &Specialisation, goal: Goal) -> Result<Generated, LaunchError> {
    let (choice, is_quick) = (kernel.shared.settings.backend, specialisation.effort == Effort::Quick);
    let extension = match choice {
        Choice::Best if !is_quick => Extension::of_host(),
        Choice::X86 { extension, .. } => Some(extension),
        _ => None,
    };
    let mut note = None;
    if let Some(extension) = extension {
        let reason = match host::isolated(|| attempt(&X86::new(extension), kernel, specialisation, goal)).flatten() {
            Ok(Ok(generated)) => return Ok(generated),
            Ok(Err(objection)) => objection.into(),
            Err(LaunchError::Internal(fault)) if choice == Choice::Best => format!("internal error: {fault}"),
            Err(error) => return Err(error),
        };
        let text = format!("Cranelift compiles this kernel, as the back end for {} can't: {reason}", extension.name());
        note = Some(Note { location: kernel.shared.program.module().functions[kernel.original].location, text });
    }
    let cranelift = Cranelift { backtracking_limit: if is_quick { SMALL_FUNCTION } else { HUGE_FUNCTION } };
    let outcome = host::isolated(|| attempt(&cranelift, kernel, specialisation, goal)).flatten()?;
    let mut generated = outcome.map_err(|objection| LaunchError::Internal(objection.into()))?;
    generated.lowered.report.notes.extend(note);
    Ok(generated)
}

/// The inner error is the back end's objection.
fn attempt(
    backend: &dyn Backend,
    kernel: &Kernel,
    specialisation: &Specialisation,
    goal: Goal,
) -> Result<Result<Generated, &'static str>, LaunchError> {
    let mut lowered = kernel.shared.program.lower_for(backend.target(), kernel.function, specialisation);
    let Lowered { entry, functions, report, .. } = &mut lowered;
    if let Some(objection) =
        functions.iter().map(|(_, body)| body).chain([&*entry]).find_map(|body| backend.objection(body))
    {
        return Ok(Err(objection));
    }
    let request = Request {
        addresses: kernel.shared.constants.addresses(),
        print: output::print,
        host: Some(kernel.host_function()),
        wants_listing: goal == Goal::ListedCode,
    };
    let machine =
        (goal != Goal::Ir).then(|| report.timed("machine code", |_| backend.compile(entry, functions, &request)));
    let machine = machine.transpose().map_err(|error| match error {
        Error::Memory(error) if error.kind() == std::io::ErrorKind::OutOfMemory => LaunchError::OutOfMemory,
        Error::Memory(error) => LaunchError::Internal(format!("the system refuses executable memory: {error}")),
        Error::Compiler(message) => LaunchError::Internal(message),
    })?;
    Ok(Ok(Generated { lowered, machine }))
}
