//! Finds the recursion that kernels can reach, which OpenCL C forbids.

use super::Lowering;
use crate::diagnostics::{Diagnostics, Severity};
use cranecl_ir::SecondaryMap;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Visit {
    #[default]
    NotYet,
    Running,
    Done,
}

pub(super) fn report(lowering: &Lowering, diagnostics: &mut Diagnostics) {
    let Lowering { module, calls, unit, .. } = lowering;
    for &at in &lowering.tail_calls {
        let message =
            format!("'{}' calls itself: OpenCL C has no recursion, so this is built as a loop", unit.text(at));
        diagnostics.report(Severity::Warning, at, Some(unit.tokens[at].origin), message);
    }
    let mut visits = SecondaryMap::<_, Visit>::new();
    for (kernel, _) in module.functions.iter().filter(|(_, function)| function.kernel.is_some()) {
        let mut stack = vec![(kernel, calls[kernel].iter())];
        visits[kernel] = Visit::Running;
        while let Some((caller, remaining)) = stack.last_mut() {
            let caller = *caller;
            let Some(&(callee, at)) = remaining.next() else {
                visits[caller] = Visit::Done;
                stack.pop();
                continue;
            };
            match visits[callee] {
                Visit::NotYet => {
                    visits[callee] = Visit::Running;
                    stack.push((callee, calls[callee].iter()));
                }
                Visit::Running => {
                    let route = if caller == callee {
                        String::new()
                    } else {
                        format!(" through '{}'", module.functions[caller].name)
                    };
                    let message =
                        format!("'{}' calls itself{route}: OpenCL C has no recursion", module.functions[callee].name);
                    return diagnostics.report(Severity::Error, at, Some(unit.tokens[at].origin), message);
                }
                Visit::Done => {}
            }
        }
    }
}
