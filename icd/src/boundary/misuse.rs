//! The checking mode's reports on handles.

use cranecl_runtime::check;
use cranecl_runtime::compiler::check::{Finding, Kind};
use std::cell::Cell;
use std::collections::BTreeMap;

thread_local! {
    /// What a released handle stood for, if the call under way has met one.
    static RELEASED: Cell<Option<&'static str>> = const { Cell::new(None) };
}

pub fn note_released(name: Option<&'static str>) {
    if check::is_on(Kind::Api) {
        RELEASED.set(name);
    }
}

/// Gives the call that this one is within, as in a callback.
pub fn begin_call(function: &'static str) -> Option<&'static str> {
    check::is_on(Kind::Api).then(|| check::enter_function(Some(function)))?
}

pub fn end_call(function: &str, outer_call: Option<&'static str>) {
    if !check::is_on(Kind::Api) {
        return;
    }
    if let Some(name) = RELEASED.take() {
        check::report(Finding::of_api(format!("{function} was given the handle of a released {name}")));
    }
    check::enter_function(outer_call);
}

pub fn report_leaks(names: impl Iterator<Item = &'static str>) {
    let mut counts = BTreeMap::<_, u64>::new();
    names.filter(|_| check::is_on(Kind::Api)).for_each(|name| *counts.entry(name).or_default() += 1);
    let parts = Vec::from_iter(
        counts.iter().map(|(name, &count)| format!("{count} {name}{}", if count == 1 { "" } else { "s" })),
    );
    if !parts.is_empty() {
        check::report(Finding { is_warning: true, ..Finding::of_api(format!("never released: {}", parts.join(", "))) });
    }
}
