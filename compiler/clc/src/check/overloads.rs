//! Choosing among overloads, as Clang does: the winner fits every argument at least as well as each other candidate.

use super::Checker;
use super::conversions::Fit;
use crate::token::TokenId;
use crate::typed::{FunctionId, NodeId};
use crate::types::Type;
use cranecl_ir::AddressSpace;
use smallvec::SmallVec;

const MAX_LISTED_CANDIDATES: usize = 6;

type Fits = SmallVec<[Fit; 8]>;

/// Clang has fewer grades.
fn as_in_clang(fit: &Fit) -> Fit {
    match fit {
        Fit::ConvertedSplat => Fit::Splat,
        Fit::IncompatiblePointer => Fit::DropsQualifiers,
        _ => *fit,
    }
}

struct Candidate {
    function: FunctionId,
    /// More than one if a lanewise function is used for vectors.
    lanes: u8,
    fits: Fits,
    /// Among equal fits the least wins: the program's own functions, those written for the very types, and the
    /// built-ins for generic pointers, which are the only ones that Clang has then.
    tie_break: (bool, bool, bool),
    is_reserve: bool,
}

impl Candidate {
    fn beats(&self, other: &Self) -> bool {
        let is_no_worse = self.fits.iter().zip(&other.fits).all(|(mine, theirs)| mine <= theirs);
        is_no_worse && (self.fits != other.fits || self.tie_break < other.tie_break)
    }
}

impl Checker<'_> {
    /// Gives the function, and the number of lanes to call it for.
    pub(super) fn resolve(
        &mut self,
        own: &[FunctionId],
        builtins: &[FunctionId],
        arguments: &[NodeId],
        at: TokenId,
    ) -> Option<(FunctionId, u8)> {
        let widest = arguments.iter().map(|&argument| self.ty(argument).lanes()).max().unwrap_or(1);
        let all =
            own.iter().map(|&function| (function, false)).chain(builtins.iter().map(|&function| (function, true)));
        let mut viable = Vec::new();
        for (function, is_builtin) in all.clone() {
            let lanes = if self.program.functions[function].is_lanewise { widest } else { 1 };
            let Some(fits) = self.fits(function, lanes, arguments) else { continue };
            let is_reserve = is_builtin && self.is_reserve(function, own, arguments);
            if lanes == 1 && !is_reserve && fits.iter().all(|&fit| fit == Fit::Exact) {
                return Some((function, lanes));
            }
            let is_named = is_builtin && !self.signature(function).parameters.iter().any(|&ty| self.is_generic(ty));
            viable.push(Candidate { function, lanes, fits, tie_break: (lanes > 1, is_builtin, is_named), is_reserve });
        }
        let is_loose = |other: &&Candidate| !other.is_reserve && other.fits.iter().any(|&fit| fit >= Fit::Splat);
        let loose_fits = Vec::from_iter(viable.iter().filter(is_loose).map(|other| other.fits.clone()));
        // A pointer to another type is a last resort, however well the other arguments fit.
        if viable.iter().any(|candidate| !candidate.fits.contains(&Fit::IncompatiblePointer)) {
            viable.retain(|candidate| !candidate.fits.contains(&Fit::IncompatiblePointer));
        }
        if viable.iter().any(|candidate| !candidate.is_reserve) {
            viable.retain(|candidate| !candidate.is_reserve);
        }
        let best = viable.iter().reduce(|best, next| if next.beats(best) { next } else { best });
        if let Some(best) =
            best.filter(|best| viable.iter().all(|other| other.function == best.function || best.beats(other)))
        {
            let is_tie =
                |fits: &Fits| *fits != best.fits && fits.iter().map(as_in_clang).eq(best.fits.iter().map(as_in_clang));
            if loose_fits.iter().any(is_tie) {
                self.unportable(at, format!("this call of '{}' is ambiguous; cast its arguments", self.unit.text(at)));
            }
            return Some((best.function, best.lanes));
        }

        let types = self.program.types.spell_list(arguments.iter().map(|&argument| self.ty(argument)), ", ");
        let name = self.unit.text(at);
        let message = if viable.is_empty() {
            format!(
                "no matching function for the call '{name}({types})'{}",
                self.list(&name, all.map(|(function, _)| function))
            )
        } else {
            let is_unbeaten = |candidate: &&Candidate| !viable.iter().any(|other| other.beats(candidate));
            let unbeaten = viable.iter().filter(is_unbeaten).map(|candidate| candidate.function);
            format!("the call '{name}({types})' is ambiguous{}", self.list(&name, unbeaten))
        };
        self.error(at, message);
        None
    }

    /// Whether a built-in counts only if nothing else fits, so that a call means the same on a device without it.
    fn is_reserve(&self, builtin: FunctionId, own: &[FunctionId], arguments: &[NodeId]) -> bool {
        let is_unasked = |is_optional: &dyn Fn(Type) -> bool| {
            self.signature(builtin).parameters.iter().any(|&ty| is_optional(ty))
                && !arguments.iter().any(|&argument| is_optional(self.ty(argument)))
        };
        self.is_lacking(builtin)
            || is_unasked(&Type::is_half)
            || is_unasked(&|ty| self.is_generic(ty))
            || (self.is_optional(builtin) && own.iter().any(|&own| !self.program.functions[own].is_overloaded))
    }

    fn is_generic(&self, ty: Type) -> bool {
        self.program.types.pointee(ty).is_some_and(|target| target.qualifiers.space() == AddressSpace::Generic)
    }

    fn fits(&self, function: FunctionId, lanes: u8, arguments: &[NodeId]) -> Option<Fits> {
        let parameters = &self.signature(function).parameters;
        if parameters.len() != arguments.len() {
            return None;
        }
        let fit = |(&argument, &ty): (&NodeId, &Type)| {
            self.fit(argument, if lanes > 1 { Type::Number(ty.basic()?, lanes) } else { ty })
        };
        arguments.iter().zip(parameters.iter()).map(fit).collect()
    }

    fn list(&self, name: &str, functions: impl Iterator<Item = FunctionId>) -> String {
        let spell = |function| {
            format!(
                "{name}({})",
                self.program.types.spell_list(self.signature(function).parameters.iter().copied(), ", ")
            )
        };
        let mut listed: Vec<String> = functions.take(MAX_LISTED_CANDIDATES + 1).map(spell).collect();
        if let Some(excess) = listed.get_mut(MAX_LISTED_CANDIDATES) {
            *excess = "...".into();
        }
        format!("; candidates: {}", listed.join(", "))
    }
}
