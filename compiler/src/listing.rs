//! A kernel at each stage of compilation, as text.

use crate::generate::{Generated, Goal, generate};
use crate::plan::Plan;
use crate::{Kernel, LaunchError, host};
use cranecl_ir::{NdRange, callees_first};
use cranecl_passes::{Effort, Report};

/// Listings are for a long launch with groups of this size, unless the kernel requires another.
const USUAL_LOCAL_SIZE: [u64; 3] = [64, 1, 1];

const INTERPRETED: &str = "this kernel is interpreted: it has sub-group functions and a loop with two ways in";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listing {
    /// The front end's IR.
    Ir,
    /// The IR that the back end gets.
    OptimisedIr,
    MachineCode,
    /// By source line, what was vectorised and what was not.
    Explanation,
}

impl Kernel {
    fn generate_usual(&self, goal: Goal) -> Result<Generated, LaunchError> {
        let local = self.info.required_group_size.unwrap_or(USUAL_LOCAL_SIZE);
        let range = NdRange { dimensions: 3, offset: [0; 3], global: [local[0] << 10, local[1], local[2]], local };
        let specialisation = Plan::new(self, &range, self.weight()?).specialisation(self, Effort::Best, &range, &[]);
        generate(self, &specialisation, goal)
    }

    /// What the listed machine code takes of the stack, spilled registers included.
    pub fn stack_bytes(&self) -> Result<usize, LaunchError> {
        let can_be_compiled = host::isolated(|| self.shared.program.can_be_lowered(self.function))?;
        let generated = can_be_compiled.then(|| self.generate_usual(Goal::Code)).transpose()?;
        Ok(generated.and_then(|generated| generated.machine).map_or(0, |machine| machine.stack_bytes))
    }

    pub fn listing(&self, listing: Listing) -> Result<String, LaunchError> {
        let program = &self.shared.program;
        host::isolated(|| match listing {
            Listing::Ir => {
                let functions = callees_first(program.module(), [self.function]).map_err(LaunchError::Internal)?;
                Ok(functions
                    .iter()
                    .rev()
                    .map(|&function| format!("{}\n", program.module().display_function(function)))
                    .collect())
            }
            _ if !program.can_be_lowered(self.function) => {
                let location = program.module().functions[self.original].location;
                Ok(program.module().log_line(location, "note", INTERPRETED))
            }
            Listing::OptimisedIr => {
                let lowered = self.generate_usual(Goal::Ir)?.lowered;
                let callees = lowered.functions.iter().map(|(id, body)| format!("{id}:\n{body:#}\n"));
                Ok(callees.chain([format!("entry:\n{:#}\n", lowered.entry)]).collect())
            }
            Listing::MachineCode => {
                Ok(self.generate_usual(Goal::ListedCode)?.machine.expect("it was asked for").listing)
            }
            Listing::Explanation => Ok(explanation(self, &self.generate_usual(Goal::Ir)?.lowered.report)),
        })?
    }
}

pub(crate) fn explanation(kernel: &Kernel, report: &Report) -> String {
    let mut notes: Vec<_> = report.notes.iter().collect();
    notes.sort_by_key(|note| (note.location.map(|at| (at.file, at.line, at.column)), &note.text));
    notes.dedup();
    notes.iter().map(|note| kernel.shared.program.module().log_line(note.location, "note", &note.text)).collect()
}
