//! What names mean, and what to say when they mean nothing.

use super::Checker;
use super::availability::{absent_name_hint, feature_of_name};
use crate::diagnostics::suggestion;
use crate::literals::{self, Number};
use crate::token::{KEYWORDS, TokenId};
use crate::typed::{FunctionId, GlobalId, Kind, LocalId, NodeId};
use crate::types::{Basic, Qualified, RecordId, Type};
use cranecl_ir::Feature;

#[derive(Clone, Copy)]
pub enum Meaning {
    Type(Qualified),
    Local(LocalId),
    Global(GlobalId),
    /// An enumerator or a sampler.
    Constant(Type, u64),
    /// Its overloads are in [`Checker::functions`].
    Function,
    /// A variable, which always stands for the one literal.
    Block {
        ty: Type,
        literal: FunctionId,
        is_static: bool,
    },
    /// Its declaration had an error.
    Error,
}

#[derive(Clone, Copy)]
pub struct Declared {
    pub meaning: Meaning,
    pub at: TokenId,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TagMeaning {
    Record(RecordId),
    /// With its integer type.
    Enum(Type),
}

/// The enumerators of OpenCL C 2.0, with the feature that each needs.
const MEMORY_CONSTANTS: [(&str, u64, Option<Feature>); 11] = [
    ("memory_order_relaxed", 0, None),
    ("memory_order_acquire", 2, None),
    ("memory_order_release", 3, None),
    ("memory_order_acq_rel", 4, None),
    ("memory_order_seq_cst", 5, Some(Feature::AtomicOrderSeqCst)),
    ("memory_scope_work_item", 0, None),
    ("memory_scope_work_group", 1, None),
    ("memory_scope_device", 2, Some(Feature::AtomicScopeDevice)),
    ("memory_scope_all_devices", 3, Some(Feature::AtomicScopeAllDevices)),
    ("memory_scope_all_svm_devices", 3, Some(Feature::AtomicScopeAllDevices)),
    ("memory_scope_sub_group", 4, Some(Feature::SubGroups)),
];

/// The macros of these names expand to themselves.
const HALF_CONSTANTS: [(&str, &str); 16] = [
    ("HALF_MAX", "0x1.ffcp15h"),
    ("HALF_MIN", "0x1.0p-14h"),
    ("HALF_EPSILON", "0x1.0p-10h"),
    ("M_E_H", "2.718281828h"),
    ("M_LOG2E_H", "1.442695041h"),
    ("M_LOG10E_H", "0.434294482h"),
    ("M_LN2_H", "0.693147181h"),
    ("M_LN10_H", "2.302585093h"),
    ("M_PI_H", "3.141592654h"),
    ("M_PI_2_H", "1.570796327h"),
    ("M_PI_4_H", "0.785398163h"),
    ("M_1_PI_H", "0.318309886h"),
    ("M_2_PI_H", "0.636619772h"),
    ("M_2_SQRTPI_H", "1.128379167h"),
    ("M_SQRT2_H", "1.414213562h"),
    ("M_SQRT1_2_H", "0.707106781h"),
];

impl Checker<'_> {
    pub(super) fn enter_scope(&mut self) {
        self.names.enter();
        self.tags.enter();
    }

    pub(super) fn leave_scope(&mut self) {
        self.function.flow.forget_labels_of(self.names.depth());
        self.names.leave();
        self.tags.leave();
    }

    pub(super) fn meaning(&self, name: TokenId) -> Option<Meaning> {
        self.names.get(self.unit.symbol(name)).map(|declared| declared.meaning)
    }

    /// Functions, typedefs and `extern` variables may be declared again in one scope, if nothing changes.
    pub(super) fn declare(&mut self, name: TokenId, meaning: Meaning) {
        let symbol = self.unit.symbol(name);
        if let Some(previous) = self.names.in_this_scope(symbol) {
            match (previous.meaning, meaning) {
                (Meaning::Error, _) | (_, Meaning::Error) | (Meaning::Function, Meaning::Function) => {}
                (Meaning::Global(old), Meaning::Global(new)) if old == new => {}
                (Meaning::Type(old), Meaning::Type(new)) if old == new => {}
                _ => self.report_redefinition(name, previous.at),
            }
        }
        self.flag_name(name, meaning);
        self.names.declare(symbol, Declared { meaning, at: name });
    }

    pub(super) fn report_redefinition(&mut self, name: TokenId, previous: TokenId) {
        self.error(name, format!("redefinition of '{}'", self.unit.text(name)));
        self.note(previous, "the previous definition is here");
    }

    pub(super) fn report_conflict(&mut self, name: TokenId, previous: TokenId) {
        self.error(name, format!("conflicting types for '{}'", self.unit.text(name)));
        self.note(previous, "the previous declaration is here");
    }

    pub(super) fn name(&mut self, at: TokenId) -> NodeId {
        if let Some(captured) = self.capture(at) {
            return captured;
        }
        let (kind, ty) = match self.meaning(at) {
            Some(Meaning::Local(local)) => (Kind::Local(local), self.function.body.locals[local].ty),
            Some(Meaning::Global(global)) => (Kind::Global(global), self.program.globals[global].ty),
            Some(Meaning::Constant(ty, bits)) => return self.add(Kind::Const(bits), ty, at),
            Some(Meaning::Block { ty, literal, .. }) => return self.add(Kind::Block(literal), ty, at),
            Some(Meaning::Error) => return self.poison(at),
            Some(Meaning::Function | Meaning::Type(_)) => return self.function_as_value(at),
            None => return self.predefined_name(at),
        };
        self.add_place(kind, ty.ty, Some(ty.qualifiers), at)
    }

    fn function_as_value(&mut self, at: TokenId) -> NodeId {
        self.invalid(at, format!("'{}' can only be called: OpenCL C has no function pointers", self.unit.text(at)))
    }

    fn predefined_name(&mut self, at: TokenId) -> NodeId {
        let name = self.unit.text(at);
        if feature_of_name(&name).is_some_and(|feature| !self.require_with_2_0(feature, &format!("'{name}'"), at)) {
            return self.poison(at);
        }
        match &*name {
            "CLK_NULL_EVENT" => return self.add(Kind::Const(u64::MAX), Type::DEVICE_EVENT, at),
            "CLK_NULL_RESERVE_ID" => return self.add(Kind::Const(u64::MAX), Type::RESERVATION, at),
            "true" | "false" => return self.add(Kind::Const((name == "true").into()), Type::BOOL, at),
            "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__" => return self.function_name(at),
            _ => {}
        }
        if let Some((_, text)) = HALF_CONSTANTS.iter().find(|constant| constant.0 == name)
            && let Ok(Number::Float(basic, bits)) = literals::number(text.as_bytes(), Basic::Half)
        {
            return self.literal(basic, bits, at);
        }
        match MEMORY_CONSTANTS.iter().find(|constant| constant.0 == name) {
            Some(_) if !self.require_2_0(&format!("'{name}'"), at) => self.poison(at),
            Some(&(_, _, Some(feature))) if !self.require(feature, &format!("'{name}'"), at) => self.poison(at),
            Some(&(_, value, _)) => self.add(Kind::Const(value), Type::UINT, at),
            None if !self.builtin_overloads(&name, at).is_empty() => self.function_as_value(at),
            None => self.undeclared(at, "use of undeclared identifier", []),
        }
    }

    /// Reports a name once, with the nearest of the visible names and `others`.
    pub(super) fn undeclared<'n>(
        &mut self,
        at: TokenId,
        what: &str,
        others: impl IntoIterator<Item = &'n str>,
    ) -> NodeId {
        if self.excused.insert(self.unit.symbol(at)) {
            let name = self.unit.text(at);
            let keywords = KEYWORDS.iter().map(|keyword| keyword.0.to_owned());
            let others = others.into_iter().map(String::from).chain(keywords).chain(Type::predefined_names());
            let hint = absent_name_hint(&name).unwrap_or_else(|| suggestion(&name, self.visible(false).chain(others)));
            self.error(at, format!("{what} '{name}'{hint}"));
        }
        self.poison(at)
    }

    pub fn unknown_type_message(&self, at: TokenId) -> String {
        let name = self.unit.text(at);
        let hint = match self.tags.get(self.unit.symbol(at)) {
            Some((TagMeaning::Record(id), _)) => format!("; did you mean '{}'?", self.spell(Type::Record(id))),
            Some((TagMeaning::Enum(_), _)) => format!("; did you mean 'enum {name}'?"),
            None => absent_name_hint(&name).unwrap_or_else(|| {
                let keywords = KEYWORDS.iter().map(|keyword| keyword.0.to_owned());
                suggestion(&name, self.visible(true).chain(Type::predefined_names()).chain(keywords))
            }),
        };
        format!("unknown type name '{name}'{hint}")
    }

    /// The names in scope that are types, or those that are not.
    fn visible(&self, types: bool) -> impl Iterator<Item = String> + '_ {
        let names =
            self.names.visible().filter(move |(_, declared)| matches!(declared.meaning, Meaning::Type(_)) == types);
        names.map(|(name, _)| self.unit.sources.symbols.text(name).into_owned())
    }
}
