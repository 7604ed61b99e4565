//! What names mean, and what to say when they mean nothing.

use super::Checker;
use crate::diagnostics::suggestion;
use crate::options::Version;
use crate::token::{KEYWORDS, TokenId};
use crate::typed::{GlobalId, Kind, LocalId, NodeId};
use crate::types::{Qualified, RecordId, Type};

#[derive(Clone, Copy)]
pub enum Meaning {
    Type(Qualified),
    Local(LocalId),
    Global(GlobalId),
    /// An enumerator or a sampler.
    Constant(Type, u64),
    /// Its overloads are in [`Checker::functions`].
    Function,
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

/// The enumerators of OpenCL C 3.0, with the feature that each needs.
const MEMORY_CONSTANTS: [(&str, u64, Option<&str>); 10] = [
    ("memory_order_relaxed", 0, None),
    ("memory_order_acquire", 2, None),
    ("memory_order_release", 3, None),
    ("memory_order_acq_rel", 4, None),
    ("memory_order_seq_cst", 5, Some("__opencl_c_atomic_order_seq_cst")),
    ("memory_scope_work_item", 0, None),
    ("memory_scope_work_group", 1, None),
    ("memory_scope_device", 2, Some("__opencl_c_atomic_scope_device")),
    ("memory_scope_all_devices", 3, Some("__opencl_c_atomic_scope_all_devices")),
    ("memory_scope_all_svm_devices", 3, Some("__opencl_c_atomic_scope_all_devices")),
];

/// Names from optional parts of the language.
const OPTIONAL_NAMES: [(&str, &str); 7] = [
    ("pipe", "__opencl_c_pipes"),
    ("reserve_id_t", "__opencl_c_pipes"),
    ("queue_t", "__opencl_c_device_enqueue"),
    ("clk_event_t", "__opencl_c_device_enqueue"),
    ("ndrange_t", "__opencl_c_device_enqueue"),
    ("generic", "__opencl_c_generic_address_space"),
    ("memory_scope_sub_group", "__opencl_c_subgroups"),
];

impl Checker<'_> {
    pub(super) fn enter_scope(&mut self) {
        self.names.enter();
        self.tags.enter();
    }

    pub(super) fn leave_scope(&mut self) {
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
        let (kind, ty) = match self.meaning(at) {
            Some(Meaning::Local(local)) => (Kind::Local(local), self.function.body.locals[local].ty),
            Some(Meaning::Global(global)) => (Kind::Global(global), self.program.globals[global].ty),
            Some(Meaning::Constant(ty, bits)) => return self.add(Kind::Const(bits), ty, at),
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
        match &*name {
            "true" | "false" => return self.add(Kind::Const((name == "true").into()), Type::BOOL, at),
            "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__" => {
                let function = self.function.id.map(|id| self.program.functions[id].name.as_bytes().to_vec());
                return self.string(function.unwrap_or_default(), at);
            }
            _ => {}
        }
        match MEMORY_CONSTANTS.iter().find(|constant| constant.0 == name) {
            Some(_) if self.version < Version::V3_0 => self.invalid(at, format!("'{name}' needs -cl-std=CL3.0")),
            Some(&(_, _, Some(feature))) if !self.require(feature, &format!("'{name}'"), at) => self.poison(at),
            Some(&(_, value, _)) => self.add(Kind::Const(value), Type::UINT, at),
            None if !self.builtin_overloads(&name, at).is_empty() => self.function_as_value(at),
            None => self.undeclared(at, "use of undeclared identifier", []),
        }
    }

    /// Whether the device has an extension or feature. If not, `what` is reported.
    pub(super) fn require(&mut self, feature: &str, what: &str, at: TokenId) -> bool {
        let is_present = self.is_library() || self.input.device.has(feature);
        if !is_present {
            self.error(at, format!("{what} needs {feature}, which this device lacks"));
        }
        is_present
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
            let hint =
                optional_name_hint(&name).unwrap_or_else(|| suggestion(&name, self.visible(false).chain(others)));
            self.error(at, format!("{what} '{name}'{hint}"));
        }
        self.poison(at)
    }

    pub fn unknown_type_message(&self, at: TokenId) -> String {
        let name = self.unit.text(at);
        let hint = match self.tags.get(self.unit.symbol(at)) {
            Some((TagMeaning::Record(id), _)) => format!("; did you mean '{}'?", self.spell(Type::Record(id))),
            Some((TagMeaning::Enum(_), _)) => format!("; did you mean 'enum {name}'?"),
            None => optional_name_hint(&name).unwrap_or_else(|| {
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

fn optional_name_hint(name: &str) -> Option<String> {
    let (_, feature) = OPTIONAL_NAMES.iter().find(|optional| optional.0 == name)?;
    Some(format!("; it needs {feature}, which this device lacks"))
}
